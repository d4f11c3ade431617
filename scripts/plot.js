// Small SVG plots for the docs: a reference as a line, and simulated values as marks; and bars.

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [380, 280, 56, 16, 44, 44];
const COLOURS = ["#c9303c", "#2a6fb0"];

/** `x` and `y` are { label, ticks }; `reference` is a list of [x, y]; `series` maps names to such lists. */
function plot({ title, x, y, reference, series }, column, row) {
  const along = ({ ticks }, value) => (value - ticks[0]) / (ticks.at(-1) - ticks[0]);
  const px = (value) => (LEFT + along(x, value) * (WIDTH - LEFT - RIGHT)).toFixed(1);
  const py = (value) => (HEIGHT - BOTTOM - along(y, value) * (HEIGHT - TOP - BOTTOM)).toFixed(1);
  const text = (left, top, words, attributes = 'text-anchor="middle"') =>
    `<text x="${left}" y="${top}" ${attributes}>${words}</text>`;
  return [
    `<g transform="translate(${column * WIDTH} ${row * HEIGHT})">`,
    text(LEFT, 18, title, 'font-weight="bold" font-size="13"'),
    ...x.ticks.map(
      (tick) =>
        `<path d="M${px(tick)} ${TOP}V${HEIGHT - BOTTOM}" stroke="#e4e4e4"/>${text(px(tick), HEIGHT - BOTTOM + 15, tick)}`,
    ),
    ...y.ticks.map(
      (tick) =>
        `<path d="M${LEFT} ${py(tick)}H${WIDTH - RIGHT}" stroke="#e4e4e4"/>${text(LEFT - 6, +py(tick) + 4, tick, 'text-anchor="end"')}`,
    ),
    text((LEFT + WIDTH - RIGHT) / 2, HEIGHT - 10, x.label),
    text(-HEIGHT / 2, 16, y.label, 'text-anchor="middle" transform="rotate(-90)"'),
    `<polyline points="${reference.map(([a, b]) => `${px(a)},${py(b)}`).join(" ")}" fill="none" stroke="#333"/>`,
    text(LEFT, 35, "— reference", 'fill="#333"'),
    ...Object.entries(series).flatMap(([name, points], i) => [
      text(LEFT + 100 * (i + 1), 35, `○ ${name}`, `fill="${COLOURS[i]}"`),
      ...points.map(
        ([a, b]) =>
          `<circle cx="${px(a)}" cy="${py(b)}" r="${4 - i}" fill="none" stroke="${COLOURS[i]}" stroke-width="1.5"/>`,
      ),
    ]),
    "</g>",
  ].join("\n");
}

export function sheetOf(plots, columns) {
  const [width, height] = [columns * WIDTH, Math.ceil(plots.length / columns) * HEIGHT];
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" font-family="sans-serif" font-size="11">`,
    `<rect width="${width}" height="${height}" fill="#fff"/>`,
    ...plots.map((each, i) => plot(each, i % columns, Math.floor(i / columns))),
    "</svg>\n",
  ].join("\n");
}

/** Horizontal bars. Each of `bars` is { label, values, mark }, with a value (or none) for each name in `series`. */
export function barsOf({ title, series, markLabel, bars }) {
  const [left, span, top, thickness] = [400, 400, 48, 10];
  const pitch = series.length * thickness + 10;
  const [width, height] = [left + span + 50, top + bars.length * pitch + 24];
  const largest = Math.max(1, ...bars.flatMap(({ values, mark }) => [mark, ...values.filter(Number.isFinite)]));
  const step = Math.ceil(largest / 8);
  const ticks = Array.from({ length: Math.ceil(largest / step) + 1 }, (_, i) => i * step);
  const px = (value) => +(left + (span * value) / ticks.at(-1)).toFixed(1);
  const text = (x, y, words, attributes = "") =>
    `<text x="${x}" y="${y}" ${attributes}>${String(words).replaceAll("&", "&amp;").replaceAll("<", "&lt;")}</text>`;
  const bar = (value, y, colour, mark) => [
    `<rect x="${left}" y="${y}" width="${(px(value) - left).toFixed(1)}" height="${thickness - 1}" fill="${colour}"/>`,
    text(px(Math.max(value, mark)) + 5, y + thickness - 2, value.toFixed(1), `font-size="9" fill="${colour}"`),
  ];
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" font-family="sans-serif" font-size="11">`,
    `<rect width="${width}" height="${height}" fill="#fff"/>`,
    text(left, 18, title, 'font-weight="bold" font-size="13"'),
    ...series.map((name, i) => text(left + 100 * i, 35, `■ ${name}`, `fill="${COLOURS[i]}"`)),
    text(left + 100 * series.length, 35, `| ${markLabel}`),
    ...ticks.flatMap((tick) => [
      `<path d="M${px(tick)} ${top - 4}V${height - 22}" stroke="#e4e4e4"/>`,
      text(px(tick), height - 8, tick, 'text-anchor="middle"'),
    ]),
    ...bars.flatMap(({ label, values, mark }, row) => {
      const y = top + row * pitch;
      return [
        text(left - 8, y + pitch / 2 - 2, label, 'text-anchor="end"'),
        ...values.flatMap((value, i) =>
          Number.isFinite(value) ? bar(value, y + i * thickness, COLOURS[i], mark) : [],
        ),
        `<path d="M${px(mark)} ${y - 3}v${pitch - 5}" stroke="#111" stroke-width="2"/>`,
      ];
    }),
    "</svg>\n",
  ].join("\n");
}

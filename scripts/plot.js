// Small SVG plots for the docs: a reference as a line, and simulated values as marks.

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
        ([a, b]) => `<circle cx="${px(a)}" cy="${py(b)}" r="${4 - i}" fill="none" stroke="${COLOURS[i]}" stroke-width="1.5"/>`,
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

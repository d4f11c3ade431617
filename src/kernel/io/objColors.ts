// Vertex colours are an extension of OBJ, which some exporters write from 0 to 1 and others from 0 to 255.

/** The first line of a file that `writeObj` wrote, if its colours could be taken for bytes. */
export const UNSCALED_COLORS = "# Colours are not scaled: 1 is full.";

/** Whole numbers past 1 are bytes. Fractions are bright colours, unless they get nearer in ratio to 255 than to 1. */
function areBytes(values: Float32Array): boolean {
  if (!values.every((value) => value >= 0 && value <= 255)) return false;
  const most = values.reduce((a, b) => Math.max(a, b), 0);
  return most > (values.every(Number.isInteger) ? 1 : Math.sqrt(255));
}

/** Takes four numbers a vertex, NaN where the file has none. Gives three or four from 0 to 1, or undefined. */
export function finishColors(read: Float32Array, isUnscaled: boolean): Float32Array | undefined {
  const [rgb, alpha] = [false, true].map((isAlpha) =>
    read.filter((value, i) => (i % 4 === 3) === isAlpha && !Number.isNaN(value)),
  );
  if (rgb.length === 0) return undefined;
  // Alpha has a range of its own, as in CSS.
  const [fullRgb, fullAlpha] = [rgb, alpha].map((values) => (!isUnscaled && areBytes(values) ? 255 : 1));
  const colors = read.map((value, i) => (Number.isNaN(value) ? 1 : value / (i % 4 < 3 ? fullRgb : fullAlpha)));
  return alpha.every((value) => value === fullAlpha) ? colors.filter((_, i) => i % 4 < 3) : colors;
}

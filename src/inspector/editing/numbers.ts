// Numbers as an artist types, reads and drags them.

/** The range of a slider. A logarithmic one suits a value that spans powers of ten. */
export type SliderRange = readonly [min: number, max: number, scale?: "log"];

/** Enough digits to tell values apart, and no float32 noise. */
export function formatNumber(value: number, digits = 5): string {
  if (!Number.isFinite(value)) return value > 0 ? "∞" : value < 0 ? "-∞" : "";
  const rounded = Number(value.toPrecision(digits));
  return rounded !== 0 && Math.abs(rounded) < 1e-3 ? rounded.toExponential() : String(rounded);
}

/** Undefined for an empty field. What is no number comes back as it was typed, for the option to take or refuse. */
export function parseNumber(text: string): number | string | undefined {
  const trimmed = text.trim();
  if (/^(∞|inf|infinity)$/i.test(trimmed)) return Infinity;
  const value = Number(trimmed.replace(",", "."));
  return trimmed === "" ? undefined : Number.isNaN(value) ? trimmed : value;
}

export function shareOf([min, max, scale]: SliderRange, value: number): number {
  const share = scale ? Math.log(value / min) / Math.log(max / min) : (value - min) / (max - min);
  return share > 0 ? Math.min(share, 1) : 0;
}

export function valueAt([min, max, scale]: SliderRange, share: number, whole = false): number {
  const value = scale ? min * (max / min) ** share : min + share * (max - min);
  return whole ? Math.round(value) : Number(value.toPrecision(scale ? 2 : 3));
}

// One number for an option that has a value for each vertex: the largest of them. Setting it scales them all.

/** What each scaled list was made from, so that a slider that passes through 0 or infinity loses nothing. */
const originals = new WeakMap<object, ArrayLike<number>>();

/** The largest finite value; or infinity, if all others are 0. */
export function peakOf(values: ArrayLike<number>): number {
  let peak = 0,
    isUnlimited = false;
  for (let i = 0; i < values.length; i++) {
    if (values[i] === Infinity) isUnlimited = true;
    else if (values[i] > peak) peak = values[i];
  }
  return peak || (isUnlimited ? Infinity : 0);
}

/** The same painting with another peak. One that is 0 everywhere has no shape to keep, and gives the number. */
export function withPeak(values: ArrayLike<number>, peak: number): Float32Array | number {
  const original = originals.get(values) ?? values,
    before = peakOf(original);
  if (before === 0) return peak;
  const scaled = Float32Array.from(original, (value) =>
    value === before ? peak : value === 0 || value === Infinity ? value : (value / before) * peak,
  );
  originals.set(scaled, original);
  return scaled;
}

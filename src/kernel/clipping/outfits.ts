// Which combinations of garments need a push of their own. A set of layers is a sorted list of their indices.

/** Past this many combinations for one pair of layers, only the largest is added. */
const MOST_COMBINATIONS = 32;

export const isSubset = (some: readonly number[], all: readonly number[]): boolean => some.every((layer) => all.includes(layer));

export const unionOf = (...sets: (readonly number[])[]): number[] => [...new Set(sets.flat())].sort((a, b) => a - b);

/**
 * The sets of garments under which a layer has different shapes, smallest first, given what each of its pushes moves.
 * Pushes that move different points can be followed one by one; where two overlap, their sum is a case of its own.
 */
export function combinationsOf(pushes: { worn: number[]; total: Float32Array }[]): number[][] {
  const found = new Map(pushes.map(({ worn }) => [String(worn), worn]));
  const overlaps = pushes.map(({ total }) => pushes.filter((other) => total.some((value, point) => value > 0 && other.total[point] > 0)));
  for (const worn of found.values()) {
    if (found.size >= MOST_COMBINATIONS) {
      const all = unionOf(...found.values());
      found.set(String(all), all);
      break;
    }
    for (const other of pushes.flatMap((push, i) => (isSubset(push.worn, worn) ? overlaps[i] : []))) {
      const both = unionOf(worn, other.worn);
      if (!found.has(String(both))) found.set(String(both), both);
    }
  }
  return [[], ...found.values()].sort((a, b) => a.length - b.length);
}

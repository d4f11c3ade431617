// Destructured because reading the global Math in a loop is very slow inside jest's sandbox.
const { min, max } = Math;

export type Curve = (t: number) => number;
export type Key = readonly [t: number, value: number];

export const clamp = (value: number, low: number, high: number): number => min(max(value, low), high);
export const mix = (a: number, b: number, t: number): number => a + (b - a) * t;

/** 0 at `from`, 1 at `to`, level at both. `from` may be the larger. */
export function ease(from: number, to: number, value: number): number {
  const t = clamp((value - from) / (to - from), 0, 1);
  return t * t * (3 - 2 * t);
}

/** The cubic from `a` to `b` over t = 0..1 with the given end slopes. */
export function hermite(a: number, slopeA: number, b: number, slopeB: number, t: number): number {
  return mix(a, b, ease(0, 1, t)) + t * (1 - t) * mix(slopeA, -slopeB, t);
}

/**
 * A smooth curve through keys in rising order, constant beyond them. It never overshoots (Fritsch and Butland's
 * slopes), so a foot stays planted between two equal keys.
 */
export function spline(...keys: Key[]): Curve {
  const chords = keys.slice(1).map(([t, value], i) => (value - keys[i][1]) / (t - keys[i][0]));
  const slopes = keys.map((_, i) => {
    const before = chords[i - 1] ?? 0,
      after = chords[i] ?? 0;
    return before * after > 0 ? (2 * before * after) / (before + after) : 0;
  });
  return (t) => {
    let i = 0;
    while (i < keys.length - 2 && t > keys[i + 1][0]) i++;
    const span = keys[i + 1][0] - keys[i][0];
    return hermite(
      keys[i][1],
      slopes[i] * span,
      keys[i + 1][1],
      slopes[i + 1] * span,
      clamp((t - keys[i][0]) / span, 0, 1),
    );
  };
}

/** What is left of `t` after whole periods, also when it is negative. */
export const wrap = (t: number, period = 1): number => ((t % period) + period) % period;

/** A spline whose keys repeat every `period`. */
export function loop(period: number, ...keys: Key[]): Curve {
  const curve = spline(...[-period, 0, period].flatMap((shift) => keys.map(([t, value]): Key => [t + shift, value])));
  return (t) => curve(wrap(t, period));
}

/** A cosine of period 1 that peaks at `peak`. */
export const wave = (t: number, peak = 0): number => Math.cos(2 * Math.PI * (t - peak));

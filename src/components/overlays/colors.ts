import type { VertexKind } from "../../kernel/core.js";

/** Red, green, blue and opacity, from 0 to 1. */
export type Rgba = readonly [number, number, number, number];

export const COLORS = {
  collider: [0.35, 1, 0.45, 0.9],
  pin: [1, 0.16, 0.2, 1],
  withinMaxDistance: [0.4, 0.8, 1, 0.8],
  atMaxDistance: [1, 0.6, 0.1, 1],
  proxy: [1, 1, 1, 0.7],
  unlimited: [0.85, 0.85, 0.85, 1],
  contact: [1, 0.9, 0.1, 1],
} as const satisfies Record<string, Rgba>;

export const KIND_COLORS: Readonly<Record<VertexKind, Rgba>> = {
  body: [0.93, 0.75, 0.62, 1],
  extremity: [0.62, 0.42, 0.33, 1],
  fitted: [0.7, 0.7, 0.72, 1],
  prop: [0.9, 0.25, 0.25, 1],
  hanging: [0.25, 0.48, 0.95, 1],
  trim: [0.25, 0.87, 0.87, 1],
};

/** Colours at even steps from a heat map's lowest value to its highest. */
export type Ramp = readonly Rgba[];

export const RAMPS = {
  /** Blue through green and yellow to red. */
  spectrum: [
    [0.15, 0.25, 0.8, 1],
    [0.1, 0.7, 0.9, 1],
    [0.3, 0.85, 0.3, 1],
    [1, 0.85, 0.1, 1],
    [0.95, 0.12, 0.1, 1],
  ],
  /** Yellow to red, for faults on a mesh that is otherwise left as it is. */
  fault: [
    [1, 0.9, 0.1, 1],
    [1, 0.5, 0, 1],
    [1, 0.05, 0.05, 1],
  ],
  /** Green to red, for no and yes. */
  miss: [
    [0.35, 0.75, 0.45, 1],
    [1, 0.1, 0.1, 1],
  ],
} as const satisfies Record<string, Ramp>;

/** Writes the ramp's colour at `share`, which is clamped to 0..1, to four places from `at`. */
export function writeRampColor(ramp: Ramp, share: number, out: Float32Array, at: number): void {
  const place = (share > 0 ? Math.min(share, 1) : 0) * (ramp.length - 1);
  const low = Math.min(Math.floor(place), ramp.length - 2);
  for (let k = 0; k < 4; k++) out[at + k] = ramp[low][k] + (place - low) * (ramp[low + 1][k] - ramp[low][k]);
}

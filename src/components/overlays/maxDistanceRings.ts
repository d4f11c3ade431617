import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { distanceBetween } from "../../kernel/core.js";
import type { ClothView } from "../cloth/clothView.js";
import { COLORS } from "./colors.js";
import type { OverlayLayer } from "./overlayLayer.js";
import type { Sketch } from "./sketch.js";

/** A ring for every particle would hide the garment, so this many are spread over it. */
const RINGS = 24;
/** Past this share of its max distance a particle is drawn as taut. */
const TAUT = 0.97;
const RING_OPACITY = 0.45;

const centre = new Vector3();
const [SLACK_RING, TAUT_RING] = [COLORS.withinMaxDistance, COLORS.atMaxDistance].map(
  ([r, g, b]) => [r, g, b, RING_OPACITY] as const,
);

/** Particles that have a max distance, each as far as can be from those before it. */
export function spreadRings({ targets, maxDistance }: ClothView): number[] {
  const gaps = maxDistance.map((limit) => (limit > 0 && limit < Infinity ? Infinity : 0));
  const chosen: number[] = [];
  while (chosen.length < RINGS) {
    const next = gaps.reduce((best, gap, i) => (gap > gaps[best] ? i : best), 0);
    if (!(gaps[next] > 0)) break;
    chosen.push(next);
    gaps.forEach((gap, i) => (gaps[i] = Math.min(gap, distanceBetween(targets, i, next))));
  }
  return chosen;
}

/** The outline of the ball that each particle must stay in, and a line from its middle to the particle. */
export function drawMaxDistances(lines: Sketch, layer: OverlayLayer, view: ClothView, chosen: readonly number[]): void {
  const { particles, targets, maxDistance } = view;
  for (let n = 0; n < chosen.length; n++) {
    const i = chosen[n];
    if (!(maxDistance[i] < Infinity)) continue;
    const { x, y, z } = centre.fromArray(targets, 3 * i);
    const lengthSquared =
      (particles[3 * i] - x) ** 2 + (particles[3 * i + 1] - y) ** 2 + (particles[3 * i + 2] - z) ** 2;
    const isTaut = lengthSquared > (TAUT * maxDistance[i]) ** 2;
    lines.arc(centre, layer.right, layer.up, maxDistance[i], isTaut ? TAUT_RING : SLACK_RING);
    lines.pointOf(targets, i, isTaut ? COLORS.atMaxDistance : COLORS.withinMaxDistance);
    lines.pointOf(particles, i, isTaut ? COLORS.atMaxDistance : COLORS.withinMaxDistance);
  }
}

// Keeps a skinned garment outside the layers under it as the figure moves: first by its weights, then by correctives.
// Only the garment changes, and it clears each of those layers, so the result holds in any subset of them.
import type { Influences } from "../mesh/skin.js";
import { stage, type Work } from "../work.js";
import { type Basis, controlPointsOf, smootherOver } from "./controlPoints.js";
import { type Learnt, solveCorrectives } from "./correctives.js";
import { findCorrespondences } from "./correspondences.js";
import { type Beneath, ramp, WeightMender } from "./mendWeights.js";
import { Rehearsal, type Shaped, type Worn } from "./rehearsal.js";
import { type ClippingSettings, type Lengths, lengthsOf } from "./settings.js";

const { max, min } = Math;

/** Of the control points, in max depths: fine ones for a kneecap, and coarse ones that lift a whole panel smoothly. */
const SPACINGS = [0.5, 1.5];
/** Mended weights are tried in about this many of the poses. */
const POSES_TRIED = 12;
/** They are taken in full where they leave this share of the clipping, or less. */
const WORTHWHILE = 0.7;

export interface Motion {
  /** The indices of the inner layers that it lies on. */
  over: number[];
  /** Undefined if they are as authored. */
  influences: Influences | undefined;
  correctives: Learnt[];
}

/** It leaves the garment with the weights that it had. */
export function* solveMotion(garment: Shaped, inners: Shaped[], settings: ClippingSettings): Work<Motion> {
  const lengths = lengthsOf(settings);
  const { layer } = garment;
  const points = [...layer.areas.keys()];
  const wearers: (Worn & Beneath & { index: number })[] = [];
  garment.place(0);
  layer.refit();
  for (const [index, inner] of inners.entries()) {
    inner.place(0);
    inner.layer.refit();
    const nearest = layer.nearest(inner.layer, points, lengths.spread);
    const distances = Float32Array.from(nearest, ({ distance }) => distance);
    const correspondences = findCorrespondences(inner.layer, layer, distances, lengths);
    if (correspondences.length > 0) wearers.push({ ...inner, nearest, index, correspondences });
    yield 0;
  }
  const over = wearers.map(({ index }) => index);
  if (over.length === 0) return { over, influences: undefined, correctives: [] };

  const bases = SPACINGS.map((spacing) => controlPointsOf(layer, spacing * settings.maxDepth));
  const [authored, rehearsal] = [layer.influences, new Rehearsal(garment, wearers, settings)];
  try {
    const influences =
      layer.data.articulation!.width > 0 ? yield* stage(mend(rehearsal, wearers, bases, lengths), 0.1, 0.3) : undefined;
    layer.reskin(influences ?? authored);
    const correctives = yield* stage(solveCorrectives(rehearsal, bases, lengths), 0.3, 1);
    layer.reskin(authored);
    return { over, influences, correctives };
  } finally {
    rehearsal.dispose();
  }
}

/** An artist's own weights may be the better ones, as over a waist that twists. So agreement is taken only where it helps. */
function* mend(
  rehearsal: Rehearsal,
  beneath: Beneath[],
  bases: Basis[],
  lengths: Lengths,
): Work<Influences | undefined> {
  const {
    garment: { layer, place },
    poseCount,
  } = rehearsal;
  const mender = new WeightMender(layer);
  yield* mender.compare(beneath, bases, lengths);
  const agreeing = mender.blend(new Float32Array(layer.count).fill(1));
  if (!agreeing) return undefined;

  const smooth = smootherOver(bases[1], layer.areas);
  const outcomes: { clipping: Float32Array; rest: Float32Array }[] = [];
  for (const influences of [layer.influences, agreeing]) {
    layer.reskin(influences);
    const volumes = new Float32Array(layer.count);
    for (let pose = 1; pose < poseCount; pose += max(1, Math.floor(poseCount / POSES_TRIED))) {
      rehearsal.addShortfalls(pose, volumes);
      yield 0;
    }
    const clipping = volumes.map((volume, point) => volume / (layer.areas[point] || 1) / POSES_TRIED);
    place(0);
    outcomes.push({ clipping: smooth(clipping), rest: layer.read().points });
  }
  const [before, after] = outcomes;
  const helps = smooth(
    before.clipping.map((was, point) => ramp((after.clipping[point] + lengths.lift / 4) / was, 1, WORTHWHILE) || 0),
  );
  // Where a skeleton does not rest as it was bound, other weights would change the shape at rest.
  const shiftOf = (point: number): number =>
    Math.hypot(...[0, 1, 2].map((k) => after.rest[3 * point + k] - before.rest[3 * point + k]));
  // Smoothing has thinned the edge of each patch, and the ramp gives that back.
  return mender.blend(helps.map((share, point) => min(ramp(share, 0.1, 0.6), lengths.lift / 2 / shiftOf(point))));
}

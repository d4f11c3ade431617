// Skinning decomposition: it finds the bones' rigid motions for the weights, and the weights for the motions, in turn.
// Le and Deng, "Smooth Skinning Decomposition with Rigid Bones". Here each point keeps to the bones of its first weights,
// and is held near those, since the springs will not move the bones exactly as the cloth did.
import type { Work } from "../../work.js";
import { LOCAL, MATRIX } from "../springModel.js";
import { placeNode } from "../transforms.js";
import type { Blend, RecordedShape, RestCloth } from "./bakeData.js";

const { abs, ceil, max, min, sqrt } = Math;

const ROUNDS = 6;
const SWEEPS = 3;
/** The motions are fitted to this many of the points. */
const MOST_SAMPLES = 2500;
/** Changing a weight by 1 must gain as much as moving its point by this share of a bone's length. */
const RELUCTANCE = 0.03;
const ROTATION_STEPS = 8;
const WEIGHT_SWEEPS = 12;
const UNMOVED = Float64Array.of(1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0);

export interface Decomposition {
  blends: (Blend | undefined)[];
  /** The root mean square distance of the skinned points from the recorded ones, over those that are not pinned. */
  error: number;
}

export function* decompose(
  cloth: RestCloth,
  first: (Blend | undefined)[],
  shapes: RecordedShape[],
  { boneCount, width, boneLength }: { boneCount: number; width: number; boneLength: number },
): Work<Decomposition> {
  const moved = [...first.keys()].filter((point) => first[point]);
  const priors = first.map((blend) => blend && heaviestOf(blend, width));
  const blends = priors.map((blend) => blend?.map(([bone, weight]): Blend[0] => [bone, weight]));
  const samples = moved.filter((_, i) => i % ceil(moved.length / MOST_SAMPLES) === 0);
  const motions = shapes.map(({ drivers }) => {
    const matrices = new Float64Array(drivers.length + MATRIX * boneCount);
    matrices.set(drivers);
    for (let at = drivers.length; at < matrices.length; at += MATRIX) matrices.set(UNMOVED, at);
    const rotations = new Float64Array(LOCAL * boneCount).map((_, i) => Number(i % LOCAL === 3 || i % LOCAL > 6));
    return { matrices, rotations };
  });
  const fitter = new WeightFitter(
    cloth.points,
    shapes,
    motions.map(({ matrices }) => matrices),
    (RELUCTANCE * boneLength) ** 2,
  );
  let squared = 0;
  for (let round = 0; round < ROUNDS; round++) {
    const bones = new MotionFitter(cloth, blends, samples, boneCount);
    for (let i = 0; i < shapes.length; i++) {
      bones.fit(shapes[i].points, motions[i].matrices, motions[i].rotations, round === 0);
      yield (round + (0.5 * i) / shapes.length) / ROUNDS;
    }
    squared = 0;
    for (let i = 0; i < moved.length; i++) {
      squared += fitter.fit(moved[i], blends[moved[i]]!, priors[moved[i]]!);
      if (i % 64 === 0) yield (round + 0.5 + (0.5 * i) / moved.length) / ROUNDS;
    }
  }
  // What no chain reaches keeps its skinning, and counts too.
  const { starts, joints, weights } = cloth.influences;
  const left = [...first.keys()].filter((point) => !first[point] && cloth.maxDistance[point] > 0);
  for (const point of left) {
    const own = [...joints.subarray(starts[point], starts[point + 1])].map((bone, i): Blend[0] => [
      bone,
      weights[starts[point] + i],
    ]);
    squared += fitter.errorOf(point, own);
  }
  return { blends, error: sqrt(squared / (moved.length + left.length)) };
}

function heaviestOf(blend: Blend, width: number): Blend {
  const total = blend.slice(0, width).reduce((sum, [, weight]) => sum + weight, 0);
  return blend.slice(0, width).map(([bone, weight]) => [bone, weight / total]);
}

class MotionFitter {
  private readonly cloth: RestCloth;
  private readonly samples: number[];
  /** For each bone, the drivers too: the places in `samples` of its points, and their weights. */
  private readonly members: { places: number[]; weights: number[] }[];
  /** Each sample's recorded place less its skinned one. */
  private readonly residuals: Float64Array;
  private readonly covariance = new Float64Array(9);
  private readonly means = new Float64Array(6);
  private readonly frames = new Float64Array(2 * MATRIX);

  constructor(cloth: RestCloth, blends: (Blend | undefined)[], samples: number[], boneCount: number) {
    this.cloth = cloth;
    this.samples = samples;
    this.members = Array.from({ length: cloth.driverCount + boneCount }, () => ({ places: [], weights: [] }));
    samples.forEach((point, place) => {
      for (const [bone, weight] of blends[point]!) {
        this.members[bone].places.push(place);
        this.members[bone].weights.push(weight);
      }
    });
    this.residuals = new Float64Array(3 * samples.length);
    this.frames.set(UNMOVED);
  }

  /** With `isFirst`, each bone starts from the motion that suits its own points best. */
  fit(points: Float32Array, matrices: Float64Array, rotations: Float64Array, isFirst: boolean): void {
    const { samples, members, residuals } = this;
    const { driverCount } = this.cloth;
    for (let i = 0; i < samples.length; i++)
      for (let k = 0; k < 3; k++) residuals[3 * i + k] = points[3 * samples[i] + k];
    for (let bone = driverCount; isFirst && bone < members.length; bone++) this.place(bone, matrices, rotations, true);
    for (let bone = 0; bone < members.length; bone++) this.addSkinning(bone, matrices, -1);
    for (let sweep = 0; sweep < SWEEPS; sweep++) {
      for (let bone = driverCount; bone < members.length; bone++) {
        this.addSkinning(bone, matrices, 1);
        this.place(bone, matrices, rotations, false);
        this.addSkinning(bone, matrices, -1);
      }
    }
  }

  private addSkinning(bone: number, m: Float64Array, sign: number): void {
    const { residuals, samples } = this;
    const { points } = this.cloth;
    const { places, weights } = this.members[bone];
    for (let i = 0; i < places.length; i++) {
      const p = 3 * samples[places[i]];
      for (let k = 0, at = MATRIX * bone; k < 3; k++, at++) {
        const moved = points[p] * m[at] + points[p + 1] * m[at + 3] + points[p + 2] * m[at + 6] + m[at + 9];
        residuals[3 * places[i] + k] += sign * weights[i] * moved;
      }
    }
  }

  /** Weighted Procrustes. The residuals are what the bone's share must make up, or if `areWhole`, the points themselves. */
  private place(bone: number, matrices: Float64Array, rotations: Float64Array, areWhole: boolean): void {
    const { residuals, samples, covariance, means, frames } = this;
    const { points, driverCount } = this.cloth;
    const { places, weights } = this.members[bone];
    let total = 0;
    means.fill(0);
    covariance.fill(0);
    for (let i = 0; i < places.length; i++) {
      const squared = weights[i] * weights[i];
      const share = areWhole ? squared : weights[i];
      total += squared;
      for (let k = 0; k < 3; k++) {
        const rest = points[3 * samples[places[i]] + k];
        means[k] += squared * rest;
        means[3 + k] += share * residuals[3 * places[i] + k];
        for (let j = 0; j < 3; j++) covariance[3 * k + j] += share * rest * residuals[3 * places[i] + j];
      }
    }
    if (!(total > 0)) return;
    for (let i = 0; i < 6; i++) means[i] /= total;
    for (let i = 0; i < 9; i++) covariance[i] -= total * means[(i / 3) | 0] * means[3 + (i % 3)];
    this.turnTowardsCovariance(rotations, LOCAL * (bone - driverCount));
    const at = MATRIX * bone;
    for (let i = 0; i < 9; i++) matrices[at + i] = frames[MATRIX + i];
    for (let k = 0; k < 3; k++)
      matrices[at + 9 + k] =
        means[3 + k] - means[0] * matrices[at + k] - means[1] * matrices[at + 3 + k] - means[2] * matrices[at + 6 + k];
  }

  /** Müller et al., "A Robust Method to Extract the Rotational Part of Deformations". It leaves the matrix in `frames`. */
  private turnTowardsCovariance(q: Float64Array, at: number): void {
    const { covariance: a, frames: r } = this;
    for (let step = 0; ; step++) {
      placeNode(q, at, r, 0, MATRIX);
      if (step === ROTATION_STEPS) return;
      let [x, y, z, along] = [0, 0, 0, 0];
      for (let i = 0, j = MATRIX; i < 9; i += 3, j += 3) {
        x += r[j + 1] * a[i + 2] - r[j + 2] * a[i + 1];
        y += r[j + 2] * a[i] - r[j] * a[i + 2];
        z += r[j] * a[i + 1] - r[j + 1] * a[i];
        along += r[j] * a[i] + r[j + 1] * a[i + 1] + r[j + 2] * a[i + 2];
      }
      const w = 2 * abs(along) + 1e-30;
      const [qx, qy, qz, qw] = [q[at], q[at + 1], q[at + 2], q[at + 3]];
      const scale = 1 / sqrt(x * x + y * y + z * z + w * w);
      q[at] = scale * (w * qx + x * qw + y * qz - z * qy);
      q[at + 1] = scale * (w * qy + y * qw + z * qx - x * qz);
      q[at + 2] = scale * (w * qz + z * qw + x * qy - y * qx);
      q[at + 3] = scale * (w * qw - x * qx - y * qy - z * qz);
    }
  }
}

class WeightFitter {
  private readonly rest: Float32Array;
  private readonly shapes: RecordedShape[];
  private readonly motions: Float64Array[];
  private readonly reluctance: number;
  /** The mean products of the errors that a point would have on each of its bones alone. */
  private readonly gram = new Float64Array(64);
  private readonly errors = new Float64Array(24);

  constructor(rest: Float32Array, shapes: RecordedShape[], motions: Float64Array[], reluctance: number) {
    this.rest = rest;
    this.shapes = shapes;
    this.motions = motions;
    this.reluctance = reluctance;
  }

  /** Moves weight between each two bones in turn, so that none is negative and they add up to 1. Gives the squared error. */
  fit(point: number, blend: Blend, prior: Blend): number {
    const { gram, reluctance } = this;
    const { length } = blend;
    this.measure(point, blend);
    for (let sweep = 0; sweep < WEIGHT_SWEEPS; sweep++) {
      for (let a = 0; a < length; a++) {
        for (let b = 0; b < a; b++) {
          // A bone that only just has the point must not take more of it, or the weights would jump where it ends.
          const stiffA = reluctance / (4 * prior[a][1] + 1e-9);
          const stiffB = reluctance / (4 * prior[b][1] + 1e-9);
          let slope = stiffA * (blend[a][1] - prior[a][1]) - stiffB * (blend[b][1] - prior[b][1]);
          for (let j = 0; j < length; j++) slope += (gram[8 * a + j] - gram[8 * b + j]) * blend[j][1];
          const curvature = gram[9 * a] + gram[9 * b] - 2 * gram[8 * a + b] + stiffA + stiffB;
          const shift = min(blend[b][1], max(-blend[a][1], -slope / curvature));
          blend[a][1] += shift;
          blend[b][1] -= shift;
        }
      }
    }
    return this.squaredError(blend);
  }

  errorOf(point: number, blend: Blend): number {
    this.measure(point, blend);
    return this.squaredError(blend);
  }

  private squaredError(blend: Blend): number {
    let sum = 0;
    for (let a = 0; a < blend.length; a++)
      for (let b = 0; b < blend.length; b++) sum += blend[a][1] * blend[b][1] * this.gram[8 * a + b];
    return max(0, sum);
  }

  private measure(point: number, blend: Blend): void {
    const { rest, shapes, motions, gram, errors } = this;
    const [x, y, z] = [rest[3 * point], rest[3 * point + 1], rest[3 * point + 2]];
    gram.fill(0);
    for (let i = 0; i < shapes.length; i++) {
      const m = motions[i];
      const { points } = shapes[i];
      for (let a = 0; a < blend.length; a++) {
        for (let k = 0, at = MATRIX * blend[a][0]; k < 3; k++, at++)
          errors[3 * a + k] = x * m[at] + y * m[at + 3] + z * m[at + 6] + m[at + 9] - points[3 * point + k];
        for (let b = 0; b <= a; b++)
          gram[8 * a + b] +=
            errors[3 * a] * errors[3 * b] +
            errors[3 * a + 1] * errors[3 * b + 1] +
            errors[3 * a + 2] * errors[3 * b + 2];
      }
    }
    for (let a = 0; a < blend.length; a++)
      for (let b = 0; b <= a; b++) gram[8 * b + a] = gram[8 * a + b] /= shapes.length;
  }
}

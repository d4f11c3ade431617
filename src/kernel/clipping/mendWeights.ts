// Two layers that lie close and are skinned differently must cross when the joints turn. This offers a garment the weights
// of what it lies on: exactly where it is tight, blurred where it is loose, and not at all where it hangs free.
import { dotAt } from "../mesh/polygons.js";
import type { Influences } from "../mesh/skin.js";
import { SkinPacker } from "../mesh/skinWeights.js";
import { countUp } from "../mesh/topology.js";
import type { Work } from "../work.js";
import { type Basis, smootherOver } from "./controlPoints.js";
import type { Layer, Nearest } from "./layer.js";
import type { Lengths } from "./settings.js";

const { abs, max, min } = Math;

/** Weights that differ by less than this in all are left as they are. */
const AGREEMENT = 0.02;
/** A place that faces another way than this is beside the garment, not under it. */
const LEAST_COSINE = 0.3;

/** From 0 at `from` to 1 at `to`. */
export const ramp = (value: number, from: number, to: number): number => min(1, max(0, (value - from) / (to - from)));

/** By bone, each point's weight on it. */
type Columns = Map<number, Float32Array>;

/** A layer under the garment, and the nearest place on it to each of the garment's points. */
export interface Beneath {
  layer: Layer;
  nearest: Nearest[];
}

export class WeightMender {
  private readonly garment: Layer;
  private readonly authored: Influences;
  private readonly own: Columns = new Map();
  /** What agreement would add to `own`. */
  private readonly changes: Columns = new Map();

  constructor(garment: Layer) {
    this.garment = garment;
    this.authored = garment.influences;
    for (let point = 0; point < garment.count; point++) this.addWeights(this.own, point, garment, point, 1);
  }

  /** Works out the weights that agree with the layers beneath. */
  *compare(beneath: Beneath[], bases: Basis[], { snug, rim, inflation, spread }: Lengths): Work<void> {
    const { garment, own, changes } = this;
    const { count, areas } = garment;
    const { under, gaps } = this.weightsUnder(beneath, spread);
    // Bones that nothing under it follows, such as a skirt's own, keep their share.
    const shared = new Set(beneath.flatMap(({ layer }) => bonesOf(layer)));
    const free = new Float32Array(count);
    for (const [bone, column] of own) if (shared.has(bone)) column.forEach((weight, point) => (free[point] += weight));

    const looseness = smootherOver(bases[0], areas)(gaps.map((gap) => min(gap, spread)));
    const found = gaps.map((gap) => Number(gap < Infinity));
    const blurs = bases.map((basis) =>
      smootherOver(
        basis,
        areas.map((area, point) => area * found[point]),
      ),
    );
    // Where some control points have nothing under them, the blurred weights add up to less than 1.
    const [nearTotal, wideTotal] = blurs.map((blur) => blur(found));
    const trust = looseness.map((gap, point) =>
      nearTotal[point] * wideTotal[point] > 0 ? 1 - ramp(gap, inflation, spread) : 0,
    );
    const toNear = gaps.map((gap) => ramp(gap, snug / 2, rim));
    const toWide = looseness.map((gap) => ramp(gap, rim, spread / 2));
    for (const bone of shared) {
      if (!own.has(bone) && !under.has(bone)) continue;
      const [before, exact] = [own, under].map((columns) => columns.get(bone) ?? new Float32Array(count));
      const [near, wide] = blurs.map((blur) => blur(exact));
      const change = new Float32Array(count);
      for (let point = 0; point < count; point++) {
        if (trust[point] === 0) continue;
        let weight = exact[point] + toNear[point] * (near[point] / nearTotal[point] - exact[point]);
        weight += toWide[point] * (wide[point] / wideTotal[point] - weight);
        change[point] = trust[point] * (free[point] * weight - before[point]);
      }
      changes.set(bone, change);
      yield 0;
    }
  }

  /** The weights with each point `shares` of the way to agreement; undefined if that leaves them all as authored. */
  blend(shares: Float32Array): Influences | undefined {
    const { garment, own, changes, authored } = this;
    const { count, data } = garment;
    const { boneOfJoint, meshOfJoint, width } = data.articulation!;
    const [packer, moved, column] = [new SkinPacker(count, width), new Float32Array(count), new Float32Array(count)];
    for (const bone of new Set([...own.keys(), ...changes.keys()])) {
      const [before, change] = [own.get(bone), changes.get(bone)];
      for (let point = 0; point < count; point++) {
        const step = change ? shares[point] * change[point] : 0;
        column[point] = (before ? before[point] : 0) + step;
        moved[point] += abs(step);
      }
      packer.add(bone + 1, column);
    }
    const mended = packer.finish(countUp(count));

    const jointsOfMesh = Array.from({ length: 1 + meshOfJoint.at(-1)! }, () => new Map<number, number>());
    boneOfJoint.forEach((bone, joint) => jointsOfMesh[meshOfJoint[joint]].set(bone, joint));
    const [starts, joints, weights] = [new Uint32Array(count + 1), [] as number[], [] as number[]];
    let isChanged = false;
    for (let point = 0; point < count; starts[++point] = joints.length) {
      const jointOfBone = jointsOfMesh[meshOfJoint[authored.joints[authored.starts[point]]]];
      let takes = moved[point] > AGREEMENT && !data.excluded[point];
      for (let i = width * point; takes && i < width * (point + 1) && mended.weights[i] > 0; i++) {
        // A garment's own skeleton may lack the bone.
        takes = mended.joints[i] > 0 && jointOfBone.has(mended.joints[i] - 1);
        joints.push(jointOfBone.get(mended.joints[i] - 1)!);
        weights.push(mended.weights[i]);
      }
      isChanged ||= takes;
      if (takes) continue;
      joints.length = weights.length = starts[point];
      for (let i = authored.starts[point]; i < authored.starts[point + 1]; i++) {
        joints.push(authored.joints[i]);
        weights.push(authored.weights[i]);
      }
    }
    return isChanged ? { starts, joints: new Uint32Array(joints), weights: new Float32Array(weights) } : undefined;
  }

  /** For each point, the weights at the nearest place within `reach` that faces the same way, and how far that is. */
  private weightsUnder(beneath: Beneath[], reach: number): { under: Columns; gaps: Float32Array } {
    const { count, inward } = this.garment;
    const [under, gaps]: [Columns, Float32Array] = [new Map(), new Float32Array(count).fill(Infinity)];
    for (let point = 0; point < count; point++) {
      let best: Beneath | undefined;
      for (const one of beneath) {
        const { triangle, distance } = one.nearest[point];
        if (distance >= min(reach, gaps[point])) continue;
        if (dotAt(inward, point, one.layer.inward, one.layer.data.triangles[3 * triangle]) < LEAST_COSINE) continue;
        gaps[point] = distance;
        best = one;
      }
      if (!best) continue;
      const [{ layer }, { triangle, v, w }] = [best, best.nearest[point]];
      for (const [k, share] of [1 - v - w, v, w].entries())
        this.addWeights(under, point, layer, layer.data.triangles[3 * triangle + k], share);
    }
    return { under, gaps };
  }

  private addWeights(columns: Columns, to: number, from: Layer, point: number, share: number): void {
    const { starts, joints, weights } = from.influences;
    for (let i = starts[point]; i < starts[point + 1]; i++) {
      const bone = boneOf(from, joints[i]);
      if (!columns.has(bone)) columns.set(bone, new Float32Array(this.garment.count));
      columns.get(bone)![to] += share * weights[i];
    }
  }
}

const boneOf = ({ data }: Layer, joint: number): number => data.articulation!.boneOfJoint[joint];

/** Those that move its faces. Primitives may share their vertices, so it may have points that are another layer's. */
function bonesOf(layer: Layer): number[] {
  const { starts, joints } = layer.influences;
  const used = new Set<number>();
  layer.areas.forEach((area, point) => {
    for (let i = starts[point]; area > 0 && i < starts[point + 1]; i++) used.add(joints[i]);
  });
  return [...used].map((joint) => boneOf(layer, joint));
}

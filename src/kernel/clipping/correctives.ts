// Learns a garment's correctives from how far its correspondences fall short in many poses. Vectors are in the world, at rest.
import { pickRows } from "../mesh/attributes.js";
import { countUp } from "../mesh/topology.js";
import { dotAt } from "../mesh/polygons.js";
import type { Work } from "../work.js";
import type { Corrective } from "./articulation.js";
import type { Basis } from "./controlPoints.js";
import { pointNear } from "./correspondences.js";
import { pointsWhere } from "./fields.js";
import type { Layer } from "./layer.js";
import { PoseSpaceFit, type Shape } from "./poseSpaceFit.js";
import type { Rehearsal, Worn } from "./rehearsal.js";
import type { Lengths } from "./settings.js";

const { floor, max, min, sqrt } = Math;

/** Each is a morph target, which holds every vertex. So a dense garment gets fewer, down to the least. */
const MOST_CORRECTIVES = 48;
const LEAST_CORRECTIVES = 12;
const MOST_VERTICES_IN_ALL = 1_500_000;
/** Passes over the poses with every driver, and then with those that are kept. */
const SWEEPS = [3, 12];
/** A hinge acts in full where either of its parts has about a tenth of the weight, and not at all under a 400th. */
const GAIN = 3;
const LEAST_GAIN = 0.15;
/** A point's six or so neighbours together count for half as much as a correspondence. */
const NEIGHBOUR_SHARE = 1 / 12;

/** A corrective, and which of the layer's drivers it follows, counted through its hinges. */
export interface Learnt extends Corrective {
  driver: number;
}

/** The largest corrective comes first. */
export function* solveCorrectives(rehearsal: Rehearsal, bases: Basis[], { lift, unnoticed }: Lengths): Work<Learnt[]> {
  const {
    garment: { layer: garment },
    inners,
    poseCount,
  } = rehearsal;
  const basis = joined(bases, garment.data.excluded);
  const all = shapesOf(garment, inners, basis);
  const fit = new PoseSpaceFit(
    garment,
    basis,
    all.filter(({ controls }) => controls.length > 0),
  );
  try {
    for (let pose = 1; pose < poseCount; pose++) {
      fit.add(pose, ...rehearsal.demandsIn(pose));
      yield (0.6 * pose) / poseCount;
    }

    const room = min(MOST_CORRECTIVES, max(LEAST_CORRECTIVES, floor(MOST_VERTICES_IN_ALL / garment.count)));
    for (const [round, sweeps] of SWEEPS.entries()) {
      for (let sweep = 0; sweep < sweeps; sweep++) {
        fit.sweep();
        yield 0.6 + 0.2 * (round + sweep / sweeps);
      }
      const sizes = new Map(fit.shapes.map((shape) => [shape, fit.sizeOf(shape)]));
      fit.shapes = fit.shapes
        .filter((shape) => sizes.get(shape)! > unnoticed)
        .sort((a, b) => sizes.get(b)! - sizes.get(a)!)
        .slice(0, room);
    }

    garment.place(0);
    return fit.shapes.flatMap((shape) => {
      const world = fit.offsetsOf(shape);
      const points = Uint32Array.from(pointsWhere(garment, (point) => dotAt(world, point, world, point) > lift * lift));
      const offsets = pickRows(garment.carry(world, "layerFromWorld"), 3, points);
      return points.length > 0 ? { driver: all.indexOf(shape), levels: shape.levels, points, offsets } : [];
    });
  } finally {
    fit.dispose();
  }
}

/** The columns of several bases side by side. An excluded point follows none. */
function joined(bases: Basis[], excluded: Uint8Array): Basis {
  const [starts, items, weights] = [new Uint32Array(excluded.length + 1), [] as number[], [] as number[]];
  for (let point = 0; point < excluded.length; starts[++point] = items.length) {
    let first = 0;
    for (const basis of excluded[point] ? [] : bases) {
      for (let i = basis.starts[point]; i < basis.starts[point + 1]; i++) {
        items.push(first + basis.items[i]);
        weights.push(basis.weights[i]);
      }
      first += basis.columnCount;
    }
  }
  const columnCount = bases.reduce((sum, basis) => sum + basis.columnCount, 0);
  return { starts, items: new Uint32Array(items), weights: new Float32Array(weights), columnCount };
}

/** One for each driver. It can move the control points round which the layers follow both parts of its hinge. */
function shapesOf(garment: Layer, inners: Worn[], rows: Basis): Shape[] {
  const { hinges } = garment.data.articulation!;
  const { columnCount } = rows;
  const [bones, totals] = [new Map<number, Float32Array>(), new Float32Array(columnCount)];
  const add = (
    { influences: { starts, joints, weights }, data }: Layer,
    point: number,
    row: number,
    share: number,
  ): void => {
    for (let j = starts[point]; j < starts[point + 1]; j++) {
      const bone = data.articulation!.boneOfJoint[joints[j]];
      if (bone < 0) continue;
      const column = bones.get(bone) ?? bones.set(bone, new Float32Array(columnCount)).get(bone)!;
      for (let i = rows.starts[row]; i < rows.starts[row + 1]; i++) {
        column[rows.items[i]] += share * rows.weights[i] * weights[j];
        totals[rows.items[i]] += share * rows.weights[i] * weights[j];
      }
    }
  };
  for (const { layer, correspondences } of inners) {
    for (const { under, over } of correspondences) {
      const [triangle, v, w] = over;
      [1 - v - w, v, w].forEach((share, k) => {
        const point = garment.data.triangles[3 * triangle + k];
        if (share <= 0) return;
        add(layer, pointNear(layer, ...under), point, share);
        add(garment, pointNear(garment, ...over), point, share);
      });
    }
  }
  // On a coarse garment a face may span a joint, though each of its corners follows one bone.
  const { starts, items } = garment.neighbours;
  for (let point = 0; point < garment.count; point++)
    for (let i = starts[point]; i < starts[point + 1]; i++) add(garment, items[i], point, NEIGHBOUR_SHARE);
  return hinges.flatMap(({ sides, drivers }) => {
    const parts = [0, 1, 2].map(() => new Float32Array(columnCount));
    for (const [bone, column] of bones) {
      const part = parts[sides[bone]];
      for (let control = 0; control < columnCount; control++) part[control] += column[control];
    }
    const all = totals.map(
      (total, control) => min(1, (GAIN * sqrt(parts[1][control] * parts[2][control])) / total) || 0,
    );
    const near = countUp(columnCount).filter((control) => all[control] > LEAST_GAIN);
    const gains = Float32Array.from(near, (control) => all[control]);
    return drivers.map((levels) => {
      const controls = levels.some(Boolean) ? near : new Uint32Array(0);
      return { levels, controls, gains };
    });
  });
}

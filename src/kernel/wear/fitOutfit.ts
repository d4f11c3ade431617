// Fits garments to a figure that they were not made for, each over those before it.
import { stage, type Work } from "../work.js";
import { fitGarment, type Fitted } from "./fitGarment.js";
import { findOrigin, hostOf, measureBody, originBeside } from "./madeFor.js";
import { forVectors, intoSpace, outOfSpace, type Placed, placeRigged } from "./stick.js";
import { type FittedGarment, type Wearer, type WearGarment, type WearSettings, WORN } from "./wearData.js";

export function* fitOutfit(wearer: Wearer, garments: WearGarment[], settings: WearSettings): Work<FittedGarment[]> {
  const outfit: FittedGarment[] = [];
  for (const [i, garment] of garments.entries()) {
    if (i > 0) wearer = wearing(wearer, garments[i - 1].triangles, outfit[i - 1]);
    outfit.push(
      yield* stage(
        fitOne(wearer, garment, hostOf(garment, garments), settings),
        i / garments.length,
        (i + 1) / garments.length,
      ),
    );
  }
  return outfit;
}

function* fitOne(
  wearer: Wearer,
  garment: WearGarment,
  host: WearGarment | undefined,
  settings: WearSettings,
): Work<FittedGarment> {
  const placed = placeRigged(wearer, settings.isRightHanded);
  const { space } = placed;
  yield 0.01;
  const body = measureBody(placed, wearer.layers);
  const morphs = wearer.morphs.map((morph) => ({ ...morph, shifts: intoSpace(forVectors(space), morph.shifts) }));
  yield 0.03;
  // The garment may have been made for this body with its sliders at 0.
  const shapes = [body];
  const moved = morphs.filter(({ influence }) => influence !== 0);
  if (moved.length > 0) {
    const points = body.points.slice();
    for (const { shifts, influence } of moved) shifts.forEach((shift, i) => (points[i] -= influence * shift));
    shapes.push(measureBody({ ...placed, points }, wearer.layers));
  }
  const found = yield* stage(findOrigin(host ?? garment, wearer, shapes, settings.isRightHanded), 0.05, 0.2);
  const origin = host ? originBeside(garment, host.anchor, found) : found;
  const dressing = {
    body,
    morphs,
    influences: wearer.rig.influences,
    hips: wearer.rig.bones.names.indexOf("hips"),
    width: settings.influences,
    clearance: settings.clearance === undefined ? undefined : settings.clearance * space.scale,
  };
  const fitted = yield* stage(fitGarment(origin, dressing), 0.2, 1);
  return {
    points: outOfSpace(space, fitted.points),
    skin: fitted.skin,
    morphs: fitted.morphs.map((shifts) => shifts && outOfSpace(forVectors(space), shifts)),
    joints: outOfSpace(space, carryJoints(intoSpace(origin.garment.space, garment.joints), origin.garment, fitted)),
    scale: origin.garment.space.scale / space.scale,
    madeFor: origin.madeFor,
    problems: { ...fitted.problems, inside: fitted.problems.inside.map((depth) => depth / space.scale) },
  };
}

/** Each joint goes with the cloth that is nearest to it. */
function carryJoints(joints: Float32Array, { points: rest }: Placed, { points, turns }: Fitted): Float32Array {
  const carried = new Float32Array(joints.length);
  for (let joint = 0; joint < joints.length; joint += 3) {
    const sum = [0, 0, 0];
    let total = 0;
    for (let i = 0; i < rest.length; i += 3) {
      const [x, y, z] = [joints[joint] - rest[i], joints[joint + 1] - rest[i + 1], joints[joint + 2] - rest[i + 2]];
      const weight = 1 / (x * x + y * y + z * z + 1e-6) ** 3;
      total += weight;
      for (let k = 0; k < 3; k++)
        sum[k] += weight * (points[i + k] + x * turns[3 * i + k] + y * turns[3 * i + 3 + k] + z * turns[3 * i + 6 + k]);
    }
    carried.set(
      sum.map((value) => value / total),
      joint,
    );
  }
  return carried;
}

function joined<T extends Float32Array | Uint32Array | Uint8Array>(first: T, second: ArrayLike<number>): T {
  const both = new (first.constructor as new (length: number) => T)(first.length + second.length);
  both.set(first);
  both.set(second, first.length);
  return both;
}

/** The wearer with a garment on. */
function wearing(wearer: Wearer, triangles: Uint32Array, { points, skin, morphs }: FittedGarment): Wearer {
  const [first, count] = [wearer.points.length / 3, points.length / 3];
  const { starts, joints, weights } = wearer.rig.influences;
  const [used, width] = [starts[first], skin.weights.length / count];
  const influences = {
    starts: joined(
      starts,
      new Uint32Array(count).map((_, point) => used + width * (point + 1)),
    ),
    joints: joined(joints.subarray(0, used), skin.joints),
    weights: joined(weights.subarray(0, used), skin.weights),
  };
  return {
    anchor: wearer.anchor,
    points: joined(wearer.points, points),
    triangles: joined(
      wearer.triangles,
      triangles.map((point) => first + point),
    ),
    layers: joined(wearer.layers, new Uint8Array(count).fill(WORN)),
    rig: { ...wearer.rig, influences },
    morphs: wearer.morphs.map(({ shifts, influence }, i) => ({
      shifts: joined(shifts, morphs[i] ?? new Float32Array(points.length)),
      influence,
    })),
  };
}

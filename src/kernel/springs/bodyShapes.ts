// Capsules for springs to collide with. Cloth's lie under the skin and back it up; these stand in for it.
import { type BodyCapsule, HANGING, PROP, TRIM } from "../figure/figureData.js";
import { boundsOf } from "../mesh/measure.js";
import type { Vec3 } from "../mesh/meshData.js";
import { addScaled, distance, dot, lerp, subtract, vec3At } from "../mesh/vec3.js";
import { humanBoneOver, patchesOf, quantileOf, type SkinnedFigure } from "./boneSkin.js";

export type BodyShape = Pick<BodyCapsule, "bone" | "a" | "b" | "radius" | "radiusB"> & {
  part: "head" | "trunk" | "arm" | "leg";
};

const STATIONS = 4;
/** A limb's capsule holds this share of its skin. */
const ENCLOSED = 0.95;
/** Skin that is farther than this many mean radii from a limb's axis is something that the limb wears. */
const MOST_BULGE = 1.6;
/** The top of a thigh, this share of it, is as wide as the hip, and moves with that. */
const HIP = 0.25;
const FEWEST_POINTS = 6;

/** The skull, or undefined for a rig with no head. `loose` marks the bones that swing. */
export function headShapeOf(figure: SkinnedFigure, loose: ReadonlySet<number>): BodyShape | undefined {
  const bone = figure.bones.names.indexOf("head");
  const skin = bone < 0 ? [] : skinOfLimbs(figure, loose)[bone];
  if (skin.length < FEWEST_POINTS) return undefined;
  const { min, max } = boundsOf(figure.points, skin);
  const centre = lerp(min, max, 0.5);
  const radius = quantileOf(
    skin.map((point) => distance(vec3At(figure.points, point), centre)),
    0.3,
  );
  return { part: "head", bone, a: centre, b: centre, radius, radiusB: radius };
}

export function bodyShapesOf(
  figure: SkinnedFigure,
  capsules: readonly BodyCapsule[],
  loose: ReadonlySet<number>,
): BodyShape[] {
  const skins = skinOfLimbs(figure, loose);
  const limbs = capsules
    .filter(({ bone }) => !loose.has(bone))
    .map((capsule): BodyShape => {
      const { bone, a, b, girth, isTrunk } = capsule;
      const name = figure.bones.names[bone] ?? "";
      const part = isTrunk || !name ? "trunk" : /Arm|Hand/.test(name) ? "arm" : "leg";
      const usual = { part, bone, a, b, radius: girth * capsule.radius, radiusB: girth * capsule.radiusB } as const;
      return part === "leg" && !capsule.isInferred
        ? enclosing(usual, skins[bone], figure.points, /UpperLeg/.test(name) ? HIP : 0)
        : usual;
    });
  const head = headShapeOf(figure, loose);
  return head ? [head, ...limbs] : limbs;
}

/** For each humanoid bone, the points that it and its helpers carry, and that do not hang. */
function skinOfLimbs(figure: SkinnedFigure, loose: ReadonlySet<number>): number[][] {
  const { bones, kinds } = figure;
  const skins = bones.names.map((): number[] => []);
  patchesOf(figure).forEach(({ points, weights }, bone) => {
    const skin = loose.has(bone) ? undefined : skins[humanBoneOver(bones, bone)];
    points.forEach(
      (point, i) => weights[i] >= 0.5 && ![HANGING, TRIM, PROP].includes(kinds[point]) && skin?.push(point),
    );
  });
  return skins;
}

/** Fits lines to the skin's middle and to its radius, at a few stations from `first` of the way along. */
function enclosing(shape: BodyShape, skin: number[], points: Float32Array, first: number): BodyShape {
  const [a, b] = [lerp(shape.a, shape.b, first), shape.b];
  const axis = subtract(b, a);
  const stations = Array.from({ length: STATIONS }, (): Vec3[] => []);
  for (const point of skin) {
    const t = dot(subtract(vec3At(points, point), a), axis) / dot(axis, axis);
    const offset = subtract(vec3At(points, point), lerp(a, b, t));
    if (Math.hypot(...offset) < MOST_BULGE * Math.max(shape.radius, shape.radiusB))
      stations[Math.floor(STATIONS * t)]?.push(offset);
  }
  if (stations.some(({ length }) => length < FEWEST_POINTS)) return shape;
  const middles = stations.map((offsets) => boundsOf(offsets.flat())).map(({ min, max }) => lerp(min, max, 0.5));
  const sides = [0, 1, 2].map((k) => lineThrough(middles.map((middle) => middle[k])));
  const [from, to] = [0, 1].map((end) =>
    vec3At(
      sides.map((ends) => ends[end]),
      0,
    ),
  );
  const radii = stations.map((offsets, i) =>
    quantileOf(
      offsets.map((offset) => distance(offset, lerp(from, to, (i + 0.5) / STATIONS))),
      ENCLOSED,
    ),
  );
  const [radius, radiusB] = lineThrough(radii).map((end) => Math.max(end, Math.min(...radii)));
  return { ...shape, a: addScaled(a, from, 1), b: addScaled(b, to, 1), radius, radiusB };
}

/** The two ends of the least-squares line through a value for each station. */
function lineThrough(values: number[]): [number, number] {
  const offsets = values.map((_, station) => (station + 0.5) / STATIONS - 0.5);
  const mean = values.reduce((sum, value) => sum + value) / STATIONS;
  const slope =
    values.reduce((sum, value, i) => sum + value * offsets[i], 0) / offsets.reduce((sum, t) => sum + t * t, 0);
  return [mean - slope / 2, mean + slope / 2];
}

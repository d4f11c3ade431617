// Cloth and fits need the vertices that an optimiser finds useless, such as all but four of a flat sheet's, and depend on
// their order and their exact weights. So a file keeps those, and the loader lays them over what is left.
import { Geometry } from "@babylonjs/core/Meshes/geometry.js";
import type { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import { SKIN_KINDS } from "../components/clipping/mendedWeights.js";
import { MORPH_KINDS, targetsOf } from "../components/mesh/morphCopy.js";
import {
  addScaled,
  areaNormal,
  countUp,
  cross,
  distance,
  dot,
  subtract,
  TriangleTree,
  type Vec3,
  vec3At,
} from "../kernel/core.js";
import type { Faces, Shape } from "./anchors.js";

/** For each vertex to make: three of the optimised mesh's, and their shares. */
interface Blend {
  corners: Uint32Array;
  shares: Float32Array;
}

/** A vertex is looked for this far into its largest face, which tells the two sides of a seam apart. */
const INSET = 0.25;

/** Each corner on its own, lifted off the front of its face, which tells the two sides of a doubled sheet apart. */
function lifted({ positions, triangles }: Faces, height: number): { points: Float32Array; areas: Float32Array } {
  const [points, areas, normal] = [
    new Float32Array(3 * triangles.length),
    new Float32Array(triangles.length / 3),
    new Float64Array(3),
  ];
  for (let i = 0; i < triangles.length; i += 3) {
    areas[i / 3] = areaNormal(positions, triangles[i], triangles[i + 1], triangles[i + 2], normal);
    for (let k = i; k < i + 3; k++)
      points.set(addScaled(vec3At(positions, triangles[k]), vec3At(normal, 0), height / (areas[i / 3] || 1)), 3 * k);
  }
  return { points, areas };
}

function sharesOf(point: Vec3, [a, b, c]: Vec3[], tolerance: number): number[] {
  const gaps = [a, b, c].map((corner) => distance(point, corner));
  const normal = cross(subtract(b, a), subtract(c, a));
  const nearest = gaps.indexOf(Math.min(...gaps));
  if (gaps[nearest] <= tolerance || dot(normal, normal) === 0) return gaps.map((_, k) => Number(k === nearest));
  const shareOf = (p: Vec3, q: Vec3): number =>
    dot(cross(subtract(p, point), subtract(q, point)), normal) / dot(normal, normal);
  return [shareOf(b, c), shareOf(c, a), shareOf(a, b)];
}

/** Undefined if `now` is no longer the same surface, as after simplifying on purpose. */
export function blendFor(authored: Faces, now: Faces, tolerance: number): Blend | undefined {
  const count = authored.positions.length / 3;
  const { points, areas } = lifted(authored, tolerance);
  const cornerOf = new Int32Array(count).fill(-1);
  authored.triangles.forEach((vertex, corner) => {
    if (!(areas[(corner / 3) | 0] <= areas[Math.floor(cornerOf[vertex] / 3)])) cornerOf[vertex] = corner;
  });
  const queries = new Float32Array(3 * count);
  cornerOf.forEach((corner, vertex) => {
    for (let k = corner - (corner % 3), end = k + 3; corner >= 0 && k < end; k++)
      queries.set(
        addScaled(vec3At(queries, vertex), vec3At(points, k), INSET / 3 + (k === corner ? 1 - INSET : 0)),
        3 * vertex,
      );
  });
  const tree = new TriangleTree({ positions: lifted(now, tolerance).points, indices: countUp(now.triangles.length) });
  const { triangles: faces } = tree.closestPoints(queries, 2 * tolerance);
  tree.dispose();
  if (faces.some((face, vertex) => face < 0 && cornerOf[vertex] >= 0)) return undefined;
  const blend = { corners: new Uint32Array(3 * count), shares: new Float32Array(3 * count) };
  faces.forEach((found, vertex) => {
    const face = Math.max(0, found);
    const corners = now.triangles.subarray(3 * face, 3 * face + 3);
    const places = Array.from(corners, (corner) => vec3At(now.positions, corner));
    blend.corners.set(corners, 3 * vertex);
    blend.shares.set(
      sharesOf(vec3At(authored.positions, vertex), places, found < 0 ? Infinity : tolerance),
      3 * vertex,
    );
  });
  return blend;
}

/** Gives the mesh this shape, and all its other data blended to suit. */
export function remesh(mesh: Mesh, { positions, triangles, skin }: Shape, blend: Blend): void {
  const [old, bounds, manager] = [mesh.geometry!, mesh.getBoundingInfo(), mesh.morphTargetManager];
  const [before, after] = [old.getTotalVertices(), positions.length / 3];
  const blended = (values: ArrayLike<number>): Float32Array => {
    const width = values.length / before;
    return new Float32Array(width * after).map((_, i) => {
      let sum = 0;
      for (let k = 3 * Math.floor(i / width), end = k + 3; k < end; k++)
        sum += blend.shares[k] * values[width * blend.corners[k] + (i % width)];
      return sum;
    });
  };
  const geometry = new Geometry(`${old.id}-cloth`, mesh.getScene());
  geometry.setVerticesData("position", positions, false, 3);
  geometry.setIndices(triangles);
  for (const kind of old.getVerticesDataKinds().filter((one) => !/^(position|matrices)/.test(one)))
    geometry.setVerticesData(kind, blended(old.getVerticesData(kind)!), false, old.getVertexBuffer(kind)!.getSize());
  skin.forEach((values, i) => geometry.setVerticesData(SKIN_KINDS[i], values, false, 4));
  if (skin.length > 0) mesh.numBoneInfluencers = 2 * skin.length;

  const base = blended(old.getVerticesData("position")!);
  mesh.morphTargetManager = null;
  if (manager) manager.areUpdatesFrozen = true;
  for (const target of targetsOf(manager)) {
    for (const kind of MORPH_KINDS.filter((one) => target[`get${one}`]())) {
      const values = blended(target[`get${kind}`]()!);
      target[`set${kind}`](kind === "Positions" ? values.map((value, i) => positions[i] + value - base[i]) : values);
    }
  }
  geometry.applyToMesh(mesh);
  if (manager) {
    manager.areUpdatesFrozen = false;
    manager.synchronize();
  }
  mesh.morphTargetManager = manager;
  mesh.setBoundingInfo(bounds);
}

/** Whether a skin's joints are still numbered as the mesh's are: most vertices' heaviest joint moves the mesh there too. */
export function isSameSkin({ skin: [joints, weights] }: Shape, { skin: [now] }: Shape, { corners }: Blend): boolean {
  if (!joints || !now) return !joints && !now;
  const agreeing = countUp(corners.length / 3).filter((vertex) => {
    const own = weights.subarray(4 * vertex, 4 * vertex + 4);
    const heaviest = joints[4 * vertex + own.indexOf(Math.max(...own))];
    return corners
      .subarray(3 * vertex, 3 * vertex + 3)
      .some((corner) => now.subarray(4 * corner, 4 * corner + 4).includes(heaviest));
  });
  return agreeing.length > corners.length / 6;
}

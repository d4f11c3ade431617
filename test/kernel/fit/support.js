import { MeshBVH, readObj } from "babylon-drape/kernel";
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { along, cross, dot, mapPoints, unit } from "../../support/geometry.js";
import { sharedPath } from "../../support/shared.js";

export const fixtureText = (name) => readFileSync(`test/fixtures/${name}`, "utf8");
export const fixture = (name) => JSON.parse(fixtureText(name));
export const asMesh = (mesh) => ({ ...mesh, positions: Float32Array.from(mesh.positions) });

/** A turn of one radian about a slanted axis, by Rodrigues' formula, and a shift. */
export function moveRigidly(positions) {
  const axis = unit([1, 2, 3]);
  const [cos, sin] = [Math.cos(1), Math.sin(1)];
  return mapPoints(positions, (p) =>
    along(along(along([0.3, -0.2, 0.5], p, cos), cross(axis, p), sin), axis, dot(axis, p) * (1 - cos)),
  );
}

export function facesOf({ indices, faceSizes = Array(indices.length / 3).fill(3) }) {
  let end = 0;
  return Array.from(faceSizes, (size) => Array.from(indices.slice(end, (end += size))));
}

/** The same surface with no vertex shared between faces: a seam along every edge. */
export function unshared(mesh) {
  const positions = Float32Array.from(
    Array.from(mesh.indices).flatMap((v) => [...mesh.positions.subarray(3 * v, 3 * v + 3)]),
  );
  return { ...mesh, positions, indices: Array.from(mesh.indices, (_, corner) => corner) };
}

export const cornerPositions = (mesh, positions = mesh.positions) => unshared({ ...mesh, positions }).positions;

export const model = (name) => readObj(readFileSync(sharedPath(`models/${name}.obj`)));
export const judge = (name) => import(pathToFileURL(sharedPath(`judge/${name}.mjs`)).href);

export function withTree(mesh, use) {
  const tree = new MeshBVH(mesh);
  try {
    return use(tree);
  } finally {
    tree.dispose();
  }
}

export const triangulated = (mesh) => ({
  positions: mesh.positions,
  indices: withTree(mesh, (tree) => tree.triangles),
});

export const merged = (one, other) => ({
  positions: Float32Array.of(...one.positions, ...other.positions),
  indices: [...one.indices, ...other.indices.map((vertex) => vertex + one.positions.length / 3)],
});

/** The same faces, wound the other way. */
export const inverted = (mesh) => ({ ...mesh, indices: facesOf(mesh).flatMap((face) => face.reverse()) });

/** The largest distance from a point of `one` to the nearest point of `other`. */
export function furthestFromAny(one, other) {
  let furthest = 0;
  for (let i = 0; i < one.length; i += 3) {
    let nearest = Infinity;
    for (let j = 0; j < other.length; j += 3) {
      const squared = (one[i] - other[j]) ** 2 + (one[i + 1] - other[j + 1]) ** 2 + (one[i + 2] - other[j + 2]) ** 2;
      if (squared < nearest) nearest = squared;
    }
    furthest = Math.max(furthest, nearest);
  }
  return Math.sqrt(furthest);
}

/** A vertex's weight for one joint. */
export function weightOf({ joints, weights }, vertex, joint, influences = 4) {
  return weights.reduce(
    (sum, weight, i) => sum + (Math.floor(i / influences) === vertex && joints[i] === joint ? weight : 0),
    0,
  );
}

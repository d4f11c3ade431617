import { readFileSync } from "node:fs";
import { along, cross, dot, mapPoints, unit } from "../../support/geometry.js";

export const fixtureText = (name) => readFileSync(`test/fixtures/${name}`, "utf8");
export const fixture = (name) => JSON.parse(fixtureText(name));
export const asMesh = (mesh) => ({ ...mesh, positions: Float32Array.from(mesh.positions) });

/** A turn of one radian about a slanted axis, by Rodrigues' formula, and a shift. */
export function moveRigidly(positions) {
  const axis = unit([1, 2, 3]);
  const [cos, sin] = [Math.cos(1), Math.sin(1)];
  return mapPoints(positions, (p) => along(along(along([0.3, -0.2, 0.5], p, cos), cross(axis, p), sin), axis, dot(axis, p) * (1 - cos)));
}

export function facesOf({ indices, faceSizes = Array(indices.length / 3).fill(3) }) {
  let end = 0;
  return Array.from(faceSizes, (size) => Array.from(indices.slice(end, (end += size))));
}

/** The same surface with no vertex shared between faces: a seam along every edge. */
export function unshared(mesh) {
  const positions = Float32Array.from(Array.from(mesh.indices).flatMap((v) => [...mesh.positions.subarray(3 * v, 3 * v + 3)]));
  return { ...mesh, positions, indices: Array.from(mesh.indices, (_, corner) => corner) };
}

export const cornerPositions = (mesh, positions = mesh.positions) => unshared({ ...mesh, positions }).positions;

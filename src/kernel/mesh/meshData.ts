import { describe, DrapeError, isList } from "../errors.js";

export type Vec3 = readonly [number, number, number];

/** Counter-clockwise faces point outward. Without `faceSizes` every face is a triangle. */
export interface MeshData {
  positions: Float32Array;
  indices: ArrayLike<number>;
  faceSizes?: ArrayLike<number>;
}

/** Refuses a mesh that is malformed, or has more than `maxVertices` vertices. `subject` starts each message. */
export function checkMesh(mesh: MeshData, subject: string, maxVertices: number): void {
  const invalid = (fault: string): DrapeError => new DrapeError("INVALID_MESH", `${subject}: ${fault}`);
  if (!isList(mesh?.positions) || !isList(mesh.indices)) {
    throw invalid(`the mesh is ${describe(mesh)} without positions and indices. Give { positions, indices }.`);
  }
  const { positions, indices, faceSizes } = mesh;
  const vertexCount = positions.length / 3;
  if (!Number.isInteger(vertexCount)) {
    throw invalid(`positions holds ${positions.length} numbers. Give three per vertex.`);
  }
  if (vertexCount > maxVertices || indices.length > CORNERS_PER_VERTEX * maxVertices) {
    throw new DrapeError(
      "LIMIT_EXCEEDED",
      `${subject}: ${vertexCount} vertices and ${indices.length} indices are past the limit of ${maxVertices} and ` +
        `${CORNERS_PER_VERTEX * maxVertices}. Simplify or split the mesh.`,
    );
  }
  if (indices.length === 0) throw invalid("the mesh has no faces. Give it at least one.");
  if (faceSizes === undefined) {
    if (indices.length % 3 !== 0) {
      throw invalid(`${indices.length} indices do not make whole triangles. Give three per face, or give faceSizes.`);
    }
  } else {
    checkFaceSizes(faceSizes, indices.length, invalid);
  }
  checkIndices(indices, vertexCount, subject, "indices");
  checkPositions(positions, vertexCount, subject, "positions");
}

/** A triangle mesh has about 6 corners per vertex; twice that leaves room for doubled faces. */
export const CORNERS_PER_VERTEX = 12;

function checkFaceSizes(sizes: ArrayLike<number>, cornerCount: number, invalid: (fault: string) => DrapeError): void {
  if (!isList(sizes)) throw invalid(`faceSizes is ${describe(sizes)}. Give a list with one size per face.`);
  let corners = 0;
  for (let face = 0; face < sizes.length; face++) {
    if (!Number.isInteger(sizes[face]) || sizes[face] < 3) {
      throw invalid(`face ${face} has ${describe(sizes[face])} corners. Give each face three or more.`);
    }
    corners += sizes[face];
  }
  if (corners !== cornerCount) {
    throw invalid(`faceSizes adds up to ${corners} corners, but there are ${cornerCount} indices. Make them agree.`);
  }
}

export function checkIndices(indices: ArrayLike<number>, vertexCount: number, subject: string, name: string): void {
  for (let i = 0; i < indices.length; i++) {
    const index = indices[i];
    if (typeof index === "number" && index >>> 0 === index && index < vertexCount) continue;
    throw new DrapeError(
      "INDEX_OUT_OF_RANGE",
      `${subject}: ${name}[${i}] is ${describe(index)}, but the mesh has ${vertexCount} vertices. ` +
        `Use whole numbers from 0 to ${vertexCount - 1}.`,
    );
  }
}

/** Past this, squared lengths and areas overflow float32. */
const MAX_COORDINATE = 1e9;

/** Refuses anything but three finite numbers for each of `count` points. */
export function checkPositions(positions: ArrayLike<number>, count: number, subject: string, name: string): void {
  if (!isList(positions) || !Number.isInteger(count) || positions.length !== 3 * count) {
    const points = Number.isInteger(count) ? `each of ${count} points` : "each point";
    throw new DrapeError(
      "INVALID_ARGUMENT",
      `${subject}: ${name} is ${describe(positions)}. Give x, y and z for ${points}.`,
    );
  }
  for (let i = 0; i < positions.length; i++) {
    const value = positions[i];
    if (typeof value === "number" && value <= MAX_COORDINATE && value >= -MAX_COORDINATE) continue;
    throw new DrapeError(
      Number.isFinite(value) ? "LIMIT_EXCEEDED" : "NON_FINITE",
      `${subject}: vertex ${Math.floor(i / 3)} of ${name} has ${"xyz"[i % 3]} = ${describe(value)}. ` +
        `Give finite coordinates within ±${MAX_COORDINATE.toExponential()}.`,
    );
  }
}

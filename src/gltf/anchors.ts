// What a file keeps of its nodes and meshes, to find them again once an optimiser has renumbered or rebuilt them.
// All of it is in the file's own space at rest, which is what optimisers leave alone.
import type { Bone } from "@babylonjs/core/Bones/bone.js";
import { Matrix, Quaternion, Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import { EncodeArrayBufferToBase64 } from "@babylonjs/core/Misc/stringTools.js";
import type { INode } from "babylonjs-gltf2interface";
import { deflateSync, inflateSync } from "fflate";
import { SKIN_KINDS } from "../components/clipping/mendedWeights.js";
import { drawsTriangles, fillModeOf, trianglesOf } from "../components/mesh/faces.js";
import { authoredUnder } from "../components/mesh/meshLayer.js";
import { damaged, isIndexBelow, isRecord } from "../components/saving/format.js";
import { readTypedArray } from "../components/saving/values.js";
import { type Affine, affineOf, compose, identity, invert, transformed } from "../components/scene/affine.js";
import {
  areaOf,
  boundsOf,
  checkIndices,
  CORNERS_PER_VERTEX,
  countUp,
  isVector,
  MAX_FIT_VERTICES,
} from "../kernel/core.js";

export interface MeshAnchor {
  /** From its vertices to the file's space. For a skinned mesh, by way of its first joint. */
  matrix: number[];
  /** The least and the greatest corner of its faces. */
  box: number[];
  area: number;
  /** If a Behavior may number its vertices: each one's place in the box, as three uint16 in base64. */
  points?: string;
  /** In place of those, for cloth and fits: its float32 positions, uint32 triangles and float32 skin, deflated, in base64. */
  shape?: string;
  triangles?: number;
  /** How many of `SKIN_KINDS` the shape has. */
  skin?: number;
}

export interface Anchor {
  name: string;
  /** From its own space to the file's. */
  matrix: number[];
  parent?: number;
  mesh?: MeshAnchor;
}

/** By each node's number in the file as it was exported. A parent's is lower than its child's. */
export type Anchors = Record<number, Anchor>;

/** A mesh as it lies in the file's space. */
export interface PlacedMesh {
  matrix: Affine;
  positions: Float32Array;
  /** Points and lines have one without area for each vertex. */
  triangles: Uint32Array;
  box: number[];
}

/** Steps across the box. The one number above stands for a vertex that no face uses. */
const STEPS = 2 ** 16 - 2;

export function matrixOf<T extends INode>(node: T | undefined, parentOf: (node: T) => T | undefined): Affine {
  if (!node) return identity();
  const { matrix, scale = [1, 1, 1], rotation = [0, 0, 0, 1], translation = [0, 0, 0] } = node;
  const own =
    matrix ??
    Matrix.Compose(Vector3.FromArray(scale), Quaternion.FromArray(rotation), Vector3.FromArray(translation)).m;
  return compose(own, matrixOf(parentOf(node), parentOf));
}

export const firstJointOf = ({ skeleton }: AbstractMesh): Bone | undefined =>
  skeleton?.bones.find((bone) => bone.getIndex() === 0);

/** A triangle for each vertex, with all three corners on it. */
export const asTriangles = (vertices: Uint32Array): Uint32Array =>
  new Uint32Array(3 * vertices.length).map((_, i) => vertices[(i / 3) | 0]);

export type Faces = Pick<PlacedMesh, "positions" | "triangles">;

/** A mesh in its own space. */
export interface Shape extends Faces {
  /** By `SKIN_KINDS`. */
  skin: Float32Array[];
}

export function authoredShapeOf(mesh: AbstractMesh, subject: string): Shape {
  const geometry = authoredUnder(mesh, -Infinity).geometry!;
  const [positions, ...skin] = ["position", ...SKIN_KINDS]
    .filter((kind) => geometry.isVerticesDataPresent(kind))
    .map((kind) => new Float32Array(geometry.getVerticesData(kind)!));
  const isSurface = drawsTriangles(mesh) && (fillModeOf(mesh) > 0 || geometry.getTotalIndices() % 3 === 0);
  const triangles = isSurface
    ? trianglesOf(geometry, fillModeOf(mesh), true, subject)
    : asTriangles(countUp(positions.length / 3));
  return { positions, triangles, skin };
}

export function placed({ positions: own, triangles }: Faces, matrix: Affine): PlacedMesh {
  const positions = transformed(matrix, own);
  const { min, max } = boundsOf(positions, triangles);
  return { matrix, positions, triangles, box: [...min, ...max] };
}

export const shortened = (numbers: ArrayLike<number>): number[] =>
  Array.from(numbers, (value) => Number(value.toPrecision(8)) || 0);

export function anchorOf(own: Shape, matrix: Affine, keeps: "box" | "points" | "shape"): MeshAnchor {
  const { positions, triangles, box } = placed(own, matrix);
  const anchor = { matrix: shortened(matrix), box: shortened(box), area: shortened([areaOf(positions, triangles)])[0] };
  if (keeps === "box") return anchor;
  if (keeps === "shape") {
    const lists = [own.positions, triangles, ...own.skin];
    const bytes = new Uint8Array(lists.reduce((sum, { byteLength }) => sum + byteLength, 0));
    lists.reduce((at, list) => (bytes.set(new Uint8Array(list.buffer), at), at + list.byteLength), 0);
    const shape = EncodeArrayBufferToBase64(deflateSync(bytes));
    return { ...anchor, shape, triangles: triangles.length / 3, skin: own.skin.length };
  }
  const steps = new Uint16Array(positions.length).fill(STEPS + 1);
  for (const vertex of triangles) {
    for (let k = 0; k < 3; k++)
      steps[3 * vertex + k] = Math.round((STEPS * (positions[3 * vertex + k] - box[k])) / (box[k + 3] - box[k]));
  }
  return { ...anchor, points: EncodeArrayBufferToBase64(steps) };
}

export function shapeOf(
  { shape, triangles: faces, skin: kinds }: MeshAnchor,
  vertices: number,
  subject: string,
): Shape {
  const isCounted =
    isIndexBelow(vertices, MAX_FIT_VERTICES + 1) &&
    isIndexBelow(faces, CORNERS_PER_VERTEX * MAX_FIT_VERTICES) &&
    isIndexBelow(kinds, SKIN_KINDS.length + 1);
  if (!isCounted) throw damaged(subject, "a mesh's shape has counts that cannot be");
  const out = new Uint8Array(12 * (vertices + faces) + 16 * kinds * vertices);
  inflateSync(new Uint8Array(readTypedArray("$uint8", shape, subject)), { out });
  let end = 0;
  const next = (words: number): ArrayBuffer => out.buffer.slice(end, (end += 4 * words));
  const [positions, triangles] = [new Float32Array(next(3 * vertices)), new Uint32Array(next(3 * faces))];
  checkIndices(triangles, vertices, subject, "a saved shape's indices");
  return { positions, triangles, skin: SKIN_KINDS.slice(0, kinds).map(() => new Float32Array(next(4 * vertices))) };
}

/** NaN for a vertex that no face uses. */
export function pointsOf({ points, box }: MeshAnchor, vertices: number, subject: string): Float32Array {
  const steps = readTypedArray("$uint16", points, subject);
  if (steps.length !== 3 * vertices) throw damaged(subject, "a mesh's points are not those of its vertices");
  return Float32Array.from(steps, (step, i) =>
    step > STEPS ? NaN : box[i % 3] + (step / STEPS) * (box[(i % 3) + 3] - box[i % 3]),
  );
}

/** From the space that `saved` was the matrix of to that of `now`; undefined if they differ by rounding alone. */
export function changeBetween(saved: number[], now: Affine): Affine | undefined {
  const change = compose(affineOf(saved), invert(now));
  const [same, size] = [identity(), Math.max(1, ...saved.map(Math.abs))];
  return change.every((value, i) => Math.abs(value - same[i]) <= 1e-5 * size) ? undefined : change;
}

export function areAnchors(anchors: unknown): anchors is Anchors {
  const isNumbers = (value: unknown, length: number): boolean => isVector(value, length, Number.MAX_VALUE);
  const isAnchor = ([number, anchor]: [string, Anchor]): boolean =>
    isRecord(anchor) &&
    typeof anchor.name === "string" &&
    isNumbers(anchor.matrix, 16) &&
    (anchor.parent === undefined ||
      (isIndexBelow(anchor.parent, Number(number)) && anchor.parent in (anchors as Anchors))) &&
    (anchor.mesh === undefined ||
      (isNumbers(anchor.mesh?.matrix, 16) && isNumbers(anchor.mesh.box, 6) && anchor.mesh.area >= 0));
  return isRecord(anchors) && Object.entries(anchors as Anchors).every(isAnchor);
}

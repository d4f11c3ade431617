// Skin weights that a fix has changed. They are written into the mesh, so that all that reads it sees what is drawn.
import { VertexBuffer } from "@babylonjs/core/Buffers/buffer.js";
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import type { FloatArray } from "@babylonjs/core/types.js";
import { authoredOf } from "../mesh/meshBinding.js";
import { layersOf } from "../mesh/meshLayer.js";
import { restack, STAGES } from "../mesh/stack.js";

/** A row has four numbers of each of these: of the first two, or of all four. */
export const SKIN_KINDS = ["matricesIndices", "matricesWeights", "matricesIndicesExtra", "matricesWeightsExtra"];

export interface MendedWeights {
  /** The layers that they agree with. They hold whatever is shown. */
  worn: AbstractMesh[];
  vertices: Uint32Array;
  /** A row for each of `vertices`. */
  mended: Float32Array;
  authored: Float32Array;
}

const wearing = new WeakMap<AbstractMesh, MendedWeights>();
/** By kind, the plain lists that a mesh was built from. A row has only 32 bits of each of their numbers. */
const lists = new WeakMap<AbstractMesh, Record<string, number[]>>();

function toTheBit(mesh: AbstractMesh, kind: string, data: FloatArray): FloatArray {
  const list = lists.get(mesh)?.[kind];
  return list?.length === data.length && list.every((value, i) => Math.fround(value) === data[i]) ? list.slice() : data;
}

export const weightsOn = (mesh: AbstractMesh): MendedWeights | undefined => wearing.get(mesh);

export const rowLengthOf = ({ vertices, mended }: MendedWeights): number => mended.length / vertices.length;

/**
 * A copy of one of a mesh's vertex buffers, as it is without the skin weights that a clipping fix has mended.
 * @example
 * const weights = authoredVerticesData(coat, "matricesWeights");
 */
export function authoredVerticesData(mesh: AbstractMesh, kind: string): FloatArray | null {
  const data = authoredOf(mesh).geometry?.getVerticesData(kind, true, true) ?? null;
  const weights = wearing.get(mesh);
  if (!data || !weights || !SKIN_KINDS.includes(kind) || !fits(mesh, weights)) return data;
  putRows(data, kind, weights, () => weights.authored);
  return toTheBit(mesh, kind, data);
}

/** The rows that some vertices have now. */
export function readRows(mesh: AbstractMesh, vertices: Uint32Array, length: number): Float32Array {
  const rows = new Float32Array(length * vertices.length);
  SKIN_KINDS.slice(0, length / 4).forEach((kind, set) => {
    const data = authoredOf(mesh).geometry?.getVerticesData(kind) ?? [];
    for (let i = 0; i < vertices.length; i++) {
      for (let k = 0; k < 4; k++) rows[length * i + 4 * set + k] = data[4 * vertices[i] + k];
    }
  });
  return rows;
}

/** False once the mesh has been given weights of another kind, as by a transfer. */
export function fits(mesh: AbstractMesh, weights: MendedWeights): boolean {
  const rows = readRows(mesh, weights.vertices, rowLengthOf(weights));
  return rows.every((value, i) => value === weights.authored[i] || value === weights.mended[i]);
}

/** Gives a mesh mended weights, but for the `excluded` vertices; or with undefined, those that it was authored with. */
export function wearWeights(mesh: Mesh, weights: MendedWeights | undefined, excluded: ReadonlySet<number>): void {
  const before = wearing.get(mesh);
  if (before && before !== weights && !mesh.isDisposed() && fits(mesh, before))
    write(mesh, before, () => before.authored);
  if (!weights) return void wearing.delete(mesh);
  write(mesh, weights, (vertex) => (excluded.has(vertex) ? weights.authored : weights.mended));
  wearing.set(mesh, weights);
}

type RowsOf = (vertex: number) => Float32Array;

/** A clone that has the right weights already goes on sharing its geometry. */
function write(mesh: Mesh, weights: MendedWeights, rowsOf: RowsOf): void {
  const length = rowLengthOf(weights);
  const isRight = (value: number, i: number): boolean => value === rowsOf(weights.vertices[(i / length) | 0])[i];
  if (readRows(mesh, weights.vertices, length).every(isRight)) return;
  for (const kind of SKIN_KINDS) {
    const list = authoredOf(mesh).geometry!.getVertexBuffer(kind)?.getData();
    if (Array.isArray(list)) lists.set(mesh, { ...lists.get(mesh), [kind]: list });
  }
  // Cloth and colliders have read the weights, and must do so again.
  restack([mesh], STAGES.clippingFix, () => {
    if (layersOf(mesh).length === 0 && mesh.geometry!.meshes.length > 1) mesh.makeGeometryUnique();
    const geometry = authoredOf(mesh).geometry!;
    for (const kind of SKIN_KINDS.slice(0, length / 4)) {
      const data = Float32Array.from(geometry.getVerticesData(kind)!);
      putRows(data, kind, weights, rowsOf);
      const before = geometry.getVertexBuffer(kind)!;
      // Joints that were whole numbers stay so, or the glTF exporter would warn.
      const isWhole = kind.includes("Indices") && before.type !== VertexBuffer.FLOAT;
      const options = { updatable: before.isUpdatable(), size: 4 };
      geometry.setVerticesBuffer(
        new VertexBuffer(mesh.getEngine(), isWhole ? new Uint16Array(data) : toTheBit(mesh, kind, data), kind, options),
      );
    }
    mesh.resetDrawCache(); // the vertex formats may differ
  });
}

function putRows(data: FloatArray, kind: string, weights: MendedWeights, rowsOf: RowsOf): void {
  const [length, first] = [rowLengthOf(weights), 4 * SKIN_KINDS.indexOf(kind)];
  if (first >= length) return;
  weights.vertices.forEach((vertex, i) => {
    for (let k = 0; k < 4; k++) data[4 * vertex + k] = rowsOf(vertex)[length * i + first + k];
  });
}

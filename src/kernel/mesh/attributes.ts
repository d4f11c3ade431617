import { describe, DrapeError, isList } from "../errors.js";
import { checkMesh, checkPositions, type MeshData } from "./meshData.js";
import { countUp } from "./topology.js";

/** The same number of influences for every vertex, usually 4 or 8. */
export interface Skin {
  joints: ArrayLike<number>;
  weights: Float32Array;
}

/** What a vertex may carry besides its position. Where a value jumps, as at a UV seam, the vertex is doubled. */
export interface VertexAttributes {
  normals?: Float32Array;
  uvs?: Float32Array;
  /** Red, green and blue, with or without alpha. */
  colors?: Float32Array;
  skin?: Skin;
  /** For each morph target, every vertex's displacement at full influence. */
  morphs?: readonly Float32Array[];
}

export interface AttributedMesh extends MeshData, VertexAttributes {}

const INFLUENCE_COUNTS = [1, 2, 3, 4, 5, 6, 7, 8];
const MAX_JOINT = 65_535;

/** `checkMesh`, and the same for each attribute that is there. */
export function checkAttributedMesh(mesh: AttributedMesh, subject: string, maxVertices: number): void {
  checkMesh(mesh, subject, maxVertices);
  const { normals, uvs, colors, skin, morphs } = mesh;
  const count = mesh.positions.length / 3;
  const invalid = (fault: string): DrapeError => new DrapeError("INVALID_MESH", `${subject}: ${fault}`);
  const checkValues = (name: string, values: ArrayLike<number>, widths: number[]): void => {
    if (!isList(values) || !widths.includes(values.length / count)) {
      const choices = widths.length > 2 ? `${widths[0]} to ${widths.at(-1)}` : widths.join(" or ");
      throw invalid(`${name} is ${describe(values)} for ${count} vertices. Give ${choices} numbers per vertex.`);
    }
    for (let i = 0; i < values.length; i++) {
      if (Number.isFinite(values[i])) continue;
      throw new DrapeError("NON_FINITE", `${subject}: ${name}[${i}] is ${describe(values[i])}. Give finite numbers.`);
    }
  };
  if (normals !== undefined) checkValues("normals", normals, [3]);
  if (uvs !== undefined) checkValues("uvs", uvs, [2]);
  if (colors !== undefined) checkValues("colors", colors, [3, 4]);
  if (morphs !== undefined) {
    if (!Array.isArray(morphs))
      throw invalid(`morphs is ${describe(morphs)}. Give an array with one entry per morph target.`);
    morphs.forEach((morph, i) => checkPositions(morph, count, subject, `morphs[${i}]`));
  }
  if (skin === undefined) return;
  checkValues("skin.weights", skin?.weights, INFLUENCE_COUNTS);
  checkValues("skin.joints", skin.joints, [skin.weights.length / count]);
  skin.weights.forEach((weight, i) => {
    // Exporters round a full weight a little past 1.
    if (weight < 0 || weight > 1.001) throw invalid(`skin.weights[${i}] is ${weight}. Give weights from 0 to 1.`);
    const joint = skin.joints[i];
    if (!Number.isInteger(joint) || joint < 0 || joint > MAX_JOINT) {
      throw invalid(`skin.joints[${i}] is ${joint}. Give whole numbers from 0 to ${MAX_JOINT}.`);
    }
  });
}

/** The rows of `width` numbers with the given indices, in that order. */
export function pickRows(values: ArrayLike<number>, width: number, picked: ArrayLike<number>): Float32Array {
  const out = new Float32Array(width * picked.length);
  for (let i = 0; i < picked.length; i++) {
    for (let k = 0; k < width; k++) out[width * i + k] = values[width * picked[i] + k];
  }
  return out;
}

/** Copies of the attributes of the given vertices. */
export function pickAttributes(
  from: VertexAttributes,
  vertexCount: number,
  picked: ArrayLike<number>,
): VertexAttributes {
  const pick = (values: ArrayLike<number>): Float32Array => pickRows(values, values.length / vertexCount, picked);
  const { normals, uvs, colors, skin, morphs } = from;
  return {
    ...(normals && { normals: pick(normals) }),
    ...(uvs && { uvs: pick(uvs) }),
    ...(colors && { colors: pick(colors) }),
    ...(skin && { skin: { joints: new Uint16Array(pick(skin.joints)), weights: pick(skin.weights) } }),
    ...(morphs && { morphs: morphs.map(pick) }),
  };
}

/** A copy that shares nothing with the mesh. */
export function copyMesh(mesh: AttributedMesh): AttributedMesh {
  const count = mesh.positions.length / 3;
  return {
    positions: new Float32Array(mesh.positions),
    indices: new Uint32Array(mesh.indices),
    ...(mesh.faceSizes && { faceSizes: new Uint32Array(mesh.faceSizes) }),
    ...pickAttributes(mesh, count, countUp(count)),
  };
}

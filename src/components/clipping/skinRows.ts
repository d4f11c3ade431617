// Between the kernel's influences, which are per welded point, and the rows of skin weights that each mesh's vertices have.
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import { countUp, type Influences, type LayerData, pickRows } from "../../kernel/core.js";
import type { Surface } from "../mesh/surface.js";
import { type MendedWeights, readRows, rowLengthOf, weightsOn } from "./mendedWeights.js";

/** Vertices in one place whose weights differ by more than this are not a seam, and part as soon as they move. */
const RIGGED_APART = 0.1;

/** Where a row has its nth joint. The weight is four further on. */
const slotOf = (n: number): number => 8 * (n >> 2) + (n & 3);

/** The surface's influences as they were before any fix mended them. */
export function authoredInfluences(surface: Surface): Influences {
  const { influences, sources, sourceOfPoint, firstVertices, firstJoints, welded, pointCount } = surface;
  const mends = sources.map(({ mesh }) => weightsOn(mesh));
  if (!mends.some(Boolean)) return influences;
  const rowsOfVertices = mends.map((mend) => new Map(Array.from(mend?.vertices ?? [], (vertex, row) => [vertex, row])));
  const [starts, joints, weights] = [new Uint32Array(pointCount + 1), [] as number[], [] as number[]];
  for (let point = 0; point < pointCount; starts[++point] = joints.length) {
    const s = sourceOfPoint[point];
    const row = rowsOfVertices[s].get(welded.vertexOfPoint[point] - firstVertices[s]);
    if (row === undefined) {
      joints.push(...influences.joints.subarray(influences.starts[point], influences.starts[point + 1]));
      weights.push(...influences.weights.subarray(influences.starts[point], influences.starts[point + 1]));
      continue;
    }
    for (const [joint, weight] of pairsIn(mends[s]!.authored, row, rowLengthOf(mends[s]!))) {
      joints.push(firstJoints[s] + joint);
      weights.push(weight);
    }
  }
  return { starts, joints: new Uint32Array(joints), weights: new Float32Array(weights) };
}

/** The joints of a row that have weight, with weights that add up to 1. */
function pairsIn(rows: Float32Array, row: number, length: number): [joint: number, weight: number][] {
  const pairs: [number, number][] = [];
  for (let n = 0; n < length / 2; n++) {
    const at = length * row + slotOf(n);
    if (rows[at + 4] > 0) pairs.push([rows[at], rows[at + 4]]);
  }
  const total = pairs.reduce((sum, [, weight]) => sum + weight, 0);
  return pairs.map(([joint, weight]) => [joint, weight / total]);
}

/** For each mesh of a surface, its rows where `mended` differs from the layer's influences; undefined if nowhere. */
export function mendedRows(
  surface: Surface,
  { influences: before, articulation }: LayerData,
  mended: Influences,
  worn: AbstractMesh[],
): (MendedWeights | undefined)[] {
  const { boneOfJoint } = articulation!;
  const bonesAt = ({ starts, joints, weights }: Influences, point: number): Map<number, number> => {
    const bones = new Map<number, number>();
    for (let i = starts[point]; i < starts[point + 1]; i++)
      bones.set(boneOfJoint[joints[i]], (bones.get(boneOfJoint[joints[i]]) ?? 0) + weights[i]);
    return bones;
  };
  return surface.sources.map(({ mesh, vertexCount, jointCount, maxInfluences }, s) => {
    const length = 2 * maxInfluences;
    const ownBones = boneOfJoint.subarray(surface.firstJoints[s], surface.firstJoints[s] + jointCount);
    const all = readRows(mesh, countUp(vertexCount), length);
    const old = weightsOn(mesh);
    old?.vertices.forEach((vertex, row) =>
      all.set(old.authored.subarray(length * row, length * (row + 1)), length * vertex),
    );
    const [vertices, rows] = [[] as number[], [] as number[]];
    for (let vertex = 0; vertex < vertexCount; vertex++) {
      const point = surface.welded.pointOfVertex[surface.firstVertices[s] + vertex];
      const [was, now] = [bonesAt(before, point), [...bonesAt(mended, point)]];
      if (now.every(([bone, weight]) => was.get(bone) === weight)) continue;
      const apart = pairsIn(all, vertex, length).reduce(
        (sum, [joint, weight]) => sum + Math.max(0, weight - (was.get(ownBones[joint]) ?? 0)),
        0,
      );
      if (apart > RIGGED_APART || !now.every(([bone]) => ownBones.includes(bone))) continue;
      const row = Array<number>(length).fill(0);
      now.forEach(([bone, weight], n) => ([row[slotOf(n)], row[slotOf(n) + 4]] = [ownBones.indexOf(bone), weight]));
      vertices.push(vertex);
      rows.push(...row);
    }
    if (vertices.length === 0) return undefined;
    return {
      worn,
      vertices: new Uint32Array(vertices),
      mended: new Float32Array(rows),
      authored: pickRows(all, length, vertices),
    };
  });
}

/** The rows of two layers of one mesh. */
export function joinRows(one: MendedWeights | undefined, other: MendedWeights | undefined): MendedWeights | undefined {
  if (!one || !other) return one ?? other;
  return {
    worn: [...new Set([...one.worn, ...other.worn])],
    vertices: new Uint32Array([...one.vertices, ...other.vertices]),
    mended: new Float32Array([...one.mended, ...other.mended]),
    authored: new Float32Array([...one.authored, ...other.authored]),
  };
}

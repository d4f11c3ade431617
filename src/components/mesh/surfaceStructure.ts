// All of a surface that does not depend on where it stands. It is worked out once for a mesh and its copies.
import { distinctOf, DrapeError, type Influences, weld, type Welded } from "../../kernel/core.js";
import { axisDot, determinant } from "../scene/affine.js";
import { LatestResult } from "./latestResult.js";
import { unweldRiggedApart } from "./riggedApart.js";
import type { Surface } from "./surface.js";

type Parts = Pick<Surface, "sources" | "bindMatrices" | "firstVertices" | "firstJoints">;

interface Structure extends Pick<Surface, "triangles" | "sourceOfPoint" | "mainJoints" | "influences"> {
  welded: Omit<Welded, "positions">;
  /** Those that a face has. */
  usedPoints: Uint32Array;
}

/** By the number of meshes, and then by the first: a mesh is read alone, in its garment and in its figure. */
const structures = new Map<string, LatestResult<Structure>>();

/** `vertices` are in bind space. */
export function structureOf(parts: Parts, vertices: Float32Array, asRigged: boolean, subject: string): Structure {
  const kind = `${parts.sources.length} ${asRigged}`;
  if (!structures.has(kind)) structures.set(kind, new LatestResult());
  return structures
    .get(kind)!
    .of(parts.sources[0].decoded, inputsOf(parts), () => build(parts, vertices, asRigged, subject));
}

/** Moving, turning and even scaling weld the same vertices. Undefined where the shape is not the buffers' alone. */
function inputsOf({ sources, bindMatrices }: Parts): unknown[] | undefined {
  const [first] = bindMatrices;
  const standsApart = bindMatrices.some((matrix) => matrix.some((value, i) => value !== first[i]));
  if (standsApart || sources.some(({ isMorphed }) => isMorphed)) return undefined;
  const size = axisDot(first, 0, 0) + axisDot(first, 1, 1) + axisDot(first, 2, 2);
  const stretch = [0, 1, 2].flatMap((k) =>
    [k, (k + 1) % 3].map((other) => Math.round((3000 * axisDot(first, k, other)) / size)),
  );
  return [...sources.map(({ decoded }) => decoded), ...stretch, determinant(first) > 0];
}

function build(parts: Parts, vertices: Float32Array, asRigged: boolean, subject: string): Structure {
  const { sources, firstVertices } = parts;
  const triangles = joinTriangles(parts);
  const byPlace = weld(vertices, triangles, firstVertices);
  const {
    triangles: faces,
    pointOfVertex,
    vertexOfPoint,
  } = asRigged ? unweldRiggedApart(byPlace, triangles, sources, firstVertices) : byPlace;
  if (faces.length === 0) {
    throw new DrapeError(
      "INVALID_MESH",
      `${subject}: every face of "${sources[0].mesh.name}" has collapsed. Give it faces with three distinct corners.`,
    );
  }
  const sourceOfPoint = new Uint32Array(vertexOfPoint.length);
  for (let point = vertexOfPoint.length - 1, s = sources.length - 1; s > 0 && point >= 0; point--) {
    while (vertexOfPoint[point] < firstVertices[s]) s--;
    sourceOfPoint[point] = s;
  }
  const welded = { triangles: faces, pointOfVertex, vertexOfPoint };
  const usedPoints = distinctOf(faces, vertexOfPoint.length);
  return { triangles, welded, usedPoints, sourceOfPoint, ...readInfluences(parts, vertexOfPoint, sourceOfPoint) };
}

function joinTriangles({ sources, firstVertices }: Parts): Uint32Array {
  if (sources.length === 1) return sources[0].triangles;
  const joined = new Uint32Array(sources.reduce((sum, { triangles }) => sum + triangles.length, 0));
  let corner = 0;
  sources.forEach(({ triangles }, s) => {
    for (let i = 0; i < triangles.length; i++) joined[corner++] = firstVertices[s] + triangles[i];
  });
  return joined;
}

function readInfluences(
  { sources, firstVertices, firstJoints }: Parts,
  vertexOfPoint: Uint32Array,
  sourceOfPoint: Uint32Array,
): { influences: Influences; mainJoints: Uint32Array } {
  const starts = new Uint32Array(vertexOfPoint.length + 1);
  const mainJoints = new Uint32Array(vertexOfPoint.length);
  const joints = new Uint32Array(vertexOfPoint.length * Math.max(...sources.map(({ maxInfluences }) => maxInfluences)));
  const weights = new Float32Array(joints.length);
  let [point, count, heaviest] = [0, 0, 0];
  const add = (joint: number, weight: number): void => {
    joints[count] = firstJoints[sourceOfPoint[point]] + joint;
    if (weight > heaviest) {
      heaviest = weight;
      mainJoints[point] = joints[count];
    }
    weights[count++] = weight;
  };
  for (; point < vertexOfPoint.length; starts[++point] = count) {
    heaviest = 0;
    sources[sourceOfPoint[point]].forEachInfluence(vertexOfPoint[point] - firstVertices[sourceOfPoint[point]], add);
  }
  return { influences: { starts, joints: joints.slice(0, count), weights: weights.slice(0, count) }, mainJoints };
}

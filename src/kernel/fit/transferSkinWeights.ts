// After Abdrashitov et al. 2023, "Robust Skin Weights Transfer via Weight Inpainting". We fill in with harmonic values,
// which cannot overshoot, and distrust matches beside a jump from one limb to another. That allows a wider angle, which
// a narrow skirt needs to stay over the thigh that steps forward.
import { DrapeError } from "../errors.js";
import { type AttributedMesh, checkAttributedMesh, type Skin } from "../mesh/attributes.js";
import { shortestPaths } from "../mesh/geodesic.js";
import { boundsOf, distanceBetween, pickPoints, vertexNormals } from "../mesh/measure.js";
import { checkMesh, type MeshData } from "../mesh/meshData.js";
import { dotAt, normalizeEach } from "../mesh/polygons.js";
import { jointsInUse, SkinPacker, weightsOfJoint } from "../mesh/skinWeights.js";
import { edgesOf, type Lists, neighboursOf, piecesOf } from "../mesh/topology.js";
import { checkOptions, numberParameter, type ParameterTable, withDefaults } from "../parameters.js";
import { MeshBVH } from "../spatial/meshBVH.js";
import { Inpainter } from "./inpaint.js";
import { MAX_FIT_VERTICES, MAX_LENGTH } from "../mesh/limits.js";
import { weldInSteps } from "./weldInSteps.js";
import { finish, inSlices, stage, type Work } from "../work.js";

export interface SkinTransferOptions {
  maxDistance?: number;
  maxAngle?: number;
}

export interface SkinTransferResult {
  /** As many influences per vertex as the body has, and at least four. */
  skin: Skin;
  /** One per morph target of the body. */
  morphs: Float32Array[];
  /** How many vertices copied from the body directly. The others were filled in. */
  matched: number;
}

export const SKIN_TRANSFER_PARAMETERS: ParameterTable<SkinTransferOptions> = {
  maxDistance: numberParameter({
    default: undefined,
    unit: "m",
    min: 0,
    max: MAX_LENGTH,
    help: "A vertex further than this from the body is filled in. Left out, a twentieth of the body's diagonal.",
  }),
  maxAngle: numberParameter({
    default: Math.PI / 4,
    unit: "rad",
    min: 0,
    max: Math.PI,
    help: "A vertex whose normal differs from the body's by more than this is filled in.",
  }),
};

const SUBJECT = "transferSkinWeights";
const REACH_PER_DIAGONAL = 0.05;
/** Neighbours whose matches lie this many times further apart than they do have matched different parts. */
const JUMP = 3;

/**
 * Rigs a garment from the body that wears it, both in the rest pose and in the same space.
 * @example
 * const rigged = { ...skirt, ...transferSkinWeights(body, skirt) };
 */
export function transferSkinWeights(
  body: AttributedMesh,
  garment: MeshData,
  options?: SkinTransferOptions,
): SkinTransferResult {
  return finish(transferSkinWeightsInSteps(body, garment, options));
}

export function* transferSkinWeightsInSteps(
  body: AttributedMesh,
  garment: MeshData,
  options: SkinTransferOptions = {},
): Work<SkinTransferResult> {
  checkOptions(SKIN_TRANSFER_PARAMETERS, options, SUBJECT);
  checkAttributedMesh(body, `${SUBJECT} body`, MAX_FIT_VERTICES);
  checkMesh(garment, `${SUBJECT} garment`, MAX_FIT_VERTICES);
  const { skin, morphs = [] } = body;
  if (!skin) {
    throw new DrapeError(
      "INVALID_MESH",
      `${SUBJECT}: the body has no skin. Give the body first, with skin: { joints, weights }.`,
    );
  }
  const maxDistance = options.maxDistance ?? REACH_PER_DIAGONAL * boundsOf(body.positions).diagonal;
  const { maxAngle } = withDefaults(SKIN_TRANSFER_PARAMETERS, options);

  const { positions, triangles, pointOfVertex } = yield* stage(weldInSteps(garment), 0, 0.05);
  const weldedBody = yield* stage(weldInSteps(body), 0.05, 0.1);
  const bodyNormals = pickPoints(vertexNormals(weldedBody.positions, weldedBody.triangles), weldedBody.pointOfVertex);
  const matches = yield* stage(findMatches(body, positions), 0.1, 0.25);
  const pointCount = positions.length / 3;
  const { ends } = edgesOf(triangles, pointCount);
  const neighbours = neighboursOf(ends, pointCount);

  const [ownNormals, matchNormals] = [
    vertexNormals(positions, triangles),
    normalizeEach(sample(matches, bodyNormals, 3)),
  ];
  const isBesideJump = findJumps(positions, neighbours, ends, sample(matches, body.positions, 3));
  const isMatched = isBesideJump.map((beside, point) =>
    Number(
      !beside &&
        matches.distances[point] <= maxDistance &&
        dotAt(ownNormals, point, matchNormals, point) >= Math.cos(maxAngle),
    ),
  );
  const inpainter = new Inpainter(positions, neighbours, pointsToFill(isMatched, ends));

  const joints = jointsInUse(skin);
  const channelCount = joints.length + 3 * morphs.length;
  let channel = 0;
  function* transfer(values: Float32Array): Work<Float32Array> {
    const sampled = sample(matches, values, 1);
    yield* stage(
      inpainter.fill(sampled),
      0.25 + (0.75 * channel) / channelCount,
      0.25 + (0.75 * ++channel) / channelCount,
    );
    return sampled;
  }
  const bodyCount = body.positions.length / 3;
  const packer = new SkinPacker(pointCount, skin.weights.length / bodyCount);
  for (const joint of joints) packer.add(joint, yield* transfer(weightsOfJoint(skin, bodyCount, joint)));
  const movedMorphs: Float32Array[] = [];
  for (const morph of morphs) {
    const axes: Float32Array[] = [];
    for (let k = 0; k < 3; k++)
      axes.push(yield* transfer(new Float32Array(bodyCount).map((_, vertex) => morph[3 * vertex + k])));
    movedMorphs.push(
      new Float32Array(garment.positions.length).map((_, i) => axes[i % 3][pointOfVertex[Math.floor(i / 3)]]),
    );
  }
  const matched = pointOfVertex.reduce((sum, point) => sum + isMatched[point], 0);
  return { skin: packer.finish(pointOfVertex), morphs: movedMorphs, matched };
}

/** Each point's closest place on the body, as three of its vertices and their shares. */
interface Matches {
  vertices: Uint32Array;
  shares: Float32Array;
  distances: Float32Array;
}

function* findMatches(body: MeshData, points: Float32Array): Work<Matches> {
  const count = points.length / 3;
  const matches = {
    vertices: new Uint32Array(3 * count),
    shares: new Float32Array(3 * count),
    distances: new Float32Array(count),
  };
  const tree = new MeshBVH(body);
  try {
    yield* inSlices(count, (start, end) => {
      const { triangles, barycentrics, distances } = tree.closestPoints(points.subarray(3 * start, 3 * end));
      triangles.forEach((t, i) => matches.vertices.set(tree.triangles.subarray(3 * t, 3 * t + 3), 3 * (start + i)));
      matches.shares.set(barycentrics, 3 * start);
      matches.distances.set(distances, start);
    });
  } finally {
    tree.dispose();
  }
  return matches;
}

function sample({ vertices, shares }: Matches, values: ArrayLike<number>, width: number): Float32Array {
  const sampled = new Float32Array((width * vertices.length) / 3);
  for (let i = 0; i < vertices.length; i++) {
    for (let k = 0; k < width; k++)
      sampled[width * Math.floor(i / 3) + k] += shares[i] * values[width * vertices[i] + k];
  }
  return sampled;
}

/** Marks a band along each jump, as wide as the jump is long: a skirt then spans the gap between the legs evenly. */
function findJumps(positions: Float32Array, neighbours: Lists, ends: Uint32Array, places: Float32Array): Uint8Array {
  const headStarts = new Float64Array(positions.length / 3).fill(Infinity);
  for (let end = 0; end < ends.length; end++) {
    const [a, b] = [ends[end], ends[end ^ 1]];
    const jump = distanceBetween(places, a, b);
    if (jump > JUMP * distanceBetween(positions, a, b)) headStarts[a] = Math.min(headStarts[a], -jump / 2);
  }
  return Uint8Array.from(shortestPaths(positions, neighbours, headStarts).distances, (distance) =>
    Number(distance < 0),
  );
}

/** A loose piece with no match at all, such as a lining, has nothing to be filled in from, and keeps its closest places. */
function pointsToFill(isMatched: Uint8Array, ends: Uint32Array): number[] {
  const { count, pieceOfPoint } = piecesOf(ends, isMatched.length);
  const hasMatch = new Uint8Array(count);
  pieceOfPoint.forEach((piece, point) => (hasMatch[piece] |= isMatched[point]));
  return [...isMatched.keys()].filter((point) => !isMatched[point] && hasMatch[pieceOfPoint[point]]);
}

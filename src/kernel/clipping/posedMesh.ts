// Checks a caller's meshes, and welds them into the layers that the search takes.
import { describe, DrapeError, isList } from "../errors.js";
import { checkAttributedMesh, pickRows, type Skin } from "../mesh/attributes.js";
import { vertexNormals } from "../mesh/measure.js";
import type { MeshData } from "../mesh/meshData.js";
import { type Influences, Skinner } from "../mesh/skin.js";
import { countUp } from "../mesh/topology.js";
import { triangulate } from "../mesh/triangulate.js";
import { weld } from "../mesh/weld.js";
import { windAlike } from "../mesh/winding.js";
import type { LayerData } from "./layer.js";
import { MAX_LAYER_VERTICES } from "./settings.js";

export interface PosedMesh extends MeshData {
  /** Left out, every vertex follows joint 0. */
  skin?: Skin;
  /**
   * For each pose, a matrix for each joint from `positions` to the world: 16 numbers, with the translation at 12 to 14.
   * The first is the rest pose. Layers that have poses have equally many. Left out, the mesh stays where it is.
   */
  poses?: readonly Float32Array[];
}

export interface WeldedLayer extends LayerData {
  pointOfVertex: Uint32Array;
}

const IDENTITY = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];

export function weldLayers(meshes: readonly PosedMesh[], subject: string): WeldedLayer[] {
  const poseCount = meshes.find((mesh) => mesh?.poses)?.poses?.length || 1;
  return meshes.map((mesh, rank) => weldLayer(mesh, rank, poseCount, `${subject}, layer ${rank}`));
}

function weldLayer(mesh: PosedMesh, rank: number, poseCount: number, subject: string): WeldedLayer {
  checkAttributedMesh(mesh, subject, MAX_LAYER_VERTICES);
  const { positions: points, pointOfVertex, vertexOfPoint, ...welded } = weld(mesh.positions, triangulate(mesh));
  if (welded.triangles.length === 0) {
    throw new DrapeError("INVALID_MESH", `${subject}: every face has collapsed. Give faces with distinct corners.`);
  }
  const triangles = windAlike(welded.triangles, vertexOfPoint.length);
  const influences = influencesOf(mesh, vertexOfPoint, subject);
  const jointCount = 1 + influences.joints.reduce((most, joint) => Math.max(most, joint), 0);
  const poses = matricesOf(mesh, poseCount, jointCount, subject);

  const skinner = new Skinner({ rest: points, influences, jointCount });
  const atRest = new Float32Array(points.length);
  skinner.pose(poses[0], atRest);
  skinner.dispose();
  return {
    rank,
    points,
    triangles,
    influences,
    poses,
    pointOfVertex,
    firstGuess: poseCount,
    morphs: [],
    normals: vertexNormals(atRest, triangles),
    excluded: new Uint8Array(vertexOfPoint.length),
    seeThrough: false,
  };
}

function influencesOf({ positions, skin }: PosedMesh, vertexOfPoint: Uint32Array, subject: string): Influences {
  const count = vertexOfPoint.length;
  if (!skin) {
    return { starts: countUp(count + 1), joints: new Uint32Array(count), weights: new Float32Array(count).fill(1) };
  }
  const width = (3 * skin.weights.length) / positions.length;
  const weights = pickRows(skin.weights, width, vertexOfPoint);
  vertexOfPoint.forEach((vertex, point) => {
    const own = weights.subarray(width * point, width * (point + 1));
    const total = own.reduce((sum, weight) => sum + weight, 0);
    if (total === 0) throw new DrapeError("INVALID_MESH", `${subject}: vertex ${vertex} has no weight. Give it some.`);
    own.set(own.map((weight) => weight / total));
  });
  const joints = Uint32Array.from(pickRows(skin.joints, width, vertexOfPoint));
  return { starts: countUp(count + 1).map((point) => width * point), joints, weights };
}

/** Checked copies of the poses, with a 0 after each axis and the origin, as the skinning takes them. */
function matricesOf({ poses }: PosedMesh, poseCount: number, jointCount: number, subject: string): Float32Array[] {
  const invalid = (fault: string): DrapeError => new DrapeError("INVALID_ARGUMENT", `${subject}: ${fault}`);
  const length = 16 * jointCount;
  const given = poses ?? Array(poseCount).fill(Float32Array.from({ length }, (_, i) => IDENTITY[i % 16]));
  if (!Array.isArray(given) || given.length !== poseCount) {
    throw invalid(`poses is ${describe(given)}. Give a list of ${poseCount}, as many for each layer.`);
  }
  return given.map((pose, p) => {
    if (!isList(pose) || pose.length < length) {
      throw invalid(`poses[${p}] is ${describe(pose)}. Give 16 numbers for each of ${jointCount} joints.`);
    }
    const matrices = Float32Array.from({ length }, (_, i) => (i % 4 === 3 ? 0 : (pose[i] as number)));
    if (matrices.every(Number.isFinite)) return matrices;
    throw new DrapeError("NON_FINITE", `${subject}: poses[${p}] is not finite. Give finite matrices.`);
  });
}

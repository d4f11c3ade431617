import type { Bone } from "@babylonjs/core/Bones/bone.js";
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import { DrapeError, type DrawnVertices, type Influences, weld, type Welded } from "../../kernel/core.js";
import { type Affine, identity, invert, isSound, transformDirection, transformPoint, transpose } from "../affine.js";
import { DRAWN } from "./meshBinding.js";
import { authoredUnder } from "./meshLayer.js";
import { MeshSource } from "./meshSource.js";

/**
 * One or more meshes as a single welded surface. Vertices and joints are numbered through the meshes in order.
 * "Bind space" is the world as it was when the surface was read, with the wearer in the bind pose, less `anchor`.
 */
export class Surface {
  readonly sources: MeshSource[];
  /** Each source's first vertex and first joint, and last of all the totals. */
  readonly firstVertices = [0];
  readonly firstJoints = [0];
  readonly anchor: ArrayLike<number>;
  /** From each source's own space to the world, in the bind pose. */
  readonly bindMatrices: Affine[];
  /** In bind space. */
  readonly welded: Welded;
  readonly influences: Influences;
  /** For each point, the joint that moves it most. */
  readonly mainJoints: Uint32Array;
  /** Over vertices, as authored. */
  readonly triangles: Uint32Array;
  readonly sourceOfPoint: Uint32Array;

  constructor(meshes: AbstractMesh[], subject: string, maxVertices: number, anchor?: ArrayLike<number>, under = DRAWN) {
    const { firstVertices, firstJoints } = this;
    const total = countVertices(meshes, under);
    if (total > maxVertices) {
      throw new DrapeError(
        "LIMIT_EXCEEDED",
        `${subject}: ${total} vertices are past the limit of ${maxVertices}. Simplify or split the mesh.`,
      );
    }
    this.sources = meshes.map((mesh) => new MeshSource(mesh, subject, maxVertices, under));
    this.bindMatrices = this.sources.map((source) => soundBindMatrix(source, subject));
    this.anchor = anchor ?? this.bindMatrices[0].slice(12, 15);
    const vertices = new Float32Array(3 * total);
    this.triangles = new Uint32Array(this.sources.reduce((sum, { triangles }) => sum + triangles.length, 0));
    let corner = 0;
    this.sources.forEach((source, s) => {
      const first = firstVertices[s];
      for (let i = 0; i < source.positions.length; i += 3)
        transformPoint(this.bindMatrices[s], source.positions, i, vertices, 3 * first + i, this.anchor);
      for (const vertex of source.triangles) this.triangles[corner++] = first + vertex;
      firstVertices.push(first + source.vertexCount);
      firstJoints.push(firstJoints[s] + source.jointCount);
    });
    this.welded = weld(vertices, this.triangles);
    if (this.welded.triangles.length === 0) {
      throw new DrapeError(
        "INVALID_MESH",
        `${subject}: every face of "${meshes[0].name}" has collapsed. Give it faces with three distinct corners.`,
      );
    }
    this.sourceOfPoint = this.welded.vertexOfPoint.map((vertex) => firstVertices.findIndex((first) => first > vertex) - 1);
    this.mainJoints = new Uint32Array(this.pointCount);
    this.influences = this.readInfluences();
  }

  get vertexCount(): number {
    return this.firstVertices[this.sources.length];
  }

  get jointCount(): number {
    return this.firstJoints[this.sources.length];
  }

  get pointCount(): number {
    return this.welded.vertexOfPoint.length;
  }

  sourceOfJoint(joint: number): number {
    return this.firstJoints.findIndex((first) => first > joint) - 1;
  }

  /** The bone behind a joint; for an unskinned mesh, the one it hangs from. */
  boneOf(joint: number): Bone | undefined {
    const s = this.sourceOfJoint(joint);
    return this.sources[s].bones[joint - this.firstJoints[s]] ?? this.sources[s].carrier?.bone;
  }

  /** Each point, morphed as it is now, in its own mesh's space; or through that mesh's entry of `matrices`, less `anchor`. */
  readPoints(out: Float32Array, matrices?: Affine[]): Float32Array {
    const {
      sources,
      firstVertices,
      sourceOfPoint,
      welded: { vertexOfPoint },
    } = this;
    for (let point = 0; point < vertexOfPoint.length; point++) {
      const s = sourceOfPoint[point];
      const from = 3 * (vertexOfPoint[point] - firstVertices[s]);
      if (matrices) transformPoint(matrices[s], sources[s].positions, from, out, 3 * point, this.anchor);
      else for (let k = 0; k < 3; k++) out[3 * point + k] = sources[s].positions[from + k];
    }
    return out;
  }

  /** The authored normals and tangents, in bind space. */
  drawnVertices(): DrawnVertices {
    const normals = new Float32Array(3 * this.vertexCount);
    const tangents = new Float32Array(4 * this.vertexCount);
    this.sources.forEach((source, s) => {
      const [ownNormals, ownTangents] = [source.attribute("normal"), source.attribute("tangent")];
      const forNormals = transpose(invert(this.bindMatrices[s]), identity());
      for (let own = 0, vertex = this.firstVertices[s]; own < source.vertexCount; own++, vertex++) {
        if (ownNormals) transformDirection(forNormals, ownNormals, 3 * own, normals, 3 * vertex);
        if (!ownTangents) continue;
        transformDirection(this.bindMatrices[s], ownTangents, 4 * own, tangents, 4 * vertex);
        tangents[4 * vertex + 3] = ownTangents[4 * own + 3];
      }
    });
    return { pointOfVertex: this.welded.pointOfVertex, triangles: this.triangles, normals, tangents };
  }

  private readInfluences(): Influences {
    const starts = new Uint32Array(this.pointCount + 1);
    const joints: number[] = [];
    const weights: number[] = [];
    this.welded.vertexOfPoint.forEach((vertex, point) => {
      const s = this.sourceOfPoint[point];
      let heaviest = 0;
      this.sources[s].forEachInfluence(vertex - this.firstVertices[s], (joint, weight) => {
        joints.push(this.firstJoints[s] + joint);
        weights.push(weight);
        if (weight <= heaviest) return;
        heaviest = weight;
        this.mainJoints[point] = this.firstJoints[s] + joint;
      });
      starts[point + 1] = joints.length;
    });
    return { starts, joints: Uint32Array.from(joints), weights: Float32Array.from(weights) };
  }
}

export function countVertices(meshes: readonly AbstractMesh[], under: number): number {
  return meshes.reduce((sum, mesh) => sum + (authoredUnder(mesh, under).geometry?.getTotalVertices() ?? 0), 0);
}

function soundBindMatrix(source: MeshSource, subject: string): Affine {
  const matrix = source.bindMatrix();
  if (isSound(matrix)) return matrix;
  throw new DrapeError(
    matrix.every(Number.isFinite) ? "INVALID_MESH" : "NON_FINITE",
    `${subject}: the transform of "${source.mesh.name}" is not finite, or has a scale of 0. Mend it and its parents' first.`,
  );
}

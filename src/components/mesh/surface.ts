import type { Bone } from "@babylonjs/core/Bones/bone.js";
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import {
  type Bounds,
  boundsOf,
  DrapeError,
  type DrawnVertices,
  type Influences,
  pickPoints,
  type Welded,
} from "../../kernel/core.js";
import {
  type Affine,
  identity,
  invert,
  isSound,
  transformDirection,
  transformPoint,
  transpose,
} from "../scene/affine.js";
import { DRAWN } from "./meshBinding.js";
import { authoredUnder } from "./meshLayer.js";
import { MeshSource } from "./meshSource.js";
import { structureOf } from "./surfaceStructure.js";

/**
 * One or more meshes as a single welded surface. Vertices and joints are numbered through the meshes in order.
 * "Bind space" is the world as it was when the surface was read, with the wearer in the bind pose, less `anchor`.
 * Copies of a mesh share all the arrays but `welded.positions`: never write to them.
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
  /** Of the faces, in bind space: a vertex that none uses does not count. */
  readonly bounds: Bounds;
  readonly influences: Influences;
  /** For each point, the joint that moves it most. */
  readonly mainJoints: Uint32Array;
  /** Over vertices, as authored. */
  readonly triangles: Uint32Array;
  readonly sourceOfPoint: Uint32Array;

  /** A surface in which coincident vertices are one point only if bones and morph targets move them alike. */
  static asRigged(meshes: AbstractMesh[], subject: string, maxVertices: number): Surface {
    return new Surface(meshes, subject, maxVertices, undefined, DRAWN, true);
  }

  constructor(
    meshes: AbstractMesh[],
    subject: string,
    maxVertices: number,
    anchor?: ArrayLike<number>,
    under = DRAWN,
    asRigged = false,
  ) {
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
    this.sources.forEach((source, s) => {
      transformAll(this.bindMatrices[s], source.positions, this.anchor, vertices.subarray(3 * firstVertices[s]));
      firstVertices.push(firstVertices[s] + source.vertexCount);
      firstJoints.push(firstJoints[s] + source.jointCount);
    });
    const structure = structureOf(this, vertices, asRigged, subject);
    this.triangles = structure.triangles;
    this.sourceOfPoint = structure.sourceOfPoint;
    this.mainJoints = structure.mainJoints;
    this.influences = structure.influences;
    this.welded = { ...structure.welded, positions: pickPoints(vertices, structure.welded.vertexOfPoint) };
    this.bounds = boundsOf(this.welded.positions, structure.usedPoints);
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
}

/** `transformPoint` for a whole mesh, in a loop that meets one kind of array only. */
function transformAll(m: Affine, points: Float32Array, origin: ArrayLike<number>, out: Float32Array): void {
  for (let k = 0; k < 3; k++) {
    const [x, y, z, shift] = [m[k], m[4 + k], m[8 + k], m[12 + k] - origin[k]];
    for (let i = 0; i < points.length; i += 3)
      out[i + k] = points[i] * x + points[i + 1] * y + points[i + 2] * z + shift;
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

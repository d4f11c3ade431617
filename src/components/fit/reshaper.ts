import type { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import { type Influences, Shading, type VertexBuffers } from "../../kernel/core.js";
import { type Affine, identity, invert, transformDoubles, transpose } from "../scene/affine.js";
import { isSkinnedOnCpu, undoCpuSkinning } from "../mesh/cpuSkinning.js";
import { buffersOf, geometryWith, MeshLayer } from "../mesh/meshLayer.js";
import type { MeshSource } from "../mesh/meshSource.js";
import { MorphCopy, type MorphKind, withoutHandedness } from "../mesh/morphCopy.js";
import { MorphedLayer } from "../mesh/morphedLayer.js";
import type { WorldShape } from "./worldShape.js";

/** Bones that twist against each other can flatten a vertex's matrix, and no move in the mesh's space undoes that. */
const FLATTENED = 1e-3;

/** One mesh's share of the result, in its own space. */
export interface Reshaped {
  readonly source: MeshSource;
  readonly before: VertexBuffers;
  readonly after: VertexBuffers;
  /** What was added to each vertex. */
  readonly shifts: Float32Array;
}

/**
 * Gives meshes the vertices that Babylon's skinning takes to given points of the world, so the skinning goes on working.
 * A result that is computed once keeps its morph targets on the GPU too. A live one has them applied here.
 */
export class Reshaper {
  readonly parts: Reshaped[];
  private readonly shape: WorldShape;
  private readonly live: boolean;
  private readonly influences: (Influences | undefined)[];
  private readonly shading: Shading;
  private readonly bindPoints: Float32Array;
  private readonly matrices: Float32Array[];
  private readonly blend = identity();
  private readonly inverse = identity();
  private readonly place = new Float64Array(3);
  private readonly moved = new Float64Array(3);
  private readonly layers: MeshLayer[] = [];
  private readonly morphs: MorphCopy[] = [];

  constructor(shape: WorldShape, live: boolean) {
    const { surface } = (this.shape = shape);
    this.live = live;
    this.parts = surface.sources.map((source, s) => {
      undoCpuSkinning(source.mesh);
      const [before, after] = [0, 1].map(() => buffersOf(source.authored.geometry!, surface.firstVertices[s]));
      return { source, before, after, shifts: new Float32Array(source.base.length) };
    });
    this.influences = surface.sources.map(
      (source, s) => source.skeleton && influencesOf(source, surface.firstJoints[s]),
    );
    // Shading's own positions are not used, so its matrices need no translation.
    this.matrices = surface.bindMatrices.map((matrix) =>
      transpose(matrix, Float32Array.of(...invert(matrix), ...identity()), 16),
    );
    this.bindPoints = new Float32Array(shape.points.length);
    this.readBindPoints(false);
    this.shading = new Shading(this.bindPoints, surface.drawnVertices());
  }

  /** `points` are the shape's, moved. Given each mesh's morphed positions as they once were, any morphing since goes on top. */
  moveTo(points: Float32Array, morphedThen?: readonly Float32Array[]): void {
    const { parts, shading } = this;
    for (let s = 0; s < parts.length; s++) this.findShifts(s, points, morphedThen?.[s]);
    this.readBindPoints(this.live);
    shading.setPoints(this.bindPoints, false);
    for (let s = 0; s < parts.length; s++) {
      const { source, after, shifts } = parts[s];
      const { positions } = after;
      const from = this.live ? source.positions : source.base;
      shading.write(this.matrices[s], after);
      for (let i = 0; i < positions.length; i++) positions[i] = from[i] + shifts[i];
      this.findBounds(s, points);
      if (this.layers[s]) write(this.layers[s], after);
    }
  }

  /** A mesh whose vertices were replaced while it was being drawn. */
  findChanged(): Mesh | undefined {
    for (let s = 0; s < this.layers.length; s++)
      if (!this.layers[s].fits(this.parts[s].after)) return this.layers[s].mesh;
    return undefined;
  }

  show(order: number): void {
    for (const part of this.parts) {
      const mesh = part.source.mesh as Mesh;
      const { numBoneInfluencers, morphTargetManager } = mesh;
      const updatable = this.live || mesh.isVertexBufferUpdatable("position");
      const geometry = geometryWith(mesh, mesh.geometry!, part.after, updatable);
      const original = this.live ? null : morphTargetManager;
      const morphs = original && new MorphCopy(mesh, original, (kind, data) => rebase(part, kind, data));
      const layer = this.live
        ? new MorphedLayer(mesh, order, geometry, numBoneInfluencers)
        : new MeshLayer(mesh, order, { geometry, numBoneInfluencers, morphTargetManager: morphs?.manager ?? null });
      layer.setBounds(part.after.bounds);
      this.layers.push(layer);
      if (morphs) this.morphs.push(morphs);
    }
    if (!this.live) this.shading.dispose();
  }

  dispose(): void {
    for (const layer of this.layers.splice(0)) layer.release();
    for (const morphs of this.morphs.splice(0)) morphs.dispose();
    this.shading.dispose();
  }

  private readBindPoints(morphed: boolean): void {
    const { parts, place, moved, bindPoints } = this;
    const { sourceOfPoint, firstVertices, bindMatrices, anchor, welded } = this.shape.surface;
    for (let point = 0; point < sourceOfPoint.length; point++) {
      const s = sourceOfPoint[point];
      const { source, shifts } = parts[s];
      const from = morphed ? source.positions : source.base;
      for (let k = 0, at = 3 * (welded.vertexOfPoint[point] - firstVertices[s]); k < 3; k++, at++)
        place[k] = from[at] + shifts[at];
      transformDoubles(bindMatrices[s], place, 0, moved, 0);
      for (let k = 0; k < 3; k++) bindPoints[3 * point + k] = moved[k] - anchor[k];
    }
  }

  /** Going by shifts, not places, leaves a vertex that did not move as it was, bit for bit. */
  private findShifts(s: number, points: Float32Array, morphedThen: Float32Array | undefined): void {
    const {
      place,
      shape: {
        points: from,
        stance,
        surface: {
          firstVertices,
          firstJoints,
          welded: { pointOfVertex },
        },
      },
    } = this;
    const { shifts, source } = this.parts[s];
    const influences = this.influences[s];
    for (let vertex = 0, count = source.vertexCount; vertex < count; vertex++) {
      const at = 3 * pointOfVertex[firstVertices[s] + vertex];
      for (let k = 0; k < 3; k++) place[k] = points[at + k] - from[at + k];
      undoLinear(influences ? this.matrixOf(influences, vertex) : stance[firstJoints[s]], place);
      for (let k = 0, i = 3 * vertex; k < 3; k++, i++) {
        const shift = place[k] + (morphedThen ? source.positions[i] - morphedThen[i] : 0);
        shifts[i] = Number.isFinite(shift) ? shift : 0;
      }
    }
  }

  private matrixOf({ starts, joints, weights }: Influences, vertex: number): Affine {
    const {
      blend,
      shape: { stance },
    } = this;
    const first = stance[joints[starts[vertex]]];
    blend.fill(0);
    for (let i = starts[vertex]; i < starts[vertex + 1]; i++) {
      const joint = stance[joints[i]];
      for (let k = 0; k < 11; k++) blend[k] += weights[i] * joint[k];
    }
    storeDeterminant(blend, 0);
    storeDeterminant(first, 1);
    return Math.abs(determinants[0]) < FLATTENED * Math.abs(determinants[1]) ? first : blend;
  }

  /** Round the mesh as it is drawn: morphed and skinned, in its own space. */
  private findBounds(s: number, points: Float32Array): void {
    const {
      inverse,
      place,
      moved,
      shape: {
        worlds,
        origin,
        surface: {
          firstVertices,
          welded: { pointOfVertex },
        },
      },
    } = this;
    const {
      source,
      shifts,
      after: { bounds },
    } = this.parts[s];
    transformDoubles(invert(worlds[s], inverse), origin, 0, moved, 0);
    inverse.set(moved, 12);
    bounds.fill(Infinity, 0, 3).fill(-Infinity, 4, 7);
    for (let vertex = 0, count = source.vertexCount; vertex < count; vertex++) {
      if (source.skeleton) {
        for (let k = 0; k < 3; k++) place[k] = points[3 * pointOfVertex[firstVertices[s] + vertex] + k];
        transformDoubles(inverse, place, 0, moved, 0);
      }
      for (let k = 0; k < 3; k++) {
        const value = source.skeleton ? moved[k] : source.positions[3 * vertex + k] + shifts[3 * vertex + k];
        if (value < bounds[k]) bounds[k] = value;
        if (value > bounds[4 + k]) bounds[4 + k] = value;
      }
    }
  }
}

/** Skinning on the CPU starts each frame from its own copy of the top layer's vertices. */
function write(layer: MeshLayer, buffers: VertexBuffers): void {
  const { mesh, geometry } = layer;
  layer.write(buffers);
  if (!isSkinnedOnCpu(mesh) || mesh.geometry !== geometry) return;
  mesh.setPositionsForCPUSkinning()!.set(buffers.positions);
  if (buffers.normals) mesh.setNormalsForCPUSkinning()!.set(buffers.normals);
}

const determinants = new Float64Array(2);

/** A fraction that is returned is boxed unless the engine inlines the call, and this one is made for every vertex. */
function storeDeterminant(m: Affine, at: number): void {
  determinants[at] =
    m[0] * (m[5] * m[10] - m[6] * m[9]) - m[1] * (m[4] * m[10] - m[6] * m[8]) + m[2] * (m[4] * m[9] - m[5] * m[8]);
}

/** Replaces `v` by the vector that the linear part of `m` takes to it, by Cramer's rule. */
function undoLinear(m: Affine, v: Float64Array): void {
  const x = v[0],
    y = v[1],
    z = v[2];
  storeDeterminant(m, 0);
  const scale = 1 / determinants[0];
  v[0] =
    scale * (x * (m[5] * m[10] - m[6] * m[9]) + y * (m[6] * m[8] - m[4] * m[10]) + z * (m[4] * m[9] - m[5] * m[8]));
  v[1] =
    scale * (x * (m[9] * m[2] - m[10] * m[1]) + y * (m[10] * m[0] - m[8] * m[2]) + z * (m[8] * m[1] - m[9] * m[0]));
  v[2] = scale * (x * (m[1] * m[6] - m[2] * m[5]) + y * (m[2] * m[4] - m[0] * m[6]) + z * (m[0] * m[5] - m[1] * m[4]));
}

function influencesOf(source: MeshSource, firstJoint: number): Influences {
  const starts = new Uint32Array(source.vertexCount + 1);
  const [joints, weights]: number[][] = [[], []];
  for (let vertex = 0; vertex < source.vertexCount; vertex++) {
    source.forEachInfluence(vertex, (joint, weight) => {
      joints.push(firstJoint + joint);
      weights.push(weight);
    });
    starts[vertex + 1] = joints.length;
  }
  return { starts, joints: new Uint32Array(joints), weights: new Float32Array(weights) };
}

/** A mesh's buffer as a morph target would hold it. */
export function asMorphData(
  { positions, normals, tangents }: VertexBuffers,
  kind: MorphKind,
): Float32Array | undefined {
  if (kind === "Tangents") return tangents && withoutHandedness(tangents);
  return kind === "Positions" ? positions : kind === "Normals" ? normals : undefined;
}

/** Morph data that changes the new shape by as much as it changed the old. */
function rebase(part: Reshaped, kind: MorphKind, data: ArrayLike<number>): Float32Array {
  const [before, after] = [asMorphData(part.before, kind), asMorphData(part.after, kind)];
  return before?.length === data.length
    ? after!.map((value, i) => value + (data[i] - before[i]))
    : new Float32Array(data);
}

import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import { Geometry } from "@babylonjs/core/Meshes/geometry.js";
import type { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import { Tessellation } from "../../kernel/core.js";
import { undoCpuSkinning } from "./cpuSkinning.js";
import { layersOf, partsUnder, refreshBounds } from "./meshLayer.js";
import type { MeshSource } from "./meshSource.js";
import { MorphedLayer } from "./morphedLayer.js";
import { STAGES } from "./stack.js";
import { readBuffer } from "./vertexBuffers.js";

/** Over every fit, and under the cloth. */
export const SUBDIVIDED = STAGES.last;

/** Skin weights, and the buffers in which Babylon keeps morph targets where it has no texture for them. */
const NOT_INTERPOLATED = /^matrices|^(position|normal|tangent|color|uv2?_)\d+$/;

export const subdivisionOf = (mesh: AbstractMesh): SubdividedLayer | undefined =>
  layersOf(mesh).find((layer) => layer instanceof SubdividedLayer);

/** Draws a mesh in the same shape with finer faces. It follows the morph targets and live fits under it. */
export class SubdividedLayer extends MorphedLayer {
  readonly tessellation: Tessellation;
  /** The mesh's own vertices. */
  readonly source: MeshSource;
  private readonly positions: Float32Array;

  /** `source` reads the mesh under {@link SUBDIVIDED}. Each edge is cut into `segments`. */
  constructor(source: MeshSource, segments: number) {
    const mesh = source.mesh as Mesh;
    const tessellation = new Tessellation(source.triangles, source.vertexCount, segments);
    const positions = tessellation.interpolate(source.positions, 3);
    const parts = partsUnder(mesh, SUBDIVIDED).map(({ materialIndex, indexStart, indexCount }) => ({
      materialIndex,
      verticesStart: 0,
      verticesCount: tessellation.vertexCount,
      indexStart: segments ** 2 * indexStart,
      indexCount: segments ** 2 * (indexCount || source.triangles.length),
    }));
    super(mesh, SUBDIVIDED, geometryOf(source, tessellation, positions), mesh.numBoneInfluencers, parts);
    this.tessellation = tessellation;
    this.refine = (values, size, out) => tessellation.interpolate(values, size, out);
    this.source = source;
    this.positions = positions;
    refreshBounds(mesh);
  }

  override refresh(): void {
    const { source, positions } = this;
    const isMorphed = source.refreshMorphs();
    if (!source.refreshVertices() && !isMorphed) return;
    undoCpuSkinning(this.mesh);
    this.geometry.updateVerticesData("position", this.tessellation.interpolate(source.positions, 3, positions));
  }
}

function geometryOf(source: MeshSource, tessellation: Tessellation, positions: Float32Array): Geometry {
  const original = source.authored.geometry!;
  const geometry = new Geometry(`${original.id}-subdivided-${source.mesh.uniqueId}`, original.getScene());
  geometry.setVerticesData("position", positions, true, 3);
  for (const kind of original.getVerticesDataKinds()) {
    const buffer = original.getVertexBuffer(kind)!;
    const size = buffer.getSize();
    const isSkipped = kind === "position" || NOT_INTERPOLATED.test(kind) || buffer.getIsInstanced();
    const data = isSkipped ? undefined : readBuffer(original, kind, size);
    if (!data) continue;
    const values = tessellation.interpolate(data, size);
    if (kind === "normal" || kind === "tangent") normalise(values, size);
    geometry.setVerticesData(kind, values, false, size);
  }
  if (source.skeleton) writeSkin(geometry, source, tessellation);
  geometry.setIndices(tessellation.triangles, tessellation.vertexCount);
  return geometry;
}

/** A tangent's fourth number is a sign. */
function normalise(directions: Float32Array, size: number): void {
  for (let at = 0; at < directions.length; at += size) {
    const length = Math.hypot(directions[at], directions[at + 1], directions[at + 2]) || 1;
    for (let k = 0; k < 3; k++) directions[at + k] /= length;
    if (size === 4) directions[at + 3] = directions[at + 3] < 0 ? -1 : 1;
  }
}

/** Each vertex keeps the heaviest of its parents' joints, as many as the mesh has room for. */
function writeSkin(geometry: Geometry, source: MeshSource, { parents, weights, vertexCount }: Tessellation): void {
  const sets = source.decoded.skinning.map(() => [0, 1].map(() => new Float32Array(4 * vertexCount)));
  for (let vertex = 0; vertex < vertexCount; vertex++) {
    const sums = new Map<number, number>();
    for (let i = 3 * vertex; i < 3 * vertex + 3; i++) {
      source.forEachInfluence(parents[i], (joint, weight) => {
        sums.set(joint, (sums.get(joint) ?? 0) + weights[i] * weight);
      });
    }
    const kept = [...sums].sort((a, b) => b[1] - a[1] || a[0] - b[0]).slice(0, source.maxInfluences);
    const total = kept.reduce((sum, [, weight]) => sum + weight, 0);
    kept.forEach(([joint, weight], i) => {
      sets[i >> 2][0][4 * vertex + (i % 4)] = joint;
      sets[i >> 2][1][4 * vertex + (i % 4)] = weight / total;
    });
  }
  sets.forEach(([joints, shares], set) => {
    geometry.setVerticesData(`matricesIndices${set ? "Extra" : ""}`, joints, false, 4);
    geometry.setVerticesData(`matricesWeights${set ? "Extra" : ""}`, shares, false, 4);
  });
}

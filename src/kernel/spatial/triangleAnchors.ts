import { TriangleTree } from "./triangleTree.js";
import type { VertexBuffers } from "../mesh/shading.js";

const { sqrt } = Math;

type Vertices = Pick<VertexBuffers, "positions" | "normals" | "tangents">;

/** A triangle's unit axes: along its first edge, across that in its plane, and its normal. */
const axes = new Float64Array(9);

/** Vertices that ride on a mesh: each keeps its place, normal and tangent in the frame of its nearest triangle. */
export class TriangleAnchors {
  /** Three for each vertex: where its triangle's corners start in the mesh's positions, and their weights. */
  private readonly corners: Uint32Array;
  private readonly weights: Float32Array;
  /** In the triangle's axes. The positions are offsets from the nearest point. */
  private readonly local: Vertices;

  constructor(positions: Float32Array, triangles: Uint32Array, riders: Vertices) {
    const places = riders.positions.map((value) => (Number.isFinite(value) ? value : 0));
    const tree = new TriangleTree({ positions, indices: triangles });
    const hits = tree.closestPoints(places);
    tree.dispose();
    const corners = new Uint32Array(places.length).map(
      (_, i) => 3 * tree.triangles[3 * hits.triangles[(i / 3) | 0] + (i % 3)],
    );
    const offsets = places.map((value, i) => value - hits.points[i]);
    const [normals, tangents] = [riders.normals?.slice(), riders.tangents?.slice()];
    for (let vertex = 0; 3 * vertex < corners.length; vertex++) {
      findAxes(positions, corners, 3 * vertex);
      intoAxes(offsets, 3 * vertex);
      if (normals) intoAxes(normals, 3 * vertex);
      if (tangents) intoAxes(tangents, 4 * vertex);
    }
    this.corners = corners;
    this.weights = hits.barycentrics;
    this.local = { positions: offsets, normals, tangents };
  }

  /** Writes the riders for a new shape of the mesh. */
  place(positions: Float32Array, out: Vertices): void {
    const { corners, weights, local } = this;
    for (let vertex = 0, at = 0; at < corners.length; vertex++, at += 3) {
      findAxes(positions, corners, at);
      outOfAxes(local.positions, out.positions, at);
      for (let i = at; i < at + 3; i++) {
        for (let k = 0; k < 3; k++) out.positions[at + k] += weights[i] * positions[corners[i] + k];
      }
      if (local.normals && out.normals) outOfAxes(local.normals, out.normals, at);
      if (local.tangents && out.tangents) outOfAxes(local.tangents, out.tangents, 4 * vertex);
    }
  }
}

function findAxes(positions: Float32Array, corners: Uint32Array, at: number): void {
  for (let k = 0; k < 3; k++) {
    axes[k] = positions[corners[at + 1] + k] - positions[corners[at] + k];
    axes[3 + k] = positions[corners[at + 2] + k] - positions[corners[at] + k];
  }
  unitCross(0, 3, 6);
  unitCross(6, 0, 3);
  unitCross(3, 6, 0);
  // A triangle with no area has no axes of its own.
  if (Number.isNaN(axes[0])) for (let i = 0; i < 9; i++) axes[i] = Number(i % 4 === 0);
}

function unitCross(a: number, b: number, to: number): void {
  const x = axes[a + 1] * axes[b + 2] - axes[a + 2] * axes[b + 1];
  const y = axes[a + 2] * axes[b] - axes[a] * axes[b + 2];
  const z = axes[a] * axes[b + 1] - axes[a + 1] * axes[b];
  const length = sqrt(x * x + y * y + z * z);
  axes[to] = x / length;
  axes[to + 1] = y / length;
  axes[to + 2] = z / length;
}

function intoAxes(vectors: Float32Array, at: number): void {
  const x = vectors[at],
    y = vectors[at + 1],
    z = vectors[at + 2];
  for (let k = 0; k < 3; k++) vectors[at + k] = x * axes[3 * k] + y * axes[3 * k + 1] + z * axes[3 * k + 2];
}

function outOfAxes(vectors: Float32Array, out: Float32Array, at: number): void {
  const x = vectors[at],
    y = vectors[at + 1],
    z = vectors[at + 2];
  for (let k = 0; k < 3; k++) out[at + k] = x * axes[k] + y * axes[3 + k] + z * axes[6 + k];
}

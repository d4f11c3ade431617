import { Arena, writePoints } from "../wasm/arena.js";
import type { Address } from "../wasm/exports.js";
import * as layout from "../wasm/layout.js";
import { Port } from "../wasm/port.js";
import { floats, ints, wasm } from "../wasm/runtime.js";
import { areaNormal, distanceBetween } from "./measure.js";
import { nextCorner } from "./topology.js";

/** Seam twins whose normals agree this closely (about 2.5°) are shaded as one. */
const SAME_NORMAL = 0.999;

/** The drawn vertices of a surface, in the space of its welded points. */
export interface DrawnVertices {
  pointOfVertex: Uint32Array;
  /** Over vertices, not points. */
  triangles: Uint32Array;
  /** Unit length, or zero where there is none. */
  normals: Float32Array;
  /** Four numbers each: a direction and the bitangent's sign. */
  tangents: Float32Array;
}

/** Where a run of vertices is written. A missing buffer is not computed. */
export interface VertexBuffers {
  firstVertex: number;
  positions: Float32Array;
  normals?: Float32Array;
  tangents?: Float32Array;
  /** Minimum x, y, z, a spare, then maximum x, y, z and a spare. */
  bounds: Float32Array;
}

/** The frames that a surface's vertices are shaded in. None of it depends on where the surface stands. */
export interface ShadingFrames {
  frameOfVertex: Uint32Array;
  /** Each triangle's three frames. */
  corners: Uint32Array;
  /** Two numbers per frame: its point, and the neighbour that gives its direction. */
  ends: Uint32Array;
}

export function framesOf(points: Float32Array, drawn: DrawnVertices): ShadingFrames {
  const { pointOfVertex } = drawn;
  const triangles = windWithNormals(points, drawn);
  const { frameOfVertex, frameCount } = groupVertices(points, { ...drawn, triangles });
  const ends = new Uint32Array(2 * frameCount);
  frameOfVertex.forEach((frame, vertex) => (ends[2 * frame] = ends[2 * frame + 1] = pointOfVertex[vertex]));
  // The longest edge gives the steadiest direction.
  const corners = triangles.map((vertex, corner) => {
    const at = 2 * frameOfVertex[vertex];
    const next = pointOfVertex[triangles[nextCorner(corner)]];
    if (distanceBetween(points, ends[at], next) > distanceBetween(points, ends[at], ends[at + 1])) ends[at + 1] = next;
    return frameOfVertex[vertex];
  });
  return { frameOfVertex, corners, ends };
}

/** Turns a surface's moved points into vertex buffers. */
export class Shading {
  private readonly arena = new Arena();
  private readonly points: Address;
  private readonly corners: Address;
  private readonly cornerCount: number;
  private readonly frames: Address;
  private readonly frameCount: number;
  private readonly vertices: Address;
  private readonly matrices: Address;
  private readonly output: Address;
  /** For each size of run: the bounds, positions, normals and tangents in the output. */
  private readonly ports = new Map<number, Port[]>();

  constructor(points: Float32Array, drawn: DrawnVertices, { frameOfVertex, corners, ends } = framesOf(points, drawn)) {
    const { arena } = this;
    const { pointOfVertex, normals, tangents } = drawn;
    const count = pointOfVertex.length;
    this.points = arena.points(points);
    this.corners = arena.ints(corners);
    this.cornerCount = corners.length;
    this.frames = arena.words(layout.FRAME_WORDS * (this.frameCount = ends.length / 2));
    this.vertices = arena.words(layout.VERTEX_WORDS * count);
    this.matrices = arena.words(32);
    this.output = arena.words(8 + 12 * count);

    const [asInts, asFloats] = [ints(), floats()];
    for (let vertex = 0, at = this.vertices >>> 2; vertex < count; vertex++, at += layout.VERTEX_WORDS) {
      for (let k = 0; k < 3; k++) {
        asFloats[at + layout.VERTEX_NORMAL + k] = normals[3 * vertex + k];
        asFloats[at + layout.VERTEX_TANGENT + k] = tangents[4 * vertex + k];
      }
      asFloats[at + layout.VERTEX_HANDEDNESS] = tangents[4 * vertex + 3];
      asInts[at + layout.VERTEX_FRAME] = frameOfVertex[vertex];
      asInts[at + layout.VERTEX_POINT] = pointOfVertex[vertex];
    }
    for (let i = 0; i < ends.length; i++)
      asInts[(this.frames >>> 2) + layout.FRAME_WORDS * (i >> 1) + layout.FRAME_ENDS + (i & 1)] = ends[i];
    this.setPoints(points, false);
    wasm().measureVertices(this.vertices, count, this.frames);
  }

  setPoints(points: Float32Array, mirrored: boolean): void {
    writePoints(this.points, points);
    wasm().findFrames(this.points, this.corners, this.cornerCount, this.frames, this.frameCount, mirrored ? -1 : 1);
  }

  /** `matrices` holds two of 16 numbers, laid out as for {@link Skinner}: for points and tangents, then for normals. */
  write(matrices: Float32Array, { firstVertex, positions, normals, tangents, bounds }: VertexBuffers): void {
    const count = positions.length / 3;
    const block = 16 * count;
    const start = this.output + 32;
    floats().set(matrices, this.matrices >>> 2);
    wasm().shadeVertices(
      this.vertices + 4 * layout.VERTEX_WORDS * firstVertex,
      count,
      this.points,
      this.frames,
      this.matrices,
      start,
      normals ? start + block : 0,
      tangents ? start + 2 * block : 0,
      this.output,
    );
    const ports = this.ports.get(count) ?? this.addPorts(count);
    ports[0].read(bounds);
    ports[1].read(positions);
    if (normals) ports[2].read(normals);
    if (tangents) ports[3].read(tangents);
  }

  dispose(): void {
    this.arena.free();
  }

  private addPorts(count: number): Port[] {
    const ports = [
      new Port(this.output, 8),
      ...[3, 3, 4].map((size, i) => new Port(this.output + 32 + 16 * count * i, size * count)),
    ];
    this.ports.set(count, ports);
    return ports;
  }
}

const scratch = new Float64Array(3);

/** The cosine between a triangle's own normal and that of one of its corners; NaN if it has no area. */
function agreement(points: Float32Array, { pointOfVertex, triangles, normals }: DrawnVertices, corner: number): number {
  const first = corner - (corner % 3);
  const at = 3 * triangles[corner];
  const size = areaNormal(
    points,
    pointOfVertex[triangles[first]],
    pointOfVertex[triangles[first + 1]],
    pointOfVertex[triangles[first + 2]],
    scratch,
  );
  return (scratch[0] * normals[at] + scratch[1] * normals[at + 1] + scratch[2] * normals[at + 2]) / size;
}

/** Faces of mixed winding would cancel in a sum, so each is wound to agree with its corners' normals. */
function windWithNormals(points: Float32Array, drawn: DrawnVertices): Uint32Array {
  const triangles = drawn.triangles.slice();
  for (let i = 0; i < triangles.length; i += 3) {
    if (agreement(points, drawn, i) + agreement(points, drawn, i + 1) + agreement(points, drawn, i + 2) >= 0) continue;
    triangles[i + 1] = drawn.triangles[i + 2];
    triangles[i + 2] = drawn.triangles[i + 1];
  }
  return triangles;
}

/** Twins with one normal share a frame, so a UV seam does not show. A flat-shaded mesh stays faceted even where it is level. */
function groupVertices(points: Float32Array, drawn: DrawnVertices): { frameOfVertex: Uint32Array; frameCount: number } {
  const { pointOfVertex, triangles, normals } = drawn;
  const count = pointOfVertex.length;
  const flat =
    count >= triangles.length && triangles.every((_, corner) => !(agreement(points, drawn, corner) < SAME_NORMAL));
  const frameOfVertex = new Uint32Array(count);
  const lastAtPoint = new Int32Array(points.length / 3).fill(-1);
  const previous = new Int32Array(count);
  const cosine = (a: number, b: number): number =>
    normals[3 * a] * normals[3 * b] + normals[3 * a + 1] * normals[3 * b + 1] + normals[3 * a + 2] * normals[3 * b + 2];
  let frameCount = 0;
  for (let vertex = 0; vertex < count; vertex++) {
    let twin = flat ? -1 : lastAtPoint[pointOfVertex[vertex]];
    while (twin >= 0 && cosine(vertex, twin) < SAME_NORMAL) twin = previous[twin];
    frameOfVertex[vertex] = twin >= 0 ? frameOfVertex[twin] : frameCount++;
    if (twin >= 0) continue;
    previous[vertex] = lastAtPoint[pointOfVertex[vertex]];
    lastAtPoint[pointOfVertex[vertex]] = vertex;
  }
  return { frameOfVertex, frameCount };
}

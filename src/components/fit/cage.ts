import type { Geometry } from "@babylonjs/core/Meshes/geometry.js";
import { type AttributedMesh, flipTriangles, pickAttributes, pickPoints, recoverQuads, type Work } from "../../kernel/core.js";
import { partsUnder } from "../mesh/meshLayer.js";
import type { Surface } from "../mesh/surface.js";
import { isClockwise } from "./outward.js";
import { morphsOf, skinOf } from "./rigData.js";

/** The faces of one mesh that one material draws. Patches share no vertices, so subdividing keeps them apart. */
export interface Patch {
  source: number;
  materialIndex: number;
  clockwise: boolean;
}

/** A surface as polygons in bind space, with its skin and morphs. */
export interface Cage {
  mesh: AttributedMesh;
  patches: Patch[];
  patchOfVertex: Float32Array;
  /** The vertex of its own mesh that each vertex stands for. */
  ownVertices: Uint32Array;
}

/** The buffers that are carried through a subdivision as they are: UVs, colours and the application's own. */
export function plainKindsOf(geometry: Geometry): string[] {
  // Without texture storage, Babylon keeps morph data in buffers named like "position0" and "uv_0".
  const isPlain = (kind: string): boolean => !/^(position|normal|tangent)\d*$|^matrices|^(uv2?_|color)\d+$/.test(kind);
  return geometry.getVerticesDataKinds().filter((kind) => isPlain(kind) && !geometry.getVertexBuffer(kind)!.getIsInstanced());
}

export function* readCage(surface: Surface, order: number): Work<Cage> {
  const { sources, firstVertices, welded } = surface;
  const patches: Patch[] = [];
  const [patchOfVertex, ownVertices, points, indices]: number[][] = [[], [], [], []];
  for (const [s, { mesh, authored, triangles, vertexCount }] of sources.entries()) {
    const clockwise = isClockwise(surface, s);
    const wound = clockwise ? flipTriangles(triangles) : triangles;
    const buffers = plainKindsOf(authored.geometry!).map((kind) => Array.from(authored.geometry!.getVerticesData(kind)!));
    for (const { materialIndex, indexStart, indexCount } of partsUnder(mesh, order)) {
      // Vertices that differ only in their normals are one: the subdivision is smooth, and gets normals of its own.
      const merged = new Map<string, number>();
      for (const own of wound.subarray(indexStart, indexStart + indexCount)) {
        const point = welded.pointOfVertex[firstVertices[s] + own];
        const key = `${point} ${buffers.map((data) => data.slice((own * data.length) / vertexCount, ((own + 1) * data.length) / vertexCount))}`;
        if (!merged.has(key)) {
          merged.set(key, points.push(point) - 1);
          ownVertices.push(own);
          patchOfVertex.push(patches.length);
        }
        indices.push(merged.get(key)!);
      }
      patches.push({ source: s, materialIndex, clockwise });
      yield 0.5;
    }
  }
  const positions = pickPoints(welded.positions, points);
  // Standing in for UVs, each vertex's own index keeps quads from spanning any seam.
  const polygons = recoverQuads({ positions, indices, uvs: new Float32Array(2 * points.length).map((_, i) => i >> 1) });
  yield 0.9;
  const rig = { morphs: morphsOf(surface), ...(sources.some(({ skeleton }) => skeleton) && { skin: skinOf(surface) }) };
  const mesh = { positions, indices: polygons.indices, faceSizes: polygons.faceSizes, ...pickAttributes(rig, surface.pointCount, points) };
  return { mesh, patches, patchOfVertex: new Float32Array(patchOfVertex), ownVertices: new Uint32Array(ownVertices) };
}

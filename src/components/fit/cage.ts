import type { Geometry } from "@babylonjs/core/Meshes/geometry.js";
import {
  flipTriangles,
  type MeshData,
  pickAttributes,
  pickPoints,
  recoverQuads,
  type SkinWeights,
  tidyFaces,
  type Work,
  workInSlices,
} from "../../kernel/core.js";
import { partsUnder } from "../mesh/meshLayer.js";
import type { Surface } from "../mesh/surface.js";
import { isClockwise } from "./outward.js";
import { morphsOf, skinOf } from "./rigData.js";

/** The faces of one mesh that one material draws. Patches share no vertices, so subdividing keeps them apart. */
export interface Patch {
  source: number;
  materialIndex: number;
  clockwise: boolean;
  /** Its faces come twice, as in a double-sided mesh. The cage has one of each. */
  isDoubled: boolean;
}

/** A surface as polygons in bind space, with its skin and morphs. */
export interface Cage {
  mesh: MeshData;
  skin: SkinWeights | undefined;
  morphs: readonly Float32Array[];
  patches: Patch[];
  patchOfVertex: Float32Array;
  /** The vertex of its own mesh that each vertex stands for. */
  ownVertices: Uint32Array;
}

/** The buffers that are carried through a subdivision as they are: UVs, colours and the application's own. */
export function plainKindsOf(geometry: Geometry): string[] {
  // Without texture storage, Babylon keeps morph data in buffers named like "position0" and "uv_0".
  const isPlain = (kind: string): boolean => !/^(position|normal|tangent)\d*$|^matrices|^(uv2?_|color)\d+$/.test(kind);
  return geometry
    .getVerticesDataKinds()
    .filter((kind) => isPlain(kind) && !geometry.getVertexBuffer(kind)!.getIsInstanced());
}

export function* readCage(surface: Surface, order: number): Work<Cage> {
  const { sources, firstVertices, welded } = surface;
  const patches: Patch[] = [];
  const [patchOfVertex, ownVertices, points, indices]: number[][] = [[], [], [], []];
  for (const [s, { mesh, authored, base, triangles, vertexCount }] of sources.entries()) {
    const clockwise = isClockwise(surface, s);
    const wound = clockwise ? flipTriangles(triangles) : triangles;
    const buffers = plainKindsOf(authored.geometry!).map((kind) => {
      const data = Array.from(authored.geometry!.getVerticesData(kind)!);
      return { data, width: data.length / vertexCount };
    });
    for (const { materialIndex, indexStart, indexCount } of partsUnder(mesh, order)) {
      // Vertices that differ only in their normals are one: the subdivision is smooth, and gets normals of its own.
      const merged = new Map<string, number>();
      const vertexOf = (own: number): number => {
        const point = welded.pointOfVertex[firstVertices[s] + own];
        const key = `${point} ${buffers.map(({ data, width }) => data.slice(width * own, width * own + width))}`;
        if (!merged.has(key)) {
          merged.set(key, points.push(point) - 1);
          ownVertices.push(own);
          patchOfVertex.push(patches.length);
        }
        return merged.get(key)!;
      };
      const corners = wound.subarray(indexStart, indexStart + indexCount);
      const faces = tidyFaces(base, corners, welded.pointOfVertex.subarray(firstVertices[s], firstVertices[s + 1]));
      yield* workInSlices(faces.length, (start, end) => indices.push(...faces.subarray(start, end).map(vertexOf)));
      patches.push({ source: s, materialIndex, clockwise, isDoubled: corners.length === 2 * faces.length });
    }
  }
  const positions = pickPoints(welded.positions, points);
  // Standing in for UVs, each vertex's own index keeps quads from spanning any seam.
  const polygons = recoverQuads({ positions, indices, uvs: new Float32Array(2 * points.length).map((_, i) => i >> 1) });
  yield 1;
  const rig = { morphs: morphsOf(surface), ...(sources.some(({ skeleton }) => skeleton) && { skin: skinOf(surface) }) };
  const { skin, morphs = [] } = pickAttributes(rig, surface.pointCount, points);
  const mesh = { positions, indices: polygons.indices, faceSizes: polygons.faceSizes };
  return {
    mesh,
    skin,
    morphs,
    patches,
    patchOfVertex: new Float32Array(patchOfVertex),
    ownVertices: new Uint32Array(ownVertices),
  };
}

/** The misses of a subdivision, for the surface's own vertices. A cage's vertex keeps its index at every level. */
export function missesOnCage(
  surface: Surface,
  { ownVertices, patches, patchOfVertex }: Cage,
  misses: Uint8Array,
): Uint8Array {
  const {
    firstVertices,
    welded: { pointOfVertex },
  } = surface;
  const ofPoint = new Uint8Array(surface.pointCount);
  ownVertices.forEach((own, vertex) => {
    ofPoint[pointOfVertex[firstVertices[patches[patchOfVertex[vertex]].source] + own]] = misses[vertex];
  });
  return Uint8Array.from(pointOfVertex, (point) => ofPoint[point]);
}

// The clipping search for callers of the kernel: meshes and joint matrices in, regions and new positions out.
import { describe, DrapeError } from "../errors.js";
import { finish } from "../work.js";
import { pickRows } from "../mesh/attributes.js";
import { placesOf } from "../mesh/topology.js";
import { checkOptions, type ParameterTable, withDefaults } from "../parameters.js";
import { type ClippingResult, searchClipping } from "./job.js";
import { type PosedMesh, type WeldedLayer, weldLayers } from "./posedMesh.js";
import type { Region } from "./regions.js";
import { checkClearance, CLIPPING_SETTINGS, type ClippingSettings } from "./settings.js";

export type ClippingSearchOptions = Partial<Pick<ClippingSettings, "clearance" | "maxDepth" | "move">>;

export const CLIPPING_SEARCH_PARAMETERS = {
  clearance: CLIPPING_SETTINGS.clearance,
  maxDepth: CLIPPING_SETTINGS.maxDepth,
  move: CLIPPING_SETTINGS.move,
} as ParameterTable<ClippingSearchOptions>;

/** A connected patch of one layer that comes through another, or is nearer to it than the clearance. */
export interface ClippedRegion {
  /** The index of the layer that `vertices` belong to. */
  layer: number;
  /** The index of the layer that they clip. */
  against: number;
  vertices: Uint32Array;
  /** How far through each vertex gets at its worst; negative if it is only too near. */
  depths: Float32Array;
  /** The greatest of them. */
  depth: number;
  /** In the rest pose. */
  area: number;
  /** The index of the pose in which `depth` is reached. */
  pose: number;
}

export interface FixClippingResult {
  /** Each layer's vertices, before skinning, for when all the layers are worn. */
  positions: Float32Array[];
  /** What clipped before the fix. */
  regions: ClippedRegion[];
  /** What clips after it. */
  remaining: ClippedRegion[];
}

/**
 * Finds where layers come through each other, in any of their poses. List them innermost first. Lengths are in metres.
 * @example
 * const regions = findClipping([{ ...body, skin, poses }, { ...shirt, skin: shirtSkin, poses }]);
 */
export function findClipping(layers: readonly PosedMesh[], options: ClippingSearchOptions = {}): ClippedRegion[] {
  const { welded, found } = search(layers, options, false, "findClipping");
  return regionsOf(found, welded);
}

/**
 * {@link findClipping}, and then moves vertices until the layers keep the clearance. The inputs are not changed.
 * @example
 * const { positions: [bodyPositions, shirtPositions], remaining } = fixClipping([body, shirt], { clearance: 0.002 });
 */
export function fixClipping(layers: readonly PosedMesh[], options: ClippingSearchOptions = {}): FixClippingResult {
  const { welded, found, left, moves } = search(layers, options, true, "fixClipping");
  const positions = welded.map(({ points, pointOfVertex }, i) => {
    const offsets = pickRows(
      totalOf(
        moves.filter(({ layer }) => layer === i),
        points.length,
      ),
      3,
      pointOfVertex,
    );
    return offsets.map((offset, k) => layers[i].positions[k] + offset);
  });
  return { positions, regions: regionsOf(found, welded), remaining: regionsOf(left, welded) };
}

function search(
  layers: readonly PosedMesh[],
  options: ClippingSearchOptions,
  fixing: boolean,
  subject: string,
): ClippingResult & { welded: WeldedLayer[] } {
  if (!Array.isArray(layers) || layers.length < 2) {
    const fault = `layers is ${describe(layers)}. Give two or more meshes, innermost first.`;
    throw new DrapeError("INVALID_ARGUMENT", `${subject}: ${fault}`);
  }
  checkOptions(CLIPPING_SEARCH_PARAMETERS, options, subject);
  const settings = { ...withDefaults(CLIPPING_SEARCH_PARAMETERS, options), hideCovered: false };
  checkClearance(settings, subject);
  const welded = weldLayers(layers, subject);
  const keys = { run: "", layers: welded.map((_, i) => String(i)), morphs: [] };
  return { ...finish(searchClipping({ layers: welded, settings, fixing, keys, earlier: {} })), welded };
}

/** Each point takes the longest of its layer's pushes, and an outward move adds to that. */
function totalOf(moves: ClippingResult["moves"], length: number): Float32Array {
  const total = new Float32Array(length);
  const lengthAt = (vectors: Float32Array, i: number): number => Math.hypot(vectors[i], vectors[i + 1], vectors[i + 2]);
  for (const { offsets } of moves.filter(({ outward }) => !outward)) {
    for (let i = 0; i < length; i += 3) {
      if (lengthAt(offsets, i) > lengthAt(total, i)) total.set(offsets.subarray(i, i + 3), i);
    }
  }
  for (const { offsets } of moves.filter(({ outward }) => outward)) {
    for (let i = 0; i < length; i++) total[i] += offsets[i];
  }
  return total;
}

function regionsOf(regions: Region[], welded: WeldedLayer[]): ClippedRegion[] {
  const twins = welded.map(({ pointOfVertex, points }) => placesOf(pointOfVertex, points.length / 3));
  return regions.map(({ layer, other, points, depths, depth, area, pose }) => {
    const { starts, items } = twins[layer];
    const verticesOfPoint = points.map((point) => Array.from(items.subarray(starts[point], starts[point + 1])));
    return {
      layer,
      against: other,
      vertices: Uint32Array.from(verticesOfPoint.flat()),
      depths: Float32Array.from(verticesOfPoint.flatMap((vertices, i) => vertices.map(() => depths[i]))),
      depth,
      area,
      pose,
    };
  });
}

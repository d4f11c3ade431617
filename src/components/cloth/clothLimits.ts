import { applyPins, checkOnePerVertex, limitPerPoint, type Limits, vertexNormals } from "../../kernel/core.js";
import type { Surface } from "../mesh/surface.js";
import type { ClothBehaviorOptions, Limit } from "./clothOptions.js";
import type { Outfit } from "./outfit.js";
import { resolvePins } from "./pins.js";

/** Hanging free, a vertex may sink this share of its gap towards the body, and this share of its freedom more. */
const SINK_PER_GAP = 0.8;
const SINK_PER_FREEDOM = 0.12;

/**
 * Combines what the options say with what the outfit suggests, at `scale` times the size it was read at.
 * Explicit pins or per-vertex distances replace the suggestion.
 */
export function findLimits(
  surface: Surface, triangles: Uint32Array, outfit: Outfit | undefined, options: ClothBehaviorOptions, subject: string, scale: number,
): Limits {
  const { pins = "auto", maxDistance = "auto", backstop = "auto", colliders = "auto" } = options;
  const { welded } = surface;
  checkOnePerVertex(maxDistance, surface.vertexCount, subject, "maxDistance");
  checkOnePerVertex(backstop, surface.vertexCount, subject, "backstop");
  const pinned = pins === "auto" ? [] : resolvePins(pins, surface, subject);
  const given = (limit: Limit): Float32Array => limitPerPoint(limit === "auto" ? Infinity : limit, welded);
  if (!outfit || pins !== "auto" || typeof maxDistance === "object") {
    return { maxDistance: applyPins(given(maxDistance), pinned, welded), backstop: given(backstop) };
  }
  const factor = maxDistance === "auto" ? scale : maxDistance / outfit.freedom.reduce((a, b) => Math.max(a, b));
  const suggestsBackstop = backstop === "auto" && [colliders].flat().includes("auto");
  return {
    maxDistance: applyPins(outfit.freedom.map((distance) => distance && distance * factor), pinned, welded),
    backstop: suggestsBackstop ? suggestBackstop(outfit, vertexNormals(welded.positions, triangles), scale) : given(backstop),
  };
}

/** Only where the cloth faces away from the body: the rim or inside of a hem or a lining has no use for one. */
function suggestBackstop({ gaps, outward, freedom }: Outfit, normals: Float32Array, scale: number): Float32Array {
  return gaps.map((gap, point) => {
    let agreement = 0;
    for (let i = 3 * point; i < 3 * point + 3; i++) agreement += normals[i] * outward[i];
    return agreement > 0.5 ? scale * (SINK_PER_GAP * gap + SINK_PER_FREEDOM * freedom[point]) : Infinity;
  });
}

import { applyPins, checkOnePerVertex, limitPerPoint, type Limits, vertexNormals } from "../../kernel/core.js";
import type { Surface } from "../mesh/surface.js";
import type { ClothBehaviorOptions } from "./clothOptions.js";
import type { Outfit } from "./outfit.js";
import { resolvePins } from "./pins.js";

/** Combines what the options say with what the outfit suggests. Explicit pins or per-vertex distances replace the suggestion. */
export function findLimits(surface: Surface, triangles: Uint32Array, outfit: Outfit | undefined, options: ClothBehaviorOptions, subject: string): Limits {
  const { pins = "auto", maxDistance = "auto", backstop = "auto" } = options;
  const { welded } = surface;
  checkOnePerVertex(maxDistance, surface.vertexCount, subject, "maxDistance");
  checkOnePerVertex(backstop, surface.vertexCount, subject, "backstop");
  const pinned = pins === "auto" ? [] : resolvePins(pins, surface, subject);
  const suggested = pins === "auto" && typeof maxDistance !== "object" ? outfit : undefined;
  const tethers = suggested ? scaled(suggested.freedom, maxDistance as "auto" | number) : limitPerPoint(maxDistance === "auto" ? Infinity : maxDistance, welded);
  const hasBody = suggested && (options.colliders ?? "auto") === "auto";
  return {
    maxDistance: applyPins(tethers, pinned, welded),
    backstop: backstop === "auto" && hasBody ? suggestBackstop(suggested, vertexNormals(welded.positions, triangles)) : limitPerPoint(backstop === "auto" ? Infinity : backstop, welded),
  };
}

function scaled(freedom: Float32Array, largest: "auto" | number): Float32Array {
  if (largest === "auto") return freedom;
  const factor = largest / freedom.reduce((a, b) => Math.max(a, b));
  return freedom.map((distance) => distance && distance * factor);
}

function suggestBackstop({ gaps, outward, freedom }: Outfit, normals: Float32Array): Float32Array {
  return gaps.map((gap, point) => {
    const agreement = normals[3 * point] * outward[3 * point] + normals[3 * point + 1] * outward[3 * point + 1] + normals[3 * point + 2] * outward[3 * point + 2];
    return agreement > 0 ? gap + freedom[point] : Infinity;
  });
}

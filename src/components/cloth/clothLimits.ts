import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import { applyPins, checkOnePerVertex, dotWith, type Limits, vertexNormals } from "../../kernel/core.js";
import type { Surface } from "../mesh/surface.js";
import type { ClothBehaviorOptions, Limit } from "./clothOptions.js";
import { NOMINAL_HEIGHT } from "./clothSettings.js";
import { drawnValues, ownVertexCountOf } from "./coarseCloth.js";
import type { Outfit } from "./outfit.js";
import { resolvePins } from "./pins.js";

/** Hanging free, a vertex may sink this share of its gap towards the body, and this share of its max distance more. */
const SINK_PER_GAP = 0.8;
const SINK_PER_DISTANCE = 0.12;
/** The anim drive on a person, in Hz. It follows the figure's size as a pendulum does. */
const ANIM_DRIVE = 1;

/** One Behavior's part in a garment. Its options count the vertices of its own meshes. */
export interface Share {
  meshes: AbstractMesh[];
  options: Required<ClothBehaviorOptions>;
  subject: string;
  /** While any share is paused, no time passes for the cloth, and it is carried along by its pose. */
  paused: boolean;
}

export const isExplicit = ({ pins, maxDistance }: ClothBehaviorOptions): boolean =>
  pins !== "auto" || typeof maxDistance === "object";

/** The surface's number for each vertex of these meshes, in order. */
export function verticesOf(meshes: readonly AbstractMesh[], { sources, firstVertices }: Surface): Uint32Array {
  const places = meshes.map((mesh) => sources.findIndex((source) => source.mesh === mesh));
  const vertices = new Uint32Array(places.reduce((sum, s) => sum + sources[s].vertexCount, 0));
  let count = 0;
  for (const s of places)
    for (let vertex = firstVertices[s]; vertex < firstVertices[s + 1]; vertex++) vertices[count++] = vertex;
  return vertices;
}

/**
 * Combines what the options say with what the outfit suggests, at `scale` times the size that it was read at. Explicit
 * pins or per-vertex values replace the suggestion on their own Behavior's meshes. At a seam the tightest counts.
 */
export function findLimits(
  surface: Surface,
  triangles: Uint32Array,
  outfit: Outfit | undefined,
  options: Required<ClothBehaviorOptions>,
  shares: readonly Share[],
  scale: number,
): Limits {
  const { welded, pointCount } = surface;
  const normals = vertexNormals(welded.positions, triangles);
  const automatic = suggestLimits(normals, outfit, options, scale);
  const pinned: number[] = [];
  const given = shares.map(({ meshes, options: asGiven, subject }) => {
    const [vertices, own] = [verticesOf(meshes, surface), { ...asGiven }];
    for (const name of ["maxDistance", "backstop", "animDrive"] as const) {
      const limit = own[name];
      if (typeof limit !== "object" || limit.length === vertices.length) continue;
      checkOnePerVertex(limit, ownVertexCountOf(meshes), subject, name);
      own[name] = drawnValues(limit, meshes, name === "animDrive");
    }
    if (own.pins !== "auto")
      for (const pin of Array.from(resolvePins(own.pins, surface, meshes, subject))) pinned.push(vertices[pin]);
    return { vertices, own };
  });
  const combine = (name: keyof typeof automatic, pick: typeof Math.min, replaces: boolean): Float32Array => {
    const values = new Float32Array(pointCount).fill(NaN);
    for (const { vertices, own } of given) {
      const limit: Limit = own[name];
      if (typeof limit !== "object" && !(replaces && isExplicit(own))) continue;
      vertices.forEach((vertex, i) => {
        const [point, value] = [
          welded.pointOfVertex[vertex],
          typeof limit === "object" ? limit[i] : limit === "auto" ? Infinity : limit,
        ];
        values[point] = Number.isNaN(values[point]) ? value : pick(values[point], value);
      });
    }
    return values.map((value, point) => (Number.isNaN(value) ? automatic[name][point] : value));
  };
  const [maxDistance, backstop] = [combine("maxDistance", Math.min, true), combine("backstop", Math.min, true)];
  const animDrive = combine("animDrive", Math.max, false);
  for (const point of outfit?.seams ?? []) maxDistance[point] = 0;
  animDrive.forEach((frequency, point) => frequency === Infinity && (maxDistance[point] = 0));
  return {
    maxDistance: applyPins(maxDistance, pinned, welded),
    backstop,
    animDrive,
    slopes: slopesOf(normals, outfit),
    droops: options.backstop === "auto",
  };
}

export const slopesOf = (
  normals: Float32Array,
  outfit: Outfit | undefined,
  up = outfit?.up ?? ([0, 1, 0] as const),
): Float32Array => new Float32Array(normals.length / 3).map((_, point) => dotWith(normals, point, up));

/** For the vertices that no Behavior has values of its own for. */
function suggestLimits(
  normals: Float32Array,
  outfit: Outfit | undefined,
  { maxDistance, backstop, animDrive, colliders }: Required<ClothBehaviorOptions>,
  scale: number,
): Required<Omit<Limits, "slopes" | "droops">> {
  const even = (limit: Limit, otherwise: number): Float32Array =>
    new Float32Array(normals.length / 3).fill(typeof limit === "number" ? limit : otherwise);
  if (!outfit)
    return {
      maxDistance: even(maxDistance, Infinity),
      backstop: even(backstop, Infinity),
      animDrive: even(animDrive, 0),
    };
  const factor =
    typeof maxDistance === "number" ? maxDistance / outfit.maxDistance.reduce((a, b) => Math.max(a, b)) : scale;
  const suggestsBackstop = typeof backstop !== "number" && [colliders].flat().includes("auto");
  return {
    maxDistance: outfit.maxDistance.map((distance) => distance && distance * factor),
    backstop: suggestsBackstop ? suggestBackstop(outfit, normals, scale) : even(backstop, Infinity),
    // A skinned sheet with no body in it, such as a flag on a rig, has no silhouette to keep.
    animDrive: even(
      animDrive,
      outfit.avatar.anatomy.capsules.length === 0
        ? 0
        : ANIM_DRIVE * Math.sqrt(NOMINAL_HEIGHT / (scale * outfit.stature)),
    ),
  };
}

/** Only where the cloth faces away from the body: the rim or inside of a hem or a lining has no use for one. */
function suggestBackstop({ gaps, outward, maxDistance }: Outfit, normals: Float32Array, scale: number): Float32Array {
  return gaps.map((gap, point) => {
    let agreement = 0;
    for (let i = 3 * point; i < 3 * point + 3; i++) agreement += normals[i] * outward[i];
    return agreement > 0.5 ? scale * (SINK_PER_GAP * gap + SINK_PER_DISTANCE * maxDistance[point]) : Infinity;
  });
}

// What far cloth needs to know of a garment. Copies of the garment share it.
import {
  addScaled,
  normalized,
  chooseFarProxy,
  countUp,
  dotWith,
  vec3At,
  type FarProxy,
  type Limits,
  OffsetBlend,
  pickPoints,
  pickRows,
  vertexNormals,
} from "../../kernel/core.js";
import { scaleOf } from "../avatar/anatomy.js";
import { compose, invert, transformDirection } from "../scene/affine.js";
import { slopesOf } from "./clothLimits.js";
import type { ClothPlan, Garment } from "./garment.js";
import type { Simulation } from "./simulation.js";

/** The edge length, in statures. */
const EDGE = 0.05;
const MOST_PARTICLES = 64;
/** Skinning may close a gap of this many statures. Of what a gap has more than that, a vertex may sink by this share. */
const CLOSED_GAP = 0.025;
const SINK_PER_GAP = 0.4;

export interface FarPlan {
  proxy: FarProxy;
  /** Per particle: the garment's point that it stands on, the way out in that point's own space, and the upward part of that. */
  points: Uint32Array;
  outward: Float32Array;
  slopes: Float32Array;
  /** Per point of the garment, in bind space. */
  sinks: Float32Array;
  /** For each mesh. */
  blends: OffsetBlend[];
  /** How many far cloths hold it. The last one releases the blends. */
  users: number;
  /** What it was made for. */
  limits: Limits;
}

/** By the garment's kin. */
const plans = new WeakMap<object, FarPlan>();

/** Copies are read in different places, and so round differently. */
const areAlike = (one: Float32Array, other: Float32Array): boolean =>
  one.every((limit, i) => limit === other[i] || Math.abs(limit / other[i] - 1) < 1e-3);

/** Its proxy is made from the mesh that the `full` cloth simulates. `scale` is the size that the limits are for. */
export function planFar(garment: Garment, { limits, proxy }: ClothPlan, full: Simulation, scale: number): FarPlan {
  const { kin, stature, gaps, outward } = garment.outfit!;
  const known = plans.get(kin);
  if (
    known &&
    areAlike(known.limits.maxDistance, limits.maxDistance) &&
    areAlike(known.limits.backstop, limits.backstop)
  )
    return known;

  const { welded, bindMatrices, firstVertices, sourceOfPoint } = garment.surface;
  const mesh = proxy?.mesh ?? { positions: welded.positions, indices: garment.triangles };
  const far = chooseFarProxy(mesh.positions, mesh.indices, full.limits.maxDistance, EDGE * stature, MOST_PARTICLES);
  const points = Uint32Array.from(far.used, (particle) => full.proxy?.pointOfParticle[particle] ?? particle);
  const sinks = gaps.map((gap, point) =>
    Math.min(SINK_PER_GAP * Math.max(0, gap - CLOSED_GAP * stature), limits.backstop[point] / scale),
  );
  const toOwn = bindMatrices.map((matrix) => invert(matrix));
  const inOwnSpace = (directions: Float32Array, chosen: Uint32Array, source?: number): Float32Array => {
    const out = directions.slice();
    chosen.forEach((point, i) =>
      transformDirection(toOwn[source ?? sourceOfPoint[point]], directions, 3 * i, out, 3 * i),
    );
    return out;
  };
  // Between the legs, the way out of one leads into the other. So particles lift along the cloth's own normal.
  const normals = vertexNormals(far.positions, far.indices);
  points.forEach((point, i) => {
    const lean = dotWith(outward, point, vec3At(normals, i));
    normals.set(normalized(addScaled(vec3At(outward, point), vec3At(normals, i), 10 * lean)), 3 * i);
  });
  const slopes = slopesOf(normals, garment.outfit);
  const blends = toOwn.map((matrix, s) => {
    const own = welded.pointOfVertex.subarray(firstVertices[s], firstVertices[s + 1]);
    const vertices = countUp(own.length).filter((vertex) => limits.maxDistance[own[vertex]] > 0);
    const chosen = vertices.map((vertex) => own[vertex]);
    const followers = {
      vertices,
      positions: pickPoints(welded.positions, chosen),
      maxDistance: pickRows(limits.maxDistance, 1, chosen),
      outward: inOwnSpace(pickPoints(outward, chosen), chosen, s),
      backstop: pickRows(sinks, 1, chosen).map((sink) => sink * scaleOf(matrix)),
    };
    const turns = bindMatrices.flatMap((from) => [...compose(from, matrix)]);
    return new OffsetBlend(far, pickRows(limits.maxDistance, 1, points), followers, turns);
  });
  const plan = { proxy: far, points, outward: inOwnSpace(normals, points), slopes, sinks, blends, users: 0, limits };
  plans.set(kin, plan);
  return plan;
}

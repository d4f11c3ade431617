import {
  chooseProxy,
  compact,
  DrapeError,
  type Limits,
  MAX_CLOTH_VERTICES,
  TriangleTree,
  type MeshData,
  SurfaceDeform,
  windAlike,
} from "../../kernel/core.js";
import { compose, invert, transformPoint } from "../affine.js";
import { meshesOf } from "../mesh/findMeshes.js";
import { Surface } from "../mesh/surface.js";
import type { ClothBehaviorOptions } from "./clothOptions.js";
import { NOMINAL_HEIGHT } from "./clothSettings.js";
import type { Outfit } from "./outfit.js";

/** The automatic proxy's edge length on a figure of the nominal height, in metres. */
const PROXY_EDGE = 0.027;
const MOST_PARTICLES = 1000;
/** A drawn point may get this many times as far from its nearest particle as it was at rest. */
const LEASH = 1.3;
/** The drawn mesh changes over from its skinning to the proxy while its freedom grows to this many proxy edges. */
const CHANGE_OVER = 0.6;
/** The proxy keeps its distance from the body for all but this share of what rides under it. */
const INSET_OUTLIERS = 0.1;

/** A proxy mesh in the garment's bind space. */
export interface ProxyPlan {
  mesh: MeshData & { indices: Uint32Array };
  /** For a proxy made of the garment's own points: which they are, and which others belong to pieces that ride. */
  own?: { points: number[]; rides: Uint8Array };
  edge: number;
}

/** What to simulate in place of the drawn mesh, if anything. Refuses a bad `proxy` option. */
export function planProxy(
  surface: Surface,
  triangles: Uint32Array,
  limits: Limits,
  outfit: Outfit | undefined,
  { proxy = "auto" }: ClothBehaviorOptions,
  subject: string,
): ProxyPlan | undefined {
  if (proxy === false || (proxy === "auto" && !outfit)) return undefined;
  const { positions: points } = surface.welded;
  const edge = typeof proxy === "number" ? proxy : (PROXY_EDGE * (outfit?.height ?? NOMINAL_HEIGHT)) / NOMINAL_HEIGHT;
  if (typeof proxy === "object") {
    const meshes = meshesOf(proxy, subject);
    if (surface.sources.some(({ mesh }) => meshes.includes(mesh))) {
      throw new DrapeError("INVALID_OPTION", `${subject}: it cannot be its own proxy. Give another mesh, or proxy: false.`);
    }
    // The cloth may have moved since it was read, so the two are read together.
    const now = new Surface(
      surface.sources.map(({ mesh }) => mesh),
      subject,
      MAX_CLOTH_VERTICES,
    );
    const { welded } = new Surface(meshes, subject, MAX_CLOTH_VERTICES, now.anchor);
    const { positions, indices } = compact(
      rebase(welded.positions, now, surface),
      windAlike(welded.triangles, welded.positions.length / 3),
    );
    return { mesh: { positions, indices }, edge };
  }
  const choice = chooseProxy(
    { points, triangles, maxDistance: limits.maxDistance, outward: outfit?.outward },
    edge,
    proxy === "auto" ? MOST_PARTICLES : Infinity,
  );
  if (!choice) return undefined;
  const { used, positions, indices } = compact(points, choice.triangles);
  return { mesh: { positions, indices }, own: { points: used, rides: choice.rides }, edge };
}

/** Takes points from one reading's bind space to another's. */
function rebase(points: Float32Array, from: Surface, to: Surface): Float32Array {
  const matrix = compose(invert(from.bindMatrices[0]), to.bindMatrices[0]);
  const world = Float64Array.from(points, (value, i) => value + from.anchor[i % 3]);
  const out = new Float32Array(points.length);
  for (let i = 0; i < out.length; i += 3) transformPoint(matrix, world, i, out, i, to.anchor);
  return out;
}

/** For each query, the nearest corner of the nearest face. */
function nearestPoints(mesh: MeshData, queries: Float32Array): { nearest: Uint32Array; closest: Float32Array } {
  const tree = new TriangleTree(mesh);
  const { triangles, barycentrics: b, points } = tree.closestPoints(queries);
  tree.dispose();
  const heaviest = (i: number): number =>
    b[3 * i] >= Math.max(b[3 * i + 1], b[3 * i + 2]) ? 0 : b[3 * i + 1] >= b[3 * i + 2] ? 1 : 2;
  return { nearest: Uint32Array.from(triangles, (triangle, i) => tree.triangles[3 * triangle + heaviest(i)]), closest: points };
}

/** Carries poses and limits from the drawn mesh to its proxy, and the simulated shape back. */
export class ClothProxy {
  readonly mesh: ProxyPlan["mesh"];
  /** For each drawn point, the nearest point of the proxy. */
  readonly particleOfPoint: Uint32Array;
  /** How far the drawn mesh reaches under the proxy, towards the body. */
  readonly inset: number;
  private readonly plan: ProxyPlan;
  private readonly pointOfParticle: ArrayLike<number>;
  private readonly toDrawn: SurfaceDeform;
  private readonly toProxy: SurfaceDeform | undefined;
  private readonly weights: Float32Array;
  private readonly leashes: Float32Array;
  private readonly particles: Float32Array;
  private readonly points: Float32Array;

  constructor(plan: ProxyPlan, drawn: MeshData, outfit: Outfit | undefined) {
    const { mesh, own } = (this.plan = plan);
    const { nearest, closest } = nearestPoints(mesh, drawn.positions);
    this.mesh = mesh;
    this.particleOfPoint = nearest;
    this.pointOfParticle = own?.points ?? nearestPoints(drawn, mesh.positions).nearest;
    this.toDrawn = new SurfaceDeform(drawn, mesh);
    this.toProxy = own ? undefined : new SurfaceDeform(mesh, drawn);
    this.weights = new Float32Array(nearest.length);
    this.leashes = Float32Array.from(
      nearest,
      (particle, point) =>
        LEASH * Math.hypot(...[0, 1, 2].map((k) => drawn.positions[3 * point + k] - mesh.positions[3 * particle + k])),
    );
    this.particles = new Float32Array(mesh.positions.length);
    this.points = new Float32Array(drawn.positions.length);
    const depthOf = (point: number): number =>
      [0, 1, 2].reduce(
        (sum, k) => sum + (closest[3 * point + k] - drawn.positions[3 * point + k]) * outfit!.outward[3 * point + k],
        0,
      );
    const depths = Float32Array.from(
      Array.from(nearest.keys()).filter((point) => outfit && outfit.freedom[point] > 0),
      depthOf,
    ).sort();
    this.inset = Math.min(plan.edge / 2, Math.max(0, depths[Math.floor((1 - INSET_OUTLIERS) * depths.length)] ?? 0));
  }

  /** The proxy's limits for the drawn mesh's. A rider's own count only if they are `explicit`. */
  takeLimits({ maxDistance, backstop }: Limits, explicit: boolean, scale: number): Limits {
    const { pointOfParticle, particleOfPoint, plan } = this;
    const limits = {
      maxDistance: Float32Array.from(pointOfParticle, (point) => maxDistance[point]),
      backstop: Float32Array.from(pointOfParticle, (point) => backstop[point]),
    };
    particleOfPoint.forEach((particle, point) => {
      const rides = !plan.own || plan.own.rides[point] === 1;
      if (explicit && rides && maxDistance[point] === 0) limits.maxDistance[particle] = 0;
      const freedom = rides && !explicit ? limits.maxDistance[particle] : maxDistance[point];
      this.weights[point] = Math.min(1, freedom / (CHANGE_OVER * plan.edge * scale));
    });
    return limits;
  }

  /** The proxy's shape for a shape of the drawn mesh. The result is overwritten by the next call. */
  gather(points: Float32Array, scale: number): Float32Array {
    const { particles, pointOfParticle, toProxy } = this;
    if (toProxy) return evaluateScaled(toProxy, points, this.points, particles, scale);
    for (let i = 0; i < particles.length; i++) particles[i] = points[3 * pointOfParticle[(i / 3) | 0] + (i % 3)];
    return particles;
  }

  /** Writes the drawn mesh's shape: `skinned` where it is carried, and following `particles` where it hangs. */
  spread(particles: Float32Array, skinned: Float32Array, out: Float32Array, scale: number): void {
    const { weights, leashes, particleOfPoint } = this;
    evaluateScaled(this.toDrawn, particles, this.particles, out, scale);
    for (let point = 0, i = 0; point < weights.length; point++, i += 3) {
      // Past the proxy's border a binding extrapolates, and a face that folds there would throw out a spike.
      const near = 3 * particleOfPoint[point];
      const squared =
        (out[i] - particles[near]) ** 2 + (out[i + 1] - particles[near + 1]) ** 2 + (out[i + 2] - particles[near + 2]) ** 2;
      const leash = leashes[point] * scale;
      const share = Math.min(1, Math.sqrt((leash * leash + 1e-20) / (squared + 1e-20)));
      for (let k = 0; k < 3; k++) {
        const followed = particles[near + k] + share * (out[i + k] - particles[near + k]);
        out[i + k] = skinned[i + k] + weights[point] * (followed - skinned[i + k]);
      }
    }
  }

  dispose(): void {
    this.toDrawn.dispose();
    this.toProxy?.dispose();
  }
}

/** A binding's heights are fixed lengths, so it is evaluated at the size it was made at. A negative `scale` is a mirror. */
function evaluateScaled(
  deform: SurfaceDeform,
  target: Float32Array,
  scratch: Float32Array,
  out: Float32Array,
  scale: number,
): Float32Array {
  if (scale === 1) return deform.evaluate(target, out);
  for (let i = 0; i < target.length; i++) scratch[i] = target[i] / scale;
  deform.evaluate(scratch, out);
  for (let i = 0; i < out.length; i++) out[i] *= scale;
  return out;
}

import {
  bindSurface, BoundSurface, finishWork, type Limits, TriangleTree, type MeshData, type SurfaceBinding, SurfaceDeform,
} from "../../kernel/core.js";
import type { Outfit } from "./outfit.js";
import type { ProxyPlan } from "./proxyPlan.js";

/** A drawn point may get this many times as far from its nearest particle as it was at rest. */
const LEASH = 1.3;
/** The drawn mesh changes over from its skinning to the proxy while its freedom grows to this many proxy edges. */
const CHANGE_OVER = 0.6;
/** The proxy keeps its distance from the body for all but this share of what rides under it. */
const INSET_OUTLIERS = 0.1;

/** Drawn points keep this many proxy edges clear of a collider. */
const CLEARANCE = 0.15;

/** How the drawn mesh rides on a proxy. None of it depends on which way the garment faces. */
interface Seat {
  binding: SurfaceBinding;
  /** For each drawn point, the nearest point of the proxy, and the farthest that it may get from that. */
  nearest: Uint32Array;
  leashes: Float32Array;
  inset: number;
}

/** By the proxy's faces, which copies of a garment share. */
const seats = new WeakMap<Uint32Array, Seat>();

/** For each query, the nearest corner of the nearest face. */
function nearestPoints(mesh: MeshData, queries: Float32Array): { nearest: Uint32Array; closest: Float32Array } {
  const tree = new TriangleTree(mesh);
  const { triangles, barycentrics: b, points } = tree.closestPoints(queries);
  tree.dispose();
  const heaviest = (i: number): number =>
    b[3 * i] >= Math.max(b[3 * i + 1], b[3 * i + 2]) ? 0 : b[3 * i + 1] >= b[3 * i + 2] ? 1 : 2;
  return { nearest: new Uint32Array(triangles).map((triangle, i) => tree.triangles[3 * triangle + heaviest(i)]), closest: points };
}

function seatOn({ mesh, edge }: ProxyPlan, drawn: MeshData, outfit: Outfit | undefined): Seat {
  const { nearest, closest } = nearestPoints(mesh, drawn.positions);
  const leashes = new Float32Array(nearest.length);
  const depths: number[] = [];
  for (let point = 0; point < nearest.length; point++) {
    let squared = 0;
    let depth = 0;
    for (let k = 0, i = 3 * point; k < 3; k++, i++) {
      squared += (drawn.positions[i] - mesh.positions[3 * nearest[point] + k]) ** 2;
      depth += (closest[i] - drawn.positions[i]) * (outfit?.outward[i] ?? 0);
    }
    leashes[point] = LEASH * Math.sqrt(squared);
    if (outfit && outfit.freedom[point] > 0) depths.push(depth);
  }
  const inset = new Float32Array(depths).sort()[Math.floor((1 - INSET_OUTLIERS) * depths.length)] ?? 0;
  return { binding: finishWork(bindSurface(drawn, mesh)), nearest, leashes, inset: Math.min(edge / 2, Math.max(0, inset)) };
}

/** Carries poses and limits from the drawn mesh to its proxy, and the simulated shape back. */
export class ClothProxy {
  readonly mesh: ProxyPlan["mesh"];
  /** For each drawn point, the nearest point of the proxy. */
  readonly particleOfPoint: Uint32Array;
  /** How far the drawn mesh reaches under the proxy, towards the body. */
  readonly inset: number;
  private readonly plan: ProxyPlan;
  private readonly pointOfParticle: Uint32Array;
  private readonly toDrawn: BoundSurface;
  private readonly toProxy: BoundSurface | undefined;
  private readonly weights: Float32Array;
  private readonly leashes: Float32Array;
  private readonly particles: Float32Array;
  private readonly points: Float32Array;

  constructor(plan: ProxyPlan, drawn: MeshData, outfit: Outfit | undefined) {
    const { mesh, own } = (this.plan = plan);
    const seat = seats.get(mesh.indices) ?? seatOn(plan, drawn, outfit);
    seats.set(mesh.indices, seat);
    this.mesh = mesh;
    this.particleOfPoint = seat.nearest;
    this.leashes = seat.leashes;
    this.inset = seat.inset;
    this.pointOfParticle = own ? Uint32Array.from(own.points) : nearestPoints(drawn, mesh.positions).nearest;
    this.toDrawn = new BoundSurface(seat.binding);
    this.toProxy = own ? undefined : new SurfaceDeform(mesh, drawn);
    this.weights = new Float32Array(seat.nearest.length);
    this.particles = new Float32Array(mesh.positions.length);
    this.points = new Float32Array(own ? 0 : drawn.positions.length);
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
    for (let i = 0; i < pointOfParticle.length; i++) for (let k = 0; k < 3; k++) particles[3 * i + k] = points[3 * pointOfParticle[i] + k];
    return particles;
  }

  /**
   * Writes the drawn mesh's shape: `skinned` where it is carried, and following `particles` where it hangs. A lining, or a
   * hem that reaches past the proxy, is kept out of the surface that its particle is near, as given by `contacts`.
   */
  spread(particles: Float32Array, contacts: Float32Array, skinned: Float32Array, out: Float32Array, scale: number): void {
    const { weights, leashes, particleOfPoint } = this;
    const clearance = CLEARANCE * this.plan.edge * Math.abs(scale);
    evaluateScaled(this.toDrawn, particles, this.particles, out, scale);
    for (let point = 0, i = 0; point < weights.length; point++, i += 3) {
      const near = 3 * particleOfPoint[point];
      const plane = 4 * particleOfPoint[point];
      let x = out[i] - particles[near];
      let y = out[i + 1] - particles[near + 1];
      let z = out[i + 2] - particles[near + 2];
      // Past the proxy's border a binding extrapolates, and a face that folds there would throw out a spike.
      const squared = x * x + y * y + z * z;
      const leash = leashes[point] * scale;
      const share = squared > leash * leash ? Math.sqrt((leash * leash) / squared) : 1;
      const weight = weights[point];
      x = skinned[i] + weight * (particles[near] + share * x - skinned[i]);
      y = skinned[i + 1] + weight * (particles[near + 1] + share * y - skinned[i + 1]);
      z = skinned[i + 2] + weight * (particles[near + 2] + share * z - skinned[i + 2]);
      const rise = (x - particles[near]) * contacts[plane] + (y - particles[near + 1]) * contacts[plane + 1] + (z - particles[near + 2]) * contacts[plane + 2];
      const depth = Math.min(clearance - contacts[plane + 3], 0) - rise;
      const push = depth > 0 && weight > 0 ? depth * Math.min(1, 4 * weight) : 0;
      out[i] = x + push * contacts[plane];
      out[i + 1] = y + push * contacts[plane + 1];
      out[i + 2] = z + push * contacts[plane + 2];
    }
  }

  dispose(): void {
    this.toDrawn.dispose();
    this.toProxy?.dispose();
  }
}

/** A binding's heights are fixed lengths, so it is evaluated at the size it was made at. A negative `scale` is a mirror. */
function evaluateScaled(deform: BoundSurface, target: Float32Array, scratch: Float32Array, out: Float32Array, scale: number): Float32Array {
  if (scale === 1) return deform.evaluate(target, out);
  for (let i = 0; i < target.length; i++) scratch[i] = target[i] / scale;
  deform.evaluate(scratch, out);
  for (let i = 0; i < out.length; i++) out[i] *= scale;
  return out;
}

import {
  bindSurface, BoundSurface, distanceBetween, edgesOf, finishWork, type Limits, type MeshData, nearestCorners, piecesOf, placesOf,
  type Ride, Riders, type SurfaceBinding, SurfaceDeform,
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
interface Seat extends Ride {
  binding: SurfaceBinding;
  inset: number;
}

/** By the proxy's faces, which copies of a garment share. */
const seats = new WeakMap<Uint32Array, Seat>();

/** For each point of a riding piece no wider than a proxy's edge, such as a button: that piece's first point. */
function leadersOf({ own, edge }: ProxyPlan, points: Float32Array, ends: Uint32Array): Map<number, number> {
  const { count, pieceOfPoint } = piecesOf(ends, points.length / 3);
  const { starts, items } = placesOf(pieceOfPoint, count);
  const leaders = new Map<number, number>();
  for (let piece = 0; piece < count; piece++) {
    const members = items.subarray(starts[piece], starts[piece + 1]);
    if (members.some((point) => own?.rides[point] === 0 || distanceBetween(points, point, members[0]) > edge)) continue;
    for (const point of members) leaders.set(point, members[0]);
  }
  return leaders;
}

function seatOn(plan: ProxyPlan, drawn: MeshData, outfit: Outfit | undefined): Seat {
  const { mesh, edge } = plan;
  const { nearest, closest } = nearestCorners(mesh, drawn.positions);
  const { ends } = edgesOf(drawn.indices, nearest.length);
  const leaders = leadersOf(plan, drawn.positions, ends);
  for (const [point, leader] of leaders) nearest[point] = nearest[leader];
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
  return { binding: finishWork(bindSurface(drawn, mesh, {}, leaders)), nearest, leashes, ends, inset: Math.min(edge / 2, Math.max(0, inset)) };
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
  private readonly riders: Riders;
  private readonly particles: Float32Array;
  private readonly points: Float32Array;

  constructor(plan: ProxyPlan, drawn: MeshData, outfit: Outfit | undefined) {
    const { mesh, own } = (this.plan = plan);
    const seat = seats.get(mesh.indices) ?? seatOn(plan, drawn, outfit);
    seats.set(mesh.indices, seat);
    this.mesh = mesh;
    this.particleOfPoint = seat.nearest;
    this.inset = seat.inset;
    this.pointOfParticle = own ? Uint32Array.from(own.points) : nearestCorners(drawn, mesh.positions).nearest;
    this.toDrawn = new BoundSurface(seat.binding);
    this.toProxy = own ? undefined : new SurfaceDeform(mesh, drawn);
    this.riders = new Riders(seat, drawn.positions, mesh.positions.length / 3, CLEARANCE * plan.edge);
    this.particles = new Float32Array(mesh.positions.length);
    this.points = new Float32Array(own ? 0 : drawn.positions.length);
  }

  /** The proxy's limits for the drawn mesh's. A rider's own count only if they are `explicit`. */
  takeLimits({ maxDistance, backstop }: Limits, explicit: boolean, scale: number): Limits {
    const { pointOfParticle, particleOfPoint, plan } = this;
    const limitsOf = (values: Float32Array): Float32Array =>
      Float32Array.from(pointOfParticle, (point) => values[explicit ? point : (plan.own?.hangers.get(point) ?? point)]);
    const limits = { maxDistance: limitsOf(maxDistance), backstop: limitsOf(backstop) };
    const weights = new Float32Array(particleOfPoint.length);
    particleOfPoint.forEach((particle, point) => {
      const rides = !plan.own || plan.own.rides[point] === 1;
      if (explicit && rides && maxDistance[point] === 0) limits.maxDistance[particle] = 0;
      const freedom = rides && !explicit ? limits.maxDistance[particle] : maxDistance[point];
      weights[point] = Math.min(1, freedom / (CHANGE_OVER * plan.edge * scale));
    });
    this.riders.setWeights(weights);
    return limits;
  }

  /** Takes the drawn mesh's new rest shape, which it borrows, and returns the proxy's as `gather` does. */
  takeRest(points: Float32Array, scale: number): Float32Array {
    this.riders.setRest(points);
    return this.gather(points, scale);
  }

  /** The proxy's shape for a shape of the drawn mesh. The result is overwritten by the next call. */
  gather(points: Float32Array, scale: number): Float32Array {
    const { particles, pointOfParticle, toProxy } = this;
    if (toProxy) return evaluateScaled(toProxy, points, this.points, particles, scale);
    for (let i = 0; i < pointOfParticle.length; i++) for (let k = 0; k < 3; k++) particles[3 * i + k] = points[3 * pointOfParticle[i] + k];
    return particles;
  }

  /** Writes the drawn mesh's shape: `skinned` where it is carried, and following `particles` where it hangs. */
  spread(particles: Float32Array, contacts: Float32Array, skinned: Float32Array, out: Float32Array, scale: number): void {
    evaluateScaled(this.toDrawn, particles, this.particles, out, scale);
    this.riders.place(particles, contacts, skinned, out, scale);
  }

  dispose(): void {
    this.riders.dispose();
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

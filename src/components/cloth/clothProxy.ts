import {
  bindSurface,
  BoundSurface,
  compact,
  distanceBetween,
  edgesOf,
  finishWork,
  type Limits,
  nearestCorners,
  pickPoints,
  piecesOf,
  placesOf,
  type ProxyAttachment,
  ProxyDeformer,
  type SurfaceBinding,
  SurfaceDeform,
  vertexNormals,
  type Work,
} from "../../kernel/core.js";
import { slopesOf } from "./clothLimits.js";
import type { Outfit } from "./outfit.js";
import type { ProxyPlan } from "./proxyPlan.js";

/** A drawn point may get this many times as far from its nearest particle as it was at rest. */
const LEASH = 1.3;
/** The drawn mesh changes over from its skinning to the proxy while its max distance grows to this many proxy edges. */
const CHANGE_OVER = 0.6;
/** The proxy keeps its distance from the body for all but this share of what is attached under it. */
const INSET_OUTLIERS = 0.1;

/** Drawn points keep this many proxy edges clear of a collider. */
const CLEARANCE = 0.15;

/** How the drawn mesh is attached to a proxy. None of it depends on which way the garment faces. */
interface ProxyBinding extends ProxyAttachment {
  binding: SurfaceBinding;
  inset: number;
}

type Drawn = ProxyPlan["mesh"];

/** The part of the drawn mesh that a proxy may move, on its own points. */
type Moved = ReturnType<typeof compact>;

/** By the proxy's faces, which copies of a garment share. */
const bindings = new WeakMap<Uint32Array, ProxyBinding>();

/** For each point of an attached piece no wider than a proxy's edge, such as a button: that piece's first point. */
function leadersOf(
  { own, edge }: ProxyPlan,
  { used, positions: points }: Moved,
  ends: Uint32Array,
): Map<number, number> {
  const { count, pieceOfPoint } = piecesOf(ends, points.length / 3);
  const { starts, items } = placesOf(pieceOfPoint, count);
  const leaders = new Map<number, number>();
  for (let piece = 0; piece < count; piece++) {
    const members = items.subarray(starts[piece], starts[piece + 1]);
    if (
      members.some((point) => own?.isAttached[used[point]] === 0 || distanceBetween(points, point, members[0]) > edge)
    )
      continue;
    for (const point of members) leaders.set(point, members[0]);
  }
  return leaders;
}

export function* bindingTo(plan: ProxyPlan, whole: Drawn, outfit: Outfit | undefined): Work<ProxyBinding> {
  const { mesh, edge, own } = plan;
  if (bindings.has(mesh.indices)) return bindings.get(mesh.indices)!;
  const drawn = compact(whole.positions, own?.drawn ?? whole.indices);
  const { nearest, closest } = nearestCorners(mesh, drawn.positions);
  yield 0;
  const { ends } = edgesOf(drawn.indices, nearest.length);
  const leaders = leadersOf(plan, drawn, ends);
  for (const [point, leader] of leaders) nearest[point] = nearest[leader];
  const leashes = new Float32Array(nearest.length);
  const depths: number[] = [];
  for (let point = 0; point < nearest.length; point++) {
    let squared = 0;
    let depth = 0;
    for (let k = 0, i = 3 * point; k < 3; k++, i++) {
      squared += (drawn.positions[i] - mesh.positions[3 * nearest[point] + k]) ** 2;
      depth += (closest[i] - drawn.positions[i]) * (outfit?.outward[3 * drawn.used[point] + k] ?? 0);
    }
    leashes[point] = LEASH * Math.sqrt(squared);
    if (outfit && outfit.maxDistance[drawn.used[point]] > 0) depths.push(depth);
  }
  const inset = new Float32Array(depths).sort()[Math.floor((1 - INSET_OUTLIERS) * depths.length)] ?? 0;
  const bound = {
    binding: yield* bindSurface(drawn, mesh, {}, leaders),
    nearest,
    leashes,
    ends,
    inset: Math.min(edge / 2, Math.max(0, inset)),
  };
  bindings.set(mesh.indices, bound);
  return bound;
}

/** Carries poses and limits from the drawn mesh to its proxy, and the simulated shape back. */
export class ClothProxy {
  readonly mesh: ProxyPlan["mesh"];
  /** For each drawn point, the nearest point of the proxy; -1 for a point that it never moves. */
  readonly particleOfPoint: Int32Array;
  readonly pointOfParticle: Uint32Array;
  /** How far the drawn mesh reaches under the proxy, towards the body. */
  readonly inset: number;
  private readonly plan: ProxyPlan;
  private readonly outfit: Outfit | undefined;
  private readonly toDrawn: BoundSurface;
  private readonly toProxy: BoundSurface | undefined;
  private readonly deformer: ProxyDeformer;
  private readonly particles: Float32Array;
  private readonly points: Float32Array;
  /** The drawn points that it may move, and their rest and followed places. */
  private readonly moved: Uint32Array;
  private readonly rest: Float32Array;
  private readonly followed: Float32Array;

  constructor(plan: ProxyPlan, drawn: Drawn, outfit: Outfit | undefined) {
    const { mesh, own } = (this.plan = plan);
    const bound = finishWork(bindingTo(plan, drawn, outfit));
    const moved = compact(drawn.positions, own?.drawn ?? drawn.indices);
    const [pointCount, particleCount] = [drawn.positions.length / 3, mesh.positions.length / 3];
    this.mesh = mesh;
    this.outfit = outfit;
    this.moved = Uint32Array.from(moved.used);
    this.particleOfPoint = new Int32Array(pointCount).fill(-1);
    moved.used.forEach((point, i) => (this.particleOfPoint[point] = bound.nearest[i]));
    this.inset = bound.inset;
    this.pointOfParticle = own ? Uint32Array.from(own.points) : nearestCorners(drawn, mesh.positions).nearest;
    this.toDrawn = new BoundSurface(bound.binding);
    this.toProxy = own ? undefined : new SurfaceDeform(mesh, drawn);
    [this.rest, this.followed] = [0, 1].map(() => moved.positions.slice());
    this.deformer = new ProxyDeformer(bound, this.rest, this.moved, pointCount, particleCount, CLEARANCE * plan.edge);
    this.particles = new Float32Array(mesh.positions.length);
    this.points = new Float32Array(own ? 0 : drawn.positions.length);
  }

  /** The proxy's limits for the drawn mesh's. An attached point's own count only if they are `explicit`. */
  takeLimits({ maxDistance, backstop, animDrive, droops }: Limits, explicit: boolean, scale: number): Limits {
    const { pointOfParticle, particleOfPoint, plan, mesh } = this;
    const limitsOf = (values: Float32Array): Float32Array =>
      Float32Array.from(pointOfParticle, (point) => values[explicit ? point : (plan.own?.hangers.get(point) ?? point)]);
    const limits = {
      maxDistance: limitsOf(maxDistance),
      backstop: limitsOf(backstop),
      animDrive: limitsOf(animDrive!),
      slopes: slopesOf(vertexNormals(mesh.positions, mesh.indices), this.outfit),
      droops,
    };
    const weights = Float32Array.from(this.moved, (point) => {
      const particle = particleOfPoint[point];
      const isAttached = !plan.own || plan.own.isAttached[point] === 1;
      if (explicit && isAttached && maxDistance[point] === 0) limits.maxDistance[particle] = 0;
      const distance =
        isAttached && !explicit && maxDistance[point] > 0 ? limits.maxDistance[particle] : maxDistance[point];
      return Math.min(1, distance / (CHANGE_OVER * plan.edge * scale));
    });
    this.deformer.setWeights(weights);
    return limits;
  }

  /** Takes the drawn mesh's new rest shape, and returns the proxy's as `gather` does. */
  takeRest(points: Float32Array, scale: number): Float32Array {
    this.deformer.setRest(pickPoints(points, this.moved, this.rest));
    return this.gather(points, scale);
  }

  /** The proxy's shape for a shape of the drawn mesh. The result is overwritten by the next call. */
  gather(points: Float32Array, scale: number): Float32Array {
    const { particles, pointOfParticle, toProxy } = this;
    if (toProxy) return evaluateScaled(toProxy, points, this.points, particles, scale);
    return pickPoints(points, pointOfParticle, particles);
  }

  /** Writes the drawn mesh's shape: `skinned` where it is carried, and following `particles` where it hangs. */
  spread(
    particles: Float32Array,
    contacts: Float32Array,
    skinned: Float32Array,
    out: Float32Array,
    scale: number,
  ): void {
    const followed = evaluateScaled(this.toDrawn, particles, this.particles, this.followed, scale);
    this.deformer.place(particles, contacts, skinned, followed, out, scale);
  }

  dispose(): void {
    this.deformer.dispose();
    this.toDrawn.dispose();
    this.toProxy?.dispose();
  }
}

/** A binding's heights are fixed lengths, so it is evaluated at the size it was made at. A negative `scale` is a mirror. */
function evaluateScaled(
  deform: BoundSurface,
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

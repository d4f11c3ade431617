import { ClothSolver, type Limits, type SolverSettings } from "../../kernel/core.js";
import type { Scheduler } from "../scheduler.js";
import { ClothColliders } from "./clothColliders.js";
import type { ClothProxy } from "./clothProxy.js";
import { type Hold, type Holder, Holds } from "./holds.js";

/**
 * A solver with its colliders and holds. It is given, and gives back, the drawn mesh's points, whether it simulates
 * those or a proxy.
 */
export class Simulation {
  readonly solver: ClothSolver;
  readonly colliders: ClothColliders;
  readonly proxy: ClothProxy | undefined;
  readonly triangles: Uint32Array;
  /** Per particle. */
  limits: Limits;
  /** The mesh's size relative to its bind space; negative if it is mirrored. */
  scale = 1;
  private readonly holds = new Holds(() => this.applyLimits());
  private readonly particles: Float32Array;
  private readonly steered: Float32Array;

  /** It owns `proxy`. `limits` are per particle. */
  constructor(
    rest: Float32Array,
    triangles: Uint32Array,
    proxy: ClothProxy | undefined,
    settings: SolverSettings,
    scheduler: Scheduler,
    limits: Limits,
  ) {
    const positions = proxy?.mesh.positions ?? rest;
    this.proxy = proxy;
    this.triangles = proxy?.mesh.indices ?? triangles;
    this.limits = limits;
    this.solver = new ClothSolver(positions, this.triangles, settings, this.limits);
    this.colliders = new ClothColliders(this.solver, scheduler);
    this.particles = new Float32Array(positions.length);
    this.steered = new Float32Array(positions.length);
  }

  setLimits(limits: Limits, explicit: boolean): void {
    this.limits = this.proxy?.takeLimits(limits, explicit, Math.abs(this.scale)) ?? limits;
    this.applyLimits();
  }

  setRest(points: Float32Array): void {
    this.solver.setRest(this.proxy?.gather(points, this.scale) ?? points, this.scale < 0);
  }

  /** The solver's targets for a pose. The result is overwritten by the next call. */
  targetsFor(pose: Float32Array, origin: ArrayLike<number>): Float32Array {
    const targets = this.proxy?.gather(pose, this.scale) ?? pose;
    if (this.holds.isEmpty) return targets;
    this.steered.set(targets);
    this.holds.steer(this.steered, origin);
    return this.steered;
  }

  /** Writes the drawn points: `blend` of the way from `pose` to the simulated shape. */
  read(out: Float32Array, pose: Float32Array, origin: ArrayLike<number>, blend: number): void {
    this.solver.read(this.proxy ? this.particles : out, origin);
    this.proxy?.spread(this.particles, pose, out, this.scale);
    for (let i = 0; blend < 1 && i < out.length; i++) out[i] = pose[i] + blend * (out[i] - pose[i]);
  }

  /** The result is overwritten by the next call. */
  readParticles(origin: ArrayLike<number>): Float32Array {
    this.solver.read(this.particles, origin);
    return this.particles;
  }

  /** Gives the cloth a shape of the drawn mesh, at rest, and leaves its targets alone. */
  takeShape(points: Float32Array, origin: ArrayLike<number>): void {
    this.solver.moveTo(this.proxy?.gather(points, this.scale) ?? points, origin);
  }

  /** Holds the particles that stand for some of the drawn points. */
  holdPoints(points: number[], origin: ArrayLike<number>, holder: Holder): Hold {
    this.solver.read(this.particles, origin);
    return this.holds.add(
      [...new Set(points.map((point) => this.proxy?.particleOfPoint[point] ?? point))],
      this.particles,
      origin,
      holder,
    );
  }

  /** Holds the free particles within `radius` of a place in the world, and the nearest one in any case. */
  holdNear(place: number[], radius: number, origin: ArrayLike<number>, holder: Holder): Hold {
    const {
      particles,
      limits: { maxDistance },
    } = this;
    this.solver.read(particles, origin);
    const free = Array.from(maxDistance.keys()).filter((particle) => maxDistance[particle] > 0);
    const distances = free.map((particle) =>
      Math.hypot(...place.map((value, k) => particles[3 * particle + k] + origin[k] - value)),
    );
    const reach = Math.max(
      radius,
      distances.reduce((a, b) => Math.min(a, b), Infinity),
    );
    return this.holds.add(
      free.filter((_, i) => distances[i] <= reach),
      particles,
      origin,
      holder,
    );
  }

  releaseHolds(): void {
    if (this.holds.isEmpty) return;
    this.holds.clear();
    this.applyLimits();
  }

  dispose(): void {
    this.holds.clear();
    this.colliders.dispose();
    this.solver.dispose();
    this.proxy?.dispose();
  }

  private applyLimits(): void {
    this.solver.setLimits({ ...this.limits, maxDistance: this.holds.pin(this.limits.maxDistance) });
  }
}

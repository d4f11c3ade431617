import { ClothSolver, type Limits, type SolverSettings } from "../../kernel/core.js";
import type { Scheduler } from "../scheduler.js";
import { ClothColliders } from "./clothColliders.js";
import type { ClothProxy } from "./clothProxy.js";
import { Driver } from "./driver.js";
import { type Hold, type Holder, Holds } from "./holds.js";
import type { Stride } from "./stride.js";

/**
 * A solver with its colliders and holds. It is given, and gives back, the drawn mesh's points, whether it simulates
 * those or a proxy.
 */
export class Simulation {
  readonly solver: ClothSolver;
  readonly driver: Driver;
  readonly colliders: ClothColliders;
  readonly proxy: ClothProxy | undefined;
  readonly triangles: Uint32Array;
  /** Per particle. */
  limits: Limits;
  /** The mesh's size relative to its bind space; negative if it is mirrored. */
  scale = 1;
  readonly holds = new Holds(() => this.applyLimits());
  private readonly stride: Stride;
  private contacts: Float32Array | undefined;
  private readonly particles: Float32Array;
  private readonly targets: Float32Array;

  /** It owns `proxy`. `limits` are per particle. */
  constructor(
    rest: Float32Array,
    triangles: Uint32Array,
    proxy: ClothProxy | undefined,
    settings: SolverSettings,
    scheduler: Scheduler,
    limits: Limits,
    stride: Stride,
  ) {
    const positions = proxy?.mesh.positions ?? rest;
    this.proxy = proxy;
    this.triangles = proxy?.mesh.indices ?? triangles;
    this.limits = limits;
    this.solver = new ClothSolver(positions, this.triangles, settings, this.limits);
    this.stride = stride;
    this.driver = new Driver(this.solver, stride, positions.length / 3);
    this.colliders = new ClothColliders(this.solver, scheduler);
    this.particles = new Float32Array(positions.length);
    this.targets = new Float32Array(positions.length);
  }

  setLimits(limits: Limits, explicit: boolean): void {
    this.limits = this.proxy?.takeLimits(limits, explicit, Math.abs(this.scale)) ?? limits;
    this.applyLimits();
  }

  setRest(points: Float32Array): void {
    this.solver.setRest(this.proxy?.takeRest(points, this.scale) ?? points, this.scale < 0);
  }

  /** Sets the stride's targets for a pose of the drawn mesh. */
  aimAt(pose: Float32Array): void {
    const { stride, targets } = this;
    targets.set(this.proxy?.gather(pose, this.scale) ?? pose);
    this.holds.steer((stride.targets = targets), stride.origin);
  }

  /** Puts the cloth at rest: in a shape of the drawn mesh, or else on its targets. */
  restart(shape?: Float32Array): void {
    this.driver.restart(shape && (this.proxy?.gather(shape, this.scale) ?? shape));
  }

  /** Writes the drawn points: `blend` of the way from `pose` to the simulated shape. */
  read(out: Float32Array, pose: Float32Array, blend: number): void {
    this.driver.read(this.proxy ? this.particles : out);
    this.proxy?.spread(this.particles, this.readContacts(), pose, out, this.scale);
    for (let i = 0; blend < 1 && i < out.length; i++) out[i] = pose[i] + blend * (out[i] - pose[i]);
  }

  /** The result is overwritten by the next call. */
  readParticles(): Float32Array {
    this.driver.read(this.particles);
    return this.particles;
  }

  /** As the solver's. The result is overwritten by the next call. */
  readContacts(): Float32Array {
    this.driver.readContacts((this.contacts ??= new Float32Array((4 * this.particles.length) / 3)));
    return this.contacts;
  }

  /** The particles that lie on a collider. */
  touching(): number[] {
    const contacts = this.readContacts();
    const isNear = (at: number): boolean => contacts[at] !== 0 || contacts[at + 1] !== 0 || contacts[at + 2] !== 0;
    const reach = 1.1 * this.solver.recipe.settings.thickness;
    return Array.from(this.limits.maxDistance.keys()).filter((particle) => isNear(4 * particle) && contacts[4 * particle + 3] < reach);
  }

  /** Holds the particles that stand for some of the drawn points. */
  holdPoints(points: number[], holder: Holder): Hold {
    return this.holds.add(
      points.map((point) => this.proxy?.particleOfPoint[point] ?? point),
      this.readParticles(),
      this.stride.origin,
      holder,
    );
  }

  /** Holds the free particles within `radius` of a place in the world, and the nearest one in any case. */
  holdNear(place: number[], radius: number, holder: Holder): Hold {
    const { limits: { maxDistance }, stride: { origin } } = this;
    const particles = this.readParticles();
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
    this.driver.dispose();
    this.colliders.dispose();
    this.solver.dispose();
    this.proxy?.dispose();
  }

  private applyLimits(): void {
    this.solver.setLimits({ ...this.limits, maxDistance: this.holds.pin(this.limits.maxDistance) });
  }
}

import { meanEdge } from "../mesh/measure.js";
import { Arena, withArena, writePoints } from "../wasm/arena.js";
import * as layout from "../wasm/clothLayout.js";
import type { Address } from "../wasm/exports.js";
import { floats, wasm } from "../wasm/runtime.js";
import { type Particles, wordOf } from "./batches.js";
import type { ColliderBody } from "./colliderBody.js";
import { Constraints } from "./constraints.js";
import { type Fabric, resolveFabric } from "./fabric.js";
import type { ClothSettings } from "./options.js";
import { type Pattern, patternOf } from "./pattern.js";
import { Sleep } from "./sleep.js";
import { Ties } from "./ties.js";

const { abs, ceil, fround, hypot, max, min, round } = Math;

/** kg/m³ at sea level. */
const AIR_DENSITY = 1.225;
export const STEPS_PER_SECOND = 60;
/** Shorter steps move nothing but the pose: dividing by them would turn rounding into speed. */
const SHORTEST_STEP = 1e-5;
/** The origin follows the cloth once it is this many metres away. */
const ORIGIN_LEASH = 4;
const SELF_DISTANCE_PER_EDGE = 0.3;
const WIDEST_SELF_DISTANCE = 0.01;

/** Per particle. Infinity is no limit, and a `maxDistance` of 0 is a pin. */
export interface Limits {
  maxDistance: Float32Array;
  backstop: Float32Array;
}

type Unset = "friction" | "selfDistance";
export type SolverSettings = Required<Omit<ClothSettings, Unset>> & Pick<ClothSettings, Unset>;

/** What the constraints are worked out from, besides the rest shape. */
const measuredBy = (fabric: Fabric, { gravity }: SolverSettings): string => `${Object.entries(fabric)} ${gravity}`;

/**
 * A cloth in wasm memory, on welded particles. It trusts its arguments: ClothSim and ClothBehavior check them.
 * Points go in and out relative to an origin that the caller gives in doubles, so no digits are lost far from home.
 */
export class ClothSolver {
  readonly pattern: Pattern;
  private readonly arena = new Arena();
  private readonly address: Address;
  private readonly particles: Particles;
  private readonly settingsAddress: Address;
  private readonly targets: Address;
  private readonly targetsBefore: Address;
  private readonly restPoints: Address;
  private readonly ties: Ties;
  private readonly sleep = new Sleep();
  private readonly origin = new Float64Array(3);
  private readonly rest: Float32Array;
  private readonly pinned: Uint8Array;
  private constraints!: Constraints;
  private settings: SolverSettings;
  private fabric: Fabric;
  private edge: number;
  private targetsMoved = false;
  /** How far the particles are ahead of the caller's time, in seconds. See {@link advance}. */
  private lead = 0;

  constructor(rest: Float32Array, triangles: Uint32Array, settings: SolverSettings, limits: Limits) {
    const { arena } = this;
    const { count } = (this.pattern = patternOf(rest, triangles));
    this.rest = rest.slice();
    this.pinned = new Uint8Array(count);
    this.settings = settings;
    this.fabric = resolveFabric(settings.fabric);
    this.particles = { address: arena.words(layout.PARTICLE_WORDS * (count + 1)), count };
    this.settingsAddress = arena.words(layout.SETTING_WORDS);
    this.targets = arena.words(4 * count);
    this.targetsBefore = arena.words(4 * count);
    this.restPoints = arena.points(rest);
    this.edge = meanEdge(rest, triangles);
    this.address = wasm().clothCreate(
      count,
      this.particles.address,
      this.settingsAddress,
      this.targets,
      this.targetsBefore,
      this.restPoints,
    );
    this.ties = new Ties(this.address, count);
    this.writeSettings();
    this.setSetting(layout.SETTING_FACING, 1);
    this.setLimits(limits);
  }

  get isAsleep(): boolean {
    return this.sleep.isAsleep;
  }

  configure(settings: SolverSettings): void {
    const before = this.settings;
    const measuredBefore = measuredBy(this.fabric, before);
    this.settings = settings;
    this.fabric = resolveFabric(settings.fabric);
    this.writeSettings();
    if (settings.longRangeAttachments !== before.longRangeAttachments) this.rebuild();
    else if (measuredBy(this.fabric, settings) !== measuredBefore) this.measure();
  }

  setLimits({ maxDistance, backstop }: Limits): void {
    const { particles, pinned } = this;
    const memory = floats();
    let pinsChanged = !this.constraints;
    for (let particle = 0; particle < particles.count; particle++) {
      const pin = maxDistance[particle] === 0 ? 1 : 0;
      // The solver does not move pins that no free particle depends on, so they catch up here.
      if (pinned[particle]) this.place(particle, this.targetsBefore);
      pinsChanged ||= pin !== pinned[particle];
      pinned[particle] = pin;
      memory[wordOf(particles, particle) + layout.PARTICLE_MAX_DISTANCE] = maxDistance[particle];
      memory[wordOf(particles, particle) + layout.PARTICLE_BACKSTOP] = backstop[particle];
    }
    const isLimit = (limit: number, particle: number): boolean => limit < Infinity && !pinned[particle];
    this.setSetting(layout.SETTING_HAS_TETHERS, Number(maxDistance.some(isLimit)));
    this.setSetting(layout.SETTING_HAS_BACKSTOPS, Number(backstop.some(isLimit)));
    this.sleep.setTethers(maxDistance);
    if (pinsChanged) this.rebuild();
  }

  /** Changes the shape that the cloth tries to keep, as a morph or a scale does. */
  setRest(rest: Float32Array, mirrored: boolean): void {
    this.setSetting(layout.SETTING_FACING, mirrored ? -1 : 1);
    this.rest.set(rest);
    this.edge = meanEdge(rest, this.pattern.triangles);
    writePoints(this.restPoints, rest);
    this.writeSettings();
    this.measure();
  }

  addCollider(body: ColliderBody): void {
    this.ties.add(body);
    this.sleep.wake();
  }

  removeCollider(body: ColliderBody): void {
    this.ties.remove(body);
    this.sleep.wake();
  }

  /** The pose that pins and tethers reach by the end of the next step. */
  setTargets(points: Float32Array, origin: ArrayLike<number>): void {
    const memory = floats();
    let moved = false;
    for (let k = 0; k < 3; k++) {
      const shift = origin[k] - this.origin[k];
      for (let i = k, at = (this.targets >>> 2) + k; i < points.length; i += 3, at += 4) {
        const value = fround(points[i] + shift);
        moved ||= value !== memory[at];
        memory[at] = value;
      }
    }
    this.targetsMoved ||= moved;
  }

  /** Puts the cloth on this pose, at rest. */
  reset(points: Float32Array, origin: ArrayLike<number>): void {
    this.setOrigin(round(origin[0] + points[0]), round(origin[1] + points[1]), round(origin[2] + points[2]));
    this.setTargets(points, origin);
    this.restart();
  }

  /** Puts the free particles at these points, at rest. */
  moveTo(points: Float32Array, origin: ArrayLike<number>): void {
    const memory = floats();
    for (const particle of this.constraints.free) {
      this.place(particle, this.targets);
      for (let k = 0; k < 3; k++)
        memory[wordOf(this.particles, particle) + layout.PARTICLE_BASE + k] = points[3 * particle + k] + (origin[k] - this.origin[k]);
    }
    this.ties.forget();
    this.sleep.wake();
  }

  /** The particles that touch a collider, and for each the way out. */
  contacts(): { touching: Int32Array; normals: Float32Array } {
    return withArena((arena) => {
      const list = arena.words(4 * this.particles.count);
      const count = wasm().clothListContacts(this.address, list);
      const at = list >>> 2;
      return {
        touching: Int32Array.from({ length: count }, (_, i) => floats()[at + 4 * i + 3]),
        normals: Float32Array.from({ length: 3 * count }, (_, i) => floats()[at + i + Math.floor(i / 3)]),
      };
    });
  }

  /** Steps by exactly `dt`, in at least `substeps` parts. False if the cloth turned non-finite and was reset. */
  step(dt: number): boolean {
    if (dt < SHORTEST_STEP) return true;
    const substeps = this.settings.substeps * max(1, ceil(dt * STEPS_PER_SECOND - 0.1));
    this.lead = 0;
    return this.simulate(substeps, dt / substeps, dt);
  }

  /**
   * Follows a frame of `dt` in substeps of one fixed length, so that the frame rate changes nothing. The last substep
   * ends a little after the frame, and `read` interpolates back. Running ahead, rather than behind, means that what is
   * drawn has met this frame's pose.
   */
  advance(dt: number): boolean {
    const h = 1 / (STEPS_PER_SECOND * this.settings.substeps);
    if (dt < SHORTEST_STEP) {
      this.carry();
      return true;
    }
    // In slow motion a substep would span several frames, whose poses are not known yet.
    if (dt <= h || this.lead >= dt) {
      this.lead = 0;
      return this.simulate(1, dt, dt);
    }
    return this.simulate(max(1, ceil((dt - this.lead) / h - 1e-3)), h, dt);
  }

  /** Lets `seconds` pass with the targets and colliders standing at their latest pose. */
  settle(seconds: number): void {
    const { substeps, damping } = this.settings;
    this.setSetting(layout.SETTING_DAMPING, damping);
    for (let left = round(seconds * STEPS_PER_SECOND); left > 0; left--) {
      if (Number.isNaN(wasm().clothStep(this.address, substeps, 1 / (STEPS_PER_SECOND * substeps), 1, 0))) return this.restart();
    }
    this.finishStep();
  }

  /** Sets the motion that the cloth does not feel in the next `dt`: a velocity, and a spin about `centre` in rad/s. */
  carryAlong(centre: ArrayLike<number>, velocity: ArrayLike<number>, spin: ArrayLike<number>, dt: number): void {
    const memory = floats();
    let moving = false;
    for (let k = 0, at = this.settingsAddress >>> 2; k < 3; k++, at++) {
      moving ||=
        velocity[k] !== 0 ||
        spin[k] !== 0 ||
        memory[at + layout.SETTING_CARRY_VELOCITY] !== 0 ||
        memory[at + layout.SETTING_CARRY_SPIN] !== 0;
      memory[at + layout.SETTING_CARRY_CENTRE] = centre[k] - this.origin[k];
      memory[at + layout.SETTING_CARRY_VELOCITY_CHANGE] = velocity[k] - memory[at + layout.SETTING_CARRY_VELOCITY];
      memory[at + layout.SETTING_CARRY_SPIN_CHANGE] = spin[k] - memory[at + layout.SETTING_CARRY_SPIN];
      memory[at + layout.SETTING_CARRY_VELOCITY] = velocity[k];
      memory[at + layout.SETTING_CARRY_SPIN] = spin[k];
    }
    if (moving) wasm().clothKick(this.address, dt);
  }

  /** Moves each particle as its target moved, with no time passing and no change of velocity. */
  carry(): void {
    if (!this.targetsMoved) return;
    const { particles, targets, targetsBefore } = this;
    const memory = floats();
    for (let particle = 0; particle < particles.count; particle++) {
      for (let k = 0; k < 3; k++) {
        const at = 4 * particle + k;
        memory[wordOf(particles, particle) + layout.PARTICLE_BASE + k] +=
          memory[(targets >>> 2) + at] - memory[(targetsBefore >>> 2) + at];
      }
    }
    this.sleep.wake();
    this.finishStep();
  }

  /**
   * Takes the cloth along, as it is, through a rigid motion: the point `from` goes to `to`, and `rotation` (the images
   * of x, y and z, four numbers each) turns the rest about it. Call it before `setTargets`.
   */
  teleport(rotation: ArrayLike<number>, from: ArrayLike<number>, to: ArrayLike<number>): void {
    this.setOrigin(from[0], from[1], from[2]);
    this.setOrigin(to[0], to[1], to[2], false);
    withArena((arena) =>
      wasm().clothTransform(this.address, arena.floats(Array.from({ length: 16 }, (_, i) => (i < 12 ? rotation[i] : 0)))),
    );
    this.ties.forget();
    this.targetsMoved = true;
  }

  /** Writes the particles' positions, relative to `origin`. */
  read(out: Float32Array, origin: ArrayLike<number>): void {
    const { particles, pinned, lead } = this;
    const memory = floats();
    for (let k = 0; k < 3; k++) {
      const shift = this.origin[k] - origin[k];
      let at = wordOf(particles, 0) + k;
      for (
        let i = 0, target = (this.targetsBefore >>> 2) + k;
        i < particles.count;
        i++, at += layout.PARTICLE_WORDS, target += 4
      ) {
        const position = pinned[i]
          ? memory[target]
          : memory[at + layout.PARTICLE_BASE] - lead * memory[at + layout.PARTICLE_VELOCITY];
        out[3 * i + k] = position + shift;
      }
    }
  }

  dispose(): void {
    this.ties.dispose();
    this.constraints.dispose();
    wasm().clothDestroy(this.address);
    this.arena.free();
  }

  /** Runs `substeps` of `h` from `lead` into a frame of `dt`. */
  private simulate(substeps: number, h: number, dt: number): boolean {
    const { wind, airDrag } = this.settings;
    const windy = airDrag > 0 && (wind[0] !== 0 || wind[1] !== 0 || wind[2] !== 0);
    if (windy || this.targetsMoved || this.ties.anyMoved()) this.sleep.wake();
    if (this.isAsleep) return true;
    floats()[(this.settingsAddress >>> 2) + layout.SETTING_DAMPING] = this.settings.damping + this.sleep.hush;
    // Normals are found once a call, so a long frame takes several.
    const calls = max(1, round(substeps / this.settings.substeps));
    for (let call = 0, done = 0; call < calls; call++) {
      const count = round((substeps - done) / (calls - call));
      const farthest = wasm().clothStep(this.address, count, h, (this.lead + done * h) / dt, 1 / dt);
      if (Number.isNaN(farthest)) {
        this.restart();
        return false;
      }
      this.sleep.note(count * h, farthest);
      done += count;
    }
    const lead = this.lead + substeps * h - dt;
    this.lead = abs(lead) < 1e-3 * h ? 0 : min(lead, h);
    this.finishStep();
    return true;
  }

  private finishStep(): void {
    const memory = floats();
    const words = 4 * this.particles.count;
    if (this.targetsMoved) memory.copyWithin(this.targetsBefore >>> 2, this.targets >>> 2, (this.targets >>> 2) + words);
    this.targetsMoved = false;
    const { origin } = this;
    const at = wordOf(this.particles, this.constraints.free[0] ?? 0) + layout.PARTICLE_BASE;
    if (this.constraints.free.length > 0 && max(abs(memory[at]), abs(memory[at + 1]), abs(memory[at + 2])) > ORIGIN_LEASH) {
      this.setOrigin(round(origin[0] + memory[at]), round(origin[1] + memory[at + 1]), round(origin[2] + memory[at + 2]));
    }
  }

  private setOrigin(x: number, y: number, z: number, keepInPlace = true): void {
    this.origin[0] = x;
    this.origin[1] = y;
    this.origin[2] = z;
    wasm().clothSetOrigin(this.address, x, y, z, keepInPlace);
  }

  private restart(): void {
    for (let particle = 0; particle <= this.particles.count; particle++) this.place(particle, this.targets);
    floats().fill(
      0,
      (this.settingsAddress >>> 2) + layout.SETTING_CARRY_CENTRE,
      (this.settingsAddress >>> 2) + layout.SETTING_WORDS,
    );
    wasm().clothRestart(this.address);
    this.ties.forget();
    this.lead = 0;
    this.sleep.wake();
    this.targetsMoved = true;
    this.finishStep();
  }

  /** Stands a particle still on its point of a pose. */
  private place(particle: number, pose: Address): void {
    const memory = floats();
    const at = wordOf(this.particles, particle);
    memory.fill(0, at, at + layout.PARTICLE_INVERSE_MASS);
    for (let k = 0; k < 3 && particle < this.particles.count; k++)
      memory[at + layout.PARTICLE_BASE + k] = memory[(pose >>> 2) + 4 * particle + k];
  }

  private rebuild(): void {
    this.constraints?.dispose();
    this.constraints = new Constraints(
      this.address,
      this.particles,
      this.pattern,
      this.rest,
      this.pinned,
      this.settings.longRangeAttachments,
    );
    this.measure();
  }

  private measure(): void {
    const { gravity } = this.settings;
    this.setSetting(
      layout.SETTING_BEND_INTERVAL,
      this.constraints.measure(this.rest, this.fabric, hypot(gravity[0], gravity[1], gravity[2])),
    );
  }

  private writeSettings(): void {
    const { settings, fabric } = this;
    this.sleep.allowed = settings.sleep;
    floats().set(settings.gravity, (this.settingsAddress >>> 2) + layout.SETTING_GRAVITY);
    floats().set(settings.wind, (this.settingsAddress >>> 2) + layout.SETTING_WIND);
    this.setSetting(layout.SETTING_GUSTINESS, settings.gustiness);
    this.setSetting(layout.SETTING_DRAG, (AIR_DENSITY * settings.airDrag) / (2 * fabric.density));
    this.setSetting(layout.SETTING_DAMPING, settings.damping);
    this.setSetting(layout.SETTING_THICKNESS, settings.thickness);
    const selfDistance = settings.selfDistance ?? min(WIDEST_SELF_DISTANCE, SELF_DISTANCE_PER_EDGE * this.edge);
    this.setSetting(layout.SETTING_SELF_DISTANCE, settings.selfCollision ? selfDistance : 0);
    this.setSetting(layout.SETTING_FRICTION, settings.friction ?? fabric.friction);
  }

  /** Any change of a setting wakes the cloth. */
  private setSetting(which: number, value: number): void {
    floats()[(this.settingsAddress >>> 2) + which] = value;
    this.sleep.wake();
  }
}

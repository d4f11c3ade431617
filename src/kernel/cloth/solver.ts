import { meanEdge, meanShortestSide } from "../mesh/measure.js";
import { Arena, withArena } from "../wasm/arena.js";
import * as layout from "../wasm/clothLayout.js";
import type { Address } from "../wasm/exports.js";
import { Port } from "../wasm/port.js";
import { doubles, floats, wasm } from "../wasm/runtime.js";
import { driveOf } from "./animDrive.js";
import type { ColliderBody } from "./colliderBody.js";
import { Constraints } from "./constraints.js";
import { type Fabric, resolveFabric } from "./fabric.js";
import type { ClothSettings } from "./options.js";
import { type Pattern, patternOf } from "./pattern.js";
import { Sleep } from "./sleep.js";
import { CollisionPairs } from "./collisionPairs.js";

const { abs, ceil, hypot, max, min, round } = Math;

/** kg/m³ at sea level. */
const AIR_DENSITY = 1.225;
export const STEPS_PER_SECOND = 60;
/** Shorter steps move nothing but the pose: dividing by them would turn rounding into speed. */
const SHORTEST_STEP = 1e-5;
/** At full quality, contacts are found up to this often a second. At the lowest, this share of the substeps is left. */
const ROUNDS_PER_SECOND = 180;
const FEWEST_SUBSTEPS = 0.25;
/** What is drawn over a proxy is kept out of colliders once more, and driven cloth moves with its wearer, so their contacts may be rougher. */
const FEWER_ROUNDS = 120;
const SELF_DISTANCE_PER_EDGE = 0.3;
const WIDEST_SELF_DISTANCE = 0.01;

/** Per particle. Infinity is no limit, and a `maxDistance` of 0 is a pin. */
export interface Limits {
  maxDistance: Float32Array;
  backstop: Float32Array;
  /** The frequency of the anim drive, in Hz; and the upward part of the unit normal, in the pose that was modelled. */
  animDrive?: Float32Array;
  slopes?: Float32Array;
  /** Whether the backstops give way where the pose tilts the cloth out into mid-air. */
  droops?: boolean;
}

type Unset = "friction" | "selfDistance";
export type SolverSettings = Required<Omit<ClothSettings, Unset>> & Pick<ClothSettings, Unset> & { isProxy?: boolean };

/** The air's push on a cloth, in m/s², is this times the square of its speed. */
export const dragOf = ({ airDrag, fabric }: SolverSettings): number =>
  (AIR_DENSITY * airDrag) / (2 * resolveFabric(fabric).density);

/**
 * A cloth in wasm memory, on welded particles. It trusts its arguments: ClothSim and ClothBehavior check them.
 * Points go in and out relative to an origin that the caller gives in doubles, so no digits are lost far from home.
 */
export class ClothSolver {
  readonly pairs: CollisionPairs;
  private readonly pattern: Pattern;
  private readonly arena = new Arena();
  private readonly address: Address;
  /** The index in `floats()` of the settings. */
  private readonly words: number;
  private readonly pose: Port;
  /** These two share their memory. */
  private readonly points: Port;
  private readonly contacts: Port;
  private readonly sleep = new Sleep();
  private readonly rest: Float32Array;
  private readonly pinned: Uint8Array;
  private constraints!: Constraints;
  private limits: Limits;
  private settings: SolverSettings;
  private fabric: Fabric;
  private quality = 1;
  private windy = false;
  private hasMaxDistances = false;
  private isDriven = false;
  /** The strength of gravity that the tethers allow for. */
  private measuredGravity = 0;
  private targetsMoved = false;
  /** How far the particles are ahead of the caller's time, in seconds. See {@link advance}. */
  private lead = 0;

  constructor(rest: Float32Array, triangles: Uint32Array, settings: SolverSettings, limits: Limits) {
    const { arena } = this;
    const { count } = (this.pattern = patternOf(rest, triangles));
    this.rest = rest.slice();
    this.pinned = new Uint8Array(count);
    this.limits = limits;
    this.settings = settings;
    this.fabric = resolveFabric(settings.fabric);
    this.words = arena.words(layout.SETTING_WORDS) >>> 2;
    this.pose = new Port(arena, rest.length);
    this.contacts = new Port(arena, 4 * count);
    this.points = new Port(this.contacts.address, rest.length);
    this.address = wasm().clothCreate(count, 4 * this.words, this.pose.address);
    this.pairs = new CollisionPairs(this.address);
    this.writeSettings();
    this.setSetting(layout.SETTING_FACING, 1);
    this.setQuality(1);
    this.setLimits(limits);
  }

  get isAsleep(): boolean {
    return this.sleep.isAsleep;
  }

  configure(settings: SolverSettings): void {
    const [before, fabric] = [this.settings, this.fabric];
    this.settings = settings;
    this.fabric = resolveFabric(settings.fabric);
    this.writeSettings();
    if (
      settings.longRangeAttachments !== before.longRangeAttachments ||
      settings.selfCollision !== before.selfCollision
    )
      this.rebuild();
    else if (`${Object.values(fabric)}` !== `${Object.values(this.fabric)}`) this.measure();
  }

  /** A quick way to change the two settings that are often animated. */
  setWeather(gravity: ArrayLike<number>, wind: ArrayLike<number>): void {
    const { words } = this;
    floats().set(gravity, words + layout.SETTING_GRAVITY);
    floats().set(wind, words + layout.SETTING_WIND);
    this.windy = this.settings.airDrag > 0 && (wind[0] !== 0 || wind[1] !== 0 || wind[2] !== 0);
    this.sleep.wake();
    const strength = hypot(gravity[0], gravity[1], gravity[2]);
    if (abs(strength - this.measuredGravity) <= 0.05 * strength) return;
    this.measuredGravity = strength;
    if (this.constraints) this.measure();
  }

  /** From 1 down to 0. It saves time by fewer substeps in `advance`, and by finding contacts less often. */
  setQuality(quality: number): void {
    this.quality = quality;
    floats()[this.words + layout.SETTING_SHORTEST_ROUND] =
      1 / max(STEPS_PER_SECOND, quality * (this.settings.isProxy || this.isDriven ? FEWER_ROUNDS : ROUNDS_PER_SECOND));
  }

  setLimits(limits: Limits): void {
    const { pinned } = this;
    const { maxDistance, backstop } = (this.limits = limits);
    const pinsChanged =
      !this.constraints || maxDistance.some((limit, point) => (limit === 0) !== (pinned[point] === 1));
    maxDistance.forEach((limit, point) => (pinned[point] = Number(limit === 0)));
    const isLimit = (limit: number, point: number): boolean => limit < Infinity && !pinned[point];
    const [hadMaxDistances, wasDriven] = [this.hasMaxDistances, this.isDriven];
    this.setSetting(layout.SETTING_HAS_ANIM_DRIVE, Number((this.isDriven = limits.animDrive?.some(Boolean) ?? false)));
    this.setSetting(layout.SETTING_HAS_MAX_DISTANCES, Number((this.hasMaxDistances = maxDistance.some(isLimit))));
    this.setSetting(layout.SETTING_HAS_BACKSTOPS, backstop.some(isLimit) ? (limits.droops ? 2 : 1) : 0);
    this.sleep.setMaxDistances(maxDistance);
    if (pinsChanged || this.hasMaxDistances !== hadMaxDistances || this.isDriven !== wasDriven) this.rebuild();
    else this.writeLimits();
  }

  /** Changes the shape that the cloth tries to keep, as a morph or a scale does. */
  setRest(rest: Float32Array, mirrored: boolean): void {
    this.setSetting(layout.SETTING_FACING, mirrored ? -1 : 1);
    this.rest.set(rest);
    this.writeSelfDistance();
    this.measure();
  }

  addCollider(body: ColliderBody): void {
    this.pairs.add(body);
    this.sleep.wake();
  }

  removeCollider(body: ColliderBody): void {
    this.pairs.remove(body);
    this.sleep.wake();
  }

  /** The pose that pins and max distances reach by the end of the next step. */
  setTargets(points: Float32Array, origin: ArrayLike<number>): void {
    this.pose.write(points);
    this.setPlace(origin);
    if (wasm().clothTakePose(this.address)) this.targetsMoved = true;
  }

  /** Puts the cloth on this pose, at rest. */
  reset(points: Float32Array, origin: ArrayLike<number>): void {
    const at = 3 * (this.constraints.particles.points[0] ?? 0);
    this.setPlace([0, 1, 2].map((k) => round(origin[k] + points[at + k])));
    wasm().clothSetOrigin(this.address, false);
    this.setTargets(points, origin);
    this.restart();
  }

  /** Puts the free particles at these points, at rest. */
  moveTo(points: Float32Array, origin: ArrayLike<number>): void {
    this.points.write(points);
    this.setPlace(origin);
    wasm().clothMoveTo(this.address, this.points.address);
    this.pairs.forget();
    this.sleep.wake();
  }

  /** Writes four numbers per point: the way out of the nearest collider, and its distance. All are 0 if none is near. */
  readContacts(out: Float32Array): void {
    wasm().clothReadContacts(this.address, this.contacts.address);
    this.contacts.read(out);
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
    const h = 1 / (STEPS_PER_SECOND * ceil(this.settings.substeps * max(FEWEST_SUBSTEPS, this.quality)));
    if (dt < SHORTEST_STEP) {
      this.carry();
      return true;
    }
    // In slow motion a substep would span several frames, whose poses are not known yet.
    const isBrief = dt <= h || this.lead >= dt;
    if (isBrief) this.lead = 0;
    return this.simulate(isBrief ? 1 : max(1, ceil((dt - this.lead) / h - 1e-3)), isBrief ? dt : h, dt);
  }

  /** Lets `seconds` pass with the targets and colliders standing at their latest pose. */
  settle(seconds: number): void {
    const { substeps, damping } = this.settings;
    this.setSetting(layout.SETTING_DAMPING, damping);
    floats().set([1 / (STEPS_PER_SECOND * substeps), 1, 0], this.words + layout.CALL_SECONDS);
    for (let left = round(seconds * STEPS_PER_SECOND); left > 0; left--) {
      wasm().clothStep(this.address, substeps);
      if (Number.isNaN(floats()[this.words + layout.CALL_FARTHEST])) return this.restart();
    }
    this.reachPose(false);
  }

  /** Sets the motion that the cloth does not feel in the next `dt`: a velocity, and a spin about `centre` in rad/s. */
  carryAlong(centre: ArrayLike<number>, velocity: ArrayLike<number>, spin: ArrayLike<number>, dt: number): void {
    const memory = floats();
    memory.set(velocity, this.words + layout.SETTING_NEXT_VELOCITY);
    memory.set(spin, this.words + layout.SETTING_NEXT_SPIN);
    memory[this.words + layout.CALL_SECONDS] = dt;
    memory[this.words + layout.CALL_PROGRESS] = this.lead < dt ? this.lead / dt : 0;
    this.setPlace(centre);
    wasm().clothKick(this.address);
  }

  /** Moves each particle as its target moved, with no time passing and no change of velocity. */
  carry(): void {
    if (!this.targetsMoved) return;
    this.sleep.wake();
    this.reachPose(true);
  }

  /**
   * Takes the cloth along, as it is, through a rigid motion: the point `from` goes to `to`, and `rotation` (the images
   * of x, y and z, four numbers each) turns the rest about it. Call it before `setTargets`.
   */
  teleport(rotation: ArrayLike<number>, from: ArrayLike<number>, to: ArrayLike<number>): void {
    this.setPlace(from);
    wasm().clothSetOrigin(this.address, true);
    this.setPlace(to);
    wasm().clothSetOrigin(this.address, false);
    withArena((arena) => wasm().clothTurn(this.address, arena.floats(rotation)));
    this.pairs.forget();
    this.targetsMoved = true;
  }

  /** Writes the points' positions, relative to `origin`. */
  read(out: Float32Array, origin: ArrayLike<number>): void {
    floats()[this.words + layout.CALL_SECONDS] = this.lead;
    this.setPlace(origin);
    wasm().clothRead(this.address, this.points.address);
    this.points.read(out);
  }

  dispose(): void {
    this.pairs.dispose();
    this.constraints.dispose();
    wasm().clothDestroy(this.address);
    this.arena.free();
  }

  /** Runs `substeps` of `h` from `lead` into a frame of `dt`. */
  private simulate(substeps: number, h: number, dt: number): boolean {
    const { words, sleep } = this;
    if (this.windy || this.targetsMoved || this.pairs.anyMoved()) sleep.wake();
    if (sleep.isAsleep) return true;
    // Normals, and the colliders that are near, are found once a call, so a long frame takes several.
    const calls = max(1, round(substeps * h * STEPS_PER_SECOND));
    for (let call = 0, done = 0; call < calls; call++) {
      const count = round((substeps - done) / (calls - call));
      const memory = floats();
      memory[words + layout.SETTING_DAMPING] = this.settings.damping + sleep.settleDamping;
      memory[words + layout.CALL_SECONDS] = h;
      memory[words + layout.CALL_PROGRESS] = (this.lead + done * h) / dt;
      memory[words + layout.CALL_PROGRESS_RATE] = 1 / dt;
      wasm().clothStep(this.address, count);
      const farthest = floats()[words + layout.CALL_FARTHEST];
      if (Number.isNaN(farthest)) {
        this.restart();
        return false;
      }
      sleep.note(count * h, farthest);
      done += count;
    }
    const lead = this.lead + substeps * h - dt;
    this.lead = abs(lead) < 1e-3 * h ? 0 : min(lead, h);
    this.reachPose(false);
    return true;
  }

  private reachPose(carry: boolean): void {
    if (this.targetsMoved) wasm().clothReachPose(this.address, carry);
    this.targetsMoved = false;
  }

  private setPlace(place: ArrayLike<number>): void {
    doubles().set(place, (this.words + layout.CALL_PLACE) >>> 1);
  }

  private restart(): void {
    wasm().clothRestart(this.address);
    this.pairs.forget();
    this.lead = 0;
    this.sleep.wake();
    this.targetsMoved = false;
  }

  private rebuild(): void {
    this.constraints?.dispose();
    // Cloth with max distances is stretched by its pose and its wearer, and must give: with coarse constraints, a narrow skirt rides up in a walk.
    this.constraints = new Constraints(
      this.address,
      this.pattern,
      this.rest,
      this.pinned,
      this.settings.longRangeAttachments,
      !this.hasMaxDistances && !this.isDriven,
      this.settings.selfCollision,
    );
    this.pairs.forget();
    this.writeLimits();
    this.measure();
  }

  private writeLimits(): void {
    const { particles } = this.constraints;
    const memory = floats();
    particles.points.forEach((point, particle) => {
      memory[particles.wordOf(particle) + layout.PARTICLE_MAX_DISTANCE] = this.limits.maxDistance[point];
      memory[particles.wordOf(particle) + layout.PARTICLE_BACKSTOP] = this.limits.backstop[point];
      memory[particles.wordOf(particle) + layout.PARTICLE_SLOPE] = this.limits.slopes?.[point] ?? 0;
      if (this.isDriven)
        memory.set(
          driveOf(this.limits.animDrive![point], this.limits.slopes![point]),
          particles.wordOf(particle) + layout.PARTICLE_DRIVE,
        );
    });
    wasm().clothTighten(this.address);
  }

  private measure(): void {
    this.setSetting(
      layout.SETTING_BEND_INTERVAL,
      this.constraints.measure(this.rest, this.fabric, this.measuredGravity),
    );
  }

  private writeSettings(): void {
    const { settings, fabric } = this;
    this.sleep.allowed = settings.sleep;
    this.setWeather(settings.gravity, settings.wind);
    this.setSetting(layout.SETTING_GUSTINESS, settings.gustiness);
    this.setSetting(layout.SETTING_DRAG, dragOf(settings));
    this.setSetting(layout.SETTING_THICKNESS, settings.thickness);
    this.setSetting(layout.SETTING_FRICTION, settings.friction ?? fabric.friction);
    this.writeSelfDistance();
  }

  private writeSelfDistance(): void {
    const { selfCollision, selfDistance } = this.settings;
    this.setSetting(layout.SETTING_SELF_DISTANCE, selfCollision ? (selfDistance ?? this.defaultSelfDistance()) : 0);
  }

  /** Wider than the slivers of a mesh, it would put each of them in reach of many of its neighbours. */
  private defaultSelfDistance(): number {
    const { rest } = this;
    const { triangles } = this.pattern;
    const byEdge = SELF_DISTANCE_PER_EDGE * meanEdge(rest, triangles);
    return min(WIDEST_SELF_DISTANCE, byEdge, meanShortestSide(rest, triangles) / 2);
  }

  /** Any change of a setting wakes the cloth. */
  private setSetting(which: number, value: number): void {
    floats()[this.words + which] = value;
    this.sleep.wake();
  }
}

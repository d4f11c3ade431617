// What steps a cloth. The page and a worker are two implementations, and the worker's runs the page's.
import type { ColliderBody } from "./colliderBody.js";
import { ClothSolver, type Limits, type SolverSettings } from "./solver.js";

/** A cloth as plain data, which can be hashed, cached or posted to a worker. */
export interface ClothModel {
  /** x, y and z of each particle, in the shape that the cloth tries to keep. */
  rest: Float32Array;
  triangles: Uint32Array;
  isMirrored: boolean;
  settings: SolverSettings;
  limits: Limits;
}

export type ModelPart = "rest" | "settings" | "limits";

/** All that a backend needs to know of one frame. Its owner rewrites it, so a backend keeps none of it. */
export interface FrameInput {
  seconds: number;
  quality: number;
  /** The particles' places in the animated pose, relative to `origin`. */
  readonly targets: Float32Array;
  readonly origin: Float64Array;
  /** The rigid motion that the cloth does not feel: a velocity, and a spin about a centre. */
  readonly centre: Float64Array;
  readonly velocity: Float64Array;
  readonly spin: Float64Array;
  readonly gravity: Float64Array;
  readonly wind: Float64Array;
}

/** The point `from` went to `to`, and `motion` (the images of x, y and z, four numbers each) turned the rest about it. */
export interface Jump {
  readonly motion: ArrayLike<number>;
  readonly from: ArrayLike<number>;
  readonly to: ArrayLike<number>;
}

export interface ClothBackend {
  readonly isAsleep: boolean;
  /** Call when a part of the model has been replaced or rewritten. */
  update(model: ClothModel, part: ModelPart): void;
  /** The bodies are borrowed. */
  setColliders(bodies: readonly ColliderBody[]): void;
  /** Puts the cloth at rest: in `shape`, or else on its targets. */
  restart(input: FrameInput, shape?: Float32Array): void;
  /** Takes the cloth along, as it is, to the input's pose. */
  teleport(input: FrameInput, jump: Jump): void;
  /** False if the motion overflowed, and the cloth was reset. */
  step(input: FrameInput): boolean;
  /** Writes the particles, relative to the input's origin. */
  read(input: FrameInput, out: Float32Array): void;
  /** Writes four numbers per particle: the way out of the nearest collider, and its distance. All are 0 if none is near. */
  readContacts(out: Float32Array): void;
  dispose(): void;
}

/** Steps a cloth in this thread. */
export class LocalBackend implements ClothBackend {
  private readonly solver: ClothSolver;
  /** The gravity and wind that the solver has. */
  private readonly weather = new Float64Array(6).fill(NaN);

  constructor(model: ClothModel) {
    this.solver = new ClothSolver(model.rest, model.triangles, model.settings, model.limits);
    if (model.isMirrored) this.update(model, "rest");
  }

  get isAsleep(): boolean {
    return this.solver.isAsleep;
  }

  update(model: ClothModel, part: ModelPart): void {
    if (part === "rest") return this.solver.setRest(model.rest, model.isMirrored);
    if (part === "limits") return this.solver.setLimits(model.limits);
    this.solver.configure(model.settings);
    this.weather.fill(NaN);
  }

  setColliders(bodies: readonly ColliderBody[]): void {
    const { solver } = this;
    for (const body of solver.pairs.bodies.filter((old) => !bodies.includes(old))) solver.removeCollider(body);
    for (const body of bodies) solver.addCollider(body);
  }

  restart({ targets, origin }: FrameInput, shape?: Float32Array): void {
    this.solver.reset(targets, origin);
    if (shape) this.solver.moveTo(shape, origin);
  }

  teleport({ targets, origin }: FrameInput, { motion, from, to }: Jump): void {
    this.solver.teleport(motion, from, to);
    this.solver.setTargets(targets, origin);
    this.solver.carry();
  }

  step(input: FrameInput): boolean {
    const { solver } = this;
    this.takeWeather(input);
    solver.setQuality(input.quality);
    solver.setTargets(input.targets, input.origin);
    if (input.seconds > 0) solver.carryAlong(input.centre, input.velocity, input.spin, input.seconds);
    return solver.advance(input.seconds);
  }

  /** Lets `seconds` pass with the targets and colliders standing still. Only a backend that answers at once can. */
  settle(input: FrameInput, seconds: number): void {
    this.takeWeather(input);
    this.solver.settle(seconds);
  }

  read({ origin }: FrameInput, out: Float32Array): void {
    this.solver.read(out, origin);
  }

  readContacts(out: Float32Array): void {
    this.solver.readContacts(out);
  }

  dispose(): void {
    this.solver.dispose();
  }

  private takeWeather({ gravity, wind }: FrameInput): void {
    const { weather } = this;
    let isSame = true;
    for (let k = 0; k < 3; k++) isSame &&= gravity[k] === weather[k] && wind[k] === weather[3 + k];
    if (isSame) return;
    weather.set(gravity);
    weather.set(wind, 3);
    this.solver.setWeather(gravity, wind);
  }
}

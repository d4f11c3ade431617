// A cloth's twin on a worker, from the page's side. It is loaded only when a cloth asks for a worker.
//
// The worker answers a frame late, with each particle's offset from its target. Those are added to the targets of the
// frame being drawn, so the pins, whose offsets are zero, always meet their bones.
import { CLOTH_PARAMETERS, type ClothSolver, type ColliderBody, MeshBody, type PrimitiveBody, type SolverSettings } from "../../kernel/core.js";
// eslint-disable-next-line no-restricted-imports -- through core.js, it would be in every page that has cloth
import { type BodyRecipe, ClothFrame, type ClothRequest, HAS_OVERFLOWED, IS_ASLEEP, QUALITY, RESTARTS, SECONDS } from "../../kernel/worker/clothFrame.js";
import { type Affine, compose, identity, invert } from "../affine.js";
import { type Hosted, hostOnWorker } from "../workers/hosting.js";
import type { Stride } from "./stride.js";

/** A worker that falls behind does not try to catch up with more than this many seconds. */
const LONGEST_FRAME = 1 / 15;
const PER_VERTEX = ["pins", "maxDistance", "backstop"];

/** A collider as the worker last heard of it. */
interface Told {
  body: ColliderBody;
  moves: number;
  jumps: number;
  reshapes: number;
}

export class RemoteCloth {
  isAsleep = false;
  hasOverflowed = false;
  readonly contacts: Float32Array;
  private hosted: Hosted<ClothRequest> | undefined;
  /** The idle solver in the page, whose settings and colliders the twin follows. */
  private readonly solver: ClothSolver;
  private readonly isShared = typeof SharedArrayBuffer !== "undefined" && globalThis.crossOriginIsolated !== false;
  private readonly request = { kind: "frame" as const, buffer: undefined as ArrayBufferLike | undefined };
  private readonly offsets: Float32Array;
  /** From the world to the carriage's space, as of the offsets in hand and of the frame that is away. */
  private readonly undo = identity();
  private readonly undoAway = identity();
  private readonly turn = identity();
  private frame!: ClothFrame;
  private told: Told[] = [];
  private solverRevision = -1;
  private tiesRevision = -1;
  private isAway = false;
  private restarts = true;
  private owed = 0;

  private constructor(solver: ClothSolver) {
    this.solver = solver;
    this.offsets = new Float32Array(solver.recipe.rest.length);
    this.contacts = new Float32Array((4 * this.offsets.length) / 3);
  }

  /** Undefined if no worker starts. */
  static async host(solver: ClothSolver, onLost: () => void): Promise<RemoteCloth | undefined> {
    const remote = new RemoteCloth(solver);
    const onMessage = (buffer: ArrayBuffer): void => remote.take(new ClothFrame(buffer, remote.offsets.length / 3));
    remote.hosted = await hostOnWorker<ClothRequest, ArrayBuffer>("cloth", { onMessage, onLost });
    return remote.hosted && remote;
  }

  /** Starts again, at rest: from `shape`, or else on the targets. */
  restart(targets: Float32Array, carriage: Affine, shape?: Float32Array): void {
    for (let i = 0; i < targets.length; i++) this.offsets[i] = shape ? shape[i] - targets[i] : 0;
    invert(carriage, this.undo);
    this.contacts.fill(0);
    this.restarts = true;
    this.isAsleep = false;
  }

  /** Sends a frame, unless the last is still away. Then its time goes with the next. */
  advance(stride: Stride): void {
    if (this.isAway && this.isShared && Atomics.load(this.frame.words, 0) === 0) this.take(this.frame);
    this.owed = Math.min(LONGEST_FRAME, this.owed + stride.seconds);
    if (this.isAway) return;
    const { request, solver } = this;
    request.buffer = undefined;
    if (solver.revision !== this.solverRevision) this.tellSolver();
    if (solver.ties.revision !== this.tiesRevision) this.tellBodies();
    const { frame } = this;
    this.writeBodies();
    frame.numbers[SECONDS] = this.owed;
    frame.numbers[QUALITY] = stride.quality;
    frame.numbers[RESTARTS] = Number(this.restarts);
    frame.targets.set(stride.targets);
    frame.origin.set(stride.origin);
    frame.centre.set(stride.centre);
    frame.velocity.set(stride.velocity);
    frame.spin.set(stride.spin);
    frame.gravity.set(stride.gravity);
    frame.wind.set(stride.wind);
    if (this.restarts) this.read(undefined, stride.carriage, frame.offsets);
    invert(stride.carriage, this.undoAway);
    this.isAway = true;
    this.restarts = false;
    this.owed = 0;
    if (this.isShared) Atomics.store(frame.words, 0, 1);
    else request.buffer = frame.buffer;
    this.hosted!.post(request, this.isShared ? undefined : [frame.buffer as ArrayBuffer]);
  }

  /** Writes the latest offsets, turned as the carriage has turned since, and added to any `targets`. */
  read(targets: Float32Array | undefined, carriage: Affine, out: Float32Array): void {
    const { offsets } = this;
    const m = compose(this.undo, carriage, this.turn);
    if (targets) out.set(targets);
    else out.fill(0);
    for (let i = 0; i < out.length; i += 3) {
      const x = offsets[i];
      const y = offsets[i + 1];
      const z = offsets[i + 2];
      out[i] += x * m[0] + y * m[4] + z * m[8];
      out[i + 1] += x * m[1] + y * m[5] + z * m[9];
      out[i + 2] += x * m[2] + y * m[6] + z * m[10];
    }
  }

  dispose(): void {
    this.hosted!.dispose();
  }

  private take(frame: ClothFrame): void {
    this.frame = frame;
    this.isAway = false;
    if (this.restarts) return; // the answer is to a cloth that is no more
    this.offsets.set(frame.offsets);
    this.contacts.set(frame.contacts);
    this.undo.set(this.undoAway);
    this.isAsleep = frame.numbers[IS_ASLEEP] === 1;
    this.hasOverflowed = frame.numbers[HAS_OVERFLOWED] === 1;
  }

  private tellSolver(): void {
    const { recipe, revision } = this.solver;
    // A Behavior's settings carry its other options along, and those may be meshes or functions.
    const own = Object.entries(recipe.settings).filter(([name]) => name === "isProxy" || (name in CLOTH_PARAMETERS && !PER_VERTEX.includes(name)));
    this.hosted!.post({ kind: "solver", recipe: { ...recipe, settings: Object.fromEntries(own) as SolverSettings } });
    this.solverRevision = revision;
  }

  private tellBodies(): void {
    const { bodies, revision } = this.solver.ties;
    const places = bodies.map((body) => this.told.findIndex((told) => told.body === body));
    const recipeOf = (body: ColliderBody): BodyRecipe =>
      body instanceof MeshBody ? body.shape : { kind: (body as PrimitiveBody).kind, meetsEdges: body.meetsEdges };
    this.hosted!.post({ kind: "bodies", bodies: places.map((place, i) => (place < 0 ? recipeOf(bodies[i]) : place)) });
    this.told = bodies.map((body, i) => this.told[places[i]] ?? { body, moves: -1, jumps: -1, reshapes: (body as MeshBody).reshapes });
    this.tiesRevision = revision;
    const pointCount = this.offsets.length / 3;
    const bytes = ClothFrame.bytesFor(pointCount, bodies);
    this.request.buffer = this.isShared ? new SharedArrayBuffer(bytes) : new ArrayBuffer(bytes);
    this.frame = new ClothFrame(this.request.buffer, pointCount);
  }

  private writeBodies(): void {
    const { frame } = this;
    for (let i = 0, at = frame.firstBody; i < this.told.length; i++) {
      const told = this.told[i];
      const { body } = told;
      if (body instanceof MeshBody && body.reshapes !== told.reshapes) {
        this.hosted!.post({ kind: "reshape", body: i, rest: body.shape.rigging!.rest });
        told.reshapes = body.reshapes;
      }
      at = frame.writeBody(at, body, body.moves !== told.moves, body.jumps !== told.jumps);
      told.moves = body.moves;
      told.jumps = body.jumps;
    }
  }
}

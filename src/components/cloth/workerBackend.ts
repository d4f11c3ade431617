// Steps a cloth on a worker. It is loaded only when a cloth asks for one.
//
// The worker answers a frame late, with each particle's offset from its target. Those are added to the targets of the
// frame being drawn, so the pins, whose offsets are zero, always meet their bones.
import {
  type ClothBackend,
  type ClothModel,
  type ColliderBody,
  type FrameInput,
  MeshBody,
  type PrimitiveBody,
} from "../../kernel/core.js";
// eslint-disable-next-line no-restricted-imports -- through core.js, it would be in every page that has cloth
import {
  ClothFrame,
  type ClothRequest,
  type ColliderDescription,
  HAS_OVERFLOWED,
  IS_ASLEEP,
  RESTARTS,
} from "../../kernel/worker/clothFrame.js";
import { type Affine, compose, identity, invert } from "../scene/affine.js";
import { LONGEST_FRAME } from "../scene/drapeScene.js";
import { type Hosted, hostOnWorker } from "../workers/hosting.js";

/** A collider as the worker last heard of it. */
interface Told {
  body: ColliderBody;
  moves: number;
  jumps: number;
  reshapes: number;
}

export class WorkerBackend implements ClothBackend {
  isAsleep = false;
  private hosted: Hosted<ClothRequest> | undefined;
  private readonly model: ClothModel;
  private readonly referenceSpace: Affine;
  private readonly isShared = typeof SharedArrayBuffer !== "undefined" && globalThis.crossOriginIsolated !== false;
  private readonly request = { kind: "frame" as const, buffer: undefined as ArrayBufferLike | undefined };
  private readonly offsets: Float32Array;
  private readonly contacts: Float32Array;
  /** From the world to the reference space, as of the offsets in hand and of the frame that is away. */
  private readonly undo = identity();
  private readonly undoAway = identity();
  private readonly turn = identity();
  private frame!: ClothFrame;
  private told: Told[] = [];
  /** What the worker has yet to hear of. */
  private hasNewModel = true;
  private newBodies: readonly ColliderBody[] | undefined = [];
  private isAway = false;
  private restarts = true;
  private hasOverflowed = false;
  private owed = 0;

  private constructor(model: ClothModel, referenceSpace: Affine) {
    this.model = model;
    this.referenceSpace = referenceSpace;
    this.offsets = new Float32Array(model.rest.length);
    this.contacts = new Float32Array((4 * this.offsets.length) / 3);
  }

  /** It borrows its first two arguments. Undefined if no worker starts. */
  static async host(model: ClothModel, referenceSpace: Affine, onLost: () => void): Promise<WorkerBackend | undefined> {
    const backend = new WorkerBackend(model, referenceSpace);
    const onMessage = (buffer: ArrayBuffer): void => backend.take(new ClothFrame(buffer, model.rest.length / 3));
    backend.hosted = await hostOnWorker<ClothRequest, ArrayBuffer>("cloth", { onMessage, onLost });
    return backend.hosted && backend;
  }

  update(): void {
    this.hasNewModel = true;
  }

  setColliders(bodies: readonly ColliderBody[]): void {
    this.newBodies = bodies;
  }

  restart({ targets }: FrameInput, shape?: Float32Array): void {
    for (let i = 0; i < targets.length; i++) this.offsets[i] = shape ? shape[i] - targets[i] : 0;
    invert(this.referenceSpace, this.undo);
    this.contacts.fill(0);
    this.restarts = true;
    this.isAsleep = false;
  }

  /** Offsets that turn with the reference space go along by themselves. */
  teleport(): void {
    this.restarts = true;
  }

  /** Sends a frame, unless the last is still away. Then its time goes with the next. */
  step(input: FrameInput): boolean {
    if (this.isAway && this.isShared && Atomics.load(this.frame.words, 0) === 0) this.take(this.frame);
    this.owed = Math.min(LONGEST_FRAME, this.owed + input.seconds);
    if (this.isAway) return !this.hasOverflowed;
    const { request } = this;
    request.buffer = undefined;
    if (this.hasNewModel) this.hosted!.post({ kind: "model", model: this.model });
    if (this.newBodies) this.tellBodies(this.newBodies);
    const { frame } = this;
    this.writeBodies();
    frame.write(input, this.owed);
    frame.numbers[RESTARTS] = Number(this.restarts);
    if (this.restarts) this.turnOffsets(frame.offsets.fill(0));
    invert(this.referenceSpace, this.undoAway);
    this.isAway = true;
    this.restarts = this.hasNewModel = false;
    this.newBodies = undefined;
    this.owed = 0;
    if (this.isShared) Atomics.store(frame.words, 0, 1);
    else request.buffer = frame.buffer;
    this.hosted!.post(request, this.isShared ? undefined : [frame.buffer as ArrayBuffer]);
    return !this.hasOverflowed;
  }

  read({ targets }: FrameInput, out: Float32Array): void {
    out.set(targets);
    this.turnOffsets(out);
  }

  readContacts(out: Float32Array): void {
    out.set(this.contacts);
  }

  dispose(): void {
    this.hosted!.dispose();
  }

  /** Adds the latest offsets to `out`, turned as the reference space has turned since. */
  private turnOffsets(out: Float32Array): void {
    const { offsets } = this;
    const m = compose(this.undo, this.referenceSpace, this.turn);
    for (let i = 0; i < out.length; i += 3) {
      for (let k = 0; k < 3; k++)
        out[i + k] += offsets[i] * m[k] + offsets[i + 1] * m[4 + k] + offsets[i + 2] * m[8 + k];
    }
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

  private tellBodies(bodies: readonly ColliderBody[]): void {
    const places = bodies.map((body) => this.told.findIndex((told) => told.body === body));
    const describe = (body: ColliderBody): ColliderDescription =>
      body instanceof MeshBody ? body.shape : { kind: (body as PrimitiveBody).kind, meetsEdges: body.meetsEdges };
    this.hosted!.post({ kind: "bodies", bodies: places.map((place, i) => (place < 0 ? describe(bodies[i]) : place)) });
    this.told = bodies.map(
      (body, i) => this.told[places[i]] ?? { body, moves: -1, jumps: -1, reshapes: (body as MeshBody).reshapes },
    );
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

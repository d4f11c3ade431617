// What passes between the page and a cloth on a worker. Rare changes are messages; a frame is one buffer.
import type { ClothModel, FrameInput } from "../cloth/backend.js";
import { type ColliderBody, MeshBody, type MeshShape } from "../cloth/colliderBody.js";
import type { Primitive } from "../cloth/shapes.js";
import { POSE_WORDS } from "../wasm/clothLayout.js";
import { ints, wasm } from "../wasm/runtime.js";

export type ColliderDescription = { kind: Primitive["kind"]; meetsEdges: boolean } | MeshShape;

export type ClothRequest =
  | { kind: "model"; model: ClothModel }
  /** A number stands for the body that had that place in the last list. */
  | { kind: "bodies"; bodies: (ColliderDescription | number)[] }
  | { kind: "reshape"; body: number; rest: Float32Array }
  /** A shared buffer is sent once; one that is not goes there and back with each frame. */
  | { kind: "frame"; buffer: ArrayBufferLike | undefined };

// The frame's doubles. The first holds the integer that says whose turn it is.
const SECONDS = 1;
const QUALITY = 2;
/** Set if the cloth is to start afresh, in the shape that `offsets` gives. */
export const RESTARTS = 3;
export const IS_ASLEEP = 4;
export const HAS_OVERFLOWED = 5;
const VECTORS = 6;
const DOUBLES = VECTORS + 3 * 6;

const COPIED = ["origin", "centre", "velocity", "spin", "gravity", "wind", "targets"] as const;

// A body's words: flags, its pose and, for a mesh, its matrices or points.
const [MOVED, JUMPED, SKINNED, MIRRORED] = [1, 2, 4, 8];
const HEAD = 2;

/** Views on a frame's buffer. */
export class ClothFrame implements FrameInput {
  readonly buffer: ArrayBufferLike;
  readonly words: Int32Array;
  readonly numbers: Float64Array;
  readonly origin: Float64Array;
  readonly centre: Float64Array;
  readonly velocity: Float64Array;
  readonly spin: Float64Array;
  readonly gravity: Float64Array;
  readonly wind: Float64Array;
  readonly targets: Float32Array;
  /** From each target to its particle. */
  readonly offsets: Float32Array;
  readonly contacts: Float32Array;
  private readonly floats: Float32Array;

  static bytesFor(pointCount: number, bodies: readonly ColliderBody[]): number {
    const room = (body: ColliderBody): number =>
      body instanceof MeshBody ? Math.max(body.shape.points.length, 16 * (body.shape.rigging?.jointCount ?? 0)) + 1 : 0;
    return 8 * DOUBLES + 40 * pointCount + 4 * bodies.reduce((sum, body) => sum + HEAD + POSE_WORDS + room(body), 0);
  }

  constructor(buffer: ArrayBufferLike, pointCount: number) {
    const vector = (i: number): Float64Array => new Float64Array(buffer, 8 * (VECTORS + 3 * i), 3);
    this.buffer = buffer;
    this.words = new Int32Array(buffer);
    this.floats = new Float32Array(buffer);
    this.numbers = new Float64Array(buffer, 0, VECTORS);
    [this.origin, this.centre, this.velocity, this.spin, this.gravity, this.wind] = [0, 1, 2, 3, 4, 5].map(vector);
    this.targets = new Float32Array(buffer, 8 * DOUBLES, 3 * pointCount);
    this.offsets = new Float32Array(buffer, 8 * DOUBLES + 12 * pointCount, 3 * pointCount);
    this.contacts = new Float32Array(buffer, 8 * DOUBLES + 24 * pointCount, 4 * pointCount);
  }

  get seconds(): number {
    return this.numbers[SECONDS];
  }

  get quality(): number {
    return this.numbers[QUALITY];
  }

  /** Copies a frame's input, to last `seconds`. */
  write(input: FrameInput, seconds: number): void {
    this.numbers[SECONDS] = seconds;
    this.numbers[QUALITY] = input.quality;
    for (let i = 0; i < COPIED.length; i++) this[COPIED[i]].set(input[COPIED[i]]);
  }

  /** The word at which the first body is written. */
  get firstBody(): number {
    return 2 * DOUBLES + 2 * this.targets.length + this.contacts.length;
  }

  /** Returns the word after it. */
  writeBody(at: number, body: ColliderBody, moved: boolean, jumped: boolean): number {
    const { words } = this;
    const mesh = body instanceof MeshBody ? body : undefined;
    words[at] =
      (moved ? MOVED : 0) | (jumped ? JUMPED : 0) | (mesh?.isSkinned ? SKINNED : 0) | (mesh?.isMirrored ? MIRRORED : 0);
    words[at + 1] = moved && mesh ? mesh.posedBy.length : 0;
    for (let i = 0, memory = ints(); moved && i < POSE_WORDS; i++) words[at + HEAD + i] = memory[body.pose + i];
    if (moved && mesh) this.floats.set(mesh.posedBy, at + HEAD + POSE_WORDS);
    return at + HEAD + POSE_WORDS + words[at + 1];
  }

  /** Moves a body as its twin moved. Returns the word after it. */
  readBody(at: number, body: ColliderBody): number {
    const { words } = this;
    const [flags, pose] = [words[at], at + HEAD];
    const end = pose + POSE_WORDS + words[at + 1];
    if (flags & MOVED && body instanceof MeshBody) {
      const origin = new Float64Array(words.slice(pose, pose + 6).buffer);
      body[flags & SKINNED ? "skinTo" : "moveTo"](
        this.floats.subarray(pose + POSE_WORDS, end),
        origin,
        (flags & MIRRORED) !== 0,
      );
    } else if (flags & MOVED) {
      const to = wasm().colliderBeginMove(body.address) >>> 2;
      ints().set(words.subarray(pose, end), to);
      wasm().colliderEndMove(body.address);
    }
    if (flags & JUMPED) body.rest(true);
    return end;
  }
}

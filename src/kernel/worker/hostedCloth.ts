import { type ClothModel, LocalBackend } from "../cloth/backend.js";
import { type ColliderBody, MeshBody, PrimitiveBody } from "../cloth/colliderBody.js";
import {
  ClothFrame,
  type ClothRequest,
  type ColliderDescription,
  HAS_OVERFLOWED,
  IS_ASLEEP,
  RESTARTS,
} from "./clothFrame.js";
import type { HostedObject, Send } from "./protocol.js";

const ZERO = [0, 0, 0] as const;
const UP = [0, 1, 0] as const;
/** The fields of every primitive. The first frame brings the true pose. */
const ANY_POSE = { center: ZERO, point: ZERO, a: ZERO, b: UP, normal: UP, halfExtents: UP, radius: 0 };

const bodyOf = (description: ColliderDescription): ColliderBody =>
  "kind" in description
    ? new PrimitiveBody({ ...ANY_POSE, kind: description.kind }, description.meetsEdges)
    : new MeshBody(description);

/** A cloth on a worker. components/cloth/workerBackend.ts is the other end. */
export class HostedCloth implements HostedObject<ClothRequest> {
  private readonly reply: Send<ArrayBuffer>;
  private backend: LocalBackend | undefined;
  private bodies: ColliderBody[] = [];
  private pointCount = 0;
  private frame!: ClothFrame;

  constructor(reply: Send<ArrayBuffer>) {
    this.reply = reply;
  }

  receive(request: ClothRequest): void {
    if (request.kind === "model") this.follow(request.model);
    else if (request.kind === "bodies") this.setBodies(request.bodies);
    else if (request.kind === "reshape") (this.bodies[request.body] as MeshBody).setRest(request.rest);
    else this.run((this.frame = request.buffer ? new ClothFrame(request.buffer, this.pointCount) : this.frame));
  }

  dispose(): void {
    this.backend?.dispose();
    for (const body of this.bodies) body.dispose();
  }

  private follow(model: ClothModel): void {
    if (this.backend) for (const part of ["settings", "limits", "rest"] as const) this.backend.update(model, part);
    else this.backend = new LocalBackend(model);
    this.pointCount = model.rest.length / 3;
  }

  private setBodies(list: (ColliderDescription | number)[]): void {
    const before = this.bodies;
    this.bodies = list.map((entry) => (typeof entry === "number" ? before[entry] : bodyOf(entry)));
    this.backend!.setColliders(this.bodies);
    for (const body of before) if (!this.bodies.includes(body)) body.dispose();
  }

  private run(frame: ClothFrame): void {
    const { numbers, targets, offsets, buffer } = frame;
    const backend = this.backend!;
    this.bodies.reduce((at, body) => frame.readBody(at, body), frame.firstBody);
    if (numbers[RESTARTS])
      backend.restart(
        frame,
        offsets.map((offset, i) => offset + targets[i]),
      );
    else numbers[HAS_OVERFLOWED] = Number(!backend.step(frame));
    for (const body of this.bodies) body.rest();
    backend.read(frame, offsets);
    backend.readContacts(frame.contacts);
    for (let i = 0; i < offsets.length; i++) offsets[i] -= targets[i];
    numbers[IS_ASLEEP] = Number(backend.isAsleep);
    if (buffer instanceof ArrayBuffer) this.reply(buffer, [buffer]);
    else Atomics.store(frame.words, 0, 0);
  }
}

import { type ColliderBody, MeshBody, PrimitiveBody } from "../cloth/colliderBody.js";
import { ClothSolver, type SolverRecipe } from "../cloth/solver.js";
import { type BodyRecipe, ClothFrame, type ClothRequest, HAS_OVERFLOWED, IS_ASLEEP, QUALITY, RESTARTS, SECONDS } from "./clothFrame.js";
import type { HostedObject, Send } from "./protocol.js";

const ZERO = [0, 0, 0] as const;
const UP = [0, 1, 0] as const;
/** The fields of every primitive. The first frame brings the true pose. */
const ANY_POSE = { center: ZERO, point: ZERO, a: ZERO, b: UP, normal: UP, halfExtents: UP, radius: 0 };

const bodyOf = (recipe: BodyRecipe): ColliderBody =>
  "kind" in recipe ? new PrimitiveBody({ ...ANY_POSE, kind: recipe.kind }, recipe.meetsEdges) : new MeshBody(recipe);

/** A cloth's twin on a worker. components/cloth/remoteCloth.ts is the other end. */
export class HostedCloth implements HostedObject<ClothRequest> {
  private readonly reply: Send<ArrayBuffer>;
  private readonly weather = new Float64Array(6).fill(NaN);
  private solver: ClothSolver | undefined;
  private bodies: ColliderBody[] = [];
  private pointCount = 0;
  private frame!: ClothFrame;

  constructor(reply: Send<ArrayBuffer>) {
    this.reply = reply;
  }

  receive(request: ClothRequest): void {
    if (request.kind === "solver") this.follow(request.recipe);
    else if (request.kind === "bodies") this.setBodies(request.bodies);
    else if (request.kind === "reshape") (this.bodies[request.body] as MeshBody).setRest(request.rest);
    else this.run((this.frame = request.buffer ? new ClothFrame(request.buffer, this.pointCount) : this.frame));
  }

  dispose(): void {
    this.solver?.dispose();
    for (const body of this.bodies) body.dispose();
  }

  private follow({ rest, triangles, mirrored, settings, limits }: SolverRecipe): void {
    const solver = (this.solver ??= new ClothSolver(rest, triangles, settings, limits));
    solver.configure(settings);
    solver.setLimits(limits);
    solver.setRest(rest, mirrored);
    this.pointCount = rest.length / 3;
    this.weather.fill(NaN);
  }

  private setBodies(list: (BodyRecipe | number)[]): void {
    const bodies = list.map((entry) => (typeof entry === "number" ? this.bodies[entry] : bodyOf(entry)));
    for (const body of this.bodies.filter((old) => !bodies.includes(old))) {
      this.solver!.removeCollider(body);
      body.dispose();
    }
    for (const body of (this.bodies = bodies)) this.solver!.addCollider(body);
  }

  private run(frame: ClothFrame): void {
    const { numbers, origin, targets, offsets, gravity, wind, buffer } = frame;
    const { bodies, weather } = this;
    const solver = this.solver!;
    bodies.reduce((at, body) => frame.readBody(at, body), frame.firstBody);
    if (gravity.some((value, k) => value !== weather[k] || wind[k] !== weather[3 + k])) {
      weather.set([...gravity, ...wind]);
      solver.setWeather(gravity, wind);
    }
    solver.setQuality(numbers[QUALITY]);
    if (numbers[RESTARTS]) {
      solver.reset(targets, origin);
      solver.moveTo(offsets.map((offset, i) => offset + targets[i]), origin);
    } else {
      solver.setTargets(targets, origin);
      if (numbers[SECONDS] > 0) solver.carryAlong(frame.centre, frame.velocity, frame.spin, numbers[SECONDS]);
      numbers[HAS_OVERFLOWED] = Number(!solver.advance(numbers[SECONDS]));
    }
    for (const body of bodies) body.rest();
    solver.read(offsets, origin);
    solver.readContacts(frame.contacts);
    for (let i = 0; i < offsets.length; i++) offsets[i] -= targets[i];
    numbers[IS_ASLEEP] = Number(solver.isAsleep);
    if (buffer instanceof ArrayBuffer) this.reply(buffer, [buffer]);
    else Atomics.store(frame.words, 0, 0);
  }
}

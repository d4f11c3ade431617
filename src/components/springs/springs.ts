// A figure's running springs. A frame reads the animation, poses the colliders, watches for jumps, steps, and writes.
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { Node } from "@babylonjs/core/node.js";
import {
  boundsOf,
  emptyPoseOf,
  type JointSettings,
  MATRIX,
  SpringSolver,
  TICKS_PER_SECOND,
} from "../../kernel/core.js";
import { ClothColliders } from "../cloth/clothColliders.js";
import { Detail } from "../cloth/detail.js";
import { Surroundings } from "../cloth/surroundings.js";
import type { Placed } from "../colliders/clothBounds.js";
import { ColliderPool, type ColliderRequest } from "../colliders/colliderPool.js";
import { identity, invert, isSound, transformPoint } from "../scene/affine.js";
import { type Client, DrapeScene } from "../scene/drapeScene.js";
import { componentOf } from "../scene/vectors.js";
import { lastWorldOf, worldOf } from "../scene/world.js";
import type { FigureJoints } from "./figureJoints.js";
import type { ChainSet } from "./foundChains.js";
import { JointTree } from "./jointTree.js";
import { JumpWatcher } from "./jumpWatcher.js";
import type { SpringBoneOptions } from "./springOptions.js";
import { planSprings, settingsOf, sizeOf, type SpringPlan } from "./springPlan.js";

type Options = Required<SpringBoneOptions>;

/** The ticks in which the limbs go from the rest pose to their own, sweeping a skirt before them, and then hold still. */
const [SWEEP_TICKS, SETTLE_TICKS] = [16, 8];
const NO_GRAVITY = new Float64Array(3);

export class Springs implements Client {
  /** Before cloth and fits, which may be skinned to these bones. */
  readonly order = -1;
  readonly figure: FigureJoints;
  readonly plan: SpringPlan;
  readonly tree: JointTree;
  readonly solver: SpringSolver;
  readonly colliders: ClothColliders;
  paused = false;
  private options: Options;
  private readonly drape: DrapeScene;
  private readonly surroundings: Surroundings;
  private readonly watcher: JumpWatcher;
  private readonly detail: Detail | undefined;
  private readonly onBroken: () => void;
  private readonly tipPlaces: Int32Array;
  private readonly placed: Placed;
  private readonly world = identity();
  private readonly blend = new Float64Array(1);
  private readonly frame = identity();
  /** In a list of anything, so that the caller's number is passed on as it is, and not boxed again. */
  private readonly stepLengths: unknown[] = [undefined];
  private readonly runStep = (): void => this.run(this.stepLengths[0] as number);
  /** What the next frame must do first. */
  private state: "running" | "teleported" | "stopped" = "running";

  /** `onBroken` is called in a frame that finds the figure's tree changed. */
  constructor(figure: FigureJoints, set: ChainSet, options: Options, subject: string, onBroken: () => void) {
    const { root } = (this.figure = figure);
    const drape = (this.drape = DrapeScene.of(root.getScene()));
    const surrounded = { outfit: undefined, surface: { sources: [{ mesh: root }] }, wearerMesh: root };
    this.options = options;
    this.onBroken = onBroken;
    this.surroundings = new Surroundings(surrounded, drape, options.colliders, NO_GRAVITY, subject);
    const { model } = (this.plan = planSprings(figure, set, options));
    this.tree = new JointTree(figure, this.plan);
    const solver = (this.solver = new SpringSolver(model, this.tree.readFromRest(emptyPoseOf(model), 0)));
    let end = 0;
    this.tipPlaces = Int32Array.from(
      model.chains.flatMap(({ joints }) => ((end += 3 * joints.length), [end - 3, end - 2, end - 1])),
    );
    this.placed = { origin: new Float64Array(3), points: new Float32Array(this.tipPlaces.length) };
    this.colliders = new ClothColliders(drape, (bodies) => solver.bodies.set(bodies));

    const places = [0, 0, 0, ...solver.heads, ...solver.shown];
    const toRoot = invert(worldOf(root));
    for (let at = 3; at < places.length; at += 3) transformPoint(toRoot, places, at, places, at);
    const bounds = boundsOf(places);
    const mesh: AbstractMesh | undefined = figure.meshes[0];
    this.watcher = new JumpWatcher(model, bounds.diagonal || 0);
    const surface = { bounds, sources: figure.meshes.map((one) => ({ mesh: one })) };
    this.detail = mesh && new Detail({ wearerMesh: mesh, surface, outfit: { height: bounds.diagonal } }, drape);
    this.configure(options);
    this.colliders.set(this.requests());
    this.tree.read(solver.history.latest);
    if (this.isPoseSound()) this.start();
    else this.state = "stopped";
    drape.add(this);
  }

  /** Takes options that leave the chains as they are. */
  configure(options: Options): void {
    const { solver, plan } = this;
    this.options = options;
    solver.configure(
      plan.chains.flatMap((_, chain) => this.settingsOf(chain)),
      plan.chains.map(({ airDrag = 1 }) => (options.airDrag === "auto" ? airDrag : options.airDrag)),
    );
    solver.inertia = options.inertia;
    solver.gustiness = options.gustiness;
  }

  /** In units of the solver's `size`. */
  settingsOf(chain: number): JointSettings[] {
    return settingsOf(this.plan.chains[chain], this.options, sizeOf(this.figure.root, this.options));
  }

  update(dt: number): void {
    if (!this.tree.isIntact()) return this.onBroken();
    this.run(this.paused ? 0 : dt);
  }

  /** Runs frames of its own, outside the scene's. */
  step(seconds: number): void {
    const frames = Math.max(1, Math.ceil((seconds * TICKS_PER_SECOND) / 4));
    this.stepLengths[0] = frames === 1 ? seconds : seconds / frames;
    for (let frame = 0; frame < frames; frame++) this.drape.run(this.runStep);
  }

  reset(): void {
    this.state = "stopped";
    this.tree.restore();
  }

  /** Gives the joints back to the animation, until the function that this returns is called, or the next frame. */
  showAnimation(): () => void {
    this.tree.restore();
    return () => this.state !== "stopped" && this.tree.write(this.solver.bones.turned, this.blend);
  }

  teleport(): void {
    if (this.state === "running") this.state = "teleported";
  }

  dispose(): void {
    this.drape.remove(this);
    this.tree.restore();
    this.colliders.dispose();
    this.solver.dispose();
    this.detail?.dispose();
  }

  private run(dt: number): void {
    const { solver, tree, detail, options, drape, watcher, figure } = this;
    const { history } = solver;
    tree.read(history.next());
    lastWorldOf(figure.root, this.world);
    const isActive = figure.root.isEnabled() && this.plan.chains.length > 0 && this.isPoseSound();
    if (isActive) detail?.update(options, this.world, false);
    if (!isActive || (detail && (detail.isUnseen || detail.level === 0))) {
      if (this.state !== "stopped") this.reset();
      return;
    }
    this.poseColliders(dt);
    for (let k = 0; k < 3; k++) solver.wind[k] = componentOf(options.wind, k) + componentOf(drape.wind, k) || 0;

    watcher.dt = dt;
    let jump = watcher.watch(history.before.drivers, history.latest.drivers);
    if (jump === "resize") {
      solver.rescale(watcher.growth);
      jump = watcher.watch(history.before.drivers, history.latest.drivers);
    }
    if (this.state === "stopped" || jump === "snap") this.start();
    else if (this.state === "teleported" || jump === "teleport" || dt === 0) solver.jump();
    this.state = "running";
    solver.dt = dt;
    solver.advance();

    if (!solver.isFinite) return this.reset();
    this.blend[0] = options.blend * (detail ? detail.presence : 1);
    tree.write(solver.bones.turned, this.blend);
    for (let i = 0; i < figure.skeletons.length; i++) drape.unpose(figure.skeletons[i]);
  }

  private isPoseSound(): boolean {
    const { drivers } = this.solver.history.latest;
    const at = MATRIX * this.plan.model.root;
    for (let i = 0; i < 9; i++) this.frame[i + Math.floor(i / 3)] = drivers[at + i];
    return isFiniteList(drivers) && isSound(this.frame);
  }

  /** Puts the chains on the latest pose. A leg that is raised there would be outside a skirt, so it gets there by steps. */
  private start(): void {
    const { solver, tree } = this;
    const { history, surface, model } = solver;
    if (surface) {
      const lineOf = (node: number): number[] => (node < 0 ? [] : [node, ...lineOf(model.parents[node])]);
      const lines = [...new Set(model.neighbours.flat())].map((chain) => lineOf(model.chains[chain].anchor));
      const waist = lines[0].find((node) => lines.every((line) => line.includes(node)));
      tree.readFromRest(history.latest, 0, waist);
      solver.reset();
      solver.dt = 1 / TICKS_PER_SECOND;
      for (let tick = 1; tick <= SWEEP_TICKS + SETTLE_TICKS; tick++) {
        tree.readFromRest(history.next(), Math.min(1, tick / SWEEP_TICKS), waist);
        solver.advance();
        solver.stop();
      }
    }
    solver.reset(true);
  }

  private poseColliders(dt: number): void {
    const { placed, solver } = this;
    const { origin, points } = placed;
    // Solid meshes are looked for well beyond these, so the chains' ends stand for the rest.
    for (let k = 0; k < 3; k++) origin[k] = this.world[12 + k];
    for (let at = 0; at < points.length; at++)
      points[at] = solver.shown[this.tipPlaces[at]] - this.world[12 + (at % 3)];
    if (this.surroundings.hasChanged(placed, undefined)) this.colliders.set(this.requests());
    this.colliders.update(dt);
    solver.bodies.follow();
  }

  /** Unless they were asked for, it meets neither the character controller that carries it nor its own meshes. */
  private requests(): ColliderRequest[] {
    const { root, meshes } = this.figure;
    const { offered } = this.drape.part(ColliderPool);
    const listed: unknown[] = [this.options.colliders].flat().map((entry) => Object(entry).mesh ?? entry);
    return this.surroundings.requests().filter(({ owner }) => {
      const node = (owner as { transformNode?: Node }).transformNode ?? (owner as Node);
      const isOwn = node === root || root.isDescendantOf(node) || (meshes as Node[]).includes(owner as Node);
      const isSkeleton = listed.some((entry) => entry && entry === (owner as AbstractMesh).skeleton);
      return !isOwn || offered.has(node) || listed.includes(node) || isSkeleton;
    });
  }
}

function isFiniteList(values: Float64Array): boolean {
  let sum = 0;
  for (let i = 0; i < values.length; i++) sum += values[i];
  return sum - sum === 0;
}

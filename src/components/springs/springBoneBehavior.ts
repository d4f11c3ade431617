import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import type { Node } from "@babylonjs/core/node.js";
import type { Scene } from "@babylonjs/core/scene.js";
import { checkOption, DrapeError } from "../../kernel/core.js";
import type { Counterparts } from "../behavior/counterparts.js";
import { DrapeBehavior, drapeBehaviorsOf } from "../behavior/drapeBehavior.js";
import { CLOTH_BEHAVIOR_PARAMETERS, type Colliders } from "../cloth/clothOptions.js";
import type { VectorLike } from "../scene/vectors.js";
import { FigureJoints, nodeOf } from "./figureJoints.js";
import type { ChainSet } from "./foundChains.js";
import {
  checkSpringOptions,
  type Curve,
  isBone,
  isJoint,
  type Joint,
  type JointReference,
  mapJoints,
  SPRING_PARAMETERS,
  type SpringBoneOptions,
  type SpringChain,
  type SpringShape,
} from "./springOptions.js";
import { chooseChains } from "./springPlan.js";
import { Springs } from "./springs.js";
import { type SpringView, viewOf } from "./springView.js";

/** The options that the chains are built from. */
const STRUCTURAL: (keyof SpringBoneOptions)[] = ["roots", "chains", "shapes", "followsScale", "colliders", "surfaces"];

/** The springs are built anew when the figure's tree changes. */
interface Holder {
  springs: Springs;
  dispose(): void;
}

const holders = new WeakMap<object, Holder>();

export const springsOf = (behavior: object): Springs | undefined => holders.get(behavior)?.springs;

/** The scene's running springs. */
export const springsIn = (scene: Scene): Springs[] =>
  drapeBehaviorsOf(scene).all.flatMap((one) => springsOf(one) ?? []);

/**
 * Swings a figure's hair, tails, ears and skirts by their bones, on top of its animation. With no options it finds the
 * chains itself. Each option is also a property that can be changed while it runs.
 * @example
 * avatar.addBehavior(new SpringBoneBehavior());
 * fox.addBehavior(new SpringBoneBehavior({ roots: ["Tail"], stiffness: [3, 0.5], limits: 0.6 }));
 */
export class SpringBoneBehavior extends DrapeBehavior<SpringBoneOptions, Holder> {
  declare roots: readonly JointReference[] | undefined;
  declare chains: readonly SpringChain[] | undefined;
  declare shapes: readonly SpringShape[] | undefined;
  declare followsScale: boolean;
  declare stiffness: "auto" | Curve;
  declare drag: "auto" | Curve;
  declare gravity: "auto" | Curve;
  declare radius: "auto" | Curve;
  declare limits: "auto" | Curve;
  declare colliders: Colliders;
  declare surfaces: boolean;
  declare wind: VectorLike;
  declare gustiness: number;
  declare airDrag: "auto" | number;
  declare inertia: number;
  declare blend: number;
  declare lod: "auto" | boolean;
  declare lodSize: number;
  private isPaused = false;

  static {
    this.defineOptions(this.prototype, SPRING_PARAMETERS);
  }

  constructor(options: SpringBoneOptions & { enabled?: boolean } = {}) {
    super("SpringBone", SPRING_PARAMETERS, options);
  }

  /** While true, no time passes for the chains: they keep their shape, and the pose carries them along. */
  get paused(): boolean {
    return this.isPaused;
  }

  set paused(value: boolean) {
    this.isPaused = Boolean(value);
    if (this.work) this.work.springs.paused = this.isPaused;
    this.onChangedObservable.notifyObservers("paused");
  }

  /** Lets `seconds` pass for these springs alone, paused or not. */
  step(seconds = 1 / 60): void {
    checkOption(CLOTH_BEHAVIOR_PARAMETERS.settleTime, "seconds", seconds, "SpringBoneBehavior");
    this.running("step").step(seconds);
  }

  /** The chains and their colliders as they stand. */
  inspect(): SpringView {
    return viewOf(this.running("inspect"));
  }

  /** Puts the chains back on the animated pose, at rest. */
  reset(): void {
    this.work?.springs.reset();
  }

  /** Treats the figure's move in the coming frame as a jump: the chains come along as they are. Long jumps need no call. */
  teleport(): void {
    this.work?.springs.teleport();
  }

  /** For saving: the options that list joints, with names in place of those. */
  namedOptions(node: TransformNode): SpringBoneOptions {
    const figure = new FigureJoints(node);
    return mapJoints(this.options, (joint) => figure.nameOf(joint));
  }

  /** For copying: takes the present swing out of a copy's joints, and gives the same options with those. */
  prepareCopy(counterparts: Counterparts): SpringBoneOptions {
    const figure = this.attachedNode && new FigureJoints(this.attachedNode);
    const copyOf = (joint: Joint): Joint =>
      isBone(joint)
        ? counterparts.of(joint.getSkeleton()).bones[joint.getSkeleton().bones.indexOf(joint)]
        : counterparts.of(joint);
    this.work?.springs.tree.restoreCopies(copyOf);
    return mapJoints(this.options, (reference) => {
      const joint = isJoint(reference) ? nodeOf(reference) : figure?.named(reference);
      return joint ? copyOf(joint) : reference;
    });
  }

  protected override check(options: SpringBoneOptions): void {
    checkSpringOptions(options, this.subject);
  }

  protected start(node: TransformNode): Holder {
    this.check(this.options); // a list may have been edited in place
    const holder: Holder = {
      springs: this.build(node, this.choose(node, this.options), this.options),
      dispose: () => {
        holders.delete(this);
        holder.springs.dispose();
      },
    };
    holders.set(this, holder);
    return holder;
  }

  protected change(holder: Holder, options: SpringBoneOptions, key: keyof SpringBoneOptions): void {
    if (!STRUCTURAL.includes(key)) return holder.springs.configure(options as Required<SpringBoneOptions>);
    this.rebuild(this.choose(this.attachedNode!, options), options);
  }

  private choose(node: TransformNode, options: SpringBoneOptions): ChainSet {
    const others = springsIn(node.getScene()).filter((springs) => springs !== this.work?.springs);
    const taken = new Set<Node>(others.flatMap(({ tree }) => tree.joints));
    const isTaken = (joint: Node): boolean => taken.has(joint);
    return chooseChains(new FigureJoints(node), options, isTaken, this.subject);
  }

  private build(node: TransformNode, set: ChainSet, options: SpringBoneOptions): Springs {
    const onBroken = (): void => this.rebuild(set, this.options);
    const springs = new Springs(
      new FigureJoints(node),
      set,
      options as Required<SpringBoneOptions>,
      this.subject,
      onBroken,
    );
    springs.paused = this.isPaused;
    return springs;
  }

  /** The new springs must find the joints as the animation has them, and may still be refused. */
  private rebuild(set: ChainSet, options: SpringBoneOptions): void {
    const { springs: before } = this.work!;
    before.tree.restore();
    this.work!.springs = this.build(this.attachedNode!, set, options);
    before.dispose();
  }

  private running(action: string): Springs {
    if (this.work) return this.work.springs;
    throw new DrapeError(
      "INVALID_STATE",
      `${this.subject}: there are no springs to ${action}. Add it to a figure, enable it, and await whenReadyAsync().`,
    );
  }
}

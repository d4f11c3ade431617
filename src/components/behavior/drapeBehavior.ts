import type { Behavior } from "@babylonjs/core/Behaviors/behavior.js";
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import { Logger } from "@babylonjs/core/Misc/logger.js";
import { Observable } from "@babylonjs/core/Misc/observable.js";
import { UniqueIdGenerator } from "@babylonjs/core/Misc/uniqueIdGenerator.js";
import type { Scene } from "@babylonjs/core/scene.js";
import { checkOptions, copyOption, DrapeError, isList, type ParameterTable } from "../../kernel/core.js";
import { giveWayTo, passOnToClones } from "./inheritance.js";
import { meshesAt } from "../mesh/findMeshes.js";
import { join, leave, pendingUnder, type Stacked, STAGES } from "../mesh/stack.js";
import { DrapeScene } from "../scene/drapeScene.js";

/** What a Behavior has built on its node. */
export interface Running {
  dispose(): void;
}

/** Work that goes on after `start` has returned. */
export interface BackgroundWork extends Pick<Stacked, "pending" | "follows"> {
  readonly failure: unknown;
}

/** A Behavior of any kind. */
// eslint-disable-next-line @typescript-eslint/no-explicit-any -- the options are both read and written
export type AnyDrapeBehavior = DrapeBehavior<any, Running>;

export interface DrapeBehaviors {
  /** In the order in which they were attached. */
  readonly all: readonly AnyDrapeBehavior[];
  readonly onAddedObservable: Observable<AnyDrapeBehavior>;
  readonly onRemovedObservable: Observable<AnyDrapeBehavior>;
}

/** The Behaviors of this package that are attached in a scene. */
export const drapeBehaviorsOf = (scene: Scene): DrapeBehaviors =>
  DrapeScene.of(scene).behaviors as unknown as DrapeBehaviors;

let attachments = 0;

interface Waiter {
  resolve(): void;
  reject(error: unknown): void;
}

/**
 * What all the Behaviors share: options that are also live properties, `enabled`, `whenReadyAsync`, and an attach and
 * detach that are safe in any order.
 */
export abstract class DrapeBehavior<Options extends object, Work extends Running> implements Behavior<TransformNode> {
  readonly name: string;
  /** The unit, range, default and help of each option. */
  readonly parameters: ParameterTable<Options>;
  /** Gives the name of an option that has been set, or "enabled". */
  readonly onChangedObservable = new Observable<string>();
  protected options: Options;
  protected work: Work | undefined;
  private node: TransformNode | null = null;
  private isEnabled = true;
  private failure: unknown;
  private waiters: Waiter[] = [];
  private member: Stacked | undefined;
  private attachment = 0;
  /** Babylon's latest unique id when it was added. */
  private addedAt = Infinity;
  private stopPassingOn: (() => void) | undefined;

  protected constructor(name: string, table: ParameterTable<Options>, options: Options) {
    this.name = name;
    this.parameters = table;
    const { enabled = true, ...rest } =
      typeof options === "object" && options && !isList(options) ? (options as { enabled?: boolean }) : {};
    if (typeof options !== "object" || !options || isList(options)) checkOptions(table, options, this.subject);
    this.options = {} as Options;
    this.check(rest as Options);
    for (const key of Object.keys(table) as (keyof Options)[])
      this.options[key] = this.valueOrDefault(key, options[key]);
    this.enabled = enabled;
  }

  get attachedNode(): TransformNode | null {
    return this.node;
  }

  /** Why it is not running, if something went wrong. */
  get error(): unknown {
    return this.failure ?? this.backgroundWork?.failure;
  }

  /** While false, the mesh is as it was without the Behavior. */
  get enabled(): boolean {
    return this.isEnabled;
  }

  set enabled(value: boolean) {
    if (typeof value !== "boolean")
      throw new DrapeError("INVALID_OPTION", `${this.subject}: enabled must be true or false.`);
    if (!value) this.stop();
    else if (this.node && !this.work) this.work = this.start(this.node);
    if (this.node) this.failure = undefined;
    this.isEnabled = value;
    this.onChangedObservable.notifyObservers("enabled");
  }

  init(): void {
    this.addedAt = UniqueIdGenerator.UniqueId;
    this.failure = undefined;
  }

  attach(node: TransformNode): void {
    if (this.node === node) return;
    if (this.node) {
      throw new DrapeError(
        "INVALID_STATE",
        `${this.subject}: it cannot be on "${node.name}" too. Make a new one for each mesh.`,
      );
    }
    // Babylon lists a behavior after attaching it, unless a load made it wait. Then no caller is there to catch.
    const deferred = node.behaviors.includes(this);
    giveWayTo(this, node);
    this.node = node;
    this.attachment = ++attachments;
    try {
      if (this.isEnabled) this.work = this.start(node);
      this.failure = undefined;
      join((this.member = this.asMember(node)));
      this.stopPassingOn = passOnToClones(this, node, deferred ? this.addedAt : undefined);
      for (const waiter of this.waiters.splice(0)) waiter.resolve();
    } catch (error) {
      this.node = null;
      this.failure = error;
      for (const waiter of this.waiters.splice(0)) waiter.reject(error);
      if (!deferred) throw error;
      return Logger.Error(String(error));
    }
    const { all, onAddedObservable } = DrapeScene.of(node.getScene()).behaviors;
    all.push(this);
    onAddedObservable.notifyObservers(this);
  }

  detach(): void {
    const { node } = this;
    if (this.member) leave(this.member);
    this.stop();
    this.stopPassingOn?.();
    this.member = this.stopPassingOn = undefined;
    this.node = null;
    if (!node) return;
    const { all, onRemovedObservable } = DrapeScene.of(node.getScene()).behaviors;
    all.splice(all.indexOf(this), 1);
    onRemovedObservable.notifyObservers(this);
  }

  /**
   * Resolves once the Behavior is attached and set up, which waits for any load in progress and for the fits under it.
   * Rejects if that fails, or if the Behavior is removed first.
   */
  async whenReadyAsync(): Promise<void> {
    if (!this.node && !this.failure)
      await new Promise<void>((resolve, reject) => this.waiters.push({ resolve, reject }));
    const { subject } = this;
    const next = (): Promise<void> | undefined =>
      this.member && (this.member.pending ?? pendingUnder(this.member.meshes, this.member.order));
    for (let pending = next(); pending; pending = next()) await pending;
    if (this.error) throw this.error;
    if (!this.node) throw new DrapeError("ABORTED", `${subject}: it was removed before it was ready. Add it again.`);
  }

  /** Makes each option of `table` a property of a Behavior class. */
  protected static defineOptions(prototype: object, table: object): void {
    for (const key of Object.keys(table)) {
      Object.defineProperty(prototype, key, {
        configurable: true,
        enumerable: true,
        get(this: DrapeBehavior<Record<string, unknown>, Running>) {
          return this.options[key];
        },
        set(this: DrapeBehavior<Record<string, unknown>, Running>, value: unknown) {
          this.setOption(key, value);
        },
      });
    }
  }

  /** How messages start. */
  protected get subject(): string {
    return `${this.name}Behavior${this.node ? ` on "${this.node.name}"` : ""}`;
  }

  protected check(options: Options): void {
    checkOptions(this.parameters, options, this.subject);
  }

  /** Its place among the Behaviors on its meshes, given one of {@link STAGES}. */
  protected orderAt(stage: number): number {
    return stage + this.attachment / 2 ** 32;
  }

  protected get backgroundWork(): BackgroundWork | undefined {
    return undefined;
  }

  protected get stackOrder(): number {
    return this.orderAt(STAGES.last);
  }

  /** Builds the Behavior's work, or throws with nothing changed. */
  protected abstract start(node: TransformNode): Work;

  /** Takes new options, of which `key` has changed, or throws with nothing changed. */
  protected abstract change(work: Work, options: Options, key: keyof Options): void;

  private stop(): void {
    const { work } = this;
    this.work = undefined;
    work?.dispose();
  }

  private asMember(node: TransformNode): Stacked {
    const meshes = meshesAt(node);
    const self = (): this => this;
    return {
      meshes,
      get order() {
        return self().stackOrder;
      },
      get pending() {
        return self().backgroundWork?.pending;
      },
      get follows() {
        return self().backgroundWork?.follows ?? [];
      },
      pause: () => this.stop(),
      resume: () => {
        if (this.node === node && !node.isDisposed() && !meshes.every((mesh) => mesh.isDisposed())) this.restart(node);
      },
    };
  }

  /** No caller is there to catch. If it cannot be built on the mesh as it is now, it waits for the next change. */
  private restart(node: TransformNode): void {
    this.failure = undefined;
    try {
      if (this.isEnabled && !this.work) this.work = this.start(node);
    } catch (error) {
      this.failure = error;
      Logger.Error(String(error));
    }
  }

  private setOption(key: keyof Options, value: Options[keyof Options]): void {
    this.check({ [key]: value } as Options);
    const options = { ...this.options, [key]: this.valueOrDefault(key, value) };
    if (this.work) this.change(this.work, options, key);
    this.options = options;
    this.onChangedObservable.notifyObservers(key as string);
  }

  private valueOrDefault(key: keyof Options, value: Options[keyof Options]): Options[keyof Options] {
    return value === undefined ? copyOption(this.parameters[key].default) : value;
  }
}

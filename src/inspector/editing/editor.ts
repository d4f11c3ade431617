import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import { Observable } from "@babylonjs/core/Misc/observable.js";
import type { Scene } from "@babylonjs/core/scene.js";
import type { SliceOptions } from "../../components/scene/runInSlices.js";
import { DrapeError } from "../../kernel/core.js";
import { type AnyBehavior, type Changes, type Kind, kindOf } from "../selection/behaviors.js";
import { History } from "./history.js";

export interface Notice {
  intent: "error" | "success";
  text: string;
  /** The option that it is about, and is shown beside. */
  concerning?: string;
}

export interface Task {
  label: string;
  /** From 0 to 1, once the work has said. */
  progress?: number;
  /** Missing if it cannot be stopped. */
  cancel?(): void;
}

export interface EditOptions {
  /** In words that can follow "Undo". */
  label?: string;
  /** Joins the edit to the one before, if that was of the same things and `history.endGesture()` has not been called. */
  continuous?: boolean;
  /** Whose panel shows a refusal. By default the target's. */
  owner?: object;
  concerning?: string;
  /** Runs after the edit, and after each undo and redo of it. */
  after?(): void;
}

export const wordsOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** "longRangeAttachments" as "long range attachments". */
export const spaced = (name: string): string => name.replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`).trim();

/** Makes the panels' changes to a scene. Each can be undone, and whatever goes wrong becomes a notice in words. */
export class Editor {
  readonly scene: Scene;
  readonly history = new History();
  /** Something that a panel shows may have changed. */
  readonly onChangedObservable = new Observable<void>();
  /** The Behavior that was added last, until its section has been brought into view. */
  unseen: AnyBehavior | undefined;
  private notices = new WeakMap<object, Notice>();
  private readonly tasks = new Map<object, Task>();

  constructor(scene: Scene) {
    this.scene = scene;
  }

  /** How the latest action in an owner's panel went. */
  noticeOf(owner: object): Notice | undefined {
    return this.notices.get(owner);
  }

  taskOf(owner: object): Task | undefined {
    return this.tasks.get(owner);
  }

  notify(owner: object, notice: Notice | undefined): void {
    if (notice) this.notices.set(owner, notice);
    else this.notices.delete(owner);
    this.onChangedObservable.notifyObservers();
  }

  complain(owner: object, error: unknown, concerning?: string): void {
    this.notify(owner, { intent: "error", text: wordsOf(error), concerning });
  }

  /** Runs an action, which may return words for its success. False if it threw. */
  attempt(owner: object, act: () => unknown, concerning?: string): boolean {
    try {
      const text = act();
      this.notify(owner, typeof text === "string" ? { intent: "success", text } : undefined);
      return true;
    } catch (error) {
      this.complain(owner, error, concerning);
      return false;
    }
  }

  /** The same for long work, of which an owner has one at a time. */
  async attemptAsync(
    owner: object,
    label: string,
    act: (options: Required<SliceOptions>) => Promise<unknown>,
    heedsSignal = true,
  ): Promise<void> {
    if (this.tasks.has(owner)) return;
    const controller = new AbortController();
    const task: Task = { label, cancel: heedsSignal ? () => controller.abort() : undefined };
    this.tasks.set(owner, task);
    this.notify(owner, undefined);
    try {
      const text = await act({ signal: controller.signal, onProgress: (done) => (task.progress = done) });
      if (typeof text === "string") this.notify(owner, { intent: "success", text });
    } catch (error) {
      if (!(controller.signal.aborted && error instanceof DrapeError && error.code === "ABORTED"))
        this.complain(owner, error);
    } finally {
      this.tasks.delete(owner);
      this.onChangedObservable.notifyObservers();
    }
  }

  /** Sets properties, all or none. */
  set(
    target: object,
    changes: Changes,
    { label, continuous, owner = target, concerning, after }: EditOptions = {},
  ): boolean {
    const edits = Object.entries(changes).filter(([name, value]) => value !== (target as Changes)[name]);
    const apply = (assignments: Assignments): Assignments => {
      const inverse = assignAll(target, assignments);
      after?.();
      return inverse;
    };
    const edit = (): void => {
      if (edits.length === 0) return;
      const inverse = apply(edits);
      const step = {
        label: label ?? `change ${spaced(edits[0][0])}`,
        undo: () => apply(inverse),
        redo: () => apply(edits),
      };
      this.history.record(step, continuous ? [target, label, ...Object.keys(changes)] : undefined);
    };
    return this.attempt(owner, edit, concerning);
  }

  /** Sets an option. A Behavior that was waiting for its target starts with it, and stops without. */
  setOption(behavior: AnyBehavior, name: string, value: unknown, continuous = false): boolean {
    const isNeeded = kindOf(behavior)?.needs === name;
    const wasWaiting = isNeeded && !(behavior as unknown as Changes)[name];
    const changes =
      isNeeded && !value ? { enabled: false, [name]: value } : { [name]: value, ...(wasWaiting && { enabled: true }) };
    return this.set(behavior, changes, { label: `change ${spaced(name)}`, continuous, concerning: name });
  }

  add(node: TransformNode, { Class, needs, title }: Kind, owner: object = node): AnyBehavior | undefined {
    const behavior = new Class({ enabled: !needs });
    const step = {
      label: `add ${title.toLowerCase()}`,
      undo: () => detach(behavior),
      redo: () => attach(behavior, node),
    };
    this.unseen = behavior;
    return this.attempt(owner, () => (step.redo(), this.history.record(step))) ? behavior : undefined;
  }

  remove(behavior: AnyBehavior): void {
    const node = behavior.attachedNode!;
    const label = `remove ${kindOf(behavior)!.title.toLowerCase()}`;
    const step = { label, undo: () => attach(behavior, node), redo: () => detach(behavior) };
    this.attempt(behavior, () => (step.redo(), this.history.record(step)));
  }

  undo(): void {
    this.travel("undo");
  }

  redo(): void {
    this.travel("redo");
  }

  cancelTasks(): void {
    for (const task of this.tasks.values()) task.cancel?.();
  }

  /** What the panels said of earlier actions may no longer be true. */
  private travel(way: "undo" | "redo"): void {
    this.notices = new WeakMap();
    this.attempt(this, () => this.history[way]());
  }
}

type Assignments = readonly (readonly [string, unknown])[];

/** Returns what undoes it. If one is refused, those before it are taken back. */
function assignAll(target: object, assignments: Assignments): Assignments {
  const inverse: [string, unknown][] = [];
  try {
    for (const [name, value] of assignments) {
      const before = (target as Changes)[name];
      (target as Changes)[name] = value;
      inverse.unshift([name, before]);
    }
    return inverse;
  } catch (error) {
    for (const [name, value] of inverse) (target as Changes)[name] = value;
    throw error;
  }
}

export function attach(behavior: AnyBehavior, node: TransformNode): void {
  if (node.isDisposed())
    throw new DrapeError("DISPOSED", `"${node.name}" has been disposed, so its Behavior cannot come back.`);
  node.addBehavior(behavior, true);
}

export const detach = (behavior: AnyBehavior): void => void behavior.attachedNode?.removeBehavior(behavior);

import type { Scene } from "@babylonjs/core/scene.js";
import type { ClippingFixBehavior } from "../../components/clipping/index.js";
import { drapeBehaviorsOf } from "../../components/behavior/drapeBehavior.js";
import { ClippingJob } from "./clippingJob.js";
import { Editor } from "./editor.js";
import { Viewport } from "./viewport.js";

interface Kept {
  editor: Editor;
  viewport: Viewport;
  jobs: Map<ClippingFixBehavior, ClippingJob>;
}

/** A scene's history and its long work outlast the Inspector, so that closing it to see better loses nothing. */
const kept = new WeakMap<Scene, Kept>();

function keptOf(scene: Scene): Kept {
  if (!kept.has(scene)) {
    const editor = new Editor(scene);
    kept.set(scene, { editor, viewport: new Viewport(editor), jobs: new Map() });
    scene.onDisposeObservable.addOnce(() => editor.cancelTasks());
  }
  return kept.get(scene)!;
}

/** All that one open Inspector keeps about its scene. It needs neither React nor a DOM. */
export class Session {
  readonly editor: Editor;
  readonly viewport: Viewport;
  private readonly jobs: Kept["jobs"];
  private readonly stopWatching: () => void;

  constructor(scene: Scene) {
    ({ editor: this.editor, viewport: this.viewport, jobs: this.jobs } = keptOf(scene));
    this.viewport.isOpen = true;
    const observer = drapeBehaviorsOf(scene).onRemovedObservable.add((behavior) => {
      this.viewport.forget(behavior);
      // With no panel left, nothing could switch the heat map off or let the pose go.
      const job = this.jobs.get(behavior as ClippingFixBehavior);
      if (![...this.jobs].some(([other, its]) => its === job && other !== behavior && other.attachedNode))
        job?.dispose();
    });
    this.stopWatching = () => observer.remove();
  }

  clippingJobOf(behavior: ClippingFixBehavior): ClippingJob {
    const { jobs, editor, viewport } = this;
    if (!jobs.has(behavior)) {
      const shared = [...jobs.values()].find((job) => job.covers(behavior.attachedNode!));
      jobs.set(behavior, shared ?? new ClippingJob(editor, viewport, behavior));
    }
    return jobs.get(behavior)!;
  }

  /** Puts down the brush or gizmo, and lets go of any pose. */
  release(): void {
    for (const job of this.jobs.values()) job.look(undefined);
    this.viewport.dropTool();
  }

  /** Undo, redo, Escape and the brush's size. True if the key was taken. */
  pressKey({
    key,
    ctrlKey,
    metaKey,
    shiftKey,
  }: Pick<KeyboardEvent, "key" | "ctrlKey" | "metaKey" | "shiftKey">): boolean {
    const {
      editor,
      viewport: { brush, tool },
    } = this;
    const command = ctrlKey || metaKey ? key.toLowerCase() : undefined;
    if (command === "z" || command === "y") {
      if (brush?.isStroking) brush.cancel();
      else if (command === "y" || shiftKey) editor.redo();
      else editor.undo();
    } else if (key === "Escape" && brush?.isStroking) {
      brush.cancel();
    } else if (key === "Escape" && (tool || [...this.jobs.values()].some(({ focus }) => focus))) {
      this.release();
    } else if (brush && (key === "[" || key === "]")) {
      brush.settings.radius = Number((brush.settings.radius * (key === "]" ? 1.25 : 0.8)).toPrecision(3));
      editor.onChangedObservable.notifyObservers();
    } else {
      return false;
    }
    return true;
  }

  dispose(): void {
    this.stopWatching();
    for (const job of this.jobs.values()) job.dispose();
    this.viewport.dispose();
  }
}

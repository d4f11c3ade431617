import type { AnimationGroup } from "@babylonjs/core/Animations/animationGroup.js";
import type { ClothBehavior } from "../../components/cloth/clothBehavior.js";
import { AvatarOverlay } from "../../components/overlays/avatarOverlay.js";
import { DrapeOverlay } from "../../components/overlays/drapeOverlay.js";
import { Brush } from "../brush/brush.js";
import { BrushTool } from "../brush/brushTool.js";
import type { Channel } from "../brush/channels.js";
import type { AnyBehavior } from "../selection/behaviors.js";
import { ColliderGizmo, type GizmoMode, type Movable } from "./colliderGizmo.js";
import { movableOf } from "./colliderList.js";
import type { Editor } from "./editor.js";
import type { FigureJob } from "./figureJob.js";

/** What the panels put into the view: overlays, and either a brush or a gizmo. None of it is saved or undone. */
export class Viewport {
  /** While false, there is no panel that could switch an overlay off again. */
  isOpen = false;
  tool: BrushTool | ColliderGizmo | undefined;
  /** The figure whose vertices are coloured by their kinds. */
  shownFigure: FigureJob | undefined;
  private figureOverlay: AvatarOverlay | undefined;
  private toolOwner: AnyBehavior | undefined;
  private readonly editor: Editor;
  private readonly overlays = new Map<AnyBehavior, DrapeOverlay>();
  /** Each channel's settings come back with it. */
  private readonly brushSettings = new WeakMap<AnyBehavior, Map<Channel, Brush["settings"]>>();
  private stopWatching: (() => void) | undefined;
  private heldClips: AnimationGroup[] | undefined;

  constructor(editor: Editor) {
    this.editor = editor;
  }

  get brush(): Brush | undefined {
    return this.tool instanceof BrushTool ? this.tool.brush : undefined;
  }

  get gizmo(): ColliderGizmo | undefined {
    return this.tool instanceof ColliderGizmo ? this.tool : undefined;
  }

  /** Whether the clips that were playing are paused. */
  get holdsClips(): boolean {
    return this.heldClips !== undefined;
  }

  set holdsClips(hold: boolean) {
    if (hold === this.holdsClips) return;
    for (const clip of this.heldClips ?? []) if (clip.isStarted) clip.restart();
    this.heldClips = hold
      ? this.editor.scene.animationGroups.filter((clip) => clip.isPlaying).map((clip) => clip.pause())
      : undefined;
  }

  overlayOf(behavior: AnyBehavior): DrapeOverlay {
    if (!this.overlays.has(behavior)) this.overlays.set(behavior, new DrapeOverlay(behavior));
    return this.overlays.get(behavior)!;
  }

  showFigure(job: FigureJob | undefined): void {
    const overlay = job && new AvatarOverlay(job.meshes.filter((mesh) => !mesh.isDisposed()));
    this.figureOverlay?.dispose();
    this.figureOverlay = overlay;
    this.shownFigure = job;
  }

  paint(behavior: AnyBehavior, channel: Channel): void {
    const { editor, brushSettings } = this;
    const after = (): void => channel.afterChange?.(behavior);
    const create = (): BrushTool => {
      const brush = new Brush(behavior, channel, (changes, label) => editor.set(behavior, changes, { label, after }));
      const kept = brushSettings.get(behavior) ?? new Map<Channel, Brush["settings"]>();
      brushSettings.set(behavior, kept.set(channel, Object.assign(brush.settings, kept.get(channel))));
      return new BrushTool(brush, (error) => editor.complain(behavior, error));
    };
    this.take(behavior, create, () => behavior.enabled);
  }

  /** `collider` is the owner's own node, or in its list. */
  grip(owner: AnyBehavior, collider: Movable, mode: GizmoMode): void {
    const isListed = (): boolean =>
      [(owner as ClothBehavior).colliders].flat().some((entry) => entry !== "auto" && movableOf(entry) === collider);
    const create = (): ColliderGizmo => new ColliderGizmo(this.editor, collider, mode, owner);
    this.take(owner, create, () => collider === owner.attachedNode || isListed());
  }

  dropTool(): void {
    this.tool?.dispose();
    this.stopWatching?.();
    this.tool = this.toolOwner = this.stopWatching = undefined;
    this.editor.onChangedObservable.notifyObservers();
  }

  /** For a Behavior that has left the scene. */
  forget(behavior: AnyBehavior): void {
    if (this.toolOwner === behavior) this.dropTool();
    this.overlays.get(behavior)?.dispose();
    this.overlays.delete(behavior);
  }

  dispose(): void {
    this.isOpen = false;
    this.dropTool();
    for (const behavior of [...this.overlays.keys()]) this.forget(behavior);
    this.showFigure(undefined);
    this.holdsClips = false;
  }

  /** The tool is put down as soon as a change to its owner leaves it nothing to work on. */
  private take(owner: AnyBehavior, create: () => BrushTool | ColliderGizmo, isUsable: () => boolean): void {
    this.dropTool();
    this.editor.attempt(owner, () => {
      this.tool = create();
      this.toolOwner = owner;
      const observer = owner.onChangedObservable.add(() => isUsable() || this.dropTool());
      this.stopWatching = () => observer.remove(true);
    });
  }
}

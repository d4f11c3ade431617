import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import {
  CLIPPING_PARAMETERS,
  ClippingFixBehavior,
  type ClippingLayer,
  type ClippingOptions,
  type ClippingRegion,
  type ClippingReport,
  findClippingAsync,
  fixClippingAsync,
  showClippingPose,
  snapshotClippingFix,
} from "../../components/clipping/index.js";
import { nodesOfLayer } from "../../components/clipping/layers.js";
import { meshesAt, rootOf } from "../../components/mesh/findMeshes.js";
import { ClippingOverlay } from "../../components/overlays/clippingOverlay.js";
import { drapeBehaviorsOf } from "../../components/behavior/drapeBehavior.js";
import { checkOptions } from "../../kernel/core.js";
import type { AnyBehavior } from "../selection/behaviors.js";
import type { Editor } from "./editor.js";
import { guessLayers } from "./figureLayers.js";
import { frameRegion, rememberView } from "./framing.js";
import type { Viewport } from "./viewport.js";

/** The search for clipping in one figure, which the panels of all its Behaviors share. */
export class ClippingJob {
  /** Innermost first. */
  layers: readonly ClippingLayer[] = [];
  report: ClippingReport | undefined;
  /** The region whose pose is being held. */
  focus: ClippingRegion | undefined;
  private given: ClippingOptions = {};
  private list: "regions" | "remaining" = "regions";
  private overlay: ClippingOverlay | undefined;
  private releasePose: (() => void) | undefined;
  private readonly seenReports = new WeakSet<ClippingReport>();
  private readonly editor: Editor;
  private readonly viewport: Viewport;

  constructor(editor: Editor, viewport: Viewport, behavior: ClippingFixBehavior) {
    this.editor = editor;
    this.viewport = viewport;
    this.follow(behavior);
    if (this.layers.length > 0) return;
    const node = behavior.attachedNode!;
    this.given = { animationGroups: clipsOf(node) };
    editor.attempt(this, () => (this.layers = guessLayers(node)));
  }

  get options(): ClippingOptions {
    return this.given;
  }

  set options(options: ClippingOptions) {
    checkOptions(CLIPPING_PARAMETERS, options, "Clipping fix");
    this.given = options;
  }

  /** Which of the report's lists is shown. */
  get shows(): "regions" | "remaining" {
    return this.list;
  }

  set shows(list: "regions" | "remaining") {
    this.list = list;
    this.showsHeat = Boolean(this.overlay);
  }

  /** Those that are through, not just nearer than the clearance. */
  get regions(): ClippingRegion[] {
    return this.report?.[this.list].filter(({ depth }) => depth > 0) ?? [];
  }

  /** Whether the report is of a fix, not just of a search. */
  get isFixed(): boolean {
    return this.report?.remaining !== this.report?.regions;
  }

  /** Whether any layer's fix is switched on. Setting it switches them all, to compare before and after. */
  get isApplied(): boolean {
    return this.behaviors.some(({ enabled }) => enabled);
  }

  set isApplied(on: boolean) {
    for (const behavior of this.behaviors) behavior.enabled = on;
  }

  get showsHeat(): boolean {
    return this.overlay !== undefined;
  }

  set showsHeat(on: boolean) {
    if (!on) this.overlay?.dispose();
    this.overlay = on ? (this.overlay ?? new ClippingOverlay(this.editor.scene)) : undefined;
    if (this.overlay) this.overlay.regions = this.focus ? [this.focus] : this.regions;
  }

  covers(node: TransformNode): boolean {
    const meshes = meshesAt(node);
    return this.layers.flatMap(nodesOfLayer).some((layer) => meshesAt(layer).some((mesh) => meshes.includes(mesh)));
  }

  /** Takes up a fix that was made in code. */
  follow({ report, search }: ClippingFixBehavior): void {
    if (!report || !search || this.seenReports.has(report) || this.editor.taskOf(this)) return;
    this.layers = search.layers;
    this.given = search.options;
    this.show(report, "remaining");
  }

  async findAsync(): Promise<void> {
    this.look(undefined);
    await this.editor.attemptAsync(this, "Looking for clipping", async (running) => {
      this.show(await findClippingAsync(this.layers, { ...this.given, ...running }), "regions");
      this.showsHeat = this.viewport.isOpen;
    });
  }

  async fixAsync(): Promise<void> {
    const { editor, layers, report: before, list } = this;
    this.look(undefined);
    await editor.attemptAsync(this, "Fixing clipping", async (running) => {
      const restoreOld = snapshotClippingFix(layers);
      const report = await fixClippingAsync(layers, { ...this.given, ...running });
      const restoreNew = snapshotClippingFix(layers);
      this.show(report, "remaining");
      editor.history.record({
        label: "fix clipping",
        undo: () => (restoreOld(), this.show(before, list)),
        redo: () => (restoreNew(), this.show(report, "remaining")),
      });
    });
  }

  /** Holds the figure in a region's worst pose and turns the camera to it; or, with none, gives both back. */
  look(region: ClippingRegion | undefined): void {
    this.releasePose?.();
    this.releasePose = this.focus = undefined;
    if (region) {
      // A clip that goes on playing may carry the whole figure out of the frame.
      const wasHeld = this.viewport.holdsClips;
      const release = showClippingPose(region.worstPose);
      this.viewport.holdsClips = true;
      const restoreView = rememberView(this.editor.scene);
      this.releasePose = () => (release(), restoreView(), (this.viewport.holdsClips = wasHeld));
      this.focus = region;
      frameRegion(region);
    }
    this.showsHeat ||= region !== undefined;
    this.shows = this.list;
  }

  dispose(): void {
    this.look(undefined);
    this.showsHeat = false;
  }

  private get behaviors(): AnyBehavior[] {
    return drapeBehaviorsOf(this.editor.scene).all.filter(
      (one) => one instanceof ClippingFixBehavior && this.covers(one.attachedNode!),
    );
  }

  private show(report: ClippingReport | undefined, list: "regions" | "remaining"): void {
    if (report) this.seenReports.add(report);
    this.report = report;
    this.list = list;
    this.look(undefined);
  }
}

/** The clips that move the figure that a node is part of. */
export function clipsOf(node: TransformNode): NonNullable<ClippingOptions["animationGroups"]> {
  const bones = meshesAt(node).flatMap(({ skeleton }) => skeleton?.bones ?? []);
  const moved = new Set<unknown>([
    ...rootOf(node).getDescendants(),
    ...bones,
    ...bones.map((bone) => bone.getTransformNode()),
  ]);
  return node
    .getScene()
    .animationGroups.filter((clip) => clip.targetedAnimations.some(({ target }) => moved.has(target)));
}

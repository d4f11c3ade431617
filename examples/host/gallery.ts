import "@babylonjs/core/Animations/animatable.js";
import { Engine } from "@babylonjs/core/Engines/engine.js";
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import { Scene } from "@babylonjs/core/scene.js";
import { ClippingFixBehavior, drapeBehaviorsOf, type Figure, parseDrapeAsync } from "babylon-drape";
import { isGarment } from "../viewer/garmentFiles.js";
import { loadModelAsync, type Model, sortFilesAsync } from "../viewer/load.js";
import { pickPosed } from "../viewer/posed.js";
import { namesOf } from "./droppedFiles.js";
import { byId, element, Panel } from "./panel.js";
import type { Sample, Stage } from "./sample.js";
import { showSourceAsync } from "./source.js";
import { Studio } from "./studio.js";
import { UnsavedWork } from "./unsavedWork.js";

const UNSAVED = "This scene has changes that are not saved. Replace them?";

/**
 * The most that cloth simulates in a frame, in milliseconds. Where drawing takes longer, as with no GPU, the clips are slowed
 * to match: the cloth would otherwise feel a walk as a sprint.
 */
const LONGEST_FRAME = 500;

function renderSlowed(scene: Scene, rate: number): void {
  if (rate === 1) return scene.render();
  const { animationTimeScale } = scene;
  scene.animationTimeScale *= rate;
  try {
    scene.render();
  } finally {
    scene.animationTimeScale = animationTimeScale;
  }
}

/** Shows one sample at a time, each in a new scene. */
export class Gallery {
  scene?: Scene;
  sample!: Sample;
  panel!: Panel;
  /** For a download: the opened file's, or the sample's. */
  name = "";
  /** Settles when the current sample can be drawn. */
  ready: Promise<void> = Promise.resolve();
  /** Settles when its search for clipping and its fitting, if any, have ended too. */
  searched: Promise<void> = Promise.resolve();
  /** A sample's own controls are only toys, so it has none until the Inspector is opened. */
  work?: UnsavedWork;

  private readonly _engine: Engine;
  private _wearer?: { figure: Figure; wear(garments: Model): Promise<void> };
  private _leave = new AbortController();
  private _opening = new AbortController();

  constructor(
    canvas: HTMLCanvasElement,
    private readonly _samples: Record<string, readonly Sample[]>,
  ) {
    this._engine = new Engine(canvas, true, { alpha: false, limitDeviceRatio: 2 }, true);
    new ResizeObserver(() => this._engine.resize()).observe(canvas);
  }

  /** An unknown id shows the first sample. False if the user would rather keep their unsaved work. */
  show(id: string): boolean {
    if (this.work?.exists && !confirm(UNSAVED)) return false;
    this._opening.abort();
    this.ready = this._present(this._sampleOf(id), new Studio(new Scene(this._engine)));
    return true;
  }

  /** Models replace the scene, and garments and saved settings go onto it. Nothing changes until they are known to be sound. */
  open(given: readonly File[] | Promise<File[]>, at?: { clientX: number; clientY: number }): void {
    const isOnFigure = at !== undefined && this._isOnFigure(at);
    this._opening.abort();
    const { signal } = (this._opening = new AbortController()),
      { panel } = this;
    let names = "The drop";
    const openAsync = async (): Promise<void> => {
      const files = await given;
      names = namesOf(files) || names;
      const { models, settings } = await sortFilesAsync(files);
      names = namesOf([...models, ...settings]);
      signal.throwIfAborted();
      panel.say(`Loading ${names}…`);
      const isTaken = await (models.length > 0
        ? this._openModelAsync((scene) => loadModelAsync(scene, models, settings, files), isOnFigure, signal)
        : this._applyAsync(settings, signal));
      if (!isTaken) panel.say(`${names} was not opened, and your work is kept.`);
    };
    this.ready = openAsync().catch((error) => {
      if (!signal.aborted) panel.complain(`${names} did not load.`, error);
    });
  }

  /** From now on, changes to the scene count as work to be saved. */
  watchWork(): void {
    this.work ??= new UnsavedWork(this.scene!, false);
  }

  private _sampleOf(id: string): Sample {
    const all = Object.values(this._samples).flat();
    return all.find((candidate) => candidate.id === id) ?? all[0];
  }

  private _isOnFigure({ clientX, clientY }: { clientX: number; clientY: number }): boolean {
    if (!this._wearer) return false;
    const { left, top } = this._engine.getRenderingCanvasClientRect()!;
    const ray = this.scene!.createPickingRay(clientX - left, clientY - top, null, null);
    const meshes = [this._wearer.figure].flat().flatMap((node) => [node as AbstractMesh, ...node.getChildMeshes()]);
    return (
      pickPosed(
        ray,
        meshes.filter((mesh) => mesh.geometry && mesh.isEnabled()),
      ) !== undefined
    );
  }

  /** A garment's own clips would only move the bones that it is about to leave. */
  private async _wearAsync(load: (scene: Scene) => Promise<Model>): Promise<void> {
    const { wear } = this._wearer!;
    const garments = await load(this.scene!);
    for (const clip of garments.containers.flatMap(({ animationGroups }) => animationGroups)) clip.dispose();
    await wear(garments);
  }

  private async _openModelAsync(
    load: (scene: Scene) => Promise<Model>,
    isOnFigure: boolean,
    signal: AbortSignal,
  ): Promise<boolean> {
    const sample = this.sample.opensFiles ? this.sample : this._sampleOf("model");
    const scene = new Scene(this._engine),
      studio = new Studio(scene);
    try {
      const model = await load(scene);
      signal.throwIfAborted();
      if (this._wearer && isGarment(model, isOnFigure || Boolean(this.sample.wearsAnything))) {
        await this._wearAsync(load);
        return true;
      }
      sample.checkModel?.(model);
      if (this.work?.exists && !confirm(UNSAVED)) return false;
      if (location.hash !== `#${sample.id}`) history.pushState(null, "", `#${sample.id}`);
      await this._present(sample, studio, model);
      return true;
    } finally {
      if (scene !== this.scene && !scene.isDisposed) scene.dispose();
    }
  }

  private async _applyAsync(files: File[], signal: AbortSignal): Promise<boolean> {
    const { scene, panel, work } = this;
    if (files.length > 1) throw new Error("Each would replace the other. Drop one.");
    const bytes = await files[0].arrayBuffer();
    // On an empty scene, sound settings fail only for want of their meshes.
    const empty = new Scene(this._engine, { virtual: true });
    await parseDrapeAsync(empty, bytes)
      .catch((error) => error.code === "MESH_CHANGED" || Promise.reject(error))
      .finally(() => empty.dispose());
    signal.throwIfAborted();
    if (work?.isInSettings && !confirm(UNSAVED)) return false;
    await parseDrapeAsync(scene!, bytes);
    work?.markSaved("json");
    work?.acceptClippingFix();
    panel.say(`Applied ${namesOf(files)}.`);
    return true;
  }

  private async _present(sample: Sample, studio: Studio, model?: Model): Promise<void> {
    this.sample = sample;
    const linkTo = (each: Sample): HTMLElement =>
      element("a", { href: `#${each.id}`, ariaCurrent: each === sample ? "page" : null }, each.title);
    byId("samples").replaceChildren(
      ...Object.entries(this._samples).flatMap(([heading, group]) => [
        element("h2", {}, heading),
        ...group.map(linkTo),
      ]),
    );
    byId("hint").textContent = sample.hint;
    byId("code").textContent = sample.code;
    this.name = model?.files[0].name.replace(/\.\w+$/, "") ?? sample.id;

    this._leave.abort();
    const { signal } = (this._leave = new AbortController());
    this.scene?.dispose();
    this._engine.resize();
    const scene = (this.scene = studio.camera.getScene()),
      panel = (this.panel = new Panel());
    this.work = this._wearer = undefined;
    this.searched = Promise.resolve();
    const stage: Stage = {
      scene,
      studio,
      panel,
      signal,
      model,
      open: (files) => this.open(files),
      takeGarments: (figure, wear) => void (signal.aborted || (this._wearer = { figure, wear })),
      beforeDownload: (work) => void (this.searched = this.searched.then(() => work)),
      inBackground: (search) => void (this.searched = this._searchAsync(search, scene, signal)),
    };
    const create = async (): Promise<void> => {
      await sample.create(stage);
      if (model && !signal.aborted) this.work ??= new UnsavedWork(scene, true);
    };
    try {
      await Promise.all([showSourceAsync(sample, signal), create()]);
      if (!scene.isDisposed) await scene.whenReadyAsync(true);
    } catch (error) {
      panel.complain(`${sample.title} did not start.`, error);
    }
  }

  private async _searchAsync(
    search: (signal: AbortSignal) => Promise<void>,
    scene: Scene,
    leave: AbortSignal,
  ): Promise<void> {
    // The search would replace a fix that is added meanwhile. It has returned by the time its own is noticed.
    const rival = new AbortController();
    const observer = drapeBehaviorsOf(scene).onAddedObservable.add((behavior) => {
      if (behavior instanceof ClippingFixBehavior) setTimeout(() => rival.abort());
    });
    await search(AbortSignal.any([leave, rival.signal]));
    observer.remove();
    if (!leave.aborted && !rival.signal.aborted) this.work?.acceptClippingFix();
  }

  /** Renders in real time, and shows what a frame costs. */
  run(): void {
    let frames = 0,
      busy = 0,
      since = performance.now(),
      last = since;
    this._engine.runRenderLoop(() => {
      const start = performance.now();
      if (this.scene) renderSlowed(this.scene, Math.min(1, LONGEST_FRAME / (start - last)));
      last = start;
      const end = performance.now();
      frames++;
      busy += end - start;
      if (end - since < 500) return;
      const mean = (total: number): string => `${(total / frames).toFixed(1)} ms`;
      byId("timing").textContent = `${mean(end - since)} a frame · ${mean(busy)} of script`;
      [frames, busy, since] = [0, 0, end];
    });
  }

  /** Instead of run(): advances by frames of exactly 16 ms without drawing, which is slow where there is no GPU. */
  advance(frames: number): void {
    const scene = this.scene!,
      camera = scene.activeCamera!,
      { layerMask } = camera;
    scene.useConstantAnimationDeltaTime = true;
    scene.renderTargetsEnabled = scene.autoClear = scene.autoClearDepthAndStencil = false;
    camera.layerMask = 0;
    for (let frame = 0; frame < frames; frame++) scene.render();
    scene.renderTargetsEnabled = scene.autoClear = scene.autoClearDepthAndStencil = true;
    camera.layerMask = layerMask;
  }

  /** Advances by one more such frame, and draws it once its shaders are compiled. */
  async drawAsync(): Promise<void> {
    const scene = this.scene!;
    scene.useConstantAnimationDeltaTime = true;
    await scene.whenReadyAsync(true);
    this._engine.beginFrame();
    scene.render();
    this._engine.endFrame();
  }
}

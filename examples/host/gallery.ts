import "@babylonjs/core/Animations/animatable.js";
import { Engine } from "@babylonjs/core/Engines/engine.js";
import { Scene } from "@babylonjs/core/scene.js";
import { byId, element, Panel } from "./panel.js";
import type { Sample } from "./sample.js";
import { showSourceAsync } from "./source.js";
import { Studio } from "./studio.js";

/**
 * The most that cloth simulates in a frame, in milliseconds. Where drawing takes longer, as with no GPU, the clips are slowed
 * to match: the cloth would otherwise feel a walk as a sprint.
 */
const LONGEST_FRAME = 1000 / 15;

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

  private readonly _engine: Engine;
  private _leave = new AbortController();

  constructor(canvas: HTMLCanvasElement, private readonly _samples: Record<string, readonly Sample[]>) {
    this._engine = new Engine(canvas, true, { alpha: false, limitDeviceRatio: 2 }, true);
    new ResizeObserver(() => this._engine.resize()).observe(canvas);
  }

  /** An unknown id shows the first sample. */
  show(id: string, files: readonly File[] = []): void {
    const all = Object.values(this._samples).flat();
    const sample = (this.sample = all.find((candidate) => candidate.id === id) ?? all[0]);
    const linkTo = (each: Sample): HTMLElement =>
      element("a", { href: `#${each.id}`, ariaCurrent: each === sample ? "page" : null }, each.title);
    byId("samples").replaceChildren(...Object.entries(this._samples).flatMap(([heading, group]) =>
      [element("h2", {}, heading), ...group.map(linkTo)]));
    byId("hint").textContent = sample.hint;
    byId("code").textContent = sample.code;
    this.name = files[0]?.name.replace(/\.\w+$/, "") ?? sample.id;

    this._leave.abort();
    const { signal } = (this._leave = new AbortController());
    this.scene?.dispose();
    this._engine.resize();
    const scene = (this.scene = new Scene(this._engine)), panel = (this.panel = new Panel());
    const create = async (): Promise<void> => {
      const reopenWith = (next: File[]): void => this.show(sample.id, next);
      await Promise.all([
        showSourceAsync(sample, signal),
        sample.create({ scene, studio: new Studio(scene), panel, signal, files, reopenWith }),
      ]);
      if (!scene.isDisposed) await scene.whenReadyAsync(true);
    };
    this.ready = create().catch((error) => panel.complain(`${sample.title} did not start.`, error));
  }

  /** Renders in real time, and shows what a frame costs. */
  run(): void {
    let frames = 0, busy = 0, since = performance.now(), last = since;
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
    const scene = this.scene!, camera = scene.activeCamera!, { layerMask } = camera;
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

import "@babylonjs/core/Animations/animatable.js";
import { Engine } from "@babylonjs/core/Engines/engine.js";
import { Scene } from "@babylonjs/core/scene.js";
import { byId, element, Panel } from "./panel.js";
import type { Sample } from "./sample.js";
import { Studio } from "./studio.js";

/** Shows one sample at a time, each in a new scene. */
export class Gallery {
  scene?: Scene;
  /** Settles when the current sample can be drawn. */
  ready: Promise<void> = Promise.resolve();

  private readonly _engine: Engine;
  private _leave = new AbortController();

  constructor(canvas: HTMLCanvasElement, private readonly _samples: readonly Sample[]) {
    this._engine = new Engine(canvas, true, { alpha: false, limitDeviceRatio: 2 }, true);
    new ResizeObserver(() => this._engine.resize()).observe(canvas);
  }

  /** An unknown id shows the first sample. */
  show(id: string, file?: File): void {
    const sample = this._samples.find((candidate) => candidate.id === id) ?? this._samples[0];
    const links = this._samples.map((each) =>
      element("a", { href: `#${each.id}`, ariaCurrent: each === sample ? "page" : null }, each.title));
    byId("samples").replaceChildren(...links);
    byId("hint").textContent = sample.hint;
    byId("code").textContent = sample.code;

    this._leave.abort();
    this._leave = new AbortController();
    this.scene?.dispose();
    const scene = (this.scene = new Scene(this._engine)), panel = new Panel();
    const create = async (): Promise<void> => {
      const reopenWith = (next: File): void => this.show(sample.id, next);
      await sample.create({ scene, studio: new Studio(scene), panel, signal: this._leave.signal, file, reopenWith });
      if (!scene.isDisposed) await scene.whenReadyAsync(true);
    };
    this.ready = create().catch((error) => panel.complain(`${sample.title} did not start.`, error));
  }

  /** Renders in real time, and shows what a frame costs. */
  run(): void {
    let frames = 0, busy = 0, since = performance.now();
    this._engine.runRenderLoop(() => {
      const start = performance.now();
      this.scene?.render();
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

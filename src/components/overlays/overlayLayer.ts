import { Camera } from "@babylonjs/core/Cameras/camera.js";
import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { UtilityLayerRenderer } from "@babylonjs/core/Rendering/utilityLayerRenderer.js";
import type { Scene } from "@babylonjs/core/scene.js";

const layers = new WeakMap<Scene, OverlayLayer>();

/**
 * A scene of its own, drawn over the user's with that one's depth. Nothing in it is picked, exported, lit or taken for
 * a garment. It lives for as long as something draws in it.
 */
export class OverlayLayer {
  /** The camera's place and axes in the frame that is being drawn. */
  readonly eye = new Vector3();
  readonly right = Vector3.Right();
  readonly up = Vector3.Up();
  readonly forward = Vector3.Forward();
  isOrthographic = false;
  /** The view's height in the world: at a distance of 1, or at any if it is orthographic. */
  private viewHeight = 1;
  private readonly renderer: UtilityLayerRenderer;
  private readonly drawers: (() => void)[] = [];

  private constructor(scene: Scene) {
    this.renderer = new UtilityLayerRenderer(scene, false, true);
    // Ahead of other utility layers, such as a gizmo's, which clear the depth.
    const observer = scene.onAfterRenderCameraObservable.add(
      (camera) => {
        if (camera === this.renderer.getRenderCamera()) this.renderer.render();
      },
      undefined,
      true,
    );
    this.scene.onDisposeObservable.add(() => observer.remove(true));
    this.scene.autoClearDepthAndStencil = false;
    this.scene.onBeforeRenderObservable.add(() => this.draw());
  }

  /** Has `draw` called before each frame of the layer, until it is given to `leave`. */
  static join(scene: Scene, draw: () => void): OverlayLayer {
    if (!layers.has(scene)) layers.set(scene, new OverlayLayer(scene));
    const layer = layers.get(scene)!;
    layer.drawers.push(draw);
    return layer;
  }

  get scene(): Scene {
    return this.renderer.utilityLayerScene;
  }

  leave(draw: () => void): void {
    const { drawers, renderer } = this;
    if (!drawers.includes(draw)) return;
    drawers.splice(drawers.indexOf(draw), 1);
    if (drawers.length > 0) return;
    layers.delete(renderer.originalScene);
    if (!this.scene.isDisposed) renderer.dispose();
  }

  /** The length that spans the view's height at a point. */
  viewHeightAt(x: number, y: number, z: number): number {
    const { eye, forward, viewHeight } = this;
    if (this.isOrthographic) return viewHeight;
    return viewHeight * Math.abs((x - eye.x) * forward.x + (y - eye.y) * forward.y + (z - eye.z) * forward.z);
  }

  private draw(): void {
    const camera = this.renderer.getRenderCamera();
    const world = camera.getWorldMatrix().m;
    this.right.fromArray(world, 0).normalize();
    this.up.fromArray(world, 4).normalize();
    this.forward
      .fromArray(world, 8)
      .normalize()
      .scaleInPlace(this.scene.useRightHandedSystem ? -1 : 1);
    this.eye.fromArray(world, 12);
    this.isOrthographic = camera.mode === Camera.ORTHOGRAPHIC_CAMERA;
    this.viewHeight = Math.abs(2 / camera.getProjectionMatrix().m[5]);
    for (let i = 0; i < this.drawers.length; i++) this.drawers[i]();
  }
}

import { VERTEX_KINDS } from "../../kernel/core.js";
import { avatarsOf, type Figure, meshesOfFigure } from "../avatar/figure.js";
import { KIND_COLORS } from "./colors.js";
import { DrawnSurface } from "./drawnSurface.js";
import { HeatMap } from "./heatMap.js";
import { OverlayLayer } from "./overlayLayer.js";

const SUBJECT = "AvatarOverlay";
const RAMP = /* @__PURE__ */ VERTEX_KINDS.map((kind) => KIND_COLORS[kind]);

/**
 * Colours each vertex of a figure by what it was taken to be, as the figure moves. It changes no mesh or material.
 * @example
 * const overlay = new AvatarOverlay(avatar);
 * overlay.dispose();
 */
export class AvatarOverlay {
  /** Red, green, blue and opacity for each kind of vertex, for a legend. */
  static readonly colors = KIND_COLORS;
  private readonly layer: OverlayLayer;
  private readonly heat: HeatMap;
  private readonly parts: { drawn: DrawnSurface; kinds: Float32Array }[];
  private readonly leaveScene: () => void;

  constructor(figure: Figure) {
    const meshes = meshesOfFigure(figure, SUBJECT);
    const scene = meshes[0].getScene();
    this.parts = avatarsOf(meshes, SUBJECT).avatars.flatMap((avatar) =>
      avatar.meshes.flatMap((mesh) => {
        const drawn = DrawnSurface.tryOf([mesh]);
        return drawn
          ? [{ drawn, kinds: Float32Array.from(avatar.kindsOf(mesh), (kind) => (kind < 0 ? NaN : kind)) }]
          : [];
      }),
    );
    this.layer = OverlayLayer.join(scene, this.draw);
    this.heat = new HeatMap(this.layer, "avatar");
    const observer = scene.onDisposeObservable.add(() => this.dispose());
    this.leaveScene = () => observer.remove(true);
  }

  dispose(): void {
    for (const { drawn } of this.parts.splice(0)) drawn.dispose();
    this.leaveScene();
    this.heat.dispose();
    this.layer.leave(this.draw);
  }

  private readonly draw = (): void => {
    for (let i = 0; i < this.parts.length; i++) {
      const { drawn, kinds } = this.parts[i];
      const [mesh] = drawn.meshes;
      if (mesh.isEnabled() && mesh.isVisible && drawn.update()) this.heat.add(drawn, kinds, RAMP, RAMP.length - 1);
    }
    this.heat.flush();
  };
}

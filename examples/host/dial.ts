import { Matrix } from "@babylonjs/core/Maths/math.vector.js";
import type { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import type { Scene } from "@babylonjs/core/scene.js";
import { createSign } from "./label.js";

/** Where the dial's pivot is, from its top left corner, as a share of its size. */
const PIVOT = 0.08;

/** A protractor that faces -z, with its pivot at its origin. It shows an angle from straight down towards +x. */
export function createDial(scene: Scene, size: number): { mesh: Mesh; show(degrees: number): void } {
  const { mesh, paint } = createSign(scene, "Dial", size, size);
  mesh.bakeTransformIntoVertices(Matrix.Translation((0.5 - PIVOT) * size, (PIVOT - 0.5) * size, 0));
  let shown = NaN;
  const show = (degrees: number): void => {
    if (Math.abs(degrees - shown) < 0.75) return;
    shown = degrees;
    paint((pen) => {
      const wedge = (from: number, to: number, inner: number, alpha: number): void => {
        const [start, end] = [to, from].map((angle) => ((90 - angle) * Math.PI) / 180);
        Object.assign(pen, { globalAlpha: alpha }).beginPath();
        pen.arc(200 * PIVOT, 200 * PIVOT, 156, start, end);
        pen.arc(200 * PIVOT, 200 * PIVOT, inner, end, start, true);
        pen.fill();
      };
      wedge(0, 90, 0, 0.05);
      wedge(0, Math.max(degrees, 0), 0, 0.25);
      for (let tick = 0; tick <= 90; tick += 15) wedge(tick - 0.4, tick + 0.4, 146, 0.7);
      Object.assign(pen, { globalAlpha: 1, font: "bold 27px sans-serif" }).fillText(
        `${Math.round(degrees) || 0}°`,
        150,
        190,
      );
    });
  };
  return { mesh, show };
}

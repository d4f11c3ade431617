import { StandardMaterial } from "@babylonjs/core/Materials/standardMaterial.js";
import { Color3 } from "@babylonjs/core/Maths/math.color.js";
import { CreatePlane } from "@babylonjs/core/Meshes/Builders/planeBuilder.js";
import type { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import type { Scene } from "@babylonjs/core/scene.js";
import { CREAM, type Painter, paintTexture } from "./materials.js";

/** An upright, unlit pane that faces -z. `paint` replaces what is on it; its pen has 200 units across, with y running down. */
export function createSign(
  scene: Scene,
  name: string,
  width: number,
  height: number,
): { mesh: Mesh; paint(painter: Painter): void } {
  const rows = (200 * height) / width;
  const opacityTexture = paintTexture(scene, 256, (256 * height) / width, (pen) =>
    pen.transform(1 / 200, 0, 0, -1 / rows, 0, 1),
  );
  const material = new StandardMaterial(name, scene);
  Object.assign(material, { opacityTexture, disableLighting: true, emissiveColor: Color3.FromHexString(CREAM) });
  const paint = (painter: Painter): void => {
    const pen = opacityTexture.getContext() as CanvasRenderingContext2D;
    pen.clearRect(0, 0, 200, rows);
    painter(Object.assign(pen, { fillStyle: "#fff", textAlign: "center" as const }));
    opacityTexture.update(false);
  };
  return {
    mesh: Object.assign(CreatePlane(name, { width, height }, scene), { material, doNotSerialize: true }),
    paint,
  };
}

/** A title, and a few small lines under it. */
export function createLabel(scene: Scene, title: string, lines: string[], width: number): Mesh {
  const { mesh, paint } = createSign(scene, `${title} label`, width, width / 2);
  paint((pen) => {
    Object.assign(pen, { font: "bold 30px sans-serif" }).fillText(title, 100, 28);
    Object.assign(pen, { globalAlpha: 0.85, font: "23px sans-serif" });
    lines.forEach((line, i) => pen.fillText(line, 100, 60 + 28 * i));
  });
  return mesh;
}

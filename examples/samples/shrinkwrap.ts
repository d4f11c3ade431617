import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { CreateCylinder } from "@babylonjs/core/Meshes/Builders/cylinderBuilder.js";
import { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import { ShrinkwrapBehavior } from "babylon-drape";
import { createFigure } from "../figure/figure.js";
import { paintFigure } from "../figure/materials.js";
import { CREAM, fabricMaterial, paintTexture, RED } from "../host/materials.js";
import type { Sample } from "../host/sample.js";

const STRIPES = 9;

function paintStripes(pen: CanvasRenderingContext2D): void {
  pen.fillStyle = RED;
  pen.fillRect(0, 0, 1, 1);
  pen.fillStyle = CREAM;
  for (let stripe = 0; stripe < STRIPES; stripe++) pen.fillRect(0, (stripe + 0.4) / STRIPES, 1, 0.2 / STRIPES);
}

export const shrinkwrap: Sample = {
  id: "shrinkwrap",
  title: "Shrinkwrap",
  hint: "Two plain tubes, wrapped onto the body as a top and a skirt. Switch the wrap off to see them as they were made.",
  code: "top.addBehavior(new ShrinkwrapBehavior({ target: body, offset: 0.004, smoothing: 10 }));",

  async create({ scene, studio, panel }) {
    const model = createFigure(scene),
      { body } = model;
    paintFigure(model);
    model.dress.dispose();
    const material = fabricMaterial(paintTexture(scene, 64, 1024, paintStripes));
    const tube = (name: string, bottom: number, top: number, width: number, depth: number): Mesh => {
      const mesh = CreateCylinder(
        name,
        {
          diameter: 1,
          height: top - bottom,
          tessellation: 64,
          subdivisions: 24,
          cap: Mesh.NO_CAP,
        },
        scene,
      );
      return Object.assign(mesh, {
        material,
        position: new Vector3(0, (bottom + top) / 2, 0),
        scaling: new Vector3(width, 1, depth),
      });
    };
    const [top, skirt] = [tube("Top", 1.12, 1.29, 0.27, 0.27), tube("Skirt", 0.7, 1.04, 0.42, 0.34)];

    const wraps = [top, skirt].map((mesh) => {
      // Smoothing carries the cloth over hollows, such as the gap between the legs.
      const wrap = new ShrinkwrapBehavior({ target: body, offset: 0.004, smoothing: 10 });
      mesh.addBehavior(wrap);
      return wrap;
    });
    panel.toggle("Shrinkwrap", true, (on) => wraps.forEach((wrap) => (wrap.enabled = on)));
    panel.slider("Offset", "mm", 4, 20, (offset) => wraps.forEach((wrap) => (wrap.offset = offset / 1000)));

    studio.add(body, model.hair, model.shoes, top, skirt);
    studio.frame(new Vector3(0, 1.12, 0), 1.2);
    studio.camera.alpha = 1.1;
    await Promise.all(wraps.map((wrap) => wrap.whenReadyAsync()));
  },
};

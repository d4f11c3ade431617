import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { CreateCylinder } from "@babylonjs/core/Meshes/Builders/cylinderBuilder.js";
import { CreateGround } from "@babylonjs/core/Meshes/Builders/groundBuilder.js";
import { CreateSphere } from "@babylonjs/core/Meshes/Builders/sphereBuilder.js";
import { ClothBehavior } from "babylon-drape";
import { CREAM, fabricMaterial, paintTexture, plainMaterial, RED } from "../host/materials.js";
import type { Sample } from "../host/sample.js";

const WIDTH = 1.2;
const HEIGHT = 0.8;
const POLE_HEIGHT = 2.1;

function paintFlag(pen: CanvasRenderingContext2D): void {
  pen.fillStyle = RED;
  pen.fillRect(0, 0, 1, 1);
  pen.fillStyle = CREAM;
  for (const v of [0.07, 0.89]) pen.fillRect(0, v, 1, 0.04);
  pen.fill(new Path2D("M 0.3 0.5 L 0.5 0.22 L 0.7 0.5 L 0.5 0.78 Z"));
}

export const flag: Sample = {
  id: "flag",
  title: "Flag",
  hint: "A plain grid, pinned along its left edge. Every option is also a live property, so the slider sets cloth.wind.",
  code: 'flag.addBehavior(new ClothBehavior({ fabric: "silk", pins: "left", wind: [6, 0, 1] }));',

  create({ scene, studio, panel }) {
    const pole = CreateCylinder("Pole", { height: POLE_HEIGHT, diameter: 0.03 }, scene);
    const foot = CreateCylinder(
      "Foot",
      { height: 0.06, diameterTop: 0.24, diameterBottom: 0.3, tessellation: 48 },
      scene,
    );
    const finial = CreateSphere("Finial", { diameter: 0.07, segments: 12 }, scene);
    pole.position.y = POLE_HEIGHT / 2;
    foot.position.y = 0.03;
    finial.position.y = POLE_HEIGHT;
    pole.material = foot.material = finial.material = plainMaterial(scene, CREAM, 0.35);

    const banner = CreateGround("Flag", { width: WIDTH, height: HEIGHT, subdivisionsX: 42, subdivisionsY: 28 }, scene);
    banner.rotation.x = -Math.PI / 2;
    banner.position.set(WIDTH / 2 + 0.015, POLE_HEIGHT - 0.06 - HEIGHT / 2, 0);
    banner.material = fabricMaterial(paintTexture(scene, 768, 512, paintFlag));

    const cloth = new ClothBehavior({ fabric: "silk", pins: "left", wind: [6, 0, 1] });
    banner.addBehavior(cloth);
    panel.slider("Wind", "m/s", 6, 15, (speed) => (cloth.wind = [speed, 0, speed / 6]));

    studio.add(pole, foot, finial, banner);
    studio.frame(new Vector3(0.3, 1.12, 0), 2.4);
  },
};

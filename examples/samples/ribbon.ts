import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { ClothBehavior, ColliderBehavior } from "babylon-drape";
import { dragWithPointer } from "../host/drag.js";
import { CREAM, fabricMaterial, paintTexture, RED } from "../host/materials.js";
import type { Sample } from "../host/sample.js";
import { createSheet } from "../host/sheets.js";

const WIDTH = 0.09;
const LENGTH = 2.4;
/** In metres a second. */
const LOWERING = 0.4;
const RELEASE_HEIGHT = 0.25;

function paintEdges(pen: CanvasRenderingContext2D): void {
  pen.fillStyle = CREAM;
  pen.fillRect(0, 0, 1, 1);
  pen.fillStyle = RED;
  pen.fillRect(0.09, 0, 0.82, 1);
}

export const ribbon: Sample = {
  id: "ribbon",
  title: "Ribbon pile",
  hint: "A ribbon is lowered onto the floor and folds over itself. Without self-collision its layers sink into one. Drag it about.",
  code: "ribbon.addBehavior(new ClothBehavior({ selfCollision: true }));",

  create({ scene, studio, panel }) {
    const strip = createSheet("Ribbon", scene, 6, 200, (u, v) => [WIDTH * (u - 0.5), LENGTH * v, 0.01 * (1 - v) ** 40]);
    strip.material = fabricMaterial(paintTexture(scene, 256, 4, paintEdges));
    const cloth = new ClothBehavior({
      fabric: "canvas",
      pins: "top",
      selfCollision: true,
      friction: 0.8,
      thickness: 0.003,
    });
    strip.addBehavior(cloth);
    studio.floor.addBehavior(new ColliderBehavior({ shape: "plane" }));
    const letGo = dragWithPointer(strip, cloth);

    const start = (): void => {
      letGo();
      strip.position.y = 0.05;
      cloth.pins = "top";
      cloth.reset();
    };
    scene.onAfterAnimationsObservable.add(() => {
      if (cloth.pins !== "top") return;
      strip.position.y -= (LOWERING * (scene.deltaTime ?? 0)) / 1000;
      if (strip.position.y + LENGTH < RELEASE_HEIGHT) cloth.pins = [];
    });
    start();
    panel.button("Lower again", start);
    panel.toggle("Self-collision", true, (on) => (cloth.selfCollision = on));

    studio.add(strip);
    studio.frame(new Vector3(0, 0.1, 0), 0.45);
    Object.assign(studio.camera, { alpha: -0.45, beta: 1.25 });
  },
};

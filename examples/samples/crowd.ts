import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { ClothBehavior } from "babylon-drape";
import { createTroupe } from "../figure/troupe.js";
import type { Sample } from "../host/sample.js";

/** How many walk in each ring, and its radius in metres. */
const RINGS = [
  [4, 1.3],
  [8, 2.5],
  [12, 3.7],
  [20, 5.2],
  [25, 6.7],
  [31, 8.2],
];

export const crowd: Sample = {
  id: "crowd",
  title: "Crowd",
  hint:
    "Every dress has a ClothBehavior with no options. The nearest are full cloth, and the rest sway at a small part of " +
    "the cost. Move the camera, and they change over.",
  code: "dress.addBehavior(new ClothBehavior());",

  create({ scene, studio, panel }) {
    const places = RINGS.flatMap(([count, radius]) =>
      Array.from({ length: count }, (_, i) => [radius, (2 * Math.PI * i) / count]),
    );
    const addFigure = createTroupe(scene);
    const figures: ReturnType<typeof addFigure>[] = [];

    const show = (count: number): void => {
      for (const figure of figures.splice(count)) figure.dispose();
      for (const [radius, angle] of places.slice(figures.length, count)) {
        const figure = addFigure(radius, angle, radius === RINGS[0][1] ? "run" : "walk");
        figure.dress.addBehavior(new ClothBehavior());
        studio.add(...figure.meshes);
        figures.push(figure);
      }
    };
    show(100);
    panel.choice(["4", "24", "100"], "100", (count) => show(Number(count)));

    studio.frame(new Vector3(0, 0.4, 0), 5, 11);
    Object.assign(studio.camera, { alpha: -1.2, beta: 1.33, radius: 14 });
  },
};

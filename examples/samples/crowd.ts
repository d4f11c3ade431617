import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { ClothBehavior, configureDrape } from "babylon-drape";
import { createTroupe } from "../figure/troupe.js";
import type { Sample } from "../host/sample.js";

/** How many walk in each ring, and its radius in metres. */
const RINGS = [[4, 1.3], [8, 2.5], [12, 3.7]];
const BUDGET = 6;

export const crowd: Sample = {
  id: "crowd",
  title: "Crowd",
  hint: "Every dress is cloth of its own, simulated on a worker. " +
    "Past the budget for the page's own time, quality falls, for the smallest on screen first.",
  code: "configureDrape(scene, { budget: 6 });\ndress.addBehavior(new ClothBehavior({ worker: true }));",

  create({ scene, studio, panel }) {
    configureDrape(scene, { budget: BUDGET });
    const places = RINGS.flatMap(([count, radius]) => Array.from({ length: count }, (_, i) => [radius, (2 * Math.PI * i) / count]));
    const addFigure = createTroupe(scene);
    const figures: ReturnType<typeof addFigure>[] = [];

    const show = (count: number): void => {
      for (const figure of figures.splice(count)) figure.dispose();
      for (const [radius, angle] of places.slice(figures.length, count)) {
        const figure = addFigure(radius, angle, radius === RINGS[0][1] ? "run" : "walk");
        figure.dress.addBehavior(new ClothBehavior({ worker: true }));
        studio.add(...figure.meshes);
        figures.push(figure);
      }
    };
    show(12);
    panel.choice(["4", "12", "24"], "12", (count) => show(Number(count)));
    panel.slider("Budget", "ms", BUDGET, 16, (budget) => configureDrape(scene, { budget }));

    studio.frame(new Vector3(0, 0.6, 0), 5.2, 6.4);
    Object.assign(studio.camera, { alpha: -1.2, beta: 1.2 });
  },
};

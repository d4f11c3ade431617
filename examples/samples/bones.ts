import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { bakeToBonesAsync, ClothBehavior, DrapeOverlay, setSceneWind } from "babylon-drape";
import { createFigure } from "../figure/figure.js";
import { dressMaterial, paintFigure } from "../figure/materials.js";
import type { Sample } from "../host/sample.js";

const APART = 1.1;

export const bones: Sample = {
  id: "bones",
  title: "Cloth and bones",
  hint: "The red dress is cloth. The blue one was baked from the same cloth to 48 spring bones, and the GPU skins it.",
  code: "const { springs } = await bakeToBonesAsync(cloth, { animationGroups });",

  async create({ scene, studio, panel, signal }) {
    const figures = [0, 1].map(() => createFigure(scene, 1.5));
    figures.forEach((figure, i) => {
      paintFigure(figure);
      studio.add(figure.body, figure.hair, figure.shoes, figure.dress);
      figure.root.position.x = APART * (i - 0.5);
      figure.performer.pathRadius = Infinity;
    });
    const [, twin] = figures;
    twin.dress.material = dressMaterial(scene, "#3f74b8", 512);
    studio.frame(new Vector3(0, 0.86, 0), 2.1);
    studio.camera.alpha = 1.2;

    const cloth = new ClothBehavior();
    twin.dress.addBehavior(cloth, true);
    const { springs, error } = await bakeToBonesAsync(cloth, {
      animationGroups: [twin.clips.walk],
      onProgress: (done) => panel.say(`Baking: ${Math.round(100 * done)}%`),
      signal,
    });
    panel.say(`The weights are within ${(1000 * error).toFixed(0)} mm of the cloth.`);
    figures[0].dress.addBehavior(new ClothBehavior(), true);

    const play = (clip: "stand" | "walk" | "run" | "dance"): void =>
      figures.forEach(({ performer }) => performer.play(clip));
    play("walk");
    panel.choice(["stand", "walk", "run", "dance"], "walk", play);
    const overlay = new DrapeOverlay(springs);
    panel.toggle("Bones", false, (on) => Object.assign(overlay, { chains: on, colliders: on }));
    panel.slider("Wind", "m/s", 0, 10, (speed) => setSceneWind(scene, [speed, 0, 0]));

    // They keep to their places, as on a treadmill.
    scene.onAfterAnimationsObservable.add(() =>
      figures.forEach(({ root }, i) => root.position.set(APART * (i - 0.5), 0, 0)),
    );
  },
};

import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { ClothBehavior } from "babylon-drape";
import { createFigure } from "../figure/figure.js";
import { paintFigure } from "../figure/materials.js";
import type { Sample } from "../host/sample.js";

export const figure: Sample = {
  id: "figure",
  title: "Dressed figure",
  hint: "An ordinary skinned dress, made cloth with no options. Switch the cloth off to compare. Drag to look around.",
  code: "dress.addBehavior(new ClothBehavior());",

  create({ scene, studio, panel }) {
    const model = createFigure(scene),
      { root, dress, performer } = model;
    paintFigure(model);
    studio.add(model.body, model.hair, model.shoes, dress);

    const cloth = new ClothBehavior();
    dress.addBehavior(cloth);

    root.position.x = -performer.pathRadius; // her circle is then centred on the floor
    performer.play("walk");
    panel.choice(["stand", "walk", "run", "dance"], "walk", (clip) => performer.play(clip));
    panel.toggle("Cloth", true, (on) => (cloth.enabled = on));

    // The camera goes round the circle with her, but does not join in a twirl.
    const { camera } = studio;
    studio.frame(new Vector3(root.position.x, 0.86, 0), 1.9);
    camera.alpha = 0.75;
    scene.onAfterAnimationsObservable.add(() => {
      const position = new Vector3(root.position.x, camera.target.y, root.position.z);
      camera.alpha -= Vector3.Distance(position, camera.target) / performer.pathRadius;
      camera.target.copyFrom(position);
    });
  },
};

import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import { VertexData } from "@babylonjs/core/Meshes/mesh.vertexData.js";
import { ClothBehavior, ShrinkwrapBehavior, transferSkinWeightsAsync } from "babylon-drape";
import { ease } from "../figure/curves.js";
import { tailorDress } from "../figure/dress.js";
import { createFigure } from "../figure/figure.js";
import { paintFigure } from "../figure/materials.js";
import type { Sample } from "../host/sample.js";

export const dressUp: Sample = {
  id: "dress-up",
  title: "Dress up",
  hint: "A dress with no rig, cut for someone else. It is wrapped to her, takes her skin weights, and walks as cloth.",
  code: "dress.addBehavior(wrap);\nawait transferSkinWeightsAsync(body, dress);\ndress.addBehavior(new ClothBehavior());",

  async create({ scene, studio, panel }) {
    const model = createFigure(scene),
      { root, body, performer } = model;
    paintFigure(model);
    const pattern = tailorDress(),
      dress = new Mesh("Unrigged dress", scene);
    Object.assign(new VertexData(), pattern).applyToMesh(dress);
    dress.material = model.dress.material;
    dress.scaling.set(1.14, 1, 0.84); // too wide, and too shallow
    model.dress.dispose();
    studio.add(body, model.hair, model.shoes, dress);
    const { camera } = studio;
    studio.frame(new Vector3(0, 0.86, 0), 1.9);
    camera.alpha = 0.9;

    // The bodice is drawn to the skin. The skirt keeps its cut, and is only pushed out where she would show through.
    const weights = pattern.positions.filter((_, i) => i % 3 === 1).map((y) => ease(0.96, 1.08, y));
    const wraps = [
      new ShrinkwrapBehavior({ target: body, offset: 0.007, smoothing: 4, weights }),
      new ShrinkwrapBehavior({ target: body, offset: 0.007, smoothing: 4, snap: "outside" }),
    ];
    for (const wrap of wraps) dress.addBehavior(wrap);
    await transferSkinWeightsAsync(body, dress);
    const cloth = new ClothBehavior();
    dress.addBehavior(cloth);

    root.position.x = -performer.pathRadius; // her circle is then centred on the floor
    performer.play("walk");
    panel.choice(["stand", "walk", "run", "dance"], "walk", (clip) => performer.play(clip));
    panel.toggle("Fit", true, (on) => wraps.forEach((wrap) => (wrap.enabled = on)));
    panel.toggle("Cloth", true, (on) => (cloth.enabled = on));

    camera.target.x = root.position.x;
    scene.onAfterAnimationsObservable.add(() => {
      const position = new Vector3(root.position.x, camera.target.y, root.position.z);
      camera.alpha -= Vector3.Distance(position, camera.target) / performer.pathRadius;
      camera.target.copyFrom(position);
    });
  },
};

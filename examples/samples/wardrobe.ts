import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import type { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import { MorphTarget } from "@babylonjs/core/Morph/morphTarget.js";
import { MorphTargetManager } from "@babylonjs/core/Morph/morphTargetManager.js";
import { createFigure } from "../figure/figure.js";
import { paintFigure } from "../figure/materials.js";
import type { Sample, Stage } from "../host/sample.js";
import { humanoidsIn } from "../viewer/garmentFiles.js";
import type { Model } from "../viewer/load.js";
import { garmentOf, showModel } from "../viewer/showModel.js";
import { FittingRoom } from "../wardrobe/fittingRoom.js";
import { tailorOutfit } from "../wardrobe/outfit.js";

/** More switches or sliders than this would crowd out the scene. The Inspector has them all. */
const MOST_CONTROLS = 8;

function addHeavyMorph(body: Mesh): MorphTarget {
  const [positions, normals] = ["position", "normal"].map((kind) => body.getVerticesData(kind)!);
  const depthAt = (i: number): number =>
    0.04 * Math.exp(-(((positions[i + 1] - 1) / 0.28) ** 2) - (positions[i] / 0.24) ** 8);
  const heavy = new MorphTarget("heavy", 0, body.getScene());
  heavy.setPositions(Float32Array.from(positions, (value, i) => value + depthAt(i - (i % 3)) * normals[i]));
  (body.morphTargetManager = new MorphTargetManager(body.getScene())).addTarget(heavy);
  return heavy;
}

async function dressFigure(stage: Stage): Promise<void> {
  const { scene, studio, panel } = stage;
  const figure = createFigure(scene),
    { root, body, hair, shoes, dress, clips } = figure;
  paintFigure(figure);
  const heavy = addHeavyMorph(body);
  studio.add(body, hair, shoes);
  studio.frame(new Vector3(0, 0.86, 0), 1.9);
  studio.camera.alpha = 1.1;

  // The clothes have no rig, and are cut for someone taller, broader and flatter.
  const [leggings, shirt, jacket] = tailorOutfit(figure);
  shirt.dispose();
  const garments = [leggings, dress, jacket];
  for (const garment of garments) Object.assign(garment, { skeleton: null, parent: null }).scaling.set(1.2, 1.12, 1.05);

  const play = (name: keyof typeof clips): void =>
    Object.entries(clips).forEach(([other, clip]) => (other === name ? clip.start(true) : clip.stop()));
  panel.choice(["stand", "walk", "run", "dance"], "walk", play);
  play("walk");
  panel.slider("Heavy", "", 0, 1, (value) => (heavy.influence = value));
  await new FittingRoom(stage, root).addAsync(garments);
}

/** Of files that were dropped together, the first whole figure wears the others. */
async function dressModel(stage: Stage, model: Model): Promise<void> {
  const { panel } = stage;
  const [file] = humanoidsIn(model);
  const own = model.meshes.filter((mesh) => file.meshes.includes(mesh));
  showModel(stage, { ...model, meshes: own });
  const targets = own.flatMap(({ morphTargetManager: manager }) =>
    Array.from({ length: manager?.numTargets ?? 0 }, (_, i) => manager!.getTarget(i)),
  );
  const names = [...new Set(targets.map(({ name }) => name))];
  for (const name of names.length <= MOST_CONTROLS ? names : []) {
    const alike = targets.filter((target) => target.name === name);
    panel.slider(name, "", alike[0].influence, 1, (value) => alike.forEach((target) => (target.influence = value)));
  }
  const parts = [...new Set(own.map(garmentOf))];
  for (const part of parts.length > 1 && parts.length <= 2 * MOST_CONTROLS ? parts : [])
    panel.toggle(part.name, part.isEnabled(), (isShown) => room.showOwn(part, isShown));
  const room = new FittingRoom(stage, own);
  await room.addAsync(
    model.meshes.filter((mesh) => !own.includes(mesh)),
    model.containers.filter((other) => other !== file),
  );
}

export const wardrobe: Sample = {
  id: "wardrobe",
  title: "Wardrobe",
  hint: "Drop a rigged body, and then garments that were made for anyone, rigged or not. Swap their layers, or take them off.",
  code: "const worn = await wearAsync(coat, { on: avatar });\nworn.dispose(); // takes it off",
  moreSource: "wardrobe/fittingRoom.ts",
  opensFiles: true,
  wearsAnything: true,
  checkModel(model) {
    if (humanoidsIn(model).length === 0) throw new Error("It has no rigged humanoid to dress. Open it in Your model.");
  },

  async create(stage) {
    const { panel, model } = stage;
    panel.fileButtons(stage.open);
    await (model ? dressModel(stage, model) : dressFigure(stage)).catch((error) =>
      panel.complain("The outfit did not go on.", error),
    );
  },
};

import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import type { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import { guessLayerOrder } from "babylon-drape";
import { createFigure } from "../figure/figure.js";
import { paintFigure } from "../figure/materials.js";
import { namesOf } from "../host/droppedFiles.js";
import type { Sample, Stage } from "../host/sample.js";
import type { Model } from "../viewer/load.js";
import { garmentOf, showModel } from "../viewer/showModel.js";
import { type Layer, offerClippingFix } from "../wardrobe/clippingControls.js";
import { tailorOutfit } from "../wardrobe/outfit.js";

/** A mesh smaller than this share of the largest is an eye or a tooth, which rightly shows through the head. */
const SMALLEST_GARMENT = 0.1;
/** One smaller than this, and cut out by its texture, is hair: its cards run through the head on purpose. */
const LARGEST_HAIR = 0.3;

async function dressFigure(stage: Stage): Promise<void> {
  const { scene, studio, panel } = stage;
  const figure = createFigure(scene),
    { body, hair, shoes, dress, clips } = figure;
  paintFigure(figure);
  dress.dispose();
  const garments = tailorOutfit(figure);
  studio.add(body, hair, shoes, ...garments);
  studio.frame(new Vector3(0, 0.86, 0), 1.9);
  studio.camera.alpha = 1.1;

  const play = (name: keyof typeof clips): void =>
    Object.entries(clips).forEach(([other, clip]) => (other === name ? clip.start(true) : clip.stop()));
  panel.choice(["stand", "walk", "run", "dance"], "walk", play);
  play("walk");
  await offerClippingFix(
    stage,
    [body, ...garments].map((mesh) => ({ name: mesh.name, meshes: [mesh] })),
    Object.values(clips),
  );
}

/** Innermost first. */
function layersOf(model: Model): Layer[] {
  const parts = new Map<TransformNode, Mesh[]>(),
    meshes = model.meshes as Mesh[];
  const sizeOf = (mesh: Mesh): number =>
    mesh.refreshBoundingInfo({ applySkeleton: true }).getBoundingInfo().boundingSphere.radiusWorld;
  const largest = Math.max(...meshes.map(sizeOf));
  for (const mesh of meshes) parts.set(garmentOf(mesh), [...(parts.get(garmentOf(mesh)) ?? []), mesh]);
  const isLayer = (mesh: Mesh): boolean =>
    sizeOf(mesh) > (mesh.material?.transparencyMode ? LARGEST_HAIR : SMALLEST_GARMENT) * largest;
  const nodes = [...parts.keys()].filter((node) => parts.get(node)!.some(isLayer));
  if (nodes.length < 2)
    throw new Error("It has only one mesh to go by. Export the body and each garment as meshes of their own.");
  return guessLayerOrder(nodes).map((node) => ({ name: node.name, meshes: parts.get(node)! }));
}

async function dressModel(stage: Stage, model: Model): Promise<void> {
  showModel(stage, model);
  await offerClippingFix(stage, layersOf(model), [...stage.scene.animationGroups]); // afresh, whatever the file carries
}

export const clipping: Sample = {
  id: "clipping",
  title: "Clipping",
  hint: "Clothes that were not made for each other. Compare before and after, take some off, or drop in a .glb of your own.",
  code: "await fixClippingAsync([body, leggings, shirt, jacket], { animationGroups });",
  moreSource: "wardrobe/clippingControls.ts",
  opensFiles: true,
  checkModel: layersOf,

  async create(stage) {
    const { panel, model } = stage;
    panel.fileButtons(stage.open);
    try {
      await (model ? dressModel(stage, model) : dressFigure(stage));
    } catch (error) {
      panel.complain(`${model ? namesOf(model.files) : "The outfit"} could not be fixed.`, error);
    }
  },
};

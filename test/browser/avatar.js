import { GLTF2Export } from "@babylonjs/serializers/glTF/2.0/glTFSerializer.js";
import { createFigure } from "../../examples/figure/figure.js";
import { plainMaterial } from "../../examples/host/materials.js";
import { tailorOutfit } from "../../examples/wardrobe/outfit.js";
import { makeScene } from "../support/scene.js";

/**
 * A .glb of the gallery's figure, in a blue dress and leggings that are cut too small. It has only the named meshes and
 * clips, and whatever `edit` does to her.
 */
export async function makeAvatar({ meshes = ["Body", "Dress"], clips = ["walk"], coarseness = 2, edit } = {}) {
  const scene = makeScene();
  const figure = createFigure(scene, coarseness);
  if (meshes.includes("Leggings")) tailorOutfit(figure);
  for (const mesh of scene.meshes.filter(({ name }) => !meshes.includes(name))) mesh.dispose();
  for (const [name, clip] of Object.entries(figure.clips)) if (!clips.includes(name)) clip.dispose();
  figure.dress.material = Object.assign(plainMaterial(scene, "#3050a0", 1), { backFaceCulling: false });
  edit?.(figure, scene);
  const options = { exportWithoutWaitingForScene: true, exportUnusedUVs: true };
  const { files } = await GLTF2Export.GLBAsync(scene, "avatar", options);
  return Buffer.from(await files["avatar.glb"].arrayBuffer());
}

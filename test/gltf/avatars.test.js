import { ClothBehavior, fixClippingAsync, parseDrapeAsync, serializeDrape } from "babylon-drape";
import { readFileSync } from "node:fs";
import { gapBetween, listOf } from "../components/saving/studio.js";
import { average, shifts } from "../support/geometry.js";
import { drawn, render } from "../support/scene.js";
import { sharedPath, testWithShared } from "../support/shared.js";
import { errorsIn, exported, imported } from "./support.js";

for (const [file, garment, layers, clip, { rightHanded = false, x = 0 } = {}] of [
  ["avatars/mh_female_skirt.glb", "Skirt", ["Body", "Skirt", "Blouse"], "Walk_Loop"],
  ["avatars/mh_male_suit_8weights.glb", "Jacket", ["Body", "Jacket"], "Walk_Loop", { x: 2 }],
  ["avatars/kaykit_mage.glb", "Mage_Cape", [], "Running_A"],
  ["avatars/quaternius_male_ranger.glb", "Male_Ranger_Arms", [], "Walk_Loop", { rightHanded: true }],
  ["gltf/quantized/mh_female_skirt_quantized.glb", "Skirt", ["Body", "Blouse"], "Walk_Loop"],
]) {
  testWithShared(`${file} keeps its cloth and its fix through JSON and through glTF`, async () => {
    const load = async () => {
      const scene = await imported(new Uint8Array(readFileSync(sharedPath(`models/${file}`))), { rightHanded });
      scene.getMeshByName("__root__").position.x = x;
      for (const other of scene.animationGroups.filter(({ name }) => name !== clip)) other.dispose();
      return scene;
    };
    const tuned = await load(),
      names = tuned.meshes.filter((mesh) => mesh.getTotalVertices() > 0).map(({ name }) => name);
    const motionOf = (scene) => {
      scene.getAnimationGroupByName(clip).start(true);
      render(scene, 12);
      return names.map((name) => drawn(scene.getMeshByName(name)));
    };
    if (layers.length > 0)
      await fixClippingAsync(
        layers.map((name) => tuned.getMeshByName(name)),
        { poses: 0 },
      );
    tuned.getNodeByName(garment).addBehavior(new ClothBehavior({ fabric: "silk" }));
    const motion = motionOf(tuned),
      parsed = await load();
    await parseDrapeAsync(parsed, JSON.stringify(serializeDrape(tuned)));
    expect(gapBetween(motion, motionOf(parsed))).toBe(0);

    const bytes = await exported(tuned),
      loaded = await imported(bytes, { rightHanded });
    expect(await errorsIn(bytes)).toEqual([]);
    expect(listOf(loaded)).toEqual(listOf(tuned));
    const reloaded = motionOf(loaded);
    if (x === 0) return expect(gapBetween(motion, reloaded)).toBe(0);
    // The exporter mirrors a model that has been moved. That rounds, and cloth in contact amplifies any difference.
    const skinned = (all) => all.filter((_, i) => names[i] !== garment),
      cloth = names.indexOf(garment);
    expect(gapBetween(skinned(motion), skinned(reloaded))).toBeLessThan(1e-5);
    expect(average(shifts(motion[cloth], reloaded[cloth]))).toBeLessThan(0.002);
  });
}

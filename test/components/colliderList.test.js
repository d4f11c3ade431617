import { CreateGround } from "@babylonjs/core/Meshes/Builders/groundBuilder.js";
import { ClothBehavior, ColliderBehavior, drapeAsCode, parseDrapeAsync, serializeDrape } from "babylon-drape";
import { greatest, pointsOf, smallest } from "../support/geometry.js";
import { drawn, makeScene, meshOf, render } from "../support/scene.js";
import { square } from "../support/shapes.js";

test('"auto" in a list keeps the automatic colliders beside the listed ones, through a save too', async () => {
  const scene = makeScene();
  const sheet = meshOf("Sheet", square(21, 1, 0.3), scene);
  sheet.addBehavior(new ClothBehavior({ colliders: ["auto", { kind: "sphere", center: [0, 0.1, 0], radius: 0.15 }] }));
  CreateGround("Floor", {}, scene).addBehavior(new ColliderBehavior({ shape: "plane" }));
  await parseDrapeAsync(scene, JSON.stringify(serializeDrape(scene)));
  render(scene, 90);
  const heights = pointsOf(drawn(sheet)).map(([, y]) => y);
  expect(smallest(heights)).toBeCloseTo(0.008, 2);
  expect(greatest(heights)).toBeCloseTo(0.258, 1);
  expect(drapeAsCode(scene)).toContain('["auto", ');
});

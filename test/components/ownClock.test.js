// This file must not import Babylon's animations, without which a scene keeps no time.
import { FreeCamera } from "@babylonjs/core/Cameras/freeCamera.js";
import { NullEngine } from "@babylonjs/core/Engines/nullEngine.js";
import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { CreateGround } from "@babylonjs/core/Meshes/Builders/groundBuilder.js";
import { Scene } from "@babylonjs/core/scene.js";
import "@babylonjs/core/Materials/standardMaterial.js";
import { jest } from "@jest/globals";
import { ClothBehavior } from "../../src/components/cloth/clothBehavior.js";

test.each([
  ["the clock, scaled", { animationTimeScale: 0.5 }, 0.01],
  ["16 ms a frame", { useConstantAnimationDeltaTime: true }, 0.016],
])("in a page with no animations, cloth falls by %s", (_, settings, frameTime) => {
  let now = 1000;
  const clock = jest.spyOn(performance, "now").mockImplementation(() => now);
  const scene = Object.assign(new Scene(new NullEngine()), settings);
  new FreeCamera("camera", Vector3.Zero(), scene);
  const sheet = CreateGround("sheet", {}, scene).addBehavior(new ClothBehavior({ damping: 0, airDrag: 0 }));
  for (let frame = 0; frame <= 25; frame++, now += 20) scene.render();
  clock.mockRestore();
  expect(scene.deltaTime).toBeUndefined();
  expect(sheet.getVerticesData("position")[1]).toBeCloseTo((-9.81 * (25 * frameTime) ** 2) / 2, 2);
  scene.getEngine().dispose();
});

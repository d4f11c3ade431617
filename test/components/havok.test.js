import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { MeshBuilder } from "@babylonjs/core/Meshes/meshBuilder.js";
import "@babylonjs/core/Physics/joinedPhysicsEngineComponent.js";
import { PhysicsShapeType } from "@babylonjs/core/Physics/v2/IPhysicsEnginePlugin.js";
import { PhysicsAggregate } from "@babylonjs/core/Physics/v2/physicsAggregate.js";
import { HavokPlugin } from "@babylonjs/core/Physics/v2/Plugins/havokPlugin.js";
import HavokPhysics from "@babylonjs/havok";
import { ClothBehavior } from "babylon-drape";
import { readFileSync } from "node:fs";
import { greatest, pointsOf, smallest } from "../support/geometry.js";
import { drawn, makeScene, meshOf, render } from "../support/scene.js";
import { square } from "../support/shapes.js";

async function physicalScene() {
  const scene = makeScene();
  const havok = await HavokPhysics({ wasmBinary: readFileSync("node_modules/@babylonjs/havok/lib/esm/HavokPhysics.wasm") });
  scene.enablePhysics(new Vector3(0, -9.81, 0), new HavokPlugin(true, havok));
  return scene;
}

test.each(["BOX", "SPHERE", "CONVEX_HULL", "MESH"])("cloth lands on a scaled Havok body of shape %s", async (type) => {
  const scene = await physicalScene();
  const sheet = meshOf("sheet", square(9, 0.1, 1.3), scene).addBehavior(new ClothBehavior({ friction: 1 }));
  const block = MeshBuilder.CreateBox("block", {}, scene);
  block.scaling.setAll(2);
  new PhysicsAggregate(block, PhysicsShapeType[type], { mass: 0 }, scene);
  render(scene, 100);
  expect(greatest(pointsOf(drawn(sheet)).map(([, y]) => y))).toBeCloseTo(1.008, 2);
});

test("a hammock catches a Havok ball", async () => {
  const scene = await physicalScene();
  const hammock = meshOf("hammock", square(21, 1), scene);
  hammock.addBehavior(new ClothBehavior({ pins: (p) => Math.max(Math.abs(p.x), Math.abs(p.z)) === 0.5 }));
  const ball = MeshBuilder.CreateSphere("ball", { diameter: 0.24 }, scene);
  ball.position.y = 0.6;
  new PhysicsAggregate(ball, PhysicsShapeType.SPHERE, { mass: 0.5 }, scene);
  render(scene, 300);
  const lowest = smallest(pointsOf(drawn(hammock)).map(([, y]) => y));
  expect(lowest).toBeLessThan(-0.02);
  expect(Math.abs(ball.position.y - 0.12 - lowest)).toBeLessThan(0.02);
});

import { Matrix, Quaternion, Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { MeshBuilder } from "@babylonjs/core/Meshes/meshBuilder.js";
import "@babylonjs/core/Meshes/thinInstanceMesh.js";
import "@babylonjs/core/Physics/joinedPhysicsEngineComponent.js";
import { PhysicsShapeType } from "@babylonjs/core/Physics/v2/IPhysicsEnginePlugin.js";
import { PhysicsAggregate } from "@babylonjs/core/Physics/v2/physicsAggregate.js";
import { HavokPlugin } from "@babylonjs/core/Physics/v2/Plugins/havokPlugin.js";
import HavokPhysics from "@babylonjs/havok";
import { ClothBehavior, configureDrape } from "babylon-drape";
import { readFileSync } from "node:fs";
import { crossingCount, greatest, pointsOf, smallest } from "../support/geometry.js";
import { drawn, drawnMesh, makeScene, meshOf, render } from "../support/scene.js";
import { square } from "../support/shapes.js";

async function physicalScene() {
  const scene = makeScene();
  const havok = await HavokPhysics({
    wasmBinary: readFileSync("node_modules/@babylonjs/havok/lib/esm/HavokPhysics.wasm"),
  });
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

test.each([
  ["BOX", 0.4, 0.6],
  ["BOX", 2.5, 0.3],
  ["CONVEX_HULL", 1, 0.785],
  ["MESH", 1.5, 1.2],
])("the corners of a Havok %s of %d m stay under a coarse cloth turned by %d", async (type, size, turn) => {
  const scene = await physicalScene();
  const sheet = meshOf("sheet", square(11, 1.9 * size, 0.55 * size), scene);
  sheet.rotation.y = turn;
  sheet.addBehavior(new ClothBehavior({ thickness: 0.004, friction: 1 }));
  const block = MeshBuilder.CreateBox("block", { size }, scene);
  new PhysicsAggregate(block, PhysicsShapeType[type], { mass: 0 }, scene);
  render(scene, 100);
  const [cloth, solid] = [sheet, block].map(drawnMesh);
  expect(greatest(pointsOf(cloth.positions).map(([, y]) => y))).toBeGreaterThan(size / 2);
  expect(crossingCount(cloth, solid) + crossingCount(solid, cloth)).toBe(0);
});

test.each([
  [1, 0.3, 0, 1],
  [0.5, -0.35, 0.9, 1],
  [2, 0.2, 2.2, 1],
  [1, 0.3, 0.5, 100],
  [1, 0, 0.4, 1],
])(
  "a free plank of %d m, pushed at %d of it, turned by %d, at %d units a metre, spins as r × J / I",
  async (...row) => {
    const [length, share, turn, units] = row;
    const scene = await physicalScene();
    configureDrape(scene, { unitsPerMetre: units });
    const [width, height] = [units * length, units * 0.1];
    const plank = MeshBuilder.CreateBox("plank", { width, height, depth: 0.4 * width }, scene);
    plank.rotationQuaternion = Quaternion.RotationAxis(Vector3.Up(), turn);
    const { body } = new PhysicsAggregate(plank, PhysicsShapeType.BOX, { mass: 2 }, scene);
    body.setGravityFactor(0);
    const [arm, axis] = [plank.right.scale(share * width), plank.forward.clone()];
    const patch = meshOf("patch", square(9, 0.1 * width, units * 0.1), scene);
    patch.position = arm;
    patch.addBehavior(new ClothBehavior({ friction: 0 }));
    // Havok bleeds slow bodies of their speed, so it is read before Havok steps again.
    for (let frame = 0; frame < 20 && body.getLinearVelocity().y === 0; frame++) scene.render();
    const speed = body.getLinearVelocity().y;
    expect(speed).toBeLessThan(0);
    // A box's moment about this axis is m (w² + h²) / 12. The ratio is about 3; its rows do not land quite at once.
    const expected = (share * width * width) / ((width ** 2 + height ** 2) / 12);
    expect(Math.abs((width * body.getAngularVelocity().dot(axis)) / speed - expected)).toBeLessThan(0.15);
  },
);

test("cloth lands on the thin instances of a Havok body", async () => {
  const scene = await physicalScene();
  scene.getEngine().getCaps().instancedArrays = true;
  const block = MeshBuilder.CreateBox("block", {}, scene);
  block.thinInstanceAdd([Matrix.Translation(5, 0, 0), Matrix.Translation(0, -1, 0)]);
  new PhysicsAggregate(block, PhysicsShapeType.BOX, { mass: 0 }, scene);
  const sheet = meshOf("sheet", square(9, 0.2, 0.7), scene).addBehavior(new ClothBehavior());
  render(scene, 90);
  expect(greatest(pointsOf(drawn(sheet)).map(([, y]) => y))).toBeCloseTo(-0.492, 2);
});

import "@babylonjs/core/Collisions/collisionCoordinator.js";
import { Matrix, Quaternion, Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { CreateBox } from "@babylonjs/core/Meshes/Builders/boxBuilder.js";
import { CreateCylinder } from "@babylonjs/core/Meshes/Builders/cylinderBuilder.js";
import { CreateGround } from "@babylonjs/core/Meshes/Builders/groundBuilder.js";
import "@babylonjs/core/Meshes/instancedMesh.js";
import "@babylonjs/core/Meshes/thinInstanceMesh.js";
import { ClothBehavior, ColliderBehavior, configureDrape } from "babylon-drape";
import { furthest, pointsOf } from "../support/geometry.js";
import { drawn, makeScene, meshOf, render } from "../support/scene.js";
import { curtain, square } from "../support/shapes.js";
import { dressWeights, lathe, mannequin } from "../support/tailoring.js";

const THICKNESS = 0.008;
const solid = (mesh, more) => Object.assign(mesh, { checkCollisions: true }, more);

function drop(scene, [x, y, z], options) {
  const sheet = meshOf("sheet", square(9, 0.2), scene);
  sheet.position.set(x, y, z);
  return sheet.addBehavior(new ClothBehavior({ friction: 1, ...options }));
}

/** It lies one thickness above the plane y = level + slope x. */
function expectOn(sheet, level, slope = 0) {
  for (const [x, y] of pointsOf(drawn(sheet)))
    expect((y - level - slope * x) / Math.hypot(1, slope)).toBeCloseTo(THICKNESS, 3);
}

const isFalling = (sheet) => pointsOf(drawn(sheet)).every(([, y]) => y < -0.3);

describe("a mesh with checkCollisions", () => {
  test.each([
    [1, 0, 0.1],
    [6, 0.3, 0.5],
    [200, -0.2, 3],
  ])("stops cloth: a ground of %d m, tilted by %d, from %d m up", (size, tilt, height) => {
    const scene = makeScene();
    const sheet = drop(scene, [0, height, 0], { airDrag: 0 });
    solid(CreateGround("ground", { width: size, height: size }, scene)).rotation.z = tilt;
    render(scene, 120);
    expectOn(sheet, 0, Math.tan(tilt));
  });

  test.each([
    ["invisible", 0.5, (scene) => solid(CreateBox("box", {}, scene), { isVisible: false })],
    ["an instance", 0.5, (scene) => solid(CreateCylinder("drum", { height: 1 }, scene).createInstance("copy"))],
    ["a room round the cloth", -1, (scene) => solid(CreateBox("room", { size: 2 }, scene))],
    ["an invisible room", -1, (scene) => solid(CreateBox("room", { size: 2 }, scene), { isVisible: false })],
  ])("stops cloth when it is %s", (_, level, make) => {
    const scene = makeScene();
    make(scene);
    const sheet = drop(scene, [0, 0.7, 0], { airDrag: 0 });
    render(scene, 90);
    expectOn(sheet, level);
  });

  test("stops cloth in centimetres", () => {
    const scene = makeScene();
    configureDrape(scene, { unitsPerMetre: 100 });
    solid(CreateBox("box", { size: 100 }, scene)).position.x = 900;
    const sheet = meshOf("sheet", square(9, 20, 60), scene);
    sheet.position.x = 900;
    sheet.addBehavior(new ClothBehavior());
    render(scene, 60);
    for (const [, y] of pointsOf(drawn(sheet))) expect(y).toBeCloseTo(50 + 100 * THICKNESS, 1);
  });

  test.each([
    ["unmarked", (ground) => (ground.checkCollisions = false)],
    ["disabled", (ground) => ground.setEnabled(false)],
    ["disposed", (ground) => ground.dispose()],
    ["left out of a list", (_, sheet) => (sheet.behaviors[0].colliders = [])],
  ])("holds cloth laid flush on it, until it is %s", (_, remove) => {
    const scene = makeScene();
    const ground = solid(CreateGround("ground", {}, scene));
    const sheet = solid(drop(scene, [0, 0, 0], { airDrag: 0 }));
    render(scene, 400);
    for (const [, y] of pointsOf(drawn(sheet))) expect(y).toBeGreaterThan(0);
    remove(ground, sheet);
    render(scene, 40);
    expect(isFalling(sheet)).toBe(true);
  });

  test("leaves a garment alone if it is its wearer, or the host that carries them", () => {
    const [bare, marked] = [false, true].map((checkCollisions) => {
      const { scene, root, put } = mannequin();
      const profile = [
        [0.2, 1],
        [0.32, 0.5],
      ];
      const skirt = put("Skirt", lathe(profile), dressWeights);
      root.parent = CreateBox("host", { width: 0.5, height: 3.6, depth: 0.5 }, scene);
      for (const mesh of scene.meshes) mesh.checkCollisions = checkCollisions;
      skirt.addBehavior(new ClothBehavior());
      render(scene, 20, () => (root.parent.position.z += 0.03));
      return drawn(skirt);
    });
    expect(furthest(bare, marked)).toBe(0);
  });

  test.each(["parent", "mover"])("leaves cloth alone if it is its invisible %s", (role) => {
    const [bare, hosted] = [false, true].map((checkCollisions) => {
      const scene = makeScene();
      const host = Object.assign(CreateBox("host", { size: 0.6 }, scene), { checkCollisions, isVisible: false });
      const cape = meshOf("cape", curtain(9, 0.5), scene);
      cape.position.y = 0.1;
      if (role === "parent") cape.parent = host;
      cape.addBehavior(new ClothBehavior({ pins: "top" }));
      render(scene, 40, () => {
        if (role === "parent") return void (host.position.z += 0.04);
        host.moveWithCollisions(new Vector3(0, 0, 0.04));
        cape.position.z = host.position.z;
      });
      return drawn(cape);
    });
    expect(furthest(bare, hosted)).toBe(0);
  });
});

describe.each([
  ["a box with a ColliderBehavior", CreateBox, (mesh) => mesh.addBehavior(new ColliderBehavior())],
  ["a cylinder with a ColliderBehavior", CreateCylinder, (mesh) => mesh.addBehavior(new ColliderBehavior())],
  ["a box with checkCollisions", CreateBox, solid],
])("the thin instances of %s", (_, create, mark) => {
  const at = (x, y, scale, turn) =>
    Matrix.Compose(new Vector3(1, scale, 1), Quaternion.RotationAxis(Vector3.Up(), turn), new Vector3(x, y, 0));

  test("each stop cloth, follow their buffer, and take the place of the mesh", () => {
    const scene = makeScene();
    scene.getEngine().getCaps().instancedArrays = true;
    const mesh = create("block", { height: 1 }, scene);
    mark(mesh);
    mesh.position.y = 0.1;
    const places = [at(3, 0, 1, 0), at(-3, 0.2, 0.2, 0.7), at(40, -1, -2.5, 2)];
    const buffer = Float32Array.from(places.flatMap((matrix) => [...matrix.m]));
    mesh.thinInstanceSetBuffer("matrix", buffer, 16, false);
    const sheets = [3, -3, 40, 0].map((x) => drop(scene, [x, 0.8, 0], { airDrag: 0 }));
    render(scene, 60);
    [0.6, 0.4, 0.35].forEach((level, i) => expectOn(sheets[i], level));
    expect(isFalling(sheets[3])).toBe(true);
    render(scene, 40, (frame) => {
      buffer[13] = 0.005 * Math.min(frame, 20);
      mesh.thinInstanceBufferUpdated("matrix");
    });
    expectOn(sheets[0], 0.7);
  });
});

import { Bone } from "@babylonjs/core/Bones/bone.js";
import { Skeleton } from "@babylonjs/core/Bones/skeleton.js";
import { Matrix } from "@babylonjs/core/Maths/math.vector.js";
import { CreateGround } from "@babylonjs/core/Meshes/Builders/groundBuilder.js";
import { CreatePlane } from "@babylonjs/core/Meshes/Builders/planeBuilder.js";
import { SubMesh } from "@babylonjs/core/Meshes/subMesh.js";
import { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import { ClothBehavior, parseDrapeAsync, serializeDrape, ShrinkwrapBehavior } from "babylon-drape";
import { exported, imported, jsonOf } from "../gltf/support.js";
import { add } from "../robustness/jobs.js";
import { meshState } from "../robustness/state.js";
import { expectDrapeError } from "../support/errors.js";
import { furthest, greatest, pointOf, pointsOf, smallest } from "../support/geometry.js";
import { drawn, makeScene, meshOf, render } from "../support/scene.js";
import { curtain, grid, joined } from "../support/shapes.js";

const flat = (mesh) => Object.assign(mesh.rotation, { x: Math.PI / 2 }) && mesh;
const SHEETS = {
  "a ground": (size, scene) => CreateGround("sheet", { width: size, height: size }, scene),
  "a ground of 3 by 3": (size, scene) => CreateGround("sheet", { width: size, height: size, subdivisions: 2 }, scene),
  "a plane": (size, scene) => flat(CreatePlane("sheet", { size }, scene)),
  "a two-sided plane": (size, scene) => flat(CreatePlane("sheet", { size, sideOrientation: 2 }, scene)),
  "an unindexed plane": (size, scene) => flat(CreatePlane("sheet", { size }, scene).convertToUnIndexedMesh()),
};

describe.each(Object.entries(SHEETS))("%s", (_, make) => {
  test.each([0.5, 1, 3])("of %d m hangs over a ball, and is itself again without the Behavior", async (size) => {
    const scene = makeScene();
    const sheet = make(size, scene);
    const [before, radius] = [meshState(sheet), size / 5];
    const colliders = [{ kind: "sphere", center: [0, -radius - 0.02, 0], radius }];
    const cloth = await add(sheet, new ClothBehavior({ colliders, friction: 1, damping: 3 }));
    render(scene, 90);
    const heights = pointsOf(drawn(sheet)).map((p) => p[1]);
    // A quarter turn round the ball takes 0.31 of the size, so even the middle of an edge is below the ball's centre.
    expect(greatest(heights)).toBeGreaterThan(-0.03);
    expect(smallest(heights)).toBeLessThan(-1.5 * radius);
    cloth.enabled = false;
    expect(meshState(sheet)).toEqual(before);
    cloth.enabled = true;
    sheet.removeBehavior(cloth);
    expect(meshState(sheet)).toEqual(before);
    expect(scene.geometries).toHaveLength(1);
  });
});

test.each([
  [4, 4],
  [5, 5],
  [2, 12],
])("a mesh of %i by %i vertices bends as it is, and keeps them", async (columns, rows) => {
  const mesh = meshOf(
    "sheet",
    grid(columns, rows, (u, v) => [u, v, 0]),
    makeScene(),
  );
  await add(mesh, new ClothBehavior());
  expect(mesh.getTotalVertices()).toBe(columns * rows);
});

test("each flag of bunting is subdivided", async () => {
  const flags = [0, 1, 2, 3, 4, 5].map((x) => grid(2, 2, (u, v) => [2 * x + u, v, 0]));
  const mesh = meshOf("bunting", joined(...flags), makeScene());
  await add(mesh, new ClothBehavior());
  expect(mesh.getTotalVertices()).toBeGreaterThan(6 * 100);
});

test("the new vertices have the UVs, normals, skin weights and materials of their places", async () => {
  const scene = makeScene();
  const plane = CreatePlane("plane", { size: 1 }, scene);
  plane.skeleton = new Skeleton("skeleton", "skeleton", scene);
  const [, upper] = [0, 1].map((i) => new Bone(`bone ${i}`, plane.skeleton, null, Matrix.Identity()));
  plane.setVerticesData(
    "matricesIndices",
    [0, 0, 1, 1].flatMap((joint) => [joint, 0, 0, 0]),
  );
  plane.setVerticesData(
    "matricesWeights",
    [0, 0, 1, 1].flatMap(() => [1, 0, 0, 0]),
  );
  plane.subMeshes = [];
  for (const half of [0, 1]) new SubMesh(half, 0, 4, 3 * half, 3, plane);
  await add(plane, new ClothBehavior({ pins: [], maxDistance: 0 }));
  upper.position = upper.position.add({ _x: 0, _y: 0, _z: 0.3 });
  render(scene, 2);
  const [positions, uvs] = ["position", "uv"].map((kind) => plane.getVerticesData(kind));
  expect(positions.length).toBeGreaterThan(300);
  const places = pointsOf(positions).flatMap((_, i) => [uvs[2 * i] - 0.5, uvs[2 * i + 1] - 0.5, 0.3 * uvs[2 * i + 1]]);
  expect(furthest(positions, places)).toBeLessThan(1e-5);
  const normal = [0, 0.3, -1].map((x) => x / Math.hypot(0.3, 1));
  expect(
    furthest(
      plane.getVerticesData("normal"),
      pointsOf(positions).flatMap(() => normal),
    ),
  ).toBeLessThan(1e-3);
  for (const { materialIndex, indexStart, indexCount } of plane.subMeshes) {
    const sides = Array.from(
      plane.getIndices().slice(indexStart, indexStart + indexCount),
      (i) => uvs[2 * i] - uvs[2 * i + 1],
    );
    expect([indexCount, sides.every((side) => (materialIndex ? side < 1e-6 : side > -1e-6))]).toEqual([
      plane.getTotalIndices() / 2,
      true,
    ]);
  }
});

describe("options that count a plane's four vertices", () => {
  const isTop = ([, y]) => y > 0.4999;
  const isTopCorner = (p) => isTop(p) && Math.abs(p[0]) > 0.4999;

  test.each([
    ["a side pins its whole edge", { pins: "top" }, isTop],
    ["a list pins those corners", { pins: [2, 3] }, isTopCorner],
    ["a function of position pins all that passes it", { pins: ({ y }) => y > 0.4999 }, isTop],
    ["a function of index pins the edge between", { pins: (_, index) => index >= 2 }, isTop],
    ["a max distance of 0 pins the edge between", { maxDistance: [Infinity, Infinity, 0, 0] }, isTop],
    ["an infinite anim drive does too", { animDrive: [0, 0, Infinity, Infinity] }, isTop],
  ])("%s", async (_, options, isPinned) => {
    const plane = CreatePlane("plane", { size: 1 }, makeScene());
    const cloth = await add(plane, new ClothBehavior(options));
    expect(Array.from(cloth.limits().maxDistance, (limit) => limit === 0)).toEqual(
      pointsOf(drawn(plane)).map(isPinned),
    );
  });

  test("are blended between them, and a list of another length is refused with nothing changed", async () => {
    const plane = CreatePlane("plane", { size: 1 }, makeScene());
    const before = meshState(plane);
    expectDrapeError(
      () => plane.addBehavior(new ClothBehavior({ maxDistance: [1, 1, 1] }), true),
      "INVALID_OPTION",
      "4",
    );
    expect(meshState(plane)).toEqual(before);
    const cloth = await add(plane, new ClothBehavior({ maxDistance: [1, 1, 0, 0] }));
    const { maxDistance } = cloth.limits();
    pointsOf(drawn(plane)).forEach(([, y], i) => expect(maxDistance[i]).toBeCloseTo(0.5 - y, 5));
    cloth.maxDistance = maxDistance.map((limit) => limit / 2);
    expect(greatest(Array.from(cloth.limits().maxDistance))).toBe(0.5);
  });

  test("run on through a parent's meshes", async () => {
    const scene = makeScene();
    const parent = new TransformNode("parent", scene);
    const planes = [0, 2].map((x) =>
      Object.assign(CreatePlane("plane", {}, scene), { parent }).setAbsolutePosition({ x, y: 0, z: 0 }),
    );
    await add(parent, new ClothBehavior({ pins: [3, 6] }));
    render(scene, 30);
    expect(
      furthest([...pointOf(drawn(planes[0]), 3), ...pointOf(drawn(planes[1]), 2)], [-0.5, 0.5, 0, 2.5, 0.5, 0]),
    ).toBeLessThan(1e-5);
  });
});

test("a fit may come and go under it", async () => {
  const scene = makeScene();
  const [plane, target] = [CreatePlane("plane", {}, scene), meshOf("wall", curtain(3, 9), scene)];
  target.position.set(0, 4, -1);
  const before = meshState(plane);
  const cloth = await add(plane, new ClothBehavior({ maxDistance: 0 }));
  const wrap = await add(plane, new ShrinkwrapBehavior({ target, offset: 0 }));
  render(scene, 2);
  expect(plane.getTotalVertices()).toBeGreaterThan(100);
  for (const [, , z] of pointsOf(drawn(plane))) expect(z).toBeCloseTo(-1, 4);
  for (const behavior of [wrap, cloth]) plane.removeBehavior(behavior);
  expect(meshState(plane)).toEqual(before);
});

describe.each([
  ["a list", [2, 3]],
  ["a side", "left"],
  ["a function", ({ x, y }) => x + y > 0.6],
])("pinned by %s", (_, pins) => {
  const pinnedPlaces = (plane) => {
    plane.behaviors[0].reset();
    const points = pointsOf(drawn(plane));
    const { maxDistance } = plane.behaviors[0].limits();
    return Array.from(maxDistance.keys())
      .filter((i) => maxDistance[i] === 0)
      .map((i) => points[i].map((value) => Math.round(1e4 * value) + 0));
  };

  test("it is saved and exported with four vertices, and loads with the same pins", async () => {
    const [plane, fresh] = [0, 1].map(() => CreatePlane("plane", {}, makeScene()));
    await add(plane, new ClothBehavior({ pins }));
    render(plane.getScene(), 10);
    await parseDrapeAsync(fresh.getScene(), serializeDrape(plane.getScene()));
    expect(pinnedPlaces(fresh)).toEqual(pinnedPlaces(plane));
    const bytes = await exported(plane.getScene());
    const { meshes, accessors } = jsonOf(bytes);
    expect(accessors[meshes[0].primitives[0].attributes.POSITION].count).toBe(4);
    const scene = await imported(bytes);
    expect(pinnedPlaces(scene.getMeshByName("plane"))).toEqual(pinnedPlaces(plane));
  });
});

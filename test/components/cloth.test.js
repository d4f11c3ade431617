import { Matrix, Quaternion, Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { Ray } from "@babylonjs/core/Culling/ray.js";
import { MeshBuilder } from "@babylonjs/core/Meshes/meshBuilder.js";
import { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import { Logger } from "@babylonjs/core/Misc/logger.js";
import { MorphTarget } from "@babylonjs/core/Morph/morphTarget.js";
import { MorphTargetManager } from "@babylonjs/core/Morph/morphTargetManager.js";
import { Bone } from "@babylonjs/core/Bones/bone.js";
import { Skeleton } from "@babylonjs/core/Bones/skeleton.js";
import { LoadAssetContainerAsync } from "@babylonjs/core/Loading/sceneLoader.js";
import "@babylonjs/core/Meshes/instancedMesh.js";
import "@babylonjs/loaders/OBJ/index.js";
import { jest } from "@jest/globals";
import { ClothBehavior, ColliderBehavior, setSceneWind } from "babylon-drape";
import { wasmBytesInUse } from "babylon-drape/kernel";
import { IN_VACUUM } from "../support/cloth.js";
import { expectDrapeError } from "../support/errors.js";
import {
  apart,
  average,
  centreOf,
  dot,
  greatest,
  lengthRatios,
  mapPoints,
  normalOf,
  pointOf,
  pointsOf,
  seededRandom,
  shifts,
  smallest,
  trianglesOf,
  unit,
} from "../support/geometry.js";
import { drawn, drawnMesh, makeScene, meshOf, render, renderFor, twinOf } from "../support/scene.js";
import { curtain, firstIndices, grid, square } from "../support/shapes.js";

const heights = (mesh) => pointsOf(drawn(mesh)).map(([, y]) => y);

function dressed(mesh, options) {
  const cloth = new ClothBehavior(options);
  mesh.addBehavior(cloth);
  return cloth;
}

const ground = (scene, subdivisions = 12) =>
  MeshBuilder.CreateGround("sheet", { width: 1, height: 1, subdivisions }, scene);

describe("time", () => {
  test.each([
    [16, 16],
    [33.3, 33.3],
    [6.9, 6.9],
    [3, 29],
    [0.5, 0.5],
  ])("in frames of %d and %d ms, cloth is drawn where g t² / 2 puts it", (one, other) => {
    const scene = makeScene();
    const mesh = ground(scene, 2);
    dressed(mesh, IN_VACUUM);
    scene.render();
    for (let time = 0, frame = 0; time < 0.5; frame++) {
      renderFor(scene, frame % 2 ? one : other);
      time += (frame % 2 ? one : other) / 1000;
      // Semi-implicit Euler is ahead by g t h / 2, under 3 mm here.
      expect(Math.abs(heights(mesh)[0] + (9.81 * time * time) / 2)).toBeLessThan(0.004);
    }
  });

  test("a minute's pause is not caught up, and no time means no motion", () => {
    const scene = makeScene();
    const mesh = ground(scene, 2);
    dressed(mesh, IN_VACUUM);
    scene.render();
    renderFor(scene, 60_000);
    const fallen = heights(mesh)[0];
    expect(fallen).toBeCloseTo(-9.81 / 15 ** 2 / 2, 2);
    scene.animationsEnabled = false;
    render(scene, 5);
    expect(heights(mesh)[0]).toBe(fallen);
  });
});

describe("what is written back", () => {
  function hungSheet(prepare = () => {}) {
    const scene = makeScene();
    const mesh = ground(scene);
    mesh.position.set(10, 2, 0);
    mesh.setVerticesData(
      "tangent",
      pointsOf(mesh.getVerticesData("position")).flatMap(() => [1, 0, 0, -1]),
    );
    prepare(mesh);
    dressed(mesh, { pins: "top" });
    render(scene, 200);
    return mesh;
  }

  test("normals and tangents turn with the cloth", () => {
    const mesh = hungSheet((sheet) => (sheet.rotation.y = 1));
    // It hung from its +z edge, so what faced up faces -z; the hinge's row is left out.
    pointsOf(mesh.getVerticesData("normal"))
      .slice(26)
      .forEach((normal) => expect(dot(normal, [0, 0, -1])).toBeGreaterThan(0.98));
    const tangents = mesh.getVerticesData("tangent");
    for (let i = 0; i < tangents.length; i += 4)
      expect([Math.round(tangents[i] * 50), tangents[i + 3]]).toEqual([50, -1]);
  });

  test("bounds hold the cloth closely, and a ray picks it where it is", () => {
    const mesh = hungSheet();
    const { minimumWorld, maximumWorld } = mesh.getBoundingInfo().boundingBox;
    expect(minimumWorld.y).toBeCloseTo(smallest(heights(mesh)), 4);
    expect([minimumWorld.x, maximumWorld.y]).toEqual([expect.closeTo(9.5, 1), expect.closeTo(2, 4)]);
    expect(
      mesh.getScene().pickWithRay(new Ray(new Vector3(10.01, 1.3, -3), new Vector3(0, 0, 1))).pickedPoint.z,
    ).toBeCloseTo(0.5, 1);
    expect(mesh.getScene().pickWithRay(new Ray(new Vector3(10.01, 5, -0.3), new Vector3(0, -1, 0))).hit).toBe(false);
  });

  test("a flat-shaded mesh keeps its facets and opens no seam", () => {
    const scene = makeScene();
    const mesh = ground(scene, 6).convertToFlatShadedMesh();
    const rest = pointsOf(drawn(mesh));
    dressed(mesh, { pins: (p) => p.z > 0.49 && Math.abs(p.x) > 0.49, wind: [2, 0, 3] });
    render(scene, 40);
    const now = drawnMesh(mesh);
    rest.forEach((p, i) =>
      expect(pointOf(now.positions, i)).toEqual(
        pointOf(
          now.positions,
          rest.findIndex((q) => apart(p, q) === 0),
        ),
      ),
    );
    trianglesOf(now).forEach((corners, t) =>
      expect(dot(unit(normalOf(corners)), pointOf(mesh.getVerticesData("normal"), 3 * t))).toBeLessThan(-0.9999),
    );
  });

  test("bake gives the drawn shape in the mesh's own space", () => {
    const mesh = hungSheet();
    const baked = mesh.getBehaviorByName("Cloth").bake();
    expect(greatest(shifts(baked.positions, mesh.getVerticesData("position")))).toBeLessThan(1e-5);
    expect(Array.from(baked.indices)).toEqual(Array.from(mesh.getIndices()));
  });
});

describe("meshes as they come", () => {
  const SHAPE = grid(9, 9, (u, v) => [u - 0.5, 1, v]);
  const isPinned = (p) => p.z === 0;
  function swungShape(mesh, node = mesh) {
    dressed(node, { pins: isPinned });
    render(mesh.getScene(), 25);
    return drawn(mesh);
  }
  const reference = () => swungShape(meshOf("plain", SHAPE, makeScene()));

  test.each([
    ["in centimetres under a scaled parent", [0.01, 0.01, 0.01]],
    ["under a mirrored parent", [-1, 1, 1]],
    ["under an unevenly scaled parent", [2, 0.5, 3]],
  ])("cloth swings the same %s", (_, scaling) => {
    const scene = makeScene({ rightHanded: scaling[0] < 0 });
    const mesh = meshOf(
      "scaled",
      { ...SHAPE, positions: mapPoints(SHAPE.positions, (p) => p.map((value, k) => value / scaling[k])) },
      scene,
    );
    mesh.parent = Object.assign(new TransformNode("parent", scene), { scaling: Vector3.FromArray(scaling) });
    expect(greatest(shifts(swungShape(mesh), reference()))).toBeLessThan(0.005);
  });

  test("primitives under one parent are one surface", () => {
    const scene = makeScene();
    const parent = new TransformNode("garment", scene);
    const [upper, lower] = [0, 0.5].map((start) =>
      Object.assign(
        meshOf(
          "part",
          grid(9, 5, (u, v) => [u - 0.5, 1, start + v / 2]),
          scene,
        ),
        { parent },
      ),
    );
    const whole = reference();
    expect(greatest(shifts(swungShape(lower, parent), whole.slice(3 * 36)))).toBeLessThan(0.005);
    expect(drawn(upper).slice(3 * 36)).toEqual(drawn(lower).slice(0, 3 * 9));
  });

  test("an OBJ file of quads with a UV seam holds together", async () => {
    const scene = makeScene();
    const tube = grid(13, 5, (u, v) => [0.2 * Math.sin(2 * Math.PI * u), -v, 0.2 * Math.cos(2 * Math.PI * u)], {
      quads: true,
    });
    const faces = tube.faceSizes.map(
      (_, f) =>
        `f ${tube.indices
          .slice(4 * f, 4 * f + 4)
          .map((i) => `${i + 1}/${i + 1}`)
          .join(" ")}`,
    );
    const text = [
      ...pointsOf(tube.positions).flatMap((p, i) => [`v ${p.map((x) => x.toFixed(6)).join(" ")}`, `vt ${i / 65} 0`]),
      ...faces,
    ].join("\n");
    const model = await LoadAssetContainerAsync(`data:${text}`, scene, {
      pluginExtension: ".obj",
      pluginOptions: { obj: { skipMaterials: true } },
    });
    model.addAllToScene();
    const [mesh] = model.meshes;
    const rest = pointsOf(drawn(mesh));
    await dressed(mesh, { pins: "top", wind: [4, 0, 0] }).whenReadyAsync();
    render(scene, 60);
    const now = pointsOf(drawn(mesh));
    expect(greatest(now.map((p, i) => apart(p, rest[i])))).toBeGreaterThan(0.2);
    rest.forEach((p, i) => expect(now[i]).toEqual(now[rest.findIndex((q) => apart(p, q) < 1e-5)]));
  });

  test("a morph target changes the rest shape while the cloth runs", () => {
    const scene = makeScene();
    const mesh = meshOf("curtain", curtain(8, 1), scene);
    const longer = new MorphTarget("longer", 0, scene);
    longer.setPositions(mapPoints(curtain(8, 1).positions, ([x, y, z]) => [x, 1.5 * y, z]));
    (mesh.morphTargetManager = new MorphTargetManager(scene)).addTarget(longer);
    dressed(mesh, { pins: "top" });
    render(scene, 150, (frame) => (longer.influence = Math.min(1, frame / 30)));
    expect(smallest(heights(mesh))).toBeCloseTo(-1.5, 2);
  });

  test("scaling a running cloth scales its rest shape", () => {
    const scene = makeScene();
    const mesh = meshOf("curtain", curtain(8, 1), scene);
    dressed(mesh, { pins: "top" });
    render(scene, 100, (frame) => frame === 10 && mesh.scaling.setAll(0.4));
    expect(smallest(heights(mesh))).toBeCloseTo(-0.4, 2);
  });

  test("pins of eight weights meet their bones in the drawn frame, even bones moved by a later observer", () => {
    const scene = makeScene();
    const mesh = meshOf("curtain", curtain(4, 1), scene);
    const skeleton = (mesh.skeleton = new Skeleton("rig", "rig", scene));
    const bones = firstIndices(8).map((i) => new Bone(`bone ${i}`, skeleton, null, Matrix.Identity()));
    for (const [suffix, first] of [
      ["", 0],
      ["Extra", 4],
    ]) {
      mesh.setVerticesData(
        `matricesIndices${suffix}`,
        firstIndices(64).map((i) => first + (i % 4)),
      );
      mesh.setVerticesData(`matricesWeights${suffix}`, Array(64).fill(1 / 8));
    }
    mesh.numBoneInfluencers = 8;
    dressed(mesh, { pins: "top" });
    let time = 0;
    scene.onBeforeRenderObservable.add(() => {
      time += 0.016;
      bones.forEach((bone, i) => bone.setPosition(new Vector3(0, 0, i * Math.sin(3 * time) * 0.2)));
    });
    for (let frame = 0; frame < 40; frame++) {
      scene.render();
      expect(drawn(mesh)[2]).toBeCloseTo(3.5 * Math.sin(3 * time) * 0.2, 5);
    }
  });
});

describe("pins", () => {
  test.each([
    ["top", 1, 0],
    ["bottom", 1, -1],
    ["left", 0, -0.5],
    ["right", 0, 0.5],
  ])('"%s" pins that edge and no more', (pins, axis, value) => {
    const scene = makeScene();
    const mesh = meshOf("curtain", curtain(21, 1), scene);
    dressed(mesh, { pins, gravity: [0, 0, 9] });
    render(scene, 30);
    const stayed = shifts(drawn(mesh), curtain(21, 1).positions).map((shift) => shift < 1e-6);
    expect(stayed).toEqual(pointsOf(curtain(21, 1).positions).map((p) => p[axis] === value));
  });

  test("pins can be released and added while the cloth runs", () => {
    const scene = makeScene();
    const mesh = meshOf("curtain", curtain(8, 1), scene);
    const cloth = dressed(mesh, { pins: "top" });
    render(scene, 10);
    cloth.pins = [0];
    render(scene, 100);
    expect([heights(mesh)[0], heights(mesh)[7] < -0.3]).toEqual([0, true]);
    cloth.pins = [0, 7];
    render(scene, 2);
    expect(heights(mesh)[7]).toBeCloseTo(0, 5);
  });

  test("a grab carries the nearest vertex until it is released", () => {
    const scene = makeScene();
    const mesh = ground(scene, 4);
    const cloth = dressed(mesh);
    const grab = cloth.grab(new Vector3(0.01, 0, 0));
    render(scene, 50, (frame) => grab.moveTo([0.01, frame / 50, 0]));
    expect(apart(pointOf(drawn(mesh), 12), [0, 1, 0])).toBeLessThan(1e-5);
    expect(smallest(heights(mesh))).toBeGreaterThan(0.25);
    grab.release();
    render(scene, 60);
    expect(heights(mesh)[12]).toBeLessThan(0.6);
  });

  test("vertices pinned to a node turn with it, and drop when it is disposed", () => {
    const scene = makeScene();
    const mesh = meshOf("curtain", curtain(6, 1), scene);
    const hand = new TransformNode("hand", scene);
    dressed(mesh).pinTo("top", hand);
    render(
      scene,
      50,
      (frame) => (hand.rotationQuaternion = Quaternion.RotationAxis(Vector3.Up(), (Math.PI * frame) / 50)),
    );
    expect(apart(pointOf(drawn(mesh), 0), [0.5, 0, 0])).toBeLessThan(1e-4);
    hand.dispose();
    render(scene, 40);
    expect(greatest(heights(mesh))).toBeLessThan(-0.2);
  });
});

describe("colliders", () => {
  function restingHeight(build, options = () => ({})) {
    const scene = makeScene();
    const mesh = meshOf("sheet", square(9, 0.1, 1), scene);
    const made = build(scene);
    dressed(mesh, { friction: 1, ...options(made) });
    render(scene, 120);
    return greatest(heights(mesh));
  }
  const collider = (mesh, options, transform = {}) =>
    Object.assign(mesh, transform).addBehavior(new ColliderBehavior(options));

  test.each([
    ["a sphere", (scene) => collider(MeshBuilder.CreateSphere("ball", { diameter: 1 }, scene))],
    [
      "a squashed, mirrored sphere",
      (scene) =>
        collider(MeshBuilder.CreateSphere("egg", { diameter: 2 }, scene), {}, { scaling: new Vector3(-1, 0.5, 2) }),
    ],
    [
      "a turned box",
      (scene) =>
        collider(
          MeshBuilder.CreateBox("box", { width: 1, height: 3 }, scene),
          {},
          { rotation: new Vector3(0, 0, Math.PI / 2) },
        ),
    ],
    [
      "a capsule",
      (scene) =>
        collider(
          MeshBuilder.CreateCapsule("pill", { height: 3, radius: 0.5 }, scene),
          { shape: "capsule" },
          { rotation: new Vector3(Math.PI / 2, 0, 0) },
        ),
    ],
    ["a cylinder", (scene) => collider(MeshBuilder.CreateCylinder("drum", { height: 1, diameter: 1 }, scene))],
    [
      "an invisible ground",
      (scene) => collider(ground(scene, 1), {}, { position: new Vector3(0, 0.5, 0), isVisible: false }),
    ],
    [
      "an endless plane",
      (scene) => collider(ground(scene, 1), { shape: "plane" }, { position: new Vector3(50, 0.5, 0) }),
    ],
  ])("a ColliderBehavior on %s stops cloth at its top", (_, build) => {
    expect(Math.abs(restingHeight(build) - 0.508)).toBeLessThan(0.003);
  });

  test("a list replaces the automatic colliders", () => {
    const boxes = (scene) =>
      [1, 0.4]
        .map((height) => MeshBuilder.CreateBox("box", { height }, scene))
        .map((box, i) => (i ? box : collider(box)));
    expect(restingHeight(boxes, ([, low]) => ({ colliders: [low] }))).toBeCloseTo(0.208, 3);
    expect(
      restingHeight(boxes, () => ({ colliders: [{ kind: "plane", point: Vector3.Zero(), normal: [0, 1, 0] }] })),
    ).toBeCloseTo(0.008, 3);
    expect(restingHeight(boxes, () => ({ colliders: [] }))).toBeLessThan(-0.5);
  });

  test.each([
    ["disabled", (box) => box.setEnabled(false)],
    ["disposed", (box) => box.dispose()],
  ])("a late collider lifts cloth, and drops it once %s", (_, remove) => {
    const scene = makeScene();
    const mesh = meshOf("sheet", square(5, 0.3, 0.6), scene);
    dressed(mesh);
    scene.render();
    const box = collider(MeshBuilder.CreateBox("lift", {}, scene));
    render(scene, 200, (frame) => (box.position.y = Math.min(0.5, frame / 100)));
    expect(heights(mesh)[0]).toBeCloseTo(1.008, 2);
    remove(box);
    render(scene, 40);
    expect(heights(mesh)[0]).toBeLessThan(0.7);
  });

  test("a thrown ball with mass gives the curtain the momentum that it loses", () => {
    const scene = makeScene();
    const mesh = meshOf("curtain", curtain(15, 0.7), scene);
    dressed(mesh, { ...IN_VACUUM, gravity: [0, 0, 0], friction: 1 });
    const ball = Object.assign(MeshBuilder.CreateSphere("ball", { diameter: 0.3 }, scene), {
      position: new Vector3(0, -0.35, -0.3),
    });
    const behavior = new ColliderBehavior({ mass: 0.2 });
    ball.addBehavior(behavior);
    let speed = 2;
    const step = () => (ball.position.z += 0.016 * (speed += behavior.impulse.z / 0.2));
    render(scene, 60, step);
    const before = centreOf(drawn(mesh))[2];
    render(scene, 20, step);
    const clothMomentum = (0.175 * 0.49 * (centreOf(drawn(mesh))[2] - before)) / 0.32;
    expect(speed).toBeLessThan(1.7);
    expect(Math.abs((0.2 * speed + clothMomentum) / 0.4 - 1)).toBeLessThan(0.1);
  });
});

describe("motion through the world", () => {
  function trail(options, move) {
    const scene = makeScene();
    const mesh = meshOf("curtain", curtain(6, 0.5), scene);
    const twin = twinOf(mesh);
    dressed(mesh, { pins: "top", ...options });
    render(scene, 100, (frame) => [mesh, twin].forEach((each) => move(each, 0.016 * frame)));
    return greatest(shifts(drawn(mesh), drawn(twin)));
  }
  const travel = (speed) => (mesh, time) => (mesh.position.z = speed * time);
  const turn = (mesh, time) => (mesh.rotation.y = 6 * time);

  test("inertia and the speed limits set how much of it the cloth feels", () => {
    expect(trail({}, travel(2))).toBeGreaterThan(0.2);
    expect(trail({ inertia: 0 }, travel(2))).toBeLessThan(0.005);
    expect(trail({ maxSpeed: 1 }, travel(40))).toBeCloseTo(trail({}, travel(1)), 1);
    expect(trail({}, turn)).toBeGreaterThan(0.1);
    expect(trail({ turnInertia: 0 }, turn)).toBeLessThan(0.02);
  });

  test.each([
    ["found by itself", 100, false],
    ["announced", 0.1, true],
  ])("a teleport %s keeps the cloth's shape", (_, distance, announced) => {
    const shapeAfter = (jumps) => {
      const scene = makeScene();
      const mesh = ground(scene, 6);
      const cloth = dressed(mesh, { pins: "top" });
      render(scene, jumps ? 20 : 30);
      if (jumps) mesh.position.x = distance;
      if (jumps && announced) cloth.teleport();
      if (jumps) render(scene, 11);
      return mesh.getVerticesData("position");
    };
    expect(greatest(shifts(shapeAfter(true), shapeAfter(false)))).toBeLessThan(0.002);
  });

  test("a scene's wind adds to each cloth's own, and follows its Vector3", () => {
    const scene = makeScene();
    const [plain, opposed] = [undefined, [0, 0, -3]].map((wind) => {
      const mesh = meshOf("curtain", curtain(6, 0.5), scene);
      dressed(mesh, { pins: "top", wind });
      return mesh;
    });
    const wind = Vector3.Zero();
    setSceneWind(scene, wind);
    wind.z = 3;
    render(scene, 80);
    expect(centreOf(drawn(plain))[2]).toBeGreaterThan(0.1);
    expect(centreOf(drawn(opposed))[2]).toBeCloseTo(0, 4);
  });
});

test("settleTime has the cloth hanging in its first frame, and blend fades it back", () => {
  const scene = makeScene();
  const mesh = ground(scene, 6);
  const cloth = dressed(mesh, { pins: "top", settleTime: 4 });
  scene.render();
  expect(smallest(heights(mesh))).toBeCloseTo(-1, 1);
  render(scene, 300);
  cloth.blend = 0.25;
  scene.render();
  expect(smallest(heights(mesh))).toBeCloseTo(-0.25, 2);
  cloth.reset();
  expect(smallest(heights(mesh))).toBeCloseTo(0, 6);
});

test.each([
  ["an edge length", () => 0.12],
  ["a mesh", (scene) => meshOf("proxy", square(7, 1), scene)],
])("a dense sheet follows a proxy given as %s", (_, proxyIn) => {
  const scene = makeScene();
  const dense = square(41, 1);
  const mesh = meshOf("dense", dense, scene);
  dressed(mesh, { pins: (p) => p.z === -0.5, proxy: proxyIn(scene) });
  render(scene, 250);
  expect(Math.abs(smallest(heights(mesh)) + 1)).toBeLessThan(0.03);
  expect(greatest(shifts(drawn(mesh), dense.positions).slice(0, 41))).toBeLessThan(1e-6);
  expect(Math.abs(average(lengthRatios(dense, drawn(mesh))) - 1)).toBeLessThan(0.02);
});

describe("life cycle", () => {
  const stateOf = (mesh) => ({
    geometry: mesh.geometry.uniqueId,
    data: ["position", "normal", "uv"].map((kind) => [
      Array.from(mesh.getVerticesData(kind)),
      mesh.isVertexBufferUpdatable(kind),
    ]),
    bounds: mesh.getBoundingInfo().boundingBox.vectorsWorld.map((corner) => corner.asArray()),
    influencers: mesh.numBoneInfluencers,
    geometries: mesh.getScene().geometries.length,
    wasm: wasmBytesInUse(),
  });

  test("any order of add, remove, disable and reset gives the mesh back exactly, and never touches its clone", () => {
    const scene = makeScene();
    const mesh = ground(scene, 4);
    const clone = mesh.clone("clone");
    MeshBuilder.CreateTorus("ring", {}, scene).addBehavior(new ColliderBehavior());
    scene.render();
    const before = stateOf(mesh);
    const cloth = new ClothBehavior({ pins: "left" });
    const actions = [
      () => mesh.addBehavior(cloth),
      () => mesh.removeBehavior(cloth),
      () => (cloth.enabled = !cloth.enabled),
      () => cloth.reset(),
      () => render(scene, 3),
    ];
    const random = seededRandom(7);
    for (let i = 0; i < 300; i++) {
      actions[Math.floor(random() * actions.length)]();
      expect(stateOf(clone).data).toEqual(before.data);
      if (!cloth.attachedNode || !cloth.enabled) expect(stateOf(mesh)).toEqual(before);
    }
  });

  test("disposing the mesh frees the cloth, its geometry and its observers", async () => {
    const scene = makeScene();
    const observers = () =>
      scene.onBeforeRenderObservable.observers.length + scene.onAfterAnimationsObservable.observers.length;
    const before = [wasmBytesInUse(), 0, observers()];
    const mesh = ground(scene);
    dressed(mesh);
    render(scene, 2);
    mesh.dispose();
    render(scene, 2);
    await new Promise((resolve) => setTimeout(resolve)); // Babylon drops observers in a later task
    expect([wasmBytesInUse(), scene.geometries.length, observers()]).toEqual(before);
  });

  test("added during a load, it waits, and whenReadyAsync tells of a refusal", async () => {
    const scene = makeScene();
    const logged = jest.spyOn(Logger, "Error").mockImplementation(() => {});
    scene.addPendingData("load");
    const [good, bad] = [[0], [999]].map((pins) => dressed(ground(scene), { pins }));
    const outcomes = Promise.allSettled([good.whenReadyAsync(), bad.whenReadyAsync()]);
    scene.removePendingData("load");
    expect((await outcomes).map(({ status, reason }) => reason?.code ?? status)).toEqual([
      "fulfilled",
      "INDEX_OUT_OF_RANGE",
    ]);
    logged.mockRestore();
  });

  test("a transform that turns NaN never reaches the vertex buffer, and the cloth carries on after it", () => {
    const scene = makeScene();
    const mesh = ground(scene, 4);
    dressed(mesh, { pins: "top" });
    render(scene, 10, (frame) => (mesh.position.x = frame > 5 ? NaN : 0));
    expect(mesh.getVerticesData("position").every(Number.isFinite)).toBe(true);
    mesh.position.x = 0;
    render(scene, 100);
    expect(smallest(heights(mesh))).toBeLessThan(-0.9);
  });

  test.each([
    ["a pin past the end", { pins: [25] }, "INDEX_OUT_OF_RANGE"],
    ["too few tethers", { maxDistance: [1, 2] }, "INVALID_OPTION"],
    ["a pins function that throws", { pins: (p) => p.missing.x }, "INVALID_OPTION"],
    ["a collider of no size", { colliders: [{ kind: "sphere", center: [0, 0, 0] }] }, "INVALID_ARGUMENT"],
  ])("%s is refused by the mesh's name, at the start or later, with nothing changed", (_, options, code) => {
    const scene = makeScene();
    const mesh = ground(scene, 4);
    scene.render();
    const before = stateOf(mesh);
    expectDrapeError(() => dressed(mesh, options), code, '"sheet"');
    expect([stateOf(mesh), mesh.behaviors]).toEqual([before, []]);
    const cloth = dressed(mesh);
    expectDrapeError(() => Object.assign(cloth, options), code, '"sheet"');
    expect(cloth[Object.keys(options)[0]]).toBe("auto");
  });

  test("bad options and unusable meshes are refused", () => {
    const scene = makeScene();
    expectDrapeError(() => new ClothBehavior({ pins: "middle" }), "INVALID_OPTION", '"top"');
    expectDrapeError(() => new ClothBehavior({ wind: new Vector3(NaN, 0, 0) }), "INVALID_OPTION", "wind");
    expectDrapeError(() => new ClothBehavior({ stiffness: 1 }), "INVALID_OPTION", '"stiffness"');
    expectDrapeError(() => new ClothBehavior("silk"), "INVALID_OPTION", "object");
    expectDrapeError(() => new ColliderBehavior({ shape: "cone" }), "INVALID_OPTION", '"capsule"');
    const broken = meshOf("torn", { ...square(2, 1), positions: square(2, 1).positions.fill(NaN, 4, 5) }, scene);
    expectDrapeError(() => dressed(broken), "NON_FINITE", '"torn"', "vertex 1");
    expectDrapeError(() => dressed(new TransformNode("empty", scene)), "INVALID_MESH", '"empty"');
    expectDrapeError(() => dressed(ground(scene).createInstance("copy")), "INVALID_MESH", '"copy"', "clone");
    expectDrapeError(
      () => dressed(MeshBuilder.CreateLines("wire", { points: [Vector3.Zero(), Vector3.One()] }, scene)),
      "INVALID_MESH",
      "lines",
    );
    const cloth = dressed(ground(scene));
    expectDrapeError(() => dressed(cloth.attachedNode), "INVALID_STATE", "already");
    expectDrapeError(() => cloth.grab([0, NaN, 0]), "INVALID_ARGUMENT");
    expectDrapeError(() => cloth.pinTo("top", "hand"), "INVALID_ARGUMENT", "bone");
  });
});

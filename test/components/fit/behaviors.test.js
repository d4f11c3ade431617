import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { CreateBox } from "@babylonjs/core/Meshes/Builders/boxBuilder.js";
import { CreateGround } from "@babylonjs/core/Meshes/Builders/groundBuilder.js";
import "@babylonjs/core/Meshes/instancedMesh.js";
import { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import { SubMesh } from "@babylonjs/core/Meshes/subMesh.js";
import { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import {
  ClothBehavior,
  ReprojectBehavior,
  ShrinkwrapBehavior,
  SurfaceDeformBehavior,
  transferSkinWeightsAsync,
} from "babylon-drape";
import { MultiresSculpt, wasmBytesInUse } from "babylon-drape/kernel";
import { expectDrapeError, expectRejection } from "../../support/errors.js";
import {
  along,
  apart,
  distanceToTriangle,
  dot,
  furthest,
  greatest,
  mapPoints,
  minus,
  norm,
  normalOf,
  pointsOf,
  smallest,
  trianglesOf,
  unit,
} from "../../support/geometry.js";
import { logged } from "../../support/log.js";
import { drawn, makeScene, meshOf, render } from "../../support/scene.js";
import { ball, grid, square } from "../../support/shapes.js";
import {
  added,
  addMorph,
  drawnNormals,
  elbow,
  lowerWeightAt,
  meshFrom,
  skin,
  sphere,
  stateOf,
  tube,
} from "./support.js";

const HANDS = [
  ["left", false],
  ["right", true],
];
const heights = (mesh) => pointsOf(drawn(mesh)).map((p) => p[1]);
const radii = (mesh, centre = [0, 0, 0]) => pointsOf(drawn(mesh)).map((p) => apart(p, centre));
const girths = (mesh) => pointsOf(drawn(mesh)).map(([x, , z]) => Math.hypot(x, z));
const within = (values, expected, tolerance) =>
  expect(greatest(values.map((value) => Math.abs(value - expected)))).toBeLessThan(tolerance);
/** A sphere of 24 segments has 52 round its equator, so its faces lie up to 1 - cos(π/52·√2) of the radius inside. */
const FACETS = 0.004;

function sheet(scene, size, height, subdivisions = 4) {
  const mesh = CreateGround(`sheet ${size}`, { width: size, height: size, subdivisions, updatable: true }, scene);
  mesh.position.y = height;
  return mesh;
}

/** Mirrored, unevenly scaled and turned, but drawn exactly where it was. */
function disguise(mesh) {
  const parent = new TransformNode("parent", mesh.getScene());
  Object.assign(parent, {
    scaling: new Vector3(-0.01, 0.02, 0.03),
    rotation: new Vector3(0.3, 1, 2),
    position: new Vector3(1, 2, 3),
  });
  const [toLocal, normals] = [parent.computeWorldMatrix(true).clone().invert(), mesh.getVerticesData("normal").slice()];
  mesh.bakeTransformIntoVertices(toLocal);
  const forNormals = parent.getWorldMatrix().transpose();
  mesh.setVerticesData(
    "normal",
    mapPoints(normals, (n) => Vector3.TransformNormal(Vector3.FromArray(n), forNormals).normalize().asArray()),
  );
  return Object.assign(mesh, { parent });
}

function gapsTo(target, mesh) {
  const faces = trianglesOf({ positions: drawn(target), indices: target.getIndices() });
  return pointsOf(drawn(mesh)).map((p) => smallest(faces.map((face) => distanceToTriangle(p, face))));
}

describe("ShrinkwrapBehavior", () => {
  test.each(HANDS)(
    "in a %s-handed scene it leaves its offset in metres outside, under mirrored and uneven scales",
    async (_, right) => {
      const scene = makeScene({ rightHanded: right });
      for (const [radius, dressOwn, dressTarget] of [
        [1.3, disguise, Object],
        [0.8, Object, disguise],
        [0.8, disguise, disguise],
      ]) {
        const [shell, target] = [dressOwn(sphere(scene, radius, 8)), dressTarget(sphere(scene, 1, 24))];
        await added(shell, new ShrinkwrapBehavior({ target, offset: 0.05, snap: "outsideSurface" }));
        within(radii(shell), 1.05, FACETS);
        const points = pointsOf(drawn(shell));
        expect(smallest(drawnNormals(shell).map((normal, v) => dot(normal, unit(points[v]))))).toBeGreaterThan(0.99);
      }
    },
  );

  test.each(HANDS)(
    "in a %s-handed scene, meshes without normals are outside where Babylon draws them",
    async (_, right) => {
      const scene = makeScene({ rightHanded: right });
      const [cloth, floor] = [sheet(scene, 1, -0.2), sheet(scene, 4, 0)];
      floor.removeVerticesData("normal");
      await added(cloth, new ShrinkwrapBehavior({ target: floor, offset: 0.1, snap: "outside" }));
      within(heights(cloth), 0.1, 1e-6);
    },
  );

  test("it is as exact 10 km from the origin, turns normals with the surface and fits the bounds", async () => {
    const scene = makeScene();
    const [cloth, ramp] = [
      sheet(scene, 1, 2),
      meshFrom(
        scene,
        "ramp",
        grid(2, 2, (u, v) => [4 * u - 2, 4 * u - 2, 4 * v - 2]),
      ),
    ];
    cloth.position.x = ramp.position.x = 10_000;
    await added(cloth, new ShrinkwrapBehavior({ target: ramp, method: "project", direction: new Vector3(0, -1, 0) }));
    within(
      pointsOf(cloth.getVerticesData("position")).map(([x, y]) => y + 2 - x),
      0,
      1e-6,
    );
    within(
      drawnNormals(cloth).map((normal) => dot(normal, unit([-1, 1, 0]))),
      1,
      1e-6,
    );
    expect(cloth.getBoundingInfo().boundingBox.minimumWorld.y).toBeCloseTo(-0.5, 5);
  });

  test("primitives under one parent stay joined, and take one list of weights", async () => {
    const scene = makeScene();
    const parent = new TransformNode("parent", scene);
    const halves = [-0.5, 0.5].map((x) =>
      Object.assign(sheet(scene, 1, 0, 1), { parent, position: new Vector3(x, 1, 0) }),
    );
    const weights = [...Array(4).fill(1), ...Array(4).fill(0.25)];
    await added(parent, new ShrinkwrapBehavior({ target: sheet(scene, 4, 0), weights }));
    for (const half of halves)
      for (const [x, y] of pointsOf(drawn(half))) expect(y).toBeCloseTo(x < -0.5 ? 0 : 0.75, 6);
  });

  test("a garment on its target's skeleton is wrapped in the bind pose, and its skinning and morphs go on working", async () => {
    const scene = makeScene();
    const { skeleton, bend } = elbow(scene);
    const [arm, sleeve, tailored] = [tube(scene, 0.1, 2), tube(scene, 0.15, 1), tube(scene, 0.11, 1)].map((mesh) =>
      skin(mesh, skeleton),
    );
    const [lift, tailoredLift] = [sleeve, tailored].map((mesh) =>
      addMorph(mesh, "lift", ([x, y, z]) => [x, y + 0.1, z]),
    );
    bend(1);
    await added(sleeve, new ShrinkwrapBehavior({ target: arm, offset: 0.01 }));
    expect(furthest(drawn(sleeve), drawn(tailored))).toBeLessThan(1e-6);
    lift.influence = tailoredLift.influence = 1;
    expect(furthest(drawn(sleeve), drawn(tailored))).toBeLessThan(1e-6);
    sleeve.morphTargetManager.getTargetByName("lift").influence = 0.5;
    expect(lift.influence).toBe(0.5);
  });

  test("live, it keeps its offset from a target that bends, morphs, moves and is mirrored", async () => {
    const scene = makeScene();
    const { skeleton, bend } = elbow(scene);
    const [arm, sleeve] = [tube(scene, 0.1, 2), tube(scene, 0.15, 1)].map((mesh) => skin(mesh, skeleton));
    const swell = addMorph(arm, "swell", ([x, y, z]) => [1.8 * x, y, 1.8 * z]);
    const lift = addMorph(sleeve, "lift", ([x, y, z]) => [x, y + 0.1, z]);
    await added(sleeve, new ShrinkwrapBehavior({ target: arm, offset: 0.01, live: true }));
    [swell.influence, lift.influence, arm.scaling.x] = [1, 1, -1];
    scene.render();
    within(girths(sleeve), 0.19, 0.18 * (1 - Math.cos(Math.PI / 16)) + 1e-6);
    expect(greatest(heights(sleeve))).toBeCloseTo(0.6, 5);
    for (const change of [
      () => (swell.influence = 0),
      () => (arm.scaling.x = 1),
      () => bend(0.5),
      () => (arm.position.z = 0.02),
    ]) {
      change();
      scene.render();
      within(gapsTo(arm, sleeve), 0.01, 1e-5);
    }
  });

  test("live, it writes only when something has changed, in the same memory, and takes options at once", async () => {
    const scene = makeScene();
    const [cloth, floor, direction] = [sheet(scene, 1, 1), sheet(scene, 8, 0), new Vector3(0, -1, 0)];
    const wrap = await added(
      cloth,
      new ShrinkwrapBehavior({ target: floor, method: "project", direction, live: true }),
    );
    const [bytes, buffer] = [wasmBytesInUse(), cloth.getVerticesData("position")];
    let writes = 0;
    cloth.geometry.onGeometryUpdated = (_, kind) => (writes += kind === "position");
    render(scene, 3);
    expect(writes).toBe(0);
    floor.updateVerticesData(
      "position",
      mapPoints(floor.getVerticesData("position"), ([x, , z]) => [x, 0.5, z]),
    );
    render(scene, 3);
    expect(writes).toBe(1);
    wrap.offset = 0.1;
    within(heights(cloth), 0.6, 1e-6);
    [wrap.offset, direction.x] = [0, 1];
    scene.render();
    expect(smallest(pointsOf(drawn(cloth)).map(([x]) => x))).toBeCloseTo(0, 6);
    expect(wasmBytesInUse()).toBe(bytes);
    expect(cloth.getVerticesData("position")).toBe(buffer);
  });

  test("once, it stays put until an option changes or refit is called, and never shows the bare mesh in between", async () => {
    const scene = makeScene();
    const [cloth, floor] = [sheet(scene, 1, 1), sheet(scene, 4, 0)];
    const wrap = await added(cloth, new ShrinkwrapBehavior({ target: floor }));
    floor.position.y = 0.25;
    scene.render();
    wrap.refit();
    within(heights(cloth), 0, 1e-6);
    [wrap.offset, wrap.offset] = [0.1, 0.2];
    await wrap.whenReadyAsync();
    within(heights(cloth), 0.45, 1e-6);
  });

  test("a result kept as a morph target outlives the Behavior, spares clones and blends back to the mesh", async () => {
    const scene = makeScene();
    const cloth = sheet(scene, 1, 1);
    const lift = addMorph(cloth, "lift", ([x, y, z]) => [x, y + 0.1, z]);
    cloth.morphTargetManager.numMaxInfluencers = 1;
    const clone = cloth.clone("clone");
    const wrap = await added(cloth, new ShrinkwrapBehavior({ target: sheet(scene, 4, 0) }));
    const [kept] = wrap.keepAsMorphTarget("flat");
    expectDrapeError(() => wrap.keepAsMorphTarget(), "INVALID_STATE", "no result");
    cloth.removeBehavior(wrap);
    within(heights(cloth), 0, 1e-6);
    [kept.influence, lift.influence] = [0.25, 1];
    within(heights(cloth), 0.85, 1e-6);
    within(heights(clone), 1.1, 1e-6);
    expect(cloth.morphTargetManager).toMatchObject({ numMaxInfluencers: 2, supportsNormals: true });
  });
});

describe("SurfaceDeformBehavior", () => {
  test.each(HANDS)(
    "in a %s-handed scene it starts exactly as it was, and goes rigidly with a rigid target",
    async (_, right) => {
      const scene = makeScene({ rightHanded: right });
      const [button, rider, target] = [disguise(sphere(scene, 0.2, 4)), sphere(scene, 0.2, 4), sheet(scene, 2, -0.3)];
      const before = [...new Float32Array(button.getVerticesData("position"))];
      rider.setParent(target);
      await added(button, new SurfaceDeformBehavior({ target }));
      scene.render();
      expect([...button.getVerticesData("position")]).toEqual(before);
      Object.assign(target, { position: new Vector3(7, 1, -2), rotation: new Vector3(1, 2, 3) });
      scene.render();
      expect(furthest(drawn(button), drawn(rider))).toBeLessThan(1e-4);
      const normals = drawnNormals(rider);
      expect(smallest(drawnNormals(button).map((normal, v) => dot(normal, normals[v])))).toBeGreaterThan(0.99);
    },
  );

  test("it keeps the pose in which it was added through new options and disabling, until refit", async () => {
    const scene = makeScene();
    const [patch, target] = [sheet(scene, 1, 0.1), sheet(scene, 2, 0)];
    const lift = addMorph(patch, "lift", ([x, y, z]) => [x, y + 0.01, z]);
    const follow = new SurfaceDeformBehavior({ target });
    patch.addBehavior(follow);
    target.position.y = 1;
    for (const change of [
      Object,
      () => (follow.falloff = 2),
      () => ((follow.enabled = false), (follow.enabled = true)),
    ]) {
      change();
      await follow.whenReadyAsync();
      within(heights(patch), 1.1, 1e-6);
    }
    lift.influence = 1;
    scene.render();
    within(heights(patch), 1.11, 1e-6);
    follow.refit();
    await follow.whenReadyAsync();
    within(heights(patch), 0.11, 1e-6);
  });

  test("a skinned mesh follows a skinned target without being moved twice", async () => {
    const scene = makeScene();
    const { skeleton, bend } = elbow(scene);
    const [arm, sleeve] = [tube(scene, 0.1, 1), tube(scene, 0.1, 1)].map((mesh) => skin(mesh, skeleton));
    bend(0.4);
    await added(sleeve, new SurfaceDeformBehavior({ target: arm }));
    bend(-1);
    arm.position.x = 0.3;
    scene.render();
    expect(furthest(drawn(sleeve), drawn(arm))).toBeLessThan(1e-5);
  });

  test("it follows cloth in the same frame, even cloth that was added later, and so does what follows it", async () => {
    const scene = makeScene();
    const [proxy, fine, finer] = [4, 8, 16].map((subdivisions) => sheet(scene, 1, 1, subdivisions));
    await added(finer, new SurfaceDeformBehavior({ target: fine }));
    await added(fine, new SurfaceDeformBehavior({ target: proxy }));
    const cloth = await added(proxy, new ClothBehavior({ pins: "left" }));
    render(scene, 20);
    expect(smallest(heights(proxy))).toBeLessThan(0.9); // it is falling, by about 2 cm a frame
    for (const mesh of [fine, finer]) expect(smallest(heights(mesh))).toBeCloseTo(smallest(heights(proxy)), 3);
    proxy.removeBehavior(cloth);
    scene.render();
    within(heights(finer), 1, 1e-5);
  });

  test("a target with another count of vertices is reported once, and the mesh keeps its shape until refit", async () => {
    const scene = makeScene();
    const [patch, target] = [sheet(scene, 1, 0.1), sheet(scene, 2, 0)];
    const follow = await added(patch, new SurfaceDeformBehavior({ target }));
    sheet(scene, 2, 0, 6).geometry.applyToMesh(target);
    target.position.y = 1;
    render(scene, 2);
    within(heights(patch), 0.1, 1e-6);
    await expectRejection(follow.whenReadyAsync(), "MESH_CHANGED", '"sheet 2"', "refit");
    expect(logged.splice(0)).toHaveLength(1);
    follow.refit();
    await follow.whenReadyAsync();
    target.position.y = 2;
    scene.render();
    within(heights(patch), 1.1, 1e-6);
  });
});

describe("ReprojectBehavior", () => {
  const box = (scene) => CreateBox("cage", { size: 2 }, scene);

  test.each(HANDS)(
    "in a %s-handed scene a cube's six quads become a sphere, facing as before, with their UVs",
    async (_, right) => {
      const scene = makeScene({ rightHanded: right });
      const cage = disguise(box(scene));
      const facing = () => {
        const faces = trianglesOf({ positions: drawn(cage), indices: cage.getIndices() });
        return [...new Set(faces.map((face) => Math.sign(dot(normalOf(face), face[0]))))];
      };
      const before = facing();
      const { report } = await added(
        cage,
        new ReprojectBehavior({ source: disguise(sphere(scene, 1, 24)), levels: 3 }),
      );
      expect(report.coverage).toBe(1);
      expect(cage.getTotalIndices()).toBe(6 * 4 ** 3 * 6);
      within(radii(cage), 1, FACETS);
      expect(facing()).toEqual(before);
      const points = pointsOf(drawn(cage));
      expect(smallest(drawnNormals(cage).map((normal, v) => dot(normal, points[v])))).toBeGreaterThan(0.99);
      expect(new Set(cage.getVerticesData("uv").map((value) => 8 * value))).toEqual(
        new Set([0, 1, 2, 3, 4, 5, 6, 7, 8]),
      );
    },
  );

  test("materials, primitives, tangents, skinning and morphs are carried to the new vertices", async () => {
    const scene = makeScene();
    const { skeleton, bend } = elbow(scene);
    const parent = new TransformNode("parent", scene);
    const halves = [-0.25, 0].map((bottom) => {
      const mesh = skin(
        meshFrom(
          scene,
          "half",
          grid(3, 3, (u, v) => [u, bottom + v / 4, 0], { quads: false }),
        ),
        skeleton,
      );
      mesh.setVerticesData("tangent", Array(9).fill([1, 0, 0, -1]).flat());
      mesh.setVerticesData(
        "uv2",
        pointsOf(mesh.getVerticesData("position")).flatMap(([x]) => [x, 7]),
      );
      return Object.assign(mesh, { parent });
    });
    halves[0].subMeshes = [];
    for (const index of [0, 1]) SubMesh.CreateFromIndices(index + 3, 12 * index, 12, halves[0]);
    const pushes = halves.map((mesh) => addMorph(mesh, "push", ([x, y, z]) => [x, y, z + 1]));
    for (const push of pushes) push.influence = 0.01;
    scene.render();
    const before = halves.map(stateOf);
    const wall = meshFrom(
      scene,
      "wall",
      grid(2, 2, (u, v) => [4 * u - 2, 4 * v - 2, 0.05]),
    );
    const behavior = await added(parent, new ReprojectBehavior({ source: wall, levels: 2 }));

    expect(halves.map((mesh) => mesh.subMeshes.map((part) => [part.materialIndex, part.indexCount]))).toEqual([
      [
        [3, 192],
        [4, 192],
      ],
      [[0, 384]],
    ]);
    for (const mesh of halves) {
      const rest = pointsOf(drawn(mesh));
      within(
        rest.map((p) => p[2]),
        0.05,
        1e-6,
      );
      within(
        rest.map(([x], v) => mesh.getVerticesData("uv2")[2 * v] - x),
        0,
        1e-6,
      );
      expect([...mesh.getVerticesData("tangent").slice(-4)].map(Math.round)).toEqual([1, 0, 0, -1]);
      for (const push of pushes) push.influence = 1;
      bend(Math.PI);
      const expected = rest.flatMap(([x, y]) => [x * (1 - 2 * lowerWeightAt(y)), y * (1 - 2 * lowerWeightAt(y)), 1.04]);
      expect(furthest(drawn(mesh), expected)).toBeLessThan(1e-5);
      bend(0);
      for (const push of pushes) push.influence = 0.01;
    }
    parent.removeBehavior(behavior);
    expect(halves.map(stateOf)).toEqual(before.map((state) => ({ ...state, scene: stateOf(wall).scene })));
  });

  test("a sculpt gives its own count of levels, and an unindexed cage is welded", async () => {
    const scene = makeScene();
    const sculpt = new MultiresSculpt(ball(1));
    sculpt.addLevel();
    const cage = box(scene).convertToUnIndexedMesh();
    const before = stateOf(cage);
    const behavior = await added(cage, new ReprojectBehavior({ source: sculpt }));
    expect(cage.getTotalIndices()).toBe(6 * 4 * 6);
    within(radii(cage), 1, 0.01);
    behavior.enabled = false;
    expect(stateOf(cage)).toEqual(before);
  });

  test("low coverage leaves the mesh unchanged, and says why", async () => {
    const scene = makeScene();
    const [cage, source] = [box(scene), sphere(scene, 3, 8)];
    const before = stateOf(cage);
    const behavior = await added(cage, new ReprojectBehavior({ source, levels: 1 }));
    expect(stateOf(cage)).toEqual(before);
    expect(behavior.report).toMatchObject({ hit: 0, warning: expect.stringContaining("maxDistance") });
    expect(logged.splice(0)).toEqual([expect.stringMatching(/"cage".*unchanged.*low coverage/)]);
    behavior.maxDistance = 5;
    await behavior.whenReadyAsync();
    expect(behavior.report.coverage).toBe(1);
  });
});

describe.each([
  ["ShrinkwrapBehavior", (target, options) => new ShrinkwrapBehavior({ target, ...options })],
  ["a live ShrinkwrapBehavior", (target, options) => new ShrinkwrapBehavior({ target, live: true, ...options })],
  ["SurfaceDeformBehavior", (target, options) => new SurfaceDeformBehavior({ target, ...options })],
  ["ReprojectBehavior", (source, options) => new ReprojectBehavior({ source, levels: 1, ...options })],
])("%s", (_, make) => {
  function stage(segments = 4) {
    const scene = makeScene();
    const [mesh, target] = [skin(sphere(scene, 1.1, segments), elbow(scene).skeleton), sphere(scene, 1, 8)];
    addMorph(mesh, "lift", ([x, y, z]) => [x, y + 0.1, z]);
    const clone = mesh.clone("clone");
    return { scene, mesh, target, clone, before: stateOf(mesh) };
  }

  test("disabling or removing it gives the mesh back exactly, and a clone never changes", async () => {
    const { scene, mesh, target, clone, before } = stage();
    const behavior = await added(mesh, make(target));
    for (const undo of [() => (behavior.enabled = false), () => mesh.removeBehavior(behavior)]) {
      behavior.enabled = true;
      await behavior.whenReadyAsync();
      target.position.x += 0.01;
      scene.render();
      expect(stateOf(mesh).buffers).not.toEqual(before.buffers);
      expect(stateOf(clone).buffers).toEqual(before.buffers);
      undo();
      expect(stateOf(mesh)).toEqual(before);
      expect(wasmBytesInUse()).toBe(0);
    }
  });

  test("progress rises to 1, by which time the result is on the mesh", async () => {
    const { mesh, target, before } = stage(40);
    const seen = [];
    await added(
      mesh,
      make(target, { onProgress: (done) => seen.push([done, mesh.geometry.uniqueId !== before.ids[0]]) }),
    );
    expect(seen.pop()).toEqual([1, true]);
    expect(seen).toEqual(seen.map(([done]) => [done, false]).sort((a, b) => a[0] - b[0]));
  });

  test("an abort, or removing it early, changes nothing; a new signal starts it again", async () => {
    const { mesh, target, before } = stage();
    const controller = new AbortController();
    const behavior = make(target, { signal: controller.signal });
    mesh.addBehavior(behavior);
    controller.abort();
    await expectRejection(behavior.whenReadyAsync(), "ABORTED", mesh.name);
    behavior.signal = undefined;
    const ready = behavior.whenReadyAsync();
    mesh.removeBehavior(behavior);
    await expectRejection(ready, "ABORTED", "removed");
    expect(stateOf(mesh)).toEqual(before);
    const late = new AbortController();
    behavior.signal = late.signal;
    await added(mesh, behavior);
    late.abort();
    behavior.refit();
    await behavior.whenReadyAsync();
  });

  test("a missing, empty or circular target is refused before anything changes", async () => {
    const { scene, mesh, target, before } = stage();
    expectDrapeError(() => make(7), "INVALID_OPTION", "a mesh");
    expectDrapeError(() => mesh.addBehavior(make(undefined)), "INVALID_OPTION", "there is no");
    expectDrapeError(
      () => mesh.addBehavior(make(new Mesh("nothing", scene))),
      "INVALID_MESH",
      '"nothing" has no vertices',
    );
    expectDrapeError(() => mesh.addBehavior(make(mesh)), "INVALID_OPTION", "itself");
    expectDrapeError(() => mesh.createInstance("copy").addBehavior(make(target)), "INVALID_MESH", "instanced");
    expect(stateOf(mesh)).toEqual(before);
    await added(mesh, make(target));
    expectDrapeError(() => target.addBehavior(make(mesh)), "INVALID_OPTION", "itself fitted");
  });

  test("disposing of the mesh, even before the result is ready, frees all that it held", async () => {
    const { scene, mesh, target, clone } = stage();
    await added(mesh, make(target));
    await added(mesh, new ClothBehavior());
    clone.addBehavior(make(target));
    for (const each of [mesh, clone]) each.dispose();
    await new Promise(setImmediate);
    scene.render();
    expect([wasmBytesInUse(), scene.geometries.length]).toEqual([0, 1]);
  });
});

test("bad weights, distances and levels are refused before anything changes", async () => {
  const scene = makeScene();
  const [mesh, target] = [sheet(scene, 1, 1), sheet(scene, 4, 0)];
  const before = stateOf(mesh);
  const wrapWith = (options) => () => mesh.addBehavior(new ShrinkwrapBehavior({ target, ...options }));
  expectDrapeError(
    wrapWith({ weights: new Float32Array(3) }),
    "INVALID_OPTION",
    '"sheet 1"',
    "3 values for 25 vertices",
  );
  expectDrapeError(wrapWith({ weights: new Float32Array(25).fill(2) }), "INVALID_OPTION", "from 0 to 1");
  for (const bad of [NaN, Infinity]) {
    for (const key of ["offset", "maxDistance"]) expectDrapeError(wrapWith({ [key]: bad }), "INVALID_OPTION", key);
  }
  expectDrapeError(wrapWith({ method: "project", positive: false }), "INVALID_OPTION", '"sheet 1"', "both false");
  expectDrapeError(
    () => target.clone().addBehavior(new ReprojectBehavior({ source: target, levels: 9 })),
    "INVALID_OPTION",
    "levels",
  );
  expectDrapeError(
    () => sphere(scene, 1, 8).addBehavior(new ReprojectBehavior({ source: target, levels: 8 })),
    "LIMIT_EXCEEDED",
    "faces",
  );
  expect(stateOf(mesh).buffers).toEqual(before.buffers);
  const wrap = await added(mesh, new ShrinkwrapBehavior({ target }));
  expectDrapeError(() => (wrap.weights = [1]), "INVALID_OPTION", "weights");
  expect(wrap.weights).toBe(1);
});

describe("stacked Behaviors", () => {
  const ORDERS = [
    [0, 1, 2],
    [0, 2, 1],
    [1, 0, 2],
    [1, 2, 0],
    [2, 0, 1],
    [2, 1, 0],
  ];

  test.each(ORDERS)(
    "added in the order %d, %d, %d they reproject, wrap, then fall, and come off in any order",
    async (...order) => {
      for (const removal of ORDERS) {
        const scene = makeScene();
        const mesh = meshFrom(scene, "sheet", square(3, 1, 1));
        const [source, target] = [sheet(scene, 4, 1.1), sheet(scene, 4, 0.5)];
        const before = stateOf(mesh);
        const behaviors = [
          new ReprojectBehavior({ source, levels: 1 }),
          new ShrinkwrapBehavior({ target, weights: 0.5 }),
          new ClothBehavior(),
        ];
        const on = new Set();
        const check = async () => {
          for (const index of on) await behaviors[index].whenReadyAsync();
          behaviors[2].reset();
          const rest = on.has(0) ? 1.1 : 1;
          const height = on.has(1) ? (rest + 0.5) / 2 : rest;
          expect(mesh.getTotalVertices()).toBe(on.has(0) ? 25 : 9);
          within(heights(mesh), height, 1e-6);
          render(scene, 4);
          expect(greatest(heights(mesh)) < height - 0.003).toBe(on.has(2));
        };
        for (const index of order) mesh.addBehavior(behaviors[on.add(index) && index]);
        await check();
        for (const index of removal) {
          mesh.removeBehavior(behaviors[on.delete(index) && index]);
          await check();
        }
        expect(stateOf(mesh)).toEqual(before);
      }
    },
  );

  test("cloth is pinned to a live wrap under it, and a wrap can turn live under a surface deform", async () => {
    const scene = makeScene();
    const [mesh, floor, carrier] = [sheet(scene, 1, 1), sheet(scene, 4, 0), sheet(scene, 4, 3)];
    const before = stateOf(mesh);
    const cloth = await added(mesh, new ClothBehavior({ maxDistance: 0 }));
    const follow = await added(mesh, new SurfaceDeformBehavior({ target: carrier }));
    const wrap = await added(mesh, new ShrinkwrapBehavior({ target: floor }));
    carrier.position.y += 0.05;
    for (const [live, floorY, expected] of [
      [false, 0, 0.05],
      [true, 0.1, 0.1],
      [true, 0.15, 0.15],
      [false, 0.15, 0.2],
    ]) {
      if (wrap.live !== live) wrap.live = live;
      await cloth.whenReadyAsync();
      floor.position.y = floorY;
      scene.render();
      within(heights(mesh), expected, 1e-5);
    }
    for (const behavior of [follow, cloth, wrap]) mesh.removeBehavior(behavior);
    expect(stateOf(mesh)).toEqual(before);
  });

  test("a coat waits for the shirt under it to be wrapped", async () => {
    const scene = makeScene();
    const [body, shirt, coat] = [sheet(scene, 4, 0), sheet(scene, 2, 1), sheet(scene, 1, 2)];
    shirt.addBehavior(new ShrinkwrapBehavior({ target: body, offset: 0.1 }));
    await added(coat, new ShrinkwrapBehavior({ target: shirt, offset: 0.1 }));
    within(heights(coat), 0.2, 1e-6);
  });
});

describe("transferSkinWeightsAsync", () => {
  function figure(right) {
    const scene = makeScene({ rightHanded: right });
    const { skeleton, bend } = elbow(scene);
    const [arm, tailored] = [tube(scene, 0.1, 2), tube(scene, 0.11, 2)].map((mesh) => skin(mesh, skeleton));
    const swells = [arm, tailored].map((mesh) =>
      addMorph(mesh, "swell", ([x, y, z]) => along([x, y, z], unit([x, 0, z]), 0.02)),
    );
    const swell = (influence) => swells.forEach((target) => (target.influence = influence));
    return { scene, bend, arm, tailored, swell };
  }

  test.each(HANDS)(
    "in a %s-handed scene a sleeve in any space bends, swells and travels as a tailored one",
    async (_, right) => {
      const { scene, bend, arm, tailored, swell } = figure(right);
      const sleeve = disguise(tube(scene, 0.12, 2));
      const badge = sphere(scene, 0.01, 2).setParent(sleeve);
      const [badgeAt, outward] = [badge.getAbsolutePosition().asArray(), drawnNormals(sleeve)];
      const frontOf = (mesh) =>
        Math.sign(
          dot(
            normalOf(trianglesOf({ positions: mesh.getVerticesData("position"), indices: mesh.getIndices() })[0]),
            pointsOf(mesh.getVerticesData("normal"))[mesh.getIndices()[0]],
          ),
        );
      swell(0.5);
      bend(1);
      await transferSkinWeightsAsync(arm, sleeve);
      expect(sleeve.skeleton).toBe(arm.skeleton);
      expect(norm(minus(badge.computeWorldMatrix(true).getTranslation().asArray(), badgeAt))).toBeLessThan(1e-4);
      expect(smallest(drawnNormals(sleeve).map((normal, v) => dot(normal, outward[v])))).toBeGreaterThan(0.9999);
      expect(frontOf(sleeve)).toBe(frontOf(tailored));
      arm.position.x = tailored.position.x = 3;
      for (const influence of [0.5, 0, 1]) {
        swell(influence);
        expect(furthest(drawn(sleeve), drawn(tailored))).toBeLessThan(1e-4);
      }
    },
  );

  test("a wrap and cloth that are already on the garment are built again on its new rig", async () => {
    const { scene, bend, arm, tailored } = figure(false);
    const sleeve = disguise(tube(scene, 0.2, 2));
    sleeve.addBehavior(new ClothBehavior({ maxDistance: 0, colliders: [] }));
    sleeve.addBehavior(new ShrinkwrapBehavior({ target: arm, offset: 0.01 }));
    await transferSkinWeightsAsync(arm, sleeve);
    bend(0.5);
    render(scene, 2);
    expect(furthest(drawn(sleeve), drawn(tailored))).toBeLessThan(1e-4);
  });

  test("an unskinned body, a bad option or an abort changes nothing", async () => {
    const { scene, arm } = figure(false);
    const sleeve = tube(scene, 0.2, 1);
    const before = stateOf(sleeve);
    await expectRejection(transferSkinWeightsAsync(sleeve, arm), "INVALID_MESH", '"tube 0.2" is not skinned');
    await expectRejection(transferSkinWeightsAsync(arm), "INVALID_ARGUMENT", "two meshes");
    await expectRejection(transferSkinWeightsAsync(arm, sleeve, { maxDistance: NaN }), "INVALID_OPTION", "maxDistance");
    await expectRejection(transferSkinWeightsAsync(arm, sleeve, { signal: AbortSignal.abort() }), "ABORTED");
    expect([stateOf(sleeve), sleeve.skeleton, sleeve.parent]).toEqual([before, null, null]);
  });
});

describe.each([0.1, 1, 8])("a ball of radius %d whose normals point inward", (radius) => {
  test.each([
    ["a solid to what lies round it", 1.3, 1.02],
    ["a room to what lies in it", 0.7, 0.98],
  ])("is %s", async (_, from, to) => {
    const scene = makeScene();
    const { positions, indices } = ball(radius, [0, 0, 0], 48);
    const target = meshOf("target", { positions, indices: Array.from(indices).reverse() }, scene);
    const mesh = meshOf("wrap", ball(from * radius, [0, 0, 0], 48), scene);
    await added(mesh, new ShrinkwrapBehavior({ target, offset: 0.02 * radius, snap: "outsideSurface" }));
    const radii = pointsOf(drawn(mesh)).map((point) => norm(point) / radius);
    expect([smallest(radii), greatest(radii)]).toEqual(Array(2).fill(expect.closeTo(to, 2)));
  });
});

// A mesh under cloth or a live fit answers Babylon's calls as a plain mesh in that shape would.
import { Animation } from "@babylonjs/core/Animations/animation.js";
import { Ray } from "@babylonjs/core/Culling/ray.js";
import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import "@babylonjs/core/Meshes/instancedMesh.js";
import { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import { SceneSerializer } from "@babylonjs/core/Misc/sceneSerializer.js";
import { MorphTarget } from "@babylonjs/core/Morph/morphTarget.js";
import { MorphTargetManager } from "@babylonjs/core/Morph/morphTargetManager.js";
import { bakeToMesh, ClothBehavior, ShrinkwrapBehavior, SurfaceDeformBehavior } from "babylon-drape";
import { add, stage } from "../robustness/jobs.js";
import { heldBy, meshState } from "../robustness/state.js";
import {
  centreOf,
  distanceToTriangle,
  dot,
  furthest,
  greatest,
  mapPoints,
  pointOf,
  pointsOf,
  smallest,
  trianglesOf,
} from "../support/geometry.js";
import { drawn, makeScene, meshOf, render } from "../support/scene.js";
import { curtain, firstIndices } from "../support/shapes.js";

const moved = (positions, [x, y, z]) => mapPoints(positions, (p) => [p[0] + x, p[1] + y, p[2] + z]);

function managerOf(scene, ...shapes) {
  const manager = new MorphTargetManager(scene);
  for (const positions of shapes) manager.addTarget(targetOf(scene, positions));
  return manager;
}

function targetOf(scene, positions, influence = 0) {
  const target = new MorphTarget("target", influence, scene);
  target.setPositions(positions);
  return target;
}

/** The influences that the GPU has at each draw of the next frame, by mesh. */
function influencesAtDraw(meshes) {
  const [scene, seen] = [meshes[0].getScene(), new Map()];
  const engine = scene.getEngine();
  const { enableEffect } = engine;
  let latest = [];
  engine.enableEffect = (wrapper) => {
    (wrapper.effect ?? wrapper).setFloatArray = (name, values) =>
      name === "morphTargetInfluences" && (latest = [...values]);
    enableEffect.call(engine, wrapper);
  };
  for (const mesh of meshes) {
    mesh.alwaysSelectAsActiveMesh = true;
    mesh.onBeforeDrawObservable.addOnce(() => seen.set(mesh, latest));
  }
  scene.render();
  return meshes.map((mesh) => seen.get(mesh));
}

// Each leaves the morphed shape as it is.
const HOLDERS = {
  cloth: () => new ClothBehavior({ maxDistance: 0 }),
  "a live wrap": (target) => new ShrinkwrapBehavior({ target, live: true, maxDistance: 0.01 }),
  "a surface deform": (target) => new SurfaceDeformBehavior({ target }),
};
const STACKS = [...Object.keys(HOLDERS).map((name) => [name]), ["a surface deform", "cloth"]];

describe.each(STACKS.flatMap((names) => [2, 6, 17].map((n) => [names.join(" and "), n, names])))(
  "under %s, a morphed mesh of %i by as many vertices",
  (_, n, names) => {
    const shape = curtain(n, 1);
    const own = (positions) => positions.slice(0, shape.positions.length);

    async function held() {
      const scene = makeScene();
      const [mesh, wall] = [meshOf("mesh", shape, scene), meshOf("wall", curtain(4, 9), scene)];
      wall.position.set(0, 4, 3);
      const manager = (mesh.morphTargetManager = managerOf(scene, moved(shape.positions, [0.2, 0, 0])));
      const twin = mesh.clone("twin");
      const behaviors = [];
      for (const name of names) behaviors.push(await add(mesh, HOLDERS[name](wall)));
      const expectShift = (shift) => {
        render(scene, 2);
        const wanted = moved(shape.positions, shift);
        for (const got of [mesh.getVerticesData("position"), mesh.getPositionData(true, true)]) {
          expect(furthest(own(got), wanted)).toBeLessThan(1e-5);
        }
      };
      const remove = () => behaviors.forEach((behavior) => mesh.removeBehavior(behavior));
      return { scene, mesh, twin, manager, expectShift, remove };
    }

    test("has its own manager, whose targets may be set, animated, added and replaced", async () => {
      const { scene, mesh, manager, expectShift, remove } = await held();
      expect(mesh.morphTargetManager === manager).toBe(true);
      mesh.morphTargetManager.getTarget(0).influence = 0.5;
      expectShift([0.1, 0, 0]);
      const growth = new Animation("growth", "influence", 60, Animation.ANIMATIONTYPE_FLOAT);
      growth.setKeys([
        { frame: 0, value: 0.5 },
        { frame: 3, value: 1 },
      ]);
      scene.beginDirectAnimation(mesh.morphTargetManager.getTarget(0), [growth], 0, 3);
      render(scene, 8);
      mesh.morphTargetManager.addTarget(targetOf(scene, moved(shape.positions, [0, 0.1, 0]), 1));
      expectShift([0.2, 0.1, 0]);
      manager.getTarget(1).setPositions(moved(shape.positions, [0, 0.3, 0]));
      expectShift([0.2, 0.3, 0]);
      mesh.morphTargetManager = null;
      expectShift([0, 0, 0]);
      const other = (mesh.morphTargetManager = managerOf(scene, moved(shape.positions, [0, -0.2, 0])));
      other.getTarget(0).influence = -1;
      expectShift([0, 0.2, 0]);
      remove();
      expect(mesh.morphTargetManager === other).toBe(true);
      expect(furthest(drawn(mesh), moved(shape.positions, [0, 0.2, 0]))).toBeLessThan(1e-6);
    });

    test("is not morphed again by the GPU or by baking, while a mesh that shares its manager is", async () => {
      const { scene, mesh, twin, manager } = await held();
      manager.getTarget(0).influence = 0.5;
      await scene.whenReadyAsync();
      expect(influencesAtDraw([mesh, twin])).toEqual([[0], [0.5]]);
      expect(centreOf(drawn(bakeToMesh(mesh)))[0]).toBeCloseTo(0.1, 4);
    });

    test("has its UVs morphed", async () => {
      const scene = makeScene();
      const [mesh, wall] = [meshOf("mesh", shape, scene), meshOf("wall", curtain(4, 9), scene)];
      wall.position.set(0, 4, 3);
      const uvsAt = (positions, shift) => pointsOf(positions).flatMap(([x, y]) => [x + shift, y]);
      mesh.setVerticesData("uv", uvsAt(shape.positions, 0));
      const target = (mesh.morphTargetManager = managerOf(scene, shape.positions)).getTarget(0);
      target.setUVs(uvsAt(shape.positions, 1));
      for (const name of names) await add(mesh, HOLDERS[name](wall));
      for (const influence of [0.25, 0]) {
        target.influence = influence;
        render(scene, 2);
        const uvs = mesh.getVerticesData("uv");
        const errors = uvsAt(mesh.getVerticesData("position"), influence).map((uv, i) => Math.abs(uv - uvs[i]));
        expect(greatest(errors)).toBeLessThan(1e-5);
      }
    });

    test("is serialised and cloned with its own vertices and manager", async () => {
      const { scene, mesh, manager } = await held();
      manager.getTarget(0).influence = 1;
      render(scene, 2);
      for (const { meshes, geometries } of [SceneSerializer.Serialize(scene), SceneSerializer.SerializeMesh(mesh)]) {
        const saved = meshes.find(({ name }) => name === "mesh");
        const { positions } = geometries.vertexData.find(({ uniqueId }) => uniqueId === saved.geometryUniqueId);
        expect([saved.morphTargetManagerId, saved.subMeshes[0].indexCount]).toEqual([
          manager.uniqueId,
          shape.indices.length,
        ]);
        expect(Array.from(positions)).toEqual(Array.from(Float32Array.from(shape.positions)));
      }
      const clone = mesh.clone("clone");
      expect(clone.morphTargetManager === manager).toBe(true);
      expect(furthest(drawn(clone), moved(shape.positions, [0.2, 0, 0]))).toBeLessThan(1e-6);
    });
  },
);

describe("a skinned cloth in a pose", () => {
  async function posed() {
    const figure = await stage();
    const cape = figure.part("Cape");
    const cloth = await add(cape, new ClothBehavior({ animDrive: 0 }));
    const hips = cape.skeleton.bones[0].getTransformNode();
    render(figure.scene, 30, () => (hips.position.x += 0.01));
    return { ...figure, cape, cloth, hips };
  }

  test("gives the drawn vertices and bounds with applySkeleton, as does an instance of it", async () => {
    const { cape } = await posed();
    const [positions, normals] = ["position", "normal"].map((kind) => cape.getVerticesData(kind));
    for (const mesh of [cape, cape.createInstance("instance")]) {
      expect(furthest(mesh.getPositionData(true, true), positions)).toBe(0);
      expect(furthest(mesh.getNormalsData(true, true), normals)).toBe(0);
      mesh.refreshBoundingInfo({ applySkeleton: true, applyMorph: true });
      expect(mesh.getBoundingInfo().maximum.x).toBeCloseTo(greatest(pointsOf(positions).map((p) => p[0])), 6);
    }
  });

  test("is picked where it is drawn, frames after its bounds were refreshed", async () => {
    const { scene, cape, hips } = await posed();
    cape.refreshBoundingInfo(true, true);
    render(scene, 30, () => (hips.position.x += 0.03));
    const place = Vector3.FromArray(
      centreOf(trianglesOf({ positions: drawn(cape), indices: cape.getIndices() })[20].flat()),
    );
    const hit = new Ray(place.add(new Vector3(0, 0, -0.001)), Vector3.Forward()).intersectsMesh(cape);
    expect(hit.distance).toBeCloseTo(0.001, 4);
  });

  test("takes a skinned LOD level with it, and gives that its skinning back", async () => {
    const { scene, cape, cloth } = await posed();
    const level = cape.clone("level");
    const before = meshState(level);
    cape.addLODLevel(1, level);
    render(scene, 10);
    await Promise.resolve();
    expect(level.behaviors).toEqual([]);
    expect(furthest(level.getPositionData(true, true), cape.getVerticesData("position"))).toBeLessThan(1e-5);
    cape.removeBehavior(cloth);
    expect(meshState(level)).toEqual(before);
  });
});

describe.each([
  [9, 3, 1],
  [9, 14, 0.3],
  [21, 6, 4],
  [2, 4, 1],
])("a cloth of %i² vertices with a level of %i², %d m wide", (n, m, size) => {
  function hung() {
    const scene = makeScene();
    const [mesh, level] = [n, m].map((count) => meshOf(`sheet ${count}`, curtain(count, size), scene));
    mesh.position.set(1, 2, 0);
    mesh.rotation.y = 0.7;
    return { scene, mesh, level };
  }

  function expectFollowing(mesh, level) {
    const [positions, own] = [mesh, level].map((one) => one.getVerticesData("position"));
    const faces = trianglesOf({ positions, indices: mesh.getIndices() });
    const gapOf = (point) => smallest(faces.map((face) => distanceToTriangle(point, face)));
    expect(furthest(own, curtain(m, size).positions)).toBeGreaterThan(0.1 * size);
    expect(greatest(pointsOf(own).map(gapOf))).toBeLessThan(1e-5 * size);
    expect(furthest(pointOf(own, m * m - 1), pointOf(positions, n * n - 1))).toBeLessThan(1e-5 * size);
    const [normal, ownNormal] = [
      [mesh, n],
      [level, m],
    ].map(([one, k]) => pointOf(one.getVerticesData("normal"), k * k - 1));
    expect(dot(normal, ownNormal)).toBeGreaterThan(0.9);
  }

  test.each(["before", "after"])(
    "has a level that was added %s the Behavior on its surface, until it is removed",
    async (when) => {
      const { scene, mesh, level } = hung();
      render(scene, 1);
      const [before, bounds, held] = [meshState(level), level.getBoundingInfo(), await heldBy(scene)];
      mesh.useLODScreenCoverage = when === "after";
      if (when === "before") mesh.addLODLevel(2, level).addLODLevel(90, null);
      const cloth = await add(mesh, new ClothBehavior({ pins: "top", gravity: [0, -5, 9], damping: 5 }));
      render(scene, 60);
      if (when === "after") mesh.addLODLevel(0.1, level);
      expectFollowing(mesh, level);
      mesh.removeBehavior(cloth);
      mesh.removeLODLevel(level);
      expect(meshState(level)).toEqual(before);
      expect(level.getBoundingInfo() === bounds).toBe(true);
      const { wasm, geometries } = await heldBy(scene);
      expect([wasm, geometries]).toEqual([held.wasm, held.geometries]);
    },
  );

  test("leaves a level under the Behavior's node to follow, and does not simulate it", async () => {
    const { scene, mesh, level } = hung();
    mesh.parent = level.parent = new TransformNode("parent", scene);
    await add(mesh.addLODLevel(2, level).parent, new ClothBehavior({ pins: "top", gravity: [0, -5, 9], damping: 5 }));
    render(scene, 60);
    expectFollowing(mesh, level);
  });

  test("lets go of a level that is taken off, given cloth of its own, or disposed", async () => {
    const { scene, mesh, level } = hung();
    const before = meshState(level);
    await add(mesh.addLODLevel(2, level), new ClothBehavior({ pins: "top", gravity: [0, -5, 9], damping: 5 }));
    render(scene, 60);
    mesh.removeLODLevel(level);
    expect(meshState(level)).toEqual(before);
    mesh.addLODLevel(2, level);
    const own = await add(level, new ClothBehavior({ pins: firstIndices(m * m) }));
    render(scene, 2);
    expect(furthest(level.getVerticesData("position").slice(0, 3 * m * m), curtain(m, size).positions)).toBeLessThan(
      1e-5,
    );
    level.removeBehavior(own);
    mesh.behaviors[0].wind = [0, 0, 1];
    render(scene, 2);
    expectFollowing(mesh, level);
    level.dispose();
    render(scene, 2);
    expect(scene.geometries.length).toBe(2 + Number(n === 2));
  });
});

// The level of detail between full cloth and skinning, and how a crowd shares out full cloth.
import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { MeshBuilder } from "@babylonjs/core/Meshes/meshBuilder.js";
import { MorphTarget } from "@babylonjs/core/Morph/morphTarget.js";
import { MorphTargetManager } from "@babylonjs/core/Morph/morphTargetManager.js";
import { jest } from "@jest/globals";
import { ClothBehavior, SurfaceDeformBehavior } from "babylon-drape";
import { wasmBytesInUse } from "babylon-drape/kernel";
import { createFigure } from "../../examples/figure/figure.js";
import { apart, average, centreOf, greatest, pointOf, shifts } from "../support/geometry.js";
import { drawn, makeScene, render, renderFor, twinOf } from "../support/scene.js";

/** From 5 m she fills 0.4 of the view, which is half of this `lodSize`. */
const FAR = { lod: true, lodSize: 0.8 };

function dressed(root, options) {
  const dress = root.getChildMeshes().find(({ name }) => name.endsWith("Dress"));
  const [twin, rest, cloth] = [twinOf(dress), dress.getVerticesData("position"), new ClothBehavior(options)];
  dress.addBehavior(cloth);
  const offsets = () => {
    const skinned = drawn(twin);
    return drawn(dress).map((value, i) => value - skinned[i]);
  };
  const where = (test) => (values) => values.filter((_, vertex) => test(pointOf(rest, vertex)[1]));
  const [hem, bodice] = [where((y) => y < 0.65), where((y) => y > 1.08)];
  const strays = () => shifts(drawn(dress), drawn(twin));
  const drift = (axis) => average(hem(offsets().filter((_, i) => i % 3 === axis)));
  return { root, dress, twin, cloth, offsets, strays, hem, bodice, drift };
}

/** She stays on the spot, unless the test moves her. */
function farFigure(options, { clip, ...sceneOptions } = {}) {
  const scene = makeScene(sceneOptions);
  const { root, clips } = createFigure(scene);
  clips[clip]?.start(true);
  return { scene, ...dressed(root, { ...FAR, ...options }) };
}

describe("far cloth", () => {
  test.each([false, true])("swings the hem alone, and leaves skinning to the GPU (right-handed: %s)", (rightHanded) => {
    const { scene, dress, cloth, strays, hem, bodice } = farFigure({}, { clip: "run", rightHanded });
    render(scene, 30);
    const swings = Array.from({ length: 12 }, () => (render(scene, 3), strays()));
    expect(dress.numBoneInfluencers).toBe(4);
    expect(greatest(swings.flatMap(bodice))).toBeLessThan(1e-6);
    expect(average(swings.flatMap(hem))).toBeGreaterThan(0.015);
    const { maxDistance } = cloth.limits();
    expect(greatest(swings.flatMap((swing) => swing.map((by, i) => by - 1.5 * maxDistance[i])))).toBeLessThan(1e-4);
    expect(cloth.stats).toMatchObject({ quality: 0.3, asleep: false });
    expect(cloth.stats.particles).toBeLessThan(100);
  });

  test.each([0, 1, 2.5, 4])("is blown downwind, on a figure turned by %d", (angle) => {
    const { scene, root, drift } = farFigure({ wind: [3, 0, 0], gustiness: 0 });
    root.rotation.y = angle;
    render(scene, 90);
    expect(drift(0)).toBeGreaterThan(0.01);
    expect(Math.abs(drift(2))).toBeLessThan(drift(0) / 3);
  });

  test("trails a wearer who sets off, alike at any frame rate, and not with no inertia", () => {
    const trailOf = (rate, options) => {
      const { scene, root, drift } = farFigure({ airDrag: 0, ...options });
      render(scene, 5);
      for (let frame = 1; frame <= rate / 2; frame++) {
        root.position.x = 1.5 * (frame / rate) ** 2;
        renderFor(scene, 1000 / rate);
      }
      return -drift(0);
    };
    const trails = [30, 60, 144].map((rate) => trailOf(rate, { inertia: 1 }));
    expect(trails[1]).toBeGreaterThan(0.005);
    for (const trail of trails) expect(Math.abs(trail / trails[1] - 1)).toBeLessThan(0.2);
    expect(Math.abs(trailOf(60, { inertia: 0 }))).toBeLessThan(trails[1] / 20);
  });

  test("keeps the modelled shape on a figure that stands, sleeps, and feels no teleport", () => {
    const { scene, root, cloth, strays } = farFigure();
    render(scene, 20);
    expect(cloth.stats.asleep).toBe(true);
    root.position.x = 1.2;
    root.rotation.y = 2;
    expect(greatest(Array.from({ length: 10 }, () => (scene.render(), greatest(strays()))))).toBeLessThan(1e-4);
  });

  test("keeps its offsets while paused, scales them by blend, and drops them on reset", () => {
    const { scene, cloth, strays } = farFigure({ wind: [4, 0, 0] });
    render(scene, 40);
    cloth.paused = true;
    scene.render();
    const paused = strays();
    expect(greatest(paused)).toBeGreaterThan(0.02);
    render(scene, 20);
    expect(greatest(strays().map((by, i) => Math.abs(by - paused[i])))).toBeLessThan(1e-4);
    cloth.blend = 0.5;
    scene.render();
    expect(greatest(strays()) / greatest(paused)).toBeCloseTo(0.5, 1);
    cloth.reset();
    expect(greatest(strays())).toBe(0);
  });

  test.each([0.4, 1])("is morphed once by a target at %d, and still sways", (influence) => {
    const scene = makeScene();
    const { root, dress } = createFigure(scene);
    const target = new MorphTarget("wide", 0, scene);
    target.setPositions(dress.getVerticesData("position").map((value, i) => (i % 3 === 1 ? value : 1.2 * value)));
    dress.morphTargetManager = new MorphTargetManager(scene);
    dress.morphTargetManager.addTarget(target);
    const { strays, hem, bodice } = dressed(root, { ...FAR, wind: [3, 0, 0] });
    render(scene, 10);
    target.influence = influence;
    render(scene, 40);
    expect(greatest(bodice(strays()))).toBeLessThan(1e-5);
    expect(average(hem(strays()))).toBeGreaterThan(0.01);
  });

  test("bakes as it is drawn, and becomes full cloth while it is held", () => {
    const { scene, dress, cloth } = farFigure({ wind: [3, 0, 0] });
    render(scene, 40);
    const before = drawn(dress);
    expect(greatest(shifts(cloth.bake().positions, before))).toBeLessThan(1e-4);
    const hold = cloth.grab([0, 0.55, 0.25]);
    render(scene, 30);
    expect(dress.numBoneInfluencers).toBe(0);
    hold.release();
    render(scene, 30);
    expect(dress.numBoneInfluencers).toBe(4);
  });

  test("is full cloth for as long as a button follows it", async () => {
    const { scene, dress } = farFigure({ wind: [3, 0, 0] });
    const button = MeshBuilder.CreateBox("button", { size: 0.01 }, scene);
    const vertex = drawn(dress).findIndex((value, i) => i % 3 === 1 && value < 0.65) / 3;
    button.position.fromArray(pointOf(drawn(dress), Math.floor(vertex)));
    const follower = new SurfaceDeformBehavior({ target: dress });
    button.addBehavior(follower);
    await follower.whenReadyAsync();
    render(scene, 60);
    expect(apart(centreOf(drawn(button)), pointOf(drawn(dress), Math.floor(vertex)))).toBeLessThan(0.003);
    button.dispose();
    render(scene, 30);
    expect(dress.numBoneInfluencers).toBe(4);
  });

  test("keeps its shape when it is stepped by hand", () => {
    const { scene, dress, cloth, strays } = farFigure({ wind: [3, 0, 0] });
    render(scene, 40);
    const [before, swing] = [drawn(dress), average(strays())];
    cloth.step(0);
    expect(average(shifts(before, drawn(dress)))).toBeLessThan(swing / 5);
  });

  test("never shows a bone that is not finite", () => {
    const { scene, root, dress, strays } = farFigure({ wind: [3, 0, 0] });
    render(scene, 10);
    const knee = root.getDescendants(false, ({ name }) => /thigh|upleg|upperleg/i.test(name))[0];
    const { x } = knee.position;
    knee.position.x = NaN;
    render(scene, 5);
    expect(dress.getVerticesData("position").every(Number.isFinite)).toBe(true);
    knee.position.x = x;
    render(scene, 40);
    expect(greatest(strays())).toBeGreaterThan(0.01);
  });

  test("gives back the geometry, the memory and the observers", () => {
    const scene = makeScene();
    const { root, dress, skeleton } = createFigure(scene);
    const stateOf = () => [
      dress.geometry.uniqueId,
      scene.geometries.length,
      wasmBytesInUse(),
      skeleton.onBeforeComputeObservable.observers.length,
    ];
    const before = stateOf();
    const { cloth } = dressed(root, FAR);
    for (const lodSize of [0.8, 0.1, 0.8]) render(scene, 30, () => (cloth.lodSize = lodSize));
    dress.removeBehavior(cloth);
    expect(stateOf()).toEqual(before);
  });

  test("changes over with full cloth by no greater steps than either takes", () => {
    const { scene, cloth, offsets } = farFigure({ lodSize: 0.1 }, { clip: "walk" });
    render(scene, 40);
    let last = offsets();
    const stepsAt = (lodSize) => {
      cloth.lodSize = lodSize;
      return Array.from({ length: 40 }, () => (scene.render(), average(shifts(last, (last = offsets())))));
    };
    const [near, leaving, far, coming] = [0.1, 0.8, 0.8, 0.1].map(stepsAt).map(greatest);
    expect(Math.max(leaving, coming)).toBeLessThan(1.5 * Math.max(near, far));
  });
});

describe("a crowd", () => {
  function crowdOf(count, options) {
    const scene = makeScene();
    const { root, clips } = createFigure(scene, 2);
    const roots = [root, ...Array.from({ length: count - 1 }, (_, i) => root.clone(`copy ${i}`))];
    const figures = roots.map((one, i) => (one.position.set(0, 0, -3 + 0.2 * i), dressed(one, options)));
    clips.run.start(true);
    const fullOnes = () => [...figures.keys()].filter((i) => figures[i].cloth.stats.quality === 1);
    return { scene, figures, fullOnes };
  }
  const range = (from, to) => Array.from({ length: to - from }, (_, i) => from + i);

  test("of 60 has full cloth on the five nearest, wherever the camera goes, and none is frozen", () => {
    const { scene, figures, fullOnes } = crowdOf(60);
    render(scene, 12);
    expect(fullOnes()).toEqual(range(0, 5));
    const before = figures.map(({ offsets }) => offsets());
    render(scene, 6);
    for (const [i, { offsets }] of figures.entries())
      expect(greatest(shifts(before[i], offsets()))).toBeGreaterThan(0.005);
    scene.activeCamera.position.z = 11;
    scene.activeCamera.setTarget(new Vector3(0, 1, 0));
    render(scene, 35);
    expect(fullOnes()).toEqual(range(55, 60));
  });

  test.each([
    ["of ten", 10, {}],
    ["with lod: false", 14, { lod: false }],
  ])("%s is all full cloth", (_, count, options) => {
    const { scene, fullOnes } = crowdOf(count, options);
    render(scene, 4);
    expect(fullOnes()).toEqual(range(0, count));
  });

  test("reads no figure again when a mesh comes or goes that is none of theirs", () => {
    const { scene, figures } = crowdOf(12);
    render(scene, 4);
    const readings = figures.map(({ cloth }) => jest.spyOn(cloth.work.cloth.garment.outfit.avatar, "isIntact"));
    const ball = MeshBuilder.CreateSphere("ball", {}, scene);
    render(scene, 4);
    ball.dispose();
    render(scene, 4);
    expect(readings.flatMap(({ mock }) => mock.calls)).toEqual([]);
    figures[3].root
      .getChildMeshes()
      .find(({ name }) => name.endsWith("Body"))
      .dispose();
    render(scene, 4);
    expect(readings.map(({ mock }) => mock.calls.length > 0)).toEqual(figures.map((_, i) => i === 3));
  });

  test.each([0, 1])("goes on when a figure that shares its geometry is disposed (number %i)", (gone) => {
    const { scene, figures } = crowdOf(2, { lod: true });
    const [{ dress, twin, cloth }, other] = [figures[1 - gone], figures[gone]];
    const rest = twin.getVerticesData("position").slice();
    for (const figure of figures) figure.twin.dispose();
    render(scene, 4);
    other.root.dispose();
    for (const lodSize of [2, 0.1]) render(scene, 30, () => (cloth.lodSize = lodSize));
    dress.removeBehavior(cloth);
    expect(greatest(shifts(dress.getVerticesData("position"), rest))).toBe(0);
  });

  test("does not count figures that are switched off", () => {
    const { scene, figures, fullOnes } = crowdOf(30);
    for (const { root } of figures.slice(0, 20)) root.setEnabled(false);
    render(scene, 4);
    expect(fullOnes()).toEqual(expect.arrayContaining(range(20, 30)));
  });
});

// Cloth's place in Babylon's frame, and its sense of time and size.
import { Bone } from "@babylonjs/core/Bones/bone.js";
import { Skeleton } from "@babylonjs/core/Bones/skeleton.js";
import { FreeCamera } from "@babylonjs/core/Cameras/freeCamera.js";
import { Matrix, Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import {
  ClothBehavior,
  ColliderBehavior,
  configureDrape,
  drapeSettingsOf,
  fixClippingAsync,
  parseDrapeAsync,
  serializeDrape,
} from "babylon-drape";
import { IN_VACUUM } from "../support/cloth.js";
import { apart, average, centreOf, furthest, greatest, mapPoints, pointsOf, smallest } from "../support/geometry.js";
import { logged } from "../support/log.js";
import { drawn, makeScene, meshOf, render, renderFor } from "../support/scene.js";
import { ball, curtain, square } from "../support/shapes.js";
import { bodyWeights, dressWeights, lathe, mannequin } from "../support/tailoring.js";

const clothOn = (mesh, options) => mesh.addBehavior(new ClothBehavior(options), true).behaviors.at(-1);

describe("what moves late in the frame", () => {
  /** A ball swings through a curtain. Gives how deep the cloth gets in it, and how far it is drawn from where it was put. */
  function swing(scene, speed, { mover, shield, observable = scene.onBeforeAnimationsObservable }) {
    const cloth = meshOf("curtain", curtain(13, 1), scene);
    mover.position.set(0, -0.6, -0.4);
    shield.addBehavior(new ColliderBehavior({ shape: "sphere" }));
    clothOn(cloth, { pins: "top" });
    render(scene, 2);
    observable.add(() => void (mover.position.z += 0.016 * speed));
    let [depth, lag] = [-Infinity, 0];
    while (mover.position.z < 0.3) {
      scene.render();
      const centre = mover.position.asArray();
      lag = Math.max(lag, apart(shield.getWorldMatrix().getTranslation().asArray(), centre));
      depth = Math.max(depth, 0.2 - smallest(pointsOf(drawn(cloth)).map((point) => apart(point, centre))));
    }
    return { isOutside: depth < 0, isMet: depth > -0.02, lag };
  }
  const FOLLOWED = { isOutside: true, isMet: true, lag: expect.closeTo(0, 5) };

  describe.each([1, 2.5, 5])("at %d m/s", (speed) => {
    test.each(["the collider", "its parent"])("a bone that %s is attached to", (which) => {
      const scene = makeScene();
      const [skeleton, mover] = [new Skeleton("rig", "rig", scene), new TransformNode("hand", scene)];
      new Bone("hand", skeleton, null, Matrix.Identity()).linkTransformNode(mover);
      const shield = meshOf("shield", ball(0.2), scene);
      const attached = which === "the collider" ? shield : (shield.parent = new TransformNode("grip", scene));
      attached.attachToBone(skeleton.bones[0], new TransformNode("wearer", scene));
      expect(swing(scene, speed, { mover, shield })).toEqual(FOLLOWED);
    });

    test.each(["onBeforeRenderObservable", "onBeforeCameraRenderObservable"])("a collider moved in %s", (name) => {
      const scene = makeScene();
      const shield = meshOf("shield", ball(0.2), scene);
      expect(swing(scene, speed, { mover: shield, shield, observable: scene[name] })).toEqual(FOLLOWED);
    });
  });

  test("with two cameras, time passes once", () => {
    const scene = makeScene();
    scene.activeCameras = [scene.activeCamera, new FreeCamera("second", Vector3.Zero(), scene)];
    scene.onBeforeCameraRenderObservable.add(() => {});
    const sheet = meshOf("sheet", square(4, 1), scene);
    clothOn(sheet, IN_VACUUM);
    render(scene, 31);
    expect(centreOf(drawn(sheet))[1] / ((-9.81 * 0.48 ** 2) / 2)).toBeCloseTo(1, 1.5);
  });
});

describe("time", () => {
  test.each([2, 5, 10, 20, 144])("at %d frames a second, cloth falls g / 2 in a second", (rate) => {
    const scene = makeScene();
    const sheet = meshOf("sheet", square(4, 1), scene);
    clothOn(sheet, IN_VACUUM);
    for (let frame = 0; frame <= rate; frame++) renderFor(scene, 1000 / rate);
    expect(centreOf(drawn(sheet))[1] / (-9.81 / 2)).toBeCloseTo(1, 1.5);
  });

  /** Where a banner's hem is drawn from its pole over the second half of a run: on average, and at its most uneven. */
  function trail({ speed, turn = 0, screen, ticks, options }) {
    const scene = makeScene();
    const banner = meshOf("banner", curtain(7, 0.8), scene);
    clothOn(banner, { pins: "top", gustiness: 0, fabric: "leather", damping: 2, ...options });
    const places = [];
    for (let frame = 0; frame < 3 * screen; frame++) {
      const time = Math.floor((ticks * frame) / screen + 1e-6) / ticks;
      const travel = time < 0.5 ? time * time : time - 0.25;
      [banner.position.z, banner.rotation.y] = [speed * travel, turn * travel];
      renderFor(scene, 1000 / screen);
      if (frame > 1.5 * screen) places.push(centreOf(banner.getVerticesData("position").slice(-9)));
    }
    const mean = [0, 1, 2].map((k) => average(places.map((place) => place[k])));
    return { mean, jerk: greatest(places.slice(1).map((place, i) => apart(place, places[i]))) };
  }

  describe.each([
    [60, 144],
    [60, 75],
    [30, 60],
    [20, 120],
  ])("moved at %d Hz on a screen of %d Hz", (ticks, screen) => {
    test.each([
      ["walking", { speed: 1.5 }],
      ["sprinting past its maxSpeed", { speed: 6, options: { maxSpeed: 3 } }],
      ["on a train", { speed: 25, options: { maxSpeed: 2 } }],
      ["turning", { speed: 0, turn: 3 }],
    ])("a banner that is %s trails as if moved every frame", (_, run) => {
      const [smooth, ticked] = [screen, ticks].map((rate) => trail({ ...run, screen, ticks: rate }));
      expect(apart(smooth.mean, [0.8 / 3, -0.8, 0])).toBeGreaterThan(0.03);
      expect(apart(ticked.mean, smooth.mean)).toBeLessThan(0.03);
      expect(ticked.jerk).toBeLessThan(smooth.jerk + 0.01);
    });
  });
});

describe("units", () => {
  const SKIRT = lathe(
    [
      [0.15, 1.04],
      [0.195, 0.92],
      [0.3, 0.55],
    ],
    { rows: 9 },
  );
  function figure(size, scene) {
    const made = mannequin(scene);
    made.root.scaling.setAll(size);
    return { ...made, skirt: made.put("skirt", SKIRT, dressWeights) };
  }
  const unitsOf = (scene) => drapeSettingsOf(scene).unitsPerMetre;

  test.each([0.01, 100, 1000])("a figure at %d units to the metre walks as it does in metres", (units) => {
    const [metres, other] = [1, units].map((size) => {
      const { scene, skirt, clips } = figure(size);
      clothOn(skirt);
      clips.walk.start(true);
      render(scene, 30);
      expect(unitsOf(scene)).toBe(size);
      return drawn(skirt).map((value) => value / size);
    });
    expect(furthest(metres, other)).toBeLessThan(0.02);
    expect(logged).toEqual([]);
  });

  test.each([0.1, 3, 10])("a doll or a giant of %d times a person's size is in metres", (size) => {
    const { scene, skirt } = figure(size);
    clothOn(skirt);
    expect(unitsOf(scene)).toBe(1);
  });

  test("the application's units win, also once they are saved and loaded", async () => {
    const [first, second] = [figure(100), figure(100)];
    configureDrape(first.scene, { unitsPerMetre: 1 });
    clothOn(first.skirt);
    await parseDrapeAsync(second.scene, serializeDrape(first.scene));
    expect([unitsOf(first.scene), unitsOf(second.scene)]).toEqual([1, 1]);
    expect(logged.splice(0)).toEqual(Array(2).fill(expect.stringContaining("unitsPerMetre: 100")));
    configureDrape(first.scene, { unitsPerMetre: undefined });
    expect(unitsOf(first.scene)).toBe(100);
  });

  test.each([
    [1, 100],
    [100, 1],
  ])("figures of sizes %d and %d are a person and a giant", (...sizes) => {
    const scene = makeScene();
    for (const size of sizes) clothOn(figure(size, scene).skirt);
    expect(unitsOf(scene)).toBe(1);
    logged.length = 0;
  });

  test("a figure that is scaled to metres afterwards takes the units with it", () => {
    const { scene, root, skirt } = figure(100);
    clothOn(skirt);
    render(scene, 2);
    root.scaling.setAll(1);
    render(scene, 30);
    expect(unitsOf(scene)).toBe(1);
    expect(furthest(drawn(skirt), SKIRT.positions)).toBeLessThan(0.1);
  });

  test("a clipping fix dents a figure in centimetres as it does one in metres", async () => {
    const dents = [];
    for (const size of [1, 100]) {
      const { body, put, scene } = figure(size);
      const profile = [1.3, 1.06].map((y) => [0.125, y]);
      const before = drawn(body);
      await fixClippingAsync([body, put("vest", lathe(profile, { rows: 12 }), bodyWeights)], { poses: 0 });
      render(scene, 1);
      dents.push(furthest(before, drawn(body)) / size);
    }
    expect(dents[0]).toBeGreaterThan(0.005);
    expect(dents[1]).toBeCloseTo(dents[0], 3);
  });
});

describe.each([
  ["attached to a bone", (cape, bone, body) => cape.attachToBone(bone, body)],
  ["parented to a bone's node", (cape, bone) => (cape.parent = bone.getTransformNode())],
])("a cape with no skin, %s", (_, hang) => {
  function caped(shape) {
    const made = mannequin();
    const chest = made.skeleton.bones.find(({ name }) => name === "chest");
    const toBone = chest.getAbsoluteInverseBindMatrix();
    const local = (point) => Vector3.TransformCoordinates(Vector3.FromArray(point), toBone).asArray();
    const cape = meshOf("cape", { ...shape, positions: mapPoints(shape.positions, local) }, made.scene);
    hang(cape, chest, made.body);
    clothOn(cape);
    return { ...made, cape, chest };
  }
  const flat = (length, gap) => {
    const { positions, indices } = curtain(11, 1);
    return { positions: mapPoints(positions, ([x, y]) => [0.4 * x, 1.42 + length * y, -gap]), indices };
  };

  test.each([
    [0.5, 0.12],
    [1, 0.12],
    [1, 0.2],
    [1.25, 0.3],
  ])("%d m long and %d m behind, hangs from its top edge, and straight down in a bow", (length, gap) => {
    const shape = flat(length, gap);
    const { scene, cape, chest } = caped(shape);
    render(scene, 60);
    expect(furthest(drawn(cape).slice(0, 33), shape.positions.slice(0, 33))).toBeLessThan(1e-3);
    expect(logged).toEqual([]);

    render(scene, 240, (frame) => frame <= 30 && chest.getTransformNode().rotate(Vector3.Right(), 1 / 30));
    const [top, hem] = [drawn(cape).slice(0, 33), drawn(cape).slice(-33)].map(centreOf);
    // Rigid, its hem would be cos(1) = 0.54 of its length below its top. It lies along the back, and then falls.
    expect((top[1] - hem[1]) / length).toBeGreaterThan(length < 0.6 ? 0.6 : 0.75);
  });
});

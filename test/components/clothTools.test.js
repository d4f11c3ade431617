// What the Inspector and other tools use of a running cloth.
import { MeshBuilder } from "@babylonjs/core/Meshes/meshBuilder.js";
import { ClothBehavior, ColliderBehavior, configureDrape, drapeBehaviorsOf } from "babylon-drape";
import { expectDrapeError } from "../support/errors.js";
import { apart, centreOf, greatest, minus, pointsOf, shifts, unit } from "../support/geometry.js";
import { drawn, makeScene, meshOf, render } from "../support/scene.js";
import { curtain, firstIndices, square } from "../support/shapes.js";

function clothOn(data, options, scene = makeScene()) {
  const [mesh, cloth] = [meshOf("sheet", data, scene), new ClothBehavior(options)];
  mesh.addBehavior(cloth);
  scene.render();
  return { scene, mesh, cloth };
}

test("a paused cloth stands still, and a step of t drops it g t² / 2", () => {
  const { scene, mesh, cloth } = clothOn(square(4, 1), { damping: 0, airDrag: 0 });
  cloth.paused = true;
  render(scene, 10);
  expect(centreOf(drawn(mesh))[1]).toBe(0);
  cloth.step(0.5);
  render(scene, 10);
  expect(centreOf(drawn(mesh))[1]).toBeCloseTo(-9.81 / 8, 2);
  expectDrapeError(() => cloth.step(-1), "INVALID_OPTION", "seconds");
});

test("a cloth settled on a ball reports contacts that point out of it", () => {
  const { scene, cloth } = clothOn(square(20, 0.8, 0.3), { friction: 1 });
  const ball = MeshBuilder.CreateSphere("ball", { diameter: 0.5 }, scene);
  ball.addBehavior(new ColliderBehavior());
  expect(ball.behaviors[0].inspect()).toEqual([{ kind: "sphere", center: [0, 0, 0], radius: 0.25 }]);
  cloth.settle(2);
  const { contacts, contactNormals, colliders } = cloth.inspect();
  expect(colliders).toEqual(ball.behaviors[0].inspect());
  expect(cloth.stats).toMatchObject({ particles: 400, contacts: contacts.length / 3 });
  expect(contacts.length).toBeGreaterThan(30);
  pointsOf(contacts).forEach((point, i) => {
    expect(Math.abs(apart(point, [0, 0, 0]) - 0.258)).toBeLessThan(0.002);
    expect(apart(unit(point), pointsOf(contactNormals)[i])).toBeLessThan(0.02);
  });
});

test("strain is that of the weight hanging below", () => {
  const fabric = { density: 1, stretchStiffness: 100 };
  const { cloth } = clothOn(curtain(21, 1), {
    fabric,
    pins: firstIndices(21),
    longRangeAttachments: false,
    substeps: 60,
  });
  cloth.settle(4);
  expect(cloth.inspect().strain[10] / (9.81 / 100)).toBeCloseTo(1, 1);
  expect(Array.from(cloth.limits().maxDistance.subarray(20, 22))).toEqual([0, Infinity]);
});

test("a new proxy takes over the cloth's shape", () => {
  const { scene, mesh, cloth } = clothOn(square(21, 1), { pins: firstIndices(21) });
  render(scene, 200);
  const before = drawn(mesh);
  cloth.proxy = 0.15;
  scene.render();
  expect(cloth.inspect().isProxy).toBe(true);
  expect(greatest(shifts(before, drawn(mesh)))).toBeLessThan(0.1);
  expect(centreOf(before)[1]).toBeLessThan(-0.4);
});

test("the scene lists its Behaviors, and each tells of its changes", () => {
  const { scene, mesh, cloth } = clothOn(square(3, 1));
  const heard = [];
  cloth.onChangedObservable.add((name) => heard.push(name));
  drapeBehaviorsOf(scene).onRemovedObservable.add((behavior) => heard.push(behavior));
  Object.assign(cloth, { fabric: "silk", enabled: false });
  expect(drapeBehaviorsOf(scene).all).toEqual([cloth]);
  mesh.removeBehavior(cloth);
  expect(heard).toEqual(["fabric", "enabled", cloth]);
  expect(drapeBehaviorsOf(scene).all).toEqual([]);
});

test("in centimetres, collider shapes are in the scene's units and options in metres", () => {
  const scene = makeScene();
  configureDrape(scene, { unitsPerMetre: 100 });
  const floor = { kind: "box", center: [0, -60, 0], halfExtents: [200, 10, 200] };
  const { mesh, cloth } = clothOn(square(5, 100), { colliders: [floor], thickness: 0.02 }, scene);
  render(scene, 120);
  expect(apart(minus(centreOf(drawn(mesh)), [0, -48, 0]), [0, 0, 0])).toBeLessThan(0.2);
  expect(cloth.inspect().colliders[0].halfExtents[1]).toBeCloseTo(10, 4);
});

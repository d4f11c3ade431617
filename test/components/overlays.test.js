// What the overlays hand to the GPU. Their pixels are checked in test/browser/inspector.test.js.
import { CreateSphere } from "@babylonjs/core/Meshes/Builders/sphereBuilder.js";
import {
  ClippingOverlay,
  ClothBehavior,
  ColliderBehavior,
  DrapeOverlay,
  findClippingAsync,
  ShrinkwrapBehavior,
} from "babylon-drape";
import { wasmBytesInUse } from "babylon-drape/kernel";
import { expectDrapeError } from "../support/errors.js";
import { apart, distanceToSegment, greatest, pointsOf, smallest } from "../support/geometry.js";
import { drawn, makeScene, meshOf, render } from "../support/scene.js";
import { curtain, square } from "../support/shapes.js";
import { limbAndSleeve } from "./clipping/support.js";

/** How far a corner is moved towards the eye, 5 m away, to show on its surface. A dot also has a radius of 33 mm. */
const LIFT = { lines: 0.016, dots: 0.06, heat: 0.003 };

const layersOf = (scene) => scene.getEngine()._virtualScenes;

/** The corners that the named sketch drew in the last frame, with their colours. */
function corners(scene, name) {
  const mesh = layersOf(scene)[0]?.getMeshByName(name);
  if (!mesh?.isVisible) return [];
  const colors = mesh.getVerticesData("color");
  return pointsOf(mesh.getVerticesData("position"))
    .slice(0, mesh.subMeshes[0].verticesCount)
    .map((place, i) => ({ place, color: Array.from(colors.slice(4 * i, 4 * i + 4)) }));
}

const isRed = ({ color: [r, g, b] }) => r > 3 * g && r > 3 * b;
const gapTo =
  (places) =>
  ({ place }) =>
    smallest(places.map((other) => apart(place, other)));

function hang(options, data = curtain(11, 1)) {
  const scene = makeScene();
  const [mesh, cloth] = [meshOf("Curtain", data, scene), new ClothBehavior(options)];
  mesh.addBehavior(cloth);
  return { scene, mesh, cloth, points: pointsOf(data.positions) };
}

test("pins are dotted, and follow their mesh", () => {
  const { scene, mesh, cloth } = hang({ pins: [0, 10] });
  new DrapeOverlay(cloth, { pins: true });
  mesh.position.y = 1;
  render(scene, 5);
  const dots = corners(scene, "dots"),
    pins = [
      [-0.5, 1, 0],
      [0.5, 1, 0],
    ];
  expect(greatest(dots.map(gapTo(pins)))).toBeLessThan(LIFT.dots);
  expect(new Set(dots.map(({ place }) => Math.sign(place[0])))).toEqual(new Set([-1, 1]));
});

test.each([
  [{ kind: "sphere", center: [2, 1, 0], radius: 0.4 }, (p) => apart(p, [2, 1, 0]) - 0.4],
  [
    { kind: "capsule", a: [2, 0, 0], b: [2.5, 1, 0], radius: 0.3 },
    (p) => distanceToSegment(p, [2, 0, 0], [2.5, 1, 0]) - 0.3,
  ],
  [{ kind: "plane", point: [0, -2, 0], normal: [0, 1, 0] }, ([, y]) => y + 2],
  [
    { kind: "box", center: [2, 0, 0], halfExtents: [0.5, 0.2, 0.1], rotation: [0, 0, Math.SQRT1_2, Math.SQRT1_2] },
    ([x, y, z]) => apart([x - 2, y, z].map(Math.abs), [0.2, 0.5, 0.1]),
  ],
])("the lines of %j lie on it", (shape, distance) => {
  const { scene, cloth } = hang({ pins: "top", colliders: [shape] });
  new DrapeOverlay(cloth, { colliders: true });
  render(scene, 1);
  const lines = corners(scene, "lines");
  expect(lines.length).toBeGreaterThanOrEqual(24);
  expect(greatest(lines.map(({ place }) => Math.abs(distance(place))))).toBeLessThan(2 * LIFT.lines);
});

test("a collider that no cloth uses is drawn too", () => {
  const scene = makeScene();
  const collider = new ColliderBehavior();
  CreateSphere("Ball", { diameter: 1 }, scene).addBehavior(collider).scaling.setAll(2);
  new DrapeOverlay(collider, { colliders: true });
  render(scene, 1);
  const radii = corners(scene, "lines").map(({ place }) => apart(place, [0, 0, 0]));
  expect([smallest(radii), greatest(radii)].map((radius) => Number(radius.toFixed(1)))).toEqual([1, 1]);
});

test("contacts are where the cloth lies on the floor, and the simulated mesh where it is drawn", () => {
  const floor = { kind: "plane", point: [0, 0, 0], normal: [0, 1, 0] };
  const { scene, mesh, cloth } = hang({ colliders: [floor] }, square(6, 1, 0.5));
  const overlay = new DrapeOverlay(cloth, { contacts: true });
  render(scene, 1);
  expect(corners(scene, "dots")).toEqual([]);
  render(scene, 90);
  expect(greatest(corners(scene, "dots").map(({ place }) => Math.abs(place[1])))).toBeLessThan(LIFT.dots);
  expect(corners(scene, "dots").length).toBeGreaterThan(0);
  Object.assign(overlay, { contacts: false, proxy: true });
  render(scene, 1);
  expect(corners(scene, "lines")).toHaveLength(6 * 50);
  expect(greatest(corners(scene, "lines").map(gapTo(pointsOf(drawn(mesh)))))).toBeLessThan(LIFT.lines);
});

test("a tether's ring has its radius", () => {
  const maxDistance = Array.from({ length: 121 }, (_, i) => (i === 60 ? 0.3 : Infinity));
  const { scene, cloth } = hang({ maxDistance, gravity: [0, 0, 0] });
  new DrapeOverlay(cloth, { tethers: true });
  render(scene, 1);
  const radii = corners(scene, "lines")
    .map(({ place }) => apart(place, [0, -0.5, 0]))
    .filter((radius) => radius > LIFT.lines);
  expect([smallest(radii), greatest(radii)].map((radius) => Number(radius.toFixed(2)))).toEqual([0.3, 0.3]);
});

test("strain is blue on slack cloth, and red where soft cloth hangs from its pins", () => {
  const { scene, cloth } = hang({
    pins: "top",
    gravity: [0, 0, 0],
    fabric: { stretchStiffness: 5 },
    longRangeAttachments: false,
  });
  new DrapeOverlay(cloth, { strain: true });
  render(scene, 2);
  expect(
    corners(scene, "heat")
      .filter(({ place }) => place[1] < -0.05)
      .every(({ color: [r, , b] }) => b > 3 * r),
  ).toBe(true);
  cloth.gravity = [0, -9.81, 0]; // 0.175 kg/m² × 9.81 m/s² × 1 m over 5 N/m is a strain of 34% at the top, and none at the hem
  render(scene, 150);
  const heat = corners(scene, "heat"),
    hem = smallest(heat.map(({ place }) => place[1]));
  expect(heat.filter(({ place }) => place[1] < -0.05 && place[1] > -0.3).every(isRed)).toBe(true);
  expect(heat.filter(({ place }) => place[1] < hem + 0.05).some(isRed)).toBe(false);
});

test("the rays that pass beside a target are red", async () => {
  const scene = makeScene();
  const [sheet, target] = [meshOf("Sheet", curtain(11, 1), scene), meshOf("Target", curtain(2, 2), scene)];
  target.position.set(1.05, 0.5, 0.1); // it covers x > 0.05
  const wrap = new ShrinkwrapBehavior({ target, method: "project", direction: [0, 0, 1], snap: "onSurface" });
  sheet.addBehavior(wrap);
  await wrap.whenReadyAsync();
  new DrapeOverlay(wrap, { misses: true });
  render(scene, 1);
  const heat = corners(scene, "heat");
  expect(heat).toHaveLength(3 * 200);
  for (const corner of heat) expect(isRed(corner)).toBe(corner.place[0] < 0.05);
});

test("clipping is drawn on the tight waist alone, redder as the scale is lowered", async () => {
  const { scene, body, sleeve } = limbAndSleeve(makeScene({ rightHanded: true }));
  const overlay = new ClippingOverlay(scene, (await findClippingAsync([body, sleeve])).regions);
  const shown = () => (render(scene, 1), corners(scene, "clipping").filter(({ color }) => color[3] > 0));
  // The sleeve is inside the limb where cos²(5π y) > 2/3, which is within 39 mm of the middle.
  expect(greatest(shown().map(({ place }) => Math.abs(place[1])))).toBeLessThan(0.039 + LIFT.heat);
  expect(shown().some(isRed)).toBe(false);
  overlay.hottest = 0.004;
  expect(shown().some(isRed)).toBe(true);
  expect(body.isVerticesDataPresent("color")).toBe(false);
});

test("an overlay adds nothing to the scene, rests with its Behavior, and frees all that it took", () => {
  const { scene, mesh, cloth } = hang({ pins: "top" });
  render(scene, 2); // the cloth takes the last of its memory in its first step
  const state = () => [scene.meshes.length, scene.materials.length, scene.geometries.length];
  const [before, bytes] = [state(), wasmBytesInUse()];
  const overlay = new DrapeOverlay(cloth, { pins: true, strain: true, proxy: true });
  render(scene, 1);
  expect(state()).toEqual(before);
  overlay.dispose();
  overlay.dispose();
  expect([wasmBytesInUse(), layersOf(scene).length]).toEqual([bytes, 0]);

  new DrapeOverlay(cloth, { pins: true, strain: true });
  mesh.removeBehavior(cloth);
  render(scene, 1);
  expect(corners(scene, "dots")).toEqual([]);
  mesh.addBehavior(cloth);
  render(scene, 1);
  expect(corners(scene, "dots").length).toBeGreaterThan(0);
  const engine = scene.getEngine();
  scene.dispose();
  expect(engine._virtualScenes).toHaveLength(0);
});

test("bad arguments are refused in words", () => {
  const { scene, mesh, cloth } = hang();
  expectDrapeError(() => new DrapeOverlay(mesh), "INVALID_ARGUMENT", "Behavior");
  expectDrapeError(() => new DrapeOverlay(new ClothBehavior()), "INVALID_STATE", "no mesh");
  expectDrapeError(() => new DrapeOverlay(cloth, { pin: true }), "INVALID_OPTION", '"pin"', "pins");
  expectDrapeError(() => (new DrapeOverlay(cloth).strain = 1), "INVALID_OPTION", "true or false");
  expectDrapeError(() => new ClippingOverlay(scene, { regions: [] }), "INVALID_ARGUMENT", "report's regions");
  expect(layersOf(scene)).toHaveLength(0);
});

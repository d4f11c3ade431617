import { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import { findClippingAsync, fixClippingAsync, guessLayerOrder } from "babylon-drape";
import { ball, grid, joined } from "../../support/shapes.js";
import {
  addMesh,
  ARM,
  CLEARANCE,
  crossings,
  flipped,
  largestMove,
  lathe,
  limbAndSleeve,
  localPointsOf,
  moves,
  radiusOf,
  sceneForTubes,
  tube,
  waisted,
  waistOf,
} from "./support.js";

const tight = () => tube(waisted(0.11, 0.095), 0.2, -0.2, 31, 37);

async function fixOn(inner, outer, options) {
  const scene = sceneForTubes(),
    body = addMesh(scene, "Inner", inner),
    garment = addMesh(scene, "Outer", outer);
  const before = crossings(body, garment);
  return { body, garment, before, report: await fixClippingAsync([body, garment], options) };
}

test("a limb 5 mm too wide sinks by that and the clearance, and no further", async () => {
  const { body, garment, before, report } = await fixOn(tube(ARM, 0.4, -0.4, 81), tight());
  expect(before).toBeGreaterThan(0);
  expect(crossings(body, garment)).toBe(0);
  // The sleeve's flat faces lie up to 0.4 mm within its radius.
  expect(waistOf(body)).toBeLessThan(0.095 - 0.9 * CLEARANCE);
  expect(largestMove(body)).toBeLessThan(0.005 + CLEARANCE + 0.001);
  expect(largestMove(body, ([, y]) => Math.abs(y) > 0.1)).toBe(0);
  expect(garment.morphTargetManager).toBeNull();
  expect(report.remaining).toEqual([]);
});

test("the dent keeps the seam closed, and has no step", async () => {
  const { body } = await fixOn(tube(ARM, 0.4, -0.4, 81), tight());
  const points = localPointsOf(body),
    moved = moves(body);
  for (let row = 0; row < 81; row++)
    for (let k = 0; k < 3; k++) expect(points[49 * row][k]).toBeCloseTo(points[49 * row + 48][k], 7);
  // The sleeve's own steepest slope is 0.015 × 5π, over rows 10 mm apart.
  for (let vertex = 49; vertex < moved.length; vertex++)
    expect(Math.abs(moved[vertex] - moved[vertex - 49])).toBeLessThan(0.003);
});

test("a search alone reports the band's meshes, size, depth and pose, and changes nothing", async () => {
  const { body, sleeve } = limbAndSleeve();
  const report = await findClippingAsync([body, sleeve]);
  expect(report.regions).toHaveLength(1);
  const [{ mesh, against, depth, area, worstPose }] = report.regions;
  expect([mesh, against]).toEqual([body, [sleeve]]);
  expect(Math.abs(depth - 0.005)).toBeLessThan(0.0006);
  // The sleeve is within half the clearance of the skin for |y| < 0.046; a row more or less is 0.01 on each side.
  expect(Math.abs(area / (2 * Math.PI * ARM) - 0.092)).toBeLessThan(0.021);
  expect(worstPose.description).toBe("the rest pose");
  expect(String(report)).toMatch(/"Body" against "Sleeve"/);
  expect([body.morphTargetManager, body.behaviors]).toEqual([null, []]);

  await fixClippingAsync([body, sleeve]);
  expect((await findClippingAsync([body, sleeve])).regions).toEqual([]);
});

test("a layer that is only too near is moved to the clearance, and one that is clear is left alone", async () => {
  const near = await fixOn(tube(ARM, 0.4, -0.4), tube(0.102, 0.2, -0.2), { clearance: 0.01 });
  expect(near.report.regions[0].depth).toBeCloseTo(-0.002, 3);
  expect(waistOf(near.body)).toBeCloseTo(0.092, 3);
  const clear = await fixOn(tube(ARM, 0.4, -0.4), tube(0.105, 0.2, -0.2));
  expect([clear.report.regions, clear.body.morphTargetManager]).toEqual([[], null]);
});

/** Too tight only between y = 0.025 and 0.125, where a limb with rows 0.15 apart has no vertex. */
const pinched = tube((y) => waisted(0.11, 0.095)(2 * y - 0.15), 0.175, -0.025, 31);

test.each([
  ["a garment's vertices dip through a coarse inner face", tube(ARM, 0.45, -0.45, 7, 25), pinched],
  ["a coarse garment's faces cut through a fine limb", tube(ARM, 0.4, -0.4, 81), tube(0.104, 0.2, -0.2, 3, 9)],
])("it is caught when %s", async (_, inner, outer) => {
  const { body, garment, before } = await fixOn(inner, outer);
  expect(before).toBeGreaterThan(0);
  expect(crossings(body, garment)).toBe(0);
});

const scrambled = ({ positions, indices }) => ({
  positions,
  indices: indices.map((index, i) => (i % 15 === 1 ? indices[i + 1] : i % 15 === 2 ? indices[i - 1] : index)),
});
const lined = lathe(
  (v) =>
    v <= 0.5
      ? [waisted(0.115, 0.1)(0.2 - 0.8 * v), 0.2 - 0.8 * v]
      : [waisted(0.11, 0.095)(0.8 * v - 0.6), 0.8 * v - 0.6],
  61,
  37,
);

test.each([
  ["inside out", flipped(tight())],
  ["wound both ways", scrambled(tight())],
  ["double-walled", lined],
  [
    "in two pieces, one inside out",
    joined(tube(waisted(0.11, 0.095), 0.2, 0.001, 16, 37), flipped(tube(waisted(0.11, 0.095), -0.001, -0.2, 16, 37))),
  ],
])("a garment that is %s is cleared like any other", async (_, outer) => {
  const { body, garment, before } = await fixOn(tube(ARM, 0.4, -0.4, 81), outer);
  expect(before).toBeGreaterThan(0);
  expect(crossings(body, garment)).toBe(0);
  expect(largestMove(body)).toBeLessThan(0.005 + CLEARANCE + 0.001);
});

test("both walls of a lined garment move in together under a tighter one", async () => {
  const { body, garment } = await fixOn(lined, tube(waisted(0.13, 0.097), 0.15, -0.15, 31));
  expect(crossings(body, garment)).toBe(0);
  const points = localPointsOf(body);
  expect(radiusOf(points[15 * 37]) - radiusOf(points[45 * 37])).toBeCloseTo(0.005, 3);
});

test("a band that lies wholly under the skin comes to light, and the skin well past it stays", async () => {
  const { body, garment } = await fixOn(tube(ARM, 0.4, -0.4, 81), tube(0.085, 0.1, -0.1, 11));
  expect(crossings(body, garment)).toBe(0);
  expect(waistOf(body)).toBeLessThan(0.085);
  expect(largestMove(body, ([, y]) => Math.abs(y) > 0.115)).toBe(0);
});

test("where a dent would show, the garment gives way instead, unless only the inner layer may move", async () => {
  const [limb, band] = [tube(ARM, 0.3, -0.3, 4, 25), tube(0.096, 0.11, -0.11, 12, 25)];
  const [both, inner] = [await fixOn(limb, band), await fixOn(limb, band, { move: "inner" })];
  expect(crossings(both.body, both.garment)).toBe(0);
  expect(Math.min(...localPointsOf(both.garment).map(radiusOf))).toBeGreaterThan(
    Math.min(...localPointsOf(both.body).map(radiusOf)),
  );
  // Its rows at y = ±0.1 are covered, but 20 cm of bare limb hang from each.
  expect(largestMove(both.body)).toBeLessThan(CLEARANCE);
  expect(largestMove(both.garment)).toBeLessThan(2 * (0.004 + CLEARANCE));
  expect(inner.garment.morphTargetManager).toBeNull();
});

test("a collar folded out over a jacket is not clipping", async () => {
  const knots = [
    [0.125, 0.16],
    [0.125, 0.19],
    [0.122, 0.215],
    [0.111, 0.225],
    [0.1, 0.215],
    [0.1, 0.18],
    [0.1, 0.14],
    [0.1, 0.1],
    [0.1, 0],
    [0.1, -0.2],
  ];
  const stand = lathe((v) => knots[Math.round(9 * v)], 10);
  const flap = tube((y) => 0.125 - 0.4 * Math.max(0, y - 0.2), 0.23, 0.15, 9);
  for (const shirt of [stand, joined(tube(ARM, 0.23, -0.2), flap)]) {
    const { body, before, report } = await fixOn(shirt, tube(0.112, 0.2, -0.1));
    expect([before, report.regions, body.morphTargetManager]).toEqual([0, [], null]);
  }
});

test.each([
  ["against", 0.141],
  ["pressed into", 0.136],
])("a bare arm %s the torso is not clipping", async (_, x) => {
  const { body, report } = await fixOn(
    joined(tube(ARM, 0.4, -0.4), tube(0.03, 0.3, -0.3, 31, 17, x)),
    tube(0.11, 0.2, -0.2),
  );
  expect([report.regions, body.morphTargetManager]).toEqual([[], null]);
});

test("a shirt stays where it is in the opening of a jacket", async () => {
  const open = grid(37, 21, (u, v) => [
    0.097 * Math.sin(0.6 + 5.08 * u),
    0.2 - 0.4 * v,
    0.097 * Math.cos(0.6 + 5.08 * u),
  ]);
  const { body, garment } = await fixOn(tube(ARM, 0.4, -0.4), open);
  expect(crossings(body, garment)).toBe(0);
  expect(largestMove(body, ([x, , z]) => Math.abs(Math.atan2(x, z)) < 0.4)).toBe(0);
});

test('with move: "outer" the garment is let out instead', async () => {
  const { body, garment, report } = await fixOn(tube(ARM, 0.4, -0.4, 81), tight(), { move: "outer" });
  expect(body.morphTargetManager).toBeNull();
  expect(crossings(body, garment)).toBe(0);
  expect(Math.abs(waistOf(garment) - ARM - CLEARANCE)).toBeLessThan(0.001);
  expect(report.regions[0].mesh).toBe(garment);
});

test("a mirrored figure in centimetres, far from the origin, gets the same fix", async () => {
  const scene = sceneForTubes(),
    root = new TransformNode("Root", scene);
  const inCentimetres = ({ positions, indices }) => ({ positions: positions.map((value) => 100 * value), indices });
  const layers = [tube(ARM, 0.4, -0.4, 81), tight()].map((shape, i) =>
    Object.assign(addMesh(scene, `Layer ${i}`, inCentimetres(shape)), { parent: root }),
  );
  root.scaling.set(-0.01, 0.01, 0.01);
  root.position.x = 5000;
  await fixClippingAsync(layers);
  expect(crossings(...layers)).toBe(0);
  expect(Math.abs(largestMove(layers[0]) / 100 - 0.005 - CLEARANCE)).toBeLessThan(0.001);
});

test("a body in two meshes stays joined where they meet", async () => {
  const scene = sceneForTubes(),
    sleeve = addMesh(scene, "Sleeve", tight());
  const [upper, lower] = [tube(ARM, 0.4, 0), tube(ARM, 0, -0.4)].map((shape, i) => addMesh(scene, `Half ${i}`, shape));
  await fixClippingAsync([[upper, lower], sleeve]);
  expect(crossings(upper, sleeve) + crossings(lower, sleeve)).toBe(0);
  expect(localPointsOf(upper).slice(-49)).toEqual(localPointsOf(lower).slice(0, 49));
});

test("guessLayerOrder sorts nested tubes, though each pokes through the next", () => {
  const scene = sceneForTubes();
  const layers = [tube(ARM, 0.4, -0.4), tight(), tube(waisted(0.125, 0.092), 0.25, -0.25)].map((shape, i) =>
    addMesh(scene, `Layer ${i}`, shape),
  );
  for (const order of [
    [2, 1, 0],
    [1, 2, 0],
    [0, 2, 1],
  ]) {
    expect(guessLayerOrder(order.map((i) => layers[i])).map(({ name }) => name)).toEqual([
      "Layer 0",
      "Layer 1",
      "Layer 2",
    ]);
  }
});

test("the parent of a mesh's primitives gets one Behavior for all of them", async () => {
  const scene = sceneForTubes(),
    sleeve = addMesh(scene, "Sleeve", tight()),
    parent = new TransformNode("Body", scene);
  const parts = [tube(ARM, 0.4, 0), tube(ARM, 0, -0.4)].map((shape, i) =>
    Object.assign(addMesh(scene, `Part ${i}`, shape), { parent }),
  );
  await fixClippingAsync([parent, sleeve]);
  expect(parts.map((part) => crossings(part, sleeve))).toEqual([0, 0]);
  parent.removeBehavior(parent.getBehaviorByName("ClippingFix"));
  expect(parts.map((part) => part.morphTargetManager)).toEqual([null, null]);
});

test("guessLayerOrder puts a whole body first, though one garment lies under its skin", () => {
  const scene = sceneForTubes(),
    body = addMesh(scene, "Body", ball(0.2));
  const [sunk, loose] = [0.19, 0.21].map((radius) =>
    addMesh(
      scene,
      `Cap ${radius}`,
      lathe((v) => [radius * Math.sin(v), radius * Math.cos(v)], 13),
    ),
  );
  expect(guessLayerOrder([loose, sunk, body]).map(({ name }) => name)).toEqual(["Body", "Cap 0.19", "Cap 0.21"]);
});

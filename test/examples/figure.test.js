import { FreeCamera } from "@babylonjs/core/Cameras/freeCamera.js";
import { NullEngine } from "@babylonjs/core/Engines/nullEngine.js";
import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { Scene } from "@babylonjs/core/scene.js";
import { MeshBVH } from "babylon-drape/kernel";
import { createFigure } from "../../examples/figure/figure.js";
import { posedPoints } from "../../examples/viewer/posed.js";

const FRAME = 0.016;
let scene, figure;

beforeAll(() => {
  scene = new Scene(new NullEngine());
  scene.useConstantAnimationDeltaTime = true;
  new FreeCamera("Camera", Vector3.Zero(), scene);
  figure = createFigure(scene);
});
afterAll(() => scene.getEngine().dispose());

/** What `measure` gives after each of the next frames. */
const record = (frames, measure = () => {}) => Array.from({ length: frames }, () => (scene.render(), measure()));
const jointPosition = (name) => scene.getTransformNodeByName(name).computeWorldMatrix(true).getTranslation();
const restData = (mesh) => ({
  positions: Float32Array.from(mesh.getVerticesData("position")),
  indices: mesh.getIndices(),
});

function fadeTo(clip) {
  figure.performer.play(clip);
  record(45);
}

test("the body is one closed surface without handles", () => {
  const indices = figure.body.getIndices(),
    edges = new Set();
  indices.forEach((from, i) => edges.add(`${from} ${indices[i % 3 === 2 ? i - 2 : i + 1]}`));
  expect(edges.size).toBe(indices.length); // no edge is walked twice in one direction
  expect([...edges].filter((edge) => !edges.has(edge.split(" ").reverse().join(" ")))).toEqual([]);
  expect(figure.body.getTotalVertices() - edges.size / 2 + indices.length / 3).toBe(2); // Euler's formula for a sphere
});

test("the bodice and straps lie 5 to 8 mm off the skin", () => {
  const bvh = new MeshBVH(restData(figure.body)),
    { positions } = restData(figure.dress);
  const gaps = bvh.closestPoints(positions).distances.filter((_, i) => positions[3 * i + 1] > 1.08);
  bvh.dispose();
  expect(gaps.length).toBeGreaterThan(400);
  expect(Math.min(...gaps)).toBeGreaterThan(0.005);
  expect(Math.max(...gaps)).toBeLessThan(0.0085); // the body's flat facets lie up to 0.5 mm under its true surface
});

test.each([
  ["stand", 0],
  ["walk", 0],
  ["dance", 0],
  ["run", 0.15],
])("in %s her soles meet the floor", (clip, leap) => {
  fadeTo(clip);
  const soles = Array.from({ length: 45 }, () => {
    record(clip === "dance" ? 10 : 2);
    return Math.min(...posedPoints(figure.shoes).map((point) => point.y));
  });
  expect(Math.abs(Math.min(...soles))).toBeLessThan(0.01);
  expect(Math.max(...soles)).toBeLessThan(leap + 0.01);
});

test.each([
  ["walk", 1.2],
  ["run", 3],
])("in %s she travels at %d m/s and her planted foot does not slide", (clip, speed) => {
  figure.performer.pathRadius = Infinity;
  fadeTo(clip);
  const from = figure.root.position.clone(),
    toes = record(100, () => jointPosition("toes_r"));
  expect(Vector3.Distance(from, figure.root.position) / (100 * FRAME)).toBeCloseTo(speed, 2);

  const planted = toes
    .slice(1)
    .flatMap((at, i) => (Math.max(at.y, toes[i].y) < 0.017 ? [Vector3.Distance(at, toes[i]) / FRAME] : []));
  expect(planted.length).toBeGreaterThan(15);
  expect(planted.reduce((sum, slip) => sum + slip) / planted.length).toBeLessThan(0.05 * speed);
});

test("a dance turns her round twice", () => {
  fadeTo("dance");
  const before = figure.root.rotation.y;
  record(Math.round(figure.clips.dance.getLength() / FRAME));
  expect((figure.root.rotation.y - before) / (2 * Math.PI)).toBeCloseTo(2, 1);
});

test("changing clips never makes a hand jump, even in the middle of a fade", () => {
  fadeTo("stand");
  const hand = () => jointPosition("hand_r").subtract(figure.root.position),
    path = [hand()];
  for (const [clip, frames] of [
    ["dance", 20],
    ["run", 10],
    ["walk", 15],
    ["dance", 50],
    ["stand", 50],
  ]) {
    figure.performer.play(clip);
    path.push(...record(frames, hand));
  }
  // The clips hold that hand up to 0.4 m apart, and a running arm swings it 0.05 m a frame.
  expect(Math.max(...path.slice(1).map((at, i) => Vector3.Distance(at, path[i])))).toBeLessThan(0.06);
});

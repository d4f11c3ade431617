// Garments with no options, on the gallery's generated figure. avatars.test.js has the real models.
import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { ClothBehavior } from "babylon-drape";
import { MeshBVH, solidify } from "babylon-drape/kernel";
import { createFigure } from "../../examples/figure/figure.js";
import {
  apart,
  average,
  edgesOf,
  greatest,
  lengthRatios,
  mapPoints,
  minus,
  pointOf,
  pointsOf,
  shifts,
} from "../support/geometry.js";
import { drawn, drawnMesh, makeScene, meshOf, render, renderFor, twinOf } from "../support/scene.js";
import { ball, grid, joined } from "../support/shapes.js";

/** How many of a mesh's edges pass through another mesh. MeshBVH is checked against brute force elsewhere. */
function crossings(mesh, other, firstVertex = 0) {
  const [{ positions }, tree] = [drawnMesh(mesh), new MeshBVH(drawnMesh(other))];
  const edges = edgesOf(drawnMesh(mesh)).filter(([a]) => a >= firstVertex);
  const vectors = edges.map(([a, b]) => minus(pointOf(positions, b), pointOf(positions, a)));
  const { distances } = tree.raycasts(
    Float32Array.from(edges.flatMap(([a]) => pointOf(positions, a))),
    Float32Array.from(vectors.flat()),
  );
  tree.dispose();
  return vectors.filter((vector, i) => distances[i] < Math.hypot(...vector)).length;
}

function dressedFigure(options) {
  const scene = makeScene();
  const figure = createFigure(scene);
  const [skinned, rest] = [twinOf(figure.dress), drawnMesh(figure.dress)];
  const cloth = new ClothBehavior(options);
  figure.dress.addBehavior(cloth);
  const strays = (where = () => true) =>
    shifts(drawn(figure.dress), drawn(skinned)).filter((_, i) => where(pointOf(rest.positions, i)));
  return { ...figure, scene, skinned, rest, cloth, strays };
}

function undressedFigure() {
  const scene = makeScene();
  const figure = createFigure(scene);
  figure.dress.dispose();
  return { ...figure, scene };
}

/** A mesh that follows one bone of the figure. */
function skinnedTo(name, data, { skeleton, root, scene }) {
  const mesh = Object.assign(meshOf(name, data, scene), { skeleton, parent: root });
  const joint = skeleton.getBoneIndexByName("pelvis");
  mesh.setVerticesData(
    "matricesIndices",
    pointsOf(data.positions).flatMap(() => [joint, 0, 0, 0]),
  );
  mesh.setVerticesData(
    "matricesWeights",
    pointsOf(data.positions).flatMap(() => [1, 0, 0, 0]),
  );
  return mesh;
}

const skirt = (top, flare, length = 0.45) =>
  grid(41, 16, (u, v) => [
    (top + flare * v) * Math.sin(2 * Math.PI * u),
    0.98 - length * v,
    (0.8 * top + flare * v) * Math.cos(2 * Math.PI * u),
  ]);

const isBodice = ([, y]) => y > 1.08;
const isHem = ([, y]) => y < 0.65;

test("a running figure's bodice follows the skinning, and her skirt swings outside her legs, then settles", () => {
  const { scene, performer, clips, dress, skinned, body, strays } = dressedFigure();
  performer.play("run");
  render(scene, 60);
  const counts = [];
  for (let sample = 0; sample < 6; sample++) {
    render(scene, 7);
    expect(greatest(strays(isBodice))).toBeLessThan(1e-4);
    expect(average(strays(isHem))).toBeGreaterThan(0.03);
    counts.push([crossings(dress, body), crossings(skinned, body)]);
  }
  expect(average(counts.map(([cloth]) => cloth))).toBeLessThanOrEqual(average(counts.map(([, skin]) => skin)));
  performer.play("stand");
  render(scene, 60);
  clips.stand.pause();
  render(scene, 200);
  const before = drawn(dress);
  scene.render();
  expect(average(shifts(before, drawn(dress))) / 0.016).toBeLessThan(0.002);
});

test("a walk gives the same hem at 30, 60 and 144 frames a second, and with uneven frames", () => {
  const pathAt = (frames) => {
    const { scene, clips, dress, rest } = dressedFigure();
    clips.walk.weight = 1;
    clips.walk.start(true);
    scene.render();
    return Array.from({ length: 12 }, () => {
      for (const milliseconds of frames) renderFor(scene, milliseconds);
      return pointsOf(drawn(dress))
        .filter((_, i) => isHem(pointOf(rest.positions, i)))
        .flat();
    }).flat();
  };
  const sixth = (count) => Array(count).fill(1000 / 6 / count);
  const at60 = pathAt(sixth(10));
  // The dress is 0.9 m long.
  for (const frames of [sixth(5), sixth(24), [8, 40, 12, 25, 5, 33, 17, 1000 / 6 - 140]])
    expect(average(shifts(at60, pathAt(frames)))).toBeLessThan(0.05 * 0.9);
});

test.each([
  ["dashes at 10 m/s and stops dead", (frame) => 0.16 * Math.min(frame, 40)],
  ["jumps 100 m", (frame) => (frame > 40 ? 100 : 0)],
])("a wearer who %s leaves nothing stretched or caught a second later", (_, placeAt) => {
  const { scene, root, dress, body, rest } = dressedFigure();
  scene.onAfterAnimationsObservable.add(() => (root.position.z = placeAt(scene.getFrameId())));
  render(scene, 104);
  expect(root.position.z).toBeGreaterThan(6);
  expect(greatest(lengthRatios(rest, drawn(dress)).filter(Number.isFinite))).toBeLessThan(1.1);
  expect(crossings(dress, body)).toBe(0);
});

test("explicit distances, pins and colliders override the automatic ones", () => {
  const { scene, performer, cloth, strays, dress, body, skeleton } = dressedFigure({ maxDistance: 0.02 });
  performer.play("run");
  render(scene, 50);
  expect(greatest(strays())).toBeCloseTo(0.02, 2);
  expect(greatest(strays(isBodice))).toBeLessThan(1e-4);

  Object.assign(cloth, { maxDistance: "auto", pins: "top" });
  render(scene, 30);
  expect(greatest(strays(isBodice))).toBeGreaterThan(0.005);

  const crossingsWith = (colliders) => {
    Object.assign(cloth, { pins: "auto", colliders }).reset();
    return average([30, 5, 5, 5, 5].map((frames) => (render(scene, frames), crossings(dress, body))));
  };
  const [none, capsules, mesh] = [[], [skeleton], [body]].map(crossingsWith);
  expect(capsules).toBeLessThan(none);
  expect(mesh).toBeLessThan(none / 4);
});

test("a clone of the garment on the same figure changes nothing", () => {
  const [alone, cloned] = [false, true].map((withClone) => {
    const scene = makeScene();
    const { dress } = createFigure(scene);
    if (withClone) dress.clone("spare");
    dress.addBehavior(new ClothBehavior());
    render(scene, 20);
    return drawn(dress);
  });
  expect(cloned).toEqual(alone);
});

test("a cape hung from a bone is held by its top, and trails behind a runner", () => {
  const { scene, skeleton, body, performer } = undressedFigure();
  const cape = meshOf(
    "cape",
    grid(7, 8, (u, v) => [(u - 0.5) * (0.3 + 0.3 * v), 1.4 - 0.8 * v, -0.13 - 0.1 * v]),
    scene,
  );
  const chest = skeleton.bones[skeleton.getBoneIndexByName("chest")];
  skeleton.prepare(true);
  cape.position = Vector3.Zero().subtract(chest.getAbsolutePosition(body));
  cape.attachToBone(chest, body);
  const rigid = twinOf(cape);
  rigid.attachToBone(chest, body);
  cape.addBehavior(new ClothBehavior());
  performer.play("run");
  render(scene, 120);
  const strays = shifts(drawn(cape), drawn(rigid));
  expect(greatest(strays.slice(0, 7))).toBeLessThan(1e-4);
  expect(average(strays.slice(-7))).toBeGreaterThan(0.1);
  expect(crossings(cape, body)).toBe(0);
});

test("a skirt lies over an underskirt that is cloth too, whichever came first", () => {
  const figure = undressedFigure(),
    { scene } = figure;
  const [outer, inner] = [
    skinnedTo("skirt", skirt(0.2, 0.14), figure),
    skinnedTo("underskirt", skirt(0.185, 0.12, 0.5), figure),
  ];
  const meanCrossings = (colliders) => {
    const behaviors = [new ClothBehavior({ fabric: "silk", colliders }), new ClothBehavior({ fabric: "canvas" })];
    [outer, inner].forEach((mesh, i) => mesh.addBehavior(behaviors[i]));
    figure.performer.play("walk");
    const mean = average([60, 9, 9, 9, 9, 9].map((frames) => (render(scene, frames), crossings(outer, inner))));
    [outer, inner].forEach((mesh, i) => mesh.removeBehavior(behaviors[i]));
    return mean;
  };
  expect(meanCrossings("auto")).toBeLessThan(meanCrossings([figure.body]) / 4);
});

test("a thick skirt keeps its thickness, and its button and lining stay on", () => {
  const figure = undressedFigure(),
    { scene } = figure;
  const sheet = skirt(0.2, 0.14);
  const tree = new MeshBVH(solidify(sheet, { thickness: 0.005 }));
  const thick = { positions: solidify(sheet, { thickness: 0.005 }).positions, indices: tree.triangles };
  tree.dispose();
  const place = 41 * 12 + 5;
  const button = ball(
    0.008,
    pointOf(
      mapPoints(sheet.positions, ([x, y, z]) => [1.03 * x, y, 1.03 * z]),
      place,
    ),
    4,
  );
  const whole = joined(thick, button, skirt(0.19, 0.14));
  const mesh = skinnedTo("skirt", whole, figure);
  const skinned = twinOf(mesh);
  mesh.addBehavior(new ClothBehavior({ animDrive: 0 }));
  figure.performer.play("walk");
  render(scene, 90);
  const now = drawn(mesh);
  const anchor = pointsOf(whole.positions).findIndex((p) => apart(p, pointOf(sheet.positions, place)) < 0.006);
  expect(shifts(now, drawn(skinned))[anchor]).toBeGreaterThan(0.03);
  pointsOf(whole.positions).forEach((p, i) => {
    const atRest = apart(p, pointOf(whole.positions, anchor));
    if (atRest < 0.02) expect(Math.abs(apart(pointOf(now, i), pointOf(now, anchor)) - atRest)).toBeLessThan(0.004);
  });
  const buttonOf = (positions) =>
    positions.slice(thick.positions.length, thick.positions.length + button.positions.length);
  const spans = (positions) => pointsOf(positions).map((p) => apart(p, pointOf(positions, 0)));
  for (let sample = 0; sample < 10; sample++) {
    render(scene, 7);
    spans(buttonOf(drawn(mesh))).forEach((span, i) =>
      expect(Math.abs(span - spans(button.positions)[i])).toBeLessThan(0.002),
    );
  }
});

/** A skirt with a finer piece round it, `gap` away, between two shares of its length. */
function skirtWithRider(gap, from, to, options) {
  const figure = undressedFigure();
  const rider = grid(101, 12, (u, share) => {
    const v = from + (to - from) * share,
      out = gap + 0.14 * v;
    return [(0.2 + out) * Math.sin(2 * Math.PI * u), 0.98 - 0.45 * v, (0.16 + out) * Math.cos(2 * Math.PI * u)];
  });
  const rest = joined(skirt(0.2, 0.14), rider);
  const mesh = skinnedTo("skirt", rest, figure);
  const [skinned, cloth] = [twinOf(mesh), new ClothBehavior(options)];
  mesh.addBehavior(cloth);
  return { ...figure, rest, mesh, skinned, cloth };
}

test("an overskirt that rides on a proxy is not stretched by the folds under it", () => {
  const { scene, rest, mesh, skinned, cloth } = skirtWithRider(0.008, 0, 0.7, { animDrive: 0 });
  render(scene, 120);
  expect(cloth.stats.particles).toBeLessThanOrEqual(41 * 16);
  expect(greatest(shifts(drawn(mesh), drawn(skinned)))).toBeGreaterThan(0.03);
  expect(greatest(lengthRatios(rest, drawn(mesh)).filter(Number.isFinite))).toBeLessThan(1.1);
});

test("a ruffle that hangs below a proxy's hem is kept off a walker's shins", () => {
  const { scene, performer, body, mesh, cloth } = skirtWithRider(0.003, 0.95, 1.3);
  performer.play("walk");
  render(scene, 60);
  expect(cloth.stats.particles).toBeLessThan(41 * 20);
  expect(Array.from({ length: 12 }, () => (render(scene, 5), crossings(mesh, body, 41 * 16)))).toEqual(
    Array(12).fill(0),
  );
});

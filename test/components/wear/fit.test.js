import { Quaternion } from "@babylonjs/core/Maths/math.vector.js";
import { MorphTarget } from "@babylonjs/core/Morph/morphTarget.js";
import { MorphTargetManager } from "@babylonjs/core/Morph/morphTargetManager.js";
import { wearAsync } from "babylon-drape";
import { skin } from "../../../examples/figure/weights.js";
import { meshState } from "../../robustness/state.js";
import { isLong } from "../../support/long.js";
import {
  apart,
  dot,
  edgesOf,
  furthest,
  greatest,
  lengthRatios,
  mapPoints,
  normalOf,
  pointOf,
  pointsOf,
  shifts,
  smallest,
  trianglesOf,
} from "../../support/geometry.js";
import { drawn, drawnMesh, makeScene, meshOf } from "../../support/scene.js";
import { joined } from "../../support/shapes.js";
import { lathe, lump, rigidOn, sleeve } from "../../support/tailoring.js";
import { heightsOver, median, person, reachOf, shareOf, tailor, unrigged } from "./support.js";

const BUILDS = {
  "stout, in a T": { spread: Math.PI / 2, fat: 0.035, scaling: [1.1, 0.9, 1.1], heading: 2, at: [40, 1, -7] },
  "a thin giant, arms low": { spread: 0.45, fat: -0.012, scaling: [1.7, 2, 1.7], heading: -1 },
  "a child": { spread: 1.1, scaling: [0.7, 0.55, 0.7], heading: Math.PI },
};
const SOURCES = {
  "its own body": (clothes, name) => [clothes[name], { from: clothes.body }],
  "its own skeleton": (clothes, name) => [clothes[name], {}],
  "a body with no rig": (clothes, name) => [unrigged(clothes[name]), { from: unrigged(clothes.body) }],
  "its shape, in centimetres": (clothes, name) => [unrigged(clothes[name], 100), {}],
};
/** Each garment, and the limb that it ends on. */
const ENDS = { dress: ["thigh_r", "foot_r"], leggings: ["thigh_r", "foot_r"], jacket: ["upperArm_r", "hand_r"] };

// Each build meets each source once, and the garments, the units and the handedness go round.
const CASES = Object.keys(BUILDS).flatMap((build, i) =>
  Object.keys(SOURCES).map((source, j) => [Object.keys(ENDS)[(i + j) % 3], source, build, (i + j) % 2 === 1]),
);

test.each(CASES.filter((_, i) => isLong || [0, 3, 5, 6, 10, 11].includes(i)))(
  "a %s, known by %s, fits a figure who is %s",
  async (name, source, build, rightHanded) => {
    const scene = makeScene({ rightHanded });
    const clothes = tailor(scene, { unit: rightHanded ? 0.01 : 2.5, heading: 0.7 });
    const wearer = person(scene, BUILDS[build]);
    const size = BUILDS[build].scaling[1];
    const local = pointsOf(clothes[name].getVerticesData("position"));
    const onLimb = (vertex) => local[vertex][0] > (name === "jacket" ? 0.25 : 0);
    const reach = reachOf(clothes[name], clothes, ...ENDS[name], onLimb);
    const gaps = heightsOver(clothes[name], clothes.body).map((gap) => gap / clothes.root.scaling.y);

    const [garment, options] = SOURCES[source](clothes, name);
    const { report } = await wearAsync(garment, { on: wearer.root, ...options });
    const heights = heightsOver(garment, wearer.body).map((height) => height / size);
    expect(garment.skeleton).toBe(wearer.skeleton);
    expect(shareOf(heights, (height) => height < 0)).toBeLessThan(0.005);
    expect(median(heights.filter((_, i) => gaps[i] < 0.02))).toBeLessThan(0.02);
    if (name === "dress") {
      const loose = (values) => median(values.filter((_, i) => gaps[i] > 0.06));
      expect(loose(heights)).toBeGreaterThan(0.7 * loose(gaps));
    }
    expect(Math.abs(reachOf(garment, wearer, ...ENDS[name], onLimb) / reach - 1)).toBeLessThan(0.1);
    expect(report.garments[0].poorFits.filter(({ problem }) => problem === "folded")).toEqual([]);

    // The normals have gone with the faces, so each is on the side of its face that it was.
    const [normals, indices] = [garment.getVerticesData("normal"), garment.getIndices()];
    const sides = trianglesOf({ positions: garment.getVerticesData("position"), indices }).map((corners, t) =>
      Math.sign(dot(normalOf(corners), pointOf(normals, indices[3 * t]))),
    );
    expect(Math.abs(sides.reduce((a, b) => a + b)) / sides.filter(Boolean).length).toBeGreaterThan(0.99);
  },
);

test("a garment stays where it is on the body that it was made for, rigged or not", async () => {
  const scene = makeScene();
  const [{ dress, body }, wearer] = [tailor(scene), person(scene)];
  const authored = Float32Array.from(dress.getVerticesData("position"));
  for (const [garment, from] of [[dress], [dress, body], [unrigged(dress)], [unrigged(dress), unrigged(body)]]) {
    const worn = await wearAsync(garment, { on: wearer.root, from });
    expect(furthest(drawn(garment), authored)).toBeLessThan(0.003);
    worn.dispose();
  }
});

test("buttons keep their shape, and a lining stays inside", async () => {
  const scene = makeScene();
  const wearer = person(scene, { fat: 0.05, scaling: [1.3, 0.9, 1] });
  const profile = (extra) =>
    [
      [0.155, 1.07],
      [0.2, 0.92],
      [0.26, 0.6],
    ].map(([radius, y]) => [radius + extra, y]);
  const parts = [
    lathe(profile(0.006), { columns: 37, rows: 19 }),
    lathe(profile(0), { rows: 13 }),
    lump([0, 0.95, 0.17], [0.02, 0.025, 0.006]),
  ];
  const whole = joined(...parts);
  const skirt = meshOf("Skirt", whole, scene);
  await wearAsync(skirt, { on: wearer.root });
  const positions = Float32Array.from(skirt.getVerticesData("position"));
  let first = 0;
  const [shell, lining, button] = parts.map((part) => ({
    ...part,
    positions: positions.slice(first, (first += part.positions.length)),
  }));

  const world = drawn(skirt).slice(-button.positions.length);
  const ratios = lengthRatios(parts[2], world).filter(Number.isFinite).filter(Boolean);
  expect(greatest(ratios) / smallest(ratios)).toBeLessThan(1.01);
  const heights = heightsOver(meshOf("Lining", lining, scene), meshOf("Shell", shell, scene)).slice(25, -25);
  expect(shareOf(heights, (height) => height > 0)).toBeLessThan(0.02);
});

test("an arm passes through the cap of its sleeve, and a patch with no rig stays on its garment", async () => {
  const scene = makeScene();
  const [clothes, wearer] = [tailor(scene), person(scene, { fat: 0.01, scaling: [1.2, 1.2, 1.2] })];
  const capped = meshOf(
    "Sleeve",
    sleeve(1, [
      [0.056, 0.1],
      [0.052, 0.2],
      [0, 0.2],
    ]),
    scene,
  );
  for (const [kind, data] of Object.entries(
    skin(Array.from(capped.getVerticesData("position")), rigidOn("upperArm_r")),
  ))
    capped.setVerticesData(kind, data, false, 4);
  Object.assign(capped, { skeleton: clothes.skeleton, parent: clothes.root });
  await wearAsync(capped, { on: wearer.root });
  expect(greatest(heightsOver(capped, wearer.body))).toBeLessThan(0.025);

  const skirt = meshOf(
    "Skirt",
    lathe([
      [15, 107],
      [20, 92],
      [26, 55],
    ]),
    scene,
  );
  const patch = meshOf("Patch", lump([0, 85, 17.4], [3, 3, 0.3]), scene);
  await wearAsync([skirt, patch], { on: wearer.root });
  expect(smallest(heightsOver(patch, skirt))).toBeGreaterThan(0);
  expect(greatest(heightsOver(patch, skirt))).toBeLessThan(0.03);
});

test("a garment keeps its own morph targets, materials and UVs, whichever way it is mirrored", async () => {
  const scene = makeScene();
  const [{ dress, root }, wearer] = [tailor(scene), person(scene, { scaling: [0.8, 0.8, 0.8] })];
  root.scaling.x = -1;
  const lift = new MorphTarget("lift", 0, scene);
  lift.setPositions(mapPoints(dress.getVerticesData("position"), ([x, y, z]) => [x, y < 0.6 ? y + 0.1 : y, z]));
  (dress.morphTargetManager = new MorphTargetManager(scene)).addTarget(lift);
  dress.subdivide(2);
  const { parts, buffers } = meshState(dress);
  await wearAsync(dress, { on: wearer.root });
  expect(meshState(dress).parts).toEqual(parts);
  expect(meshState(dress).buffers).toContainEqual(buffers.find(([kind]) => kind === "uv"));
  const rest = drawn(dress);
  lift.influence = 1;
  expect(median(shifts(rest, drawn(dress)).filter((shift) => shift > 0.001))).toBeCloseTo(0.08, 2);
});

test("a skirt does not split in a stride, and a sleeve leaves the ribs when the arm lifts", async () => {
  const scene = makeScene();
  const [clothes, wearer] = [tailor(scene), person(scene, { spread: 0.4, fat: 0.02 })];
  const [dress, jacket] = [unrigged(clothes.dress), unrigged(clothes.jacket)];
  const onArm = pointsOf(jacket.getVerticesData("position")).flatMap(([x], i) => (x > 0.27 ? i : []));
  await wearAsync([dress, jacket], { on: wearer.root });
  const [skirt, before] = [drawnMesh(dress), heightsOver(jacket, wearer.body)];
  const turn = (name, ...angles) => {
    const node = wearer.skeleton.bones.find((bone) => bone.name === name).getTransformNode();
    node.rotationQuaternion = Quaternion.RotationYawPitchRoll(...angles);
  };
  turn("thigh_l", 0, 0.45, 0);
  turn("thigh_r", 0, -0.45, 0);
  turn("upperArm_r", 0, 0, 1.5);
  // At the hem the legs are 0.4 m apart. A split would put all of that in one edge.
  const now = drawn(dress);
  const hem = edgesOf(skirt).filter(([a]) => skirt.positions[3 * a + 1] < 0.8);
  expect(greatest(hem.map(([a, b]) => apart(pointOf(now, a), pointOf(now, b))))).toBeLessThan(0.1);
  const after = heightsOver(jacket, wearer.body);
  expect(greatest(onArm.map((i) => Math.abs(after[i] - before[i])))).toBeLessThan(0.015);
});

test.each([0, 1])("a garment that is put on at heavy %d follows the slider to the other end", async (influence) => {
  const scene = makeScene();
  const [{ leggings }, wearer] = [tailor(scene), person(scene, { morph: 0.04, scaling: [1, 0.9, 1] })];
  const heavy = Object.assign(wearer.body.morphTargetManager.getTarget(0), { influence });
  const { report } = await wearAsync(leggings, { on: wearer.root });
  expect(report.garments[0].morphs).toEqual(["heavy"]);
  for (heavy.influence of [0, 0.5, 1]) {
    const heights = heightsOver(leggings, wearer.body);
    expect(shareOf(heights, (height) => height < 0)).toBeLessThan(0.01);
    expect(shareOf(heights, (height) => height > 0.02)).toBeLessThan(0.02);
  }
});

test("clearance is the least room, and the report says where there could be none", async () => {
  const scene = makeScene();
  const [{ shirt, leggings }, wearer] = [tailor(scene), person(scene)];
  const worn = await wearAsync(shirt, { on: wearer.root, clearance: 0.015 });
  expect(shareOf(heightsOver(shirt, wearer.body), (height) => height < 0.011)).toBeLessThan(0.02);
  worn.dispose();
  const barrel = person(scene, { scaling: [4, 1, 4], at: [9, 0, 0] });
  const { report } = await wearAsync(leggings, { on: barrel.root });
  expect(report.garments[0].poorFits[0]).toMatchObject({
    mesh: leggings,
    problem: "stretched",
    bone: expect.stringMatching(/Leg|hips/),
  });
  expect(`${report}`).toMatch(/"Leggings".*\n {2}By the \w+: \d+ vertices stretched/);
});

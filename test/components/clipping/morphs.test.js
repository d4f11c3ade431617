import { findClippingAsync, fixClippingAsync, showClippingPose } from "babylon-drape";
import { addMesh, addSlider, crossings, largestMove, sceneForTubes, tube } from "./support.js";

/** Moves a tube out by `by` round the height `at`. */
const swell =
  (by, at = 0) =>
  ([x, y, z]) => {
    const scale = 1 + (by / Math.hypot(x, z)) * Math.exp(-(((y - at) / 0.08) ** 2));
    return [scale * x, y, scale * z];
  };

/** A leg in tubes 8 mm apart. Each morph is a layer's number, and the arguments of `swell`. */
function dressed(radius, turn, morphs, count = 2) {
  const scene = sceneForTubes();
  const layers = [
    [0.4, 41, 25],
    [0.3, 9, 21],
    [0.28, 13, 29],
  ]
    .slice(0, count)
    .map(([end, rows, columns], i) => {
      const mesh = addMesh(scene, `Layer ${i}`, tube(radius + 0.008 * i, end, -end, rows, columns));
      mesh.rotation.set(turn, 0, turn / 2);
      return mesh;
    });
  const targets = morphs.map(([layer, ...shape], i) => addSlider(layers[layer], `morph ${i}`, swell(...shape)));
  const crossingsAt = (weights) => {
    targets.forEach((target, i) => (target.influence = weights[i]));
    scene.render();
    return layers.slice(1).reduce((sum, outer, i) => sum + crossings(layers[i], outer), 0);
  };
  return { layers, targets, crossingsAt };
}

const blendsOf = (count, weights) =>
  count === 0 ? [[]] : blendsOf(count - 1, weights).flatMap((rest) => weights.map((weight) => [weight, ...rest]));

describe.each([
  [0.05, 0],
  [0.08, 0.7],
  [0.15, 2.2],
])("on a leg of radius %f, turned by %f", (radius, turn) => {
  test.each([
    [
      "two that each fit, and one that shrinks",
      [
        [0, 0.005],
        [0, 0.005],
        [0, -0.02],
      ],
    ],
    [
      "three that overlap in part",
      [
        [0, 0.012, -0.06],
        [0, -0.012],
        [0, 0.012, 0.06],
      ],
    ],
    [
      "one of the body and one of the garment",
      [
        [0, 0.005],
        [1, 0.005],
      ],
    ],
    [
      "one of each of three layers",
      [
        [0, 0.005],
        [1, 0.005],
        [2, -0.005],
      ],
      3,
    ],
    [
      "two that the garment gives way to",
      [
        [0, 0.005],
        [0, -0.005],
      ],
      2,
      "outer",
    ],
  ])("no blend of %s crosses", async (_, morphs, count = 2, move = "both") => {
    const { layers, crossingsAt } = dressed(radius, turn, morphs, count);
    const blends = blendsOf(morphs.length, [-1, 0.6, 1]);
    expect(blends.some((blend) => crossingsAt(blend) > 0)).toBe(true);
    crossingsAt(morphs.map(() => 0));
    const { remaining } = await fixClippingAsync(layers, { move });
    expect(largestMove(layers[0])).toBe(0);
    expect(remaining.filter(({ depth }) => depth > 0)).toEqual([]);
    expect(blends.filter((blend) => crossingsAt(blend) > 0)).toEqual([]);
    expect((await findClippingAsync(layers)).regions.filter(({ depth }) => depth > 0)).toEqual([]);
  });
});

test("a blend that clips is reported with its weights, and can be shown", async () => {
  const { layers, targets, crossingsAt } = dressed(0.08, 0, [
    [0, 0.006],
    [0, -0.005],
  ]);
  const [{ depth, worstPose }] = (await findClippingAsync(layers)).regions;
  // 11 mm into a gap of 8 mm, less at most the sag of the garment's 20 sides.
  expect(depth).toBeGreaterThan(0.003 - 1e-4);
  expect(depth).toBeLessThan(0.003 + 0.088 * (1 - Math.cos(Math.PI / 20)) + 1e-4);
  expect(worstPose.morphWeights.map(({ morphTarget, influence }) => [morphTarget.name, influence])).toEqual([
    ["morph 0", 1],
    ["morph 1", -1],
  ]);
  const release = showClippingPose(worstPose);
  expect(crossings(...layers)).toBeGreaterThan(0);
  release();
  expect([targets.map(({ influence }) => influence), crossingsAt([0, 0])]).toEqual([[0, 0], 0]);
});

test("a fix holds from whatever weight it was made at, and for a target deeper than maxDepth", async () => {
  for (const from of [0, 0.4, 1]) {
    const { layers, crossingsAt } = dressed(0.15, 0.3, [[0, -0.06]]);
    crossingsAt([from]);
    await fixClippingAsync(layers);
    expect([-1, -0.5, 0, 1].map((weight) => crossingsAt([weight]))).toEqual([0, 0, 0, 0]);
  }
});

test("the range of weights can be set", async () => {
  const { layers, crossingsAt } = dressed(0.08, 0, [
    [0, -0.02],
    [0, 0.004],
  ]);
  expect((await findClippingAsync(layers, { minMorphWeight: 0 })).regions).toEqual([]);
  await fixClippingAsync(layers, { minMorphWeight: 0, maxMorphWeight: 3 });
  expect(crossingsAt([0, 3])).toBe(0);
});

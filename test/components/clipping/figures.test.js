// Whole figures, with no clips: the fix goes by a humanoid's range of motion, and works together with cloth.
import { Quaternion, Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import { avatarLayersOf, ClothBehavior, drapeAvatarAsync, fixClippingAsync, humanoidOf } from "babylon-drape";
import { MeshBVH } from "babylon-drape/kernel";
import { edgesOf, greatest, minus, norm, pointOf, shifts } from "../../support/geometry.js";
import { drawn, drawnMesh, render } from "../../support/scene.js";
import { joined } from "../../support/shapes.js";
import { bodyWeights, dressWeights, lathe, mannequin, rigidOn, sleeve } from "../../support/tailoring.js";

const skirtTo = (hem, flare = 0) =>
  lathe(
    [
      [0.16, 1.05],
      [0.2 + flare / 3, 0.92],
      [0.23 + flare, hem],
    ],
    { rows: 13 },
  );

/** How many edges of one mesh pass through another. MeshBVH is checked against brute force elsewhere. */
function edgesThrough(one, other) {
  const [tree, edges] = [new MeshBVH(other), edgesOf(one)];
  const vectors = edges.map(([a, b]) => minus(pointOf(one.positions, b), pointOf(one.positions, a)));
  const origins = Float32Array.from(edges.flatMap(([a]) => pointOf(one.positions, a)));
  const { distances } = tree.raycasts(origins, Float32Array.from(vectors.flat()));
  tree.dispose();
  return vectors.filter((vector, i) => distances[i] < norm(vector)).length;
}

/** Swings the thighs forward, by so many radians each. */
function stride(skeleton, ...angles) {
  const { leftUpperLeg, rightUpperLeg } = humanoidOf(skeleton);
  [leftUpperLeg, rightUpperLeg].forEach((bone, i) => {
    (bone.getTransformNode() ?? bone).rotationQuaternion = Quaternion.RotationAxis(Vector3.Right(), -angles[i]);
  });
}

const piece = ({ positions, indices }, keep) => ({ positions, indices: Array.from(indices).filter(keep) });

test.each(["two meshes", "one mesh"])("legs stay under a skirt that follows only the hips, in %s", async (kind) => {
  const { root, body, skeleton, put } = mannequin();
  const skirt = put("skirt", skirtTo(0.62), rigidOn(humanoidOf(skeleton).hips.name));
  const count = body.getTotalVertices();
  const whole =
    kind === "one mesh" && Object.assign(Mesh.MergeMeshes([body, skirt], true, true), { skeleton, parent: root });
  const counts = () =>
    [
      [0.6, -0.4],
      [-0.3, 0.8],
      [0.9, 0.9],
    ].map((angles) => {
      stride(skeleton, ...angles);
      if (!whole) return edgesThrough(drawnMesh(skirt), drawnMesh(body));
      return edgesThrough(
        piece(drawnMesh(whole), (vertex) => vertex >= count),
        piece(drawnMesh(whole), (vertex) => vertex < count),
      );
    });
  const before = counts();
  expect(Math.min(...before)).toBeGreaterThan(10);
  if (whole) await drapeAvatarAsync(root, { cloth: false });
  else await fixClippingAsync([body, skirt]);
  counts().forEach((left, i) => expect(left).toBeLessThanOrEqual(before[i] / 10));
});

test("plates on the arms are no layer of clothing, and sleeves of their shape are", () => {
  const { root, skeleton, put } = mannequin();
  const bones = humanoidOf(skeleton);
  const taper = (radius) => [0.05, 0.4].map((length) => [radius - length / 40, length]);
  const pairOf = (radius) => joined(...[1, -1].map((side) => sleeve(side, taper(radius))));
  put("shirt", lathe([1.3, 1.05].map((y) => [0.16, y])), bodyWeights);
  put("sleeves", pairOf(0.06), bodyWeights);
  put("plates", pairOf(0.07), (x) => [[bones[x > 0 ? "leftUpperArm" : "rightUpperArm"].name, 1]]);
  const names = avatarLayersOf(root)
    .flat(2)
    .map((layer) => (layer.mesh ?? layer).name);
  expect(names).toContain("sleeves");
  expect(names).not.toContain("plates");
});

test("a lined skirt that hangs far from the legs is kept outside them too", async () => {
  const { body, skeleton, put } = mannequin();
  const wall = (inset) =>
    lathe(
      [
        [0.26 - inset, 0.85],
        [0.28 - inset, 0.45],
      ],
      { rows: 9 },
    );
  const [outside, lining] = [wall(0), wall(0.004)];
  const first = outside.positions.length / 3;
  const skirt = put(
    "skirt",
    {
      positions: [...outside.positions, ...lining.positions],
      indices: [...outside.indices, ...Array.from(lining.indices, (vertex) => first + vertex).reverse()],
    },
    rigidOn(humanoidOf(skeleton).hips.name),
  );
  expect(edgesThrough(drawnMesh(body), drawnMesh(skirt))).toBe(0);
  stride(skeleton, 0.5, 0);
  const before = edgesThrough(drawnMesh(body), drawnMesh(skirt));
  expect(before).toBeGreaterThan(10);
  await fixClippingAsync([body, skirt]);
  expect(edgesThrough(drawnMesh(body), drawnMesh(skirt))).toBeLessThanOrEqual(before / 10);
});

test("a dent goes from under the part of a garment that swings, and comes back with the cloth's removal", async () => {
  const { scene, body, put } = mannequin();
  // It is inside the hips, and inside the thighs near its hem.
  const skirt = put(
    "skirt",
    lathe(
      [
        [0.2, 1.1],
        [0.155, 0.95],
        [0.21, 0.82],
        [0.15, 0.7],
        [0.2, 0.55],
      ],
      { rows: 25 },
    ),
    dressWeights,
  );
  const rest = drawn(body);
  await fixClippingAsync([body, skirt], { poses: 0, move: "inner" });
  const dents = () => {
    const moves = shifts(rest, drawn(body));
    return [(y) => y > 0.9, (y) => y < 0.75].map((isIn) => greatest(moves.filter((_, i) => isIn(rest[3 * i + 1]))));
  };
  const [hips, thighs] = dents();
  expect(Math.min(hips, thighs)).toBeGreaterThan(0.003);
  const heights = skirt.getVerticesData("position").filter((_, i) => i % 3 === 1);
  const cloth = new ClothBehavior({ maxDistance: Float32Array.from(heights, (y) => (y > 0.8 ? 0 : 0.2)) });
  skirt.addBehavior(cloth);
  render(scene, 2);
  expect(dents()).toEqual([hips, expect.closeTo(0, 6)]);
  skirt.removeBehavior(cloth);
  render(scene, 1);
  expect(dents()).toEqual([hips, thighs]);
});

test("a skirt is held in by a stiff jacket that lies over it, and swings out once that is off", () => {
  const { scene, root, put } = mannequin();
  const skirt = put(
    "skirt",
    lathe(
      [
        [0.15, 1.15],
        [0.2, 0.92],
        [0.3, 0.3],
      ],
      { rows: 21 },
    ),
    dressWeights,
  );
  const jacket = put(
    "jacket",
    lathe([
      [0.125, 1.3],
      [0.165, 1.15],
      [0.215, 0.92],
      [0.24, 0.78],
    ]),
    dressWeights,
  );
  skirt.addBehavior(new ClothBehavior({ animDrive: 0 }));
  const crossingsInAShake = () => {
    let through = 0;
    render(scene, 32, (frame) => {
      if (frame % 4 === 3) through += edgesThrough(drawnMesh(skirt), drawnMesh(jacket));
      root.position.z = 0.2 * Math.sin((Math.PI * frame) / 16);
    });
    return through;
  };
  const held = crossingsInAShake();
  jacket.setEnabled(false);
  const free = crossingsInAShake();
  expect(free).toBeGreaterThan(100);
  expect(held).toBeLessThan(free / 20);
});

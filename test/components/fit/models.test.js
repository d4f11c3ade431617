import { LoadAssetContainerAsync } from "@babylonjs/core/Loading/sceneLoader.js";
import {
  ClothBehavior,
  ReprojectBehavior,
  ShrinkwrapBehavior,
  SurfaceDeformBehavior,
  transferSkinWeightsAsync,
} from "babylon-drape";
import { readFileSync } from "node:fs";
import {
  apart,
  average,
  dot,
  furthest,
  greatest,
  norm,
  normalOf,
  pointsOf,
  shifts,
  smallest,
  trianglesOf,
} from "../../support/geometry.js";
import { drawn, makeScene, render } from "../../support/scene.js";
import { sharedPath, testWithShared } from "../../support/shared.js";
import { judge, withTree } from "../../kernel/fit/support.js";
import { added, stateOf } from "./support.js";

async function load(scene, path) {
  const isObj = path.endsWith(".obj");
  await import(isObj ? "@babylonjs/loaders/OBJ/index.js" : "@babylonjs/loaders/glTF/2.0/index.js");
  const file = readFileSync(sharedPath(`models/${path}`));
  const pluginOptions = { obj: { skipMaterials: true }, gltf: { skipMaterials: true, animationStartMode: 0 } };
  const source = isObj ? `data:${file}` : new Uint8Array(file);
  const model = await LoadAssetContainerAsync(source, scene, { pluginExtension: path.slice(-4), pluginOptions });
  model.addAllToScene();
  return isObj ? model.meshes.find((mesh) => mesh.getTotalVertices() > 0) : model;
}

/** As it is drawn, wound so that it encloses a positive volume. */
function solid(mesh) {
  const indices = mesh.isUnIndexed ? Array(mesh.getTotalVertices()).keys() : mesh.getIndices();
  const shape = { positions: drawn(mesh), indices: [...indices] };
  const volume = trianglesOf(shape).reduce((sum, face) => sum + dot(normalOf(face), face[0]), 0);
  return volume > 0 ? shape : { ...shape, indices: shape.indices.reverse() };
}

const gaps = (mesh, body) => [...withTree(solid(body), (tree) => tree.signedDistances(drawn(mesh)))];

for (const [name, rightHanded] of [
  ["tshirt", false],
  ["trousers", true],
]) {
  testWithShared(
    `${name}.obj from Babylon's loader, scaled up 10%, wraps to 3 mm off the body with no face through it`,
    async () => {
      const { crossings } = await judge("geometry");
      const scene = makeScene({ rightHanded });
      const [garment, body] = [
        await load(scene, `garments/${name}.obj`),
        await load(scene, "garments/body_female.obj"),
      ];
      const own = pointsOf(drawn(garment));
      garment.setPivotPoint(garment.getBoundingInfo().boundingBox.center.clone());
      garment.scaling.setAll(1.1);
      const areas = () => trianglesOf(solid(garment)).map((face) => norm(normalOf(face)));
      const before = areas();
      await added(garment, new ShrinkwrapBehavior({ target: body, offset: 0.003, smoothing: 10, clearFaces: true }));
      expect([crossings(solid(garment), solid(body)), crossings(solid(body), solid(garment))]).toEqual([0, 0]);
      expect(smallest(gaps(garment, body))).toBeGreaterThan(0.0027);
      expect(average(gaps(garment, body))).toBeLessThan(0.006);
      expect(smallest(areas().map((area, t) => area / before[t]))).toBeGreaterThan(0.1);
      expect(pointsOf(drawn(garment)).filter(([x], v) => Math.abs(own[v][0]) > 0.005 && x * own[v][0] < 0)).toEqual([]);
    },
  );
}

for (const [cageName, sourceName, levels] of [
  ["koala_low_resolution", "koala", 1],
  ["mh_female_cage", "mh_female_muscle", 2],
]) {
  testWithShared(`${sourceName}.obj reprojects onto its cage with coverage over 99%`, async () => {
    const scene = makeScene();
    const [cage, source] = [
      await load(scene, `sculpts/${cageName}.obj`),
      await load(scene, `sculpts/${sourceName}.obj`),
    ];
    const { report } = await added(cage, new ReprojectBehavior({ source, levels }));
    expect(report.coverage).toBeGreaterThan(0.99);
    const size = 2 * source.getBoundingInfo().boundingBox.extendSize.length();
    expect(greatest(gaps(cage, source).map(Math.abs))).toBeLessThan(0.01 * size);
    if (cageName === "mh_female_cage") expect(cage.getTotalIndices()).toBe(1584 * 4 ** levels * 6);
  });
}

for (const file of ["avatars/mh_female_skirt.glb", "gltf/quantized/mh_female_skirt_quantized.glb"]) {
  testWithShared(`in ${file}, a blouse is wrapped in mid-stride, follows live, and comes back exactly`, async () => {
    const scene = makeScene();
    const { animationGroups } = await load(scene, file);
    const [body, blouse] = ["Body", "Blouse"].map((name) => scene.getMeshByName(name));
    const before = stateOf(blouse);
    expect(smallest(gaps(blouse, body))).toBeLessThan(0);
    const walk = animationGroups.find(({ name }) => name === "Walk_Loop").start(true);
    render(scene, 20);
    const wrap = await added(blouse, new ShrinkwrapBehavior({ target: body, snap: "outside", offset: 0.004 }));
    walk.stop();
    for (const skeleton of scene.skeletons) skeleton.returnToRest();
    // Where an arm meets the chest, 4 mm off one is nearer than that to the other.
    expect(gaps(blouse, body).filter((gap) => gap < 0.0039).length).toBeLessThan(0.05 * blouse.getTotalVertices());
    expect(smallest(gaps(blouse, body))).toBeGreaterThan(0);
    Object.assign(wrap, { live: true, snap: "outsideSurface", offset: 0 });
    await wrap.whenReadyAsync();
    walk.start(true);
    render(scene, 10);
    expect(greatest(gaps(blouse, body).map(Math.abs))).toBeLessThan(1e-4);
    const { minimumWorld, maximumWorld } = blouse.getBoundingInfo().boundingBox;
    expect(minimumWorld.y).toBeCloseTo(smallest(pointsOf(drawn(blouse)).map((p) => p[1])), 3);
    expect(maximumWorld.y).toBeCloseTo(greatest(pointsOf(drawn(blouse)).map((p) => p[1])), 3);
    blouse.removeBehavior(wrap);
    expect(stateOf(blouse)).toEqual(before);
  });

  testWithShared(
    `skirt.obj takes the rig of ${file}, walks near the artist's own skirt, and then as cloth`,
    async () => {
      const scene = makeScene();
      const { animationGroups } = await load(scene, file);
      const [body, rigged, skirt] = [
        scene.getMeshByName("Body"),
        scene.getMeshByName("Skirt"),
        await load(scene, "garments/skirt.obj"),
      ];
      const [rest, riggedRest] = [drawn(skirt), pointsOf(drawn(rigged))];
      const twins = pointsOf(rest).map((p) => riggedRest.findIndex((q) => apart(p, q) < 0.001));
      await transferSkinWeightsAsync(body, skirt);
      expect(furthest(drawn(skirt), rest)).toBeLessThan(1e-4);
      animationGroups.find(({ name }) => name === "Walk_Loop").start(true);
      const strayed = (artists = pointsOf(drawn(rigged))) =>
        shifts(
          drawn(skirt),
          twins.flatMap((twin) => artists[twin]),
        );
      render(scene, 20);
      // Her hem swings some 15 cm in a stride.
      expect(average(strayed())).toBeLessThan(0.015);
      await added(skirt, new ClothBehavior());
      render(scene, 40);
      expect(greatest(strayed())).toBeLessThan(0.15);
    },
  );
}

testWithShared(
  "a jacket of eight weights keeps its morphs when wrapped, and arms of two primitives follow as one",
  async () => {
    const scene = makeScene();
    await load(scene, "avatars/mh_male_suit_8weights.glb");
    const [body, jacket] = ["Body", "Jacket"].map((name) => scene.getMeshByName(name));
    const heavy = jacket.morphTargetManager.getTarget(0);
    const swelling = () => {
      const [slim, stout] = [0, 1].map((influence) => ((heavy.influence = influence), drawn(jacket)));
      heavy.influence = 0;
      return stout.map((value, i) => value - slim[i]);
    };
    const before = swelling();
    await added(jacket, new ShrinkwrapBehavior({ target: body, offset: 0.01 }));
    expect(jacket.numBoneInfluencers).toBe(8);
    expect(furthest(swelling(), before)).toBeLessThan(1e-6);

    await load(scene, "avatars/quaternius_male_ranger.glb");
    const [arms, bracer] = [scene.getNodeByName("Male_Ranger_Arms"), scene.getMeshByName("Male_Ranger_Arms_Bracer")];
    const primitives = [0, 1].map((index) => scene.getMeshByName(`Male_Ranger_Arms_primitive${index}`));
    const rest = primitives.map(drawn);
    await added(arms, new SurfaceDeformBehavior({ target: bracer }));
    bracer.position.y += 1;
    scene.render();
    primitives.forEach((mesh, i) =>
      expect(
        furthest(
          drawn(mesh),
          rest[i].map((value, k) => value + (k % 3 === 1)),
        ),
      ).toBeLessThan(0.001),
    );
  },
);

for (const file of ["Fox.glb", "BoxInterleaved.glb", "AnimatedMorphCube.glb", "NegativeScaleTest.glb"]) {
  testWithShared(`${file} is reprojected from its twin, wrapped outside it, and given back exactly`, async () => {
    const scene = makeScene();
    const [mesh, twin] = [await load(scene, `gltf/${file}`), await load(scene, `gltf/${file}`)].map(({ meshes }) =>
      meshes.findLast((each) => each.getTotalVertices() > 0 && !each.isAnInstance),
    );
    const [before, rest] = [stateOf(mesh), pointsOf(drawn(twin))];
    const offset = 0.002 * greatest(rest.map((p) => apart(p, rest[0])));
    const reprojection = await added(
      mesh,
      new ReprojectBehavior({ source: twin, levels: 1, maxDistance: 200 * offset }),
    );
    const wrap = await added(mesh, new ShrinkwrapBehavior({ target: twin, offset, snap: "outsideSurface" }));
    expect(reprojection.report.coverage).toBeGreaterThan(0.99);
    const sorted = gaps(mesh, twin).sort((a, b) => a - b);
    expect(sorted[sorted.length >> 1] / offset).toBeCloseTo(1, 2);
    for (const behavior of [reprojection, wrap]) mesh.removeBehavior(behavior);
    expect(stateOf(mesh)).toEqual(before);
  });
}

import { MultiMaterial } from "@babylonjs/core/Materials/multiMaterial.js";
import { StandardMaterial } from "@babylonjs/core/Materials/standardMaterial.js";
import { Quaternion, Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { CreateGround } from "@babylonjs/core/Meshes/Builders/groundBuilder.js";
import { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import {
  bakeToMesh,
  bakeToMorphTarget,
  ClothBehavior,
  configureDrape,
  fixClippingAsync,
  recordClothAsync,
  ShrinkwrapBehavior,
} from "babylon-drape";
import { errorsIn, exported, imported } from "../gltf/support.js";
import { expectDrapeError, expectRejection } from "../support/errors.js";
import {
  average,
  cross,
  dot,
  greatest,
  normalOf,
  pointOf,
  pointsOf,
  shifts,
  smallest,
  trianglesOf,
} from "../support/geometry.js";
import { drawn, drawnMesh, makeScene, meshOf, render, twinOf } from "../support/scene.js";
import { curtain } from "../support/shapes.js";
import { addSlider } from "./clipping/support.js";
import { buildStudio } from "./saving/studio.js";

const gap = (one, other) => greatest(shifts(one, other));

/** A skinned skirt, with a morph target at work, that has swung for a while on a bent figure. */
function swungSkirt() {
  const scene = buildStudio(),
    skirt = scene.getMeshByName("Skirt"),
    [clip] = scene.animationGroups;
  addSlider(skirt, "long", ([x, y, z]) => [x, 1.2 * y, z]).influence = 0.5;
  const skinned = twinOf(skirt),
    cloth = new ClothBehavior({ pins: "top", colliders: [], damping: 6, animDrive: 0 });
  skirt.addBehavior(cloth);
  clip.start(true);
  render(scene, 25);
  clip.stop();
  return { scene, skirt, skinned, cloth, clip };
}

describe("bakeToMesh", () => {
  test("gives a static mesh where the cloth is drawn, and leaves the cloth running", () => {
    const { scene, skirt, cloth } = swungSkirt(),
      then = drawn(skirt),
      baked = bakeToMesh(cloth);
    render(scene, 10);
    expect(gap(then, drawn(baked))).toBeLessThan(1e-6);
    expect(gap(then, drawn(skirt))).toBeGreaterThan(0.005);
    expect(baked).toMatchObject({
      name: "Skirt baked",
      skeleton: null,
      morphTargetManager: null,
      parent: null,
      behaviors: [],
    });
  });

  test("bakes a skinned, morphed mesh under a mirrored parent with its faces and normals outward", () => {
    const scene = buildStudio(),
      body = scene.getMeshByName("Body");
    body.morphTargetManager.getTarget(0).influence = 1;
    scene.getTransformNodeByName("elbow").rotationQuaternion = Quaternion.RotationAxis(Vector3.Forward(), 0.3);
    body.parent.scaling.set(-2, 1, 1);
    const baked = bakeToMesh(body),
      normals = baked.getVerticesData("normal"),
      indices = baked.getIndices();
    expect(gap(drawn(body), drawn(baked))).toBeLessThan(1e-6);
    expect(
      smallest(
        trianglesOf(drawnMesh(baked)).map((corners, t) => dot(normalOf(corners), pointOf(normals, indices[3 * t]))),
      ),
    ).toBeGreaterThan(0);
    expect(dot(pointOf(normals, 3), [...pointOf(drawn(baked), 3)].with(1, 0))).toBeGreaterThan(0.1);
  });

  test.each([1, 100])(
    "solidifies behind the sheet, to the volume of area × thickness, at %s units a metre",
    (unitsPerMetre) => {
      const scene = makeScene();
      configureDrape(scene, { unitsPerMetre });
      const baked = bakeToMesh(CreateGround("Rug", { width: 2, height: 3, subdivisions: 2 }, scene), {
        solidify: 0.004,
      });
      // Babylon's own meshes are wound clockwise.
      const volume = -trianglesOf(drawnMesh(baked)).reduce((sum, [a, b, c]) => sum + dot(a, cross(b, c)) / 6, 0);
      expect(volume).toBeCloseTo(6 * 0.004 * unitsPerMetre, 5);
      expect(greatest(pointsOf(drawn(baked)).map(([, y]) => y))).toBeCloseTo(0, 6);
      expect(baked.getVerticesData("uv")).toHaveLength(2 * 18);
    },
  );

  test("keeps each primitive's material", () => {
    const scene = makeScene(),
      parent = new TransformNode("Coat", scene);
    const materials = [0, 1].map((x) => {
      const part = Object.assign(meshOf(`Part ${x}`, curtain(2, 1), scene), { parent, position: new Vector3(x, 0, 0) });
      return (part.material = new StandardMaterial(part.name, scene));
    });
    const baked = bakeToMesh(parent, { solidify: true });
    expect(baked.material).toBeInstanceOf(MultiMaterial);
    // A front, a back, and a rim on the three sides that are not the seam.
    expect(baked.subMeshes.map((part) => [part.getMaterial().name, part.indexCount / 6])).toEqual(
      materials.map(({ name }) => [name, 5]),
    );
  });

  test("refuses what is not a mesh, and a thickness below 0, with nothing made", () => {
    const { scene, cloth } = swungSkirt(),
      count = scene.meshes.length;
    expectDrapeError(() => bakeToMesh(new ClothBehavior()), "INVALID_ARGUMENT", "no mesh");
    expectDrapeError(() => bakeToMesh(cloth, { solidify: -1 }), "INVALID_OPTION", "thickness");
    expect(scene.meshes).toHaveLength(count);
  });
});

describe("bakeToMorphTarget", () => {
  test("gives a target that, skinned, is where the cloth was; it outlives a clipping fix and spares clones", async () => {
    const { scene, skirt, skinned, cloth } = swungSkirt();
    scene.addMesh(skinned);
    await fixClippingAsync([scene.getMeshByName("Body"), skirt], { poses: 0, move: "outer", clearance: 0.025 });
    render(scene, 1);
    const then = drawn(skirt),
      [target] = bakeToMorphTarget(cloth, "Swung");
    expect(gap(then, drawn(skinned))).toBeGreaterThan(0.02);
    skirt.removeBehavior(cloth);
    target.influence = 1;
    expect(gap(then, drawn(skirt))).toBeLessThan(1e-5);
    skirt.removeBehavior(skirt.getBehaviorByName("ClippingFix"));
    expect([skirt, skinned].map(({ morphTargetManager }) => morphTargetManager.numTargets)).toEqual([2, 1]);
  });

  test("takes a garment that is too far away to be simulated, and recording leaves its options alone", async () => {
    const { scene, skirt, cloth, clip } = swungSkirt();
    cloth.lod = true;
    scene.activeCamera.position.z = -500;
    render(scene, 90);
    expect(skirt.numBoneInfluencers).toBe(4);
    expect(bakeToMorphTarget(cloth)).toHaveLength(1);
    const group = await recordClothAsync(cloth, {
      animationGroup: clip,
      frameRate: 4,
      onProgress: () => render(scene, 9),
    });
    const base = skirt.getVerticesData("position"),
      { target } = group.targetedAnimations.at(-2);
    expect([cloth.lod, gap(base, target.getPositions()) > 0.02]).toEqual([true, true]);
  });

  test("refuses a cloth that is off, or is built on a fit", async () => {
    const { scene, skirt, cloth } = swungSkirt(),
      wrap = new ShrinkwrapBehavior({ target: scene.getMeshByName("Body"), offset: 0.05 });
    skirt.addBehavior(wrap);
    await wrap.whenReadyAsync();
    expectDrapeError(() => bakeToMorphTarget(cloth), "INVALID_STATE", '"Skirt"', "fit");
    cloth.enabled = false;
    expectDrapeError(() => bakeToMorphTarget(cloth), "INVALID_STATE", "not running");
  });
});

describe("recordClothAsync", () => {
  const at = (group, frame, mesh) => (group.start(true).goToFrame(frame), group.stop(), drawn(mesh));

  test("records a fall of g t² / 2, though the scene draws frames meanwhile", async () => {
    const scene = makeScene(),
      sheet = meshOf("Sheet", curtain(3, 1), scene),
      cloth = new ClothBehavior({ damping: 0, airDrag: 0 });
    sheet.addBehavior(cloth);
    const group = await recordClothAsync(cloth, { duration: 0.5, frameRate: 10, onProgress: () => render(scene, 2) });
    expect([cloth.enabled, scene.animationsEnabled, sheet.morphTargetManager.numTargets]).toEqual([false, true, 6]);
    // Semi-implicit Euler overshoots by g t h / 2, at most 3 mm here.
    for (const seconds of [0.1, 0.3, 0.5])
      expect(-at(group, 60 * seconds, sheet)[1]).toBeCloseTo((9.81 * seconds ** 2) / 2, 2);
    expect(sheet.getBoundingInfo().minimum.y).toBeLessThan(-2.2);
  });

  test("a recorded loop plays as the live cloth does, has no jump at its end, and survives glTF", async () => {
    const live = swungSkirt(),
      { scene, skirt, skinned, cloth, clip } = swungSkirt(),
      pose = drawn(skinned);
    const group = await recordClothAsync(cloth, { animationGroup: clip });
    expect(gap(pose, drawn(skinned))).toBe(0);
    expect([group.name, group.from, group.to]).toEqual(["Bend recorded", 0, 60]);
    expect(gap(at(group, 0, skirt), at(group, 60, skirt))).toBeLessThan(1e-6);

    const loaded = await imported(await exported(scene)),
      replay = loaded.getAnimationGroupByName(group.name);
    expect(await errorsIn(await exported(scene))).toEqual([]);
    live.clip.start(true);
    render(live.scene, 126);
    for (let look = 0; look < 4; look++) {
      render(live.scene, 14);
      const frame = live.clip.getCurrentFrame(),
        played = at(group, frame, skirt);
      expect(average(shifts(played, drawn(live.skirt)))).toBeLessThan(
        0.15 * average(shifts(drawn(live.skinned), drawn(live.skirt))),
      );
      expect(gap(played, at(replay, frame, loaded.getMeshByName("Skirt")))).toBeLessThan(1e-5);
    }
  });

  test("two recordings on one mesh do not add up", async () => {
    const { skirt, cloth, clip } = swungSkirt(),
      first = await recordClothAsync(cloth, { animationGroup: clip, frameRate: 5 });
    const alone = at(first, 20, skirt);
    cloth.enabled = true;
    const second = await recordClothAsync(cloth, { animationGroup: clip, frameRate: 5 });
    expect(gap(alone, at(second, 20, skirt))).toBeLessThan(0.002);
    expect(gap(alone, at(first, 20, skirt))).toBe(0);
  });

  test("an abort, or too many shapes, leaves the cloth running and the mesh without targets", async () => {
    const { scene, skirt, cloth } = swungSkirt(),
      aborter = new AbortController();
    await expectRejection(recordClothAsync(cloth, { duration: 9 }), "LIMIT_EXCEEDED", '"Skirt"', "256");
    await expectRejection(
      recordClothAsync(cloth, { duration: 8, signal: aborter.signal, onProgress: () => aborter.abort() }),
      "ABORTED",
    );
    expect([cloth.enabled, scene.animationsEnabled]).toEqual([true, true]);
    cloth.enabled = false;
    expect(skirt.morphTargetManager.numTargets).toBe(1);
  });
});

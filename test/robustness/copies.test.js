import { AssetContainer } from "@babylonjs/core/assetContainer.js";
import { Matrix, Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import "@babylonjs/core/Meshes/instancedMesh.js";
import "@babylonjs/core/Meshes/thinInstanceMesh.js";
import { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import {
  ClothBehavior,
  ColliderBehavior,
  copyDrapeAsync,
  drapeAvatarAsync,
  fixClippingAsync,
  ReprojectBehavior,
  ShrinkwrapBehavior,
  SurfaceDeformBehavior,
} from "babylon-drape";
import { expectDrapeError, expectRejection } from "../support/errors.js";
import { furthest, greatest, mapPoints, pointsOf } from "../support/geometry.js";
import { drawn, makeScene, meshOf, render } from "../support/scene.js";
import { curtain } from "../support/shapes.js";
import { partOf } from "./gltf.js";
import { add, stage, WITH_MORPHS } from "./jobs.js";
import { meshState, nextTask } from "./state.js";

const drawnAbout = (mesh, x) => mapPoints(drawn(mesh), (p) => [p[0] - x, p[1], p[2]]);

/** The figure as a root of the scene, with a Behavior of every kind. */
async function dressed() {
  const { scene, container } = await stage(WITH_MORPHS);
  const [root] = container.rootNodes;
  root.parent = null;
  const part = (name) => partOf(root, name);
  const scan = Object.assign(part("Shirt").clone("scan"), { morphTargetManager: null });
  await add(part("Shirt"), new ReprojectBehavior({ source: scan, levels: 1 }));
  await fixClippingAsync([part("Body"), part("Shirt")], { poses: 2 });
  await add(part("Skirt"), new ShrinkwrapBehavior({ target: part("Body"), offset: 0.03 }));
  await add(part("Bolster"), new ColliderBehavior());
  await add(
    part("Cape"),
    new ClothBehavior({ damping: 8, colliders: [part("Body").skeleton, { kind: "mesh", mesh: part("Body") }] }),
  );
  await add(
    part("Sheet"),
    new ClothBehavior({ pins: "top", fabric: "leather", damping: 8, colliders: [part("Bolster")] }),
  );
  return { scene, container, root, part };
}

const WAYS = {
  clone({ root }) {
    const copy = root.clone("copy");
    return { from: root, to: copy, copy };
  },
  instantiateHierarchy({ root }) {
    const copy = root.instantiateHierarchy(null, { doNotInstantiate: true });
    return { from: root, to: copy, copy };
  },
  instantiateModelsToScene({ container }) {
    const entries = container.instantiateModelsToScene();
    return { from: container, to: entries, copy: entries.rootNodes[0] };
  },
};
const NAMES = ["Body", "Shirt", "Skirt", "Cape", "Sheet"];

const behaviorsUnder = (root) => root.getDescendants().flatMap(({ behaviors }) => behaviors);

/** What a copy inherits comes in stages: its fits, and then the rest. */
async function inheritedBy(root) {
  for (let stage = 0; stage < 2; stage++) {
    await nextTask();
    await Promise.all(behaviorsUnder(root).map((behavior) => behavior.whenReadyAsync()));
  }
  return behaviorsUnder(root);
}

const CALLS = {
  "no call": ({ copy }) => inheritedBy(copy),
  copyDrapeAsync: ({ from, to }) => copyDrapeAsync(from, to),
  "copyDrapeAsync a while later": async ({ from, to, copy }) => (await inheritedBy(copy)) && copyDrapeAsync(from, to),
};
const COPIES = Object.keys(WAYS).flatMap((way) => Object.keys(CALLS).map((call) => [way, call]));

describe.each(COPIES)("a copy made by %s of a figure in motion, with %s,", (way, call) => {
  test("comes to the same shapes 3 m away, on its own meshes, and leaves the original's motion as it would have been", async () => {
    const [figure, alone] = [await dressed(), await dressed()];
    for (const { scene } of [figure, alone]) render(scene, 20);
    const { from, to, copy } = WAYS[way](figure);
    copy.position.x = 3;
    const behaviors = await CALLS[call]({ from, to, copy });
    await nextTask();
    expect(behaviorsUnder(copy)).toHaveLength(behaviors.length);
    expect(behaviors.map(({ name }) => name).sort()).toEqual([
      "ClippingFix",
      "ClippingFix",
      "Cloth",
      "Cloth",
      "Collider",
      "Reproject",
      "Shrinkwrap",
    ]);
    const [skeleton, { mesh }] = partOf(copy, "Cape").behaviors[0].colliders;
    expect(skeleton === partOf(copy, "Body").skeleton && mesh === partOf(copy, "Body")).toBe(true);
    for (const { scene } of [figure, alone]) render(scene, 120);
    for (const name of NAMES) {
      expect(furthest(drawn(figure.part(name)), drawn(alone.part(name)))).toBe(0);
      expect(furthest(drawnAbout(partOf(copy, name), 3), drawn(figure.part(name)))).toBeLessThan(0.003);
    }

    // Without its Behaviors the copy is the file's figure, and without its shirt only its own body is let out.
    const bare = (await stage(WITH_MORPHS)).part;
    partOf(copy, "Shirt").setEnabled(false);
    expect(furthest(drawnAbout(partOf(copy, "Body"), 3), drawn(bare("Body")))).toBeLessThan(1e-6);
    expect(furthest(drawn(figure.part("Body")), drawn(bare("Body")))).toBeGreaterThan(0.003);
    for (const behavior of behaviors) behavior.attachedNode.removeBehavior(behavior);
    for (const name of NAMES) {
      const [own, file] = [partOf(copy, name), bare(name)];
      const stateOf = (mesh) => ({ ...meshState(mesh), name, ids: mesh.morphTargetManager?.numTargets });
      expect(stateOf(own)).toEqual(stateOf(file));
    }
  });
});

test("a clone that is moved away only after it has its cloth does not take the original for its wearer", async () => {
  const colliderCount = async (movesFirst) => {
    const { scene, container, part } = await stage();
    await add(part("Skirt"), new ClothBehavior());
    const copy = container.rootNodes[0].clone("copy");
    if (movesFirst) copy.position.x = 0.3;
    await copyDrapeAsync(container.rootNodes[0], copy);
    copy.position.x = 0.3;
    render(scene, 1);
    return partOf(copy, "Skirt").behaviors[0].inspect().colliders.length;
  };
  expect(await colliderCount(false)).toBe(await colliderCount(true));
});

test.each(Object.keys(CALLS))("with %s, an instantiated copy's clips move its own morph targets", async (call) => {
  const { scene, container, part } = await dressed();
  const entries = container.instantiateModelsToScene();
  const behaviors = await CALLS[call]({ from: container, to: entries, copy: entries.rootNodes[0] });
  for (const clip of entries.animationGroups) clip.start();
  render(scene, 70);
  for (const behavior of [...behaviors, ...part("Cape").behaviors]) behavior.attachedNode.removeBehavior(behavior);
  for (const name of ["Body", "Cape", "Shirt"]) {
    expect(
      [partOf(entries.rootNodes[0], name), part(name)].map((mesh) => mesh.morphTargetManager.getTarget(0).influence),
    ).toEqual([1, 0]);
  }
});

test("a clone that was made before the cloth, or has had its own removed, keeps its skinning and stays still", async () => {
  const { scene, part } = await stage();
  const cape = part("Cape");
  const [rest, before] = [drawn(cape), cape.clone("before")];
  await add(cape, new ClothBehavior({ animDrive: 0 }));
  render(scene, 20);
  const after = cape.clone("after");
  render(scene, 20);
  after.removeBehavior(after.getBehaviorByName("Cloth"));
  render(scene, 20);
  expect(furthest(drawn(cape), rest)).toBeGreaterThan(0.04);
  for (const clone of [before, after]) expect([furthest(drawn(clone), rest), clone.numBoneInfluencers]).toEqual([0, 4]);
});

test("a copy that is refused keeps none of the Behaviors", async () => {
  const { container } = await dressed();
  const entries = container.instantiateModelsToScene(undefined, false, { doNotInstantiate: false });
  await expectRejection(copyDrapeAsync(container, entries), "INVALID_MESH", "Sheet", "clone");
  expect(entries.rootNodes[0].getDescendants().flatMap(({ behaviors }) => behaviors)).toEqual([]);
});

test("what is not a copy, or has been given Behaviors already, is refused", async () => {
  const { root, part } = await dressed();
  await expectRejection(copyDrapeAsync(root, root), "INVALID_ARGUMENT", "not a copy");
  await expectRejection(copyDrapeAsync(part("Cape"), root), "INVALID_ARGUMENT", "not a copy");
  await expectRejection(copyDrapeAsync(part("Cape"), part("Skirt")), "INVALID_ARGUMENT", "not a copy");
  await expectRejection(copyDrapeAsync(root, undefined), "INVALID_ARGUMENT", "the copy is undefined");
  const clone = part("Sheet").clone("second");
  await copyDrapeAsync(part("Sheet"), clone);
  await expectRejection(copyDrapeAsync(part("Sheet"), clone), "INVALID_STATE", "second");
});

describe("with no call", () => {
  const makeFlag = (scene, n = 6) => meshOf("flag", curtain(n, 1), scene);
  const flying = () => new ClothBehavior({ pins: "top", gravity: [0, -5, 9] });

  test.each([2, 6])("clones of a flag of %i² vertices, and their clones, fly as it does from the next frame", (n) => {
    const scene = makeScene();
    const flag = makeFlag(scene, n).addBehavior(flying());
    const row = new TransformNode("row", scene);
    const clones = [flag.clone("first"), flag.clone("second", row), flag.clone("third", row)];
    render(scene, 30);
    for (const clone of clones) expect(furthest(drawn(clone), drawn(flag))).toBeLessThan(1e-5);
    const grandchild = clones[0].clone("fourth");
    render(scene, 30);
    expect(greatest(pointsOf(drawn(grandchild)).map((p) => p[2]))).toBeGreaterThan(0.3);
  });

  test("a Behavior on the parent of some meshes goes on the parent's clone", async () => {
    const scene = makeScene();
    const parent = new TransformNode("parent", scene);
    for (const x of [0, 1]) Object.assign(makeFlag(scene), { parent }).position.x = x;
    parent.addBehavior(flying());
    const copy = parent.clone("copy");
    await nextTask();
    expect([copy, ...copy.getChildren()].map(({ behaviors }) => behaviors.length)).toEqual([1, 0, 0]);
  });

  test("each copy of a container with several roots meets its own collider", async () => {
    const scene = makeScene();
    const [flag, wall] = [makeFlag(scene), meshOf("wall", curtain(3, 2), scene).addBehavior(new ColliderBehavior())];
    flag.addBehavior(new ClothBehavior({ colliders: [wall] }));
    const container = new AssetContainer(scene);
    container.meshes.push(flag, wall);
    const copies = [0, 1, 2].map(() => container.instantiateModelsToScene((name) => name).rootNodes);
    await nextTask();
    for (const roots of copies) {
      const [ownFlag, ownWall] = ["flag", "wall"].map((wanted) => roots.find(({ name }) => name === wanted));
      expect(ownFlag.behaviors[0].colliders[0] === ownWall).toBe(true);
    }
  });

  test("a clone has the options of the moment, though the original then changes or is disposed", async () => {
    const flag = makeFlag(makeScene()).addBehavior(new ClothBehavior({ damping: 2 }));
    const clone = flag.clone("clone");
    flag.behaviors[0].damping = 5;
    flag.dispose();
    await nextTask();
    expect(clone.behaviors.map(({ damping }) => damping)).toEqual([2]);
  });

  test("a clone that is made while a load keeps the Behavior waiting has it too", async () => {
    const scene = makeScene();
    const flag = makeFlag(scene);
    const early = flag.clone("early");
    scene.addPendingData("texture");
    const late = flag.addBehavior(flying()).clone("late");
    scene.removePendingData("texture");
    await nextTask();
    expect([early, late].map(({ behaviors }) => behaviors.length)).toEqual([0, 1]);
  });

  test.each([false, true])(
    "a Behavior that the program adds itself is the only one (after a wait: %s)",
    async (waits) => {
      const clone = makeFlag(makeScene()).addBehavior(flying()).clone("clone");
      if (waits) await nextTask();
      const own = new ClothBehavior();
      clone.addBehavior(own);
      await nextTask();
      expect(clone.behaviors.map((behavior) => behavior === own)).toEqual([true]);
    },
  );

  test("drapeAvatarAsync leaves a copy of a draped figure with the original's Behaviors", async () => {
    const { container } = await stage();
    const [root] = container.rootNodes;
    root.parent = null;
    await drapeAvatarAsync(root);
    const [copy] = container.instantiateModelsToScene().rootNodes;
    copy.position.x = 3;
    await drapeAvatarAsync(copy);
    const namesUnder = (node) =>
      behaviorsUnder(node)
        .map(({ name }) => name)
        .sort();
    expect(namesUnder(root)).toContain("Cloth");
    expect(namesUnder(copy)).toEqual(namesUnder(root));
  });

  test("a fitted mesh's clone that is moved away from the target keeps the fitted shape", async () => {
    const { part } = await stage();
    await add(part("Skirt"), new ShrinkwrapBehavior({ target: part("Body"), offset: 0.03 }));
    const [fitted, clone] = [drawn(part("Skirt")), part("Skirt").clone("clone")];
    clone.position.x += 3;
    await nextTask();
    await Promise.all(clone.behaviors.map((behavior) => behavior.whenReadyAsync()));
    expect(furthest(drawnAbout(clone, 3), fitted)).toBeLessThan(1e-5);
  });
});

describe("instances", () => {
  function withThinInstances(mesh) {
    mesh.getEngine().getCaps().instancedArrays = true;
    mesh.thinInstanceAdd([Matrix.Translation(0, 1, 0), Matrix.Translation(1, 0, 0)]);
    return mesh;
  }

  const SHAPING = [
    () => new ClothBehavior(),
    (target) => new ShrinkwrapBehavior({ target }),
    (target) => new SurfaceDeformBehavior({ target }),
    (source) => new ReprojectBehavior({ source }),
  ];

  test("and thin instances cannot be reshaped one by one, and are told to be clones", async () => {
    const { part } = await stage();
    const thin = withThinInstances(part("Sheet").clone("thin"));
    for (const mesh of [part("Sheet").createInstance("instance"), thin]) {
      for (const make of SHAPING)
        expectDrapeError(() => mesh.addBehavior(make(part("Bolster")), true), "INVALID_MESH", mesh.name, "clone");
    }
  });

  test("of a mesh that is cloth show that cloth, and are bounded by it", async () => {
    const { scene, part } = await stage();
    const instance = Object.assign(part("Sheet").createInstance("instance"), { position: new Vector3(0, 5, 0) });
    await add(part("Sheet"), new ClothBehavior({ pins: "top", damping: 8 }));
    render(scene, 120);
    // The sheet is 0.427 m long, and hangs from y = 1.2.
    expect(instance.getBoundingInfo().boundingBox.minimumWorld.y).toBeCloseTo(5 + 1.2 - 0.427, 2);
  });

  test("collide as their source does", async () => {
    const hang = async (colliderOf) => {
      const { scene, part } = await stage();
      await add(colliderOf(part("Bolster")), new ColliderBehavior());
      await add(part("Sheet"), new ClothBehavior({ pins: "top" }));
      render(scene, 40);
      return drawn(part("Sheet"));
    };
    expect(furthest(await hang((mesh) => mesh.createInstance("instance")), await hang((mesh) => mesh))).toBe(0);
  });

  test("that are thin and skinned cannot be a collider", async () => {
    const thin = withThinInstances((await stage()).part("Body"));
    expectDrapeError(() => thin.addBehavior(new ColliderBehavior(), true), "INVALID_MESH", "Body", "thin instances");
  });
});

import { Matrix, Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import "@babylonjs/core/Meshes/instancedMesh.js";
import "@babylonjs/core/Meshes/thinInstanceMesh.js";
import {
  ClothBehavior, ColliderBehavior, copyDrapeAsync, fixClippingAsync, ReprojectBehavior, ShrinkwrapBehavior, SurfaceDeformBehavior,
} from "babylon-drape";
import { expectDrapeError, expectRejection } from "../support/errors.js";
import { furthest, mapPoints } from "../support/geometry.js";
import { drawn, render } from "../support/scene.js";
import { partOf } from "./gltf.js";
import { add, stage, WITH_SLIDERS } from "./jobs.js";
import { meshState } from "./state.js";

const drawnAbout = (mesh, x) => mapPoints(drawn(mesh), (p) => [p[0] - x, p[1], p[2]]);

/** The figure as a root of the scene, with a Behavior of every kind. */
async function dressed() {
  const { scene, container } = await stage(WITH_SLIDERS);
  const [root] = container.rootNodes;
  root.parent = null;
  const part = (name) => partOf(root, name);
  const scan = Object.assign(part("Shirt").clone("scan"), { morphTargetManager: null });
  await add(part("Shirt"), new ReprojectBehavior({ source: scan, levels: 1 }));
  await fixClippingAsync([part("Body"), part("Shirt")], { poses: 2 });
  await add(part("Skirt"), new ShrinkwrapBehavior({ target: part("Body"), offset: 0.03 }));
  await add(part("Bolster"), new ColliderBehavior());
  await add(part("Cape"), new ClothBehavior({ damping: 8, colliders: [part("Body").skeleton, { kind: "mesh", mesh: part("Body") }] }));
  await add(part("Sheet"), new ClothBehavior({ pins: "top", fabric: "leather", damping: 8, colliders: [part("Bolster")] }));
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

describe.each(Object.entries(WAYS))("a copy made by %s of a figure in motion", (_, make) => {
  test("comes to the same shapes 3 m away, on its own meshes, and leaves the original's motion as it would have been", async () => {
    const [figure, alone] = [await dressed(), await dressed()];
    for (const { scene } of [figure, alone]) render(scene, 20);
    const { from, to, copy } = make(figure);
    copy.position.x = 3;
    const behaviors = await copyDrapeAsync(from, to);
    expect(behaviors.map(({ name }) => name).sort()).toEqual(["ClippingFix", "Cloth", "Cloth", "Collider", "Reproject", "Shrinkwrap"]);
    const [skeleton, { mesh }] = partOf(copy, "Cape").behaviors[0].colliders;
    expect(skeleton === partOf(copy, "Body").skeleton && mesh === partOf(copy, "Body")).toBe(true);
    for (const { scene } of [figure, alone]) render(scene, 120);
    for (const name of NAMES) {
      expect(furthest(drawn(figure.part(name)), drawn(alone.part(name)))).toBe(0);
      expect(furthest(drawnAbout(partOf(copy, name), 3), drawn(figure.part(name)))).toBeLessThan(0.003);
    }

    // Without its Behaviors the copy is the file's figure, and without its shirt only its own body is let out.
    const bare = (await stage(WITH_SLIDERS)).part;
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

test("an instantiated copy's clips move its own morph targets, though the original was cloth when it was copied", async () => {
  const { scene, container, part } = await dressed();
  const entries = container.instantiateModelsToScene();
  const behaviors = await copyDrapeAsync(container, entries);
  for (const clip of entries.animationGroups) clip.start();
  render(scene, 70);
  for (const behavior of [...behaviors, ...part("Cape").behaviors]) behavior.attachedNode.removeBehavior(behavior);
  for (const name of ["Body", "Cape", "Shirt"]) {
    expect([partOf(entries.rootNodes[0], name), part(name)].map((mesh) => mesh.morphTargetManager.getTarget(0).influence)).toEqual([1, 0]);
  }
});

test("a plain clone, made before or after the cloth, keeps its skinning and stays still", async () => {
  const { scene, part } = await stage();
  const cape = part("Cape");
  const [rest, before] = [drawn(cape), cape.clone("before")];
  await add(cape, new ClothBehavior());
  render(scene, 20);
  const after = cape.clone("after");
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
      for (const make of SHAPING) expectDrapeError(() => mesh.addBehavior(make(part("Bolster")), true), "INVALID_MESH", mesh.name, "clone");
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

  test("that are thin cannot be a collider, since only one of them would count", async () => {
    const thin = withThinInstances((await stage()).part("Bolster"));
    expectDrapeError(() => thin.addBehavior(new ColliderBehavior(), true), "INVALID_MESH", "Bolster", "thin instances");
  });
});

import { Animation } from "@babylonjs/core/Animations/animation.js";
import { Bone } from "@babylonjs/core/Bones/bone.js";
import { Matrix, Quaternion, Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import {
  applyClippingFix,
  authoredVerticesData,
  ClothBehavior,
  findClippingAsync,
  fixClippingAsync,
  saveClippingFix,
} from "babylon-drape";
import { expectDrapeError, expectRejection } from "../../support/errors.js";
import { distanceToTriangle, furthest, greatest, pointsOf, smallest, trianglesOf } from "../../support/geometry.js";
import { logged } from "../../support/log.js";
import { isLong } from "../../support/long.js";
import { drawnLocally, render } from "../../support/scene.js";
import { joined } from "../../support/shapes.js";
import {
  addClip,
  addMesh,
  addSkeleton,
  addSlider,
  bendOf,
  CLEARANCE,
  crossings,
  largestMove,
  localPointsOf,
  sceneForTubes,
  skin,
  sleevedArm,
  tube,
} from "./support.js";

const weightsOf = (mesh) => [...mesh.getVerticesData("matricesWeights")];
const fixOf = (mesh) => mesh.getBehaviorByName("ClippingFix");

async function fixedArm(shape, options) {
  const arm = sleevedArm(shape);
  const authored = weightsOf(arm.sleeve);
  const report = await fixClippingAsync([arm.body, arm.sleeve], { animationGroups: [arm.clip], ...options });
  return { ...arm, authored, report };
}

/** The weight of each vertex on the elbow. */
function elbowSharesOf(mesh) {
  const [joints, weights] = [mesh.getVerticesData("matricesIndices"), weightsOf(mesh)];
  return pointsOf(mesh.getVerticesData("position")).map(([, y], vertex) => ({
    y,
    share: [0, 1, 2, 3].reduce((sum, k) => sum + (joints[4 * vertex + k] === 1 ? weights[4 * vertex + k] : 0), 0),
  }));
}

let shared;
beforeAll(async () => {
  shared = await fixedArm();
});

test.each([
  [1, 0.05],
  [0.2, -0.04],
  ...(isLong
    ? [
        [5, 0.03],
        [1, -0.07],
        [1, 0.09],
      ]
    : []),
])("an arm of size %f, in a sleeve that bends %f too low, stays in it in bends that no clip has", async (size, lag) => {
  const { body, sleeve, bend } = await fixedArm({ size, lag }, { clearance: 0.003 * size, maxDepth: 0.08 * size });
  for (const isFixed of [true, false]) {
    fixOf(sleeve).enabled = isFixed;
    for (const [angle, turn] of [
      [0.7, 0.4],
      [-0.9, 0],
      [0.8, 1.7],
      [0.6, 4],
    ]) {
      bend(angle, new Vector3(Math.sin(turn), 0, Math.cos(turn)));
      expect([angle, crossings(body, sleeve) === 0]).toEqual([angle, isFixed]);
      expect(largestMove(body)).toBe(0);
    }
  }
});

test.each([
  [0.0003, 0.01],
  [0.001, -0.02],
  [-0.001, 0.03],
])("a hem that is %f off the skin, at %f from the elbow, has the clearance in a bend", async (gap, height) => {
  const scene = sceneForTubes();
  const [body, skeleton] = [addMesh(scene, "Body", tube(0.05, 0.4, -0.4, 81, 37)), addSkeleton(scene)];
  const radiusAt = (y) => 0.05 + gap + 0.05 * (y - height);
  const sleeve = addMesh(scene, "Sleeve", tube(radiusAt, 0.3, height, 13, 37));
  for (const mesh of [body, sleeve]) skin(mesh, skeleton, 0.16);
  await fixClippingAsync([body, sleeve], { animationGroups: [addClip(skeleton, 1)] });
  for (const angle of [0.6, -0.7]) {
    skeleton.bones[1].rotationQuaternion = bendOf(angle);
    const skinFaces = trianglesOf({ positions: drawnLocally(body), indices: body.getIndices() });
    const hem = localPointsOf(sleeve).slice(-37);
    const gaps = hem.map((point) => smallest(skinFaces.map((face) => distanceToTriangle(point, face))));
    expect(crossings(body, sleeve)).toBe(0);
    expect(smallest(gaps)).toBeGreaterThan(CLEARANCE);
  }
});

// A twist shears a bulge until its skin faces away from its skinned normal, though nothing hides it.
test.each([
  [0.07, 1.3],
  [0.09, -1.4],
])("a bulge of %f stays in a tight shirt in a twist of %f", async (height, angle) => {
  const scene = sceneForTubes();
  const skeleton = addSkeleton(scene);
  const [body, shirt] = [0, 0.004].map((gap, layer) => {
    const { positions, indices } = tube(0.1, 0.2, -0.2, 41, 61);
    const bulged = pointsOf(positions).flatMap(([x, y, z]) => {
      const scale = 1 + 10 * height * Math.exp(-(x * x + y * y) / 0.04 ** 2);
      return [scale * x, y, scale * z];
    });
    const mesh = addMesh(scene, `Layer ${layer}`, { positions: Float32Array.from(bulged), indices });
    skin(mesh, skeleton, 0.035);
    const normals = mesh.getVerticesData("normal");
    mesh.setVerticesData(
      "position",
      Float32Array.from(bulged, (value, i) => value + gap * normals[i]),
    );
    return mesh;
  });
  const twistOf = (by) => Quaternion.RotationAxis(Vector3.Up(), by);
  const clip = addClip(skeleton, 0);
  clip.targetedAnimations[0].animation.getKeys()[1].value = twistOf(angle);
  await fixClippingAsync([body, shirt], { animationGroups: [clip] });
  for (const isFixed of [false, true]) {
    fixOf(shirt).enabled = isFixed;
    skeleton.bones[1].rotationQuaternion = twistOf(0.9 * angle);
    expect(crossings(body, shirt) === 0).toBe(isFixed);
  }
});

test.each([
  [0.025, 0.3],
  [0.04, -0.4],
])(
  "a shirt with %f of room keeps it in a bend of %f, though in a clip an arm sinks in it then",
  async (room, angle) => {
    const scene = sceneForTubes();
    const skeleton = addSkeleton(scene);
    const bone = new Bone("arm", skeleton, skeleton.bones[0], Matrix.Translation(0.5, -0.4, 0));
    const [trunk, arm] = [tube(0.1, 0.4, -0.4, 41, 25), tube(0.04, 0.1, -0.1, 11, 13, 0.5)];
    const body = addMesh(scene, "Body", joined(trunk, arm));
    const shirt = addMesh(scene, "Shirt", tube(0.1 + room, 0.3, -0.3, 31, 25));
    for (const mesh of [body, shirt]) skin(mesh, skeleton, 0.16);
    body.setVerticesData(
      "matricesIndices",
      body.getVerticesData("matricesIndices").fill(2, (4 * trunk.positions.length) / 3),
    );
    const clip = addClip(skeleton, angle);
    const reach = new Animation("reach", "position", 30, Animation.ANIMATIONTYPE_VECTOR3);
    reach.setKeys([0.5, 0.1 + room, 0.1 + room].map((x, i) => ({ frame: 15 * i, value: new Vector3(x, -0.4, 0) })));
    clip.addTargetedAnimation(reach, bone);
    await fixClippingAsync([body, shirt], { animationGroups: [clip] });
    skeleton.bones[1].rotationQuaternion = bendOf(angle);
    skeleton.prepare(true);
    expect(largestMove(shirt)).toBeLessThan(0.001);
  },
);

describe("mended weights", () => {
  test("are those of the skin under them", () => {
    // The authored ones are 0.05 / 0.16 out all through the bend.
    for (const { y, share } of elbowSharesOf(shared.sleeve).filter((one) => Math.abs(one.y) < 0.05))
      expect(Math.abs(share - (0.5 - y / 0.16))).toBeLessThan(0.03);
  });

  test("leave the authored ones readable, and give way to them again", async () => {
    const { body, sleeve, clip, authored } = await fixedArm();
    const [mended, behavior] = [weightsOf(sleeve), fixOf(sleeve)];
    expect(mended).not.toEqual(authored);
    expect([...authoredVerticesData(sleeve, "matricesWeights")]).toEqual(authored);
    behavior.enabled = false;
    expect(weightsOf(sleeve)).toEqual(authored);
    behavior.enabled = true;
    // A second search starts from the authored weights too.
    await fixClippingAsync([body, sleeve], { animationGroups: [clip], clearance: 0.003 + 1e-9 });
    expect(furthest(weightsOf(sleeve), mended)).toBeLessThan(1e-4);
    sleeve.removeBehavior(behavior);
    expect([weightsOf(sleeve), sleeve.morphTargetManager]).toEqual([authored, null]);
    expect(sleeve.skeleton.onBeforeComputeObservable.observers).toEqual([]);
  });

  test("are replaced by a search that mends them otherwise", async () => {
    const [{ body, sleeve, clip }, options] = [await fixedArm(), { maxDepth: 0.06 }];
    const first = weightsOf(sleeve);
    await fixClippingAsync([body, sleeve], { animationGroups: [clip], ...options });
    const fresh = weightsOf((await fixedArm(undefined, options)).sleeve);
    expect(furthest(first, fresh)).toBeGreaterThan(1e-4);
    expect(furthest(weightsOf(sleeve), fresh)).toBeLessThan(1e-4);
    expect(logged).toEqual([]);
  });

  test("are not for an excluded vertex, a clone from before, or a garment that must stay as authored", async () => {
    const { body, sleeve, clip, bend } = sleevedArm();
    const [authored, clone, vertex] = [weightsOf(sleeve), sleeve.clone("Clone"), 6 * 17 + 4];
    await fixClippingAsync([body, sleeve], { animationGroups: [clip] });
    expect(weightsOf(clone)).toEqual(authored);
    fixOf(sleeve).excluded = [vertex];
    bend(1);
    const [own, cloned] = [sleeve, clone].map((mesh) => pointsOf(Float32Array.from(drawnLocally(mesh))));
    expect(furthest(own[vertex], cloned[vertex])).toBeLessThan(1e-7);
    expect(furthest(own[vertex + 1], cloned[vertex + 1])).toBeGreaterThan(0.005);
    await fixClippingAsync([body, sleeve], { animationGroups: [clip], move: "inner" });
    expect([weightsOf(sleeve), sleeve.morphTargetManager]).toEqual([authored, null]);
  });

  test("keep the share of a bone that only the garment has", async () => {
    const { body, sleeve, clip } = sleevedArm();
    new Bone("frill", sleeve.skeleton, sleeve.skeleton.bones[1], Matrix.Translation(0.01, 0, 0));
    sleeve.setVerticesData(
      "matricesIndices",
      sleeve.getVerticesData("matricesIndices").map((joint, i) => (i % 4 === 2 ? 2 : joint)),
    );
    sleeve.setVerticesData(
      "matricesWeights",
      weightsOf(sleeve).map((weight, i) => (i % 4 === 2 ? 0.1 : 0.9 * weight)),
    );
    const authored = weightsOf(sleeve);
    await fixClippingAsync([body, sleeve], { animationGroups: [clip] });
    const [joints, weights] = [sleeve.getVerticesData("matricesIndices"), weightsOf(sleeve)];
    expect(weights).not.toEqual(authored);
    const onFrill = weights.filter((_, i) => joints[i] === 2);
    expect(onFrill).toHaveLength(sleeve.getTotalVertices());
    for (const weight of onFrill) expect(weight).toBeCloseTo(0.1, 5);
  });
});

describe("correctives", () => {
  test("are off at rest, and while what they cover is", () => {
    const { body, sleeve, bend } = shared;
    bend(0);
    expect(largestMove(sleeve)).toBe(0);
    bend(1.2);
    expect(largestMove(sleeve)).toBeGreaterThan(0.001);
    body.setEnabled(false);
    expect(largestMove(sleeve)).toBe(0);
    body.setEnabled(true);
    expect(largestMove(sleeve)).toBeGreaterThan(0.001);
  });

  test.each([[[0, 0, 1]], [[0, 1, 0]], [[0.6, 0.5, -0.4]]])("never jump in a whole turn about %j", (axis) => {
    const { sleeve, bend } = shared;
    const largestStep = (count) => {
      const shapes = Array.from({ length: count + 1 }, (_, i) => {
        bend((2 * Math.PI * i) / count, new Vector3(...axis));
        return Float32Array.from(sleeve.getPositionData(false, true));
      });
      return greatest(shapes.slice(1).map((shape, i) => furthest(shape, shapes[i])));
    };
    // A jump would be as large however small the steps are.
    expect(largestStep(200)).toBeLessThan(0.3 * largestStep(50));
  });

  test("count in what findClippingAsync sees", async () => {
    const { body, sleeve, clip, report } = shared;
    const deepest = ({ regions }) => Math.max(0, ...regions.map(({ depth }) => depth));
    expect(deepest(report)).toBeGreaterThan(0.005);
    const { regions } = await findClippingAsync([body, sleeve], { animationGroups: [clip] });
    expect(deepest({ regions })).toBeCloseTo(deepest({ regions: report.remaining }), 3);
    expect(deepest({ regions })).toBeLessThan(0.001);
  });

  test("take no more vertex attributes than there are, where targets have no texture", async () => {
    const { scene, body, sleeve, clip, bend } = sleevedArm();
    for (const name of ["a", "b", "c"]) addSlider(sleeve, name, ([x, y, z]) => [1.01 * x, y, z]).influence = 0.1;
    await fixClippingAsync([body, sleeve], { animationGroups: [clip] });
    bend(1, new Vector3(1, 1, 1));
    sleeve.alwaysSelectAsActiveMesh = true;
    await scene.whenReadyAsync();
    render(scene, 2);
    const { numTargets, numMaxInfluencers } = sleeve.morphTargetManager;
    // Positions, normals, joints and weights leave 12 of 16, and each target takes two.
    expect([numTargets > 6, numMaxInfluencers, logged]).toEqual([true, 6, []]);
  });

  test("in a texture stay on from stride to stride, with no shape of their own, and go off once they are not needed", async () => {
    const [{ sleeve, bend }, plain] = [await fixedArm(), shared];
    const manager = sleeve.morphTargetManager;
    Object.defineProperty(manager, "isUsingTextureForTargets", { value: true, configurable: true });
    const targets = Array.from({ length: manager.numTargets }, (_, i) => manager.getTarget(i));
    const countOn = () => targets.filter(({ influence }) => influence > 0).length;
    bend(1);
    const needed = countOn();
    bend(-1);
    let switches = 0;
    for (const target of targets) target.onInfluenceChanged.add((hasSwitched) => (switches += Number(hasSwitched)));
    for (let pose = 0; pose <= 300; pose++) bend(pose % 2 ? -1 : 1);
    plain.bend(1);
    expect(switches).toBe(0);
    expect(furthest(drawnLocally(sleeve), drawnLocally(plain.sleeve))).toBeLessThan(1e-12);
    expect(countOn()).toBeGreaterThan(needed);
    for (let pose = 0; pose < 300; pose++) bend(1);
    expect(countOn()).toBe(needed);
    bend(0);
    expect(countOn()).toBe(0);
    delete manager.isUsingTextureForTargets;
  });

  test("follow a copy's own skeleton", async () => {
    const { scene, root, sleeve, bend } = await fixedArm();
    const copy = root.clone("Copy");
    const [meshes, skeleton] = [copy.getChildMeshes(), sleeve.skeleton.clone("Copy")];
    for (const mesh of meshes) mesh.skeleton = skeleton;
    for (const bone of skeleton.bones)
      bone.linkTransformNode(copy.getDescendants().find(({ name }) => name.endsWith(bone.name)));
    await Promise.resolve();
    scene.render();
    bend(1);
    const [bent, itsSleeve] = [drawnLocally(sleeve), meshes.find(({ name }) => name.endsWith("Sleeve"))];
    expect([itsSleeve.geometry === sleeve.geometry, largestMove(itsSleeve)]).toEqual([true, 0]);
    skeleton.bones[1].getTransformNode().rotationQuaternion = sleeve.skeleton.bones[1].rotationQuaternion.clone();
    expect(furthest(drawnLocally(itsSleeve), bent)).toBeLessThan(1e-6);
    itsSleeve.removeBehavior(fixOf(itsSleeve));
    expect(furthest(drawnLocally(sleeve), bent)).toBe(0);
    expect(furthest(drawnLocally(itsSleeve), bent)).toBeGreaterThan(0.005);
  });

  test("move the pinned part of cloth as they move the skinned mesh", async () => {
    const { scene, sleeve, bend, authored } = await fixedArm();
    bend(1);
    const skinned = drawnLocally(sleeve);
    sleeve.addBehavior(new ClothBehavior({ pins: () => true, colliders: [] }));
    for (const angle of [0.5, 1]) {
      bend(angle);
      render(scene, 2);
    }
    expect(furthest(drawnLocally(sleeve), skinned)).toBeLessThan(1e-5);
    sleeve.removeBehavior(fixOf(sleeve));
    render(scene, 2);
    const bare = sleevedArm();
    bare.bend(1);
    expect(furthest(drawnLocally(sleeve), drawnLocally(bare.sleeve))).toBeLessThan(1e-5);
    sleeve.removeBehavior(sleeve.behaviors[0]);
    expect(weightsOf(sleeve)).toEqual(authored);
  });
});

describe("a saved fix", () => {
  test("gives a fresh model the same weights and correctives", () => {
    const [text, fresh] = [JSON.stringify(saveClippingFix(shared.scene.meshes)), sleevedArm()];
    applyClippingFix(fresh.scene.meshes, JSON.parse(text));
    for (const { bend } of [shared, fresh]) bend(-1.1);
    expect(furthest(drawnLocally(fresh.sleeve), drawnLocally(shared.sleeve))).toBe(0);
    expect([JSON.parse(text).version, JSON.stringify(saveClippingFix(fresh.scene.meshes))]).toEqual([2, text]);
  });

  test.each([
    ["INVALID_FILE", (fix) => (fix.corrections[0].driver.axes = [1])],
    ["INVALID_FILE", (fix) => (fix.corrections[0].driver = null)],
    ["MESH_CHANGED", (fix) => (fix.corrections[0].driver.joints = [7, 0])],
    ["INVALID_FILE", (fix) => (fix.weights.mended = "AAAAAA==")],
    ["INVALID_FILE", (fix) => (fix.weights = 3)],
  ])("is refused with %s after %s", (code, damage) => {
    const [saved, { scene, sleeve }] = [saveClippingFix([shared.sleeve]), sleevedArm()];
    const authored = weightsOf(sleeve);
    damage(saved.fixes[0]);
    expectDrapeError(() => applyClippingFix(scene.meshes, saved), code);
    expect([sleeve.behaviors, weightsOf(sleeve)]).toEqual([[], authored]);
  });
});

test("parts of one mesh are fixed as two meshes are, unless they overlap", async () => {
  const { body, sleeve, root, clip, bend } = sleevedArm();
  const count = body.getTotalVertices();
  const mesh = Object.assign(Mesh.MergeMeshes([body, sleeve], true), {
    skeleton: root.getScene().skeletons[0],
    parent: root,
  });
  const all = [...Array(mesh.getTotalVertices()).keys()];
  const parts = [all.slice(0, count), all.slice(count)].map((vertices) => ({ mesh, vertices }));
  await expectRejection(fixClippingAsync([parts[0], { mesh, vertices: all }]), "INVALID_ARGUMENT", "overlap");
  await expectRejection(fixClippingAsync([parts[0], mesh]), "INVALID_ARGUMENT", "twice");
  await expectRejection(fixClippingAsync([parts[0], { mesh, vertices: [1e6] }]), "INDEX_OUT_OF_RANGE", mesh.name);
  await fixClippingAsync(parts, { animationGroups: [clip] });
  for (const pose of [bend, shared.bend]) pose(1);
  const apart = [...drawnLocally(shared.body), ...drawnLocally(shared.sleeve)];
  expect(furthest(drawnLocally(mesh), apart)).toBeLessThan(5e-4);
});

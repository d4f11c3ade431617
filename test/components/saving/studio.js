// A scene with a use for every Behavior. The version 1 fixture was saved from these meshes: they must not change.
import { Animation } from "@babylonjs/core/Animations/animation.js";
import { AnimationGroup } from "@babylonjs/core/Animations/animationGroup.js";
import { Bone } from "@babylonjs/core/Bones/bone.js";
import { Skeleton } from "@babylonjs/core/Bones/skeleton.js";
import { Matrix, Quaternion, Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import {
  ClothBehavior,
  ColliderBehavior,
  configureDrape,
  drapeBehaviorsOf,
  fixClippingAsync,
  ReprojectBehavior,
  setSceneWind,
  ShrinkwrapBehavior,
  SurfaceDeformBehavior,
} from "babylon-drape";
import { greatest, shifts } from "../../support/geometry.js";
import { drawn, makeScene, meshOf, render } from "../../support/scene.js";
import { ball, cuboid, curtain } from "../../support/shapes.js";
import { addSlider, skin, tube, waisted } from "../clipping/support.js";

/** Two bones that meet at the origin, driven by nodes as a glTF file's are, and a clip that bends them and back. */
function addRig(root) {
  const scene = root.getScene(),
    skeleton = new Skeleton("Arm", "Arm", scene);
  let parent = root;
  for (const [name, y] of [
    ["shoulder", 0.4],
    ["elbow", -0.4],
  ]) {
    const place = { parent, position: new Vector3(0, y, 0), rotationQuaternion: Quaternion.Identity() };
    parent = Object.assign(new TransformNode(name, scene), place);
    new Bone(name, skeleton, skeleton.bones.at(-1), Matrix.Translation(0, y, 0)).linkTransformNode(parent);
  }
  const track = new Animation("bend", "rotationQuaternion", 60, Animation.ANIMATIONTYPE_QUATERNION);
  track.setKeys(
    [0, 0.7, 0].map((angle, i) => ({ frame: 30 * i, value: Quaternion.RotationAxis(Vector3.Forward(), angle) })),
  );
  new AnimationGroup("Bend", scene).addTargetedAnimation(track, parent);
  return skeleton;
}

export function buildStudio(options) {
  const scene = makeScene(options),
    root = new TransformNode("Figure", scene),
    skeleton = addRig(root);
  const add = (name, data, x = 0, y = 0, z = 0) =>
    Object.assign(meshOf(name, data, scene), { position: new Vector3(x, y, z) });
  for (const [name, data] of Object.entries({
    Body: tube(0.1, 0.4, -0.4, 21, 13),
    Sleeve: tube(waisted(0.11, 0.095), 0.2, -0.2, 11, 13),
    Skirt: tube((y) => 0.12 - 0.5 * (y + 0.1), -0.1, -0.5, 7, 13),
  }))
    skin(Object.assign(add(name, data), { parent: root }), skeleton, 0.1);
  addSlider(scene.getMeshByName("Body"), "heavy", ([x, y, z]) => [1.02 * x, y, 1.02 * z]);
  add("Flag", curtain(7, 0.6), 2, 1);
  add("Banner", curtain(7, 0.6), 3, 1);
  add("Badge", curtain(3, 0.1), 2, 0.7, -0.01);
  add("Ball", ball(0.2, [0, 0, 0], 6), 2.1, 0.5, 0.25).setVerticesData("normal", ball(1, [0, 0, 0], 6).positions);
  add("Belt", tube(0.3, 0.05, -0.05, 3, 9), 2.1, 0.5, 0.25);
  add("Cage", cuboid([0, 0, 0], [0.2, 0.2, 0.2]), 2.1, 0.5, 0.25);
  return scene;
}

export const painted = () =>
  Float32Array.from({ length: 49 }, (_, i) => (i < 7 ? 0 : i % 5 === 0 ? Infinity : 0.01 * i));

export async function tune(scene) {
  const mesh = (name) => scene.getMeshByName(name);
  const add = (name, behavior) => (mesh(name).addBehavior(behavior), behavior.whenReadyAsync());
  const pole = { kind: "capsule", a: new Vector3(1.8, 0.5, 0.1), b: [3.2, 0.6, 0.1], radius: 0.05 };
  const crate = {
    kind: "box",
    center: [3, 0.4, 0.1],
    halfExtents: [0.1, 0.2, 0.05],
    rotation: Quaternion.RotationYawPitchRoll(0.3, 0.2, 0.1),
  };
  configureDrape(scene, { budget: 1000 });
  setSceneWind(scene, [1, 0, 2]);
  await add("Cage", new ReprojectBehavior({ source: mesh("Ball"), levels: 2, maxDistance: 1, onProgress() {} }));
  await add(
    "Belt",
    new ShrinkwrapBehavior({
      target: mesh("Ball"),
      offset: 0.004,
      weights: Array.from({ length: 27 }, (_, i) => i / 26),
      signal: new AbortController().signal,
    }),
  );
  await add("Badge", new SurfaceDeformBehavior({ target: mesh("Flag") }));
  await add("Ball", new ColliderBehavior({ shape: "sphere" }));
  await fixClippingAsync([mesh("Body"), mesh("Sleeve")], {
    poses: 0,
    exclude: [{ mesh: mesh("Body"), vertices: [0, 1] }],
  });
  await add(
    "Flag",
    new ClothBehavior({ fabric: "silk", pins: "left", wind: new Vector3(2, 0, 1), colliders: [mesh("Ball"), pole] }),
  );
  await add(
    "Banner",
    new ClothBehavior({
      fabric: { density: 0.3, stretchStiffness: Infinity },
      maxDistance: painted(),
      maxSpeed: Infinity,
      colliders: [pole, crate],
    }),
  );
  await add("Skirt", new ClothBehavior({ pins: ({ y }) => y > -0.11, colliders: [mesh("Body").skeleton], damping: 4 }));
  return scene;
}

export const NAMES = ["Body", "Sleeve", "Skirt", "Flag", "Banner", "Badge", "Belt", "Cage"];

/** Plays the clip, and gives where each of `names` is drawn after that. */
export function motionOf(scene, names = NAMES, frames = 20) {
  for (const clip of scene.animationGroups) clip.stop();
  scene.animationGroups[0]?.start(true);
  render(scene, frames);
  return names.map((name) => drawn(scene.getMeshByName(name)));
}

/** The farthest that any vertex of one motion is from its place in the other. */
export function gapBetween(one, other) {
  expect(other.map(({ length }) => length)).toEqual(one.map(({ length }) => length));
  return greatest(one.flatMap((positions, i) => shifts(positions, other[i])));
}

export const behaviorOn = (scene, mesh, name = "Cloth") => scene.getMeshByName(mesh).getBehaviorByName(name);

export const listOf = (scene) =>
  drapeBehaviorsOf(scene)
    .all.map(({ name, attachedNode }) => `${name} ${attachedNode.name}`)
    .sort();

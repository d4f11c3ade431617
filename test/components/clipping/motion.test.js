import { Animation } from "@babylonjs/core/Animations/animation.js";
import { AnimationGroup } from "@babylonjs/core/Animations/animationGroup.js";
import { findClippingAsync, fixClippingAsync } from "babylon-drape";
import {
  addMesh,
  addSkeleton,
  addSlider,
  ARM,
  bendOf,
  crossings,
  elbow,
  largestMove,
  limbAndSleeve,
  localPointsOf,
  sceneForTubes,
  skin,
  tube,
  waistOf,
} from "./support.js";

test.each([
  ["one skeleton", false],
  ["a skeleton each", true],
])("an elbow stays in its sleeve all through a clip, with %s", async (_, separate) => {
  const { body, sleeve, clip, crossingsAt } = elbow({ separate });
  expect(crossingsAt(0)).toBe(0);
  expect(crossingsAt(0.9)).toBeGreaterThan(0);
  const { regions } = await fixClippingAsync([body, sleeve], { animationGroups: [clip] });
  expect(regions[0].worstPose.animationGroup).toBe(clip);
  expect(regions[0].worstPose.frame).toBeGreaterThan(25);
  expect([0, 0.33, 0.71, 0.9].map(crossingsAt)).toEqual([0, 0, 0, 0]);
  expect(largestMove(body, ([, y]) => Math.abs(y) > 0.2)).toBe(0);
});

test("with no clips the joints are bent anyway, unless poses is 0", async () => {
  const { body, sleeve, crossingsAt } = elbow();
  expect((await findClippingAsync([body, sleeve], { poses: 0 })).regions).toEqual([]);
  await fixClippingAsync([body, sleeve]);
  expect([-0.9, 0.9].map(crossingsAt)).toEqual([0, 0]);
});

test("a clip that is playing, and a slider, go on as if there were no search", async () => {
  const [watched, twin] = [elbow(), elbow()];
  for (const { body, clip } of [watched, twin]) {
    addSlider(body, "long", ([x, y, z]) => [x, 1.1 * y, z]).influence = 0.3;
    clip.start(true);
  }
  let slices = 0;
  const onProgress = () => {
    expect(localPointsOf(watched.body)).toEqual(localPointsOf(twin.body));
    for (const { scene } of [watched, twin]) scene.render();
    slices++;
  };
  await fixClippingAsync([watched.body, watched.sleeve], { animationGroups: [watched.clip], onProgress });
  expect(slices).toBeGreaterThan(1);
  watched.sleeve.getBehaviorByName("ClippingFix").enabled = false;
  expect(localPointsOf(watched.sleeve)).toEqual(localPointsOf(twin.sleeve));
  expect([watched.clip.isPlaying, watched.body.morphTargetManager.getTarget(0).influence]).toEqual([true, 0.3]);
});

test("the fix follows a slider, and takes nothing for it while it is at 0", async () => {
  const { scene, body, sleeve } = limbAndSleeve();
  const heavy = addSlider(body, "heavy", ([x, y, z]) => (Math.abs(y) < 0.15 ? [1.2 * x, y, 1.2 * z] : [x, y, z]));
  const { regions } = await fixClippingAsync([body, sleeve]);
  expect(regions[0].worstPose).toMatchObject({ morphTarget: heavy, influence: 1 });
  expect(waistOf(body)).toBeGreaterThan(ARM - 0.009);
  for (const influence of [0.5, 1]) {
    heavy.influence = influence;
    scene.render();
    expect(crossings(body, sleeve)).toBe(0);
  }
  expect((await findClippingAsync([body, sleeve])).regions).toEqual([]);
  sleeve.setEnabled(false);
  expect(waistOf(body)).toBeCloseTo(1.2 * ARM, 6);
});

test("a cuff that hangs from a bone is fixed where it sits at rest, whatever the pose during the search", async () => {
  const scene = sceneForTubes(),
    body = addMesh(scene, "Body", tube(0.05, 0.4, -0.4, 81, 25));
  const cuff = addMesh(scene, "Cuff", tube(0.047, -0.2, -0.3, 11, 25));
  skin(body, addSkeleton(scene), 0.08);
  cuff.attachToBone(body.skeleton.bones[1], body);
  body.skeleton.bones[1].rotationQuaternion = bendOf(1);
  await fixClippingAsync([body, cuff]);
  body.skeleton.bones[1].rotationQuaternion = bendOf(0);
  expect(crossings(body, cuff)).toBe(0);
  expect(largestMove(body)).toBeLessThan(0.008);
});

test("a clip that moves an unskinned garment is followed too", async () => {
  const scene = sceneForTubes(),
    body = addMesh(scene, "Body", tube(ARM, 0.4, -0.4)),
    ring = addMesh(scene, "Ring", tube(0.11, 0.1, -0.1, 11));
  const slide = new Animation("slide", "position.x", 30, Animation.ANIMATIONTYPE_FLOAT),
    clip = new AnimationGroup("Slide", scene);
  slide.setKeys([
    { frame: 0, value: 0 },
    { frame: 30, value: 0.015 },
  ]);
  clip.addTargetedAnimation(slide, ring);
  const { regions } = await findClippingAsync([body, ring], { animationGroups: [clip] });
  expect(regions[0].depth).toBeCloseTo(ARM + 0.015 - 0.11, 3);
  expect([regions[0].worstPose.frame, ring.position.x]).toEqual([30, 0]);
});

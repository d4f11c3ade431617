import { findClippingAsync, fixClippingAsync } from "babylon-drape";
import {
  addClip, addMesh, addSkeleton, addSlider, ARM, bendOf, crossings, drawn, largestMove, limbAndSleeve, newScene, skin, tube, waistOf,
} from "./support.js";

/** The sleeve is clear at rest. Its weights blend over more of the arm than the skin's, so it cuts the corner of a bend. */
function elbow({ separate = false } = {}) {
  const scene = newScene(), body = addMesh(scene, "Body", tube(0.05, 0.4, -0.4, 81, 25)),
    sleeve = addMesh(scene, "Sleeve", tube(0.055, 0.3, -0.3, 41, 25));
  skin(body, addSkeleton(scene), 0.08);
  skin(sleeve, separate ? addSkeleton(scene) : body.skeleton, 0.14);
  const crossingsAt = (angle) => {
    for (const { bones } of scene.skeletons) bones[1].rotationQuaternion = bendOf(angle);
    return crossings(body, sleeve);
  };
  return { scene, body, sleeve, crossingsAt, clip: addClip(body.skeleton, 0.9) };
}

test.each([["one skeleton", false], ["a skeleton each", true]])("an elbow stays in its sleeve all through a clip, with %s",
  async (_, separate) => {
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
    expect(drawn(watched.body)).toEqual(drawn(twin.body));
    for (const { scene } of [watched, twin]) scene.render();
    slices++;
  };
  await fixClippingAsync([watched.body, watched.sleeve], { animationGroups: [watched.clip], onProgress });
  expect(slices).toBeGreaterThan(1);
  expect(drawn(watched.sleeve)).toEqual(drawn(twin.sleeve));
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

import { findClippingAsync, fixClippingAsync, showClippingPose, snapshotClippingFix } from "babylon-drape";
import { expectDrapeError } from "../../support/errors.js";
import { addSlider, ARM, crossings, elbow, limbAndSleeve, localPointsOf, waistOf } from "./support.js";

test.each([
  ["a clip's", true],
  ["a trial bend's", false],
])("%s worst pose is held over a playing clip, and let go", async (_, given) => {
  const [{ scene, body, sleeve, clip }, twin] = [elbow({ separate: true }), elbow()];
  const { regions } = await findClippingAsync([body, sleeve], { animationGroups: given ? [clip] : [], poses: 12 });
  const straight = localPointsOf(body);
  showClippingPose(regions[0].worstPose)();
  expect(localPointsOf(body)).toEqual(straight);

  for (const playing of [clip, twin.clip]) playing.start(true);
  const release = showClippingPose(regions[0].worstPose),
    held = localPointsOf(body);
  const play = () => [scene, twin.scene].forEach((one) => one.render());
  for (let frame = 0; frame < 3; frame++) play();
  expect(localPointsOf(body)).toEqual(held);
  expect(crossings(body, sleeve)).toBeGreaterThan(0);
  release();
  play();
  expect(localPointsOf(body)).toEqual(localPointsOf(twin.body));
});

test("a slider's pose moves the slider, and a pose that is from no report is refused", async () => {
  const { body, sleeve } = limbAndSleeve(),
    heavy = addSlider(body, "heavy", ([x, y, z]) => [1.2 * x, y, 1.2 * z]);
  const release = showClippingPose((await findClippingAsync([body, sleeve])).regions[0].worstPose);
  expect(waistOf(body)).toBeCloseTo(1.2 * ARM, 6);
  release();
  expect(heavy.influence).toBe(0);
  expectDrapeError(() => showClippingPose({ description: "mine" }), "INVALID_ARGUMENT", "worstPose");
});

test("the Behavior has its fix's report, and what it takes to run it again", async () => {
  const { body, sleeve } = limbAndSleeve();
  const report = await fixClippingAsync([body, [sleeve]], { clearance: 0.004, onProgress: () => {} });
  const [{ search, report: kept }] = body.behaviors;
  expect(kept).toBe(report);
  expect(search.options).toEqual({ clearance: 0.004 });
  expect((await fixClippingAsync(search.layers, search.options)).computed).toBe(0);
});

test("snapshots undo and redo a fix and its exclusions", async () => {
  const { scene, body, sleeve } = limbAndSleeve(),
    steps = [];
  const note = () =>
    steps.push({
      restore: snapshotClippingFix(scene.meshes),
      shape: localPointsOf(body),
      count: body.behaviors.length,
    });
  note();
  await fixClippingAsync([body, sleeve]);
  note();
  await fixClippingAsync([body, sleeve], { clearance: 0.008, exclude: [{ mesh: body, vertices: [40 * 49 + 7] }] });
  note();
  for (const { restore, shape, count } of [1, 0, 2, 0, 1].map((step) => steps[step])) {
    restore();
    expect([localPointsOf(body), body.behaviors.length]).toEqual([shape, count]);
  }
});

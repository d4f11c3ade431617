import {
  ClothBehavior,
  fixClippingAsync,
  ReprojectBehavior,
  ShrinkwrapBehavior,
  SurfaceDeformBehavior,
} from "babylon-drape";
import { addMesh, ARM, crossings, localPointsOf, sceneForTubes, tube, waisted, waistOf } from "./support.js";

/** A vest 2 cm off the body, and a coat whose waist is tighter than the body. Fitted, the vest lies at 0.105. */
function outfit() {
  const scene = sceneForTubes(),
    body = addMesh(scene, "Body", tube(ARM, 0.4, -0.4, 41, 33));
  const vest = addMesh(scene, "Vest", tube(0.12, 0.2, -0.2, 21, 29));
  const coat = addMesh(scene, "Coat", tube(waisted(0.135, 0.098), 0.26, -0.26, 27, 25));
  return { scene, body, vest, coat, render: () => [0, 1, 2].forEach(() => scene.render()) };
}

const BEHAVIORS = [
  ["a shrinkwrap", 0.105, ({ body }) => [new ShrinkwrapBehavior({ target: body, offset: 0.005 })]],
  ["a live shrinkwrap", 0.105, ({ body }) => [new ShrinkwrapBehavior({ target: body, offset: 0.005, live: true })]],
  ["a surface deform", 0.12, ({ body }) => [new SurfaceDeformBehavior({ target: body })]],
  ["cloth", 0.12, () => [new ClothBehavior({ pins: () => true, colliders: [] })]],
  [
    "a shrinkwrap and cloth",
    0.105,
    ({ body }) => [
      new ClothBehavior({ pins: () => true, colliders: [] }),
      new ShrinkwrapBehavior({ target: body, offset: 0.005 }),
    ],
  ],
];

describe.each(["before", "after"])("added %s the fix,", (when) => {
  test.each(BEHAVIORS)("%s keeps the vest under the coat, and each comes off by itself", async (_, waist, make) => {
    const figure = outfit(),
      { vest, coat, render } = figure,
      authored = localPointsOf(vest),
      behaviors = make(figure);
    const add = () => behaviors.forEach((behavior) => vest.addBehavior(behavior));
    // Not awaited: the search has to wait for the fit.
    if (when === "before") add();
    await fixClippingAsync([vest, coat]);
    if (when === "after") add();
    await Promise.all(behaviors.map((behavior) => behavior.whenReadyAsync()));
    render();
    expect(crossings(vest, coat)).toBe(0);
    if (when === "before") expect(waistOf(vest)).toBeGreaterThan(0.098 - 0.006);

    coat.setEnabled(false);
    render();
    // The body's flat faces lie up to 0.5 mm within its radius.
    expect(Math.abs(waistOf(vest) - waist)).toBeLessThan(0.0006);
    coat.setEnabled(true);
    for (const behavior of [...vest.behaviors]) vest.removeBehavior(behavior);
    expect([localPointsOf(vest), vest.morphTargetManager]).toEqual([authored, null]);
  });
});

test("a fix of the body leaves a garment that follows the body clear of it", async () => {
  const { body, vest, coat, render } = outfit(),
    follow = new SurfaceDeformBehavior({ target: body });
  vest.addBehavior(follow);
  await fixClippingAsync([body, vest, coat]);
  render();
  expect([crossings(body, vest), crossings(vest, coat)]).toEqual([0, 0]);
});

test("a reprojected mesh is fixed at its new density, and a fix waits while the vertices are others", async () => {
  const { scene, vest, coat, render } = outfit(),
    source = addMesh(scene, "Sculpt", tube(0.12, 0.25, -0.25, 41, 61));
  await fixClippingAsync([vest, coat]);
  const coarse = localPointsOf(vest),
    reproject = new ReprojectBehavior({ source, levels: 1 });
  vest.addBehavior(reproject);
  await reproject.whenReadyAsync();
  render();
  expect(waistOf(vest)).toBeCloseTo(0.12, 3);
  vest.removeBehavior(reproject);
  expect(localPointsOf(vest)).toEqual(coarse);

  vest.addBehavior(reproject);
  await fixClippingAsync([vest, coat]);
  expect(localPointsOf(vest).length).toBeGreaterThan(3 * coarse.length);
  expect(crossings(vest, coat)).toBe(0);
});

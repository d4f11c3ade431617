import { advance, capture, serveGallery } from "./galleryPage.js";
import { describeInBrowser } from "./harness.js";
import { mismatch, red, region, yellow } from "./pixels.js";
import { visitWardrobe } from "./wardrobe.js";

const widthOf = ({ left, right }) => right - left;

describeInBrowser("the fitting samples", (newPage) => {
  let server;
  beforeAll(async () => {
    server = await serveGallery();
  });
  afterAll(() => server?.close());

  async function open(id) {
    const page = await newPage({ viewport: { width: 400, height: 300 } });
    await page.goto(`${server.url}?manual#${id}`);
    // Without a GPU, compiling the shaders for shadows and the floor would take most of the time.
    await page.evaluate(() => {
      const { scene, ready } = window.gallery;
      scene.shadowsEnabled = false;
      scene.getMeshByName("Floor").dispose();
      return ready;
    });
    expect(await page.getAttribute("#status", "class")).not.toBe("error");
    return page;
  }

  const switchOff = (page, name) => page.getByRole("switch", { name }).evaluate((input) => input.click());

  test("tubes are drawn as narrow as her hips when wrapped, and as they were made when not", async () => {
    const page = await open("shrinkwrap");
    const wrapped = region(await capture(page), red);
    await switchOff(page, "Shrinkwrap");
    // The skirt's tube is 0.42 m by 0.34 m, and her hips about 0.33 m by 0.22 m.
    const ratio = widthOf(wrapped) / widthOf(region(await capture(page), red));
    expect(ratio).toBeGreaterThan(0.65);
    expect(ratio).toBeLessThan(0.87);
  });

  test("rings blow out with the cloth that they follow, and hang straight without it", async () => {
    const page = await open("surface-deform");
    await advance(page, 90);
    const blown = region(await capture(page), yellow);
    await switchOff(page, "Surface deform");
    const still = region(await capture(page), yellow);
    expect(blown.count).toBeGreaterThan(still.count / 2);
    expect(mismatch(blown, still)).toBeGreaterThan(0.4);
    expect(Math.abs(blown.top - still.top)).toBeLessThan(3); // both hang from the rail
  });

  test("a reprojected cube is drawn, textured, with the outline of its sculpt", async () => {
    const page = await open("reproject");
    await page.evaluate(() => {
      const { scene } = window.gallery;
      scene.getMeshByName("Sculpt on show").position.copyFrom(scene.getMeshByName("Cage").position);
      scene.getMeshByName("Cage").isVisible = false;
    });
    const sculpt = region(await capture(page), yellow);
    await page.evaluate(() =>
      ["Cage", "Sculpt on show"].forEach((name, i) => (window.gallery.scene.getMeshByName(name).isVisible = i === 0)),
    );
    const checks = region(await capture(page), red);
    for (const side of ["left", "right", "top"]) expect(Math.abs(checks[side] - sculpt[side])).toBeLessThan(4);
    // Half of the checks are red.
    expect(checks.count / sculpt.count).toBeGreaterThan(0.35);
    expect(checks.count / sculpt.count).toBeLessThan(0.65);
  });

  test("an unrigged dress walks with her as cloth, and shows her chest once its fit is taken away", async () => {
    const page = await open("dress-up");
    const standing = region(await capture(page), red);
    await advance(page, 110);
    const walking = region(await capture(page), red);
    // The camera has followed her for some two metres, so a dress left behind would be out of view.
    expect(Math.abs(walking.x - standing.x)).toBeLessThan(10);
    expect(walking.count).toBeGreaterThan(0.7 * standing.count);
    await switchOff(page, "Cloth");
    const skinned = region(await capture(page), red);
    expect(mismatch(walking, skinned)).toBeGreaterThan(0.1);
    await switchOff(page, "Fit");
    const bodice = ({ mask }) => mask.subarray(400 * 75, 400 * 115).reduce((sum, inside) => sum + inside, 0);
    expect(bodice(region(await capture(page), red))).toBeLessThan(0.8 * bodice(skinned));
  });

  test("in the wardrobe a dropped body wears dropped garments, which are reordered, taken off and downloaded", async () =>
    visitWardrobe(await newPage({ viewport: { width: 1100, height: 700 } }), server.url));
});

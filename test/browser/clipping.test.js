import { capture, openSample, serveGallery } from "./galleryPage.js";
import { makeGlb } from "./glb.js";
import { describeInBrowser } from "./harness.js";
import { mismatch, red, region } from "./pixels.js";

const skin = (r, g, b) => r > 120 && r > 1.08 * g && r < 1.5 * g && g > 1.05 * b && g < 1.4 * b;

describeInBrowser("the clipping scene", (newPage) => {
  let server;
  beforeAll(async () => {
    server = await serveGallery();
  });
  afterAll(() => server?.close());

  test("the poke-through vanishes from the picture, and the shirt returns when the jacket comes off", async () => {
    const page = await newPage({ viewport: { width: 800, height: 450 } });
    await openSample(page, server.url, "clipping");
    // From behind, between the shoulders and the jacket's hem, nothing but the jacket should show.
    await page.evaluate(() => {
      const { activeCamera: camera, animationGroups, skeletons } = window.gallery.scene;
      for (const clip of animationGroups) clip.stop();
      skeletons[0].returnToRest();
      camera.target.set(0, 1.18, 0);
      Object.assign(camera, {
        alpha: -Math.PI / 2,
        beta: Math.PI / 2,
        lowerRadiusLimit: 0,
        radius: 0.17 / Math.tan(camera.fov / 2) + 0.1,
      });
    });
    const look = async (state, hue) => {
      await page.getByRole("button", { name: state }).click();
      return region(await capture(page), hue);
    };
    // At 1300 pixels a metre, the shirt comes through in a band over 0.1 m high and 0.2 m wide.
    expect((await look("before", red)).count).toBeGreaterThan(30_000);
    expect((await look("after", red)).count).toBe(0);

    await page.getByRole("switch", { name: "Jacket" }).uncheck();
    const isWaist = (_, i) => i > 800 * 300;
    const waistOf = ({ mask }) => ({ mask: mask.filter(isWaist), count: mask.filter(isWaist).filter(Boolean).length });
    const [authored, returned] = [waistOf(await look("before", red)), waistOf(await look("after", red))];
    expect(returned.count).toBeGreaterThan(30_000);
    expect(mismatch(authored, returned)).toBe(0);

    // Her shoulder blades come through the shirt. The arms are cropped away, so all the skin left is that.
    const backOf = ({ mask }) => mask.filter((inside, i) => inside && Math.abs((i % 800) - 400) < 120).length;
    expect(backOf(await look("before", skin))).toBeGreaterThan(3000);
    expect(backOf(await look("after", skin))).toBe(0);
  });

  test("a dropped .glb opens in it, with a switch for the outer mesh", async () => {
    const page = await newPage({ viewport: { width: 800, height: 450 } });
    await openSample(page, server.url, "model");
    await page.evaluate(
      (bytes) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([Uint8Array.from(bytes)], "squares.glb"));
        window.gallery.show("clipping");
        document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
        return window.gallery.ready;
      },
      [...makeGlb("Square")],
    );
    expect(await page.textContent("#status")).toContain("0 cm² clipped");
    expect(await page.getByRole("switch").count()).toBe(2);
  });
});

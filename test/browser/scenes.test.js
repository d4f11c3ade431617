// Each of these scenes makes a claim in its hint. They are measured, not drawn, which is quicker without a GPU.
import { advance, serveGallery } from "./galleryPage.js";
import { describeInBrowser } from "./harness.js";

describeInBrowser("the gallery's scenes", (newPage) => {
  let server;
  beforeAll(async () => {
    server = await serveGallery();
  });
  afterAll(() => server?.close());

  async function open(id) {
    const page = await newPage({ viewport: { width: 1000, height: 400 } });
    await page.goto(`${server.url}?manual#${id}`);
    await page.evaluate(() => {
      const { scene } = window.gallery;
      scene.shadowsEnabled = false;
      for (const mesh of scene.meshes) mesh.material = null;
      return window.gallery.ready;
    });
    expect(await page.getAttribute("#status", "class")).not.toBe("error");
    return page;
  }

  test("any two fabrics differ by a tenth, in how far the square hangs or spreads, or the strip leans", async () => {
    const page = await open("fabrics"),
      names = ["stretch", "wool", "silk", "cotton", "denim", "leather", "canvas"];
    await advance(page, 100);
    const [drops, spreads, leans] = await page.evaluate((all) => {
      const verticesOf = (name) => window.gallery.scene.getMeshByName(name).getVerticesData("position");
      const dropOf = (square) => -square.reduce((sum, value, i) => sum + (i % 3 === 1 ? value : 0), 0);
      const spreadOf = (square) => Math.max(...square.map((x, i) => (i % 3 === 0 ? Math.hypot(x, square[i + 2]) : 0)));
      const squares = all.map((name) => verticesOf(`${name} square`));
      return [squares.map(dropOf), squares.map(spreadOf), all.map((name) => verticesOf(`${name} strip`)[0])];
    }, names);
    const differ = (i, k) =>
      [drops, spreads, leans].some((sizes) => Math.max(sizes[i] / sizes[k], sizes[k] / sizes[i]) > 1.1);
    const alike = names.flatMap((one, i) =>
      names
        .slice(0, i)
        .filter((_, k) => !differ(i, k))
        .map((other) => `${other} ${one}`),
    );
    expect(alike).toEqual([]);
    // The heavier leans less.
    expect(leans.slice(3, 6)).toEqual(leans.slice(3, 6).toSorted((a, b) => b - a));
  });

  test("the curtain stops a light ball sooner than a heavy one", async () => {
    const reachOf = async (mass) => {
      const page = await open("curtain");
      await page.getByRole("slider", { name: "Mass" }).fill(mass);
      await advance(page, 75);
      return page.evaluate(() => window.gallery.scene.getMeshByName("Ball 0").position.z);
    };
    // Thrown at 5.3 m/s, a ball in free flight would be 2.3 m past the curtain.
    const [light, heavy] = [await reachOf("0.3"), await reachOf("3")];
    expect(light).toBeLessThan(0.8);
    expect(heavy).toBeGreaterThan(light + 0.4);
  });

  test("the ribbon piles up in layers, which sink without self-collision", async () => {
    const page = await open("ribbon");
    const meanHeight = () =>
      page.evaluate(() => {
        const ribbon = window.gallery.scene.getMeshByName("Ribbon"),
          lowerHalf = ribbon.getVerticesData("position").slice(0, 1500);
        return ribbon.position.y + lowerHalf.reduce((sum, value, i) => sum + (i % 3 === 1 ? value : 0), 0) / 500;
      });
    await advance(page, 200);
    const piled = await meanHeight();
    await page.getByRole("switch", { name: "Self-collision" }).uncheck();
    await advance(page, 40);
    expect(await meanHeight()).toBeLessThan(0.75 * piled);
  });

  test("every dress in the crowd goes along with its own figure, and those sent away take their cloth with them", async () => {
    const page = await open("crowd");
    const strays = () =>
      page.evaluate(() =>
        window.gallery.scene.meshes
          .filter(({ name }) => name === "Dress")
          .map((dress) => {
            const { centerWorld } = dress.getBoundingInfo().boundingBox,
              { x, z } = dress.parent.position;
            return dress.getBehaviorByName("Cloth").stats.particles > 0
              ? Math.hypot(centerWorld.x - x, centerWorld.z - z)
              : NaN;
          }),
      );
    await advance(page, 20);
    expect((await strays()).filter((distance) => distance < 0.3)).toHaveLength(100);
    const qualities = await page.evaluate(() =>
      window.gallery.scene.meshes.flatMap((mesh) => mesh.getBehaviorByName("Cloth")?.stats.quality ?? []),
    );
    expect(qualities.filter((quality) => quality === 1).length).toBeGreaterThanOrEqual(3);
    expect(qualities.filter((quality) => quality > 0 && quality < 1).length).toBeGreaterThan(80);
    await page.getByRole("button", { name: "4", exact: true }).click();
    await advance(page, 2);
    expect(await strays()).toHaveLength(4);
  });
});

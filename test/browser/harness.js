import { findChromium, launchChromium } from "../../scripts/chromium.js";

export { launchChromium } from "../../scripts/chromium.js";
export { serve } from "../../scripts/serve.js";

/** Opens a page that collects its errors, and any request that would leave loopback, in `page.problems`. */
async function openPage(browser, options) {
  const page = await browser.newPage(options);
  page.setDefaultTimeout(150_000); // a busy machine with no GPU can take over the default 30 s to compile shaders
  page.problems = [];
  page.on("pageerror", (error) => page.problems.push(error.stack ?? error.message));
  page.on("console", (message) => message.type() === "error" && page.problems.push(message.text()));
  await page.route(
    (url) => url.protocol.startsWith("http") && url.hostname !== "127.0.0.1",
    (route) => {
      page.problems.push(`Request for ${route.request().url()}`);
      return route.abort();
    },
  );
  return page;
}

/**
 * A describe block with a browser. Without one it is skipped, with the reason in its title, or fails if
 * DRAPE_REQUIRE_BROWSER is 1. Pages close after each test, which fails if they had any problem.
 * @example
 * describeInBrowser("the bundle", (newPage) => {
 *   test("starts", async () => (await newPage()).goto(server.url));
 * });
 */
export function describeInBrowser(title, define) {
  const { reason } = findChromium(),
    skip = reason && process.env.DRAPE_REQUIRE_BROWSER !== "1";
  const fullTitle = skip ? `${title} (skipped: ${reason})` : title;
  if (skip) process.stderr.write(`SKIP ${fullTitle}\n`); // jest lists no titles for a file whose tests all skip
  (skip ? describe.skip : describe)(fullTitle, () => {
    let browser;
    const pages = [];
    beforeAll(async () => {
      browser = await launchChromium();
    });
    afterAll(() => browser?.close());
    afterEach(async () => {
      const used = pages.splice(0);
      await Promise.all(used.map((page) => page.close()));
      expect(used.flatMap((page) => page.problems)).toEqual([]);
    });
    define(async (options = { viewport: { width: 640, height: 480 } }) => {
      pages.push(await openPage(browser, options));
      return pages.at(-1);
    });
  });
}

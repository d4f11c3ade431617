import { readFileSync } from "node:fs";
import { writeObj } from "babylon-drape/kernel";
import { errorsIn, jsonOf } from "../gltf/support.js";
import { mapPoints, pointsOf, greatest } from "../support/geometry.js";
import { lathe } from "../support/tailoring.js";
import { makeAvatar } from "./avatar.js";
import { drop, openSample, status, verticesOf } from "./galleryPage.js";
import { button, choose, openInspector, section, select } from "./inspectorPage.js";

/** In centimetres. */
function skirtFile(hem) {
  const { positions, indices } = lathe([
    [0.15, 1.07],
    [0.2, 0.92],
    [hem, 0.55],
  ]);
  return writeObj({
    positions: mapPoints(positions, (point) => point.map((value) => 100 * value)),
    indices: Uint32Array.from(indices),
  });
}

/** A visit to the fitting room, from an empty page to a download. */
export async function visitWardrobe(page, url) {
  await openSample(page, url, "wardrobe");
  expect(await status(page)).toBe("3 garments are on.");
  await drop(page, { "body.glb": await makeAvatar({ meshes: ["Body"], clips: [] }) });
  await drop(page, { "Full.obj": skirtFile(0.36) });
  await drop(page, { "Narrow.obj": skirtFile(0.22) });
  expect(await status(page)).toBe("2 garments are on.");
  const settled = () => page.evaluate(() => window.gallery.searched);
  const widthOf = async (name) => greatest(pointsOf(await verticesOf(page, name)).map(([x]) => x));
  expect(await widthOf("Narrow")).toBeGreaterThan(await widthOf("Full"));
  await button(page, "Move Narrow in").click();
  await settled();
  expect(await widthOf("Narrow")).toBeLessThan(0.3);
  await page.getByRole("switch", { name: "Full" }).uncheck();
  await settled();
  expect(await widthOf("Full")).toBeCloseTo(36, 1);

  // A rigged garment is known for one wherever it is dropped.
  await drop(page, { "dress.glb": await makeAvatar({ meshes: ["Dress"] }) });
  expect(await status(page)).toBe("2 garments are on.");
  const [file] = await Promise.all([page.waitForEvent("download"), button(page, "Download").click()]);
  const bytes = readFileSync(await file.path());
  expect(await errorsIn(bytes)).toEqual([]);
  expect(
    jsonOf(bytes)
      .nodes.filter((node) => "mesh" in node)
      .map(({ name, skin }) => [name, skin])
      .sort(),
  ).toEqual([
    ["Body", 0],
    ["Dress", 0],
    ["Narrow", 0],
  ]);

  await openInspector(page);
  await select(page, "Body");
  const wear = section(page, "Wear");
  await choose(page, "Garment", "Full");
  await button(wear, "Put on").click();
  await button(wear, "Take off Full").waitFor();
  expect(await widthOf("Full")).toBeLessThan(0.5);
  await button(page, "Undo").click();
  expect(await widthOf("Full")).toBeCloseTo(36, 1);
}

import { accessSync, constants, statSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";

const NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome.exe"];

// Software rendering gives the same pixels with or without a GPU.
const FLAGS = [
  "--use-angle=swiftshader",
  "--enable-unsafe-swiftshader",
  "--disable-quic",
  "--disable-background-networking",
  "--enable-unsafe-webgpu",
  "--enable-features=Vulkan",
  "--use-vulkan=swiftshader",
  "--use-webgpu-adapter=swiftshader",
];

function isProgram(path) {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** `{ path }` of the browser that DRAPE_CHROMIUM names, or else of the first on PATH; `{ reason }` if there is none. */
export function findChromium({ DRAPE_CHROMIUM: setting, PATH = "" } = process.env) {
  const onPath = (name) =>
    PATH.split(delimiter)
      .filter(Boolean)
      .map((folder) => join(folder, name));
  const path = (setting ? [resolve(setting), ...onPath(setting)] : NAMES.flatMap(onPath)).find(isProgram);
  if (path) return { path };
  if (setting) return { reason: `DRAPE_CHROMIUM is "${setting}", which is not a program` };
  return { reason: "no Chromium on PATH or in DRAPE_CHROMIUM" };
}

export async function launchChromium() {
  const { path, reason } = findChromium();
  if (!path) throw new Error(`A browser is needed: ${reason}.`);
  const { chromium } = await import("playwright-core");
  return chromium.launch({ executablePath: path, args: FLAGS });
}

import { accessSync, constants, statSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { delimiter, extname, join, resolve, sep } from "node:path";

const NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome.exe"];

// Software rendering gives the same pixels with or without a GPU.
const FLAGS = [
  "--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-quic", "--disable-background-networking",
  "--enable-unsafe-webgpu", "--enable-features=Vulkan", "--use-vulkan=swiftshader", "--use-webgpu-adapter=swiftshader",
];

const TYPES = {
  ".html": "text/html", ".js": "text/javascript", ".mjs": "text/javascript", ".css": "text/css", ".wasm": "application/wasm",
};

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
  const onPath = (name) => PATH.split(delimiter).filter(Boolean).map((folder) => join(folder, name));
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

/** Serves files on a free loopback port, each from the first of `folders` that has it. Resolves to `{ url, close() }`. */
export const serve = (...folders) => serveWith({}, folders);

/** The same, on a given port. */
export const serveOn = (port, ...folders) => serveWith({}, folders, port);

/** The same, with the headers that give a page shared memory. */
export const serveIsolated = (...folders) =>
  serveWith({ "cross-origin-opener-policy": "same-origin", "cross-origin-embedder-policy": "require-corp" }, folders);

async function serveWith(headers, folders, port = 0) {
  const server = createServer(async (request, response) => {
    const name = new URL(request.url, "http://localhost").pathname.replace(/\/$/, "/index.html");
    for (const folder of folders.map((each) => resolve(each))) {
      const path = join(folder, name);
      const content = path.startsWith(folder + sep) && (await readFile(path).catch(() => null));
      const type = TYPES[extname(path)] ?? "application/octet-stream";
      if (content) return response.writeHead(200, { ...headers, "content-type": type }).end(content);
    }
    return response.writeHead(404).end();
  });
  await new Promise((listening, failed) => server.once("error", failed).listen(port, "127.0.0.1", listening));
  return {
    url: `http://127.0.0.1:${server.address().port}/`,
    close: () => new Promise((closed) => server.close(closed).closeAllConnections()),
  };
}

// Serves built pages to Chromium, for the tests, the screenshots and the benchmarks.
import express from "express";
import { once } from "node:events";

const ISOLATION = { "cross-origin-opener-policy": "same-origin", "cross-origin-embedder-policy": "require-corp" };

/** Serves on a free loopback port, each file from the first folder that has it. Resolves to `{ url, close() }`. */
export const serve = (...folders) => serveWith({}, folders);

/** The same, with the headers that give a page shared memory. */
export const serveIsolated = (...folders) => serveWith(ISOLATION, folders);

async function serveWith(headers, folders) {
  const setHeaders = (response) => response.set(headers);
  const server = express()
    .use(folders.map((folder) => express.static(folder, { setHeaders })))
    .listen(0, "127.0.0.1");
  await once(server, "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}/`,
    close: () => new Promise((closed) => server.close(closed).closeAllConnections()),
  };
}

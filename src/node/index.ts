// babylon-drape/node: what only Node needs. No other entry point imports it, so no browser bundle meets `node:`.
/// <reference types="node" />
import { type Transferable, Worker } from "node:worker_threads";
import type { WorkerLike } from "../components/workers/thread.js";

/** Gives a thread the globals that a Web Worker's script talks through. */
const PRELUDE = `
const { parentPort } = process.getBuiltinModule("node:worker_threads");
globalThis.postMessage = (message, transfer) => parentPort.postMessage(message, transfer);
parentPort.on("message", (data) => globalThis.onmessage({ data }));
parentPort.on("messageerror", () => globalThis.onmessageerror());
`;

/**
 * Starts a worker on `node:worker_threads`, since Node has no Web Worker.
 * @example
 * configureWorkers({ createWorker: createNodeWorker });
 */
export function createNodeWorker(source: string): WorkerLike {
  const thread = new Worker(PRELUDE + source, { eval: true });
  const worker: WorkerLike = {
    onmessage: null,
    onmessageerror: null,
    onerror: null,
    postMessage: (message, transfer) => thread.postMessage(message, transfer as Transferable[]),
    terminate: () => thread.terminate(),
  };
  thread.on("message", (data) => worker.onmessage?.({ data } as MessageEvent));
  thread.on("messageerror", (data) => worker.onmessageerror?.({ data } as MessageEvent));
  thread.on("error", (error) => worker.onerror?.(error as ErrorEvent));
  return worker;
}

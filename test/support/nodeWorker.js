// A Web Worker made from node:worker_threads, for `configureWorkers({ createWorker })`.
import { Worker } from "node:worker_threads";
import { configureWorkers } from "babylon-drape";

const PRELUDE = `
const { parentPort } = require("node:worker_threads");
globalThis.postMessage = (message, transfer) => parentPort.postMessage(message, transfer);
parentPort.on("message", (data) => globalThis.onmessage({ data }));
`;

export class NodeWorker {
  /** How many messages it has been sent, by kind. */
  sent = {};

  constructor(source) {
    this.thread = new Worker(PRELUDE + source, { eval: true });
    this.thread.on("message", (data) => this.onmessage({ data }));
    this.thread.on("error", (error) => this.onerror(error));
  }

  postMessage(message, transfer) {
    this.sent[message.kind] = (this.sent[message.kind] ?? 0) + 1;
    this.thread.postMessage(message, transfer);
  }

  /** Like a browser's, it sends no event. */
  terminate() {
    this.isTerminated = true;
    this.thread.terminate();
  }

  /** Dies with an error event. */
  crash() {
    this.terminate();
    this.onerror(new Error("crashed by the test"));
  }
}

/**
 * Gives each test of a file or a describe block a fresh pool, and returns the list of the workers that the test has started.
 * `program` may replace their script.
 */
export function useNodeWorkers({ size = 2, program = (source) => source } = {}) {
  const workers = [];
  beforeEach(() => {
    workers.length = 0;
    configureWorkers({ size, createWorker: (source) => workers[workers.push(new NodeWorker(program(source))) - 1] });
  });
  afterEach(() => configureWorkers());
  return workers;
}

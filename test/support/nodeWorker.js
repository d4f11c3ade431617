// The pool on Node's threads, with workers that a test can watch and crash.
import { configureWorkers } from "babylon-drape";
import { createNodeWorker } from "babylon-drape/node";

function watchedWorker(source) {
  const worker = createNodeWorker(source);
  const { postMessage, terminate } = worker;
  return Object.assign(worker, {
    /** How many messages it has been sent, by kind. */
    sent: {},
    postMessage(message, transfer) {
      worker.sent[message.kind] = (worker.sent[message.kind] ?? 0) + 1;
      postMessage(message, transfer);
    },
    terminate() {
      worker.isTerminated = true;
      terminate();
    },
    /** Dies without a word, as when a browser kills it. */
    kill: terminate,
    /** Dies with an error event. */
    crash() {
      worker.terminate();
      worker.onerror(new Error("crashed by the test"));
    },
  });
}

/**
 * Gives each test of a file or a describe block a fresh pool, and returns the list of the workers that the test has started.
 * `program` may replace their script.
 */
export function useNodeWorkers({ size = 2, program = (source) => source } = {}) {
  const workers = [];
  beforeEach(() => {
    workers.length = 0;
    configureWorkers({ size, createWorker: (source) => workers[workers.push(watchedWorker(program(source))) - 1] });
  });
  afterEach(() => configureWorkers());
  return workers;
}

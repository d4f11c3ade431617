// A worker whose jobs and objects exist to be watched.
import { DrapeError } from "../../../src/kernel/errors.js";
import { serve } from "../../../src/kernel/worker/serve.js";

let unfinished = 0;

const jobs = {
  *doubled(values) {
    yield 0.5;
    return { values: values.map((value) => 2 * value) };
  },
  *endless() {
    try {
      for (unfinished++; ;) yield 0.25;
    } finally {
      unfinished--;
    }
  },
  *unfinished() {
    yield 0;
    return unfinished;
  },
  *refused() {
    yield 0;
    throw new DrapeError("INVALID_MESH", "Not that mesh.");
  },
};

const kinds = {
  adder(reply) {
    let sum = 0;
    unfinished++;
    return {
      receive(value) {
        if (value === "throw") throw new Error("told to");
        if (value === "trap") throw new WebAssembly.RuntimeError("unreachable");
        reply((sum += value));
      },
      dispose: () => unfinished--,
    };
  },
};

serve(globalThis, jobs, kinds);

import { DrapeError } from "../errors.js";
import type { Work } from "../work.js";
import { nextTask } from "../nextTask.js";
import { adoptExtensionModule } from "../wasm/extension.js";
import { adoptWasmModule, wasm } from "../wasm/runtime.js";
import type { FromWorker, HostedFactory, HostedObject, ToWorker, WorkerJob } from "./protocol.js";

/** A job pauses this often, so that an abort, or cloth on the same worker, does not wait for it. */
const SLICE_MILLISECONDS = 4;
/** More reports than frames would only keep the page busy. */
const PROGRESS_MILLISECONDS = 16;

export interface WorkerScope {
  onmessage: ((event: { data: ToWorker }) => void) | null;
  onmessageerror: (() => void) | null;
  postMessage(message: FromWorker, transfer?: Transferable[]): void;
}

/** Answers the page from now on. */
export function serve(
  scope: WorkerScope,
  jobs: Record<string, WorkerJob>,
  kinds: Record<string, HostedFactory<never, unknown>>,
): void {
  const running = new Map<number, Work<unknown>>();
  const hosted = new Map<number, HostedObject<never>>();

  function drop(id: number): void {
    const [work, object] = [running.get(id), hosted.get(id)];
    running.delete(id);
    hosted.delete(id);
    work?.return(undefined);
    object?.dispose();
  }

  function fail(id: number | undefined, error: unknown): void {
    if (id === undefined || error instanceof WebAssembly.RuntimeError)
      return scope.postMessage({ kind: "broken", reason: String(error) });
    const why = error instanceof DrapeError ? { reason: error.message, code: error.code } : { reason: String(error) };
    scope.postMessage({ kind: "failed", id, ...why });
    drop(id);
  }

  async function run(id: number, name: string, args: unknown[]): Promise<void> {
    const work = jobs[name](...(args as never[]));
    running.set(id, work);
    try {
      for (let reportedAt = -Infinity; running.has(id); await nextTask()) {
        const start = performance.now();
        let step = work.next();
        while (!step.done && performance.now() < start + SLICE_MILLISECONDS) step = work.next();
        if (step.done)
          return scope.postMessage({ kind: "message", id, body: step.value }, [...buffersIn(step.value, new Set())]);
        if (start < reportedAt + PROGRESS_MILLISECONDS) continue;
        scope.postMessage({ kind: "progress", id, done: step.value });
        reportedAt = start;
      }
    } finally {
      drop(id);
    }
  }

  function take(message: ToWorker): void {
    switch (message.kind) {
      case "start":
        adoptWasmModule(message.module);
        wasm();
        return scope.postMessage({ kind: "alive" });
      case "ping":
        return scope.postMessage({ kind: "alive" });
      case "job":
        adoptExtensionModule(message.extension);
        return void run(message.id, message.name, message.args).catch((error: unknown) => fail(message.id, error));
      case "host": {
        const { id, name } = message;
        return void hosted.set(
          id,
          kinds[name]((body, transfer) => scope.postMessage({ kind: "message", id, body }, transfer)),
        );
      }
      case "message":
        return hosted.get(message.id)?.receive(message.body as never);
      case "drop":
        return drop(message.id);
    }
  }

  scope.onmessageerror = () => fail(undefined, "a message could not be read");
  scope.onmessage = ({ data }) => {
    try {
      take(data);
    } catch (error) {
      fail("id" in data ? data.id : undefined, error);
    }
  };
}

/** The buffers of a result, which can be handed over whole. */
function buffersIn(value: unknown, found: Set<ArrayBuffer>): Set<ArrayBuffer> {
  if (ArrayBuffer.isView(value)) {
    if (value.buffer instanceof ArrayBuffer && value.byteLength === value.buffer.byteLength) found.add(value.buffer);
  } else if (typeof value === "object" && value !== null) {
    for (const part of Object.values(value)) buffersIn(part, found);
  }
  return found;
}

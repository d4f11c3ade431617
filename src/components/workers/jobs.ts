import { DrapeError, extensionModule, type Work, type WorkerJobs } from "../../kernel/core.js";
import { abortedError, runInSlices, type SliceOptions } from "../scene/runInSlices.js";
import { takeSlot } from "./pool.js";

export type JobName = keyof WorkerJobs;
export type JobResult<Name extends JobName> = ReturnType<WorkerJobs[Name]> extends Work<infer Result> ? Result : never;

export interface JobOptions extends SliceOptions {
  /** Buffers among the arguments to hand over instead of copying. They are gone even if the worker is then lost. */
  transfer?: Transferable[];
}

/**
 * Runs a job of kernel/worker/tables.ts on a worker. Leave `args` as they are until it ends. It rejects with the job's own
 * DrapeError, with `ABORTED`, or with `WORKER_UNAVAILABLE` if no worker can finish it. `subject` starts the last two messages.
 */
export function runOnWorker<Name extends JobName>(
  name: Name,
  args: Parameters<WorkerJobs[Name]>,
  subject: string,
  { onProgress, signal, transfer }: JobOptions = {},
): Promise<JobResult<Name>> {
  return new Promise((resolve, reject) => {
    if (signal?.aborted) throw abortedError(subject, signal);
    const leave = (): void => {
      slot?.thread.drop(slot.id);
      signal?.removeEventListener("abort", abort);
    };
    const fail = (error: unknown): void => {
      leave();
      reject(error);
    };
    const abort = (): void => fail(abortedError(subject, signal!));
    const lose = (reason: string): void =>
      fail(
        new DrapeError("WORKER_UNAVAILABLE", `${subject}: no worker could do the work (${reason}). Do it in the page.`),
      );
    let done = 0;
    const slot = takeSlot({
      isJob: true,
      lose,
      receive(message) {
        try {
          if (message.kind === "progress") return onProgress?.((done = Math.max(done, message.done)));
          if (message.kind === "failed")
            return message.code ? fail(new DrapeError(message.code, message.reason)) : lose(message.reason);
          leave();
          onProgress?.(1);
          resolve(message.body as JobResult<Name>);
        } catch (error) {
          fail(error);
        }
      },
    });
    if (!slot) return lose("there is none");
    signal?.addEventListener("abort", abort);
    const { thread, id } = slot;
    thread.starting
      .then(
        () =>
          thread.clients.has(id) &&
          thread.post({ kind: "job", id, name, args, extension: extensionModule() }, transfer),
      )
      .catch((error: unknown) => lose(String(error)));
  });
}

/** {@link runOnWorker}, but where no worker can finish it, `job`, which is the table's own, starts over in the page, in slices. */
export async function runOnWorkerOrHere<Name extends JobName>(
  name: Name,
  job: WorkerJobs[Name],
  args: Parameters<WorkerJobs[Name]>,
  subject: string,
  { onProgress, signal }: SliceOptions = {},
): Promise<JobResult<Name>> {
  let most = 0;
  const options = { signal, onProgress: (done: number) => onProgress?.((most = Math.max(most, done))) };
  try {
    return await runOnWorker(name, args, subject, options);
  } catch (error) {
    if (!isWorkerLoss(error)) throw error;
    return runInSlices((job as (...given: unknown[]) => Work<JobResult<Name>>)(...args), subject, options);
  }
}

export function isWorkerLoss(error: unknown): boolean {
  return error instanceof DrapeError && error.code === "WORKER_UNAVAILABLE";
}

import { DrapeError, nextTask, type Work } from "../../kernel/core.js";

/** Half a frame at 60 Hz. */
const SLICE_MILLISECONDS = 8;

export interface SliceOptions {
  /** Called after each slice with the share done, which never falls, and with 1 at the end. */
  onProgress?: (done: number) => void;
  /** Aborting it ends the work with the error code `ABORTED`. */
  signal?: AbortSignal;
}

/**
 * Runs long work without freezing the page, and needs no render loop. The first slice runs before this returns.
 * However it ends, the work frees what it holds. `subject` starts the message of an abort.
 */
export async function runInSlices<T>(
  work: Work<T>,
  subject: string,
  { onProgress, signal }: SliceOptions = {},
  milliseconds = SLICE_MILLISECONDS,
): Promise<T> {
  let done = 0;
  try {
    for (;;) {
      if (signal?.aborted) throw abortedError(subject, signal);
      const deadline = performance.now() + milliseconds;
      do {
        const step = work.next();
        if (step.done) {
          onProgress?.(1);
          return step.value;
        }
        done = Math.max(done, step.value);
      } while (performance.now() < deadline);
      onProgress?.(done);
      await nextTask();
    }
  } finally {
    work.return(undefined as T);
  }
}

export function abortedError(subject: string, signal: AbortSignal): DrapeError {
  const message = `${subject}: its signal was aborted, so nothing was changed. To try again, give it a new signal.`;
  return new DrapeError("ABORTED", message, { cause: signal.reason });
}

/** Whether an option is one of {@link SliceOptions}, which are neither saved nor copied. */
export const belongsToOneRun = (option: string): boolean => option === "onProgress" || option === "signal";

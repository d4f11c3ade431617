import { stageOfWork, type Work, type WorkerJobs } from "../../kernel/core.js";
import { runInSlices, type SliceOptions } from "../scene/runInSlices.js";
import { isWorkerLoss, type JobName, type JobResult, runOnWorker } from "./jobs.js";

/** A pause in a task, and its progress so far. */
interface Wait {
  until: Promise<void>;
  done: number;
}

/** `Work` that may also wait for a worker. */
export type Task<T> = Generator<number | Wait, T, void>;

/** A job as the stretch of a task from progress `from` to `to`. It is done in the page unless `worker` is set and one can do it. */
export function* jobInTask<Name extends JobName>(
  {
    name,
    job,
    args,
    worker,
  }: { name: Name; job: WorkerJobs[Name]; args: Parameters<WorkerJobs[Name]>; worker?: boolean },
  from: number,
  to: number,
): Task<JobResult<Name>> {
  const controller = new AbortController();
  let outcome: { result: JobResult<Name> } | { error: unknown } | undefined;
  let done = from;
  let wake = (): void => undefined;
  const onProgress = (share: number): void => {
    done = from + (to - from) * share;
    wake();
  };
  if (worker) {
    void runOnWorker(name, args, name, { signal: controller.signal, onProgress })
      .then(
        (result) => (outcome = { result }),
        (error: unknown) => (outcome = { error }),
      )
      .then(() => wake());
    try {
      while (!outcome) yield { until: new Promise((resolve) => (wake = resolve)), done };
    } finally {
      controller.abort();
    }
    if ("result" in outcome) return outcome.result;
    if (!isWorkerLoss(outcome.error)) throw outcome.error;
  }
  return yield* stageOfWork((job as (...given: unknown[]) => Work<JobResult<Name>>)(...args), from, to);
}

/** `runInSlices` for a task, but that progress stops short of 1. */
export async function runTask<T>(task: Task<T>, subject: string, { signal, onProgress }: SliceOptions): Promise<T> {
  let most = 0;
  const report = (done: number): void => void (done < 1 && onProgress?.((most = Math.max(most, done))));
  function* untilPause(): Work<IteratorResult<Wait, T>> {
    for (;;) {
      const step = task.next();
      if (step.done || typeof step.value !== "number") return step as IteratorResult<Wait, T>;
      yield step.value;
    }
  }
  try {
    for (;;) {
      const step = await runInSlices(untilPause(), subject, { signal, onProgress: report });
      if (step.done) return step.value;
      report(step.value.done);
      await step.value.until;
    }
  } finally {
    task.return(undefined as T);
  }
}

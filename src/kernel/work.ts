/**
 * Long work, cut into short slices. It yields its progress, rising from 0 to 1, and returns its result.
 * Input is checked in the first slice. To abort, call `return()`: that frees whatever the work holds.
 */
export type Work<T> = Generator<number, T, void>;

/** Points or faces per slice: a few milliseconds of the dearest query. */
export const SLICE = 1024;

export function finish<T>(work: Work<T>): T {
  for (;;) {
    const step = work.next();
    if (step.done) return step.value;
  }
}

/**
 * Runs `work` as the stretch of a larger job from progress `from` to `to`. `check` is called before each of its steps,
 * and ends it by throwing.
 */
export function* stage<T>(work: Work<T>, from: number, to: number, check?: () => void): Work<T> {
  try {
    for (;;) {
      check?.();
      const step = work.next();
      if (step.done) return step.value;
      yield from + (to - from) * step.value;
    }
  } finally {
    work.return(undefined as T);
  }
}

/** Calls `run` on consecutive ranges that cover 0 up to `count`. */
export function* inSlices(count: number, run: (start: number, end: number) => void, size = SLICE): Work<void> {
  for (let start = 0; start < count; start += size) {
    const end = Math.min(start + size, count);
    run(start, end);
    yield end / count;
  }
}

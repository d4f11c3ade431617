let now = () => performance.now();

/** Replaces the wall clock by another that counts milliseconds. */
export function setClock(clock) {
  now = clock;
}

/** What `work` returns, and the milliseconds it took. */
export function time(work) {
  const start = now();
  const result = work();
  return { ms: now() - start, result };
}

export async function timeAsync(work) {
  const start = now();
  const result = await work();
  return { ms: now() - start, result };
}

/** The items starting from a different one each turn, so that nobody always goes first. */
export const rotated = (items, turn) => items.map((_, i) => items[(i + turn) % items.length]);

/** Counts rounds: at least two, then up to `most` while another would fit in `seconds`. */
export function* rounds({ most, seconds }) {
  const start = now();
  const fits = (done) => ((now() - start) / done) * (done + 1) < seconds * 1000;
  for (let done = 0; done < 2 || (done < most && fits(done)); done++) yield done;
}

/**
 * Lets the contenders take turns, and gives `{ ms, result }` for each: its fastest showing, and its last result.
 * A contender does its own set-up, and returns what `time` or `timeAsync` gave it.
 */
export async function fastestOf(contenders, budget = { most: 15, seconds: 8 }) {
  const records = contenders.map((play) => ({ play, ms: Infinity }));
  for (const round of rounds(budget)) {
    for (const record of rotated(records, round)) {
      const { ms, result } = await record.play();
      Object.assign(record, { ms: Math.min(record.ms, ms), result });
    }
  }
  return records.map(({ ms, result }) => ({ ms, result }));
}

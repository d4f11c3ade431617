// Reports go to standard output. Progress and complaints go to standard error, so that a pipe gets only the report.
import { SingleBar } from "cli-progress";

export const EXIT = { failedCheck: 1, badInput: 2 };

export interface ReportOptions {
  json?: boolean;
}

/** A name from a file must not move the cursor, colour the screen or reorder the line. */
const UNPRINTABLE = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;

const printable = (line: string): string =>
  line.replace(UNPRINTABLE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);

export const quoted = (name: string): string => JSON.stringify(name);

export function complain(message: string): void {
  process.stderr.write(`babylon-drape: ${printable(message.trim().replace(/\s*\n\s*/g, " "))}\n`);
}

export function report({ json }: ReportOptions, facts: object, lines: string[]): void {
  const all = json ? JSON.stringify(facts, null, 2).split("\n") : lines;
  process.stdout.write(all.map((line) => `${printable(line)}\n`).join(""));
}

/** The bar draws only on a terminal. */
export async function withProgressAsync<T>(
  { json }: ReportOptions,
  label: string,
  work: (onProgress: (done: number) => void) => T | Promise<T>,
): Promise<T> {
  if (json) return work(() => {});
  // With line wrap left on, the terminal has no mode that Ctrl-C would have to restore.
  const bar = new SingleBar({ format: `${label} [{bar}] {percentage}%`, clearOnComplete: true, linewrap: true });
  bar.start(1, 0);
  try {
    return await work((done) => bar.update(done));
  } finally {
    bar.stop();
  }
}

/** Runs the kernel's sliced work to its end. */
export const withStepsAsync = <T>(options: ReportOptions, label: string, steps: Generator<number, T>): Promise<T> =>
  withProgressAsync(options, label, (onProgress) => {
    for (;;) {
      const step = steps.next();
      if (step.done) return step.value;
      onProgress(step.value);
    }
  });

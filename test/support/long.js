/** `npm run test:long` sets this: tests that stand for hours, or for every model, then run in full. */
export const isLong = process.env.DRAPE_LONG === "1";

/** `test` in a long run; otherwise a skipped test whose title says how to run it. */
export const testIfLong = (title, ...rest) =>
  isLong ? test(title, ...rest) : test.skip(`${title} (in npm run test:long)`, ...rest);

/** `npm run test:long` sets this: tests that stand for hours, or for every model, then run in full. */
export const isLong = process.env.DRAPE_LONG === "1";

import type { Address } from "./exports.js";

/** The functions of assembly/fit/index.ts. */
export interface FitExports {
  readonly placeholder?: Address;
}

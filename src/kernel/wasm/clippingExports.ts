/** The functions of assembly/clipping/index.ts. */
export interface ClippingExports {
  readonly placeholder?: number;
}

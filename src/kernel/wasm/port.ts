import type { Arena } from "./arena.js";
import type { Address } from "./exports.js";
import { floats } from "./runtime.js";

/** A run of floats in wasm memory that is copied in or out on every frame, at the speed of memory and with no garbage. */
export class Port {
  readonly address: Address;
  private readonly length: number;
  private view: Float32Array = new Float32Array(0);

  /** Give an arena to get new memory, with a spare float at its end, or the address of memory that exists. */
  constructor(home: Arena | Address, length: number) {
    this.address = typeof home === "number" ? home : home.words(length + 1);
    this.length = length;
  }

  write(values: Float32Array): void {
    floats().set(values, this.address >>> 2);
  }

  read(out: Float32Array): void {
    // When the memory grows, its views are emptied.
    if (this.view.length === 0) this.view = floats().subarray(this.address >>> 2, (this.address >>> 2) + this.length);
    out.set(this.view);
  }
}

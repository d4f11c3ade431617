import { inflateSync } from "fflate";
import { DrapeError } from "../errors.js";
import { WASM_BASE64 } from "./binary.generated.js";
import type { Exports } from "./exports.js";

let compiled: WebAssembly.Module | undefined;
let instance: Exports | undefined;

export function decode(base64: string): Uint8Array<ArrayBuffer> {
  return inflateSync(Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0))) as Uint8Array<ArrayBuffer>;
}

export function unavailable(cause: unknown): DrapeError {
  return new DrapeError(
    "WASM_UNAVAILABLE",
    "babylon-drape could not start its WebAssembly kernel. It needs WebAssembly SIMD, and " +
      "'wasm-unsafe-eval' in the script-src of any content security policy.",
    { cause },
  );
}

/** A copy, since an instance's own are frozen and extension.ts adds to them. */
const exportsOf = ({ exports }: WebAssembly.Instance): Exports => ({ ...exports }) as unknown as Exports;

/** The one kernel instance, compiled on first use. Everything shares its memory: a page gets only about 124. */
export function wasm(): Exports {
  try {
    compiled ??= new WebAssembly.Module(decode(WASM_BASE64));
    return (instance ??= exportsOf(new WebAssembly.Instance(compiled)));
  } catch (cause) {
    throw unavailable(cause);
  }
}

/** The compiled kernel, to post to a worker. */
export function wasmModule(): WebAssembly.Module {
  wasm();
  return compiled!;
}

/** For a worker, whose bundle has no binary of its own. Call it before the first use. */
export function adoptWasmModule(module: WebAssembly.Module): void {
  compiled = module;
}

export async function preloadKernelAsync(): Promise<void> {
  if (instance) return;
  try {
    const made = await WebAssembly.instantiate(decode(WASM_BASE64));
    compiled ??= made.module;
    instance ??= exportsOf(made.instance);
  } catch (cause) {
    throw unavailable(cause);
  }
}

/** Bytes of wasm memory held by objects that have not been disposed. */
export function wasmBytesInUse(): number {
  return instance?.bytesInUse() ?? 0;
}

let floatView = new Float32Array(0);
let intView = new Int32Array(0);
let doubleView = new Float64Array(0);

/** The whole memory as floats, indexed by `address / 4`. Any allocation may empty the view: do not keep it. */
export function floats(): Float32Array {
  if (floatView.length === 0) floatView = new Float32Array(wasm().memory.buffer);
  return floatView;
}

/** The whole memory as 32-bit integers, on the same terms as {@link floats}. */
export function ints(): Int32Array {
  if (intView.length === 0) intView = new Int32Array(wasm().memory.buffer);
  return intView;
}

/** The whole memory as doubles, indexed by `address / 8`, on the same terms as {@link floats}. */
export function doubles(): Float64Array {
  if (doubleView.length === 0) doubleView = new Float64Array(wasm().memory.buffer);
  return doubleView;
}

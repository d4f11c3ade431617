// The code that only fitting and the clipping search run is a module of its own, so that a page with cloth alone does
// not carry it. It shares the kernel's memory.
import { WASM_BASE64 } from "./extension.generated.js";
import { decode, preloadKernelAsync, unavailable, wasm } from "./runtime.js";

let compiled: WebAssembly.Module | undefined;
let isAdded = false;

/** Adds the functions of assembly/extension.ts to `wasm()`. */
export function extendWasm(): void {
  if (isAdded) return;
  const kernel = wasm();
  const { memory, heapAllocate, heapRelease } = kernel;
  try {
    compiled ??= new WebAssembly.Module(decode(WASM_BASE64));
    const imports = { env: { memory }, kernel: { heapAllocate, heapRelease } };
    Object.assign(kernel, new WebAssembly.Instance(compiled, imports).exports);
  } catch (cause) {
    throw unavailable(cause);
  }
  isAdded = true;
}

/** The compiled extension, to post to a worker. */
export function extensionModule(): WebAssembly.Module {
  extendWasm();
  return compiled!;
}

/** For a worker, whose bundle has no binary of its own. */
export function adoptExtensionModule(module: WebAssembly.Module): void {
  compiled ??= module;
}

/** Compiles the kernel off the main thread. Optional: without it, the first use compiles. */
export async function preloadAsync(): Promise<void> {
  await preloadKernelAsync();
  try {
    compiled ??= await WebAssembly.compile(decode(WASM_BASE64));
  } catch (cause) {
    throw unavailable(cause);
  }
}

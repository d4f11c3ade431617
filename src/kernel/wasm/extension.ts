// The code that only shrinkwrap, reprojection and the clipping fix run is a module of its own, so that a page with cloth
// alone does not carry it. It shares the kernel's memory and functions.
import * as encoded from "./extension.generated.js";
import { decode, preloadKernelAsync, unavailable, wasm } from "./runtime.js";

let compiled: WebAssembly.Module | undefined;
let isAdded = false;

/** Adds the extension's functions to `wasm()`. scripts/build-wasm.js says which they are. */
export function extendWasm(): void {
  if (isAdded) return;
  const kernel = wasm();
  try {
    compiled ??= new WebAssembly.Module(decode(encoded));
    Object.assign(kernel, new WebAssembly.Instance(compiled, { kernel: kernel as unknown as WebAssembly.ModuleImports }).exports);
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
    compiled ??= await WebAssembly.compile(decode(encoded));
  } catch (cause) {
    throw unavailable(cause);
  }
}

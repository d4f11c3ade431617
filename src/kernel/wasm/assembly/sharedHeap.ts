// The AssemblyScript runtime of extension.ts, which takes its blocks from the heap of index.ts.
@external("kernel", "heapAllocate") declare function heapAllocate(bytes: usize): usize;


@external("kernel", "heapRelease") declare function heapRelease(address: usize): void;


@global export function __alloc(bytes: usize): usize {
  return heapAllocate(bytes);
}


@global export function __free(address: usize): void {
  heapRelease(address);
}

// Manual memory. Nothing here is garbage collected: structs are @unmanaged, and whoever allocates frees.

/** Holds the block's size, and keeps what follows aligned for SIMD. */
const HEADER: usize = 16;

/** The address of the count of bytes in use. It lies under both modules' static data, so that they share it. */
const IN_USE: usize = 16;

/** These two are for sharedHeap.ts. */
export function heapAllocate(bytes: usize): usize {
  return heap.alloc(bytes);
}

export function heapRelease(address: usize): void {
  heap.free(address);
}

/** A zeroed block. */
export function allocate(bytes: usize): usize {
  const block = heap.alloc(bytes + HEADER);
  memory.fill(block, 0, bytes + HEADER);
  store<usize>(block, bytes);
  store<usize>(IN_USE, load<usize>(IN_USE) + bytes);
  return block + HEADER;
}

export function release(address: usize): void {
  if (!address) return;
  store<usize>(IN_USE, load<usize>(IN_USE) - load<usize>(address - HEADER));
  heap.free(address - HEADER);
}

export function bytesInUse(): f64 {
  return <f64>load<usize>(IN_USE);
}

/** The block itself if it holds `bytes`; otherwise a copy with room to spare. 0 stands for an empty block. */
@inline export function reserve(address: usize, bytes: usize): usize {
  return address && load<usize>(address - HEADER) >= bytes ? address : grow(address, bytes);
}

function grow(address: usize, bytes: usize): usize {
  const larger = allocate(address ? bytes + bytes / 8 : bytes);
  if (address) memory.copy(larger, address, load<usize>(address - HEADER));
  release(address);
  return larger;
}

/** A zeroed struct. */
@inline export function create<T>(): T {
  return changetype<T>(allocate(offsetof<T>()));
}

/** Struct number `index` of an array of them. */
@inline export function item<T>(array: usize, index: i32): T {
  return changetype<T>(array + <usize>index * offsetof<T>());
}


@inline export function intAt(array: usize, index: i32): i32 {
  return load<i32>(array + ((<usize>index) << 2));
}


@inline export function setInt(array: usize, index: i32, value: i32): void {
  store<i32>(array + ((<usize>index) << 2), value);
}


@inline export function floatAt(array: usize, index: i32): f32 {
  return load<f32>(array + ((<usize>index) << 2));
}


@inline export function setFloat(array: usize, index: i32, value: f32): void {
  store<f32>(array + ((<usize>index) << 2), value);
}


@inline export function pointAt(array: usize, index: i32): v128 {
  return v128.load(array + ((<usize>index) << 4));
}


@inline export function setPoint(array: usize, index: i32, value: v128): void {
  v128.store(array + ((<usize>index) << 4), value);
}

/** Point `index` of an array of x, y and z with no padding. Reading the last goes one float past the end. */
@inline export function packedAt(array: usize, index: i32): v128 {
  return f32x4.replace_lane(v128.load(array + 12 * <usize>index), 3, 0);
}


@inline export function setPacked(array: usize, index: i32, value: v128): void {
  v128.store64_lane(array + 12 * <usize>index, value, 0);
  v128.store32_lane(array + 12 * <usize>index, value, 2, 8);
}

/** Gives packed points their padding. `to` may be `from`. */
export function unpackPoints(from: usize, count: i32, to: usize): void {
  for (let i = count - 1; i >= 0; i--) setPoint(to, i, packedAt(from, i));
}

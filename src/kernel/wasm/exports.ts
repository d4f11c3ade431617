/** A byte address in the kernel's memory. */
export type Address = number;

/** The functions of assembly/index.ts, where each is documented. */
export interface Exports {
  memory: WebAssembly.Memory;
  allocate(bytes: number): Address;
  release(block: Address): void;
  bytesInUse(): number;

  treeCreate(points: Address, triangles: Address, triangleCount: number): Address;
  treeRefit(tree: Address): void;
  treeClosestPoints(tree: Address, points: Address, count: number, reach: number, hits: Address): void;
  treeRaycasts(tree: Address, origins: Address, directions: Address, count: number, reach: number, hits: Address): void;
  treeDestroy(tree: Address): void;
}

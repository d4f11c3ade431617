import type { ClippingExports } from "./clippingExports.js";
import type { FitExports } from "./fitExports.js";

/** A byte address in the kernel's memory. */
export type Address = number;

/** The functions of assembly/index.ts, where each is documented. */
export interface Exports extends ClippingExports, FitExports {
  memory: WebAssembly.Memory;
  allocate(bytes: number): Address;
  release(block: Address): void;
  bytesInUse(): number;

  treeCreate(points: Address, triangles: Address, triangleCount: number): Address;
  treeAllowDiscs(tree: Address): void;
  treeRefit(tree: Address): void;
  treeClosestPoints(tree: Address, points: Address, count: number, reach: number, hits: Address): void;
  treeRaycasts(tree: Address, origins: Address, directions: Address, count: number, reach: number, hits: Address): void;
  treeDestroy(tree: Address): void;

  skinPoints(rest: Address, count: number, starts: Address, joints: Address, weights: Address, matrices: Address, out: Address): void;
  findFrames(points: Address, corners: Address, cornerCount: number, frames: Address, frameCount: number, facing: number): void;
  measureVertices(vertices: Address, count: number, frames: Address): void;
  shadeVertices(
    vertices: Address, count: number, points: Address, frames: Address, matrices: Address,
    positions: Address, normals: Address, tangents: Address, bounds: Address,
  ): void;

  clothCreate(count: number, particles: Address, settings: Address, targets: Address, targetsBefore: Address, rest: Address): Address;
  clothSetList(cloth: Address, which: number, list: Address, size: number): void;
  clothSetOrigin(cloth: Address, x: number, y: number, z: number, keepInPlace: boolean): void;
  clothTransform(cloth: Address, matrix: Address): void;
  clothKick(cloth: Address, dt: number): void;
  clothRestart(cloth: Address): void;
  clothStep(cloth: Address, substeps: number, h: number, progress: number, progressRate: number): number;
  clothListContacts(cloth: Address, out: Address): number;
  clothDestroy(cloth: Address): void;

  colliderCreate(shape: number, meetsEdges: boolean): Address;
  colliderSetMesh(
    collider: Address, points: Address, spare: Address, pointCount: number,
    triangles: Address, triangleCount: number, cornerStarts: Address, corners: Address,
  ): void;
  colliderSetInverseMass(collider: Address, inverseMass: number): void;
  colliderBeginMove(collider: Address): Address;
  colliderPoints(collider: Address, mirrored: boolean): Address;
  colliderEndMove(collider: Address): void;
  colliderTravel(collider: Address): number;
  colliderRest(collider: Address, jumped: boolean): void;
  colliderDestroy(collider: Address): void;
  tieCreate(collider: Address, particleCount: number): Address;
  tieForget(tie: Address, particleCount: number): void;
  tieDestroy(tie: Address): void;
}

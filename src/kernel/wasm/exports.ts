import type { ClippingExports } from "./clippingExports.js";
import type { FitExports } from "./fitExports.js";

/** A byte address in the kernel's memory. */
export type Address = number;

/** The functions of assembly/index.ts and, after `extendWasm()`, of assembly/extension.ts, where each is documented. */
export interface Exports extends ClippingExports, FitExports {
  memory: WebAssembly.Memory;
  allocate(bytes: number): Address;
  release(block: Address): void;
  bytesInUse(): number;
  heapAllocate(bytes: number): Address;
  heapRelease(block: Address): void;
  unpackPoints(from: Address, count: number, to: Address): void;

  treeCreate(points: Address, triangles: Address, triangleCount: number): Address;
  treeAllowDiscs(tree: Address): void;
  treeAllowSlabs(tree: Address): void;
  treeRefit(tree: Address): void;
  treeClosestPoints(tree: Address, points: Address, count: number, reach: number, hits: Address): void;
  treeClosestPointsWithDiscs(tree: Address, points: Address, count: number, reach: number, hits: Address): void;
  treeRaycastsTogether: Exports["treeRaycasts"];
  treeRaycasts(tree: Address, origins: Address, directions: Address, count: number, reach: number, hits: Address): void;
  treeDestroy(tree: Address): void;

  skinCreate(rest: Address, starts: Address, joints: Address, weights: Address, jointCount: number): Address;
  skinPacked(skin: Address, count: number, matrices: Address, out: Address): void;
  skinPoints(
    rest: Address,
    count: number,
    starts: Address,
    joints: Address,
    weights: Address,
    matrices: Address,
    out: Address,
  ): void;
  placeAttached(
    count: number,
    moved: Address,
    nearest: Address,
    leashes: Address,
    weights: Address,
    particles: Address,
    contacts: Address,
    skinned: Address,
    followed: Address,
    points: Address,
    sizes: Address,
  ): void;
  limitAttached(edges: Address, batchCount: number, count: number): void;
  packAttached(count: number, moved: Address, points: Address, out: Address): void;
  findFrames(
    points: Address,
    corners: Address,
    cornerCount: number,
    frames: Address,
    frameCount: number,
    facing: number,
  ): void;
  measureVertices(vertices: Address, count: number, frames: Address): void;
  shadeVertices(
    vertices: Address,
    count: number,
    points: Address,
    frames: Address,
    matrices: Address,
    positions: Address,
    normals: Address,
    tangents: Address,
    bounds: Address,
  ): void;

  clothCreate(pointCount: number, settings: Address, pose: Address): Address;
  clothSetList(cloth: Address, which: number, list: Address, size: number): void;
  clothArrange(cloth: Address, points: Address, count: number, freeCount: number): Address;
  clothTakePose(cloth: Address): number;
  clothReachPose(cloth: Address, carry: boolean): void;
  clothMoveTo(cloth: Address, points: Address): void;
  clothRead(cloth: Address, out: Address): void;
  clothSetOrigin(cloth: Address, keepInPlace: boolean): void;
  clothTurn(cloth: Address, matrix: Address): void;
  clothTighten(cloth: Address): void;
  clothKick(cloth: Address): void;
  clothRestart(cloth: Address): void;
  clothStep(cloth: Address, substeps: number): void;
  clothReadContacts(cloth: Address, out: Address): void;
  clothDestroy(cloth: Address): void;

  swayStep(sway: Address, hangings: Address, count: number, skin: Address, matrices: Address): void;
  swayDisplace(
    sway: Address,
    hangings: Address,
    particleCount: number,
    turns: Address,
    offsets: Address,
    places: Address,
    terms: Address,
    count: number,
    positions: Address,
  ): void;

  colliderCreate(shape: number, meetsEdges: boolean): Address;
  colliderSetMesh(
    collider: Address,
    rest: Address,
    pointCount: number,
    triangles: Address,
    triangleCount: number,
    skin: Address,
    isFlesh: boolean,
  ): void;
  colliderMeasureRest(collider: Address): void;
  colliderSetInverseMass(collider: Address, inverseMass: number): void;
  colliderBeginMove(collider: Address): Address;
  colliderPose(collider: Address, skinned: boolean, mirrored: boolean): Address;
  colliderEndMove(collider: Address): void;
  colliderRest(collider: Address, jumped: boolean): void;
  colliderDestroy(collider: Address): void;
  pairCreate(collider: Address): Address;
  pairForget(pair: Address): void;
  pairDestroy(pair: Address): void;
}

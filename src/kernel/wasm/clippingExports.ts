import type { Address } from "./exports.js";

/** The functions of assembly/clipping/index.ts, where each is documented. */
export interface ClippingExports {
  layerCreate(
    count: number,
    shape: Address,
    steps: Address,
    depths: Address,
    starts: Address,
    joints: Address,
    weights: Address,
    matrices: Address,
    points: Address,
    inward: Address,
    home: Address,
    facing: Address,
    samples: Address,
    sampleCount: number,
  ): Address;
  layerReskin(layer: Address, starts: Address, joints: Address, weights: Address): void;
  layerPose(layer: Address): void;
  layerToWorld(layer: Address, own: Address, world: Address): void;
  layerFromWorld(layer: Address, world: Address, own: Address): void;
  layerCast(
    from: Address,
    onto: Address,
    tree: Address,
    mask: Address,
    way: number,
    start: number,
    reach: number,
    facing: number,
    distances: Address,
    triangles: Address,
    cosines: Address,
  ): void;
  layerExposure(
    layer: Address,
    tree: Address,
    trees: Address,
    treeCount: number,
    rays: Address,
    size: number,
    seed: number,
    lift: number,
    atPoints: boolean,
    seen: Address,
    total: Address,
  ): void;
  layerPokes(
    inner: Address,
    innerTree: Address,
    garment: Address,
    garmentTree: Address,
    mask: Address,
    size: number,
    reach: number,
    clearance: number,
    slide: number,
    isAtRest: boolean,
    seesThrough: boolean,
    areas: Address,
    depths: Address,
    lifts: Address,
  ): void;
  layerProbe(
    mover: Address,
    moverTree: Address,
    obstacle: Address,
    obstacleTree: Address,
    way: number,
    clearance: number,
    wall: number,
    reach: number,
    moving: boolean,
    slides: Address,
    mobility: Address,
    room: Address,
    solid: Address,
    needs: Address,
    through: Address,
  ): void;
  wearingCreate(
    inner: Address,
    innerTree: Address,
    parts: Address,
    garment: Address,
    tree: Address,
    correspondences: Address,
    count: number,
    turns: Address,
    clearance: number,
    snug: number,
  ): Address;
  wearingDemands(wearing: Address, half: number, demands: Address): number;
  fitCreate(
    triangles: Address,
    starts: Address,
    items: Address,
    weights: Address,
    controlCount: number,
    moves: Address,
    forces: Address,
    compliances: Address,
  ): Address;
  fitToPose(
    fit: Address,
    shapes: Address,
    shapeCount: number,
    pose: number,
    demands: Address,
    demandCount: number,
    sweep: number,
    restraint: number,
    holds: Address,
  ): void;
  fitSpread(fit: Address, shape: Address, count: number, offsets: Address): void;
}

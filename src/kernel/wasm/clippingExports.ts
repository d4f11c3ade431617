import type { Address } from "./exports.js";

/** The functions of assembly/clipping/index.ts, where each is documented. */
export interface ClippingExports {
  layerCreate(
    count: number, shape: Address, steps: Address, depths: Address, starts: Address, joints: Address, weights: Address,
    matrices: Address,
    points: Address, inward: Address, home: Address, facing: Address, samples: Address, sampleCount: number,
  ): Address;
  layerPose(layer: Address): void;
  layerToWorld(layer: Address, own: Address, world: Address): void;
  layerFromWorld(layer: Address, world: Address, own: Address): void;
  layerCast(
    from: Address, onto: Address, tree: Address, mask: Address, way: number, start: number, reach: number, facing: number,
    distances: Address, triangles: Address, cosines: Address,
  ): void;
  layerExposure(
    layer: Address, tree: Address, trees: Address, treeCount: number, rays: Address, size: number, seed: number, lift: number,
    atPoints: boolean, seen: Address, total: Address,
  ): void;
  layerPokes(
    inner: Address, innerTree: Address, garment: Address, garmentTree: Address, mask: Address, size: number, reach: number,
    clearance: number, slide: number, isAtRest: boolean, seesThrough: boolean,
    areas: Address, depths: Address, lifts: Address,
  ): void;
  layerProbe(
    mover: Address, moverTree: Address, obstacle: Address, obstacleTree: Address,
    way: number, clearance: number, wall: number, reach: number, moving: boolean,
    slides: Address, mobility: Address, room: Address, solid: Address, needs: Address, through: Address,
  ): void;
}

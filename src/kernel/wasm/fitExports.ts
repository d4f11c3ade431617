import type { Address } from "./exports.js";

/** The functions of assembly/fit/index.ts, where each is documented. */
export interface FitExports {
  deformCreate(
    drivers: Address,
    restDrivers: Address,
    vertexCount: number,
    faceStarts: Address,
    faceVertices: Address,
    faceCount: number,
    termStarts: Address,
    termDrivers: Address,
    termWeights: Address,
    pointCount: number,
  ): Address;
  deformEvaluate(deform: Address, shifts: Address): void;
  shiftVertices(rest: Address, shifts: Address, pointOfVertex: Address, vertexCount: number, packed: Address): void;

  angleWeightedNormals(
    points: Address,
    pointCount: number,
    triangles: Address,
    triangleCount: number,
    normals: Address,
  ): void;
  surfaceListCorners(
    triangles: Address,
    cornerCount: number,
    pointCount: number,
    starts: Address,
    corners: Address,
  ): void;
  surfaceCreate(tree: Address, starts: Address, corners: Address, normals: Address): Address;
  surfaceSignedDistances(surface: Address, points: Address, count: number, reach: number, distances: Address): void;
  surfaceSearch(
    surface: Address,
    method: number,
    flags: number,
    points: Address,
    normals: Address,
    count: number,
    reach: number,
    triangles: Address,
  ): void;

  wrapCreate(
    surface: Address,
    pointCount: number,
    rest: Address,
    normals: Address,
    weights: Address,
    points: Address,
    sides: Address,
  ): Address;
  wrapConfigure(
    wrap: Address,
    method: number,
    flags: number,
    snap: number,
    offset: number,
    reach: number,
    x: number,
    y: number,
    z: number,
  ): void;
  wrapProject(wrap: Address, start: number, end: number): void;
  wrapSmooth(wrap: Address, starts: Address, neighbours: Address, scratch: Address): void;
  wrapSettle(wrap: Address, start: number, end: number, pull: boolean): void;
  wrapStartMending(wrap: Address, homes: Address): void;
  wrapMendFaces(
    wrap: Address,
    triangles: Address,
    start: number,
    end: number,
    stamps: Address,
    homes: Address,
    pass: number,
    reopenUnder: number,
    share: number,
  ): number;
  wrapFinish(wrap: Address, shifts: Address, pointOfVertex: Address, vertexCount: number): number;
}

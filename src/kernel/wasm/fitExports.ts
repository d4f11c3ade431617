import type { Address } from "./exports.js";

/** The functions of assembly/fit/index.ts, where each is documented. */
export interface FitExports {
  deformCreate(
    drivers: Address, restDrivers: Address, vertexCount: number, faceStarts: Address, faceVertices: Address, faceCount: number,
    termStarts: Address, termDrivers: Address, termWeights: Address, pointCount: number,
  ): Address;
  deformEvaluate(deform: Address, shifts: Address): void;
  shiftVertices(rest: Address, shifts: Address, pointOfVertex: Address, vertexCount: number, packed: Address): void;
}

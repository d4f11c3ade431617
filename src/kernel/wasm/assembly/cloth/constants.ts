// V8 moves arithmetic that a loop does not change, divisions included, back inside the loop. It leaves loads alone.
import { normalize, splat } from "../vector";

/**
 * For warmStart.ts. Its force lags by TAKEN / ((1 - KEPT) (1 - KEPT + TAKEN)) substeps, 0.82 here, and a pass looks one
 * ahead. A lag over 1 adds energy, and TAKEN over 0.4 makes the finest ripples grow.
 */
const KEPT: f32 = 0.5;
const TAKEN: f32 = 0.35;
/** A steady pull is this many times one pass's share of it, so compliances are scaled up by as much. */
export const GAIN: f32 = 1 + TAKEN / (1 - KEPT);

/** Numbers of the step in hand, each in all four lanes. */
@unmanaged export class Constants {
  h: v128;
  perH: v128;
  /** What a compliance is multiplied by: 1 / h², and the warm start's gain. */
  perH2: v128;
  half: v128;
  /** Keeps a division finite. */
  tiny: v128;
  friction: v128;
  /** For the hinges: the least compliance that is stable, per unit of inverse mass. */
  leastCompliance: v128;
  /** For the forces: how far ahead they look, the damping's rate and the most that jitter may raise it to, and the pose's rate. */
  ahead: v128;
  damping: v128;
  hardestDamping: v128;
  progressRate: v128;
  /** The way against gravity, and its strength. */
  up: v128;
  weight: v128;
  /** For points.ts: the caller's place, and how far the particles are ahead of its time. */
  shift: v128;
  lead: v128;
  /** For the warm start. */
  kept: v128;
  taken: v128;
}

const CONSTANTS = memory.data(offsetof<Constants>(), 16);


@inline export function constants(): Constants {
  return changetype<Constants>(CONSTANTS);
}

export function setConstants(h: f32, friction: f32, gravity: v128): void {
  constants().up = f32x4.neg(normalize(gravity));
  constants().h = splat(h);
  constants().perH = splat(1 / h);
  constants().perH2 = splat(GAIN / (h * h));
  constants().kept = splat(KEPT);
  constants().taken = splat(TAKEN / (h * h));
  constants().half = splat(0.5);
  constants().tiny = splat(1e-24);
  constants().friction = splat(friction);
}

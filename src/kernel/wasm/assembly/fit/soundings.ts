// Signed distances that were measured lately. A distance changes no faster than its point moves, so each bounds those
// round it. That spares most queries near the hub of a fan, where one has to look at every triangle.
import { floatAt, pointAt, setFloat, setPoint } from "../memory";
import { length, sub } from "../vector";

const KEPT = 8;

/** The one that was of use last comes first. */
const PLACES = memory.data(16 * KEPT, 16);
const DISTANCES = memory.data(4 * KEPT, 4);

/** Call when the surface, or the side of it, may have changed. */
export function forgetSoundings(): void {
  for (let i = 0; i < KEPT; i++) setFloat(DISTANCES, i, -Infinity);
}

export function noteSounding(p: v128, distance: f32): void {
  putFirst(KEPT - 1, p, distance);
}

/** Whether p is known to be at least `least` clear. */
export function isKnownClear(p: v128, least: f32): bool {
  for (let i = 0; i < KEPT; i++) {
    if (floatAt(DISTANCES, i) - length(sub(p, pointAt(PLACES, i))) < least) continue;
    putFirst(i, pointAt(PLACES, i), floatAt(DISTANCES, i));
    return true;
  }
  return false;
}

function putFirst(dropped: i32, p: v128, distance: f32): void {
  for (let i = dropped; i > 0; i--) {
    setPoint(PLACES, i, pointAt(PLACES, i - 1));
    setFloat(DISTANCES, i, floatAt(DISTANCES, i - 1));
  }
  setPoint(PLACES, 0, p);
  setFloat(DISTANCES, 0, distance);
}

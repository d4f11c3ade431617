// Rays along neighbouring normals can cross, which folds faces over, or land on different sheets (the inside of a
// mouth, and the chin), which makes spikes. Only the points round such faults are moved; the rest stay on their rays.
import type { Found, Surface } from "../spatial/surface.js";
import { type RestSurface, Tangle } from "./tangle.js";
import { inSlices, SLICE, stage, type Work } from "../work.js";

/** Rounds in which points slide over the surface. */
const SLIDING_ROUNDS = 8;
/** Later rounds let them leave it, for places where the cage has a shape that the surface has not. */
const ROUNDS = 64;
const SWEEPS_PER_ROUND = 4;

/**
 * Changes `found` in place, and returns the points that left their rays. `guided` are those that the caller has
 * already moved to about where they belong.
 */
export function* untangle(
  surface: Surface,
  mesh: RestSurface,
  found: Found,
  reach: number,
  guided: number[],
): Work<number[]> {
  const tangle = new Tangle(surface, mesh, found, reach);
  const repaired = new Set<number>();
  const note = (points: number[]): number[] => {
    for (const point of points) repaired.add(point);
    return points;
  };
  yield* stage(
    inBatches(note(guided), (points) => tangle.settle(points, true)),
    0,
    0.1,
  );
  const faulty: number[] = [];
  const faceCount = mesh.faces.starts.length - 1;
  yield* stage(
    inSlices(faceCount, (start, end) => faulty.push(...tangle.faultyAmong(start, end)), 8 * SLICE),
    0.1,
    0.3,
  );

  let moved = note(tangle.cornersOf(faulty));
  while (moved.length > 0) {
    const front: number[] = [];
    yield* stage(
      inBatches(moved, (points) => front.push(...tangle.joinNearerSheet(points))),
      0.3,
      0.3,
    );
    moved = note(front);
  }

  moved = [...repaired];
  for (let round = 0; round < ROUNDS && moved.length > 0; round++) {
    const corners = tangle.cornersOf(tangle.facesAt(moved).filter((face) => tangle.isFaulty(face)));
    moved = note(tangle.cornersOf(tangle.facesAt(corners)));
    const progress = 0.3 + (0.6 * round) / ROUNDS;
    yield* stage(
      inBatches(moved, (points) => {
        for (let sweep = 0; sweep < SWEEPS_PER_ROUND; sweep++) tangle.relax(points);
        tangle.settle(points, round < SLIDING_ROUNDS);
      }),
      progress,
      progress,
    );
  }
  yield* stage(
    inBatches([...repaired], (points) => tangle.settleWhereSound(points)),
    0.9,
    1,
  );
  return [...repaired];
}

function inBatches(points: number[], run: (batch: number[]) => void): Work<void> {
  return inSlices(points.length, (start, end) => run(points.slice(start, end)));
}

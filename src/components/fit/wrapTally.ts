import { WRAP_HIT, WRAP_MISSED } from "../../kernel/core.js";

/** How a shrinkwrap went for each drawn vertex. Those of weight 0 are neither hits nor misses. */
export interface WrapTally {
  readonly hits: number;
  readonly misses: Uint8Array;
}

export function tallyOf(outcomeOfPoint: Uint8Array, pointOfVertex: Uint32Array): WrapTally {
  const misses = new Uint8Array(pointOfVertex.length);
  let hits = 0;
  for (let vertex = 0; vertex < misses.length; vertex++) {
    const outcome = outcomeOfPoint[pointOfVertex[vertex]];
    if (outcome === WRAP_HIT) hits++;
    if (outcome === WRAP_MISSED) misses[vertex] = 1;
  }
  return { hits, misses };
}

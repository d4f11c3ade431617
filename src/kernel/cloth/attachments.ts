import { shortestPaths } from "../mesh/geodesic.js";
import { distanceBetween } from "../mesh/measure.js";
import { cornersAround } from "../mesh/quads.js";
import { neighboursOf } from "../mesh/topology.js";
import type { Arena } from "../wasm/arena.js";
import { ATTACHMENT_LIMIT, ATTACHMENT_ROWS } from "../wasm/clothLayout.js";
import { floats } from "../wasm/runtime.js";
import { Batches, type Particles } from "./batches.js";
import type { Pattern } from "./pattern.js";

/** Ties each free particle to its nearest pin, by the length of the cloth between them. */
export class Attachments {
  readonly batches: Batches;
  /** The particles that a pin reaches, nearest first, and each one's next step towards it. */
  private readonly order: Uint32Array;
  private readonly parents: Int32Array;
  private readonly distances: Float64Array;

  constructor(
    arena: Arena,
    particles: Particles,
    { count, triangles, edges, isDiagonal }: Pattern,
    rest: Float32Array,
    pinned: Uint8Array,
  ) {
    const steps = Array.from(edges.ends);
    isDiagonal.forEach((diagonal, edge) => diagonal && steps.push(...cornersAround(triangles, edges, edge).slice(2)));
    const start = Float64Array.from(pinned, (pin) => (pin ? 0 : Infinity));
    const { distances, parents, order } = shortestPaths(rest, neighboursOf(steps, count), start);
    const anchors = new Uint32Array(count);
    for (const particle of order) anchors[particle] = pinned[particle] ? particle : anchors[parents[particle]];
    const free = order.filter((particle) => !pinned[particle]);
    this.order = Uint32Array.from(free);
    this.parents = parents;
    this.distances = distances;
    const shape = { arity: 2, rows: ATTACHMENT_ROWS };
    free.sort((a, b) => a - b);
    this.batches = new Batches(
      arena,
      particles,
      shape,
      free,
      (particle) => [particle, anchors[particle]],
      (particle) => !pinned[particle],
    );
  }

  /** `strainPerMetre` is the strain under one metre of the fabric's own weight: that much stretch is left alone. */
  measure(rest: Float32Array, strainPerMetre: number): void {
    const { batches, distances, order, parents } = this;
    let longest = 0;
    for (let i = 0; i < order.length; i++) {
      const particle = order[i];
      distances[particle] = distances[parents[particle]] + distanceBetween(rest, particle, parents[particle]);
      if (distances[particle] > longest) longest = distances[particle];
    }
    const memory = floats();
    for (let i = 0; i < batches.sources.length; i++) {
      memory[batches.wordOf(i, ATTACHMENT_LIMIT)] = distances[batches.sources[i]] * (1 + strainPerMetre * longest);
    }
  }
}

import { shortestPaths } from "../mesh/geodesic.js";
import { distanceBetween } from "../mesh/measure.js";
import { neighboursOf } from "../mesh/topology.js";
import type { Arena } from "../wasm/arena.js";
import { TETHER_LIMIT, TETHER_REST, TETHER_ROWS } from "../wasm/clothLayout.js";
import { floats } from "../wasm/runtime.js";
import { Batches, type Members } from "./batches.js";
import type { Particles } from "./particles.js";

/** Long-range attachments: tethers each free particle to its nearest pin, by the length of the cloth between them. */
export class Tethers {
  readonly batches: Batches;
  /** The particles that a pin reaches, nearest first, and each one's next step towards it. */
  private readonly order: Uint32Array;
  private readonly parents: Int32Array;
  private readonly distances: Float64Array;

  /** The paths run along the edges and both diagonals of each quad. */
  constructor(
    arena: Arena,
    particles: Particles,
    edges: Members,
    shears: Members,
    rest: Float32Array,
    pinned: Uint8Array,
  ) {
    const steps = new Uint32Array(edges.members.length + shears.members.length);
    steps.set(edges.members);
    steps.set(shears.members, edges.members.length);
    const start = new Float64Array(pinned.length).fill(Infinity);
    for (const point of particles.points.slice(particles.freeCount)) start[point] = 0;
    const { distances, parents, order } = shortestPaths(rest, neighboursOf(steps, pinned.length), start);
    const anchors = new Uint32Array(pinned.length);
    for (const point of order) anchors[point] = pinned[point] ? point : anchors[parents[point]];
    this.order = Uint32Array.from(order.filter((point) => !pinned[point]));
    this.parents = parents;
    this.distances = distances;
    const members = new Uint32Array(2 * this.order.length).map((_, i) =>
      i % 2 ? anchors[this.order[i >> 1]] : this.order[i >> 1],
    );
    this.batches = new Batches(arena, particles, TETHER_ROWS, { arity: 2, members, sources: this.order });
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
      const limit = distances[batches.sources[i]] * (1 + strainPerMetre * longest);
      memory[batches.wordOf(i, TETHER_LIMIT)] = memory[batches.wordOf(i, TETHER_REST)] = limit;
    }
  }
}

// One pass over the edges carries a load one edge, so with few substeps a fine mesh stretches far more than its fabric.
// A coarse constraint spans a run of edges, and supplies the stiffness that the substep cannot. It only pulls.
import { distanceBetween, vertexNormals } from "../mesh/measure.js";
import { placesOf } from "../mesh/topology.js";
import type { Arena } from "../wasm/arena.js";
import * as layout from "../wasm/clothLayout.js";
import { floats } from "../wasm/runtime.js";
import { Batches } from "./batches.js";
import type { Particles } from "./particles.js";

const { abs, atan2, cos, hypot, max, sin } = Math;

/** Longer coarse constraints are stiffer and fewer, but go slack sooner where the cloth curves. */
const EDGES_PER_SPAN = 5;
/** Two edges continue each other if they turn by less than this cosine. A coarse constraint may stray this many radians in all. */
const STRAIGHT = 0.8;
const MOST_STRAY = 0.7;

export class CoarseStretch {
  readonly batches: Batches;
  private readonly edges: Batches;
  /** Each coarse constraint's edges, and the distance between its ends when it is laid flat, as a share of their length. */
  private readonly runs: number[][] = [];
  private readonly shares: number[] = [];

  constructor(
    arena: Arena,
    particles: Particles,
    edges: Batches,
    rest: Float32Array,
    triangles: Uint32Array,
    pinned: Uint8Array,
  ) {
    const ends = (this.edges = edges).members;
    // Place 2i + k is end k of edge i, and stands for the way from there along the edge.
    const ways = Float32Array.from({ length: 3 * ends.length }, (_, i) => {
      const place = (i / 3) | 0;
      return (
        (rest[3 * ends[place ^ 1] + (i % 3)] - rest[3 * ends[place] + (i % 3)]) /
        distanceBetween(rest, ends[place], ends[place ^ 1])
      );
    });
    const opposite = findOpposites(ends, ways, pinned);
    const normals = vertexNormals(rest, triangles);
    const used = new Uint8Array(ends.length / 2);
    const members: number[] = [];
    const trace = (from: number): void => {
      for (let place = from; place >= 0 && !used[place >> 1];) {
        const [start, run] = [ends[place], [] as number[]];
        let [x, y, heading, length, end] = [0, 0, 0, 0, start];
        while (place >= 0 && !used[place >> 1] && run.length < EDGES_PER_SPAN && abs(heading) < MOST_STRAY) {
          const step = distanceBetween(rest, ends[place], (end = ends[place ^ 1]));
          [x, y, length] = [x + step * cos(heading), y + step * sin(heading), length + step];
          used[place >> 1] = 1;
          run.push(place >> 1);
          const next = opposite[place ^ 1];
          if (next >= 0) heading += turnAbout(normals, 3 * end, ways, 3 * place, 3 * next);
          place = next;
        }
        if (run.length < 2 || end === start || (pinned[start] && pinned[end])) continue;
        members.push(start, end);
        this.runs.push(run);
        this.shares.push(hypot(x, y) / length);
      }
    };
    for (let place = 0; place < ends.length; place++) if (opposite[place] < 0) trace(place);
    for (let place = 0; place < ends.length; place += 2) trace(place); // what is left goes round in rings
    this.batches = new Batches(arena, particles, layout.COARSE_ROWS, {
      arity: 2,
      members: Uint32Array.from(members),
      sources: this.shares,
    });
  }

  /** Call once the edges are measured. */
  measure(rest: Float32Array, inverseMasses: Float32Array): void {
    const { batches, edges } = this;
    const memory = floats();
    batches.copyMasses(inverseMasses);
    this.runs.forEach((run, i) => {
      let [length, compliance] = [0, 0];
      for (const edge of run) {
        length += memory[edges.wordOf(edge, layout.STRETCH_REST)];
        compliance += memory[edges.wordOf(edge, layout.STRETCH_COMPLIANCE)];
      }
      const chord = distanceBetween(rest, batches.members[2 * i], batches.members[2 * i + 1]);
      memory[batches.wordOf(i, layout.STRETCH_REST)] = max(chord, this.shares[i] * length);
      memory[batches.wordOf(i, layout.STRETCH_SLACK_COMPLIANCE)] = layout.LIMP;
      memory[batches.wordOf(i, layout.COARSE_EDGE_COMPLIANCE)] = compliance;
      memory[batches.wordOf(i, layout.COARSE_COUNT)] = run.length;
    });
  }
}

const dotAt = (a: Float32Array, i: number, b: Float32Array, j: number): number =>
  a[i] * b[j] + a[i + 1] * b[j + 1] + a[i + 2] * b[j + 2];

/** For each place at a free point, the place there that leads most nearly the other way, if that is mutual; else -1. */
function findOpposites(ends: Uint32Array, ways: Float32Array, pinned: Uint8Array): Int32Array {
  const { starts, items } = placesOf(ends, pinned.length);
  const best = new Int32Array(ends.length).fill(-1);
  ends.forEach((point, place) => {
    let straightest = STRAIGHT;
    // The hub of a fan has no one way through it.
    for (
      let i = starts[point];
      !pinned[point] && starts[point + 1] - starts[point] < 16 && i < starts[point + 1];
      i++
    ) {
      const straightness = -dotAt(ways, 3 * place, ways, 3 * items[i]);
      if (straightness > straightest) [straightest, best[place]] = [straightness, items[i]];
    }
  });
  return best.map((other, place) => (other >= 0 && best[other] === place ? other : -1));
}

/** The angle from one way to another, seen along a normal. */
function turnAbout(normals: Float32Array, n: number, ways: Float32Array, a: number, b: number): number {
  let across = 0;
  for (let k = 0; k < 3; k++)
    across +=
      normals[n + k] *
      (ways[a + ((k + 1) % 3)] * ways[b + ((k + 2) % 3)] - ways[a + ((k + 2) % 3)] * ways[b + ((k + 1) % 3)]);
  return atan2(across, dotAt(ways, a, ways, b) - dotAt(ways, a, normals, n) * dotAt(ways, b, normals, n));
}

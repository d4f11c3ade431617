// Cloth that is flat at rest needs no normals to bend: a weighted sum of a hinge's points is a vector as long as its
// angle. Bergou et al. 2006, "A Quadratic Bending Model for Inextensible Surfaces". The forces are then linear in the
// positions, so each particle's hinges add up to one weight per neighbour, at a tenth of the cost of solving them.
import { distanceBetween } from "../mesh/measure.js";
import { placesOf } from "../mesh/topology.js";
import type { Arena } from "../wasm/arena.js";
import { STENCIL_GROUP, STENCIL_HEAD, STENCIL_STABLE } from "../wasm/clothLayout.js";
import type { Address } from "../wasm/exports.js";
import { floats, ints } from "../wasm/runtime.js";
import type { Particles } from "./particles.js";

const { abs, max, min, sqrt } = Math;

/** A few tiny faces may not set the pace: no particle gets more than this many times the median's stiffness per mass. */
const STIFFEST = 1.6;
/** Unless it is stable anyway, with forces held for this many seconds. */
const LONGEST_HOLD = 1 / 50;

export class Stencil {
  readonly address: Address;
  /** Its length in words. */
  readonly size: number;
  /** For each hinge, sixteen indices in `floats()`: where the weight of each of its points on each is summed, or 0. */
  private readonly words: Uint32Array;

  /** `members` are the hinges' points, as `aroundEdges` lists them. */
  constructor(
    arena: Arena,
    particles: Particles,
    private readonly members: Uint32Array,
  ) {
    const { starts, items } = placesOf(members, particles.ofPoint.length);
    const rows = particles.points.slice(0, particles.freeCount).map((point) => {
      const neighbours: number[] = [];
      for (let i = 4 * starts[point]; i < 4 * starts[point + 1]; i++) {
        const other = members[(items[i >> 2] & ~3) + (i & 3)];
        if (other !== point && !neighbours.includes(other)) neighbours.push(other);
      }
      while (neighbours.length % 4 > 0 || neighbours.length === 0) neighbours.push(point);
      return { point, neighbours };
    });
    // With rows of one length together, the processor foresees where each ends.
    rows.sort((a, b) => a.neighbours.length - b.neighbours.length);
    this.size = rows.reduce((sum, { neighbours }) => sum + STENCIL_HEAD + 2 * neighbours.length, 0);
    this.address = arena.words(this.size);
    this.words = new Uint32Array(4 * members.length);
    const memory = ints();
    const wordOfPoint = new Uint32Array(particles.ofPoint.length);
    let at = this.address >>> 2;
    for (const { point, neighbours } of rows) {
      memory[at] = 4 * particles.wordOf(particles.ofPoint[point]);
      memory[at + 1] = 4 * (at + STENCIL_HEAD + 2 * neighbours.length);
      neighbours.forEach((other, i) => {
        const word = at + STENCIL_HEAD + STENCIL_GROUP * (i >> 2) + (i & 3);
        memory[word] = 4 * particles.wordOf(particles.ofPoint[other]);
        wordOfPoint[other] = word + 4;
      });
      wordOfPoint[point] = 0;
      for (let i = 4 * starts[point]; i < 4 * starts[point + 1]; i++) {
        this.words[4 * items[i >> 2] + (i & 3)] = wordOfPoint[members[(items[i >> 2] & ~3) + (i & 3)]];
      }
      at += STENCIL_HEAD + 2 * neighbours.length;
    }
  }

  /** Takes each hinge's stiffness and its two tips' heights. Returns the longest time for which the forces can be held. */
  write(rest: Float32Array, stiffnesses: Float32Array, heights: Float32Array, inverseMasses: Float32Array): number {
    const { members, words } = this;
    const shares = sharesOf(members, rest, stiffnesses, heights);
    const squaredRates = boundRates(members, shares, stiffnesses, inverseMasses);
    const sorted = squaredRates.filter(Boolean).sort();
    const fastest = min(
      sorted.at(-1) ?? 0,
      max(STIFFEST * (sorted[sorted.length >> 1] ?? 0), STENCIL_STABLE / LONGEST_HOLD ** 2),
    );
    const memory = floats();
    for (let i = 0; i < words.length; i++) if (words[i]) memory[words[i]] = 0;
    for (let at = 0; at < members.length; at += 4) {
      let own = fastest;
      for (let i = at; i < at + 4; i++) own = max(own, squaredRates[members[i]]);
      const stiffness = (stiffnesses[at / 4] * fastest) / (own || 1);
      for (let i = 4 * at; i < 4 * at + 16; i++) {
        if (words[i])
          memory[words[i]] -= stiffness * inverseMasses[members[i >> 2]] * shares[i >> 2] * shares[at + (i & 3)];
      }
    }
    return sqrt(STENCIL_STABLE / fastest);
  }
}

/** Each point's weight in its hinge's angle. A tip's is one over its height, and the edge's ends take the opposite by leverage. */
function sharesOf(
  members: Uint32Array,
  rest: Float32Array,
  stiffnesses: Float32Array,
  heights: Float32Array,
): Float64Array {
  const shares = new Float64Array(members.length);
  for (let at = 0; at < members.length; at += 4) {
    const start = members[at],
      end = members[at + 1];
    for (let tip = at + 2; tip < at + 4 && stiffnesses[at / 4] > 0; tip++) {
      const excess = distanceBetween(rest, start, members[tip]) ** 2 - distanceBetween(rest, end, members[tip]) ** 2;
      const along = 0.5 + excess / (2 * distanceBetween(rest, start, end) ** 2);
      shares[tip] = 1 / heights[at / 2 + (tip & 1)];
      shares[at] -= shares[tip] * (1 - along);
      shares[at + 1] -= shares[tip] * along;
    }
  }
  return shares;
}

/** Per point, a squared rate of oscillation. None of the cloth's is over the greatest of them (Gershgorin). */
function boundRates(
  members: Uint32Array,
  shares: Float64Array,
  stiffnesses: Float32Array,
  inverseMasses: Float32Array,
): Float64Array {
  const rates = new Float64Array(inverseMasses.length);
  const roots = inverseMasses.map(sqrt);
  for (let at = 0; at < members.length; at += 4) {
    let sum = 0;
    for (let i = at; i < at + 4; i++) sum += abs(shares[i]) * roots[members[i]];
    for (let i = at; i < at + 4; i++)
      rates[members[i]] += abs(shares[i]) * roots[members[i]] * stiffnesses[at / 4] * sum;
  }
  return rates;
}

import { distanceBetween } from "../../mesh/measure.js";
import { Arena } from "../../wasm/arena.js";
import type { Address } from "../../wasm/exports.js";
import { Port } from "../../wasm/port.js";
import { floats, ints, wasm } from "../../wasm/runtime.js";

/** A drawn edge may get this many times as long as it is at rest, or as long as the skinning makes it. */
const MOST_STRETCH = 1.05;
/** Edges are pulled four at a time. Those four are this far apart in their list, so that they seldom share a point. */
const APART = 16;

/** How a mesh is attached to a proxy. */
export interface ProxyAttachment {
  /** For each point: its nearest particle, and the farthest that it may get from that. */
  nearest: Uint32Array;
  leashes: Float32Array;
  /** Two points for each of its edges. */
  ends: Uint32Array;
}

/** The last steps in drawing a mesh that follows a proxy. */
export class ProxyDeformer {
  private readonly arena = new Arena();
  private readonly edgeArena = new Arena();
  private readonly moved: Address;
  private readonly nearest: Address;
  private readonly leashes: Address;
  private readonly weights: Address;
  private readonly points: Address;
  private readonly sizes: Address;
  private readonly ports: Port[];
  private edges: Address = 0;
  private batchCount = 0;

  /** The attached points are those that `moved` lists, of a mesh with `pointCount`. It keeps `clearance` off colliders. */
  constructor(
    private readonly attachment: ProxyAttachment,
    private rest: Float32Array,
    moved: Uint32Array,
    pointCount: number,
    particleCount: number,
    clearance: number,
  ) {
    const { arena } = this;
    const count = attachment.nearest.length;
    this.moved = arena.ints(moved);
    this.nearest = arena.ints(attachment.nearest);
    this.leashes = arena.floats(attachment.leashes);
    this.weights = arena.words(count);
    this.points = arena.words(8 * count);
    this.sizes = arena.floats([1, clearance, clearance]);
    this.ports = [3 * particleCount, 4 * particleCount, 3 * pointCount, 3 * count].map(
      (length) => new Port(arena, length),
    );
  }

  /** Per point, from 0 where it keeps to its skinning to 1 where it follows the proxy. */
  setWeights(weights: Float32Array): void {
    const {
      points,
      attachment: { ends },
    } = this;
    const free: number[] = [];
    for (let i = 0; i < ends.length; i += 2)
      if (weights[ends[i]] > 0 || weights[ends[i + 1]] > 0) free.push(ends[i], ends[i + 1]);
    this.edgeArena.free();
    this.batchCount = APART * Math.ceil(free.length / (8 * APART));
    this.edges = this.edgeArena.words(16 * this.batchCount);
    floats().set(weights, this.weights >>> 2);
    const asInts = ints();
    // Lanes past the last edge join point 0 to itself.
    for (let edge = 0; edge < 4 * this.batchCount; edge++) {
      const at =
        (this.edges >>> 2) +
        16 * (APART * Math.floor(edge / (4 * APART)) + (edge % APART)) +
        (Math.floor(edge / APART) % 4);
      asInts[at] = points + 16 * (free[2 * edge] ?? 0);
      asInts[at + 4] = points + 16 * (free[2 * edge + 1] ?? 0);
    }
    this.setRest(this.rest);
  }

  /** The shape whose edges have their true lengths. It is borrowed. */
  setRest(rest: Float32Array): void {
    this.rest = rest;
    const [asInts, asFloats] = [ints(), floats()];
    for (let lane = 0; lane < 4 * this.batchCount; lane++) {
      const at = (this.edges >>> 2) + 16 * (lane >> 2) + (lane & 3);
      asFloats[at + 8] =
        MOST_STRETCH * distanceBetween(rest, (asInts[at] - this.points) >> 4, (asInts[at + 4] - this.points) >> 4) || 1;
    }
  }

  /**
   * Writes the whole mesh to `out`: as it is `skinned`, but for the attached points. `followed` has those as their binding
   * gives them, at `scale` times the size that they were bound at.
   * Past the proxy's border a binding extrapolates, and a face that folds there would throw out a spike, so each point is
   * leashed. It is then blended with its skinned place, and kept out of the surface that its particle is near, by `contacts`.
   * What is attached high over a fold is stretched by it, so last of all the long edges are drawn in.
   */
  place(
    particles: Float32Array,
    contacts: Float32Array,
    skinned: Float32Array,
    followed: Float32Array,
    out: Float32Array,
    scale: number,
  ): void {
    const { ports, sizes, moved, nearest, points } = this;
    const memory = floats();
    const count = followed.length / 3;
    memory[sizes >>> 2] = Math.abs(scale);
    memory[(sizes >>> 2) + 1] = Math.abs(scale) * memory[(sizes >>> 2) + 2];
    ports[0].write(particles);
    ports[1].write(contacts);
    ports[2].write(skinned);
    ports[3].write(followed);
    wasm().placeAttached(
      count,
      moved,
      nearest,
      this.leashes,
      this.weights,
      ports[0].address,
      ports[1].address,
      ports[2].address,
      ports[3].address,
      points,
      sizes,
    );
    wasm().limitAttached(this.edges, this.batchCount, count);
    wasm().packAttached(count, moved, points, ports[2].address);
    ports[2].read(out);
  }

  dispose(): void {
    this.arena.free();
    this.edgeArena.free();
  }
}

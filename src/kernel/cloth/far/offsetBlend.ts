import { TriangleTree } from "../../spatial/triangleTree.js";
import { Arena } from "../../wasm/arena.js";
import type { Address } from "../../wasm/exports.js";
import { Port } from "../../wasm/port.js";
import { wasm } from "../../wasm/runtime.js";
import type { FarProxy } from "./farProxy.js";
import type { Sway } from "./sway.js";

/** The vertices of a mesh that move: their places in the proxy's space, and the rest in the mesh's own. */
export interface Followers {
  vertices: Uint32Array;
  positions: Float32Array;
  maxDistance: Float32Array;
  outward: Float32Array;
  backstop: Float32Array;
}

/** Moves a mesh's vertices with far cloth. Copies of the mesh share one, which has wasm memory from its first use until `release`. */
export class OffsetBlend {
  private readonly arena = new Arena();
  /** Four numbers for each follower: its vertex, and the three particles that it follows. */
  private readonly places: Uint32Array;
  /** Eight for each: the particles' weights, how far it may sink, and the way out of the body. */
  private readonly terms: Float32Array;
  private readonly turns: number[];
  private held: { turns: Address; offsets: Address; places: Address; terms: Address; port: Port } | undefined;

  /**
   * A vertex follows the nearest place on the proxy, and by less if its max distance is shorter than that place's.
   * `turns` has 16 numbers for each of the garment's meshes: the matrix from its space to this one's.
   */
  constructor(proxy: FarProxy, particleLimits: Float32Array, followers: Followers, turns: number[]) {
    const { vertices, positions, maxDistance, outward, backstop } = followers;
    const tree = new TriangleTree(proxy);
    const { triangles, barycentrics } = tree.closestPoints(positions);
    const places = (this.places = new Uint32Array(4 * vertices.length));
    const terms = (this.terms = new Float32Array(8 * vertices.length));
    this.turns = turns;
    tree.dispose();
    vertices.forEach((vertex, i) => {
      let limit = 0;
      places[4 * i] = vertex;
      for (let k = 0; k < 3; k++) {
        const particle = (places[4 * i + 1 + k] = tree.triangles[3 * triangles[i] + k]);
        limit += barycentrics[3 * i + k] * particleLimits[particle] || 0;
      }
      for (let k = 0; k < 3; k++) {
        terms[8 * i + k] = barycentrics[3 * i + k] * (limit > maxDistance[i] ? maxDistance[i] / limit : 1);
        terms[8 * i + 4 + k] = outward[3 * i + k];
      }
      terms[8 * i + 3] = backstop[i];
    });
  }

  /** Moves the mesh's `positions` by the offsets of the sway's last step. */
  displace({ state, hangings, points }: Sway, positions: Float32Array): void {
    const { arena } = this;
    const { turns, offsets, places, terms, port } = (this.held ??= {
      turns: arena.floats(this.turns),
      offsets: arena.words(4 * points.length),
      places: arena.ints(this.places),
      terms: arena.floats(this.terms),
      port: new Port(arena, positions.length),
    });
    const count = this.places.length / 4;
    port.write(positions);
    wasm().swayDisplace(state, hangings, points.length, turns, offsets, places, terms, count, port.address);
    port.read(positions);
  }

  release(): void {
    this.arena.free();
    this.held = undefined;
  }
}

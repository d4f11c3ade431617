import { Arena } from "../wasm/arena.js";
import type { Address } from "../wasm/exports.js";
import { Port } from "../wasm/port.js";
import { floats, wasm } from "../wasm/runtime.js";

/** The last step in drawing a mesh that follows a proxy. */
export class Riders {
  /** Per point, from 0 where it keeps to its skinning to 1 where it follows the proxy. */
  readonly weights: Port;
  private readonly arena = new Arena();
  private readonly nearest: Address;
  private readonly leashes: Address;
  private readonly sizes: Address;
  private readonly ports: Port[];

  /** For each point: its nearest particle, and the farthest that it may get from that. It keeps `clearance` off colliders. */
  constructor(nearest: Uint32Array, leashes: Float32Array, particleCount: number, clearance: number) {
    const { arena } = this;
    this.nearest = arena.ints(nearest);
    this.leashes = arena.floats(leashes);
    this.sizes = arena.floats([1, clearance, clearance]);
    this.weights = new Port(arena, nearest.length);
    this.ports = [3 * particleCount, 4 * particleCount, 3 * nearest.length, 3 * nearest.length].map((length) => new Port(arena, length));
  }

  /**
   * Corrects `followed`, the points as their binding gives them, at `scale` times the size that they were bound at.
   * Past the proxy's border a binding extrapolates, and a face that folds there would throw out a spike, so each point is
   * leashed. It is then blended with `skinned`, and kept out of the surface that its particle is near, by `contacts`.
   */
  place(particles: Float32Array, contacts: Float32Array, skinned: Float32Array, followed: Float32Array, scale: number): void {
    const { ports, sizes } = this;
    const memory = floats();
    memory[sizes >>> 2] = Math.abs(scale);
    memory[(sizes >>> 2) + 1] = Math.abs(scale) * memory[(sizes >>> 2) + 2];
    ports[0].write(particles);
    ports[1].write(contacts);
    ports[2].write(skinned);
    ports[3].write(followed);
    wasm().placeRiders(
      followed.length / 3, this.nearest, this.leashes, this.weights.address,
      ports[0].address, ports[1].address, ports[2].address, ports[3].address, sizes,
    );
    ports[3].read(followed);
  }

  dispose(): void {
    this.arena.free();
  }
}

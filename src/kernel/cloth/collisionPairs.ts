import { Arena } from "../wasm/arena.js";
import { LIST_COLLIDERS } from "../wasm/clothLayout.js";
import type { Address } from "../wasm/exports.js";
import { wasm } from "../wasm/runtime.js";
import type { ColliderBody } from "./colliderBody.js";

/** The colliders that one cloth meets, and what it remembers of each. The bodies are borrowed. */
export class CollisionPairs {
  readonly bodies: ColliderBody[] = [];
  private readonly arena = new Arena();
  private readonly pairs: Address[] = [];
  private readonly cloth: Address;

  constructor(cloth: Address) {
    this.cloth = cloth;
  }

  add(body: ColliderBody): void {
    if (this.bodies.includes(body)) return;
    this.bodies.push(body);
    this.pairs.push(wasm().pairCreate(body.address));
    this.publish();
  }

  remove(body: ColliderBody): void {
    const index = this.bodies.indexOf(body);
    if (index < 0) return;
    this.bodies.splice(index, 1);
    wasm().pairDestroy(this.pairs.splice(index, 1)[0]);
    this.publish();
  }

  anyMoved(): boolean {
    for (let i = 0; i < this.bodies.length; i++) if (this.bodies[i].travel > 0) return true;
    return false;
  }

  forget(): void {
    for (const pair of this.pairs) wasm().pairForget(pair);
  }

  dispose(): void {
    for (const pair of this.pairs) wasm().pairDestroy(pair);
    this.arena.free();
  }

  private publish(): void {
    this.arena.free();
    wasm().clothSetList(this.cloth, LIST_COLLIDERS, this.arena.ints(this.pairs), this.pairs.length);
  }
}

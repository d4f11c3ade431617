import { Arena } from "../wasm/arena.js";
import { LIST_COLLIDERS } from "../wasm/clothLayout.js";
import type { Address } from "../wasm/exports.js";
import { wasm } from "../wasm/runtime.js";
import type { ColliderBody } from "./colliderBody.js";

/** The colliders that one cloth meets, and what it remembers of each. The bodies are borrowed. */
export class Ties {
  readonly bodies: ColliderBody[] = [];
  /** Counts the changes to `bodies`. */
  revision = 0;
  private readonly arena = new Arena();
  private readonly ties: Address[] = [];
  private readonly cloth: Address;

  constructor(cloth: Address) {
    this.cloth = cloth;
  }

  add(body: ColliderBody): void {
    if (this.bodies.includes(body)) return;
    this.bodies.push(body);
    this.ties.push(wasm().tieCreate(body.address));
    this.publish();
  }

  remove(body: ColliderBody): void {
    const index = this.bodies.indexOf(body);
    if (index < 0) return;
    this.bodies.splice(index, 1);
    wasm().tieDestroy(this.ties.splice(index, 1)[0]);
    this.publish();
  }

  anyMoved(): boolean {
    for (let i = 0; i < this.bodies.length; i++) if (this.bodies[i].travel > 0) return true;
    return false;
  }

  anyHasMass(): boolean {
    for (let i = 0; i < this.bodies.length; i++) if (this.bodies[i].mass < Infinity) return true;
    return false;
  }

  forget(): void {
    for (const tie of this.ties) wasm().tieForget(tie);
  }

  dispose(): void {
    for (const tie of this.ties) wasm().tieDestroy(tie);
    this.arena.free();
  }

  private publish(): void {
    this.revision++;
    this.arena.free();
    wasm().clothSetList(this.cloth, LIST_COLLIDERS, this.arena.ints(this.ties), this.ties.length);
  }
}

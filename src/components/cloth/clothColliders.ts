import type { ClothSolver } from "../../kernel/core.js";
import type { ColliderRequest } from "../colliders/colliderPool.js";
import type { ColliderView, SceneCollider } from "../colliders/sceneCollider.js";
import type { Scheduler } from "../scheduler.js";

/** The colliders that one cloth uses, each tied to its solver while it is present in the scene. */
export class ClothColliders {
  private readonly solver: ClothSolver;
  private readonly scheduler: Scheduler;
  private colliders: SceneCollider[] = [];
  private tied: boolean[] = [];
  private isBroken = false;

  constructor(solver: ClothSolver, scheduler: Scheduler) {
    this.solver = solver;
    this.scheduler = scheduler;
  }

  /** Colliders that stay keep what they know of the cloth. */
  set(requests: ColliderRequest[]): void {
    const pool = this.scheduler.colliders;
    const next: SceneCollider[] = [];
    for (const request of requests) {
      const collider = pool.acquire(request);
      if (next.includes(collider)) pool.release(collider);
      else next.push(collider);
    }
    const tied = next.map((collider) => this.tied[this.colliders.indexOf(collider)] ?? false);
    for (const collider of this.colliders) {
      if (!next.includes(collider)) this.tie(collider, false);
      pool.release(collider);
    }
    this.colliders = next;
    this.tied = tied;
  }

  /** True if a collider has ceased to be finite, or is so again. */
  update(dt: number): boolean {
    const wasBroken = this.isBroken;
    this.isBroken = false;
    for (let i = 0; i < this.colliders.length; i++) {
      const present = this.colliders[i].update(this.scheduler.frame, dt);
      if (present !== this.tied[i]) this.tie(this.colliders[i], (this.tied[i] = present));
      this.isBroken ||= this.colliders[i].isBroken;
    }
    return this.isBroken !== wasBroken;
  }

  view(unitsPerMetre: number): ColliderView[] {
    return this.colliders.flatMap((collider, i) => (this.tied[i] ? collider.view(unitsPerMetre) : []));
  }

  dispose(): void {
    this.set([]);
  }

  private tie({ bodies }: SceneCollider, tied: boolean): void {
    for (const body of bodies) {
      if (tied) this.solver.addCollider(body);
      else this.solver.removeCollider(body);
    }
  }
}

import type { ColliderBody } from "../../kernel/core.js";
import { ColliderPool, type ColliderRequest } from "../colliders/colliderPool.js";
import type { ColliderView, SceneCollider } from "../colliders/sceneCollider.js";
import type { DrapeScene } from "../scene/drapeScene.js";

/** The colliders that one cloth uses, and which of them are present in the scene just now. */
export class ClothColliders {
  private readonly drape: DrapeScene;
  private readonly onChange: (bodies: ColliderBody[]) => void;
  private colliders: SceneCollider[] = [];
  private readonly present = new Set<SceneCollider>();
  private isBroken = false;

  /** `onChange` is given the bodies of those that are present. */
  constructor(drape: DrapeScene, onChange: (bodies: ColliderBody[]) => void) {
    this.drape = drape;
    this.onChange = onChange;
  }

  /** Colliders that stay keep what they know of the cloth. */
  set(requests: ColliderRequest[]): void {
    const pool = this.drape.part(ColliderPool);
    const before = this.colliders;
    this.colliders = requests.map((request) => pool.acquire(request));
    for (const collider of before) if (!this.colliders.includes(collider)) this.present.delete(collider);
    this.publish();
    for (const collider of before) pool.release(collider);
  }

  /** Poses them. True if one has ceased to be finite, or is so again. */
  update(dt: number): boolean {
    const { colliders, present, isBroken: wasBroken } = this;
    let hasChanged = (this.isBroken = false);
    for (let i = 0; i < colliders.length; i++) {
      const isPresent = colliders[i].update(this.drape.frame, dt);
      this.isBroken ||= colliders[i].isBroken;
      if (isPresent === present.has(colliders[i])) continue;
      present[isPresent ? "add" : "delete"](colliders[i]);
      hasChanged = true;
    }
    if (hasChanged) this.publish();
    return this.isBroken !== wasBroken;
  }

  view(unitsPerMetre: number): ColliderView[] {
    return [...this.present].flatMap((collider) => collider.view(unitsPerMetre));
  }

  dispose(): void {
    this.set([]);
  }

  private publish(): void {
    this.onChange([...this.present].flatMap(({ bodies }) => bodies));
  }
}

// Adding a ClothBehavior does all its work at once. Most of that is kept for copies, so it can be done first, in slices.
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { Work } from "../../kernel/core.js";
import type { Avatar } from "../avatar/avatar.js";
import { bindingTo } from "../cloth/clothProxy.js";
import { Garment } from "../cloth/garment.js";
import { planProxy } from "../cloth/proxyPlan.js";
import { layersOf, wearerRequests } from "../cloth/wearerColliders.js";
import { ColliderPool } from "../colliders/colliderPool.js";
import type { SceneCollider } from "../colliders/sceneCollider.js";
import { shadingFramesOf } from "../mesh/surfaceWriter.js";
import { DrapeScene } from "../scene/drapeScene.js";

/** Prepares for cloth with default options on a garment's meshes, and then calls `attach`. */
export function* prepareCloth(meshes: AbstractMesh[], avatar: Avatar, subject: string, attach: () => void): Work<void> {
  const drape = DrapeScene.of(meshes[0].getScene());
  const pool = drape.part(ColliderPool);
  const colliders: SceneCollider[] = [];
  const { surface, triangles, outfit } = new Garment(meshes, avatar, subject);
  if (!outfit) return attach();
  yield 0;
  const proxy = yield* planProxy(surface, triangles, outfit, outfit, {}, subject);
  if (proxy) yield* bindingTo(proxy, { positions: surface.welded.positions, indices: triangles }, outfit);
  yield 0;
  shadingFramesOf(surface);
  yield 0;
  yield* layersOf(outfit);
  try {
    for (const request of wearerRequests(outfit, new Float64Array(3), drape, subject)) {
      yield 0;
      if (request.owner !== outfit) colliders.push(pool.acquire(request));
    }
    yield 0;
    attach();
  } finally {
    for (const collider of colliders) pool.release(collider);
  }
}

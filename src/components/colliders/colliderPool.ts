import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { ScenePart } from "../scene/drapeScene.js";
import type { ColliderKind } from "./meshRequests.js";
import type { SceneCollider } from "./sceneCollider.js";

/** How to make a collider. Requests with the same owner and variant get the same one. */
export interface ColliderRequest {
  owner: object;
  variant: string;
  create(): SceneCollider;
  /** For a collider made of meshes: they, and the shape that was asked for. Their thin instances take its place. */
  madeOf?: { meshes: AbstractMesh[]; kind: ColliderKind };
}

interface Entry {
  request: ColliderRequest;
  collider: SceneCollider;
  users: number;
}

/** A scene's colliders, each alive for as long as some cloth uses it. */
export class ColliderPool implements ScenePart {
  /** The requests of the scene's ColliderBehaviors, by node. */
  readonly offered = new Map<object, ColliderRequest>();
  /** Counts changes to `offered`. */
  version = 0;
  private readonly entries: Entry[] = [];

  offer(node: object, request: ColliderRequest | undefined): void {
    if (request) this.offered.set(node, request);
    else this.offered.delete(node);
    this.version++;
  }

  acquire(request: ColliderRequest): SceneCollider {
    const { owner, variant } = request;
    let entry = this.entries.find((other) => other.request.owner === owner && other.request.variant === variant);
    if (!entry) this.entries.push((entry = { request, collider: request.create(), users: 0 }));
    entry.users++;
    return entry.collider;
  }

  release(collider: SceneCollider): void {
    const index = this.entries.findIndex((entry) => entry.collider === collider);
    if (--this.entries[index].users > 0) return;
    this.entries.splice(index, 1);
    collider.dispose();
  }

  /** Ends the frame's moves, once every cloth has stepped. */
  endFrame(frame: number): void {
    for (let i = 0; i < this.entries.length; i++) this.entries[i].collider.rest(frame);
  }
}

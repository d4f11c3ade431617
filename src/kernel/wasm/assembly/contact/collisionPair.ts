// What one cloth keeps about one collider.
import * as layout from "../../clothLayout";
import { Cloth } from "../cloth/state";
import { create, intAt, item, release, reserve } from "../memory";
import { FAR } from "../spatial/tree";
import { Collider } from "./collider";
import { Chunk } from "./collisionMesh";

/** The side of a particle that has been put somewhere, and so came from neither. */
export const JUST_PLACED: f32 = 2;

/** A particle's last dealings with a mesh collider. */
@unmanaged export class ContactCache {
  /** Where to start the next search; -1 if the last found nothing. */
  triangle: i32;
  /** The side of a sheet that the particle belongs on: 1 front, -1 back, 0 whichever it is on. */
  side: f32;
  /** How deep inside it was. The next search must reach that far. */
  depth: f32;
  /** How far it may yet travel, relative to the mesh, before it must look beyond the surface that it is following. */
  trust: f32;
  /** The mesh is at least this far away. */
  clearance: f32;

  /** For a particle that has left the mesh's bounds. */
  @inline lapse(): void {
    this.side = this.depth = this.trust = this.clearance = 0;
    this.triangle = -1;
  }
}


@unmanaged export class CollisionPair {
  /** As a Collider's, for the part of it that is near the cloth. */
  min: v128;
  max: v128;
  drift: v128;
  spread: f32;
  collider: Collider;
  /** The collider's count of jumps, when the caches were last cleared; -1 if they must be. */
  jumps: i32;
  /** For meshes: a ContactCache per particle; the chunks near the cloth; and their boxes in this round, four to a Boxes. */
  caches: usize;
  chunks: usize;
  chunkCount: i32;
  boxes: usize;


  @inline chunk(index: i32): Chunk {
    return changetype<Chunk>(intAt(this.chunks, index));
  }


  @inline cacheOf(particle: i32): ContactCache {
    return item<ContactCache>(this.caches, particle);
  }
}


@inline export function pairAt(cloth: Cloth, k: i32): CollisionPair {
  return changetype<CollisionPair>(intAt(cloth.list(layout.LIST_COLLIDERS), k));
}

export function pairCreate(collider: Collider): CollisionPair {
  const pair = create<CollisionPair>();
  pair.collider = collider;
  pairForget(pair);
  return pair;
}

/** For when the particles have jumped: any of them may now be deep inside. */
export function pairForget(pair: CollisionPair): void {
  pair.jumps = -1;
}

export function clearCaches(pair: CollisionPair, particleCount: i32): void {
  pair.jumps = pair.collider.jumps;
  pair.caches = reserve(pair.caches, particleCount * offsetof<ContactCache>());
  for (let i = 0; i < particleCount; i++) {
    pair.cacheOf(i).lapse();
    if (pair.collider.shape == layout.SHAPE_SOLID) pair.cacheOf(i).depth = FAR;
    else pair.cacheOf(i).side = JUST_PLACED;
  }
}

export function pairDestroy(pair: CollisionPair): void {
  release(pair.caches);
  release(pair.chunks);
  release(pair.boxes);
  release(changetype<usize>(pair));
}

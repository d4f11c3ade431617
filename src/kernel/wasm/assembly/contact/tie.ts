// What one cloth keeps about one collider.
import * as layout from "../../clothLayout";
import { Cloth } from "../cloth/state";
import { create, intAt, item, release, reserve } from "../memory";
import { FAR } from "../spatial/tree";
import { Collider } from "./collider";
import { Chunk } from "./hull";

/** A particle's last dealings with a mesh collider. */
@unmanaged export class Memory {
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

@unmanaged export class Tie {
  /** As a Collider's, for the part of it that is near the cloth. */
  min: v128;
  max: v128;
  drift: v128;
  spread: f32;
  collider: Collider;
  /** The collider's count of jumps, when the memories were last cleared; -1 if they must be. */
  jumps: i32;
  /** For meshes: a Memory per particle; the chunks near the cloth; and their boxes in this round, four to a Boxes. */
  memories: usize;
  chunks: usize;
  chunkCount: i32;
  boxes: usize;

  @inline chunk(index: i32): Chunk { return changetype<Chunk>(intAt(this.chunks, index)); }
  @inline memoryOf(particle: i32): Memory { return item<Memory>(this.memories, particle); }
}

@inline export function tieAt(cloth: Cloth, k: i32): Tie {
  return changetype<Tie>(intAt(cloth.list(layout.LIST_COLLIDERS), k));
}

export function tieCreate(collider: Collider): Tie {
  const tie = create<Tie>();
  tie.collider = collider;
  tieForget(tie);
  return tie;
}

/** For when the particles have jumped: any of them may now be deep inside. */
export function tieForget(tie: Tie): void {
  tie.jumps = -1;
}

export function clearMemories(tie: Tie, particleCount: i32): void {
  tie.jumps = tie.collider.jumps;
  tie.memories = reserve(tie.memories, particleCount * offsetof<Memory>());
  for (let i = 0; i < particleCount; i++) {
    tie.memoryOf(i).lapse();
    if (tie.collider.shape == layout.SHAPE_SOLID) tie.memoryOf(i).depth = FAR;
  }
}

export function tieDestroy(tie: Tie): void {
  release(tie.memories);
  release(tie.chunks);
  release(tie.boxes);
  release(changetype<usize>(tie));
}

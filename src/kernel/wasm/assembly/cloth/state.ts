import * as layout from "../../clothLayout";
import { allocate, create, floatAt, intAt, item, pointAt, release, setInt } from "../memory";
import { Pairs, pairsRelease } from "../self/pairs";
import { add, lerp, point } from "../vector";

/**
 * A position is base + offset, where the base stands still during a step. Corrections are far smaller than the
 * rounding of a float32 position (gravity moves 3e-7 m in one of 100 substeps), but not of an offset.
 * Field order follows PARTICLE_* in clothLayout.ts.
 */
@unmanaged export class Particle {
  base: v128;
  offset: v128;
  /** The offset before the constraints acted. What they add to it becomes velocity. */
  predicted: v128;
  velocity: v128;
  acceleration: v128;
  inverseMass: f32;
  maxDistance: f32;
  backstop: f32;
  span: f32;

  @inline get position(): v128 { return add(this.base, this.offset); }
}

@unmanaged export class Cloth {
  /** Positions are relative to this point, which stays near the cloth. */
  originX: f64;
  originY: f64;
  originZ: f64;
  time: f64;
  count: i32;
  /** These are borrowed from TypeScript. */
  particles: usize;
  settings: usize;
  targets: usize;
  targetsBefore: usize;
  rest: usize;
  /** An address and a length for each LIST_*. */
  lists: usize;

  normals: usize;
  targetNormals: usize;

  /** The substep's length, in seconds. */
  h: f32;
  /** How far the targets and colliders are on their way from the last pose to the next, and the rate of that per second. */
  progress: f32;
  progressRate: f32;
  substepsSinceBending: i32;

  /** Two VertexContacts per particle, the particles that use theirs, and the contacts of edges and faces. */
  vertexContacts: usize;
  touching: usize;
  touchingCount: i32;
  patchContacts: usize;
  patchCount: i32;
  /** A Nearness per particle, for the collider being examined. */
  nearness: usize;
  stamp: i32;
  extents: usize;
  squeezes: usize;
  /** The Pairs of its contacts with itself, once there are any. */
  pairs: usize;

  @inline particle(index: i32): Particle { return item<Particle>(this.particles, index); }
  @inline list(which: i32): usize { return <usize>intAt(this.lists, 2 * which); }
  @inline size(which: i32): i32 { return intAt(this.lists, 2 * which + 1); }
  @inline setting(which: i32): f32 { return floatAt(this.settings, which); }
  @inline vectorSetting(which: i32): v128 { return v128.load(this.settings + 4 * which); }
  @inline target(index: i32): v128 { return lerp(pointAt(this.targetsBefore, index), pointAt(this.targets, index), this.progress); }

  /** A point of the world, relative to the origin. */
  @inline local(x: f64, y: f64, z: f64): v128 {
    return point(<f32>(x - this.originX), <f32>(y - this.originY), <f32>(z - this.originZ));
  }
}

export function clothCreate(count: i32, particles: usize, settings: usize, targets: usize, targetsBefore: usize, rest: usize): Cloth {
  const cloth = create<Cloth>();
  cloth.count = count;
  cloth.particles = particles;
  cloth.settings = settings;
  cloth.targets = targets;
  cloth.targetsBefore = targetsBefore;
  cloth.rest = rest;
  cloth.lists = allocate(8 * layout.LIST_COUNT);
  cloth.normals = allocate(16 * count);
  cloth.targetNormals = allocate(16 * count);
  return cloth;
}

export function clothSetList(cloth: Cloth, which: i32, address: usize, size: i32): void {
  setInt(cloth.lists, 2 * which, <i32>address);
  setInt(cloth.lists, 2 * which + 1, size);
}

export function clothDestroy(cloth: Cloth): void {
  if (cloth.pairs) pairsRelease(changetype<Pairs>(cloth.pairs));
  release(cloth.lists);
  release(cloth.normals);
  release(cloth.targetNormals);
  release(cloth.vertexContacts);
  release(cloth.touching);
  release(cloth.patchContacts);
  release(cloth.nearness);
  release(cloth.extents);
  release(cloth.squeezes);
  release(changetype<usize>(cloth));
}

import * as layout from "../../clothLayout";
import { allocate, create, floatAt, intAt, item, release, setInt } from "../memory";
import { Pairs, pairsRelease } from "../self/pairs";
import { add, lerp, point } from "../vector";

const FIELD = 4 * layout.FIELD_WORDS;
/** Bytes from a particle to some of its fields. */
export const PREDICTED = FIELD;
export const ACCELERATION = 3 * FIELD;
export const FORESEEN = 5 * FIELD;

/**
 * A position is base + offset, where the base stands still during a step. With many substeps, corrections are smaller
 * than the rounding of a float32 position (gravity moves 3e-7 m in one of 100), but not of an offset. With few, the
 * base is zero, and the constraints need not read it.
 */
@unmanaged export class Particle {

  @inline get offset(): v128 {
    return v128.load(changetype<usize>(this));
  }


  @inline set offset(value: v128) {
    v128.store(changetype<usize>(this), value);
  }
  /** The offset before the constraints acted. What they add to it becomes velocity. */
  @inline get predicted(): v128 {
    return v128.load(changetype<usize>(this), FIELD);
  }


  @inline set predicted(value: v128) {
    v128.store(changetype<usize>(this), value, FIELD);
  }


  @inline get velocity(): v128 {
    return v128.load(changetype<usize>(this), 2 * FIELD);
  }


  @inline set velocity(value: v128) {
    v128.store(changetype<usize>(this), value, 2 * FIELD);
  }

  /** The acceleration from everything but bending. */
  @inline get external(): v128 {
    return v128.load(changetype<usize>(this), 16 * FIELD);
  }


  @inline set external(value: v128) {
    v128.store(changetype<usize>(this), value, 16 * FIELD);
  }


  @inline get acceleration(): v128 {
    return v128.load(changetype<usize>(this), 3 * FIELD);
  }


  @inline set acceleration(value: v128) {
    v128.store(changetype<usize>(this), value, 3 * FIELD);
  }


  @inline get base(): v128 {
    return v128.load(changetype<usize>(this), 4 * FIELD);
  }


  @inline set base(value: v128) {
    v128.store(changetype<usize>(this), value, 4 * FIELD);
  }
  /** Where the hinges see it. */
  @inline get foreseen(): v128 {
    return v128.load(changetype<usize>(this), 5 * FIELD);
  }


  @inline set foreseen(value: v128) {
    v128.store(changetype<usize>(this), value, 5 * FIELD);
  }
  /** Its position when the step began. */
  @inline get start(): v128 {
    return v128.load(changetype<usize>(this), 6 * FIELD);
  }


  @inline set start(value: v128) {
    v128.store(changetype<usize>(this), value, 6 * FIELD);
  }


  @inline get target(): v128 {
    return v128.load(changetype<usize>(this), 7 * FIELD);
  }


  @inline set target(value: v128) {
    v128.store(changetype<usize>(this), value, 7 * FIELD);
  }


  @inline get targetBefore(): v128 {
    return v128.load(changetype<usize>(this), 8 * FIELD);
  }


  @inline set targetBefore(value: v128) {
    v128.store(changetype<usize>(this), value, 8 * FIELD);
  }


  @inline get normal(): v128 {
    return v128.load(changetype<usize>(this), 9 * FIELD);
  }


  @inline set normal(value: v128) {
    v128.store(changetype<usize>(this), value, 9 * FIELD);
  }


  @inline get targetNormal(): v128 {
    return v128.load(changetype<usize>(this), 10 * FIELD);
  }


  @inline set targetNormal(value: v128) {
    v128.store(changetype<usize>(this), value, 10 * FIELD);
  }
  /** The acceleration that the edges carry over from the last substeps. */
  @inline get warm(): v128 {
    return v128.load(changetype<usize>(this), 13 * FIELD);
  }


  @inline set warm(value: v128) {
    v128.store(changetype<usize>(this), value, 13 * FIELD);
  }


  @inline get inverseMass(): f32 {
    return load<f32>(changetype<usize>(this), 4 * layout.PARTICLE_INVERSE_MASS);
  }


  @inline get maxDistance(): f32 {
    return load<f32>(changetype<usize>(this), 4 * layout.PARTICLE_MAX_DISTANCE);
  }


  @inline get backstop(): f32 {
    return load<f32>(changetype<usize>(this), 4 * layout.PARTICLE_BACKSTOP);
  }


  @inline get span(): f32 {
    return load<f32>(changetype<usize>(this), 4 * layout.PARTICLE_SPAN);
  }
  /** The anim drive's angular frequency, support, lead and give. */
  @inline get drive(): v128 {
    return v128.load(changetype<usize>(this), 4 * layout.PARTICLE_DRIVE);
  }


  @inline get driveFrequency(): f32 {
    return load<f32>(changetype<usize>(this), 4 * layout.PARTICLE_DRIVE);
  }


  @inline get driveSupport(): f32 {
    return load<f32>(changetype<usize>(this), 4 * layout.PARTICLE_DRIVE + 4);
  }


  @inline get driveLead(): f32 {
    return load<f32>(changetype<usize>(this), 4 * layout.PARTICLE_DRIVE + 8);
  }
  /** The part of its target's velocity that it was given in the last step. */
  @inline get animatedVelocity(): v128 {
    return v128.load(changetype<usize>(this), 15 * FIELD);
  }


  @inline set animatedVelocity(value: v128) {
    v128.store(changetype<usize>(this), value, 15 * FIELD);
  }


  @inline get slope(): f32 {
    return load<f32>(changetype<usize>(this), 4 * layout.PARTICLE_SLOPE);
  }


  @inline get rest(): v128 {
    return v128.load(changetype<usize>(this), 4 * layout.PARTICLE_REST);
  }


  @inline get position(): v128 {
    return add(this.base, this.offset);
  }


  @inline targetAt(progress: f32): v128 {
    return lerp(this.targetBefore, this.target, progress);
  }
}


@inline export function particleAt(particles: usize, index: i32): Particle {
  const block = <usize>index / layout.PARTICLES_PER_BLOCK;
  return changetype<Particle>(
    particles + ((<usize>index) << 4) + block * (4 * layout.BLOCK_WORDS - 16 * layout.PARTICLES_PER_BLOCK),
  );
}

/** Field order follows FACE_WORDS in clothLayout.ts. */
@unmanaged export class Face {
  a: i32;
  b: i32;
  c: i32;
  owns: i32;


  @inline corner(k: i32): i32 {
    return intAt(changetype<usize>(this), k);
  }
}


@unmanaged export class Cloth {
  /** Positions are relative to this point, which stays near the cloth. */
  originX: f64;
  originY: f64;
  originZ: f64;
  /** The point that `pose` is relative to. */
  poseX: f64;
  poseY: f64;
  poseZ: f64;
  time: f64;
  /** These are borrowed from TypeScript. `pose` is x, y and z of each of the mesh's points. */
  settings: usize;
  pose: usize;
  pointCount: i32;

  /** Only the free points and the pins beside them are particles. One more follows: it has no mass, and fills unused lanes. */
  particles: usize;
  count: i32;
  freeCount: i32;
  pointOfParticle: usize;
  /** An address and a length for each LIST_*. */
  lists: usize;
  /** Whether the bases are in use, and the largest coordinate of any particle. */
  isFine: bool;
  extent: f32;
  /** Whether the last step was so slow that rounding would count. */
  isCalm: bool;
  needsCoarseStretch: bool;

  /** The substep's length, in seconds. */
  h: f32;
  /** The substeps for which the accelerations still hold. */
  forcesLeft: i32;
  /** How far the targets and colliders are on their way from the last pose to the next, and the rate of that per second. */
  progress: f32;
  progressRate: f32;

  /** A Manifold for each particle that may meet a collider, and the contacts of edges and faces. */
  manifolds: usize;
  manifoldCount: i32;
  /** Most Manifolds are one contact with a body that has no mass. Those are solved four at a time, and the rest listed. */
  plains: usize;
  plainCount: i32;
  others: usize;
  otherCount: i32;
  patchContacts: usize;
  patchCount: i32;
  /** A Nearness per particle, for the collider being examined, once one has met the edges. */
  nearness: usize;
  stamp: i32;
  extents: usize;
  pinches: usize;
  /** The Pairs of its contacts with itself, once there are any. */
  pairs: usize;
  /** The seconds for which their planes serve the fastest of them; 0 before the first search. */
  selfRound: f32;


  @inline particle(index: i32): Particle {
    return particleAt(this.particles, index);
  }


  @inline face(index: i32): Face {
    return item<Face>(this.list(layout.LIST_FACES), index);
  }

  /** Such faces come last, and are listed only for self-collision. */
  @inline isPinned(face: Face): bool {
    return min(face.a, min(face.b, face.c)) >= this.freeCount;
  }


  @inline list(which: i32): usize {
    return <usize>intAt(this.lists, 2 * which);
  }


  @inline size(which: i32): i32 {
    return intAt(this.lists, 2 * which + 1);
  }


  @inline setting(which: i32): f32 {
    return floatAt(this.settings, which);
  }


  @inline vectorSetting(which: i32): v128 {
    return v128.load(this.settings + 4 * which);
  }


  @inline place(k: i32): f64 {
    return load<f64>(this.settings + 4 * layout.CALL_PLACE + 8 * k);
  }

  /** A point of the world, relative to the origin. */
  @inline local(x: f64, y: f64, z: f64): v128 {
    return point(<f32>(x - this.originX), <f32>(y - this.originY), <f32>(z - this.originZ));
  }
}

export function clothCreate(pointCount: i32, settings: usize, pose: usize): Cloth {
  const cloth = create<Cloth>();
  cloth.pointCount = pointCount;
  cloth.settings = settings;
  cloth.pose = pose;
  cloth.lists = allocate(8 * layout.LIST_COUNT);
  return cloth;
}

export function clothSetList(cloth: Cloth, which: i32, address: usize, size: i32): void {
  setInt(cloth.lists, 2 * which, <i32>address);
  setInt(cloth.lists, 2 * which + 1, size);
}

/** Drops all that the cloth knows of its contacts. */
export function forgetContacts(cloth: Cloth): void {
  if (cloth.pairs) pairsRelease(changetype<Pairs>(cloth.pairs));
  release(cloth.nearness);
  release(cloth.pinches);
  cloth.pairs = cloth.nearness = cloth.pinches = 0;
  cloth.selfRound = 0;
  cloth.manifoldCount = cloth.plainCount = cloth.otherCount = cloth.patchCount = 0;
}

export function clothDestroy(cloth: Cloth): void {
  forgetContacts(cloth);
  release(cloth.particles);
  release(cloth.pointOfParticle);
  release(cloth.lists);
  release(cloth.manifolds);
  release(cloth.plains);
  release(cloth.others);
  release(cloth.patchContacts);
  release(cloth.extents);
  release(changetype<usize>(cloth));
}

// A collider's two poses.
import * as layout from "../../clothLayout";
import { create, pointAt, release } from "../memory";
import { Skin } from "../mesh/skin";
import { FAR } from "../spatial/tree";
import { add, dot, length, lower, most, point, splat, sub, upper, zero } from "../vector";
import {
  CollisionMesh,
  collisionMeshCreate,
  collisionMeshDestroy,
  collisionMeshMeasureRest,
  collisionMeshTurnOver,
  moveOfChunk,
} from "./collisionMesh";

/** Field order follows POSE_* in clothLayout.ts. */
@unmanaged export class Pose {
  x: f64;
  y: f64;
  z: f64;
  radius: f32;
  radiusB: f32;
  vector: v128;
  rotation: v128;
}

/** Field order follows COLLIDER_* in clothLayout.ts. */
@unmanaged export class Collider {
  /** For a collider with mass: the velocity that cloth has given it during this move, and how far that has taken it. */
  recoil: v128;
  setback: v128;
  /** For primitives: the box round both poses, each relative to its own origin. */
  min: v128;
  max: v128;
  /** Between the poses, every point of the surface moves by `drift`, give or take `spread`. */
  drift: v128;
  /** For a collider that turns: the angular velocity that cloth has given it during this move, and what it had before. */
  angularRecoil: v128;
  spin: v128;
  /** Its centre of mass: from the latest pose's origin, and in the space of the cloth that is being stepped. */
  centreOfMass: v128;
  pivot: v128;
  /** The columns of the inverse of its inertia tensor, in the world's axes, per unit of inverse mass. */
  inverseInertiaX: v128;
  inverseInertiaY: v128;
  inverseInertiaZ: v128;
  travel: f32;
  spread: f32;
  inverseMass: f32;
  shape: i32;
  /** False for a collider that lies inside a finer one, which then sees to the cloth's edges and faces. */
  meetsEdges: bool;
  moving: bool;
  /** Counts the moves that no cloth saw happen. */
  jumps: i32;
  now: Pose;
  before: Pose;
  /** For meshes. */
  mesh: CollisionMesh;
  /** -1 while the mesh is mirrored, which turns its faces inside out. */
  facing: f32;


  @inline get isMesh(): bool {
    return this.shape >= layout.SHAPE_SOLID;
  }
}

export function colliderCreate(shape: i32, meetsEdges: bool): Collider {
  const collider = create<Collider>();
  collider.shape = shape;
  collider.meetsEdges = meetsEdges;
  collider.now = create<Pose>();
  collider.before = create<Pose>();
  return collider;
}

export function colliderSetInverseMass(collider: Collider, inverseMass: f32): void {
  collider.inverseMass = inverseMass;
}

/** As `collisionMeshCreate`. `skin` may be 0. */
export function colliderSetMesh(
  collider: Collider,
  rest: usize,
  pointCount: i32,
  triangles: usize,
  triangleCount: i32,
  skin: usize,
  isFlesh: bool,
): void {
  collider.mesh = collisionMeshCreate(rest, pointCount, triangles, triangleCount, changetype<Skin | null>(skin));
  collider.mesh.isFlesh = isFlesh;
}

export function colliderMeasureRest(collider: Collider): void {
  collisionMeshMeasureRest(collider.mesh);
}

/** Makes the current pose the one to move from, unless there is one already. Returns the Pose to fill in. */
export function colliderBeginMove(collider: Collider): Pose {
  if (collider.moving) return collider.now;
  collider.moving = true;
  memory.copy(changetype<usize>(collider.before), changetype<usize>(collider.now), offsetof<Pose>());
  if (collider.isMesh) collisionMeshTurnOver(collider.mesh);
  return collider.now;
}

/** Where a mesh's new pose goes, after colliderBeginMove: its joints' matrices if it is `skinned`, or else its points. */
export function colliderPose(collider: Collider, skinned: bool, mirrored: bool): usize {
  collider.facing = mirrored ? -1 : 1;
  collider.mesh.isSkinned = skinned;
  return skinned ? collider.mesh.matrices : collider.mesh.points;
}

/** Measures the move, once the pose is filled in. */
export function colliderEndMove(collider: Collider): void {
  const now = collider.now,
    before = collider.before;
  collider.drift = point(<f32>(now.x - before.x), <f32>(now.y - before.y), <f32>(now.z - before.z));
  if (collider.isMesh) return measureMesh(collider);
  if (collider.shape == layout.SHAPE_CAPSULE) {
    const radius = splat(most(most(now.radius, now.radiusB), most(before.radius, before.radiusB)));
    collider.min = sub(lower(zero(), lower(now.vector, before.vector)), radius);
    collider.max = add(upper(zero(), upper(now.vector, before.vector)), radius);
    collider.spread =
      length(sub(now.vector, before.vector)) + abs(now.radius - before.radius) + abs(now.radiusB - before.radiusB);
  } else {
    // q and -q are the same rotation: take the short way round.
    const product = f32x4.mul(now.rotation, before.rotation);
    if (dot(product, splat(1)) + f32x4.extract_lane(product, 3) < 0) before.rotation = f32x4.neg(before.rotation);
    const size = most(length(now.vector), length(before.vector)),
      turn = sub(now.rotation, before.rotation);
    collider.max = splat(collider.shape == layout.SHAPE_PLANE ? FAR : size);
    collider.min = f32x4.neg(collider.max);
    collider.spread =
      length(sub(now.vector, before.vector)) + 2 * size * (length(turn) + abs(f32x4.extract_lane(turn, 3)));
  }
  collider.travel = collider.spread + length(collider.drift);
}

/** Only how far it goes, and that roughly: each cloth measures the chunks that are near it, perhaps on another thread. */
function measureMesh(collider: Collider): void {
  const mesh = collider.mesh;
  let farthest: f32 = 0;
  for (let i = 0, count = mesh.isSkinned ? mesh.chunkCount : mesh.pointCount; i < count; i++) {
    const move = add(
      collider.drift,
      mesh.isSkinned ? moveOfChunk(mesh, mesh.chunk(i)) : sub(pointAt(mesh.points, i), pointAt(mesh.pointsBefore, i)),
    );
    farthest = most(farthest, dot(move, move));
  }
  mesh.boundedAt = -1;
  // Joints are given only when they have moved, though a chunk may have turned on the spot.
  collider.travel = sqrt(farthest) + (mesh.isSkinned ? 1e-9 : 0);
}

/** Ends the move: the collider stands at its latest pose. `jumped` says that no cloth has stepped through the move. */
export function colliderRest(collider: Collider, jumped: bool): void {
  if (jumped) collider.jumps++;
  collider.moving = false;
  collider.drift = collider.recoil = collider.angularRecoil = collider.setback = zero();
  collider.spread = collider.travel = 0;
  memory.copy(changetype<usize>(collider.before), changetype<usize>(collider.now), offsetof<Pose>());
}

export function colliderDestroy(collider: Collider): void {
  if (collider.isMesh) collisionMeshDestroy(collider.mesh);
  release(changetype<usize>(collider.now));
  release(changetype<usize>(collider.before));
  release(changetype<usize>(collider));
}

// A collider's two poses, and what a cloth keeps about each collider.
import * as layout from "../../clothLayout";
import { allocate, create, item, pointAt, release } from "../memory";
import { treeCreate } from "../spatial/build";
import { allocateBoxes, FAR, Tree, treeDestroy, treeRefit } from "../spatial/tree";
import { add, dot, length, lower, most, point, scale, splat, sub, upper, zero } from "../vector";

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

@unmanaged export class Collider {
  /** For a collider with mass: the velocity that cloth has given it during this move, and how far that has taken it. */
  recoil: v128;
  setback: v128;
  /** The box round both poses, each relative to its own origin. */
  min: v128;
  max: v128;
  /** Between the poses, every point of the surface moves by `drift`, give or take `spread`. */
  drift: v128;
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
  /** For meshes: the tree, and the corners at each point. */
  tree: Tree;
  /** -1 while the mesh is mirrored, which turns its faces inside out. */
  facing: f32;
  pointCount: i32;
  cornerStarts: usize;
  corners: usize;

  @inline get isMesh(): bool { return this.shape >= layout.SHAPE_SOLID; }
}

/** A particle's last dealings with a mesh collider. */
@unmanaged export class Memory {
  /** Where to start the next search. */
  leaf: i32;
  /** The side of a sheet that the particle belongs on: 1 front, -1 back, 0 whichever it is on. */
  side: f32;
  /** How deep inside it was. The next search must reach that far. */
  depth: f32;
  /** How far it may yet travel, relative to the mesh, before the last full search is out of date. */
  trust: f32;
  /** Whether that search found anything. */
  found: i32;

  /** For a particle that has left the mesh's bounds. */
  @inline lapse(): void {
    this.side = this.depth = this.trust = 0;
  }
}

/** One cloth's tie to one collider. */
@unmanaged export class Tie {
  collider: Collider;
  memories: usize;
  jumps: i32;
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

/** All the arrays are borrowed. `points` holds the first pose; `spare` is as large. */
export function colliderSetMesh(
  collider: Collider, points: usize, spare: usize, pointCount: i32, triangles: usize, triangleCount: i32, cornerStarts: usize, corners: usize,
): void {
  const tree = treeCreate(points, triangles, triangleCount);
  tree.pointsBefore = spare;
  tree.boxesBefore = allocateBoxes(tree);
  collider.tree = tree;
  collider.pointCount = pointCount;
  collider.cornerStarts = cornerStarts;
  collider.corners = corners;
}

/** Makes the current pose the one to move from, unless there is one already. Returns the Pose to fill in. */
export function colliderBeginMove(collider: Collider): Pose {
  if (collider.moving) return collider.now;
  collider.moving = true;
  memory.copy(changetype<usize>(collider.before), changetype<usize>(collider.now), offsetof<Pose>());
  if (collider.isMesh) {
    const tree = collider.tree, points = tree.points, boxes = tree.boxes;
    tree.points = tree.pointsBefore;
    tree.boxes = tree.boxesBefore;
    tree.pointsBefore = points;
    tree.boxesBefore = boxes;
  }
  return collider.now;
}

/** Where a mesh's new pose goes, after colliderBeginMove. */
export function colliderPoints(collider: Collider, mirrored: bool): usize {
  collider.facing = mirrored ? -1 : 1;
  return collider.tree.points;
}

/** Measures the move, once the pose is filled in. */
export function colliderEndMove(collider: Collider): void {
  const now = collider.now, before = collider.before;
  collider.drift = point(<f32>(now.x - before.x), <f32>(now.y - before.y), <f32>(now.z - before.z));
  if (collider.isMesh) {
    measureMesh(collider);
  } else if (collider.shape == layout.SHAPE_CAPSULE) {
    const radius = splat(most(most(now.radius, now.radiusB), most(before.radius, before.radiusB)));
    collider.min = sub(lower(zero(), lower(now.vector, before.vector)), radius);
    collider.max = add(upper(zero(), upper(now.vector, before.vector)), radius);
    collider.spread = length(sub(now.vector, before.vector)) + abs(now.radius - before.radius) + abs(now.radiusB - before.radiusB);
  } else {
    // q and -q are the same rotation: take the short way round.
    const product = f32x4.mul(now.rotation, before.rotation);
    if (dot(product, splat(1)) + f32x4.extract_lane(product, 3) < 0) before.rotation = f32x4.neg(before.rotation);
    const size = most(length(now.vector), length(before.vector)), turn = sub(now.rotation, before.rotation);
    collider.max = splat(collider.shape == layout.SHAPE_PLANE ? FAR : size);
    collider.min = f32x4.neg(collider.max);
    collider.spread = length(sub(now.vector, before.vector)) + 2 * size * (length(turn) + abs(f32x4.extract_lane(turn, 3)));
  }
}

function measureMesh(collider: Collider): void {
  const tree = collider.tree, minBefore = tree.min, maxBefore = tree.max;
  treeRefit(tree);
  collider.min = lower(minBefore, tree.min);
  collider.max = upper(maxBefore, tree.max);
  let low = splat(FAR), high = splat(-FAR);
  for (let i = 0; i < collider.pointCount; i++) {
    const move = sub(pointAt(tree.points, i), pointAt(tree.pointsBefore, i));
    low = lower(low, move);
    high = upper(high, move);
  }
  collider.drift = add(collider.drift, scale(add(low, high), 0.5));
  collider.spread = 0.5 * length(sub(high, low));
}

/** No point of the surface goes farther than this in the move. */
export function colliderTravel(collider: Collider): f32 {
  return collider.spread + length(collider.drift);
}

/** Ends the move: the collider stands at its latest pose. `jumped` says that no cloth has stepped through the move. */
export function colliderRest(collider: Collider, jumped: bool): void {
  if (jumped) collider.jumps++;
  collider.moving = false;
  collider.drift = collider.recoil = collider.setback = zero();
  collider.spread = 0;
  memory.copy(changetype<usize>(collider.before), changetype<usize>(collider.now), offsetof<Pose>());
  if (!collider.isMesh) return;
  collider.min = collider.tree.min;
  collider.max = collider.tree.max;
}

export function colliderDestroy(collider: Collider): void {
  if (collider.isMesh) treeDestroy(collider.tree);
  release(changetype<usize>(collider.now));
  release(changetype<usize>(collider.before));
  release(changetype<usize>(collider));
}

export function tieCreate(collider: Collider, particleCount: i32): Tie {
  const tie = create<Tie>();
  tie.collider = collider;
  if (collider.isMesh) tie.memories = allocate(particleCount * offsetof<Memory>());
  tieForget(tie, particleCount);
  return tie;
}

/** For when the particles have jumped: any of them may now be deep inside. */
export function tieForget(tie: Tie, particleCount: i32): void {
  tie.jumps = tie.collider.jumps;
  for (let i = 0; tie.memories && i < particleCount; i++) {
    const past = item<Memory>(tie.memories, i);
    past.leaf = -1;
    past.side = past.trust = 0;
    past.depth = tie.collider.shape == layout.SHAPE_SOLID ? FAR : 0;
  }
}

export function tieDestroy(tie: Tie): void {
  release(tie.memories);
  release(changetype<usize>(tie));
}

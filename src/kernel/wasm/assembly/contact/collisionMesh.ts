// A mesh collider's surface, in chunks. A chunk is skinned and its tree refitted only in frames when cloth is near it,
// and its tree is not even built before then. Most of a body is never near a skirt.
import { allocate, create, intAt, item, pointAt, release, reserve, setInt, setPoint } from "../memory";
import { listCorners } from "../mesh/corners";
import { Skin, skinListed } from "../mesh/skin";
import { treeCreate } from "../spatial/build";
import { allocateBoxes, Boxes, FAR, Tree, treeDestroy, treeRefit } from "../spatial/tree";
import {
  add,
  lane0,
  lane1,
  lane2,
  lerp,
  lower,
  mul,
  scale,
  splat,
  sub,
  transformDirection,
  upper,
  xOf,
  yOf,
  zOf,
} from "../vector";


@unmanaged export class Chunk {
  /** The box round it in the skin's rest shape. */
  centre: v128;
  half: v128;
  /** Boxes that are sure to hold it in both poses, each relative to its own origin, and to hold its points' moves. */
  min: v128;
  max: v128;
  minMove: v128;
  maxMove: v128;
  /** The exact box in each pose, and the boxes of the tree's nodes. */
  minNow: v128;
  maxNow: v128;
  minBefore: v128;
  maxBefore: v128;
  boxesNow: usize;
  boxesBefore: usize;
  /** Room for those of a moment between the poses, once one has been asked for. */
  boxesBetween: usize;
  /** As `rewindChunk` left it. It borrows its boxes from the chunk. */
  tree: Tree | null;
  firstTriangle: i32;
  triangleCount: i32;
  /** Its points, then the joints that move them. */
  members: usize;
  pointCount: i32;
  jointCount: i32;
  /** The mesh's `version` when it was last posed, and its `rewinds` when it was last rewound. */
  version: i32;
  rewinds: i32;
  padding: i32;
}


@unmanaged export class CollisionMesh {
  /** All the triangles, and the points that queries see. It has no nodes. */
  whole: Tree;
  /** The points in each pose; and room for a moment between them, once one has been asked for. */
  points: usize;
  pointsBefore: usize;
  pointsBetween: usize;
  rewinds: i32;
  rest: usize;
  pointCount: i32;
  /** The corners at each point, as `placesOf` lists them; and for each side the triangle across it, plus 2, once known. */
  cornerStarts: usize;
  corners: usize;
  across: usize;
  chunks: usize;
  chunkCount: i32;
  chunkOfTriangle: usize;
  /** Counts the poses, and names the one that the chunks' bounds are of. */
  version: i32;
  boundedAt: i32;
  /** Null if its points are always given; otherwise they may be given or skinned, pose by pose. */
  skin: Skin | null;
  isSkinned: bool;
  /** Whether it is a character's skin or clothes, and so smooth. */
  isFlesh: bool;
  matrices: usize;
  matricesBefore: usize;


  @inline chunk(index: i32): Chunk {
    return item<Chunk>(this.chunks, index);
  }


  @inline isRewound(triangle: i32): bool {
    return this.chunk(intAt(this.chunkOfTriangle, triangle)).rewinds == this.rewinds;
  }
}

/** A skinned mesh is cut into chunks of at most this many triangles, or into about this many chunks. */
const CHUNK_SIZE = 256;

/** `rest` and `triangles` are borrowed, and the triangles reordered. A skinned mesh's `rest` is its bind pose. */
export function collisionMeshCreate(
  rest: usize,
  pointCount: i32,
  triangles: usize,
  triangleCount: i32,
  skin: Skin | null,
): CollisionMesh {
  const mesh = create<CollisionMesh>(),
    whole = (mesh.whole = create<Tree>());
  mesh.rest = rest;
  mesh.pointCount = pointCount;
  mesh.skin = skin;
  whole.triangles = triangles;
  whole.triangleCount = triangleCount;
  mesh.points = allocate(16 * pointCount);
  mesh.pointsBefore = allocate(16 * pointCount);
  if (skin) {
    mesh.matrices = allocate(64 * skin.jointCount);
    mesh.matricesBefore = allocate(64 * skin.jointCount);
  }
  mesh.across = allocate(12 * triangleCount);
  mesh.chunkOfTriangle = allocate(4 * triangleCount);
  const centres = allocate(16 * triangleCount),
    seen = allocate(4 * (pointCount + (skin ? skin.jointCount : 0)));
  for (let t = 0; t < triangleCount; t++) {
    setPoint(
      centres,
      t,
      add(
        pointAt(rest, intAt(triangles, 3 * t)),
        add(pointAt(rest, intAt(triangles, 3 * t + 1)), pointAt(rest, intAt(triangles, 3 * t + 2))),
      ),
    );
  }
  cut(mesh, centres, seen, 0, triangleCount, skin ? max(CHUNK_SIZE, triangleCount / CHUNK_SIZE) : triangleCount);
  release(centres);
  release(seen);
  mesh.cornerStarts = listCorners(triangles, 3, triangleCount, pointCount);
  mesh.corners = mesh.cornerStarts + 4 * (pointCount + 1);
  if (skin) collisionMeshMeasureRest(mesh);
  return mesh;
}

/** Halves the triangles' box along its longest side until each part is small enough. */
function cut(mesh: CollisionMesh, centres: usize, seen: usize, first: i32, end: i32, limit: i32): void {
  if (end - first <= limit) return addChunk(mesh, seen, first, end);
  let min = splat(FAR),
    max = splat(-FAR);
  for (let t = first; t < end; t++) {
    min = lower(min, pointAt(centres, t));
    max = upper(max, pointAt(centres, t));
  }
  const size = sub(max, min),
    middle = scale(add(min, max), 0.5),
    triangles = mesh.whole.triangles;
  const axis = xOf(size) > yOf(size) && xOf(size) > zOf(size) ? 1 : yOf(size) > zOf(size) ? 2 : 4;
  let split = first;
  for (let t = first; t < end; t++) {
    const centre = pointAt(centres, t);
    if (!(i32x4.bitmask(f32x4.lt(centre, middle)) & axis)) continue;
    setPoint(centres, t, pointAt(centres, split));
    setPoint(centres, split, centre);
    for (let k = 0; k < 3; k++) {
      const corner = intAt(triangles, 3 * t + k);
      setInt(triangles, 3 * t + k, intAt(triangles, 3 * split + k));
      setInt(triangles, 3 * split + k, corner);
    }
    split++;
  }
  if (split == first || split == end) split = (first + end) / 2;
  cut(mesh, centres, seen, first, split, limit);
  cut(mesh, centres, seen, split, end, limit);
}

function addChunk(mesh: CollisionMesh, seen: usize, first: i32, end: i32): void {
  mesh.chunks = reserve(mesh.chunks, (mesh.chunkCount + 1) * offsetof<Chunk>());
  const chunk = mesh.chunk(mesh.chunkCount++),
    mark = mesh.chunkCount,
    skin = mesh.skin;
  chunk.firstTriangle = first;
  chunk.triangleCount = end - first;
  chunk.version = -2;
  let count = 0;
  for (let corner = 3 * first; corner < 3 * end; corner++) {
    setInt(mesh.chunkOfTriangle, corner / 3, mark - 1);
    count = enlist(chunk, count, seen, mark, intAt(mesh.whole.triangles, corner));
  }
  chunk.pointCount = count;
  if (skin) sortByInfluences(chunk, skin);
  for (let i = 0; skin && i < chunk.pointCount; i++) {
    const point = intAt(chunk.members, i);
    for (let k = intAt(skin.starts, point); k < intAt(skin.starts, point + 1); k++) {
      count = enlist(chunk, count, seen + 4 * mesh.pointCount, mark, intAt(skin.joints, k));
    }
  }
  chunk.jointCount = count - chunk.pointCount;
}

/** With points of as many joints together, the processor foresees where the skinning of each ends. */
function sortByInfluences(chunk: Chunk, skin: Skin): void {
  const members = chunk.members;
  for (let sorted = 0, influences = 1; sorted < chunk.pointCount; influences++) {
    for (let i = sorted; i < chunk.pointCount; i++) {
      const point = intAt(members, i);
      if (intAt(skin.starts, point + 1) - intAt(skin.starts, point) > influences) continue;
      setInt(members, i, intAt(members, sorted));
      setInt(members, sorted++, point);
    }
  }
}


@inline function enlist(chunk: Chunk, count: i32, seen: usize, mark: i32, member: i32): i32 {
  if (intAt(seen, member) == mark) return count;
  setInt(seen, member, mark);
  setInt((chunk.members = reserve(chunk.members, 4 * (count + 1))), count, member);
  return count + 1;
}

/** Call when the skin's rest shape has changed. */
export function collisionMeshMeasureRest(mesh: CollisionMesh): void {
  for (let c = 0; c < mesh.chunkCount; c++) {
    const chunk = mesh.chunk(c);
    let min = splat(FAR),
      max = splat(-FAR);
    for (let i = 0; i < chunk.pointCount; i++) {
      min = lower(min, pointAt(mesh.skin!.rest, intAt(chunk.members, i)));
      max = upper(max, pointAt(mesh.skin!.rest, intAt(chunk.members, i)));
    }
    chunk.centre = scale(add(min, max), 0.5);
    chunk.half = scale(sub(max, min), 0.5);
  }
}

/** Makes the latest pose the earlier one. */
export function collisionMeshTurnOver(mesh: CollisionMesh): void {
  const points = mesh.points,
    matrices = mesh.matrices;
  mesh.points = mesh.pointsBefore;
  mesh.pointsBefore = points;
  mesh.matrices = mesh.matricesBefore;
  mesh.matricesBefore = matrices;
  mesh.version++;
}


@inline function spanOf(x: v128, y: v128, z: v128, half: v128): v128 {
  return add(add(mul(f32x4.abs(x), lane0(half)), mul(f32x4.abs(y), lane1(half))), mul(f32x4.abs(z), lane2(half)));
}

/** How far the first of a skinned chunk's joints has taken its centre. */
@inline export function moveOfChunk(mesh: CollisionMesh, chunk: Chunk): v128 {
  const at = 64 * intAt(chunk.members, chunk.pointCount),
    now = mesh.matrices + at,
    before = mesh.matricesBefore + at;
  return sub(
    add(transformDirection(now, chunk.centre), pointAt(now, 3)),
    add(transformDirection(before, chunk.centre), pointAt(before, 3)),
  );
}

/** A skinned point is a blend of its images under its joints, so their images of the chunk's box bound it. */
export function boundChunk(mesh: CollisionMesh, chunk: Chunk): void {
  let min = splat(FAR),
    max = splat(-FAR),
    minMove = min,
    maxMove = max;
  const first = mesh.isSkinned ? chunk.pointCount : 0,
    end = mesh.isSkinned ? first + chunk.jointCount : chunk.pointCount;
  for (let i = first; i < end; i++) {
    const member = intAt(chunk.members, i);
    let now: v128,
      before: v128,
      span = splat(0),
      moveSpan = span;
    if (mesh.isSkinned) {
      const matrix = mesh.matrices + 64 * member,
        last = mesh.matricesBefore + 64 * member;
      const x = pointAt(matrix, 0),
        y = pointAt(matrix, 1),
        z = pointAt(matrix, 2);
      now = add(transformDirection(matrix, chunk.centre), pointAt(matrix, 3));
      before = add(transformDirection(last, chunk.centre), pointAt(last, 3));
      moveSpan = spanOf(sub(x, pointAt(last, 0)), sub(y, pointAt(last, 1)), sub(z, pointAt(last, 2)), chunk.half);
      span = spanOf(x, y, z, chunk.half);
    } else {
      now = pointAt(mesh.points, member);
      before = pointAt(mesh.pointsBefore, member);
    }
    min = lower(min, sub(lower(now, sub(before, moveSpan)), span));
    max = upper(max, add(upper(now, add(before, moveSpan)), span));
    minMove = lower(minMove, sub(sub(now, before), moveSpan));
    maxMove = upper(maxMove, add(sub(now, before), moveSpan));
  }
  chunk.min = min;
  chunk.max = max;
  chunk.minMove = minMove;
  chunk.maxMove = maxMove;
}

/** Brings a chunk's points and boxes to the mesh's two poses. */
export function poseChunk(mesh: CollisionMesh, chunk: Chunk): void {
  if (chunk.version == mesh.version) return;
  if (!chunk.tree) {
    // The hierarchy is built in the bind pose, where limbs are apart, so it suits every other pose.
    chunk.tree = treeCreate(mesh.rest, mesh.whole.triangles + 12 * chunk.firstTriangle, chunk.triangleCount);
    chunk.boxesNow = chunk.tree!.boxes;
    chunk.boxesBefore = allocateBoxes(chunk.tree!);
  }
  if (chunk.version != mesh.version - 1) fit(mesh, chunk, mesh.matricesBefore, mesh.pointsBefore);
  fit(mesh, chunk, mesh.matrices, mesh.points);
  chunk.version = mesh.version;
}

/** Gives a chunk a new pose, and makes its latest the earlier one. */
function fit(mesh: CollisionMesh, chunk: Chunk, matrices: usize, points: usize): void {
  const tree = chunk.tree!;
  if (mesh.isSkinned) skinListed(mesh.skin!, chunk.members, chunk.pointCount, matrices, points);
  tree.points = points;
  tree.boxes = chunk.boxesBefore;
  treeRefit(tree);
  chunk.boxesBefore = chunk.boxesNow;
  chunk.minBefore = chunk.minNow;
  chunk.maxBefore = chunk.maxNow;
  chunk.boxesNow = tree.boxes;
  chunk.minNow = tree.min;
  chunk.maxNow = tree.max;
}

/** Queries will see the pose `rewind` of the way back to the earlier one, in the chunks that are then rewound. */
@inline export function beginRewind(mesh: CollisionMesh, rewind: f32): void {
  mesh.rewinds++;
  mesh.whole.points =
    rewind == 0 ? mesh.points : (mesh.pointsBetween = reserve(mesh.pointsBetween, 16 * mesh.pointCount));
}

/** Blending two boxes bounds the blend of their contents, so the tree needs no refit. */
export function rewindChunk(mesh: CollisionMesh, chunk: Chunk, rewind: f32): Tree {
  const tree = chunk.tree!,
    points = (tree.points = mesh.whole.points),
    boxes = (tree.boxes = chunk.boxesNow);
  chunk.rewinds = mesh.rewinds;
  tree.min = lerp(chunk.minNow, chunk.minBefore, rewind);
  tree.max = lerp(chunk.maxNow, chunk.maxBefore, rewind);
  if (rewind == 0) return tree;
  const bytes: usize = tree.nodeCount * offsetof<Boxes>(),
    between = (tree.boxes = chunk.boxesBetween = reserve(chunk.boxesBetween, bytes));
  for (let at: usize = 0, before = chunk.boxesBefore; at < bytes; at += 16)
    v128.store(between + at, lerp(v128.load(boxes + at), v128.load(before + at), rewind));
  const members = chunk.members,
    now = mesh.points,
    before = mesh.pointsBefore;
  for (let i = 0, count = chunk.pointCount; i < count; i++) {
    const point = intAt(members, i);
    setPoint(points, point, lerp(pointAt(now, point), pointAt(before, point), rewind));
  }
  return tree;
}

export function collisionMeshDestroy(mesh: CollisionMesh): void {
  for (let c = 0; c < mesh.chunkCount; c++) {
    const chunk = mesh.chunk(c);
    if (chunk.tree) {
      chunk.tree!.boxes = chunk.boxesNow;
      treeDestroy(chunk.tree!);
    }
    release(chunk.boxesBefore);
    release(chunk.boxesBetween);
    release(chunk.members);
  }
  release(mesh.points);
  release(mesh.pointsBefore);
  release(mesh.pointsBetween);
  release(changetype<usize>(mesh.whole));
  release(mesh.cornerStarts);
  release(mesh.across);
  release(mesh.chunks);
  release(mesh.chunkOfTriangle);
  release(mesh.matrices);
  release(mesh.matricesBefore);
  release(changetype<usize>(mesh));
}

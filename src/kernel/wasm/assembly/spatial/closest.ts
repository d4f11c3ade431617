import { item, pointAt, setPoint } from "../memory";
import { add, det, div, dots, leastLane, lower, mul, splat, sub, TINY, upper, xOf, zero } from "../vector";
import { squaredToDiscs } from "./discs";
import { loadLeaf } from "./leafLanes";
import { squaredToSlabs } from "./slabs";
import { loneWalk, onlyChild, Walk } from "./traversal";
import { Boxes, Leaf, Tree } from "./tree";

const CONSTANTS = memory.data<f32>([1, TINY], 4);
/** For each side of a leaf's triangles: how far along it the nearest point lies, and its squared distance. */
const ALONG_SIDES = memory.data(48, 16);
const TO_SIDES = memory.data(48, 16);

/** The leaf of the latest hit. Passed as a hint to a query nearby, it prunes most of the tree at once. */
export let hitLeaf: i32 = -1;

/** Finds the closest point within `reach` and leaves it in `hit()`. `hint` is a leaf to try first, or -1. */
export function findClosest(tree: Tree, p: v128, reach: f32, hint: i32): bool {
  const walk = loneWalk();
  walk.start(p, reach * reach);
  if (hint >= 0) closestInLeaf(tree, walk, hint);
  for (let height = 1; height > 0;) {
    if (!walk.isInReach(--height)) continue;
    let child = walk.childAt(height);
    while (child >= 0) {
      const squared = squaredToChildren(tree, walk, child),
        wanted = f32x4.le(squared, splat(walk.measure));
      const only = onlyChild(tree, child, wanted);
      if (only == 0) {
        if (v128.any_true(wanted)) height = walk.push(tree, child, squared, wanted, height);
        break;
      }
      child = only;
    }
    if (child < 0 && ~child != hint) closestInLeaf(tree, walk, ~child);
  }
  if (walk.triangle >= 0) hitLeaf = walk.leaf;
  return walk.triangle >= 0;
}


@inline function squaredToChildren(tree: Tree, walk: Walk, node: i32): v128 {
  const boxes = item<Boxes>(tree.boxes, node);
  const px = walk.x,
    py = walk.y,
    pz = walk.z;
  const x = outside(px, boxes.minX, boxes.maxX),
    y = outside(py, boxes.minY, boxes.maxY),
    z = outside(pz, boxes.minZ, boxes.maxZ);
  let squared = dots(x, y, z, x, y, z);
  if (tree.slabs) squared = upper(squared, squaredToSlabs(tree, node, walk.point, walk.point, walk.point));
  return tree.hasDiscs ? upper(squared, squaredToDiscs(tree, node, px, py, pz)) : squared;
}


@inline function outside(p: v128, min: v128, max: v128): v128 {
  return upper(upper(sub(min, p), sub(p, max)), zero());
}

/**
 * Takes the best of four candidates: the nearest point of each side, and the foot in the plane if it is inside.
 * Each is a point of the triangle, measured as such, so a needle or a collapsed triangle cannot give a wrong answer.
 */
function closestInLeaf(tree: Tree, walk: Walk, index: i32): void {
  tree.spareLeaves++;
  const leaf = item<Leaf>(tree.leaves, index);
  const l = loadLeaf(tree, leaf, walk.point);
  measureSide(0, l.apX, l.apY, l.apZ, l.abX, l.abY, l.abZ);
  measureSide(1, l.apX, l.apY, l.apZ, l.acX, l.acY, l.acZ);
  measureSide(
    2,
    sub(l.apX, l.abX),
    sub(l.apY, l.abY),
    sub(l.apZ, l.abZ),
    sub(l.acX, l.abX),
    sub(l.acY, l.abY),
    sub(l.acZ, l.abZ),
  );

  // n = ab x ac, q = n x ap; v = q.ac / n.n, w = -q.ab / n.n
  const nX = det(l.abY, l.acZ, l.abZ, l.acY),
    nY = det(l.abZ, l.acX, l.abX, l.acZ),
    nZ = det(l.abX, l.acY, l.abY, l.acX);
  const qX = det(nY, l.apZ, nZ, l.apY),
    qY = det(nZ, l.apX, nX, l.apZ),
    qZ = det(nX, l.apY, nY, l.apX);
  const inverse = div(one(), add(dots(nX, nY, nZ, nX, nY, nZ), tiny()));
  const footV = mul(dots(qX, qY, qZ, l.acX, l.acY, l.acZ), inverse);
  const footW = sub(zero(), mul(dots(qX, qY, qZ, l.abX, l.abY, l.abZ), inverse));
  // |ap - v ab - w ac|²
  const x = sub(l.apX, add(mul(footV, l.abX), mul(footW, l.acX)));
  const y = sub(l.apY, add(mul(footV, l.abY), mul(footW, l.acY)));
  const z = sub(l.apZ, add(mul(footV, l.abZ), mul(footW, l.acZ)));
  const toFoot = dots(x, y, z, x, y, z);
  const toAb = pointAt(TO_SIDES, 0),
    toAc = pointAt(TO_SIDES, 1),
    toBc = pointAt(TO_SIDES, 2),
    toSide = lower(toAb, lower(toAc, toBc));
  const inside = v128.and(
    v128.and(f32x4.gt(footV, zero()), f32x4.gt(footW, zero())),
    f32x4.lt(add(footV, footW), one()),
  );
  const onFace = v128.and(inside, f32x4.le(toFoot, toSide));
  const best = v128.bitselect(toFoot, toSide, onFace),
    nearest = leastLane(best);
  if (!(xOf(nearest) <= walk.measure)) return;

  const onAb = f32x4.eq(toAb, toSide),
    onAc = f32x4.eq(toAc, toSide),
    alongBc = pointAt(ALONG_SIDES, 2);
  const v = v128.bitselect(pointAt(ALONG_SIDES, 0), v128.andnot(sub(one(), alongBc), onAc), onAb);
  const w = v128.andnot(v128.bitselect(pointAt(ALONG_SIDES, 1), alongBc, onAc), onAb);
  const lanes = i32x4.bitmask(f32x4.eq(best, nearest));
  walk.record(lanes, index, leaf.triangles, best, v128.bitselect(footV, v, onFace), v128.bitselect(footW, w, onFace));
}

/** The point p and the side e start from the same corner. */
@inline function measureSide(side: i32, pX: v128, pY: v128, pZ: v128, eX: v128, eY: v128, eZ: v128): void {
  const along = lower(
    upper(zero(), div(dots(pX, pY, pZ, eX, eY, eZ), add(dots(eX, eY, eZ, eX, eY, eZ), tiny()))),
    one(),
  );
  const x = sub(pX, mul(along, eX)),
    y = sub(pY, mul(along, eY)),
    z = sub(pZ, mul(along, eZ));
  setPoint(ALONG_SIDES, side, along);
  setPoint(TO_SIDES, side, dots(x, y, z, x, y, z));
}

// A load is one instruction, where the engine builds a constant with three.
@inline function one(): v128 {
  return v128.load32_splat(CONSTANTS);
}


@inline function tiny(): v128 {
  return v128.load32_splat(CONSTANTS, 4);
}

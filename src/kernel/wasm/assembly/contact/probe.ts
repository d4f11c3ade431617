// The one question that contact asks of every shape: how far is this point from you, which way is out, and how fast
// does your surface move there?
import * as layout from "../../clothLayout";
import { Cloth } from "../cloth/state";
import { intAt, pointAt } from "../memory";
import { findClosest, findClosestInLeaf, hitLeaf } from "../spatial/closest";
import { faceNormal, onBorder, pseudoNormal } from "../spatial/side";
import { hit, hitPoint } from "../spatial/traversal";
import {
  add, addScaled, clamp, cross, dot, length, lerp, lower, most, mul, normalize, point, rotate, scale, splat, sub, TINY, unitQuaternion,
  unrotate, upper, xOf, yOf, zero, zOf,
} from "../vector";
import { Collider, Memory } from "./collider";

/** A collider as one cloth sees it at the start of a round. */
@unmanaged export class View {
  origin: v128;
  originVelocity: v128;
  vector: v128;
  rotation: v128;
  radius: f32;
  radiusB: f32;
  progress: f32;
  progressRate: f32;
  collider: Collider;
}

@unmanaged export class Nearness {
  normal: v128;
  surfaceVelocity: v128;
  /** Negative inside. */
  distance: f32;
  /** The distance expected at the end of the round. */
  expected: f32;
  /** The examination that this record belongs to. */
  stamp: i32;
  padding: i32;
}

const VIEW = memory.data(offsetof<View>(), 16);

/** The result is overwritten by the next call. */
export function viewOf(cloth: Cloth, collider: Collider): View {
  const view = changetype<View>(VIEW), now = collider.now, before = collider.before;
  const t = collider.moving ? clamp(cloth.progress, 0, 1) : 1;
  const from = cloth.local(before.x, before.y, before.z), to = cloth.local(now.x, now.y, now.z);
  view.collider = collider;
  view.progress = t;
  view.progressRate = collider.moving ? cloth.progressRate : 0;
  view.origin = add(lerp(from, to, t), collider.setback);
  view.originVelocity = addScaled(collider.recoil, sub(to, from), view.progressRate);
  view.vector = lerp(before.vector, now.vector, t);
  view.rotation = unitQuaternion(lerp(before.rotation, now.rotation, t));
  view.radius = before.radius + (now.radius - before.radius) * t;
  view.radiusB = before.radiusB + (now.radiusB - before.radiusB) * t;
  if (collider.isMesh) collider.tree.rewind = 1 - t;
  return view;
}

/** Fills in `out` and returns true if the point is inside, or within `reach`. Only meshes use `past`. */
export function probe(view: View, position: v128, reach: f32, past: Memory, out: Nearness): bool {
  const p = sub(position, view.origin), shape = view.collider.shape;
  if (shape == layout.SHAPE_CAPSULE) probeCapsule(view, p, out);
  else if (shape == layout.SHAPE_PLANE) probePlane(view, p, out);
  else if (shape == layout.SHAPE_BOX) probeBox(view, p, out);
  else if (!probeMesh(view, p, reach, past, out)) return false;
  // The shapes leave their own movement between the poses here.
  out.surfaceVelocity = addScaled(view.originVelocity, out.surfaceVelocity, view.progressRate);
  return out.distance < reach;
}

/** The hull of two spheres is the union of the spheres between them; this finds the nearest of those. */
@inline function probeCapsule(view: View, p: v128, out: Nearness): void {
  const axis = view.vector, squared = dot(axis, axis), taper = view.radiusB - view.radius;
  let t: f32 = taper > 0 ? 1 : 0; // one sphere holds the other
  if (squared > taper * taper) {
    t = dot(p, axis) / squared;
    // The side of a cone leans, so its normal meets the axis nearer the thick end.
    if (taper != 0) t += (length(addScaled(p, axis, -t)) * taper) / sqrt(squared * (squared - taper * taper) + TINY);
    t = clamp(t, 0, 1);
  }
  const away = addScaled(p, axis, -t), distance = length(away), now = view.collider.now, before = view.collider.before;
  out.normal = distance > 1e-7 ? scale(away, 1 / distance) : anyWayOut(axis);
  out.distance = distance - view.radius - taper * t;
  const growth = (now.radius - before.radius) * (1 - t) + (now.radiusB - before.radiusB) * t;
  out.surfaceVelocity = addScaled(scale(sub(now.vector, before.vector), t), out.normal, growth);
}

function anyWayOut(axis: v128): v128 {
  const side = cross(axis, point(0, 1, 0));
  return dot(side, side) > 0 ? normalize(cross(side, axis)) : yOf(axis) == 0 ? point(0, 1, 0) : point(1, 0, 0);
}

function probePlane(view: View, p: v128, out: Nearness): void {
  const turn = sub(view.collider.now.vector, view.collider.before.vector);
  out.normal = dot(view.vector, view.vector) > 1e-6 ? normalize(view.vector) : view.collider.now.vector;
  out.distance = dot(p, out.normal);
  out.surfaceVelocity = scale(out.normal, -dot(p, turn));
}

function probeBox(view: View, p: v128, out: Nearness): void {
  const local = unrotate(view.rotation, p), half = view.vector;
  let surface = lower(upper(local, f32x4.neg(half)), half), normal = sub(local, surface);
  out.distance = length(normal);
  if (out.distance > 1e-7) {
    normal = scale(normal, 1 / out.distance);
  } else {
    const beyond = sub(f32x4.abs(local), half);
    out.distance = most(xOf(beyond), most(yOf(beyond), zOf(beyond)));
    normal = out.distance == yOf(beyond) ? point(0, copysign<f32>(1, yOf(local)), 0)
      : out.distance == xOf(beyond) ? point(copysign<f32>(1, xOf(local)), 0, 0) : point(0, 0, copysign<f32>(1, zOf(local)));
    surface = addScaled(local, normal, -out.distance);
  }
  out.normal = rotate(view.rotation, normal);
  const share = f32x4.div(surface, add(half, splat(TINY))), now = view.collider.now, before = view.collider.before;
  out.surfaceVelocity = sub(rotate(now.rotation, mul(share, now.vector)), rotate(before.rotation, mul(share, before.vector)));
}

/** A direction this close to the face's normal is outside, with no need for the pseudo-normal. */
const CLEARLY_IN_FRONT: f32 = 0.7;

/** While the way out is this close to a face's normal, that face is as good as the nearest. */
const STILL_OVER_FACE: f32 = 0.97;
/** A search goes this much farther than it must, so that finding nothing holds for a while. */
const LOOK_AHEAD: f32 = 0.03;

function probeMesh(view: View, p: v128, reach: f32, past: Memory, out: Nearness): bool {
  const collider = view.collider, tree = collider.tree;
  if (past.trust > 0 && !past.found) return false;
  if (!(past.trust > 0 && recall(collider, p, past, out)) && !search(collider, p, reach, past, out)) return false;
  out.surfaceVelocity = zero();
  for (let k = 0; collider.moving && k < 3; k++) {
    const corner = intAt(tree.triangles, 3 * hit().triangle + k);
    const weight: f32 = k == 0 ? 1 - hit().v - hit().w : k == 1 ? hit().v : hit().w;
    out.surfaceVelocity = addScaled(out.surfaceVelocity, sub(pointAt(tree.points, corner), pointAt(tree.pointsBefore, corner)), weight);
  }
  return true;
}

/** Most particles are still over the leaf where they were last found, and need no search. */
function recall(collider: Collider, p: v128, past: Memory, out: Nearness): bool {
  const tree = collider.tree;
  if (past.depth > 0 || !findClosestInLeaf(tree, p, past.leaf)) return false;
  const away = sub(p, hitPoint(tree));
  out.normal = scale(faceNormal(tree, hit().triangle), past.side * collider.facing);
  out.distance = dot(away, out.normal);
  if (out.distance <= STILL_OVER_FACE * length(away)) return false;
  out.distance = length(away);
  out.normal = scale(away, 1 / out.distance);
  return true;
}

function search(collider: Collider, p: v128, reach: f32, past: Memory, out: Nearness): bool {
  const tree = collider.tree, solid = collider.shape == layout.SHAPE_SOLID;
  if (!findClosest(tree, p, reach + LOOK_AHEAD + past.depth, past.leaf)) {
    past.side = past.depth = 0;
    past.trust = LOOK_AHEAD;
    past.found = 0;
    return false;
  }
  const away = sub(p, hitPoint(tree)), distance = length(away);
  let normal = scale(faceNormal(tree, hit().triangle), collider.facing), inside = false;
  if (solid && dot(away, normal) > CLEARLY_IN_FRONT * distance) {
    past.side = 1;
  } else {
    normal = scale(pseudoNormal(tree, collider.cornerStarts, collider.corners), collider.facing);
    const side: f32 = dot(away, normal) < 0 ? -1 : 1;
    const belongs: f32 = onBorder ? side : solid ? 1 : past.side != 0 ? past.side : side;
    inside = side != belongs;
    past.side = onBorder ? 0 : belongs;
    normal = scale(normal, belongs);
  }
  out.distance = inside ? -distance : distance;
  out.normal = distance > 1e-5 ? scale(away, 1 / out.distance) : normal;
  past.leaf = hitLeaf;
  past.depth = inside ? distance : 0;
  past.trust = distance;
  past.found = 1;
  return true;
}

// The one question that contact asks of every shape: how far is this point from you, which way is out, and how fast
// does your surface move there?
import * as layout from "../../clothLayout";
import { constants } from "../cloth/constants";
import { Cloth } from "../cloth/state";
import { intAt, pointAt } from "../memory";
import { onBorder, pseudoNormal } from "../spatial/side";
import { hit } from "../spatial/traversal";
import {
  add,
  addScaled,
  clamp,
  cross,
  dot,
  length,
  lerp,
  lower,
  most,
  mul,
  normalize,
  point,
  rotate,
  scale,
  splat,
  sub,
  TINY,
  unitQuaternion,
  unrotate,
  upper,
  xOf,
  yOf,
  zero,
  zOf,
} from "../vector";
import { Collider } from "./collider";
import { search, walk } from "./nearest";
import { ContactCache, CollisionPair, JUST_PLACED } from "./collisionPair";

/** A collider as one cloth sees it at the start of a round. */
@unmanaged export class View {
  origin: v128;
  originVelocity: v128;
  vector: v128;
  rotation: v128;
  /** Every point of the surface near the cloth has this velocity, give or take the speed `spread`. */
  drift: v128;
  spread: f32;
  radius: f32;
  radiusB: f32;
  progress: f32;
  progressRate: f32;
  collider: Collider;
  pair: CollisionPair;
  thickness: f32;
  /** Whether it may get between the particles, so that edges and faces must be tested too. */
  meetsEdges: bool;
  /** False for flesh and for the capsules that stand in for it: they have no corners, and pinched cloth may sink in. */
  isHard: bool;
}


@unmanaged export class Nearness {
  normal: v128;
  surfaceVelocity: v128;
  /** Negative inside. */
  distance: f32;
  /** The distance expected at the end of the round. */
  expected: f32;
  /** The same, given that the point's own contact stops it at the thickness. */
  outlook: f32;
  /** The examination that this record belongs to. */
  stamp: i32;
}

const VIEW = memory.data(offsetof<View>(), 16);

/** The result is overwritten by the next call. */
export function viewOf(cloth: Cloth, pair: CollisionPair): View {
  const view = changetype<View>(VIEW),
    collider = pair.collider,
    now = collider.now,
    before = collider.before;
  const t = collider.moving ? clamp(cloth.progress, 0, 1) : 1;
  const from = cloth.local(before.x, before.y, before.z),
    to = cloth.local(now.x, now.y, now.z);
  view.collider = collider;
  view.pair = pair;
  view.isHard = collider.isMesh ? !collider.mesh.isFlesh : collider.shape != layout.SHAPE_CAPSULE;
  view.thickness = cloth.setting(layout.SETTING_THICKNESS);
  view.progress = t;
  view.progressRate = collider.moving ? cloth.progressRate : 0;
  view.drift = scale(pair.drift, view.progressRate);
  view.spread = pair.spread * view.progressRate;
  view.origin = add(lerp(from, to, t), collider.setback);
  view.originVelocity = addScaled(collider.recoil, sub(to, from), view.progressRate);
  view.vector = lerp(before.vector, now.vector, t);
  if (collider.shape == layout.SHAPE_BOX) view.rotation = unitQuaternion(lerp(before.rotation, now.rotation, t));
  view.radius = before.radius + (now.radius - before.radius) * t;
  view.radiusB = before.radiusB + (now.radiusB - before.radiusB) * t;
  return view;
}

/** Fills in `out` and returns true if the point is inside, or within `reach`. Only meshes use `past`. */
export function probe(view: View, position: v128, reach: f32, past: ContactCache, out: Nearness): bool {
  const p = sub(position, view.origin),
    shape = view.collider.shape;
  if (shape == layout.SHAPE_CAPSULE) probeCapsule(view, p, out);
  else if (shape == layout.SHAPE_PLANE) probePlane(view, p, out);
  else if (shape == layout.SHAPE_BOX) probeBox(view, p, out);
  else if (!probeMesh(view, p, reach, past, out)) return false;
  // The shapes leave their own movement between the poses here.
  out.surfaceVelocity = addScaled(view.originVelocity, out.surfaceVelocity, view.progressRate);
  if (shape == layout.SHAPE_CAPSULE && view.collider.inverseMass > 0) addSpin(view, p, out);
  return out.distance < reach;
}

/** A capsule's poses do not show its spin about its axis, nor a sphere's any spin. */
function addSpin(view: View, p: v128, out: Nearness): void {
  const axis = normalize(view.vector),
    spin = view.collider.spin;
  const unseen = dot(axis, axis) > 0 ? scale(axis, dot(axis, spin)) : spin;
  out.surfaceVelocity = add(out.surfaceVelocity, cross(unseen, p));
}

/** The mesh of two spheres is the union of the spheres between them; this finds the nearest of those. */
@inline function probeCapsule(view: View, p: v128, out: Nearness): void {
  const axis = view.vector,
    squared = dot(axis, axis),
    taper = view.radiusB - view.radius;
  let t: f32 = taper > 0 ? 1 : 0; // one sphere holds the other
  if (squared > taper * taper) {
    t = dot(p, axis) / squared;
    // The side of a cone leans, so its normal meets the axis nearer the thick end.
    if (taper != 0) t += (length(addScaled(p, axis, -t)) * taper) / sqrt(squared * (squared - taper * taper) + TINY);
    t = clamp(t, 0, 1);
  }
  const away = addScaled(p, axis, -t),
    distance = length(away),
    now = view.collider.now,
    before = view.collider.before;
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
  const local = unrotate(view.rotation, p),
    half = view.vector;
  let surface = lower(upper(local, f32x4.neg(half)), half),
    normal = sub(local, surface);
  out.distance = length(normal);
  if (out.distance > 1e-7) {
    normal = scale(normal, 1 / out.distance);
  } else {
    const beyond = sub(f32x4.abs(local), half);
    out.distance = most(xOf(beyond), most(yOf(beyond), zOf(beyond)));
    normal =
      out.distance == yOf(beyond)
        ? point(0, copysign<f32>(1, yOf(local)), 0)
        : out.distance == xOf(beyond)
          ? point(copysign<f32>(1, xOf(local)), 0, 0)
          : point(0, 0, copysign<f32>(1, zOf(local)));
    surface = addScaled(local, normal, -out.distance);
  }
  out.normal = rotate(view.rotation, normal);
  const share = f32x4.div(surface, add(half, splat(TINY))),
    now = view.collider.now,
    before = view.collider.before;
  out.surfaceVelocity = sub(
    rotate(now.rotation, mul(share, now.vector)),
    rotate(before.rotation, mul(share, before.vector)),
  );
}

/** A direction this close to the face's normal is on that side, with no need for the pseudo-normal. */
const CLEARLY_IN_FRONT: f32 = 0.7;
/** A search goes this much farther than it must, so that finding nothing holds for a while. */
export const LOOK_AHEAD: f32 = 0.03;
/**
 * A particle leaves the surface that it is following only for one that is this share as far away. Skin is smooth, and
 * meets other skin slowly or where there is no room anyway, so there it also looks round only once in this many metres.
 */
const NEARER: f32 = 0.95;
const NEARER_SKIN: f32 = 0.8;
const TRUST_IN_SKIN: f32 = 0.035;

function probeMesh(view: View, p: v128, reach: f32, past: ContactCache, out: Nearness): bool {
  if (past.clearance > reach) return false;
  const pair = view.pair,
    mesh = view.collider.mesh,
    farthest = reach + LOOK_AHEAD + past.depth;
  let walked = past.triangle >= 0 && walk(mesh, p, past.triangle) && hit().measure < farthest * farthest;
  const looksRound = !walked || past.trust <= 0;
  if (looksRound) {
    if (search(pair, p, walked ? sqrt(hit().measure) * (mesh.isFlesh ? NEARER_SKIN : NEARER) : farthest)) {
      walked = false;
    } else if (!walked) {
      past.lapse();
      past.clearance = reach + LOOK_AHEAD;
      return false;
    }
  }
  let side = describeHit(view, p, past.side, out);
  // A walk may have ended behind some other part of the surface than the nearest.
  if (walked && out.distance < 0 && search(pair, p, -NEARER * out.distance))
    side = describeHit(view, p, past.side, out);
  if (looksRound) past.trust = most(abs(out.distance), mesh.isFlesh ? TRUST_IN_SKIN : 0);
  past.side = side;
  past.triangle = hit().triangle;
  past.depth = most(0, -out.distance);
  past.clearance = out.distance;
  return true;
}

/** A sheet can be lain on while its normal is within 60° of the vertical. */
const LEVEL: f32 = 0.5;

/** Cloth that starts within its thickness of a sheet was laid on it; on a wall, it was hung on the front if it touches. */
function startingSide(view: View, front: v128, distance: f32): f32 {
  if (distance > view.thickness || !view.isHard) return 0;
  const rise = dot(front, constants().up);
  return abs(rise) > LEVEL ? copysign<f32>(1, rise) : distance < 1e-5 ? 1 : 0;
}

/** Fills in `out` from `hit()`, for a point that belongs on `side`. Returns the side that it belongs on from now. */
function describeHit(view: View, p: v128, side: f32, out: Nearness): f32 {
  const collider = view.collider,
    mesh = collider.mesh,
    whole = mesh.whole,
    corners = whole.triangles + 12 * hit().triangle;
  const i = intAt(corners, 0),
    j = intAt(corners, 1),
    k = intAt(corners, 2),
    v = hit().v,
    w = hit().w;
  const a = whole.pointOf(i),
    ab = sub(whole.pointOf(j), a),
    ac = sub(whole.pointOf(k), a);
  const away = sub(p, addScaled(addScaled(a, ab, v), ac, w)),
    distance = length(away),
    solid = collider.shape == layout.SHAPE_SOLID;
  out.surfaceVelocity = zero();
  if (collider.moving) {
    const now = mesh.points,
      before = mesh.pointsBefore,
      first = sub(pointAt(now, i), pointAt(before, i));
    out.surfaceVelocity = addScaled(
      lerp(first, sub(pointAt(now, j), pointAt(before, j)), v),
      sub(sub(pointAt(now, k), pointAt(before, k)), first),
      w,
    );
  }
  if (solid) side = 1;
  else if (side == JUST_PLACED) side = startingSide(view, scale(normalize(cross(ab, ac)), collider.facing), distance);
  let normal = scale(cross(ab, ac), collider.facing * side);
  out.distance = distance;
  if (!(distance > 1e-5 && dot(away, normal) > CLEARLY_IN_FRONT * distance * length(normal))) {
    normal = scale(pseudoNormal(whole, mesh.cornerStarts, mesh.corners), collider.facing);
    const seen: f32 = dot(away, normal) < 0 ? -1 : 1,
      belongs = onBorder || side == 0 ? seen : side;
    if (seen != belongs) out.distance = -distance;
    side = onBorder ? 0 : belongs;
    normal = scale(normal, belongs);
  }
  out.normal = distance > 1e-5 ? scale(away, 1 / out.distance) : normal;
  return side;
}

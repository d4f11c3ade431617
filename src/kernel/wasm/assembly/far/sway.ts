// Far cloth's motion. Each particle is a damped pendulum that hangs from a pin, and is drawn to its skinned place.
// It meets no collider, so steps may be long. The skinning keeps it off the body, and it moves only where there is room.
import { FIRMING } from "../cloth/animDrive";
import { swell } from "../cloth/forces";
import { floatAt, intAt, item, pointAt } from "../memory";
import { Skin } from "../mesh/skin";
import {
  add,
  addScaled,
  anyGreater,
  cross,
  dot,
  least,
  length,
  lerp,
  most,
  normalize,
  point,
  scale,
  splat,
  sub,
  TINY,
  transformDirection,
  xOf,
  zero,
  zOf,
} from "../vector";

/** A little more than the anim drive's, since nothing rubs on far cloth. */
const DAMPING_RATIO: f32 = 0.4;
/** The share that is felt of a particle's animated motion about its pin. The pin's own is felt in full. */
const FELT: f32 = 0.2;
/** A change of velocity of more than this many lengths of an edge a second is a jump, and is not felt. */
const JUMP: f32 = 100;
/** A particle may slide along the body by this share of its distance from it. */
const SLIDE_PER_GAP: f32 = 0.7;
/** In metres a step. */
const STILL: f32 = 2e-5;
/** In turns a second, and a metre. */
const GUST_RATE: f32 = 0.64;
const GUST_WAVE: f32 = 0.48;
/** Skinning is undone less and less where it has crushed a place to under about this share of its volume. */
const LEAST_VOLUME: f32 = 0.1;
/** A change of velocity takes three poses to know. The first after a start is not one of them: the rest may lag it by a frame. */
const POSES_TO_FEEL = 4;

/** Field order follows SWAY_* in clothLayout.ts. Lengths are in metres, and places are relative to the pose's origin. */
@unmanaged export class Sway {
  /** How far that origin has moved in this step. The rest are as in a FrameInput. */
  shift: v128;
  centre: v128;
  velocity: v128;
  spin: v128;
  gravity: v128;
  wind: v128;
  seconds: f32;
  /** The share of the motion that shows. */
  blend: f32;
  edge: f32;
  /** The air's push is this times the square of its speed. */
  drag: f32;
  gustiness: f32;
  /** How many poses it has seen since it started or jumped. */
  poses: i32;
  /** Of the last step: how many particles lay on the body, and how many moved. */
  contacts: i32;
  moving: i32;
  /** The velocity of the first particle's target. */
  lastVelocity: v128;
  gustPhase: v128;

  /** They follow it in memory. */
  @inline pendulum(index: i32): Pendulum {
    return item<Pendulum>(changetype<usize>(this) + offsetof<Sway>(), index);
  }
}


@unmanaged export class Pendulum {
  /** The skinning at its point: the images of x, y and z. */
  x: v128;
  y: v128;
  z: v128;
  /** Its skinned place, how far that has moved in this step, and the velocity that was felt of that. */
  target: v128;
  move: v128;
  felt: v128;
  /** Both are relative to the target. */
  offset: v128;
  velocity: v128;
  /** The offset that the skinning would turn into that one. */
  unskinned: v128;
}

/** What does not change about a pendulum. `Sway`, in cloth/far/sway.ts, describes and writes it. */
@unmanaged export class Hanging {
  outward: v128;
  slope: f32;
  maxDistance: f32;
  gap: f32;
  backstop: f32;
  angularFrequency: f32;
  anchor: f32;
  source: f32;
  padding: f32;
}

/** Particle i is point i of `skin`. */
export function swayStep(sway: Sway, hangings: usize, count: i32, skin: Skin, matrices: usize): void {
  for (let i = 0; i < count; i++) pose(sway.pendulum(i), skin, i, matrices);
  const dt = sway.seconds;
  if (dt > 0) {
    const velocity = scale(add(sway.pendulum(0).move, sway.shift), 1 / dt);
    if (sway.poses >= POSES_TO_FEEL - 1 && length(sub(velocity, sway.lastVelocity)) > JUMP * sway.edge) sway.poses = 1;
    sway.poses = min(sway.poses + 1, POSES_TO_FEEL);
    sway.lastVelocity = velocity;
    sway.gustPhase = add(sub(sway.gustPhase, f32x4.nearest(sway.gustPhase)), splat(GUST_RATE * dt));
  }
  sway.contacts = sway.moving = 0;
  for (let i = 0; i < count; i++) {
    const own = sway.pendulum(i),
      hanging = item<Hanging>(hangings, i);
    if (hanging.maxDistance == 0) continue;
    const pin = sway.pendulum(<i32>hanging.anchor),
      thread = sub(own.target, pin.target),
      outward = normalize(transformDirection(changetype<usize>(own), hanging.outward)),
      before = own.offset;
    if (dt > 0) {
      feel(sway, own, pin);
      swing(sway, own, hanging, thread, outward);
    }
    collide(sway, own, hanging, thread, outward);
    sway.moving += i32(anyGreater(f32x4.abs(sub(own.offset, before)), splat(STILL)));
    unskin(own);
  }
}

function pose(own: Pendulum, skin: Skin, index: i32, matrices: usize): void {
  let x = zero(),
    y = x,
    z = x,
    shift = x;
  for (let at = intAt(skin.starts, index), end = intAt(skin.starts, index + 1); at < end; at++) {
    const matrix = matrices + 64 * intAt(skin.joints, at),
      weight = floatAt(skin.weights, at);
    x = addScaled(x, pointAt(matrix, 0), weight);
    y = addScaled(y, pointAt(matrix, 1), weight);
    z = addScaled(z, pointAt(matrix, 2), weight);
    shift = addScaled(shift, pointAt(matrix, 3), weight);
  }
  own.x = x;
  own.y = y;
  own.z = z;
  const target = add(transformDirection(changetype<usize>(own), pointAt(skin.rest, index)), shift);
  own.move = sub(target, own.target);
  own.target = target;
}

/** Takes the change in the target's felt velocity off the particle's own. */
function feel(sway: Sway, own: Pendulum, pin: Pendulum): void {
  const carried = add(sway.velocity, cross(sway.spin, sub(own.target, sway.centre)));
  const felt = sub(scale(add(lerp(pin.move, own.move, FELT), sway.shift), 1 / sway.seconds), carried);
  if (sway.poses == POSES_TO_FEEL) own.velocity = sub(own.velocity, sub(felt, own.felt));
  if (sway.poses >= POSES_TO_FEEL - 1) own.felt = felt;
}

/** One step of backward Euler. */
function swing(sway: Sway, own: Pendulum, hanging: Hanging, thread: v128, outward: v128): void {
  const dt = sway.seconds,
    weight = length(sway.gravity),
    offset = own.offset;
  const gust = swell(add(sway.gustPhase, splat(GUST_WAVE * (xOf(own.target) + zOf(own.target))))),
    air = sub(scale(sway.wind, 1 + sway.gustiness * xOf(gust)), own.felt);
  const pressure = weight * hanging.slope + dot(addScaled(sway.gravity, air, sway.drag * length(air)), outward);
  const softest = hanging.angularFrequency * hanging.angularFrequency,
    firmness = softest * FIRMING;
  const stiffness =
    softest * (1 + firmness * firmness * dot(offset, offset)) + weight / most(sway.edge, length(thread));
  const kept: f32 = 1 / (1 + dt * (2 * DAMPING_RATIO * sqrt(stiffness) + stiffness * dt));
  own.velocity = scale(addScaled(own.velocity, addScaled(scale(outward, pressure), offset, -stiffness), dt), kept);
  own.offset = addScaled(offset, own.velocity, dt);
}

/** Keeps a particle as far from its pin as its target is, within the room that the body leaves, and within its max distance. */
function collide(sway: Sway, own: Pendulum, hanging: Hanging, thread: v128, outward: v128): void {
  const squared = dot(thread, thread),
    reach = add(thread, own.offset);
  const offset = addScaled(own.offset, reach, squared > 0 ? sqrt(squared / (dot(reach, reach) + TINY)) - 1 : 0),
    velocity = addScaled(own.velocity, thread, -dot(thread, own.velocity) / (squared + TINY));
  const height = dot(offset, outward),
    rate = dot(velocity, outward),
    aside = addScaled(offset, outward, -height);
  // The room is a cone that stands on the body: cloth that lies close may lift, but hardly slide.
  const lifted = most(height, -hanging.backstop),
    slide = least(1, (SLIDE_PER_GAP * (hanging.gap + lifted)) / sqrt(dot(aside, aside) + TINY));
  const allowed = addScaled(scale(aside, slide), outward, lifted),
    within = least(1, hanging.maxDistance / length(allowed));
  const rising = lifted > height ? most(0, rate) : rate;
  sway.contacts += i32(lifted > height || slide < 1);
  own.offset = scale(allowed, within);
  own.velocity = scale(addScaled(scale(velocity, slide), outward, rising - slide * rate), within);
}

/** By Cramer's rule, on axes of about unit length. */
function unskin(own: Pendulum): void {
  const perSize: f32 = 1 / sqrt((dot(own.x, own.x) + dot(own.y, own.y) + dot(own.z, own.z)) / 3 + TINY);
  const x = scale(own.x, perSize),
    y = scale(own.y, perSize),
    z = scale(own.z, perSize),
    offset = own.offset;
  const volume = dot(x, cross(y, z));
  own.unskinned = scale(
    point(dot(offset, cross(y, z)), dot(offset, cross(z, x)), dot(offset, cross(x, y))),
    (perSize * volume) / most(volume * volume, LEAST_VOLUME * LEAST_VOLUME),
  );
}

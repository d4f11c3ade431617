// Gravity, damping and air. They change slowly, so they are summed into an acceleration that several substeps reuse.
import * as layout from "../../clothLayout";
import { JITTER_DAMPING, Pinch } from "../contact/pinch";
import { item } from "../memory";
import {
  add,
  addScaled,
  cross,
  dot,
  lane0,
  lane1,
  lane2,
  length,
  lower,
  most,
  mul,
  normalize,
  point,
  scale,
  splat,
  sub,
  zero,
} from "../vector";
import { constants } from "./constants";
import { carriedVelocity } from "./frame";
import { Cloth, Particle, particleAt } from "./state";

/** Drag along the surface, as a share of the drag across it. It is what streams a flag out downwind. */
const SKIN_FRICTION: f32 = 0.04;
/**
 * A force that is held must be that of the middle of its time, or it would add energy. Looking this share of the time
 * farther ahead takes a little away.
 */
const FORESIGHT: f32 = 0.1;

/** Sets the external accelerations for the coming `duration`. */
export function sumForces(cloth: Cloth, duration: f32): void {
  // The rate that takes off exactly 1 - exp(-damping t) of the velocity.
  const even = decayOver(cloth.setting(layout.SETTING_DAMPING) * duration) / duration,
    hardest = most(even, 0.7 / duration);
  const particles = cloth.particles,
    pinches = cloth.pinches;
  const shared = constants();
  shared.damping = splat(even);
  shared.hardestDamping = splat(hardest);
  shared.progressRate = splat(cloth.progressRate);
  const gravity = cloth.vectorSetting(layout.SETTING_GRAVITY),
    inAir = cloth.setting(layout.SETTING_DRAG) > 0;
  if (inAir) setAir(cloth, duration);
  for (let i = 0, count = cloth.freeCount; i < count; i++) {
    const particle = particleAt(particles, i),
      velocity = particle.velocity;
    let damping = shared.damping;
    const jitter = pinches ? item<Pinch>(pinches, i).jitter : 0;
    if (jitter > 0) damping = lower(add(damping, splat(JITTER_DAMPING * jitter)), shared.hardestDamping);
    // Damping is relative to the animated pose, or it would drag against a wearer who walks.
    const poseVelocity = mul(sub(particle.target, particle.targetBefore), shared.progressRate);
    const acceleration = add(gravity, mul(sub(poseVelocity, velocity), damping));
    particle.external = inAir
      ? add(acceleration, pushOfAir(cloth, particle, particle.position, damping))
      : acceleration;
  }
}

/** Readies the particles for bending that is held for `duration`: their foreseen places, and accelerations to add to. */
export function foresee(cloth: Cloth, duration: f32): void {
  const ahead: f32 = (0.5 + FORESIGHT) * duration - 0.5 * cloth.h,
    particles = cloth.particles;
  constants().ahead = splat(ahead);
  for (let i = 0, count = cloth.freeCount; i < count; i++) {
    const particle = particleAt(particles, i);
    particle.foreseen = add(particle.position, mul(particle.velocity, constants().ahead));
    particle.acceleration = particle.external;
  }
  for (let i = cloth.freeCount; i < cloth.count; i++)
    cloth.particle(i).foreseen = cloth.particle(i).targetAt(cloth.progress + ahead * cloth.progressRate);
}

/** What the air's force on each particle needs. */
@unmanaged class Air {
  wind: v128;
  slowPhase: v128;
  fastPhase: v128;
  perDuration: v128;
  gust: f32;
}

const AIR = memory.data(offsetof<Air>(), 16);

function setAir(cloth: Cloth, duration: f32): void {
  const air = changetype<Air>(AIR),
    wind = (air.wind = cloth.vectorSetting(layout.SETTING_WIND));
  air.slowPhase = phaseOf(cloth, wind, LARGE_EDDY);
  air.fastPhase = phaseOf(cloth, wind, SMALL_EDDY);
  air.perDuration = splat(1 / duration);
  air.gust = 0.5 * cloth.setting(layout.SETTING_GUSTINESS) * length(wind);
}


@inline function pushOfAir(cloth: Cloth, particle: Particle, position: v128, damping: v128): v128 {
  const air = changetype<Air>(AIR);
  let flow = sub(add(air.wind, carriedVelocity(cloth, position)), particle.velocity);
  if (air.gust > 0) {
    const waves = wavesAt(position);
    flow = addScaled(
      flow,
      add(
        swell(addScaled(air.slowPhase, waves, 1 / LARGE_EDDY)),
        swell(addScaled(air.fastPhase, waves, 1 / SMALL_EDDY)),
      ),
      air.gust,
    );
  }
  // Pressure acts along the normal, as ρ Cd |v| (v.n) / 2: drag and lift in one.
  // The rate is capped at what would bring the cloth to the air's speed.
  const normal = particle.normal,
    pressed = addScaled(scale(flow, SKIN_FRICTION), normal, (1 - SKIN_FRICTION) * dot(flow, normal));
  return mul(pressed, lower(splat(cloth.setting(layout.SETTING_DRAG) * length(flow)), sub(air.perDuration, damping)));
}

/** 1 - exp(-x), to within 0.1%. */
@inline function decayOver(x: f32): f32 {
  const grown = x * (1 + x * (0.5 + x * (1.0 / 6 + x * (1.0 / 24 + x * (1.0 / 60)))));
  return grown / (1 + grown);
}

// Gusts are a frozen pattern that the wind carries along: for each component, two plane waves of these lengths in metres.
const LARGE_EDDY: f32 = 7.3;
const SMALL_EDDY: f32 = 1.1;

/** A point's distance along three unrelated directions, one for each component of the gust. */
@inline function wavesAt(p: v128): v128 {
  return add(
    add(mul(lane0(p), point(0.57, 0.83, 0.71)), mul(lane1(p), point(0.61, -0.31, 0.43))),
    mul(lane2(p), point(-0.55, 0.46, 0.56)),
  );
}

/** The phase at the cloth's origin, in turns. Doubles keep it smooth after hours and far from the world's origin. */
function phaseOf(cloth: Cloth, wind: v128, wavelength: f32): v128 {
  const period: f64 = 100 * <f64>wavelength; // wavesAt has two decimals, so the pattern repeats after this
  const x = wrap(cloth.originX - f32x4.extract_lane(wind, 0) * cloth.time, period);
  const y = wrap(cloth.originY - f32x4.extract_lane(wind, 1) * cloth.time, period);
  const z = wrap(cloth.originZ - f32x4.extract_lane(wind, 2) * cloth.time, period);
  return scale(wavesAt(point(x, y, z)), 1 / wavelength);
}


@inline function wrap(value: f64, period: f64): f32 {
  return <f32>(value - period * nearest(value / period));
}

/** Close to sin(2π turns), from two parabolas. */
@inline export function swell(turns: v128): v128 {
  const x = sub(turns, f32x4.nearest(turns));
  return mul(x, sub(splat(8), scale(f32x4.abs(x), 16)));
}

/** Unit normals of the particles where the step began, and of the animated pose. */
export function findNormals(cloth: Cloth, ofCloth: bool, ofTargets: bool): void {
  for (let i = 0; i < cloth.count; i++) cloth.particle(i).normal = cloth.particle(i).targetNormal = zero();
  for (let k = 0, count = cloth.size(layout.LIST_FACES); k < count; k++) {
    const face = cloth.face(k),
      a = cloth.particle(face.a),
      b = cloth.particle(face.b),
      c = cloth.particle(face.c);
    if (ofCloth) {
      const normal = cross(sub(b.start, a.start), sub(c.start, a.start));
      a.normal = add(a.normal, normal);
      b.normal = add(b.normal, normal);
      c.normal = add(c.normal, normal);
    }
    if (!ofTargets) continue;
    const normal = cross(sub(b.target, a.target), sub(c.target, a.target));
    a.targetNormal = add(a.targetNormal, normal);
    b.targetNormal = add(b.targetNormal, normal);
    c.targetNormal = add(c.targetNormal, normal);
  }
  for (let i = 0; i < cloth.freeCount; i++) {
    const particle = cloth.particle(i);
    particle.normal = normalize(particle.normal);
    if (ofTargets)
      particle.targetNormal = scale(normalize(particle.targetNormal), cloth.setting(layout.SETTING_FACING));
  }
}

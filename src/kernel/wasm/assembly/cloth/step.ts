import * as layout from "../../clothLayout";
import { findContacts, roundLength } from "../contact/detect";
import { solveContacts } from "../contact/solve";
import { setFloat } from "../memory";
import { findSelfContacts } from "../self/find";
import { solveSelfContacts } from "../self/solve";
import {
  add,
  anyGreater,
  dot,
  least,
  lower,
  most,
  mul,
  scale,
  splat,
  sub,
  upper,
  xOf,
  yOf,
  zero,
  zOf,
} from "../vector";
import { addAnimDrive, followAnimatedLengths, leadWithAnimation } from "./animDrive";
import { bend } from "./bending";
import { constants, setConstants } from "./constants";
import { findNormals, foresee, sumForces } from "./forces";
import { moveOrigin } from "./frame";
import { solveTethers, solveMembrane, tuneCoarseStretch } from "./membrane";
import { movePins, solveBackstops, solveMaxDistances } from "./pose";
import { Cloth, particleAt } from "./state";
import { bendByStencil, stencilHold } from "./stencil";
import { keepWarm } from "./warmStart";

/** Forces are held for at most this long. The air's follow the velocity, so they cannot wait as long. */
const LONGEST_HOLD: f32 = 1.0 / 60;
const LONGEST_HOLD_IN_AIR: f32 = 1.0 / 120;
/** Bending is renewed up to this often in a round of forces. Damping that was held any longer would feed the ripples that bending leaves. */
const MOST_BENDS = 4;
/** A round of forces is cut short if the substep grows by more than this factor, for it would last too long. */
const MOST_GROWTH: f32 = 1.2;
/** Bases are used once a substep's fall under gravity is less than 20 roundings of the largest coordinate. In s²/m. */
const FINE_BELOW: f32 = (20 * 6e-8) / 9.81;
/**
 * They are also used once nothing moves by more than this share of that coordinate in a substep, 1,000 roundings. Without
 * them, rounding alone keeps hanging cloth shivering at 100 to 200, and it never comes to rest.
 */
const CALM_BELOW: f32 = 1000 * 6e-8;
/** The origin follows the cloth's centre in steps of this many metres. */
const ORIGIN_STEP: f32 = 0.5;

/**
 * Runs `substeps` of CALL_SECONDS. Targets and colliders start at CALL_PROGRESS of the way from their last pose to the
 * next, and go on at CALL_PROGRESS_RATE per second. Leaves in CALL_FARTHEST the farthest that a particle went; NaN if any is not finite.
 */
export function clothStep(cloth: Cloth, substeps: i32): void {
  if (cloth.setting(layout.CALL_SECONDS) > MOST_GROWTH * cloth.h) cloth.forcesLeft = 0;
  const h = (cloth.h = cloth.setting(layout.CALL_SECONDS)),
    start = (cloth.progress = cloth.setting(layout.CALL_PROGRESS));
  const rate = (cloth.progressRate = cloth.setting(layout.CALL_PROGRESS_RATE));
  const inAir = cloth.setting(layout.SETTING_DRAG) > 0,
    hasBackstops = cloth.setting(layout.SETTING_HAS_BACKSTOPS) != 0;
  const meetsItself = cloth.setting(layout.SETTING_SELF_DISTANCE) > 0;
  const bendInterval = cloth.setting(layout.SETTING_BEND_INTERVAL),
    isFlat = cloth.size(layout.LIST_HINGES) == 0;
  const bendsAsForce = isFlat || bendInterval > 0.5 * h;
  // Rounds of forces run on from call to call, all of one length. Rounds cut to fit a frame make stiff cloth resonate with it.
  const longest = substepsIn(inAir ? LONGEST_HOLD_IN_AIR : LONGEST_HOLD, h);
  const bendHeld = min(longest, isFlat ? stencilHold(cloth) : bendsAsForce ? substepsIn(bendInterval, h) : longest);
  const held = bendHeld * min(longest / bendHeld, MOST_BENDS);
  setConstants(h, cloth.setting(layout.SETTING_FRICTION), cloth.vectorSetting(layout.SETTING_GRAVITY));
  begin(cloth);
  tuneCoarseStretch(cloth);
  const isDriven = cloth.setting(layout.SETTING_HAS_ANIM_DRIVE) != 0;
  if (isDriven) {
    leadWithAnimation(cloth);
    followAnimatedLengths(cloth, start + 0.5 * <f32>substeps * h * rate);
  }
  if (inAir || hasBackstops || isDriven) findNormals(cloth, inAir, hasBackstops || isDriven);
  // Forces and contact planes each serve a round of a few substeps.
  for (let done = 0, contactsEnd = 0, selfEnd = meetsItself ? 0 : -1; done < substeps;) {
    const bends = cloth.forcesLeft % bendHeld == 0,
      pauses = bends || done == contactsEnd || done == selfEnd;
    if (pauses && done > 0) integrate(cloth, true, false);
    if (done == contactsEnd) {
      const round = share(substeps - done, h, roundLength(cloth, done == 0 ? <f32>substeps * h : 0));
      findContacts(cloth, <f32>round * h);
      contactsEnd += round;
    }
    if (done == selfEnd) {
      const round = share(substeps - done, h, cloth.selfRound);
      findSelfContacts(cloth, <f32>round * h);
      // What it has found may move faster than what it found before.
      selfEnd += min(round, share(substeps - done, h, cloth.selfRound));
    }
    if (cloth.forcesLeft == 0) {
      sumForces(cloth, <f32>held * h);
      if (isDriven) addAnimDrive(cloth, <f32>held * h);
      cloth.forcesLeft = held;
    }
    if (bends) {
      foresee(cloth, <f32>bendHeld * h);
      if (isFlat) bendByStencil(cloth, <f32>bendHeld * h);
      else if (bendsAsForce) bend(cloth, <f32>bendHeld * h, false);
    }
    cloth.forcesLeft--;
    if (pauses) integrate(cloth, false, true);
    else integrate(cloth, true, true);
    cloth.progress = start + <f32>++done * h * rate;
    cloth.time += h;
    movePins(cloth);
    solveTethers(cloth);
    if (!bendsAsForce) solveHinges(cloth);
    solveMembrane(cloth);
    keepWarm(cloth);
    if (hasBackstops) solveBackstops(cloth);
    if (meetsItself) solveSelfContacts(cloth);
    solveContacts(cloth);
    // Last, so that the limit holds whatever else happens.
    if (cloth.setting(layout.SETTING_HAS_MAX_DISTANCES)) solveMaxDistances(cloth);
  }
  integrate(cloth, true, false);
  end(cloth);
  cloth.isCalm = cloth.setting(layout.CALL_FARTHEST) < CALM_BELOW * cloth.extent * <f32>substeps;
}


@inline function substepsIn(duration: f32, h: f32): i32 {
  return max(1, <i32>least(duration / h + 0.4, 1e6));
}

/** The substeps in the first of several even rounds that last about `longest`. */
@inline function share(substeps: i32, h: f32, longest: f32): i32 {
  const rounds = ceil((<f32>substeps * h) / longest - 0.2);
  return rounds > 1 ? max(1, <i32>nearest(<f32>substeps / rounds)) : substeps;
}

/** Turns the last substep's corrections into velocity, predicts the next, or both. */
@inline function integrate(cloth: Cloth, finishes: bool, predicts: bool): void {
  const h = constants().h,
    perH = constants().perH,
    particles = cloth.particles;
  for (let first = 0, count = cloth.freeCount; first < count; first += layout.PARTICLES_PER_BLOCK) {
    let at = changetype<usize>(particleAt(particles, first));
    for (const end = at + 16 * min(count - first, layout.PARTICLES_PER_BLOCK); at < end; at += 16) {
      const particle = particleAt(at, 0),
        offset = particle.offset;
      let velocity = particle.velocity;
      if (finishes) velocity = add(velocity, mul(sub(offset, particle.predicted), perH));
      if (predicts) velocity = add(velocity, mul(add(particle.acceleration, particle.warm), h));
      particle.velocity = velocity;
      if (predicts) particle.offset = particle.predicted = add(offset, mul(velocity, h));
    }
  }
}

function solveHinges(cloth: Cloth): void {
  const particles = cloth.particles;
  for (let i = 0, count = cloth.count; i < count; i++) {
    const particle = particleAt(particles, i);
    particle.foreseen = particle.position;
  }
  bend(cloth, cloth.h, true);
  for (let i = 0, count = cloth.freeCount; i < count; i++) {
    const particle = particleAt(particles, i);
    particle.offset = add(particle.offset, sub(particle.foreseen, particle.position));
  }
}

/** Moves each position into its base, keeping what the sum rounds off; or into its offset, if bases are not needed. */
function begin(cloth: Cloth): void {
  const isFine = (cloth.isFine = cloth.isCalm || cloth.h * cloth.h < FINE_BELOW * cloth.extent);
  const particles = cloth.particles;
  for (let i = 0, count = cloth.count; i < count; i++) {
    const particle = particleAt(particles, i),
      position = (particle.start = particle.position);
    particle.offset = isFine ? sub(particle.offset, sub(position, particle.base)) : position;
    particle.base = isFine ? position : zero();
  }
}

function end(cloth: Cloth): void {
  let farthest: f32 = 0,
    check = zero(),
    min = splat(Infinity),
    max = splat(-Infinity);
  for (let i = 0, count = cloth.count, particles = cloth.particles; i < count; i++) {
    const particle = particleAt(particles, i),
      position = particle.position,
      moved = sub(position, particle.start);
    farthest = most(farthest, dot(moved, moved));
    check = add(check, position);
    min = lower(min, position);
    max = upper(max, position);
  }
  setFloat(cloth.settings, layout.CALL_FARTHEST, isFinite(dot(check, check)) ? sqrt(farthest) : NaN);
  if (!isFinite(dot(check, check)) || cloth.count == 0) return;
  const centre = scale(add(min, max), 0.5),
    reach = upper(max, f32x4.neg(min));
  cloth.extent = most(xOf(reach), most(yOf(reach), zOf(reach)));
  if (anyGreater(f32x4.abs(centre), splat(ORIGIN_STEP)))
    moveOrigin(cloth, scale(f32x4.nearest(scale(centre, 1 / ORIGIN_STEP)), ORIGIN_STEP));
}

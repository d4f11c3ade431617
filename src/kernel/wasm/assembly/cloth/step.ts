import * as layout from "../../clothLayout";
import { findContacts, roundLength } from "../contact/detect";
import { solveContacts } from "../contact/solve";
import { intAt } from "../memory";
import { findSelfContacts } from "../self/find";
import { solveSelfContacts } from "../self/solve";
import { add, addScaled, dot, most, sub, zero } from "../vector";
import { solveHinges } from "./bending";
import { findNormals, sumForces } from "./forces";
import { solveAttachments, solveLinks, solveShears } from "./membrane";
import { movePins, solveBackstops, solveTethers } from "./pose";
import { Cloth } from "./state";

/**
 * Runs `substeps` of `h` seconds. Targets and colliders start at `progress` of the way from their last pose to the
 * next, and go on at `progressRate` per second. Returns the farthest that a particle went; NaN if any is not finite.
 */
export function clothStep(cloth: Cloth, substeps: i32, h: f32, progress: f32, progressRate: f32): f32 {
  cloth.h = h;
  cloth.progressRate = progressRate;
  if (cloth.setting(layout.SETTING_DRAG) > 0) findNormals(cloth, false);
  if (cloth.setting(layout.SETTING_HAS_BACKSTOPS)) findNormals(cloth, true);
  // A round is a few substeps that share their forces and contact planes.
  for (let done = 0; done < substeps; ) {
    cloth.progress = progress + <f32>done * h * progressRate;
    const left = substeps - done;
    const rounds = <i32>ceil((<f32>left * h) / roundLength(cloth) - 0.2);
    const round = rounds > 1 ? max(1, <i32>nearest(<f32>left / <f32>rounds)) : left;
    sumForces(cloth, <f32>round * h);
    findContacts(cloth, <f32>round * h);
    if (cloth.setting(layout.SETTING_SELF_DISTANCE) > 0) findSelfContacts(cloth, <f32>round * h);
    for (const end = done + round; done < end; ) {
      cloth.progress = progress + <f32>++done * h * progressRate;
      substep(cloth);
    }
    cloth.time += <f32>round * h;
  }
  return rebase(cloth);
}

function substep(cloth: Cloth): void {
  predict(cloth);
  movePins(cloth);
  solveAttachments(cloth);
  if (<f32>(++cloth.substepsSinceBending + 1) * cloth.h > cloth.setting(layout.SETTING_BEND_INTERVAL)) {
    solveHinges(cloth, cloth.substepsSinceBending);
    cloth.substepsSinceBending = 0;
  }
  solveShears(cloth);
  solveLinks(cloth);
  if (cloth.setting(layout.SETTING_HAS_BACKSTOPS)) solveBackstops(cloth);
  if (cloth.setting(layout.SETTING_SELF_DISTANCE) > 0) solveSelfContacts(cloth);
  solveContacts(cloth);
  // Last, so that the limit holds whatever else happens.
  if (cloth.setting(layout.SETTING_HAS_TETHERS)) solveTethers(cloth);
  updateVelocities(cloth);
}

function predict(cloth: Cloth): void {
  const free = cloth.list(layout.LIST_FREE), h = cloth.h;
  for (let k = 0, count = cloth.size(layout.LIST_FREE); k < count; k++) {
    const particle = cloth.particle(intAt(free, k));
    const velocity = addScaled(particle.velocity, particle.acceleration, h);
    particle.velocity = velocity;
    particle.offset = particle.predicted = addScaled(particle.offset, velocity, h);
  }
}

function updateVelocities(cloth: Cloth): void {
  const free = cloth.list(layout.LIST_FREE), perH: f32 = 1 / cloth.h;
  for (let k = 0, count = cloth.size(layout.LIST_FREE); k < count; k++) {
    const particle = cloth.particle(intAt(free, k));
    particle.velocity = addScaled(particle.velocity, sub(particle.offset, particle.predicted), perH);
  }
}

/** Moves each offset into its base, keeping what the sum rounds off. */
function rebase(cloth: Cloth): f32 {
  let farthest: f32 = 0, check = zero();
  for (let i = 0; i < cloth.count; i++) {
    const particle = cloth.particle(i), position = particle.position;
    farthest = most(farthest, dot(particle.offset, particle.offset));
    particle.offset = particle.predicted = sub(particle.offset, sub(position, particle.base));
    particle.base = position;
    check = add(check, particle.offset);
  }
  return isFinite(dot(check, check)) ? sqrt(farthest) : NaN;
}

// The bending of cloth that is flat at rest. kernel/cloth/stencil.ts has the model, and clothLayout.ts the rows.
import * as layout from "../../clothLayout";
import { add, least, mul, splat, sub, zero } from "../vector";
import { ACCELERATION, Cloth, FORESEEN, PREDICTED } from "./state";

/**
 * A force that is held for a time T is stable while x = (ω T)² is under a bound s. Taken instead at the place that it would
 * itself lead to, it acts as x (1 - x / 4s), which never passes s, and is right for all but the finest ripples. Hochbruck
 * and Sturm 2018, "On leap-frog-Chebyshev schemes". That second pass serves until x is this many times s.
 */
const STIFFEST_IN_TWO: f32 = 3.4;

/** The substeps for which the forces can be held: by one pass, or by two where that is hardly any. */
@inline export function stencilHold(cloth: Cloth): i32 {
  const substeps = least(cloth.setting(layout.SETTING_BEND_INTERVAL) / cloth.h, 1e6);
  return max(1, <i32>(substeps < 2 ? substeps * sqrt(STIFFEST_IN_TWO) : substeps));
}

/** Adds the acceleration at the foreseen places, to be held for `duration`. It uses `predicted` as room to work in. */
export function bendByStencil(cloth: Cloth, duration: f32): void {
  const ratio = duration / cloth.setting(layout.SETTING_BEND_INTERVAL), strain = ratio * ratio;
  if (strain <= 1) return spread(cloth, FORESEEN, ACCELERATION, ACCELERATION, 1);
  // Past what two passes bear, it is as stiff as it can be.
  const share = least(1, STIFFEST_IN_TWO / strain);
  for (let i = cloth.freeCount; i < cloth.count; i++) cloth.particle(i).predicted = cloth.particle(i).foreseen;
  spread(cloth, FORESEEN, FORESEEN, PREDICTED, (share * duration * duration) / (4 * <f32>layout.STENCIL_STABLE));
  spread(cloth, PREDICTED, ACCELERATION, ACCELERATION, share);
}

/** For each free particle, in the given fields: to = onto + factor × Σ weight × (neighbour's from - from). */
function spread(cloth: Cloth, from: usize, onto: usize, to: usize, factor: f32): void {
  for (let at = cloth.list(layout.LIST_STENCIL), end = at + 4 * cloth.size(layout.LIST_STENCIL); at < end; ) {
    const particle = load<usize>(at), rowEnd = load<usize>(at, 4), own = v128.load(particle + from);
    let sum = zero();
    at += 4 * layout.STENCIL_HEAD;
    do {
      sum = add(sum, add(add(pull(at, from, own), pull(at + 4, from, own)), add(pull(at + 8, from, own), pull(at + 12, from, own))));
    } while ((at += 4 * layout.STENCIL_GROUP) < rowEnd);
    v128.store(particle + to, add(v128.load(particle + onto), mul(sum, splat(factor))));
  }
}

@inline function pull(entry: usize, from: usize, own: v128): v128 {
  return mul(sub(v128.load(load<usize>(entry) + from), own), v128.load32_splat(entry, 16));
}

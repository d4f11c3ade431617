// The bending of cloth that is flat at rest. kernel/cloth/stencil.ts has the model, and clothLayout.ts the rows.
import * as layout from "../../clothLayout";
import { add, least, most, mul, splat, sub, zero } from "../vector";
import { ACCELERATION, Cloth, FORESEEN, Particle, particleAt, PREDICTED } from "./state";

/**
 * A force that is held for a time T is stable while x = (ω T)² is under a bound s. Taken instead at the place that it would
 * itself lead to, it acts as x (1 - x / 4s), which never passes s, and is right for all but the finest ripples. Hochbruck
 * and Sturm 2018, "On leap-frog-Chebyshev schemes". That second pass serves until x is this many times s.
 */
const STIFFEST_IN_TWO: f32 = 3.4;
/** Held over many substeps, a force keeps to this share of its bound. Nearer, cloth that lies on a collider shivers. */
const LONG_HOLD: f32 = 0.75;

/** The substeps for which the forces can be held: by one pass, or by two where that is hardly any. */
@inline export function stencilHold(cloth: Cloth): i32 {
  const substeps = least(cloth.setting(layout.SETTING_BEND_INTERVAL) / cloth.h, 1e6);
  return max(1, <i32>(substeps < 2 ? substeps * sqrt(STIFFEST_IN_TWO) : most(2, LONG_HOLD * substeps)));
}

/** Adds the acceleration at the foreseen places, to be held for `duration`. It uses `predicted` as room to work in. */
export function bendByStencil(cloth: Cloth, duration: f32): void {
  const ratio = duration / cloth.setting(layout.SETTING_BEND_INTERVAL),
    strain = ratio * ratio;
  // Past what two passes bear, it is as stiff as it can be.
  const share = least(1, STIFFEST_IN_TWO / strain),
    particles = cloth.particles;
  if (strain > 1) {
    spread(cloth, FORESEEN, PREDICTED, (share * duration * duration) / (4 * <f32>layout.STENCIL_STABLE));
    for (let i = 0, count = cloth.freeCount; i < count; i++)
      particleAt(particles, i).foreseen = particleAt(particles, i).predicted;
  }
  spread(cloth, ACCELERATION, ACCELERATION, share);
}

/** For each free particle, in the given fields: to = onto + factor × Σ weight × (neighbour's foreseen - foreseen). */
function spread(cloth: Cloth, onto: usize, to: usize, factor: f32): void {
  for (let at = cloth.list(layout.LIST_STENCIL), end = at + 4 * cloth.size(layout.LIST_STENCIL); at < end;) {
    const particle = load<usize>(at),
      rowEnd = load<usize>(at, 4),
      own = changetype<Particle>(particle).foreseen;
    let sum = zero();
    at += 4 * layout.STENCIL_HEAD;
    do {
      sum = add(
        sum,
        add(
          add(
            pull(load<Particle>(at), own, v128.load32_splat(at, 16)),
            pull(load<Particle>(at, 4), own, v128.load32_splat(at, 20)),
          ),
          add(
            pull(load<Particle>(at, 8), own, v128.load32_splat(at, 24)),
            pull(load<Particle>(at, 12), own, v128.load32_splat(at, 28)),
          ),
        ),
      );
    } while ((at += 4 * layout.STENCIL_GROUP) < rowEnd);
    v128.store(particle + to, add(v128.load(particle + onto), mul(sum, splat(factor))));
  }
}


@inline function pull(neighbour: Particle, own: v128, weight: v128): v128 {
  return mul(sub(neighbour.foreseen, own), weight);
}

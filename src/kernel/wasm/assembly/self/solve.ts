import * as layout from "../../clothLayout";
import { Cloth } from "../cloth/state";
import { response, share, travelOf } from "../contact/solve";
import { item } from "../memory";
import { dot, least, scale, wOf, xOf, yOf, zOf } from "../vector";
import { Pair, Pairs, weigh } from "./pairs";

/** Seconds in which a depth found at the start of a round is eased out. */
const RECOVERY_TIME: f32 = 0.004;

export function solveSelfContacts(cloth: Cloth): void {
  const pairs = changetype<Pairs>(cloth.pairs),
    h = cloth.h,
    friction = cloth.setting(layout.SETTING_FRICTION);
  const easing = least(1, h / RECOVERY_TIME);
  for (let i = 0; i < pairs.count; i++) {
    const pair = item<Pair>(pairs.now, i),
      a = pair.a,
      b = pair.b,
      c = pair.c,
      d = pair.d,
      weights = pair.weights;
    const ease = pair.recovery * easing;
    pair.recovery -= ease;
    pair.level += ease;
    const depth = pair.level - dot(pair.normal, weigh(weights, a.offset, b.offset, c.offset, d.offset));
    if (depth <= 0) continue;
    const eased = least(depth, ease),
      travel = weigh(weights, travelOf(a, h), travelOf(b, h), travelOf(c, h), travelOf(d, h));
    const push = scale(response(pair.normal, depth, friction * (depth - eased), travel), pair.mass);
    const gentle = scale(pair.normal, eased * pair.mass);
    share(a, xOf(weights), push, gentle);
    share(b, yOf(weights), push, gentle);
    share(c, zOf(weights), push, gentle);
    share(d, wOf(weights), push, gentle);
  }
}

import { Gate } from "./gate.js";
import { measure } from "./measure.js";
import { FRAMES } from "./world.js";

function faultsOf(scene, contender, effort) {
  const cloth = contender.create(scene, effort);
  const gate = new Gate(scene);
  for (let frame = 0; frame < FRAMES && !gate.lost; frame++) gate.watch(cloth.frame());
  cloth.dispose();
  return gate.faults;
}

/**
 * The lowest setting of the contender's dial that passes; else the highest, with its faults.
 * It climbs in small steps, because runs that fail end early, then bisects the last step.
 */
function tune(scene, contender, variant) {
  const { name, highest } = contender.dial;
  const attempt = (dial) => {
    const effort = { ...variant, [name]: dial };
    return { contender, dial, effort, faults: faultsOf(scene, contender, effort) };
  };
  let low = 0;
  let high = attempt(1);
  while (high.faults.length > 0) {
    if (high.dial === highest) return high;
    low = high.dial;
    high = attempt(Math.min(highest, Math.ceil(1.25 * low)));
  }
  while (high.dial - low > 1) {
    const middle = attempt((low + high.dial) >> 1);
    if (middle.faults.length === 0) high = middle;
    else low = middle.dial;
  }
  return high;
}

/** The cheapest effort that passes the gate, as { effort }; if there is none, { effort: null, faults }. */
export function search(scene, contender) {
  const tuned = contender.variants.map((variant) => tune(scene, contender, variant));
  const passing = tuned.filter(({ faults }) => faults.length === 0);
  if (passing.length === 0) return { effort: null, faults: tuned[0].faults };
  const finalists = passing.length > 1 ? measure(scene, passing, { most: 2 }).sort((a, b) => a.ms - b.ms) : passing;
  return { effort: finalists[0].effort };
}

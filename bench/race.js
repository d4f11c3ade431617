// ClothSim beside Jolt's SIMD build and Ammo. Quality is equal, not iteration counts: each runs at its cheapest effort that
// passes race/gate.js. Ours is searched for on every run; the peers' are stored in race/scenes.js.
import { loadAmmo } from "./race/ammo.js";
import { loadJolt } from "./race/jolt.js";
import { measure } from "./race/measure.js";
import { product } from "./race/product.js";
import { scenes } from "./race/scenes.js";
import { search } from "./race/search.js";

const BUDGET = { most: 5, seconds: 15 };

const describeEffort = (effort) =>
  Object.entries(effort)
    .map((pair) => pair.join(" "))
    .join(", ");

async function race(name, ours, peers, context) {
  const { build, efforts, playOnce = [] } = scenes[name];
  const scene = build();
  const { effort, faults } = search(scene, ours);
  if (!effort) return { faults };
  const entries = peers.map((contender) => ({
    contender,
    effort: context.search ? search(scene, contender).effort : efforts[contender.name],
    once: playOnce.includes(contender.name),
  }));
  // A peer that no effort gets through the gate sits the scene out.
  const results = measure(scene, [{ contender: ours, effort }, ...entries.filter((entry) => entry.effort)], BUDGET);
  const [fastest] = results.slice(1).sort((a, b) => a.ms - b.ms);
  return {
    ours: results[0].ms,
    peer: fastest.ms,
    against: fastest.name,
    faults: results.flatMap((result) => result.faults.map((fault) => `${result.name}: ${fault}`)),
    note: results
      .map((result) => `${result.name} ${result.ms.toFixed(2)} ms at ${describeEffort(result.effort)}`)
      .join("; "),
  };
}

export const rows = [
  ...Object.entries(scenes).map(([name, { title }]) => ({
    name,
    title,
    atLeast: 6,
    aim: 8,
    run: async (context) => race(name, product(), [await loadJolt(), await loadAmmo(context)], context),
  })),
  {
    name: "self-collision-64",
    title: "64² cloth on a sphere with self-collision, the peer with none",
    atLeast: 2,
    run: async (context) => race("drape-sphere-64", product({ selfCollision: true }), [await loadJolt()], context),
  },
];

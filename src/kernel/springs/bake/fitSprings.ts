// Tunes the chains by playing the recording through the spring solver, and searching for the numbers that follow it best.
import type { Work } from "../../work.js";
import { subtract } from "../../mesh/vec3.js";
import {
  emptyPoseOf,
  type JointSettings,
  MATRIX,
  type ShapeModel,
  type SpringModel,
  TICKS_PER_SECOND,
} from "../springModel.js";
import { SpringSolver } from "../springSolver.js";
import { blendAt, type BakedChain, type RecordedTick, type RestCloth } from "./bakeData.js";

const { abs, max, min, PI, sqrt } = Math;

/** A garment is sheltered, and mostly damped by its own folds. Clips that stay on the spot could not tell. */
export const BAKED_AIR_DRAG = 0.15;
/** Each number is tried at these multiples and their inverses, in turn. */
const STEPS = [2.5, 1.6, 1.25];
/** The least error would come from hardly swinging at all, since no spring knows the phase of each fold. So the size of the swing counts too. */
const SWING_WEIGHT = 0.5;

/** Stiffness and gravity are in VRM's units. */
export interface Tuning {
  rootStiffness: number;
  tipStiffness: number;
  drag: number;
  gravity: number;
  lead: number;
}

/** More would be a closer fit only by being dead. */
const MOST: Partial<Tuning> = { drag: 0.5, lead: 0.8 };

export interface SpringRig {
  chains: BakedChain[];
  shapes: ShapeModel[];
  /** For each chain, the shapes that it meets, and each bone's radius and limit. */
  shapesMet: number[][];
  radii: number[][];
  limits: number[][];
}

function modelOf({ driverCount, influences }: RestCloth, { chains, shapes, shapesMet }: SpringRig): SpringModel {
  const parents = chains.flatMap(({ knots, driver, firstBone }) =>
    knots.slice(1).map((_, i) => (i > 0 ? firstBone + i - 1 : driver)),
  );
  return {
    parents: Int32Array.from([...Array<number>(driverCount).fill(-1), ...parents]),
    driverCount,
    root: chains[0].driver,
    chains: chains.map(({ knots, driver, firstBone }, chain) => ({
      joints: knots.slice(1).map((_, i) => ({ node: firstBone + i, hasChild: false })),
      follows: knots.map((knot) => blendAt(influences, knot).map(([node, weight]) => ({ node, weight }))),
      anchor: driver,
      center: -1,
      shapes: shapesMet[chain],
      keepsRestPose: true,
      droop: 0,
      lead: 0,
    })),
    shapes,
    neighbours: chains.flatMap(({ neighbours }, chain) =>
      neighbours.filter((other) => other > chain).map((other): [number, number] => [chain, other]),
    ),
    followsScale: true,
  };
}

/** `error` is the root mean square distance of the bones' tails from the cloth. */
export function* fitSprings(
  cloth: RestCloth,
  rig: SpringRig,
  ticks: RecordedTick[],
  boneLength: number,
): Work<Tuning & { error: number }> {
  const model = modelOf(cloth, rig);
  const rest = emptyPoseOf(model);
  for (let at = 0; at < rest.drivers.length; at += MATRIX)
    rest.drivers[at] = rest.drivers[at + 4] = rest.drivers[at + 8] = 1;
  rest.locals.set(
    rig.chains.flatMap(({ places }) =>
      places
        .slice(0, -1)
        .flatMap((place, i) => [0, 0, 0, 1, ...(i > 0 ? subtract(place, places[i - 1]) : place), 1, 1, 1]),
    ),
  );
  rest.tails.set(rig.chains.flatMap(({ places }) => places.slice(1).flatMap((place, i) => subtract(place, places[i]))));
  const solver = new SpringSolver(model, rest);
  solver.dt = 1 / TICKS_PER_SECOND;

  function* play(
    { rootStiffness, tipStiffness, drag, gravity, lead }: Tuning,
    progress: number,
  ): Work<{ error: number; cost: number }> {
    const settings = rig.radii.flatMap((radii, chain) =>
      radii.map((radius, i): JointSettings => {
        const stiffness = rootStiffness + ((tipStiffness - rootStiffness) * i) / (radii.length - 1 || 1);
        return { stiffness, drag, radius, gravity, gravityDirection: [0, -1, 0], limit: rig.limits[chain][i] };
      }),
    );
    for (const chain of model.chains) chain.lead = lead;
    solver.configure(
      settings,
      rig.chains.map(() => BAKED_AIR_DRAG),
    );
    let [missed, swung, wanted] = [0, 0, 0];
    for (const [i, { drivers, tails, isCut }] of ticks.entries()) {
      const pose = solver.history.next();
      pose.drivers.set(drivers);
      pose.locals.set(rest.locals);
      pose.tails.set(rest.tails);
      if (isCut) solver.reset();
      solver.advance();
      for (let at = 0; at < tails.length; at++) {
        missed += (solver.shown[at] - tails[at]) ** 2;
        swung += (solver.shown[at] - solver.guides.points[at]) ** 2;
        wanted += (tails[at] - solver.guides.points[at]) ** 2;
      }
      if (i % 16 === 0) yield progress;
    }
    const [error, swing, goal] = [missed, swung, wanted].map((sum) => sqrt(sum / (ticks.length * settings.length)));
    return { error, cost: error + SWING_WEIGHT * abs(swing - goal) };
  }

  // A bone that swings at 2 Hz has the stiffness (4π)² length / 60.
  const usual = ((4 * PI) ** 2 * boneLength) / TICKS_PER_SECOND;
  let tuning: Tuning = { rootStiffness: 3 * usual, tipStiffness: usual, drag: 0.2, gravity: 0.16, lead: 0.4 };
  // Limper chains would match the size of the swing by flapping.
  const least = { ...tuning, gravity: 0 };
  let best = yield* play(tuning, 0);
  const names = Object.keys(tuning) as (keyof Tuning)[];
  for (const [round, step] of STEPS.entries()) {
    for (const [i, name] of names.entries()) {
      for (const factor of [step, 1 / step]) {
        const tried = { ...tuning, [name]: max(least[name], min(tuning[name] * factor, MOST[name] ?? Infinity)) };
        if (tried[name] === tuning[name]) continue;
        const result = yield* play(tried, (round + i / names.length) / STEPS.length);
        if (!(result.cost < best.cost)) continue;
        [tuning, best] = [tried, result];
        break;
      }
    }
  }
  return { ...tuning, error: best.error };
}

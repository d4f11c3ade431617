// The stages of a bake to bones that need no scene: laying out the chains, and fitting them to the recording.
import {
  BAKED_AIR_DRAG,
  type Blend,
  blendAt,
  decompose,
  distance,
  DrapeError,
  findPanels,
  firstWeights,
  fitSprings,
  type LaidChain,
  layOutChains,
  type SpringRig,
  stageOfWork,
  type Tuning,
  type Work,
} from "../../kernel/core.js";
import { moved } from "../avatar/anatomy.js";
import type { Cloth } from "../cloth/cloth.js";
import type { SpringBoneOptions } from "../springs/springOptions.js";
import type { NewBones, Rigged } from "./addBones.js";
import type { GarmentBones } from "./garmentBones.js";
import type { Recording } from "./rehearsal.js";

/** Cloth between bones cuts the corner where they bend, by about this share of their length. They keep that much farther off. */
const CORNER = 0.2;

interface Fitted extends Rigged {
  rig: SpringRig;
  tuning: Tuning & { error: number };
  error: number;
}

interface Layout {
  chains: LaidChain[];
  first: (Blend | undefined)[];
}

export function* layOut({ rest }: GarmentBones, budget: number, name: string, subject: string): Work<Layout> {
  const panels = findPanels(rest);
  if (panels.panels.length === 0) {
    const fault = `no free cloth on "${name}" hangs from a pin, so a chain has nowhere to start`;
    throw new DrapeError("INVALID_MESH", `${subject}: ${fault}. Give it pins, and leave the rest free.`);
  }
  yield 0.2;
  const chains = layOutChains(rest, panels, budget);
  yield 0.7;
  return { chains, first: firstWeights(rest, panels, chains) };
}

export function* fit(
  { garment, simulation }: Cloth,
  bones: GarmentBones,
  { chains, first }: Layout,
  recording: Recording,
): Work<Fitted> {
  const { rest, drivers, wearer, shapes } = bones;
  const lengths = chains.flatMap(({ places }) => places.slice(1).map((place, i) => distance(place, places[i])));
  const boneLength = lengths.reduce((sum, length) => sum + length) / lengths.length;
  const width = garment.surface.sources.some(({ maxInfluences }) => maxInfluences > 4) ? 8 : 4;
  const sizes = { boneCount: lengths.length, width, boneLength };
  const { blends, error } = yield* stageOfWork(decompose(rest, first, recording.shapes, sizes), 0, 0.3);

  const radius = simulation.model.settings.thickness + CORNER * boneLength;
  const rig: SpringRig = {
    chains,
    shapes,
    shapesMet: chains.map(({ driver }) => {
      const parts: string[] = wearer?.partsMetFrom(wearer.numberOver(drivers[driver].joint)) ?? [];
      return [...shapes.keys()].filter((shape) => parts.includes(shapes[shape].part));
    }),
    radii: chains.map(({ knots }) => knots.slice(1).map(() => radius)),
    limits: chains.map(({ knots, places }) =>
      knots.slice(1).map(({ from, to, share }, i) => {
        const reach = (1 - share) * rest.maxDistance[from] + (share && share * rest.maxDistance[to]);
        return 2 * Math.asin(Math.min(1, reach / (2 * distance(places[i], places[i + 1]))));
      }),
    ),
  };
  const tuning = yield* stageOfWork(fitSprings(rest, rig, recording.ticks, boneLength), 0.3, 1);
  return { surface: garment.surface, rest, drivers, chains, blends, width, rig, tuning, error };
}

/** `size` takes lengths from bind space to the units of the node that the springs go on. */
export function springOptionsOf(
  { rig, tuning, drivers, rest }: Fitted,
  added: NewBones,
  size: number,
): SpringBoneOptions {
  const used = [...new Set(rig.shapesMet.flat())];
  return {
    followsScale: true,
    chains: rig.chains.map(({ knots, neighbours }, chain) => ({
      name: added.chains[chain].joints[0].name,
      ...added.chains[chain],
      stiffness: [size * tuning.rootStiffness, size * tuning.tipStiffness],
      drag: tuning.drag,
      gravity: size * tuning.gravity,
      lead: tuning.lead,
      limits: rig.limits[chain],
      airDrag: BAKED_AIR_DRAG,
      radius: rig.radii[chain].map((radius) => size * radius),
      shapes: rig.shapesMet[chain].map((shape) => used.indexOf(shape)),
      keepsRestPose: true,
      neighbours,
      follows: knots.map((knot) =>
        blendAt(rest.influences, knot).map(([driver, weight]) => ({ joint: drivers[driver].joint, weight })),
      ),
    })),
    shapes: used.map((shape) => {
      const { node, a, b, radius, radiusB, backstop } = rig.shapes[shape];
      const { joint, toOwn } = drivers[node];
      return {
        joint,
        offset: moved(a, toOwn),
        tail: moved(b, toOwn),
        radius: size * radius,
        radiusB: size * radiusB,
        backstop,
      };
    }),
  };
}

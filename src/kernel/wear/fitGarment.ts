// Fits one garment, in figure space: pose and proportion it, conform it to the body, and bind it.
import { distanceBetween } from "../mesh/measure.js";
import type { Influences } from "../mesh/skin.js";
import { distance, vec3At } from "../mesh/vec3.js";
import { stage, type Work } from "../work.js";
import { Binding } from "./binding.js";
import { BodySurface } from "./bodySurface.js";
import { chainsOf, coordinatesOf } from "./chains.js";
import { CLEARING, conform, type Fit, FITTING, RECLEARING, SPACINGS, TOUCHING_UP } from "./conform.js";
import { DeformationGraph } from "./deformationGraph.js";
import { type Ease, measureEase } from "./ease.js";
import { CREASED, Folds, TURNED } from "./folds.js";
import type { Body, Origin } from "./madeFor.js";
import { repose, withCollarAndCuffs } from "./repose.js";
import { completeSections, cutSections, withRoomForClothes } from "./sections.js";
import { smoothstep } from "./stick.js";
import { legShareAt, readTailoring, type Tailoring } from "./tailoring.js";
import { keepRigid } from "./trim.js";
import { type FittedGarment, type Wearer, WORN } from "./wearData.js";

const { abs, max, min } = Math;

/** Room for the skin to slide under the cloth as the joints bend. */
const CLEARANCE = 0.005;
/** On the body that it was made for, the artist has chosen the room. */
const OWN_CLEARANCE = 0.001;
/** There it moves no farther than this, unless more than this share of it must. */
const [TOUCH_UP, SPECKS] = [0.0025, 0.05];
/** Cloth is snug up to the first of these heights over the body, and loose from the second. */
const [SNUG, LOOSE] = [0.015, 0.045];
/** Cloth that has grown or shrunk by more than this factor is reported. */
const STRETCHED = 2.5;

export interface Dressing {
  body: Body;
  influences: Influences;
  morphs: Wearer["morphs"];
  hips: number;
  width: number;
  clearance: number | undefined;
}

export type Fitted = Pick<FittedGarment, "points" | "skin" | "morphs" | "problems"> & { turns: Float32Array };

export function* fitGarment(origin: Origin, dressing: Dressing): Work<Fitted> {
  const [{ garment }, { body }] = [origin, dressing];
  const { triangles, points: rest } = garment;
  const chains = origin.body?.chains ?? chainsOf(garment, true);
  const coordinates = coordinatesOf(garment, chains);
  yield 0.02;
  const tailoring = readTailoring(garment, coordinates);
  yield 0.06;
  const ease = measureEase(origin, chains, coordinates, tailoring);
  yield 0.08;
  const [skin, dressed] = [body.skin, body.outer].map((faces) => cutSections(faces, body.coordinates, body.chains));
  const sections = completeSections(withRoomForClothes(skin, dressed, ease.cuts, ease.sections), body.stick);
  const { points, turns } = yield* stage(
    repose(garment, tailoring, ease, { chains: withCollarAndCuffs(body.chains, chains, coordinates), sections }),
    0.1,
    0.15,
  );
  const folds = new Folds(rest, triangles, turns, tailoring);
  const surface = new BodySurface(body.points, body.outer, body.membership, body.radial);
  try {
    const isOwn = isAsMade(rest, surface, tailoring, ease);
    const isAsAuthored = isOwn && dressing.clearance === undefined && !body.layers.includes(WORN);
    if (isOwn) points.set(rest);
    else folds.unfold(points, 8, CREASED);
    const graphs: DeformationGraph[] = [];
    for (const spacing of SPACINGS) {
      graphs.push(new DeformationGraph(points, tailoring.limbs, tailoring.links, spacing));
      yield 0.15 + 0.02 * graphs.length;
    }
    const fit: Fit = {
      tailoring,
      graphs,
      clearance: dressing.clearance ?? (isAsAuthored ? OWN_CLEARANCE : CLEARANCE),
      gaps: ease.gaps,
      snugness: ease.gaps.map((gap, point) => {
        const hangs = tailoring.isSkirt[point] && legShareAt(2 * rest[3 * point + 1], garment.stick.legs[0][1][1]);
        return tailoring.isOuter[point] ? 0 : (1 - hangs) * (1 - smoothstep(SNUG, LOOSE, gap));
      }),
      layers: body.layers,
      unfold: (moved, creases) => folds.unfold(moved, 2, creases ? CREASED : TURNED),
    };
    const finish = (moved: Float32Array): void => {
      folds.unfold(moved, 30, TURNED);
      keepRigid(moved, rest, turns, tailoring.trim);
    };
    yield* stage(
      conform(points, surface, fit, !isOwn ? [...FITTING, ...CLEARING] : isAsAuthored ? TOUCHING_UP : CLEARING),
      0.25,
      0.6,
    );
    if (isAsAuthored) keepToAuthored(points, rest);
    finish(points);
    yield 0.62;
    const binding = new Binding(points, surface, fit);
    const weights = binding.skin(dressing.influences, dressing.width, dressing.hips);
    const morphs: Fitted["morphs"] = [];
    for (const [i, morph] of dressing.morphs.entries()) {
      const [from, to] = [i, i + 1].map((done) => 0.65 + (0.35 * done) / dressing.morphs.length);
      morphs.push(yield* stage(followMorph(points, surface, fit, binding, morph, finish), from, to));
    }
    const problems = {
      inside: binding.contacts.heights.map(
        (height, point) => (isAsAuthored ? 0 : tailoring.isCloth[point]) * max(0, -height - OWN_CLEARANCE),
      ),
      stretched: stretchesOf(rest, points, tailoring),
      folded: Float32Array.from(folds.find(points, TURNED)),
    };
    return { points, turns, skin: weights, morphs, problems };
  } finally {
    surface.dispose();
  }
}

/** A speck of skin is no reason to change an artist's shape. A garment that the body is all through keeps its moves. */
function keepToAuthored(points: Float32Array, rest: Float32Array): void {
  const moves = new Float32Array(rest.length / 3).map((_, point) =>
    distance(vec3At(points, point), vec3At(rest, point)),
  );
  if (moves.filter((move) => move > TOUCH_UP).length > SPECKS * moves.length) return;
  for (let i = 0; i < rest.length; i++)
    points[i] = rest[i] + (points[i] - rest[i]) * min(1, TOUCH_UP / moves[(i / 3) | 0]);
}

/** Whether the garment, as it stands, is as far from this body as it was from its own. */
function isAsMade(
  rest: Float32Array,
  surface: BodySurface,
  { regions }: Tailoring,
  { gaps, isMeasured }: Ease,
): boolean {
  if (!isMeasured.includes(1)) return false;
  const { heights } = surface.contactsOf(rest, regions, false);
  const changed = heights.filter((height, point) => isMeasured[point] && abs(height - gaps[point]) > OWN_CLEARANCE);
  return changed.length < 0.02 * heights.length;
}

/** The garment is cleared of the body at the far end of the morph's range too, since cloth does not stretch as skin does. */
function* followMorph(
  points: Float32Array,
  surface: BodySurface,
  fit: Fit,
  binding: Binding,
  { shifts, influence }: Wearer["morphs"][number],
  finish: (points: Float32Array) => void,
): Work<Float32Array | undefined> {
  if (!binding.contacts.corners.some((point) => shifts[3 * point] || shifts[3 * point + 1] || shifts[3 * point + 2]))
    return undefined;
  const own = binding.transfer(shifts, 3);
  yield 0.1;
  if (!own.some((shift) => abs(shift) > CLEARANCE)) return own;
  const way = (influence < 0.5 ? 1 : 0) - influence;
  const morphed = surface.reshaped(surface.points.map((value, i) => value + way * shifts[i]));
  try {
    const moved = points.map((value, i) => value + way * own[i]);
    yield* stage(conform(moved, morphed, fit, RECLEARING), 0.1, 1);
    finish(moved);
    return moved.map((value, i) => (value - points[i]) / way);
  } finally {
    morphed.dispose();
  }
}

function stretchesOf(
  rest: Float32Array,
  points: Float32Array,
  { neighbours: { starts, items } }: Tailoring,
): Float32Array {
  return new Float32Array(rest.length / 3).map((_, point) => {
    let [before, after] = [0, 0];
    for (let at = starts[point]; at < starts[point + 1]; at++) {
      before += distanceBetween(rest, point, items[at]);
      after += distanceBetween(points, point, items[at]);
    }
    const ratio = max(before, after) / min(before, after);
    return ratio > STRETCHED ? ratio : 0;
  });
}

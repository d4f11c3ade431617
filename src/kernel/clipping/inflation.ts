// The last resort: where the inner layer cannot go far enough, or would show a dent if it did, the garment gives way.
// It may move in any direction. A skirt that a thigh swings through mostly slides round the hips, which hardly shows at rest.
import type { Work } from "../work.js";
import { distanceBetween } from "../mesh/measure.js";
import { DisjointSets } from "../mesh/topology.js";
import { patchesOf, plus, pointsWhere } from "./fields.js";
import type { Layer } from "./layer.js";
import { pokesOf } from "./pair.js";
import { type ClippingSettings, lengthsOf } from "./settings.js";
import { sourcesOf, swell, volumeOf } from "./swelling.js";

const { hypot, max, min } = Math;

/** Less than this, times the square of the `rim` length, is not worth a garment's shape: 3 cm² a pose by default. */
const SPECK = 0.75;
const ROUNDS = 3;
/** The first poses are the most unlike. If these few show nothing, the rest are not looked at. */
const FIRST_POSES = 9;
const MOST_POSES = 33;
/** A garment keeps its shape unless giving way gains this share of what it is meant to cover. */
const WORTHWHILE = 0.5;
/** At rest it may swell by its `inflation` over so many times the area that it covers. More would cost it its cut. */
const MOST_SWOLLEN = 32;
/** A patch is the garment's to cover if this share of it is covered at rest. The others are limbs that lie on it or pass through. */
const COVERED_SHARE = 0.3;

/** A layer under the garment. */
export interface Wearer {
  /** Per point: 1 if the garment is meant to cover it. */
  covered: Float32Array;
  /** Puts it in a pose, with all that has been done to it. */
  pose(pose: number): Layer;
}

interface Watched extends Wearer {
  /** Per point: 1 if it has come through at rest. A hem stays under watch until its very edge is clear. */
  atRest: Float32Array;
}

/** A connected part of a wearer that shows through the garment in one pose. */
interface Poke {
  pose: number;
  /** Where it is at rest. */
  place: Float32Array;
  area: number;
  /** Whether it is the garment's to cover. */
  isOwed: boolean;
}

interface Survey {
  pokes: Poke[];
  /** Those at rest that only just come through. They look the worst, and a deep one that is half covered becomes one. */
  grazes: Poke[];
  /** What would cover those that are owed, as vectors in the world at rest. */
  lifts: Float32Array;
}

/** Areas that show: as a mean over the poses, the part of that which is owed, and at rest. */
function tally(pokes: Poke[], poseCount: number): { all: number; owed: number; atRest: number } {
  const sum = (test: (poke: Poke) => boolean): number =>
    pokes.reduce((total, poke) => total + (test(poke) ? poke.area : 0), 0);
  return {
    all: sum(() => true) / poseCount,
    owed: sum(({ isOwed }) => isOwed) / poseCount,
    atRest: sum(({ pose }) => pose === 0),
  };
}

/** What to add to each point of the garment, in its own space; undefined if it is best left as it is. */
export function* solveInflation(
  garment: Layer,
  wearers: Wearer[],
  isRestOnly: boolean,
  settings: ClippingSettings,
): Work<Float32Array | undefined> {
  const lengths = lengthsOf(settings);
  const speck = SPECK * lengths.rim ** 2;
  const poseCount = isRestOnly ? 1 : min(MOST_POSES, garment.data.firstGuess);
  const own = wearers.map((wearer) => ({
    ...wearer,
    covered: wearer.covered.slice(),
    atRest: new Float32Array(wearer.covered.length),
  }));
  const none: Float32Array = new Float32Array(3 * garment.count);
  const sumOf = (swellings: Float32Array[]): Float32Array => {
    garment.pose(0);
    return garment.carry(
      swellings.reduce((sum, swelling) => plus(sum, swelling), none),
      "layerFromWorld",
    );
  };

  let latest = yield* survey(garment, own, none, min(FIRST_POSES, poseCount), settings);
  const glance = tally(latest.pokes, min(FIRST_POSES, poseCount));
  // A garment keeps its shape for specks, and for a small part of what shows anyway.
  if (glance.owed < max(speck, glance.all / 4)) return undefined;
  if (poseCount > FIRST_POSES) latest = yield* survey(garment, own, none, poseCount, settings);

  // A waistband and a hem are inflated together, but each keeps only the round that did it most good.
  const { count, siteAt } = sitesOf(garment, sourcesOf(garment, latest.lifts, lengths), latest.pokes, lengths.spread);
  if (count === 0) return undefined;
  const tallyOf = (site: number): ReturnType<typeof tally> & { grazing: number } => {
    const [pokes, grazes] = [latest.pokes, latest.grazes].map((list) =>
      list.filter(({ place }) => siteAt(place) === site),
    );
    return { ...tally(pokes, poseCount), grazing: tally(grazes, 1).all };
  };
  const owedInAll = tally(latest.pokes, poseCount).owed;
  const sites = Array.from({ length: count }, (_, site) => {
    const first = tallyOf(site);
    const isOpen = first.atRest > speck ? first.owed > speck / 2 : first.owed > max(speck, owedInAll / 8);
    return { first, least: first.all - WORTHWHILE * first.owed, now: none, best: none, isOpen };
  });
  for (let round = 0; round < ROUNDS; round++) {
    const sources = sourcesOf(garment, latest.lifts, lengths);
    sites.forEach((site, i) => {
      const near = sources.filter((source) => siteAt(garment.home.subarray(3 * source)) === i);
      site.isOpen &&= near.length > 0;
      if (site.isOpen) site.now = swell(garment, site.now, latest.lifts, near, lengths);
    });
    if (!sites.some(({ isOpen }) => isOpen)) break;
    yield round / ROUNDS;
    latest = yield* survey(garment, own, sumOf(sites.map(({ now }) => now)), poseCount, settings);
    sites.forEach((site, i) => {
      const { all, owed, atRest, grazing } = tallyOf(i);
      const isBetter =
        site.best === none || site.first.atRest > speck ? all <= site.least : all < site.least - site.first.owed / 20;
      const harms = atRest > site.first.atRest + speck / 4 || grazing > site.first.grazing + speck / 4;
      const room = MOST_SWOLLEN * lengths.inflation * (site.first.owed + speck);
      if (isRestOnly && volumeOf(garment, site.now) > room) site.isOpen = false;
      if (site.isOpen && isBetter && !harms) [site.best, site.least] = [site.now, all];
      // Each round costs the garment more of its shape, so motion alone gets another only while much is left.
      site.isOpen &&= site.first.atRest > speck || owed > site.first.owed / 10;
    });
  }
  return sites.some(({ best }) => best !== none) ? sumOf(sites.map(({ best }) => best)) : undefined;
}

/** Groups the sources that are within `reach` of each other. Any place belongs to the nearest group that has a poke to cover. */
function sitesOf(
  { home }: Layer,
  sources: number[],
  pokes: Poke[],
  reach: number,
): { count: number; siteAt(place: Float32Array): number } {
  const sets = new DisjointSets(sources.length);
  sources.forEach((a, i) => sources.forEach((b, j) => j < i && distanceBetween(home, a, b) < reach && sets.join(i, j)));
  const groupAt = ([x, y, z]: Float32Array, among: number[]): number => {
    const distances = among.map((i) =>
      hypot(home[3 * sources[i]] - x, home[3 * sources[i] + 1] - y, home[3 * sources[i] + 2] - z),
    );
    return sets.find(among[distances.indexOf(min(...distances))]);
  };
  const all = [...sources.keys()];
  const groups = [
    ...new Set(pokes.filter(({ isOwed }) => isOwed && all.length > 0).map(({ place }) => groupAt(place, all))),
  ];
  const kept = all.filter((i) => groups.includes(sets.find(i)));
  return { count: groups.length, siteAt: (place) => groups.indexOf(groupAt(place, kept)) };
}

function* survey(
  garment: Layer,
  wearers: Watched[],
  out: Float32Array,
  poseCount: number,
  settings: ClippingSettings,
): Work<Survey> {
  const { rim, inflation, graze } = lengthsOf(settings);
  // Slivers do not start a garment moving, but once it moves it covers those that show at rest. In a pose it takes more.
  const [leastAtRest, leastMoving] = [out.some(Boolean) ? 0 : rim ** 2 / 4, 2 * rim ** 2];
  const [pokes, grazes, lifts] = [[] as Poke[], [] as Poke[], new Float32Array(out.length)];
  for (let pose = 0; pose < poseCount; pose++) {
    garment.pose(pose, undefined, -1, out);
    for (const wearer of wearers) {
      const inner = wearer.pose(pose);
      const { areas, depths } = pokesOf(inner, garment, inflation, settings);
      const mask = pose === 0 ? wearer.atRest : new Float32Array(inner.count);
      for (const patch of patchesOf(inner, (point) => areas[point] > 0)) {
        // What is deep in the garment even at rest is taken to be meant: a scarf over the top of a cape.
        const isMeant = pose === 0 && patch.some((point) => depths[point] > 0.9 * inflation);
        if (isMeant) for (const point of patch) wearer.covered[point] = 0;
        const area = patch.reduce((sum, point) => sum + areas[point], 0);
        const covered = patch.reduce((sum, point) => sum + areas[point] * wearer.covered[point], 0);
        const isOwed = area > (pose === 0 ? leastAtRest : leastMoving) && covered > COVERED_SHARE * area;
        pokes.push({ pose, place: inner.home.subarray(3 * patch[0]), area, isOwed });
        if (isOwed) for (const point of patch) mask[point] = 1;
      }
      const shallow = pose === 0 ? pokesOf(inner, garment, graze, settings).areas : undefined;
      for (const point of shallow ? pointsWhere(inner, (one) => shallow[one] > 0) : []) {
        grazes.push({ pose, place: inner.home.subarray(3 * point), area: shallow![point], isOwed: false });
      }
      if (mask.includes(1)) pokesOf(inner, garment, inflation, settings, { mask, lifts, isAtRest: pose === 0 });
      yield 0;
    }
  }
  garment.pose(0);
  return { pokes, grazes, lifts: garment.carry(lifts, "layerToWorld") };
}

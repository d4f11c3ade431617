import { stage, type Work } from "../work.js";
import { Blends, type End } from "./blends.js";
import { coverOf } from "./cover.js";
import { blur, larger, newIn, plus } from "./fields.js";
import { isHarmed } from "./harm.js";
import { findHidden } from "./hide.js";
import { Layer, type LayerData } from "./layer.js";
import { solveInflation, type Wearer } from "./inflation.js";
import type { SearchCache } from "./searchCache.js";
import { type Motion, solveMotion } from "./motion.js";
import { orient } from "./orient.js";
import { type Pair, probe } from "./pair.js";
import { type Distances, limitsOf, slackOf, solvePush } from "./push.js";
import { type Region, Worst } from "./regions.js";
import type { Shaped } from "./rehearsal.js";
import { type ClippingSettings, lengthsOf, wayOf } from "./settings.js";

/**
 * How far a layer's points move while all of the layers in `worn` are on. Of the pushes that apply, each point takes the
 * longest. Those that follow a morph are compared among themselves, and add to the others.
 */
export interface Push extends Distances {
  layer: number;
  worn: number[];
  /** The morph that it follows, or -1. */
  morph: number;
  /** The same in any search that has the same result for it. */
  key: string;
}

/** How a garment gives way to the layers under it. It adds to all else that moves the garment. */
export interface Inflation {
  /** What it adds to the garment's points. */
  offsets: Float32Array;
  key: string;
}

const isSubset = (some: number[], all: number[]): boolean => some.every((layer) => all.includes(layer));
const unionOf = (...sets: number[][]): number[] => [...new Set(sets.flat())].sort((a, b) => a - b);

/** The search of one outfit. Layers are numbered from the innermost. It holds wasm memory until it is disposed. */
export class ClippingSearch {
  readonly pushes: Push[] = [];
  /** By layer. */
  readonly inflations = new Map<number, Inflation>();
  readonly motions = new Map<number, Motion & { key: string }>();
  private readonly settings: ClippingSettings;
  private readonly cache: SearchCache;
  private readonly layers: Layer[] = [];
  /** Layers that may not be inflated, and couples that are left as they are. */
  private readonly ruledOut = new Set<string>();
  private readonly pairs = new Map<string, Pair>();

  constructor(settings: ClippingSettings, cache: SearchCache) {
    this.settings = settings;
    this.cache = cache;
  }

  /** Adds the next layer out. */
  *add(data: LayerData): Work<void> {
    const lengths = lengthsOf(this.settings);
    const layer = new Layer(data, lengths, wayOf(this.settings));
    this.layers.push(layer);
    yield 0;
    yield* orient(layer, data.rank === 0 ? [] : this.layers.filter((other) => other.data.rank === 0), lengths);
  }

  /** What clips with every layer on and the pushes so far applied, deepest first. */
  *findRegions(): Work<Region[]> {
    const regions: Region[] = [];
    const couples = this.couples();
    for (const [i, [layer, other]] of couples.entries()) {
      const work = (): Work<Omit<Region, "layer" | "other">[]> => this.measure(layer, other);
      const causes = this.pushes
        .filter((push) => push.layer === layer || push.layer === other)
        .flatMap(({ worn }) => worn);
      const key = this.keyOf(
        this.pushes.length + this.motions.size > 0 ? "left" : "found",
        [layer, other, ...unionOf(causes)],
        "all",
      );
      const found = yield* stage(this.cache.recall(key, work), i / couples.length, (i + 1) / couples.length);
      regions.push(...found.map((region) => ({ ...region, layer, other })));
    }
    return regions.sort((a, b) => b.depth - a.depth);
  }

  /** Fills `pushes` and `inflations`. What turns out to do harm is ruled out, and the rest is worked out again without it. */
  *solve(): Work<void> {
    for (let known = -1; known < this.ruledOut.size;) {
      known = this.ruledOut.size;
      this.pushes.length = 0;
      this.inflations.clear();
      yield* this.solveLayers();
      for (const couple of this.couples()) {
        const [inner, outer] = unionOf(couple);
        const posers = couple.map((index) => this.poserOf(index, couple, -1));
        if (
          isHarmed(this.layers[inner], this.layers[outer], () => posers.forEach((poser) => poser(0)), this.settings)
        ) {
          this.ruledOut.add(String([inner, outer].find((index) => this.inflations.has(index)) ?? couple));
        }
        yield 1;
      }
    }
  }

  /** Fills `motions`, from the inside out, since each garment must clear those under it as they have been corrected. */
  *solveMotions(): Work<void> {
    const shapedOf = (index: number, worn: number[]): Shaped => {
      const layer = this.layers[index];
      const [moved, inflation] = [this.longest(index, worn, -1, "total"), this.inflations.get(index)?.offsets];
      return { layer, place: (pose) => layer.place(pose, moved, -1, inflation) };
    };
    const all = [...this.layers.keys()];
    for (const index of all.filter((one) => this.isArticulated(one))) {
      const layer = this.layers[index];
      const inners = all.filter(
        (other) => this.layers[other].data.rank < layer.data.rank && !this.ruledOut.has(String([other, index])),
      );
      const shaped = (one: number): Shaped => shapedOf(one, [index]);
      const key = this.keyOf("motion", all.slice(0, index + 1), -1);
      const work = (): Work<Motion> => solveMotion(shaped(index), inners.map(shaped), this.settings);
      const motion = yield* stage(this.cache.recall(key, work), index / all.length, (index + 1) / all.length);
      layer.reskin(motion.influences ?? layer.influences);
      layer.correctives = motion.correctives;
      this.motions.set(index, { ...motion, over: motion.over.map((i) => inners[i]), key });
    }
  }

  /** Whether a garment is left to its weights and correctives in motion, so that pushes need only see to the rest pose. */
  private isArticulated(layer: number): boolean {
    return Boolean(this.layers[layer].data.articulation?.hinges.length);
  }

  /** A layer is settled before those that give way to it, which then follow its every shape. */
  private *solveLayers(): Work<void> {
    const couples = this.couples().filter((couple) => !this.ruledOut.has(String(couple)));
    // Each two layers by themselves come first, from the inside out: a garment may be inflated, and the next must clear that.
    let done = 0;
    const next = (share: number): [number, number] => [done, (done += (0.6 * share) / couples.length)];
    for (const other of this.layers.keys()) {
      const movers = couples.filter((couple) => couple[1] === other).map(([layer]) => layer);
      for (const layer of movers) yield* stage(this.push(layer, other, [other], -1), ...next(0.7));
      const mayGive = movers.length > 0 && this.settings.move === "both" && !this.ruledOut.has(String(other));
      if (mayGive) yield* stage(this.inflate(other, movers), ...next(0.3 * movers.length));
    }
    for (const [i, [layer, other]] of couples.entries()) {
      const { length } = this.layers[0].data.morphs;
      for (let morph = -1; morph < length; morph++) {
        const shapes = this.shapesOf(other, (push) => push.morph < 0 || push.morph === morph);
        for (const [k, beyond] of (morph < 0 ? shapes : [[], ...shapes]).entries()) {
          const share = (step: number): number =>
            0.6 + (0.4 * (i + (morph < 0 ? step / shapes.length : 1))) / couples.length;
          yield* stage(this.push(layer, other, unionOf([other], beyond), morph), share(k), share(k + 1));
        }
      }
      const end = 0.6 + (0.4 * (i + 1)) / couples.length;
      for (const beyond of length > 0 ? [[], ...this.shapesOf(other, () => true)] : []) {
        yield* stage(this.pushForBlends(layer, other, unionOf([other], beyond)), end, end);
      }
    }
  }

  /** The outfits that give a layer another shape, by some of its pushes; the smallest first. */
  private shapesOf(layer: number, counts: (push: Push) => boolean): number[][] {
    const causes = this.pushes.filter((push) => push.layer === layer && counts(push));
    return [...new Map(causes.map(({ worn }) => [String(worn), worn])).values()].sort((a, b) => a.length - b.length);
  }

  /** 1 for each point of `inner` that `outer` hides by itself. */
  findHidden(inner: number, outer: number): Work<Uint8Array> {
    return this.cache.recall(this.keyOf("hidden", [inner, outer], -1), () => this.hide(inner, outer));
  }

  /** What a push adds to its layer's points. */
  offsetsOf(layer: number, total: Float32Array): Float32Array {
    return this.layers[layer].offsetsOf(total);
  }

  dispose(): void {
    for (const layer of this.layers.splice(0)) layer.dispose();
  }

  /** Each layer with each that it gives way to, in the order in which they are solved. */
  couples(): [number, number][] {
    const order = [...this.layers.keys()];
    if (wayOf(this.settings) > 0) order.reverse();
    return order
      .flatMap((layer, i) => order.slice(0, i).map((other): [number, number] => [layer, other]))
      .filter(([layer, other]) => this.layers[layer].data.rank !== this.layers[other].data.rank);
  }

  /** A step depends on its layers, and on all those under any of them that has been inflated or corrected. */
  private keyOf(what: string, layers: number[], morph: number | "all"): string {
    const outermost = Math.max(0, ...layers.filter((layer) => this.inflations.has(layer) || this.motions.has(layer)));
    const causes = [...Array(outermost).keys()].filter((layer) => !layers.includes(layer));
    const ruledOut = [...this.ruledOut].filter((text) =>
      text.split(",").some((layer) => Number(layer) <= Math.max(...layers)),
    );
    return this.cache.keyOf(`${what} ${layers.length} ${ruledOut.join(";")}`, [...layers, ...causes], morph);
  }

  private *push(layer: number, other: number, worn: number[], morph: number): Work<void> {
    const key = this.keyOf("push", [layer, ...worn], morph);
    const distances = yield* this.cache.recall(key, () => this.solveOne(layer, other, worn, morph));
    if (distances) this.pushes.push({ ...distances, layer, worn, morph, key });
  }

  /** Lengthens the morphs' pushes, so that they hold in any blend. */
  private *pushForBlends(layer: number, other: number, worn: number[]): Work<void> {
    const blendsKey = this.keyOf(`blends ${worn.indexOf(other)}`, [layer, ...worn], "all");
    const extras = yield* this.cache.recall(blendsKey, () => this.solveBlends(layer, other, worn));
    for (const [morph, extra] of extras) {
      const longest = this.longest(layer, worn, morph, "total");
      const known = this.pushes.findIndex(
        (push) => push.layer === layer && push.morph === morph && String(push.worn) === String(worn),
      );
      const added = newIn(plus(longest, extra), longest);
      const total = known < 0 ? added : larger(added, this.pushes.splice(known, 1)[0].total);
      this.pushes.push({ atRest: total, total, layer, worn, morph, key: `${morph} ${blendsKey}` });
    }
  }

  private *solveBlends(layer: number, other: number, worn: number[]): Work<[number, Float32Array][]> {
    const blends = yield* this.blendsOf(layer, other, worn, "atRest");
    return [...(yield* blends.solve())].filter(([, extra]) => extra.some(Boolean));
  }

  private *blendsOf(layer: number, other: number, worn: number[], part: keyof Distances): Work<Blends> {
    const pair = yield* this.pairOf(layer, other);
    const inflation = this.inflations.get(layer)?.offsets;
    const poseMover = (distances: Float32Array): void => pair.mover.pose(0, distances, -1, inflation);
    const blends = new Blends(pair, this.longest(layer, worn, -1, part), poseMover, this.settings);
    this.poserOf(other, worn, -1)(0, part);
    const morphs = [...pair.mover.data.morphs.keys()].filter((morph) => this.matters(pair, morph));
    const ends = morphs.map((morph): End => {
      const [mover, obstacle] = [layer, other].map((index) => this.longest(index, worn, morph, "total"));
      return { morph, mover, obstacle };
    });
    if (ends.length > 0) yield* blends.add(ends);
    return blends;
  }

  private matters(pair: Pair, morph: number): boolean {
    return feels(pair, morph) || this.pushes.some((push) => push.morph === morph);
  }

  private *inflate(outer: number, inners: number[]): Work<void> {
    const key = this.keyOf("inflate", [outer, ...inners], -1);
    const offsets = yield* this.cache.recall(key, () => this.solveInflation(outer, inners));
    if (offsets) this.inflations.set(outer, { offsets, key });
  }

  private *solveInflation(outer: number, inners: number[]): Work<Float32Array | undefined> {
    const wearers: Wearer[] = [];
    for (const inner of inners)
      wearers.push({ covered: (yield* this.pairOf(inner, outer)).mobility, pose: this.poserOf(inner, [outer], -1) });
    return yield* solveInflation(this.layers[outer], wearers, this.isArticulated(outer), this.settings);
  }

  private *pairOf(layer: number, other: number): Work<Pair> {
    const known = this.pairs.get(`${layer} ${other}`);
    if (known) return known;
    const [mover, obstacle] = [this.layers[layer], this.layers[other]];
    const [inner, outer] = unionOf([layer, other]);
    const { settings } = this;
    const { covered, gaps } = yield* this.cache.recall(this.cache.keyOf("cover", [inner, outer], -1), () =>
      coverOf(this.layers[inner], this.layers[outer], settings),
    );
    const whole = new Float32Array(this.layers[outer].count).fill(1);
    const [free, solid] = layer === inner ? [covered, whole] : [whole, covered];
    const mobility = free.map((value, point) => (mover.data.excluded[point] ? 0 : value));
    // The looser a garment, the further it slides.
    const slides =
      layer === inner
        ? blur(mover.neighbours, gaps, 2).map((gap) => settings.maxDepth + 2 * gap)
        : whole.map(() => 2 * settings.maxDepth);
    const pair = { mover, obstacle, mobility, solid, slides, limits: limitsOf(mover, mobility, settings) };
    this.pairs.set(`${layer} ${other}`, pair);
    yield 0;
    return pair;
  }

  /** Per point, the longest of the pushes that follow one morph, or none, while `worn` are on. */
  private longest(layer: number, worn: number[], morph: number, part: keyof Distances): Float32Array {
    const most = new Float32Array(this.layers[layer].count);
    for (const push of this.pushes) {
      if (push.layer === layer && push.morph === morph && isSubset(push.worn, worn)) larger(most, push[part], most);
    }
    return most;
  }

  /** How far a layer's points have moved while `worn` are on, and a morph, if any, is at its end. */
  private movedBy(layer: number, worn: number[], morph: number): Distances {
    const plain = { atRest: this.longest(layer, worn, -1, "atRest"), total: this.longest(layer, worn, -1, "total") };
    if (morph < 0) return plain;
    const extra = this.longest(layer, worn, morph, "total");
    return { atRest: plus(plain.atRest, extra), total: plus(plain.total, extra) };
  }

  /** Gives a function that puts a layer in a pose, with all that moves it while `worn` are on. */
  private poserOf(layer: number, worn: number[], morph: number): (pose: number, part?: keyof Distances) => Layer {
    const [moved, inflation] = [this.movedBy(layer, worn, morph), this.inflations.get(layer)?.offsets];
    return (pose, part = "total") => {
      this.layers[layer].pose(pose, moved[part], morph, inflation);
      return this.layers[layer];
    };
  }

  private *solveOne(layer: number, other: number, worn: number[], morph: number): Work<Distances | undefined> {
    const whole = yield* this.pairOf(layer, other);
    const carried = this.pushes.some(
      (push) => push.layer === other && push.morph === morph && isSubset(push.worn, worn),
    );
    if (!whole.mobility.some(Boolean) || (morph >= 0 && !carried && !feels(whole, morph))) return undefined;
    const inflations = [layer, other].map((index) => this.inflations.get(index)?.offsets);
    const obstacle = this.movedBy(other, worn, morph);
    const slack = slackOf(whole, inflations[0], morph);
    const pair = {
      ...whole,
      limits: plus(whole.limits, slack),
      mobility: whole.mobility.map((value, point) => (slack[point] > 0 ? 1 : value)),
      // Where the obstacle has not moved, a smaller outfit has seen to it.
      solid:
        worn.length === 1 ? whole.solid : whole.solid.map((value, point) => (obstacle.total[point] > 0 ? value : 0)),
    };
    const covers = worn
      .filter((index) => !this.layers[index].data.seeThrough)
      .map((index) => this.poserOf(index, worn, morph));
    const poseCovers = (pose: number, part: keyof Distances): Layer[] => covers.map((poser) => poser(pose, part));
    const start = this.movedBy(layer, worn, morph);
    const task = {
      pair,
      start,
      inflations,
      slack,
      obstacle,
      morph,
      poseCovers,
      isRestOnly: this.isArticulated(Math.max(layer, other)),
    };
    const { atRest, total } = yield* solvePush(task, this.settings);
    // Measured from the rest pose's push, a morph's leaves whole the margin that was added for motion.
    const extra =
      morph < 0
        ? undefined
        : plus(atRest, this.movedBy(layer, worn, -1).atRest, -1).map((value, point) =>
            atRest[point] > start.atRest[point] ? value : 0,
          );
    const distances = { atRest: extra ?? newIn(atRest, start.atRest), total: extra ?? newIn(total, start.total) };
    return distances.total.some(Boolean) || distances.atRest.some(Boolean) ? distances : undefined;
  }

  private *measure(layer: number, other: number): Work<Omit<Region, "layer" | "other">[]> {
    const pair = yield* this.pairOf(layer, other);
    if (!pair.mobility.some(Boolean)) return [];
    const { mover } = pair;
    const all = [...this.layers.keys()];
    const { poses, firstGuess, morphs, reported = Infinity } = mover.data;
    const [worst, { lift }] = [new Worst(mover), lengthsOf(this.settings)];
    const plain = [layer, other].map((index) => this.poserOf(index, all, -1));
    for (let view = 0; view < poses.length + morphs.length; view++) {
      const [pose, morph] = view < poses.length ? [view, -1] : [0, view - poses.length];
      // Beside clips, the guesses make the fix hold in more poses, but what they find is not reported.
      if ((firstGuess > 1 && pose >= firstGuess) || pose >= reported) continue;
      if (morph >= 0 && !this.matters(pair, morph)) continue;
      for (const poser of morph < 0 ? plain : [layer, other].map((index) => this.poserOf(index, all, morph)))
        poser(pose);
      const { through } = probe(pair, pair.limits, pose > 0, this.settings);
      worst.add(through, () => ({ pose, ends: morph < 0 ? [] : [morph] }), lift);
      yield view / (poses.length + morphs.length);
    }
    const blends = yield* stage(this.blendsOf(layer, other, all, "total"), 1, 1);
    worst.add(blends.through(), (point) => ({ pose: 0, ends: blends.endsAt(point) }), lift);
    return worst.regions();
  }

  private *hide(inner: number, outer: number): Work<Uint8Array> {
    if (this.layers[outer].data.seeThrough) return new Uint8Array(this.layers[inner].count);
    const posers = [inner, outer].map((index) => this.poserOf(index, [inner, outer], -1));
    return yield* findHidden(
      yield* this.pairOf(inner, outer),
      (pose) => posers.forEach((poser) => poser(pose)),
      this.settings,
    );
  }
}

/** Whether a morph moves either layer where they meet. Most of a face's morphs do not. */
function feels({ mover, obstacle, mobility }: Pair, morph: number): boolean {
  return Boolean(
    obstacle.data.morphs[morph] ?? mover.data.morphs[morph]?.some((move, i) => move !== 0 && mobility[(i / 3) | 0] > 0),
  );
}

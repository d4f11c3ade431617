import { stage, type Work } from "../fit/work.js";
import { coverOf } from "./cover.js";
import { blur, larger, newIn, plus } from "./fields.js";
import { isHarmed } from "./harm.js";
import { findHidden } from "./hide.js";
import { Layer, type LayerData } from "./layer.js";
import { solveLetOut, type Wearer } from "./letOut.js";
import type { SearchMemory } from "./memory.js";
import { orient } from "./orient.js";
import { type Pair, probe } from "./pair.js";
import { type Distances, limitsOf, slackOf, solvePush } from "./push.js";
import { type Region, Worst } from "./regions.js";
import { type ClippingSettings, lengthsOf, wayOf } from "./settings.js";

/**
 * How far a layer's points move while all of the layers in `worn` are on. Of the pushes that apply, each point takes the
 * longest. Those that follow a slider are compared among themselves, and add to the others.
 */
export interface Push extends Distances {
  layer: number;
  worn: number[];
  /** The slider that it follows, or -1. */
  slider: number;
  /** The same in any search that has the same result for it. */
  key: string;
}

/** How a garment gives way to the layers under it. It adds to all else that moves the garment. */
export interface LetOut {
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
  readonly letOuts = new Map<number, LetOut>();
  private readonly settings: ClippingSettings;
  private readonly memory: SearchMemory;
  private readonly layers: Layer[] = [];
  /** Layers that may not be let out, and couples that are left as they are. */
  private readonly ruledOut = new Set<string>();
  private readonly pairs = new Map<string, Pair>();

  constructor(settings: ClippingSettings, memory: SearchMemory) {
    this.settings = settings;
    this.memory = memory;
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
      const causes = this.pushes.filter((push) => push.layer === layer || push.layer === other).flatMap(({ worn }) => worn);
      const key = this.keyOf(this.pushes.length > 0 ? "left" : "found", [layer, other, ...unionOf(causes)], "all");
      const found = yield* stage(this.memory.recall(key, work), i / couples.length, (i + 1) / couples.length);
      regions.push(...found.map((region) => ({ ...region, layer, other })));
    }
    return regions.sort((a, b) => b.depth - a.depth);
  }

  /** Fills `pushes` and `letOuts`. What turns out to do harm is ruled out, and the rest is worked out again without it. */
  *solve(): Work<void> {
    for (let known = -1; known < this.ruledOut.size; ) {
      known = this.ruledOut.size;
      this.pushes.length = 0;
      this.letOuts.clear();
      yield* this.solveLayers();
      for (const couple of this.couples()) {
        const [inner, outer] = unionOf(couple);
        const posers = couple.map((index) => this.poserOf(index, couple, -1));
        if (isHarmed(this.layers[inner], this.layers[outer], () => posers.forEach((poser) => poser(0)), this.settings)) {
          this.ruledOut.add(String([inner, outer].find((index) => this.letOuts.has(index)) ?? couple));
        }
        yield 1;
      }
    }
  }

  /** A layer is settled before those that give way to it, which then follow its every shape. */
  private *solveLayers(): Work<void> {
    const couples = this.couples().filter((couple) => !this.ruledOut.has(String(couple)));
    // Each two layers by themselves come first, from the inside out: a garment may be let out, and the next must clear that.
    let done = 0;
    const next = (share: number): [number, number] => [done, (done += (0.6 * share) / couples.length)];
    for (const other of this.layers.keys()) {
      const movers = couples.filter((couple) => couple[1] === other).map(([layer]) => layer);
      for (const layer of movers) yield* stage(this.push(layer, other, [other], -1), ...next(0.7));
      const mayGive = movers.length > 0 && this.settings.move === "both" && !this.ruledOut.has(String(other));
      if (mayGive) yield* stage(this.letOut(other, movers), ...next(0.3 * movers.length));
    }
    for (const [i, [layer, other]] of couples.entries()) {
      for (let slider = -1; slider < this.layers[0].data.sliders.length; slider++) {
        const causes = this.pushes.filter((push) => push.layer === other && (push.slider < 0 || push.slider === slider));
        const shapes = [...new Map(causes.map(({ worn }) => [String(worn), worn])).values()].sort((a, b) => a.length - b.length);
        for (const [k, beyond] of (slider < 0 ? shapes : [[], ...shapes]).entries()) {
          const share = (step: number): number => 0.6 + (0.4 * (i + (slider < 0 ? step / shapes.length : 1))) / couples.length;
          yield* stage(this.push(layer, other, unionOf([other], beyond), slider), share(k), share(k + 1));
        }
      }
    }
  }

  /** 1 for each point of `inner` that `outer` hides by itself. */
  findHidden(inner: number, outer: number): Work<Uint8Array> {
    return this.memory.recall(this.keyOf("hidden", [inner, outer], -1), () => this.hide(inner, outer));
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

  /** A step depends on its layers, and on all those under any of them that has been let out. */
  private keyOf(what: string, layers: number[], slider: number | "all"): string {
    const outermost = Math.max(0, ...layers.filter((layer) => this.letOuts.has(layer)));
    const causes = [...Array(outermost).keys()].filter((layer) => !layers.includes(layer));
    const ruledOut = [...this.ruledOut].filter((text) => text.split(",").some((layer) => Number(layer) <= Math.max(...layers)));
    return this.memory.keyOf(`${what} ${layers.length} ${ruledOut.join(";")}`, [...layers, ...causes], slider);
  }

  private *push(layer: number, other: number, worn: number[], slider: number): Work<void> {
    const key = this.keyOf("push", [layer, ...worn], slider);
    const distances = yield* this.memory.recall(key, () => this.solveOne(layer, other, worn, slider));
    if (distances) this.pushes.push({ ...distances, layer, worn, slider, key });
  }

  private *letOut(outer: number, inners: number[]): Work<void> {
    const key = this.keyOf("let out", [outer, ...inners], -1);
    const offsets = yield* this.memory.recall(key, () => this.solveLetOut(outer, inners));
    if (offsets) this.letOuts.set(outer, { offsets, key });
  }

  private *solveLetOut(outer: number, inners: number[]): Work<Float32Array | undefined> {
    const wearers: Wearer[] = [];
    for (const inner of inners) wearers.push({ covered: (yield* this.pairOf(inner, outer)).mobility, pose: this.poserOf(inner, [outer], -1) });
    return yield* solveLetOut(this.layers[outer], wearers, this.settings);
  }

  private *pairOf(layer: number, other: number): Work<Pair> {
    const known = this.pairs.get(`${layer} ${other}`);
    if (known) return known;
    const [mover, obstacle] = [this.layers[layer], this.layers[other]];
    const [inner, outer] = unionOf([layer, other]);
    const { settings } = this;
    const { covered, gaps } = yield* this.memory.recall(this.memory.keyOf("cover", [inner, outer], -1), () =>
      coverOf(this.layers[inner], this.layers[outer], settings));
    const whole = new Float32Array(this.layers[outer].count).fill(1);
    const [free, solid] = layer === inner ? [covered, whole] : [whole, covered];
    const mobility = free.map((value, point) => (mover.data.excluded[point] ? 0 : value));
    // The looser a garment, the further it slides.
    const slides = layer === inner
      ? blur(mover.neighbours, gaps, 2).map((gap) => settings.maxDepth + 2 * gap)
      : whole.map(() => 2 * settings.maxDepth);
    const pair = { mover, obstacle, mobility, solid, slides, limits: limitsOf(mover, mobility, settings) };
    this.pairs.set(`${layer} ${other}`, pair);
    yield 0;
    return pair;
  }

  /** How far a layer's points have moved while `worn` are on, and a slider, if any, is at its end. */
  private movedBy(layer: number, worn: number[], slider: number): Distances {
    const longest = (which: number, part: keyof Distances): Float32Array =>
      this.pushes
        .filter((push) => push.layer === layer && push.slider === which && isSubset(push.worn, worn))
        .reduce<Float32Array>((most, push) => larger(most, push[part]), new Float32Array(this.layers[layer].count));
    const plain = { atRest: longest(-1, "atRest"), total: longest(-1, "total") };
    if (slider < 0) return plain;
    const extra = longest(slider, "total");
    return { atRest: plus(plain.atRest, extra), total: plus(plain.total, extra) };
  }

  /** Gives a function that puts a layer in a pose, with all that moves it while `worn` are on. */
  private poserOf(layer: number, worn: number[], slider: number): (pose: number, part?: keyof Distances) => Layer {
    const [moved, letOut] = [this.movedBy(layer, worn, slider), this.letOuts.get(layer)?.offsets];
    return (pose, part = "total") => {
      this.layers[layer].pose(pose, moved[part], slider, letOut);
      return this.layers[layer];
    };
  }

  private *solveOne(layer: number, other: number, worn: number[], slider: number): Work<Distances | undefined> {
    const whole = yield* this.pairOf(layer, other);
    const carried = this.pushes.some((push) => push.layer === other && push.slider === slider && isSubset(push.worn, worn));
    if (!whole.mobility.some(Boolean) || (slider >= 0 && !carried && !feels(whole, slider))) return undefined;
    const letOuts = [layer, other].map((index) => this.letOuts.get(index)?.offsets);
    const obstacle = this.movedBy(other, worn, slider);
    const slack = slackOf(whole, letOuts[0], slider);
    const pair = {
      ...whole, limits: plus(whole.limits, slack), mobility: whole.mobility.map((value, point) => (slack[point] > 0 ? 1 : value)),
      // Where the obstacle has not moved, a smaller outfit has seen to it.
      solid: worn.length === 1 ? whole.solid : whole.solid.map((value, point) => (obstacle.total[point] > 0 ? value : 0)),
    };
    const covers = worn.filter((index) => !this.layers[index].data.seeThrough).map((index) => this.poserOf(index, worn, slider));
    const poseCovers = (pose: number, part: keyof Distances): Layer[] => covers.map((poser) => poser(pose, part));
    const start = this.movedBy(layer, worn, slider);
    const task = { pair, start, letOuts, slack, obstacle, slider, poseCovers };
    const { atRest, total } = yield* solvePush(task, this.settings);
    // Measured from the rest pose's push, a slider's leaves whole the margin that was added for motion.
    const extra = slider < 0 ? undefined : plus(atRest, this.movedBy(layer, worn, -1).atRest, -1).map((value, point) =>
      (atRest[point] > start.atRest[point] ? value : 0));
    const distances = { atRest: extra ?? newIn(atRest, start.atRest), total: extra ?? newIn(total, start.total) };
    return distances.total.some(Boolean) || distances.atRest.some(Boolean) ? distances : undefined;
  }

  private *measure(layer: number, other: number): Work<Omit<Region, "layer" | "other">[]> {
    const pair = yield* this.pairOf(layer, other);
    if (!pair.mobility.some(Boolean)) return [];
    const { mover } = pair;
    const all = [...this.layers.keys()];
    const { poses, firstGuess, sliders } = mover.data;
    const worst = new Worst(mover);
    const plain = [layer, other].map((index) => this.poserOf(index, all, -1));
    for (let view = 0; view < poses.length + sliders.length; view++) {
      const [pose, slider] = view < poses.length ? [view, -1] : [0, view - poses.length];
      // Beside clips, the guesses make the fix hold in more poses, but what they find is not reported.
      if (firstGuess > 1 && pose >= firstGuess) continue;
      if (slider >= 0 && !feels(pair, slider) && !this.pushes.some((push) => push.slider === slider)) continue;
      for (const poser of slider < 0 ? plain : [layer, other].map((index) => this.poserOf(index, all, slider))) poser(pose);
      worst.add(probe(pair, pair.limits, pose > 0, this.settings).through, view, lengthsOf(this.settings).lift);
      yield view / (poses.length + sliders.length);
    }
    return worst.regions();
  }

  private *hide(inner: number, outer: number): Work<Uint8Array> {
    if (this.layers[outer].data.seeThrough) return new Uint8Array(this.layers[inner].count);
    const posers = [inner, outer].map((index) => this.poserOf(index, [inner, outer], -1));
    return yield* findHidden(yield* this.pairOf(inner, outer), (pose) => posers.forEach((poser) => poser(pose)), this.settings);
  }
}

/** Whether a slider moves either layer where they meet. Most of a face's sliders do not. */
function feels({ mover, obstacle, mobility }: Pair, slider: number): boolean {
  return Boolean(obstacle.data.sliders[slider] ?? mover.data.sliders[slider]?.some((move, i) =>
    move !== 0 && mobility[(i / 3) | 0] > 0));
}

import { stage, type Work } from "../fit/work.js";
import { blur } from "./fields.js";
import { coverOf } from "./cover.js";
import { findHidden } from "./hide.js";
import { Layer, type LayerData } from "./layer.js";
import { orient } from "./orient.js";
import { type Pair, probe } from "./pair.js";
import { type Distances, larger, limitsOf, plus, solvePush } from "./push.js";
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
}

/**
 * Gives a result of an earlier search, or works it out and keeps it. Each result depends only on the innermost layers and those
 * listed with it, so it holds whatever else is added to the outfit.
 */
export type Memo = <T>(what: string, layers: number[], slider: number, work: () => Work<T>) => Work<T>;

const isSubset = (some: number[], all: number[]): boolean => some.every((layer) => all.includes(layer));
const unionOf = (...sets: number[][]): number[] => [...new Set(sets.flat())].sort((a, b) => a - b);

/** The search of one outfit. Layers are numbered from the innermost. It holds wasm memory until it is disposed. */
export class ClippingSearch {
  readonly pushes: Push[] = [];
  private readonly settings: ClippingSettings;
  private readonly memo: Memo;
  private readonly layers: Layer[] = [];
  private readonly pairs = new Map<string, Pair>();

  constructor(settings: ClippingSettings, memo: Memo) {
    this.settings = settings;
    this.memo = memo;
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
      const involved = unionOf([layer, other], ...this.pushes.filter((push) =>
        push.layer === layer || push.layer === other).map(({ worn }) => worn));
      const role = `regions ${this.pushes.length > 0 ? "left" : "found"} ${involved.indexOf(layer)} ${involved.indexOf(other)}`;
      const found = yield* stage(this.memo(role, involved, -1, work), i / couples.length, (i + 1) / couples.length);
      regions.push(...found.map((region) => ({ ...region, layer, other })));
    }
    return regions.sort((a, b) => b.depth - a.depth);
  }

  /** Fills `pushes`. A layer is settled before those that give way to it, which then follow its every shape. */
  *solve(): Work<void> {
    const couples = this.couples();
    const sliderCount = this.layers[0].data.sliders.length;
    for (const [i, [layer, other]] of couples.entries()) {
      for (let slider = -1; slider < sliderCount; slider++) {
        const causes = this.pushes.filter((push) => push.layer === other && (push.slider < 0 || push.slider === slider));
        const shapes = [[], ...new Map(causes.map(({ worn }) => [String(worn), worn])).values()].sort((a, b) => a.length - b.length);
        for (const [k, beyond] of shapes.entries()) {
          const worn = unionOf([other], beyond);
          const work = this.memo("push", unionOf([layer], worn), slider, () => this.solveOne(layer, other, worn, slider));
          const share = (step: number): number => (i + (slider < 0 ? step / shapes.length : 1)) / couples.length;
          const distances = yield* stage(work, share(k), share(k + 1));
          if (distances) this.pushes.push({ ...distances, layer, worn, slider });
        }
      }
    }
  }

  /** 1 for each point of `inner` that `outer` hides by itself. */
  findHidden(inner: number, outer: number): Work<Uint8Array> {
    return this.memo("hidden", [inner, outer], -1, () => this.hide(inner, outer));
  }

  /** What a push adds to its layer's points. */
  offsetsOf({ layer, total }: Push): Float32Array {
    return this.layers[layer].offsetsOf(total);
  }

  dispose(): void {
    for (const layer of this.layers.splice(0)) layer.dispose();
  }

  /** Each layer with each that it gives way to, in the order in which they are solved. */
  couples(): [number, number][] {
    const order = [...this.layers.keys()];
    if (this.settings.move === "inner") order.reverse();
    return order
      .flatMap((layer, i) => order.slice(0, i).map((other): [number, number] => [layer, other]))
      .filter(([layer, other]) => this.layers[layer].data.rank !== this.layers[other].data.rank);
  }

  private *pairOf(layer: number, other: number): Work<Pair> {
    const known = this.pairs.get(`${layer} ${other}`);
    if (known) return known;
    const [mover, obstacle] = [this.layers[layer], this.layers[other]];
    const [inner, outer] = unionOf([layer, other]);
    const { settings } = this;
    const { covered, gaps } = yield* this.memo("cover", [inner, outer], -1, () =>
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

  private *solveOne(layer: number, other: number, worn: number[], slider: number): Work<Distances | undefined> {
    const whole = yield* this.pairOf(layer, other);
    const obstacle = this.movedBy(other, worn, slider);
    // Where the obstacle has not moved, a smaller outfit has seen to it.
    const pair = worn.length === 1 ? whole : { ...whole, solid: whole.solid.map((value, point) =>
      (obstacle.total[point] > 0 ? value : 0)) };
    const carried = this.pushes.some((push) => push.layer === other && push.slider === slider && isSubset(push.worn, worn));
    if (!pair.mobility.some(Boolean) || (slider >= 0 && !carried && !feels(pair, slider))) return undefined;
    const poseCovers = (): Layer[] =>
      worn.filter((index) => !this.layers[index].data.seeThrough).map((index) => {
        this.layers[index].pose(0, this.movedBy(index, worn, -1).total);
        return this.layers[index];
      });
    const start = this.movedBy(layer, worn, slider);
    const { atRest, total } = yield* solvePush({ pair, start, obstacle, slider, poseCovers }, this.settings);
    const added = (now: Float32Array, before: Float32Array): Float32Array =>
      now.map((value, point) => (value > before[point] ? value : 0));
    // Measured from the rest pose's push, a slider's leaves whole the margin that was added for motion.
    const extra = slider < 0 ? undefined : plus(atRest, this.movedBy(layer, worn, -1).atRest, -1).map((value, point) =>
      (atRest[point] > start.atRest[point] ? value : 0));
    const distances = { atRest: extra ?? added(atRest, start.atRest), total: extra ?? added(total, start.total) };
    return distances.total.some(Boolean) || distances.atRest.some(Boolean) ? distances : undefined;
  }

  private *measure(layer: number, other: number): Work<Omit<Region, "layer" | "other">[]> {
    const pair = yield* this.pairOf(layer, other);
    if (!pair.mobility.some(Boolean)) return [];
    const { mover, obstacle } = pair;
    const all = [...this.layers.keys()];
    const { poses, sliders } = mover.data;
    const worst = new Worst(mover);
    const plain = [layer, other].map((index) => this.movedBy(index, all, -1).total);
    for (let view = 0; view < poses.length + sliders.length; view++) {
      const [pose, slider] = view < poses.length ? [view, -1] : [0, view - poses.length];
      if (slider >= 0 && !feels(pair, slider) && !this.pushes.some((push) => push.slider === slider)) continue;
      const depths = slider < 0 ? plain : [layer, other].map((index) => this.movedBy(index, all, slider).total);
      mover.pose(pose, depths[0], slider);
      obstacle.pose(pose, depths[1], slider);
      worst.add(probe(pair, pair.limits, pose > 0, this.settings).through, view, lengthsOf(this.settings).lift);
      yield view / (poses.length + sliders.length);
    }
    return worst.regions();
  }

  private *hide(inner: number, outer: number): Work<Uint8Array> {
    if (this.layers[outer].data.seeThrough) return new Uint8Array(this.layers[inner].count);
    const [innerDepths, outerDepths] = [inner, outer].map((index) => this.movedBy(index, [inner, outer], -1).total);
    return yield* findHidden(yield* this.pairOf(inner, outer), innerDepths, outerDepths, this.settings);
  }
}

/** Whether a slider moves either layer where they meet. Most of a face's sliders do not. */
function feels({ mover, obstacle, mobility }: Pair, slider: number): boolean {
  return Boolean(obstacle.data.sliders[slider] ?? mover.data.sliders[slider]?.some((move, i) =>
    move !== 0 && mobility[(i / 3) | 0] > 0));
}

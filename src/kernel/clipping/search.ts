import { stage, type Work } from "../fit/work.js";
import { coverOf } from "./cover.js";
import { findHidden } from "./hide.js";
import { Layer, type LayerData } from "./layer.js";
import { orient } from "./orient.js";
import { combinationsOf, isSubset, unionOf } from "./outfits.js";
import { type Pair, probe } from "./pair.js";
import { type Distances, limitsOf, plus, solvePush } from "./push.js";
import { type Region, Worst } from "./regions.js";
import { type ClippingSettings, lengthsOf, wayOf } from "./settings.js";

/** How far a layer's points move while all of the layers in `worn` are on. The pushes that apply add up. */
export interface Push extends Distances {
  layer: number;
  worn: number[];
  /** The slider that it follows, or -1. */
  slider: number;
}

/**
 * Gives a result of an earlier search, or works it out and keeps it. Each result depends only on the layers that are
 * listed with it, so it holds whatever else is added to the outfit.
 */
export type Memo = <T>(what: string, layers: number[], slider: number, work: () => Work<T>) => Work<T>;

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
    const layer = new Layer(data, lengths);
    this.layers.push(layer);
    yield 0;
    yield* orient(layer, lengths);
  }

  /** What clips with every layer on and the pushes so far applied, deepest first. */
  *findRegions(): Work<Region[]> {
    const regions: Region[] = [];
    const couples = this.couples();
    for (const [i, [layer, other]] of couples.entries()) {
      const work = (): Work<Omit<Region, "layer" | "other">[]> => this.measure(layer, other);
      const involved = unionOf([layer, other], ...this.pushes.filter((push) => push.layer === layer || push.layer === other).map(({ worn }) => worn));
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
        const shapes = combinationsOf(this.pushes.filter((push) => push.layer === other && (push.slider < 0 || push.slider === slider)));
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
    return this.layers[layer].offsetsOf(total.map((distance) => wayOf(this.settings) * distance));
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
    const cover = yield* this.memo("cover", [inner, outer], -1, () => coverOf(this.layers[inner], this.layers[outer], this.settings));
    const whole = new Float32Array(this.layers[outer].count).fill(1);
    const [mobility, solid] = layer === inner ? [cover, whole] : [whole, cover];
    const pair = { mover, obstacle, mobility: mobility.map((value, point) => (mover.data.excluded[point] ? 0 : value)), solid };
    this.pairs.set(`${layer} ${other}`, pair);
    return pair;
  }

  /** A layer's depths while `worn` are on. A slider's push is worked out from the rest pose's alone, and adds to the others. */
  private depthsOf(layer: number, worn: number[], slider: number, part: keyof Distances): Float32Array {
    return this.pushes
      .filter((push) => push.layer === layer && isSubset(push.worn, worn) && (push.slider < 0 || push.slider === slider))
      .reduce<Float32Array>((sum, push) => plus(sum, push[part], wayOf(this.settings)), new Float32Array(this.layers[layer].count));
  }

  private *solveOne(layer: number, other: number, worn: number[], slider: number): Work<Distances | undefined> {
    let pair = yield* this.pairOf(layer, other);
    const part = slider < 0 ? "total" : "atRest";
    const obstacleDepths = this.depthsOf(other, worn, slider, part);
    if (worn.length > 1) pair = yield* this.nearMoved(pair, obstacleDepths);
    const carried = this.pushes.some((push) => push.layer === other && push.slider === slider && isSubset(push.worn, worn));
    if (!pair.mobility.some(Boolean) || (slider >= 0 && !carried && !feels(pair, slider))) return undefined;
    const poseCovers = (): Layer[] =>
      worn.filter((index) => !this.layers[index].data.seeThrough).map((index) => {
        this.layers[index].pose(0, this.depthsOf(index, worn, -1, "total"));
        return this.layers[index];
      });
    const moverDepths = this.depthsOf(layer, worn, slider, part);
    const distances = yield* solvePush({ pair, moverDepths, obstacleDepths, slider, poseCovers }, this.settings);
    return distances.total.some(Boolean) ? distances : undefined;
  }

  /** The pair, with the obstacle cut down to where it has moved: the rest was dealt with before it moved. */
  private *nearMoved(pair: Pair, depths: Float32Array): Work<Pair> {
    yield 0;
    return { ...pair, solid: pair.solid.map((value, point) => (depths[point] === 0 ? 0 : value)) };
  }

  private *measure(layer: number, other: number): Work<Omit<Region, "layer" | "other">[]> {
    const pair = yield* this.pairOf(layer, other);
    if (!pair.mobility.some(Boolean)) return [];
    const { mover, obstacle } = pair;
    const all = [...this.layers.keys()];
    const { poses, sliders } = mover.data;
    const worst = new Worst(mover);
    mover.pose(0);
    const limits = limitsOf(pair, this.settings);
    const plain = [layer, other].map((index) => this.depthsOf(index, all, -1, "total"));
    for (let view = 0; view < poses.length + sliders.length; view++) {
      const [pose, slider] = view < poses.length ? [view, -1] : [0, view - poses.length];
      if (slider >= 0 && !feels(pair, slider) && !this.pushes.some((push) => push.slider === slider)) continue;
      const depths = slider < 0 ? plain : [layer, other].map((index) => this.depthsOf(index, all, slider, "total"));
      mover.pose(pose, depths[0], slider);
      obstacle.pose(pose, depths[1], slider);
      worst.add(probe(pair, limits, this.settings).through, view, lengthsOf(this.settings).lift);
      yield view / (poses.length + sliders.length);
    }
    return worst.regions();
  }

  private *hide(inner: number, outer: number): Work<Uint8Array> {
    if (this.layers[outer].data.seeThrough) return new Uint8Array(this.layers[inner].count);
    const [innerDepths, outerDepths] = [inner, outer].map((index) => this.depthsOf(index, [inner, outer], -1, "total"));
    return yield* findHidden(yield* this.pairOf(inner, outer), innerDepths, outerDepths, this.settings);
  }
}

/** Whether a slider moves either layer where they meet. Most of a face's sliders do not. */
function feels({ mover, obstacle, mobility }: Pair, slider: number): boolean {
  return Boolean(obstacle.data.sliders[slider] ?? mover.data.sliders[slider]?.some((move, i) => move !== 0 && mobility[(i / 3) | 0] > 0));
}

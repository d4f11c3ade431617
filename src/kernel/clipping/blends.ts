// Morph targets in any blend. Each is cleared by itself first, but two that each fit in a gap may not fit together.
// Blends are too many to try. Targets add up, though, so a point's worst blend has every target that takes it towards
// the other layer at its end, and all points can be put in their worst blends at once.
import type { Work } from "../work.js";
import { dotAt } from "../mesh/polygons.js";
import { FACING_SAME } from "../wasm/clippingLayout.js";
import { plus, pointsWhere, smaller } from "./fields.js";
import { type Pair, probe, type Probed } from "./pair.js";
import { isWorthAPush, ROUNDS, SLOPE } from "./push.js";
import { type ClippingSettings, lengthsOf, wayOf } from "./settings.js";
import { smootherOf } from "./smooth.js";

const { max, min } = Math;

/** A morph target at one of its ends, and how far the fix that follows it moves the points of each layer. */
export interface End {
  morph: number;
  mover: Float32Array;
  obstacle: Float32Array;
}

/** The worst blends of a pair's morph targets. All arrays are per point of the mover. */
export class Blends {
  /** How much of the gap each end closes, with the fix that it has. Those that close none are left out. */
  private readonly closings = new Map<number, Float32Array>();
  /** The sum of those, and the part of it by which the mover itself comes out. */
  private readonly closed: Float32Array;
  private readonly swollen: Float32Array;

  /** The obstacle stands at rest, and stays so. `poseMover` puts the mover at rest, moved by `pushed` or otherwise. */
  constructor(
    private readonly pair: Pair,
    private readonly pushed: Float32Array,
    private readonly poseMover: (distances: Float32Array) => void,
    private readonly settings: ClippingSettings,
  ) {
    this.closed = new Float32Array(pushed.length);
    this.swollen = new Float32Array(pushed.length);
  }

  *add(ends: End[]): Work<void> {
    const {
      pair: { mover, obstacle, mobility },
      settings,
    } = this;
    const [{ lift, standOff }, way] = [lengthsOf(settings), wayOf(settings)];
    const points = pointsWhere(mover, (point) => mobility[point] > 0);
    const places = mover.nearest(obstacle, points, standOff);
    this.poseMover(this.pushed);
    for (const end of ends) {
      const [own, other] = [mover, obstacle].map((layer) => {
        const moves = layer.data.morphs[end.morph];
        return moves ? layer.carry(moves, "layerToWorld") : new Float32Array(3 * layer.count);
      });
      const closing = new Float32Array(mover.count);
      points.forEach((point, i) => {
        const { triangle, v, w } = places[i];
        if (triangle < 0) return;
        const swelling = -way * dotAt(own, point, mover.inward, point) - end.mover[point];
        let sum = swelling;
        for (let k = 0; k < 3; k++) {
          const [corner, weight] = [obstacle.data.triangles[3 * triangle + k], k === 0 ? 1 - v - w : k === 1 ? v : w];
          sum += weight * (way * dotAt(other, corner, mover.inward, point) + end.obstacle[corner]);
        }
        // Less is rounding, as where a garment follows the body's target.
        if (sum < lift / 10) return;
        this.closed[point] += closing[point] = sum;
        this.swollen[point] += swelling;
      });
      if (closing.some(Boolean)) this.closings.set(end.morph, closing);
      yield 0;
    }
  }

  /** The ends in a point's worst blend, the one that counts most first. */
  endsAt(point: number): number[] {
    const ends = [...this.closings].filter(([, closing]) => closing[point] > 0);
    return ends.sort(([, a], [, b]) => b[point] - a[point]).map(([morph]) => morph);
  }

  /** How far each point is through the obstacle in its worst blend, as {@link Probed} has it. */
  through(): Float32Array {
    const { closed } = this;
    if (this.closings.size === 0) return closed.map(() => -Infinity);
    return this.probeAt(closed).through;
  }

  /**
   * What to add to each end's push. A point's need is shared out by how much of its gap each end closes. The ends then
   * fill the gap together at most, so every lesser blend fits too.
   */
  *solve(): Work<Map<number, Float32Array>> {
    const {
      pair: { mover, mobility, limits },
      closed,
      pushed,
      settings,
    } = this;
    if (this.closings.size === 0) return new Map();
    const none = new Float32Array(mover.count);
    // What clips with no target on is not the targets' to mend.
    const anyway = this.probeAt(none).needs;
    const caps = closed.map((all, point) => min(all, max(0, limits[point] + this.swollen[point] - pushed[point])));
    const smooth = smootherOf(mover, mobility, wayOf(settings), SLOPE, lengthsOf(settings));
    let moved: Float32Array = none;
    for (let round = 0; round < ROUNDS; round++) {
      const left = plus(caps, moved, -1);
      const needs = smaller(plus(this.probeAt(plus(closed, moved, -1)).needs, anyway, -1), left);
      yield 0;
      if (!isWorthAPush(needs, settings)) break;
      moved = smooth(moved, plus(moved, needs), caps);
    }
    return new Map(
      [...this.closings].map(([morph, closing]) => [
        morph,
        closing.map((own, point) => own && (moved[point] * own) / closed[point]),
      ]),
    );
  }

  /** A probe looks only so deep, so a point goes just through the obstacle, and the rest of its way is added after. */
  private probeAt(closed: Float32Array): Probed {
    const { pair, pushed, settings } = this;
    const { mover, obstacle, mobility, limits } = pair;
    const { standOff, wall } = lengthsOf(settings);
    this.poseMover(pushed);
    const gaps = mover.cast(obstacle, -wayOf(settings), 0, standOff, FACING_SAME, mobility).distances;
    const gone = closed.map((way, point) => min(way, (gaps[point] < Infinity ? gaps[point] : 0) + wall / 2));
    this.poseMover(plus(pushed, gone, -1));
    const { needs, through } = probe(pair, plus(limits, closed), false, settings);
    const rest = plus(closed, gone, -1).map((way, point) => (through[point] > 0 ? way : 0));
    return { needs: plus(needs, rest), through: plus(through, rest) };
  }
}

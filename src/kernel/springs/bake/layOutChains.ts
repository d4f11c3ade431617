// Lays chains of bones down a cloth as a rigger would: evenly round its hem, each running straight up to the pins.
import { distanceBetween } from "../../mesh/measure.js";
import type { Vec3 } from "../../mesh/meshData.js";
import { nextCorner } from "../../mesh/topology.js";
import { addScaled, distance, lerp, scaled, subtract, vec3At } from "../../mesh/vec3.js";
import { type BakedChain, blendAt, type EdgePoint, type RestCloth } from "./bakeData.js";
import type { Panel, Panels } from "./panels.js";

const { floor, max, min, round, sqrt } = Math;

/** A bone is about this many times as long as the chains are apart. */
const ASPECT = 1.25;
/** A point is on the hem if no edge leads on from it more steeply than this, and it is this share of the way down. */
const [LEVEL, LEAST_DEPTH] = [0.3, 0.6];
const LLOYD_STEPS = 60;
/** A chain is traced up the cloth in this many steps for each bone. */
const TRACE_STEPS = 3;

export interface LaidChain extends BakedChain {
  /** The places that it was traced through, from the pins down. */
  trace: EdgePoint[];
  /** Of its tip. */
  depth: number;
}

export const placeOnEdge = (points: ArrayLike<number>, { from, to, share }: EdgePoint): Vec3 =>
  lerp(vec3At(points, from), vec3At(points, to), share);

const leastOf = <T>(items: readonly T[], costOf: (item: T) => number): T => {
  const costs = items.map(costOf);
  return items[costs.reduce((best, cost, i) => (cost < costs[best] ? i : best), 0)];
};

/** At most `budget` bones in all. Their `neighbours` are left empty. */
export function layOutChains(cloth: RestCloth, found: Panels, budget: number): LaidChain[] {
  const chains: LaidChain[] = [];
  let [bonesLeft, areaLeft] = [budget, found.panels.reduce((sum, { area }) => sum + area, 0)];
  // The smallest go first, so that the largest gets what rounding leaves.
  for (const panel of [...found.panels].reverse()) {
    const bones = floor((bonesLeft * panel.area) / areaLeft + 1e-6);
    areaLeft -= panel.area;
    if (bones === 0) continue;
    const rows = min(bones, max(1, round(panel.length / sqrt((ASPECT * panel.area) / bones))));
    const tips = spreadAlongHem(cloth, found, panel, floor(bones / rows));
    for (const trace of traceUp(cloth, found.depths, panel, tips, TRACE_STEPS * rows)) {
      const knots = trace.filter((_, i) => i % TRACE_STEPS === 0);
      chains.push({
        trace,
        knots,
        places: knots.map((knot) => placeOnEdge(cloth.points, knot)),
        depth: found.depths[trace.at(-1)!.to],
        driver: blendAt(cloth.influences, knots[0])[0][0],
        firstBone: cloth.driverCount + budget - bonesLeft,
        neighbours: [],
      });
      bonesLeft -= rows;
    }
  }
  return chains;
}

/** Farthest-point sampling, evened out by Lloyd's algorithm. */
function spreadAlongHem({ points }: RestCloth, { depths, neighbours }: Panels, panel: Panel, count: number): number[] {
  const around = (point: number): number[] => [
    ...neighbours.items.subarray(neighbours.starts[point], neighbours.starts[point + 1]),
  ];
  const hem = panel.points.filter(
    (point) =>
      depths[point] >= LEAST_DEPTH * panel.length &&
      around(point).every((next) => depths[next] - depths[point] < LEVEL * distanceBetween(points, point, next)),
  );
  const places = hem.map((point) => vec3At(points, point));
  const widths = hem.map((point) => min(...around(point).map((next) => distanceBetween(points, point, next))) + 1e-9);
  let centres = [leastOf(places, ([x, y, z]) => z + 1e-3 * (x + y))];
  while (centres.length < min(count, hem.length))
    centres.push(leastOf(places, (place) => -min(...centres.map((centre) => distance(place, centre)))));
  for (let step = 0; step < LLOYD_STEPS; step++) {
    const sums = centres.map((centre) => ({ centre, sum: [0, 0, 0] as Vec3, total: 0 }));
    places.forEach((place, i) => {
      const nearest = leastOf(sums, ({ centre }) => distance(place, centre));
      nearest.sum = addScaled(nearest.sum, place, widths[i]);
      nearest.total += widths[i];
    });
    centres = sums.map(({ centre, sum, total }) => (total > 0 ? scaled(sum, 1 / total) : centre));
  }
  const costTo = (centre: Vec3) => (point: number) => distance(vec3At(points, point), centre) - LEVEL * depths[point];
  return [...new Set(centres.map((centre) => leastOf(hem, costTo(centre))))];
}

/** A stretch of the line round a panel at one depth. */
interface Stretch {
  middle: Vec3;
  length: number;
  start: EdgePoint;
}

function contourOf({ points }: RestCloth, depths: Float64Array, { faces }: Panel, level: number): Stretch[] {
  const contour: Stretch[] = [];
  for (let first = 0; first < faces.length; first += 3) {
    const ends: EdgePoint[] = [];
    for (let corner = first; corner < first + 3; corner++) {
      const one = faces[corner];
      const other = faces[nextCorner(corner)];
      if (depths[one] <= level === depths[other] <= level) continue;
      const [from, to] = depths[one] <= level ? [one, other] : [other, one];
      ends.push({ from, to, share: (level - depths[from]) / (depths[to] - depths[from]) });
    }
    if (ends.length === 0) continue;
    const [a, b] = ends.map((end) => placeOnEdge(points, end));
    for (const start of ends) contour.push({ middle: lerp(a, b, 0.5), length: distance(a, b) + 1e-9, start });
  }
  return contour;
}

/** Up from contour to contour of the depth, keeping the chains evenly apart. Shortest paths would run together. */
function traceUp(cloth: RestCloth, depths: Float64Array, panel: Panel, tips: number[], steps: number): EdgePoint[][] {
  const traces = tips.map((tip): EdgePoint[] => [{ from: tip, to: tip, share: 0 }]);
  let centres = tips.map((tip) => vec3At(cloth.points, tip));
  for (let step = steps - 1; step >= 0; step--) {
    const contours = tips.map((tip) => contourOf(cloth, depths, panel, (depths[tip] * step) / steps));
    const nearestTo = (centre: Vec3, chain: number): EdgePoint =>
      leastOf(contours[chain], ({ start }) => distance(placeOnEdge(cloth.points, start), centre)).start;
    const straight = centres.map(nearestTo);
    const risen = straight.map((knot) => placeOnEdge(cloth.points, knot));
    centres = risen.map((centre, chain) => {
      const own = contours[chain].filter(({ middle }) => leastOf(risen, (other) => distance(middle, other)) === centre);
      const total = own.reduce((sum, { length }) => sum + length, 0);
      const even = own.reduce(
        (sum, { middle, length }) => addScaled(sum, subtract(middle, centre), length / total),
        centre,
      );
      // Moving by less than a face would only make it zigzag.
      return distance(even, centre) < max(0, ...own.map(({ length }) => length)) ? centre : even;
    });
    traces.forEach((trace, chain) => trace.unshift(nearestTo(centres[chain], chain)));
  }
  return traces;
}

// Pairs each place on a garment with the place under it at rest.
import { areaNormal } from "../mesh/measure.js";
import { dotAt } from "../mesh/polygons.js";
import { FACING_ANY } from "../wasm/clippingLayout.js";
import { cellOf } from "./controlPoints.js";
import { pointsWhere } from "./fields.js";
import type { Layer } from "./layer.js";
import type { Lengths } from "./settings.js";

const { abs, max, min } = Math;

/** Surfaces at a wider angle than this are not one over the other. A ruffled skirt is far from square to a leg. */
const LEAST_COSINE = 0.3;
/** A ray that goes this many times further than the garment is from the layer has passed the cloth that lies over its start. */
const DETOUR = 1.5;
/** In `snug` lengths. */
const CELL = 1.5;

/** A place in a triangle, by the weights of its second and third corners. */
export type Place = [triangle: number, v: number, w: number];

/** Three points round a place, and 1 over twice their area at rest, as seen from outside. */
type Plane = [a: number, b: number, c: number, inverseArea: number];

export interface Correspondence {
  under: Place;
  over: Place;
  plane: Plane;
  /** The surface that it stands for. */
  area: number;
}

/** The point of a layer that is nearest to one of its places. */
export const pointNear = ({ data }: Layer, triangle: number, v: number, w: number): number =>
  data.triangles[3 * triangle + (1 - v - w >= max(v, w) ? 0 : v >= w ? 1 : 2)];

/**
 * Both layers are posed at rest. `nearest` says how far each point of the garment is from the inner layer.
 * The closest correspondence in each small cell stands for the rest.
 */
export function findCorrespondences(
  inner: Layer,
  garment: Layer,
  nearest: Float32Array,
  lengths: Lengths,
): Correspondence[] {
  const { lift, standOff, snug, inflation } = lengths;
  const [below, above] = [inner.read(), garment.read()];
  const cells = new Map<number, Omit<Correspondence, "plane"> & { gap: number }>();
  const add = ([x, y, z]: number[], gap: number, area: number, under: Place, over: Place): void => {
    const [size, { home }] = [CELL * snug, inner];
    const cell = cellOf((x - home[0]) / size, (y - home[1]) / size, (z - home[2]) / size);
    const known = cells.get(cell);
    if (known && known.gap <= gap) known.area += area;
    else cells.set(cell, { gap, area: area + (known?.area ?? 0), under, over });
  };
  const [innerPlaceAt, garmentPlaceAt] = [inner, garment].map(placesAtPoints);
  const along = ({ points, inward }: typeof below, point: number, distance: number): number[] =>
    [0, 1, 2].map((k) => points[3 * point + k] + distance * inward[3 * point + k]);

  // Rays go both ways, since either layer may be the finer.
  const out = inner.cast(garment, -1, 0, standOff, FACING_ANY);
  const meets = out.cosines.map((cosine) => Number(cosine > LEAST_COSINE));
  // What the layer itself hides from the garment, such as the inside of a thigh, is not the garment's to follow.
  const hidden = inner.cast(inner, -1, lift, standOff, FACING_ANY, meets).distances;
  for (const point of pointsWhere(inner, (one) => meets[one] > 0 && hidden[one] >= out.distances[one])) {
    const gap = out.distances[point];
    const over = placeIn(above.points, garment.data.triangles, out.triangles[point], along(below, point, -gap));
    if (gap <= DETOUR * nearest[pointNear(garment, ...over)] + 2 * snug)
      add(along(below, point, 0), gap, inner.areas[point], innerPlaceAt(point), over);
  }
  const back = garment.cast(inner, 1, 0, inflation, FACING_ANY);
  for (const point of pointsWhere(garment, (one) => back.cosines[one] > LEAST_COSINE)) {
    const gap = back.distances[point];
    const place = along(above, point, gap);
    const under = placeIn(below.points, inner.data.triangles, back.triangles[point], place);
    add(place, gap, garment.areas[point], under, garmentPlaceAt(point));
  }
  return [...cells.values()].map((one) => ({ ...one, plane: planeAt(inner, below.points, one.under) }));
}

/** Gives a function from a point that some face has to its place. */
function placesAtPoints({ count, data: { triangles } }: Layer): (point: number) => Place {
  const corners = new Uint32Array(count);
  triangles.forEach((point, corner) => (corners[point] = corner));
  return (point) => [(corners[point] / 3) | 0, Number(corners[point] % 3 === 1), Number(corners[point] % 3 === 2)];
}

const spans = new Float64Array(9);

function placeIn(points: Float32Array, triangles: Uint32Array, triangle: number, place: number[]): Place {
  const [a, b, c] = [triangles[3 * triangle], triangles[3 * triangle + 1], triangles[3 * triangle + 2]];
  for (let k = 0; k < 3; k++) {
    spans[k] = points[3 * b + k] - points[3 * a + k];
    spans[3 + k] = points[3 * c + k] - points[3 * a + k];
    spans[6 + k] = place[k] - points[3 * a + k];
  }
  const dot = (i: number, j: number): number => dotAt(spans, i, spans, j);
  const size = dot(0, 0) * dot(1, 1) - dot(0, 1) ** 2;
  const v = min(1, max(0, (dot(1, 1) * dot(0, 2) - dot(0, 1) * dot(1, 2)) / size || 0));
  const w = min(1 - v, max(0, (dot(0, 0) * dot(1, 2) - dot(0, 1) * dot(0, 2)) / size || 0));
  return [triangle, v, w];
}

const normal = new Float64Array(3);
/** No more of a point's neighbours are tried, or the pole of a fan would take the cube of their number. */
const MOST_NEIGHBOURS = 8;

/** A place in a face has that face. One at a point has the widest triangle of that point's neighbours. */
function planeAt(layer: Layer, points: Float32Array, [triangle, v, w]: Place): Plane {
  const {
    neighbours: { starts, items },
    inward,
    data,
  } = layer;
  const a = pointNear(layer, triangle, v, w);
  const ring =
    max(1 - v - w, v, w) === 1
      ? items.subarray(starts[a], min(starts[a + 1], starts[a] + MOST_NEIGHBOURS))
      : data.triangles.subarray(3 * triangle, 3 * triangle + 3);
  let [best, widest]: [Plane, number] = [[a, a, a, 0], 0];
  for (let i = 2; i < ring.length; i++) {
    for (let j = 1; j < i; j++) {
      for (let k = 0; k < j; k++) {
        areaNormal(points, ring[i], ring[j], ring[k], normal);
        const area = -dotAt(normal, 0, inward, a);
        if (abs(area) <= widest) continue;
        widest = abs(area);
        best = [ring[i], ring[j], ring[k], 1 / area];
      }
    }
  }
  return best;
}

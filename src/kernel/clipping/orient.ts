// Works out which way is "in" at each point of a layer. Winding cannot be trusted for that: a piece may be inside out,
// and the lining of a double-walled garment faces the wearer on purpose.
import type { Work } from "../work.js";
import { dotAt } from "../mesh/polygons.js";
import { areaNormal, boundsOf, vertexNormals } from "../mesh/measure.js";
import { piecesOf } from "../mesh/topology.js";
import { FACING_ANY, FACING_OPPOSITE } from "../wasm/clippingLayout.js";
import { blur, pointsWhere } from "./fields.js";
import type { Layer } from "./layer.js";
import type { Lengths } from "./settings.js";

const { min, sqrt } = Math;

/** A piece is inside out if its mean vote, by area, is below this. A sound double wall votes about 0. */
const INSIDE_OUT = -0.3;
/** Rounds of smoothing. Without them, points on either side of a wrinkle would sink through each other. */
const AIM_ROUNDS = 4;
/** Neighbours whose normals agree less than this are at a fold. */
const FOLD_COSINE = 0.6;

/** `wearers` are the innermost layers, already oriented and at rest; none for those themselves. */
export function* orient(layer: Layer, wearers: Layer[], lengths: Lengths): Work<void> {
  const {
    count,
    home,
    areas,
    data: { triangles, normals: authored },
  } = layer;
  const wound = vertexNormals(home, triangles);
  const { pieceOfPoint, count: pieceCount } = piecesOf(layer.edgeEnds, count);
  const signs = new Float32Array(count).fill(1);
  const faces = new Float32Array(triangles.length / 3);
  const aim = (): void => {
    for (let t = 0; t < faces.length; t++) {
      faces[t] = signs[triangles[3 * t]] + signs[triangles[3 * t + 1]] + signs[triangles[3 * t + 2]] < 0 ? -1 : 1;
    }
    layer.aim(
      wound.map((value, i) => -value * signs[(i / 3) | 0]),
      faces,
    );
  };
  const turnPieces = (voteOf: (point: number) => number): void => {
    const sums = new Float64Array(pieceCount);
    for (let point = 0; point < count; point++) sums[pieceOfPoint[point]] += areas[point] * voteOf(point);
    for (let point = 0; point < count; point++) if (sums[pieceOfPoint[point]] < 0) signs[point] *= -1;
    aim();
  };

  turnPieces((point) => dotAt(wound, point, authored, point));
  yield 0;
  const guides = new Float32Array(3 * count);
  guide(layer, wearers, [...areas.keys()], lengths.standOff / 6, guides);
  const isGuided = (point: number): boolean => dotAt(guides, point, guides, point) > 0;
  const votes = wearers.length === 0 ? yield* vote(layer, lengths) : undefined;
  turnPieces((point) =>
    votes
      ? votes[point] - INSIDE_OUT
      : isGuided(point)
        ? signs[point] * dotAt(wound, point, guides, point) - INSIDE_OUT
        : 0,
  );
  yield 0;

  const twins = layer.cast(layer, 1, lengths.lift, lengths.wall, FACING_OPPOSITE).triangles;
  // A lining that hangs too far off to be guided is still the wall that faces the wearer.
  const [loose, ways] = [
    pointsWhere(layer, (point) => twins[point] >= 0 && !isGuided(point)),
    new Float32Array(3 * count),
  ];
  guide(layer, wearers, loose, lengths.standOff, ways);
  const linings = loose.filter((point) => signs[point] * dotAt(wound, point, ways, point) < INSIDE_OUT);
  for (const point of linings) signs[point] *= -1;
  if (linings.length > 0) aim();
  if (votes) {
    // Of two walls back to back, the lining is the one that looks at more of the garment.
    const walls = yield* vote(
      layer,
      lengths,
      Float32Array.from(twins, (twin) => Number(twin >= 0)),
    );
    const lining = blur(
      layer.neighbours,
      walls.map((value, point) => (twins[point] < 0 ? 0.5 : value)),
      2,
    );
    for (let point = 0; point < count; point++) if (lining[point] < 0) signs[point] *= -1;
    aim();
  }
  yield 0;

  // At a fold, a rolled hem or a thin wall, a point's own normal says little. The wearer beside it knows the way.
  const { starts, items } = layer.neighbours;
  const outward = wound.map((value, i) => value * signs[(i / 3) | 0]);
  const led = new Uint8Array(count).map((_, point) => {
    if (!isGuided(point)) return 0;
    let least = 1;
    for (let i = starts[point]; i < starts[point + 1]; i++)
      least = min(least, dotAt(outward, point, outward, items[i]));
    return Number(least < FOLD_COSINE || twins[point] >= 0);
  });
  const inward = blur(
    layer.neighbours,
    outward.map((value, i) => (led[(i / 3) | 0] ? guides[i] : value)),
    AIM_ROUNDS,
    3,
  );
  for (let point = 0; point < count; point++) {
    const length = sqrt(dotAt(inward, point, inward, point)) || 1;
    for (let k = 0; k < 3; k++) inward[3 * point + k] /= -length;
  }
  const normal = new Float64Array(3);
  for (let t = 0; t < faces.length; t++) {
    const [a, b, c] = [triangles[3 * t], triangles[3 * t + 1], triangles[3 * t + 2]];
    if (led[a] + led[b] + led[c] === 0) continue;
    areaNormal(home, a, b, c, normal);
    faces[t] = dotAt(normal, 0, inward, a) + dotAt(normal, 0, inward, b) + dotAt(normal, 0, inward, c) > 0 ? -1 : 1;
  }
  layer.aim(inward, faces);
}

/** Gives each of `points` the outward normal of the wearer nearest to it, if one is within `reach`. */
function guide(layer: Layer, wearers: Layer[], points: number[], reach: number, guides: Float32Array): void {
  const distances = new Float32Array(layer.count).fill(Infinity);
  for (const wearer of wearers) {
    layer.nearest(wearer, points, reach).forEach(({ triangle, distance }, i) => {
      const point = points[i];
      if (distance >= distances[point]) return;
      distances[point] = distance;
      for (let k = 0; k < 3; k++) guides[3 * point + k] = -wearer.inward[3 * wearer.data.triangles[3 * triangle] + k];
    });
  }
}

/** 1 where the layer's far side is behind a point and nothing is before it, -1 for the reverse, and 0 if it cannot tell. */
function* vote(layer: Layer, { lift, wall }: Lengths, mask?: Float32Array): Work<Float32Array> {
  const { diagonal } = boundsOf(layer.home);
  const before = layer.cast(layer, -1, lift, diagonal, FACING_ANY, mask);
  yield 0;
  const behind = layer.cast(layer, 1, wall, diagonal, FACING_ANY, mask);
  yield 0;
  return before.distances.map(
    (distance, point) => Number(behind.distances[point] < Infinity) - Number(distance < Infinity),
  );
}

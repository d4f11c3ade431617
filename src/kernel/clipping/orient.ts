// Works out which way is "in" at each point of a layer. Winding cannot be trusted for that: a piece may be inside out,
// and the lining of a double-walled garment faces the wearer on purpose.
import { boundsOf, vertexNormals } from "../mesh/measure.js";
import { piecesOf } from "../mesh/topology.js";
import type { Work } from "../fit/work.js";
import { FACING_OPPOSITE } from "../wasm/clippingLayout.js";
import { blur } from "./fields.js";
import type { Layer } from "./layer.js";
import type { Lengths } from "./settings.js";

const { sqrt } = Math;

/** A piece is inside out if its points' mean vote is below this. A sound double wall votes about 0. */
const INSIDE_OUT = -0.3;
/** Rounds of smoothing. Without them, points on either side of a wrinkle would sink through each other. */
const AIM_ROUNDS = 3;

export function* orient(layer: Layer, lengths: Lengths): Work<void> {
  const { count, home, data: { triangles, normals: authored } } = layer;
  const wound = vertexNormals(home, triangles);
  const pieces = piecesOf(layer.edgeEnds, count);
  const sumByPiece = (of: (point: number) => number): Float64Array => {
    const sums = new Float64Array(pieces.count);
    pieces.pieceOfPoint.forEach((piece, point) => (sums[piece] += of(point)));
    return sums;
  };
  const agreement = sumByPiece((p) => wound[3 * p] * authored[3 * p] + wound[3 * p + 1] * authored[3 * p + 1] + wound[3 * p + 2] * authored[3 * p + 2]);
  let signs = Float32Array.from(pieces.pieceOfPoint, (piece) => (agreement[piece] < 0 ? -1 : 1));
  const facing = (): Float32Array =>
    new Float32Array(triangles.length / 3).map((_, t) => (signs[triangles[3 * t]] + signs[triangles[3 * t + 1]] + signs[triangles[3 * t + 2]] < 0 ? -1 : 1));
  const aim = (): void => layer.aim(wound.map((value, i) => -value * signs[(i / 3) | 0]), facing());

  aim();
  let votes = yield* vote(layer, lengths);
  const margins = sumByPiece((point) => votes[point] - INSIDE_OUT);
  if (margins.some((margin) => margin < 0)) {
    signs = signs.map((sign, point) => (margins[pieces.pieceOfPoint[point]] < 0 ? -sign : sign));
    aim();
    votes = yield* vote(layer, lengths);
  }

  // Of two walls back to back, the lining is the one that looks at more of the garment.
  const twins = layer.cast(layer, 1, lengths.lift, lengths.wall, FACING_OPPOSITE);
  const lining = blur(layer.neighbours, votes.map((value, point) => (twins.triangles[point] < 0 ? 0.5 : value)), 2);
  signs = signs.map((sign, point) => (lining[point] < 0 ? -sign : sign));
  yield 0;

  const faces = facing();
  const outward = triangles.map((_, corner) => triangles[faces[(corner / 3) | 0] > 0 ? corner : corner + 2 - 2 * (corner % 3)]);
  const inward = blur(layer.neighbours, vertexNormals(home, outward), AIM_ROUNDS, 3);
  for (let i = 0; i < inward.length; i += 3) {
    const length = sqrt(inward[i] * inward[i] + inward[i + 1] * inward[i + 1] + inward[i + 2] * inward[i + 2]) || 1;
    for (let k = 0; k < 3; k++) inward[i + k] /= -length;
  }
  layer.aim(inward, faces);
}

/** 1 where the layer's far side is behind a point and nothing is before it, -1 for the reverse, and 0 if it cannot tell. */
function* vote(layer: Layer, { lift, wall }: Lengths): Work<Float32Array> {
  const { diagonal } = boundsOf(layer.home);
  const before = layer.cast(layer, -1, lift, diagonal);
  yield 0;
  const behind = layer.cast(layer, 1, wall, diagonal);
  yield 0;
  return before.distances.map((distance, point) => Number(behind.distances[point] < Infinity) - Number(distance < Infinity));
}

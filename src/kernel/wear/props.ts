// A pack, a sword or a tail is not something that clothes go over.
import { facesWhere } from "../mesh/pieces.js";
import { piecesOf, spanningSides } from "../mesh/topology.js";
import type { Chains, Coordinates } from "./chains.js";
import { completeSections, cutSections, sectionAt } from "./sections.js";
import { LEG, type Placed, TRUNK } from "./stick.js";
import { WORN } from "./wearData.js";

const { hypot } = Math;

/** A piece is on one side of the body if the mean of its directions from the bone is this long. */
const ONE_SIDED = 0.75;
/** Such a piece is a prop if it reaches this far off what goes round the body. */
const STANDS_OFF = 0.1;

export function withoutProps(
  { triangles, stick }: Placed,
  layers: Uint8Array,
  coordinates: Coordinates,
  chains: Chains,
): Uint32Array {
  const { parts, local, outward } = coordinates;
  const { count, pieceOfPoint } = piecesOf(spanningSides(triangles), parts.length);
  const sums = new Float64Array(4 * count);
  for (let point = 0; point < parts.length; point++) {
    const at = 4 * pieceOfPoint[point];
    sums[at + 3]++;
    if (layers[point] === WORN || (parts[point] !== TRUNK && parts[point] < LEG)) continue;
    for (let k = 0; k < 3; k++) sums[at + k] += outward[3 * point + k];
  }
  const isAside = new Uint8Array(count).map((_, piece) =>
    Number(hypot(sums[4 * piece], sums[4 * piece + 1], sums[4 * piece + 2]) > ONE_SIDED * sums[4 * piece + 3]),
  );
  if (!isAside.includes(1)) return triangles;
  const cuts = cutSections(
    facesWhere(triangles, (a) => !isAside[pieceOfPoint[a]]),
    coordinates,
    chains,
  );
  // A body of loose panels has nothing else to go by.
  if (cuts[TRUNK].filter(Boolean).length < 3) return triangles;
  const [sections, section, isProp] = [completeSections(cuts, stick), new Float64Array(4), new Uint8Array(count)];
  pieceOfPoint.forEach((piece, point) => {
    if (!isAside[piece]) return;
    sectionAt(sections[parts[point]], local[3 * point], section);
    const [u, v] = [local[3 * point + 1] - section[0], local[3 * point + 2] - section[1]];
    if (hypot(u / (section[2] + STANDS_OFF), v / (section[3] + STANDS_OFF)) > 1) isProp[piece] = 1;
  });
  return facesWhere(triangles, (a) => !isProp[pieceOfPoint[a]]);
}

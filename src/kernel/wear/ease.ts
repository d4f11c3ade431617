// How far each point of a garment stood from the body that it was made for.
import { facesWhere } from "../mesh/pieces.js";
import type { Chains, Coordinates } from "./chains.js";
import { EASE, type Origin } from "./madeFor.js";
import type { Proportions } from "./repose.js";
import { bodyWithin, completeSections, cutSections, type Cuts, firstOf, sectionAt, type Sections } from "./sections.js";

import { LEG, smoothstep, TRUNK } from "./stick.js";
import type { Tailoring } from "./tailoring.js";
const { hypot, max } = Math;

/** A body's section is squarer than an ellipse, by up to this share of its radius. */
const SQUARENESS = 0.3;
/** Cloth rests on the shoulders by its weight, and their slope makes it seem up to this much farther off. */
const SHOULDER_SLOPE = 0.04;

export interface Ease extends Proportions {
  /** The garment's own. */
  cuts: Cuts;
  gaps: Float32Array;
  /** Per point: 1 where the gap was measured from skin, and 0 where the garment's own shape suggested it. */
  isMeasured: Uint8Array;
}

export function measureEase(
  { garment, body, heights }: Origin,
  chains: Chains,
  coordinates: Coordinates,
  { isSkirt }: Tailoring,
): Ease {
  // A skirt says nothing of the legs in it.
  const faces = facesWhere(garment.triangles, (a) => !isSkirt[a] || coordinates.parts[a] < LEG);
  const cuts = cutSections(faces, coordinates, chains);
  const inferred = bodyWithin(cuts, EASE);
  const skin = body ? cutSections(body.skin, body.coordinates, chains) : inferred;
  const known = firstOf(skin, inferred);
  // Many figures have no skin under their clothes.
  const hasSkin = skin.map(
    (stations, part) => 2 * stations.filter(Boolean).length >= cuts[part].filter(Boolean).length,
  );
  const sections = completeSections(known, garment.stick);
  const gaps = inferGaps(coordinates, sections, completeSections(firstOf(cuts, known), garment.stick));
  const isMeasured = new Uint8Array(gaps.length);
  heights?.forEach((height, point) => {
    if (Number.isNaN(height) || !hasSkin[coordinates.parts[point]]) return;
    gaps[point] = height;
    isMeasured[point] = 1;
  });
  return { chains, sections, cuts, gaps, isMeasured };
}

/** The room that a point's ring has in its direction, or more if the point stands out from the ring. */
function inferGaps({ parts, local }: Coordinates, body: Sections, garment: Sections): Float32Array {
  const [inner, outer] = [new Float64Array(4), new Float64Array(4)];
  return Float32Array.from(parts, (part, point) => {
    sectionAt(body[part], local[3 * point], inner);
    sectionAt(garment[part], local[3 * point], outer);
    const [u, v] = [local[3 * point + 1] - inner[0], local[3 * point + 2] - inner[1]];
    const distance = hypot(u, v) || 1;
    const radiusOf = (section: Float64Array): number => distance / (hypot(u / section[2], v / section[3]) || Infinity);
    const s = local[3 * point];
    const slope = part === TRUNK ? SHOULDER_SLOPE * (smoothstep(0.6, 0.9, s) - smoothstep(2, 2.4, s)) : 0;
    return max(EASE, max(radiusOf(outer) - radiusOf(inner), distance - (1 + SQUARENESS) * radiusOf(inner)) - slope);
  });
}

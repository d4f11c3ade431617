// Carries a garment from one figure's pose and proportions to another's. A point keeps its share of the way along its
// limb, and its distance from the limb's section, so that a hem ends where it did and loose cloth keeps its room.
import { lerp } from "../mesh/vec3.js";
import { inSlices, type Work } from "../work.js";
import { type Chains, type Coordinates, locate, pastJoint, type Segment, SKIRT } from "./chains.js";
import { DeformationGraph } from "./deformationGraph.js";
import { sectionAt, type Sections } from "./sections.js";
import { ARM, armShareOf, FOOT, HEAD, LEG, PARTS, type Placed, smoothstep, TRUNK } from "./stick.js";
import { legShareAt, type Tailoring } from "./tailoring.js";

const { max, min, sqrt } = Math;

/** Two segments blend over this share of the shorter one, on each side of their joint. */
const BLEND = 0.3;
const SHOULDER_BLEND = 0.04;

export interface Proportions {
  chains: Chains;
  sections: Sections;
}

export interface Reposed {
  points: Float32Array;
  /** Nine numbers per point: where the limb that it is on has turned x, y and z. */
  turns: Float32Array;
}

const resized = (segment: Segment, length: number): Segment => ({
  ...segment,
  length,
  b: lerp(segment.a, segment.b, length / segment.length),
});

/**
 * A collar does not grow with a long neck, and a cuff that falls past the wrist goes by the length of the arm. Only a glove
 * goes by that of the hand.
 */
export function withCollarAndCuffs(to: Chains, from: Chains, { parts, local }: Coordinates): Chains {
  return to.map((chain, part) => {
    if (part === TRUNK) return [chain[0], chain[1], resized(chain[2], min(chain[2].length, from[TRUNK][2].length))];
    if ((part & ~1) !== ARM || parts.some((own, point) => own === part && local[3 * point] > 2.7)) return chain;
    const [upper, lower, hand] = chain;
    const length = (from[part][2].length * lower.length) / from[part][1].length;
    return [upper, lower, resized(hand, length)];
  });
}

export function* repose(
  garment: Placed,
  { sides, isSkirt, limbs, links }: Tailoring,
  from: Proportions,
  to: Proportions,
): Work<Reposed> {
  const { points, shares, stick } = garment;
  const reposed = { points: new Float32Array(points.length), turns: new Float32Array(3 * points.length) };
  const [local, before, after] = [new Float64Array(3), new Float64Array(4), new Float64Array(4)];

  // A wider blend than the artist's keeps the shoulders from bunching when the arms go from an A to a T.
  const authored = new Float32Array(2 * sides.length).map((_, i) => armShareOf(shares, i >> 1, i & 1));
  const arms = new DeformationGraph(points, limbs, links, SHOULDER_BLEND).blurred(authored, 2);

  const addSegment = (point: number, part: number, k: number, weight: number): void => {
    const [source, target] = [from.chains[part][k], to.chains[part][k]];
    locate(source, points, point, local);
    sectionAt(from.sections[part], k + local[0], before);
    sectionAt(to.sections[part], k + local[0], after);
    const [u, v] = [local[1] - before[0], local[2] - before[1]];
    const inside = 1 / max(1, sqrt((u / before[2]) ** 2 + (v / before[3]) ** 2));
    const newU = after[0] + u * (1 + inside * (after[2] / before[2] - 1));
    const newV = after[1] + v * (1 + inside * (after[3] / before[3] - 1));
    const within = min(1, max(0, local[0]));
    // Past the ends of a segment, lengths go by the segment that is there.
    const ratioOf = (chain: number, i: number): number =>
      to.chains[chain][i] ? to.chains[chain][i].length / from.chains[chain][i].length : 1;
    const ratio =
      local[0] > 1 ? ratioOf(part, k + 1) : part === TRUNK && k === 0 ? ratioOf(LEG, 0) : ratioOf(part, k - 1);
    const beyond = (local[0] - within) * source.length * ratio;
    for (let axis = 0; axis < 3; axis++) {
      const centre = target.a[axis] + within * (target.b[axis] - target.a[axis]) + beyond * target.along[axis];
      reposed.points[3 * point + axis] += weight * (centre + newU * target.u[axis] + newV * target.v[axis]);
      for (let row = 0; row < 3; row++) {
        reposed.turns[9 * point + 3 * row + axis] +=
          weight *
          (source.along[row] * target.along[axis] + source.u[row] * target.u[axis] + source.v[row] * target.v[axis]);
      }
    }
  };
  const addPart = (point: number, part: number, weight: number): void => {
    const chain = from.chains[part];
    for (let k = 0, left = weight; left > 0; k++) {
      const blend = k + 1 < chain.length ? BLEND * min(chain[k].length, chain[k + 1].length) : 0;
      const later = blend && left * smoothstep(-blend, blend, pastJoint(chain, k + 1, points, point));
      if (later < left) addSegment(point, part, k, left - later);
      left = later;
    }
  };
  yield* inSlices(sides.length, (start, end) => {
    for (let point = start; point < end; point++) {
      const head = min(shares[PARTS * point + HEAD], 1 - arms[2 * point] - arms[2 * point + 1]);
      let rest = 1 - head;
      addPart(point, HEAD, head);
      for (let side = 0; side < 2; side++) {
        const [arm, foot] = [arms[2 * point + side], shares[PARTS * point + FOOT + side]];
        addPart(point, ARM + side, arm);
        addPart(point, FOOT + side, foot);
        rest -= arm + foot;
      }
      const legs = rest * legShareAt(points[3 * point + 1], stick.legs[0][1][1]);
      addPart(point, TRUNK, rest - legs);
      if (isSkirt[point]) addPart(point, SKIRT, legs);
      else
        for (let side = 0; side < 2; side++)
          addPart(point, LEG + side, (legs * (1 + (1 - 2 * side) * sides[point])) / 2);
    }
  });
  return reposed;
}

// A figure's girth: an ellipse at each of a few stations along each chain.
import { nextCorner } from "../mesh/topology.js";
import { type Chains, type Coordinates, CROTCH, SKIRT } from "./chains.js";
import { ARM, FOOT, HEAD, LEG, type Stick, TRUNK } from "./stick.js";

const { abs, ceil, floor, hypot, max, min, PI, sqrt } = Math;

/** Stations to a segment. */
const STEPS = 6;
/** A cut goes round its limb if it is at least this share as long as its ellipse. */
const CLOSED = 0.7;
/** People of one build differ in girth, from place to place, by up to this factor. */
const SPREAD = 1.15;

/** The centre along `u` and `v`, and the half axes along them. */
export type Section = [u: number, v: number, halfU: number, halfV: number];
/** By part, then by station. */
export type Sections = Section[][];
export type Cuts = (Section | undefined)[][];

/** A person's half axes at even steps along each chain, from surveys of adults of both sexes. */
// prettier-ignore
const USUAL: Record<number, number[][]> = {
  [TRUNK]: [[0.175, 0.115], [0.145, 0.105], [0.16, 0.12], [0.175, 0.085], [0.15, 0.075], [0.13, 0.07], [0.11, 0.065], [0.065, 0.06], [0.058, 0.06], [0.058, 0.06]],
  [HEAD]: [[0.07, 0.095], [0.08, 0.1], [0.04, 0.05]],
  [ARM]: [[0.055, 0.055], [0.048, 0.048], [0.04, 0.04], [0.038, 0.038], [0.025, 0.028], [0.025, 0.05], [0.015, 0.03]],
  [FOOT]: [[0.04, 0.055], [0.048, 0.035], [0.035, 0.015]],
  [LEG]: [[0.09, 0.1], [0.075, 0.08], [0.055, 0.058], [0.052, 0.056], [0.035, 0.042]],
};
const kindOf = (part: number): number => (part < ARM ? part : part & ~1);

function usualAt(part: number, share: number): number[] {
  const table = USUAL[kindOf(part)];
  const at = share * (table.length - 1);
  const row = min(floor(at), table.length - 2);
  return table[row].map((half, k) => half + (at - row) * (table[row + 1][k] - half));
}

/** Where limbs meet, a cut runs from one into the other and says nothing of either. */
function isClear(part: number, s: number): boolean {
  if (part === TRUNK) return s < 0.7 || s === 1 || s > 2.4;
  return kindOf(part) === ARM ? s > 0.4 && s <= 2 : kindOf(part) === LEG ? s > CROTCH : s < 1;
}

/** Cuts the faces at each station. A cut that does not go round its limb is left out. */
export function cutSections(triangles: Uint32Array, { parts, local }: Coordinates, chains: Chains): Cuts {
  const boxes = chains
    .slice(0, SKIRT)
    .map(({ length }) =>
      Array.from({ length: length && STEPS * length + 1 }, () => [Infinity, Infinity, -Infinity, -Infinity, 0]),
    );
  const ends = new Float64Array(6);
  for (let first = 0; first < triangles.length; first += 3) {
    const [a, b, c] = [triangles[first], triangles[first + 1], triangles[first + 2]];
    if (parts[a] !== parts[b] || parts[a] !== parts[c]) continue;
    const stations = boxes[parts[a]];
    const last = min(stations.length - 1, floor(STEPS * max(local[3 * a], local[3 * b], local[3 * c])));
    for (let i = max(0, ceil(STEPS * min(local[3 * a], local[3 * b], local[3 * c]))); i <= last; i++) {
      const box = stations[i];
      let count = 0;
      for (let corner = first; corner < first + 3; corner++) {
        const p = 3 * triangles[corner];
        const q = 3 * triangles[nextCorner(corner)];
        if (local[p] < i / STEPS === local[q] < i / STEPS) continue;
        const t = (i / STEPS - local[p]) / (local[q] - local[p]);
        for (let k = 0; k < 2; k++) {
          const value = (ends[count++] = local[p + 1 + k] + t * (local[q + 1 + k] - local[p + 1 + k]));
          box[k] = min(box[k], value);
          box[2 + k] = max(box[2 + k], value);
        }
      }
      if (count === 4) box[4] += hypot(ends[0] - ends[2], ends[1] - ends[3]);
    }
  }
  return boxes.map((stations, part) =>
    stations.map(([u0, v0, u1, v1, length], i): Section | undefined => {
      const section: Section = [(u0 + u1) / 2, (v0 + v1) / 2, (u1 - u0) / 2, (v1 - v0) / 2];
      const [u, v, halfU, halfV] = section;
      // At the shoulders the trunk is open towards both arms.
      const needed = (part === TRUNK && i === STEPS ? 0.5 : 1) * CLOSED * PI * (halfU + halfV);
      const isRound = length > needed && abs(u) < 1.2 * halfU && abs(v) < 1.2 * halfV;
      return isRound && isClear(part, i / STEPS) ? section : undefined;
    }),
  );
}

/**
 * The body that a garment's own cuts suggest. It has the build of the tightest ring, since a garment holds on somewhere.
 * A ring that such a body could fill is snug, and any wider one hangs loose.
 */
export function bodyWithin(garment: Cuts, ease: number): Cuts {
  const ratios = garment.flatMap((cuts, part) =>
    cuts.flatMap((cut, i) => {
      const [halfU, halfV] = usualAt(part, i / (cuts.length - 1));
      return cut && part !== HEAD ? sqrt(((cut[2] - ease) * (cut[3] - ease)) / (halfU * halfV)) || 0 : [];
    }),
  );
  const build = ratios.length > 0 ? max(1, min(...ratios)) : 1;
  return garment.map((cuts, part) =>
    cuts.map((cut, i) => {
      if (!cut) return undefined;
      const halves = usualAt(part, i / (cuts.length - 1)).map((usual, k) =>
        cut[2 + k] - ease < SPREAD * build * usual
          ? max(cut[2 + k] - ease, cut[2 + k] / 2)
          : max(build * usual, 2 * SPREAD * build * usual - cut[2 + k] + ease),
      );
      // The body lies as near its bone as the ring lets it.
      const centre = halves.map((half, k) => {
        const room = max(0, cut[2 + k] - ease - half);
        return min(cut[k] + room, max(cut[k] - room, 0));
      });
      return [...centre, ...halves] as Section;
    }),
  );
}

/** Fills the gaps between cuts with a person's usual shape, at the girth of the nearest cuts, and evens out the rest. */
export function completeSections(cuts: Cuts, stick: Stick): Sections {
  const sections = cuts.map((stations, part) => {
    const usual = stations.map((_, i) => usualAt(part, i / (stations.length - 1)));
    const relative = stations.map((cut, i) => cut && [cut[0], cut[1], cut[2] / usual[i][0], cut[3] / usual[i][1]]);
    if (part === TRUNK) {
      const [u, v, , depth] = relative[STEPS] ?? relative.slice(0, STEPS).filter(Boolean).at(-1) ?? [0, 0, 1, 1];
      relative[STEPS] = [relative[STEPS] ? 0 : u, v, stick.arms[0][0][0] / usual[STEPS][0], depth];
    }
    const known = relative.flatMap((cut, i) => (cut ? i : []));
    const filled = relative.map((_, i) => {
      if (known.length === 0) return [0, 0, 1, 1];
      const before = known.filter((other) => other <= i).at(-1) ?? known[0];
      const after = known.find((other) => other >= i) ?? before;
      const t = after > before ? (i - before) / (after - before) : 0;
      return relative[before]!.map((value, k) => value + t * (relative[after]![k] - value));
    });
    return filled.map(
      (own, i) =>
        own.map((value, k) => {
          const even = (2 * value + (filled[i - 1] ?? own)[k] + (filled[i + 1] ?? own)[k]) / 4;
          return k < 2 ? even : even * usual[i][k - 2];
        }) as Section,
    );
  });
  return [...sections, hangRoundLegs(sections, stick)];
}

/** The sections of a sheet that hangs from the hips: straight down from whatever is widest, and taut in between. */
function hangRoundLegs(sections: Sections, { legs }: Stick): Section[] {
  const halfStance = (i: number): number => {
    const k = min(1, floor(i / STEPS));
    const [upper, lower] = [k, k + 1].map((joint) => (legs[0][joint][0] - legs[1][joint][0]) / 2);
    return upper + (i / STEPS - k) * (lower - upper);
  };
  const reaches = [0, 1].flatMap((k) =>
    [-1, 1].map((way) => {
      const reachOf = (section: Section, shift: number): number => way * (section[k] + shift) + section[2 + k];
      // Down a leg, u is -x.
      const [u, ...rest] = sections[TRUNK][0];
      let widest = reachOf([-u, ...rest], 0);
      const hung = sections[LEG].map((_, i) => {
        for (let side = 0; side < 2 && i > CROTCH * STEPS; side++)
          widest = max(widest, reachOf(sections[LEG + side][i], k ? 0 : (2 * side - 1) * halfStance(i)));
        return widest;
      });
      return hung.map((own, i) => {
        for (let a = 0; a < i; a++)
          for (let b = i + 1; b < hung.length; b++) own = max(own, hung[a] + ((i - a) / (b - a)) * (hung[b] - hung[a]));
        return own;
      });
    }),
  );
  return sections[LEG].map((_, i) => {
    const [u0, u1, v0, v1] = reaches.map((reach) => reach[i]);
    return [(u1 - u0) / 2, (v1 - v0) / 2, (u1 + u0) / 2, (v1 + v0) / 2];
  });
}

/** Writes the section at `s` along a chain. */
export function sectionAt(stations: Section[], s: number, out: Float64Array): void {
  const at = min(stations.length - 1, max(0, STEPS * s));
  const row = min(floor(at), stations.length - 2);
  for (let k = 0; k < 4; k++) out[k] = stations[row][k] + (at - row) * (stations[row + 1][k] - stations[row][k]);
}

/** For each station, the first of the lists that has a cut there. */
export const firstOf = (...lists: Cuts[]): Cuts =>
  lists[0].map((cuts, part) => cuts.map((_, i) => lists.find((list) => list[part][i])?.[part][i]));

/** The wearer's cuts, widened where its clothes need more room than the garment had to spare. */
export function withRoomForClothes(skin: Cuts, dressed: Cuts, garment: Cuts, madeFor: Sections): Cuts {
  return dressed.map((cuts, part) =>
    cuts.map((outer, i) => {
      const [inner, ring] = [skin[part][i], garment[part][i]];
      if (!inner || !outer) return inner ?? outer;
      const section = [...inner] as Section;
      for (let k = 0; k < 2; k++) {
        const spare = ring ? max(0, ring[2 + k] - madeFor[part][i][2 + k]) : 0;
        const low = min(inner[k] - inner[2 + k], outer[k] - outer[2 + k] + spare);
        const high = max(inner[k] + inner[2 + k], outer[k] + outer[2 + k] - spare);
        [section[k], section[2 + k]] = [(low + high) / 2, (high - low) / 2];
      }
      return section;
    }),
  );
}

// The body round each limb, as a radius for each of a few stations along it and sectors round it.
//
// A fan of rays from the bone finds the innermost surface. Where that does not close round the limb, or flares far
// faster than flesh does, no skin was modelled, and the limb is continued from the last station that had some.
import type { Vec3 } from "../mesh/meshData.js";
import { addScaled, cross, distance, dot, lerp, normalized, scaled, subtract } from "../mesh/vec3.js";
import type { TriangleTree } from "../spatial/triangleTree.js";
import type { Work } from "../work.js";
import type { BodyCapsule } from "./figureData.js";
import { ARM, FOOT, HAND, HEAD, type Limb, type Stance, type StickFigure } from "./limbs.js";

const { abs, atan2, cos, floor, max, min, PI, sin, sqrt } = Math;

const STATIONS = 5;
const SECTORS = 16;
/** A fan closes round its limb if this share of its rays meet something. */
const CLOSED = 0.75;
/** Towards the trunk, a limb's radius grows by at most this much per length; where it is inferred, by the second. */
const STEEPEST_TAPER = 0.35;
const USUAL_TAPER = 0.07;
/** With nothing to go by, a wrist or an ankle, and a trunk, have these radii as shares of their limb's length. */
const SLENDER = 0.05;
const STOUT = 0.25;
/** Flesh is at most this many times as far from its bone one way as it is most ways. A longer ray ran into a limb. */
const MOST_OVAL = 1.7;
/** Hips are at most this many times as wide as the waist, or the thighs together. */
const WIDEST_HIPS = 1.3;
/** A capsule fills this share of the room under the skin. */
const CORE = 0.9;

export interface BodyLimb extends Limb {
  /** Two directions across it. The first sector lies along `u`. */
  u: Vec3;
  v: Vec3;
  /** By station, then sector. */
  radii: Float32Array;
  meanRadius: number;
  /** How many of its stations have no skin. */
  inferred: number;
  /** The triangles that its closed fans met. */
  met: number[];
}

const directionOf = ({ u, v }: BodyLimb, sector: number): Vec3 =>
  addScaled(scaled(u, cos((2 * PI * sector) / SECTORS)), v, sin((2 * PI * sector) / SECTORS));
const stationOf = ({ a, b }: Limb, station: number): Vec3 => lerp(a, b, station / (STATIONS - 1));
const fanOf = <T extends Float32Array | Int32Array>(values: T, station: number): T =>
  values.subarray(SECTORS * station, SECTORS * (station + 1)) as T;
const meanOf = (values: Float32Array): number => values.reduce((sum, value) => sum + value) / values.length;

/** Of a rig that is not a humanoid, only the limbs that something closes round are kept. */
export function measureBody({ limbs, stance, up }: StickFigure, tree: TriangleTree): BodyLimb[] {
  const body: BodyLimb[] = [];
  for (const limb of limbs) {
    const along = normalized(subtract(limb.b, limb.a));
    const side =
      stance && abs(dot(stance.left, along)) < 0.7
        ? stance.left
        : abs(dot(up, along)) < 0.7
          ? up
          : ([up[1], up[2], up[0]] as const);
    const v = normalized(cross(along, side));
    const measured: BodyLimb = {
      ...limb,
      u: cross(v, along),
      v,
      radii: new Float32Array(0),
      meanRadius: 0,
      inferred: 0,
      met: [],
    };
    const triangles = castFans(measured, tree);
    if (limb.kind === "arm" || limb.kind === "leg") taper(measured, body.at(-1), stance!);
    else close(measured, triangles, limb.kind === "trunk" ? STOUT : SLENDER);
    measured.meanRadius = meanOf(measured.radii);
    if (limb.kind !== "other" || 2 * measured.inferred < STATIONS) body.push(measured);
  }
  if (stance) narrowHips(body, stance);
  return body;
}

function castFans(limb: BodyLimb, tree: TriangleTree): Int32Array {
  const [origins, directions] = [0, 1].map(() => new Float32Array(3 * STATIONS * SECTORS));
  for (let ray = 0; ray < STATIONS * SECTORS; ray++) {
    origins.set(stationOf(limb, floor(ray / SECTORS)), 3 * ray);
    directions.set(directionOf(limb, ray % SECTORS), 3 * ray);
  }
  const { distances, triangles } = tree.raycasts(origins, directions);
  limb.radii = distances;
  return triangles;
}

/** Mends a fan's misses and strays. Returns its median, or undefined if it does not close. */
function mend(fan: Float32Array): number | undefined {
  const sorted = fan.slice().sort();
  if (sorted[CLOSED * SECTORS - 1] === Infinity) return undefined;
  const median = sorted[SECTORS / 2];
  fan.forEach((radius, sector) => (fan[sector] = radius === Infinity ? median : min(radius, MOST_OVAL * median)));
  return median;
}

/** Stations that are open take the thinnest of the others. */
function close(limb: BodyLimb, triangles: Int32Array, share: number): void {
  const medians = Array.from({ length: STATIONS }, (_, station) => mend(fanOf(limb.radii, station)));
  const known = medians.filter((median) => median !== undefined);
  const radius = known.length > 0 ? min(...known) : share * limb.reach;
  medians.forEach((median, station) => {
    if (median === undefined) clamp(fanOf(limb.radii, station), radius);
    else limb.met.push(...fanOf(triangles, station).filter((triangle) => triangle >= 0));
  });
  limb.inferred = STATIONS - known.length;
}

function clamp(fan: Float32Array, radius: number): void {
  fan.forEach((own, sector) => (fan[sector] = min(own, radius)));
}

/** Works from the tip of an arm or a leg towards the trunk. `last` is the limb that was measured before. */
function taper(limb: BodyLimb, last: BodyLimb | undefined, { hips, left, hipWidth }: Stance): void {
  const step = distance(limb.a, limb.b) / (STATIONS - 1);
  const continues =
    last?.side === limb.side && (last.kind === limb.kind || (last.kind === "hand" && limb.kind === "arm"));
  // A sleeve may hide the wrist, but not the hand.
  let radius = !continues
    ? undefined
    : max(...(last.kind === "hand" ? [1, 2] : [0]).map((station) => meanOf(fanOf(last.radii, station))));
  for (let station = STATIONS - 1; station >= 0; station--) {
    const fan = fanOf(limb.radii, station);
    let isOpen = false;
    if (limb.kind === "leg") {
      // A leg has something between it and the other one. A skirt has not.
      const outside = (limb.side ? -1 : 1) * dot(subtract(stationOf(limb, station), hips), left);
      const inner = limb.side ? 0 : SECTORS / 2;
      const room = min(max(outside, 0) + 0.25 * hipWidth, MOST_OVAL * fan[(inner + SECTORS / 2) % SECTORS]);
      isOpen = !(fan[inner] <= room);
    }
    const median = isOpen ? undefined : mend(fan);
    const widest = radius === undefined ? Infinity : radius + STEEPEST_TAPER * step;
    if (median !== undefined && median <= widest) {
      // Something modelled inside a limb, such as the end of the next one, must not make the rest look loose.
      radius = max(meanOf(fan), (radius ?? 0) - STEEPEST_TAPER * step);
    } else {
      radius = min(
        radius === undefined ? SLENDER * limb.reach : radius + USUAL_TAPER * step,
        CORE * fan.slice().sort()[SECTORS / 4],
      );
      clamp(fan, radius);
      limb.inferred++;
    }
  }
}

/** With no skin under a skirt, the fans at the hips meet the skirt. */
function narrowHips(body: BodyLimb[], { hipWidth }: Stance): void {
  const [pelvis, belly] = body.filter(({ kind }) => kind === "trunk");
  const thigh = meanOf(fanOf(body.filter(({ kind }) => kind === "leg")[1].radii, 0));
  pelvis.radii.forEach((radius, ray) => {
    const sector = ray % SECTORS;
    const thighs = thigh + 0.5 * hipWidth * abs(cos((2 * PI * sector) / SECTORS));
    pelvis.radii[ray] = min(radius, WIDEST_HIPS * max(thighs, belly.radii[SECTORS + sector]));
  });
}

export interface Gaps {
  gaps: Float32Array;
  outward: Float32Array;
  /** The index of the nearest limb. */
  limbOfPoint: Uint16Array;
}

/** Measures each point against the limbs that its zone may lie on. The head is left out. */
export function* measureGaps(points: Float32Array, zones: Uint8Array, body: BodyLimb[]): Work<Gaps> {
  const gaps = new Float32Array(zones.length).fill(Infinity);
  const outward = new Float32Array(points.length);
  const limbOfPoint = new Uint16Array(zones.length);
  // The trunk goes first: it settles most points, which spares the others most of their work.
  const order = Array.from(body.keys()).sort(
    (a, b) => Number(body[b].kind === "trunk") - Number(body[a].kind === "trunk"),
  );
  for (const index of order) {
    yield 0;
    const limb = body[index];
    const {
      a: [ax, ay, az],
      u: [ux, uy, uz],
      v: [vx, vy, vz],
      radii,
    } = limb;
    const [dx, dy, dz] = subtract(limb.b, limb.a);
    const perSquare = 1 / (dx * dx + dy * dy + dz * dz || 1);
    const widest = max(...radii);
    const served = zonesServedBy(limb, body[index + 1]);
    for (let point = 0; point < zones.length; point++) {
      if (!((served >> zones[point]) & 1)) continue;
      let x = points[3 * point] - ax;
      let y = points[3 * point + 1] - ay;
      let z = points[3 * point + 2] - az;
      const t = min(1, max(0, (x * dx + y * dy + z * dz) * perSquare));
      x -= t * dx;
      y -= t * dy;
      z -= t * dz;
      const length = sqrt(x * x + y * y + z * z);
      if (length - widest >= gaps[point]) continue;
      const turn = (atan2(x * vx + y * vy + z * vz, x * ux + y * uy + z * uz) / (2 * PI) + 1) * SECTORS;
      const gap = length - radiusAt(radii, t * (STATIONS - 1), turn);
      if (gap >= gaps[point]) continue;
      gaps[point] = gap;
      limbOfPoint[point] = index;
      outward[3 * point] = x / (length || 1);
      outward[3 * point + 1] = y / (length || 1);
      outward[3 * point + 2] = z / (length || 1);
    }
  }
  for (let point = 0; point < gaps.length; point++) if (gaps[point] < 0 || zones[point] === HEAD) gaps[point] = 0;
  return { gaps, outward, limbOfPoint };
}

/** A bit for each zone. A cape may lie on an upper arm, but a skirt is not measured from the hand that hangs by it. */
function zonesServedBy({ kind, side }: Limb, next: Limb | undefined): number {
  const [trunk, arms, feet] = [1, 3 << ARM, 3 << FOOT];
  const ownArm = (1 << (ARM + side)) | (1 << (HAND + side));
  if (kind === "arm") return next?.kind === "arm" && next.side === side ? ownArm : ownArm | trunk;
  return { trunk: trunk | arms, hand: ownArm, leg: trunk | feet, foot: trunk | feet, other: trunk }[kind];
}

function radiusAt(radii: Float32Array, station: number, sector: number): number {
  const row = min(floor(station), STATIONS - 2);
  const first = SECTORS * row + (floor(sector) % SECTORS);
  const second = SECTORS * row + ((floor(sector) + 1) % SECTORS);
  const share = sector - floor(sector);
  const near = radii[first] + share * (radii[second] - radii[first]);
  const far = radii[first + SECTORS] + share * (radii[second + SECTORS] - radii[first + SECTORS]);
  return near + (station - row) * (far - near);
}

/** The largest tapered capsule that fits under the skin, about the middle of the flesh and not about the bone. */
export function capsuleOf(limb: BodyLimb): BodyCapsule {
  const skin = Array.from({ length: STATIONS }, (_, station) =>
    Array.from(fanOf(limb.radii, station), (radius, sector) =>
      addScaled(stationOf(limb, station), directionOf(limb, sector), radius),
    ),
  );
  // The mean of a fan's hits lies halfway from its origin to the middle of a round section.
  const centreAt = (station: number): Vec3 =>
    lerp(
      stationOf(limb, station),
      skin[station].reduce((sum, hit) => addScaled(sum, hit, 1 / SECTORS), [0, 0, 0]),
      2,
    );
  // A hand or a foot ends within its limb, so its capsule keeps to the middle.
  const [first, last] = ["trunk", "arm", "leg"].includes(limb.kind) ? [0, STATIONS - 1] : [1, STATIONS - 2];
  const [a, b] = [centreAt(first), centreAt(last)];
  const shareOf = (station: number): number => (station - first) / (last - first);
  const rooms = skin.map((hits, station) => min(...hits.map((hit) => distance(hit, lerp(a, b, shareOf(station))))));
  const lineAt = (station: number): number => rooms[first] + shareOf(station) * (rooms[last] - rooms[first]);
  const fit =
    CORE * min(...rooms.map((room, station) => (station < first || station > last ? 1 : room / lineAt(station) || 1)));
  const [radius, radiusB] = [fit * rooms[first], fit * rooms[last]];
  // Fingers would hook into cloth and drag it, so a hand is met as a mitten.
  if (limb.kind === "hand") {
    const { meanRadius } = limb;
    return {
      bone: limb.bone,
      a,
      b: limb.b,
      radius: meanRadius,
      radiusB: meanRadius,
      girth: 1,
      isInferred: true,
      isTrunk: false,
    };
  }
  const girth = (2 * limb.meanRadius) / (radius + radiusB) || 1;
  return {
    bone: limb.bone,
    a,
    b,
    radius,
    radiusB,
    girth,
    isInferred: limb.inferred > 1,
    isTrunk: limb.kind === "trunk",
  };
}

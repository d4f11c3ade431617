import { MinQueue } from "../../mesh/geodesic.js";
import { areaNormal, areaOf, distanceBetween } from "../../mesh/measure.js";
import { SLICE, type Work } from "../../work.js";

/** Edges shorter than this share of the wanted length collapse, unless that makes one longer than the second share. */
const SHORT = 0.7;
const LONG = 1.75;
/** Below this share an edge is detail, such as a seam or piping, and may go at the cost of the shape. */
const DETAIL = 0.25;
/** Cosines: how far a face may tilt in one collapse, and how sharply a border may turn at a point that goes. */
const MOST_TILT = 0.5;
const MOST_TURN = 0.75;

/**
 * Simplifies a welded mesh towards edges of about `length`, by collapsing the shortest edges onto one of their ends.
 * The result uses a subset of the same points. Borders keep their corners, and a `pinned` point goes only onto another.
 */
export function* decimate(
  positions: Float32Array,
  triangles: Uint32Array,
  length: number,
  pinned: (point: number) => boolean,
): Work<Uint32Array> {
  const faces = triangles.slice();
  const alive = new Uint8Array(faces.length / 3).fill(1);
  const facesAt = Array.from({ length: positions.length / 3 }, (): number[] => []);
  faces.forEach((point, corner) => facesAt[point].push((corner / 3) | 0));
  const apart = (a: number, b: number): number => distanceBetween(positions, a, b);
  const has = (face: number, point: number): boolean =>
    faces[3 * face] === point || faces[3 * face + 1] === point || faces[3 * face + 2] === point;
  const [before, after] = [new Float64Array(3), new Float64Array(3)];

  /** A point's neighbours, and how many faces it shares with each. */
  const ringOf = (point: number): Map<number, number> => {
    const ring = new Map<number, number>();
    for (const face of facesAt[point]) {
      for (let i = 3 * face; i < 3 * face + 3; i++)
        if (faces[i] !== point) ring.set(faces[i], (ring.get(faces[i]) ?? 0) + 1);
    }
    return ring;
  };

  const keepsBorder = (from: number, to: number, ring: Map<number, number>, detail: boolean): boolean => {
    const border = [...ring.keys()].filter((point) => ring.get(point) !== 2);
    if (border.length === 0) return true;
    if (border.length !== 2 || !border.includes(to)) return false;
    const [a, b, across] = [apart(from, border[0]), apart(from, border[1]), apart(border[0], border[1])];
    return detail || across * across - a * a - b * b > 2 * a * b * MOST_TURN;
  };

  const staysUpright = (face: number, from: number, to: number, detail: boolean): boolean => {
    const corner = (k: number): number => (faces[3 * face + k] === from ? to : faces[3 * face + k]);
    const areas =
      areaNormal(positions, faces[3 * face], faces[3 * face + 1], faces[3 * face + 2], before) *
      areaNormal(positions, corner(0), corner(1), corner(2), after);
    return (
      before[0] * after[0] + before[1] * after[1] + before[2] * after[2] > (detail ? -MOST_TILT : MOST_TILT) * areas
    );
  };

  const tryCollapse = (from: number, to: number): boolean => {
    if (pinned(from) && !pinned(to)) return false;
    const [ring, otherRing, detail] = [ringOf(from), ringOf(to), apart(from, to) < DETAIL * length];
    if (
      !ring.has(to) ||
      facesAt[from].length + facesAt[to].length <= 2 * ring.get(to)! ||
      !keepsBorder(from, to, ring, detail)
    )
      return false;
    let shared = 0;
    for (const point of ring.keys()) {
      if (otherRing.has(point)) shared++;
      else if (apart(point, to) > Math.max(LONG * length, apart(point, from) + DETAIL * length * Number(detail)))
        return false;
    }
    // Neighbours in common beyond the edge's own faces would be folded onto each other.
    if (
      shared !== ring.get(to) ||
      !facesAt[from].every((face) => has(face, to) || staysUpright(face, from, to, detail))
    )
      return false;
    for (const face of facesAt[from].splice(0)) {
      if (has(face, to)) {
        alive[face] = 0;
        for (let i = 3 * face; i < 3 * face + 3; i++)
          facesAt[faces[i]] = facesAt[faces[i]].filter((other) => other !== face);
      } else {
        faces[faces.indexOf(from, 3 * face)] = to;
        facesAt[to].push(face);
      }
    }
    for (const point of ring.keys()) if (point !== to) offer(point, to);
    return true;
  };

  const queue = new MinQueue();
  const count = facesAt.length;
  const offer = (a: number, b: number): void =>
    void (apart(a, b) < SHORT * length && queue.push(a * count + b, apart(a, b)));
  for (let point = 0; point < count; point++) {
    if (point % SLICE === 0) yield 0;
    for (const other of ringOf(point).keys()) if (point < other) offer(point, other);
  }
  for (let tries = 0; queue.size > 0; tries++) {
    if (tries % (SLICE / 2) === 0) yield 0;
    const edge = queue.pop();
    const [a, b] = [Math.floor(edge / count), edge % count];
    if (facesAt[a].length > 0 && facesAt[b].length > 0 && !tryCollapse(a, b)) tryCollapse(b, a);
  }
  return faces.filter((_, corner) => alive[(corner / 3) | 0]);
}

/** An even mesh has this many squares of its edge length for each point. */
const AREA_PER_POINT = 0.87;

/** The edge length that covers these faces with about `mostPoints`, or `shortest` if that is longer. */
export const edgeFor = (points: Float32Array, triangles: Uint32Array, shortest: number, mostPoints: number): number =>
  Math.max(shortest, Math.sqrt(areaOf(points, triangles) / (AREA_PER_POINT * mostPoints)));

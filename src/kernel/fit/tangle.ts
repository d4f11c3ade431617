import { areaNormal, boundsOf, distanceBetween, pickPoints } from "../mesh/measure.js";
import { dotAt, faceOfEachCorner, normalizeEach } from "../mesh/polygons.js";
import { type Lists, placesOf } from "../mesh/topology.js";
import type { Found, Surface } from "../spatial/surface.js";
import { FORWARDS, MATCH_NORMALS, NEAREST_SURFACE, PROJECT } from "../wasm/fitLayout.js";

/** An edge stretched by more than this either climbs a cliff or has its ends on different sheets. */
const STRETCH = 3;
/** A point changes sheets only for one this much nearer, which is what ends the search. */
const PROGRESS = 0.9;

export interface RestSurface {
  rest: Float32Array;
  normals: Float32Array;
  faces: Lists;
}

/** The tests and moves that `untangle` is made of, on points that have been cast from `mesh` onto `surface`. */
export class Tangle {
  private readonly cornersAtPoint: Lists;
  private readonly faceOfCorner: Uint32Array;
  /** Misses that no repair may move. */
  private readonly isFixed: Uint8Array;
  private readonly before = new Float64Array(3);
  private readonly after = new Float64Array(3);

  constructor(
    private readonly surface: Surface,
    private readonly mesh: RestSurface,
    private readonly found: Found,
    private readonly reach: number,
  ) {
    this.cornersAtPoint = placesOf(mesh.faces.items, mesh.rest.length / 3);
    this.faceOfCorner = faceOfEachCorner(mesh.faces);
    this.isFixed = this.findWideGaps();
  }

  /** Those that may move. */
  cornersOf(faces: number[]): number[] {
    return gather(this.mesh.faces, faces).filter((point) => !this.isFixed[point]);
  }

  facesAt(points: number[]): number[] {
    return [...new Set(gather(this.cornersAtPoint, points).map((corner) => this.faceOfCorner[corner]))];
  }

  /** The faulty ones among a range of faces. Most are plainly sound, which is far cheaper to show. */
  faultyAmong(start: number, end: number): number[] {
    const {
      mesh: {
        rest,
        faces: { starts, items },
      },
      found: { points },
    } = this;
    const faulty: number[] = [];
    for (let face = start; face < end; face++) {
      const first = starts[face];
      const isQuad = starts[face + 1] === first + 4;
      if (isQuad && isPlainlySound(rest, points, items, first)) continue;
      if (this.isFaulty(face)) faulty.push(face);
    }
    return faulty;
  }

  /** Every corner is tested, so the face is sound however it is cut into triangles. */
  isFaulty(face: number): boolean {
    const {
      mesh: {
        rest,
        faces: { starts, items },
      },
      found,
      before,
      after,
    } = this;
    for (let corner = starts[face]; corner < starts[face + 1]; corner++) if (this.isFixed[items[corner]]) return false;
    for (let corner = starts[face]; corner < starts[face + 1]; corner++) {
      const a = items[corner],
        b = items[this.next(corner)],
        c = items[this.next(this.next(corner))];
      areaNormal(rest, a, b, c, before);
      areaNormal(found.points, a, b, c, after);
      if (dotAt(before, 0, after, 0) < 0 || this.isTorn(a, b)) return true;
    }
    return false;
  }

  /** Across each torn edge at `points`, offers the end that went further a place beside the other. Returns those that took it. */
  joinNearerSheet(points: number[]): number[] {
    const {
      mesh: { rest, faces },
      found,
    } = this;
    const offers = new Map<number, number>();
    for (const corner of gather(this.cornersAtPoint, points)) {
      const [a, b] = [faces.items[corner], faces.items[this.next(corner)]];
      if (!this.isTorn(a, b)) continue;
      if (this.travel(a) < this.travel(b)) offers.set(b, a);
      else offers.set(a, b);
    }
    const far = [...offers.keys()];
    const near = [...offers.values()];
    const [nearNow, nearRest] = [pickPoints(found.points, near), pickPoints(rest, near)];
    const beside = pickPoints(rest, far).map((value, i) => value + nearNow[i] - nearRest[i]);
    const places = this.nearestFacing(far, beside);
    const isBlocked = this.areBlocked(far);
    return far.filter((point, i) => {
      // With no sheet to join, a point still gives up a hit that lies behind a wall: a tongue has no business on the chin.
      const isClose = this.isClose(point, beside, places, i);
      return (
        (isClose || isBlocked[i]) &&
        this.accept(point, isClose ? places.points : beside, i, PROGRESS * this.travel(point))
      );
    });
  }

  /** Gives each point the mean displacement of its neighbours. */
  relax(points: number[]): void {
    const {
      mesh: { rest, faces },
      found,
      cornersAtPoint: { starts, items },
      after: sum,
    } = this;
    for (const point of points) {
      let count = 0;
      sum.fill(0);
      for (let at = starts[point]; at < starts[point + 1]; at++) {
        const other = faces.items[this.next(items[at])];
        if (this.isFixed[other]) continue;
        for (let k = 0; k < 3; k++) sum[k] += found.points[3 * other + k] - rest[3 * other + k];
        count++;
      }
      for (let k = 0; k < 3 && count > 0; k++) found.points[3 * point + k] = rest[3 * point + k] + sum[k] / count;
    }
  }

  /** Puts the points back on the surface where it is close by, if `slide`. A miss that has the surface within reach is now a hit. */
  settle(points: number[], slide: boolean): void {
    const { found } = this;
    const now = pickPoints(found.points, points);
    const places = this.nearestFacing(points, now);
    points.forEach((point, i) => {
      if (places.triangles[i] >= 0) found.triangles[point] = places.triangles[i];
      if (found.triangles[point] < 0) this.accept(point, this.mesh.rest, point, Infinity);
      else if (slide && this.isClose(point, now, places, i)) this.accept(point, places.points, i, this.reach);
    });
  }

  /** Puts each point back on the surface, or halfway, unless that would bring a fault back. */
  settleWhereSound(points: number[]): void {
    const { found } = this;
    const now = pickPoints(found.points, points);
    const places = this.nearestFacing(points, now);
    const halfway = now.map((value, i) => (value + places.points[i]) / 2);
    points.forEach((point, i) => {
      if (found.triangles[point] < 0 || !this.isClose(point, now, places, i)) return;
      const faces = this.facesAt([point]);
      const isSoundAt = (tried: Float32Array): boolean =>
        this.accept(point, tried, i, this.reach) && !faces.some((face) => this.isFaulty(face));
      if (!isSoundAt(places.points) && !isSoundAt(halfway)) this.accept(point, now, i, Infinity);
    });
  }

  /** Marks the patches of misses that are wider than the reach. A smaller one is a few rays that slipped past a fingertip. */
  private findWideGaps(): Uint8Array {
    const { triangles } = this.found;
    const isWide = new Uint8Array(triangles.length);
    const isSeen = new Uint8Array(triangles.length);
    const { faces, rest } = this.mesh;
    const { starts, items } = this.cornersAtPoint;
    for (let seed = 0; seed < triangles.length; seed++) {
      if (triangles[seed] >= 0 || isSeen[seed]) continue;
      const patch = [seed];
      isSeen[seed] = 1;
      for (const point of patch) {
        for (let at = starts[point]; at < starts[point + 1]; at++) {
          const other = faces.items[this.next(items[at])];
          if (triangles[other] < 0 && !isSeen[other]) patch.push(other);
          isSeen[other] = 1;
        }
      }
      if (boundsOf(pickPoints(rest, patch)).diagonal >= this.reach) for (const point of patch) isWide[point] = 1;
    }
    return isWide;
  }

  private nearestFacing(points: number[], from: Float32Array): Found {
    return this.surface.search(NEAREST_SURFACE, MATCH_NORMALS, from, pickPoints(this.mesh.normals, points), this.reach);
  }

  /** Whether each point passed through some other face on the way to its place. */
  private areBlocked(points: number[]): boolean[] {
    const origins = pickPoints(this.mesh.rest, points);
    const directions = normalizeEach(pickPoints(this.found.points, points).map((value, i) => value - origins[i]));
    const first = this.surface.search(PROJECT, FORWARDS, origins, directions, this.reach);
    return points.map(
      (point, i) => first.triangles[i] >= 0 && this.travel(point, first.points, i) < PROGRESS * this.travel(point),
    );
  }

  /** Whether going from `from` to its place would leave the point's edges untorn. */
  private isClose(point: number, from: Float32Array, places: Found, i: number): boolean {
    const {
      mesh: { rest, faces },
      cornersAtPoint: { starts, items },
    } = this;
    let longest = 0;
    for (let at = starts[point]; at < starts[point + 1]; at++) {
      longest = Math.max(longest, distanceBetween(rest, point, faces.items[this.next(items[at])]));
    }
    return places.triangles[i] >= 0 && apart(from, i, places.points, i) <= STRETCH * longest;
  }

  /** Moves the point to place `i`, if that is less than `limit` from its rest position. */
  private accept(point: number, places: Float32Array, i: number, limit: number): boolean {
    if (this.travel(point, places, i) >= limit) return false;
    this.found.points.set(places.subarray(3 * i, 3 * i + 3), 3 * point);
    return true;
  }

  private travel(point: number, places = this.found.points, i = point): number {
    return apart(this.mesh.rest, point, places, i);
  }

  /** An edge up a cliff stays near the surface all the way; a torn one crosses open space. */
  private isTorn(a: number, b: number): boolean {
    const { points, triangles } = this.found;
    if (triangles[a] < 0 || triangles[b] < 0) return false;
    const length = distanceBetween(this.mesh.rest, a, b);
    if (distanceBetween(points, a, b) <= STRETCH * length) return false;
    const middle = pickPoints(points, [a]).map((value, k) => (value + points[3 * b + k]) / 2);
    return this.surface.search(NEAREST_SURFACE, 0, middle, middle, length).triangles[0] < 0;
  }

  private next(corner: number): number {
    const { starts } = this.mesh.faces;
    const face = this.faceOfCorner[corner];
    return corner + 1 < starts[face + 1] ? corner + 1 : starts[face];
  }
}

/** Whether no side of a quad is stretched far enough to be torn, and no corner has turned over. */
function isPlainlySound(rest: Float32Array, points: Float32Array, items: Uint32Array, first: number): boolean {
  let from = 3 * items[first + 3],
    to = 3 * items[first];
  let ux = rest[to] - rest[from],
    uy = rest[to + 1] - rest[from + 1],
    uz = rest[to + 2] - rest[from + 2];
  let px = points[to] - points[from],
    py = points[to + 1] - points[from + 1],
    pz = points[to + 2] - points[from + 2];
  for (let k = 1; k <= 4; k++) {
    from = to;
    to = 3 * items[first + (k & 3)];
    const vx = rest[to] - rest[from],
      vy = rest[to + 1] - rest[from + 1],
      vz = rest[to + 2] - rest[from + 2];
    const qx = points[to] - points[from],
      qy = points[to + 1] - points[from + 1],
      qz = points[to + 2] - points[from + 2];
    if (qx * qx + qy * qy + qz * qz > STRETCH * STRETCH * (vx * vx + vy * vy + vz * vz)) return false;
    // (u x v).(p x q) = (u.p)(v.q) - (u.q)(v.p)
    const alike = (ux * px + uy * py + uz * pz) * (vx * qx + vy * qy + vz * qz);
    if (alike <= (ux * qx + uy * qy + uz * qz) * (vx * px + vy * py + vz * pz)) return false;
    ux = vx;
    uy = vy;
    uz = vz;
    px = qx;
    py = qy;
    pz = qz;
  }
  return true;
}

/** The distinct items of the given lists. */
function gather({ starts, items }: Lists, keys: number[]): number[] {
  const all = new Set<number>();
  for (const key of keys) for (let at = starts[key]; at < starts[key + 1]; at++) all.add(items[at]);
  return [...all];
}

function apart(a: Float32Array, i: number, b: Float32Array, j: number): number {
  return Math.sqrt(
    (a[3 * i] - b[3 * j]) ** 2 + (a[3 * i + 1] - b[3 * j + 1]) ** 2 + (a[3 * i + 2] - b[3 * j + 2]) ** 2,
  );
}

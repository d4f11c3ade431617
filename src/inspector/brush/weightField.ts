import {
  edgesOf,
  type Lists,
  nearestCorners,
  neighboursOf,
  placesOf,
  type Vec3,
  type Welded,
} from "../../kernel/core.js";
import { type MirrorPlane, reflect, sideOf } from "./mirror.js";

const { max, min, sqrt } = Math;

/** Within this share of the radius a dab is at full strength, so that it can reach a value exactly: 0 is what pins. */
const HARD_CORE = 0.5;

export interface Dab {
  /** On the mesh at rest. Distances are measured there, so that paint does not jump a fold. */
  centre: Vec3;
  radius: number;
  /** From 0 to 1. */
  strength: number;
  mirror?: MirrorPlane;
  /** Leaves out what the surface does not join to the centre within the radius, such as the other trouser leg. */
  connected?: boolean;
}

export interface FieldKind {
  /** Values are 0 or 1. */
  binary: boolean;
  /** What Infinity counts as when it is blended with a number. */
  ceiling: number;
}

/** A value for each vertex, and the tools that change them. Twins along a seam are painted as one. */
export class WeightField {
  readonly values: Float32Array;
  private readonly welded: Welded;
  private readonly kind: FieldKind;
  private readonly neighbours: Lists;
  /** Each point's vertices. */
  private readonly twins: Lists;
  /** The values when the stroke began, and the most that it has covered each point since. */
  private readonly before: Float32Array;
  private readonly covered: Float32Array;

  constructor(welded: Welded, values: ArrayLike<number>, kind: FieldKind) {
    const pointCount = welded.vertexOfPoint.length;
    this.welded = welded;
    this.kind = kind;
    this.values = Float32Array.from(values);
    this.before = this.values.slice();
    this.covered = new Float32Array(pointCount);
    this.twins = placesOf(welded.pointOfVertex, pointCount);
    this.neighbours = neighboursOf(edgesOf(welded.triangles, pointCount).ends, pointCount);
  }

  /** Whether any value differs from when the stroke began. */
  get hasChanged(): boolean {
    return this.values.some((value, vertex) => value !== this.before[vertex]);
  }

  beginStroke(): void {
    this.before.set(this.values);
    this.covered.fill(0);
  }

  /** The dabs of one stroke do not add up, so the result does not depend on how fast the hand or the frames are. */
  paint(dab: Dab, value: number): void {
    for (const [point, share] of this.coverage(dab)) {
      if (share > this.covered[point]) this.blendPoint(point, this.before, value, (this.covered[point] = share));
    }
  }

  /** Draws each value towards the mean of itself and its neighbours: under a dab, or everywhere by a strength. */
  smooth(where: Dab | number): void {
    const {
      values,
      neighbours: { starts, items },
      welded: { vertexOfPoint },
    } = this;
    const shares =
      typeof where === "number" ? Array.from(vertexOfPoint, (_, point) => [point, where]) : [...this.coverage(where)];
    const means = shares.map(([point]) => {
      const own = values[vertexOfPoint[point]];
      let sum = this.finite(own),
        isFlat = true;
      for (let i = starts[point]; i < starts[point + 1]; i++) {
        sum += this.finite(values[vertexOfPoint[items[i]]]);
        isFlat &&= values[vertexOfPoint[items[i]]] === own;
      }
      return isFlat ? own : sum / (1 + starts[point + 1] - starts[point]);
    });
    shares.forEach(([point, share], i) => this.blendPoint(point, values, means[i], share));
  }

  fill(value: number, strength: number): void {
    this.blend(
      () => value,
      () => strength,
    );
  }

  /** Runs evenly from one value at `from` to the other at `to`, and holds them beyond. A second call replaces the first. */
  gradient(
    from: Vec3,
    to: Vec3,
    [first, last]: readonly [number, number],
    strength: number,
    mirror?: MirrorPlane,
  ): void {
    const way = to.map((value, k) => value - from[k]);
    const lengthSquared = way[0] ** 2 + way[1] ** 2 + way[2] ** 2;
    const drawnSide = mirror && sideOf(mirror, from) + sideOf(mirror, to) < 0 ? -1 : 1;
    const valueAt = (point: number): number => {
      let place = this.placeOf(point);
      if (mirror && drawnSide * sideOf(mirror, place) < 0) place = reflect(mirror, place);
      return this.mix(first, last, way.reduce((sum, step, k) => sum + step * (place[k] - from[k]), 0) / lengthSquared);
    };
    this.blend(valueAt, () => (lengthSquared > 0 ? strength : 0));
  }

  /** Copies the side that the plane faces (1), or the other (-1), onto its opposite. The halves need not match. */
  mirror(plane: MirrorPlane, fromSide: 1 | -1): void {
    const {
      before,
      welded: { positions, triangles, vertexOfPoint },
    } = this;
    const images = new Float32Array(positions.length);
    vertexOfPoint.forEach((_, point) => images.set(reflect(plane, this.placeOf(point)), 3 * point));
    // The nearest corner, not a blend of three: a blend would turn pins into small distances.
    const { nearest } = nearestCorners({ positions, indices: triangles }, images);
    this.blend(
      (point) => before[vertexOfPoint[nearest[point]]],
      (point) => Number(fromSide * sideOf(plane, this.placeOf(point)) < 0),
    );
  }

  /** Maps one weight for each vertex, from 0 to 1, onto a range of values. Twins get their mean. */
  assign(weights: ArrayLike<number>, [first, last]: readonly [number, number], strength: number): void {
    const { pointOfVertex, vertexOfPoint } = this.welded;
    const [sums, counts] = [new Float64Array(vertexOfPoint.length), new Uint32Array(vertexOfPoint.length)];
    pointOfVertex.forEach((point, vertex) => {
      sums[point] += weights[vertex];
      counts[point]++;
    });
    this.blend(
      (point) => this.mix(first, last, sums[point] / counts[point]),
      () => strength,
    );
  }

  private blend(targetOf: (point: number) => number, shareOf: (point: number) => number): void {
    for (let point = 0; point < this.covered.length; point++) {
      const share = shareOf(point);
      this.blendPoint(point, this.before, share > 0 ? targetOf(point) : 0, share);
    }
  }

  private blendPoint(point: number, from: Float32Array, target: number, share: number): void {
    const {
      values,
      kind: { binary },
      twins: { starts, items },
    } = this;
    for (let i = starts[point]; i < starts[point + 1]; i++) {
      values[items[i]] = binary && share > 0 ? Number(target >= 0.5) : this.mix(from[items[i]], target, share);
    }
  }

  private mix(a: number, b: number, share: number): number {
    if (share <= 0 || a === b) return a;
    return share >= 1 ? b : this.finite(a) + share * (this.finite(b) - this.finite(a));
  }

  private finite(value: number): number {
    return value === Infinity ? this.kind.ceiling : value;
  }

  private placeOf(point: number): Vec3 {
    const { positions } = this.welded;
    return [positions[3 * point], positions[3 * point + 1], positions[3 * point + 2]];
  }

  /** The points under a dab, and how strongly it acts on each. */
  private coverage({ centre, radius, strength, mirror, connected }: Dab): Map<number, number> {
    const shares = new Map<number, number>();
    for (const middle of mirror ? [centre, reflect(mirror, centre)] : [centre]) {
      const distances = distancesWithin(this.welded.positions, middle, radius);
      for (const point of connected ? this.joinedAmong(distances) : distances.keys()) {
        const t = min(1, (1 - distances.get(point)! / radius) / (1 - HARD_CORE));
        shares.set(point, max(shares.get(point) ?? 0, strength * t * t * (3 - 2 * t)));
      }
    }
    return shares;
  }

  /** The nearest of the points, and those that edges join to it through the others. */
  private joinedAmong(distances: Map<number, number>): Set<number> {
    const { starts, items } = this.neighbours;
    const reached = new Set(
      [...distances]
        .sort((a, b) => a[1] - b[1])
        .slice(0, 1)
        .map(([point]) => point),
    );
    for (const point of reached) {
      for (let i = starts[point]; i < starts[point + 1]; i++) if (distances.has(items[i])) reached.add(items[i]);
    }
    return reached;
  }
}

function distancesWithin(positions: Float32Array, [x, y, z]: Vec3, radius: number): Map<number, number> {
  const distances = new Map<number, number>();
  for (let i = 0; i < positions.length; i += 3) {
    const squared = (positions[i] - x) ** 2 + (positions[i + 1] - y) ** 2 + (positions[i + 2] - z) ** 2;
    if (squared < radius * radius) distances.set(i / 3, sqrt(squared));
  }
  return distances;
}

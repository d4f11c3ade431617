// A smooth field over a garment, held at nodes that are spaced evenly however fine its mesh is. After Sumner et al. 2007,
// "Embedded Deformation for Shape Manipulation", with translations only. The field is one of space, so a lining and a
// pocket move with the cloth beside them; but limbs count as far apart, so a sleeve does not move with the ribs.
import { type Lists, neighboursOf, slotsFor } from "../mesh/topology.js";

const { floor, imul } = Math;

/** A node reaches this many times the spacing. */
const REACH = 1.9;
const SWEEPS = 12;

export class DeformationGraph {
  private readonly count: number;
  /** Each point's nodes, and their weights, which add up to 1. */
  private readonly starts: Uint32Array;
  private readonly nodes: Uint32Array;
  private readonly weights: Float32Array;
  private readonly masses: Float32Array;
  private readonly neighbours: Lists;

  /** `limbs` has two more coordinates for each point, and `links` pairs of points that are joined. */
  constructor(points: Float32Array, limbs: Float32Array, links: Uint32Array, spacing: number) {
    const pointCount = points.length / 3;
    const grid = new NodeGrid(points, limbs, REACH * spacing);
    for (let point = 0; point < pointCount; point++) if (grid.findWithin(point, spacing, 1) === 0) grid.add(point);
    this.count = grid.count;
    this.starts = new Uint32Array(pointCount + 1);
    this.masses = new Float32Array(grid.count);
    let [nodes, weights] = [new Uint32Array(8 * pointCount), new Float32Array(8 * pointCount)];
    const homes = new Uint32Array(pointCount);
    for (let point = 0, at = 0; point < pointCount; this.starts[++point] = at) {
      const found = grid.findWithin(point, REACH * spacing, Infinity);
      if (at + found > nodes.length) {
        const larger = [new Uint32Array(2 * (at + found)), new Float32Array(2 * (at + found))] as const;
        larger[0].set(nodes);
        larger[1].set(weights);
        [nodes, weights] = larger;
      }
      let [total, most] = [0, 0];
      for (let i = 0; i < found; i++) {
        const closeness = 1 - grid.squares[i] / (REACH * spacing) ** 2;
        total += weights[at + i] = closeness * closeness * closeness;
        if (closeness > most) homes[point] = grid.found[i];
        if (closeness > most) most = closeness;
      }
      for (let i = 0; i < found; i++, at++) this.masses[(nodes[at] = grid.found[i])] += weights[at] /= total;
    }
    [this.nodes, this.weights] = [nodes, weights];
    this.neighbours = distinctNeighbours(
      links.map((point) => homes[point]),
      grid.count,
    );
  }

  /** Values, `width` to a point, averaged over about the spacing. */
  blurred(values: Float32Array, width: number): Float32Array {
    const out = new Float32Array(values.length);
    this.addFromNodes(this.meansAtNodes(values, width), width, out);
    return out;
  }

  /**
   * Moves the points smoothly. `demands` has four numbers per point: the move that it asks for times how strongly, and how
   * strongly. Against that, `stiffness` holds each node to each neighbour, and `inertia` to its place.
   */
  move(points: Float32Array, demands: Float32Array, stiffness: number, inertia: number): void {
    const { starts, items } = this.neighbours;
    const asked = this.meansAtNodes(demands, 4);
    const moves = new Float32Array(3 * this.count);
    for (let sweep = 0; sweep < SWEEPS; sweep++) {
      for (let i = 0; i < this.count; i++) {
        const node = sweep & 1 ? this.count - 1 - i : i;
        let x = 0;
        let y = 0;
        let z = 0;
        for (let at = starts[node]; at < starts[node + 1]; at++) {
          x += moves[3 * items[at]];
          y += moves[3 * items[at] + 1];
          z += moves[3 * items[at] + 2];
        }
        const total = asked[4 * node + 3] + stiffness * (starts[node + 1] - starts[node]) + inertia;
        moves[3 * node] = (asked[4 * node] + stiffness * x) / total;
        moves[3 * node + 1] = (asked[4 * node + 1] + stiffness * y) / total;
        moves[3 * node + 2] = (asked[4 * node + 2] + stiffness * z) / total;
      }
    }
    this.addFromNodes(moves, 3, points);
  }

  private meansAtNodes(values: Float32Array, width: number): Float32Array {
    const { starts, nodes, weights, masses } = this;
    const means = new Float32Array(width * this.count);
    for (let point = 0; point + 1 < starts.length; point++) {
      for (let k = 0; k < width; k++) {
        const value = values[width * point + k];
        if (value === 0) continue;
        for (let at = starts[point]; at < starts[point + 1]; at++) means[width * nodes[at] + k] += weights[at] * value;
      }
    }
    for (let node = 0; node < this.count; node++)
      for (let k = 0; k < width; k++) means[width * node + k] /= masses[node];
    return means;
  }

  private addFromNodes(values: Float32Array, width: number, out: Float32Array): void {
    const { starts, nodes, weights } = this;
    for (let point = 0; point + 1 < starts.length; point++) {
      for (let k = 0; k < width; k++) {
        let sum = 0;
        for (let at = starts[point]; at < starts[point + 1]; at++) sum += weights[at] * values[width * nodes[at] + k];
        out[width * point + k] += sum;
      }
    }
  }
}

function distinctNeighbours(ends: Uint32Array, count: number): Lists {
  const { starts, items } = neighboursOf(ends, count);
  const seenBy = new Int32Array(count).fill(-1);
  const kept = new Uint32Array(count + 1);
  for (let node = 0, size = 0; node < count; kept[++node] = size) {
    seenBy[node] = node;
    for (let at = starts[node]; at < starts[node + 1]; at++) {
      if (seenBy[items[at]] === node) continue;
      seenBy[items[at]] = node;
      items[size++] = items[at];
    }
  }
  return { starts: kept, items };
}

/** A hash of the nodes by place. Cells are twice the longest search wide, so a search meets at most eight. */
class NodeGrid {
  count = 0;
  /** The nodes of the last search, and their squared distances. */
  readonly found: Uint32Array;
  readonly squares: Float32Array;
  private readonly heads: Int32Array;
  private readonly next: Int32Array;
  private readonly keys: Int32Array;
  private readonly pointOfNode: Uint32Array;
  private readonly perCell: number;

  constructor(
    private readonly points: Float32Array,
    private readonly limbs: Float32Array,
    reach: number,
  ) {
    const most = points.length / 3;
    [this.found, this.squares] = [new Uint32Array(most), new Float32Array(most)];
    [this.heads, this.next, this.keys] = [slotsFor(most), new Int32Array(most), new Int32Array(most)];
    this.pointOfNode = new Uint32Array(most);
    this.perCell = 0.5 / reach;
  }

  add(point: number): void {
    const { points, perCell, heads } = this;
    const cell = (k: number): number => floor(points[3 * point + k] * perCell);
    const key = (this.keys[this.count] = keyOf(cell(0), cell(1), cell(2)));
    this.pointOfNode[this.count] = point;
    this.next[this.count] = heads[key & (heads.length - 1)];
    heads[key & (heads.length - 1)] = this.count++;
  }

  /** Returns how many it found, and stops at `most`. */
  findWithin(point: number, radius: number, most: number): number {
    const { points, limbs, perCell, heads, next, keys, pointOfNode } = this;
    const x = points[3 * point];
    const y = points[3 * point + 1];
    const z = points[3 * point + 2];
    let count = 0;
    for (let i = floor((x - radius) * perCell); i <= (x + radius) * perCell; i++) {
      for (let j = floor((y - radius) * perCell); j <= (y + radius) * perCell; j++) {
        for (let k = floor((z - radius) * perCell); k <= (z + radius) * perCell; k++) {
          const key = keyOf(i, j, k);
          for (let node = heads[key & (heads.length - 1)]; node >= 0; node = next[node]) {
            const other = pointOfNode[node];
            const dx = points[3 * other] - x;
            const dy = points[3 * other + 1] - y;
            const dz = points[3 * other + 2] - z;
            const arm = limbs[2 * other] - limbs[2 * point];
            const leg = limbs[2 * other + 1] - limbs[2 * point + 1];
            const square = dx * dx + dy * dy + dz * dz + arm * arm + leg * leg;
            if (square >= radius * radius || keys[node] !== key) continue;
            this.found[count] = node;
            this.squares[count] = square;
            if (++count >= most) return count;
          }
        }
      }
    }
    return count;
  }
}

/** The primes are those of Teschner et al. 2003, "Optimized Spatial Hashing". */
const keyOf = (i: number, j: number, k: number): number =>
  (imul(i, 73856093) + imul(j, 19349663) + imul(k, 83492791)) | 0;

/** Lists in one array: those of item i are `items[starts[i]]` up to `items[starts[i + 1]]`. */
export interface Lists {
  starts: Uint32Array;
  items: Uint32Array;
}

/** For each key below `keyCount`, the places at which it stands in `keys`. */
export function placesOf(keys: ArrayLike<number>, keyCount: number): Lists {
  const starts = new Uint32Array(keyCount + 1);
  for (let i = 0; i < keys.length; i++) starts[keys[i] + 1]++;
  for (let key = 0; key < keyCount; key++) starts[key + 1] += starts[key];
  const next = starts.slice();
  const items = new Uint32Array(keys.length);
  for (let i = 0; i < keys.length; i++) items[next[keys[i]]++] = i;
  return { starts, items };
}

/** Two of each face's sides, as pairs of points. They join what all three do. */
export function spanningSides(triangles: Uint32Array): Uint32Array {
  const ends = new Uint32Array((4 * triangles.length) / 3);
  for (let corner = 0, at = 0; corner < triangles.length; corner += 3, at += 4) {
    ends[at] = ends[at + 2] = triangles[corner];
    ends[at + 1] = triangles[corner + 1];
    ends[at + 3] = triangles[corner + 2];
  }
  return ends;
}

/** For each point, the points that it shares an edge with. */
export function neighboursOf(edgeEnds: ArrayLike<number>, pointCount: number): Lists {
  const { starts, items } = placesOf(edgeEnds, pointCount);
  for (let i = 0; i < items.length; i++) items[i] = edgeEnds[items[i] ^ 1];
  return { starts, items };
}

/** The heads of a hash table's chains, all -1: a power of two, and at least `count`. */
export const slotsFor = (count: number): Int32Array => new Int32Array(2 ** (32 - Math.clz32(count))).fill(-1);

/** Corner 3t + k is corner k of triangle t. It also names the side from there to the next corner. */
export const nextCorner = (corner: number): number => (corner % 3 === 2 ? corner - 2 : corner + 1);
export const previousCorner = (corner: number): number => (corner % 3 === 0 ? corner + 2 : corner - 1);

export interface Edges {
  count: number;
  /** Two points per edge, in the direction of its first side. */
  ends: Uint32Array;
  /** Two corners per edge: its first two sides. The second is -1 on a border. */
  sides: Int32Array;
  edgeOfSide: Uint32Array;
}

export function edgesOf(triangles: ArrayLike<number>, pointCount: number): Edges {
  const ends = new Uint32Array(2 * triangles.length);
  const sides = new Int32Array(2 * triangles.length);
  const edgeOfSide = new Uint32Array(triangles.length);
  const lastInSlot = slotsFor(3 * pointCount);
  const mask = lastInSlot.length - 1;
  const previous = new Int32Array(triangles.length);
  let count = 0;
  for (let side = 0; side < triangles.length; side++) {
    const a = triangles[side];
    const b = triangles[nextCorner(side)];
    // Neighbouring edges get neighbouring slots, which suits the cache, and a fan's edges still get one each.
    const slot = (a < b ? 3 * a + b : 3 * b + a) & mask;
    let edge = lastInSlot[slot];
    for (; edge >= 0; edge = previous[edge]) {
      const from = ends[2 * edge];
      if ((from === a || from === b) && from + ends[2 * edge + 1] === a + b) break;
    }
    if (edge < 0) {
      edge = count++;
      ends[2 * edge] = a;
      ends[2 * edge + 1] = b;
      sides[2 * edge] = side;
      sides[2 * edge + 1] = -1;
      previous[edge] = lastInSlot[slot];
      lastInSlot[slot] = edge;
    } else if (sides[2 * edge + 1] < 0) {
      sides[2 * edge + 1] = side;
    }
    edgeOfSide[side] = edge;
  }
  return { count, ends: ends.slice(0, 2 * count), sides: sides.slice(0, 2 * count), edgeOfSide };
}

/** 0, 1, 2 and so on. */
export function countUp(count: number): Uint32Array {
  const numbers = new Uint32Array(count);
  for (let i = 0; i < count; i++) numbers[i] = i;
  return numbers;
}

/** Union-find. */
export class DisjointSets {
  private readonly parent: Uint32Array;

  constructor(count: number) {
    this.parent = countUp(count);
  }

  find(item: number): number {
    const { parent } = this;
    while (parent[item] !== item) item = parent[item] = parent[parent[item]];
    return item;
  }

  join(a: number, b: number): void {
    this.parent[this.find(a)] = this.find(b);
  }
}

/** Numbers the connected pieces from 0, by the edges that `joins` accepts. A point that no edge reaches is a piece of its own. */
export function piecesOf(
  edgeEnds: ArrayLike<number>,
  pointCount: number,
  joins?: (a: number, b: number) => boolean,
): { count: number; pieceOfPoint: Uint32Array } {
  const sets = new DisjointSets(pointCount);
  for (let i = 0; i < edgeEnds.length; i += 2)
    if (!joins || joins(edgeEnds[i], edgeEnds[i + 1])) sets.join(edgeEnds[i], edgeEnds[i + 1]);
  const pieceOfRoot = new Int32Array(pointCount).fill(-1);
  let count = 0;
  const pieceOfPoint = new Uint32Array(pointCount);
  for (let point = 0; point < pointCount; point++) {
    const root = sets.find(point);
    if (pieceOfRoot[root] < 0) pieceOfRoot[root] = count++;
    pieceOfPoint[point] = pieceOfRoot[root];
  }
  return { count, pieceOfPoint };
}

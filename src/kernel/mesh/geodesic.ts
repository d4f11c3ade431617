import { distanceBetween } from "./measure.js";
import type { Lists } from "./topology.js";

export interface Paths {
  /** Infinity where no source is reached. */
  distances: Float64Array;
  /** The next point towards the source; -1 at a source and where none is reached. */
  parents: Int32Array;
  /** The reached points, nearest first. */
  order: number[];
}

/**
 * Shortest paths along edges (Dijkstra). `start` holds each source's own distance, and Infinity elsewhere. A path goes
 * on to a point, at a distance, only if it `mayEnter` there.
 */
export function shortestPaths(
  positions: ArrayLike<number>,
  neighbours: Lists,
  start: ArrayLike<number>,
  mayEnter?: (point: number, distance: number) => boolean,
): Paths {
  const distances = new Float64Array(start);
  const parents = new Int32Array(distances.length).fill(-1);
  const order: number[] = [];
  const done = new Uint8Array(distances.length);
  const queue = new MinQueue();
  for (let point = 0; point < distances.length; point++)
    if (distances[point] < Infinity) queue.push(point, distances[point]);
  while (queue.size > 0) {
    const point = queue.pop();
    if (done[point]) continue;
    done[point] = 1;
    order.push(point);
    for (let i = neighbours.starts[point]; i < neighbours.starts[point + 1]; i++) {
      const next = neighbours.items[i];
      const distance = distances[point] + distanceBetween(positions, point, next);
      if (distance >= distances[next] || mayEnter?.(next, distance) === false) continue;
      distances[next] = distance;
      parents[next] = point;
      queue.push(next, distance);
    }
  }
  return { distances, parents, order };
}

/** A binary heap of numbers, lowest key first. */
export class MinQueue {
  private readonly items: number[] = [];
  private readonly keys: number[] = [];

  get size(): number {
    return this.items.length;
  }

  push(item: number, key: number): void {
    const { items, keys } = this;
    let at = items.length;
    for (let parent = (at - 1) >> 1; at > 0 && keys[parent] > key; at = parent, parent = (at - 1) >> 1) {
      items[at] = items[parent];
      keys[at] = keys[parent];
    }
    items[at] = item;
    keys[at] = key;
  }

  pop(): number {
    const { items, keys } = this;
    const top = items[0];
    const item = items.pop()!;
    const key = keys.pop()!;
    if (items.length === 0) return top;
    let at = 0;
    for (let child = 1; child < items.length; at = child, child = 2 * at + 1) {
      if (child + 1 < items.length && keys[child + 1] < keys[child]) child++;
      if (keys[child] >= key) break;
      items[at] = items[child];
      keys[at] = keys[child];
    }
    items[at] = item;
    keys[at] = key;
    return top;
  }
}

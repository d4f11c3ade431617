// The triangles between neighbouring chains. Its points are each joint's tail, and after those each chain's head.
import { distanceBetween } from "../mesh/measure.js";
import { edgesOf } from "../mesh/topology.js";
import { jointCountOf, type SpringModel } from "./springModel.js";

export interface Lattice {
  /** Each joined chain's points, from its head down. Empty for a chain that is not joined. */
  columns: number[][];
  triangles: Uint32Array;
  /** Pairs of points. */
  edges: Uint32Array;
  /** The edges that run level, from one chain to the next. */
  rungs: Uint32Array;
  chainOfPoint: Int32Array;
}

/** `points` are those of the rest pose. */
export function latticeOf(model: SpringModel, points: Float64Array): Lattice {
  const jointCount = jointCountOf(model);
  const joined = new Set(model.neighbours.flat());
  const chainOfPoint = new Int32Array(points.length / 3);
  let joint = 0;
  const columns = model.chains.map(({ joints }, chain) => {
    const column = [jointCount + chain, ...joints.map(() => joint++)];
    for (const point of column) chainOfPoint[point] = chain;
    return joined.has(chain) ? column : [];
  });
  const [triangles, rungs]: number[][] = [[], []];
  for (const [one, other] of model.neighbours) {
    const [left, right] = [columns[one], columns[other]];
    const span = (i: number, j: number): number => distanceBetween(points, left[i], right[j]);
    // Down both chains at once, by the shorter diagonal each time.
    for (let i = 0, j = 0; i + 1 < left.length || j + 1 < right.length;) {
      const goesLeft = j + 1 === right.length || (i + 1 < left.length && span(i + 1, j) < span(i, j + 1));
      triangles.push(left[i], right[j], goesLeft ? left[++i] : right[++j]);
    }
    const [longer, shorter] = left.length < right.length ? [right, left] : [left, right];
    for (const point of shorter.slice(1)) {
      const apart = longer.map((mate) => distanceBetween(points, point, mate));
      rungs.push(point, longer[apart.indexOf(Math.min(...apart))]);
    }
  }
  const { ends, count } = edgesOf(triangles, chainOfPoint.length);
  return {
    columns,
    chainOfPoint,
    triangles: Uint32Array.from(triangles),
    edges: Uint32Array.from(ends.subarray(0, 2 * count)),
    rungs: Uint32Array.from(rungs),
  };
}

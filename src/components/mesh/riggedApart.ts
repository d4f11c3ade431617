// Vertices that coincide are not always a seam. Closed lips, and thighs that touch, part as soon as they move.
import { distinctTriangles, type Welded } from "../../kernel/core.js";
import { identityOf } from "./bones.js";
import type { MeshSource } from "./meshSource.js";

/** Weights that differ by less than this in all, and morphs by less than this share of their move, differ by rounding. */
const ROUNDING = 0.04;

type Twins = Omit<Welded, "positions">;

/** Undoes the welds of vertices that bones or morph targets move differently. `triangles` are over the vertices. */
export function unweldRiggedApart(
  welded: Twins,
  triangles: Uint32Array,
  sources: MeshSource[],
  firstVertices: number[],
): Twins {
  const { vertexOfPoint } = welded;
  const sourceOfVertex = new Uint32Array(welded.pointOfVertex.length);
  sources.forEach((_, s) => sourceOfVertex.fill(s, firstVertices[s], firstVertices[s + 1]));
  const morphs = sources.map(({ authored: { morphTargetManager: manager }, base }) =>
    Array.from({ length: manager?.numTargets ?? 0 }, (_, i) => manager!.getTarget(i).getPositions()).filter(
      (shape) => shape?.length === base.length,
    ),
  );
  const numbers = new Map<object | undefined, number>();
  const numbersOfJoints = sources.map(({ bones }) =>
    [...bones, undefined].map((bone) => {
      const node = bone && identityOf(bone);
      return numbers.get(node) ?? numbers.set(node, numbers.size).get(node)!;
    }),
  );
  // Joints of two files cannot be compared, so a seam between files is taken on trust.
  const areComparable = numbersOfJoints.map((own) =>
    numbersOfJoints.map(
      (others) => own === others || own.slice(0, -1).some((number) => others.slice(0, -1).includes(number)),
    ),
  );
  const sums = new Float64Array(numbers.size);
  let [sign, joints, difference] = [1, numbersOfJoints[0], 0];
  const add = (joint: number, weight: number): void => void (sums[joints[joint]] += sign * weight);
  const take = (joint: number): void => {
    difference += Math.abs(sums[joints[joint]]);
    sums[joints[joint]] = 0;
  };
  const visit = (vertex: number, use: typeof add, withSign: number): void => {
    const s = sourceOfVertex[vertex];
    sign = withSign;
    joints = numbersOfJoints[s];
    sources[s].forEachInfluence(vertex - firstVertices[s], use);
  };
  const moveAlike = (one: number, other: number): boolean => {
    const s = sourceOfVertex[one];
    if (!areComparable[s][sourceOfVertex[other]]) return true;
    difference = 0;
    visit(one, add, 1);
    visit(other, add, -1);
    visit(one, take, 0);
    visit(other, take, 0);
    if (difference > ROUNDING) return false;
    const { base } = sources[s];
    const a = 3 * (one - firstVertices[s]),
      b = 3 * (other - firstVertices[s]);
    return (
      s !== sourceOfVertex[other] ||
      morphs[s].every((shape) => {
        let [apart, moved] = [0, 0];
        for (let k = 0; k < 3; k++) {
          apart += Math.abs(shape![a + k] - base[a + k] - shape![b + k] + base[b + k]);
          moved += Math.abs(shape![a + k] - base[a + k]) + 1e-3 * Math.abs(base[a + k]);
        }
        return apart <= ROUNDING * moved;
      })
    );
  };

  const pointOfVertex = new Uint32Array(welded.pointOfVertex.length);
  const firsts: number[] = [];
  const others = new Map<number, number[]>();
  for (let vertex = 0; vertex < pointOfVertex.length; vertex++) {
    const first = vertexOfPoint[welded.pointOfVertex[vertex]];
    const twin =
      first === vertex
        ? undefined
        : moveAlike(vertex, first)
          ? first
          : others.get(first)?.find((other) => moveAlike(vertex, other));
    if (twin === undefined && first !== vertex) others.set(first, [...(others.get(first) ?? []), vertex]);
    pointOfVertex[vertex] = twin === undefined ? firsts.push(vertex) - 1 : pointOfVertex[twin];
  }
  if (others.size === 0) return welded;
  return {
    pointOfVertex,
    vertexOfPoint: Uint32Array.from(firsts),
    triangles: distinctTriangles(triangles, pointOfVertex, firsts.length),
  };
}

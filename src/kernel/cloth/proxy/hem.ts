// What is attached past a proxy's border, as a ruffle does, would swing stiffly and feel no leg. Strips of faces reach out to it.
import { areaNormal, pickPoints } from "../../mesh/measure.js";
import { edgesOf, nextCorner, previousCorner } from "../../mesh/topology.js";
import { nearestCorners } from "../../spatial/nearest.js";
import type { Work } from "../../work.js";

/** In edge lengths: a strip's ideal width, and how much farther out than to one side a point of it must be. */
const WIDTH = 1.8;
const LEAST_REACH = 0.5;
const MOST_STRIPS = 6;

export interface Hem {
  /** The proxy's faces and the strips'. */
  triangles: Uint32Array;
  /** For each point that the strips add, the point of the proxy's own border that it hangs from. */
  hangers: Map<number, number>;
}

/** `triangles` are a proxy with edges of about `length`, over a garment's `points`. Only a border that `isFree` is extended. */
export function* addHem(
  points: Float32Array,
  triangles: Uint32Array,
  attached: Uint32Array,
  isFree: (point: number) => boolean,
  length: number,
): Work<Hem> {
  const hangers = new Map<number, number>();
  const hangs = (corner: number): boolean => isFree(triangles[corner]) || hangers.has(triangles[corner]);
  for (let strip = 0, before = -1; attached.length > 0 && strip < MOST_STRIPS && hangers.size > before; strip++) {
    yield 0;
    before = hangers.size;
    const { sides } = edgesOf(triangles, points.length / 3);
    const border = sides.filter((side, i) => i % 2 === 0 && sides[i + 1] < 0 && hangs(side) && hangs(nextCorner(side)));
    const tips = findTips(points, triangles, border, attached, length);
    const faces = [...triangles];
    for (const side of border) {
      const a = triangles[side],
        b = triangles[nextCorner(side)];
      if (tips.has(a)) faces.push(b, a, tips.get(a)!);
      if (tips.has(b)) faces.push(b, tips.get(a) ?? a, tips.get(b)!);
    }
    triangles = Uint32Array.from(faces);
    for (const [point, tip] of tips) hangers.set(tip, hangers.get(point) ?? point);
  }
  return { triangles, hangers };
}

/** For each point of the border that has attached points beyond it, the one that best carries the sheet on. */
function findTips(
  points: Float32Array,
  triangles: Uint32Array,
  border: Int32Array,
  attached: Uint32Array,
  length: number,
): Map<number, number> {
  const outward = new Float32Array(points.length),
    normal = new Float64Array(3);
  for (const side of border) {
    const a = triangles[side],
      b = triangles[nextCorner(side)];
    const size = areaNormal(points, a, b, triangles[previousCorner(side)], normal) || 1;
    for (let k = 0; k < 3; k++) {
      const i = (k + 1) % 3,
        j = (k + 2) % 3;
      const across =
        (points[3 * b + i] - points[3 * a + i]) * normal[j] - (points[3 * b + j] - points[3 * a + j]) * normal[i];
      outward[3 * a + k] += across / size;
      outward[3 * b + k] += across / size;
    }
  }
  const tips = new Map<number, number>(),
    misses = new Float32Array(points.length / 3).fill(Infinity);
  nearestCorners({ positions: points, indices: triangles }, pickPoints(points, attached)).nearest.forEach(
    (point, i) => {
      let along = 0,
        squared = 0,
        size = 0;
      for (let k = 0; k < 3; k++) {
        const step = points[3 * attached[i] + k] - points[3 * point + k];
        along += step * outward[3 * point + k];
        squared += step ** 2;
        size += outward[3 * point + k] ** 2;
      }
      along /= Math.sqrt(size) || 1;
      const aside = Math.sqrt(Math.abs(squared - along ** 2)),
        miss = aside + Math.abs(along - WIDTH * length);
      if (along - aside < LEAST_REACH * length || miss >= misses[point]) return;
      misses[point] = miss;
      tips.set(point, attached[i]);
    },
  );
  return tips;
}

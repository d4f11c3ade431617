import { transformDirection } from "../../components/scene/affine.js";
import type { Surface } from "../../components/mesh/surface.js";
import { MeshBVH, type Vec3 } from "../../kernel/core.js";

/** How many points are compared with their mirror images to choose a plane. */
const SAMPLES = 256;

/** The points whose dot product with the unit `normal` is `offset`. */
export interface MirrorPlane {
  normal: Vec3;
  offset: number;
}

const dot = (a: ArrayLike<number>, b: ArrayLike<number>): number => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/** The distance from the plane, negative behind it. */
export const sideOf = ({ normal, offset }: MirrorPlane, point: ArrayLike<number>): number =>
  dot(normal, point) - offset;

export function reflect(plane: MirrorPlane, point: ArrayLike<number>): Vec3 {
  const twice = 2 * sideOf(plane, point);
  return [point[0] - twice * plane.normal[0], point[1] - twice * plane.normal[1], point[2] - twice * plane.normal[2]];
}

/**
 * The plane across one of the mesh's own axes, in bind space. It goes through the mesh's origin or through its middle,
 * whichever it is more nearly symmetric about: a lopsided dress wants the first, a flag with its origin at the pole the second.
 */
export function mirrorPlaneOf(
  { bindMatrices: [matrix], anchor, welded: { positions, triangles } }: Surface,
  axis: number,
): MirrorPlane {
  const direction = new Float64Array(3);
  transformDirection(
    matrix,
    [0, 1, 2].map((k) => Number(k === axis)),
    0,
    direction,
    0,
  );
  const normal: Vec3 = [direction[0], direction[1], direction[2]];
  const points = Array.from({ length: positions.length / 3 }, (_, i) => positions.subarray(3 * i, 3 * i + 3));
  const heights = points.map((point) => dot(normal, point));
  const middle = (heights.reduce((a, b) => Math.min(a, b)) + heights.reduce((a, b) => Math.max(a, b))) / 2;
  const origin = dot(
    normal,
    [0, 1, 2].map((k) => matrix[12 + k] - anchor[k]),
  );

  const samples = points.filter((_, i) => i % Math.ceil(points.length / SAMPLES) === 0);
  const tree = new MeshBVH({ positions, indices: triangles });
  try {
    const asymmetry = (offset: number): number =>
      tree
        .closestPoints(Float32Array.from(samples.flatMap((point) => reflect({ normal, offset }, point))))
        .distances.reduce((sum, distance) => sum + distance, 0);
    return { normal, offset: asymmetry(origin) <= asymmetry(middle) ? origin : middle };
  } finally {
    tree.dispose();
  }
}

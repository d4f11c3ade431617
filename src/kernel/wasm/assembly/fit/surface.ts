// A welded mesh that knows its inside from its outside.
import { create, intAt, pointAt, setFloat, setInt, setPoint } from "../memory";
import { findClosest, hitLeaf } from "../spatial/closest";
import { weighDiscs } from "../spatial/discs";
import { pseudoNormal } from "../spatial/side";
import { hit, hitPoint } from "../spatial/traversal";
import { Tree } from "../spatial/tree";
import { addScaled, cross, dot, length, normalize, scale, sub, TINY, upper } from "../vector";

/** Everything is borrowed. */
@unmanaged export class Surface {
  tree: Tree;
  /** The corners at each point, as `pseudoNormal` takes them. */
  starts: usize;
  corners: usize;
  /** Smooth normals, for the owner to refresh with `angleWeightedNormals` before a search that reads them. */
  normals: usize;
  /** The leaf of the latest closest point; the next query is usually nearby. */
  hint: i32;


  @inline findClosest(p: v128, reach: f32): bool {
    weighDiscs(this.tree);
    const found = findClosest(this.tree, p, reach, this.hint);
    if (found) this.hint = hitLeaf;
    return found;
  }


  @inline normalOf(triangle: i32, k: i32): v128 {
    return pointAt(this.normals, intAt(this.tree.triangles, 3 * triangle + k));
  }

  /** At `hit()`. */
  @inline smoothNormal(): v128 {
    const t = hit().triangle,
      v = hit().v,
      w = hit().w;
    return normalize(
      addScaled(addScaled(scale(this.normalOf(t, 0), 1 - v - w), this.normalOf(t, 1), v), this.normalOf(t, 2), w),
    );
  }

  /** At `hit()`. */
  @inline pseudoNormal(): v128 {
    return pseudoNormal(this.tree, this.starts, this.corners);
  }

  /** A length that rounding can hide at this surface's coordinates: a few units in float32's last place. */
  @inline noise(): f32 {
    return 4e-7 * length(upper(f32x4.abs(this.tree.min), f32x4.abs(this.tree.max)));
  }
}

/** Free the result with `release`. */
export function surfaceCreate(tree: Tree, starts: usize, corners: usize, normals: usize): Surface {
  const surface = create<Surface>();
  surface.tree = tree;
  surface.starts = starts;
  surface.corners = corners;
  surface.normals = normals;
  return surface;
}

/** What `placesOf` gives, without a copy to bring in. `starts` is zeroed, and has two words more than there are points. */
export function surfaceListCorners(
  triangles: usize,
  cornerCount: i32,
  pointCount: i32,
  starts: usize,
  corners: usize,
): void {
  // A point's count goes two places on, and its cursor one, where it ends as the next point's start.
  for (let corner = 0; corner < cornerCount; corner++) {
    const at = intAt(triangles, corner) + 2;
    setInt(starts, at, intAt(starts, at) + 1);
  }
  for (let at = 2; at <= pointCount; at++) setInt(starts, at, intAt(starts, at) + intAt(starts, at - 1));
  for (let corner = 0; corner < cornerCount; corner++) {
    const at = intAt(triangles, corner) + 1,
      place = intAt(starts, at);
    setInt(corners, place, corner);
    setInt(starts, at, place + 1);
  }
}

/** Weighting by angle makes them independent of how faces were cut into triangles (Thürmer and Wüthrich 1998). */
export function angleWeightedNormals(
  points: usize,
  pointCount: i32,
  triangles: usize,
  triangleCount: i32,
  normals: usize,
): void {
  memory.fill(normals, 0, 16 * pointCount);
  for (let t = 0; t < triangleCount; t++) {
    const i = intAt(triangles, 3 * t),
      j = intAt(triangles, 3 * t + 1),
      k = intAt(triangles, 3 * t + 2);
    const ab = sub(pointAt(points, j), pointAt(points, i)),
      ac = sub(pointAt(points, k), pointAt(points, i));
    const area = length(cross(ab, ac)),
      normal = scale(cross(ab, ac), 1 / (area + TINY));
    const atA = Mathf.atan2(area, dot(ab, ac)),
      atB = Mathf.atan2(area, dot(ab, sub(ab, ac)));
    setPoint(normals, i, addScaled(pointAt(normals, i), normal, atA));
    setPoint(normals, j, addScaled(pointAt(normals, j), normal, atB));
    setPoint(normals, k, addScaled(pointAt(normals, k), normal, Mathf.PI - atA - atB));
  }
  for (let i = 0; i < pointCount; i++) setPoint(normals, i, normalize(pointAt(normals, i)));
}

/** Negative inside; Infinity past `reach`. */
export function surfaceSignedDistances(
  surface: Surface,
  points: usize,
  count: i32,
  reach: f32,
  distances: usize,
): void {
  for (let i = 0; i < count; i++) {
    const p = pointAt(points, i);
    let distance: f32 = Infinity;
    if (surface.findClosest(p, reach)) {
      distance = sqrt(hit().measure);
      if (dot(sub(p, hitPoint(surface.tree)), surface.pseudoNormal()) < 0) distance = -distance;
    }
    setFloat(distances, i, distance);
  }
}

// Which side of a mesh a point is on. A face's normal gives the wrong answer near edges and corners; the
// angle-weighted pseudo-normal is always right (Bærentzen and Aanæs 2005). It is worked out on demand, so a deforming
// mesh has no normals to refresh.
import { intAt } from "../memory";
import { add, addScaled, cross, dot, length, normalize, sub, TINY, zero } from "../vector";
import { hit } from "./traversal";
import { Tree } from "./tree";

const ON_EDGE: f32 = 1e-4;

/** Whether the latest pseudo-normal was taken on an open border, where a mesh has no inside. */
export let onBorder = false;


@inline export function faceNormal(tree: Tree, triangle: i32): v128 {
  const a = tree.cornerOf(triangle, 0);
  return normalize(cross(sub(tree.cornerOf(triangle, 1), a), sub(tree.cornerOf(triangle, 2), a)));
}

/** atan2 for a sine of 0 or more, by a Padé approximant of its quarter: within 0.01% to a right angle, and 1% beyond. */
@inline function angleOf(sine: f32, cosine: f32): f32 {
  const ofHalf = cosine + sqrt(sine * sine + cosine * cosine),
    tangent = sine / (ofHalf + sqrt(sine * sine + ofHalf * ofHalf) + TINY),
    squared = tangent * tangent;
  return (tangent * (60 + 16 * squared)) / (15 + 9 * squared);
}

/**
 * The unit pseudo-normal at `hit()`, on a welded mesh.
 * `starts` and `corners` list the corners (3 × triangle + k) at each point, as `placesOf` makes them.
 */
export function pseudoNormal(tree: Tree, starts: usize, corners: usize): v128 {
  const triangle = hit().triangle;
  const used = (1 - hit().v - hit().w > ON_EDGE ? 1 : 0) | (hit().v > ON_EDGE ? 2 : 0) | (hit().w > ON_EDGE ? 4 : 0);
  onBorder = false;
  if (used == 7) return faceNormal(tree, triangle);
  const one = intAt(tree.triangles, 3 * triangle + ctz(used));
  const other = intAt(tree.triangles, 3 * triangle + 31 - clz(used));
  // An edge's faces are looked for round the end that has fewer: the other may be the hub of a fan.
  const swaps = intAt(starts, other + 1) - intAt(starts, other) < intAt(starts, one + 1) - intAt(starts, one);
  const centre = swaps ? other : one,
    otherEnd = swaps ? one : other;
  let sum = zero();
  // Round an inner point every neighbour comes up twice, and so cancels.
  let unmatched = 0,
    faces = 0;
  for (let i = intAt(starts, centre); i < intAt(starts, centre + 1); i++) {
    const corner = intAt(corners, i),
      first = corner - (corner % 3);
    const next = intAt(tree.triangles, first + ((corner + 1) % 3)),
      previous = intAt(tree.triangles, first + ((corner + 2) % 3));
    if (otherEnd != centre && next != otherEnd && previous != otherEnd) continue;
    const a = sub(tree.pointOf(next), tree.pointOf(centre)),
      b = sub(tree.pointOf(previous), tree.pointOf(centre));
    const normal = cross(a, b),
      area = length(normal);
    sum =
      otherEnd == centre
        ? addScaled(sum, normal, angleOf(area, dot(a, b)) / (area + TINY))
        : add(sum, normalize(normal));
    unmatched ^= next ^ previous;
    faces++;
  }
  onBorder = otherEnd == centre ? unmatched != 0 : faces == 1;
  return normalize(sum);
}

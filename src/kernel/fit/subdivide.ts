import { type AttributedMesh, checkAttributedMesh, copyMesh } from "../mesh/attributes.js";
import { checkLevels, Level } from "./level.js";
import { MAX_FIT_VERTICES } from "../mesh/limits.js";

/**
 * Catmull–Clark subdivision of any polygons, with whatever attributes the cage has. Borders are smoothed along
 * themselves and corners are kept. The cage's vertices come first in the result, in their own order.
 * @example
 * const smooth = subdivide(recoverQuads(triangles), 2);
 */
export function subdivide(cage: AttributedMesh, levels: number): AttributedMesh {
  checkAttributedMesh(cage, "subdivide", MAX_FIT_VERTICES);
  checkLevels(levels, cage.indices.length, "subdivide");
  if (levels === 0) return copyMesh(cage);
  let level = Level.ofCage(cage, "subdivide");
  let points = level.pointsOf(cage.positions);
  for (let i = 0; i < levels; i++) {
    level = level.refine();
    points = level.smooth(points);
  }
  return level.toMesh(points, cage);
}

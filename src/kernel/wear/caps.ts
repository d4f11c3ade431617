// Game artists close a garment's openings, so that no one sees into it. The limb passes through such a cap, and must be let.
import { areaNormal } from "../mesh/measure.js";
import type { Vec3 } from "../mesh/meshData.js";
import type { Edges } from "../mesh/topology.js";
import { addScaled, distance, dotWith, lerp, normalized, subtract, vec3At } from "../mesh/vec3.js";
import type { TriangleTree } from "../spatial/triangleTree.js";
import type { Placed } from "./stick.js";

/** A cap faces along its bone to within 45°. */
const FACING = Math.SQRT1_2;
/** How far a cap may reach from the bone: that of an arm or the neck, and that of the trunk or a skirt. */
const [NARROW, WIDE] = [0.12, 0.5];
/** A cap has two sides, and a garment may have several along one bone. */
const MOST_HITS = 6;

/** 1 for each face of a cap. The ends of the body are left out, since a glove or a shoe is rightly closed there. */
export function findCaps(
  { points, triangles, stick }: Placed,
  { sides, edgeOfSide }: Edges,
  tree: TriangleTree,
): Uint8Array {
  const shoulders = lerp(stick.arms[0][0], stick.arms[1][0], 0.5);
  const bonesOf = (joints: Vec3[], reach: number): [Vec3, Vec3, number][] =>
    joints.slice(1).map((end, i) => [joints[i], end, reach]);
  const bones = [
    ...bonesOf([[0, 0, 0], shoulders], WIDE),
    ...bonesOf([shoulders, stick.head], NARROW),
    ...stick.arms.flatMap((arm) => bonesOf([shoulders, ...arm], NARROW)),
    ...stick.legs.flatMap((leg) => bonesOf(leg, WIDE)),
  ];
  const [isCap, normal] = [new Uint8Array(triangles.length / 3), new Float64Array(3)];
  for (const [start, end, reach] of bones) {
    const along = normalized(subtract(end, start));
    for (let count = 0, gone = 0; count < MOST_HITS && gone < distance(start, end); count++) {
      const hit = tree.raycasts(
        Float32Array.from(addScaled(start, along, gone)),
        Float32Array.from(along),
        distance(start, end) - gone,
      );
      gone += hit.distances[0] + 1e-4;
      for (const open = hit.triangles[0] < 0 ? [] : [hit.triangles[0]]; open.length > 0;) {
        const face = open.pop()!;
        const area = areaNormal(points, triangles[3 * face], triangles[3 * face + 1], triangles[3 * face + 2], normal);
        if (isCap[face] || Math.abs(dotWith(normal, 0, along)) < FACING * area) continue;
        if (face !== hit.triangles[0] && distance(vec3At(points, triangles[3 * face]), vec3At(hit.points, 0)) > reach)
          continue;
        isCap[face] = 1;
        for (let side = 3 * face; side < 3 * face + 3; side++)
          for (const other of sides.subarray(2 * edgeOfSide[side], 2 * edgeOfSide[side] + 2))
            if (other >= 0) open.push((other / 3) | 0);
      }
    }
  }
  return isCap;
}

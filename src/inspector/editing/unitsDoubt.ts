import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import { SMALLEST_LIKELY, WIDEST_LIKELY_SHEET } from "../../components/cloth/garment.js";
import { meshesAt } from "../../components/mesh/findMeshes.js";
import { unitsPerMetreOf } from "../../components/scene/world.js";

/** Words for a cloth whose size is more likely a slip of units. The cloth logs its own, but an artist has no console open. */
export function unitsDoubtOf(node: TransformNode): string | undefined {
  const boxes = meshesAt(node).map((mesh) => mesh.getBoundingInfo().boundingBox);
  if (boxes.length === 0) return undefined;
  const low = boxes.map((box) => box.minimumWorld).reduce((a, b) => Vector3.Minimize(a, b));
  const high = boxes.map((box) => box.maximumWorld).reduce((a, b) => Vector3.Maximize(a, b));
  const size = Vector3.Distance(low, high) / unitsPerMetreOf(node);
  if (size > SMALLEST_LIKELY && size < WIDEST_LIKELY_SHEET) return undefined;
  const measure = size > 1 ? `over ${WIDEST_LIKELY_SHEET} m` : `under ${100 * SMALLEST_LIKELY} cm`;
  return `This cloth measures ${measure}. If that is wrong, select the scene and set its units per metre.`;
}

import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import type { SpringView } from "../springs/index.js";
import { COLORS } from "./colors.js";
import type { OverlayLayer } from "./overlayLayer.js";
import type { Sketch } from "./sketch.js";
import { drawFaces } from "./wires.js";

const tail = new Vector3();

export function drawChains(lines: Sketch, dots: Sketch, layer: OverlayLayer, view: SpringView): void {
  const { heads, tails, radii, surface } = view;
  drawFaces(lines, layer, surface.positions, surface.triangles, COLORS.proxy);
  for (let joint = 0; joint < radii.length; joint++) {
    lines.pointOf(heads, joint, COLORS.contact);
    lines.pointOf(tails, joint, COLORS.contact);
    lines.arc(tail.fromArray(tails, 3 * joint), layer.right, layer.up, radii[joint], COLORS.contact);
    dots.dot(heads, joint, COLORS.contact);
  }
}

import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import { guessLayerOrder } from "../../components/clipping/fixClipping.js";
import { meshesAt, rootOf } from "../../components/mesh/findMeshes.js";
import { DrawnSurface } from "../../components/overlays/drawnSurface.js";
import { type Bounds, boundsOf } from "../../kernel/core.js";
import { garmentOf, garmentsIn } from "./behaviors.js";

/** A mesh smaller than this share of the largest is an eye or a tooth, which rightly shows through the head. */
const SMALLEST_GARMENT = 0.1;
/** One smaller than this, and cut out by its texture, is hair: its cards run through the head on purpose. */
const LARGEST_HAIR = 0.3;

function boundsOfNode(node: TransformNode): Bounds | undefined {
  const drawn = DrawnSurface.tryOf(meshesAt(node));
  const bounds = drawn?.update() ? boundsOf(drawn.positions) : undefined;
  drawn?.dispose();
  return bounds;
}

/** The body and garments of the figure that a node is part of, innermost first. */
export function guessLayers(node: TransformNode): TransformNode[] {
  const own = meshesAt(node);
  const all = garmentsIn(node.getScene()).filter((garment) => garment.isEnabled() || garment === node);
  const skeletons = new Set(own.map(({ skeleton }) => skeleton));
  const related = all.filter(
    (garment) =>
      rootOf(garment) === rootOf(node) || meshesAt(garment).some(({ skeleton }) => skeleton && skeletons.has(skeleton)),
  );
  // Meshes that stand loose in the scene are a figure if they overlap.
  const measured = (related.length > 1 ? related : all).flatMap((garment) => {
    const bounds = boundsOfNode(garment);
    return bounds ? [{ garment, ...bounds }] : [];
  });
  const mine = measured.filter(({ garment }) => own.some((mesh) => garmentOf(mesh) === garment));
  const isFlat = ({ min, max }: Bounds): boolean => min[1] === max[1]; // a floor
  const near =
    related.length > 1
      ? measured
      : measured.filter(
          (other) =>
            !isFlat(other) &&
            mine.some(({ min, max }) => [0, 1, 2].every((k) => min[k] <= other.max[k] && other.min[k] <= max[k])),
        );
  const largest = Math.max(...near.map(({ diagonal }) => diagonal));
  const layers = near.filter(
    (one) =>
      (mine.length === 1 && one === mine[0]) ||
      one.diagonal >
        (meshesAt(one.garment).some(({ material }) => material?.transparencyMode) ? LARGEST_HAIR : SMALLEST_GARMENT) * largest,
  );
  return guessLayerOrder(layers.map(({ garment }) => garment));
}

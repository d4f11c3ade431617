import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import { guessLayerOrder } from "../../components/clipping/fixClipping.js";
import { meshesAt, rootOf } from "../../components/mesh/findMeshes.js";
import { DrawnSurface } from "../../components/overlays/drawnSurface.js";
import { type Bounds, boundsOf } from "../../kernel/core.js";
import { garmentOf, garmentsIn } from "../selection/behaviors.js";

/** A mesh smaller than this share of the largest is an eye or a tooth, which rightly shows through the head. */
const SMALLEST_GARMENT = 0.1;
/** One smaller than this, and cut out by its texture, is hair: its cards run through the head on purpose. */
const LARGEST_HAIR = 0.3;

type Measured = Bounds & { garment: TransformNode };

function measure(garment: TransformNode): Measured[] {
  const drawn = DrawnSurface.tryOf(meshesAt(garment));
  const measured = drawn?.update() ? [{ garment, ...boundsOf(drawn.positions) }] : [];
  drawn?.dispose();
  return measured;
}

const isSkinned = (garment: TransformNode): boolean => meshesAt(garment).some(({ skeleton }) => skeleton);

/** What is rigid on a skinned figure is more often a prop than a garment. Where nothing is skinned, what overlaps is a figure. */
function figureAround(node: TransformNode, own: TransformNode[]): Measured[] {
  const all = garmentsIn(node.getScene()).filter((garment) => garment.isEnabled() || own.includes(garment));
  // Figures that share a skeleton stand under different roots. Loose meshes have only their skeleton in common.
  const skeletons = new Set(meshesAt(node).map(({ skeleton }) => skeleton));
  const belongs = (garment: TransformNode): boolean =>
    rootOf(garment) === rootOf(node) ||
    (!garment.parent && meshesAt(garment).some(({ skeleton }) => skeletons.has(skeleton)));
  const skinned = all.filter((garment) => isSkinned(garment) && belongs(garment));
  if (skinned.length > 0) return [...new Set([...skinned, ...(own.length === 1 ? own : [])])].flatMap(measure);

  const mine = own.flatMap(measure);
  const overlaps = (other: Measured): boolean =>
    mine.some(({ min, max }) => [0, 1, 2].every((k) => min[k] <= other.max[k] && other.min[k] <= max[k]));
  const isFloor = ({ garment, min, max }: Measured): boolean => min[1] === max[1] && !own.includes(garment);
  return all.flatMap(measure).filter((other) => overlaps(other) && !isFloor(other));
}

/** The body and garments of the figure that a node is part of, innermost first. */
export function guessLayers(node: TransformNode): TransformNode[] {
  const own = [...new Set(meshesAt(node).map(garmentOf))];
  const parts = figureAround(node, own);
  const largest = Math.max(...parts.map(({ diagonal }) => diagonal));
  const isLayer = ({ garment, diagonal }: Measured): boolean => {
    const isCutOut = meshesAt(garment).some(({ material }) => material?.transparencyMode);
    return (
      (own.length === 1 && garment === own[0]) || diagonal > (isCutOut ? LARGEST_HAIR : SMALLEST_GARMENT) * largest
    );
  };
  return guessLayerOrder(parts.filter(isLayer).map(({ garment }) => garment));
}

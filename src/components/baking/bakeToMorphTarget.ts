import type { MorphTarget } from "@babylonjs/core/Morph/morphTarget.js";
import { checkOption } from "../../kernel/core.js";
import type { ClothBehavior } from "../cloth/clothBehavior.js";
import { NAME_PARAMETER } from "./bakeToMesh.js";
import { addTargets, meshesToMorph, shapeOf } from "./clothShapes.js";

/**
 * Keeps the cloth's present shape as a morph target of its mesh, one for each primitive. The cloth runs on, and the
 * target has no influence yet. At 1, with the cloth off and the figure in this pose, the mesh looks as it does now.
 * @example
 * const [hanging] = bakeToMorphTarget(cloth, "Hanging");
 * cloth.enabled = false;
 * hanging.influence = 1;
 */
export function bakeToMorphTarget(cloth: ClothBehavior, name = "Cloth"): MorphTarget[] {
  const subject = "bakeToMorphTarget";
  checkOption(NAME_PARAMETER, "the name", name, subject);
  return meshesToMorph(cloth, 1, subject).flatMap((mesh) => addTargets(mesh, [shapeOf(mesh)], () => name));
}

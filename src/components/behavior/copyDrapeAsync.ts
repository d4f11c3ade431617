import type { AssetContainer, InstantiatedEntries } from "@babylonjs/core/assetContainer.js";
import type { Node } from "@babylonjs/core/node.js";
import { describe, DrapeError } from "../../kernel/core.js";
import { type AnyDrapeBehavior, DrapeBehavior } from "./drapeBehavior.js";
import { isMeshWithVertices } from "../mesh/findMeshes.js";
import { makeBare } from "./bareCopy.js";
import { addInOrder, copyOf, isFit, optionsOf } from "./copyBehaviors.js";
import { couldBeCopy, Counterparts } from "./counterparts.js";
import { isInherited } from "./heirs.js";
import { disinherit } from "./inheritance.js";

const SUBJECT = "copyDrapeAsync";

/**
 * Gives a copy Behaviors of its own, like those on the original and under it, and resolves to them. Options that name a
 * node or a skeleton of the original name the copy's. A clipping fix is shared, with no new search. If one is refused,
 * none stays. The original is not touched. A clone gets its Behaviors with no call too; these then take their place.
 * @example
 * await copyDrapeAsync(flag, flag.clone("second flag"));
 * await copyDrapeAsync(container, container.instantiateModelsToScene());
 */
export async function copyDrapeAsync(
  original: Node | AssetContainer | InstantiatedEntries,
  copy: Node | InstantiatedEntries,
): Promise<AnyDrapeBehavior[]> {
  const counterparts = match(original, copy);
  const { meshes } = counterparts;
  disinherit(counterparts.nodes.map(([, to]) => to).filter(isMeshWithVertices));
  for (const [from, to] of meshes) makeBare(from, to, counterparts, isNode(copy) ? undefined : copy.animationGroups);
  const plans = counterparts.nodes.flatMap(([from, node]) =>
    behaviorsOn(from).map((behavior) => ({ node, behavior: copyOf(behavior, optionsOf(behavior), counterparts) })),
  );
  try {
    await addInOrder(plans, meshes, counterparts, ({ node, behavior }) => {
      node.addBehavior(behavior, true);
      return isFit(behavior) ? behavior.whenReadyAsync() : undefined;
    });
  } catch (error) {
    for (const { node, behavior } of plans) node.removeBehavior(behavior);
    throw error;
  }
  return plans.map(({ behavior }) => behavior);
}

const isNode = (value: unknown): value is Node => typeof (value as Node | undefined)?.getDescendants === "function";
const behaviorsOn = (node: Node): AnyDrapeBehavior[] =>
  node.behaviors.filter((behavior) => behavior instanceof DrapeBehavior);

function match(original: Node | AssetContainer | InstantiatedEntries, copy: Node | InstantiatedEntries): Counterparts {
  const counterparts = new Counterparts();
  if (isNode(original) && isNode(copy)) counterparts.pair(original, copy);
  else counterparts.pairSiblings(rootsOf(original, "original"), rootsOf(copy, "copy"));
  const refuse = (fault: string): DrapeError => new DrapeError("INVALID_ARGUMENT", `${SUBJECT}: ${fault}`);
  const stranger = counterparts.nodes.find(([from, to]) => !couldBeCopy(to, from));
  if (stranger || counterparts.nodes.length === 0) {
    throw refuse(
      "the second argument is not a copy of the first. Give the original, then its clone or its instantiated entries.",
    );
  }
  const taken = counterparts.nodes.find(
    ([from, to]) => behaviorsOn(from).length > 0 && !behaviorsOn(to).every((behavior) => isInherited(behavior, to)),
  );
  if (taken)
    throw new DrapeError("INVALID_STATE", `${SUBJECT}: "${taken[1].name}" has Behaviors already. Remove those first.`);
  return counterparts;
}

function rootsOf(given: Node | AssetContainer | InstantiatedEntries, name: string): readonly Node[] {
  if (isNode(given)) return [given];
  if (Array.isArray((given as AssetContainer | undefined)?.transformNodes)) {
    const { transformNodes, meshes } = given as AssetContainer;
    return [...transformNodes, ...meshes].filter(({ parent }) => !parent);
  }
  if (Array.isArray(given?.rootNodes)) return given.rootNodes;
  throw new DrapeError(
    "INVALID_ARGUMENT",
    `${SUBJECT}: the ${name} is ${describe(given)}. Give a node, an AssetContainer or its instantiated entries.`,
  );
}

import type { AssetContainer, InstantiatedEntries } from "@babylonjs/core/assetContainer.js";
import type { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import type { Node } from "@babylonjs/core/node.js";
import { describe, DrapeError } from "../../kernel/core.js";
import { installFix, slotOf } from "../clipping/clippingFixBehavior.js";
import { DrapeBehavior } from "../drapeBehavior.js";
import { isMeshWithVertices } from "../mesh/findMeshes.js";
import type { AnyDrapeBehavior } from "../registry.js";
import { belongsToOneRun } from "../runInSlices.js";
import { makeBare } from "./bareCopy.js";
import { couldBeCopy, Counterparts } from "./counterparts.js";

const SUBJECT = "copyDrapeAsync";

/**
 * Gives a copy Behaviors of its own, like those on the original and under it, and resolves to them. Options that name a
 * node or a skeleton of the original name the copy's. A clipping fix is shared, with no new search. If one is refused,
 * none stays. The original is not touched.
 * @example
 * await copyDrapeAsync(flag, flag.clone("second flag"));
 * await copyDrapeAsync(container, container.instantiateModelsToScene());
 */
export async function copyDrapeAsync(
  original: Node | AssetContainer | InstantiatedEntries, copy: Node | InstantiatedEntries,
): Promise<AnyDrapeBehavior[]> {
  const counterparts = match(original, copy);
  const meshes = counterparts.nodes.filter((pair): pair is [Mesh, Mesh] =>
    pair.every((node) => isMeshWithVertices(node) && !node.isAnInstance));
  for (const [from, to] of meshes) makeBare(from, to, counterparts, isNode(copy) ? undefined : copy.animationGroups);
  const plans = counterparts.nodes.flatMap(([from, node]) =>
    behaviorsOn(from).map((behavior) => ({ node, behavior: copyOf(behavior, counterparts) })));
  const add = (wanted: (behavior: AnyDrapeBehavior) => boolean): AnyDrapeBehavior[] =>
    plans.filter(({ behavior }) => wanted(behavior)).map(({ node, behavior }) => (node.addBehavior(behavior, true), behavior));
  try {
    // The others number the vertices that the fits leave, and a cloth's list looks up the colliders.
    const fits = add(isFit);
    if (fits.length > 0) await Promise.all(fits.map((fit) => fit.whenReadyAsync()));
    add((behavior) => !isFit(behavior) && behavior.name !== "Cloth");
    for (const [from, to] of meshes) copyClippingFix(from, to, counterparts);
    add(({ name }) => name === "Cloth");
  } catch (error) {
    for (const { node, behavior } of plans) node.removeBehavior(behavior);
    throw error;
  }
  return plans.map(({ behavior }) => behavior);
}

const isNode = (value: unknown): value is Node => typeof (value as Node | undefined)?.getDescendants === "function";
const isFit = (behavior: AnyDrapeBehavior): boolean => "refit" in behavior;
const behaviorsOn = (node: Node): AnyDrapeBehavior[] => node.behaviors.filter((behavior) => behavior instanceof DrapeBehavior);

function match(original: Node | AssetContainer | InstantiatedEntries, copy: Node | InstantiatedEntries): Counterparts {
  const counterparts = new Counterparts();
  if (isNode(original) && isNode(copy)) counterparts.pair(original, copy);
  else counterparts.pairSiblings(rootsOf(original, "original"), rootsOf(copy, "copy"));
  const refuse = (fault: string): DrapeError => new DrapeError("INVALID_ARGUMENT", `${SUBJECT}: ${fault}`);
  const stranger = counterparts.nodes.find(([from, to]) => !couldBeCopy(to, from));
  if (stranger || counterparts.nodes.length === 0) {
    throw refuse("the second argument is not a copy of the first. Give the original, then its clone or its instantiated entries.");
  }
  const taken = counterparts.nodes.find(([from, to]) => behaviorsOn(from).length > 0 && behaviorsOn(to).length > 0);
  if (taken) throw new DrapeError("INVALID_STATE", `${SUBJECT}: "${taken[1].name}" has Behaviors already. Remove those first.`);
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
    "INVALID_ARGUMENT", `${SUBJECT}: the ${name} is ${describe(given)}. Give a node, an AssetContainer or its instantiated entries.`,
  );
}

function copyOf(behavior: AnyDrapeBehavior, counterparts: Counterparts): AnyDrapeBehavior {
  const names = [...Object.keys(behavior.parameters), "enabled"].filter((name) => !belongsToOneRun(name));
  const options = Object.fromEntries(names.map((name) => [name, remap(Reflect.get(behavior, name), counterparts)]));
  return new (behavior.constructor as new (options: object) => AnyDrapeBehavior)(options);
}

/** Lists are copied, so that painting one leaves the other. Vectors and shapes stay shared: their owner moves them in place. */
function remap(value: unknown, counterparts: Counterparts): unknown {
  if (ArrayBuffer.isView(value)) return (value as Float32Array).slice();
  if (Array.isArray(value)) return value.map((item) => remap(item, counterparts));
  const { mesh } = Object(value);
  return isNode(mesh) && !isNode(value) ? { ...(value as object), mesh: counterparts.of(mesh) } : counterparts.of(value);
}

function copyClippingFix(original: Mesh, copy: Mesh, counterparts: Counterparts): void {
  const fix = slotOf(original)?.fix;
  if (!fix || !slotOf(copy)) return;
  const remapped = <T extends { worn: object[] }>(part: T): T => ({ ...part, worn: part.worn.map((mesh) => counterparts.of(mesh)) });
  const corrections = fix.corrections.map(remapped).map(({ slider, ...correction }) => ({
    ...correction,
    slider: slider && { ...slider, mesh: counterparts.of(slider.mesh), target: counterparts.of(slider.target) },
  }));
  const fingerprints = new Map([...fix.fingerprints].map(([mesh, fingerprint]) => [counterparts.of(mesh), fingerprint]));
  installFix(copy, copy, { corrections, hidings: fix.hidings.map(remapped), fingerprints }, []);
}

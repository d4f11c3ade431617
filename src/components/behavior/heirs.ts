// From the clones that were seen, to the Behaviors that each copied figure gets.
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { Geometry } from "@babylonjs/core/Meshes/geometry.js";
import type { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import { Logger } from "@babylonjs/core/Misc/logger.js";
import type { Node } from "@babylonjs/core/node.js";
import type { AnyDrapeBehavior } from "./drapeBehavior.js";
import { isNode, meshesAt } from "../mesh/findMeshes.js";
import { whenMadeLevel } from "../mesh/lodLevels.js";
import { authoredUnder, layerFrom } from "../mesh/meshLayer.js";
import { morphedLayerOf } from "../mesh/morphedLayer.js";
import { STAGES } from "../mesh/stack.js";
import { makeBare, pairMorphs } from "./bareCopy.js";
import { addInOrder, copyOf, isFit, type Options, type Planned } from "./copyBehaviors.js";
import { couldBeCopy, Counterparts } from "./counterparts.js";

/** One of a Behavior's meshes was cloned. All of this is as it was then. */
export interface Cloning {
  readonly behavior: AnyDrapeBehavior;
  readonly node: Node;
  readonly meshes: readonly AbstractMesh[];
  readonly options: Options;
  readonly original: AbstractMesh;
  readonly copy: AbstractMesh;
  readonly geometry: Geometry | null;
  /** Whether Babylon made it for a whole model, which may have several roots. */
  readonly isInstantiated: boolean;
  isCancelled?: boolean;
}

/** A Behavior that a copy got with no call. */
class Heir implements Planned {
  readonly node: Node;
  readonly behavior: AnyDrapeBehavior;
  private isDismissed = false;

  constructor(node: Node, behavior: AnyDrapeBehavior) {
    this.node = node;
    this.behavior = behavior;
    for (const mesh of meshesAt(node)) {
      heirs.set(mesh, [...(heirs.get(mesh) ?? []), this]);
      whenMadeLevel.set(mesh, () => dismissHeirs([mesh]));
    }
  }

  /** No caller is there to catch. */
  add(): Promise<void> | undefined {
    const { node, behavior } = this;
    const report = (error: unknown): void => {
      if (!this.isDismissed && !node.isDisposed()) Logger.Error(String(error));
    };
    try {
      if (this.isDismissed || node.isDisposed()) return undefined;
      node.addBehavior(behavior, true);
      return isFit(behavior) ? behavior.whenReadyAsync().catch(report) : undefined;
    } catch (error) {
      report(error);
      return undefined;
    }
  }

  dismiss(): void {
    this.isDismissed = true;
    this.node.removeBehavior(this.behavior);
  }
}

export const heirs = new WeakMap<AbstractMesh, Heir[]>();

export function dismissHeirs(meshes: readonly AbstractMesh[]): void {
  for (const heir of meshes.flatMap((mesh) => heirs.get(mesh) ?? []).reverse()) heir.dismiss();
}

export const isInherited = (behavior: AnyDrapeBehavior, node: Node): boolean =>
  meshesAt(node).some((mesh) => heirs.get(mesh)?.some((heir) => heir.behavior === behavior));

/** What one call of Babylon's copied. */
interface Family {
  clonings: Cloning[];
  /** Each original root, and its copy. */
  roots: Map<Node, Node>;
}

export function bequeath(clonings: readonly Cloning[]): void {
  const families = familiesOf(clonings);
  families.forEach((family, i) => {
    try {
      bequeathTo(family, families[i + 1]?.clonings[0].copy.uniqueId ?? Infinity);
    } catch (error) {
      Logger.Error(String(error));
    }
  });
}

function familiesOf(clonings: readonly Cloning[]): Family[] {
  const families: Family[] = [];
  const familyOfRoot = new Map<Node, Family>();
  for (const cloning of clonings) {
    let [from, to]: Node[] = [cloning.original, cloning.copy];
    while (from.parent && to.parent && couldBeCopy(to.parent, from.parent)) [from, to] = [from.parent, to.parent];
    const last = families.at(-1);
    const isNextRoot = cloning.isInstantiated && last?.clonings[0].isInstantiated && !last.roots.has(from);
    const family: Family = familyOfRoot.get(to) ?? (isNextRoot ? last : { clonings: [], roots: new Map() });
    if (family.clonings.length === 0) families.push(family);
    family.clonings.push(cloning);
    family.roots.set(from, to);
    familyOfRoot.set(to, family);
  }
  // Each of a mesh's clones is a copy of its own, though a program has put them all under one parent.
  return families.flatMap(({ clonings: all, roots }) => {
    const copies = new Map(all.map(({ original }) => [original, [] as AbstractMesh[]]));
    for (const { original, copy } of all) if (!copies.get(original)!.includes(copy)) copies.get(original)!.push(copy);
    const turns: Family[] = [];
    for (const cloning of all) {
      (turns[copies.get(cloning.original)!.indexOf(cloning.copy)] ??= { clonings: [], roots }).clonings.push(cloning);
    }
    return turns;
  });
}

/** What Babylon made for this family has unique ids under `endId`. */
function bequeathTo({ clonings, roots }: Family, endId: number): void {
  const counterparts = new Counterparts();
  for (const [from, to] of roots) counterparts.pair(from, to);
  for (const { original, copy } of clonings) counterparts.add(original, copy);
  const copies = new Map(clonings.map(({ original, copy }) => [original, copy]));
  const fitted = new Set(clonings.filter(({ behavior }) => isFit(behavior)).map(({ original }) => original));
  for (const cloning of clonings) if (keepsShape(cloning, counterparts)) fitted.delete(cloning.original);

  const fixed = new Set(clonings.filter(({ behavior }) => "takeFixesFrom" in behavior).map(({ original }) => original));
  const meshes = [...copies].filter((pair): pair is [Mesh, Mesh] => !pair[1].isAnInstance);
  for (const [from, to] of counterparts.meshes) pairMorphs(from, to, counterparts);
  for (const [from, to] of meshes) {
    // A clone has shed the cloth already. It is left with any fit that it keeps, and otherwise sheds the clipping fix.
    const hasFit = (layerFrom(from, -Infinity)?.order ?? Infinity) < STAGES.last;
    if (hasFit ? !fitted.has(from) : !fixed.has(from)) continue;
    const isShared =
      from.morphTargetManager === to.morphTargetManager ||
      authoredUnder(from, -Infinity).morphTargetManager === to.morphTargetManager;
    const clips = to.getScene().animationGroups.filter(({ uniqueId }) => uniqueId > to.uniqueId && uniqueId < endId);
    makeBare(from, to, counterparts, isShared ? undefined : clips);
  }

  const firsts = clonings.filter(({ behavior }, i) => clonings.findIndex((other) => other.behavior === behavior) === i);
  const plans = firsts.flatMap(({ behavior, node, meshes: own, options }) => {
    const ownCopies = own.flatMap((mesh) => copies.get(mesh) ?? []);
    if (isFit(behavior) && !own.some((mesh) => fitted.has(mesh))) return [];
    const holder = holderOf(counterparts.of(node), ownCopies, own.length);
    if (!holder || [holder, ...ownCopies].some((one) => one.getBehaviorByName(behavior.name))) return [];
    return new Heir(holder, copyOf(behavior, options, counterparts));
  });
  void addInOrder(plans, meshes, counterparts, (heir) => (heir as Heir).add());
}

/** The node that stands for these copies as the original node does for its `count` meshes, if they are all there. */
function holderOf(counterpart: Node, copies: AbstractMesh[], count: number): Node | undefined {
  if (copies.length < count) return undefined;
  const under = counterpart.isDisposed() ? [] : meshesAt(counterpart);
  if (under.length === count && copies.every((copy) => under.includes(copy))) return counterpart;
  return count === 1 ? copies[0] : undefined;
}

/**
 * Whether a clone is better left in the shape that it was copied in than fitted again: its program has given it other
 * geometry, or has moved it away from the mesh that it was once fitted to, which was not copied with it.
 */
function keepsShape({ behavior, options, original, copy, geometry }: Cloning, counterparts: Counterparts): boolean {
  if (!isFit(behavior)) return false;
  if ((morphedLayerOf(original as Mesh)?.order ?? Infinity) < STAGES.last) return false;
  if (original.isDisposed() || copy.geometry !== geometry) return true;
  const isAlone = Object.values(options).some((value) => isNode(value) && counterparts.of(value) === value);
  return isAlone && !copy.computeWorldMatrix(true).equals(original.computeWorldMatrix(true));
}

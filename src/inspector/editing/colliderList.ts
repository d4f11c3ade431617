// A cloth's list of colliders.
import type { Skeleton } from "@babylonjs/core/Bones/skeleton.js";
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import type { ClothBehavior } from "../../components/cloth/clothBehavior.js";
import type { ColliderEntry } from "../../components/cloth/clothOptions.js";
import { ColliderBehavior } from "../../components/colliders/colliderBehavior.js";
import { meshesAt } from "../../components/mesh/findMeshes.js";
import { drapeBehaviorsOf } from "../../components/behavior/drapeBehavior.js";
import type { Primitive } from "../../kernel/core.js";
import type { Movable } from "./colliderGizmo.js";
import { isEditableShape, newShape } from "./shapes.js";

/** The meshes that "auto" collides with now, as a list to start from. */
export function automaticColliders(cloth: ClothBehavior): ColliderEntry[] {
  if (cloth.stats) cloth.step(0); // its colliders are known once they have been posed
  const views = cloth.stats ? cloth.inspect().colliders : [];
  const offered = drapeBehaviorsOf(cloth.attachedNode!.getScene()).all.filter(
    (one) => one instanceof ColliderBehavior && one.enabled,
  );
  const nodes = [
    ...views.flatMap((view) => (view.kind === "mesh" ? [view.node] : [])),
    ...offered.map((one) => one.attachedNode!),
  ];
  return [...new Set(nodes)].filter((node) => node !== cloth.attachedNode);
}

/** A shape in the middle of the cloth, small enough not to swallow it; a plane goes under it. */
export function shapeFor(cloth: ClothBehavior, kind: Primitive["kind"]): Primitive {
  const { centerWorld, minimumWorld, maximumWorld } = meshesAt(cloth.attachedNode!)[0].getBoundingInfo().boundingBox;
  const centre = centerWorld.clone();
  if (kind === "plane") centre.y = minimumWorld.y;
  return newShape(kind, centre, Number((maximumWorld.subtract(minimumWorld).length() / 10).toPrecision(2)));
}

const nodeOf = (entry: ColliderEntry): TransformNode | undefined =>
  [entry, (entry as { mesh?: object }).mesh].find((one) => one && "getPivotMatrix" in one) as TransformNode | undefined;

/** What a gizmo can hold of an entry. A skinned mesh goes where its bones do. */
export function movableOf(entry: ColliderEntry): Movable | undefined {
  const node = nodeOf(entry);
  return isEditableShape(entry) ? entry : node && meshesAt(node).every(({ skeleton }) => !skeleton) ? node : undefined;
}

export function nameOfEntry(entry: ColliderEntry): string {
  if ("bones" in entry) return `${(entry as Skeleton).name} (capsules)`;
  return nodeOf(entry)?.name ?? (entry as Primitive).kind.replace(/^./, (first) => first.toUpperCase());
}

// The kinds of Behavior, and which of them belong to a node.
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import type { Scene } from "@babylonjs/core/scene.js";
import { ClippingFixBehavior } from "../../components/clipping/clippingFixBehavior.js";
import { ClothBehavior } from "../../components/cloth/clothBehavior.js";
import { ColliderBehavior } from "../../components/colliders/colliderBehavior.js";
import { ReprojectBehavior } from "../../components/fit/reprojectBehavior.js";
import { ShrinkwrapBehavior } from "../../components/fit/shrinkwrapBehavior.js";
import { SurfaceDeformBehavior } from "../../components/fit/surfaceDeformBehavior.js";
import { SpringBoneBehavior } from "../../components/springs/springBoneBehavior.js";
import { drawsTriangles, garmentOf, isMeshWithVertices, meshesAt } from "../../components/mesh/findMeshes.js";
import { type AnyDrapeBehavior, drapeBehaviorsOf } from "../../components/behavior/drapeBehavior.js";

export type AnyBehavior = AnyDrapeBehavior;

/** New values of properties, which are set in this order. */
export type Changes = Record<string, unknown>;

export interface Kind {
  readonly title: string;
  readonly help: string;
  readonly Class: new (options?: { enabled?: boolean }) => AnyBehavior;
  /** The option without which it cannot start. It is added switched off, and choosing a mesh switches it on. */
  readonly needs?: "target" | "source";
  /** Whether a mesh may have several. */
  readonly stacks?: boolean;
}

export const KINDS: readonly Kind[] = [
  {
    title: "Cloth",
    Class: ClothBehavior,
    help: "Simulates the mesh. On a garment it finds its own pins and colliders.",
  },
  {
    title: "Spring bones",
    Class: SpringBoneBehavior,
    help: "Swings this figure's hair, tails, ears and skirts by their bones. It finds them itself.",
  },
  { title: "Collider", Class: ColliderBehavior, help: "Makes the scene's cloth collide with the mesh." },
  {
    title: "Shrinkwrap",
    Class: ShrinkwrapBehavior,
    needs: "target",
    stacks: true,
    help: "Moves the mesh onto another.",
  },
  {
    title: "Surface deform",
    Class: SurfaceDeformBehavior,
    needs: "target",
    help: "Makes the mesh follow another's surface.",
  },
  {
    title: "Reproject",
    Class: ReprojectBehavior,
    needs: "source",
    help: "Subdivides the mesh and gives it another's detail.",
  },
  {
    title: "Clipping fix",
    Class: ClippingFixBehavior,
    help: "Finds and fixes where this figure's layers poke through each other.",
  },
];

export const kindOf = (entity: unknown): Kind | undefined => KINDS.find(({ Class }) => entity instanceof Class);

/** Whether a Behavior could go on it. */
export const hasSurface = (entity: unknown): entity is TransformNode =>
  typeof (entity as TransformNode | null)?.getPivotMatrix === "function" &&
  meshesAt(entity as TransformNode).length > 0;

export { garmentOf };

/** The node that "Add" puts a Behavior on. The glTF loader leaves an empty namesake beside a skinned mesh, which stands for it. */
export function nodeFor(entity: object): TransformNode | undefined {
  if (!hasSurface(entity)) return (entity as AnyBehavior).attachedNode ?? undefined;
  const [first] = meshesAt(entity);
  return first === entity || !first.isDescendantOf(entity) ? garmentOf(first) : entity;
}

/** What a picker offers. */
export function garmentsIn(scene: Scene): TransformNode[] {
  // A viewer's own floor is neither picked nor saved.
  const isOffered = (mesh: AbstractMesh): boolean =>
    isMeshWithVertices(mesh) && drawsTriangles(mesh) && !mesh.isBlocked && (mesh.isPickable || !mesh.doNotSerialize);
  return [...new Set(scene.meshes.filter(isOffered).map(garmentOf))];
}

/** What to show for a selection: a Behavior itself, or those that act on a garment. */
export function behaviorsFor(entity: unknown): AnyBehavior[] {
  if (kindOf(entity)) return (entity as AnyBehavior).attachedNode ? [entity as AnyBehavior] : [];
  if (!hasSurface(entity)) return [];
  const own = meshesAt(entity);
  const isOneGarment = new Set(own.map(garmentOf)).size === 1;
  return drapeBehaviorsOf(entity.getScene()).all.filter(
    ({ attachedNode: node }) =>
      node === entity || (isOneGarment && node && meshesAt(node).some((mesh) => own.includes(mesh))),
  );
}

/** Names that tell things of the same name apart. */
export function distinctNames(things: readonly { name: string }[]): string[] {
  const counts = new Map<string, number>();
  return things.map(({ name }) => {
    const count = counts.set(name, (counts.get(name) ?? 0) + 1).get(name)!;
    return `${name || "unnamed"}${count > 1 ? ` (${count})` : ""}`;
  });
}

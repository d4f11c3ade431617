import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import type { Node } from "@babylonjs/core/node.js";
import { DrapeError } from "../../kernel/core.js";
import { drawsTriangles, ownerOf } from "./faces.js";

export { drawsTriangles, ownerOf };

export const isNode = (value: unknown): value is TransformNode =>
  typeof (value as TransformNode | null)?.getChildMeshes === "function";

export const isMeshWithVertices = (node: Node): node is AbstractMesh => (node as AbstractMesh).getTotalVertices?.() > 0;

export function rootOf(node: Node): Node {
  return node.parent ? rootOf(node.parent) : node;
}

/** The meshes that a Behavior on `node` treats as one surface: the node itself, or the primitives under it. */
export function meshesAt(node: Node): AbstractMesh[] {
  const under = (parent: Node): AbstractMesh[] =>
    isMeshWithVertices(parent) ? [parent] : parent.getChildMeshes().filter(isMeshWithVertices);
  const meshes = under(node);
  // The glTF loader leaves an empty node of the same name beside a skinned mesh, and look-ups by name find that first.
  return meshes.length > 0
    ? meshes
    : rootOf(node)
        .getDescendants(false, (other) => other.name === node.name)
        .flatMap(under);
}

/** Babylon splits a glTF mesh with several materials into name_primitive0, 1, … under one node. They are one garment. */
export const garmentOf = (node: TransformNode): TransformNode =>
  /_primitive\d+$/.test(node.name) && node.parent && !isMeshWithVertices(node.parent)
    ? (node.parent as TransformNode)
    : node;

/** These meshes, less any that is a LOD level of another of them. */
export const withoutLevels = (meshes: AbstractMesh[]): AbstractMesh[] =>
  meshes.filter(({ _masterMesh: master }) => !master || !meshes.includes(master));

/** {@link meshesAt}, refusing a node with nothing to work on. */
export function meshesOf(node: Node, subject: string): AbstractMesh[] {
  const meshes = meshesAt(node);
  if (meshes.length === 0) {
    throw new DrapeError(
      "INVALID_MESH",
      `${subject}: "${node.name}" has no vertices. Use a mesh, or the parent of a mesh's primitives.`,
    );
  }
  const unsupported = meshes.find((mesh) => !drawsTriangles(mesh));
  if (unsupported) {
    throw new DrapeError(
      "INVALID_MESH",
      `${subject}: "${unsupported.name}" is drawn as points or lines, which have no surface. Use a mesh of triangles.`,
    );
  }
  return meshes;
}

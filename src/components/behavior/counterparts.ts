// Which node, skeleton and morph target of a copy stands for which of the original's. Babylon keeps no record but a mesh's source.
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import type { Node } from "@babylonjs/core/node.js";
import { isMeshWithVertices, ownerOf } from "../mesh/findMeshes.js";

export class Counterparts {
  /** Parents before their children. */
  readonly nodes: [original: Node, copy: Node][] = [];
  private readonly copies = new Map<object, object>();

  /** The pairs that have vertices of their own. */
  get meshes(): [original: Mesh, copy: Mesh][] {
    return this.nodes.filter((pair): pair is [Mesh, Mesh] =>
      pair.every((node) => isMeshWithVertices(node) && !node.isAnInstance),
    );
  }

  /** What has no counterpart, such as the floor, stands for itself. */
  of<T>(original: T): T {
    return (this.copies.get(original as object) as T | undefined) ?? original;
  }

  add(original: object, copy: object): void {
    this.copies.set(original, copy);
  }

  /** Pairs two nodes, their skeletons, and all that is under them. */
  pair(original: Node, copy: Node): void {
    this.nodes.push([original, copy]);
    this.add(original, copy);
    const [skeleton, itsCopy] = [original, copy].map((node) => (node as AbstractMesh).skeleton);
    if (skeleton && itsCopy && skeleton !== itsCopy) this.add(skeleton, itsCopy);
    this.pairSiblings(original.getChildren(), copy.getChildren());
  }

  pairSiblings(originals: readonly Node[], copies: readonly Node[]): void {
    const [meshes, holders] = [copies.filter(isMeshWithVertices), copies.filter((node) => !isMeshWithVertices(node))];
    const isWhole = holders.length === originals.filter((node) => !isMeshWithVertices(node)).length;
    for (const original of originals) {
      const free: Node[] = isMeshWithVertices(original) ? meshes : holders;
      // Babylon copies siblings in order, and unless it is given other names, ends each copy's name with the original's.
      const index = isMeshWithVertices(original)
        ? meshes.findIndex((mesh) => couldBeCopy(mesh, original))
        : isWhole
          ? 0
          : holders.findIndex(({ name }) => name.endsWith(original.name));
      if (index >= 0) this.pair(original, free.splice(index, 1)[0]);
    }
  }
}

export function couldBeCopy(copy: Node, original: Node): boolean {
  if (copy === original || isMeshWithVertices(copy) !== isMeshWithVertices(original)) return false;
  if (!isMeshWithVertices(copy) || !isMeshWithVertices(original)) return true;
  const [owner, source] = [ownerOf(copy), ownerOf(original)];
  return owner === source || owner.source === source;
}

// Finds what the loader has made of each node that was exported, and how that differs from the original.
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import type { INode } from "@babylonjs/loaders/glTF/2.0/glTFLoaderInterfaces.js";
import { meshesAt } from "../components/mesh/findMeshes.js";
import type { SavedMesh } from "../components/saving/format.js";
import { differenceOf, marksOf } from "../components/saving/meshMarks.js";
import type { Affine } from "../components/scene/affine.js";
import { countUp, describe, DrapeError } from "../kernel/core.js";
import type { DrapeExtension, ExportedMesh } from "./extension.js";

/** A loaded mesh, which holds vertices of one that was exported. */
export interface LoadedPart {
  mesh: AbstractMesh;
  exported: ExportedMesh;
  /** Each of its vertices in the numbering of the saved node, which runs through all its meshes; or -1. */
  sources: ArrayLike<number>;
  /** From the exported mesh's space to its own, if they differ. */
  change?: Affine;
}

export interface LoadedNode {
  node: TransformNode;
  /** In the order in which a Behavior on `node` numbers them. */
  parts: LoadedPart[];
  savedVertices: number;
  /** For each saved vertex, the one that stands for it in `sources`. An optimiser may weld those at one place. */
  twins?: ArrayLike<number>;
  change?: Affine;
}

/** For version 1, which goes by the file's numbering. One for each saved node; undefined where only other parts of the file were asked for. */
export function findLoaded(extension: DrapeExtension, gltfNodes: INode[], subject: string): (LoadedNode | undefined)[] {
  return extension.nodes.map(({ node: number, meshes }, i) => {
    const saved = extension.saved.nodes[i];
    const changed = (fault: string): DrapeError =>
      new DrapeError(
        "MESH_CHANGED",
        `${subject}: ${describe(saved.name)} ${fault}. The file was edited after export: export it again.`,
      );
    const node = gltfNodes[number]._babylonTransformNode;
    if (!node || !meshes.every((mesh) => gltfNodes[mesh.node]._babylonTransformNode)) return undefined;
    let savedVertices = 0;
    const parts = meshes.flatMap((exported, m) => {
      const loaded = gltfNodes[exported.node]._primitiveBabylonMeshes ?? [],
        first = savedVertices;
      const difference = differenceFrom(saved.meshes[m], exported, loaded);
      if (difference) throw changed(difference);
      savedVertices += saved.meshes[m].vertices;
      return loaded.map((mesh, p) => {
        const sources = countUp(mesh.getTotalVertices()).map((i) => first + (exported.parts?.[p][0] ?? 0) + i);
        return { mesh, exported, sources };
      });
    });
    const home = homeOf(
      node,
      parts.map(({ mesh }) => mesh),
    );
    const ordered = meshesAt(home).map((mesh) => parts.find((part) => part.mesh === mesh));
    if (ordered.length !== parts.length || ordered.includes(undefined))
      throw changed("has other meshes under it than it had");
    return { node: home, parts: ordered as LoadedPart[], savedVertices };
  });
}

function differenceFrom(
  saved: SavedMesh,
  { parts, mirrored }: ExportedMesh,
  loaded: AbstractMesh[],
): string | undefined {
  if (!loaded.every((mesh) => mesh.getTotalVertices() > 0)) return "has no vertices";
  if (!parts) {
    const shape = saved.shape?.map((sum, k) => (mirrored && k === 0 ? -sum : sum));
    return differenceOf([{ ...saved, shape }], loaded.map(marksOf));
  }
  const fits =
    loaded.length === parts.length &&
    parts.every(([first, count], p) => loaded[p].getTotalVertices() === count && first + count <= saved.vertices);
  return fits ? undefined : "has other primitives than it had";
}

/** The node that stands for `meshes`. The loader moves skinned meshes out from under their parent, so they are put back. */
export function homeOf(node: TransformNode, meshes: AbstractMesh[]): TransformNode {
  const strays = meshes.filter((mesh) => mesh !== node && !mesh.isDescendantOf(node));
  if (strays.length === 1 && meshes.length === 1 && strays[0].name === node.name) return strays[0];
  for (const mesh of strays) {
    if (node.isDescendantOf(mesh)) continue;
    if (mesh.computeWorldMatrix(true).equals(node.computeWorldMatrix(true))) mesh.parent = node;
    else mesh.setParent(node);
  }
  return node;
}

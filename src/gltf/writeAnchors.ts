import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { Node } from "@babylonjs/core/node.js";
import type { INode } from "babylonjs-gltf2interface";
import { meshesAt, ownerOf } from "../components/mesh/findMeshes.js";
import type { Snapshot } from "../components/saving/snapshot.js";
import { type Affine, affineOf, compose, identity } from "../components/scene/affine.js";
import { anchorOf, type Anchors, authoredShapeOf, firstJointOf, matrixOf, shortened } from "./anchors.js";
import { isSplit } from "./authoredView.js";

const CLOCKWISE = 0;

/** What the exporter has made of a scene's nodes. */
export interface ExportedNodes {
  numbers: ReadonlyMap<Node, number>;
  written: ReadonlyMap<Node, INode>;
  /** Those in whose space it negated x. */
  mirrored: ReadonlySet<Node>;
}

/** For some nodes, all above them, and the meshes that `snapshots` use. */
export function writeAnchors(
  { numbers, written, mirrored }: ExportedNodes,
  nodes: Node[],
  meshes: AbstractMesh[],
  snapshots: Snapshot[],
  subject: string,
): Anchors {
  const sources = new Map([...written].map(([node, json]) => [json, node]));
  const parentOf = ({ parent }: Node): Node | undefined =>
    parent ? (numbers.has(parent) ? parent : parentOf(parent)) : undefined;
  const placeOf = (node: Node): Affine =>
    matrixOf(written.get(node), (json) => written.get(parentOf(sources.get(json)!)!));
  const mirrorOf = (node: Node): Affine => identity().fill(mirrored.has(node) ? -1 : 1, 0, 1);

  const anchors: Anchors = {};
  const add = (node: Node): number => {
    const [number, parent] = [numbers.get(node)!, parentOf(node)];
    anchors[number] ??= {
      name: written.get(node)!.name ?? "",
      matrix: shortened(placeOf(node)),
      ...(parent && { parent: add(parent) }),
    };
    return number;
  };
  nodes.forEach(add);
  const meshesWith = (isKind: (type: string) => boolean): Set<AbstractMesh> =>
    new Set(snapshots.filter(({ type }) => isKind(type)).flatMap(({ node }) => meshesAt(node)));
  const fixed = meshesWith((type) => type === "ClippingFix");
  const shaped = meshesWith((type) => !["ClippingFix", "Collider", "SpringBone"].includes(type));
  for (const mesh of new Set(meshes)) {
    const bone = firstJointOf(mesh);
    const joint = bone?.getTransformNode();
    const steps =
      joint && numbers.has(joint)
        ? [mirrorOf(joint), affineOf(bone!.getAbsoluteInverseBindMatrix().m), mirrorOf(joint), placeOf(joint)]
        : [placeOf(mesh)];
    const matrix = steps.reduce((all, step) => compose(all, step));
    const { positions, triangles, skin } = authoredShapeOf(mesh, subject);
    const inFile = {
      skin: joint && numbers.has(joint) ? skin : [],
      positions: mirrored.has(mesh) ? positions.map((value, i) => (i % 3 === 0 ? -value : value)) : positions,
      triangles: isTurned(mesh, mirrored.has(mesh))
        ? triangles.map((_, i) => triangles[i + [0, 1, -1][i % 3]])
        : triangles,
    };
    // Primitives can be told apart by their points alone, once an optimiser has joined them.
    const isNumbered = fixed.has(mesh) || isSplit(mesh) || /_primitive\d+$/.test(mesh.name);
    const keeps = shaped.has(mesh) && !isSplit(mesh) ? "shape" : isNumbered ? "points" : "box";
    anchors[add(mesh)].mesh = anchorOf(inFile, matrix, keeps);
  }
  return anchors;
}

/** Whether the exporter reverses its faces. In a left-handed scene, a mesh that it does not mirror has lost a mirrored root. */
function isTurned(mesh: AbstractMesh, isMirrored: boolean): boolean {
  const isClockwise = (mesh.material?.sideOrientation ?? ownerOf(mesh).sideOrientation) === CLOCKWISE;
  return isClockwise === (isMirrored || mesh.getScene().useRightHandedSystem);
}

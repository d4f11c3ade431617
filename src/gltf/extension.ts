// The glTF extension's JSON, which docs/saving.md describes. It has the version of the saved scene inside it.
import { damaged, isIndexBelow, isListOf, isRecord, readSaved, type SavedDrape } from "../components/saving/format.js";

export const EXTENSION_NAME = "DRAPE_behaviors";

/** What the exporter made of one mesh. */
export interface ExportedMesh {
  /** In the glTF file's list. */
  node: number;
  /** Whether x was negated in its vertices. */
  mirrored: boolean;
  visible: boolean;
  enabled: boolean;
  /** If it became several primitives: the first vertex and the count of each. */
  parts?: [number, number][];
  /** The morph targets that draw its clipping fix in viewers that lack the extension. */
  fixTargets: number[];
}

export interface DrapeExtension {
  saved: SavedDrape;
  /** Of the scene that was exported. The options' directions and places are in its world. */
  rightHanded: boolean;
  /** One for each of `saved.nodes`. */
  nodes: { node: number; meshes: ExportedMesh[] }[];
  /** For each skeleton of a figure: a node that it skins, and its joints' exact matrices. */
  skins: { node: number; joints: string }[];
}

export function readExtension(value: unknown, nodeCount: number, subject: string): DrapeExtension {
  if (!isRecord(value)) throw damaged(subject, "the extension is not an object");
  const { rightHanded, nodes, skins } = value as unknown as DrapeExtension;
  const saved = readSaved(value.saved, subject);
  const isCount = (number: number): boolean => isIndexBelow(number, 2 ** 32);
  const isMesh = (mesh: ExportedMesh): boolean =>
    isRecord(mesh) && isIndexBelow(mesh.node, nodeCount) && isListOf(mesh.fixTargets, isCount) &&
    [mesh.mirrored, mesh.visible, mesh.enabled].every((flag) => typeof flag === "boolean") &&
    (mesh.parts === undefined || isListOf(mesh.parts, (part) => isListOf(part, isCount) && part.length === 2));
  const isSound = typeof rightHanded === "boolean" && Array.isArray(nodes) && nodes.length === saved.nodes.length &&
    isListOf(skins, (skin) => isIndexBelow(skin?.node, nodeCount)) &&
    nodes.every((one, i) =>
      isIndexBelow(one?.node, nodeCount) && isListOf(one.meshes, isMesh) && one.meshes.length === saved.nodes[i].meshes.length);
  if (!isSound) throw damaged(subject, "its list of nodes does not fit the file");
  return { saved, rightHanded, nodes, skins };
}

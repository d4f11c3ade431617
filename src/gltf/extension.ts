// The JSON that a glTF file carries, which docs/saving.md describes.
import { damaged, isIndexBelow, isListOf, isRecord, readSaved, type SavedDrape } from "../components/saving/format.js";
import { describe, DrapeError } from "../kernel/core.js";
import { type Anchors, areAnchors } from "./anchors.js";

/** Version 1 had no such field, and no anchors. */
export const EXTENSION_VERSION = 2;
/** Starts the name of the attribute that keeps optimisers from joining a mesh to others. */
export const KEPT_APART = "_DRAPE_";

/** What the exporter made of one mesh. */
export interface ExportedMesh {
  /** In the glTF file's list, as it was exported. */
  node: number;
  /** Whether x was negated in its vertices. */
  mirrored: boolean;
  visible: boolean;
  enabled: boolean;
  /** If it became several primitives: the first vertex and the count of each. */
  parts?: [number, number][];
  /** The morph targets that draw its clipping fix in viewers that lack the extension. */
  fixTargets: number[];
  /** If it has correctives: for each clip, by name, those of its own targets that the clip moves. It keys the rest only for their sake. */
  keyed?: [clip: string, targets: number[]][];
}

export interface DrapeExtension {
  version?: typeof EXTENSION_VERSION;
  anchors?: Anchors;
  /** Nodes that springs name, which an optimiser may take for unused. */
  named?: number[];
  saved: SavedDrape;
  /** Of the scene that was exported. The options' directions and places are in its world. */
  rightHanded: boolean;
  /** One for each of `saved.nodes`. */
  nodes: { node: number; meshes: ExportedMesh[] }[];
  /** For each skeleton of a figure: a node that it skins, and its joints' exact matrices. */
  skins: { node: number; joints: string }[];
  /** The places in `saved.behaviors` of springs that belong on the model's root, which is no node of the file. */
  onRoot?: number[];
}

export function readExtension(value: unknown, nodeCount: number, subject: string): DrapeExtension {
  if (!isRecord(value)) throw damaged(subject, "the extension is not an object");
  const { version, anchors, rightHanded, nodes, skins, onRoot = [], named = [] } = value as unknown as DrapeExtension;
  if (version !== undefined && version !== EXTENSION_VERSION) {
    const fault = `the data has version ${describe(version)}, and this release reads up to ${EXTENSION_VERSION}`;
    throw new DrapeError("INVALID_FILE", `${subject}: ${fault}. Update babylon-drape.`);
  }
  if (version && !areAnchors(anchors)) throw damaged(subject, "its anchors are missing or malformed");
  const saved = readSaved(value.saved, subject);
  const isCount = (number: number): boolean => isIndexBelow(number, 2 ** 32);
  const isNode = (number: number): boolean =>
    version ? isCount(number) && number in anchors! : isIndexBelow(number, nodeCount);
  const isMesh = (mesh: ExportedMesh): boolean =>
    isRecord(mesh) &&
    isNode(mesh.node) &&
    (!version || anchors![mesh.node].mesh !== undefined) &&
    isListOf(mesh.fixTargets, isCount) &&
    (mesh.keyed === undefined || isListOf(mesh.keyed, (pair) => Array.isArray(pair) && isListOf(pair[1], isCount))) &&
    [mesh.mirrored, mesh.visible, mesh.enabled].every((flag) => typeof flag === "boolean") &&
    (mesh.parts === undefined || isListOf(mesh.parts, (part) => isListOf(part, isCount) && part.length === 2));
  const isSound =
    typeof rightHanded === "boolean" &&
    isListOf(onRoot, isCount) &&
    isListOf(named, isNode) &&
    Array.isArray(nodes) &&
    nodes.length === saved.nodes.length &&
    isListOf(skins, (skin) => isNode(skin?.node)) &&
    nodes.every(
      (one, i) =>
        isNode(one?.node) && isListOf(one.meshes, isMesh) && one.meshes.length === saved.nodes[i].meshes.length,
    );
  if (!isSound) throw damaged(subject, "its list of nodes does not fit the file");
  return { ...(version && { version, anchors, named }), saved, rightHanded, nodes, skins, onRoot };
}

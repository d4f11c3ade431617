import type { GLTF, Node, Primitive } from "@gltf-transform/core";
import { KEPT_APART } from "../../gltf/extension.js";
import { DRACO, type GltfFile } from "../files/gltfFile.js";
import { appendAccessor, areAlike, floatsOf, INDICES, valuesOf, VERTICES } from "./accessors.js";

/** One primitive: as the scene was exported, as the file had it, and as it will be written. */
export interface Part {
  node: Node;
  now: Primitive;
  was: Primitive | undefined;
  json: GLTF.IMeshPrimitive;
}

const isSkinning = (semantic: string): boolean => /^(JOINTS|WEIGHTS)_/.test(semantic);

/** Its shape and its skin are each taken whole if they differ. The exporter's own touches to the rest are left out. */
export function carryVertices(file: GltfFile, { now, was, json }: Part): void {
  const differs = (semantic: string): boolean =>
    !was?.getAttribute(semantic) ||
    !areAlike(floatsOf(now.getAttribute(semantic)!), floatsOf(was.getAttribute(semantic)!));
  const semantics = now.listSemantics();
  const isReshaped = differs("POSITION");
  const isReskinned = semantics.filter(isSkinning).some(differs);
  const write = (from: Primitive, semantic: string): void => {
    const use = { target: VERTICES, isSparse: semantic.startsWith(KEPT_APART) };
    json.attributes[semantic] = appendAccessor(file, valuesOf(from.getAttribute(semantic)!), use);
  };
  const writeIndices = (from: Primitive): void => {
    const indices = from.getIndices();
    json.indices = indices ? appendAccessor(file, valuesOf(indices), { target: INDICES }) : undefined;
  };

  // Players take all of a Draco primitive from its stream, so one that changes is written plain.
  if (json.extensions?.[DRACO] && (isReshaped || isReskinned)) {
    delete json.extensions[DRACO];
    for (const semantic of was!.listSemantics()) write(was!, semantic);
    writeIndices(was!);
  }
  const isCarried = (semantic: string): boolean => isReshaped || (isSkinning(semantic) && isReskinned);
  const marker = semantics.find((semantic) => semantic.startsWith(KEPT_APART));
  for (const semantic of Object.keys(json.attributes))
    if (isCarried(semantic) || (marker && semantic.startsWith(KEPT_APART))) delete json.attributes[semantic];
  for (const semantic of semantics) if (isCarried(semantic) || semantic === marker) write(now, semantic);
  if (!isReshaped) return;
  writeIndices(now);
  json.mode = now.getMode();
}

import type { Node, Skin } from "@gltf-transform/core";
import { append, type GltfFile, type Json } from "../files/gltfFile.js";
import { appendAccessor, floatsOf } from "./accessors.js";
import type { Part } from "./primitives.js";

const IDENTITY = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];

interface Joint {
  node: number;
  inverseBind: number[];
}

function jointsOf(skin: Skin | null | undefined, numberOf: (node: Node, i: number) => number): Joint[] {
  const matrices = skin?.getInverseBindMatrices();
  return (skin?.listJoints() ?? []).map((node, i) => ({
    node: numberOf(node, i),
    inverseBind: matrices?.getElement(i, []) ?? IDENTITY,
  }));
}

/**
 * Gives a node a skin with any joints that its primitives have gained, after those that it had. A node has one skin and
 * each exported primitive may have its own, so their joints are renumbered to suit.
 */
export function carrySkin(
  file: GltfFile,
  number: number,
  original: Node | undefined,
  parts: Part[],
  numberOf: (node: Node) => number,
): void {
  const { json } = file;
  const node = json.nodes![number];
  const joints = jointsOf(original?.getSkin(), (_, i) => json.skins![node.skin!].joints[i]);
  const had = joints.length;
  for (const part of parts) {
    const places = jointsOf(part.node.getSkin(), numberOf).map((joint, i) => {
      const known = joints[i]?.node === joint.node ? i : joints.findIndex((one) => one.node === joint.node);
      return known >= 0 ? known : append(joints, joint);
    });
    if (places.every((place, i) => place === i)) continue;
    for (const semantic of part.now.listSemantics().filter((one) => one.startsWith("JOINTS_"))) {
      const accessor = part.now.getAttribute(semantic)!;
      part.now.setAttribute(
        semantic,
        accessor.clone().setArray(Uint16Array.from(floatsOf(accessor), (joint) => places[joint] ?? 0)),
      );
    }
  }
  if (joints.length === had) return;
  const array = Float32Array.from(joints.flatMap(({ inverseBind }) => inverseBind));
  const skin = {
    ...json.skins?.[node.skin!],
    joints: joints.map((joint) => joint.node),
    inverseBindMatrices: appendAccessor(file, { array, type: "MAT4" }),
  };
  if (had === 0 && node.children) handOverPlace(json, number);
  node.skin = append((json.skins ??= []), skin);
}

/** Babylon ignores a skinned node's own place, even for the joints under it. A new parent takes it, and its clips. */
function handOverPlace({ nodes = [], scenes = [], animations = [] }: Json, number: number): void {
  const { matrix, translation, rotation, scale, name = "" } = nodes[number];
  for (const key of ["matrix", "translation", "rotation", "scale"] as const) delete nodes[number][key];
  for (const list of [...nodes.map(({ children }) => children), ...scenes.map((scene) => scene.nodes)])
    if (list?.includes(number)) list[list.indexOf(number)] = nodes.length;
  for (const { target } of animations.flatMap(({ channels }) => channels))
    if (target.node === number && target.path !== "weights") target.node = nodes.length;
  nodes.push({ name: `${name}_place`, matrix, translation, rotation, scale, children: [number] });
}

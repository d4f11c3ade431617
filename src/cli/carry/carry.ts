// Carries what has changed in a scene into the file that it came from. The scene is exported as an application would
// export it, and whatever differs from the file is taken from that, so a new feature of the library needs nothing here.
import type { GLTF, Node } from "@gltf-transform/core";
import { carriedBy, EXTENSION_NAME } from "../../gltf/carried.js";
import type { DrapeExtension } from "../../gltf/extension.js";
import { exportDrapeGlbAsync } from "../../gltf/index.js";
import { append, decodeAsync, type GltfFile, quietIo } from "../files/gltfFile.js";
import type { Origin, Stage } from "../stage/stage.js";
import { MaterialCopier } from "./materials.js";
import { carryMorphs } from "./morphs.js";
import { carryVertices, type Part } from "./primitives.js";
import { carrySkin } from "./skins.js";
import { carrySprings } from "./springs.js";

const originOf = (node: Node): Origin | undefined => node.getExtras().origin as Origin | undefined;

/** Changes the JSON of the stage's first file. */
export async function carryAsync({ scene, files }: Stage, withSprings: boolean): Promise<void> {
  const blob = await exportDrapeGlbAsync(scene, {
    exportWithoutWaitingForScene: true,
    metadataSelector: ({ origin }) => origin && { origin },
    shouldExportAnimation: ({ targetProperty }) => targetProperty === "influence",
  });
  const exported = await quietIo().binaryToJSON(new Uint8Array(await blob.arrayBuffer()));
  const root = (await decodeAsync(exported)).getRoot();
  const [file, nodes] = [files[0], root.listNodes()];
  const { json } = file;
  const fileScene = json.scenes![json.scene ?? 0];
  const extension = carriedBy(exported.json) as DrapeExtension | undefined;

  const added = new Map<Node, number>();
  /** A node that the file lacks is added when it is first asked for. */
  const numberOf = (node: Node): number => {
    const origin = originOf(node);
    if (origin?.file === 0) return origin.node;
    if (added.has(node)) return added.get(node)!;
    // A skinned mesh has no place of its own.
    const { name, translation, rotation, scale } = exported.json.nodes![nodes.indexOf(node)];
    const parent = node.getSkin() ? null : node.getParentNode();
    const siblings = parent ? (json.nodes![numberOf(parent)].children ??= []) : fileScene.nodes;
    siblings.push(append(json.nodes!, node.getSkin() ? { name } : { name, translation, rotation, scale }));
    return added.set(node, siblings.at(-1)!).get(node)!;
  };

  const materials = new MaterialCopier(file);
  for (const [number, members] of groupsOf(nodes, numberOf)) {
    const original = file.decoded.getRoot().listNodes()[number] as Node | undefined;
    const mesh = structuredClone(json.meshes![json.nodes![number].mesh!]) ?? {
      name: members[0].getName(),
      primitives: [],
    };
    const before = JSON.stringify(mesh);
    const parts = members.map((node): Part => {
      const origin = originOf(node);
      const isNew = origin?.file !== 0;
      const index = isNew
        ? append(mesh.primitives, { attributes: {}, material: origin && materials.copy(files[origin.file], origin) })
        : origin.primitive!;
      return {
        node,
        now: node.getMesh()!.listPrimitives()[0],
        json: mesh.primitives[index],
        was: original?.getMesh()?.listPrimitives()[index],
      };
    });
    carrySkin(file, number, original, parts, numberOf);
    for (const part of parts) carryVertices(file, part);
    const meshesOf = ({ node }: Part): DrapeExtension["nodes"][number]["meshes"] =>
      extension?.nodes.flatMap(({ meshes }) => meshes.filter((one) => nodes[one.node] === node)) ?? [];
    const fixTargets = carryMorphs(
      file,
      number,
      mesh,
      parts,
      root.listAnimations(),
      (part) => meshesOf(part)[0]?.fixTargets ?? [],
    );
    // What is said of one primitive's targets and tracks now holds for all of them.
    const described = parts.flatMap(meshesOf);
    const { keyed } = described.find((one) => one.keyed) ?? {};
    for (const one of described) Object.assign(one, { fixTargets, keyed });
    if (JSON.stringify(mesh) !== before) setMesh(file, number, mesh);
  }
  if (withSprings) carrySprings(json, exported.json, (number) => numberOf(nodes[number]));

  if (json.extensions?.[EXTENSION_NAME]) {
    delete json.extensions[EXTENSION_NAME];
    const others = json.extensionsUsed?.filter((name) => name !== EXTENSION_NAME);
    json.extensionsUsed = others?.length ? others : undefined;
  }
  // The file keeps its own skins, which need no mending.
  if (extension) fileScene.extras = { ...fileScene.extras, [EXTENSION_NAME]: { ...extension, skins: [] } };
}

/** The exported meshes, by the node of the file that each is a primitive of. */
function groupsOf(nodes: Node[], numberOf: (node: Node) => number): Map<number, Node[]> {
  const groups = new Map<number, Node[]>();
  for (const node of nodes.filter((one) => one.getMesh()?.listPrimitives().length))
    groups.set(numberOf(node), [...(groups.get(numberOf(node)) ?? []), node]);
  return groups;
}

/** Another node that shows the same mesh keeps it as it was. */
function setMesh({ json }: GltfFile, number: number, mesh: GLTF.IMesh): void {
  const node = json.nodes![number];
  if (node.mesh !== undefined && !json.nodes!.some((other) => other !== node && other.mesh === node.mesh))
    json.meshes![node.mesh] = mesh;
  else node.mesh = append(json.meshes!, mesh);
}

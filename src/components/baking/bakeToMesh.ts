import type { Material } from "@babylonjs/core/Materials/material.js";
import { MultiMaterial } from "@babylonjs/core/Materials/multiMaterial.js";
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import { SubMesh } from "@babylonjs/core/Meshes/subMesh.js";
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import {
  checkOptions,
  describe,
  DrapeError,
  flipTriangles,
  isList,
  type ParameterTable,
  solidify,
  SOLIDIFY_PARAMETERS,
  type SolidifyOptions,
  vertexNormals,
} from "../../kernel/core.js";
import { isNode, meshesOf, ownerOf } from "../mesh/findMeshes.js";
import type { AnyDrapeBehavior } from "../behavior/drapeBehavior.js";
import { pendingUnder, STAGES } from "../mesh/stack.js";
import { unitsPerMetreOf } from "../scene/world.js";
import { type DrawnPart, drawnPartOf } from "./drawnPart.js";

export interface BakeToMeshOptions {
  name?: string;
  solidify?: boolean | number | SolidifyOptions;
}

export const NAME_PARAMETER = {
  default: undefined,
  help: "The name of the result.",
  expects: "a string",
  accepts: (value: unknown) => typeof value === "string",
};

export const BAKE_PARAMETERS: ParameterTable<BakeToMeshOptions> = {
  name: NAME_PARAMETER,
  solidify: {
    default: false,
    help: "Gives the sheet a back and a rim.",
    expects: "true or false, a thickness in metres, or the options of solidify",
    accepts: (value) => ["boolean", "number", "object"].includes(typeof value) && value !== null && !isList(value),
  },
};

/** The buffers that are copied as they are. */
const UNCHANGED_KINDS = ["uv", "uv2", "uv3", "uv4", "uv5", "uv6", "color"];

/**
 * A new static mesh with no parent, skin or morphs, which looks as a cloth does now. Any other mesh bakes too, posed and
 * fitted. The original is untouched: hide it yourself.
 * @example
 * const tablecloth = bakeToMesh(cloth, { solidify: 0.002 });
 */
export function bakeToMesh(source: AnyDrapeBehavior | TransformNode, options: BakeToMeshOptions = {}): Mesh {
  const subject = "bakeToMesh";
  const node = isNode(source) ? source : source?.attachedNode;
  if (!node) {
    throw new DrapeError(
      "INVALID_ARGUMENT",
      `${subject}: ${describe(source)} is on no mesh. Give a mesh, or a Behavior that is on one.`,
    );
  }
  checkOptions(BAKE_PARAMETERS, options, subject);
  const meshes = meshesOf(node, subject),
    { sideOrientation } = ownerOf(meshes[0]);
  if (pendingUnder(meshes, STAGES.last)) {
    const fault = `"${node.name}" is still being fitted. Await its Behavior's whenReadyAsync() first.`;
    throw new DrapeError("INVALID_STATE", `${subject}: ${fault}`);
  }
  const origin = meshes[0].computeWorldMatrix(true).getTranslation();
  const sheet = joined(meshes.map((mesh) => drawnPartOf(mesh, origin.asArray(), sideOrientation)));
  const part = options.solidify ? solidified(sheet, options.solidify, unitsPerMetreOf(node), subject) : sheet;

  const baked = Object.assign(new Mesh(options.name ?? `${node.name} baked`, node.getScene()), {
    sideOrientation,
    position: origin,
  });
  baked.setVerticesData("position", part.positions);
  if (part.normals) baked.setVerticesData("normal", part.normals);
  if (part.tangents) baked.setVerticesData("tangent", part.tangents);
  for (const kind of UNCHANGED_KINDS) copyBuffer(kind, meshes, baked);
  setFaces(baked, part);
  return Object.assign(baked, { hasVertexAlpha: meshes[0].hasVertexAlpha, receiveShadows: meshes[0].receiveShadows });
}

function concatenated(lists: (ArrayLike<number> | null | undefined)[]): Float32Array | undefined {
  if (!lists.every(Boolean)) return undefined;
  const all = new Float32Array(lists.reduce((sum, list) => sum + list!.length, 0));
  lists.reduce((at, list) => (all.set(list!, at), at + list!.length), 0);
  return all;
}

function joined(parts: DrawnPart[]): DrawnPart {
  let end = 0;
  const triangles = parts.flatMap((part) => {
    const first = end;
    end += part.positions.length / 3;
    return part.triangles.map((vertex) => first + vertex);
  });
  const [positions, normals, tangents] = (["positions", "normals", "tangents"] as const).map((kind) =>
    concatenated(parts.map((part) => part[kind])),
  );
  return {
    positions: positions!,
    normals,
    tangents,
    triangles,
    materials: parts.flatMap(({ materials }) => materials),
  };
}

function solidified(
  sheet: DrawnPart,
  given: true | number | SolidifyOptions,
  unitsPerMetre: number,
  subject: string,
): DrawnPart {
  const options = given === true ? {} : typeof given === "number" ? { thickness: given } : given;
  checkOptions(SOLIDIFY_PARAMETERS, options, `${subject}, solidify`);
  const { positions, normals, tangents, materials } = sheet,
    count = positions.length / 3;
  const triangles = Uint32Array.from(sheet.triangles);
  // The kernel's front is counter-clockwise, and the mesh's is where its normals point.
  const isClockwise =
    normals && vertexNormals(positions, triangles).reduce((sum, value, i) => sum + value * normals[i], 0) < 0;
  const turned = (indices: Uint32Array): Uint32Array => (isClockwise ? flipTriangles(indices) : indices);
  const thickness = (options.thickness ?? SOLIDIFY_PARAMETERS.thickness.default!) * unitsPerMetre;
  const solid = solidify({ positions, normals, indices: turned(triangles) }, { ...options, thickness });

  const faces = Array.from(solid.indices),
    rims = faces.splice(2 * triangles.length),
    all = [...materials, ...materials];
  const materialOf = new Map(sheet.triangles.map((vertex, corner) => [vertex, materials[Math.floor(corner / 3)]]));
  for (let i = 0; i < rims.length; i += 4) {
    faces.push(rims[i], rims[i + 1], rims[i + 2], rims[i], rims[i + 2], rims[i + 3]);
    all.push(materialOf.get(rims[i] % count)!, materialOf.get(rims[i] % count)!);
  }
  const behind = tangents?.map((value, i) => (i % 4 === 3 ? -value : value));
  return {
    positions: solid.positions,
    normals: solid.normals,
    tangents: concatenated([tangents, behind]),
    triangles: Array.from(turned(Uint32Array.from(faces))),
    materials: all,
  };
}

/** A primitive that lacks the buffer gets white, or zeros. A back shell gets what the front has. */
function copyBuffer(kind: string, meshes: AbstractMesh[], baked: Mesh): void {
  const sizeIn = (mesh: AbstractMesh): number => ownerOf(mesh).getVertexBuffer(kind)?.getSize() ?? 0;
  const size = Math.max(...meshes.map(sizeIn));
  if (size === 0) return;
  const front = concatenated(
    meshes.map((mesh) => {
      const [own, data] = [sizeIn(mesh), mesh.getVerticesData(kind)];
      return new Float32Array(size * mesh.getTotalVertices()).map((_, i) =>
        i % size < own ? data![own * Math.floor(i / size) + (i % size)] : Number(kind === "color"),
      );
    }),
  )!;
  const both = new Float32Array(size * baked.getTotalVertices()).map((_, i) => front[i % front.length]);
  baked.setVerticesData(kind, both, false, size);
}

function setFaces(baked: Mesh, { triangles, materials }: DrawnPart): void {
  const faces = new Map<Material | null, number[]>([...new Set(materials)].map((material) => [material, []]));
  triangles.forEach((vertex, corner) => faces.get(materials[Math.floor(corner / 3)])!.push(vertex));
  baked.setIndices([...faces.values()].flat());
  if (faces.size === 1) return void (baked.material = materials[0]);
  const multi = Object.assign(new MultiMaterial(baked.name, baked.getScene()), { subMaterials: [...faces.keys()] });
  baked.material = multi;
  baked.onDisposeObservable.addOnce(() => multi.dispose());
  baked.releaseSubMeshes();
  [...faces.values()].reduce(
    (first, { length }, i) => (SubMesh.CreateFromIndices(i, first, length, baked), first + length),
    0,
  );
}

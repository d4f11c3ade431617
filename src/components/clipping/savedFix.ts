import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import { DecodeBase64ToBinary, EncodeArrayBufferToBase64 } from "@babylonjs/core/Misc/stringTools.js";
import { describe, DrapeError, isVector, MAX_LAYER_VERTICES } from "../../kernel/core.js";
import { type Affine, compose, invert } from "../scene/affine.js";
import { isMeshWithVertices } from "../mesh/findMeshes.js";
import { authoredOf } from "../mesh/meshBinding.js";
import { targetsOf } from "../mesh/morphCopy.js";
import { MeshSource } from "../mesh/meshSource.js";
import { checkFixable, excludedOf, installFix, slotOf } from "./clippingFixBehavior.js";
import { fingerprintOf } from "./fingerprint.js";
import { type ClippingLayer, nodesOfLayer } from "./layers.js";
import { type Correction, type MeshFix, type MorphRange, partsOf } from "./meshFix.js";
import { type MendedWeights, readRows, rowLengthOf } from "./mendedWeights.js";
import { jointAt, type PoseDriver } from "./poseDriver.js";

interface SavedMorphRange {
  mesh: number;
  /** Its place among that mesh's morph targets. */
  target: number;
  name: string;
  from: number;
  to: number;
}

/** Plain JSON. Meshes are referred to by their place in `meshes`. Lists in base64 are of little-endian 32-bit numbers. */
export interface SavedClippingFix {
  format: "babylon-drape/clipping-fix";
  /** 2 if it has mended weights or correctives, which a reader of 1 would apply wrongly. */
  version: 1 | 2;
  meshes: { name: string; fingerprint: number }[];
  fixes: {
    mesh: number;
    enabled: boolean;
    excluded: number[];
    /** Where each garment was, as a matrix into this mesh's space. */
    placements: { mesh: number; matrix: number[] }[];
    corrections: {
      worn: number[];
      /** The morph target that it follows. */
      slider?: SavedMorphRange;
      outward?: boolean;
      /** What makes a corrective fade in. */
      driver?: PoseDriver;
      vertices: string;
      offsets: string;
    }[];
    hidings: { worn: number[]; vertices: string }[];
    /** Each vertex has four joints and their weights, once or twice. */
    weights?: { worn: number[]; vertices: string; mended: string; authored: string };
  }[];
}

const FORMAT = "babylon-drape/clipping-fix";
/** A garment counts as moved past this, in the mesh's own units, or this share of the numbers themselves. */
const PLACEMENT_TOLERANCE = 1e-3;

/** Each mesh among the layers, with the node that it was listed by. Unlike a search, this takes `scene.meshes` as it is. */
export function nodesOfMeshes(layers: readonly ClippingLayer[], subject: string): Map<AbstractMesh, TransformNode> {
  const nodes: TransformNode[] | undefined = Array.isArray(layers) ? layers.flatMap(nodesOfLayer) : undefined;
  if (!nodes?.every((node) => typeof node?.getChildMeshes === "function")) {
    throw new DrapeError(
      "INVALID_ARGUMENT",
      `${subject}: the layers are ${describe(layers)}. Give a list of meshes, such as scene.meshes.`,
    );
  }
  const under = nodes.flatMap((node) =>
    isMeshWithVertices(node) ? [] : node.getChildMeshes().map((mesh) => [mesh, node] as const),
  );
  return new Map(
    [...under, ...nodes.map((node) => [node as AbstractMesh, node] as const)].filter(([mesh]) =>
      isMeshWithVertices(mesh),
    ),
  );
}

function placementIn(mesh: AbstractMesh, garment: AbstractMesh, subject: string): number[] {
  const bindOf = (one: AbstractMesh): Affine => new MeshSource(one, subject, MAX_LAYER_VERTICES).bindMatrix();
  return [...compose(bindOf(garment), invert(bindOf(mesh)))].map((value) => Number(value.toPrecision(7)) || 0);
}

const garmentsOf = (fix: MeshFix): AbstractMesh[] => [...new Set(partsOf(fix).flatMap(({ worn }) => worn))];

const isAlive = (mesh: AbstractMesh): boolean => !mesh.isDisposed();

const copyOfDriver = ({ joints, axes, from }: PoseDriver): PoseDriver => ({
  joints: [...joints],
  axes: [...axes],
  from,
});

const isDriver = (driver: PoseDriver | null): boolean =>
  isVector(driver?.joints, 2, Number.MAX_VALUE) &&
  isVector(driver!.axes, 6, 2) &&
  isVector([driver!.from], 1, 1) &&
  driver!.from < 1;

function areSound(weights: MendedWeights, mesh: AbstractMesh): boolean {
  const [length, boneCount] = [rowLengthOf(weights), mesh.skeleton?.bones.length ?? 0];
  const isSound = (value: number, i: number): boolean =>
    i & 4 ? value >= 0 && value <= 1 : Number.isInteger(value) && value >= 0 && value <= boneCount;
  return (
    (length === 8 || length === 16) &&
    weights.authored.length === weights.mended.length &&
    weights.authored.every(Number.isFinite) &&
    weights.mended.every(isSound) &&
    !readRows(mesh, weights.vertices, length).includes(NaN)
  );
}

/**
 * The fixes of these meshes as JSON, for {@link applyClippingFix}.
 * @example
 * const text = JSON.stringify(saveClippingFix([body, shirt, coat]));
 */
export function saveClippingFix(layers: readonly ClippingLayer[]): SavedClippingFix {
  const subject = "saveClippingFix";
  const slots = [...nodesOfMeshes(layers, subject).keys()].flatMap((mesh) => slotOf(mesh) ?? []);
  const named = new Map<AbstractMesh, SavedClippingFix["meshes"][number]>();
  const fixes = slots.map((slot) => {
    const { mesh, behavior, fix } = slot;
    const indexOf = (one: AbstractMesh): number => {
      if (!named.has(one))
        named.set(one, { name: one.name, fingerprint: fix.fingerprints.get(one) ?? fingerprintOf(one) });
      return [...named.keys()].indexOf(one);
    };
    const lives = ({ worn, driver }: Pick<Correction, "worn" | "driver">): boolean =>
      driver ? worn.some(isAlive) : worn.every(isAlive);
    const rangeOf = ({ mesh: owner, target, from, to }: MorphRange): SavedMorphRange => ({
      mesh: indexOf(owner),
      target: targetsOf(authoredOf(owner).morphTargetManager).indexOf(target),
      name: target.name,
      from,
      to,
    });
    const all = Uint32Array.from({ length: slot.vertexCount }, (_, vertex) => vertex);
    return {
      mesh: indexOf(mesh),
      enabled: behavior.enabled,
      excluded: excludedOf(slot),
      placements: garmentsOf(fix)
        .filter(isAlive)
        .map((one) => ({ mesh: indexOf(one), matrix: placementIn(mesh, one, subject) })),
      corrections: fix.corrections.filter(lives).map(({ worn, morph, outward, driver, offsets }) => {
        const moved = all.filter((vertex) => offsets[3 * vertex] || offsets[3 * vertex + 1] || offsets[3 * vertex + 2]);
        const packed = new Float32Array(3 * moved.length).map((_, i) => offsets[3 * moved[(i / 3) | 0] + (i % 3)]);
        const lists = { vertices: EncodeArrayBufferToBase64(moved), offsets: EncodeArrayBufferToBase64(packed) };
        return {
          worn: worn.filter(isAlive).map(indexOf),
          ...(morph && { slider: rangeOf(morph) }),
          ...(outward && { outward }),
          ...(driver && { driver: copyOfDriver(driver) }),
          ...lists,
        };
      }),
      hidings: fix.hidings.filter(lives).map(({ worn, hidden }) => ({
        worn: worn.map(indexOf),
        vertices: EncodeArrayBufferToBase64(all.filter((vertex) => hidden[vertex])),
      })),
      ...(fix.weights && {
        weights: {
          worn: fix.weights.worn.filter(isAlive).map(indexOf),
          vertices: EncodeArrayBufferToBase64(fix.weights.vertices),
          mended: EncodeArrayBufferToBase64(fix.weights.mended),
          authored: EncodeArrayBufferToBase64(fix.weights.authored),
        },
      }),
    };
  });
  const moves = fixes.some(({ weights, corrections }) => weights ?? corrections.some(({ driver }) => driver));
  return { format: FORMAT, version: moves ? 2 : 1, meshes: [...named.values()], fixes };
}

/**
 * Puts a saved fix on the same meshes, loaded afresh, with no search. They are matched by name and content, in any order.
 * If one is missing or has changed, it throws `MESH_CHANGED` and applies nothing.
 */
export function applyClippingFix(layers: readonly ClippingLayer[], saved: SavedClippingFix): void {
  const subject = "applyClippingFix";
  const nodes = nodesOfMeshes(layers, subject);
  const damaged = (fault: string): DrapeError =>
    new DrapeError("INVALID_FILE", `${subject}: ${fault}. Give what saveClippingFix returned.`);
  const changed = (fault: string): DrapeError =>
    new DrapeError("MESH_CHANGED", `${subject}: ${fault}. Run fixClippingAsync again, and save that.`);
  if (saved?.format !== FORMAT) throw damaged(`${describe(saved)} is not a saved clipping fix`);
  if (saved.version !== 1 && saved.version !== 2) {
    throw new DrapeError(
      "INVALID_FILE",
      `${subject}: the fix has version ${describe(saved.version)}, and this release reads 1 and 2. Update babylon-drape.`,
    );
  }
  const list = <T>(
    value: T[],
    what: string,
    test: (item: T) => boolean = (item) => typeof item === "object" && item !== null,
  ): T[] => {
    if (Array.isArray(value) && value.every(test)) return value;
    throw damaged(`the fix's ${what} are damaged`);
  };

  const free = new Set(nodes.keys());
  const meshes = list(saved.meshes, "meshes").map(({ name, fingerprint }) => {
    const namesakes = [...free].filter((mesh) => mesh.name === name);
    const mesh = namesakes.find((other) => fingerprintOf(other) === fingerprint);
    if (namesakes.length === 0)
      throw changed(`the fix needs a mesh named ${describe(name)}, which is not among those given`);
    if (!mesh)
      throw changed(`the vertices, faces or skin weights of "${name}" are not those that the fix was made for`);
    free.delete(mesh);
    return mesh;
  });
  const meshesAt = (indices: number[]): AbstractMesh[] =>
    list(indices, "mesh numbers", (i) => Number.isInteger(i) && i in meshes).map((i) => meshes[i]);
  const decode = (text: string): ArrayBuffer => {
    if (typeof text === "string" && /^[A-Za-z0-9+/]*={0,2}$/.test(text) && text.length % 4 === 0) {
      const bytes = DecodeBase64ToBinary(text);
      if (bytes.byteLength % 4 === 0) return bytes;
    }
    throw damaged("the fix's lists of numbers are damaged");
  };

  const fingerprints = new Map(meshes.map((mesh, i) => [mesh, saved.meshes[i].fingerprint]));
  const read = list(saved.fixes, "parts").map((part) => {
    const [mesh] = meshesAt([part.mesh]);
    const count = mesh.getTotalVertices();
    checkFixable(mesh, subject);
    const checked = (vertices: number[]): number[] =>
      list(vertices, `vertices of "${mesh.name}"`, (v) => Number.isInteger(v) && v >= 0 && v < count);
    for (const { mesh: index, matrix } of list(part.placements, "placements")) {
      const [garment] = meshesAt([index]);
      if (!isVector(matrix, 16, Number.MAX_VALUE)) throw damaged("the fix's placements are damaged");
      const isSame = (value: number, i: number): boolean =>
        Math.abs(value - matrix[i]) <= PLACEMENT_TOLERANCE * Math.max(1, Math.abs(value));
      if (!placementIn(mesh, garment, subject).every(isSame)) {
        throw changed(`"${garment.name}" has been moved or scaled on "${mesh.name}"`);
      }
    }
    const corrections = list(part.corrections, "corrections").map(
      ({ worn, slider: end, outward, driver, ...lists }) => {
        const [vertices, packed] = [
          checked([...new Uint32Array(decode(lists.vertices))]),
          new Float32Array(decode(lists.offsets)),
        ];
        if (packed.length !== 3 * vertices.length || !packed.every(Number.isFinite)) {
          throw damaged(`the offsets of "${mesh.name}" are damaged`);
        }
        const offsets = new Float32Array(3 * count);
        vertices.forEach((vertex, i) => offsets.set(packed.subarray(3 * i, 3 * i + 3), 3 * vertex));
        if (driver !== undefined) {
          if (!isDriver(driver)) throw damaged(`the correctives of "${mesh.name}" are damaged`);
          if (!driver.joints.every((joint) => jointAt(mesh.skeleton, joint)))
            throw changed(`the skeleton of "${mesh.name}" lacks a bone that the fix follows`);
          return { worn: meshesAt(worn), outward: true, driver: copyOfDriver(driver), offsets };
        }
        if (!end) return { worn: meshesAt(worn), outward: outward === true, offsets };
        const [owner] = meshesAt([end.mesh]);
        const target = targetsOf(authoredOf(owner).morphTargetManager)[end.target];
        if (!isVector([end.from, end.to], 2, Number.MAX_VALUE) || end.from === end.to)
          throw damaged("the fix's morph ranges are damaged");
        if (!target || target.name !== end.name)
          throw changed(`"${owner.name}" no longer has the morph target ${describe(end.name)}`);
        return { worn: meshesAt(worn), offsets, morph: { mesh: owner, target, from: end.from, to: end.to } };
      },
    );
    const hidings = list(part.hidings, "hidden faces").map(({ worn, vertices }) => {
      const hidden = new Uint8Array(count);
      for (const vertex of checked([...new Uint32Array(decode(vertices))])) hidden[vertex] = 1;
      return { worn: meshesAt(worn), hidden };
    });
    const [weights] = list(part.weights === undefined ? [] : [part.weights], "skin weights").map((rows) => {
      const vertices = new Uint32Array(checked([...new Uint32Array(decode(rows.vertices))]));
      const [mended, authored] = [rows.mended, rows.authored].map((text) => new Float32Array(decode(text)));
      const own = { worn: meshesAt(rows.worn), vertices, mended, authored };
      if (!areSound(own, mesh)) throw damaged(`the skin weights of "${mesh.name}" are damaged`);
      return own;
    });
    return {
      mesh,
      fix: { corrections, hidings, weights, fingerprints },
      excluded: checked(part.excluded),
      enabled: part.enabled !== false,
    };
  });

  for (const { mesh, fix, excluded, enabled } of read) {
    installFix(mesh, nodes.get(mesh)!, fix, excluded);
    if (slotOf(mesh)) slotOf(mesh)!.behavior.enabled = enabled;
  }
}

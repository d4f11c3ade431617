import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import type { Node } from "@babylonjs/core/node.js";
import type { Scene } from "@babylonjs/core/scene.js";
import { describe, DrapeError } from "../../kernel/core.js";
import { isMeshWithVertices, meshesAt } from "../mesh/findMeshes.js";
import { authoredUnder } from "../mesh/meshLayer.js";
import type { SavedNode } from "./format.js";
import { differenceOf, marksOf, type MeshMarks } from "./meshMarks.js";
import { isGalleryFloor } from "./scenery.js";

/** Babylon's OBJ loader gives an unnamed object a new one of these at each load. */
const RANDOM_NAME = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;

/** Two places are the same within this share of their distance from the origin, or of a unit. */
const SAME_PLACE = 1e-5;

/** An accent is the same whether it is one character or two, as macOS writes it. */
const nameOf = ({ name }: Node): string => (RANDOM_NAME.test(name) ? "" : String(name ?? "").normalize());

const parentsOf = ({ parent }: Node): string[] => (parent ? [nameOf(parent), ...parentsOf(parent)] : []);

const positionOf = (node: TransformNode): number[] =>
  node
    .computeWorldMatrix(true)
    .getTranslation()
    .asArray()
    .map((value) => (Number.isFinite(value) && value) || 0);

function kindOf(node: TransformNode): SavedNode["kind"] {
  return isMeshWithVertices(node) ? "mesh" : node.getChildMeshes().some(isMeshWithVertices) ? "parent" : "namesake";
}

/** Those that pass, unless none does. */
function preferring<T>(all: T[], test: (one: T) => boolean): T[] {
  return all.length > 1 && all.some(test) ? all.filter(test) : all;
}

/** Describes nodes, and finds them again in a model loaded afresh: by name and content, then parents, place and age. */
export class NodeFinder {
  private readonly byName = new Map<string, TransformNode[]>();
  private readonly marks = new Map<AbstractMesh, MeshMarks>();
  private readonly subject: string;
  private readonly root: Node | undefined;

  /** Where a name is found under `root`, it is not looked for elsewhere. */
  constructor(scene: Scene, subject: string, root?: Node) {
    this.subject = subject;
    this.root = root;
    for (const node of [...scene.transformNodes, ...scene.meshes].sort((a, b) => a.uniqueId - b.uniqueId)) {
      if (!this.byName.has(nameOf(node))) this.byName.set(nameOf(node), []);
      this.byName.get(nameOf(node))!.push(node);
    }
  }

  /** `mayBeRewritten` says that what is saved does not depend on where an updatable mesh's vertices are. */
  describe(node: TransformNode, mayBeRewritten: boolean): SavedNode {
    const meshes = meshesAt(node).map((mesh) => {
      const { vertices, faces, shape } = this.marksOf(mesh);
      const isLoose = mayBeRewritten && authoredUnder(mesh, -Infinity).geometry!.isVertexBufferUpdatable("position");
      return isLoose ? { vertices, faces } : { vertices, faces, shape };
    });
    const saved: SavedNode = {
      name: nameOf(node),
      kind: kindOf(node),
      parents: parentsOf(node),
      meshes,
      position: positionOf(node),
    };
    const twins = this.twinsOf(saved);
    return twins.length > 1 && twins.includes(node) ? { ...saved, twin: [twins.indexOf(node), twins.length] } : saved;
  }

  /**
   * One node for each, or an error that names the first that is missing, has changed or cannot be told from another.
   * Only the gallery's floor may be missing.
   */
  find(saved: readonly SavedNode[]): (TransformNode | undefined)[] {
    // The saved nodes that compete for the same twins are settled together.
    const rivals = new Map<string, { twins: TransformNode[]; numbers: number[] }>();
    saved.forEach((one, number) => {
      const twins = this.twinsOf(one),
        key = twins.map(({ uniqueId }) => uniqueId).join();
      if (twins.length === 0 && isGalleryFloor(one)) return;
      if (twins.length === 0) throw this.missing(one);
      const { numbers } = rivals.get(key) ?? rivals.set(key, { twins, numbers: [] }).get(key)!;
      if (numbers.push(number) > twins.length) throw this.ambiguous(one, twins.length);
    });
    const found: (TransformNode | undefined)[] = saved.map(() => undefined);
    for (const { twins, numbers } of rivals.values()) {
      this.tellApart(
        numbers.map((number) => saved[number]),
        twins,
      ).forEach((node, i) => (found[numbers[i]] = node));
    }
    return found;
  }

  private named(name: string, kind: SavedNode["kind"]): TransformNode[] {
    const { root } = this;
    const near = preferring(
      this.byName.get(name.normalize()) ?? [],
      (node) => !root || node === root || node.isDescendantOf(root),
    );
    return preferring(near, (node) => kindOf(node) === kind);
  }

  private twinsOf({ name, kind, parents, meshes }: SavedNode): TransformNode[] {
    const alike = this.named(name, kind).filter((node) => !differenceOf(meshes, this.marksAt(node)));
    const path = JSON.stringify(parents.map((parent) => parent.normalize()));
    return preferring(alike, (node) => JSON.stringify(parentsOf(node)) === path);
  }

  private tellApart(saved: SavedNode[], twins: TransformNode[]): TransformNode[] {
    const places = twins.map(positionOf);
    const byPlace = saved.map(({ position }) => {
      const there = twins.filter((_, i) =>
        position.every((value, k) => Math.abs(value - places[i][k]) <= SAME_PLACE * Math.max(1, Math.abs(value))),
      );
      return there.length === 1 ? there[0] : undefined;
    });
    const byAge = saved.map(({ twin: [index, count] = [0, 1] }) => (count === twins.length ? twins[index] : undefined));
    const alone = [this.root && twins.length === 1 ? twins[0] : undefined];
    const settled = [byPlace, byAge, alone].find(
      (nodes) => !nodes.includes(undefined) && new Set(nodes).size === nodes.length,
    );
    if (settled) return settled as TransformNode[];
    throw this.ambiguous(saved[0], twins.length);
  }

  private missing({ name, kind, meshes }: SavedNode): DrapeError {
    const [namesake] = this.named(name, kind);
    const fault = namesake
      ? `${describe(name)} ${differenceOf(meshes, this.marksAt(namesake))}. Load the model that was saved, or tune and save this one`
      : `there is no mesh named ${describe(name)}. Load the model that was saved, and wait for it`;
    return new DrapeError("MESH_CHANGED", `${this.subject}: ${fault}.`);
  }

  private ambiguous({ name, twin }: SavedNode, count: number): DrapeError {
    return new DrapeError(
      "MESH_CHANGED",
      `${this.subject}: equal meshes named ${describe(name)} cannot be told apart: there are ${count} now, and there were ` +
        `${twin?.[1] ?? 1}. Load the same models, or give the one to dress as the option root.`,
    );
  }

  private marksAt(node: TransformNode): MeshMarks[] {
    return meshesAt(node).map((mesh) => this.marksOf(mesh));
  }

  private marksOf(mesh: AbstractMesh): MeshMarks {
    if (!this.marks.has(mesh)) this.marks.set(mesh, marksOf(mesh));
    return this.marks.get(mesh)!;
  }
}

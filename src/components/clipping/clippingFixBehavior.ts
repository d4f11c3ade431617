import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import { checkIndices, DrapeError, isList, type ParameterTable } from "../../kernel/core.js";
import { DrapeBehavior, type Running } from "../behavior/drapeBehavior.js";
import { meshesOf } from "../mesh/findMeshes.js";
import { checkMorphable } from "../mesh/morphCopy.js";
import { STAGES } from "../mesh/stack.js";
import type { Counterparts } from "../behavior/counterparts.js";
import { FixedMesh } from "./fixedMesh.js";
import { copyOfFix, emptyFix, type MeshFix, partsOf } from "./meshFix.js";
import type { ClippingSearchArguments } from "./options.js";
import type { ClippingReport } from "./report.js";

export interface ClippingFixBehaviorOptions {
  excluded?: ArrayLike<number>;
}

const CLIPPING_FIX_PARAMETERS: ParameterTable<ClippingFixBehaviorOptions> = {
  excluded: {
    default: [],
    help: "Vertices that are neither moved nor hidden, now or by a later search. On a parent node, numbered through its meshes.",
    expects: "a list of vertex indices",
    accepts: (value) =>
      isList(value) && Array.prototype.every.call(value, (index) => Number.isInteger(index) && index >= 0),
  },
};

/** A mesh's place in the Behavior that looks after it. */
export interface Slot {
  readonly behavior: ClippingFixBehavior;
  readonly mesh: Mesh;
  readonly firstVertex: number;
  readonly vertexCount: number;
  fix: MeshFix;
  /** Set while the Behavior is enabled. */
  drawn?: FixedMesh;
}

const slots = new WeakMap<AbstractMesh, Slot>();

export const slotOf = (mesh: AbstractMesh): Slot | undefined => slots.get(mesh);

/** A slot's excluded vertices, in its own mesh's numbering. */
export function excludedOf({ behavior, firstVertex, vertexCount }: Slot, all = behavior.excluded): number[] {
  return Array.from(all, (vertex) => vertex - firstVertex).filter((vertex) => vertex >= 0 && vertex < vertexCount);
}

export function checkFixable(mesh: AbstractMesh, subject: string): void {
  if (!mesh.isAnInstance) return checkMorphable(mesh, subject);
  throw new DrapeError(
    "INVALID_MESH",
    `${subject}: "${mesh.name}" is an instance, which cannot have morph targets of its own. Use a clone.`,
  );
}

/** Gives a mesh a fix and adds to its exclusions. If it has no Behavior yet, one goes on `node`: the mesh, or its parent. */
export function installFix(mesh: AbstractMesh, node: TransformNode, fix: MeshFix, exclude: number[]): void {
  if (!slots.has(mesh)) {
    if (partsOf(fix).length + exclude.length === 0) return;
    const isFree = meshesOf(node, "ClippingFixBehavior").every((part) => !slots.has(part));
    (isFree ? node : mesh).addBehavior(new ClippingFixBehavior(), true);
  }
  const slot = slots.get(mesh)!;
  const { behavior } = slot;
  slot.fix = fix;
  behavior.excluded = [
    ...new Set([...Array.from(behavior.excluded), ...exclude.map((vertex) => vertex + slot.firstVertex)]),
  ];
}

/**
 * Holds a mesh's clipping fix, and switches each part of it with the garments that need it. `fixClippingAsync` attaches
 * it; attach one yourself beforehand only to exclude vertices.
 * @example
 * body.getBehaviorByName("ClippingFix").enabled = false; // shows the clipping again
 */
export class ClippingFixBehavior extends DrapeBehavior<ClippingFixBehaviorOptions, Running> {
  declare excluded: ArrayLike<number>;
  private slots: Slot[] = [];

  static {
    this.defineOptions(this.prototype, CLIPPING_FIX_PARAMETERS);
  }

  constructor(options: ClippingFixBehaviorOptions & { enabled?: boolean } = {}) {
    super("ClippingFix", CLIPPING_FIX_PARAMETERS, options);
  }

  /** The report of the latest fix that its meshes took part in; undefined for a saved fix. */
  get report(): ClippingReport | undefined {
    return this.slots.find(({ fix }) => fix.report)?.fix.report;
  }

  /** What that fix was called with, so that `fixClippingAsync(search.layers, search.options)` runs it again. */
  get search(): ClippingSearchArguments | undefined {
    return this.slots.find(({ fix }) => fix.search)?.fix.search;
  }

  /** @internal A copy shares its original's fix, with no new search. */
  takeFixesFrom(meshes: readonly [Mesh, Mesh][], counterparts: Counterparts): void {
    for (const [original, copy] of meshes) {
      const [fix, slot] = [slotOf(original)?.fix, slotOf(copy)];
      if (!fix || slot?.behavior !== this) continue;
      slot.fix = copyOfFix(fix, counterparts);
      slot.drawn?.set(slot.fix, excludedOf(slot));
    }
  }

  override attach(node: TransformNode): void {
    super.attach(node);
    // A disabled Behavior is not started, yet the next search must find it.
    if (this.attachedNode === node && !this.enabled) this.claim(node);
  }

  override detach(): void {
    super.detach();
    for (const slot of this.slots) if (slots.get(slot.mesh) === slot) slots.delete(slot.mesh);
  }

  /** Under cloth and colliders, which are built again on weights that it changes. */
  protected override get stackOrder(): number {
    return STAGES.clippingFix;
  }

  protected start(node: TransformNode): Running {
    this.claim(node);
    for (const slot of this.slots) (slot.drawn = new FixedMesh(slot.mesh)).set(slot.fix, excludedOf(slot));
    return {
      dispose: () => {
        for (const slot of this.slots) {
          slot.drawn?.dispose();
          slot.drawn = undefined;
        }
      },
    };
  }

  protected change(_: Running, { excluded }: ClippingFixBehaviorOptions): void {
    this.checkExcluded(
      this.slots.map(({ mesh }) => mesh),
      excluded!,
    );
    for (const slot of this.slots) slot.drawn!.set(slot.fix, excludedOf(slot, excluded));
  }

  /** A fix stays with its mesh when the Behavior is removed and added again. */
  private claim(node: TransformNode): void {
    const meshes = meshesOf(node, this.subject) as Mesh[];
    for (const mesh of meshes) {
      checkFixable(mesh, this.subject);
      if ((slots.get(mesh)?.behavior ?? this) === this) continue;
      throw new DrapeError("INVALID_STATE", `${this.subject}: "${mesh.name}" has one already. Remove that first.`);
    }
    this.checkExcluded(meshes, this.excluded);
    let total = 0;
    this.slots = meshes.map((mesh) => {
      const [firstVertex, vertexCount] = [total, mesh.getTotalVertices()];
      total += vertexCount;
      return {
        behavior: this,
        mesh,
        firstVertex,
        vertexCount,
        fix: this.slots.find((slot) => slot.mesh === mesh)?.fix ?? emptyFix(),
      };
    });
    for (const slot of this.slots) slots.set(slot.mesh, slot);
  }

  private checkExcluded(meshes: Mesh[], excluded: ArrayLike<number>): void {
    checkIndices(
      excluded,
      meshes.reduce((sum, mesh) => sum + mesh.getTotalVertices(), 0),
      this.subject,
      "excluded",
    );
  }
}

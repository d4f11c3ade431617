// What a figure wears, as steps that can be undone.
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import { humanoidOf } from "../../components/avatar/humanoidOf.js";
import { rigOf } from "../../components/avatar/rigs.js";
import { meshesAt, rootOf } from "../../components/mesh/findMeshes.js";
import type { Item } from "../../components/wear/fitting.js";
import { Wardrobe } from "../../components/wear/wardrobe.js";
import { wearAsync } from "../../components/wear/wearAsync.js";
import { garmentOf } from "../selection/behaviors.js";
import type { Editor } from "./editor.js";
import { skinnedMeshesFor } from "./figureJob.js";

const jobs = new WeakMap<AbstractMesh, WearJob>();

export const nameOf = ({ garment }: Item): string => garmentOf(garment.meshes[0]).name;

export class WearJob {
  /** What the panel has chosen for the next garment. */
  garment: TransformNode | undefined;
  from: TransformNode | undefined;
  clearance: number | undefined;
  /** Of the latest garment to go on. */
  report: string | undefined;
  private readonly wardrobe: Wardrobe;

  private constructor(
    private readonly editor: Editor,
    /** The figure's first mesh of its own. */
    private readonly body: AbstractMesh,
  ) {
    this.wardrobe = Wardrobe.of(editor.scene);
  }

  /** Undefined if the selection is no part of a humanoid. */
  static of(editor: Editor, entity: unknown): WearJob | undefined {
    const [skinned] = skinnedMeshesFor(entity, editor.scene);
    const isOwn = (mesh: AbstractMesh): boolean => mesh.skeleton !== null && !Wardrobe.of(editor.scene).itemOf(mesh);
    const body = skinned && rigOf(skinned)?.meshes.find(isOwn);
    if (!body || !humanoidOf(body.skeleton!)) return undefined;
    return jobs.get(body) ?? jobs.set(body, new WearJob(editor, body)).get(body);
  }

  /** Innermost first. */
  get outfit(): Item[] {
    return this.body.isDisposed() ? [] : this.wardrobe.itemsOn(this.body);
  }

  /** Whether a node is not on the figure already. */
  mayWear(node: TransformNode): boolean {
    return rootOf(node) !== rootOf(this.body) || !meshesAt(node).some(({ skeleton }) => skeleton);
  }

  wearAsync(): Promise<void> {
    const { editor, garment, from, clearance, wardrobe } = this;
    return editor.attemptAsync(this, "Fitting", async (running) => {
      const [before, earlier] = [this.outfit, wardrobe.wearerOf(meshesAt(garment!)[0])];
      const elsewhere = earlier ? wardrobe.itemsOn(earlier) : [];
      const { report } = await wearAsync(garment!, {
        on: rigOf(this.body)!.meshes.filter((mesh) => !wardrobe.itemOf(mesh)),
        from,
        clearance,
        ...running,
      });
      Object.assign(this, { report: `${report}`, garment: undefined });
      this.record(`put on ${garment!.name}`, before, () => earlier && wardrobe.arrange(earlier, elsewhere));
    });
  }

  takeOff(item: Item): void {
    this.rearrange(
      `take off ${nameOf(item)}`,
      this.outfit.filter((other) => other !== item),
    );
  }

  /** `by` is 1 for one layer out, and -1 for one in. */
  move(item: Item, by: number): void {
    const items = this.outfit;
    const at = items.indexOf(item);
    [items[at], items[at + by]] = [items[at + by], item];
    this.rearrange(`reorder ${nameOf(item)}`, items);
  }

  private rearrange(label: string, items: Item[]): void {
    const before = this.outfit;
    this.arrange(items);
    this.record(label, before);
  }

  private record(label: string, before: Item[], afterUndo?: () => void): void {
    const after = this.outfit;
    this.editor.history.record({
      label,
      undo: () => (this.arrange(before), afterUndo?.()),
      redo: () => this.arrange(after),
    });
    this.editor.onChangedObservable.notifyObservers();
  }

  private arrange(items: Item[]): void {
    this.report = undefined;
    this.wardrobe.arrange(this.body, items);
    void this.editor.attemptAsync(this, "Fitting", () => this.wardrobe.whenReadyAsync(), false);
  }
}

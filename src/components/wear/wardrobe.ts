// What each figure in a scene has been given to wear, innermost first. A garment is fitted again when what is under it changes.
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import { Logger } from "@babylonjs/core/Misc/logger.js";
import type { Scene } from "@babylonjs/core/scene.js";
import { type FittedGarment, nextTask } from "../../kernel/core.js";
import { rigOf } from "../avatar/rigs.js";
import { restack } from "../mesh/stack.js";
import { readBare, readWearer, type WearerReading } from "./bodies.js";
import { fitAsync, type Item, shownMeshesOf } from "./fitting.js";
import { putOn } from "./putOn.js";

interface Entry {
  item: Item;
  /** The mesh whose skeleton it has. */
  wearer: AbstractMesh;
  isStale: boolean;
  /** Missing until it has been fitted. */
  undo?(): void;
}

const wardrobes = /* @__PURE__ */ new WeakMap<Scene, Wardrobe>();

export class Wardrobe {
  private entries: Entry[] = [];
  private queue: Promise<unknown> = Promise.resolve();

  static of(scene: Scene): Wardrobe {
    return wardrobes.get(scene) ?? wardrobes.set(scene, new Wardrobe()).get(scene)!;
  }

  wearerOf(mesh: AbstractMesh): AbstractMesh | undefined {
    return this.entries.find(({ item }) => item === this.itemOf(mesh))?.wearer;
  }

  itemOf(mesh: AbstractMesh): Item | undefined {
    return this.entries.find(({ item }) => item.garment.meshes.some((own) => own === mesh))?.item;
  }

  /** What is on the figure that a mesh belongs to. */
  itemsOn(mesh: AbstractMesh): Item[] {
    const figure = this.entries.length > 0 ? (rigOf(mesh)?.meshes ?? []) : [];
    return this.entries.filter(({ wearer }) => figure.includes(wearer)).map(({ item }) => item);
  }

  /** One fit at a time, so that garments go on in the order in which they were asked for. */
  inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.queue.then(work);
    this.queue = result.then(ignore, ignore);
    return result;
  }

  whenReadyAsync(): Promise<void> {
    return this.inTurn(async () => {});
  }

  /** Puts fitted items on, outermost. `under` are those that they were fitted over. */
  add(items: Item[], fits: FittedGarment[], wearer: WearerReading, under: Item[]): void {
    const isStale = under.some((item) => !this.entryOf(item));
    this.takeOff(items.flatMap(({ garment }) => this.itemOf(garment.meshes[0]) ?? []));
    items.forEach((item, i) => {
      const entry = { item, wearer: wearer.main, isStale };
      this.put(entry, fits[i], wearer);
      this.entries.push(entry);
    });
    this.refitLater();
  }

  takeOff(items: readonly Item[]): void {
    for (const item of [...items].reverse()) {
      const entry = this.entryOf(item);
      if (!entry) continue;
      const at = this.entries.indexOf(entry);
      this.entries.splice(at, 1);
      for (const over of this.entries.slice(at)) over.isStale ||= over.wearer === entry.wearer;
      if (entry.undo) restack(item.garment.meshes, -Infinity, entry.undo);
    }
    this.refitLater();
  }

  /** Makes these, in this order, all that a figure wears. Each has been fitted to it before. */
  arrange(wearer: AbstractMesh, given: readonly Item[]): void {
    const items = given.filter(({ garment }) => !garment.meshes.some((mesh) => mesh.isDisposed()));
    const rivals = items.flatMap(({ garment }) => this.itemOf(garment.meshes[0]) ?? []);
    this.takeOff([...this.itemsOn(wearer), ...rivals].filter((item) => !items.includes(item)));
    const before = this.itemsOn(wearer);
    const first = items.findIndex((item, i) => item !== before[i]);
    for (const item of first < 0 ? [] : items.slice(first)) {
      const entry = this.entryOf(item) ?? { item, wearer, isStale: true };
      this.entries = [...this.entries.filter((other) => other !== entry), Object.assign(entry, { isStale: true })];
    }
    this.refitLater();
  }

  private entryOf(item: Item): Entry | undefined {
    return this.entries.find((entry) => entry.item === item);
  }

  private put(entry: Entry, fit: FittedGarment, wearer: WearerReading): void {
    const { item } = entry;
    const { meshes } = item.garment;
    restack(meshes, -Infinity, () => {
      entry.undo?.();
      const undo = putOn(item.garment, fit, wearer);
      const observers = [wearer.main, ...meshes].map((mesh) =>
        mesh.onDisposeObservable.add(() => this.takeOff([item])),
      );
      entry.wearer = wearer.main;
      entry.undo = () => {
        for (const observer of observers) observer.remove();
        undo();
      };
    });
  }

  /** A coat that went over a full skirt must not keep the skirt's shape. It waits a task, in case the coat is coming off too. */
  private refitLater(): void {
    const next = (): Entry | undefined => this.entries.find(({ isStale }) => isStale);
    if (!next()) return;
    void this.inTurn(async () => {
      await nextTask();
      for (let entry; (entry = next());) await this.refitAsync(entry);
    });
  }

  private async refitAsync(entry: Entry): Promise<void> {
    const { item } = entry;
    const subject = `wearAsync of "${item.garment.meshes[0].name}"`;
    entry.isStale = false;
    try {
      const bare = readBare(item.on, (mesh) => this.itemOf(mesh) !== undefined, subject);
      const outfit = this.itemsOn(entry.wearer);
      const wearer = readWearer(bare, shownMeshesOf(outfit.slice(0, outfit.indexOf(item))), subject);
      const [fit] = await fitAsync([item], wearer, subject, {});
      if (this.entries.includes(entry)) this.put(entry, fit, wearer);
    } catch (error) {
      // No caller is there to catch, and the garment keeps the fit that it has.
      if (this.entries.includes(entry)) Logger.Warn(String(error));
    }
  }
}

function ignore(): void {}

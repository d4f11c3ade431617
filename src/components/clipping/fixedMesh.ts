import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import { Logger } from "@babylonjs/core/Misc/logger.js";
import type { Observer } from "@babylonjs/core/Misc/observable.js";
import { isSkinnedOnCpu } from "../mesh/cpuSkinning.js";
import { authoredOf } from "../mesh/meshBinding.js";
import { type Client, Scheduler } from "../scheduler.js";
import { CorrectionTargets } from "./correctionTargets.js";
import { FaceHider } from "./faceHider.js";
import { emptyFix, isOn, type MeshFix } from "./meshFix.js";
import { isOpaque } from "./opacity.js";

/** Cloth swings away from what it covered. */
const hides = (garment: AbstractMesh): boolean =>
  isOn(garment) && isOpaque(garment) && authoredOf(garment).geometry === (garment as Mesh).geometry;

const never = (): boolean => false;

/** Draws one mesh with the parts of its fix that the garments now shown call for. */
export class FixedMesh implements Client {
  /** Before cloth, which reads the morph targets. */
  readonly order = -100;
  readonly targets: CorrectionTargets;
  private readonly mesh: Mesh;
  private readonly hider: FaceHider;
  private fix = emptyFix();
  private excluded: number[] = [];
  private hasWarned = false;
  private hiding: boolean[] = [];
  private observers: Pick<Observer<unknown>, "remove">[] = [];

  constructor(mesh: Mesh) {
    this.mesh = mesh;
    this.targets = new CorrectionTargets(mesh);
    this.hider = new FaceHider(mesh);
    Scheduler.of(mesh.getScene()).add(this);
  }

  set(given: MeshFix, excluded: number[]): void {
    const fix = (this.fix = this.suits(given) ? given : emptyFix());
    this.excluded = excluded;
    this.targets.set(fix.corrections, excluded);
    this.hider.hide([]);
    this.hiding = fix.hidings.map(() => false);
    for (const observer of this.observers) observer.remove();
    // These act at once, with no frame between. `isVisible` has no observable, so each frame looks at the flags too.
    const garments = new Set([...fix.corrections, ...fix.hidings].flatMap(({ worn }) => worn));
    this.observers = [...garments].flatMap((garment) => [
      garment.onEnabledStateChangedObservable.add(() => this.update()),
      garment.onDisposeObservable.add(() => this.update()),
    ]);
    // A restored context gets its index buffer from the CPU's, which is whole.
    if (fix.hidings.length > 0) this.observers.push(this.mesh.getEngine().onContextRestoredObservable.add(() => this.hiding.fill(false)));
    this.update();
  }

  update(): void {
    const { hiding, fix: { hidings } } = this;
    const canMorph = this.canMorph();
    this.targets.wear(canMorph ? isOn : never);
    let changed = this.hider.isStale;
    for (let i = 0; i < hidings.length; i++) {
      const now = hidings[i].worn.every(hides);
      changed ||= now !== hiding[i];
      hiding[i] = now;
    }
    if (!changed || this.mesh.isDisposed()) return;
    const masks = hidings.filter((_, i) => hiding[i]).map(({ hidden }) => hidden.slice());
    for (const mask of masks) for (const vertex of this.excluded) mask[vertex] = 0;
    this.hider.hide(masks);
  }

  /** Babylon may fall back to skinning on the CPU at any time. The fix then waits for the GPU. */
  private canMorph(): boolean {
    const { mesh } = this;
    if (!isSkinnedOnCpu(mesh)) return true;
    if (!this.hasWarned) {
      const fault = "the mesh is skinned on the CPU now, and Babylon cannot morph such a mesh, so it is not fixed";
      Logger.Warn(`ClippingFixBehavior on "${mesh.name}": ${fault}. Set its computeBonesUsingShaders to true.`);
    }
    this.hasWarned = true;
    return false;
  }

  /** A fit that is added or removed later may give the mesh other vertices. The fix then waits for its own to come back. */
  private suits({ corrections, hidings }: MeshFix): boolean {
    const count = this.mesh.getTotalVertices();
    if (corrections.every(({ offsets }) => offsets.length === 3 * count) && hidings.every(({ hidden }) => hidden.length === count)) {
      return true;
    }
    const subject = `ClippingFixBehavior on "${this.mesh.name}"`;
    Logger.Warn(`${subject}: the mesh has other vertices now, so it is not fixed. Run fixClippingAsync again.`);
    return false;
  }

  dispose(): void {
    this.set(emptyFix(), []);
    Scheduler.of(this.mesh.getScene()).remove(this);
  }
}

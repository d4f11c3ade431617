import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import { Logger } from "@babylonjs/core/Misc/logger.js";
import type { Observer } from "@babylonjs/core/Misc/observable.js";
import { isSkinnedOnCpu } from "../mesh/cpuSkinning.js";
import { authoredOf } from "../mesh/meshBinding.js";
import { type Client, DrapeScene } from "../scene/drapeScene.js";
import { CorrectionTargets, withTwins } from "./correctionTargets.js";
import { FaceHider } from "./faceHider.js";
import { fits, wearWeights } from "./mendedWeights.js";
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
    DrapeScene.of(mesh.getScene()).add(this);
  }

  set(given: MeshFix, excluded: number[]): void {
    // New weights were worked out from the authored ones, and are checked against those.
    if (given.weights !== this.fix.weights) wearWeights(this.mesh, undefined, new Set());
    const fix = (this.fix = this.suits(given) ? given : emptyFix());
    this.excluded = excluded;
    const pinned = withTwins(excluded, this.mesh);
    this.hider.hide([]);
    wearWeights(this.mesh, fix.weights, pinned);
    this.targets.set(fix.corrections, pinned);
    this.hiding = fix.hidings.map(() => false);
    for (const observer of this.observers) observer.remove();
    // These act at once, with no frame between. `isVisible` has no observable, so each frame looks at the flags too.
    const garments = new Set([...fix.corrections, ...fix.hidings].flatMap(({ worn }) => worn));
    this.observers = [...garments].flatMap((garment) => [
      garment.onEnabledStateChangedObservable.add(() => this.update()),
      garment.onDisposeObservable.add(() => this.update()),
    ]);
    // A restored context gets its index buffer from the CPU's, which is whole.
    if (fix.hidings.length > 0)
      this.observers.push(this.mesh.getEngine().onContextRestoredObservable.add(() => this.hiding.fill(false)));
    this.update();
  }

  update(): void {
    const {
      hiding,
      fix: { hidings },
    } = this;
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

  /** A fit that is added or removed later may give the mesh other vertices or weights. The fix then waits for its own to come back. */
  private suits({ corrections, hidings, weights }: MeshFix): boolean {
    const count = this.mesh.getTotalVertices();
    if (
      corrections.every(({ offsets }) => offsets.length === 3 * count) &&
      hidings.every(({ hidden }) => hidden.length === count) &&
      (!weights || fits(this.mesh, weights))
    ) {
      return true;
    }
    const subject = `ClippingFixBehavior on "${this.mesh.name}"`;
    Logger.Warn(
      `${subject}: the mesh has other vertices or skin weights now, so it is not fixed. Run fixClippingAsync again.`,
    );
    return false;
  }

  dispose(): void {
    this.set(emptyFix(), []);
    DrapeScene.of(this.mesh.getScene()).remove(this);
  }
}

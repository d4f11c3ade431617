import type { Skeleton } from "@babylonjs/core/Bones/skeleton.js";
import type { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import type { Observer } from "@babylonjs/core/Misc/observable.js";
import { type Corrector, correctors } from "../mesh/correctiveTargets.js";
import type { Surface } from "../mesh/surface.js";
import type { Entry } from "./correctionTargets.js";
import { asPosed, PoseReader } from "./poseDriver.js";

/**
 * Whenever a target goes on or off, Babylon walks the scene's meshes and prepares their materials again. So a corrective
 * that has faded out idles at this influence, which moves nothing, in case the next stride needs it.
 */
const IDLE = 2 ** -60;
/** Once in so many poses, those that have idled all the while go off together. */
const IDLE_POSES = 128;

/**
 * Sets the influences of a mesh's correctives whenever its skeleton works out its matrices. That is after the clips and
 * any IK, and it happens for a pose that is read with no frame drawn too.
 */
export class DrivenTargets implements Corrector {
  private readonly mesh: Mesh;
  private entries: Entry[] = [];
  private readers: PoseReader[] = [];
  private skeleton: Skeleton | null = null;
  private observer: Observer<Skeleton> | undefined;
  /** Per entry: 1 if it has been on since idle ones last went off. */
  private used = new Uint8Array(0);
  private poseCount = 0;
  private corrected = new Float32Array(0);
  private shifts = new Float32Array(0);

  constructor(mesh: Mesh) {
    this.mesh = mesh;
  }

  /** `entries` all have drivers. */
  set(entries: Entry[]): void {
    const { mesh } = this;
    this.entries = entries;
    this.skeleton = mesh.skeleton;
    this.readers = entries.map(({ correction }) => new PoseReader(correction.driver!, mesh.skeleton));
    this.used = new Uint8Array(entries.length);
    this.observer?.remove();
    this.observer = entries.length > 0 ? mesh.skeleton?.onBeforeComputeObservable.add(() => this.read()) : undefined;
    if (entries.length > 0) correctors.set(mesh, this);
    else correctors.delete(mesh);
    this.read();
  }

  /** Takes up a change in which entries are active, or another skeleton. */
  update(hasSwitched: boolean): void {
    if (this.entries.length > 0 && this.skeleton !== this.mesh.skeleton) this.set(this.entries);
    else if (hasSwitched) this.read();
  }

  correct({ welded, firstVertices }: Surface, source: number, points: Float32Array): Float32Array {
    const { vertexOfPoint } = welded;
    const first = firstVertices[source];
    const count = firstVertices[source + 1] - first;
    let isOn = false;
    for (let i = 0; i < this.entries.length; i++) isOn ||= this.entries[i].target.influence > IDLE;
    if (!isOn) return points;
    if (this.corrected.length !== points.length) this.corrected = new Float32Array(points.length);
    if (this.shifts.length !== 3 * count) this.shifts = new Float32Array(3 * count);
    const { corrected, shifts } = this;
    corrected.set(points);
    this.addTo(shifts.fill(0));
    for (let point = 0; point < vertexOfPoint.length; point++) {
      const at = 3 * (vertexOfPoint[point] - first);
      if (at < 0 || at >= shifts.length) continue;
      corrected[3 * point] += shifts[at];
      corrected[3 * point + 1] += shifts[at + 1];
      corrected[3 * point + 2] += shifts[at + 2];
    }
    return corrected;
  }

  addTo(positions: Float32Array): void {
    for (let i = 0; i < this.entries.length; i++) {
      const { target, moved, correction } = this.entries[i];
      const { influence } = target;
      const { offsets } = correction;
      for (let j = 0; influence > IDLE && j < moved.length; j++) {
        const at = 3 * moved[j];
        positions[at] += influence * offsets[at];
        positions[at + 1] += influence * offsets[at + 1];
        positions[at + 2] += influence * offsets[at + 2];
      }
    }
  }

  private read(): void {
    const { entries, readers, used } = this;
    let isAtRest = true;
    for (let i = 0; i < entries.length; i++) {
      if (!entries[i].active || readers[i].read(asPosed).influence === 0) continue;
      entries[i].target.influence = readers[i].influence;
      used[i] = 1;
      isAtRest = false;
    }
    // In vertex attributes, an idle target would take the place of one that is needed.
    const mayIdle = !isAtRest && this.mesh.morphTargetManager?.isUsingTextureForTargets;
    const isDue = ++this.poseCount % IDLE_POSES === 0;
    for (let i = 0; i < entries.length; i++) {
      const { target, active } = entries[i];
      if (target.influence === 0 || (active && readers[i].influence > 0)) continue;
      target.influence = active && mayIdle && (used[i] || !isDue) ? IDLE : 0;
    }
    if (isDue) used.fill(0);
  }
}

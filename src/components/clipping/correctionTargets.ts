import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { Geometry } from "@babylonjs/core/Meshes/geometry.js";
import type { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import { MorphTarget } from "@babylonjs/core/Morph/morphTarget.js";
import { MorphTargetManager } from "@babylonjs/core/Morph/morphTargetManager.js";
import { countUp, weldPoints } from "../../kernel/core.js";
import { undoCpuSkinning } from "../mesh/cpuSkinning.js";
import { authoredOf, setAuthoredMorphs } from "../mesh/meshBinding.js";
import { BUFFER_OF_MORPH, managerLike, MORPH_KINDS, type MorphKind, targetsOf } from "../mesh/morphCopy.js";
import { isCorrective, markCorrective, nameOfCorrective } from "../mesh/correctiveTargets.js";
import { ClothSlack } from "./clothSlack.js";
import { DrivenTargets } from "./drivenTargets.js";
import { type Correction, type IsWorn, shareOf } from "./meshFix.js";
import { mostActiveOf, mostTargetsOf } from "./morphLimits.js";
import { jointAt } from "./poseDriver.js";

const { fround } = Math;

const squaredAt = (vectors: Float32Array, i: number): number =>
  vectors[i] ** 2 + vectors[i + 1] ** 2 + vectors[i + 2] ** 2;

const basePositionsOf = (mesh: Mesh): Float32Array =>
  Float32Array.from(authoredOf(mesh).geometry!.getVerticesData("position")!);

export interface Entry {
  correction: Correction;
  target: MorphTarget;
  active: boolean;
  /** The vertices that it moves, if it has a driver. */
  moved: Uint32Array;
}

/** Keeps a morph target on a mesh for each of its corrections, after the mesh's own. */
export class CorrectionTargets {
  readonly entries: Entry[] = [];
  private pinned: ReadonlySet<number> = new Set();
  private undriven: Entry[] = [];
  /** All that its corrections switch with, and whether each was worn when last asked. */
  private garments: AbstractMesh[] = [];
  private shown: boolean[] = [];
  private readonly driven: DrivenTargets;
  private readonly slack: ClothSlack;
  private stale = false;
  private readonly mesh: Mesh;
  /** Set while there are targets: the manager that holds them, and the one that the mesh had. */
  private managers:
    { used: MorphTargetManager; original: MorphTargetManager | null; maxInfluencers: number } | undefined;

  constructor(mesh: Mesh) {
    this.mesh = mesh;
    this.driven = new DrivenTargets(mesh);
    this.slack = new ClothSlack(mesh);
  }

  /** A correction that is there already keeps its target. `pinned` vertices stay where they are. */
  set(corrections: Correction[], pinned: ReadonlySet<number>): void {
    this.pinned = pinned;
    this.stale = true;
    this.setTargets(corrections);
    this.garments = [...new Set(corrections.flatMap(({ worn }) => worn))];
    this.shown = this.garments.map(() => false);
    this.undriven = this.entries.filter(({ correction }) => !correction.driver);
    const driven = this.entries.filter(({ correction }) => correction.driver);
    for (const entry of driven) {
      const { offsets } = entry.correction;
      entry.moved = countUp(offsets.length / 3).filter(
        (vertex) => squaredAt(offsets, 3 * vertex) > 0 && !pinned.has(vertex),
      );
    }
    this.driven.set(driven);
    this.slack.watch([...new Set(corrections.flatMap(({ outward, worn }) => (outward ? [] : worn)))]);
  }

  private setTargets(corrections: Correction[]): void {
    const { entries, mesh } = this;
    const stale = entries.filter(({ correction }) => !corrections.includes(correction));
    const fresh = corrections.filter((correction) => !entries.some((entry) => entry.correction === correction));
    if (stale.length + fresh.length === 0) return;
    const { used, original, maxInfluencers } = (this.managers ??= this.takeManager());
    used.areUpdatesFrozen = true;
    for (const entry of stale) used.removeTarget(entries.splice(entries.indexOf(entry), 1)[0].target);
    let base: Float32Array | undefined;
    // The correctives come last, and the smallest of them last of all.
    for (const correction of fresh.slice(0, Math.max(0, mostTargetsOf(mesh, used) - used.numTargets))) {
      const target = makeTarget(correction, mesh, (base ??= basePositionsOf(mesh)), targetsOf(used));
      used.addTarget(target);
      entries.push({ correction, target, active: false, moved: new Uint32Array(0) });
    }
    used.areUpdatesFrozen = false;
    // The glTF loader sets this to the file's count of targets, and the shader then ignores any more. With none set,
    // it is compiled again whenever a corrective comes or goes.
    const [most, isDriven] = [mostActiveOf(mesh, used), entries.some(({ correction }) => correction.driver)];
    const wanted = maxInfluencers
      ? maxInfluencers + entries.length
      : isDriven || used.numTargets > most
        ? used.numTargets
        : 0;
    used.numMaxInfluencers = entries.length > 0 ? Math.min(wanted, most) : maxInfluencers;
    if (entries.length > 0) return;
    this.managers = undefined;
    if (used === original) return;
    if (!mesh.isDisposed() && authoredOf(mesh).morphTargetManager === used) setAuthoredMorphs(mesh, original);
    if (used.numTargets === 0) return used.dispose();
    // Disposing it would stop the animations of the targets that it borrowed.
    used.useTextureToStoreTargets = false;
    used.synchronize();
    mesh.getScene().removeMorphTargetManager(used);
  }

  /** Switches on the corrections whose garments `isWorn` accepts. Unless that changes which are on, it only reads flags. */
  wear(isWorn: IsWorn): void {
    const { garments, shown, undriven } = this;
    let hasChanged = this.stale;
    for (let i = 0; i < garments.length; i++) {
      const now = isWorn(garments[i]);
      hasChanged ||= now !== shown[i];
      shown[i] = now;
    }
    for (let i = 0; hasChanged && i < this.entries.length; i++) {
      const entry = this.entries[i];
      const { worn, driver } = entry.correction;
      const active = driver ? worn.some(isWorn) : worn.every(isWorn);
      this.stale ||= active !== entry.active;
      entry.active = active;
    }
    for (let i = 0; i < undriven.length; i++) {
      const { target, active, correction } = undriven[i];
      target.influence = !active ? 0 : correction.morph ? shareOf(correction.morph) : 1;
    }
    this.driven.update(this.stale);
    if (this.slack.update()) this.stale = true;
    if (this.stale && this.managers && !this.mesh.isDisposed()) this.share();
    this.stale = false;
  }

  /**
   * Morph targets add up, but a vertex under two garments needs only the longer of their moves. So each target holds what
   * its correction adds to those before it that are on.
   */
  private share(): void {
    undoCpuSkinning(this.mesh);
    const base = authoredOf(this.mesh).geometry?.getVerticesData("position");
    if (!base) return; // an asset container disposes the geometry of its copies before the copies
    const sums = new Map<string, Float32Array>();
    let changed = false;
    for (const {
      correction: { offsets: whole, morph, outward, driver, worn },
      target,
      active,
    } of this.entries) {
      const offsets = outward ? whole : this.slack.shorten(whole, worn);
      const group = morph ? `${morph.target.uniqueId} ${morph.to}` : "";
      if (active && !sums.has(group)) sums.set(group, new Float32Array(offsets.length));
      const sum = active && !outward ? sums.get(group)! : undefined;
      const [before, positions] = [target.getPositions()!, new Float32Array(offsets.length)];
      let differs = false;
      for (let i = 0; i < offsets.length; i += 3) {
        const adds = squaredAt(offsets, i) > (sum ? squaredAt(sum, i) : 0) && !this.pinned.has(i / 3);
        for (let k = i; k < i + 3; k++) {
          const position = fround(adds ? base[k] + offsets[k] - (sum ? sum[k] : 0) : base[k]);
          differs ||= position !== before[k];
          positions[k] = position;
          if (adds && sum) sum[k] = offsets[k];
        }
      }
      if (!differs) continue;
      // A new array tells the colliders that the shape is another.
      target.setPositions(positions);
      markCorrective(target, driver !== undefined);
      changed = true;
    }
    if (changed) this.managers!.used.synchronize();
  }

  /** Clones share a manager but not their clothes, so a shared one is swapped for another with the same targets. */
  private takeManager(): NonNullable<CorrectionTargets["managers"]> {
    const { mesh } = this;
    const original = authoredOf(mesh).morphTargetManager;
    const maxInfluencers = original?.numMaxInfluencers ?? 0;
    const isShared = mesh
      .getScene()
      .meshes.some(
        (other) => other !== mesh && !other.isAnInstance && authoredOf(other).morphTargetManager === original,
      );
    if (original && !isShared) return { used: original, original, maxInfluencers };
    const used = original ? managerLike(original, mesh, targetsOf(original)) : new MorphTargetManager(mesh.getScene());
    used.meshName = mesh.name;
    setAuthoredMorphs(mesh, used);
    return { used, original, maxInfluencers };
  }
}

/** A vertex that stayed while its twin moved would open the seam. */
export function withTwins(vertices: ArrayLike<number>, mesh: Mesh): Set<number> {
  if (vertices.length === 0) return new Set();
  const { pointOfVertex } = weldPoints(basePositionsOf(mesh));
  const points = new Set(Array.from(vertices, (vertex) => pointOfVertex[vertex]));
  return new Set([...pointOfVertex.keys()].filter((vertex) => points.has(pointOfVertex[vertex])));
}

/** Those that follow one bone are numbered. */
function nameOf({ worn, morph, outward, driver }: Correction, mesh: Mesh, others: MorphTarget[]): string {
  if (driver) {
    const bone = `${jointAt(mesh.skeleton, driver.joints[0])?.name} turned `;
    return bone + (1 + others.filter(({ name }) => name?.startsWith(nameOfCorrective(bone))).length);
  }
  const garments = worn.map(({ name }) => name).join(" + ");
  return (outward ? "over " : "") + garments + (morph ? `, ${morph.target.name} at ${morph.to}` : "");
}

/** The normals stay as authored, so the fix adds no shading of its own. */
function makeTarget(correction: Correction, mesh: Mesh, base: Float32Array, others: MorphTarget[]): MorphTarget {
  const [{ offsets, driver }, geometry] = [correction, authoredOf(mesh).geometry!];
  const target = new MorphTarget(nameOfCorrective(nameOf(correction, mesh, others)), 0, geometry.getScene());
  target.setPositions(base.slice());
  markCorrective(target, driver !== undefined);

  // One target without an attribute would turn its morphing off for all of them.
  for (const kind of others.length > 0 ? MORPH_KINDS : []) {
    if (kind === "Positions" || !others.every((other) => other[`get${kind}`]())) continue;
    const data = others.find(isCorrective)?.[`get${kind}`]() ?? unmorphedOf(geometry, kind, offsets.length / 3);
    if (data) target[`set${kind}`](data);
  }
  return target;
}

function unmorphedOf(geometry: Geometry, kind: MorphKind, count: number): Float32Array | undefined {
  const data = geometry.getVerticesData(BUFFER_OF_MORPH[kind]);
  if (!data) return undefined;
  const size = geometry.getVertexBuffer(BUFFER_OF_MORPH[kind])!.getSize();
  const width = kind === "Colors" ? 4 : kind.startsWith("UV") ? 2 : 3;
  return new Float32Array(width * count).map((_, i) =>
    i % width < size ? data[size * ((i / width) | 0) + (i % width)] : 1,
  );
}

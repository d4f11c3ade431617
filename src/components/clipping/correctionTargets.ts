import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { Geometry } from "@babylonjs/core/Meshes/geometry.js";
import type { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import { MorphTarget } from "@babylonjs/core/Morph/morphTarget.js";
import { MorphTargetManager } from "@babylonjs/core/Morph/morphTargetManager.js";
import { weldPoints } from "../../kernel/core.js";
import { undoCpuSkinning } from "../mesh/cpuSkinning.js";
import { authoredOf, setAuthoredMorphs } from "../mesh/meshBinding.js";
import { managerLike, targetsOf } from "../mesh/morphCopy.js";
import { type Correction, shareOf, TARGET_PREFIX } from "./meshFix.js";

const { fround } = Math;

const squaredAt = (vectors: Float32Array, i: number): number => vectors[i] ** 2 + vectors[i + 1] ** 2 + vectors[i + 2] ** 2;

interface Entry {
  correction: Correction;
  target: MorphTarget;
  active: boolean;
}

/** Keeps a morph target on a mesh for each of its corrections, after the mesh's own. */
export class CorrectionTargets {
  readonly entries: Entry[] = [];
  private pinned = new Set<number>();
  private stale = false;
  private readonly mesh: Mesh;
  /** Set while there are targets: the manager that holds them, and the one that the mesh had. */
  private managers: { used: MorphTargetManager; original: MorphTargetManager | null; maxInfluencers: number } | undefined;

  constructor(mesh: Mesh) {
    this.mesh = mesh;
  }

  /** A correction that is there already keeps its target. `excluded` vertices stay where they are. */
  set(corrections: Correction[], excluded: ArrayLike<number>): void {
    const { entries, mesh } = this;
    this.pinned = withTwins(excluded, mesh);
    this.stale = true;
    const stale = entries.filter(({ correction }) => !corrections.includes(correction));
    const fresh = corrections.filter((correction) => !entries.some((entry) => entry.correction === correction));
    if (stale.length + fresh.length === 0) return;
    const { used, original, maxInfluencers } = (this.managers ??= this.takeManager());
    used.areUpdatesFrozen = true;
    for (const entry of stale) used.removeTarget(entries.splice(entries.indexOf(entry), 1)[0].target);
    for (const correction of fresh) {
      const target = makeTarget(correction, authoredOf(mesh).geometry!, targetsOf(used));
      used.addTarget(target);
      entries.push({ correction, target, active: false });
    }
    // The glTF loader sets this to the file's count of targets, and the shader then ignores any more.
    if (maxInfluencers) used.numMaxInfluencers = maxInfluencers + entries.length;
    used.areUpdatesFrozen = false;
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
  wear(isWorn: (garment: AbstractMesh) => boolean): void {
    for (let i = 0; i < this.entries.length; i++) {
      const entry = this.entries[i];
      const { worn, slider } = entry.correction;
      const active = worn.every(isWorn);
      this.stale ||= active !== entry.active;
      entry.active = active;
      entry.target.influence = !active ? 0 : slider ? shareOf(slider) : 1;
    }
    if (this.stale && this.managers && !this.mesh.isDisposed()) this.share();
    this.stale = false;
  }

  /**
   * Morph targets add up, but a vertex under two garments needs only the longer of their moves. So each target holds what
   * its correction adds to those before it that are on.
   */
  private share(): void {
    undoCpuSkinning(this.mesh);
    const base = authoredOf(this.mesh).geometry!.getVerticesData("position")!;
    const sums = new Map<string, Float32Array>();
    let changed = false;
    for (const { correction: { offsets, slider, outward }, target, active } of this.entries) {
      const group = slider ? `${slider.target.uniqueId} ${slider.to}` : "";
      if (active && !sums.has(group)) sums.set(group, new Float32Array(offsets.length));
      const sum = active && !outward ? sums.get(group)! : new Float32Array(offsets.length);
      const positions = target.getPositions()!;
      for (let i = 0; i < offsets.length; i += 3) {
        const adds = squaredAt(offsets, i) > squaredAt(sum, i) && !this.pinned.has(i / 3);
        for (let k = i; k < i + 3; k++) {
          const position = fround(adds ? base[k] + offsets[k] - sum[k] : base[k]);
          changed ||= position !== positions[k];
          positions[k] = position;
          if (adds) sum[k] = offsets[k];
        }
      }
    }
    if (changed) this.managers!.used.synchronize();
  }

  /** Clones share a manager but not their clothes, so a shared one is swapped for another with the same targets. */
  private takeManager(): NonNullable<CorrectionTargets["managers"]> {
    const { mesh } = this;
    const original = authoredOf(mesh).morphTargetManager;
    const maxInfluencers = original?.numMaxInfluencers ?? 0;
    const isShared = mesh.getScene().meshes.some((other) =>
      other !== mesh && !other.isAnInstance && authoredOf(other).morphTargetManager === original);
    if (original && !isShared) return { used: original, original, maxInfluencers };
    const used = original ? managerLike(original, mesh, targetsOf(original)) : new MorphTargetManager(mesh.getScene());
    used.meshName = mesh.name;
    setAuthoredMorphs(mesh, used);
    return { used, original, maxInfluencers };
  }
}

/** A vertex that stayed while its twin moved would open the seam. */
function withTwins(vertices: ArrayLike<number>, mesh: Mesh): Set<number> {
  if (vertices.length === 0) return new Set();
  const { pointOfVertex } = weldPoints(Float32Array.from(authoredOf(mesh).geometry!.getVerticesData("position")!));
  const points = new Set(Array.from(vertices, (vertex) => pointOfVertex[vertex]));
  return new Set([...pointOfVertex.keys()].filter((vertex) => points.has(pointOfVertex[vertex])));
}

/** The normals stay as authored, so the fix adds no shading of its own. */
function makeTarget({ worn, slider, outward, offsets }: Correction, geometry: Geometry, others: MorphTarget[]): MorphTarget {
  const garments = worn.map((mesh) => mesh.name).join(" + ");
  const name = (outward ? "over " : "") + garments + (slider ? `, ${slider.target.name} at ${slider.to}` : "");
  const target = new MorphTarget(TARGET_PREFIX + name, 0, geometry.getScene());
  target.setPositions(Float32Array.from(geometry.getVerticesData("position")!));

  // One target without an attribute would turn its morphing off for all of them.
  const keep = (kind: string, width: number, has: (other: MorphTarget) => boolean, set: (data: Float32Array) => void): void => {
    const data = others.length > 0 && others.every(has) ? geometry.getVerticesData(kind) : null;
    const size = geometry.getVertexBuffer(kind)?.getSize() ?? 0;
    if (data) {
      set(new Float32Array((width * offsets.length) / 3).map((_, i) =>
        (i % width < size ? data[size * ((i / width) | 0) + (i % width)] : 1)));
    }
  };
  keep("normal", 3, (other) => other.hasNormals, (data) => target.setNormals(data));
  keep("tangent", 3, (other) => other.hasTangents, (data) => target.setTangents(data));
  keep("uv", 2, (other) => other.hasUVs, (data) => target.setUVs(data));
  keep("uv2", 2, (other) => other.hasUV2s, (data) => target.setUV2s(data));
  keep("color", 4, (other) => other.hasColors, (data) => target.setColors(data));
  return target;
}

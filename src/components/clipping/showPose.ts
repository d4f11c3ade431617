import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { Node } from "@babylonjs/core/node.js";
import type { Scene } from "@babylonjs/core/scene.js";
import { describe, DrapeError } from "../../kernel/core.js";
import { slotOf } from "./clippingFixBehavior.js";
import type { MorphRange } from "./meshFix.js";
import type { ClippingPose } from "./report.js";
import type { Changes, Placement, Rig } from "./rig.js";
import { followerOf } from "./morphRanges.js";

interface Stance {
  scene: Scene;
  meshes: AbstractMesh[];
  rig: Rig;
  changes: Changes;
  /** The morph targets that stand at an end. */
  ends: MorphRange[];
}

const stances = new WeakMap<ClippingPose, Stance>();
/** Ends the pose that each scene is being held in. */
const releases = new WeakMap<Scene, () => void>();

export const notePose = (pose: ClippingPose, stance: Stance): void => void stances.set(pose, stance);

/** A bone or a transform node. One that turns by Euler angles has no quaternion. */
type Placed = Node &
  Omit<Placement, "rotationQuaternion"> & { rotationQuaternion: Placement["rotationQuaternion"] | null };

/**
 * Stands the figure in a pose of a report, and holds it there over any clip that is playing. A scene holds one at a time.
 * @returns A function that puts everything back.
 * @example
 * const release = showClippingPose(report.regions[0].worstPose);
 */
export function showClippingPose(pose: ClippingPose): () => void {
  const stance = stances.get(pose);
  if (!stance) {
    throw new DrapeError(
      "INVALID_ARGUMENT",
      `showClippingPose: ${describe(pose)} is not a pose of a report. Give a region's worstPose.`,
    );
  }
  const { scene, meshes, rig, changes, ends } = stance;
  releases.get(scene)?.();
  const nodes = [...rig.placementsIn(changes)].map(([node, held]) => {
    const { position, rotationQuaternion, scaling } = node as Placed;
    const before = {
      position: position.clone(),
      rotationQuaternion: rotationQuaternion?.clone() ?? null,
      scaling: scaling.clone(),
    };
    return { node, held, before };
  });
  const morphs = ends.flatMap((end) =>
    meshes
      .flatMap((mesh) => followerOf(mesh, end) ?? [])
      .map((target) => ({ target, held: end.to, before: target.influence })),
  );

  const stand = (state: "held" | "before"): void => {
    for (const one of nodes) {
      const { position, rotationQuaternion, scaling } = one[state];
      // Copies, since a clip may write into what a node holds.
      Object.assign(one.node, {
        position: position.clone(),
        rotationQuaternion: rotationQuaternion?.clone() ?? null,
        scaling: scaling.clone(),
      });
    }
    for (const morph of morphs) morph.target.influence = morph[state];
    for (const skeleton of rig.skeletons) skeleton.prepare(true);
    for (const mesh of meshes) slotOf(mesh)?.drawn?.update();
  };
  stand("held");
  const observer = scene.onAfterAnimationsObservable.add(() => stand("held"));
  const release = (): void => {
    if (releases.get(scene) !== release) return;
    releases.delete(scene);
    observer.remove();
    if (!scene.isDisposed) stand("before");
  };
  releases.set(scene, release);
  return release;
}

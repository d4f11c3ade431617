// An asset container's meshes are in no scene until it is added, and a garment looks for its wearer in the scene.
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { Scene } from "@babylonjs/core/scene.js";
import { membersOn, STAGES } from "../components/mesh/stack.js";
import { rememberHolds } from "../components/saving/holds.js";

/** Runs `action` with the meshes and their skeletons in the scene's lists. No one is told, and no frame is drawn. */
export function asIfInScene(scene: Scene, meshes: AbstractMesh[], action: () => void): void {
  const visit = <T>(list: T[], visitors: T[], inner: () => void): void => {
    const absent = [...new Set(visitors)].filter((visitor) => !list.includes(visitor));
    for (const visitor of absent) list.push(visitor);
    try {
      inner();
    } finally {
      for (const visitor of absent) list.splice(list.lastIndexOf(visitor), 1);
    }
  };
  visit(scene.meshes, meshes, () =>
    visit(
      scene.skeletons,
      meshes.flatMap(({ skeleton }) => skeleton ?? []),
      action,
    ),
  );
}

/** Keeps the meshes' cloth from running, and their colliders from being felt, in frames in which they are not in the scene. */
export function restWhileOutOfScene(scene: Scene, meshes: AbstractMesh[], behaviors: object[]): void {
  const isIn = (mesh: AbstractMesh): boolean => scene.meshes.includes(mesh);
  const isDisposed = (mesh: AbstractMesh): boolean => mesh.isDisposed();
  let isRunning = true;
  let putHoldsBack: () => void;
  const observer = scene.onBeforeAnimationsObservable.add(() => {
    if (meshes.every(isDisposed)) return observer.remove();
    if (meshes.some(isIn) === isRunning) return;
    isRunning = !isRunning;
    const members = membersOn(meshes)
      .filter(({ order }) => order >= STAGES.last)
      .sort((a, b) => a.order - b.order);
    if (isRunning) {
      for (const member of members) member.resume();
      putHoldsBack();
    } else {
      putHoldsBack = rememberHolds(behaviors);
      for (const member of members.reverse()) member.pause();
    }
  });
}

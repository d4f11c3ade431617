// Babylon's exporter reads what a mesh draws. For a cloth that is one frame of it, with no skin and no morph targets.
import type { Animation } from "@babylonjs/core/Animations/animation.js";
import type { AnimationGroup } from "@babylonjs/core/Animations/animationGroup.js";
import type { IAnimationKey } from "@babylonjs/core/Animations/animationKey.js";
import { Quaternion } from "@babylonjs/core/Maths/math.vector.js";
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { SubMesh } from "@babylonjs/core/Meshes/subMesh.js";
import type { MorphTargetManager } from "@babylonjs/core/Morph/morphTargetManager.js";
import type { Scene } from "@babylonjs/core/scene.js";
import { slotOf } from "../components/clipping/clippingFixBehavior.js";
import { isDriven } from "../components/mesh/correctiveTargets.js";
import { undoCpuSkinning } from "../components/mesh/cpuSkinning.js";
import { isMeshWithVertices, ownerOf } from "../components/mesh/findMeshes.js";
import { authoredUnder, facesLayerFrom } from "../components/mesh/meshLayer.js";
import { targetsOf } from "../components/mesh/morphCopy.js";
import { springsIn } from "../components/springs/springBoneBehavior.js";
import { correctiveTracks, type Track } from "./correctiveTracks.js";
import { UnitQuaternion } from "./figures.js";
import { inFloats } from "./inFloats.js";

/** For a corrective, whose skeleton goes on setting it. */
const AT_REST = {
  get influence(): number {
    return 0;
  },
  set influence(_) {},
};

/** A mesh's sub-meshes under any Behavior. */
export function authoredPartsOf(mesh: AbstractMesh): SubMesh[] {
  return facesLayerFrom(mesh, -Infinity)?.subMeshes ?? ownerOf(mesh).subMeshes;
}

/** The exporter makes a primitive of each sub-mesh, with only that run of vertices. */
export function isSplit(mesh: AbstractMesh): boolean {
  const parts = authoredPartsOf(mesh);
  return parts.length > 1 || parts[0].verticesCount < authoredUnder(mesh, -Infinity).geometry!.getTotalVertices();
}

/** The morph targets to write, and which of them draw a clipping fix. */
export function exportedMorphsOf(mesh: AbstractMesh): { manager: MorphTargetManager | null; fixTargets: number[] } {
  const manager = authoredUnder(mesh, -Infinity).morphTargetManager;
  const ofFix = slotOf(mesh)?.drawn?.targets.entries.map(({ target }) => target) ?? [];
  const fixTargets = targetsOf(manager).flatMap((target, i) => (ofFix.includes(target) ? i : []));
  // The exporter does not cut morph targets to a sub-mesh's vertices, and the file would be invalid.
  const isLeftOut = fixTargets.length > 0 && fixTargets.length === manager!.numTargets && isSplit(mesh);
  return isLeftOut ? { manager: null, fixTargets: [] } : { manager, fixTargets };
}

/**
 * Makes a scene's meshes and clips answer the exporter as they were authored, until the function that it returns is
 * called. Nothing is sent to the GPU and no Behavior stops, so the scene must not run meanwhile. `onMaterial` is called
 * when a sub-mesh is asked for its material, which is the one thing that the exporter waits for.
 */
export function showAuthored(scene: Scene, onMaterial: () => void): () => void {
  const tracks = new Set(
    scene.animationGroups.flatMap(({ targetedAnimations }) => targetedAnimations.map(({ animation }) => animation)),
  );
  const undos = [
    ...springsIn(scene).map((springs) => springs.showAnimation()),
    ...scene.meshes.filter((mesh) => !mesh.isAnInstance && isMeshWithVertices(mesh)).flatMap(showMesh),
    ...[...tracks].filter((track) => track.getKeys()[0]?.value instanceof Quaternion).flatMap(showRotations),
    ...scene.animationGroups.flatMap((clip) => showCorrectives(clip, scene)),
  ];
  for (const part of new Set(scene.meshes.flatMap(({ subMeshes }) => subMeshes ?? [])))
    undos.push(...shadow(part, { getMaterial: () => (onMaterial(), part.getMaterial()) }));
  return () => undos.reverse().forEach((undo) => undo());
}

function showMesh(mesh: AbstractMesh): (() => void)[] {
  undoCpuSkinning(mesh);
  const geometry = inFloats(authoredUnder(mesh, -Infinity).geometry!);
  if (geometry === mesh.geometry && !slotOf(mesh)) return [];
  const { manager } = exportedMorphsOf(mesh);
  // The figure is written at rest.
  const stilled = targetsOf(manager)
    .filter(isDriven)
    .flatMap((target) => shadow(target, AT_REST));
  return stilled.concat(
    shadow(mesh, {
      geometry,
      morphTargetManager: manager,
      subMeshes: authoredPartsOf(mesh),
      isUnIndexed: !geometry.getIndices()?.length,
      getIndices: () => geometry.getIndices(),
      getTotalVertices: () => geometry.getTotalVertices(),
    }),
  );
}

/** The tracks are worked out only if they are asked for, since this view is put on again after each material. */
function showCorrectives(clip: AnimationGroup, scene: Scene): (() => void)[] {
  const own = clip.targetedAnimations;
  let all: Track[] | undefined;
  const withCorrectives = (): Track[] => {
    const authored = Object.create(clip, { targetedAnimations: { value: own } }) as AnimationGroup;
    const added = scene.meshes
      .filter(slotOf)
      .flatMap((mesh) => correctiveTracks(authored, mesh, targetsOf(exportedMorphsOf(mesh).manager)));
    return [...own.filter(({ target }) => !added.some((track) => track.target === target)), ...added];
  };
  return shadow(clip, {
    get targetedAnimations() {
      return (all ??= withCorrectives());
    },
  });
}

function showRotations(track: Animation): (() => void)[] {
  const keys = track.getKeys();
  let copies: IAnimationKey[] | undefined;
  return shadow(track, {
    getKeys: () => (copies ??= keys.map((key) => ({ ...key, value: new UnitQuaternion().copyFrom(key.value) }))),
  });
}

/** Gives one object other members for a time. Returns what undoes each. */
function shadow(object: object, members: object): (() => void)[] {
  return Object.entries(Object.getOwnPropertyDescriptors(members)).map(([key, member]) => {
    const own = Object.getOwnPropertyDescriptor(object, key);
    Object.defineProperty(object, key, member);
    return () => (own ? Reflect.defineProperty(object, key, own) : Reflect.deleteProperty(object, key));
  });
}

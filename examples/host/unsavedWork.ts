import type { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import type { Scene } from "@babylonjs/core/scene.js";
import { serializeDrape } from "babylon-drape";

/** The parts of a scene's state that only a .glb keeps. The others are its settings, and each kind of Behavior. */
const CONTENT = ["meshes", "places", "morphs", "clips"];

function stateOf(scene: Scene, isStill: boolean): Map<string, string> {
  const { settings, shapes, nodes, behaviors } = serializeDrape(scene);
  const meshes = scene.meshes.filter((mesh) => !mesh.doNotSerialize) as Mesh[];
  const tracks = scene.animationGroups.flatMap((clip) => clip.targetedAnimations);
  const animated = new Set(tracks.map(({ target }) => target));
  const placed = isStill ? [...meshes, ...scene.transformNodes].filter((node) => !animated.has(node)) : [];
  const joints = new Set(scene.skeletons.flatMap(({ bones }) => bones.map((bone) => bone.getTransformNode())));
  const state: Record<string, unknown> = {
    settings: [settings, shapes],
    meshes: meshes.map(({ uniqueId }) => uniqueId).sort(),
    places: placed
      .filter((node) => !joints.has(node))
      .map((node) =>
        [node.position, node.rotationQuaternion ?? node.rotation, node.scaling].map((part) => part.asArray()),
      ),
    morphs: scene.morphTargetManagers.reduce((sum, { numTargets }) => sum + numTargets, 0),
    clips: scene.animationGroups.map(({ uniqueId }) => uniqueId).sort(),
  };
  for (const { type, node, enabled, options, fix, holds } of behaviors) {
    ((state[type] ??= []) as unknown[]).push([nodes[node].name, enabled, options, fix?.saved, holds]);
  }
  return new Map(Object.entries(state).map(([part, value]) => [part, JSON.stringify(value)]));
}

/** Tells whether a scene differs from how it was opened or last saved. */
export class UnsavedWork {
  private readonly _saved: Map<string, string>;

  /** `isStill` says that only clips and the user move its nodes. */
  constructor(
    private readonly _scene: Scene,
    private readonly _isStill: boolean,
  ) {
    this._saved = stateOf(_scene, _isStill);
  }

  get exists(): boolean {
    return this._changes().length > 0;
  }

  /** Whether there is any that loading saved settings could replace. */
  get isInSettings(): boolean {
    return this._changes().some(([part]) => !CONTENT.includes(part));
  }

  markSaved(as: "json" | "glb"): void {
    this._accept((part) => as === "glb" || !CONTENT.includes(part));
  }

  /** A clipping fix that the gallery or a file has added is no work of the user's, nor are its morph targets. */
  acceptClippingFix(): void {
    this._accept((part) => part === "ClippingFix" || part === "morphs");
  }

  private _accept(isAccepted: (part: string) => boolean): void {
    for (const [part, value] of this._changes()) if (isAccepted(part)) this._saved.set(part, value);
  }

  private _changes(): [part: string, value: string][] {
    const now = stateOf(this._scene, this._isStill);
    return [...new Set([...now.keys(), ...this._saved.keys()])]
      .map((part): [string, string] => [part, now.get(part) ?? ""])
      .filter(([part, value]) => value !== (this._saved.get(part) ?? ""));
  }
}

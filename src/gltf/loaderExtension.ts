import type { AnimationGroup } from "@babylonjs/core/Animations/animationGroup.js";
import { Logger } from "@babylonjs/core/Misc/logger.js";
import type { GLTFLoader } from "@babylonjs/loaders/glTF/2.0/glTFLoader.js";
import type { IGLTFLoaderExtension } from "@babylonjs/loaders/glTF/2.0/glTFLoaderExtension.js";
import { targetsOf } from "../components/mesh/morphCopy.js";
import { asDrapeError, readContents, restoreAsync } from "../components/saving/restore.js";
import { settingsForOneModel } from "../components/saving/settings.js";
import type { DrapeError } from "../kernel/core.js";
import { adapt } from "./adapt.js";
import { asIfInScene, restWhileOutOfScene } from "./container.js";
import { EXTENSION_NAME, readExtension } from "./extension.js";
import { readJoints } from "./figures.js";
import { mirrorWorld } from "./handedness.js";
import { findLoaded, type LoadedPart } from "./loadedNodes.js";

const SUBJECT = `glTF extension ${EXTENSION_NAME}`;

/** Given as `pluginOptions: { gltf: { extensionOptions: { DRAPE_behaviors: … } } }`. */
export interface DrapeLoaderOptions {
  enabled?: boolean;
  /** Called, in place of logging, if the Behaviors cannot be restored. The model loads without them, unless this throws. */
  onError?: (error: DrapeError) => void;
}

/** Puts a file's Behaviors on its meshes before the load resolves. */
export class DrapeLoaderExtension implements IGLTFLoaderExtension {
  readonly name = EXTENSION_NAME;
  enabled = true;
  private loader: GLTFLoader | undefined;

  constructor(loader: GLTFLoader) {
    this.loader = loader;
  }

  async onReady(): Promise<void> {
    const loader = this.loader!;
    const options = (loader.parent.extensionOptions as Record<string, DrapeLoaderOptions | undefined>)[EXTENSION_NAME];
    const undos: (() => void)[] = [];
    try {
      await dressAsync(loader, undos);
    } catch (cause) {
      for (const undo of undos) undo();
      const error = asDrapeError(cause, SUBJECT);
      if (options?.onError) options.onError(error);
      else Logger.Error(`${error} The model is loaded without its Behaviors.`);
    }
  }

  dispose(): void {
    this.loader = undefined;
  }
}

async function dressAsync({ gltf, babylonScene: scene, _assetContainer }: GLTFLoader, undos: (() => void)[]): Promise<void> {
  const gltfNodes = gltf.nodes ?? [];
  const extension = readExtension(gltf.extensions?.[EXTENSION_NAME], gltfNodes.length, SUBJECT);
  const found = findLoaded(extension, gltfNodes, SUBJECT);
  const loaded = new Map(found.filter((one) => one !== undefined).map((one) => [one.node, one]));
  const contents = readContents(extension.saved, found.map((one) => one?.node), SUBJECT);
  if (contents.snapshots.length === 0) return;
  if (extension.rightHanded !== scene.useRightHandedSystem) mirrorWorld(contents);
  contents.snapshots = contents.snapshots.map((snapshot) => adapt(snapshot, loaded, SUBJECT));
  contents.settings = settingsForOneModel(scene, contents.settings);

  for (const { node, joints } of extension.skins) {
    const skeleton = gltfNodes[node]._primitiveBabylonMeshes?.[0]?.skeleton;
    if (skeleton) readJoints(skeleton, joints, SUBJECT);
  }
  const parts = new Map([...loaded.values()].flatMap((one) => one.parts).map((part) => [part.mesh, part]));
  const clips = (gltf.animations ?? []).flatMap((animation) => animation._babylonAnimationGroup ?? []);
  for (const part of parts.values()) {
    undos.push(removeFixTargets(part, clips));
    // glTF has no place for these, and an unseen collider or a garment that was taken off must stay so.
    if (!part.exported.visible) part.mesh.isVisible = false;
    if (!part.exported.enabled) part.mesh.setEnabled(false);
  }
  const meshes = gltfNodes.flatMap((node) => node._primitiveBabylonMeshes ?? []);
  const around = _assetContainer ? (attach: () => void) => asIfInScene(scene, meshes, attach) : undefined;
  const behaviors = await restoreAsync(scene, contents, SUBJECT, { areMeshesRewritten: true, around });
  if (_assetContainer) restWhileOutOfScene(scene, meshes, behaviors);
}

/** The restored fix makes targets of its own, which switch with the garments. Returns a function that undoes this. */
function removeFixTargets({ mesh, exported }: LoadedPart, clips: AnimationGroup[]): () => void {
  const manager = mesh.isAnInstance ? null : mesh.morphTargetManager;
  const targets = targetsOf(manager).filter((_, i) => exported.fixTargets.includes(i));
  const change = (action: "addTarget" | "removeTarget"): void => {
    if (!manager || targets.length === 0) return;
    const isCapped = manager.numMaxInfluencers > 0;
    manager.areUpdatesFrozen = true;
    for (const target of targets) manager[action](target);
    if (isCapped) manager.numMaxInfluencers = manager.numTargets;
    manager.areUpdatesFrozen = false;
  };
  for (const clip of clips) {
    for (const { target, animation } of [...clip.targetedAnimations]) {
      if (targets.includes(target)) clip.removeTargetedAnimation(animation);
    }
  }
  change("removeTarget");
  return () => change("addTarget");
}

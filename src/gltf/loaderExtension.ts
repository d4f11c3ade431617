import type { AnimationGroup } from "@babylonjs/core/Animations/animationGroup.js";
import { Logger } from "@babylonjs/core/Misc/logger.js";
import type { MorphTarget } from "@babylonjs/core/Morph/morphTarget.js";
import type { GLTFLoader } from "@babylonjs/loaders/glTF/2.0/glTFLoader.js";
import type { IGLTFLoaderExtension } from "@babylonjs/loaders/glTF/2.0/glTFLoaderExtension.js";
import { targetsOf } from "../components/mesh/morphCopy.js";
import { asDrapeError, readContents, restoreAsync } from "../components/saving/restore.js";
import { settingsForOneModel } from "../components/saving/settings.js";
import { DrapeError } from "../kernel/core.js";
import { adapt, lossOf } from "./adapt.js";
import { areAnchors } from "./anchors.js";
import { carriedBy, EXTENSION_NAME } from "./carried.js";
import { asIfInScene, restWhileOutOfScene } from "./container.js";
import { type DrapeExtension, readExtension } from "./extension.js";
import { readJoints } from "./figures.js";
import { mirrorWorld } from "./handedness.js";
import { findLoaded, type LoadedPart } from "./loadedNodes.js";
import { Relocator, unshareMeshes } from "./relocator.js";

const SUBJECT = `glTF extension ${EXTENSION_NAME}`;

/** Given as `pluginOptions: { gltf: { extensionOptions: { DRAPE_behaviors: … } } }`. */
export interface DrapeLoaderOptions {
  enabled?: boolean;
  /** Called, in place of logging, if some or all of the Behaviors cannot be restored. The model loads without those, unless this throws. */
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

  onLoading(): void {
    const { gltf } = this.loader!;
    const { anchors } = (carriedBy(gltf) ?? {}) as DrapeExtension;
    if (areAnchors(anchors)) unshareMeshes(gltf, anchors);
  }

  async onReady(): Promise<void> {
    const loader = this.loader!;
    const options = (loader.parent.extensionOptions as Record<string, DrapeLoaderOptions | undefined>)[EXTENSION_NAME];
    if (carriedBy(loader.gltf) === undefined) return;
    const [undos, losses]: [(() => void)[], string[]] = [[], []];
    try {
      await dressAsync(loader, undos, losses);
    } catch (cause) {
      for (const undo of undos.reverse()) undo();
      const error = asDrapeError(cause, SUBJECT);
      if (options?.onError) options.onError(error);
      else Logger.Error(`${error} The model is loaded without its Behaviors.`);
      return;
    }
    if (losses.length === 0) return;
    const advice = "The rest is restored. Export it again, or optimise it less.";
    const loss = new DrapeError("MESH_CHANGED", `${SUBJECT}: ${losses.join(" ")} ${advice}`);
    if (options?.onError) options.onError(loss);
    else Logger.Warn(String(loss));
  }

  dispose(): void {
    this.loader = undefined;
  }
}

async function dressAsync(loader: GLTFLoader, undos: (() => void)[], losses: string[]): Promise<void> {
  const { gltf, babylonScene: scene, _assetContainer, rootBabylonMesh } = loader;
  const gltfNodes = gltf.nodes ?? [];
  const extension = readExtension(carriedBy(gltf), gltfNodes.length, SUBJECT);
  const relocator = extension.anchors && new Relocator(extension, loader, losses, SUBJECT);
  const found = relocator?.findAll() ?? findLoaded(extension, gltfNodes, SUBJECT);
  const loaded = new Map(found.filter((one) => one !== undefined).map((one) => [one.node, one]));
  const contents = readContents(
    extension.saved,
    found.map((one) => one?.node),
    SUBJECT,
  );
  if (contents.snapshots.length === 0) return;
  if (extension.rightHanded !== scene.useRightHandedSystem) mirrorWorld(contents);
  losses.push(...contents.snapshots.flatMap((snapshot) => (relocator && lossOf(snapshot, loaded)) ?? []));
  const places = [...extension.saved.behaviors.keys()].filter((i) => found[extension.saved.behaviors[i].node]);
  contents.snapshots = contents.snapshots.map((snapshot, i) =>
    extension.onRoot!.includes(places[i])
      ? { ...snapshot, node: rootBabylonMesh ?? snapshot.node }
      : adapt(snapshot, loaded, SUBJECT),
  );
  contents.settings = settingsForOneModel(scene, contents.settings);

  for (const { node, joints } of extension.skins) {
    const skeleton = (relocator ? relocator.inFile(node) : gltfNodes[node])?._primitiveBabylonMeshes?.[0]?.skeleton;
    if (skeleton) readJoints(skeleton, joints, SUBJECT);
  }
  const parts = new Map([...loaded.values()].flatMap((one) => one.parts).map((part) => [part.mesh, part]));
  const clips = (gltf.animations ?? []).flatMap((animation) => animation._babylonAnimationGroup ?? []);
  // Meshes that were cut from one primitive share their targets.
  const morphed = new Map(
    [...parts.values()].map((part) => [part.mesh.isAnInstance ? part : part.mesh.morphTargetManager, part]),
  );
  for (const part of morphed.values()) undos.push(removeFixTargets(part, clips));
  for (const part of parts.values()) {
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
  const all = targetsOf(manager);
  const removed = clips.flatMap((clip) => {
    // A level track would hold a slider that the clip never touched.
    const keyed = exported.keyed?.flatMap(([name, own]) => (name === clip.name ? own : []));
    const isAdded = (target: MorphTarget): boolean =>
      targets.includes(target) || (keyed !== undefined && all.includes(target) && !keyed.includes(all.indexOf(target)));
    return clip.targetedAnimations
      .filter(({ target }) => isAdded(target))
      .map(({ target, animation }) => ({ clip, target, animation }));
  });
  for (const { clip, animation } of removed) clip.removeTargetedAnimation(animation);
  change("removeTarget");
  return () => {
    change("addTarget");
    for (const { clip, target, animation } of removed) clip.addTargetedAnimation(animation, target);
  };
}

import type { AssetContainer } from "@babylonjs/core/assetContainer.js";
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { Scene } from "@babylonjs/core/scene.js";
import { parseDrapeAsync } from "babylon-drape";
import { namesOf, pathOf } from "../host/droppedFiles.js";
import { shareClips } from "./shareClips.js";

/** The files of one drop, in a scene. */
export interface Model {
  /** Those that hold meshes or clips, without their side files. */
  files: File[];
  containers: AssetContainer[];
  meshes: AbstractMesh[];
  /** Why the Behaviors that a file carries could not be restored. */
  refusal?: Error;
}

const MODEL = /\.(glb|gltf|vrm|obj)$/i;

/** What a file picker offers: models, their side files, and saved settings. */
export const ACCEPTED = ".glb,.gltf,.vrm,.obj,.json,.bin,.png,.jpg,.jpeg,.webp,.avif,.ktx2";

/** Saved settings name their format first. In UTF-16, zeros stand between its letters. */
const isSettingsAsync = async (file: File): Promise<boolean> =>
  (await file.slice(0, 256).text()).replaceAll("\0", "").includes('"babylon-drape/scene"');

/** A lone file is tried whatever its name. Among others, what is neither kind is taken for a side file. */
export async function sortFilesAsync(all: readonly File[]): Promise<{ models: File[]; settings: File[] }> {
  const files = all.filter(({ name }) => !name.startsWith("._")); // macOS leaves these beside each file in an archive
  const named = files.filter(({ name }) => MODEL.test(name)),
    settings: File[] = [];
  // A folder often has one model in several formats.
  const stemOf = (file: File): string => pathOf(file).replace(MODEL, "");
  const rankOf = ({ name }: File): number => ["vrm", "glb", "gltf", "obj"].indexOf(name.match(MODEL)![1].toLowerCase());
  const models = named.filter(
    (file) => !named.some((one) => stemOf(one) === stemOf(file) && rankOf(one) < rankOf(file)),
  );
  for (const file of files) if (!named.includes(file) && (await isSettingsAsync(file))) settings.push(file);
  if (models.length + settings.length > 0) return { models, settings };
  if (files.length !== 1) throw new Error("There is no .glb, .gltf, .vrm or .obj file among them.");
  return /\.json$/i.test(files[0].name) ? { models, settings: files } : { models: files, settings };
}

/** Loads `files` into a scene as one figure, with any saved settings. If this throws, the scene is of no more use. */
export async function loadModelAsync(
  scene: Scene,
  files: File[],
  settings: readonly File[],
  beside: readonly File[],
): Promise<Model> {
  const model: Model = { files, containers: [], meshes: [] };
  const onError = (error: Error): void => void (model.refusal = error);
  for (const file of files) {
    // The loaders are large, and most samples need neither.
    const load = async (): Promise<AssetContainer> =>
      /\.obj$/i.test(file.name)
        ? (await import("./loadObj.js")).loadObj(await file.text(), file.name.slice(0, -4), scene)
        : (await import("./loadGltf.js")).loadGltf(file, beside, scene, onError);
    const blame = (fault: string): Error => new Error(files.length > 1 ? `${namesOf([file])}: ${fault}` : fault);
    const container = await load().catch((error) => Promise.reject(blame(error?.message ?? String(error))));
    const meshes = container.meshes.filter((mesh) => mesh.getTotalVertices() > 0);
    if (meshes.length + container.animationGroups.length === 0) throw blame("It has no meshes.");
    model.containers.push(container);
    model.meshes.push(...meshes);
  }
  if (model.meshes.length === 0) throw new Error("It has no meshes.");
  for (const container of model.containers) container.addAllToScene();
  shareClips(model.containers);
  for (const file of settings) await parseDrapeAsync(scene, await file.arrayBuffer());
  return model;
}

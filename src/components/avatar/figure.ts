// From what a user calls a figure to the avatars in it.
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import { describe, DrapeError, finishWork, type Work } from "../../kernel/core.js";
import { isNode } from "../mesh/findMeshes.js";
import { Avatar } from "./avatar.js";
import { isUsable, rigOf } from "./rigs.js";

/** A node, or a list of nodes from one file or several. */
export type Figure = TransformNode | readonly TransformNode[];

/** The meshes at and under the figure's nodes, and all that their bones move. Refuses a figure with no rig. */
export function meshesOfFigure(figure: Figure, subject: string): AbstractMesh[] {
  const nodes = [figure].flat();
  if (nodes.length === 0 || !nodes.every(isNode)) {
    throw new DrapeError(
      "INVALID_ARGUMENT",
      `${subject}: the figure is ${describe(figure)}. Give its root node, or a list of nodes.`,
    );
  }
  const stray = nodes.find((node) => node.isDisposed() || node.getScene() !== nodes[0].getScene());
  if (stray?.isDisposed())
    throw new DrapeError("DISPOSED", `${subject}: "${stray.name}" has been disposed. Leave it out.`);
  if (stray)
    throw new DrapeError(
      "INVALID_ARGUMENT",
      `${subject}: "${stray.name}" is in another scene. Give nodes of one scene.`,
    );
  const meshes = new Set<AbstractMesh>();
  const under = nodes.flatMap((node) => [node as AbstractMesh, ...node.getChildMeshes()]).filter(isUsable);
  const inScene = under.filter((mesh) => mesh.getScene().meshes.includes(mesh));
  if (inScene.length === 0 && under.length > 0) {
    throw new DrapeError(
      "INVALID_STATE",
      `${subject}: "${nodes[0].name}" is not in the scene. Call its container's addAllToScene() first.`,
    );
  }
  for (const mesh of inScene) {
    if (!meshes.has(mesh)) for (const member of rigOf(mesh)?.meshes ?? []) meshes.add(member);
  }
  if (meshes.size > 0) return [...meshes];
  throw new DrapeError(
    "INVALID_MESH",
    `${subject}: "${nodes[0].name}" has no skinned mesh, so there is no figure to read. Give a rigged model, or add a ClothBehavior with pins.`,
  );
}

export interface Found {
  avatars: Avatar[];
  skipped: Avatar["skipped"];
}

/** A mesh that cannot be read is skipped, and is no reason to refuse the rest. */
export const avatarsOf = (meshes: readonly AbstractMesh[], subject: string): Found =>
  finishWork(readAvatars(meshes, subject));

export function* readAvatars(meshes: readonly AbstractMesh[], subject: string): Work<Found> {
  const found: Found = { avatars: [], skipped: [] };
  const isKnown = (mesh: AbstractMesh): boolean =>
    found.skipped.some((entry) => entry.mesh === mesh) || found.avatars.some((avatar) => avatar.has(mesh));
  for (const mesh of meshes) {
    if (isKnown(mesh) || mesh.isDisposed()) continue;
    try {
      const avatar = (yield* Avatar.read([mesh], subject))!;
      found.avatars.push(avatar);
      found.skipped.push(
        ...avatar.skipped.filter((entry) => !found.skipped.some((other) => other.mesh === entry.mesh)),
      );
    } catch (error) {
      if (!(error instanceof DrapeError) || error.code === "WASM_UNAVAILABLE") throw error;
      found.skipped.push({ mesh, reason: error.message });
    }
  }
  return found;
}

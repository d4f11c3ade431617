// Dressing a whole figure, from any node of it.
import type { Bone } from "@babylonjs/core/Bones/bone.js";
import type { Skeleton } from "@babylonjs/core/Bones/skeleton.js";
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { Node } from "@babylonjs/core/node.js";
import type { Scene } from "@babylonjs/core/scene.js";
import { figureOf } from "../../components/avatar/figureOf.js";
import { drapeAvatarAsync } from "../../components/draping/drapeAvatarAsync.js";
import { isMeshWithVertices, isNode, meshesAt } from "../../components/mesh/findMeshes.js";
import type { AnyBehavior } from "../selection/behaviors.js";
import { clipsOf } from "./clippingJob.js";
import { attach, type Editor } from "./editor.js";

/** The skinned meshes that a selection is, holds or moves with. It may be a node, a bone, a skeleton or a Behavior. */
export function skinnedMeshesFor(entity: unknown, scene: Scene): AbstractMesh[] {
  const chosen = (entity as AnyBehavior | null)?.attachedNode ?? entity;
  const own = isNode(chosen) ? meshesAt(chosen).filter(({ skeleton }) => skeleton) : [];
  if (own.length > 0) return own;
  const line = new Set<unknown>();
  for (let node = chosen as Node | null; node && !line.has(node); node = node.parent) line.add(node);
  const isInLine = (bone: Bone): boolean => line.has(bone) || line.has(bone.getTransformNode());
  const holdsJoint = (bone: Bone): boolean => isNode(chosen) && bone.getTransformNode()?.parent === chosen;
  const skeletons = scene.skeletons.filter(
    (skeleton) => skeleton === chosen || skeleton.bones.some((bone) => isInLine(bone) || holdsJoint(bone)),
  );
  return scene.meshes.filter((mesh) => isMeshWithVertices(mesh) && skeletons.includes(mesh.skeleton!));
}

const jobs = new WeakMap<Skeleton, FigureJob>();

/** What the panels of all of a figure's nodes share. */
export class FigureJob {
  /** With those of the other files that it came in. */
  meshes: AbstractMesh[] = [];
  /** Of the latest dressing that has not been undone. */
  report: string | undefined;

  private constructor(private readonly editor: Editor) {}

  /** Undefined if the selection is no part of a rigged figure. */
  static of(editor: Editor, entity: unknown): FigureJob | undefined {
    const meshes = new Set<AbstractMesh>();
    for (const mesh of skinnedMeshesFor(entity, editor.scene)) {
      if (!meshes.has(mesh)) for (const member of figureOf(mesh).flatMap((rig) => rig.meshes)) meshes.add(member);
    }
    const [oldest] = [...meshes].flatMap(({ skeleton }) => skeleton ?? []).sort((a, b) => a.uniqueId - b.uniqueId);
    if (!oldest) return undefined;
    if (!jobs.has(oldest)) jobs.set(oldest, new FigureJob(editor));
    return Object.assign(jobs.get(oldest)!, { meshes: [...meshes] });
  }

  /** One step to undo, unless there was nothing to add. */
  drapeAsync(): Promise<void> {
    const { editor, report: before } = this;
    return editor.attemptAsync(this, "Draping", async (running) => {
      const meshes = this.meshes.filter((mesh) => !mesh.isDisposed());
      const animationGroups = [...new Set(meshes.flatMap(clipsOf))];
      const { behaviors, report, dispose } = await drapeAvatarAsync(meshes, { animationGroups, ...running });
      const text = (this.report = `${report}`);
      const placed = behaviors.flatMap((behavior) =>
        behavior.attachedNode ? { behavior, node: behavior.attachedNode } : [],
      );
      if (placed.length === 0) return;
      editor.history.record({
        label: "drape avatar",
        undo: () => {
          dispose();
          this.report = before;
        },
        redo: () => {
          for (const { behavior, node } of placed) attach(behavior, node);
          this.report = text;
        },
      });
    });
  }
}

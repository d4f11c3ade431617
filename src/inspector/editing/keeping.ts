// Saving, loading, exporting and baking, as actions of an editor.
import type { AnimationGroup } from "@babylonjs/core/Animations/animationGroup.js";
import { bakeToMesh, bakeToMorphTarget, recordClothAsync, type RecordClothOptions } from "../../components/baking/index.js";
import type { ClothBehavior } from "../../components/cloth/clothBehavior.js";
import { drapeBehaviorsOf } from "../../components/registry.js";
import { rememberHolds } from "../../components/saving/holds.js";
import { parseDrapeAsync, serializeDrape } from "../../components/saving/index.js";
import { setSettings, settingsOf } from "../../components/saving/settings.js";
import type { AnyBehavior } from "./behaviors.js";
import { attach, detach, type Editor } from "./editor.js";

/** Hands a file to the user. */
export type Deliver = (content: Blob, name: string) => void;

const counted = (count: number, thing: string): string => `${count} ${thing}${count === 1 ? "" : "s"}`;

export function save(editor: Editor, deliver: Deliver): void {
  editor.attempt(editor, () => {
    const saved = serializeDrape(editor.scene);
    deliver(new Blob([JSON.stringify(saved)], { type: "application/json" }), "scene.drape.json");
    return `Saved ${counted(saved.behaviors.length, "Behavior")}.`;
  });
}

/** One step to undo, which brings back the very Behaviors that were replaced. */
export function loadAsync(editor: Editor, file: Blob): Promise<void> {
  const { scene } = editor;
  const { all } = drapeBehaviorsOf(scene);
  const remember = (): (() => void) => {
    const [nodes, settings] = [new Map(all.map((behavior) => [behavior, behavior.attachedNode!])), settingsOf(scene)];
    const putHoldsBack = rememberHolds(all);
    return () => {
      for (const behavior of [...all].reverse()) if (!nodes.has(behavior)) detach(behavior);
      setSettings(scene, settings);
      for (const [behavior, node] of nodes) if (!behavior.attachedNode && !node.isDisposed()) attach(behavior, node);
      putHoldsBack();
    };
  };
  return editor.attemptAsync(
    editor,
    "Loading",
    async () => {
      const bytes = await file.arrayBuffer();
      const undo = remember();
      const loaded = await parseDrapeAsync(scene, bytes);
      editor.history.record({ label: "load settings", undo, redo: remember() });
      return `Loaded ${counted(loaded.length, "Behavior")}.`;
    },
    false,
  );
}

export function exportAsync(editor: Editor, deliver: Deliver): Promise<void> {
  return editor.attemptAsync(
    editor,
    "Exporting",
    async () => {
      const { exportDrapeGlbAsync } = await import("../../gltf/index.js");
      const glb = await exportDrapeGlbAsync(editor.scene);
      deliver(glb, "scene.glb");
      return `Exported ${(glb.size / 1e6).toFixed(1)} MB.`;
    },
    false,
  );
}

/** `owner`'s panel says how it went. A `thickness` of 0 leaves the mesh a sheet. */
export function bakeMesh(editor: Editor, behavior: AnyBehavior, thickness: number, owner: object): void {
  const { scene } = editor;
  editor.attempt(owner, () => {
    const mesh = bakeToMesh(behavior, { solidify: thickness || false });
    editor.history.record({ label: "bake to a mesh", undo: () => void scene.removeMesh(mesh), redo: () => scene.addMesh(mesh) });
    return `Added the mesh "${mesh.name}" in the same place.`;
  });
}

export function bakeMorph(editor: Editor, cloth: ClothBehavior, owner: object): void {
  editor.attempt(owner, () => `Added the morph target "${bakeToMorphTarget(cloth)[0].name}". It shows while the cloth is off.`);
}

/** Plays the recording in place of the cloth and its clip. Undo goes back to those; the recording stays in the scene. */
export function recordAsync(editor: Editor, cloth: ClothBehavior, options: RecordClothOptions, owner: object): Promise<void> {
  return editor.attemptAsync(owner, "Recording", async (running) => {
    const recording = await recordClothAsync(cloth, { ...options, ...running });
    const moved = new Set(recording.targetedAnimations.map(({ target }) => target));
    const rivals = editor.scene.animationGroups.filter(
      (clip) => clip !== recording && clip.isStarted && clip.targetedAnimations.some(({ target }) => moved.has(target)),
    );
    const play = (starting: AnimationGroup[], stopping: AnimationGroup[], isSimulated: boolean): void => {
      for (const clip of stopping) clip.stop();
      for (const target of moved) if ("influence" in target && target.name.startsWith(recording.name)) target.influence = 0;
      for (const clip of starting) clip.start(true);
      cloth.enabled = isSimulated;
    };
    const step = {
      label: "play the recording",
      undo: () => play(rivals, [recording], true),
      redo: () => play([recording], rivals, false),
    };
    step.redo();
    editor.history.record(step);
    return `Playing the new clip "${recording.name}", with the cloth off.`;
  });
}

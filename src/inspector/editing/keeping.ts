// Saving, loading, exporting and baking, as actions of an editor.
import { prepareBonesAsync } from "../../components/baking/bakeToBones.js";
import { clothsMoving, keepTargets, meshesMovedBy } from "../../components/baking/clothShapes.js";
import { withdrawFlipbook } from "../../components/baking/flipbook.js";
import {
  bakeToMesh,
  bakeToMorphTarget,
  recordClothAsync,
  type RecordClothOptions,
} from "../../components/baking/index.js";
import { retire } from "../../components/baking/recordCloth.js";
import type { ClothBehavior } from "../../components/cloth/clothBehavior.js";
import { meshesAt } from "../../components/mesh/findMeshes.js";
import { drapeBehaviorsOf } from "../../components/behavior/drapeBehavior.js";
import { pendingUnder, STAGES } from "../../components/mesh/stack.js";
import { rememberHolds } from "../../components/saving/holds.js";
import { parseDrapeAsync, serializeDrape } from "../../components/saving/index.js";
import { setSettings, settingsOf } from "../../components/saving/settings.js";
import type { AnyBehavior } from "../selection/behaviors.js";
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
      return `Exported ${(glb.size / 1e6).toFixed(1)} MB. It loads dressed in a page that imports "babylon-drape/gltf/loader".`;
    },
    false,
  );
}

/** Until a fit ends, its mesh has the shape from before it. */
async function whenFittedAsync(behavior: AnyBehavior): Promise<void> {
  const meshes = meshesAt(behavior.attachedNode!);
  for (let pending; (pending = pendingUnder(meshes, STAGES.last));) await pending;
  if (behavior.error) throw behavior.error;
}

/** `owner`'s panel says how it went. A `thickness` of 0 leaves the mesh a sheet. */
export function bakeMeshAsync(editor: Editor, behavior: AnyBehavior, thickness: number, owner: object): Promise<void> {
  const { scene, history } = editor;
  const bake = async (): Promise<string> => {
    await whenFittedAsync(behavior);
    const mesh = bakeToMesh(behavior, { solidify: thickness || false });
    const undo = (): void => void scene.removeMesh(mesh);
    history.record({ label: "bake to a mesh", undo, redo: () => scene.addMesh(mesh) });
    return `Added the mesh "${mesh.name}" in the same place.`;
  };
  return editor.attemptAsync(owner, "Baking", bake, false);
}

export function bakeMorphAsync(editor: Editor, cloth: ClothBehavior, owner: object): Promise<void> {
  const bake = async (): Promise<string> => {
    await whenFittedAsync(cloth);
    const targets = bakeToMorphTarget(cloth),
      meshes = meshesMovedBy(cloth);
    const keep = (areKept: boolean) => () => meshes.forEach((mesh, i) => keepTargets(mesh, [targets[i]], areKept));
    editor.history.record({ label: "bake to a morph target", undo: keep(false), redo: keep(true) });
    return `Added the morph target "${targets[0].name}". To see it, switch the cloth off and raise its influence.`;
  };
  return editor.attemptAsync(owner, "Baking", bake, false);
}

/** The cloth's own panel goes with the cloth, so the editor's says how it went. */
export function bakeBonesAsync(editor: Editor, cloth: ClothBehavior): Promise<void> {
  return editor.attemptAsync(editor, "Baking", async (running) => {
    await whenFittedAsync(cloth);
    const apply = await prepareBonesAsync(cloth, running);
    let baked = apply();
    editor.history.record({ label: "bake to bones", undo: () => baked.dispose(), redo: () => void (baked = apply()) });
    const bones = counted(baked.springs.inspect().joints.length, "bone");
    return `Added ${bones}, with springs on "${baked.springs.attachedNode!.name}". Export a .glb to keep them.`;
  });
}

/** Plays the recording in place of the cloth and its clip. Undo goes back to those, and takes the recording away. */
export function recordAsync(
  editor: Editor,
  cloth: ClothBehavior,
  options: RecordClothOptions,
  owner: object,
): Promise<void> {
  return editor.attemptAsync(owner, "Recording", async (running) => {
    await whenFittedAsync(cloth);
    const meshes = meshesMovedBy(cloth);
    const cloths = clothsMoving(meshes);
    const recording = await recordClothAsync(cloth, { ...options, ...running });
    const moved = new Set(recording.targetedAnimations.map(({ target }) => target));
    const rivals = editor.scene.animationGroups.filter(
      (clip) => clip !== recording && clip.isStarted && clip.targetedAnimations.some(({ target }) => moved.has(target)),
    );
    const play = (): void => {
      for (const clip of rivals) clip.stop();
      // A glTF file's first clip is the one that plays on loading, and with any other the garment would be stiff.
      const clips = editor.scene.animationGroups;
      clips.unshift(...clips.splice(clips.indexOf(recording), 1));
      recording.start(true);
    };
    let putBack: () => void;
    editor.history.record({
      label: "record",
      undo() {
        putBack = withdrawFlipbook(recording, meshes);
        for (const clip of rivals) clip.start(true);
        for (const one of cloths) one.enabled = true;
      },
      redo() {
        cloths.forEach(retire);
        putBack();
        play();
      },
    });
    play();
    return `Playing the new clip "${recording.name}", with the cloth off.`;
  });
}

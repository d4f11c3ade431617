import { ClothBehavior, sceneWindOf, setSceneWind } from "babylon-drape";
import { bakeMesh, loadAsync, recordAsync, save } from "../../src/inspector/editing/keeping.js";
import { greatest, shifts } from "../support/geometry.js";
import { drawn, meshOf, render } from "../support/scene.js";
import { curtain } from "../support/shapes.js";
import { openCurtain } from "./support.js";

test("a load is one step, whose undo brings back the Behaviors and settings that it replaced", async () => {
  const source = openCurtain({ fabric: "silk" });
  setSceneWind(source.scene, [1, 0, 0]);
  let file;
  save(source.editor, (content) => (file = content));

  const { scene, editor, mesh, cloth } = openCurtain({ fabric: "denim" });
  const other = meshOf("Other", curtain(3, 1), scene).addBehavior(new ClothBehavior());
  const state = () => [mesh.behaviors.map(({ fabric }) => fabric), sceneWindOf(scene)[0], other.behaviors.length];
  await loadAsync(editor, file);
  expect([editor.noticeOf(editor).text, state()]).toEqual(["Loaded 1 Behavior.", [["silk"], 1, 1]]);
  editor.undo();
  expect([mesh.behaviors[0] === cloth, state()]).toEqual([true, [["denim"], 0, 1]]);
  editor.redo();
  expect(state()).toEqual([["silk"], 1, 1]);
});

test("a file that is no save is refused in words, and is no step", async () => {
  const { editor, cloth } = openCurtain();
  await loadAsync(editor, new Blob(["<html>"]));
  expect([editor.noticeOf(editor).intent, editor.history.nextUndo, cloth.enabled]).toEqual(["error", undefined, true]);
});

test("a baked mesh leaves the scene on undo", () => {
  const { scene, editor, cloth } = openCurtain();
  bakeMesh(editor, cloth, 0.002, cloth);
  expect(scene.getMeshByName("Curtain baked").getTotalVertices()).toBeGreaterThanOrEqual(2 * 21 * 21);
  editor.undo();
  expect(scene.meshes.map(({ name }) => name)).toEqual(["Curtain"]);
});

test("a recording plays in the cloth's place, and undo gives back the cloth with its own rest shape", async () => {
  const { scene, editor, cloth, mesh, points } = openCurtain({ pins: "top", gravity: [0, 0, 9.81] });
  const swing = () => greatest(shifts(points.flat(), drawn(mesh)));
  await recordAsync(editor, cloth, { duration: 0.5, frameRate: 6 }, cloth);
  render(scene, 25);
  expect([cloth.enabled, swing() > 0.3]).toEqual([false, true]);
  editor.undo();
  cloth.gravity = [0, 0, 0];
  render(scene, 5);
  expect([cloth.enabled, swing() < 1e-4]).toEqual([true, true]);
});

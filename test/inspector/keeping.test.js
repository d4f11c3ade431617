import { ClothBehavior, sceneWindOf, setSceneWind } from "babylon-drape";
import { bakeMeshAsync, bakeMorphAsync, loadAsync, recordAsync, save } from "../../src/inspector/editing/keeping.js";
import { addSlider } from "../components/clipping/support.js";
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

test("a baked mesh leaves the scene on undo", async () => {
  const { scene, editor, cloth } = openCurtain();
  await bakeMeshAsync(editor, cloth, 0.002, cloth);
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

test.each([0, 1])(
  "undo takes a baked morph target off a mesh with %d of its own, and redo restores it",
  async (own) => {
    const { scene, editor, cloth, mesh } = openCurtain({ pins: "top", gravity: [0, 0, 9.81], enabled: false });
    if (own) addSlider(mesh, "wide", ([x, y, z]) => [2 * x, y, z]);
    const manager = mesh.morphTargetManager;
    cloth.enabled = true;
    render(scene, 20);
    const swung = drawn(mesh);
    await bakeMorphAsync(editor, cloth, cloth);
    editor.undo();
    expect(editor.noticeOf(cloth)).toBeUndefined();
    cloth.enabled = false;
    expect([mesh.morphTargetManager === manager, manager?.numTargets ?? 0, scene.morphTargetManagers.length]).toEqual([
      true,
      own,
      own,
    ]);
    editor.redo();
    mesh.morphTargetManager.getTarget(own).influence = 1;
    expect(greatest(shifts(swung, drawn(mesh)))).toBeLessThan(1e-5);
  },
);

test("undo takes a recording and its targets away, an earlier one stays whole, and redo plays it as before", async () => {
  const { scene, editor, cloth, mesh } = openCurtain({ pins: "top", gravity: [0, 0, 9.81] });
  const record = (name) => recordAsync(editor, cloth, { name, duration: 0.5, frameRate: 6 }, cloth);
  const clips = () => scene.animationGroups.map(({ name, targetedAnimations }) => [name, targetedAnimations.length]);
  const played = () => (render(scene, 20), drawn(mesh));
  await record("first");
  cloth.enabled = true;
  await record("second");
  const [both, shape] = [clips(), played()];
  editor.undo();
  expect(clips()).toEqual([["first", 4]]); // three spans, so four shapes
  editor.redo();
  expect([clips(), played(), cloth.enabled]).toEqual([both, shape, false]);
  cloth.enabled = true;
  expect(scene.animationGroups.filter(({ isPlaying }) => isPlaying)).toEqual([]);
  editor.undo();
  editor.undo();
  cloth.enabled = false;
  expect([clips(), mesh.morphTargetManager, scene.morphTargetManagers]).toEqual([[], null, []]);
});

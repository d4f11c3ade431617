import { PointerEventTypes, PointerInfoPre } from "@babylonjs/core/Events/pointerEvents.js";
import { Matrix, Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { ClothBehavior } from "babylon-drape";
import { channelsOf } from "../../src/inspector/brush/channels.js";
import { KINDS } from "../../src/inspector/selection/behaviors.js";
import { Session } from "../../src/inspector/editing/session.js";
import { pointsOf } from "../support/geometry.js";
import { makeScene, meshOf, render } from "../support/scene.js";
import { curtain } from "../support/shapes.js";

export const kindCalled = (title) => KINDS.find((kind) => kind.title === title);

/** A session on a scene, with the editor and the viewport beside it. */
export function open(scene = makeScene()) {
  const session = new Session(scene);
  return { scene, session, editor: session.editor, viewport: session.viewport };
}

/** A weightless curtain 1 m square with vertices 50 mm apart, hanging from y = 0 and facing the camera. */
export function openCurtain(options = {}, data = curtain(21, 1)) {
  const opened = open();
  const mesh = meshOf("Curtain", data, opened.scene);
  const cloth = new ClothBehavior({ gravity: [0, 0, 0], ...options });
  mesh.addBehavior(cloth);
  opened.scene.activeCamera.position.set(0, -0.5, -2);
  render(opened.scene, 1);
  return { ...opened, mesh, cloth, points: pointsOf(data.positions) };
}

export function takeBrush({ viewport }, behavior, label, settings = {}) {
  viewport.paint(
    behavior,
    channelsOf(behavior).find((channel) => channel.label === label),
  );
  Object.assign(viewport.brush.settings, settings);
  return viewport.brush;
}

/** Sends the scene a pointer event over a point of the world. True if the camera would not get it. */
export function point(scene, type, place, keys = {}) {
  const engine = scene.getEngine();
  const viewport = scene.activeCamera.viewport.toGlobal(engine.getRenderWidth(), engine.getRenderHeight());
  const { x, y } = Vector3.Project(Vector3.FromArray(place), Matrix.Identity(), scene.getTransformMatrix(), viewport);
  const info = new PointerInfoPre(PointerEventTypes[`POINTER${type}`], { button: 0, ...keys }, x, y);
  scene.onPrePointerObservable.notifyObservers(info, info.type);
  return info.skipOnPointerObservable;
}

/** Presses on the first point of the world, moves through the others, and lets go. */
export function stroke(scene, [first, ...others], keys) {
  point(scene, "DOWN", first, keys);
  for (const place of others) point(scene, "MOVE", place, keys);
  point(scene, "UP", others.at(-1) ?? first, keys);
}

export const indicesWhere = (list, test) => Array.from(list.keys()).filter((i) => test(list[i], i));

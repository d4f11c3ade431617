// What the panels do to a scene, without the panels.
import { ArcRotateCamera } from "@babylonjs/core/Cameras/arcRotateCamera.js";
import { Ray } from "@babylonjs/core/Culling/ray.js";
import { Quaternion, Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import { CLIPPING_PARAMETERS, configureDrape, fixClippingAsync } from "babylon-drape";
import { SCENE_PARAMETERS } from "../../src/components/scene/sceneParameters.js";
import { behaviorsFor, distinctNames, garmentsIn, KINDS, nodeFor } from "../../src/inspector/selection/behaviors.js";
import { formatNumber, parseNumber, shareOf, valueAt } from "../../src/inspector/editing/numbers.js";
import { controlOf, groupsOf, sliderOf } from "../../src/inspector/editing/parameterLayout.js";
import { pickDrawn } from "../../src/inspector/selection/picking.js";
import { placed, placementOf } from "../../src/inspector/editing/shapes.js";
import { unitsDoubtOf } from "../../src/inspector/editing/unitsDoubt.js";
import {
  addClip,
  addSkeleton,
  ARM,
  bendOf,
  limbAndSleeve,
  skin,
  tube,
  waistOf,
} from "../components/clipping/support.js";
import { apart, centreOf, greatest, pointOf, shifts } from "../support/geometry.js";
import { drawn, makeScene, meshOf, render } from "../support/scene.js";
import { ball, curtain } from "../support/shapes.js";
import { kindCalled, open, openCurtain } from "./support.js";

describe("undo", () => {
  test("takes edits back in order, and a new edit ends redo", () => {
    const { editor, cloth, session } = openCurtain();
    editor.setOption(cloth, "fabric", "silk");
    editor.setOption(cloth, "damping", 7);
    session.pressKey({ key: "z", ctrlKey: true });
    expect([cloth.fabric, cloth.damping]).toEqual(["silk", 2.5]);
    session.pressKey({ key: "z", metaKey: true });
    expect(cloth.fabric).toBe("cotton");
    session.pressKey({ key: "Z", ctrlKey: true, shiftKey: true });
    expect([cloth.fabric, editor.history.nextRedo]).toEqual(["silk", "change damping"]);
    editor.setOption(cloth, "blend", 0.5);
    expect(editor.history.nextRedo).toBeUndefined();
  });

  test("a drag is one step, and the next drag another", () => {
    const { editor, cloth } = openCurtain();
    for (const value of [3, 4, 5]) editor.setOption(cloth, "damping", value, true);
    editor.history.endGesture();
    for (const value of [6, 7]) editor.setOption(cloth, "damping", value, true);
    editor.undo();
    expect(cloth.damping).toBe(5);
    editor.undo();
    expect([cloth.damping, editor.history.nextUndo]).toEqual([2.5, undefined]);
  });

  test("an edit and its undo leave the moving cloth where it is", () => {
    const { scene, editor, cloth, mesh, points } = openCurtain({ pins: "top", gravity: [0, 0, 9.81] });
    render(scene, 40);
    const before = drawn(mesh);
    expect(greatest(shifts(before, points.flat()))).toBeGreaterThan(0.5);
    editor.setOption(cloth, "fabric", "denim");
    editor.setOption(cloth, "maxDistance", 5);
    editor.undo();
    render(scene, 1);
    expect(greatest(shifts(before, drawn(mesh)))).toBeLessThan(0.1); // a frame's swing
  });

  test("a refused edit changes nothing, is no step, and is put in words", () => {
    const { editor, cloth } = openCurtain();
    expect(editor.set(cloth, { damping: 9, substeps: -1 })).toBe(false);
    expect([cloth.damping, editor.history.nextUndo]).toEqual([2.5, undefined]);
    expect(editor.noticeOf(cloth).text).toMatch(/"Curtain": substeps is -1\. Give a whole number/);
    editor.setOption(cloth, "damping", 9);
    expect(editor.noticeOf(cloth)).toBeUndefined();
  });

  test("a removed Behavior comes back with its settings, unless its mesh is gone", () => {
    const { editor, cloth, mesh } = openCurtain({ fabric: "silk" });
    editor.remove(cloth);
    expect(mesh.behaviors).toEqual([]);
    editor.undo();
    expect(mesh.behaviors.map(({ fabric }) => fabric)).toEqual(["silk"]);
    editor.redo();
    mesh.dispose();
    editor.undo();
    expect(editor.noticeOf(editor).text).toContain('"Curtain" has been disposed');
  });
});

describe("adding", () => {
  test.each(KINDS.map((kind) => [kind.title, kind]))("%s can be added and taken back", (_, kind) => {
    const { scene, editor } = open();
    const mesh = meshOf("Ball", ball(0.2, undefined, 6), scene);
    const behavior = editor.add(mesh, kind);
    expect(behaviorsFor(mesh)).toEqual([behavior]);
    editor.undo();
    expect(mesh.behaviors).toEqual([]);
  });

  test("a fit waits for its target, and choosing one starts it", async () => {
    const { scene, editor } = open();
    const [outer, inner] = [0.3, 0.2].map((radius) => meshOf("Ball", ball(radius), scene));
    const wrap = editor.add(outer, kindCalled("Shrinkwrap"));
    editor.setOption(wrap, "target", inner);
    await wrap.whenReadyAsync();
    expect(greatest(drawn(outer))).toBeCloseTo(0.2, 2);
    editor.undo();
    expect([wrap.enabled, wrap.target]).toEqual([false, undefined]);
    expect(distinctNames(garmentsIn(scene))).toEqual(["Ball", "Ball (2)"]);
  });

  test("a primitive shows its parent's Behaviors, and a figure's root does not show its garments'", () => {
    const { scene, editor } = open();
    const root = new TransformNode("Figure", scene),
      coat = Object.assign(new TransformNode("Coat", scene), { parent: root });
    const parts = [0, 1].map((i) =>
      Object.assign(meshOf(`Coat_primitive${i}`, curtain(3, 1 + i), scene), { parent: coat }),
    );
    const hat = Object.assign(meshOf("Hat", curtain(3, 1), scene), { parent: root });
    const cloth = editor.add(coat, kindCalled("Cloth"));
    expect([coat, parts[1], cloth, hat, root].map((entity) => behaviorsFor(entity).length)).toEqual([1, 1, 1, 0, 0]);
    expect(garmentsIn(scene).map(({ name }) => name)).toEqual(["Coat", "Hat"]);
    const namesake = Object.assign(new TransformNode("Hat", scene), { parent: root });
    expect([nodeFor(parts[1]) === coat, nodeFor(namesake) === hat, nodeFor(root) === root]).toEqual([true, true, true]);
  });
});

describe("rows", () => {
  const tables = [
    ...KINDS.map(({ title, Class }) => [title, new Class().parameters]),
    ["search", CLIPPING_PARAMETERS],
    ["scene", SCENE_PARAMETERS],
  ];

  test.each(tables)(
    "every parameter of %s has a control, and its slider gives only values that it takes",
    (_, table) => {
      const node = new TransformNode("node", makeScene());
      const ownRows = ["colliders", "proxy", "animationGroups", "excluded", "roots"],
        codeOnly = ["onProgress", "signal", "exclude", "chains", "shapes"];
      expect(
        groupsOf(Object.keys(table))
          .flatMap(({ names }) => names)
          .sort(),
      ).toEqual(Object.keys(table).sort());
      for (const [name, parameter] of Object.entries(table).filter(
        ([key]) => ![...ownRows, ...codeOnly].includes(key),
      )) {
        const control = controlOf(parameter, node);
        expect([name, control]).toEqual([name, expect.any(String)]);
        if (control === "switch") expect([name, typeof parameter.default]).toEqual([name, "boolean"]);
        const slider = control === "number" && sliderOf(name, parameter);
        for (const share of slider ? [0, 1] : [])
          expect([name, parameter.accepts(valueAt(slider, share))]).toEqual([name, true]);
      }
    },
  );

  test("numbers survive being shown and typed", () => {
    for (const value of [0, -9.81, 1.01e-5, 14000, Infinity]) expect(parseNumber(formatNumber(value))).toBe(value);
    expect(formatNumber(Math.fround(0.1))).toBe("0.1");
    expect(["", " 0,5 ", "auto", "1+1"].map(parseNumber)).toEqual([undefined, 0.5, "auto", "1+1"]);
    expect([valueAt([1, 100, "log"], 0.5), shareOf([1, 100, "log"], 10), shareOf([1, 100, "log"], 0)]).toEqual([
      10, 0.5, 0,
    ]);
  });
});

describe("gizmos", () => {
  test("a capsule is moved, turned and sized about its middle", () => {
    const capsule = { kind: "capsule", a: [1, 0, 0], b: [3, 0, 0], radius: 0.2, radiusB: 0.1 };
    const { position, rotation } = placementOf(capsule);
    const turned = Quaternion.RotationAxis(Vector3.Forward(), Math.PI / 2).multiply(rotation);
    const { a, b, radius, radiusB } = placed(capsule, position.add(new Vector3(0, 0, 5)), turned, new Vector3(1, 2, 3));
    expect(apart(a, [2, -2, 5]) + apart(b, [2, 2, 5])).toBeLessThan(1e-6);
    expect([radius, radiusB]).toEqual([0.2 * 3, 0.1 * 3]);
  });

  test("a drag of a listed sphere pushes the cloth, and is one step to undo", () => {
    const sphere = { kind: "sphere", center: [0, -0.5, -0.3], radius: 0.2 };
    const { scene, cloth, mesh, viewport, editor } = openCurtain({ pins: "top", colliders: [sphere] });
    viewport.grip(cloth, sphere, "move");
    const { gizmo } = viewport.gizmo;
    gizmo.onDragStartObservable.notifyObservers({});
    render(scene, 20, () => {
      gizmo.attachedNode.position.z += 0.015;
      gizmo.onDragObservable.notifyObservers({});
    });
    gizmo.onDragEndObservable.notifyObservers({});
    expect(sphere.center[2]).toBeCloseTo(0, 6);
    expect(pointOf(drawn(mesh), 220)[2]).toBeGreaterThan(0.15);
    editor.undo();
    render(scene, 1);
    expect([sphere.center, gizmo.attachedNode.position.z, editor.history.nextUndo]).toEqual([
      [0, -0.5, -0.3],
      -0.3,
      undefined,
    ]);
    cloth.colliders = "auto";
    expect(viewport.gizmo).toBeUndefined();
  });
});

describe("clipping", () => {
  test("the layers are guessed, fixed, and the fix undone and redone", async () => {
    const { scene, body, sleeve } = limbAndSleeve(makeScene({ rightHanded: true }));
    meshOf("Far ball", ball(0.3, [5, 0, 0], 6), scene);
    const { editor, session } = open(scene);
    const job = session.clippingJobOf(editor.add(sleeve, kindCalled("Clipping fix")));
    expect(job.layers.map(({ name }) => name)).toEqual(["Body", "Sleeve"]);
    await job.findAsync();
    expect(job.regions[0].depth).toBeCloseTo(0.005, 3);
    await job.fixAsync();
    expect([job.regions, job.isFixed]).toEqual([[], true]);
    expect(waistOf(body)).toBeLessThan(0.095);
    expect(session.clippingJobOf(body.behaviors[0])).toBe(job);
    editor.undo();
    expect([body.behaviors, job.regions.length]).toEqual([[], 1]);
    expect(waistOf(body)).toBeCloseTo(ARM, 5);
    editor.redo();
    expect(waistOf(body)).toBeLessThan(0.095);
    job.isApplied = false;
    expect(waistOf(body)).toBeCloseTo(ARM, 5);
  });

  test("a fix made in code shows, and cancelling its rerun is no error", async () => {
    const { scene, body, sleeve } = limbAndSleeve(makeScene({ rightHanded: true }));
    const report = await fixClippingAsync([body, sleeve], { clearance: 0.004 });
    const { editor, session } = open(scene);
    const job = session.clippingJobOf(body.behaviors[0]);
    expect(job.options.clearance).toBe(0.004);
    const running = job.fixAsync();
    editor.taskOf(job).cancel();
    await running;
    expect(job.report).toBe(report);
    expect([editor.noticeOf(job), editor.taskOf(job), editor.history.nextUndo]).toEqual([
      undefined,
      undefined,
      undefined,
    ]);
  });

  test("a region is framed in its worst pose, which is let go afterwards", async () => {
    const scene = makeScene({ rightHanded: true });
    const camera = (scene.activeCamera = new ArcRotateCamera("orbit", 1, 1, 9, new Vector3(3, 3, 3), scene));
    const skeleton = addSkeleton(scene);
    const [body, sleeve] = [
      meshOf("Body", tube(0.1, 0.4, -0.4, 41, 25), scene),
      meshOf("Sleeve", tube(0.11, 0.2, -0.2, 21, 25), scene),
    ];
    skin(body, skeleton, 0.05);
    skin(sleeve, skeleton, 0.2);
    const clip = addClip(skeleton, 1);
    meshOf("Prop", ball(0.15, [0.1, 0, 0], 6), scene);
    const { editor, session } = open(scene);
    const job = session.clippingJobOf(editor.add(body, kindCalled("Clipping fix")));
    expect([job.options.animationGroups[0] === clip, job.layers.map(({ name }) => name)]).toEqual([
      true,
      ["Body", "Sleeve"],
    ]);
    await job.findAsync();
    const [rest, [region]] = [drawn(body), job.regions];
    const viewOf = () => [camera.alpha, camera.beta, camera.radius, ...camera.target.asArray()];
    const view = viewOf();
    job.look(region);
    render(scene, 2);
    const posed = drawn(body);
    expect(greatest(shifts(rest, posed))).toBeGreaterThan(0.2);
    const places = Array.from(region.vertices, (vertex) => pointOf(posed, vertex));
    expect(apart(camera.target.asArray(), centreOf(places.flat()))).toBeLessThan(0.06);
    for (const place of places)
      expect(scene.frustumPlanes.every((plane) => plane.dotCoordinate(Vector3.FromArray(place)) > 0)).toBe(true);
    expect(camera.radius).toBeLessThan(1.5);
    session.pressKey({ key: "Escape" });
    expect(greatest(shifts(rest, drawn(body)))).toBeLessThan(1e-6);
    expect(viewOf()).toEqual(view);
  });
});

test("a cloth in centimetres is doubted until the scene's units say so", () => {
  const { scene, mesh } = openCurtain({}, curtain(3, 100));
  expect(unitsDoubtOf(mesh)).toMatch(/over 45 m.*units per metre/);
  configureDrape(scene, { unitsPerMetre: 100 });
  expect(unitsDoubtOf(mesh)).toBeUndefined();
});

test("a tap picks a skinned mesh where it is drawn", () => {
  const scene = makeScene();
  const [limb, wall, skeleton] = [
    meshOf("Limb", tube(0.05, 0.4, -0.4, 21, 9), scene),
    meshOf("Wall", curtain(2, 2), scene),
    addSkeleton(scene),
  ];
  wall.position.set(0, 1, 1);
  skin(limb, skeleton, 0.05);
  skeleton.bones[1].setRotationQuaternion(bendOf(Math.PI / 2));
  render(scene, 1);
  const pickedAt = (x, y) => pickDrawn(scene, new Ray(new Vector3(x, y, -2), Vector3.Forward()))?.name;
  expect([pickedAt(0.3, 0.01), pickedAt(0.01, -0.3), pickedAt(5, 0)]).toEqual(["Limb", "Wall", undefined]);
});

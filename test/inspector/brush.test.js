// The brush, driven by pointer events under NullEngine.
import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import { ClippingFixBehavior, ClothBehavior, configureDrape, ShrinkwrapBehavior } from "babylon-drape";
import { wasmBytesInUse } from "babylon-drape/kernel";
import { createFigure } from "../../examples/figure/figure.js";
import { weightsFromColors, weightsFromPicture } from "../../src/inspector/brush/weightSources.js";
import { addSkeleton, bendOf, skin, tube } from "../components/clipping/support.js";
import { expectDrapeError } from "../support/errors.js";
import { apart, distanceToSegment, greatest, mapPoints, pointOf, pointsOf, shifts } from "../support/geometry.js";
import { drawn, meshOf, render } from "../support/scene.js";
import { curtain, grid } from "../support/shapes.js";
import { indicesWhere, open, openCurtain, point, stroke, takeBrush } from "./support.js";

const MIDDLE = [0.01, -0.49, 0];
const within = (points, centre, radius) => indicesWhere(points, (p) => apart(p, centre) < radius);
const valueAt = (values, points, place) => values[within(points, place, 1e-4)[0]];

describe("painting pins", () => {
  test("a click pins the vertices within the radius, and they then hold the cloth up", () => {
    const stage = openCurtain();
    const { scene, cloth, mesh, points } = stage;
    takeBrush(stage, cloth, "Pins", { radius: 0.125 });
    stroke(scene, [MIDDLE]);
    expect(cloth.pins).toEqual(within(points, MIDDLE, 0.125));
    cloth.gravity = [0, 0, 9.81];
    render(scene, 30);
    expect(indicesWhere(shifts(Float32Array.from(points.flat()), drawn(mesh)), (shift) => shift < 1e-6)).toEqual(
      cloth.pins,
    );
  });

  test("a drag of one event leaves no gap", () => {
    const stage = openCurtain();
    const [from, to] = [
      [-0.41, -0.51, 0],
      [0.39, -0.31, 0],
    ];
    takeBrush(stage, stage.cloth, "Pins", { radius: 0.08 });
    stroke(stage.scene, [from, to]);
    const near = (radius) => indicesWhere(stage.points, (p) => distanceToSegment(p, from, to) < radius);
    // Dabs are 4 pixels, here 26 mm, apart, which scallops the edge by 1 mm.
    expect(stage.cloth.pins).toEqual(expect.arrayContaining(near(0.078)));
    expect(near(0.0801)).toEqual(expect.arrayContaining(stage.cloth.pins));
  });

  test("Ctrl erases from a side's pins, and undo brings the word back", () => {
    const stage = openCurtain({ pins: "top" });
    takeBrush(stage, stage.cloth, "Pins", { radius: 0.2 });
    stroke(stage.scene, [[0.01, -0.01, 0]], { ctrlKey: true });
    expect(stage.cloth.pins).toEqual(
      indicesWhere(stage.points, (p) => p[1] === 0 && apart(p, [0.01, -0.01, 0]) >= 0.2),
    );
    stage.editor.undo();
    expect(stage.cloth.pins).toBe("top");
    expect(indicesWhere(stage.viewport.brush.values, Boolean)).toEqual(indicesWhere(stage.points, ([, y]) => y === 0));
  });

  test("a first stroke on a garment keeps its automatic limits everywhere else, and is one step to undo", () => {
    const stage = open();
    const { dress } = createFigure(stage.scene);
    const cloth = new ClothBehavior();
    dress.addBehavior(cloth);
    stage.scene.activeCamera.position.set(0, 0.65, -2);
    render(stage.scene, 1);
    const before = cloth.limits();
    takeBrush(stage, cloth, "Pins", { radius: 0.06 });
    stroke(stage.scene, [[0, 0.65, 0]]);
    const after = cloth.limits();
    const changed = indicesWhere(after.maxDistance, (distance, i) => distance !== before.maxDistance[i]);
    expect(changed.length).toBeGreaterThan(3);
    for (const vertex of changed) {
      expect(after.maxDistance[vertex]).toBe(0);
      expect(Math.abs(drawn(dress)[3 * vertex + 1] - 0.65)).toBeLessThan(0.07);
    }
    expect(after.backstop).toEqual(before.backstop);
    stroke(stage.scene, [[0, 0.65, 0]], { ctrlKey: true });
    expect(cloth.limits().maxDistance).toEqual(before.maxDistance);
    stage.editor.undo();
    stage.editor.undo();
    expect([cloth.pins, cloth.maxDistance, cloth.backstop]).toEqual(["auto", "auto", "auto"]);
  });

  test("the radius is in metres in a scene in centimetres", () => {
    const stage = open();
    configureDrape(stage.scene, { unitsPerMetre: 100 });
    const cloth = new ClothBehavior({ gravity: [0, 0, 0] });
    meshOf("Curtain", curtain(21, 100), stage.scene).addBehavior(cloth);
    stage.scene.activeCamera.position.set(0, -50, -200);
    render(stage.scene, 1);
    takeBrush(stage, cloth, "Pins", { radius: 0.125 });
    stroke(stage.scene, [[1, -49, 0]]);
    expect(cloth.pins).toEqual(within(pointsOf(curtain(21, 1).positions), MIDDLE, 0.125));
  });

  test("primitives are painted as one surface, twins along their seam together", () => {
    const stage = open();
    const parent = new TransformNode("Sheet", stage.scene);
    const halves = [-0.5, 0].map((left) => grid(11, 21, (u, v) => [left + u / 2, -v, 0]));
    halves.forEach((half, i) => (meshOf(`Sheet_primitive${i}`, half, stage.scene).parent = parent));
    const cloth = new ClothBehavior({ gravity: [0, 0, 0] });
    parent.addBehavior(cloth);
    render(stage.scene, 1);
    takeBrush(stage, cloth, "Pins", { radius: 0.125 });
    stroke(stage.scene, [MIDDLE]);
    expect(cloth.pins).toEqual(
      within(
        halves.flatMap(({ positions }) => pointsOf(positions)),
        MIDDLE,
        0.125,
      ),
    );
  });
});

describe("painting distances", () => {
  const painting = (settings, options = { maxDistance: 0.4 }) => {
    const stage = openCurtain(options);
    const brush = takeBrush(stage, stage.cloth, "Max distance", settings);
    return { ...stage, brush, at: (x, y) => valueAt(stage.cloth.limits().maxDistance, stage.points, [x, y, 0]) };
  };

  test("the middle goes the strength's share of the way, the rim less, and scrubbing adds nothing", () => {
    const { scene, at } = painting({ radius: 0.2, strength: 0.5, value: 0.2 });
    stroke(scene, [
      [0, -0.5, 0],
      [0.001, -0.5, 0],
      [0, -0.5, 0],
      [0.001, -0.5, 0],
    ]);
    expect(at(0, -0.5)).toBeCloseTo(0.3, 6);
    expect(at(0, -0.65)).toBeCloseTo(0.35, 3); // half way through the soft rim
    expect(at(0, -0.75)).toBeCloseTo(0.4, 6);
  });

  test("painting on unlimited cloth reaches 0 exactly, leaves the rest unlimited, and the eraser undoes it", () => {
    const { scene, cloth, at } = painting({ radius: 0.2, value: 0 }, {});
    stroke(scene, [[0, -0.5, 0]]);
    expect([at(0.05, -0.5), at(0.25, -0.5)]).toEqual([0, Infinity]);
    expect(Array.from(cloth.maxDistance).some(Number.isNaN)).toBe(false);
    stroke(scene, [[0, -0.5, 0]], { ctrlKey: true });
    expect(at(0.05, -0.5)).toBe(Infinity);
  });

  test("a tighter limit draws the cloth in, and does not fling it", () => {
    const stage = openCurtain({ maxDistance: 0.2, gravity: [0, 0, 9.81] });
    render(stage.scene, 60);
    takeBrush(stage, stage.cloth, "Max distance", { radius: 0.2, value: 0 });
    stroke(stage.scene, [[0, -0.5, 0.2]]);
    const before = drawn(stage.mesh);
    expect(pointOf(before, 220)[2]).toBeCloseTo(0, 5);
    render(stage.scene, 3);
    // Falling from rest for 48 ms is 11 mm; the threads, which were drawn in by 200 mm, spring back a little more.
    expect(greatest(shifts(before, drawn(stage.mesh)))).toBeLessThan(0.04);
    expect(stage.cloth.damping).toBe(2.5);
  });

  test("painting over explicit pins frees them", () => {
    const { scene, at } = painting({ radius: 0.2, value: 0.1 }, { pins: "top" });
    stroke(scene, [[0, -0.01, 0]]);
    expect([at(0, 0), at(0.5, 0)]).toEqual([Math.fround(0.1), 0]);
  });

  test("a gradient is linear between its ends, and level beyond", () => {
    const { scene, cloth, points } = painting({ tool: "gradient", lowValue: 0, value: 0.3 });
    stroke(scene, [
      [0.1, -0.2, 0],
      [0.4, -0.3, 0],
      [0.1, -0.8, 0],
    ]);
    points.forEach(([, y], i) =>
      expect(cloth.maxDistance[i]).toBeCloseTo(Math.min(0.3, Math.max(0, (-0.2 - y) / 2)), 4),
    );
  });

  test("smoothing softens a step under the brush alone, and makes no new extreme", () => {
    const step = pointsOf(curtain(21, 1).positions).map(([x]) => (x < 0.01 ? 0.1 : 0.3));
    const { scene, cloth, at } = painting({ radius: 0.15 }, { maxDistance: step });
    stroke(
      scene,
      [
        [0.02, -0.5, 0],
        [0.02, -0.52, 0],
      ],
      { shiftKey: true },
    );
    expect(at(0.05, -0.5) - at(0, -0.5)).toBeLessThan(0.1);
    expect(at(0.05, -0.1) - at(0, -0.1)).toBeCloseTo(0.2, 6);
    for (const value of cloth.maxDistance) expect(Math.abs(value - 0.2)).toBeLessThan(0.100001);
  });

  test("fill, clear and the backstop", () => {
    const stage = openCurtain();
    const brush = takeBrush(stage, stage.cloth, "Backstop", { value: 0.03125 });
    brush.fill();
    expect(new Set(stage.cloth.backstop)).toEqual(new Set([0.03125]));
    brush.clear();
    expect(new Set(stage.cloth.backstop)).toEqual(new Set([Infinity]));
    expect(stage.cloth.maxDistance).toBe("auto");
  });

  test("weights map onto the low value and the value", () => {
    const { brush, points, at } = painting({ lowValue: 0.1, value: 0.3 });
    brush.assign(points.map(([, y]) => -y));
    expect([at(0, 0), at(0, -0.5), at(0, -1)].map((value) => Number(value.toFixed(6)))).toEqual([0.1, 0.2, 0.3]);
  });
});

describe("mirroring", () => {
  test.each([
    ["about the middle of a flag whose origin is at its pole", 0.5],
    ["about the origin of a centred sheet", 0],
  ])("a stroke paints both sides, %s", (_, middle) => {
    const data = curtain(21, 1);
    const stage = openCurtain({}, { ...data, positions: mapPoints(data.positions, ([x, y, z]) => [x + middle, y, z]) });
    takeBrush(stage, stage.cloth, "Pins", { radius: 0.08, mirror: "x" });
    stroke(stage.scene, [[middle + 0.31, -0.49, 0]]);
    const isUnder = (p) => [0.31, -0.31].some((x) => apart(p, [middle + x, -0.49, 0]) < 0.08);
    expect(stage.cloth.pins).toEqual(indicesWhere(stage.points, isUnder));
  });

  test("one half is copied onto the other of a mesh that is turned in the world", () => {
    const ramp = pointsOf(curtain(21, 1).positions).map(([x, y]) => 2 + x + y);
    const stage = openCurtain({ maxDistance: ramp });
    stage.mesh.rotation.set(0.3, 1, 0.5);
    render(stage.scene, 1);
    takeBrush(stage, stage.cloth, "Max distance").mirror(1);
    stage.points.forEach(([x, y], i) => expect(stage.cloth.maxDistance[i]).toBeCloseTo(2 + Math.abs(x) + y, 5));
  });
});

describe("other Behaviors", () => {
  test("exclusions are painted where a skinned mesh is drawn, not where it rests", () => {
    const stage = open();
    const data = tube(0.05, 0.4, -0.4, 41, 13);
    const [limb, skeleton, fix] = [
      meshOf("Limb", data, stage.scene),
      addSkeleton(stage.scene),
      new ClippingFixBehavior(),
    ];
    skin(limb, skeleton, 0.05);
    limb.addBehavior(fix);
    skeleton.bones[1].setRotationQuaternion(bendOf(Math.PI / 2)); // the lower half now lies along +x
    stage.scene.activeCamera.position.set(0.3, 0, -2);
    render(stage.scene, 1);
    takeBrush(stage, fix, "Exclusions", { radius: 0.065 });
    expect(point(stage.scene, "DOWN", [0, -0.3, 0])).toBe(false);
    stroke(stage.scene, [[0.3, 0, 0]]);
    expect(fix.excluded).toEqual(within(pointsOf(data.positions), [0, -0.3, -0.05], 0.065));
  });

  test('"connected" spares a second sheet just behind', () => {
    const front = curtain(21, 1),
      count = 21 * 21;
    const positions = Float32Array.of(...front.positions, ...mapPoints(front.positions, ([x, y]) => [x, y, 0.02]));
    const stage = openCurtain({}, { positions, indices: [...front.indices, ...front.indices.map((i) => i + count)] });
    const brush = takeBrush(stage, stage.cloth, "Pins", { radius: 0.125, connected: true });
    stroke(stage.scene, [MIDDLE]);
    expect(greatest(stage.cloth.pins)).toBeLessThan(count);
    brush.settings.connected = false;
    stroke(stage.scene, [MIDDLE]);
    expect(stage.cloth.pins).toEqual(within(stage.points, MIDDLE, 0.125));
  });

  test("shrinkwrap weights of 0 leave vertices where they were", async () => {
    const stage = open();
    const data = curtain(21, 1);
    const [sheet, wall] = ["Sheet", "Wall"].map((name) => meshOf(name, data, stage.scene));
    wall.position.z = 0.1;
    const wrap = new ShrinkwrapBehavior({ target: wall, snap: "onSurface" });
    sheet.addBehavior(wrap);
    await wrap.whenReadyAsync();
    render(stage.scene, 1);
    takeBrush(stage, wrap, "Weights", { radius: 0.2, value: 0 });
    stroke(stage.scene, [[0, -0.5, 0.1]]);
    await wrap.whenReadyAsync();
    const depthAt = (place) => pointOf(drawn(sheet), within(pointsOf(data.positions), place, 1e-4)[0])[2];
    expect(depthAt([0, -0.5, 0])).toBeCloseTo(0, 5);
    expect(depthAt([0.4, -0.5, 0])).toBeCloseTo(0.1, 5);
  });
});

describe("the pointer", () => {
  test("the camera keeps drags that start off the mesh, or with another button", () => {
    const stage = openCurtain();
    takeBrush(stage, stage.cloth, "Pins");
    expect([point(stage.scene, "DOWN", [0.8, -0.5, 0]), point(stage.scene, "MOVE", MIDDLE)]).toEqual([false, false]);
    expect(point(stage.scene, "DOWN", MIDDLE, { button: 2 })).toBe(false);
    expect([point(stage.scene, "DOWN", MIDDLE), point(stage.scene, "MOVE", [0.8, -0.5, 0])]).toEqual([true, true]);
    expect(stage.cloth.pins).toBe("auto"); // until it is let go
  });

  test("Escape drops a stroke, and then the brush, which leaves nothing behind", () => {
    const stage = openCurtain();
    render(stage.scene, 1); // the cloth takes the last of its memory in its first step
    const [bytes, scenes] = [wasmBytesInUse(), stage.scene.getEngine()._virtualScenes.length];
    const brush = takeBrush(stage, stage.cloth, "Pins");
    point(stage.scene, "DOWN", MIDDLE);
    render(stage.scene, 1);
    stage.session.pressKey({ key: "Escape" });
    point(stage.scene, "UP", MIDDLE);
    expect([stage.cloth.pins, greatest(brush.values)]).toEqual(["auto", 0]);
    stage.session.pressKey({ key: "Escape" });
    expect(point(stage.scene, "DOWN", MIDDLE)).toBe(false);
    expect([wasmBytesInUse(), stage.scene.getEngine()._virtualScenes.length]).toEqual([bytes, scenes]);
  });

  test("switching the cloth off, or disposing its mesh, under the brush stops no frame", () => {
    const stage = openCurtain();
    const brush = takeBrush(stage, stage.cloth, "Max distance");
    stage.cloth.enabled = false;
    expect(brush.values).toHaveLength(21 * 21); // a panel may ask once more
    render(stage.scene, 1);
    expect(point(stage.scene, "DOWN", MIDDLE)).toBe(false);
    expect(stage.viewport.brush).toBeUndefined();
    stage.cloth.enabled = true;
    takeBrush(stage, stage.cloth, "Max distance");
    stage.mesh.dispose();
    render(stage.scene, 1);
    expect(stage.viewport.brush).toBeUndefined();
  });
});

describe("weights from elsewhere", () => {
  const triangle = (scene) =>
    meshOf('A "plain" mesh', { positions: Vector3.Up().asArray().concat(0, 0, 0, 1, 0, 0), indices: [0, 1, 2] }, scene);

  test("vertex colours of three or four channels", () => {
    const { scene } = open();
    const meshes = [triangle(scene), triangle(scene)];
    meshes[0].setVerticesData("color", [0, 0.25, 0, 0, 0.5, 0, 0, 1, 0], false, 3);
    meshes[1].setVerticesData("color", [0, 1, 0, 0.5, 0, 2, 0, 0.25, 0, 0, 0, 0], false, 4);
    expect([...weightsFromColors(meshes, "green")]).toEqual([0.25, 0.5, 1, 1, 1, 0]);
    expect([...weightsFromColors(meshes, "alpha")]).toEqual([1, 1, 1, 0.5, 0.25, 0]);
  });

  test("a picture is blended between texels, does not bleed round its edges, and repeats", () => {
    const mesh = triangle(open().scene);
    const picture = { width: 2, height: 2, data: [0, 255, 51, 102].flatMap((red) => [red, 0, 0, 255]) };
    const read = (...uvs) =>
      [...weightsFromPicture([mesh.setVerticesData("uv", uvs)], picture, "red")].map((one) => Number(one.toFixed(6)));
    expect(read(0, 0, 1, 0, 0.5, 0.25)).toEqual([0, 1, 0.5]);
    expect(read(0.25, 0.75, 1.75, -0.25, 0.5, 0.5)).toEqual([0.2, 0.4, 0.4]);
  });

  test("a mesh that lacks them is named", () => {
    const mesh = triangle(open().scene);
    expectDrapeError(() => weightsFromColors([mesh], "red"), "INVALID_MESH", mesh.name, "vertex colours");
    expectDrapeError(
      () => weightsFromPicture([mesh], { width: 1, height: 1, data: [0, 0, 0, 0] }, "red"),
      "INVALID_MESH",
      "UVs",
    );
  });
});

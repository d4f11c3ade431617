// Other people's files under every Behavior. A short run takes the small files; a long one, every mesh of every file.
import { LoadAssetContainerAsync } from "@babylonjs/core/Loading/sceneLoader.js";
import "@babylonjs/core/Meshes/instancedMesh.js";
import "@babylonjs/loaders/OBJ/index.js";
import { Logger, NodeIO } from "@gltf-transform/core";
import { ALL_EXTENSIONS } from "@gltf-transform/extensions";
import {
  ClothBehavior, ColliderBehavior, configureDrape, fixClippingAsync, ReprojectBehavior, ShrinkwrapBehavior, SurfaceDeformBehavior,
} from "babylon-drape";
import { wasmBytesInUse } from "babylon-drape/kernel";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { expectDrapeError } from "../support/errors.js";
import { apart, distanceToTriangle, greatest, mapPoints, pointsOf, shifts, smallest, trianglesOf } from "../support/geometry.js";
import { isLong } from "../support/long.js";
import { drawn, makeScene, meshOf, render } from "../support/scene.js";
import { ball, square } from "../support/shapes.js";
import { hasShared, sharedPath, testWithShared } from "../support/shared.js";
import { loadGlb } from "./gltf.js";
import { add } from "./jobs.js";
import { logged } from "../support/log.js";
import { expectFiniteBuffers, meshState } from "./state.js";

const pathOf = (file) => sharedPath(`models/${file}`);
const OBJ = { pluginExtension: ".obj", pluginOptions: { obj: { skipMaterials: true } } };
const MODES = "gltf/MeshPrimitiveModes.gltf";
/** Solids of many loose parts make no sense as cloth. They stay finite, but their parts drift and edges between them grow. */
const NOT_CLOTH = /Spellbook|Wand|Staff|Crossbow|Knife|Throwable|Rogue_(Arm|Leg)|Hair/;
const FILES = (hasShared ? readdirSync(pathOf(""), { recursive: true }) : ["each model.glb"])
  .filter((file) => /\.(glb|gltf|obj)$/.test(file) && file !== MODES)
  .filter((file) => isLong || !hasShared || statSync(pathOf(file)).size < 60_000);

async function load(file, gltf) {
  const scene = makeScene();
  const io = new NodeIO().setLogger(new Logger(Logger.Verbosity.ERROR)).registerExtensions(ALL_EXTENSIONS);
  const container = file.endsWith(".obj")
    ? await LoadAssetContainerAsync(`data:${readFileSync(pathOf(file))}`, scene, OBJ)
    : await loadGlb(scene, file.endsWith(".glb") ? new Uint8Array(readFileSync(pathOf(file))) : await packed(io, file), gltf);
  container.addAllToScene();
  return { scene, container, meshes: container.meshes.filter((mesh) => mesh.getTotalVertices() > 0) };
}

/** A .gltf and its buffers as one .glb. */
async function packed(io, file) {
  const document = await io.read(pathOf(file));
  const [first, ...others] = document.getRoot().listBuffers();
  for (const accessor of document.getRoot().listAccessors()) accessor.setBuffer(first);
  for (const buffer of others) buffer.dispose();
  return io.writeBinary(document);
}

/** A ball round the drawn mesh. */
function measure(mesh) {
  const points = pointsOf(drawn(mesh));
  const [low, high] = [smallest, greatest].map((pick) => [0, 1, 2].map((k) => pick(points.map((point) => point[k]))));
  return { centre: low.map((value, k) => (value + high[k]) / 2), radius: apart(low, high) / 2, top: high[1] };
}

const facesOf = (mesh) => {
  const positions = drawn(mesh);
  return trianglesOf({ positions, indices: mesh.getIndices()?.length ? mesh.getIndices() : [...Array(positions.length / 3).keys()] });
};
const perimeterOf = (faces) => faces.reduce((sum, [a, b, c]) => sum + apart(a, b) + apart(b, c) + apart(c, a), 0);

/** Each puts Behaviors on the mesh or on `prop(shape)`, and checks what they do. `units` are scene units to the metre. */
const USES = {
  async cloth({ scene, mesh, units }) {
    const [before, length] = [drawn(mesh), perimeterOf(facesOf(mesh))];
    await add(mesh, new ClothBehavior({ wind: [2, 0, 1], ...(!mesh.skeleton && { pins: "top" }) }));
    render(scene, 20);
    // Nothing outruns free fall by much.
    expect(greatest(shifts(before, drawn(mesh))) / units).toBeLessThan(9.81 * 0.32 ** 2);
    if (!NOT_CLOTH.test(mesh.name)) expect(perimeterOf(facesOf(mesh)) / length).toBeCloseTo(1, 0.7);
  },
  async collider({ scene, mesh, prop, units, centre, radius, top }) {
    const sheet = prop(square(9, 2.4 * radius));
    sheet.position.set(centre[0], top + 0.02 * units, centre[2]);
    await add(mesh, new ColliderBehavior());
    await add(sheet, new ClothBehavior({ colliders: [mesh], airDrag: 0, damping: 0 }));
    render(scene, 21);
    // In 0.32 s it would fall 0.5 m. Even a thin or small mesh holds some part of it back.
    const fall = (top + 0.02 * units - greatest(pointsOf(drawn(sheet)).map(([, y]) => y))) / units;
    expect(fall).toBeLessThan(0.45);
  },
  async "shrinkwrap target"({ mesh, prop, centre, radius }) {
    const [wrapper, faces] = [prop(ball(radius, centre, 2)), facesOf(mesh)];
    await add(wrapper, new ShrinkwrapBehavior({ target: mesh, pose: "current" }));
    const gaps = pointsOf(drawn(wrapper)).map((point) => smallest(faces.map((corners) => distanceToTriangle(point, corners))));
    expect(greatest(gaps) / radius).toBeLessThan(2e-4);
  },
  async shrinkwrap({ mesh, prop, centre, radius }) {
    await add(mesh, new ShrinkwrapBehavior({ target: prop(ball(radius, centre)), pose: "current" }));
    // The ball's facets span 7.5° each way, and lie up to 0.5% under its sphere.
    expect(greatest(pointsOf(drawn(mesh)).map((point) => Math.abs(apart(point, centre) / radius - 1)))).toBeLessThan(0.005);
  },
  async "surface deform"({ scene, mesh, prop, centre, radius }) {
    const [target, before] = [prop(ball(radius, centre, 6)), drawn(mesh)];
    await add(mesh, new SurfaceDeformBehavior({ target }));
    target.position.x = radius;
    render(scene, 1);
    expect(greatest(shifts(mapPoints(before, ([x, y, z]) => [x + radius, y, z]), drawn(mesh))) / radius).toBeLessThan(2e-4);
  },
  async reprojection({ mesh, keep }) {
    const [faces, source] = [facesOf(mesh), keep(mesh.clone("source", mesh.parent, true))];
    const behavior = new ReprojectBehavior({ source, levels: 1 });
    await add(mesh, behavior);
    if (behavior.report.warning) return expect(logged.splice(0)).toEqual([expect.stringContaining("unchanged")]);
    return expect(facesOf(mesh).length).toBeGreaterThan(2 * faces.length);
  },
  async "clipping fix"({ mesh, prop, centre, radius, units }) {
    const before = drawn(mesh);
    await fixClippingAsync([mesh, prop(ball(0.6 * radius, centre, 12))], { poses: 0, maxDepth: 0.03 });
    expect(greatest(shifts(before, drawn(mesh))) / units).toBeLessThan(0.06);
  },
};

async function tryOn(scene, mesh, use, units) {
  const props = [];
  const keep = (prop) => props[props.push(prop) - 1];
  const before = meshState(mesh);
  await use({ scene, mesh, units, ...measure(mesh), keep, prop: (shape) => keep(meshOf("prop", shape, scene)) });
  expectFiniteBuffers(scene);
  for (const behavior of [...mesh.behaviors]) mesh.removeBehavior(behavior);
  for (const prop of props) prop.dispose();
  expect(meshState(mesh)).toEqual(before);
  expect(wasmBytesInUse()).toBe(0);
}

for (const file of FILES) {
  for (const [name, use] of Object.entries(USES)) {
    testWithShared(`${file}: ${name}`, async () => {
      const { scene, meshes } = await load(file, { createInstances: false });
      // A file far from life size is given units that make it about a metre across.
      const size = 2 * greatest(meshes.map((mesh) => measure(mesh).radius));
      const units = size > 0.3 && size < 4 ? 1 : size;
      configureDrape(scene, { unitsPerMetre: units });
      for (const mesh of isLong ? meshes : meshes.slice(0, 1)) {
        await tryOn(scene, mesh, use, units).catch((error) => {
          throw Object.assign(error, { message: `"${mesh.name}": ${error.message}` });
        });
      }
    }, 600_000);
  }
}

describe(MODES, () => {
  const makers = (other) => [
    new ClothBehavior(), new ColliderBehavior(), new ShrinkwrapBehavior({ target: other }), new SurfaceDeformBehavior({ target: other }),
    new ReprojectBehavior({ source: other }),
  ];

  testWithShared("points and lines are refused with the reason", async () => {
    const { meshes } = await load(MODES, { skipMaterials: false });
    for (const mesh of meshes.slice(0, 4)) {
      for (const behavior of makers(meshes[4])) expectDrapeError(() => mesh.addBehavior(behavior, true), "INVALID_MESH", mesh.name, "lines");
    }
  });

  testWithShared("a strip and a fan of the same hexagon are wrapped as its triangles are", async () => {
    const { scene, meshes } = await load(MODES, { skipMaterials: false });
    for (const mesh of meshes.slice(4)) {
      const { centre, radius } = measure(mesh);
      const wrapper = meshOf("wrapper", ball(0.1 * radius, centre, 3), scene);
      const expected = mapPoints(drawn(wrapper), ([x, y]) => [x, y, centre[2]]);
      await add(wrapper, new ShrinkwrapBehavior({ target: mesh }));
      expect(greatest(shifts(drawn(wrapper), expected))).toBeLessThan(1e-5);
    }
  });

  testWithShared("loaded without materials, which alone tell the modes, those that are no list of triangles are refused", async () => {
    const { meshes } = await load(MODES);
    for (const mesh of meshes.slice(0, 4)) {
      expectDrapeError(() => mesh.addBehavior(new ClothBehavior(), true), "INVALID_MESH", mesh.name, "load the materials");
    }
  });
});

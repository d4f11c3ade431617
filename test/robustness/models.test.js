// Other people's files under every Behavior. A short run takes the small files; a long one, every mesh of every file.
import { LoadAssetContainerAsync } from "@babylonjs/core/Loading/sceneLoader.js";
import "@babylonjs/core/Meshes/instancedMesh.js";
import { VertexData } from "@babylonjs/core/Meshes/mesh.vertexData.js";
import "@babylonjs/loaders/OBJ/index.js";
import { Logger, NodeIO } from "@gltf-transform/core";
import { ALL_EXTENSIONS } from "@gltf-transform/extensions";
import {
  ClothBehavior,
  ColliderBehavior,
  configureDrape,
  fixClippingAsync,
  ReprojectBehavior,
  ShrinkwrapBehavior,
  SurfaceDeformBehavior,
} from "babylon-drape";
import { wasmBytesInUse } from "babylon-drape/kernel";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { expectDrapeError } from "../support/errors.js";
import {
  apart,
  distanceToTriangle,
  greatest,
  mapPoints,
  pointsOf,
  shifts,
  smallest,
  trianglesOf,
} from "../support/geometry.js";
import { isLong } from "../support/long.js";
import { drawn, makeScene, meshOf, render } from "../support/scene.js";
import { ball, firstIndices, square } from "../support/shapes.js";
import { hasShared, sharedPath, testWithShared } from "../support/shared.js";
import { loadGlb } from "./gltf.js";
import { add } from "./jobs.js";
import { logged } from "../support/log.js";
import { expectFiniteBuffers, meshState } from "./state.js";

const pathOf = (file) => sharedPath(`models/${file}`);
const OBJ = { pluginExtension: ".obj", pluginOptions: { obj: { skipMaterials: true } } };
const MODES = "gltf/MeshPrimitiveModes.gltf";
const FILES = (hasShared ? readdirSync(pathOf(""), { recursive: true }) : ["each model.glb"])
  .filter((file) => /\.(glb|gltf|obj)$/.test(file) && file !== MODES)
  .filter((file) => isLong || !hasShared || statSync(pathOf(file)).size < 60_000);

async function load(file, gltf) {
  const scene = makeScene();
  const io = new NodeIO().setLogger(new Logger(Logger.Verbosity.ERROR)).registerExtensions(ALL_EXTENSIONS);
  const container = file.endsWith(".obj")
    ? await LoadAssetContainerAsync(`data:${readFileSync(pathOf(file))}`, scene, OBJ)
    : await loadGlb(
        scene,
        file.endsWith(".glb") ? new Uint8Array(readFileSync(pathOf(file))) : await packed(io, file),
        gltf,
      );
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

const indicesOf = (mesh) => (mesh.getIndices()?.length ? mesh.getIndices() : firstIndices(mesh.getTotalVertices()));
const facesOf = (mesh) => trianglesOf({ positions: drawn(mesh), indices: indicesOf(mesh) });
const distanceToFaces = (point, faces) => smallest(faces.map((corners) => distanceToTriangle(point, corners)));
const perimeterOf = (faces) => faces.reduce((sum, [a, b, c]) => sum + apart(a, b) + apart(b, c) + apart(c, a), 0);

/** The drawn mesh, moved by `depth` against its normals. */
function sunkCopyOf(mesh, depth) {
  const positions = drawn(mesh);
  const indices = indicesOf(mesh);
  const normals = [];
  VertexData.ComputeNormals(positions, indices, normals);
  return { positions: positions.map((value, i) => value - depth * normals[i]), indices };
}

/** In 20 frames of 16 ms, in metres. */
const FREE_FALL = (9.81 * 0.32 ** 2) / 2;

/** Less than this is rounding, in metres. */
const STILL = 1e-4;
/** Frees a figure's mesh from its wearer. */
const UNWORN = { maxDistance: Infinity, backstop: Infinity, animDrive: 0, colliders: [], settleTime: 0 };

/** Makes the mesh cloth in a wind, which must not stretch it. Resolves to how far each vertex moves, in metres. */
async function blow({ scene, mesh, units }, options) {
  const own = drawn(mesh);
  await add(mesh, new ClothBehavior({ wind: [2, 0, 1], ...options }));
  // A coarse mesh has been subdivided, and its own vertices come first.
  const [before, length] = [drawn(mesh), perimeterOf(facesOf(mesh))];
  expect(greatest(shifts(own, before.slice(0, own.length))) / units).toBeLessThan(STILL);
  render(scene, 20);
  const moves = shifts(before, drawn(mesh)).map((shift) => shift / units);
  // Nothing outruns free fall by much.
  expect(greatest(moves)).toBeLessThan(2 * FREE_FALL);
  expect(perimeterOf(facesOf(mesh)) / length).toBeCloseTo(1, 0.7);
  return moves;
}

/** Each puts Behaviors on the mesh or on `prop(shape)`, and checks what they do. `units` are scene units to the metre. */
const USES = {
  async "cloth at its defaults"(trial) {
    const moved = greatest(await blow(trial, {}));
    const saysNothingHangs = logged.splice(0).some((message) => message.includes("nothing on it hangs"));
    // It either moves or says why not.
    expect({ moves: moved > STILL, saysNothingHangs }).toEqual({ moves: !saysNothingHangs, saysNothingHangs });
  },
  async "cloth pinned at the top"(trial) {
    const moves = await blow(trial, { ...UNWORN, pins: "top" });
    expect(smallest(moves)).toBeLessThan(STILL);
    expect(greatest(moves)).toBeGreaterThan(STILL);
  },
  async "falling cloth"({ scene, mesh, units }) {
    const fallen = mapPoints(drawn(mesh), ([x, y, z]) => [x, y - FREE_FALL * units, z]);
    await add(mesh, new ClothBehavior({ ...UNWORN, pins: [], airDrag: 0, damping: 0 }));
    render(scene, 21);
    // Semi-implicit Euler overshoots by g t h / 2, which is under 1 cm from 3 substeps up.
    expect(greatest(shifts(fallen, drawn(mesh))) / units).toBeLessThan(0.01);
  },
  async collider({ scene, mesh, prop, units, centre, radius, top }) {
    const sheet = prop(square(9, 2.4 * radius));
    sheet.position.set(centre[0], top + 0.02 * units, centre[2]);
    await add(mesh, new ColliderBehavior());
    await add(sheet, new ClothBehavior({ airDrag: 0, damping: 0 }));
    render(scene, 21);
    // In 0.32 s it would fall 0.5 m. Even a thin or small mesh holds some part of it back.
    const fall = (top + 0.02 * units - greatest(pointsOf(drawn(sheet)).map(([, y]) => y))) / units;
    expect(fall).toBeLessThan(0.45);
    // The sheet is wider than the mesh, so its corners fall past the top.
    expect(smallest(pointsOf(drawn(sheet)).map(([, y]) => y))).toBeLessThan(top);
  },
  async "shrinkwrap target"({ mesh, prop, centre, radius }) {
    const [wrapper, faces] = [prop(ball(radius, centre, 2)), facesOf(mesh)];
    await add(wrapper, new ShrinkwrapBehavior({ target: mesh, pose: "current" }));
    const gaps = pointsOf(drawn(wrapper)).map((point) => distanceToFaces(point, faces));
    expect(greatest(gaps) / radius).toBeLessThan(2e-4);
  },
  async shrinkwrap({ mesh, prop, centre, ...bounds }) {
    const radius = 1.25 * bounds.radius; // a box's corners are on its own ball already
    await add(mesh, new ShrinkwrapBehavior({ target: prop(ball(radius, centre)), pose: "current" }));
    // The ball's facets span 7.5° each way, and lie up to 0.5% under its sphere.
    expect(greatest(pointsOf(drawn(mesh)).map((point) => Math.abs(apart(point, centre) / radius - 1)))).toBeLessThan(
      0.005,
    );
  },
  async "surface deform"({ scene, mesh, prop, centre, radius }) {
    const [target, before] = [prop(ball(radius, centre, 6)), drawn(mesh)];
    await add(mesh, new SurfaceDeformBehavior({ target }));
    target.position.x = radius;
    render(scene, 1);
    expect(
      greatest(
        shifts(
          mapPoints(before, ([x, y, z]) => [x + radius, y, z]),
          drawn(mesh),
        ),
      ) / radius,
    ).toBeLessThan(2e-4);
  },
  async reprojection({ mesh, keep, radius, units }) {
    const [faces, source] = [facesOf(mesh), keep(mesh.clone("source", mesh.parent, true))];
    const behavior = new ReprojectBehavior({ source, levels: 1, maxDistance: radius / units });
    await add(mesh, behavior);
    expect(behavior.report.warning).toBeUndefined();
    expect(facesOf(mesh).length).toBeGreaterThan(2 * faces.length);
    // Subdivision alone rounds a shape off. Only at an open border may a new vertex miss the source.
    const points = pointsOf(drawn(mesh));
    const gaps = firstIndices(20).map((i) => distanceToFaces(points[Math.floor((i * points.length) / 20)], faces));
    expect(gaps.filter((gap) => gap / radius < 2e-4).length).toBeGreaterThan(15);
  },
  async "clipping fix"({ mesh, prop, centre, radius, units }) {
    const before = drawn(mesh);
    await fixClippingAsync([mesh, prop(ball(0.6 * radius, centre, 12))], { poses: 0, maxDepth: 0.03 });
    expect(greatest(shifts(before, drawn(mesh))) / units).toBeLessThan(0.06);
  },
  async "clipping fix under a suit that has sunk into it"({ mesh, prop, units }) {
    const suit = prop(sunkCopyOf(mesh, 0.002 * units));
    const before = [mesh, suit].map(drawn);
    const { regions } = await fixClippingAsync([mesh, suit], { poses: 0, maxDepth: 0.03 });
    const moved = greatest([mesh, suit].flatMap((layer, i) => shifts(before[i], drawn(layer)))) / units;
    expect(regions.length).toBeGreaterThan(0);
    // The 2 mm that it has sunk, and the clearance of 3 mm, shared between two layers.
    expect(moved).toBeGreaterThan(0.0025);
    expect(moved).toBeLessThan(0.06);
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
    testWithShared(
      `${file}: ${name}`,
      async () => {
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
      },
      600_000,
    );
  }
}

describe(MODES, () => {
  const makers = (other) => [
    new ClothBehavior(),
    new ColliderBehavior(),
    new ShrinkwrapBehavior({ target: other }),
    new SurfaceDeformBehavior({ target: other }),
    new ReprojectBehavior({ source: other }),
  ];

  testWithShared("points and lines are refused with the reason", async () => {
    const { meshes } = await load(MODES, { skipMaterials: false });
    for (const mesh of meshes.slice(0, 4)) {
      for (const behavior of makers(meshes[4]))
        expectDrapeError(() => mesh.addBehavior(behavior, true), "INVALID_MESH", mesh.name, "lines");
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

  testWithShared(
    "loaded without materials, which alone tell the modes, those that are no list of triangles are refused",
    async () => {
      const { meshes } = await load(MODES);
      for (const mesh of meshes.slice(0, 4)) {
        expectDrapeError(
          () => mesh.addBehavior(new ClothBehavior(), true),
          "INVALID_MESH",
          mesh.name,
          "load the materials",
        );
      }
    },
  );
});

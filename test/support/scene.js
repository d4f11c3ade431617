// Headless scenes, and what the GPU would draw in them.
import { FreeCamera } from "@babylonjs/core/Cameras/freeCamera.js";
import { NullEngine, NullEngineOptions } from "@babylonjs/core/Engines/nullEngine.js";
import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import { VertexData } from "@babylonjs/core/Meshes/mesh.vertexData.js";
import { Logger } from "@babylonjs/core/Misc/logger.js";
import { Scene } from "@babylonjs/core/scene.js";
import "@babylonjs/core/Animations/animatable.js"; // renderFor sets the time through it
import "@babylonjs/core/Materials/standardMaterial.js";
import { mapPoints } from "./geometry.js";

Logger.LogLevels = Logger.ErrorLogLevel;

const engines = [];
afterEach(() => engines.splice(0).forEach((engine) => engine.dispose()));

/** A scene in which each render() is 16 ms. Unless `kept`, it is disposed after the test. `engine` and `scene` are Babylon's options. */
export function makeScene({ rightHanded = false, kept = false, engine: engineOptions, scene: options } = {}) {
  const engine = new NullEngine({ ...new NullEngineOptions(), ...engineOptions });
  if (!kept) engines.push(engine);
  engine.getCaps().maxVertexUniformVectors = 1024; // NullEngine claims 16, and Babylon warns of every skeleton
  const scene = new Scene(engine, options);
  Object.assign(scene, { useRightHandedSystem: rightHanded, useConstantAnimationDeltaTime: true });
  new FreeCamera("camera", new Vector3(0, 1, -5), scene).setTarget(new Vector3(0, 1, 0));
  return scene;
}

/** Renders `frames`, calling `before` with the number of each. */
export function render(scene, frames, before = () => {}) {
  for (let frame = 1; frame <= frames; frame++) {
    before(frame);
    scene.render();
  }
}

/** Renders one frame of any length. */
export function renderFor(scene, milliseconds) {
  const animate = scene._animate;
  scene._animate = () => animate.call(scene, milliseconds);
  scene.render();
  scene._animate = animate;
}

/** A Babylon mesh of plain mesh data, with smooth normals on the counter-clockwise side. */
export function meshOf(name, { positions, indices }, scene) {
  const mesh = new Mesh(name, scene);
  const normals = [];
  VertexData.ComputeNormals(positions, indices, normals, { useRightHandedSystem: true });
  Object.assign(new VertexData(), {
    positions: Float32Array.from(positions),
    indices: Array.from(indices),
    normals,
  }).applyToMesh(mesh);
  return mesh;
}

/** A mesh's vertices as they would be drawn, in its own space: morphed and skinned by Babylon's own code. */
export function drawnLocally(mesh) {
  mesh.skeleton?.prepare(true);
  return mesh.getPositionData(
    Boolean(mesh.skeleton) && mesh.numBoneInfluencers > 0 && mesh.computeBonesUsingShaders,
    true,
  );
}

/** The same in the world. */
export function drawn(mesh) {
  const [local, world] = [drawnLocally(mesh), mesh.computeWorldMatrix(true)];
  return mapPoints(local, (p) => Vector3.TransformCoordinates(Vector3.FromArray(p), world).asArray());
}

export const drawnMesh = (mesh) => ({ positions: drawn(mesh), indices: mesh.getIndices() });

/** A copy that keeps the mesh's skinning while the mesh itself is cloth. Nothing in the scene sees it. */
export function twinOf(mesh) {
  const twin = mesh.clone(`${mesh.name} twin`, mesh.parent, true);
  mesh.getScene().removeMesh(twin);
  return twin;
}

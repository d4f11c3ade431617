import "@babylonjs/core/Materials/standardMaterial.js";

export { FreeCamera } from "@babylonjs/core/Cameras/freeCamera.js";
export { Engine } from "@babylonjs/core/Engines/engine.js";
export { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
export { CreateGround } from "@babylonjs/core/Meshes/Builders/groundBuilder.js";
export { Scene } from "@babylonjs/core/scene.js";

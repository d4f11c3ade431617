import { ArcRotateCamera } from "@babylonjs/core/Cameras/arcRotateCamera.js";
import { DirectionalLight } from "@babylonjs/core/Lights/directionalLight.js";
import { HemisphericLight } from "@babylonjs/core/Lights/hemisphericLight.js";
import { ShadowGenerator } from "@babylonjs/core/Lights/Shadows/shadowGenerator.js";
import "@babylonjs/core/Lights/Shadows/shadowGeneratorSceneComponent.js";
import { ImageProcessingConfiguration } from "@babylonjs/core/Materials/imageProcessingConfiguration.js";
import { Texture } from "@babylonjs/core/Materials/Textures/texture.js";
import { Color3, Color4 } from "@babylonjs/core/Maths/math.color.js";
import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import { CreateGround } from "@babylonjs/core/Meshes/Builders/groundBuilder.js";
import type { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import type { Scene } from "@babylonjs/core/scene.js";
import { paintTexture, plainMaterial } from "./materials.js";

const BACKDROP = "#35505c";
const FLOOR_SIZE = 36;
const TILE_SIZE = 0.75;

/** Tiles, so that travel shows, fading into the backdrop with distance. */
function createFloor(scene: Scene): Mesh {
  const tile = paintTexture(scene, 256, 256, (pen) => {
    pen.fillStyle = "#628089";
    pen.fillRect(0, 0, 1, 1);
    pen.fillStyle = "#597780";
    pen.fillRect(0.008, 0.008, 0.984, 0.984);
  });
  tile.wrapU = tile.wrapV = Texture.WRAP_ADDRESSMODE;
  tile.uScale = tile.vScale = FLOOR_SIZE / TILE_SIZE;
  const fade = paintTexture(scene, 256, 256, (pen) => {
    const gradient = pen.createRadialGradient(0.5, 0.5, 0, 0.5, 0.5, 0.5);
    for (let t = 0; t <= 1; t += 1 / 16) gradient.addColorStop(t, `rgb(0 0 0 / ${(1 - t * t) ** 8})`);
    pen.fillStyle = gradient;
    pen.fillRect(0, 0, 1, 1);
  });
  const floor = CreateGround("Floor", { width: FLOOR_SIZE, height: FLOOR_SIZE }, scene);
  floor.material = plainMaterial(scene, "#ffffff", 1);
  Object.assign(floor.material, { albedoTexture: tile, opacityTexture: fade, specularIntensity: 0 });
  floor.receiveShadows = true;
  floor.isPickable = false;
  floor.alphaIndex = 0; // drawn before a model's own transparent parts
  return floor;
}

/** The camera, lights, shadows and floor that every sample shares. The lights keep their places relative to the view. */
export class Studio {
  readonly camera: ArcRotateCamera;
  readonly floor: Mesh;

  private readonly _key: DirectionalLight;
  private readonly _shadows: ShadowGenerator;
  private _size = 1;

  constructor(scene: Scene) {
    scene.clearColor = Color4.FromHexString(`${BACKDROP}ff`);
    scene.imageProcessingConfiguration.toneMappingEnabled = true;
    scene.imageProcessingConfiguration.toneMappingType = ImageProcessingConfiguration.TONEMAPPING_KHR_PBR_NEUTRAL;
    this.floor = createFloor(scene);

    this.camera = new ArcRotateCamera("Camera", -Math.PI / 2, 1.42, 4, Vector3.Zero(), scene);
    Object.assign(this.camera, { fov: 0.55, upperBetaLimit: 1.62, wheelDeltaPercentage: 0.01, panningSensibility: 0 });
    this.camera.attachControl();

    const sky = new HemisphericLight("Sky", Vector3.Up(), scene);
    Object.assign(sky, { intensity: 0.5, diffuse: new Color3(0.9, 0.95, 1), specular: Color3.Black() });
    sky.groundColor = new Color3(0.5, 0.42, 0.4);
    const addLight = (
      name: string,
      color: string,
      intensity: number,
      around: number,
      elevation: number,
    ): DirectionalLight => {
      const light = new DirectionalLight(name, Vector3.Down(), scene);
      Object.assign(light, { intensity, diffuse: Color3.FromHexString(color) });
      scene.onBeforeRenderObservable.add(() => {
        const angle = this.camera.alpha + around;
        light.direction = new Vector3(-Math.cos(angle), -Math.tan(elevation), -Math.sin(angle)).normalize();
        light.position = this.camera.target.subtract(light.direction.scale(2 * this._size));
      });
      return light;
    };
    this._key = addLight("Key", "#fff1e0", 2.5, -0.7, 0.85);
    addLight("Fill", "#ffe9e0", 0.45, 0.9, 0.05);
    addLight("Rim", "#d5ebff", 2.4, 2.45, 0.2);

    this._shadows = new ShadowGenerator(1024, this._key);
    this._shadows.usePercentageCloserFiltering = true;
    this.frame(new Vector3(0, 1, 0), 2);
    for (const node of scene.rootNodes) node.doNotSerialize = true; // a download holds the subject alone
  }

  /** Fits the camera and the shadows to a subject about `height` metres high, and as wide unless `width` says more. */
  frame(centre: Vector3, height: number, width = 0): void {
    const seen = Math.max(height, width / this.camera.getEngine().getAspectRatio(this.camera));
    const size = (this._size = Math.max(height, width));
    this.camera.target.copyFrom(centre);
    Object.assign(this.camera, { radius: 2.1 * seen, lowerRadiusLimit: 0.4 * height, upperRadiusLimit: 5 * seen });
    Object.assign(this.camera, { minZ: 0.05 * size, maxZ: 40 * Math.max(size, 1) });
    // A fixed frustum: one fitted to moving bounds makes the shadows shimmer.
    Object.assign(this._key, { shadowFrustumSize: 1.7 * size, shadowMinZ: 0.5 * size, shadowMaxZ: 4.5 * size });
    Object.assign(this._shadows, { bias: 0.003, normalBias: 0.004 * size });
    this._key.forceProjectionMatrixCompute();
  }

  /** Lets the meshes cast and receive shadows. */
  add(...meshes: AbstractMesh[]): void {
    for (const mesh of meshes) {
      this._shadows.addShadowCaster(mesh, false);
      if (!mesh.isAnInstance) mesh.receiveShadows = true;
    }
  }
}

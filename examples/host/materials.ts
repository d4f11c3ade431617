import { PBRMaterial } from "@babylonjs/core/Materials/PBR/pbrMaterial.js";
import { DynamicTexture } from "@babylonjs/core/Materials/Textures/dynamicTexture.js";
import { Color3 } from "@babylonjs/core/Maths/math.color.js";
import type { Scene } from "@babylonjs/core/scene.js";

export const RED = "#c9303c";
export const CREAM = "#f7ecd9";

export type Painter = (pen: CanvasRenderingContext2D) => void;

/** A texture painted in UV space: the pen's coordinates run from 0 to 1, and its y is v. */
export function paintTexture(scene: Scene, width: number, height: number, paint: Painter): DynamicTexture {
  const texture = new DynamicTexture("Painted", { width, height }, scene, true);
  const pen = texture.getContext() as CanvasRenderingContext2D;
  pen.scale(width, height);
  paint(pen);
  texture.update(false);
  return texture;
}

export function plainMaterial(scene: Scene, color: string, roughness: number): PBRMaterial {
  const material = new PBRMaterial(color, scene);
  material.albedoColor = Color3.FromHexString(color).toLinearSpace();
  material.metallic = 0;
  material.roughness = roughness;
  return material;
}

/** Matt, and lit on both sides, as a single sheet must be. */
export function fabricMaterial(print: DynamicTexture): PBRMaterial {
  const material = plainMaterial(print.getScene()!, "#ffffff", 0.75);
  material.albedoTexture = print;
  material.backFaceCulling = false;
  material.twoSidedLighting = true;
  material.metallicF0Factor = 0.5;
  return material;
}

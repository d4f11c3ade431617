import type { Scene } from "@babylonjs/core/scene.js";
import { DrapeError } from "../../kernel/core.js";
import type { ClothBehavior } from "../cloth/clothBehavior.js";
import { DrapeScene } from "../scene/drapeScene.js";

/** Runs a recording with the scene's clips and Behaviors waiting, and these cloths not paused. */
export async function holdSceneAsync<T>(
  scene: Scene,
  cloths: readonly ClothBehavior[],
  subject: string,
  work: () => Promise<T>,
): Promise<T> {
  const drape = DrapeScene.of(scene);
  if (drape.isHeld)
    throw new DrapeError("INVALID_STATE", `${subject}: this scene is being recorded already. Await that first.`);
  const { animationsEnabled } = scene;
  const werePaused = cloths.map(({ paused }) => paused);
  try {
    drape.isHeld = true;
    scene.animationsEnabled = false;
    for (const one of cloths) one.paused = false;
    return await work();
  } finally {
    drape.isHeld = false;
    scene.animationsEnabled = animationsEnabled;
    cloths.forEach((one, i) => (one.paused = werePaused[i]));
  }
}

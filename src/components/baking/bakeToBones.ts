import type { AnimationGroup } from "@babylonjs/core/Animations/animationGroup.js";
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import {
  checkOptions,
  describe,
  DrapeError,
  numberParameter,
  type ParameterTable,
  withDefaults,
  type Work,
} from "../../kernel/core.js";
import { scaleOf } from "../avatar/anatomy.js";
import { CLIPPING_PARAMETERS } from "../clipping/options.js";
import type { Cloth } from "../cloth/cloth.js";
import { ClothBehavior } from "../cloth/clothBehavior.js";
import { liveCloths } from "../colliders/liveCloths.js";
import { SLICE_PARAMETERS } from "../fit/fitOptions.js";
import { isNode, meshesAt } from "../mesh/findMeshes.js";
import { restack } from "../mesh/stack.js";
import { runInSlices, type SliceOptions } from "../scene/runInSlices.js";
import { worldOf } from "../scene/world.js";
import { SpringBoneBehavior } from "../springs/springBoneBehavior.js";
import type { SpringBoneOptions } from "../springs/springOptions.js";
import { addBones, type NewBones } from "./addBones.js";
import { clothsMoving } from "./clothShapes.js";
import { fit, layOut, springOptionsOf } from "./fitBones.js";
import { GarmentBones } from "./garmentBones.js";
import { holdSceneAsync } from "./holdScene.js";
import { clipsOf, record, takesOf } from "./rehearsal.js";
import { runOf } from "./stockRun.js";

export interface BakeToBonesOptions extends SliceOptions {
  bones?: number;
  animationGroups?: readonly AnimationGroup[];
}

export interface BakedBones {
  springs: SpringBoneBehavior;
  /** How far the new weights are from the recorded cloth, with each bone where it suits best: RMS, in metres. */
  error: number;
  /** How far the bones' ends are from the recorded cloth, with the springs moving them: RMS, in metres. */
  springError: number;
  /** Takes the springs, the bones and the weights away, and puts the cloth back. */
  dispose(): void;
}

export const BAKE_TO_BONES_PARAMETERS: ParameterTable<BakeToBonesOptions> = {
  bones: numberParameter({ default: 48, min: 1, max: 512, whole: true, help: "The most bones to add." }),
  animationGroups: {
    ...CLIPPING_PARAMETERS.animationGroups,
    help: "The clips to fit the bones and springs to. By default, up to six of the scene's that move the wearer.",
  },
  ...SLICE_PARAMETERS,
};

const SUBJECT = "bakeToBonesAsync";

/**
 * Gives a garment new bones and weights, and springs that move them like its cloth, and removes the cloth. The GPU then
 * skins it, and an export carries it to VRM players. The scene's own animations wait while it records. If it fails or is
 * aborted, nothing has changed.
 * @example
 * const { springs, error } = await bakeToBonesAsync(cloth, { bones: 48, animationGroups: [walk, run] });
 */
export async function bakeToBonesAsync(behavior: ClothBehavior, options: BakeToBonesOptions = {}): Promise<BakedBones> {
  const apply = await prepareBonesAsync(behavior, options);
  options.onProgress?.(1);
  return apply();
}

/** Does the long work. The function that it gives makes the change, and can make it again once that is disposed of. */
export async function prepareBonesAsync(behavior: ClothBehavior, given: BakeToBonesOptions): Promise<() => BakedBones> {
  checkOptions(BAKE_TO_BONES_PARAMETERS, given, SUBJECT);
  const options = withDefaults(BAKE_TO_BONES_PARAMETERS, given);
  const cloth = clothOf(behavior);
  const [node, { meshes }] = [behavior.attachedNode!, cloth.garment];
  const scene = node.getScene();
  const bones = new GarmentBones(cloth);
  const root = meshes.some(({ skeleton }) => skeleton) && bones.wearer ? bones.wearer.rootAmong([]) : node;
  const cloths = clothsMoving(meshes);
  const current = (): Cloth => {
    if (behavior.attachedNode === node && liveCloths.get(meshes[0]) === cloth) return cloth;
    const fault = `the cloth on "${node.name}" was removed or rebuilt meanwhile, so nothing was changed`;
    throw new DrapeError("MESH_CHANGED", `${SUBJECT}: ${fault}. Leave it be until the bake is done.`);
  };
  const inSlices = <T>(work: Work<T>, from: number, to: number): Promise<T> => {
    const onProgress = (done: number): void =>
      options.onProgress?.(Math.min(from + (to - from) * done, 1 - Number.EPSILON));
    return runInSlices(work, SUBJECT, { signal: options.signal, onProgress });
  };
  const layout = await inSlices(layOut(bones, options.bones, node.name, SUBJECT), 0, 0.05);
  const recording = await holdSceneAsync(scene, cloths, SUBJECT, async () => {
    const joints = [...bones.drivers.map(({ joint }) => joint), ...(bones.wearer?.joints ?? [])];
    const stature = cloth.garment.outfit?.stature ?? layout.chains[0].depth;
    const takes = [...takesOf(options.animationGroups ?? clipsOf(root, joints)), runOf(root, stature, bones.wearer)];
    // The springs will feel the wind for themselves.
    const winds = [cloth.drape, ...cloths].map((holder) => [holder, holder.wind] as const);
    try {
      for (const [holder] of winds) holder.wind = [0, 0, 0];
      return await inSlices(record(current, bones, layout.chains, takes), 0.05, 0.4);
    } finally {
      for (const [holder, wind] of winds) holder.wind = wind;
      behavior.reset();
    }
  });
  const fitted = await inSlices(fit(current(), bones, layout, recording), 0.4, 1);

  const size = scaleOf(current().posed.referenceSpace) / scaleOf(worldOf(root));
  const placed = cloths.map((one) => [one.attachedNode!, one] as const);
  return () => {
    for (const [holder, one] of placed) holder.removeBehavior(one);
    let added!: NewBones;
    restack(meshes, -Infinity, () => (added = addBones(fitted, node.name)));
    const springs = new SpringBoneBehavior({ ...springOptionsOf(fitted, added, size), ...carriedOver(behavior, root) });
    let isDisposed = false;
    const dispose = (): void => {
      if (isDisposed) return;
      isDisposed = true;
      springs.attachedNode?.removeBehavior(springs);
      restack(meshes, -Infinity, added.undo);
      for (const [holder, one] of placed) if (!holder.isDisposed() && !one.attachedNode) holder.addBehavior(one, true);
    };
    try {
      root.addBehavior(springs, true);
    } catch (error) {
      dispose();
      throw error;
    }
    return { springs, error: fitted.error, springError: fitted.tuning.error, dispose };
  };
}

function clothOf(behavior: ClothBehavior): Cloth {
  if (!(behavior instanceof ClothBehavior))
    throw new DrapeError("INVALID_ARGUMENT", `${SUBJECT}: the cloth is ${describe(behavior)}. Give a ClothBehavior.`);
  const cloth = behavior.stats && liveCloths.get(meshesAt(behavior.attachedNode!)[0]);
  if (cloth) return cloth as Cloth;
  throw new DrapeError(
    "INVALID_STATE",
    `${SUBJECT}: the cloth is not running. Add it to a mesh, enable it, and await whenReadyAsync().`,
  );
}

/** The cloth's options that mean the same to springs. Their own shapes stand in for the wearer. */
function carriedOver(
  { wind, gustiness, inertia, lod, lodSize, colliders }: ClothBehavior,
  root: TransformNode,
): SpringBoneOptions {
  const isOutside = (entry: unknown): boolean =>
    entry !== "auto" && !("bones" in Object(entry)) && !(isNode(entry) && entry.isDescendantOf(root));
  const listed = [colliders].flat().filter(isOutside);
  return { wind, gustiness, inertia, lod, lodSize, ...(listed.length > 0 && { colliders: ["auto", ...listed] }) };
}

import type { AnimationGroup } from "@babylonjs/core/Animations/animationGroup.js";
import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import type { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import type { Scene } from "@babylonjs/core/scene.js";
import {
  checkOptions,
  DrapeError,
  numberParameter,
  type ParameterTable,
  withDefaults,
  type Work,
} from "../../kernel/core.js";
import type { ClothBehavior } from "../cloth/clothBehavior.js";
import { SLICE_PARAMETERS } from "../fit/fitOptions.js";
import { runInSlices, type SliceOptions } from "../scene/runInSlices.js";
import { DrapeScene } from "../scene/drapeScene.js";
import { NAME_PARAMETER } from "./bakeToMesh.js";
import { ClipPlayer } from "./clipPlayer.js";
import { clothsMoving, meshesMovedBy, meshesToMorph, type Shape, shapeOf } from "./clothShapes.js";
import { clearRecordings, makeFlipbook } from "./flipbook.js";
import { holdSceneAsync } from "./holdScene.js";
import { SHAPE_KINDS } from "./posing.js";

export interface RecordClothOptions extends SliceOptions {
  animationGroup?: AnimationGroup;
  duration?: number;
  frameRate?: number;
  loop?: boolean;
  name?: string;
}

export const RECORD_PARAMETERS: ParameterTable<RecordClothOptions> = {
  animationGroup: {
    default: undefined,
    help: "The clip to record the cloth on. Without one, the cloth is recorded from how it is now.",
    expects: "an AnimationGroup",
    accepts: (value) => Array.isArray((value as AnimationGroup | null)?.targetedAnimations),
  },
  duration: numberParameter({
    default: 2,
    min: 0.01,
    max: 600,
    unit: "s",
    help: "How long to record, if there is no clip.",
  }),
  frameRate: numberParameter({
    default: 30,
    min: 0.1,
    max: 240,
    unit: "1/s",
    help: "Shapes kept. Each is a morph target.",
  }),
  loop: {
    default: undefined,
    help: "Makes the end run into the start. By default, if the clip ends in the pose in which it starts.",
    expects: "true or false",
    accepts: (value) => typeof value === "boolean",
  },
  name: NAME_PARAMETER,
  ...SLICE_PARAMETERS,
};

const SUBJECT = "recordClothAsync";
const LONGEST_STEP = 1 / 60;
/** Seconds for which the cloth hangs, or a loop runs, before the recording starts. */
const LEAD_IN = 2;
/** The share of a loop over which what followed its end fades into its start. */
const OVERLAP = 0.25;

interface Plan {
  player: ClipPlayer | undefined;
  seconds: number;
  /** The spans between kept shapes. */
  spans: number;
  loop: boolean;
}

/**
 * Records cloth to morph targets, and resolves to a new AnimationGroup that plays them, with the clip, and needs no
 * solver. The cloths are then disabled. The scene's own animations wait while it works.
 * @example
 * const walk = await recordClothAsync(cloth, { animationGroup: scene.getAnimationGroupByName("Walk")! });
 * walk.start(true);
 */
export async function recordClothAsync(
  cloth: ClothBehavior | readonly ClothBehavior[],
  options: RecordClothOptions = {},
): Promise<AnimationGroup> {
  checkOptions(RECORD_PARAMETERS, options, SUBJECT);
  const { animationGroup: clip, duration, frameRate, loop, name } = withDefaults(RECORD_PARAMETERS, options);
  const player = clip && new ClipPlayer(clip),
    seconds = player?.seconds || duration;
  const plan = {
    player,
    seconds,
    spans: Math.max(1, Math.round(seconds * frameRate)),
    loop: loop ?? player?.endsAsItStarts ?? false,
  };
  const given: ClothBehavior[] = [cloth].flat();
  const findMeshes = (): Mesh[] => [
    ...new Set(given.flatMap((one) => meshesToMorph(one, plan.spans + Number(!plan.loop), SUBJECT))),
  ];
  const meshes = findMeshes(),
    scene = meshes[0]?.getScene();
  if (!scene || meshes.some((mesh) => mesh.getScene() !== scene)) {
    throw new DrapeError(
      "INVALID_ARGUMENT",
      `${SUBJECT}: the list is empty, or spans scenes. Give one or more cloths of one scene.`,
    );
  }

  const cloths = clothsMoving(meshes);
  const boxes = meshes.map(() => [new Vector3().setAll(Infinity), new Vector3().setAll(-Infinity)]);
  const read = (): Shape[] =>
    findMeshes().map((mesh, i) => {
      boxes[i][0].minimizeInPlace(mesh.getBoundingInfo().minimum);
      boxes[i][1].maximizeInPlace(mesh.getBoundingInfo().maximum);
      return shapeOf(mesh);
    });
  const moments = await holdSceneAsync(scene, cloths, SUBJECT, () =>
    runInSlices(simulate(scene, cloths, plan, read), SUBJECT, options).finally(() => player?.restore()),
  );

  cloths.forEach(retire);
  meshes.forEach((mesh, i) => mesh.buildBoundingInfo(boxes[i][0], boxes[i][1], mesh.getWorldMatrix()));
  const framesPerSecond = player?.framesPerSecond ?? 60;
  const frames = Array.from(
    { length: plan.spans + 1 },
    (_, i) => (player?.frameAt(0) ?? 0) + (framesPerSecond * seconds * i) / plan.spans,
  );
  const shapes = new Map(meshes.map((mesh, i) => [mesh, moments.map((moment) => moment[i])]));
  return makeFlipbook(name ?? `${clip?.name ?? meshes[0].name} recorded`, shapes, { frames, framesPerSecond }, clip);
}

/** Disables a recorded cloth. If it is enabled again, it must not take a recorded shape for its rest shape. */
export function retire(cloth: ClothBehavior): void {
  const meshes = meshesMovedBy(cloth);
  cloth.enabled = false;
  const observer = cloth.onChangedObservable.add(() => {
    if (!cloth.enabled) return;
    observer.remove();
    if (meshes.filter(clearRecordings).length > 0) for (const enabled of [false, true]) cloth.enabled = enabled;
  });
}

/** Gives, for each kept moment, each mesh's shape. */
function* simulate(scene: Scene, cloths: ClothBehavior[], plan: Plan, read: () => Shape[]): Work<Shape[][]> {
  const { player, seconds, spans, loop } = plan,
    drape = DrapeScene.of(scene);
  const span = seconds / spans,
    steps = Math.ceil(span / LONGEST_STEP - 1e-6);
  const overlap = loop ? Math.ceil(OVERLAP * spans) : 0;
  const first = player ? -Math.ceil(LEAD_IN / span) : 0,
    last = loop ? spans + overlap - 1 : spans;
  const pose = (at: number): void => player?.pose(span * (loop ? ((at % spans) + spans) % spans : Math.max(at, 0)));
  pose(first);
  if (player) for (const cloth of cloths) cloth.reset();
  drape.step(0);
  const moments: Shape[][] = [];
  for (let at = first; ; at++) {
    if (at >= 0) moments.push(read());
    if (at === last) break;
    for (let step = 1; step <= steps; step++) {
      pose(at + step / steps);
      drape.step(span / steps);
      yield (at + step / steps - first) / (last - first + 1);
    }
  }
  moments
    .splice(spans + Number(!loop))
    .forEach((after, i) => after.forEach((shape, m) => fadeIn(moments[i][m], shape, i / overlap)));
  return moments;
}

function fadeIn(shape: Shape, from: Shape, share: number): void {
  const eased = share * share * (3 - 2 * share);
  for (const kind of SHAPE_KINDS)
    shape[kind] &&= shape[kind].map((value, i) => from[kind]![i] + eased * (value - from[kind]![i]));
}

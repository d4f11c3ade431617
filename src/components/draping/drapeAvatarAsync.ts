import type { AnimationGroup } from "@babylonjs/core/Animations/animationGroup.js";
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import {
  checkOptions,
  DrapeError,
  flagParameter,
  HANGING,
  nextTask,
  type ParameterTable,
  stageOfWork,
  withDefaults,
  type Work,
} from "../../kernel/core.js";
import type { Anatomy, GarmentMeshes } from "../avatar/anatomy.js";
import type { Avatar } from "../avatar/avatar.js";
import { type Figure, meshesOfFigure, readAvatars } from "../avatar/figure.js";
import { tellUnits } from "../avatar/units.js";
import { slotOf } from "../clipping/clippingFixBehavior.js";
import { fixClippingAsync } from "../clipping/fixClipping.js";
import { CLIPPING_PARAMETERS } from "../clipping/options.js";
import { ClothBehavior } from "../cloth/clothBehavior.js";
import { SLICE_PARAMETERS } from "../fit/fitOptions.js";
import { meshesAt } from "../mesh/findMeshes.js";
import { pendingUnder, STAGES } from "../mesh/stack.js";
import { type AnyDrapeBehavior, drapeBehaviorsOf } from "../behavior/drapeBehavior.js";
import { runInSlices, type SliceOptions } from "../scene/runInSlices.js";
import type { Joint } from "../springs/springOptions.js";
import { addSprings, hasOwnBones, springsOn } from "./avatarSprings.js";
import { clippingLayersOf } from "./clippingLayers.js";
import { prepareCloth } from "./prepareCloth.js";
import { type AvatarReport, makeReport, meshReportsOf } from "./report.js";

export interface DrapeAvatarOptions extends SliceOptions {
  animationGroups?: readonly AnimationGroup[];
  cloth?: boolean;
  springs?: boolean;
  clipping?: boolean;
  worker?: boolean;
}

export interface DrapedAvatar {
  /** Those that were added. */
  behaviors: AnyDrapeBehavior[];
  report: AvatarReport;
  /** Removes them. */
  dispose(): void;
}

export const DRAPE_AVATAR_PARAMETERS: ParameterTable<DrapeAvatarOptions> = {
  animationGroups: CLIPPING_PARAMETERS.animationGroups,
  cloth: flagParameter({ default: true, help: "Gives cloth to what hangs." }),
  springs: flagParameter({
    default: true,
    help: "Swings hair, tails, ears and garments that have bones of their own.",
  }),
  clipping: flagParameter({ default: true, help: "Fixes clipping where one mesh is worn over another." }),
  worker: CLIPPING_PARAMETERS.worker,
  ...SLICE_PARAMETERS,
};

const SUBJECT = "drapeAvatarAsync";
/** Some steps of reading a figure take most of a frame, so none is begun late in a slice. */
const SLICE_MILLISECONDS = 2;

type Facts = Omit<AvatarReport, "toString" | "milliseconds">;

/**
 * Reads a figure, gives springs to its loose bones and cloth to what else hangs, and fixes clipping between its
 * layers. It keeps any Behaviors that the figure has. If it fails or is aborted, the figure is as it was.
 * @example
 * const { report } = await drapeAvatarAsync(avatar, { animationGroups });
 * console.log(`${report}`);
 */
export async function drapeAvatarAsync(figure: Figure, given: DrapeAvatarOptions = {}): Promise<DrapedAvatar> {
  const start = performance.now();
  checkOptions(DRAPE_AVATAR_PARAMETERS, given, SUBJECT);
  const options = withDefaults(DRAPE_AVATAR_PARAMETERS, given);
  const meshes = meshesOfFigure(figure, SUBJECT);
  for (let pending; (pending = pendingUnder(meshes, STAGES.last));) await pending;
  const inSlices = async <T>(work: Work<T>): Promise<T> => {
    await nextTask();
    const checked = stageOfWork(work, 0, 1, () => checkThere(meshes));
    return runInSlices(checked, SUBJECT, { signal: options.signal }, SLICE_MILLISECONDS);
  };

  tellUnits(meshes);
  const { avatars, skipped } = await inSlices(readAvatars(meshes, SUBJECT));
  const isHumanoid = avatars.length > 0 && avatars.every(({ anatomy }) => anatomy.isHumanoid);
  const facts: Facts = {
    isHumanoid,
    meshes: avatars.flatMap(meshReportsOf),
    garments: [],
    chains: [],
    clipping: undefined,
    skipped,
  };
  const behaviors: AnyDrapeBehavior[] = [];
  const dispose = (): void => {
    for (const behavior of [...behaviors].reverse()) behavior.attachedNode?.removeBehavior(behavior);
  };
  try {
    for (const avatar of avatars) await inSlices(swing(avatar, figure, options.springs, behaviors, facts));
    for (const avatar of avatars) await inSlices(addCloth(avatar, meshes, options.cloth, behaviors, facts));
    for (const [i, avatar] of options.clipping ? avatars.entries() : []) {
      const onProgress = (done: number): void =>
        options.onProgress?.(Math.min((i + done) / avatars.length, 1 - Number.EPSILON));
      await addClippingFix(avatar, meshes, { ...options, onProgress }, behaviors, facts);
    }
    options.onProgress?.(1);
  } catch (error) {
    dispose();
    throw error;
  }
  return { behaviors, report: makeReport({ ...facts, milliseconds: performance.now() - start }), dispose };
}

/** Call before each step of the work, since the application has run meanwhile. */
function checkThere(meshes: AbstractMesh[]): void {
  const gone = meshes.find((mesh) => mesh.isDisposed());
  if (!gone) return;
  throw new DrapeError(
    "DISPOSED",
    `${SUBJECT}: "${gone.name}" was disposed meanwhile. Call it again for what is left.`,
  );
}

function* swing(
  avatar: Avatar,
  figure: Figure,
  isWanted: boolean,
  behaviors: AnyDrapeBehavior[],
  facts: Facts,
): Work<void> {
  try {
    const springs = isWanted && addSprings(avatar, [figure].flat());
    if (springs) behaviors.push(springs);
  } catch (error) {
    facts.skipped.push({ reason: reasonOf(error) });
  }
  yield 0;
  for (const { plan } of springsOn(avatar)) facts.chains.push(...plan.chains.map(({ joints }) => joints as Joint[]));
}

function* addCloth(
  avatar: Avatar,
  given: AbstractMesh[],
  isWanted: boolean,
  behaviors: AnyDrapeBehavior[],
  facts: Facts,
): Work<void> {
  for (const garment of innermostFirst(avatar.anatomy)) {
    const meshes = garment.meshes.map((mesh) => avatar.meshes[mesh]);
    if (!meshes.some((mesh) => given.includes(mesh))) continue;
    const parts = garment.parts
      .map(({ why, length }) => ({ why, length: avatar.scale * length }))
      .sort((a, b) => b.length - a.length);
    const hasBones = hasOwnBones(avatar, garment);
    facts.garments.push({ meshes, parts, hasBones });
    if (!isWanted || hasBones) continue;
    yield 0;
    try {
      yield* prepareCloth(meshes, avatar, SUBJECT, () => attachCloth(avatar, meshes, behaviors, facts));
    } catch (error) {
      facts.skipped.push({ mesh: meshes[0], reason: reasonOf(error) });
    }
  }
}

function attachCloth(avatar: Avatar, meshes: AbstractMesh[], behaviors: AnyDrapeBehavior[], facts: Facts): void {
  const { all } = drapeBehaviorsOf(meshes[0].getScene());
  const owned = all.flatMap((behavior) => (behavior instanceof ClothBehavior ? meshesAt(behavior.attachedNode!) : []));
  const taken = meshes.find((mesh) => owned.includes(mesh));
  if (taken) facts.skipped.push({ mesh: taken, reason: "It has a ClothBehavior already." });
  // Meshes with only trim come along by themselves. Each of the others gets a Behavior, so that each can be painted.
  for (const mesh of taken ? [] : meshes.filter((one) => avatar.kindsOf(one).includes(HANGING))) {
    try {
      const cloth = new ClothBehavior();
      mesh.addBehavior(cloth, true);
      behaviors.push(cloth);
    } catch (error) {
      facts.skipped.push({ mesh, reason: reasonOf(error) });
    }
  }
}

function innermostFirst({ garments, neighbours }: Anatomy): GarmentMeshes[] {
  const isUnder = (one: GarmentMeshes, other: GarmentMeshes): boolean =>
    other.parts.some(({ piece }) => one.parts.some((part) => neighbours.get(piece)?.get(part.piece) === "under"));
  const depthOf = (garment: GarmentMeshes): number =>
    garments.filter((other) => other !== garment && isUnder(other, garment)).length;
  return [...garments].sort((a, b) => depthOf(a) - depthOf(b));
}

async function addClippingFix(
  avatar: Avatar,
  given: AbstractMesh[],
  options: Required<DrapeAvatarOptions>,
  behaviors: AnyDrapeBehavior[],
  facts: Facts,
): Promise<void> {
  const fixed = avatar.meshes.find(slotOf);
  if (fixed)
    return void facts.skipped.push({ mesh: fixed, reason: "It has a clipping fix already, so none was searched for." });
  try {
    const layers = clippingLayersOf(avatar, given);
    if (layers.length === 0) return;
    const { animationGroups, worker, onProgress, signal } = options;
    facts.clipping = await fixClippingAsync(layers, { animationGroups, worker, onProgress, signal });
    behaviors.push(...new Set(avatar.meshes.flatMap((mesh) => slotOf(mesh)?.behavior ?? [])));
  } catch (error) {
    facts.skipped.push({ reason: reasonOf(error) });
  }
}

/** A refusal of one part is reported. Anything else ends the whole call. */
function reasonOf(error: unknown): string {
  if (error instanceof DrapeError && !["ABORTED", "DISPOSED", "WASM_UNAVAILABLE"].includes(error.code))
    return error.message;
  throw error;
}

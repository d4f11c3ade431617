// Reads all that a search needs from the scene. After this the search touches nothing of Babylon's.
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { LayerData, Work } from "../../kernel/core.js";
import type { Surface } from "../mesh/surface.js";
import { bentPoses } from "./bentPoses.js";
import { excludedOf, slotOf } from "./clippingFixBehavior.js";
import { clipPoses } from "./clipPoses.js";
import { fingerprintOf } from "./fingerprint.js";
import { checkNotDisposed, forEachVertex, layerDataOf, type Listed, meshesIn, readGarments } from "./layers.js";
import { isOn, type Slider } from "./meshFix.js";
import type { ClippingOptions } from "./options.js";
import type { ClippingPose } from "./report.js";
import { Rig } from "./rig.js";
import { notePose } from "./showPose.js";
import { movesOf, slidersOf } from "./sliders.js";

/** A fix that is given clips bends the joints as well, for the clips that it was not given. */
const GUESSES_PER_POSE = 0.5;

export interface Figure {
  /** One of each for every layer of the kernel's. */
  surfaces: Surface[];
  layers: LayerData[];
  sliders: Slider[];
  /** The poses, and then the sliders. */
  labels: ClippingPose[];
  fingerprints: Map<AbstractMesh, number>;
}

/** `withFix` reads the meshes as their present fixes would draw them with every layer on; otherwise as they were authored. */
export function* readFigure(
  listed: Listed[], options: Required<Pick<ClippingOptions, "animationGroups" | "poses" | "exclude">>, withFix: boolean,
  subject: string,
): Work<Figure> {
  const meshes = listed.flatMap((one) => one.meshes);
  const isWorn = (garment: AbstractMesh): boolean => withFix && (meshes.includes(garment) || isOn(garment));
  const checkAll = (): void => meshes.forEach((mesh) => checkNotDisposed(mesh, subject));
  const sliders = options.poses > 0 ? slidersOf(meshes) : [];
  const fingerprints = new Map<AbstractMesh, number>();
  const garments: { surface: Surface; rank: number; moves: LayerData["sliders"] }[] = [];
  for (const rank of new Set(listed.map((one) => one.rank))) {
    checkAll();
    const nodes = listed.filter((one) => one.rank === rank);
    const own = nodes.flatMap((one) => one.meshes);
    whileWearing(own, isWorn, () => {
      for (const surface of readGarments(nodes, subject)) {
        garments.push({ surface, rank, moves: sliders.map((slider) => movesOf(surface, slider)) });
      }
    });
    for (const mesh of own) fingerprints.set(mesh, fingerprintOf(mesh));
    yield 0;
  }

  checkAll();
  const rig = new Rig(meshes);
  const fromClips = yield* clipPoses(options.animationGroups, rig, options.poses);
  const guesses = options.animationGroups.length === 0 ? options.poses : withFix ? 0 : Math.ceil(GUESSES_PER_POSE * options.poses);
  const poses = [{ label: { description: "the rest pose" }, changes: new Map() }, ...fromClips, ...bentPoses(rig, guesses)];
  const firstGuess = 1 + fromClips.length;
  const matrices = garments.map((): Float32Array[] => []);
  for (const { changes } of poses) {
    const matrixOf = rig.posed(changes);
    garments.forEach(({ surface }, i) => matrices[i].push(rig.jointsOf(surface, matrixOf)));
    yield 0;
  }

  const layers: LayerData[] = [];
  for (const [i, { surface, rank, moves }] of garments.entries()) {
    checkAll();
    layers.push({ ...layerDataOf(surface, rank, matrices[i]), firstGuess, sliders: moves,
      excluded: excludedPoints(surface, options.exclude) });
    yield 0;
  }
  const ends = sliders.map(({ target, to }) => ({ description: `"${target.name}" at ${to}`, morphTarget: target, influence: to }));
  const scene = meshes[0].getScene();
  for (const { label, changes } of poses) notePose(label, { scene, meshes, rig, changes });
  for (const label of ends) notePose(label, { scene, meshes, rig, changes: new Map() });
  return {
    surfaces: garments.map(({ surface }) => surface), layers, sliders, labels: [...poses.map(({ label }) => label), ...ends],
    fingerprints,
  };
}

/** Runs `read` with only those corrections on whose garments `isWorn` accepts, and puts them back before any frame is drawn. */
function whileWearing(meshes: AbstractMesh[], isWorn: (garment: AbstractMesh) => boolean, read: () => void): void {
  const fixes = meshes.flatMap((mesh) => slotOf(mesh)?.drawn?.targets ?? []);
  try {
    for (const targets of fixes) targets.wear(isWorn);
    read();
  } finally {
    for (const targets of fixes) targets.wear(isOn);
  }
}

export function excludedBy(exclude: NonNullable<ClippingOptions["exclude"]>, mesh: AbstractMesh): number[] {
  return exclude.filter((item) => item.mesh === mesh).flatMap(({ vertices }) => Array.from(vertices));
}

function excludedPoints(surface: Surface, exclude: NonNullable<ClippingOptions["exclude"]>): Uint8Array {
  const sets = meshesIn(surface).map((mesh) =>
    new Set([...excludedBy(exclude, mesh), ...(slotOf(mesh) ? excludedOf(slotOf(mesh)!) : [])]));
  const excluded = new Uint8Array(surface.pointCount);
  forEachVertex(surface, (s, vertex, point) => (excluded[point] |= Number(sets[s].has(vertex) || surface.sources[s].mesh.isAnInstance)));
  return excluded;
}

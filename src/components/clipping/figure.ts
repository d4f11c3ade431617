// Reads all that a search needs from the scene. After this the search touches nothing of Babylon's.
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import { countUp, facesWhere, type LayerData, type Work } from "../../kernel/core.js";
import type { Surface } from "../mesh/surface.js";
import { articulate, canArticulate, correctivesOn, keepsWeights } from "./articulation.js";
import { excludedOf, slotOf } from "./clippingFixBehavior.js";
import { clipPoses } from "./clipPoses.js";
import { fingerprintOf } from "./fingerprint.js";
import { checkNotDisposed, forEachVertex, layerDataOf, type Listed, meshesIn, readGarments } from "./layers.js";
import { isOn, type IsWorn, type MorphRange } from "./meshFix.js";
import type { ClippingExclusion, ClippingOptions } from "./options.js";
import type { PoseDriver } from "./poseDriver.js";
import { trialPoses } from "./rangeOfMotion.js";
import { authoredInfluences } from "./skinRows.js";
import type { ClippingPose } from "./report.js";
import { Rig } from "./rig.js";
import { notePose } from "./showPose.js";
import { movesOf, morphRangesOf } from "./morphRanges.js";

/** A fix that is given clips bends the joints as well, for the clips that it was not given. */
const GUESSES_PER_POSE = 0.5;
/** Correctives learn from the clips, and from this many poses across the joints' ranges. */
const TRIAL_POSES = 80;
/** Unless `poses` is given, they learn from this many moments of the clips, and the report looks at the first few. */
const ARTICULATED_POSES = { learnt: 24, reported: 8 };

export interface Figure {
  /** One of each for every layer of the kernel's. */
  surfaces: Surface[];
  layers: LayerData[];
  /** For each mesh of each layer, what the kernel's drivers stand for. */
  drivers: PoseDriver[][][];
  /** The meshes that were read with the weights and correctives that an earlier search gave them, for layers not in this one. */
  settled: Set<AbstractMesh>;
  /** Those, and cloth: the meshes whose weights were read as they are, mended or not. */
  keptWeights: Set<AbstractMesh>;
  morphs: MorphRange[];
  /** The poses, and then the morphs. */
  labels: ClippingPose[];
  /** The rest pose with some morphs at their ends. */
  labelOfBlend(ends: number[]): ClippingPose;
  fingerprints: Map<AbstractMesh, number>;
}

/** `withFix` reads the meshes as their present fixes would draw them with every layer on; otherwise as they were authored. */
export function* readFigure(
  listed: Listed[],
  options: Required<ClippingOptions>,
  withFix: boolean,
  subject: string,
  mayBeBrief = false,
): Work<Figure> {
  const meshes = [...new Set(listed.flatMap((one) => one.meshes))];
  const isWorn = (garment: AbstractMesh): boolean => withFix && (meshes.includes(garment) || isOn(garment));
  const checkAll = (): void => meshes.forEach((mesh) => checkNotDisposed(mesh, subject));
  const morphs = options.poses > 0 ? morphRangesOf(meshes, options.minMorphWeight, options.maxMorphWeight) : [];
  const fingerprints = new Map<AbstractMesh, number>();
  const garments: { surface: Surface; rank: number; moves: LayerData["morphs"] }[] = [];
  for (const rank of new Set(listed.map((one) => one.rank))) {
    checkAll();
    const nodes = listed.filter((one) => one.rank === rank);
    const own = nodes.flatMap((one) => one.meshes);
    whileWearing(own, isWorn, () => {
      for (const surface of readGarments(nodes, subject)) {
        garments.push({ surface, rank, moves: morphs.map((morph) => movesOf(surface, morph)) });
      }
    });
    for (const mesh of own) fingerprints.set(mesh, fingerprintOf(mesh));
    yield 0;
  }

  checkAll();
  const rig = new Rig(meshes);
  const isArticulated = !withFix && options.poses > 0 && options.move !== "inner" && rig.skeletons.length > 0;
  // A shape that must serve every pose, and faces that are hidden for good, need all the poses.
  const isBrief =
    mayBeBrief &&
    isArticulated &&
    !options.hideCovered &&
    garments.every(({ surface, rank }) => rank === 0 || canArticulate(surface));
  const count = isBrief ? ARTICULATED_POSES.learnt : options.poses;
  const fromClips = yield* clipPoses(options.animationGroups, rig, count);
  const guesses = options.animationGroups.length === 0 ? count : withFix ? 0 : Math.ceil(GUESSES_PER_POSE * count);
  const trials = trialPoses(rig, Math.max(guesses, isArticulated ? TRIAL_POSES : 0));
  const poses = [
    { label: { description: "the rest pose" }, changes: new Map() },
    ...fromClips,
    ...trials.splice(0, guesses),
  ];
  const [stances, trialStances] = [poses, trials].map((list) => list.map(({ changes }) => changes));
  const firstGuess = 1 + fromClips.length;
  const matrices = garments.map((): Float32Array[] => []);
  for (const { changes } of poses) {
    const matrixOf = rig.posed(changes);
    garments.forEach(({ surface }, i) => matrices[i].push(rig.jointsOf(surface, matrixOf)));
    yield 0;
  }

  const articulated = isArticulated ? yield* articulate(garments, rig, stances, trialStances) : [];
  const settled = new Set(
    listed.flatMap((one) => (one.rank === 0 ? one.meshes.filter((mesh) => liesOnOthers(mesh, meshes)) : [])),
  );
  const keptWeights = new Set([
    ...settled,
    ...garments.flatMap(({ surface }) => (keepsWeights(surface) ? meshesIn(surface) : [])),
  ]);
  const layers: LayerData[] = [];
  for (const [i, { surface, rank, moves }] of garments.entries()) {
    checkAll();
    const data = layerDataOf(surface, rank, matrices[i]);
    const others = listed.flatMap((one) => (one.rank === rank ? outsideOf(one) : []));
    const isAsFixed = withFix || meshesIn(surface).some((mesh) => settled.has(mesh));
    const isOver: IsWorn = (mesh) => meshes.includes(mesh) || isOn(mesh);
    layers.push({
      ...data,
      influences: isAsFixed || keepsWeights(surface) ? data.influences : authoredInfluences(surface),
      correctives: isAsFixed ? correctivesOn(surface, rig, [...stances, ...trialStances], isOver) : [],
      articulation: articulated[i]?.articulation,
      triangles: facesKept(data.triangles, surface, others),
      firstGuess,
      reported: isBrief ? 1 + ARTICULATED_POSES.reported : undefined,
      morphs: moves,
      excluded: excludedPoints(surface, [...options.exclude, ...others]),
    });
    yield 0;
  }
  const scene = meshes[0].getScene();
  for (const { label, changes } of poses) notePose(label, { scene, meshes, rig, changes, ends: [] });
  const labelOfBlend = (indices: number[]): ClippingPose => {
    // A target cannot be at both of its ends.
    const ends = indices
      .map((i) => morphs[i])
      .filter((end, i, all) => all.findIndex(({ target }) => target === end.target) === i);
    const morphWeights = ends.map(({ target, to }) => ({ morphTarget: target, influence: to }));
    const description = ends.map(({ target, to }) => `"${target.name}" at ${to}`).join(" with ");
    const label = { description, ...morphWeights[0], morphWeights };
    notePose(label, { scene, meshes, rig, changes: new Map(), ends });
    return label;
  };
  const labels = [...poses.map(({ label }) => label), ...morphs.map((_, i) => labelOfBlend([i]))];
  const [surfaces, drivers] = [garments.map(({ surface }) => surface), articulated.map((one) => one.drivers)];
  return { surfaces, layers, drivers, settled, keptWeights, morphs, labels, labelOfBlend, fingerprints };
}

/** Whether a mesh has weights or correctives that keep it over meshes which are not among these. */
function liesOnOthers(mesh: AbstractMesh, meshes: AbstractMesh[]): boolean {
  const { weights, corrections = [] } = slotOf(mesh)?.fix ?? {};
  const under = (weights ?? corrections.find(({ driver }) => driver))?.worn;
  return under !== undefined && !under.some((other) => meshes.includes(other));
}

/** Runs `read` with only those corrections on whose garments `isWorn` accepts, and puts them back before any frame is drawn. */
function whileWearing(meshes: AbstractMesh[], isWorn: IsWorn, read: () => void): void {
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

/** The rest of a mesh of which a part is listed. */
function outsideOf({ meshes: [mesh], vertices }: Listed): ClippingExclusion[] {
  if (!vertices) return [];
  const own = new Set(Array.from(vertices));
  return [{ mesh, vertices: countUp(mesh.getTotalVertices()).filter((vertex) => !own.has(vertex)) }];
}

/** All but the faces of `others`, which are in no layer or in another. One is always kept, since a layer cannot be empty. */
function facesKept(
  triangles: Uint32Array,
  surface: Surface,
  others: NonNullable<ClippingOptions["exclude"]>,
): Uint32Array {
  const sets = meshesIn(surface).map((mesh) => new Set(excludedBy(others, mesh)));
  const ignored = new Uint8Array(surface.pointCount);
  forEachVertex(surface, (s, vertex, point) => (ignored[point] |= Number(sets[s].has(vertex))));
  const kept = facesWhere(triangles, (a, b, c) => !(ignored[a] && ignored[b] && ignored[c]));
  return kept.length > 0 ? kept : triangles.slice(0, 3);
}

function excludedPoints(surface: Surface, exclude: NonNullable<ClippingOptions["exclude"]>): Uint8Array {
  const sets = meshesIn(surface).map(
    (mesh) => new Set([...excludedBy(exclude, mesh), ...(slotOf(mesh) ? excludedOf(slotOf(mesh)!) : [])]),
  );
  const excluded = new Uint8Array(surface.pointCount);
  forEachVertex(
    surface,
    (s, vertex, point) => (excluded[point] |= Number(sets[s].has(vertex) || surface.sources[s].mesh.isAnInstance)),
  );
  return excluded;
}

import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { Node } from "@babylonjs/core/node.js";
import { DrapeError, finishWork, MAX_TREE_VERTICES, type Work } from "../../kernel/core.js";
import { type Affine, compose, identity, invert, isSound } from "../scene/affine.js";
import { MeshArrivals } from "../scene/meshArrivals.js";
import { restPoseOf } from "../mesh/bones.js";
import { rootOf } from "../mesh/findMeshes.js";
import { MeshSource } from "../mesh/meshSource.js";
import { Surface } from "../mesh/surface.js";
import { worldOf } from "../scene/world.js";
import { type Anatomy, readAnatomy, scaleOf } from "./anatomy.js";
import { isShown } from "./figureData.js";
import { figureOf, mayJoin } from "./figureOf.js";
import type { Rig } from "./rigs.js";

/** Numbers that differ by less than this share are the same but for rounding. */
const ROUNDING = 1e-4;
/** A rig has left its figure once it is this many statures from where it stood in it. */
const PARTED = 0.25;

interface Skipped {
  mesh: AbstractMesh;
  reason: string;
}

/** What a reading depends on. Two figures that agree in all of it are copies. */
interface Likeness {
  shapes: object[];
  numbers: number[];
}

/** The last reading of a figure, by its first mesh's shape. */
const readings = new WeakMap<object, Likeness & { anatomy: Anatomy }>();

/** One figure, however many files, skeletons, meshes and primitives it came in, and what each of its vertices is. */
export class Avatar {
  readonly meshes: AbstractMesh[];
  /** Those of the figure that could not be read, and why. */
  readonly skipped: Skipped[];
  readonly anatomy: Anatomy;
  /** Its size now, as a multiple of its size in `anatomy`. */
  readonly scale: number;
  private readonly rigs: Rig[];
  /** The version of the scene's meshes that it has taken into account. */
  private seen: number;
  private root: Node;
  /** Where each rig's origin is, from the first one's. */
  private readonly offsets: Float64Array;
  private readonly world = identity();
  private readonly undo = identity();
  private readonly beside = identity();

  /**
   * The figure that some meshes belong to; undefined if none is skinned or hung from a bone. Any other mesh that cannot
   * be read is skipped, but these must be sound.
   */
  static of(meshes: readonly AbstractMesh[], subject: string): Avatar | undefined {
    return finishWork(Avatar.read(meshes, subject));
  }

  /** The same in slices. */
  static *read(own: readonly AbstractMesh[], subject: string): Work<Avatar | undefined> {
    let rigs: Rig[] = [];
    for (const mesh of own) if (rigs.length === 0) rigs = figureOf(mesh);
    if (rigs.length === 0) return undefined;
    const scene = rigs[0].skinned.getScene();
    const [order, { version }] = [scene.meshes, MeshArrivals.of(scene)];
    const all = [...new Set([...rigs.flatMap(({ meshes }) => meshes), ...own])].sort(
      (a, b) => order.indexOf(a) - order.indexOf(b),
    );
    const [read, skipped]: [MeshSource[], Skipped[]] = [[], []];
    for (const mesh of all) {
      read.push(...tryToRead(mesh, own.includes(mesh), skipped, subject));
      yield 0;
    }
    const sources = withoutSpares(read, own);
    const meshes = sources.map(({ mesh }) => mesh);
    const bindMatrices = sources.map((source) => source.bindMatrix());
    const likeness = likenessOf(sources, bindMatrices, true);
    const known = readings.get(sources[0].decoded);
    const upright = known && !known.anatomy.isHumanoid ? likeness : likenessOf(sources, bindMatrices, false);
    const anatomy =
      known && isAlike(upright, known)
        ? known.anatomy
        : yield* readAnatomy(Surface.asRigged(meshes, subject, MAX_TREE_VERTICES));
    readings.set(sources[0].decoded, { ...likeness, anatomy });
    return new Avatar(rigs, meshes, skipped, anatomy, scaleOf(compose(anatomy.toMesh[0], bindMatrices[0])), version);
  }

  private constructor(
    rigs: Rig[],
    meshes: AbstractMesh[],
    skipped: Skipped[],
    anatomy: Anatomy,
    scale: number,
    seen: number,
  ) {
    this.rigs = rigs;
    this.meshes = meshes;
    this.skipped = skipped;
    this.anatomy = anatomy;
    this.scale = scale;
    this.seen = seen;
    this.root = rootOf(rigs[0].skinned);
    this.offsets = new Float64Array(3 * rigs.length);
    for (let i = 1; i < rigs.length; i++) this.offsets.set(this.placeOf(i).subarray(12, 15), 3 * i);
  }

  /** True for a spare copy of one of its meshes too. */
  has(mesh: AbstractMesh): boolean {
    return this.rigs.some(({ meshes }) => meshes.includes(mesh));
  }

  /** For each vertex of one of its meshes, a place in VERTEX_KINDS; -1 if no face uses it. */
  kindsOf(mesh: AbstractMesh): Int32Array {
    const { pointsOfMesh, usedByMesh, kinds } = this.anatomy;
    const isUsed = new Uint8Array(kinds.length);
    for (const point of usedByMesh[this.meshes.indexOf(mesh)]) if (point >= 0) isUsed[point] = 1;
    return pointsOfMesh[this.meshes.indexOf(mesh)].map((point) => (point >= 0 && isUsed[point] ? kinds[point] : -1));
  }

  /** The meshes whose cloth hangs together with that of these, and these, in the figure's order. */
  garmentOf(meshes: readonly AbstractMesh[]): AbstractMesh[] {
    const joined = this.anatomy.garments.flatMap((garment) =>
      garment.meshes.some((i) => meshes.includes(this.meshes[i])) ? garment.meshes : [],
    );
    return this.meshes.filter((mesh, i) => meshes.includes(mesh) || joined.includes(i));
  }

  /** From a mesh's own space, as its vertices are, to that space as its skeleton stands in the bind pose. */
  restPoseOf(mesh: number): Affine {
    return restPoseOf(this.meshes[mesh].skeleton!, this.meshes[mesh]);
  }

  /** Whether the figure may have gained or lost a mesh since the last call. It is cheap enough for every frame. */
  mayHaveChanged(): boolean {
    const { rigs, offsets } = this;
    const root = rootOf(rigs[0].skinned);
    const { version, arrivals } = MeshArrivals.of(root.getScene());
    let changed = root !== this.root || (version !== this.seen && this.isTouchedBy(arrivals));
    this.seen = version;
    this.root = root;
    for (let i = 1; i < rigs.length; i++) {
      const place = this.placeOf(i);
      const reach = PARTED * this.anatomy.stature * scaleOf(this.anatomy.toMesh[0]);
      for (let k = 0; k < 3; k++) changed ||= Math.abs(place[12 + k] - offsets[3 * i + k]) > reach;
    }
    return changed;
  }

  /** Whether its rigs have the meshes that they had. */
  isIntact(): boolean {
    const [before, now] = [this.rigs, figureOf(this.rigs[0].skinned)].map((rigs) =>
      rigs.flatMap(({ meshes }) => meshes),
    );
    return before.length === now.length && now.every((mesh) => before.includes(mesh));
  }

  /** Whether one of its meshes has left the scene, or one has come that may be its own. */
  private isTouchedBy(arrivals: number[]): boolean {
    const { meshes } = this.root.getScene();
    return (
      this.rigs.some((rig) => rig.meshes.some((mesh) => !meshes.includes(mesh))) ||
      arrivals.some(
        (arrival, i) => arrival > this.seen && mayJoin(meshes[i], this.rigs, this.scale * this.anatomy.height),
      )
    );
  }

  private placeOf(rig: number): Affine {
    invert(worldOf(this.rigs[0].skinned, this.world), this.undo);
    return compose(worldOf(this.rigs[rig].skinned, this.world), this.undo, this.beside);
  }
}

function tryToRead(mesh: AbstractMesh, isNeeded: boolean, skipped: Skipped[], subject: string): MeshSource[] {
  try {
    const source = new MeshSource(mesh, subject, MAX_TREE_VERTICES);
    // A scale of 0 is a way to hide things, and no fault.
    return isNeeded || isSound(source.bindMatrix()) ? [source] : [];
  } catch (error) {
    if (isNeeded || !(error instanceof DrapeError)) throw error;
    skipped.push({ mesh, reason: error.message });
    return [];
  }
}

/** A clone in the same place, such as a wardrobe's spare in another colour, is not something that its original is worn over. */
function withoutSpares(sources: MeshSource[], own: readonly AbstractMesh[]): MeshSource[] {
  const rankOf = ({ mesh }: MeshSource): number => 2 * Number(own.includes(mesh)) + Number(isShown(mesh));
  const areEqual = (a: ArrayLike<number>, b: ArrayLike<number>): boolean =>
    a.length === b.length &&
    Array.prototype.every.call(a, (value, i) => Math.abs(value - b[i]) <= ROUNDING * (1 + Math.abs(value)));
  const isCopy = (a: MeshSource, b: MeshSource): boolean =>
    areEqual(a.triangles, b.triangles) && areEqual(a.base, b.base) && areEqual(a.bindMatrix(), b.bindMatrix());
  return sources.filter(
    (source, i) =>
      own.includes(source.mesh) ||
      !sources.some((other, j) => (rankOf(other) - rankOf(source) || i - j) > 0 && isCopy(source, other)),
  );
}

/** A humanoid knows its own way up. Any other rig goes by the world's, so that must be the same too. */
function likenessOf(sources: MeshSource[], bindMatrices: Affine[], withUp: boolean): Likeness {
  const undo = invert(bindMatrices[0]);
  const scale = scaleOf(undo);
  const stretch = [0, 4, 8].map((row) => scale * Math.hypot(...bindMatrices[0].subarray(row, row + 3)));
  const numbers = sources.flatMap(({ mesh, morphWeights }, i) => [
    Number(isShown(mesh)),
    ...compose(bindMatrices[i], undo),
    ...morphWeights,
  ]);
  const up = withUp ? Array.from(undo.subarray(4, 7), (value) => value / scale) : [];
  return { shapes: sources.map(({ decoded }) => decoded), numbers: [numbers.length, ...stretch, ...numbers, ...up] };
}

const isAlike = (now: Likeness, before: Likeness): boolean =>
  now.shapes.length === before.shapes.length &&
  now.shapes.every((shape, i) => shape === before.shapes[i]) &&
  now.numbers.every((value, i) => Math.abs(value - before.numbers[i]) < ROUNDING * (1 + Math.abs(value)));

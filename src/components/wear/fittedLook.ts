// Turns a fit into the geometry and the morph targets of each of a garment's meshes.
import type { Geometry } from "@babylonjs/core/Meshes/geometry.js";
import type { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import { MorphTarget } from "@babylonjs/core/Morph/morphTarget.js";
import { MorphTargetManager } from "@babylonjs/core/Morph/morphTargetManager.js";
import {
  cross,
  deformationGradients,
  type FittedGarment,
  flipTriangles,
  normalized,
  type SkinWeights,
  subtract,
  type Vec3,
  vec3At,
} from "../../kernel/core.js";
import { writeSkin } from "../fit/rigData.js";
import { isBakedCorrective, isCorrective } from "../mesh/correctiveTargets.js";
import { buffersOf, geometryWith } from "../mesh/meshLayer.js";
import {
  BUFFER_OF_MORPH,
  managerLike,
  MORPH_KINDS,
  type MorphKind,
  targetsOf,
  withoutHandedness,
} from "../mesh/morphCopy.js";
import { type Affine, affineOf, compose, determinant, invert, transformed } from "../scene/affine.js";
import type { WearerReading } from "./bodies.js";
import type { Garment } from "./garments.js";

export interface Look {
  geometry: Geometry;
  numBoneInfluencers: number;
  morphTargetManager: MorphTargetManager | null;
  isMirrored: boolean;
  dispose(): void;
}

/** From the space of the wearer's reading to that of its vertices. Babylon skins each mesh in its own space. */
export function toWearerOf({ surface, mainIndex }: WearerReading): Affine {
  const matrix = surface.bindMatrices[mainIndex].slice();
  matrix.set(subtract(vec3At(matrix, 4), vec3At(surface.anchor, 0)), 12);
  return invert(matrix);
}

/** One mesh's vertices in one shape of the garment, in the wearer's space. */
class Shape {
  readonly positions: Float32Array;
  private readonly gradients: Float32Array;

  /** `points` are in the space of the wearer's reading. */
  constructor(
    private readonly rows: Uint32Array,
    private readonly spaces: [fromMesh: Affine, toWearer: Affine],
    { mesh }: Garment,
    points: Float32Array,
    scale: number,
  ) {
    const [local, gradients] = [
      transformed(spaces[1], points),
      deformationGradients(mesh.points, points, mesh.triangles, scale),
    ];
    this.positions = new Float32Array(3 * rows.length).map((_, i) => local[3 * rows[(i / 3) | 0] + (i % 3)]);
    this.gradients = new Float32Array(gradients.length);
    const [own, half, whole] = [0, 1, 2].map(() => new Float64Array(16));
    for (let at = 0; at < gradients.length; at += 9) {
      for (let i = 0; i < 9; i++) own[i + ((i / 3) | 0)] = gradients[at + i];
      compose(compose(this.spaces[0], own, half), this.spaces[1], whole);
      for (let i = 0; i < 9; i++) this.gradients[at + i] = whole[i + ((i / 3) | 0)];
    }
  }

  /** Shifts and tangents go as the cloth went. */
  carried(vectors: ArrayLike<number>, width: number, isUnit: boolean): Float32Array {
    return this.mapped(vectors, width, isUnit, (at, k) => vec3At(this.gradients, at + k));
  }

  /** Normals go by the cofactors, which turn over with a mirror. */
  normals(vectors: ArrayLike<number>): Float32Array {
    const isMirrored = determinant(this.spaces[0]) * determinant(this.spaces[1]) < 0;
    const [first, second] = isMirrored ? [2, 1] : [1, 2];
    return this.mapped(vectors, 3, true, (at, k) =>
      cross(vec3At(this.gradients, at + ((k + first) % 3)), vec3At(this.gradients, at + ((k + second) % 3))),
    );
  }

  private mapped(
    vectors: ArrayLike<number>,
    width: number,
    isUnit: boolean,
    imageOf: (at: number, axis: number) => Vec3,
  ): Float32Array {
    const out = new Float32Array(vectors);
    this.rows.forEach((row, vertex) => {
      const sum: [number, number, number] = [0, 0, 0];
      for (let axis = 0; axis < 3; axis++) {
        const image = imageOf(3 * row, axis);
        for (let k = 0; k < 3; k++) sum[k] += vectors[width * vertex + axis] * image[k];
      }
      out.set(isUnit ? normalized(sum) : sum, width * vertex);
    });
    return out;
  }
}

/** For the garment's mesh `s`, which must be as it was authored. `skin` has the skeleton's own indices. */
export function fittedLook(
  garment: Garment,
  s: number,
  fit: FittedGarment,
  skin: SkinWeights,
  wearer: WearerReading,
): Look {
  const [mesh, { surface }] = [garment.meshes[s], garment];
  const rows = Uint32Array.from(garment.pointsOfMesh[s], (point) => Math.max(0, point));
  const spaces: [Affine, Affine] = [affineOf(surface.bindMatrices[s]).fill(0, 12), toWearerOf(wearer)];
  const shapeOf = (points: Float32Array): Shape => new Shape(rows, spaces, garment, points, fit.scale);
  const authored = buffersOf(mesh.geometry!, 0);

  // The fit is of the two as they were morphed, so that much of each morph is in it already.
  const followed = fit.morphs.flatMap((shifts, i) =>
    shifts ? { shifts, leader: wearer.leaders[i], influence: wearer.wearer.morphs[i].influence } : [],
  );
  const unmorphed = fit.points.slice();
  for (const { shifts, influence } of followed) shifts.forEach((shift, i) => (unmorphed[i] -= influence * shift));
  const shape = shapeOf(unmorphed);
  const own = targetsOf(mesh.morphTargetManager).flatMap((target, i) => {
    if (isCorrective(target) || isBakedCorrective(target) || followed.some(({ leader }) => leader.name === target.name))
      return [];
    const shifts = shape.carried(
      authored.positions.map((value, k) => (target.getPositions()?.[k] ?? value) - value),
      3,
      false,
    );
    return { target, shifts, influence: surface.sources[s].morphWeights[i] ?? 0 };
  });
  const positions = shape.positions.slice();
  for (const { shifts, influence } of own) shifts.forEach((shift, i) => (positions[i] -= influence * shift));

  const isMirrored = determinant(spaces[0]) * determinant(spaces[1]) < 0;
  const normals = authored.normals && shape.normals(authored.normals);
  const tangents =
    authored.tangents &&
    shape.carried(authored.tangents, 4, true).map((value, i) => (isMirrored && i % 4 === 3 ? -value : value));
  const geometry = geometryWith(
    mesh,
    mesh.geometry!,
    { ...authored, positions, normals, tangents },
    mesh.isVertexBufferUpdatable("position"),
  );
  // Babylon culls the other side under a mirrored world matrix.
  if (isMirrored) geometry.setIndices(flipTriangles(surface.sources[s].triangles));
  const width = (3 * skin.weights.length) / fit.points.length;
  writeSkin(geometry, skin, width, rows);

  const targets = new Targets(mesh, geometry);
  for (const { target, shifts } of own) {
    const [ownNormals, ownTangents] = [target.getNormals(), target.getTangents()];
    targets.add(target, true, {
      Positions: positions.map((value, i) => value + shifts[i]),
      Normals: ownNormals && shape.normals(ownNormals),
      Tangents: ownTangents && shape.carried(ownTangents, 3, true),
      UVs: target.getUVs(),
      UV2s: target.getUV2s(),
      Colors: target.getColors(),
    });
  }
  for (const { leader, shifts } of followed) {
    const morphed = shapeOf(unmorphed.map((value, i) => value + shifts[i]));
    targets.add(leader, false, {
      Positions: positions.map((value, i) => value + morphed.positions[i] - shape.positions[i]),
      Normals: authored.normals && morphed.normals(authored.normals),
    });
  }
  const morphTargetManager = targets.finish();
  return {
    geometry,
    numBoneInfluencers: width,
    morphTargetManager,
    isMirrored,
    dispose() {
      targets.stopFollowing();
      // A clone of the worn garment may be using them.
      if (!mesh.getScene().meshes.some((other) => other.morphTargetManager === morphTargetManager))
        morphTargetManager?.dispose();
      if (geometry.meshes.length === 0 && !geometry.isDisposed()) geometry.dispose();
    },
  };
}

/** Morph targets that take their influence from others. */
class Targets {
  private readonly list: MorphTarget[] = [];
  private readonly observers: { remove(): void }[] = [];

  constructor(
    private readonly mesh: Mesh,
    private readonly geometry: Geometry,
  ) {}

  /** With `isMutual`, the leader takes its influence from the new one too. */
  add(leader: MorphTarget, isMutual: boolean, data: Partial<Record<MorphKind, ArrayLike<number> | null>>): void {
    const target = new MorphTarget(leader.name, leader.influence, this.mesh.getScene());
    for (const kind of MORPH_KINDS) if (data[kind]) target[`set${kind}`](data[kind] as Float32Array);
    this.observers.push(leader.onInfluenceChanged.add(() => (target.influence = leader.influence)));
    if (isMutual) this.observers.push(target.onInfluenceChanged.add(() => (leader.influence = target.influence)));
    this.list.push(target);
  }

  finish(): MorphTargetManager | null {
    const { list, mesh, geometry } = this;
    if (list.length === 0) return null;
    // A manager morphs only the kinds that all of its targets have.
    for (const kind of MORPH_KINDS.filter((one) => list.some((target) => target[`get${one}`]()))) {
      const base = geometry.getVerticesData(BUFFER_OF_MORPH[kind]);
      for (const target of list.filter((one) => base && !one[`get${kind}`]()))
        target[`set${kind}`](kind === "Tangents" ? withoutHandedness(base!) : new Float32Array(base!));
    }
    const plain = mesh.morphTargetManager ? undefined : new MorphTargetManager(mesh.getScene());
    const manager = managerLike(mesh.morphTargetManager ?? plain!, mesh, list);
    plain?.dispose();
    if (manager.numMaxInfluencers) manager.numMaxInfluencers = manager.numTargets;
    return manager;
  }

  stopFollowing(): void {
    for (const observer of this.observers.splice(0)) observer.remove();
  }
}

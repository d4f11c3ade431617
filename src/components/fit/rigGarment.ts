import { Matrix } from "@babylonjs/core/Maths/math.vector.js";
import type { Geometry } from "@babylonjs/core/Meshes/geometry.js";
import type { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import { MorphTarget } from "@babylonjs/core/Morph/morphTarget.js";
import { MorphTargetManager } from "@babylonjs/core/Morph/morphTargetManager.js";
import { flipTriangles, pickPoints, type SkinTransferResult } from "../../kernel/core.js";
import {
  type Affine,
  affineOf,
  compose,
  determinant,
  identity,
  invert,
  transformDirection,
  transformPoint,
  transpose,
} from "../scene/affine.js";
import { isBakedCorrective, isCorrective } from "../mesh/correctiveTargets.js";
import { undoCpuSkinning } from "../mesh/cpuSkinning.js";
import { fillModeOf, TRIANGLE_LIST } from "../mesh/faces.js";
import { isMeshWithVertices, isNode } from "../mesh/findMeshes.js";
import { authoredUnder, buffersOf, dress, geometryWith, refreshBounds } from "../mesh/meshLayer.js";
import type { MeshSource } from "../mesh/meshSource.js";
import {
  BUFFER_OF_MORPH,
  MORPH_KINDS,
  MorphCopy,
  type MorphKind,
  targetsOf,
  withoutHandedness,
} from "../mesh/morphCopy.js";
import type { Surface } from "../mesh/surface.js";
import { writeSkin } from "./rigData.js";

/**
 * Skins a garment that no Behavior is drawing. Babylon applies a skeleton's matrices in each mesh's own space, so the
 * garment takes the body's space too. `rig` is in bind space, and `rowOfVertex` gives each vertex's row in it.
 */
export function rigGarment(
  node: TransformNode,
  garment: Surface,
  bodyNode: TransformNode,
  body: Surface,
  rig: SkinTransferResult,
  rowOfVertex: Uint32Array,
): void {
  const wearer = body.sources[0].mesh;
  const toBody = invert(body.bindMatrices[0]);
  const leaders: MorphTarget[] = [];
  for (const { mesh, authored } of body.sources) {
    // The body's own targets outlive those that a fit has put in their place.
    const [own, shown] = [
      targetsOf(authoredUnder(mesh, -Infinity).morphTargetManager),
      targetsOf(authored.morphTargetManager),
    ];
    shown.forEach((target, i) => (leaders[i] ??= own[i] ?? target));
  }
  const width = rig.skin.weights.length / (rowOfVertex.reduce((a, b) => Math.max(a, b)) + 1);
  garment.sources.forEach((source, s) => {
    const mesh = source.mesh as Mesh;
    const rows = rowOfVertex.subarray(garment.firstVertices[s], garment.firstVertices[s + 1]);
    const matrix = compose(garment.bindMatrices[s], toBody);
    const followed = rig.morphs.flatMap((morph, i) => {
      const shifts = transformed(pickPoints(morph, rows), affineOf(toBody).fill(0, 12), transformPoint, 3);
      const isOwn = mesh.morphTargetManager?.getTargetByName(leaders[i].name);
      // A fix dents the body away from clothes, which must not follow.
      const isFix = isCorrective(leaders[i]) || isBakedCorrective(leaders[i]);
      return isOwn || isFix || !shifts.some(Boolean) ? [] : { leader: leaders[i], shifts };
    });
    // The garment fits the body as it is morphed now, so that much of each morph is in its shape already.
    const unmorph = (positions: Float32Array): Float32Array =>
      positions.map((value, i) =>
        followed.reduce((sum, { leader, shifts }) => sum - leader.influence * shifts[i], value),
      );
    const convert = (kind: MorphKind, data: ArrayLike<number>): Float32Array => {
      if (kind === "Positions") return unmorph(transformed(data, matrix, transformPoint, 3));
      if (kind === "Normals") return transformed(data, transpose(invert(matrix), identity()), transformDirection, 3);
      return kind === "Tangents" ? transformed(data, matrix, transformDirection, 3) : new Float32Array(data);
    };
    const old = mesh.geometry!;
    const geometry = movedGeometry(source, matrix, convert);
    writeSkin(geometry, rig.skin, width, rows);
    mesh.skeleton = wearer.skeleton;
    if (wearer.skeleton!.needInitialSkinMatrix) mesh.updatePoseMatrix(wearer.getPoseMatrix());
    dress(mesh, {
      geometry,
      numBoneInfluencers: width,
      morphTargetManager: morphsFor(mesh, geometry, convert, followed),
    });
    if (old.meshes.length === 0) old.dispose();
  });
  moveIntoSpaceOf(
    bodyNode,
    wearer,
    node,
    garment.sources.map(({ mesh }) => mesh),
  );
  for (const { mesh } of garment.sources) refreshBounds(mesh);
}

function transformed(
  data: ArrayLike<number>,
  matrix: Affine,
  transform: typeof transformDirection,
  width: number,
): Float32Array {
  const out = new Float32Array(data);
  for (let i = 0; i < out.length; i += width) transform(matrix, data, i, out, i);
  return out;
}

type Convert = (kind: MorphKind, data: ArrayLike<number>) => Float32Array;

function movedGeometry(source: MeshSource, matrix: Affine, convert: Convert): Geometry {
  const mesh = source.mesh as Mesh;
  undoCpuSkinning(mesh);
  const { positions, normals, tangents, ...rest } = buffersOf(mesh.geometry!, 0);
  const isMirrored = determinant(matrix) < 0;
  const geometry = geometryWith(
    mesh,
    mesh.geometry!,
    {
      ...rest,
      positions: convert("Positions", positions),
      normals: normals && convert("Normals", normals),
      tangents:
        tangents &&
        transformed(tangents, matrix, transformDirection, 4).map((value, i) =>
          isMirrored && i % 4 === 3 ? -value : value,
        ),
    },
    mesh.isVertexBufferUpdatable("position"),
  );
  if (!isMirrored) return geometry;
  // Babylon culls the other side under a mirrored world matrix.
  geometry.setIndices(flipTriangles(source.triangles));
  mesh.isUnIndexed = false;
  if (fillModeOf(mesh) !== TRIANGLE_LIST) mesh.overrideRenderingFillMode = TRIANGLE_LIST;
  return geometry;
}

/** The garment's own targets, in the new space, and one that follows each of the body's. */
function morphsFor(
  mesh: Mesh,
  geometry: Geometry,
  convert: Convert,
  followed: { leader: MorphTarget; shifts: Float32Array }[],
): MorphTargetManager | null {
  const own = mesh.morphTargetManager && new MorphCopy(mesh, mesh.morphTargetManager, convert);
  if (own) mesh.onDisposeObservable.addOnce(() => own.dispose());
  if (followed.length === 0) return own?.manager ?? null;
  const manager = own?.manager ?? new MorphTargetManager(mesh.getScene());
  // A manager morphs only the kinds that all of its targets have.
  const others = targetsOf(manager);
  const kinds = MORPH_KINDS.filter(
    (kind) => kind !== "Positions" && others.length > 0 && others.every((other) => other[`get${kind}`]()),
  );
  const base = new Float32Array(geometry.getVerticesData("position")!);
  manager.areUpdatesFrozen = true;
  for (const { leader, shifts } of followed) {
    const target = new MorphTarget(leader.name, leader.influence, mesh.getScene());
    target.setPositions(base.map((value, i) => value + shifts[i]));
    for (const kind of kinds) {
      const data = geometry.getVerticesData(BUFFER_OF_MORPH[kind]);
      if (data) target[`set${kind}`](kind === "Tangents" ? withoutHandedness(data) : new Float32Array(data));
    }
    manager.addTarget(target);
    const observer = leader.onInfluenceChanged.add(() => (target.influence = leader.influence));
    mesh.onDisposeObservable.addOnce(() => observer.remove());
  }
  if (manager.numMaxInfluencers) manager.numMaxInfluencers = manager.numTargets;
  manager.areUpdatesFrozen = false;
  return manager;
}

/** Gives the garment's meshes the body's world matrix, now and as the body moves. Whatever else hangs from them stays put. */
export function moveIntoSpaceOf(
  bodyNode: TransformNode,
  wearer: TransformNode,
  node: TransformNode,
  meshes: TransformNode[],
): void {
  const holders = meshes.every((mesh) => mesh.isDescendantOf(node)) ? [node] : meshes;
  const moved = new Set(holders);
  for (const mesh of meshes)
    for (let next = mesh; !moved.has(next); next = next.parent as TransformNode) moved.add(next);
  const attached = [...moved].flatMap((parent) =>
    parent
      .getChildren(undefined, true)
      .flatMap((child) => (isNode(child) && !moved.has(child) ? { child, parent } : [])),
  );
  for (const { child } of attached) child.setParent(null);
  for (const each of moved) place(each, Matrix.Identity());
  for (const holder of holders) {
    holder.detachFromBone();
    // Under the parent of several primitives, the garment would count as one of them.
    const parent = isMeshWithVertices(bodyNode) ? bodyNode : bodyNode.parent;
    const fromParent = parent ? Matrix.Invert(parent.computeWorldMatrix(true)) : Matrix.Identity();
    holder.parent = parent;
    place(holder, parent === wearer ? Matrix.Identity() : wearer.computeWorldMatrix(true).multiply(fromParent));
  }
  for (const mesh of meshes) mesh.computeWorldMatrix(true);
  for (const { child, parent } of attached) child.setParent(parent);
}

function place(node: TransformNode, matrix: Matrix): void {
  node.unfreezeWorldMatrix();
  node.scalingDeterminant = 1;
  node.setPivotMatrix(Matrix.Identity());
  const turn = node.rotationQuaternion ?? node.rotation.toQuaternion();
  matrix.decompose(node.scaling, turn, node.position);
  if (!node.rotationQuaternion) turn.toEulerAnglesToRef(node.rotation);
}

// Gives a garment's meshes their fit, their wearer's skeleton and their wearer's place, and takes all of that back.
import type { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import { countUp, type FittedGarment, SkinPacker, type SkinWeights } from "../../kernel/core.js";
import { moveIntoSpaceOf } from "../fit/rigGarment.js";
import { undoCpuSkinning } from "../mesh/cpuSkinning.js";
import { fillModeOf, TRIANGLE_LIST } from "../mesh/faces.js";
import { garmentOf, isNode, meshesAt } from "../mesh/findMeshes.js";
import { dress, refreshBounds } from "../mesh/meshLayer.js";
import { transformed } from "../scene/affine.js";
import type { WearerReading } from "./bodies.js";
import { fittedLook, type Look, toWearerOf } from "./fittedLook.js";
import type { Garment } from "./garments.js";
import { counterpartIn, rigFor, type Rigging } from "./ownBones.js";
import { addOwnSprings } from "./ownSprings.js";

/** No Behavior may be drawing the meshes, now or when the function that this returns takes the garment off. */
export function putOn(garment: Garment, fit: FittedGarment, wearer: WearerReading): () => void {
  const { meshes, ownBones } = garment;
  const rigging = rigFor(wearer, ownBones, transformed(toWearerOf(wearer), fit.joints), meshes[0].name);
  const skin = skinFor(garment, fit, wearer, rigging);
  const holder = meshesAt(garmentOf(meshes[0])).length === meshes.length ? garmentOf(meshes[0]) : meshes[0];
  const moved = [holder, ...meshes].flatMap((node) => [node, ...node.getChildren(isNode, true)]) as TransformNode[];
  const undos = [...new Set(moved)].map(rememberPlace);
  meshes.forEach((mesh, s) => {
    undoCpuSkinning(mesh);
    undos.push(changeLook(mesh, fittedLook(garment, s, fit, skin, wearer), rigging, wearer));
  });
  moveIntoSpaceOf(garmentOf(wearer.main), wearer.main, holder, meshes);
  for (const mesh of meshes) refreshBounds(mesh);
  const made = rigging.bones.map((bone) =>
    wearer.skeleton.bones.some(({ name }) => name === bone.name) ? undefined : bone,
  );
  undos.unshift(addOwnSprings(holder, garment.ownChains, made, fit.scale));
  return () => {
    for (const undo of undos) undo();
    rigging.dispose();
  };
}

/** The garment's own bones keep their weights, and the wearer's share what is left. */
function skinFor(
  { ownBones, data }: Garment,
  { skin }: FittedGarment,
  wearer: WearerReading,
  rigging: Rigging,
): SkinWeights {
  const hips =
    counterpartIn(wearer.skeleton, wearer.bones[wearer.data.bones.names.indexOf("hips")]) ?? wearer.skeleton.bones[0];
  const indices = wearer.bones.map((bone) => (counterpartIn(wearer.skeleton, bone) ?? hips).getIndex());
  const own = new Map(ownBones.map(({ number }, i) => [number, rigging.bones[i].getIndex()]));
  const { starts, joints, weights } = data.influences;
  const count = starts.length - 1;
  const width = skin.weights.length / count;
  const columns = new Map<number, Float32Array>();
  const add = (index: number, point: number, weight: number): void => {
    if (!columns.has(index)) columns.set(index, new Float32Array(count));
    columns.get(index)![point] += weight;
  };
  for (let point = 0; point < count; point++) {
    let left = 1;
    for (let i = starts[point]; own.size > 0 && i < starts[point + 1]; i++) {
      if (!own.has(joints[i])) continue;
      add(own.get(joints[i])!, point, weights[i]);
      left -= weights[i];
    }
    for (let i = width * point; i < width * (point + 1); i++)
      if (skin.weights[i] > 0) add(indices[skin.joints[i]], point, left * skin.weights[i]);
  }
  const packer = new SkinPacker(count, width);
  for (const [index, column] of columns) packer.add(index, column);
  return packer.finish(countUp(count));
}

function changeLook(mesh: Mesh, look: Look, { skeleton }: Rigging, { main }: WearerReading): () => void {
  const { geometry, numBoneInfluencers, morphTargetManager } = mesh;
  const { skeleton: ownSkeleton, isUnIndexed, overrideRenderingFillMode, alwaysSelectAsActiveMesh } = mesh;
  const [bounds, pose] = [mesh.getBoundingInfo(), mesh.getPoseMatrix().clone()];
  const wasInScene = mesh.getScene().skeletons.includes(ownSkeleton!);
  mesh.skeleton = skeleton;
  mesh.alwaysSelectAsActiveMesh ||= main.alwaysSelectAsActiveMesh;
  if (skeleton.needInitialSkinMatrix) mesh.updatePoseMatrix(main.getPoseMatrix());
  if (look.isMirrored) mesh.isUnIndexed = false;
  if (look.isMirrored && fillModeOf(mesh) !== TRIANGLE_LIST) mesh.overrideRenderingFillMode = TRIANGLE_LIST;
  dress(mesh, look);
  return () => {
    // A mesh that is being disposed has let go of its geometry already, and one given new geometry keeps that.
    if (mesh.geometry === look.geometry && !geometry!.isDisposed()) {
      undoCpuSkinning(mesh);
      // The file that the garment came in may have been disposed meanwhile, with its skeleton.
      const isThere = ownSkeleton && (mesh.getScene().skeletons.includes(ownSkeleton) || !wasInScene);
      Object.assign(mesh, {
        skeleton: isThere ? ownSkeleton : null,
        isUnIndexed,
        overrideRenderingFillMode,
        alwaysSelectAsActiveMesh,
      });
      mesh.updatePoseMatrix(pose);
      dress(mesh, { geometry: geometry!, numBoneInfluencers, morphTargetManager });
      mesh.setBoundingInfo(bounds);
      mesh.computeWorldMatrix(true);
    } else {
      Object.assign(mesh, { skeleton: null, morphTargetManager: null });
      if (geometry!.meshes.length === 0 && !geometry!.isDisposed()) geometry!.dispose();
    }
    look.dispose();
  };
}

function rememberPlace(node: TransformNode): () => void {
  const { parent, scalingDeterminant, isWorldMatrixFrozen } = node;
  const referral = node["_transformToBoneReferal"];
  const [position, rotation, scaling] = [node.position, node.rotation, node.scaling].map((vector) => vector.clone());
  const [turn, pivot] = [node.rotationQuaternion?.clone() ?? null, node.getPivotMatrix().clone()];
  const isAboutPivot = node.isUsingPostMultiplyPivotMatrix();
  return () => {
    if (node.isDisposed()) return;
    node.parent = parent?.isDisposed() ? null : parent;
    Object.assign(node, { scalingDeterminant, _transformToBoneReferal: referral, rotationQuaternion: turn });
    node.position.copyFrom(position);
    node.rotation.copyFrom(rotation);
    node.scaling.copyFrom(scaling);
    node.setPivotMatrix(pivot, isAboutPivot);
    node.computeWorldMatrix(true);
    if (isWorldMatrixFrozen) node.freezeWorldMatrix();
  };
}

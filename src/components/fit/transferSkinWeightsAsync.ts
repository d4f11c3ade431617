import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import {
  checkOptions,
  describe,
  DrapeError,
  MAX_FIT_VERTICES,
  type ParameterTable,
  SKIN_TRANSFER_PARAMETERS,
  type SkinTransferOptions,
  transferSkinWeightsInSteps,
} from "../../kernel/core.js";
import { isNode, meshesOf } from "../mesh/findMeshes.js";
import { authoredUnder, checkNotInstanced } from "../mesh/meshLayer.js";
import { pendingUnder, restack, STAGES } from "../mesh/stack.js";
import { countVertices, Surface } from "../mesh/surface.js";
import { runInSlices } from "../scene/runInSlices.js";
import { runOnWorkerOrHere } from "../workers/jobs.js";
import { otherMeshes } from "./fitBehavior.js";
import { FIT_RUN_PARAMETERS, type FitRunOptions } from "./fitOptions.js";
import { meshChangedError } from "./fitting.js";
import { outwardTriangles } from "./outward.js";
import { rigGarment } from "./rigGarment.js";
import { morphsOf, skinOf } from "./rigData.js";

export interface TransferSkinWeightsOptions extends SkinTransferOptions, FitRunOptions {}

export const TRANSFER_PARAMETERS: ParameterTable<TransferSkinWeightsOptions> = {
  ...SKIN_TRANSFER_PARAMETERS,
  ...FIT_RUN_PARAMETERS,
};

/**
 * Gives a garment the skeleton of the body that wears it, with skin weights and morph targets that follow the body's.
 * The garment must stand where it belongs on the body's bind pose. This changes it for good: its vertices move into the
 * body's space, and it is parented to move with the body. Its Behaviors are built again on the result.
 * @example
 * dress.addBehavior(new ShrinkwrapBehavior({ target: body, snap: "outside", offset: 0.005, pose: "bind" }));
 * await transferSkinWeightsAsync(body, dress);
 * dress.addBehavior(new ClothBehavior());
 */
export async function transferSkinWeightsAsync(
  body: TransformNode,
  garment: TransformNode,
  options: TransferSkinWeightsOptions = {},
): Promise<void> {
  for (const node of [body, garment]) {
    if (isNode(node)) continue;
    throw new DrapeError(
      "INVALID_ARGUMENT",
      `transferSkinWeightsAsync: it was given ${describe(node)}. Give two meshes.`,
    );
  }
  const subject = `transferSkinWeightsAsync to "${garment.name}"`;
  checkOptions(TRANSFER_PARAMETERS, options, subject);
  const { onProgress, signal, worker, ...settings } = options;
  const meshes = meshesOf(garment, subject);
  for (const mesh of meshes) checkNotInstanced(mesh, subject);
  const bodyMeshes = otherMeshes(body, meshes, "body", subject);
  if (bodyMeshes.some((mesh) => mesh.isDescendantOf(garment))) {
    throw new DrapeError(
      "INVALID_ARGUMENT",
      `${subject}: "${body.name}" hangs from the garment. Give it another parent.`,
    );
  }
  await settled([...meshes, ...bodyMeshes]);

  const worn = readBody(bodyMeshes, subject);
  const bare = new Surface(meshes, subject, MAX_FIT_VERTICES, worn.anchor, -Infinity);
  // Weights suit the fitted shape best, but must go on the garment's own vertices, which a reprojection replaces.
  const isSubdivided = countVertices(meshes, STAGES.wrapOnce) !== bare.vertexCount;
  const fitted = isSubdivided
    ? bare
    : new Surface(meshes, subject, MAX_FIT_VERTICES, worn.anchor, STAGES.surfaceDeform);
  const geometries = bare.sources.map(({ authored }) => authored.geometry);
  const from = {
    positions: worn.welded.positions,
    indices: outwardTriangles(worn),
    skin: skinOf(worn),
    morphs: morphsOf(worn),
  };
  const to = { positions: fitted.welded.positions, indices: outwardTriangles(fitted) };
  const [job, slicing] = [transferSkinWeightsInSteps, { onProgress, signal }];
  const rig = await (worker
    ? runOnWorkerOrHere("transferSkinWeightsInSteps", job, [from, to, settings], subject, slicing)
    : runInSlices(job(from, to, settings), subject, slicing));

  const changed =
    bodyMeshes.find((mesh) => mesh.isDisposed()) ??
    meshes.find(
      (mesh, s) =>
        authoredUnder(mesh, -Infinity).geometry !== geometries[s] ||
        geometries[s]!.getTotalVertices() !== bare.sources[s].vertexCount,
    );
  if (changed) throw meshChangedError(subject, changed, "Call it again.");
  restack(meshes, -Infinity, () => rigGarment(garment, bare, body, worn, rig, fitted.welded.pointOfVertex));
  await settled(meshes);
}

async function settled(meshes: AbstractMesh[]): Promise<void> {
  for (let pending; (pending = pendingUnder(meshes, STAGES.last));) await pending;
}

function readBody(meshes: AbstractMesh[], subject: string): Surface {
  const surface = new Surface(meshes, `${subject}, body`, MAX_FIT_VERTICES);
  const odd = surface.sources.find(({ skeleton }) => !skeleton || skeleton !== surface.sources[0].skeleton);
  if (!odd) return surface;
  const fault = odd.skeleton ? `has another skeleton than "${meshes[0].name}"` : "is not skinned";
  throw new DrapeError(
    "INVALID_MESH",
    `${subject}: "${odd.mesh.name}" ${fault}. Give the skinned body first, and the garment second.`,
  );
}

// Babylon morphs and skins whatever vertices a mesh has. A mesh whose vertices are morphed or skinned already keeps its
// manager and its skeleton, which clones may share, so it is that one mesh's draws and reads that leave them out.
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import { override } from "./overrides.js";

/** What a mesh's vertices have been through. */
export interface Applied {
  readonly isMorphed: boolean;
  readonly isSkinned: boolean;
}

/** By length: WebGPU writes a whole array, however long the uniform is. */
const zeros: Float32Array[] = [];

/** Keeps Babylon from doing again what `applied` says at the time. Returns what undoes that. */
export function deformOnce(mesh: Mesh, applied: Applied): () => void {
  const { _processRendering: draw, addInstance } = mesh;
  const undos = [mesh, ...mesh.instances].map((reader) => readOnce(reader, applied));
  undos.push(
    override(mesh, {
      // Every pass comes through here, shadows and outlines too, after it has bound its uniforms.
      _processRendering(drawn, subMesh, effect, fillMode, batch, isInstanced, onBeforeDraw, material) {
        const count = applied.isMorphed ? (mesh.morphTargetManager?.numInfluencers ?? 0) : 0;
        if (count > 0) effect.setFloatArray("morphTargetInfluences", (zeros[count] ??= new Float32Array(count)));
        draw.call(mesh, drawn, subMesh, effect, fillMode, batch, isInstanced, onBeforeDraw, material);
        // Or else a frozen material would keep the zeros for its next mesh.
        if (count > 0) mesh.getScene().resetCachedMaterial();
        return mesh;
      },
      addInstance(instance) {
        addInstance.call(mesh, instance);
        undos.push(readOnce(instance, applied));
      },
    }),
  );
  return () => undos.reverse().forEach((undo) => undo());
}

/** `getPositionData`, `getNormalsData` and `refreshBoundingInfo` all read through `_getData`. */
function readOnce(mesh: AbstractMesh, applied: Applied): () => void {
  const read = mesh._getData;
  return override(mesh, {
    _getData(options, data, kind) {
      const applySkeleton = options.applySkeleton && !applied.isSkinned;
      const applyMorph = options.applyMorph && !applied.isMorphed;
      // Picking would go on using the points that this keeps, and not those of later frames.
      const updatePositionsArray = Boolean(applySkeleton && mesh.skeleton) && options.updatePositionsArray;
      return read.call(mesh, { ...options, applySkeleton, applyMorph, updatePositionsArray }, data, kind);
    },
  });
}

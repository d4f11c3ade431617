// How many morph targets Babylon can draw on a mesh.
import type { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import { MorphTargetManager } from "@babylonjs/core/Morph/morphTargetManager.js";

/** The buffers in which Babylon keeps morph targets where it has no texture for them. */
const MORPH_BUFFER = /^(position|normal|tangent|color|uv2?_)\d+$/;

/** In a texture, each target is a layer. With one too many, Babylon would give up the texture for all of them. */
export function mostTargetsOf(mesh: Mesh, manager: MorphTargetManager): number {
  return manager.isUsingTextureForTargets ? mesh.getEngine().getCaps().texture2DArrayMaxLayerCount : Infinity;
}

/** Without a texture, as on WebGL1 and under NullEngine, each active target takes vertex attributes. */
export function mostActiveOf(mesh: Mesh, manager: MorphTargetManager): number {
  if (manager.isUsingTextureForTargets) return Infinity;
  const own = mesh.getVerticesDataKinds().filter((kind) => !MORPH_BUFFER.test(kind)).length;
  const { supportsNormals, supportsTangents, supportsUVs, supportsUV2s, supportsColors } = manager;
  const each =
    1 + [supportsNormals, supportsTangents, supportsUVs, supportsUV2s, supportsColors].filter(Boolean).length;
  const free = mesh.getEngine().getCaps().maxVertexAttribs - own - (mesh.hasInstances ? 4 : 0);
  return Math.max(1, Math.min(MorphTargetManager.MaxActiveMorphTargetsInVertexAttributeMode, Math.floor(free / each)));
}

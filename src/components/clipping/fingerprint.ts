import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import { undoCpuSkinning } from "../mesh/cpuSkinning.js";
import { authoredOf } from "../mesh/meshBinding.js";
import { authoredVerticesData, SKIN_KINDS } from "./mendedWeights.js";

const { imul } = Math;

/** FNV-1a over the float32 bits of lists of numbers, and the characters of strings. Saved fixes hold it: it must not change. */
export function hashOf(parts: (string | ArrayLike<number> | null | undefined)[]): number {
  let hash = 0x811c9dc5;
  for (const part of parts) {
    const numbers = typeof part === "string" ? Array.from(part, (letter) => letter.codePointAt(0)!) : (part ?? []);
    const words = new Uint32Array(new Float32Array(numbers).buffer);
    for (let i = 0; i < words.length; i++) {
      hash = imul(hash ^ words[i], 0x01000193);
      hash ^= hash >>> 15; // a float's news is in its high bits, which a product alone never carries down
    }
    hash = imul(hash ^ words.length, 0x01000193);
  }
  return hash >>> 0;
}

/** Stands for a mesh's own vertices, faces and skin weights. */
export function fingerprintOf(mesh: AbstractMesh): number {
  undoCpuSkinning(mesh);
  const buffers = ["position", ...SKIN_KINDS].map((kind) => authoredVerticesData(mesh, kind));
  return hashOf([authoredOf(mesh).geometry?.getIndices(), ...buffers]);
}

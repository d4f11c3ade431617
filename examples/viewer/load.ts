import type { AssetContainer } from "@babylonjs/core/assetContainer.js";
import type { Scene } from "@babylonjs/core/scene.js";

/** Reads .glb and .obj files into containers. Nothing is added to the scene, and no other host is asked for anything. */
export async function loadFiles(files: readonly File[], scene: Scene, warn: (error: Error) => void): Promise<AssetContainer[]> {
  const containers: AssetContainer[] = [];
  try {
    // An OBJ file's materials come in a file of their own, and people drop the two together.
    for (const file of files.filter(({ name }) => files.length === 1 || !/\.mtl$/i.test(name))) {
      // The loaders are large, and most samples need neither.
      const container = /\.obj$/i.test(file.name)
        ? await (await import("./loadObj.js")).loadObj(await file.text(), file.name.slice(0, -4), scene)
        : await (await import("./loadGlb.js")).loadGlb(new Uint8Array(await file.arrayBuffer()), scene, warn);
      containers.push(container);
      if (!container.meshes.some((mesh) => mesh.getTotalVertices() > 0)) throw new Error("It has no meshes.");
    }
    return containers;
  } catch (error) {
    for (const container of containers) container.dispose();
    throw error;
  }
}

export const namesOf = (files: readonly File[]): string => files.map(({ name }) => `“${name}”`).join(", ");

import type { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import { ClothBehavior } from "babylon-drape";
import { ClothSim, type MeshData } from "babylon-drape/kernel";

declare const mesh: Mesh, data: MeshData;
mesh.addBehavior(new ClothBehavior({ fabric: "silk", wind: [6, 0, 1] }));
export const positions: Float32Array = new ClothSim(data).positions;
// @ts-expect-error there is no such fabric
new ClothBehavior({ fabric: "tweed" });

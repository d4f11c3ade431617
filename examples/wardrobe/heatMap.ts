import type { Material } from "@babylonjs/core/Materials/material.js";
import type { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import type { FloatArray } from "@babylonjs/core/types.js";
import type { ClippingRegion } from "babylon-drape";
import { plainMaterial } from "../host/materials.js";

/** The depth, in metres, that is drawn fully red. */
export const HOTTEST = 0.02;
const GREY = 0.55;
const GHOST = 0.12;

/** Paints regions on their meshes, from yellow to red by depth. Garments turn to glass elsewhere, to show what is under them. */
export class HeatMap {
  private readonly _authored = new Map<Mesh, { material: Material | null; colors: FloatArray | null; hasVertexAlpha: boolean }>();
  private readonly _material: Material;

  /** `meshes` start with the body's. */
  constructor(private readonly _meshes: Mesh[], private readonly _bodyCount: number) {
    this._material = plainMaterial(_meshes[0].getScene(), "#ffffff", 0.9);
  }

  show(regions: ClippingRegion[]): void {
    this._meshes.forEach((mesh, index) => {
      const { material, hasVertexAlpha } = mesh, isGarment = index >= this._bodyCount;
      if (!this._authored.has(mesh)) this._authored.set(mesh, { material, hasVertexAlpha, colors: mesh.getVerticesData("color") });
      const colors = new Float32Array(4 * mesh.getTotalVertices()).map((_, i) => (i % 4 < 3 ? GREY : isGarment ? GHOST : 1));
      const worst = new Map<number, number>();
      for (const { vertices, depths } of regions.filter((region) => region.mesh === mesh)) {
        vertices.forEach((vertex, i) => worst.set(vertex, Math.max(worst.get(vertex) ?? 0, depths[i])));
      }
      for (const [vertex, depth] of worst) {
        if (depth > 0) colors.set([1, 0.7 * Math.max(0, 1 - depth / HOTTEST) ** 2, 0, 1], 4 * vertex);
      }
      mesh.setVerticesData("color", colors, false, 4);
      Object.assign(mesh, { material: this._material, hasVertexAlpha: isGarment });
    });
  }

  hide(): void {
    for (const [mesh, { colors, ...looks }] of this._authored) {
      if (colors) mesh.setVerticesData("color", colors, false, colors.length / mesh.getTotalVertices());
      else mesh.removeVerticesData("color");
      Object.assign(mesh, looks);
    }
    this._authored.clear();
  }
}

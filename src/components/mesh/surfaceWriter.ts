import type { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import { Shading } from "../../kernel/core.js";
import { identity, invert, transformPoint, transpose } from "../affine.js";
import { lastWorldOf } from "../world.js";
import { MeshBinding } from "./meshBinding.js";
import type { Surface } from "./surface.js";

/** Draws a surface's meshes at given points of the world, until it is disposed. */
export class SurfaceWriter {
  private readonly shading: Shading;
  private readonly bindings: MeshBinding[];
  private readonly world = identity();
  private readonly toLocal = identity();
  private readonly matrices = new Float32Array(32);

  constructor(surface: Surface) {
    this.shading = new Shading(surface.welded.positions, surface.drawnVertices());
    this.bindings = surface.sources.map(({ mesh }, s) => new MeshBinding(mesh as Mesh, surface.firstVertices[s]));
  }

  /** `points` are relative to `origin`. The meshes' world matrices must be up to date. */
  write(points: Float32Array, origin: ArrayLike<number>, mirrored: boolean): void {
    const { toLocal, matrices } = this;
    this.shading.setPoints(points, mirrored);
    for (let i = 0; i < this.bindings.length; i++) {
      const binding = this.bindings[i];
      if (binding.mesh.isDisposed()) continue;
      const world = lastWorldOf(binding.mesh, this.world);
      matrices.set(invert(world, toLocal));
      transformPoint(toLocal, origin, 0, matrices, 12);
      this.shading.write(transpose(world, matrices, 16), binding.buffers);
      binding.upload();
    }
  }

  dispose(): void {
    for (const binding of this.bindings) binding.release();
    this.shading.dispose();
  }
}

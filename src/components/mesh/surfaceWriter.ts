import type { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import { Shading } from "../../kernel/core.js";
import { identity, invert, transformPoint, transpose } from "../affine.js";
import { lastWorldOf } from "../world.js";
import { MeshBinding } from "./meshBinding.js";
import type { Surface } from "./surface.js";

/** Draws a surface's meshes at given points of the world, until it is disposed. */
export class SurfaceWriter {
  private readonly shading: Shading;
  private readonly surface: Surface;
  private bindings: MeshBinding[] = [];
  private readonly world = identity();
  private readonly toLocal = identity();
  private readonly matrices = new Float32Array(32);

  constructor(surface: Surface) {
    this.shading = new Shading(surface.welded.positions, surface.drawnVertices());
    this.surface = surface;
  }

  /** `points` are relative to `origin`. The meshes' world matrices must be up to date. */
  write(points: Float32Array, origin: ArrayLike<number>, mirrored: boolean): void {
    const { toLocal, matrices } = this;
    if (this.bindings.length === 0) this.bind();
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

  /** Takes the meshes over. `write` does so if need be. */
  bind(): void {
    const { sources, firstVertices } = this.surface;
    this.bindings = sources.flatMap(({ mesh }, s) => (mesh.isDisposed() ? [] : new MeshBinding(mesh as Mesh, firstVertices[s])));
  }

  /** Gives the meshes back to the GPU's skinning, until the next `write`. */
  release(): void {
    while (this.bindings.length > 0) this.bindings.shift()!.release();
  }

  dispose(): void {
    this.release();
    this.shading.dispose();
  }
}

import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import { countUp, framesOf, Shading } from "../../kernel/core.js";
import { identity, invert, transformPoint, transpose } from "../scene/affine.js";
import { lastWorldOf } from "../scene/world.js";
import { LodLevels, stopFollowing } from "./lodLevels.js";
import { MeshBinding } from "./meshBinding.js";
import type { MeshSource } from "./meshSource.js";
import { perShape } from "./perShape.js";
import { skinSeam } from "./seamSkinner.js";
import type { Surface } from "./surface.js";

export const shadingFramesOf = perShape((surface) => framesOf(surface.welded.positions, surface.drawnVertices()));

/** Draws a surface's meshes at given points of the world, until it is disposed. */
export class SurfaceWriter {
  private readonly shading: Shading;
  private readonly surface: Surface;
  private readonly seams: Map<AbstractMesh, { source: MeshSource; vertices: Uint32Array }>;
  private readonly bindings: MeshBinding[] = [];
  private readonly levels: LodLevels[] = [];
  private readonly world = identity();
  private readonly toLocal = identity();
  private readonly matrices = new Float32Array(32);

  /** `seams` are points that always follow their skinning, and are sewn to other meshes. */
  constructor(surface: Surface, seams: readonly number[] = []) {
    this.shading = new Shading(surface.welded.positions, surface.drawnVertices(), shadingFramesOf(surface));
    this.surface = surface;
    const { sources, firstVertices, welded } = surface;
    const sewn = new Set(seams);
    this.seams = new Map(
      sources.map((source, s) => {
        const vertices = countUp(sewn.size && source.vertexCount).filter((vertex) =>
          sewn.has(welded.pointOfVertex[firstVertices[s] + vertex]),
        );
        return [source.mesh, { source, vertices }];
      }),
    );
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
      const { source, vertices } = this.seams.get(binding.mesh)!;
      if (vertices.length > 0) skinSeam(source, vertices, binding.buffers.positions);
      binding.upload();
      this.levels[i].update();
    }
  }

  /** Takes the meshes over. `write` does so if need be. */
  bind(): void {
    const { sources, firstVertices } = this.surface;
    sources.forEach((source, s) => {
      const mesh = source.mesh as Mesh;
      if (mesh.isDisposed()) return;
      stopFollowing(mesh);
      const binding = new MeshBinding(mesh, firstVertices[s]);
      this.bindings.push(binding);
      this.levels.push(new LodLevels(binding, source));
    });
  }

  /** Gives the meshes back to the GPU's skinning, until the next `write`. */
  release(): void {
    while (this.levels.length > 0) this.levels.shift()!.dispose();
    while (this.bindings.length > 0) this.bindings.shift()!.release();
  }

  dispose(): void {
    this.release();
    this.shading.dispose();
  }
}

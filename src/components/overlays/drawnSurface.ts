import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import { DrapeError, MAX_TREE_VERTICES } from "../../kernel/core.js";
import { transformPoint } from "../scene/affine.js";
import { authoredOf, bindingOf } from "../mesh/meshBinding.js";
import { PosedSurface } from "../mesh/posedSurface.js";
import { Surface } from "../mesh/surface.js";
import { DrapeScene } from "../scene/drapeScene.js";
import { unitsPerMetreOf } from "../scene/world.js";

/** Meshes' vertices where they are drawn: fitted, morphed, skinned or simulated, one mesh after another. */
export class DrawnSurface {
  readonly meshes: readonly AbstractMesh[];
  /** The meshes at rest, in metres. It is read again when a fit gives them other geometry. */
  surface!: Surface;
  /** In the scene's world space and units. */
  positions = new Float32Array(0);
  private readonly subject: string;
  private posed: PosedSurface | undefined;
  private geometries: unknown[] = [];

  /** Throws if the meshes cannot be read. */
  constructor(meshes: readonly AbstractMesh[], subject: string) {
    this.meshes = meshes;
    this.subject = subject;
    this.read();
  }

  /** Undefined if the meshes cannot be read. An overlay then has nothing to show, which is no reason to stop a frame. */
  static tryOf(meshes: readonly AbstractMesh[]): DrawnSurface | undefined {
    try {
      return meshes.length > 0 && !meshes.some((mesh) => mesh.isDisposed())
        ? new DrawnSurface(meshes, "Overlay")
        : undefined;
    } catch (error) {
      if (error instanceof DrapeError) return undefined;
      throw error;
    }
  }

  /** Brings `positions` up to date. False if a mesh is gone, unreadable, or has no sound transform. */
  update(): boolean {
    const { meshes } = this;
    for (let s = 0; s < meshes.length; s++) {
      if (meshes[s].isDisposed()) return false;
      if (authoredOf(meshes[s]).geometry !== this.geometries[s] && !this.readAgain()) return false;
    }
    const {
      posed,
      positions,
      surface: {
        firstVertices,
        welded: { pointOfVertex },
      },
    } = this;
    if (!posed?.update()) return false;
    const { points, origin } = posed;
    const units = unitsPerMetreOf(meshes[0]);
    for (let s = 0; s < meshes.length; s++) {
      const simulated = bindingOf(meshes[s])?.buffers.positions;
      const world = meshes[s].getWorldMatrix().m;
      for (let vertex = firstVertices[s], own = 0; vertex < firstVertices[s + 1]; vertex++, own++) {
        if (simulated) transformPoint(world, simulated, 3 * own, positions, 3 * vertex);
        else
          for (let k = 0; k < 3; k++)
            positions[3 * vertex + k] = units * (points[3 * pointOfVertex[vertex] + k] + origin[k]);
      }
    }
    return true;
  }

  dispose(): void {
    this.posed?.dispose();
    this.posed = undefined;
  }

  private read(): void {
    const { meshes } = this;
    this.dispose();
    this.geometries = meshes.map((mesh) => authoredOf(mesh).geometry);
    this.surface = new Surface([...meshes], this.subject, MAX_TREE_VERTICES);
    this.posed = new PosedSurface(this.surface, DrapeScene.of(meshes[0].getScene()));
    if (this.positions.length !== 3 * this.surface.vertexCount)
      this.positions = new Float32Array(3 * this.surface.vertexCount);
  }

  private readAgain(): boolean {
    try {
      this.read();
      return true;
    } catch (error) {
      if (error instanceof DrapeError) return false;
      throw error;
    }
  }
}

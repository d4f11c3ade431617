import type { PosedSurface } from "../mesh/posedSurface.js";
import { SurfaceWriter } from "../mesh/surfaceWriter.js";
import type { FarCloth } from "./farCloth.js";
import type { Simulation } from "./simulation.js";

/** Turns particles into what is drawn. */
export interface ClothOutput {
  /** Where the garment's points are drawn, relative to the pose's origin. */
  readonly points: Float32Array;
  /** Shows the cloth `blend` of the way from its pose to its simulated shape. `scale` is as the simulation takes it. */
  show(simulation: Simulation, blend: number, scale: number, far?: FarCloth): void;
  showPose(): void;
  /** Leaves the meshes to their own skinning, until the next `show`. */
  release(): void;
  dispose(): void;
}

/** Shows cloth in the vertices of its meshes. */
export class VertexOutput implements ClothOutput {
  readonly points: Float32Array;
  private readonly posed: PosedSurface;
  private readonly writer: SurfaceWriter;

  /** `seams` are the points that are sewn to meshes which are not part of the cloth. */
  constructor(posed: PosedSurface, seams: readonly number[] | undefined) {
    this.posed = posed;
    this.points = new Float32Array(posed.points.length);
    this.writer = new SurfaceWriter(posed.surface, seams);
    this.writer.bind();
  }

  show(simulation: Simulation, blend: number, scale: number, far?: FarCloth): void {
    const { points } = this;
    const { points: pose, origin, mirrored } = this.posed;
    if (simulation.proxy)
      simulation.proxy.spread(simulation.readParticles(), simulation.readContacts(), pose, points, scale);
    else simulation.readParticles(points);
    for (let i = 0; blend < 1 && i < points.length; i++) points[i] = pose[i] + blend * (points[i] - pose[i]);
    far?.mixInto(points);
    this.writer.write(points, origin, mirrored);
  }

  showPose(): void {
    this.points.set(this.posed.points);
    this.writer.write(this.points, this.posed.origin, this.posed.mirrored);
  }

  release(): void {
    this.writer.release();
  }

  dispose(): void {
    this.writer.dispose();
  }
}

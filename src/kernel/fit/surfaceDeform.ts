import { checkPositions, type MeshData } from "../mesh/meshData.js";
import { Arena, disposedError, writePoints } from "../wasm/arena.js";
import type { Address } from "../wasm/exports.js";
import { wasm } from "../wasm/runtime.js";
import { checkOut, ResultBuffer } from "./resultBuffer.js";
import { bindSurface, type SurfaceBinding, type SurfaceDeformOptions } from "./surfaceBinding.js";
import { finish } from "../work.js";

/** A finished binding, ready to evaluate. Those who run `bindSurface` in slices make one themselves. */
export class BoundSurface {
  private readonly arena = new Arena();
  private readonly targetVertexCount: number;
  private readonly drivers: Address;
  private readonly result: ResultBuffer;
  private state: Address;

  constructor({ rest, pointOfVertex, targetRest, faces, drivers, weights }: SurfaceBinding) {
    const { arena } = this;
    const faceCount = faces.starts.length - 1;
    const pointCount = drivers.starts.length - 1;
    this.targetVertexCount = targetRest.length / 3;
    const driverWords = 4 * (this.targetVertexCount + faceCount);
    this.drivers = arena.words(driverWords);
    writePoints(this.drivers, targetRest);
    this.result = new ResultBuffer(arena, rest, pointOfVertex, pointCount);
    this.state = wasm().deformCreate(
      this.drivers,
      arena.words(driverWords),
      this.targetVertexCount,
      arena.ints(faces.starts),
      arena.ints(faces.items),
      faceCount,
      arena.ints(drivers.starts),
      arena.ints(drivers.items),
      arena.floats(weights),
      pointCount,
    );
  }

  /** The source's positions for this shape of the target. Given `out`, it allocates nothing. */
  evaluate(targetPositions: Float32Array, out?: Float32Array): Float32Array {
    if (!this.state) throw disposedError("SurfaceDeform");
    checkPositions(targetPositions, this.targetVertexCount, "SurfaceDeform", "targetPositions");
    if (out !== undefined) checkOut(out, this.result.vertexCount, "SurfaceDeform");
    writePoints(this.drivers, targetPositions);
    wasm().deformEvaluate(this.state, this.result.shifts);
    return this.result.read(out);
  }

  dispose(): void {
    if (this.state) wasm().release(this.state);
    this.state = 0;
    this.arena.free();
  }
}

/**
 * Makes one mesh follow another's surface. Both are given in the same space, in the pose in which they belong together.
 * @example
 * const follower = new SurfaceDeform(coat, coatProxy);
 * follower.evaluate(simulation.positions, coatPositions); // each frame
 * follower.dispose();
 */
export class SurfaceDeform extends BoundSurface {
  constructor(source: MeshData, target: MeshData, options?: SurfaceDeformOptions) {
    super(finish(bindSurface(source, target, options)));
  }
}

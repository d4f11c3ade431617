import { areaNormal } from "../../kernel/core.js";
import { COLORS, type Ramp, writeRampColor } from "./colors.js";
import type { DrawnSurface } from "./drawnSurface.js";
import type { OverlayLayer } from "./overlayLayer.js";
import { Sketch } from "./sketch.js";

/** The brightness of a face that is seen edge on. Some shading keeps folds readable. */
const DARKEST = 0.5;

/** Colours a surface by a value for each vertex, over whatever material it has. */
export class HeatMap {
  private readonly layer: OverlayLayer;
  private readonly sketch: Sketch;
  private readonly faceNormal = new Float64Array(3);
  private colors = new Float32Array(0);
  private normals = new Float32Array(0);

  constructor(layer: OverlayLayer, name: string, hiddenOpacity = 0) {
    this.layer = layer;
    this.sketch = new Sketch(layer, name, "surface", hiddenOpacity);
  }

  /** Adds a surface to the coming frame. `hottest` gets the ramp's last colour, Infinity grey, and NaN none. */
  add(
    { positions, surface: { triangles, welded } }: DrawnSurface,
    values: ArrayLike<number>,
    ramp: Ramp,
    hottest: number,
  ): void {
    const { pointOfVertex } = welded;
    if (values.length !== pointOfVertex.length) return; // a fit has just changed the vertices
    if (this.colors.length < 4 * values.length) {
      this.colors = new Float32Array(4 * values.length);
      this.normals = new Float32Array(3 * values.length);
    }
    const {
      colors,
      normals,
      faceNormal,
      sketch,
      layer: { forward },
    } = this;
    for (let vertex = 0; vertex < values.length; vertex++) {
      writeRampColor(ramp, values[vertex] / hottest, colors, 4 * vertex);
      if (Number.isNaN(values[vertex])) colors[4 * vertex + 3] = 0;
      else if (values[vertex] === Infinity) colors.set(COLORS.unlimited, 4 * vertex);
    }
    normals.fill(0);
    // The welded faces: a double-sided mesh's own would cancel out.
    for (let t = 0, { triangles: faces, vertexOfPoint: first } = welded; t < faces.length; t += 3) {
      areaNormal(positions, first[faces[t]], first[faces[t + 1]], first[faces[t + 2]], faceNormal);
      for (let i = 0; i < 9; i++) normals[3 * faces[t + ((i / 3) | 0)] + (i % 3)] += faceNormal[i % 3];
    }
    for (let t = 0; t < triangles.length; t += 3) {
      if (colors[4 * triangles[t] + 3] + colors[4 * triangles[t + 1] + 3] + colors[4 * triangles[t + 2] + 3] === 0)
        continue;
      for (let corner = t; corner < t + 3; corner++) {
        const vertex = triangles[corner],
          n = 3 * pointOfVertex[vertex];
        const length = Math.sqrt(normals[n] ** 2 + normals[n + 1] ** 2 + normals[n + 2] ** 2) || 1;
        const facing =
          Math.abs(normals[n] * forward.x + normals[n + 1] * forward.y + normals[n + 2] * forward.z) / length;
        const shade = DARKEST + (1 - DARKEST) * facing;
        sketch.point(
          positions[3 * vertex],
          positions[3 * vertex + 1],
          positions[3 * vertex + 2],
          colors,
          4 * vertex,
          shade,
        );
      }
    }
  }

  flush(): void {
    this.sketch.flush();
  }

  dispose(): void {
    this.sketch.dispose();
  }
}

import { areaNormal } from "../mesh/measure.js";

/**
 * For each point, the linear map that took the faces round it from one shape to another: nine numbers, the images of x, y
 * and z. Thickness grows by `scale`. Normals, tangents and small shifts follow it.
 */
export function deformationGradients(
  before: Float32Array,
  after: Float32Array,
  triangles: Uint32Array,
  scale: number,
): Float32Array {
  const gradients = new Float32Array(3 * before.length);
  const totals = new Float64Array(before.length / 3);
  const [was, now, dual] = [new Float64Array(3), new Float64Array(3), new Float64Array(6)];
  for (let t = 0; t < triangles.length; t += 3) {
    const [a, b, c] = [3 * triangles[t], 3 * triangles[t + 1], 3 * triangles[t + 2]];
    const area = areaNormal(before, triangles[t], triangles[t + 1], triangles[t + 2], was);
    const newArea = areaNormal(after, triangles[t], triangles[t + 1], triangles[t + 2], now);
    if (!(area > 0 && newArea > 0)) continue;
    // The basis dual to the two edges, times the area: (c - a) x n, and n x (b - a).
    for (let k = 0; k < 3; k++) {
      const i = (k + 1) % 3;
      const j = (k + 2) % 3;
      dual[k] = ((before[c + i] - before[a + i]) * was[j] - (before[c + j] - before[a + j]) * was[i]) / area;
      dual[3 + k] = (was[i] * (before[b + j] - before[a + j]) - was[j] * (before[b + i] - before[a + i])) / area;
    }
    for (let row = 0; row < 3; row++) {
      for (let k = 0; k < 3; k++) {
        const value =
          dual[row] * (after[b + k] - after[a + k]) +
          dual[3 + row] * (after[c + k] - after[a + k]) +
          (scale * was[row] * now[k]) / newArea;
        gradients[3 * a + 3 * row + k] += value;
        gradients[3 * b + 3 * row + k] += value;
        gradients[3 * c + 3 * row + k] += value;
      }
    }
    for (let corner = t; corner < t + 3; corner++) totals[triangles[corner]] += area;
  }
  for (let i = 0; i < gradients.length; i++) {
    const total = totals[(i / 9) | 0];
    gradients[i] = total > 0 ? gradients[i] / total : (i % 9) % 4 === 0 ? scale : 0;
  }
  return gradients;
}

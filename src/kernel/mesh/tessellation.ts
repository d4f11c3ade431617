/** Triangles cut into equal ones, in their own planes. The old vertices keep their numbers, and the new ones follow. */
export class Tessellation {
  /** Each old triangle gives `segments`² in a row, wound as it was. */
  readonly triangles: Uint32Array;
  /** Three for each vertex: the old vertices that it lies between, and their weights, of which the first is over 0. */
  readonly parents: Uint32Array;
  readonly weights: Float32Array;

  constructor(triangles: Uint32Array, vertexCount: number, segments: number) {
    const [parents, weights, cut]: number[][] = [[], [], []];
    const known = new Map<string, number>();
    const vertexAt = (corners: number[], shares: number[]): number => {
      const used = [0, 1, 2].filter((k) => shares[k] > 0);
      const key = used.map((k) => `${corners[k]} ${shares[k]}`).join();
      if (!known.has(key)) {
        known.set(key, known.size);
        for (let i = 0; i < 3; i++) {
          parents.push(corners[used[i] ?? used[0]]);
          weights.push(i < used.length ? shares[used[i]] / segments : 0);
        }
      }
      return known.get(key)!;
    };
    for (let vertex = 0; vertex < vertexCount; vertex++) vertexAt([vertex], [segments]);
    for (let t = 0; t < triangles.length; t += 3) {
      // In sorted order, so that a file which turns the winding numbers the new vertices alike.
      const corners = Array.from(triangles.subarray(t, t + 3)).sort((a, b) => a - b);
      const isTurned = triangles[t + ((triangles.indexOf(corners[0], t) - t + 1) % 3)] !== corners[1];
      const at = (i: number, j: number): number => vertexAt(corners, [segments - i - j, i, j]);
      const add = (a: number, b: number, c: number): number => (isTurned ? cut.push(a, c, b) : cut.push(a, b, c));
      for (let j = 0; j < segments; j++) {
        for (let i = 0; i + j < segments; i++) {
          add(at(i, j), at(i + 1, j), at(i, j + 1));
          if (i + j + 1 < segments) add(at(i + 1, j), at(i + 1, j + 1), at(i, j + 1));
        }
      }
    }
    this.triangles = Uint32Array.from(cut);
    this.parents = Uint32Array.from(parents);
    this.weights = Float32Array.from(weights);
  }

  get vertexCount(): number {
    return this.parents.length / 3;
  }

  /** Blends `size` numbers for each old vertex into as many for each vertex. */
  interpolate(
    values: ArrayLike<number>,
    size: number,
    out: Float32Array = new Float32Array(size * this.vertexCount),
  ): Float32Array {
    const { parents, weights } = this;
    for (let at = 0, to = 0; at < parents.length; at += 3) {
      for (let k = 0; k < size; k++) {
        let sum = 0;
        for (let i = at; i < at + 3; i++) if (weights[i] > 0) sum += weights[i] * values[size * parents[i] + k];
        out[to++] = sum;
      }
    }
    return out;
  }
}

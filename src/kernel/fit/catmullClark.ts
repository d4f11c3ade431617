// Catmull and Clark 1978, with the border rules of DeRose, Kass and Truong 1998.
import type { Lists } from "../mesh/topology.js";

/**
 * One step of subdivision for one topology. The finer mesh lists the old points, then one per edge, then one per
 * face; so a point keeps its index at every finer level. Its face k is the quad at the coarser mesh's corner k.
 */
export class Refinement {
  readonly faces: Lists;
  readonly pointCount: number;
  private readonly edgeCount: number;
  private readonly ends: Uint32Array;
  private readonly edgeOfCorner: Uint32Array;
  private readonly facesAtEdge: Uint32Array;
  private readonly facesAtPoint: Uint32Array;
  private readonly edgesAtPoint: Uint32Array;
  private readonly creasesAtPoint: Uint32Array;

  constructor(private readonly coarse: Lists, private readonly coarseCount: number) {
    const { starts, items } = coarse;
    this.ends = new Uint32Array(2 * items.length);
    this.edgeOfCorner = new Uint32Array(items.length);
    this.facesAtEdge = new Uint32Array(items.length);
    this.facesAtPoint = new Uint32Array(coarseCount);
    this.edgesAtPoint = new Uint32Array(coarseCount);
    this.creasesAtPoint = new Uint32Array(coarseCount);
    this.edgeCount = this.findEdges();
    for (let end = 0; end < 2 * this.edgeCount; end++) {
      this.edgesAtPoint[this.ends[end]]++;
      if (this.isCrease(end >> 1)) this.creasesAtPoint[this.ends[end]]++;
    }
    this.pointCount = coarseCount + this.edgeCount + starts.length - 1;
    this.faces = { starts: new Uint32Array(items.length + 1).map((_, face) => 4 * face), items: this.quads() };
  }

  /** `values` has `width` numbers per coarse point. With `straightBorders`, borders are only cut in half: UV islands need that. */
  apply(values: ArrayLike<number>, width: number, straightBorders = false): Float32Array {
    const out = new Float32Array(width * this.pointCount);
    const sums = new Float64Array(this.pointCount);
    for (let k = 0; k < width; k++) {
      this.gatherFaces(values, width, k, sums.fill(0));
      this.gatherEdges(values, width, k, sums);
      this.weighPoints(values, width, k, sums, straightBorders);
      for (let point = 0; point < sums.length; point++) out[width * point + k] = sums[point];
    }
    return out;
  }

  /** A border, or an edge where three sheets meet. A double-sided mesh has four faces at each edge, and stays smooth. */
  private isCrease(edge: number): boolean {
    return this.facesAtEdge[edge] % 2 === 1;
  }

  private findEdges(): number {
    const { coarse: { starts, items }, ends } = this;
    const lastAtLower = new Int32Array(this.coarseCount).fill(-1);
    const previous = new Int32Array(items.length);
    let count = 0;
    for (let face = 0; face < starts.length - 1; face++) {
      for (let corner = starts[face]; corner < starts[face + 1]; corner++) {
        const next = items[corner + 1 < starts[face + 1] ? corner + 1 : starts[face]];
        const lower = Math.min(items[corner], next);
        const higher = Math.max(items[corner], next);
        let edge = lastAtLower[lower];
        while (edge >= 0 && ends[2 * edge + 1] !== higher) edge = previous[edge];
        if (edge < 0) {
          previous[(edge = count++)] = lastAtLower[lower];
          lastAtLower[lower] = edge;
          ends[2 * edge] = lower;
          ends[2 * edge + 1] = higher;
        }
        this.edgeOfCorner[corner] = edge;
        this.facesAtEdge[edge]++;
        this.facesAtPoint[items[corner]]++;
      }
    }
    return count;
  }

  private quads(): Uint32Array {
    const { coarse: { starts, items }, coarseCount, edgeOfCorner } = this;
    const quads = new Uint32Array(4 * items.length);
    for (let face = 0; face < starts.length - 1; face++) {
      for (let corner = starts[face], before = starts[face + 1] - 1; corner < starts[face + 1]; before = corner++) {
        quads[4 * corner] = items[corner];
        quads[4 * corner + 1] = coarseCount + edgeOfCorner[corner];
        quads[4 * corner + 2] = coarseCount + this.edgeCount + face;
        quads[4 * corner + 3] = coarseCount + edgeOfCorner[before];
      }
    }
    return quads;
  }

  /** Finishes the face points, and gives each edge and each smooth point the mean of those round it. */
  private gatherFaces(values: ArrayLike<number>, width: number, k: number, sums: Float64Array): void {
    const { coarse: { starts, items }, coarseCount, edgeOfCorner, facesAtEdge, facesAtPoint, creasesAtPoint } = this;
    for (let face = 0; face < starts.length - 1; face++) {
      let centre = 0;
      for (let corner = starts[face]; corner < starts[face + 1]; corner++) centre += values[width * items[corner] + k];
      centre /= starts[face + 1] - starts[face];
      sums[coarseCount + this.edgeCount + face] = centre;
      for (let corner = starts[face]; corner < starts[face + 1]; corner++) {
        sums[coarseCount + edgeOfCorner[corner]] += centre / facesAtEdge[edgeOfCorner[corner]];
        if (creasesAtPoint[items[corner]] === 0) sums[items[corner]] += centre / facesAtPoint[items[corner]];
      }
    }
  }

  /** Finishes the edge points, and adds to each point the mean of its neighbours: all of them, or those along its crease. */
  private gatherEdges(values: ArrayLike<number>, width: number, k: number, sums: Float64Array): void {
    const { coarseCount, ends, creasesAtPoint, edgesAtPoint } = this;
    for (let edge = 0; edge < this.edgeCount; edge++) {
      const isCrease = this.isCrease(edge);
      const middle = (values[width * ends[2 * edge] + k] + values[width * ends[2 * edge + 1] + k]) / 2;
      sums[coarseCount + edge] = isCrease ? middle : (middle + sums[coarseCount + edge]) / 2;
      for (let end = 2 * edge; end < 2 * edge + 2; end++) {
        const point = ends[end];
        if (!isCrease && creasesAtPoint[point] > 0) continue;
        sums[point] += values[width * ends[end ^ 1] + k] / (isCrease ? 2 : edgesAtPoint[point]);
      }
    }
  }

  private weighPoints(values: ArrayLike<number>, width: number, k: number, sums: Float64Array, straightBorders: boolean): void {
    for (let point = 0; point < this.coarseCount; point++) {
      const own = values[width * point + k];
      const valence = this.edgesAtPoint[point];
      const creases = this.creasesAtPoint[point];
      if (creases === 0 && valence > 0) sums[point] = (sums[point] + (valence - 2) * own) / valence;
      else if (creases === 2 && valence > 2 && !straightBorders) sums[point] = (sums[point] + 3 * own) / 4;
      else sums[point] = own;
    }
  }
}

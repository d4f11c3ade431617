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

  constructor(
    private readonly coarse: Lists,
    private readonly coarseCount: number,
  ) {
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
    this.faces = { starts: new Uint32Array(items.length + 1), items: this.quads() };
    for (let face = 0; face <= items.length; face++) this.faces.starts[face] = 4 * face;
  }

  /** `values` has `width` numbers per coarse point. With `straightBorders`, borders are only cut in half: UV islands need that. */
  apply(values: ArrayLike<number>, width: number, straightBorders = false): Float32Array {
    const out = new Float32Array(width * this.pointCount);
    // Three numbers at a time share the walk through the topology. Past the last, the last is repeated.
    const triples = new Float32Array(3 * this.coarseCount);
    for (let k = 0; k < width; k += 3) {
      const [y, z] = [Math.min(k + 1, width - 1), Math.min(k + 2, width - 1)];
      if (width === 3) triples.set(values);
      for (let at = 0, from = 0; width !== 3 && at < triples.length; at += 3, from += width) {
        triples[at] = values[from + k];
        triples[at + 1] = values[from + y];
        triples[at + 2] = values[from + z];
      }
      const sums = new Float64Array(3 * this.pointCount);
      this.gatherFaces(triples, sums);
      this.gatherEdges(triples, sums);
      this.weighPoints(triples, sums, straightBorders);
      if (width === 3) out.set(sums);
      for (let at = 0, to = 0; width !== 3 && at < sums.length; at += 3, to += width) {
        out[to + k] = sums[at];
        out[to + y] = sums[at + 1];
        out[to + z] = sums[at + 2];
      }
    }
    return out;
  }

  /** A border, or an edge where three sheets meet. A double-sided mesh has four faces at each edge, and stays smooth. */
  private isCrease(edge: number): boolean {
    return this.facesAtEdge[edge] % 2 === 1;
  }

  private findEdges(): number {
    const {
      coarse: { starts, items },
      ends,
    } = this;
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
    const {
      coarse: { starts, items },
      coarseCount,
      edgeOfCorner,
    } = this;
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
  private gatherFaces(values: Float32Array, sums: Float64Array): void {
    const {
      coarse: { starts, items },
      coarseCount,
      edgeCount,
      edgeOfCorner,
      facesAtEdge,
      facesAtPoint,
      creasesAtPoint,
    } = this;
    for (let face = 0; face < starts.length - 1; face++) {
      const start = starts[face],
        end = starts[face + 1],
        size = end - start;
      let x = 0,
        y = 0,
        z = 0;
      for (let corner = start; corner < end; corner++) {
        const at = 3 * items[corner];
        x += values[at];
        y += values[at + 1];
        z += values[at + 2];
      }
      // Morphs, skin weights and masks are zero nearly everywhere.
      if (x === 0 && y === 0 && z === 0) continue;
      addShare(sums, coarseCount + edgeCount + face, x, y, z, size);
      for (let corner = start; corner < end; corner++) {
        const point = items[corner],
          edge = edgeOfCorner[corner];
        addShare(sums, coarseCount + edge, x, y, z, size * facesAtEdge[edge]);
        if (creasesAtPoint[point] === 0) addShare(sums, point, x, y, z, size * facesAtPoint[point]);
      }
    }
  }

  /** Finishes the edge points, and adds to each point the mean of its neighbours: all of them, or those along its crease. */
  private gatherEdges(values: Float32Array, sums: Float64Array): void {
    const { coarseCount, edgeCount, ends, creasesAtPoint, edgesAtPoint } = this;
    for (let edge = 0; edge < edgeCount; edge++) {
      const isCrease = this.isCrease(edge);
      const a = ends[2 * edge],
        b = ends[2 * edge + 1],
        at = 3 * (coarseCount + edge);
      const ax = values[3 * a],
        ay = values[3 * a + 1],
        az = values[3 * a + 2];
      const bx = values[3 * b],
        by = values[3 * b + 1],
        bz = values[3 * b + 2];
      const ofEnds = isCrease ? 0.5 : 0.25,
        ofFaces = isCrease ? 0 : 0.5;
      sums[at] = ofEnds * (ax + bx) + ofFaces * sums[at];
      sums[at + 1] = ofEnds * (ay + by) + ofFaces * sums[at + 1];
      sums[at + 2] = ofEnds * (az + bz) + ofFaces * sums[at + 2];
      if (isCrease || creasesAtPoint[a] === 0) addShare(sums, a, bx, by, bz, isCrease ? 2 : edgesAtPoint[a]);
      if (isCrease || creasesAtPoint[b] === 0) addShare(sums, b, ax, ay, az, isCrease ? 2 : edgesAtPoint[b]);
    }
  }

  private weighPoints(values: Float32Array, sums: Float64Array, straightBorders: boolean): void {
    for (let point = 0; point < this.coarseCount; point++) {
      const valence = this.edgesAtPoint[point];
      const creases = this.creasesAtPoint[point];
      const isSmooth = creases === 0 && valence > 0;
      const isOnCurve = creases === 2 && valence > 2 && !straightBorders;
      for (let at = 3 * point; at < 3 * point + 3; at++) {
        if (isSmooth) sums[at] = (sums[at] + (valence - 2) * values[at]) / valence;
        else sums[at] = isOnCurve ? (sums[at] + 3 * values[at]) / 4 : values[at];
      }
    }
  }
}

function addShare(sums: Float64Array, point: number, x: number, y: number, z: number, divisor: number): void {
  const share = 1 / divisor;
  sums[3 * point] += share * x;
  sums[3 * point + 1] += share * y;
  sums[3 * point + 2] += share * z;
}

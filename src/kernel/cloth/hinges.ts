// Bending: a hinge across each inner edge, which keeps its rest angle.
import { areaNormal, distanceBetween } from "../mesh/measure.js";
import { Arena } from "../wasm/arena.js";
import * as layout from "../wasm/clothLayout.js";
import type { Address } from "../wasm/exports.js";
import { floats, wasm } from "../wasm/runtime.js";
import { Batches, type Members } from "./batches.js";
import type { Fabric } from "./fabric.js";
import type { Particles } from "./particles.js";
import { isPinnedFace, type Pattern } from "./pattern.js";
import { Stencil } from "./stencil.js";

const { abs, max, min, sqrt } = Math;

/**
 * B × length² / area is exact for equilateral triangles. Quads can also bend through their diagonals, so they need
 * stiffer sides to match a plate in a bend, and softer diagonals to match it in a twist.
 */
const QUAD_HINGE = 1.35;
const DIAGONAL_HINGE = 0.85;
/** Bending forces are renewed this often per radian of the hinges' natural oscillation. */
const BENDS_PER_RADIAN = 3;
/** A hinge is flat within this many radians. */
const FLAT = 1e-3;

const oneNormal = new Float64Array(3);
const otherNormal = new Float64Array(3);

export class Hinges {
  private readonly arena = new Arena();
  /** A stencil while the whole rest shape is flat. */
  private list: Stencil | Batches | undefined;
  /** Per hinge: its stiffness, 0 if it has a needle for a face; its rest angle's cosine and sine; its two tips' heights. */
  private readonly stiffnesses: Float32Array;
  private readonly angles: Float32Array;
  private readonly heights: Float32Array;

  constructor(
    private readonly cloth: Address,
    private readonly pattern: Pattern,
    private readonly pinned: Uint8Array,
    private readonly particles: Particles,
    private readonly hinges: Members,
  ) {
    this.stiffnesses = new Float32Array(hinges.sources.length);
    this.angles = new Float32Array(2 * hinges.sources.length);
    this.heights = new Float32Array(2 * hinges.sources.length);
  }

  /** Returns the longest time between two solves. */
  measure(rest: Float32Array, { bendStiffness, density }: Fabric, inverseMasses: Float32Array): number {
    const { stiffnesses, angles } = this;
    const area = this.measureShapes(rest, bendStiffness);
    const list = this.listFor(
      stiffnesses.every((stiffness, i) => !stiffness || (angles[2 * i] > 0 && abs(angles[2 * i + 1]) < FLAT)),
    );
    if (list instanceof Stencil) return list.write(rest, stiffnesses, this.heights, inverseMasses);
    const memory = floats();
    list.copyMasses(inverseMasses);
    stiffnesses.forEach((stiffness, i) => {
      memory[list.wordOf(i, layout.HINGE_COSINE)] = angles[2 * i];
      memory[list.wordOf(i, layout.HINGE_SINE)] = angles[2 * i + 1];
      memory[list.wordOf(i, layout.HINGE_COMPLIANCE)] = min(layout.LIMP, 1 / stiffness);
    });
    // On a grid of cells of area A, one hinge swings at about √(6 B / density) / A.
    return area / stiffnesses.length / (BENDS_PER_RADIAN * sqrt((6 * bendStiffness) / density));
  }

  dispose(): void {
    this.arena.free();
  }

  private listFor(isFlat: boolean): Stencil | Batches {
    const { arena, particles, hinges, cloth } = this;
    if (this.list && isFlat === this.list instanceof Stencil) return this.list;
    arena.free();
    const list = (this.list = isFlat ? new Stencil(arena, particles, hinges.members) : this.batched());
    wasm().clothSetList(cloth, layout.LIST_STENCIL, list.address, list instanceof Stencil ? list.size : 0);
    wasm().clothSetList(cloth, layout.LIST_HINGES, list.address, list instanceof Stencil ? 0 : list.batchCount);
    return list;
  }

  private batched(): Batches {
    const {
      hinges: { members },
      pinned,
    } = this;
    const batches = new Batches(this.arena, this.particles, layout.HINGE_ROWS, this.hinges);
    const counts = new Uint32Array(pinned.length);
    for (let i = 0; i < members.length; i++) if (!pinned[members[i]]) counts[members[i]]++;
    const memory = floats();
    for (let i = 0; i < members.length; i++) {
      const at = batches.wordOf(i >> 2, layout.HINGE_CROWD);
      memory[at] = max(memory[at], counts[members[i]]);
    }
    return batches;
  }

  /** A hinge's stiffness is B × length² / area. Returns the sum of those areas. */
  private measureShapes(rest: Float32Array, bendStiffness: number): number {
    const {
      pattern,
      pinned,
      hinges: { members, sources },
    } = this;
    let totalArea = 0;
    for (let i = 0; i < sources.length; i++) {
      const edge = sources[i];
      const start = members[4 * i];
      const end = members[4 * i + 1];
      const otherTip = members[4 * i + 3];
      const length = distanceBetween(rest, start, end);
      const one = areaNormal(rest, start, end, members[4 * i + 2], oneNormal);
      const other = areaNormal(rest, start, otherTip, end, otherNormal);
      let cos = 0;
      let sin = 0;
      for (let k = 0; k < 3; k++) {
        cos += oneNormal[k] * otherNormal[k];
        sin += oneNormal[k] * (rest[3 * otherTip + k] - rest[3 * start + k]) * length;
      }
      const face = (pattern.edges.sides[2 * edge] / 3) | 0;
      const otherFace = (pattern.edges.sides[2 * edge + 1] / 3) | 0;
      // A pinned face does not bend, so the hinge beside it spans half the distance and is twice as stiff.
      const area =
        ((isPinnedFace(pattern, pinned, face) ? 0 : one) + (isPinnedFace(pattern, pinned, otherFace) ? 0 : other)) / 2;
      const quadSides = pattern.inQuad[face] + pattern.inQuad[otherFace];
      const factor = pattern.isDiagonal[edge] ? DIAGONAL_HINGE : 1 + ((QUAD_HINGE - 1) * quadSides) / 2;
      // A needle has no normal worth the name.
      const sound = min(one, other) > 1e-3 * length * length;
      this.stiffnesses[i] = sound ? min(layout.LIMP, (factor * bendStiffness * length * length) / area) : 0;
      this.angles[2 * i] = sound ? cos / (one * other) : 0;
      this.angles[2 * i + 1] = sound ? sin / (one * other) : 0;
      this.heights[2 * i] = one / length;
      this.heights[2 * i + 1] = other / length;
      totalArea += area;
    }
    return totalArea;
  }
}

// Turns a pattern, a rest shape and a fabric into the solver's masses and constraints. Mass comes from area and
// compliance from material constants, so that a finer mesh is the same cloth.
import { areaNormal, distanceBetween } from "../mesh/measure.js";
import { Arena } from "../wasm/arena.js";
import * as layout from "../wasm/clothLayout.js";
import type { Address } from "../wasm/exports.js";
import { floats, wasm } from "../wasm/runtime.js";
import { Tethers } from "./tethers.js";
import { Batches } from "./batches.js";
import { CoarseStretch } from "./coarseStretch.js";
import type { Fabric } from "./fabric.js";
import { Hinges } from "./hinges.js";
import { Particles } from "./particles.js";
import { aroundEdges, faceRecords, type Pattern } from "./pattern.js";

const { max, min } = Math;

/** A particle among tiny faces weighs at least this share of the mean, or its neighbours could not pull through it. */
const MIN_MASS_SHARE = 0.15;
/** Radians of shear at which the weave jams. */
const JAMMING_ANGLE = 0.35;
/**
 * Yarn buckles under almost no load, but a straight edge cannot. Unless it may shorten instead, a mesh folds only
 * along its edges ("membrane locking"). So in compression its stiffness is this many B / length², two Euler loads;
 * but not below this many m/s² × density × length (100 edges' weight), or coarse cloth would shrink as it lies;
 * nor below this share of the shear stiffness, for what will not skew, such as paper, will not gather either.
 */
const BUCKLING_STIFFNESS = 20;
const BUCKLING_PER_WEIGHT = 1000;
const BUCKLING_PER_SHEAR = 0.03;

const normal = new Float64Array(3);

export class Constraints {
  readonly particles: Particles;
  private readonly arena = new Arena();
  private readonly pattern: Pattern;
  private readonly pinned: Uint8Array;
  private readonly stretch: Batches;
  private readonly coarseStretch: CoarseStretch | undefined;
  private readonly shears: Batches;
  private readonly hinges: Hinges;
  private readonly tethers: Tethers | undefined;
  private readonly faceAreas: Float32Array;
  private readonly particleAreas: Float32Array;
  private readonly inverseMasses: Float32Array;

  /** Hands `cloth` its lists. What lies wholly among the pins is left out, unless the cloth may land on it. */
  constructor(
    cloth: Address,
    pattern: Pattern,
    rest: Float32Array,
    pinned: Uint8Array,
    hasTethers: boolean,
    hasCoarseStretch: boolean,
    selfCollision: boolean,
  ) {
    const { arena } = this;
    const { count, triangles, edges, isDiagonal } = (this.pattern = pattern);
    this.pinned = pinned;
    this.faceAreas = new Float32Array(triangles.length / 3);
    this.particleAreas = new Float32Array(count);
    this.inverseMasses = new Float32Array(count);

    const stretch = aroundEdges(pattern, pinned, 2, (edge) => !isDiagonal[edge]);
    const shears = aroundEdges(pattern, pinned, 4, (edge) => isDiagonal[edge] === 1);
    const hinges = aroundEdges(pattern, pinned, 4, (edge) => edges.sides[2 * edge + 1] >= 0);
    const needed = selfCollision ? [triangles] : [stretch.members, hinges.members];
    const particles = (this.particles = new Particles(cloth, rest, pinned, ...needed));
    this.stretch = new Batches(arena, particles, layout.STRETCH_ROWS, stretch);
    this.coarseStretch = hasCoarseStretch
      ? new CoarseStretch(arena, particles, this.stretch, rest, triangles, pinned)
      : undefined;
    this.shears = new Batches(arena, particles, layout.SHEAR_ROWS, shears);
    this.hinges = new Hinges(cloth, pattern, pinned, particles, hinges);
    this.tethers = hasTethers ? new Tethers(arena, particles, stretch, shears, rest, pinned) : undefined;

    const faces = faceRecords(pattern, pinned, particles, selfCollision);
    const setBatches = (which: number, batches?: Batches): void =>
      wasm().clothSetList(cloth, which, batches?.address ?? 0, batches?.batchCount ?? 0);
    wasm().clothSetList(cloth, layout.LIST_FACES, arena.ints(faces), faces.length / layout.FACE_WORDS);
    setBatches(layout.LIST_STRETCH, this.stretch);
    setBatches(layout.LIST_COARSE_STRETCH, this.coarseStretch?.batches);
    setBatches(layout.LIST_SHEARS, this.shears);
    setBatches(layout.LIST_TETHERS, this.tethers?.batches);
  }

  /** Writes everything that depends on the rest shape or the fabric. Returns the longest time between hinge solves. */
  measure(rest: Float32Array, fabric: Fabric, gravity: number): number {
    this.measureParticles(rest, fabric);
    this.measureStretch(rest, fabric);
    this.coarseStretch?.measure(rest, this.inverseMasses);
    this.measureShears(rest, fabric);
    this.tethers?.measure(rest, (fabric.density * gravity) / fabric.stretchStiffness);
    return this.hinges.measure(rest, fabric, this.inverseMasses);
  }

  dispose(): void {
    this.hinges.dispose();
    this.arena.free();
  }

  /** The area of the face on one side of an edge; 0 if there is none. */
  private areaAt(edge: number, side: number): number {
    const corner = this.pattern.edges.sides[2 * edge + side];
    return corner < 0 ? 0 : this.faceAreas[(corner / 3) | 0];
  }

  private measureParticles(rest: Float32Array, { density }: Fabric): void {
    const { particles, pinned, faceAreas, particleAreas } = this;
    const { count, triangles, edges } = this.pattern;
    const memory = floats();
    let total = 0;
    for (let t = 0; t < faceAreas.length; t++) {
      total += faceAreas[t] =
        areaNormal(rest, triangles[3 * t], triangles[3 * t + 1], triangles[3 * t + 2], normal) / 2;
    }
    particleAreas.fill(0);
    for (let corner = 0; corner < triangles.length; corner++)
      particleAreas[triangles[corner]] += faceAreas[(corner / 3) | 0] / 3;
    // A quad's corners get a quarter each, whichever way it was cut.
    const { members, sources } = this.shears;
    for (let i = 0; i < sources.length; i++) {
      for (let side = 0; side < 2; side++) {
        const moved = this.areaAt(sources[i], side) / 12;
        particleAreas[members[4 * i + side]] -= (this.areaAt(sources[i], 0) + this.areaAt(sources[i], 1)) / 12;
        particleAreas[members[4 * i + 2 + side]] -= moved;
        particleAreas[members[4 * i + 3 - side]] += 3 * moved;
      }
    }
    const leastArea = max((MIN_MASS_SHARE * total) / count, 1e-12);
    particles.points.forEach((point, particle) => {
      const at = particles.wordOf(particle);
      const inverseMass = pinned[point] ? 0 : 1 / (density * max(particleAreas[point], leastArea));
      memory[at + layout.PARTICLE_INVERSE_MASS] = this.inverseMasses[point] = inverseMass;
      memory[at + layout.PARTICLE_SPAN] = 0;
      for (let k = 0; k < 3; k++) memory[at + layout.PARTICLE_REST + k] = rest[3 * point + k];
    });
    for (let end = 0; end < edges.ends.length; end++) {
      if (particles.ofPoint[edges.ends[end]] < 0) continue;
      // No point of a triangle is farther from a corner than 1/√3 of its longest side.
      const at = particles.wordOf(particles.ofPoint[edges.ends[end]]) + layout.PARTICLE_SPAN;
      memory[at] = max(memory[at], 0.6 * distanceBetween(rest, edges.ends[end], edges.ends[end ^ 1]));
    }
  }

  /** k × area / length² is exact for rectangles and for equilateral triangles. */
  private measureStretch(
    rest: Float32Array,
    { stretchStiffness, shearStiffness, bendStiffness, density }: Fabric,
  ): void {
    const { stretch } = this;
    const memory = floats();
    stretch.copyMasses(this.inverseMasses);
    for (let i = 0; i < stretch.sources.length; i++) {
      const length = distanceBetween(rest, stretch.members[2 * i], stretch.members[2 * i + 1]);
      const area = this.areaAt(stretch.sources[i], 0) + this.areaAt(stretch.sources[i], 1);
      const shape = max(area / (length * length || 1), 0.05);
      const squared = length * length || 1;
      const buckling = min(
        stretchStiffness,
        max(
          (BUCKLING_STIFFNESS * bendStiffness) / squared,
          density * length * BUCKLING_PER_WEIGHT,
          BUCKLING_PER_SHEAR * shearStiffness,
        ),
      );
      memory[stretch.wordOf(i, layout.STRETCH_REST)] = length;
      memory[stretch.wordOf(i, layout.STRETCH_COMPLIANCE)] = 1 / (stretchStiffness * shape);
      memory[stretch.wordOf(i, layout.STRETCH_SLACK_COMPLIANCE)] = min(layout.LIMP, 1 / (buckling * shape));
    }
  }

  /** A shear of γ changes the constraint by 2 A γ, and stores G A γ² / 2. */
  private measureShears(rest: Float32Array, { shearStiffness }: Fabric): void {
    const { shears } = this;
    const { members, sources } = shears;
    const memory = floats();
    shears.copyMasses(this.inverseMasses);
    for (let i = 0; i < sources.length; i++) {
      const p = distanceBetween(rest, members[4 * i], members[4 * i + 1]);
      const q = distanceBetween(rest, members[4 * i + 2], members[4 * i + 3]);
      const area = max(this.areaAt(sources[i], 0) + this.areaAt(sources[i], 1), 1e-12);
      memory[shears.wordOf(i, layout.SHEAR_REST)] = (p * p - q * q) / 2;
      memory[shears.wordOf(i, layout.SHEAR_COMPLIANCE)] = min(layout.LIMP, (4 * area) / shearStiffness);
      memory[shears.wordOf(i, layout.SHEAR_LIMIT)] = 2 * area * JAMMING_ANGLE;
    }
  }
}

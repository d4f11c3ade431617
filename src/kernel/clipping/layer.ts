import { areaNormal, distanceBetween, pickPoints } from "../mesh/measure.js";
import type { Influences } from "../mesh/skin.js";
import { edgesOf, type Lists, neighboursOf } from "../mesh/topology.js";
import { Arena, readPoints, withArena, writePoints } from "../wasm/arena.js";
import { FACING_ANY } from "../wasm/clippingLayout.js";
import type { Address } from "../wasm/exports.js";
import { HIT_DISTANCE, HIT_TRIANGLE, HIT_WEIGHTS, HIT_WORDS } from "../wasm/layout.js";
import { extendWasm } from "../wasm/extension.js";
import { floats, ints, wasm } from "../wasm/runtime.js";
import { addCorrectives, type Articulation, type Corrective } from "./articulation.js";
import { plus } from "./fields.js";
import type { Lengths } from "./settings.js";

const { ceil, min } = Math;

const MOST_SAMPLES_PER_EDGE = 8;

/** One welded layer of an outfit. */
export interface LayerData {
  /** Layers of one rank, such as boots and gloves, are not compared with each other. */
  rank: number;
  /** In the space that `poses` act on. */
  points: Float32Array;
  /** Neighbours wound alike. */
  triangles: Uint32Array;
  influences: Influences;
  /** For each pose, the joints' matrices to the world, as {@link Skin} takes them. The first pose is the rest pose. */
  poses: Float32Array[];
  /** The poses from this one on were made up, and so may never be taken. */
  firstGuess: number;
  /** If set, only so many poses, from the first, are looked at for the regions that clip. */
  reported?: number;
  /** For each morph, how far it moves each point; undefined if it leaves this layer alone. */
  morphs: (Float32Array | undefined)[];
  /** Roughly the way each point faces at rest, in the world. */
  normals: Float32Array;
  /** 1 for a point that must not move. */
  excluded: Uint8Array;
  seeThrough: boolean;
  /** Left out, its weights stay, and one shape serves all its poses. */
  articulation?: Articulation;
  /** Those that it has already. */
  correctives?: Corrective[];
}

/** Per point, the first face met by its ray: Infinity, -1 and 0 on a miss. */
export interface Cast {
  distances: Float32Array;
  triangles: Int32Array;
  /** Between the point's outward normal and the face's. */
  cosines: Float32Array;
}

/** A place in a triangle, by the weights of its second and third corners. */
export type Nearest = Record<"triangle" | "distance" | "v" | "w", number>;

export const readFloats = (address: Address, count: number): Float32Array =>
  floats().slice(address >>> 2, (address >>> 2) + count);

/** A layer in wasm memory, which can be put in any of its poses and have rays cast from it and at it. */
export class Layer {
  readonly data: LayerData;
  readonly count: number;
  readonly edgeEnds: Uint32Array;
  readonly neighbours: Lists;
  /** 1 for a point on an open border. */
  readonly onBorder: Uint8Array;
  /** The points at rest, in the world. */
  readonly home: Float32Array;
  /** The share of the surface at rest that each point stands for. */
  readonly areas: Float32Array;
  /** The unit direction towards the wearer at each point, at rest. */
  inward: Float32Array = new Float32Array(0);
  influences: Influences;
  /** They act in every pose that it is put in. */
  correctives: readonly Corrective[];
  readonly handle: Address;
  readonly tree: Address;
  private readonly arena = new Arena();
  private readonly at: Record<
    "uncorrected" | "shape" | "steps" | "depths" | "matrices" | "points" | "inward" | "facing",
    Address
  >;
  /** 1 if its points move inward, and -1 if outward. */
  private readonly way: number;
  private readonly lengths: Lengths;
  /** What has been added to `data.points`. */
  private shifts: (Float32Array | undefined)[] = [];

  constructor(data: LayerData, lengths: Lengths, way: number) {
    const { arena } = this;
    this.way = way;
    this.lengths = lengths;
    const { triangles, influences } = (this.data = data);
    this.influences = influences;
    this.correctives = data.correctives ?? [];
    const count = (this.count = data.points.length / 3);
    const { ends, sides } = edgesOf(triangles, count);
    this.edgeEnds = ends;
    this.neighbours = neighboursOf(ends, count);
    this.onBorder = new Uint8Array(count);
    for (let i = 0; i < ends.length; i++) if (sides[i | 1] < 0) this.onBorder[ends[i]] = 1;

    const at = (this.at = {
      uncorrected: arena.points(data.points),
      shape: arena.points(data.points),
      steps: arena.words(4 * count),
      depths: arena.words(count),
      matrices: arena.floats(data.poses[0]),
      points: arena.words(4 * count),
      inward: arena.words(4 * count),
      facing: arena.words(triangles.length / 3),
    });
    const skin = this.writeSkin();
    wasm().skinPoints(at.shape, count, ...skin, at.matrices, at.points);
    this.home = readPoints(at.points, count);
    this.areas = new Float32Array(count);
    const normal = new Float64Array(3);
    for (let i = 0; i < triangles.length; i += 3) {
      const third = areaNormal(this.home, triangles[i], triangles[i + 1], triangles[i + 2], normal) / 6;
      for (let k = 0; k < 3; k++) this.areas[triangles[i + k]] += third;
    }
    extendWasm();
    this.handle = this.createHandle(skin);
    this.tree = wasm().treeCreate(at.points, arena.ints(triangles), triangles.length / 3);
    wasm().treeAllowSlabs(this.tree);
  }

  /** Says which way is in, for each point at rest, and for each triangle whether it is wound outward (1) or not (-1). */
  aim(inward: Float32Array, facing: Float32Array): void {
    writePoints(this.at.inward, (this.inward = inward));
    floats().set(facing, this.at.facing >>> 2);
    wasm().layerFromWorld(this.handle, this.at.inward, this.at.steps);
  }

  /** Gives it other weights, which must leave it the same at rest. */
  reskin(influences: Influences): void {
    if (influences === this.influences) return;
    this.influences = influences;
    wasm().layerReskin(this.handle, ...this.writeSkin());
  }

  /** Moves the points by `distances` and by the vectors `inflation`, moves a morph to its end, and then takes a pose. */
  pose(pose: number, distances?: Float32Array, morph = -1, inflation?: Float32Array): void {
    this.place(pose, distances, morph, inflation);
    this.refit();
  }

  /** Lets rays meet it where it has been placed. */
  refit(): void {
    wasm().treeRefit(this.tree);
  }

  /** {@link pose}, for a layer that no ray is cast at. The trials are numbered on from the poses. */
  place(pose: number, distances?: Float32Array, morph = -1, inflation?: Float32Array): void {
    const { at, data, correctives } = this;
    const shifts = [data.morphs[morph], inflation];
    if (shifts.some((shift, i) => shift !== this.shifts[i])) {
      writePoints(
        at.uncorrected,
        shifts.reduce<Float32Array>((sum, shift) => (shift ? plus(sum, shift) : sum), data.points),
      );
    }
    this.shifts = shifts;
    floats().copyWithin(at.shape >>> 2, at.uncorrected >>> 2, (at.uncorrected >>> 2) + 4 * this.count);
    if (pose > 0) addCorrectives(correctives, pose, floats().subarray(at.shape >>> 2));
    if (distances) floats().set(this.way > 0 ? distances : distances.map((distance) => -distance), at.depths >>> 2);
    else floats().fill(0, at.depths >>> 2, (at.depths >>> 2) + this.count);
    floats().set(this.matricesOf(pose), at.matrices >>> 2);
    wasm().layerPose(this.handle);
  }

  matricesOf(pose: number): Float32Array {
    const { poses, articulation } = this.data;
    return poses[pose] ?? articulation!.trials[pose - poses.length];
  }

  /** Its points and their inward directions as it is placed, four numbers each. They last until wasm memory is next taken. */
  view(): Record<"points" | "inward", Float32Array> {
    return { points: floats().subarray(this.at.points >>> 2), inward: floats().subarray(this.at.inward >>> 2) };
  }

  /** Copies of the same, with three numbers each. */
  read(): Record<"points" | "inward", Float32Array> {
    return { points: readPoints(this.at.points, this.count), inward: readPoints(this.at.inward, this.count) };
  }

  /** What moving by `distances` adds to `data.points`. */
  offsetsOf(distances: Float32Array): Float32Array {
    const offsets = readPoints(this.at.steps, this.count);
    for (let i = 0; i < offsets.length; i++) offsets[i] *= this.way * distances[(i / 3) | 0];
    return offsets;
  }

  /** Takes a vector at each point from the mesh's own space to the world as posed, or back. */
  carry(vectors: Float32Array, way: "layerToWorld" | "layerFromWorld"): Float32Array {
    return withArena((arena) => {
      const at = arena.points(vectors);
      wasm()[way](this.handle, at, at);
      return readPoints(at, this.count);
    });
  }

  /** Casts a ray from each point, inward (`way` 1) or outward (-1). Points that `mask` gives 0 are left out. */
  cast(onto: Layer, way: number, start: number, reach: number, facing = FACING_ANY, mask?: Float32Array): Cast {
    const { count } = this;
    return withArena((arena) => {
      const [distances, triangles, cosines] = [arena.words(count), arena.words(count), arena.words(count)];
      wasm().layerCast(
        this.handle,
        onto.handle,
        onto.tree,
        mask ? arena.floats(mask) : 0,
        way,
        start,
        reach,
        facing,
        distances,
        triangles,
        cosines,
      );
      return {
        distances: readFloats(distances, count),
        triangles: ints().slice(triangles >>> 2, (triangles >>> 2) + count),
        cosines: readFloats(cosines, count),
      };
    });
  }

  /** For some of the points at rest, the nearest face of another layer within `reach`: -1 and Infinity if there is none. */
  nearest(other: Layer, points: number[], reach: number): Nearest[] {
    return withArena((arena) => {
      const hits = arena.words(HIT_WORDS * points.length);
      wasm().treeClosestPoints(other.tree, arena.points(pickPoints(this.home, points)), points.length, reach, hits);
      return points.map((_, i) => {
        const at = (hits >>> 2) + HIT_WORDS * i;
        const [v, w] = [floats()[at + HIT_WEIGHTS + 1], floats()[at + HIT_WEIGHTS + 2]];
        return { triangle: ints()[at + HIT_TRIANGLE], distance: floats()[at + HIT_DISTANCE], v, w };
      });
    });
  }

  /**
   * The exposure (unoccluded share of the hemisphere) of the faces round each point, past `covers` and this layer, as they are posed.
   * `rays` says how many to cast from each of a point's faces; where it is 0, so is the result. With `atPoints`, they start
   * at the points themselves.
   */
  exposure(covers: Layer[], rays: Float32Array, seed: number, atPoints = false): Float32Array {
    const {
      count,
      lengths: { edge, lift },
    } = this;
    return withArena((arena) => {
      const [trees, seen, total] = [
        arena.ints([...covers, this].map(({ tree }) => tree)),
        arena.words(count),
        arena.words(count),
      ];
      wasm().layerExposure(
        this.handle,
        this.tree,
        trees,
        covers.length + 1,
        arena.floats(rays),
        edge,
        seed,
        lift,
        atPoints,
        seen,
        total,
      );
      const [shares, totals] = [readFloats(seen, count), readFloats(total, count)];
      for (let point = 0; point < count; point++)
        shares[point] = rays[point] > 0 ? shares[point] / totals[point] || 0 : 0;
      return shares;
    });
  }

  dispose(): void {
    wasm().treeDestroy(this.tree);
    wasm().release(this.handle);
    this.arena.free();
  }

  private writeSkin(): [starts: Address, joints: Address, weights: Address] {
    const { arena, influences } = this;
    return [arena.ints(influences.starts), arena.ints(influences.joints), arena.floats(influences.weights)];
  }

  private createHandle(skin: [Address, Address, Address]): Address {
    const { arena, at } = this;
    const samples = this.placeSamples(this.lengths.edge);
    return wasm().layerCreate(
      this.count,
      at.shape,
      at.steps,
      at.depths,
      ...skin,
      at.matrices,
      at.points,
      at.inward,
      arena.points(this.home),
      at.facing,
      arena.ints(samples),
      samples.length / 3,
    );
  }

  /** Three words each: two points, and the bits of the share of the way between them. */
  private placeSamples(spacing: number): Int32Array {
    const { edgeEnds, count } = this;
    const parts = new Uint8Array(edgeEnds.length / 2).map((_, edge) => {
      const length = distanceBetween(this.home, edgeEnds[2 * edge], edgeEnds[2 * edge + 1]);
      return min(ceil(length / spacing), MOST_SAMPLES_PER_EDGE + 1) || 1;
    });
    const samples = new Int32Array(3 * parts.reduce((sum, pieces) => sum + pieces - 1, count));
    const shares = new Float32Array(samples.buffer);
    let at = 0;
    for (let point = 0; point < count; point++, at += 3) samples[at] = samples[at + 1] = point;
    parts.forEach((pieces, edge) => {
      for (let k = 1; k < pieces; k++, at += 3) {
        samples[at] = edgeEnds[2 * edge];
        samples[at + 1] = edgeEnds[2 * edge + 1];
        shares[at + 2] = k / pieces;
      }
    });
    return samples;
  }
}

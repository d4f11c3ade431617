// Puts a garment and the layers under it through their poses, and works out what each pose demands of the garment.
import { Arena } from "../wasm/arena.js";
import {
  CORRESPONDENCE_WORDS,
  DEMAND_AREA,
  DEMAND_NEED,
  DEMAND_TRIANGLE,
  DEMAND_WEIGHTS,
  DEMAND_WORDS,
} from "../wasm/clippingLayout.js";
import type { Address } from "../wasm/exports.js";
import { floats, ints, wasm } from "../wasm/runtime.js";
import { type Correspondence, pointNear } from "./correspondences.js";
import type { Layer } from "./layer.js";
import { type Parts, partsOf } from "./parts.js";
import { type ClippingSettings, lengthsOf } from "./settings.js";

/** The clearance is stretched by this, for the poses that are not looked at. */
const MARGIN = 1.2;

/** A layer, with all that has been done to its rest shape. */
export interface Shaped {
  layer: Layer;
  place(pose: number): void;
}

/** A layer that the garment lies on. */
export interface Worn extends Shaped {
  correspondences: Correspondence[];
}

export class Rehearsal {
  /** The poses and then the trials. */
  readonly poseCount: number;
  readonly garment: Shaped;
  readonly inners: Worn[];
  private readonly arena = new Arena();
  /** One for each of `inners`. */
  private readonly wearings: Address[];
  private readonly turns: Address;
  /** Those of the pose last measured. */
  private readonly demands: Address;

  /** The layers are placed at rest. It holds wasm memory until it is disposed. */
  constructor(garment: Shaped, inners: Worn[], settings: ClippingSettings) {
    const { arena } = this;
    const [{ data, handle, tree }, { snug }] = [garment.layer, lengthsOf(settings)];
    this.poseCount = data.poses.length + data.articulation!.trials.length;
    this.garment = garment;
    this.inners = inners;
    this.turns = arena.words((12 * data.poses[0].length) / 16);
    this.demands = arena.words(DEMAND_WORDS * inners.reduce((sum, one) => sum + one.correspondences.length, 0));
    this.wearings = inners.map(({ layer, correspondences }) =>
      wasm().wearingCreate(
        layer.handle,
        layer.tree,
        stored(partsOf(layer), arena),
        handle,
        tree,
        arena.ints(packed(correspondences)),
        correspondences.length,
        this.turns,
        MARGIN * settings.clearance,
        snug,
      ),
    );
  }

  /** What a pose demands. They last as long as this does. */
  demandsIn(pose: number): [demands: Address, count: number] {
    // Looking for limbs that press on the garment is the dear part, so half of it does so in every other pose.
    const count = this.measure(pose, pose % 2 === 0 ? -1 : (pose >> 1) % 2);
    const [from, to] = [this.demands >>> 2, this.arena.words(DEMAND_WORDS * count)];
    ints().copyWithin(to >>> 2, from, from + DEMAND_WORDS * count);
    return [to, count];
  }

  /** Adds to each point of the garment the volume by which it falls short in a pose. */
  addShortfalls(pose: number, volumes: Float32Array): void {
    const count = this.measure(pose, -1);
    const [numbers, words] = [floats(), ints()];
    for (let i = 0, at = this.demands >>> 2; i < count; i++, at += DEMAND_WORDS) {
      if (numbers[at + DEMAND_NEED] <= 0) continue;
      const point = pointNear(
        this.garment.layer,
        words[at + DEMAND_TRIANGLE],
        numbers[at + DEMAND_WEIGHTS],
        numbers[at + DEMAND_WEIGHTS + 1],
      );
      volumes[point] += numbers[at + DEMAND_NEED] * numbers[at + DEMAND_AREA];
    }
  }

  dispose(): void {
    for (const wearing of this.wearings) wasm().release(wearing);
    this.arena.free();
  }

  /** Fills `demands`, and counts them. `half` is as `wearingDemands` takes it. */
  private measure(pose: number, half: number): number {
    const { layer, place } = this.garment;
    place(pose);
    layer.refit();
    floats().set(turnsOf(layer.matricesOf(0), layer.matricesOf(pose)), this.turns >>> 2);
    let count = 0;
    for (const [i, inner] of this.inners.entries()) {
      inner.place(pose);
      inner.layer.refit();
      count += wasm().wearingDemands(this.wearings[i], half, this.demands + 4 * DEMAND_WORDS * count);
    }
    return count;
  }
}

/** As the class `Parts` has them in wasm. */
const stored = ({ count, ofPoint, adjoins }: Parts, arena: Arena): Address =>
  arena.ints([count, arena.ints(ofPoint), arena.ints(adjoins)]);

/** As the class `Correspondence` has them in wasm. Triangles and points are whole numbers. */
function packed(correspondences: Correspondence[]): Int32Array {
  const words = new Int32Array(CORRESPONDENCE_WORDS * correspondences.length);
  const numbers = new Float32Array(words.buffer);
  correspondences.forEach(({ under, over, plane, area }, i) => {
    const at = CORRESPONDENCE_WORDS * i;
    numbers.set([...under, ...over, ...plane, area], at);
    for (const k of [0, 3, 6, 7, 8]) words[at + k] = numbers[at + k];
  });
  return words;
}

/**
 * A morph target acts before skinning, so a normal is taken back through the joints. For each joint, this has where that
 * takes the world's three axes, in four numbers each. A joint's own axes are square to each other.
 */
function turnsOf(rest: Float32Array, posed: Float32Array): Float32Array {
  const turns = new Float32Array((12 * rest.length) / 16);
  for (let joint = 0; joint < rest.length / 16; joint++) {
    for (let axis = 16 * joint; axis < 16 * joint + 12; axis += 4) {
      const squared = rest[axis] ** 2 + rest[axis + 1] ** 2 + rest[axis + 2] ** 2 || 1;
      for (let from = 0; from < 3; from++)
        for (let k = 0; k < 3; k++) turns[12 * joint + 4 * from + k] += (rest[axis + k] * posed[axis + from]) / squared;
    }
  }
  return turns;
}

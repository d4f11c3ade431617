// What the search must know of a skeleton to mend weights and to make correctives. Bones are numbered through the outfit.

/** Two parts of a skeleton that turn against each other: a limb and the rest, or one leg and the other. */
export interface Hinge {
  /** Per bone: 1 or 2 for the part that it is in, or 0. */
  sides: Uint8Array;
  /** For each way in which it can turn, how far it has gone in each pose and then in each trial, from 0 to 1. */
  drivers: Float32Array[];
}

export interface Articulation {
  /** Joints of any layers that move as one have the same bone. It is -1 for a joint that is no bone. */
  boneOfJoint: Int32Array;
  /** A point can follow only the joints of its own mesh. */
  meshOfJoint: Uint32Array;
  /** The most joints that a point can follow, or 0 if its weights must stay. */
  width: number;
  /** More poses, across the joints' ranges, which only the correctives learn from. */
  trials: Float32Array[];
  /** None if the layer cannot have correctives. */
  hinges: Hinge[];
}

/** Offsets of some points of a layer, in its own space, that fade in with a joint's turn. */
export interface Corrective {
  points: Uint32Array;
  offsets: Float32Array;
  /** Its influence in each pose and then in each trial. */
  levels: Float32Array;
}

/** Adds what some correctives do in a pose to `sum`, which has four numbers for each point. */
export function addCorrectives(correctives: readonly Corrective[], pose: number, sum: Float32Array): void {
  for (const { points, offsets, levels } of correctives) {
    const level = levels[pose];
    if (level === 0) continue;
    for (let i = 0, from = 0; i < points.length; i++, from += 3) {
      const to = 4 * points[i];
      sum[to] += level * offsets[from];
      sum[to + 1] += level * offsets[from + 1];
      sum[to + 2] += level * offsets[from + 2];
    }
  }
}

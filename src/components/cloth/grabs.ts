import { describe, DrapeError, isVector } from "../../kernel/core.js";
import { isVectorObject, toTuple, type VectorLike } from "../vectors.js";

/** A hold on a piece of cloth. */
export interface Grab {
  /** Brings the grabbed place to this point of the world over the next frame. */
  moveTo(point: VectorLike): void;
  release(): void;
}

interface Hold {
  points: number[];
  /** From the grabbed place to each point. */
  offsets: number[];
  at: readonly number[];
}

export function checkPoint(point: VectorLike, subject: string): readonly number[] {
  const tuple = isVectorObject(point) ? toTuple(point) : point;
  if (isVector(tuple, 3, 1e9)) return Array.from(tuple);
  throw new DrapeError("INVALID_ARGUMENT", `${subject}: the point is ${describe(tuple)}. Give a Vector3 or three finite numbers.`);
}

/** The holds on one cloth. A held point is a pin whose target is the hand's. */
export class Grabs {
  private readonly holds: Hold[] = [];
  private readonly subject: string;
  private readonly onChange: () => void;

  constructor(subject: string, onChange: () => void) {
    this.subject = subject;
    this.onChange = onChange;
  }

  get isEmpty(): boolean {
    return this.holds.length === 0;
  }

  /** Holds the free points within `radius` of `place`, and the nearest one in any case. `points` are relative to `origin`. */
  add(place: VectorLike, radius: number, points: Float32Array, origin: ArrayLike<number>, isFree: (point: number) => boolean): Grab {
    const at = checkPoint(place, this.subject);
    if (typeof radius !== "number" || !(radius >= 0)) {
      throw new DrapeError("INVALID_ARGUMENT", `${this.subject}: the grab's radius is ${describe(radius)}. Give 0 or more metres.`);
    }
    const offsetOf = (point: number): number[] => at.map((value, k) => points[3 * point + k] + origin[k] - value);
    const free = Array.from({ length: points.length / 3 }, (_, point) => point).filter(isFree);
    const distances = free.map((point) => Math.hypot(...offsetOf(point)));
    const reach = Math.max(radius, distances.reduce((a, b) => Math.min(a, b), Infinity));
    const held = free.filter((_, i) => distances[i] <= reach);
    const hold: Hold = { points: held, offsets: held.flatMap(offsetOf), at };
    this.holds.push(hold);
    this.onChange();
    return {
      moveTo: (point) => void (hold.at = checkPoint(point, this.subject)),
      release: () => {
        if (!this.holds.includes(hold)) return;
        this.holds.splice(this.holds.indexOf(hold), 1);
        this.onChange();
      },
    };
  }

  /** Lets go of everything, without telling the owner. */
  clear(): void {
    this.holds.length = 0;
  }

  pin(maxDistance: Float32Array): Float32Array {
    const pinned = maxDistance.slice();
    for (const { points } of this.holds) for (const point of points) pinned[point] = 0;
    return pinned;
  }

  /** Puts the held points' places into `targets`, which are relative to `origin`. */
  steer(targets: Float32Array, origin: ArrayLike<number>): void {
    for (let h = 0; h < this.holds.length; h++) {
      const { points, offsets, at } = this.holds[h];
      for (let i = 0; i < offsets.length; i++) targets[3 * points[(i / 3) | 0] + (i % 3)] = at[i % 3] + offsets[i] - origin[i % 3];
    }
  }
}

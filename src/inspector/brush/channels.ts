// What the brush can paint, and how each is read from a Behavior and written to its options.
import { ClippingFixBehavior } from "../../components/clipping/clippingFixBehavior.js";
import { ClothBehavior } from "../../components/cloth/clothBehavior.js";
import { ShrinkwrapBehavior } from "../../components/fit/shrinkwrapBehavior.js";
import { isList } from "../../kernel/core.js";
import type { AnyBehavior, Changes } from "../selection/behaviors.js";

export interface Channel<Owner = AnyBehavior> {
  readonly label: string;
  readonly help: string;
  /** A vertex is in or out. */
  readonly binary: boolean;
  readonly unit?: string;
  /** What the eraser paints. */
  readonly erased: number;
  /** The largest value that is usual on a mesh with this diagonal. */
  span(diagonal: number): number;
  /** One value for each vertex. */
  read(behavior: Owner, vertexCount: number): ArrayLike<number>;
  /** The options that give the Behavior these values, in the order in which to set them. */
  changesFor(behavior: Owner, values: Float32Array): Changes;
  /** Runs once those have been set, or taken back. */
  afterChange?(behavior: Owner): void;
}

const indicesWhere = (values: Float32Array, wanted: number): number[] =>
  Array.from(values.keys()).filter((vertex) => values[vertex] === wanted);

/** Explicit pins or distances switch the automatic backstop off, so the first stroke writes it down as it is. */
function keptBackstop(cloth: ClothBehavior): Changes {
  const { backstop } = cloth.limits();
  return cloth.backstop === "auto" && backstop.some(Number.isFinite) ? { backstop: backstop.slice() } : {};
}

/** The damping, in 1/s, and the time with which cloth comes to rest within new limits. */
const CALM = { damping: 2000, seconds: 0.1 };

/** A tighter limit pulls vertices in within one substep, and at that speed they would fling the rest of the cloth about. */
function calm(cloth: ClothBehavior): void {
  if (!cloth.stats) return;
  const { damping } = cloth;
  cloth.damping = CALM.damping;
  cloth.settle(CALM.seconds);
  cloth.damping = damping;
}

const pins: Channel<ClothBehavior> = {
  label: "Pins",
  help: "Pinned vertices follow the animation exactly.",
  binary: true,
  erased: 0,
  span: () => 1,
  read: (cloth) => cloth.limits().maxDistance.map((distance) => Number(distance === 0)),
  afterChange: calm,
  changesFor(cloth, values) {
    const maxDistance = isList(cloth.maxDistance)
      ? Float32Array.from(cloth.maxDistance as number[])
      : cloth.limits().maxDistance;
    const freest = maxDistance.reduce((a, b) => Math.max(a, b)) || Infinity;
    const isUniform = maxDistance.every((distance) => distance === 0 || distance === freest);
    const changes = keptBackstop(cloth);
    // Likewise the automatic distances. A vertex that is unpinned has its own again, or else the largest.
    if (!isUniform || isList(cloth.maxDistance) || cloth.maxDistance === 0) {
      changes.maxDistance = maxDistance.map((distance, vertex) => (values[vertex] ? distance : distance || freest));
    }
    return { ...changes, pins: indicesWhere(values, 1) };
  },
};

const maxDistance: Channel<ClothBehavior> = {
  label: "Max distance",
  help: "How far a vertex may leave the animated pose. 0 pins it.",
  binary: false,
  unit: "m",
  erased: Infinity,
  span: (diagonal) => diagonal / 4,
  read: (cloth) => cloth.limits().maxDistance,
  afterChange: calm,
  // Explicit pins would override what was painted over them.
  changesFor: (cloth, values) => ({
    ...keptBackstop(cloth),
    maxDistance: values.slice(),
    ...(cloth.pins !== "auto" && { pins: indicesWhere(values, 0) }),
  }),
};

const backstop: Channel<ClothBehavior> = {
  label: "Backstop",
  help: "How far a vertex may sink behind the animated pose.",
  binary: false,
  unit: "m",
  erased: Infinity,
  span: (diagonal) => diagonal / 20,
  read: (cloth) => cloth.limits().backstop,
  afterChange: calm,
  changesFor: (_, values) => ({ backstop: values.slice() }),
};

const animDrive: Channel<ClothBehavior> = {
  label: "Anim drive",
  help: "How firmly a vertex keeps the modelled shape. 0 is free fabric.",
  binary: false,
  unit: "Hz",
  erased: 0,
  span: () => 8,
  read: (cloth) => cloth.limits().animDrive,
  afterChange: calm,
  changesFor: (_, values) => ({ animDrive: values.slice() }),
};

const weights: Channel<ShrinkwrapBehavior> = {
  label: "Weights",
  help: "How much of the way to the target each vertex goes.",
  binary: false,
  erased: 0,
  span: () => 1,
  read: (wrap, count) => (typeof wrap.weights === "number" ? new Float32Array(count).fill(wrap.weights) : wrap.weights),
  changesFor: (_, values) => ({ weights: values.slice() }),
};

const excluded: Channel<ClippingFixBehavior> = {
  label: "Exclusions",
  help: "Excluded vertices are neither moved nor hidden.",
  binary: true,
  erased: 0,
  span: () => 1,
  read(fix, count) {
    const values = new Float32Array(count);
    for (const vertex of Array.from(fix.excluded)) values[vertex] = 1;
    return values;
  },
  changesFor: (_, values) => ({ excluded: indicesWhere(values, 1) }),
};

export function channelsOf(behavior: object): readonly Channel[] {
  const channels =
    behavior instanceof ClothBehavior
      ? [pins, maxDistance, backstop, animDrive]
      : behavior instanceof ShrinkwrapBehavior
        ? [weights]
        : behavior instanceof ClippingFixBehavior
          ? [excluded]
          : [];
  return channels as readonly Channel<never>[] as readonly Channel[];
}

import { readPoints, withArena } from "../wasm/arena.js";
import { wasm } from "../wasm/runtime.js";
import { type Layer, readFloats } from "./layer.js";
import { type ClippingSettings, lengthsOf, wayOf } from "./settings.js";

/** A layer that gives way to another. */
export interface Pair {
  mover: Layer;
  obstacle: Layer;
  /** Per point of the mover: how readily it moves, from 0 to 1. */
  mobility: Float32Array;
  /** Per point of the obstacle: 0 if it is not in the way. */
  solid: Float32Array;
  /** Per point of the mover: how far over the obstacle it may slide, and how far it can go before its limb is too thin. */
  slides: Float32Array;
  limits: Float32Array;
}

/** Per point of the mover. */
export interface Probed {
  /** How far it must move, within its room. */
  needs: Float32Array;
  /** How far it is through the obstacle: negative if it is only too near, and -Infinity if it is clear. */
  through: Float32Array;
}

/** Looks for clipping between two layers as they are posed. `room` is how far each point of the mover may go. */
export function probe(
  { mover, obstacle, mobility, solid, slides }: Pair,
  room: Float32Array,
  moving: boolean,
  settings: ClippingSettings,
): Probed {
  const { wall } = lengthsOf(settings);
  return withArena((arena) => {
    const [needs, through] = [arena.words(mover.count), arena.words(mover.count)];
    wasm().layerProbe(
      mover.handle,
      mover.tree,
      obstacle.handle,
      obstacle.tree,
      wayOf(settings),
      settings.clearance,
      wall,
      settings.maxDepth,
      moving,
      arena.floats(slides),
      arena.floats(mobility),
      arena.floats(room),
      arena.floats(solid),
      needs,
      through,
    );
    return { needs: readFloats(needs, mover.count), through: readFloats(through, mover.count) };
  });
}

/** Per point of the inner layer: the area round it that shows through the garment, and how far through that is. */
export interface Pokes {
  areas: Float32Array;
  depths: Float32Array;
}

/**
 * What a viewer would see of `inner` through `garment` as they are posed, up to `reach` deep, meant to be covered or not.
 * A graze counts under an overhang too, since it is seen from the side.
 * With `covering`, only its points are looked at, and its `lifts` have added to them how the garment could cover those.
 */
export function pokesOf(
  inner: Layer,
  garment: Layer,
  reach: number,
  settings: ClippingSettings,
  covering?: { mask: Float32Array; lifts: Float32Array; isAtRest: boolean },
): Pokes {
  const { wall, graze } = lengthsOf(settings);
  return withArena((arena) => {
    const [areas, depths] = [arena.words(inner.count), arena.words(inner.count)];
    const [mask, lifts] = covering ? [arena.floats(covering.mask), arena.points(covering.lifts)] : [0, 0];
    wasm().layerPokes(
      inner.handle,
      inner.tree,
      garment.handle,
      garment.tree,
      mask,
      wall,
      reach,
      settings.clearance,
      3 * settings.maxDepth,
      covering?.isAtRest ?? false,
      reach === graze,
      areas,
      depths,
      lifts,
    );
    covering?.lifts.set(readPoints(lifts, garment.count));
    return { areas: readFloats(areas, inner.count), depths: readFloats(depths, inner.count) };
  });
}

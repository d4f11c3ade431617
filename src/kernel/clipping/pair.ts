import { withArena } from "../wasm/arena.js";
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
  { mover, obstacle, mobility, solid, slides }: Pair, room: Float32Array, moving: boolean, settings: ClippingSettings,
): Probed {
  const { wall } = lengthsOf(settings);
  return withArena((arena) => {
    const [needs, through] = [arena.words(mover.count), arena.words(mover.count)];
    wasm().layerProbe(
      mover.handle, mover.tree, obstacle.handle, obstacle.tree, wayOf(settings), settings.clearance, wall, settings.maxDepth, moving,
      arena.floats(slides), arena.floats(mobility), arena.floats(room), arena.floats(solid), needs, through,
    );
    return { needs: readFloats(needs, mover.count), through: readFloats(through, mover.count) };
  });
}

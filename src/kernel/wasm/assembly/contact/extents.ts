// Boxes round the positions and velocities of the cloth and of clusters of it, to rule most colliders out cheaply.
import * as layout from "../../clothLayout";
import { CLUSTER } from "../../clothLayout";
import { Cloth } from "../cloth/state";
import { intAt, item, reserve } from "../memory";
import { FAR } from "../spatial/tree";
import { add, anyGreater, length, lower, most, scale, splat, sub, upper } from "../vector";
import { Collider } from "./collider";
import { View } from "./probe";

/** Allows for the cloth's velocity changing within a round, in m/s. */
export const SPEED_MARGIN: f32 = 1;

@unmanaged export class Extent {
  min: v128;
  max: v128;
  minVelocity: v128;
  maxVelocity: v128;
  span: f32;
  paddingA: f32;
  paddingB: f64;

  @inline clear(): void {
    this.min = this.minVelocity = splat(FAR);
    this.max = this.maxVelocity = splat(-FAR);
    this.span = 0;
  }

  @inline include(min: v128, max: v128, minVelocity: v128, maxVelocity: v128, span: f32): void {
    this.min = lower(this.min, min);
    this.max = upper(this.max, max);
    this.minVelocity = lower(this.minVelocity, minVelocity);
    this.maxVelocity = upper(this.maxVelocity, maxVelocity);
    this.span = most(this.span, span);
  }
}

@inline export function wholeExtent(cloth: Cloth): Extent {
  return item<Extent>(cloth.extents, 0);
}

/** The cluster that starts at place `first` of the free or the pinned list. */
@inline export function clusterAt(cloth: Cloth, list: i32, first: i32): Extent {
  const before = list == layout.LIST_FREE ? 1 : 2 + cloth.size(layout.LIST_FREE) / CLUSTER;
  return item<Extent>(cloth.extents, before + first / CLUSTER);
}

export function measureExtents(cloth: Cloth): Extent {
  cloth.extents = reserve(cloth.extents, (3 + cloth.count / CLUSTER) * offsetof<Extent>());
  const whole = wholeExtent(cloth);
  whole.clear();
  for (let list = layout.LIST_FREE; list <= layout.LIST_PINNED; list++) {
    for (let first = 0, count = cloth.size(list); first < count; first += CLUSTER) {
      const cluster = clusterAt(cloth, list, first);
      cluster.clear();
      for (let k = first, end = min(count, first + CLUSTER); k < end; k++) {
        const particle = cloth.particle(intAt(cloth.list(list), k)), position = particle.position;
        cluster.include(position, position, particle.velocity, particle.velocity, particle.span);
      }
      whole.include(cluster.min, cluster.max, cluster.minVelocity, cluster.maxVelocity, cluster.span);
    }
  }
  return whole;
}

/** No part of the extent moves faster than this relative to any part of the collider. */
@inline export function closingSpeed(extent: Extent, view: View): f32 {
  const drift = scale(view.collider.drift, view.progressRate);
  return length(upper(sub(extent.maxVelocity, drift), sub(drift, extent.minVelocity))) + view.collider.spread * view.progressRate;
}

@inline export function mayTouch(cloth: Cloth, extent: Extent, view: View, duration: f32, extra: f32): bool {
  const reach = cloth.setting(layout.SETTING_THICKNESS) + (closingSpeed(extent, view) + SPEED_MARGIN) * duration + extra;
  return overlaps(view.collider, sub(extent.min, view.origin), sub(extent.max, view.origin), reach);
}

/** `min` and `max` are relative to the collider's origin. */
@inline export function overlaps(collider: Collider, min: v128, max: v128, reach: f32): bool {
  return !anyGreater(sub(min, splat(reach)), collider.max) && !anyGreater(collider.min, add(max, splat(reach)));
}

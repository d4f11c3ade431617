// Boxes round the positions and velocities of the cloth and of clusters of it, to rule most colliders out cheaply.
import * as layout from "../../clothLayout";
import { CLUSTER } from "../../clothLayout";
import { Cloth, particleAt } from "../cloth/state";
import { item, reserve } from "../memory";
import { FAR } from "../spatial/tree";
import { add, anyGreater, length, lower, most, splat, sub, upper } from "../vector";
import { View } from "./probe";

/** Allows for the cloth's velocity changing within a round, in m/s. */
export const SPEED_MARGIN: f32 = 1;


@unmanaged export class Extent {
  min: v128;
  max: v128;
  minVelocity: v128;
  maxVelocity: v128;
  span: f32;
  /** Its particles. */
  first: i32;
  end: i32;
  padding: i32;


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


@inline export function clusterCount(cloth: Cloth): i32 {
  return (cloth.freeCount + CLUSTER - 1) / CLUSTER + (cloth.count - cloth.freeCount + CLUSTER - 1) / CLUSTER;
}

/** The free particles' clusters come first. */
@inline export function clusterAt(cloth: Cloth, index: i32): Extent {
  return item<Extent>(cloth.extents, 1 + index);
}

export function measureExtents(cloth: Cloth): Extent {
  cloth.extents = reserve(cloth.extents, (1 + clusterCount(cloth)) * offsetof<Extent>());
  const whole = wholeExtent(cloth),
    particles = cloth.particles;
  whole.clear();
  for (let i = 0, index = 0; i < cloth.count;) {
    const cluster = clusterAt(cloth, index++),
      end = min(i + CLUSTER, i < cloth.freeCount ? cloth.freeCount : cloth.count);
    let low = splat(FAR),
      high = splat(-FAR),
      slowest = low,
      fastest = high,
      span = high;
    cluster.first = i;
    cluster.end = end;
    for (; i < end; i++) {
      const particle = particleAt(particles, i),
        position = particle.position,
        velocity = particle.velocity;
      low = lower(low, position);
      high = upper(high, position);
      slowest = lower(slowest, velocity);
      fastest = upper(fastest, velocity);
      span = upper(span, splat(particle.span));
    }
    cluster.clear();
    cluster.include(low, high, slowest, fastest, f32x4.extract_lane(span, 0));
    whole.include(low, high, slowest, fastest, cluster.span);
  }
  return whole;
}

/** No part of the extent moves faster than this relative to any part of the collider. */
@inline export function closingSpeed(extent: Extent, view: View): f32 {
  return length(upper(sub(extent.maxVelocity, view.drift), sub(view.drift, extent.minVelocity))) + view.spread;
}


@inline export function reachOf(cloth: Cloth, extent: Extent, view: View, duration: f32): f32 {
  return cloth.setting(layout.SETTING_THICKNESS) + (closingSpeed(extent, view) + SPEED_MARGIN) * duration;
}

/** Whether a box, in the cloth's space, is within `reach` of the collider's. */
@inline export function overlaps(view: View, min: v128, max: v128, reach: f32): bool {
  return (
    !anyGreater(sub(sub(min, view.origin), splat(reach)), view.pair.max) &&
    !anyGreater(view.pair.min, add(sub(max, view.origin), splat(reach)))
  );
}

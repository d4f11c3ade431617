// The broad phase of self-collision. Neighbouring faces form groups, which find each other in a spatial hash; then
// each face of one group is tested against four of the other's at once.
import * as layout from "../../clothLayout";
import { Cloth } from "../cloth/state";
import { wholeExtent } from "../contact/extents";
import { item, pointAt, reserve } from "../memory";
import { FAR } from "../spatial/tree";
import { add, addScaled, lower, scale, splat, storeAsLanes, sub, upper } from "../vector";
import { Box, gridClear, gridResize } from "./grid";
import { Pairs } from "./pairs";

export const FACES_PER_GROUP = 16;

/** A particle at the start and at the end of the round, relative to the cloth's overall motion. */
@unmanaged export class Sweep {
  from: v128;
  to: v128;
}

/** Four faces, as lanes: the boxes round their sweeps, widened by half the gap. An unused lane is inside out. */
@unmanaged export class Quartet {
  minX: v128; minY: v128; minZ: v128;
  maxX: v128; maxY: v128; maxZ: v128;
}

const BOXES = memory.data(128, 16);

/** Call after `roundLength`, which measures the cloth's extent. */
export function boxFaces(cloth: Cloth, pairs: Pairs, duration: f32): void {
  const overall = scale(add(wholeExtent(cloth).minVelocity, wholeExtent(cloth).maxVelocity), 0.5);
  const margin = splat(0.75 * cloth.setting(layout.SETTING_SELF_DISTANCE)), grid = pairs.grid, faceCount = cloth.size(layout.LIST_FACES);
  const sweeps = (pairs.sweeps = reserve(pairs.sweeps, cloth.count * offsetof<Sweep>()));
  for (let i = 0; i < cloth.count; i++) {
    const sweep = item<Sweep>(sweeps, i), particle = cloth.particle(i);
    sweep.to = addScaled((sweep.from = particle.position), sub(particle.velocity, overall), duration);
  }
  gridResize(grid, (faceCount + FACES_PER_GROUP - 1) / FACES_PER_GROUP);
  pairs.quartets = reserve(pairs.quartets, grid.count * (FACES_PER_GROUP / 4) * offsetof<Quartet>());
  for (let group = 0, index = 0; group < grid.count; group++) {
    let groupMin = splat(FAR), groupMax = splat(-FAR);
    for (const end = index + FACES_PER_GROUP; index < end; index++) {
      const box = item<Box>(BOXES, index & 3);
      box.min = splat(FAR);
      box.max = splat(-FAR);
      if (index < faceCount) {
        const face = cloth.face(index), a = item<Sweep>(sweeps, face.a), b = item<Sweep>(sweeps, face.b), c = item<Sweep>(sweeps, face.c);
        groupMin = lower(groupMin, (box.min = sub(lower(lower(lower(a.from, a.to), lower(b.from, b.to)), lower(c.from, c.to)), margin)));
        groupMax = upper(groupMax, (box.max = add(upper(upper(upper(a.from, a.to), upper(b.from, b.to)), upper(c.from, c.to)), margin)));
      }
      if ((index & 3) < 3) continue;
      const quartet = changetype<usize>(item<Quartet>(pairs.quartets, index / 4));
      storeAsLanes(quartet, pointAt(BOXES, 0), pointAt(BOXES, 2), pointAt(BOXES, 4), pointAt(BOXES, 6));
      storeAsLanes(quartet + 48, pointAt(BOXES, 1), pointAt(BOXES, 3), pointAt(BOXES, 5), pointAt(BOXES, 7));
    }
    grid.box(group).min = groupMin;
    grid.box(group).max = groupMax;
  }
  gridClear(grid);
}

/** A bit for each face of a group whose box overlaps the one given, each of whose coordinates fills a vector. */
@inline export function overlapping(pairs: Pairs, group: i32, minX: v128, minY: v128, minZ: v128, maxX: v128, maxY: v128, maxZ: v128): i32 {
  let mask = 0;
  for (let k = 0; k < FACES_PER_GROUP / 4; k++) {
    const quartet = item<Quartet>(pairs.quartets, group * (FACES_PER_GROUP / 4) + k);
    const x = v128.and(f32x4.le(quartet.minX, maxX), f32x4.le(minX, quartet.maxX));
    const y = v128.and(f32x4.le(quartet.minY, maxY), f32x4.le(minY, quartet.maxY));
    const z = v128.and(f32x4.le(quartet.minZ, maxZ), f32x4.le(minZ, quartet.maxZ));
    mask |= i32x4.bitmask(v128.and(v128.and(x, y), z)) << (4 * k);
  }
  return mask;
}

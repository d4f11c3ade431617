// The broad phase of self-collision. Faces form small connected groups, which find each other in a spatial hash; then
// each face of one group is tested against four of the other's at once.
import * as layout from "../../clothLayout";
import { Cloth } from "../cloth/state";
import { wholeExtent } from "../contact/extents";
import { allocate, intAt, item, pointAt, release, reserve, setInt, setPoint } from "../memory";
import { listCorners } from "../mesh/corners";
import { FAR } from "../spatial/tree";
import { add, addScaled, cross, dots, lower, scale, splat, storeAsLanes, sub, upper, zero } from "../vector";
import { gridClear, gridResize } from "./grid";
import { Pairs } from "./pairs";

export const FACES_PER_GROUP = 16;

/** Four faces, as lanes: the boxes round their sweeps, widened by half the gap, and their normals. An unused lane is inside out. */
@unmanaged export class Quartet {
  minX: v128; minY: v128; minZ: v128;
  maxX: v128; maxY: v128; maxZ: v128;
  normalX: v128; normalY: v128; normalZ: v128;
}

@unmanaged export class Group {
  /** The box round its faces' normals. */
  minNormal: v128;
  maxNormal: v128;
  count: i32;
  /** Where its neighbours start and end in `pairs.neighbours`: the groups that share a corner with it, itself included. */
  firstNeighbour: i32;
  endNeighbour: i32;
  /** The latest group whose neighbour it was found to be, plus one. */
  mark: i32;
}

/** Grows each group over the surface from the first face that is left. */
export function groupFaces(cloth: Cloth, pairs: Pairs): void {
  const faceCount = cloth.size(layout.LIST_FACES), groupOfFace = allocate(4 * faceCount);
  const starts = listCorners(cloth.list(layout.LIST_FACES), layout.FACE_WORDS, faceCount, cloth.count), corners = starts + 4 * (cloth.count + 1);
  let count = 0, listed = 0;
  for (let seed = 0; seed < faceCount; seed++) {
    if (intAt(groupOfFace, seed)) continue;
    pairs.groups = reserve(pairs.groups, ++count * offsetof<Group>());
    pairs.members = reserve(pairs.members, 4 * FACES_PER_GROUP * count);
    const group = item<Group>(pairs.groups, count - 1), members = pairs.members + 4 * FACES_PER_GROUP * (count - 1);
    setInt(members, group.count++, seed);
    setInt(groupOfFace, seed, count);
    group.firstNeighbour = listed;
    for (let corner = 0; corner < 3 * group.count; corner++) {
      const point = cloth.face(intAt(members, corner / 3)).corner(corner % 3);
      for (let i = intAt(starts, point); i < intAt(starts, point + 1); i++) {
        const face = intAt(corners, i) / 3, owner = intAt(groupOfFace, face);
        if (!owner && group.count < FACES_PER_GROUP) {
          setInt(members, group.count++, face);
          setInt(groupOfFace, face, count);
        } else if (owner && item<Group>(pairs.groups, owner - 1).mark != count) {
          // A group meets only those before it, and they are complete.
          item<Group>(pairs.groups, owner - 1).mark = count;
          setInt((pairs.neighbours = reserve(pairs.neighbours, 4 * (listed + 1))), listed++, owner - 1);
        }
      }
    }
    group.endNeighbour = listed;
  }
  release(groupOfFace);
  release(starts);
  gridResize(pairs.grid, count);
  pairs.quartets = allocate(count * (FACES_PER_GROUP / 4) * offsetof<Quartet>());
}

/** Four faces' least corners, greatest corners and normals. */
const FOUR = memory.data(12 * 16, 16);

/**
 * Call after `roundLength`, which measures the cloth's extent. It leaves each particle's place in `foreseen`, and in
 * `predicted` its place at the end of the round, relative to the cloth's overall motion. Both are free between substeps.
 */
export function boxFaces(cloth: Cloth, pairs: Pairs, duration: f32): void {
  const overall = scale(add(wholeExtent(cloth).minVelocity, wholeExtent(cloth).maxVelocity), 0.5);
  const margin = splat(0.75 * cloth.setting(layout.SETTING_SELF_DISTANCE)), grid = pairs.grid;
  for (let i = 0; i < cloth.count; i++) {
    const particle = cloth.particle(i);
    particle.predicted = addScaled((particle.foreseen = particle.position), sub(particle.velocity, overall), duration);
  }
  for (let g = 0; g < grid.count; g++) {
    const group = item<Group>(pairs.groups, g);
    let groupMin = splat(FAR), groupMax = splat(-FAR), minNormal = groupMin, maxNormal = groupMax;
    for (let k = 0, end = (group.count + 3) & ~3; k < end; k++) {
      let min = splat(FAR), max = splat(-FAR), normal = zero();
      if (k < group.count) {
        const face = cloth.face(intAt(pairs.members, FACES_PER_GROUP * g + k)), a = cloth.particle(face.a), b = cloth.particle(face.b), c = cloth.particle(face.c);
        min = sub(lower(lower(lower(a.foreseen, a.predicted), lower(b.foreseen, b.predicted)), lower(c.foreseen, c.predicted)), margin);
        max = add(upper(upper(upper(a.foreseen, a.predicted), upper(b.foreseen, b.predicted)), upper(c.foreseen, c.predicted)), margin);
        normal = cross(sub(b.foreseen, a.foreseen), sub(c.foreseen, a.foreseen));
        groupMin = lower(groupMin, min);
        groupMax = upper(groupMax, max);
        minNormal = lower(minNormal, normal);
        maxNormal = upper(maxNormal, normal);
      }
      setPoint(FOUR, k & 3, min);
      setPoint(FOUR, 4 + (k & 3), max);
      setPoint(FOUR, 8 + (k & 3), normal);
      for (let row = 0; (k & 3) == 3 && row < 3; row++) {
        const four = FOUR + 64 * row;
        storeAsLanes(changetype<usize>(quartetOf(pairs, g, k / 4)) + 48 * row, pointAt(four, 0), pointAt(four, 1), pointAt(four, 2), pointAt(four, 3));
      }
    }
    grid.box(g).min = groupMin;
    grid.box(g).max = groupMax;
    group.minNormal = minNormal;
    group.maxNormal = maxNormal;
    group.mark = 0;
  }
  gridClear(grid);
}

@inline export function quartetOf(pairs: Pairs, group: i32, k: i32): Quartet {
  return item<Quartet>(pairs.quartets, group * (FACES_PER_GROUP / 4) + k);
}

/** A bit for each face of a group whose box overlaps the one given, each of whose coordinates fills a vector. */
@inline export function overlapping(pairs: Pairs, group: i32, minX: v128, minY: v128, minZ: v128, maxX: v128, maxY: v128, maxZ: v128): i32 {
  let mask = 0;
  for (let k = 0; k < FACES_PER_GROUP / 4; k++) {
    const quartet = quartetOf(pairs, group, k);
    const x = v128.and(f32x4.le(quartet.minX, maxX), f32x4.le(minX, quartet.maxX));
    const y = v128.and(f32x4.le(quartet.minY, maxY), f32x4.le(minY, quartet.maxY));
    const z = v128.and(f32x4.le(quartet.minZ, maxZ), f32x4.le(minZ, quartet.maxZ));
    mask |= i32x4.bitmask(v128.and(v128.and(x, y), z)) << (4 * k);
  }
  return mask & ((1 << item<Group>(pairs.groups, group).count) - 1);
}

/** A bit for each face of a group that faces against the normal given. */
@inline export function opposing(pairs: Pairs, group: i32, x: v128, y: v128, z: v128): i32 {
  let mask = 0;
  for (let k = 0; k < FACES_PER_GROUP / 4; k++) {
    const quartet = quartetOf(pairs, group, k);
    mask |= i32x4.bitmask(dots(quartet.normalX, quartet.normalY, quartet.normalZ, x, y, z)) << (4 * k);
  }
  return mask;
}

// The broad phase of self-collision. Faces form small connected groups, which find each other in a spatial hash; then
// each face of one group is tested against four of the other's at once.
// The boxes of a fan's faces all overlap at its hub. Among themselves, those faces are boxed by direction from it.
import * as layout from "../../clothLayout";
import { Cloth, Face, Particle } from "../cloth/state";
import { wholeExtent } from "../contact/extents";
import { allocate, intAt, item, pointAt, release, reserve, setInt, setPoint } from "../memory";
import { listCorners } from "../mesh/corners";
import { FAR } from "../spatial/tree";
import {
  add,
  addScaled,
  cross,
  dot,
  dots,
  least,
  length,
  lower,
  normalize,
  scale,
  splat,
  storeAsLanes,
  sub,
  TINY,
  upper,
  zero,
} from "../vector";
import { Box, gridClear, gridResize } from "./grid";
import { Pairs } from "./pairs";

export const FACES_PER_GROUP = 16;
/** Features at rest make a pair within this many times the distance that they keep. */
export const REACH: f32 = 1.5;

/** Four faces, as lanes: the boxes round their sweeps, widened by half the gap, and their normals. An unused lane is inside out. */
@unmanaged export class Quartet {
  minX: v128;
  minY: v128;
  minZ: v128;
  maxX: v128;
  maxY: v128;
  maxZ: v128;
  normalX: v128;
  normalY: v128;
  normalZ: v128;
}

/** As a Box, it is the one round its directions from its hub. */
@unmanaged export class Group extends Box {
  /** The box round its faces' normals. */
  minNormal: v128;
  maxNormal: v128;
  count: i32;
  /** The hub of the fan that its faces are in, or -1. */
  hub: i32;
  /** Where its neighbours start and end in `pairs.neighbours`: the groups that share a corner with it, itself included. */
  firstNeighbour: i32;
  endNeighbour: i32;
  /** The latest group whose neighbour it was found to be, plus one. */
  mark: i32;
  padding0: i32;
  padding1: i32;
  padding2: i32;
}

/** Grows each group over the surface from the first face that is left. */
export function groupFaces(cloth: Cloth, pairs: Pairs): void {
  const faceCount = cloth.size(layout.LIST_FACES),
    groupOfFace = allocate(4 * faceCount);
  const starts = listCorners(cloth.list(layout.LIST_FACES), layout.FACE_WORDS, faceCount, cloth.count),
    corners = starts + 4 * (cloth.count + 1);
  let count = 0,
    listed = 0,
    hasFans = false;
  for (let seed = 0; seed < faceCount; seed++) {
    if (intAt(groupOfFace, seed)) continue;
    pairs.groups = reserve(pairs.groups, ++count * offsetof<Group>());
    pairs.members = reserve(pairs.members, 4 * FACES_PER_GROUP * count);
    const group = item<Group>(pairs.groups, count - 1),
      members = pairs.members + 4 * FACES_PER_GROUP * (count - 1);
    setInt(members, group.count++, seed);
    setInt(groupOfFace, seed, count);
    group.hub = hubOf(cloth.face(seed), starts);
    if (group.hub >= 0) hasFans = true;
    group.firstNeighbour = listed;
    for (let corner = 0; corner < 3 * group.count; corner++) {
      const point = cloth.face(intAt(members, corner / 3)).corner(corner % 3);
      if (point == group.hub) continue;
      for (let i = intAt(starts, point); i < intAt(starts, point + 1); i++) {
        const face = intAt(corners, i) / 3,
          owner = intAt(groupOfFace, face);
        if (!owner && group.count < FACES_PER_GROUP && hubOf(cloth.face(face), starts) == group.hub) {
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
  pairs.quartets = allocate((hasFans ? 2 : 1) * count * (FACES_PER_GROUP / 4) * offsetof<Quartet>());
}

/** The corner with the most faces, if one group cannot hold them; or -1. */
function hubOf(face: Face, starts: usize): i32 {
  let hub = -1;
  for (let k = 0, most = FACES_PER_GROUP; k < 3; k++) {
    const point = face.corner(k),
      count = intAt(starts, point + 1) - intAt(starts, point);
    if (count > most) hub = point;
    most = max(most, count);
  }
  return hub;
}

/** Four faces' least corners, greatest corners and normals. */
const FOUR = memory.data(12 * 16, 16);

/**
 * Call after `roundLength`, which measures the cloth's extent. It leaves each particle's place in `foreseen`, and in
 * `predicted` its place at the end of the round, relative to the cloth's overall motion. Both are free between substeps.
 */
export function boxFaces(cloth: Cloth, pairs: Pairs, duration: f32): void {
  const overall = scale(add(wholeExtent(cloth).minVelocity, wholeExtent(cloth).maxVelocity), 0.5);
  for (let i = 0; i < cloth.count; i++) {
    const particle = cloth.particle(i);
    particle.predicted = addScaled((particle.foreseen = particle.position), sub(particle.velocity, overall), duration);
  }
  for (let g = 0; g < pairs.grid.count; g++) {
    const group = item<Group>(pairs.groups, g);
    boxGroup(cloth, pairs, g, false);
    if (group.hub >= 0) boxGroup(cloth, pairs, g, true);
    group.mark = 0;
  }
  gridClear(pairs.grid);
}

function boxGroup(cloth: Cloth, pairs: Pairs, g: i32, byDirection: bool): void {
  const group = item<Group>(pairs.groups, g),
    gap: f32 = REACH * cloth.setting(layout.SETTING_SELF_DISTANCE);
  let groupMin = splat(FAR),
    groupMax = splat(-FAR),
    minNormal = groupMin,
    maxNormal = groupMax;
  for (let k = 0, end = (group.count + 3) & ~3; k < end; k++) {
    let min = splat(FAR),
      max = splat(-FAR),
      normal = zero();
    if (k < group.count) {
      const face = cloth.face(intAt(pairs.members, FACES_PER_GROUP * g + k));
      const a = cloth.particle(face.a),
        b = cloth.particle(face.b),
        c = cloth.particle(face.c);
      let margin = gap / 2;
      if (byDirection) {
        const hub = cloth.particle(group.hub),
          from = a == hub ? b : a,
          to = c == hub ? b : c;
        const p = sub(from.foreseen, hub.foreseen),
          q = sub(to.foreseen, hub.foreseen);
        const u = normalize(p),
          v = normalize(q);
        const nextU = normalize(sub(from.predicted, hub.predicted));
        const nextV = normalize(sub(to.predicted, hub.predicted));
        min = lower(lower(u, v), lower(nextU, nextV));
        max = upper(upper(u, v), upper(nextU, nextV));
        // The gap as an angle at the far edge, and how far the arc of directions stands off its chord.
        margin = gap / (least(length(p), length(q)) + TINY) + dot(sub(max, min), sub(max, min)) / 4;
      } else {
        min = lower(lower(lowOf(a), lowOf(b)), lowOf(c));
        max = upper(upper(highOf(a), highOf(b)), highOf(c));
      }
      min = sub(min, splat(margin));
      max = add(max, splat(margin));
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
      const four = FOUR + 64 * row,
        target = changetype<usize>(quartetOf(pairs, g, k / 4, byDirection)) + 48 * row;
      storeAsLanes(target, pointAt(four, 0), pointAt(four, 1), pointAt(four, 2), pointAt(four, 3));
    }
  }
  boxOf(pairs, g, byDirection).min = groupMin;
  boxOf(pairs, g, byDirection).max = groupMax;
  group.minNormal = minNormal;
  group.maxNormal = maxNormal;
}

/** The box round a particle's sweep. */
@inline export function lowOf(particle: Particle): v128 {
  return lower(particle.foreseen, particle.predicted);
}


@inline export function highOf(particle: Particle): v128 {
  return upper(particle.foreseen, particle.predicted);
}


@inline export function boxOf(pairs: Pairs, group: i32, byDirection: bool): Box {
  return byDirection ? item<Group>(pairs.groups, group) : pairs.grid.box(group);
}


@inline export function quartetOf(pairs: Pairs, group: i32, k: i32, byDirection: bool = false): Quartet {
  return item<Quartet>(pairs.quartets, (byDirection ? pairs.grid.count + group : group) * (FACES_PER_GROUP / 4) + k);
}

/** A bit for each face of a group whose box overlaps the one given, each of whose coordinates fills a vector. */
@inline export function overlapping(
  pairs: Pairs,
  group: i32,
  byDirection: bool,
  minX: v128,
  minY: v128,
  minZ: v128,
  maxX: v128,
  maxY: v128,
  maxZ: v128,
): i32 {
  let mask = 0;
  for (let k = 0; k < FACES_PER_GROUP / 4; k++) {
    const quartet = quartetOf(pairs, group, k, byDirection);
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

// Finds where the cloth may meet itself: vertices against faces (their rims and corners included, which covers
// particle against particle), and edges against edges.
import * as layout from "../../clothLayout";
import { Cloth } from "../cloth/state";
import { wholeExtent } from "../contact/extents";
import { intAt, item, pointAt, reserve } from "../memory";
import { add, addScaled, dot, least, length, lower, most, mul, scale, splat, sub, upper, wOf, xOf, yOf, zOf } from "../vector";
import { edgeToEdge, interior, pointToTriangle } from "./features";
import { Box, gridClear, gridInsert, gridQuery, gridResize } from "./grid";
import { Pairs, pairsAdd, pairsCreate, pairsRecall, pairsTurnOver, weigh } from "./pairs";

/** Allows for velocities changing within a round, as a share of the relative speed. */
const SPEED_DOUBT: f32 = 0.5;
/** Features that are close in the rest shape keep only this share of their distance there. */
const REST_SHARE: f32 = 0.4;

/** Call after `roundLength`, which measures the cloth's extent. */
export function findSelfContacts(cloth: Cloth, duration: f32): void {
  if (!cloth.pairs) cloth.pairs = changetype<usize>(pairsCreate());
  const pairs = changetype<Pairs>(cloth.pairs);
  pairsTurnOver(pairs);
  sweep(cloth, pairs, duration);
  findVertexFacePairs(cloth, pairs, duration);
  findEdgePairs(cloth, pairs, duration);
}

/** Sweeps are relative to the cloth's overall motion, which brings no two parts of it together. */
function sweep(cloth: Cloth, pairs: Pairs, duration: f32): void {
  const overall = scale(add(wholeExtent(cloth).minVelocity, wholeExtent(cloth).maxVelocity), 0.5);
  const margin = splat(0.75 * cloth.setting(layout.SETTING_SELF_DISTANCE));
  pairs.sweeps = reserve(pairs.sweeps, cloth.count * offsetof<Box>());
  for (let i = 0; i < cloth.count; i++) {
    const from = cloth.particle(i).position, to = addScaled(from, sub(cloth.particle(i).velocity, overall), duration);
    item<Box>(pairs.sweeps, i).min = sub(lower(from, to), margin);
    item<Box>(pairs.sweeps, i).max = add(upper(from, to), margin);
  }
}

/** Gives the grid a box for each item of a list of edges or faces. */
function boxItems(cloth: Cloth, pairs: Pairs, list: i32, corners: i32): void {
  const grid = pairs.grid;
  gridResize(grid, cloth.size(list));
  for (let i = 0; i < grid.count; i++) {
    let min = splat(Infinity), max = splat(-Infinity);
    for (let k = 0; k < corners; k++) {
      const box = item<Box>(pairs.sweeps, intAt(cloth.list(list), corners * i + k));
      min = lower(min, box.min);
      max = upper(max, box.max);
    }
    grid.box(i).min = min;
    grid.box(i).max = max;
  }
  gridClear(grid);
}

function findVertexFacePairs(cloth: Cloth, pairs: Pairs, duration: f32): void {
  const grid = pairs.grid, faces = cloth.list(layout.LIST_FACES);
  boxItems(cloth, pairs, layout.LIST_FACES, 3);
  for (let face = 0; face < grid.count; face++) gridInsert(grid, face);
  for (let list = layout.LIST_FREE; list <= layout.LIST_PINNED; list++) {
    for (let k = 0; k < cloth.size(list); k++) {
      const p = intAt(cloth.list(list), k);
      gridQuery(grid, item<Box>(pairs.sweeps, p).min, item<Box>(pairs.sweeps, p).max);
      for (let i = 0; i < grid.foundCount; i++) {
        const at = 3 * intAt(grid.found, i), a = intAt(faces, at), b = intAt(faces, at + 1), c = intAt(faces, at + 2);
        if (p != a && p != b && p != c) consider(cloth, pairs, p, a, b, c, true, duration);
      }
    }
  }
}

function findEdgePairs(cloth: Cloth, pairs: Pairs, duration: f32): void {
  const grid = pairs.grid, edges = cloth.list(layout.LIST_EDGES);
  boxItems(cloth, pairs, layout.LIST_EDGES, 2);
  for (let edge = 0; edge < grid.count; edge++) {
    const a = intAt(edges, 2 * edge), b = intAt(edges, 2 * edge + 1);
    gridQuery(grid, grid.box(edge).min, grid.box(edge).max);
    for (let i = 0; i < grid.foundCount; i++) {
      const at = 2 * intAt(grid.found, i), c = intAt(edges, at), d = intAt(edges, at + 1);
      if (a != c && a != d && b != c && b != d) consider(cloth, pairs, a, b, c, d, false, duration);
    }
    gridInsert(grid, edge); // after its own query, so that each pair comes up once
  }
}

@inline function nearest(isFace: bool, a: v128, b: v128, c: v128, d: v128): v128 {
  return isFace ? pointToTriangle(a, b, c, d) : edgeToEdge(a, b, c, d);
}

function consider(cloth: Cloth, pairs: Pairs, i: i32, j: i32, k: i32, l: i32, isFace: bool, duration: f32): void {
  const a = cloth.particle(i), b = cloth.particle(j), c = cloth.particle(k), d = cloth.particle(l);
  const weights = nearest(isFace, a.position, b.position, c.position, d.position), inside = interior;
  // Edges that are nearest at an end are a vertex against a face as well.
  if (!isFace && !inside && (xOf(weights) * yOf(weights) == 0) && (zOf(weights) * wOf(weights) == 0)) return;
  const apart = weigh(weights, a.position, b.position, c.position, d.position), velocity = weigh(weights, a.velocity, b.velocity, c.velocity, d.velocity);
  let distance = length(apart);
  const approach = most(0, -dot(velocity, apart) / (distance + 1e-9)) + SPEED_DOUBT * length(velocity);
  let gap = cloth.setting(layout.SETTING_SELF_DISTANCE);
  if (distance > 1.5 * gap + approach * duration) return;

  const restA = pointAt(cloth.rest, i), restB = pointAt(cloth.rest, j), restC = pointAt(cloth.rest, k), restD = pointAt(cloth.rest, l);
  gap = least(gap, REST_SHARE * length(weigh(nearest(isFace, restA, restB, restC, restD), restA, restB, restC, restD)));
  const masses = mul(mul(weights, weights), f32x4(a.inverseMass, b.inverseMass, c.inverseMass, d.inverseMass));
  const mobility = xOf(masses) + yOf(masses) + zOf(masses) + wOf(masses);
  // Pins that nearly carry a contact would lever the rest a long way.
  const lightest = most(most(a.inverseMass, b.inverseMass), most(c.inverseMass, d.inverseMass));
  if (gap < 1e-6 || distance > 2 * gap + approach * duration || !(mobility > 0.02 * lightest)) return;

  const last = pairsRecall(pairs, a, b, c, d);
  if (!last && distance < 1e-7) return;
  const pair = pairsAdd(pairs, a, b, c, d);
  pair.normal = distance < 1e-7 ? last!.normal : scale(apart, 1 / distance);
  pair.mass = 1 / mobility;
  if (last && dot(pair.normal, last.normal) < 0) {
    // They have changed sides. Through each other, they go back; past a rim, the side is kept in case they slide over.
    pair.normal = inside ? f32x4.neg(pair.normal) : last.normal;
    if (!inside) pair.mass = 0;
    distance = -distance;
  }
  pair.weights = weights;
  pair.level = dot(pair.normal, weigh(weights, a.offset, b.offset, c.offset, d.offset)) - most(distance - gap, 0);
  pair.recovery = most(gap - distance, 0);
}

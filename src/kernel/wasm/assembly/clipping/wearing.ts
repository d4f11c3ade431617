// Works out what one pose demands of a garment. Each of its places should stay outside the tangent plane of the place that
// is under it at rest. That costs no rays, and still knows the way out when a whole leg is through. Rays are cast only
// where a plane may be wrong. Lengths are in multiples of `snug`.
import { create, floatAt, intAt, item, pointAt } from "../memory";
import { findAlongRay } from "../spatial/ray";
import { hit } from "../spatial/traversal";
import { Tree } from "../spatial/tree";
import {
  add,
  addScaled,
  cross,
  dot,
  lane0,
  lane1,
  lane2,
  least,
  length,
  most,
  mul,
  normalize,
  scale,
  sub,
  zero,
} from "../vector";
import { Demand } from "./demand";
import { Layer } from "./layer";
import { atHit } from "./probe";

/** A face's own normal follows a twist, but is rough. This much of the smooth, skinned normal is added to it. */
const SKINNED_SHARE: f32 = 0.5;
/** A face that has less than this share of its area left is inside a fold. No one sees it, and clearing it would swell the joint. */
const FOLDED: f32 = 0.45;
/** With less than this share it is at the mouth of one, and close cloth is lifted off it only if a ray finds it in the open. */
const CREASED: f32 = 0.65;
/** Unless it is only sheared, as by a twist, and the cloth is this tight: then it lies in the open, and faces its own way. */
const TIGHT: f32 = 1.5;
/** A plane says less about a round limb the further a loose garment has come. So this share of that is kept as more clearance. */
const DOUBT: f32 = 0.15;
/** A plane is trusted this far. Beyond it, the limb may have left by a slit or under the hem. */
const TRUSTED: f32 = 4;
/** No pose asks for more than this. Cloth that went further would lose its shape, and meet other limbs. */
const FURTHEST: f32 = 20;
/** Cloth this near can be crossed once it has slid. */
const NEAR: f32 = 2;
/** How far off its own surface a ray starts, how deep it looks, and how far off something can hide a place. */
const LIFT: f32 = 0.2;
const DEPTH: f32 = 8;
const SHELTER: f32 = 40;
/** Cloth slides this far, and as far again as it is loose. What meets it from further off is another part of the figure. */
const SLIDE: f32 = 6;
/** Surfaces at a wider angle than this merely meet. */
const LEAST_COSINE: f32 = 0.3;
/** How hard a demand may push: this length, and the next share of its gap, since loose cloth has further to go. */
const STRENGTH: f32 = 0.4;
const STRENGTH_PER_GAP: f32 = 0.1;
/** One that stands for more surface than this pushes no harder. */
const WIDEST: f32 = 16;
/** Cloth that is at least this loose gives way to a limb that presses on it: by this share of its room, and so far at most. */
const LOOSE: f32 = 0.8;
const TUCK_SHARE: f32 = 0.5;
const TUCK: f32 = 3;

/** A place on the inner layer, and the place on the garment that is over it at rest. */
@unmanaged class Correspondence {
  /** Each by a triangle, and the weights of its second and third corners. */
  underTriangle: i32;
  underV: f32;
  underW: f32;
  triangle: i32;
  v: f32;
  w: f32;
  /** Three points round the place under, and 1 over twice their area at rest, as seen from outside. */
  a: i32;
  b: i32;
  c: i32;
  inverseArea: f32;
  /** The surface that it stands for. */
  area: f32;
  restGap: f32;
}


@inline function placeIn(vectors: usize, tree: Tree, triangle: i32, v: f32, w: f32): v128 {
  const corners = tree.triangles + 12 * triangle;
  const a = scale(pointAt(vectors, intAt(corners, 0)), 1 - v - w);
  return addScaled(addScaled(a, pointAt(vectors, intAt(corners, 1)), v), pointAt(vectors, intAt(corners, 2)), w);
}

/** Its length is the share of its area that the face has left. */
@inline function faceOf(inner: Layer, one: Correspondence): v128 {
  const a = pointAt(inner.points, one.a);
  return scale(cross(sub(pointAt(inner.points, one.b), a), sub(pointAt(inner.points, one.c), a)), one.inverseArea);
}

/** The inner layer's, as clipping/parts.ts finds them. */
@unmanaged class Parts {
  count: i32;
  ofPoint: usize;
  adjoins: usize;

  /** Of two triangles, by their first corners. */
  @inline adjoin(tree: Tree, a: i32, b: i32): bool {
    const row = intAt(this.ofPoint, intAt(tree.triangles, 3 * a));
    return intAt(this.adjoins, this.count * row + intAt(this.ofPoint, intAt(tree.triangles, 3 * b))) > 0;
  }
}

/** A garment and one layer under it, as they are posed. */
@unmanaged export class Wearing {
  inner: Layer;
  innerTree: Tree;
  parts: Parts;
  garment: Layer;
  tree: Tree;
  correspondences: usize;
  count: i32;
  /** Per joint of the garment, three columns that take a normal back to the rest pose. */
  turns: usize;
  clearance: f32;
  snug: f32;


  @inline under(vectors: usize, one: Correspondence): v128 {
    return placeIn(vectors, this.innerTree, one.underTriangle, one.underV, one.underW);
  }


  @inline over(vectors: usize, one: Correspondence): v128 {
    return placeIn(vectors, this.tree, one.triangle, one.v, one.w);
  }
}

/** Both layers are at rest, and each correspondence is given its gap. It borrows every array. */
export function wearingCreate(
  inner: Layer,
  innerTree: Tree,
  parts: usize,
  garment: Layer,
  tree: Tree,
  correspondences: usize,
  count: i32,
  turns: usize,
  clearance: f32,
  snug: f32,
): Wearing {
  const wearing = create<Wearing>();
  wearing.inner = inner;
  wearing.innerTree = innerTree;
  wearing.parts = changetype<Parts>(parts);
  wearing.garment = garment;
  wearing.tree = tree;
  wearing.correspondences = correspondences;
  wearing.count = count;
  wearing.turns = turns;
  wearing.clearance = clearance;
  wearing.snug = snug;
  for (let i = 0; i < wearing.count; i++) {
    const one = item<Correspondence>(wearing.correspondences, i);
    const normal = normalize(
      addScaled(faceOf(inner, one), normalize(wearing.under(inner.inward, one)), -SKINNED_SHARE),
    );
    one.restGap = dot(normal, sub(wearing.over(wearing.garment.points, one), wearing.under(inner.points, one)));
  }
  return wearing;
}

/**
 * Writes at most one demand for each correspondence, and counts them. Those that have room ask to keep it, or clearing one
 * place would sink the next. Unless `half` is -1, the even (0) or odd (1) ones also look for limbs.
 */
export function wearingDemands(wearing: Wearing, half: i32, demands: usize): i32 {
  const inner = wearing.inner,
    garment = wearing.garment,
    snug = wearing.snug;
  let count = 0;
  for (let i = 0; i < wearing.count; i++) {
    const one = item<Correspondence>(wearing.correspondences, i),
      demand = item<Demand>(demands, count);
    const inward = normalize(wearing.under(inner.inward, one)),
      face = faceOf(inner, one),
      areaLeft = -dot(face, inward);
    const under = wearing.under(inner.points, one),
      over = wearing.over(garment.points, one);
    const isSheared = areaLeft < CREASED && one.restGap < TIGHT * snug && isInTheOpen(wearing, under, normalize(face));
    if (areaLeft < FOLDED && !isSheared) continue;
    let normal = normalize(isSheared ? face : addScaled(face, inward, -SKINNED_SHARE));
    const apart = sub(over, under),
      gap = dot(normal, apart);
    // Even a hem that rests on the skin is asked for the clearance, since any stretch would sink it.
    const doubt = least(DOUBT * (one.restGap - gap - NEAR * snug), one.restGap - wearing.clearance);
    demand.need = wearing.clearance + most(0, doubt) - gap;
    demand.triangle = one.triangle;
    demand.v = one.v;
    demand.w = one.w;

    const hasSlid = gap < NEAR * snug && length(addScaled(apart, normal, -gap)) > snug;
    const isInDoubt = hasSlid || gap < 0 || demand.need > TRUSTED * snug;
    if (!(isInDoubt && isExposed(wearing, one, under, normal, demand))) {
      const isCreased = areaLeft < CREASED && !isSheared && one.restGap < TRUSTED * snug;
      if (isCreased && demand.need > 0) continue;
      if (!isCreased && i % 2 == half && isPressed(wearing, one, over)) {
        normal = f32x4.neg(garment.outwardOf(wearing.tree, one.triangle));
        demand.need = least(TUCK_SHARE * most(0, -demand.need), TUCK * snug);
      }
    }
    if (demand.need < -TRUSTED * snug) continue;
    demand.need = least(demand.need, FURTHEST * snug);
    demand.direction = atRest(wearing, demand, normal);
    demand.area = one.area;
    demand.strength =
      (STRENGTH * snug + STRENGTH_PER_GAP * most(0, one.restGap)) * least(WIDEST, one.area / (snug * snug));
    demand.push = 0;
    count++;
  }
  return count;
}

/** Whether nothing of the inner layer lies before one of its places. */
@inline function isInTheOpen(wearing: Wearing, place: v128, normal: v128): bool {
  const snug = wearing.snug;
  return !findAlongRay(wearing.innerTree, addScaled(place, normal, LIFT * snug), normal, SHELTER * snug);
}

/**
 * Whether the place under is through the garment and in the open. It corrects the demand by what it finds: moves it to
 * where the cloth is crossed, or cuts it short if it is not crossed at all.
 */
function isExposed(wearing: Wearing, one: Correspondence, under: v128, normal: v128, demand: Demand): bool {
  const garment = wearing.garment,
    tree = wearing.tree,
    snug = wearing.snug;
  const isMet = findAlongRay(tree, under, f32x4.neg(normal), most(DEPTH * snug, 2 * demand.need));
  const cosine = isMet ? dot(garment.outwardOf(tree, hit().triangle), normal) : 0;
  if (cosine <= 0) demand.need = least(demand.need, TRUSTED * snug);
  if (cosine < LEAST_COSINE) return false;
  if (length(sub(atHit(garment.home, tree), wearing.over(garment.home, one))) > SLIDE * snug + abs(one.restGap))
    return false;
  const triangle = hit().triangle,
    v = hit().v,
    w = hit().w,
    need = wearing.clearance + hit().measure;
  if (findAlongRay(tree, under, normal, SHELTER * snug)) return false;
  if (need <= demand.need) return true;
  demand.need = need;
  demand.triangle = triangle;
  demand.v = v;
  demand.w = w;
  return true;
}

/**
 * Whether loose cloth is sunk in the next part of the figure, as a hem is in the calf of a bent leg. No joint near the cloth
 * tells where a further part is, such as an arm at the waist, so a tuck for that would be made in poses that need none.
 */
function isPressed(wearing: Wearing, one: Correspondence, over: v128): bool {
  const inner = wearing.inner,
    tree = wearing.innerTree,
    snug = wearing.snug;
  if (one.restGap < LOOSE * snug) return false;
  const outward = wearing.garment.outwardOf(wearing.tree, one.triangle);
  return (
    dot(outward, outward) > 0.5 &&
    findAlongRay(tree, addScaled(over, outward, -snug), outward, DEPTH * snug) &&
    dot(inner.outwardOf(tree, hit().triangle), outward) > LEAST_COSINE &&
    wearing.parts.adjoin(tree, hit().triangle, one.underTriangle) &&
    length(sub(atHit(inner.home, tree), wearing.over(wearing.garment.home, one))) > DEPTH * snug + 2 * one.restGap
  );
}

/** A morph target acts before skinning, so a normal is taken back through the joints of the demand's nearest corner. */
@inline function atRest(wearing: Wearing, demand: Demand, normal: v128): v128 {
  const garment = wearing.garment,
    v = demand.v,
    w = demand.w;
  const point = intAt(wearing.tree.triangles, 3 * demand.triangle + (1 - v - w >= most(v, w) ? 0 : v >= w ? 1 : 2));
  let sum = zero();
  for (let j = intAt(garment.starts, point), end = intAt(garment.starts, point + 1); j < end; j++) {
    const turn = wearing.turns + 48 * intAt(garment.joints, j);
    const back = add(
      add(mul(lane0(normal), pointAt(turn, 0)), mul(lane1(normal), pointAt(turn, 1))),
      mul(lane2(normal), pointAt(turn, 2)),
    );
    sum = addScaled(sum, back, floatAt(garment.weights, j));
  }
  return sum;
}

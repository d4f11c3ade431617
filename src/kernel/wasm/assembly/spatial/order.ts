// Puts points that lie together next to each other. The fourth lane of a point is the caller's, and travels with it.
import { floatAt, intAt, pointAt, setInt, setPoint } from "../memory";
import { add, lower, most, mul, splat, sub, TINY, upper, xOf, yOf, zOf } from "../vector";

/** A cell's code has 7 bits for each axis, and is sorted in two passes. */
const CELLS: f32 = 127.49;
const DIGIT_BITS = 11;
const DIGITS = 1 << DIGIT_BITS;
/** Adding it to a small float leaves the nearest whole number in the low bits. */
const ROUNDER: f32 = 8388608;

/** The most points that `sortAlongLongestAxis` takes. */
export const FEW = 64;

const COUNTS = memory.data(8 * DIGITS, 16);
const KEYS = memory.data(4 * FEW + 16, 16);
const RANKS = memory.data(4 * FEW, 16);
const COPIES = memory.data(16 * FEW, 16);
const BOX = memory.data(32, 16);

/** Leaves the least corner and the size of the points' box in BOX, and returns its longest side. */
function measure(points: usize, count: i32): f32 {
  let low = pointAt(points, 0),
    high = low;
  for (let i = 1; i < count; i++) {
    low = lower(low, pointAt(points, i));
    high = upper(high, pointAt(points, i));
  }
  const size = sub(high, low);
  setPoint(BOX, 0, low);
  setPoint(BOX, 1, size);
  return most(xOf(size), most(yOf(size), zOf(size)));
}

/** Sorts along Morton's curve through a grid of cubes round the points, and writes each one's cell to `codes`. */
export function sortByCell(points: usize, codes: usize, count: i32): void {
  const perUnit = splat(CELLS / (measure(points, count) + TINY)),
    low = pointAt(BOX, 0);
  const highCounts = COUNTS + 4 * DIGITS;
  memory.fill(COUNTS, 0, 8 * DIGITS);
  for (let i = 0; i < count; i++) {
    const code = interleave(add(mul(sub(pointAt(points, i), low), perUnit), splat(ROUNDER)));
    setInt(codes, i, code);
    takePlace(COUNTS, code & (DIGITS - 1));
    takePlace(highCounts, code >> DIGIT_BITS);
  }
  const spare = heap.alloc(20 * count),
    spareCodes = spare + 16 * count;
  sortByDigit(points, codes, spare, spareCodes, count, COUNTS, 0);
  sortByDigit(spare, spareCodes, points, codes, count, highCounts, DIGIT_BITS);
  heap.free(spare);
}

/** The low 7 bits of x, y and z, taken in turn. */
@inline function interleave(cell: v128): i32 {
  let bits = v128.and(cell, i32x4.splat(0x7f));
  bits = v128.and(v128.or(bits, i32x4.shl(bits, 8)), i32x4.splat(0x0f00f));
  bits = v128.and(v128.or(bits, i32x4.shl(bits, 4)), i32x4.splat(0xc30c3));
  bits = v128.and(v128.or(bits, i32x4.shl(bits, 2)), i32x4.splat(0x249249));
  return (i32x4.extract_lane(bits, 0) << 2) | (i32x4.extract_lane(bits, 1) << 1) | i32x4.extract_lane(bits, 2);
}


@inline function takePlace(counts: usize, digit: i32): i32 {
  const place = intAt(counts, digit);
  setInt(counts, digit, place + 1);
  return place;
}

function sortByDigit(
  points: usize,
  codes: usize,
  toPoints: usize,
  toCodes: usize,
  count: i32,
  counts: usize,
  shift: i32,
): void {
  for (let digit = 0, start = 0; digit < DIGITS; digit++) {
    const size = intAt(counts, digit);
    setInt(counts, digit, start);
    start += size;
  }
  for (let i = 0; i < count; i++) {
    const code = intAt(codes, i),
      place = takePlace(counts, (code >> shift) & (DIGITS - 1));
    setInt(toCodes, place, code);
    setPoint(toPoints, place, pointAt(points, i));
  }
}

/** For up to `FEW` points. Each counts those before it, four at a time: unlike a sort, that has no branch to mispredict. */
export function sortAlongLongestAxis(points: usize, count: i32): void {
  const longest = measure(points, count);
  const axis = ctz(i32x4.bitmask(f32x4.eq(pointAt(BOX, 1), splat(longest))) | 4);
  const low = floatAt(BOX, axis),
    perUnit: f32 = 65535 / (longest + TINY);
  for (let i = 0; i < count; i++) {
    // The index makes every key different.
    setInt(KEYS, i, (reinterpret<i32>((floatAt(points, 4 * i + axis) - low) * perUnit + ROUNDER) & 0xffff) * FEW + i);
    setPoint(COPIES, i, pointAt(points, i));
  }
  for (let group = 0; 4 * group < count; group += 2) {
    const first = pointAt(KEYS, group),
      second = pointAt(KEYS, group + 1);
    let firstRanks = i32x4.splat(0),
      secondRanks = firstRanks;
    for (let i = 0; i < count; i++) {
      const key = v128.load32_splat(KEYS + 4 * i);
      firstRanks = i32x4.sub(firstRanks, i32x4.gt_s(first, key));
      secondRanks = i32x4.sub(secondRanks, i32x4.gt_s(second, key));
    }
    setPoint(RANKS, group, firstRanks);
    setPoint(RANKS, group + 1, secondRanks);
  }
  for (let i = 0; i < count; i++) setPoint(points, intAt(RANKS, i), pointAt(COPIES, i));
}

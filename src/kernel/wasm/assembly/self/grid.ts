// A spatial hash of boxes (Teschner et al. 2003). Cells are sized from the boxes, and a box is entered in every cell
// that it touches, so a fine mesh meets a coarse one.
import { intAt, item, release, reserve, setInt } from "../memory";
import { anyGreater, most, scale, sub, xOf, yOf, zOf } from "../vector";


@unmanaged export class Box {
  min: v128;
  max: v128;
}

/** A box over more cells than this is kept in a list that every query reads. */
const MOST_CELLS: f32 = 512;


@unmanaged export class Grid {
  boxes: usize;
  count: i32;
  cellsPerMetre: f32;
  mask: i32;
  /** Each slot's first entry, plus one; one more slot holds the oversized boxes. An entry is a box and the next entry. */
  heads: usize;
  entries: usize;
  entryCount: i32;
  /** The last query that saw each box. */
  seen: usize;
  query: i32;
  /** The boxes that the latest query overlaps. */
  found: usize;
  foundCount: i32;


  @inline box(index: i32): Box {
    return item<Box>(this.boxes, index);
  }
}

/** Makes room for `count` boxes, for the caller to fill in before `gridClear`. */
export function gridResize(grid: Grid, count: i32): void {
  grid.count = count;
  grid.boxes = reserve(grid.boxes, count * offsetof<Box>());
  grid.seen = reserve(grid.seen, 4 * count);
  grid.found = reserve(grid.found, 4 * count);
  grid.mask = (2 << (32 - clz(count))) - 1;
  grid.heads = reserve(grid.heads, 4 * (grid.mask + 2));
}

/** Sizes the cells and empties them. */
export function gridClear(grid: Grid): void {
  let total: f32 = 0;
  for (let i = 0; i < grid.count; i++) {
    const size = sub(grid.box(i).max, grid.box(i).min);
    total += most(xOf(size), most(yOf(size), zOf(size)));
  }
  grid.cellsPerMetre = <f32>grid.count / (1.5 * total + 1e-9);
  grid.entryCount = grid.query = 0;
  memory.fill(grid.heads, 0, 4 * (grid.mask + 2));
  memory.fill(grid.seen, 0, 4 * grid.count);
}


@inline function cellOf(grid: Grid, p: v128): v128 {
  return i32x4.trunc_sat_f32x4_s(f32x4.floor(scale(p, grid.cellsPerMetre)));
}


@inline function slotOf(grid: Grid, x: i32, y: i32, z: i32): i32 {
  return ((x * 73856093) ^ (y * 19349663) ^ (z * 83492791)) & grid.mask;
}

/** True too for a box that is not finite. */
@inline function isOversized(grid: Grid, min: v128, max: v128): bool {
  const size = scale(sub(max, min), grid.cellsPerMetre);
  return !((xOf(size) + 1) * (yOf(size) + 1) * (zOf(size) + 1) < MOST_CELLS);
}

export function gridInsert(grid: Grid, index: i32): void {
  const box = grid.box(index),
    low = cellOf(grid, box.min),
    span = i32x4.sub(cellOf(grid, box.max), low);
  if (isOversized(grid, box.min, box.max)) return enter(grid, grid.mask + 1, index);
  for (let x = 0; x <= i32x4.extract_lane(span, 0); x++) {
    for (let y = 0; y <= i32x4.extract_lane(span, 1); y++) {
      for (let z = 0; z <= i32x4.extract_lane(span, 2); z++) {
        enter(
          grid,
          slotOf(grid, i32x4.extract_lane(low, 0) + x, i32x4.extract_lane(low, 1) + y, i32x4.extract_lane(low, 2) + z),
          index,
        );
      }
    }
  }
}


@inline function enter(grid: Grid, slot: i32, index: i32): void {
  grid.entries = reserve(grid.entries, 8 * (grid.entryCount + 1));
  setInt(grid.entries, 2 * grid.entryCount, index);
  setInt(grid.entries, 2 * grid.entryCount + 1, intAt(grid.heads, slot));
  setInt(grid.heads, slot, ++grid.entryCount);
}

/** Lists in `found` the inserted boxes that overlap this one, each once. */
export function gridQuery(grid: Grid, min: v128, max: v128): void {
  grid.query++;
  grid.foundCount = 0;
  collect(grid, grid.mask + 1, min, max);
  if (isOversized(grid, min, max)) {
    for (let slot = 0; slot <= grid.mask; slot++) collect(grid, slot, min, max);
    return;
  }
  const low = cellOf(grid, min),
    span = i32x4.sub(cellOf(grid, max), low);
  for (let x = 0; x <= i32x4.extract_lane(span, 0); x++) {
    for (let y = 0; y <= i32x4.extract_lane(span, 1); y++) {
      for (let z = 0; z <= i32x4.extract_lane(span, 2); z++) {
        collect(
          grid,
          slotOf(grid, i32x4.extract_lane(low, 0) + x, i32x4.extract_lane(low, 1) + y, i32x4.extract_lane(low, 2) + z),
          min,
          max,
        );
      }
    }
  }
}


@inline function collect(grid: Grid, slot: i32, min: v128, max: v128): void {
  const entries = grid.entries;
  for (let entry = intAt(grid.heads, slot); entry; entry = intAt(entries, 2 * entry - 1)) {
    const index = intAt(entries, 2 * entry - 2);
    if (intAt(grid.seen, index) == grid.query) continue;
    setInt(grid.seen, index, grid.query);
    if (!anyGreater(min, grid.box(index).max) && !anyGreater(grid.box(index).min, max))
      setInt(grid.found, grid.foundCount++, index);
  }
}

export function gridRelease(grid: Grid): void {
  release(grid.boxes);
  release(grid.heads);
  release(grid.entries);
  release(grid.seen);
  release(grid.found);
  release(changetype<usize>(grid));
}

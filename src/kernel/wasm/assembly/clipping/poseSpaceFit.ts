// The steps of clipping/poseSpaceFit.ts, which has the problem that they solve.
import { create, floatAt, intAt, item, pointAt, setFloat, setPoint } from "../memory";
import { add, addScaled, dot, least, most, scale, zero } from "../vector";
import { Demand } from "./demand";

/** Keeps a step finite where no driver is on. */
const SOFTNESS: f32 = 0.01;
/** Most demands have room and never push, so a sweep looks at one in so many of those. */
const WATCHED_ONE_IN = 3;

/** What one driver does to the control points that it can move. */
@unmanaged class Shape {
  count: i32;
  controls: usize;
  gains: usize;
  offsets: usize;
  levels: usize;
}

/** It borrows every array. */
@unmanaged export class Fit {
  triangles: usize;
  /** How each point of the garment follows the control points. */
  starts: usize;
  items: usize;
  weights: usize;
  controlCount: i32;
  /** Per control, in the pose at hand: its move, the force that it has gained, and how far a unit of force moves it. */
  moves: usize;
  forces: usize;
  compliances: usize;
}

export function fitCreate(
  triangles: usize,
  starts: usize,
  items: usize,
  weights: usize,
  controlCount: i32,
  moves: usize,
  forces: usize,
  compliances: usize,
): Fit {
  const fit = create<Fit>();
  fit.triangles = triangles;
  fit.starts = starts;
  fit.items = items;
  fit.weights = weights;
  fit.controlCount = controlCount;
  fit.moves = moves;
  fit.forces = forces;
  fit.compliances = compliances;
  return fit;
}

/** One pose's turn. `shapes` lists their addresses, and `holds` has how hard each control is held back in this pose. */
export function fitToPose(
  fit: Fit,
  shapes: usize,
  shapeCount: i32,
  pose: i32,
  demands: usize,
  demandCount: i32,
  sweep: i32,
  restraint: f32,
  holds: usize,
): void {
  clear(fit);
  for (let i = 0; i < shapeCount; i++) {
    const shape = changetype<Shape>(<usize>intAt(shapes, i));
    gather(fit, shape, floatAt(shape.levels, pose));
  }
  holdBack(fit, restraint, holds);
  for (let i = 0; i < demandCount; i++) {
    const demand = item<Demand>(demands, i);
    if (demand.need > 0 || demand.push > 0 || (i + sweep) % WATCHED_ONE_IN == 0) push(fit, demand);
  }
  for (let i = 0; i < shapeCount; i++) {
    const shape = changetype<Shape>(<usize>intAt(shapes, i));
    scatter(fit, shape, floatAt(shape.levels, pose));
  }
}

/** Writes what a shape adds to each of the garment's `count` points when it is fully on. */
export function fitSpread(fit: Fit, shape: Shape, count: i32, offsets: usize): void {
  clear(fit);
  gather(fit, shape, 1);
  for (let point = 0; point < count; point++) setPoint(offsets, point, moveOf(fit, point));
}

function clear(fit: Fit): void {
  memory.fill(fit.moves, 0, 16 * fit.controlCount);
  memory.fill(fit.compliances, 0, 4 * fit.controlCount);
}

function gather(fit: Fit, shape: Shape, level: f32): void {
  for (let i = 0; level > 0 && i < shape.count; i++) {
    const control = intAt(shape.controls, i),
      share = level * floatAt(shape.gains, i);
    setPoint(fit.moves, control, addScaled(pointAt(fit.moves, control), pointAt(shape.offsets, i), share));
    setFloat(fit.compliances, control, floatAt(fit.compliances, control) + share * share);
  }
}

function scatter(fit: Fit, shape: Shape, level: f32): void {
  for (let i = 0; level > 0 && i < shape.count; i++) {
    const force = pointAt(fit.forces, intAt(shape.controls, i));
    setPoint(shape.offsets, i, addScaled(pointAt(shape.offsets, i), force, level * floatAt(shape.gains, i)));
  }
}

function holdBack(fit: Fit, restraint: f32, holds: usize): void {
  for (let control = 0; control < fit.controlCount; control++) {
    const compliance = floatAt(fit.compliances, control),
      move = pointAt(fit.moves, control),
      hold = pointAt(holds, control);
    const force = scale(addScaled(hold, move, restraint), -1 / (restraint * compliance + 1));
    setPoint(fit.forces, control, force);
    setPoint(holds, control, add(hold, force));
    setPoint(fit.moves, control, addScaled(move, force, compliance));
  }
}


@inline function moveOf(fit: Fit, point: i32): v128 {
  let sum = zero();
  for (let i = intAt(fit.starts, point), end = intAt(fit.starts, point + 1); i < end; i++)
    sum = addScaled(sum, pointAt(fit.moves, intAt(fit.items, i)), floatAt(fit.weights, i));
  return sum;
}


@inline function shareOf(demand: Demand, corner: i32): f32 {
  return corner == 0 ? 1 - demand.v - demand.w : corner == 1 ? demand.v : demand.w;
}

function push(fit: Fit, demand: Demand): void {
  const corners = fit.triangles + 12 * demand.triangle,
    direction = demand.direction;
  let move = zero();
  for (let k = 0; k < 3; k++)
    if (shareOf(demand, k) > 0) move = addScaled(move, moveOf(fit, intAt(corners, k)), shareOf(demand, k));
  const shortfall = demand.need - SOFTNESS * demand.push - dot(direction, move);
  if (demand.push == (shortfall > 0 ? demand.strength : 0)) return;

  // The mean of the corners' compliances is no less than the place's own, so a step never overshoots.
  let compliance: f32 = 0;
  for (let k = 0; k < 3; k++) {
    const point = intAt(corners, k),
      share = shareOf(demand, k);
    for (let i = intAt(fit.starts, point), end = intAt(fit.starts, point + 1); share > 0 && i < end; i++) {
      const weight = floatAt(fit.weights, i);
      compliance += share * weight * weight * floatAt(fit.compliances, intAt(fit.items, i));
    }
  }
  const before = demand.push;
  demand.push = least(
    demand.strength,
    most(0, before + shortfall / (compliance * dot(direction, direction) + SOFTNESS)),
  );
  for (let k = 0; k < 3; k++) {
    const point = intAt(corners, k),
      share = shareOf(demand, k),
      step = scale(direction, share * (demand.push - before));
    for (let i = intAt(fit.starts, point), end = intAt(fit.starts, point + 1); share > 0 && i < end; i++) {
      const control = intAt(fit.items, i),
        force = scale(step, floatAt(fit.weights, i));
      setPoint(fit.forces, control, add(pointAt(fit.forces, control), force));
      setPoint(fit.moves, control, addScaled(pointAt(fit.moves, control), force, floatAt(fit.compliances, control)));
    }
  }
}

import { create, floatAt, intAt, pointAt, setPoint } from "../memory";
import { faceNormal } from "../spatial/side";
import { Tree } from "../spatial/tree";
import { add, addScaled, cross, dot, lane0, lane1, lane2, lerp, mul, normalize, point, scale, zero } from "../vector";

/** A place on the edge from point a to point b. */
@unmanaged export class Sample {
  a: i32;
  b: i32;
  along: f32;

  /** What a list with a vector for each point comes to here. */
  @inline of(vectors: usize): v128 {
    return lerp(pointAt(vectors, this.a), pointAt(vectors, this.b), this.along);
  }
}

/** A skinned surface whose points can each sink along one line. It borrows every array. */
@unmanaged export class Layer {
  count: i32;
  /** In the mesh's own space: each point, and the step that sinks it by one unit of the world. */
  shape: usize;
  steps: usize;
  /** How far each point has sunk; negative where it has risen. */
  depths: usize;
  /** As `skinPoints` takes them. */
  starts: usize;
  joints: usize;
  weights: usize;
  matrices: usize;
  /** In the world: each point as posed, its unit inward direction, and where it is at rest. */
  points: usize;
  inward: usize;
  home: usize;
  /** Per triangle, 1 if its winding faces away from the wearer, and -1 if not. */
  facing: usize;
  /** Every point, and then places along the long edges. */
  samples: usize;
  sampleCount: i32;


  @inline outwardOf(tree: Tree, triangle: i32): v128 {
    return scale(faceNormal(tree, triangle), floatAt(this.facing, triangle));
  }
}

export function layerCreate(
  count: i32,
  shape: usize,
  steps: usize,
  depths: usize,
  starts: usize,
  joints: usize,
  weights: usize,
  matrices: usize,
  points: usize,
  inward: usize,
  home: usize,
  facing: usize,
  samples: usize,
  sampleCount: i32,
): Layer {
  const layer = create<Layer>();
  layer.count = count;
  layer.shape = shape;
  layer.steps = steps;
  layer.depths = depths;
  layer.starts = starts;
  layer.joints = joints;
  layer.weights = weights;
  layer.matrices = matrices;
  layer.points = points;
  layer.inward = inward;
  layer.home = home;
  layer.facing = facing;
  layer.samples = samples;
  layer.sampleCount = sampleCount;
  return layer;
}

export function layerReskin(layer: Layer, starts: usize, joints: usize, weights: usize): void {
  layer.starts = starts;
  layer.joints = joints;
  layer.weights = weights;
}

/** One column of a point's blended skinning matrix. */
@inline function columnOf(layer: Layer, index: i32, column: i32): v128 {
  let sum = zero();
  for (let i = intAt(layer.starts, index), end = intAt(layer.starts, index + 1); i < end; i++) {
    sum = addScaled(sum, pointAt(layer.matrices, 4 * intAt(layer.joints, i) + column), floatAt(layer.weights, i));
  }
  return sum;
}

/** Sinks the points by `depths` and then skins them, as the GPU does with a morph target. */
export function layerPose(layer: Layer): void {
  for (let i = 0; i < layer.count; i++) {
    // All four columns in one pass over the joints: the correctives pose each layer hundreds of times.
    let x = zero(),
      y = zero(),
      z = zero(),
      origin = zero();
    for (let j = intAt(layer.starts, i), end = intAt(layer.starts, i + 1); j < end; j++) {
      const matrix = layer.matrices + 64 * intAt(layer.joints, j),
        weight = floatAt(layer.weights, j);
      x = addScaled(x, pointAt(matrix, 0), weight);
      y = addScaled(y, pointAt(matrix, 1), weight);
      z = addScaled(z, pointAt(matrix, 2), weight);
      origin = addScaled(origin, pointAt(matrix, 3), weight);
    }
    const step = pointAt(layer.steps, i),
      p = addScaled(pointAt(layer.shape, i), step, floatAt(layer.depths, i));
    setPoint(layer.points, i, add(add(mul(lane0(p), x), mul(lane1(p), y)), add(mul(lane2(p), z), origin)));
    setPoint(layer.inward, i, normalize(add(add(mul(lane0(step), x), mul(lane1(step), y)), mul(lane2(step), z))));
  }
}

/** For a direction in the world, how far along it a point goes as posed for each unit that it moves along its own axes. */
export function gradientOf(layer: Layer, index: i32, direction: v128): v128 {
  return point(
    dot(columnOf(layer, index, 0), direction),
    dot(columnOf(layer, index, 1), direction),
    dot(columnOf(layer, index, 2), direction),
  );
}

/** Takes a vector at each point from the mesh's own space to the world, as posed. */
export function layerToWorld(layer: Layer, own: usize, world: usize): void {
  for (let i = 0; i < layer.count; i++) {
    const x = columnOf(layer, i, 0),
      y = columnOf(layer, i, 1),
      z = columnOf(layer, i, 2),
      d = pointAt(own, i);
    setPoint(world, i, add(add(mul(lane0(d), x), mul(lane1(d), y)), mul(lane2(d), z)));
  }
}

/** The reverse, by Cramer's rule. */
export function layerFromWorld(layer: Layer, world: usize, own: usize): void {
  for (let i = 0; i < layer.count; i++) {
    const x = columnOf(layer, i, 0),
      y = columnOf(layer, i, 1),
      z = columnOf(layer, i, 2);
    const d = pointAt(world, i),
      volume = dot(x, cross(y, z));
    const step = point(dot(d, cross(y, z)), dot(d, cross(z, x)), dot(d, cross(x, y)));
    setPoint(own, i, abs(volume) > 1e-30 ? scale(step, 1 / volume) : zero());
  }
}

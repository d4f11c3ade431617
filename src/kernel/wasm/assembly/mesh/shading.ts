// Normals and tangents of a deformed mesh. Each is kept in a frame that the surface itself carries, so hard edges and
// an artist's custom normals survive. Field order follows FRAME_* and VERTEX_* in layout.ts.
import { intAt, item, pointAt, setPoint } from "../memory";
import {
  add,
  addScaled,
  cross,
  div,
  dot,
  lane0,
  lane1,
  lane2,
  lower,
  mul,
  normalize,
  point,
  scale,
  splat,
  squares,
  sub,
  transformDirection,
  upper,
  xOf,
  zero,
} from "../vector";


@unmanaged class Frame {
  normal: v128;
  across: v128;
  point: i32;
  neighbour: i32;
  facing: f32;
  padding: i32;
}


@unmanaged class Vertex {
  normal: v128;
  tangent: v128;
  point: i32;
  frame: i32;
  handedness: f32;
  padding: i32;
}

/** `corners` names each triangle's three frames. `facing` is -1 if the surface has been mirrored since it was measured. */
export function findFrames(
  points: usize,
  corners: usize,
  cornerCount: i32,
  frames: usize,
  frameCount: i32,
  facing: f32,
): void {
  for (let i = 0; i < frameCount; i++) item<Frame>(frames, i).normal = zero();
  for (let i = 0; i < cornerCount; i += 3) {
    const a = item<Frame>(frames, intAt(corners, i)),
      b = item<Frame>(frames, intAt(corners, i + 1)),
      c = item<Frame>(frames, intAt(corners, i + 2));
    const origin = pointAt(points, a.point),
      normal = cross(sub(pointAt(points, b.point), origin), sub(pointAt(points, c.point), origin));
    a.normal = add(a.normal, normal);
    b.normal = add(b.normal, normal);
    c.normal = add(c.normal, normal);
  }
  for (let i = 0; i < frameCount; i++) {
    const frame = item<Frame>(frames, i),
      edge = sub(pointAt(points, frame.neighbour), pointAt(points, frame.point));
    let normal = frame.normal,
      across = cross(cross(normal, edge), normal);
    // Both lengths go through one root and one division.
    let squared = squares(normal, across, normal, across);
    if (!i32x4.all_true(f32x4.gt(squared, f32x4(1e-26, 1e-36, 0, 0)))) {
      // A collapsed neighbourhood gets the world's axes, so that a normal is never zero.
      normal = xOf(squared) > 1e-26 ? normalize(normal) : point(0, facing, 0);
      across = addScaled(edge, normal, -dot(edge, normal));
      if (dot(across, across) < 1e-16) across = cross(normal, point(0.6, 0.01, 0.8));
      squared = squares(normal, across, normal, across);
    }
    const perLength = div(f32x4(facing, 1, 1, 1), f32x4.sqrt(squared));
    frame.normal = mul(normal, lane0(perLength));
    frame.across = mul(across, lane1(perLength));
    frame.facing = facing;
  }
}


@inline function thirdAxis(frame: Frame): v128 {
  return scale(cross(frame.normal, frame.across), frame.facing);
}

/** Rewrites each vertex's normal and tangent in terms of its frame. */
export function measureVertices(vertices: usize, count: i32, frames: usize): void {
  for (let i = 0; i < count; i++) {
    const vertex = item<Vertex>(vertices, i),
      frame = item<Frame>(frames, vertex.frame),
      third = thirdAxis(frame);
    const normal = vertex.normal,
      tangent = vertex.tangent;
    vertex.normal =
      dot(normal, normal) > 0
        ? point(dot(normal, frame.normal), dot(normal, frame.across), dot(normal, third))
        : point(1, 0, 0);
    vertex.tangent = point(dot(tangent, frame.normal), dot(tangent, frame.across), dot(tangent, third));
  }
}


@inline function outOf(frame: Frame, third: v128, a: v128): v128 {
  return add(add(mul(lane0(a), frame.normal), mul(lane1(a), frame.across)), mul(lane2(a), third));
}

/**
 * Writes packed vertex buffers, and the box round them. `matrices` holds the one for points, then the one for normals.
 * `normals` and `tangents` may be 0. Each buffer needs one spare float at its end.
 */
export function shadeVertices(
  vertices: usize,
  count: i32,
  points: usize,
  frames: usize,
  matrices: usize,
  positions: usize,
  normals: usize,
  tangents: usize,
  bounds: usize,
): void {
  let min = splat(Infinity),
    max = splat(-Infinity);
  for (let i = 0; i < count; i++) {
    const vertex = item<Vertex>(vertices, i),
      frame = item<Frame>(frames, vertex.frame),
      third = thirdAxis(frame);
    const position = add(transformDirection(matrices, pointAt(points, vertex.point)), pointAt(matrices, 3));
    min = lower(min, position);
    max = upper(max, position);
    v128.store(positions + 12 * i, position);
    if (normals)
      v128.store(normals + 12 * i, normalize(transformDirection(matrices + 64, outOf(frame, third, vertex.normal))));
    if (!tangents) continue;
    setPoint(
      tangents,
      i,
      f32x4.replace_lane(
        normalize(transformDirection(matrices, outOf(frame, third, vertex.tangent))),
        3,
        vertex.handedness,
      ),
    );
  }
  setPoint(bounds, 0, min);
  setPoint(bounds, 1, max);
}

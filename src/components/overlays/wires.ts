// Shapes and meshes as lines.
import { Quaternion, Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { distanceBetween, type Primitive } from "../../kernel/core.js";
import type { Rgba } from "./colors.js";
import type { OverlayLayer } from "./overlayLayer.js";
import type { Sketch } from "./sketch.js";

/** An endless plane is drawn as a grid of twice this many cells each way, about as wide as the view is high. */
const PLANE_CELLS = 4;
/** The share of the view's height from which a face is drawn at full opacity. */
const SOLID_FACE = 0.025;

const [X, Y, Z] = [Vector3.Right(), Vector3.Up(), Vector3.Forward()];
const [start, end, axis, u, v, corner] = Array.from({ length: 6 }, () => new Vector3());
const rotation = new Quaternion();
const faded = new Float32Array(4);

/** Sets `u` and `v` at right angles to `axis`, which it normalises. */
function findCrossAxes(): void {
  if (axis.lengthSquared() === 0) axis.copyFrom(Y);
  Vector3.CrossToRef(axis.normalize(), Math.abs(axis.x) < 0.9 ? X : Y, u).normalize();
  Vector3.CrossToRef(axis, u, v);
}

/** Adds the point that is `a` along `u` and `b` along `v` from `centre`. */
function pointBeside(lines: Sketch, centre: Vector3, a: number, b: number, color: Rgba): void {
  lines.point(centre.x + a * u.x + b * v.x, centre.y + a * u.y + b * v.y, centre.z + a * u.z + b * v.z, color);
}

export function drawShape(lines: Sketch, layer: OverlayLayer, shape: Primitive, color: Rgba): void {
  if (shape.kind === "sphere") {
    start.fromArray(shape.center);
    lines.arc(start, X, Y, shape.radius, color);
    lines.arc(start, Y, Z, shape.radius, color);
    lines.arc(start, Z, X, shape.radius, color);
    lines.arc(start, layer.right, layer.up, shape.radius, color);
  } else if (shape.kind === "capsule") {
    const { radius, radiusB = radius } = shape;
    end.fromArray(shape.b).subtractToRef(start.fromArray(shape.a), axis);
    findCrossAxes();
    for (let side = 0; side < 4; side++) {
      const a = side < 2 ? 2 * side - 1 : 0,
        b = side < 2 ? 0 : 2 * side - 5;
      pointBeside(lines, start, a * radius, b * radius, color);
      pointBeside(lines, end, a * radiusB, b * radiusB, color);
    }
    drawCap(lines, end, radiusB, color);
    axis.negateInPlace();
    drawCap(lines, start, radius, color);
  } else if (shape.kind === "plane") {
    axis.fromArray(shape.normal);
    findCrossAxes();
    start.fromArray(shape.point);
    const half = layer.viewHeightAt(start.x, start.y, start.z) / 2;
    for (let i = -PLANE_CELLS; i <= PLANE_CELLS; i++) {
      for (let way = -1; way <= 1; way += 2) pointBeside(lines, start, (i * half) / PLANE_CELLS, way * half, color);
      for (let way = -1; way <= 1; way += 2) pointBeside(lines, start, way * half, (i * half) / PLANE_CELLS, color);
    }
  } else {
    drawBox(lines, shape, color);
  }
}

function drawCap(lines: Sketch, centre: Vector3, radius: number, color: Rgba): void {
  lines.arc(centre, u, v, radius, color);
  lines.arc(centre, u, axis, radius, color, 0.5);
  lines.arc(centre, v, axis, radius, color, 0.5);
}

function drawBox(lines: Sketch, box: Primitive & { kind: "box" }, color: Rgba): void {
  const half = box.halfExtents;
  if (box.rotation) Quaternion.FromArrayToRef(box.rotation, 0, rotation).normalize();
  else rotation.set(0, 0, 0, 1);
  // A corner's three bits are its signs, and an edge joins two corners that differ in one.
  for (let from = 0; from < 8; from++) {
    for (let bit = 1; bit < 8; bit *= 2) {
      for (let bits = from; !(from & bit) && bits <= from + bit; bits += bit) {
        corner.set(bits & 1 ? half[0] : -half[0], bits & 2 ? half[1] : -half[1], bits & 4 ? half[2] : -half[2]);
        corner.applyRotationQuaternionInPlace(rotation);
        lines.point(corner.x + box.center[0], corner.y + box.center[1], corner.z + box.center[2], color);
      }
    }
  }
}

/** Each face's three sides. Faces that are small on screen fade, or a dense head would be a solid blot. */
export function drawFaces(
  lines: Sketch,
  layer: OverlayLayer,
  points: Float32Array,
  triangles: ArrayLike<number>,
  color: Rgba,
): void {
  faded.set(color);
  for (let t = 0; t < triangles.length; t += 3) {
    const a = triangles[t],
      b = triangles[t + 1],
      c = triangles[t + 2];
    const shortest = Math.min(
      distanceBetween(points, a, b),
      distanceBetween(points, b, c),
      distanceBetween(points, c, a),
    );
    const onScreen = shortest / layer.viewHeightAt(points[3 * a], points[3 * a + 1], points[3 * a + 2]);
    faded[3] = color[3] * Math.min(1, onScreen / SOLID_FACE);
    for (let k = 0; k < 6; k++) lines.pointOf(points, triangles[t + (((k + 1) >> 1) % 3)], faded);
  }
}

// Surface deform, each frame: one sparse matrix times the motion of the target's vertices and face normals.
// Working on motion rather than position makes the rest shape exact, and keeps precision far from the origin.
import { create, floatAt, intAt, pointAt, setPoint } from "../memory";
import { add, addScaled, cross, normalize, sub, zero } from "../vector";

/** All arrays are borrowed. SurfaceBinding, in fit/surfaceBinding.ts, describes them. */
@unmanaged export class Deform {
  drivers: usize;
  restDrivers: usize;
  vertexCount: i32;
  faceStarts: usize;
  faceVertices: usize;
  faceCount: i32;
  termStarts: usize;
  termDrivers: usize;
  termWeights: usize;
  pointCount: i32;
}

/** `drivers` starts with the target's vertices at rest. Free the result with `release`. */
export function deformCreate(
  drivers: usize,
  restDrivers: usize,
  vertexCount: i32,
  faceStarts: usize,
  faceVertices: usize,
  faceCount: i32,
  termStarts: usize,
  termDrivers: usize,
  termWeights: usize,
  pointCount: i32,
): Deform {
  const deform = create<Deform>();
  deform.drivers = drivers;
  deform.restDrivers = restDrivers;
  deform.vertexCount = vertexCount;
  deform.faceStarts = faceStarts;
  deform.faceVertices = faceVertices;
  deform.faceCount = faceCount;
  deform.termStarts = termStarts;
  deform.termDrivers = termDrivers;
  deform.termWeights = termWeights;
  deform.pointCount = pointCount;
  writeNormals(deform);
  memory.copy(restDrivers, drivers, 16 * (vertexCount + faceCount));
  return deform;
}

/** Reads the target's vertices from `drivers`, using them up, and writes each point's shift. */
export function deformEvaluate(deform: Deform, shifts: usize): void {
  const drivers = deform.drivers,
    rest = deform.restDrivers;
  const starts = deform.termStarts,
    terms = deform.termDrivers,
    weights = deform.termWeights;
  writeNormals(deform);
  for (let i = 0, count = deform.vertexCount + deform.faceCount; i < count; i++) {
    setPoint(drivers, i, sub(pointAt(drivers, i), pointAt(rest, i)));
  }
  for (let point = 0, term = 0, count = deform.pointCount; point < count; point++) {
    // shift = Σ weight × motion of the driver
    let shift = zero();
    for (const end = intAt(starts, point + 1); term < end; term++) {
      shift = addScaled(shift, pointAt(drivers, intAt(terms, term)), floatAt(weights, term));
    }
    setPoint(shifts, point, shift);
  }
}

function writeNormals(deform: Deform): void {
  const drivers = deform.drivers,
    starts = deform.faceStarts,
    vertices = deform.faceVertices;
  for (let face = 0, count = deform.faceCount; face < count; face++) {
    const start = intAt(starts, face),
      end = intAt(starts, face + 1);
    const first = pointAt(drivers, intAt(vertices, start));
    let spoke = sub(pointAt(drivers, intAt(vertices, start + 1)), first),
      sum = zero();
    for (let corner = start + 2; corner < end; corner++) {
      const next = sub(pointAt(drivers, intAt(vertices, corner)), first);
      sum = add(sum, cross(spoke, next));
      spoke = next;
    }
    setPoint(drivers, deform.vertexCount + face, normalize(sum));
  }
}

/** Writes rest + shift as packed x, y, z. */
export function shiftVertices(rest: usize, shifts: usize, pointOfVertex: usize, vertexCount: i32, packed: usize): void {
  for (let vertex = 0; vertex < vertexCount; vertex++) {
    // 0 - shift, subtracted, leaves a -0 as it was.
    v128.store(
      packed + 12 * vertex,
      sub(pointAt(rest, vertex), sub(zero(), pointAt(shifts, intAt(pointOfVertex, vertex)))),
    );
  }
}

import { DrapeError } from "../errors.js";
import { distanceBetween } from "../mesh/measure.js";
import { checkMesh, type MeshData } from "../mesh/meshData.js";
import { dotAt, faceOfEachCorner, facesOf, polygonNormal, sizesOf } from "../mesh/polygons.js";
import { type Lists, placesOf } from "../mesh/topology.js";
import { triangulate } from "../mesh/triangulate.js";
import { weld } from "../mesh/weld.js";
import { checkOptions, numberParameter, type ParameterTable, withDefaults } from "../parameters.js";
import { MeshBVH } from "../spatial/meshBVH.js";
import { MAX_FIT_VERTICES } from "./limits.js";
import { meanValueCoordinates } from "./meanValue.js";
import { inSlices, SLICE, stage, type Work } from "./work.js";

const { abs, sqrt } = Math;

export interface SurfaceDeformOptions {
  falloff?: number;
}

export const SURFACE_DEFORM_PARAMETERS: ParameterTable<SurfaceDeformOptions> = {
  falloff: numberParameter({
    default: 4, min: 1, max: 16,
    help: "How strongly a vertex favours the nearest face over its neighbours. Lower is smoother.",
  }),
};

/**
 * Each point of the source as a weighted sum of drivers. The drivers are the target's vertices, followed by the unit
 * normals of `faces`, whose weights are heights.
 */
export interface SurfaceBinding {
  rest: Float32Array;
  pointOfVertex: Uint32Array;
  targetRest: Float32Array;
  /** Only those that something is bound to. */
  faces: Lists;
  drivers: Lists;
  weights: Float32Array;
}

/** A face whose width is under this share of its length has a normal that is mostly rounding. */
const MIN_ASPECT = 1e-4;
/** A face with less of the blend than this is dropped: it would cost every frame and never show. */
const MIN_SHARE = 1e-3;
/** Keeps a share finite over a face's very centre, in units of the face's radius. */
const SOFTNESS = 1e-3;

export function* bindSurface(source: MeshData, target: MeshData, options: SurfaceDeformOptions = {}): Work<SurfaceBinding> {
  checkOptions(SURFACE_DEFORM_PARAMETERS, options, "SurfaceDeform");
  checkMesh(source, "SurfaceDeform source", MAX_FIT_VERTICES);
  checkMesh(target, "SurfaceDeform target", MAX_FIT_VERTICES);
  const rest = new Float32Array(source.positions);
  const targetRest = new Float32Array(target.positions);
  const faces = facesWithArea(targetRest, facesOf(target));
  const { positions: points, pointOfVertex } = weld(rest, []);
  yield 0.05;
  const binder = new Binder(targetRest, faces, withDefaults(SURFACE_DEFORM_PARAMETERS, options).falloff);
  yield 0.1;
  const triangles = triangulate({ positions: targetRest, indices: faces.items, faceSizes: sizesOf(faces) });
  const faceOfTriangle = faceOfEachCorner({ starts: faces.starts.map((start, face) => start - 2 * face), items: triangles });
  yield 0.15;
  const tree = new MeshBVH({ positions: targetRest, indices: triangles });
  try {
    yield 0.2;
    yield* stage(inSlices(points.length / 3, (start, end) => {
      const slice = points.subarray(3 * start, 3 * end);
      tree.closestPoints(slice).triangles.forEach((triangle, i) => binder.add(slice, i, faceOfTriangle[triangle]));
    }, SLICE / 2), 0.2, 1);
  } finally {
    tree.dispose();
  }
  return { rest, pointOfVertex, targetRest, ...binder.result() };
}

function pickFaces({ starts, items }: Lists, picked: Iterable<number>): Lists {
  const ends = [0];
  const corners: number[] = [];
  for (const face of picked) {
    for (let corner = starts[face]; corner < starts[face + 1]; corner++) corners.push(items[corner]);
    ends.push(corners.length);
  }
  return { starts: new Uint32Array(ends), items: new Uint32Array(corners) };
}

function facesWithArea(positions: Float32Array, faces: Lists): Lists {
  const { starts, items } = faces;
  const normal = new Float64Array(3);
  const kept: number[] = [];
  for (let face = 0; face < starts.length - 1; face++) {
    let span = 0;
    for (let corner = starts[face]; corner < starts[face + 1]; corner++) {
      span = Math.max(span, distanceBetween(positions, items[starts[face]], items[corner]));
    }
    if (polygonNormal(positions, faces, face, normal) > MIN_ASPECT * span * span) kept.push(face);
  }
  if (kept.length > 0) return pickFaces(faces, kept);
  throw new DrapeError("INVALID_MESH", "SurfaceDeform target: no face has any area. Bind while the target is at its full size.");
}

/** Binds one point after another. */
class Binder {
  private readonly pointOfVertex: Uint32Array;
  private readonly cornersAtPoint: Lists;
  private readonly faceOfCorner: Uint32Array;
  private readonly driverOfFace = new Map<number, number>();
  private readonly starts = [0];
  private readonly drivers: number[] = [];
  private readonly weights: number[] = [];
  // What `measure` leaves behind.
  private readonly normal = new Float64Array(3);
  private readonly centre = new Float64Array(3);
  private readonly spokes: Float64Array;
  private readonly coordinates: Float64Array;
  private height = 0;

  constructor(private readonly positions: Float32Array, private readonly faces: Lists, private readonly falloff: number) {
    const { pointOfVertex, vertexOfPoint } = weld(positions, []);
    this.pointOfVertex = pointOfVertex;
    this.cornersAtPoint = placesOf(faces.items.map((vertex) => pointOfVertex[vertex]), vertexOfPoint.length);
    this.faceOfCorner = faceOfEachCorner(faces);
    const largest = sizesOf(faces).reduce((a, b) => Math.max(a, b));
    this.spokes = new Float64Array(3 * largest);
    this.coordinates = new Float64Array(largest);
  }

  add(points: Float32Array, point: number, nearestFace: number): void {
    const around = this.facesRoundNearestCorner(points, point, nearestFace);
    const remoteness = around.map((face) => this.measure(points, point, face));
    const least = remoteness.reduce((a, b) => Math.min(a, b));
    const shares = remoteness.map((value) => (least / value) ** this.falloff).map((share) => (share < MIN_SHARE ? 0 : share));
    const total = shares.reduce((a, b) => a + b);
    const { starts, items } = this.faces;
    around.forEach((face, i) => {
      if (shares[i] === 0) return;
      const share = shares[i] / total;
      this.measure(points, point, face);
      for (let k = 0; k < starts[face + 1] - starts[face]; k++) this.addTerm(items[starts[face] + k], share * this.coordinates[k]);
      if (!this.driverOfFace.has(face)) this.driverOfFace.set(face, this.pointOfVertex.length + this.driverOfFace.size);
      this.addTerm(this.driverOfFace.get(face)!, share * this.height);
    });
    this.starts.push(this.drivers.length);
  }

  result(): Pick<SurfaceBinding, "faces" | "drivers" | "weights"> {
    return {
      faces: pickFaces(this.faces, this.driverOfFace.keys()),
      drivers: { starts: new Uint32Array(this.starts), items: new Uint32Array(this.drivers) },
      weights: new Float32Array(this.weights),
    };
  }

  private addTerm(driver: number, weight: number): void {
    const at = this.drivers.indexOf(driver, this.starts.at(-1));
    if (at >= 0) {
      this.weights[at] += weight;
    } else if (weight !== 0) {
      this.drivers.push(driver);
      this.weights.push(weight);
    }
  }

  /** Going by way of the nearest face keeps a point off a nearer vertex of some other sheet. */
  private facesRoundNearestCorner(points: Float32Array, point: number, face: number): number[] {
    const { faces, spokes, cornersAtPoint } = this;
    const size = this.loadSpokes(points, point, face);
    let nearest = 0;
    for (let k = 1; k < size; k++) if (dotAt(spokes, k, spokes, k) < dotAt(spokes, nearest, spokes, nearest)) nearest = k;
    const hub = this.pointOfVertex[faces.items[faces.starts[face] + nearest]];
    const around: number[] = [];
    for (let i = cornersAtPoint.starts[hub]; i < cornersAtPoint.starts[hub + 1]; i++) {
      const other = this.faceOfCorner[cornersAtPoint.items[i]];
      if (other !== around.at(-1)) around.push(other);
    }
    return around;
  }

  /** Writes the face's corners as seen from the point, and returns how many there are. */
  private loadSpokes(points: Float32Array, point: number, face: number): number {
    const { starts, items } = this.faces;
    const size = starts[face + 1] - starts[face];
    for (let k = 0; k < size; k++) {
      for (let axis = 0; axis < 3; axis++) {
        this.spokes[3 * k + axis] = this.positions[3 * items[starts[face] + k] + axis] - points[3 * point + axis];
      }
    }
    return size;
  }

  /** Finds the point's coordinates in the face and its height over it, and returns how poorly the face suits it. */
  private measure(points: Float32Array, point: number, face: number): number {
    const { normal, centre, spokes, coordinates } = this;
    const area = polygonNormal(this.positions, this.faces, face, normal);
    for (let axis = 0; axis < 3; axis++) normal[axis] /= area;
    const size = this.loadSpokes(points, point, face);
    centre.fill(0);
    for (let i = 0; i < 3 * size; i++) centre[i % 3] += spokes[i] / size;
    for (let k = 0; k < size; k++) {
      const rise = dotAt(spokes, k, normal, 0);
      for (let axis = 0; axis < 3; axis++) spokes[3 * k + axis] -= rise * normal[axis];
    }
    meanValueCoordinates(spokes, size, normal, coordinates);

    // The height is taken from the blend of the corners, not from a plane, so a warped face is exact too.
    this.loadSpokes(points, point, face);
    this.height = 0;
    let leverage = 0; // 1 over a convex face; outside it, how much the corners' motion is magnified
    for (let k = 0; k < size; k++) {
      this.height -= coordinates[k] * dotAt(spokes, k, normal, 0);
      leverage += abs(coordinates[k]);
    }
    const radius = sqrt(area);
    const squared = dotAt(centre, 0, centre, 0);
    const sideways = sqrt(Math.max(0, squared - dotAt(centre, 0, normal, 0) ** 2));
    return (sideways / radius + SOFTNESS) * (sqrt(squared) + SOFTNESS * radius) * leverage;
  }
}

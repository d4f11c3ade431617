import { dotAt, faceOfEachCorner, polygonNormal, sizesOf } from "../mesh/polygons.js";
import { type Lists, placesOf } from "../mesh/topology.js";
import { weldPoints } from "../mesh/weld.js";
import { meanValueCoordinates } from "./meanValue.js";

const { abs, max, min, sqrt } = Math;

/** A face with less of the blend than this is dropped: it would cost every frame and never show. */
const MIN_SHARE = 1e-3;
/** Keeps a share finite over a face's very centre, in units of the face's radius. */
const SOFTNESS = 1e-3;

/** Binds one point after another to a target's faces. See `SurfaceBinding` for what drivers are. */
export class Binder {
  private readonly pointOfVertex: Uint32Array;
  private readonly cornersAtPoint: Lists;
  private readonly faceOfCorner: Uint32Array;
  /** For each face, its unit normal and its radius; 0 until a point needs them. */
  private readonly planes: Float64Array;
  /** The faces that something is bound to, and each face's place among them, counted from 1. */
  private readonly used: number[] = [];
  private readonly placeOfFace: Uint32Array;
  private readonly starts = [0];
  private readonly drivers: number[] = [];
  private readonly weights: number[] = [];
  /** Where each driver last stood in `drivers`. */
  private readonly termOfDriver: Int32Array;
  // For the faces round the point being bound. Coordinates go by corner, and the others by face.
  private readonly around: Uint32Array;
  private readonly shares: Float64Array;
  private readonly heights: Float64Array;
  private readonly coordinates: Float64Array;
  // For the face being measured.
  private readonly normal = new Float64Array(3);
  private readonly spokes: Float64Array;
  private readonly rises: Float64Array;
  private readonly ofCorner: Float64Array;

  constructor(
    private readonly positions: Float32Array,
    private readonly faces: Lists,
    private readonly falloff: number,
  ) {
    const { pointOfVertex, vertexOfPoint } = weldPoints(positions);
    const faceCount = faces.starts.length - 1;
    this.pointOfVertex = pointOfVertex;
    this.cornersAtPoint = placesOf(
      faces.items.map((vertex) => pointOfVertex[vertex]),
      vertexOfPoint.length,
    );
    this.faceOfCorner = faceOfEachCorner(faces);
    this.planes = new Float64Array(4 * faceCount);
    this.placeOfFace = new Uint32Array(faceCount);
    this.termOfDriver = new Int32Array(pointOfVertex.length + faceCount).fill(-1);
    const [largest, most] = [faces, this.cornersAtPoint].map((lists) => sizesOf(lists).reduce((a, b) => max(a, b)));
    this.around = new Uint32Array(most);
    this.shares = new Float64Array(most);
    this.heights = new Float64Array(most);
    this.coordinates = new Float64Array(faces.items.length);
    this.spokes = new Float64Array(3 * largest);
    this.rises = new Float64Array(largest);
    this.ofCorner = new Float64Array(largest);
  }

  /** With `alone`, the point follows that face only, and no blend with its neighbours. */
  add(points: Float32Array, point: number, nearestFace: number, alone?: boolean): void {
    const {
      around,
      shares,
      heights,
      coordinates,
      faces: { starts, items },
    } = this;
    around[0] = nearestFace;
    const count = alone ? 1 : this.findFacesRoundNearestCorner(points, point, nearestFace);
    let least = Infinity;
    let total = 0;
    for (let i = 0; i < count; i++) least = min(least, (shares[i] = this.measure(points, point, i)));
    for (let i = 0; i < count; i++) {
      const share = (least / shares[i]) ** this.falloff;
      total += shares[i] = share < MIN_SHARE ? 0 : share;
    }
    for (let i = 0; i < count; i++) {
      if (shares[i] === 0) continue;
      const face = around[i],
        share = shares[i] / total;
      for (let corner = starts[face]; corner < starts[face + 1]; corner++)
        this.addTerm(items[corner], share * coordinates[corner]);
      this.placeOfFace[face] ||= this.used.push(face);
      this.addTerm(this.pointOfVertex.length + this.placeOfFace[face] - 1, share * heights[i]);
    }
    this.starts.push(this.drivers.length);
  }

  result(): { used: number[]; drivers: Lists; weights: Float32Array } {
    const drivers = { starts: new Uint32Array(this.starts), items: new Uint32Array(this.drivers) };
    return { used: this.used, drivers, weights: new Float32Array(this.weights) };
  }

  private addTerm(driver: number, weight: number): void {
    const term = this.termOfDriver[driver];
    if (term >= this.starts[this.starts.length - 1]) {
      this.weights[term] += weight;
    } else if (weight !== 0) {
      this.termOfDriver[driver] = this.drivers.push(driver) - 1;
      this.weights.push(weight);
    }
  }

  /** Fills `around`, and returns the count. Going by way of the nearest face keeps a point off a nearer vertex of some other sheet. */
  private findFacesRoundNearestCorner(points: Float32Array, point: number, face: number): number {
    const { faces, spokes, cornersAtPoint, around } = this;
    const size = this.loadSpokes(points, point, face);
    let nearest = 0;
    for (let k = 1; k < size; k++)
      if (dotAt(spokes, k, spokes, k) < dotAt(spokes, nearest, spokes, nearest)) nearest = k;
    const hub = this.pointOfVertex[faces.items[faces.starts[face] + nearest]];
    let count = 0;
    for (let i = cornersAtPoint.starts[hub]; i < cornersAtPoint.starts[hub + 1]; i++) {
      const other = this.faceOfCorner[cornersAtPoint.items[i]];
      if (count === 0 || other !== around[count - 1]) around[count++] = other;
    }
    return count;
  }

  /** Writes the face's corners as seen from the point, and returns how many there are. */
  private loadSpokes(points: Float32Array, point: number, face: number): number {
    const {
      spokes,
      positions,
      faces: { starts, items },
    } = this;
    const first = starts[face],
      size = starts[face + 1] - first;
    for (let k = 0; k < size; k++) {
      const at = 3 * items[first + k];
      spokes[3 * k] = positions[at] - points[3 * point];
      spokes[3 * k + 1] = positions[at + 1] - points[3 * point + 1];
      spokes[3 * k + 2] = positions[at + 2] - points[3 * point + 2];
    }
    return size;
  }

  private findPlane(face: number): void {
    const area = polygonNormal(this.positions, this.faces, face, this.normal);
    for (let axis = 0; axis < 3; axis++) this.planes[4 * face + axis] = this.normal[axis] / area;
    this.planes[4 * face + 3] = sqrt(area);
  }

  /** Finds the point's coordinates in face `i` of those around, and its height over it. Returns how poorly the face suits it. */
  private measure(points: Float32Array, point: number, i: number): number {
    const { planes, normal, spokes, rises, ofCorner, coordinates } = this;
    const face = this.around[i],
      first = this.faces.starts[face];
    if (planes[4 * face + 3] === 0) this.findPlane(face);
    const nx = (normal[0] = planes[4 * face]),
      ny = (normal[1] = planes[4 * face + 1]),
      nz = (normal[2] = planes[4 * face + 2]);
    const size = this.loadSpokes(points, point, face);
    let x = 0,
      y = 0,
      z = 0; // the centre
    for (let k = 0, at = 0; k < size; k++, at += 3) {
      x += spokes[at] / size;
      y += spokes[at + 1] / size;
      z += spokes[at + 2] / size;
      const rise = (rises[k] = spokes[at] * nx + spokes[at + 1] * ny + spokes[at + 2] * nz);
      spokes[at] -= rise * nx;
      spokes[at + 1] -= rise * ny;
      spokes[at + 2] -= rise * nz;
    }
    meanValueCoordinates(spokes, size, normal, ofCorner);

    // The height is taken from the blend of the corners, not from a plane, so a warped face is exact too.
    let height = 0;
    let leverage = 0; // 1 over a convex face; outside it, how much the corners' motion is magnified
    for (let k = 0; k < size; k++) {
      height -= (coordinates[first + k] = ofCorner[k]) * rises[k];
      leverage += abs(ofCorner[k]);
    }
    this.heights[i] = height;
    const radius = planes[4 * face + 3];
    const squared = x * x + y * y + z * z,
      along = x * nx + y * ny + z * nz;
    return (sqrt(max(0, squared - along * along)) / radius + SOFTNESS) * (sqrt(squared) + SOFTNESS * radius) * leverage;
  }
}

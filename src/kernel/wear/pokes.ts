// Finds the body where it comes through a garment's faces, which it can do while all their corners are clear.
import { distanceBetween, vertexNormals } from "../mesh/measure.js";
import { dotAt } from "../mesh/polygons.js";
import { nextCorner } from "../mesh/topology.js";
import { TriangleTree } from "../spatial/triangleTree.js";
import type { BodySurface, Contacts } from "./bodySurface.js";
import type { Tailoring } from "./tailoring.js";

const { ceil, min, sqrt } = Math;

/** What sticks out, such as the end of a belt, is followed this far back towards its bone. */
const LONGEST_SPIKE = 0.1;
/** Where no bone says which way is in, the normal is followed this far. */
const DEEPEST_POKE = 0.025;
/** The body's edges are sampled at least this finely. */
const SPACING = 0.025;
/** Cells to a side of the grid that says what is near the garment, which is 6 m wide. */
const CELLS = 64;

const cellOf = (points: Float32Array, point: number): number => {
  let cell = 0;
  for (let k = 0; k < 3; k++) cell = CELLS * cell + ((points[3 * point + k] / LONGEST_SPIKE + CELLS / 2) & (CELLS - 1));
  return cell;
};

export class Pokes {
  private readonly places: Float32Array;
  private readonly inward: Float32Array;
  private readonly reaches: number[] = [];
  private readonly membership: number[] = [];
  private readonly isRadial: boolean[] = [];

  /** It samples the body where that is near the garment. */
  constructor({ points, triangles, normals, membership, radial }: BodySurface, garment: Float32Array) {
    const isNear = new Uint8Array(CELLS ** 3);
    for (let point = 0; 3 * point < garment.length; point++) {
      const cell = cellOf(garment, point);
      for (let i = 0; isNear[cell] < 2 && i < 27; i++)
        isNear[cell + (i % 3) - 1 + CELLS * ((((i / 3) | 0) % 3) - 1 + CELLS * (((i / 9) | 0) - 1))] ||= 1;
      isNear[cell] = 2;
    }
    const [places, inward]: number[][] = [[], []];
    const add = (a: number, b: number, t: number): void => {
      const isRadial = dotAt(radial, a, radial, b) > 0;
      const ways = isRadial ? radial : normals;
      let square = 0;
      for (let k = 0; k < 3; k++) {
        places.push(points[3 * a + k] + t * (points[3 * b + k] - points[3 * a + k]));
        square += inward[inward.push(t * (ways[3 * a + k] - ways[3 * b + k]) - ways[3 * a + k]) - 1] ** 2;
      }
      for (let k = 1; k <= 3; k++) inward[inward.length - k] /= sqrt(square) || 1;
      this.reaches.push(isRadial ? min(LONGEST_SPIKE, sqrt(square)) : DEEPEST_POKE);
      this.membership.push(membership[a] | membership[b]);
      this.isRadial.push(isRadial);
    };
    const states = membership.map((_, point) => Number(isNear[cellOf(points, point)] > 0));
    for (let corner = 0; corner < triangles.length; corner++) {
      const a = triangles[corner];
      const b = triangles[nextCorner(corner)];
      if (states[a] === 1) add(a, a, 0);
      states[a] &&= 2;
      const steps = a < b ? ceil(distanceBetween(points, a, b) / SPACING) : 0;
      if (states[a] || states[b] || steps * SPACING > LONGEST_SPIKE)
        for (let step = 1; step < steps; step++) add(a, b, step / steps);
    }
    [this.places, this.inward] = [Float32Array.from(places), Float32Array.from(inward)];
  }

  /** Where a poke needs a point lifted farther than `lifts` says, it sets that, and the way in `contacts.normals`. */
  lift(
    points: Float32Array,
    { cloth: triangles, regions }: Tailoring,
    clearance: number,
    isOnlyVisible: boolean,
    contacts: Contacts,
    lifts: Float32Array,
  ): void {
    const { places, inward, reaches, membership, isRadial } = this;
    if (places.length === 0 || triangles.length === 0) return;
    const origins = new Float32Array(places.length);
    for (let i = 0; i < places.length; i++) origins[i] = places[i] - 0.75 * clearance * inward[i];
    const tree = new TriangleTree({ positions: points, indices: triangles });
    const hits = tree.raycasts(origins, inward, LONGEST_SPIKE);
    const covers =
      isOnlyVisible &&
      tree.raycasts(
        origins,
        inward.map((value) => -value),
        DEEPEST_POKE,
      ).triangles;
    tree.dispose();
    const normals = covers && vertexNormals(points, triangles);
    for (let i = 0; i < reaches.length; i++) {
      for (let k = 0; hits.distances[i] < reaches[i] && k < 3; k++) {
        const point = triangles[3 * hits.triangles[i] + k];
        if (normals && (covers[i] >= 0 || dotAt(inward, i, normals, point) > -0.3)) continue;
        const facing = -dotAt(inward, i, contacts.normals, point);
        // A ray along the normal may pass right through a finger.
        if (!((membership[i] >> regions[point]) & 1) || (!isRadial[i] && facing < 0.2)) continue;
        const isSameSkin = facing > 0.5 && hits.distances[i] < DEEPEST_POKE;
        const lift = hits.distances[i] * min(1, 3 * hits.barycentrics[3 * i + k]) * (isSameSkin ? facing : 1);
        if (lift <= lifts[point] && facing > 0) continue;
        lifts[point] = lift;
        for (let axis = 0; !isSameSkin && axis < 3; axis++) contacts.normals[3 * point + axis] = -inward[3 * i + axis];
      }
    }
  }
}

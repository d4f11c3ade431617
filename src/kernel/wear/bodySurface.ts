// What a garment must stay outside. Each limb has a tree of its own, so that a sleeve cannot take the trunk for its arm.
import { vertexNormals } from "../mesh/measure.js";
import { facesWhere } from "../mesh/pieces.js";
import { dotAt } from "../mesh/polygons.js";
import { TriangleTree } from "../spatial/triangleTree.js";
import type { Coordinates } from "./chains.js";
import { ARM, armShareOf, HEAD, LEG, PARTS, type Placed, sideOf, smoothstep, TRUNK } from "./stick.js";

const { abs, hypot, max, min, sqrt } = Math;

// Regions. The first two are the trunk with one leg or the other, and the next two are the arms.
const ARM_REGION = 2;
const HEAD_REGION = 4;
export const WHOLE = 5;

/** Trunk and arm are one surface within this distance of the shoulder joint. */
const SHOULDER = 0.16;
/** The share of the way up the trunk at which it starts to round off. */
const YOKE = 0.85;
/** Clothes are looked for up to this far over the nearest surface. */
const DEEPEST_LAYER = 0.06;

/** The region that each point of a garment may lie on. */
export function regionsOf(garment: Pick<Placed, "points" | "shares">): Uint8Array {
  const { points, shares } = garment;
  return new Uint8Array(points.length / 3).map((_, point) => {
    for (let side = 0; side < 2; side++) if (armShareOf(shares, point, side) > 0.5) return ARM_REGION + side;
    return shares[PARTS * point + HEAD] > 0.5 ? HEAD_REGION : sideOf(garment, point);
  });
}

/** For each point of a body, a bit for each region that it is in. */
export function membershipOf(body: Placed, { parts }: Coordinates): Uint8Array {
  const { points, shares, stick } = body;
  return parts.map((part, point) => {
    const [x, y, z] = [points[3 * point], points[3 * point + 1], points[3 * point + 2]];
    if (part === HEAD) return (1 << WHOLE) | (1 << HEAD_REGION) | (shares[PARTS * point + HEAD] < 0.95 ? 3 : 0);
    let bits = part === TRUNK ? 3 | (1 << HEAD_REGION) : 1 << ((part & ~1) === ARM ? part : part & 1);
    const side = Number(x < 0);
    const joint = stick.arms[side][0];
    if (hypot(x - joint[0], y - joint[1], z - joint[2]) < SHOULDER) bits |= 3 | (1 << (ARM_REGION + side));
    return bits | (1 << WHOLE);
  });
}

/** The way from the bone to each point, wherever the body lies simply round one, and zero elsewhere. */
export function radialOf({ points, stick }: Placed, { parts, local, outward }: Coordinates): Float32Array {
  const radial = new Float32Array(points.length);
  const [width, height] = stick.arms[0][0];
  parts.forEach((part, point) => {
    const [at, s] = [3 * point, local[3 * point]];
    if (part === TRUNK && s >= YOKE && s < 2.3) {
      // Over the chest, the bone is a bar between the shoulders.
      const bar = 0.7 * width * smoothstep(YOKE, 1, s);
      radial.set([points[at] - min(bar, max(-bar, points[at])), points[at + 1] - YOKE * height, local[at + 2]], at);
    } else if (part === TRUNK ? s > -0.05 && s < YOKE : (part & ~1) === ARM ? s > 0.4 && s < 2 : part >= LEG && s < 2) {
      const radius = hypot(local[at + 1], local[at + 2]);
      for (let k = at; k < at + 3; k++) radial[k] = radius * outward[k];
    }
  });
  return radial;
}

/** Leaves out faces that look at their own bone, such as linings. */
export function outerFaces({ points, triangles }: Placed, radial: Float32Array): Uint32Array {
  const normals = vertexNormals(points, triangles);
  const looksIn = new Uint8Array(points.length / 3).map((_, point) =>
    Number(dotAt(normals, point, radial, point) < -0.6 * sqrt(dotAt(radial, point, radial, point))),
  );
  return facesWhere(triangles, (a, b, c) => looksIn[a] + looksIn[b] + looksIn[c] < 3);
}

/** For each point of a garment, the place on the body that it lies over. */
export interface Contacts {
  /** Negative under the surface; Infinity if its region has no faces. */
  heights: Float32Array;
  /** Zero if it lies beside an open edge of the body, and so over nothing. */
  normals: Float32Array;
  corners: Uint32Array;
  weights: Float32Array;
}

export class BodySurface {
  readonly normals: Float32Array;
  private readonly trees = new Map<number, TriangleTree | undefined>();

  constructor(
    readonly points: Float32Array,
    readonly triangles: Uint32Array,
    readonly membership: Uint8Array,
    readonly radial: Float32Array,
    private readonly faces = new Map<number, Uint32Array>(),
  ) {
    this.normals = vertexNormals(points, triangles);
  }

  /** The same body in another shape. */
  reshaped(points: Float32Array): BodySurface {
    return new BodySurface(points, this.triangles, this.membership, this.radial, this.faces);
  }

  /** With `outermost`, a height is over whatever covers the nearest surface. */
  contactsOf(points: Float32Array, regions: Uint8Array, outermost: boolean): Contacts {
    const count = regions.length;
    const contacts = {
      heights: new Float32Array(count).fill(Infinity),
      normals: new Float32Array(3 * count),
      corners: new Uint32Array(3 * count),
      weights: new Float32Array(3 * count),
    };
    const picked = new Uint32Array(count);
    for (let region = 0; region <= WHOLE; region++) {
      let size = 0;
      for (let point = 0; point < count; point++) if (regions[point] === region) picked[size++] = point;
      const tree = size > 0 && this.treeOf(region);
      if (tree) this.probe(tree, points, picked.subarray(0, size), outermost, contacts);
    }
    return contacts;
  }

  dispose(): void {
    for (const tree of this.trees.values()) tree?.dispose();
    this.trees.clear();
  }

  private treeOf(region: number): TriangleTree | undefined {
    const { trees, faces, membership: bits } = this;
    if (!faces.has(region))
      faces.set(
        region,
        facesWhere(this.triangles, (a, b, c) => (((bits[a] | bits[b] | bits[c]) >> region) & 1) > 0),
      );
    const indices = faces.get(region)!;
    if (!trees.has(region) && indices.length > 0)
      trees.set(region, new TriangleTree({ positions: this.points, indices }));
    return trees.get(region);
  }

  private probe(
    tree: TriangleTree,
    points: Float32Array,
    picked: Uint32Array,
    outermost: boolean,
    contacts: Contacts,
  ): void {
    const { heights, normals } = contacts;
    const [queries, inward] = [new Float32Array(3 * picked.length), new Float32Array(3 * picked.length)];
    for (let i = 0; i < queries.length; i++) queries[i] = points[3 * picked[(i / 3) | 0] + (i % 3)];
    const nearest = tree.closestPoints(queries);
    const normal = new Float64Array(3);
    for (let i = 0; i < picked.length; i++) {
      const point = picked[i];
      this.normalAt(tree, nearest.triangles[i], nearest.barycentrics, i, normal);
      record(contacts, point, tree, nearest.triangles[i], nearest.barycentrics, i);
      let rise = 0;
      for (let k = 0; k < 3; k++) rise += (queries[3 * i + k] - nearest.points[3 * i + k]) * normal[k];
      const isBeside = abs(rise) < 0.4 * nearest.distances[i] - 1e-4;
      heights[point] = rise < 0 && !isBeside ? -nearest.distances[i] : nearest.distances[i];
      for (let k = 0; k < 3; k++) {
        normals[3 * point + k] = isBeside ? 0 : normal[k];
        inward[3 * i + k] = -normal[k];
        queries[3 * i + k] = (isBeside ? queries : nearest.points)[3 * i + k] + DEEPEST_LAYER * normal[k];
      }
    }
    if (!outermost) return;
    const over = tree.raycasts(queries, inward, DEEPEST_LAYER - 5e-4);
    for (let i = 0; i < picked.length; i++) {
      if (over.triangles[i] < 0) continue;
      this.normalAt(tree, over.triangles[i], over.barycentrics, i, normal);
      const point = picked[i];
      let [facing, height] = [0, 0];
      for (let k = 0; k < 3; k++) {
        facing -= normal[k] * inward[3 * i + k];
        height -= (points[3 * point + k] - over.points[3 * i + k]) * inward[3 * i + k];
      }
      if (facing < 0.4) continue;
      heights[point] = height * max(facing, 0.7);
      for (let k = 0; k < 3; k++) normals[3 * point + k] = -inward[3 * i + k];
      record(contacts, point, tree, over.triangles[i], over.barycentrics, i);
    }
  }

  private normalAt(tree: TriangleTree, triangle: number, weights: Float32Array, i: number, out: Float64Array): void {
    out[0] = out[1] = out[2] = 0;
    for (let corner = 0; corner < 3; corner++) {
      const at = 3 * tree.triangles[3 * triangle + corner];
      for (let k = 0; k < 3; k++) out[k] += weights[3 * i + corner] * this.normals[at + k];
    }
    const length = sqrt(out[0] * out[0] + out[1] * out[1] + out[2] * out[2]);
    if (length > 0) for (let k = 0; k < 3; k++) out[k] /= length;
    else out[1] = 1;
  }
}

function record(
  contacts: Contacts,
  point: number,
  tree: TriangleTree,
  triangle: number,
  weights: Float32Array,
  i: number,
): void {
  for (let k = 0; k < 3; k++) {
    contacts.corners[3 * point + k] = tree.triangles[3 * triangle + k];
    contacts.weights[3 * point + k] = weights[3 * i + k];
  }
}

/** A body's values, `width` to a point, at each contact. */
export function valuesAt({ corners, weights }: Contacts, values: Float32Array, width: number): Float32Array {
  const out = new Float32Array((width * corners.length) / 3);
  for (let i = 0; i < corners.length; i++) {
    const [from, to] = [width * corners[i], width * ((i / 3) | 0)];
    for (let k = 0; k < width; k++) out[to + k] += weights[i] * values[from + k];
  }
  return out;
}

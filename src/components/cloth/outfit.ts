// What an avatar says of one of its garments, point by point.
import { normalized, subtract, type Vec3 } from "../../kernel/core.js";
import { transformDirection } from "../scene/affine.js";
import { type Anatomy, moved, scaleOf, toBindSpace } from "../avatar/anatomy.js";
import type { Avatar } from "../avatar/avatar.js";
import type { Surface } from "../mesh/surface.js";

/** In the garment's bind space. */
export interface Outfit {
  avatar: Avatar;
  /** The garment's meshes, by their places among the avatar's. */
  meshes: number[];
  stature: number;
  height: number;
  up: Vec3;
  /** Per point: how far it may swing, how far it is from the body, and which way is out. */
  maxDistance: Float32Array;
  gaps: Float32Array;
  outward: Float32Array;
  /** Per point: its number in the avatar, or -1. */
  points: Int32Array;
  /** The avatar's points that do not hang, but that the options have set free. */
  freed: number[];
  /** The points that are sewn to a mesh which is not part of the garment. */
  seams: number[];
  /** Copies of the garment at the same size have the same object here. */
  kin: object;
}

const kins = new WeakMap<Anatomy, Map<string, object>>();

export function outfitOf(avatar: Avatar, garment: Surface): Outfit {
  const { anatomy } = avatar;
  const {
    sources,
    firstVertices,
    sourceOfPoint,
    pointCount,
    welded: { vertexOfPoint },
  } = garment;
  const meshes = sources.map(({ mesh }) => avatar.meshes.indexOf(mesh));
  const matrix = toBindSpace(anatomy, meshes[0], garment, 0);
  const scale = scaleOf(matrix);
  const isForeign = new Uint8Array(anatomy.kinds.length);
  for (const group of anatomy.sewn.filter((sewn) => sewn.some((mesh) => meshes.includes(mesh)))) {
    for (const mesh of group)
      if (!meshes.includes(mesh)) for (const point of anatomy.usedByMesh[mesh]) if (point >= 0) isForeign[point] = 1;
  }

  const [maxDistance, gaps, outward] = [1, 1, 3].map((size) => new Float32Array(size * pointCount));
  const points = new Int32Array(pointCount);
  const seams: number[] = [];
  for (let point = 0; point < pointCount; point++) {
    const s = sourceOfPoint[point];
    const known = anatomy.pointsOfMesh[meshes[s]][vertexOfPoint[point] - firstVertices[s]];
    if ((points[point] = known) < 0) continue;
    maxDistance[point] = scale * anatomy.maxDistance[known];
    gaps[point] = scale * anatomy.gaps[known];
    transformDirection(matrix, anatomy.outward, 3 * known, outward, 3 * point);
    if (isForeign[known]) seams.push(point);
  }
  const known = kins.get(anatomy) ?? kins.set(anatomy, new Map()).get(anatomy)!;
  const key = `${meshes} ${pointCount} ${scale.toPrecision(3)}`;
  return {
    avatar,
    meshes,
    maxDistance,
    gaps,
    outward,
    points,
    freed: [],
    seams,
    stature: scale * anatomy.stature,
    height: scale * anatomy.height,
    up: normalized(subtract(moved(anatomy.up, matrix), moved([0, 0, 0], matrix))),
    kin: known.get(key) ?? known.set(key, {}).get(key)!,
  };
}

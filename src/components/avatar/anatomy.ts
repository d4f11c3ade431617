// A figure as it was read. It refers to no mesh, so copies of the figure share it, wherever they stand.
import {
  type BodyCapsule,
  DisjointSets,
  distinctOf,
  type FigureData,
  type FigureReading,
  type HangingPart,
  readFigure,
  subtract,
  type Vec3,
  vec3At,
  type Work,
} from "../../kernel/core.js";
import { type Affine, compose, determinant, invert, transformPoint } from "../scene/affine.js";
import type { Surface } from "../mesh/surface.js";
import { gatherFigure, type Joint } from "./figureData.js";

/** Meshes whose cloth hangs together, by their places among the figure's. */
export interface GarmentMeshes {
  meshes: number[];
  parts: HangingPart[];
}

/** In the own space of the mesh that it names. */
export type BoneCapsule = Omit<BodyCapsule, "bone"> & Joint;

export interface Anatomy extends Omit<FigureReading, "capsules"> {
  points: Float32Array;
  triangles: Uint32Array;
  influences: FigureData["influences"];
  bones: FigureData["bones"];
  /** For each of `bones`. */
  joints: Joint[];
  /** With the head. */
  height: number;
  /** For each mesh: from the space of the reading to its own, and each vertex's point, or -1. */
  toMesh: Affine[];
  pointsOfMesh: Int32Array[];
  /** For each mesh, the points that its faces use. */
  usedByMesh: Int32Array[];
  capsules: BoneCapsule[];
  garments: GarmentMeshes[];
  /** Meshes that share seams, directly or through others. */
  sewn: number[][];
  /** Each point's place in `sewn`. */
  groupOfPoint: Uint16Array;
}

export function* readAnatomy(surface: Surface): Work<Anatomy> {
  yield 0;
  const { data, pointsOfMesh, joints } = gatherFigure(surface);
  yield 0;
  const reading = yield* readFigure(data);
  yield 0;
  const toMesh = surface.bindMatrices.map((matrix) => {
    const anchored = matrix.slice();
    anchored.set(subtract(vec3At(matrix, 4), vec3At(surface.anchor, 0)), 12);
    return invert(anchored);
  });
  const capsules = reading.capsules.map(({ bone, a, b, radius, radiusB, ...rest }): BoneCapsule => {
    const matrix = toMesh[joints[bone].mesh];
    const scale = scaleOf(matrix);
    return {
      ...rest,
      ...joints[bone],
      a: moved(a, matrix),
      b: moved(b, matrix),
      radius: scale * radius,
      radiusB: scale * radiusB,
    };
  });
  const usedByMesh = surface.sources.map(({ triangles, vertexCount }, s) =>
    new Int32Array(distinctOf(triangles, vertexCount)).map((vertex) => pointsOfMesh[s][vertex]),
  );
  const sewn = groupsOf(usedByMesh, reading.kinds.length, (point) => point);
  const groupOfPoint = new Uint16Array(reading.kinds.length);
  sewn.forEach((meshes, group) =>
    meshes.forEach((mesh) => usedByMesh[mesh].forEach((point) => point >= 0 && (groupOfPoint[point] = group))),
  );
  const { min, max } = surface.bounds;
  return {
    ...data,
    ...reading,
    toMesh,
    pointsOfMesh,
    usedByMesh,
    capsules,
    joints,
    height: reading.isHumanoid
      ? Math.abs(subtract(max, min).reduce((sum, side, k) => sum + side * Math.abs(reading.up[k]), 0))
      : reading.stature,
    garments: findGarments(reading, usedByMesh),
    sewn,
    groupOfPoint,
  };
}

export const scaleOf = (matrix: Affine): number => Math.cbrt(Math.abs(determinant(matrix)));

export function moved(point: Vec3, matrix: Affine): Vec3 {
  const out = [0, 0, 0];
  transformPoint(matrix, point, 0, out, 0);
  return vec3At(out, 0);
}

/** From the space of the reading to the bind space of a surface, whose source `s` is the figure's mesh `mesh`. */
export const toBindSpace = ({ toMesh }: Anatomy, mesh: number, surface: Surface, s: number): Affine =>
  compose(toMesh[mesh], surface.bindMatrices[s]);

/** A garment is all the meshes that have a share in some hanging cloth, or in its trim. */
function findGarments(
  { parts, maxDistance, pieceOfPoint, hosts }: FigureReading,
  usedByMesh: Int32Array[],
): GarmentMeshes[] {
  const partOfPoint = new Int32Array(maxDistance.length).fill(-1);
  parts.forEach(({ points }, part) => points.forEach((point) => (partOfPoint[point] = part)));
  // Trim may lie on any part of its host, so a host's parts count as one.
  const hosting = new Set(hosts.values());
  const firstPartOf = new Map(parts.map(({ piece }, part) => [piece, part]));
  const keyOf = (point: number): number => {
    if (!(maxDistance[point] > 0)) return -1;
    const piece = hosts.get(pieceOfPoint[point]) ?? pieceOfPoint[point];
    return hosting.has(piece) ? firstPartOf.get(piece)! : partOfPoint[point];
  };
  return groupsOf(usedByMesh, parts.length, keyOf).flatMap((meshes) => {
    const own = new Set<number>();
    for (const mesh of meshes)
      for (const point of usedByMesh[mesh]) if (partOfPoint[point] >= 0) own.add(partOfPoint[point]);
    return own.size > 0 ? [{ meshes, parts: parts.filter((_, part) => own.has(part)) }] : [];
  });
}

/** Joins the meshes that have a point with the same key. A negative key joins nothing. */
function groupsOf(usedByMesh: Int32Array[], keyCount: number, keyOf: (point: number) => number): number[][] {
  const sets = new DisjointSets(usedByMesh.length);
  const owners = new Int32Array(keyCount).fill(-1);
  usedByMesh.forEach((points, mesh) => {
    for (let i = 0; i < points.length; i++) {
      const key = points[i] < 0 ? -1 : keyOf(points[i]);
      if (key < 0 || owners[key] === mesh) continue;
      if (owners[key] >= 0) sets.join(mesh, owners[key]);
      owners[key] = mesh;
    }
  });
  const meshes = [...usedByMesh.keys()];
  return [...new Set(meshes.map((mesh) => sets.find(mesh)))].map((root) =>
    meshes.filter((mesh) => sets.find(mesh) === root),
  );
}

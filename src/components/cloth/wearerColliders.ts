// What a garment meets of its wearer: the skin, what is worn under it, a capsule in each limb, and the ground.
import {
  areaNormal,
  BODY,
  EXTREMITY,
  facesWhere,
  finishWork,
  flipTriangles,
  HAND,
  HEAD,
  MAX_TREE_VERTICES,
  neighboursOf,
  nextCorner,
  shortestPaths,
  windAlike,
  type Work,
} from "../../kernel/core.js";
import { determinant } from "../scene/affine.js";
import { type Anatomy, toBindSpace } from "../avatar/anatomy.js";
import type { Avatar } from "../avatar/avatar.js";
import { BoneCapsules } from "../colliders/boneCapsules.js";
import type { ColliderRequest } from "../colliders/colliderPool.js";
import { Ground } from "../colliders/ground.js";
import { MeshCollider } from "../colliders/meshCollider.js";
import { Surface } from "../mesh/surface.js";
import type { DrapeScene } from "../scene/drapeScene.js";
import type { Outfit } from "./outfit.js";

/** In statures. The cloth's own surface does not collide with it this near, or it would push itself off its seam. */
const SEAM_ALLOWANCE = 0.015;

const UNDER = 1;
const OVER = 2;

/** Faces of meshes that are sewn together, over the figure's points, counter-clockwise from outside. */
interface Layer {
  meshes: number[];
  faces: Uint32Array;
  /** Two layers with the same meshes and key are the same. */
  key: number;
  solid: boolean;
  isBody: boolean;
  hangs: boolean;
  /** Set for a loose garment over the cloth, whose faces are turned inward. While that is cloth too, it is the one to give way. */
  isOver: boolean;
}

const known = new WeakMap<object, Layer[]>();

export function* layersOf({ avatar, meshes, freed, kin }: Outfit): Work<Layer[]> {
  const key = freed.length > 0 ? freed : kin;
  if (!known.has(key)) known.set(key, yield* layersUnder(avatar.anatomy, meshes, freed));
  return known.get(key)!;
}

export function wearerRequests(
  outfit: Outfit,
  gravity: Float64Array,
  drape: DrapeScene,
  subject: string,
): ColliderRequest[] {
  const { avatar } = outfit;
  const requests = finishWork(layersOf(outfit)).map((layer): ColliderRequest => ({
    owner: avatar.meshes[layer.meshes[0]],
    variant: `worn ${layer.meshes.length} ${layer.key} ${layer.isOver}`,
    create: () => colliderOf(layer, outfit, drape, subject),
  }));
  if (avatar.anatomy.capsules.length === 0) return requests;
  const limbs = capsuleRequest(avatar, drape, true);
  return [
    ...requests,
    limbs,
    { owner: outfit, variant: "ground", create: () => new Ground(avatar, gravity, limbs, drape) },
  ];
}

export function capsuleRequest(avatar: Avatar, drape: DrapeScene, underSkin: boolean): ColliderRequest {
  const { capsules } = avatar.anatomy;
  return {
    owner: avatar.meshes[capsules[0].mesh],
    variant: `${underSkin ? "cores" : "capsules"} ${capsules.map(({ radius }) => radius)}`,
    create: () => new BoneCapsules(avatar, drape, underSkin),
  };
}

function colliderOf(layer: Layer, { avatar, meshes: own }: Outfit, drape: DrapeScene, subject: string): MeshCollider {
  const { anatomy } = avatar;
  const surface = Surface.asRigged(
    layer.meshes.map((mesh) => avatar.meshes[mesh]),
    subject,
    MAX_TREE_VERTICES,
  );
  const ownPoints = new Uint32Array(anatomy.kinds.length);
  layer.meshes.forEach((mesh, s) => {
    const [points, first] = [anatomy.pointsOfMesh[mesh], surface.firstVertices[s]];
    for (let vertex = 0; vertex < points.length; vertex++)
      if (points[vertex] >= 0) ownPoints[points[vertex]] = surface.welded.pointOfVertex[first + vertex];
  });
  const faces = layer.faces.map((point) => ownPoints[point]);
  const isMirrored = determinant(toBindSpace(anatomy, layer.meshes[0], surface, 0)) < 0;
  // Another garment's carried part is met as it is skinned, or two garments would each wait for the other.
  const isGarment = anatomy.garments.some(({ meshes }) => meshes.some((mesh) => layer.meshes.includes(mesh)));
  return new MeshCollider(surface, drape, {
    triangles: isMirrored ? flipTriangles(faces) : faces,
    solid: layer.solid,
    mustBeVisible: !layer.isBody,
    followsCloth: (layer.hangs || !isGarment) && !layer.meshes.some((mesh) => own.includes(mesh)),
    yieldsToCloth: layer.isOver,
  });
}

function* layersUnder(anatomy: Anatomy, own: number[], freed: number[]): Work<Layer[]> {
  const { points, kinds, maxDistance, triangles, usedByMesh, sewn, groupOfPoint } = anatomy;
  const isOwn = new Uint8Array(kinds.length);
  for (const mesh of own) for (const point of usedByMesh[mesh]) if (point >= 0) isOwn[point] = 1;
  const collides = collidingPoints(anatomy, isOwn, freed);
  yield 0;
  const [under, over] = [UNDER, OVER].map((side) =>
    facingOut(
      anatomy,
      facesWhere(triangles, (a, b, c) => (collides[a] & collides[b] & collides[c]) === side),
    ),
  );
  yield 0;
  const normal = new Float64Array(3);
  const layerOf = (meshes: number[], group: number, isOver: boolean): Layer[] => {
    const faces = facesWhere(isOver ? flipTriangles(over) : under, (a) => groupOfPoint[a] === group);
    let [total, body, x, y, z, key, hangs] = [0, 0, 0, 0, 0, 0, false];
    for (let i = 0; i < faces.length; i += 3) {
      const area = areaNormal(points, faces[i], faces[i + 1], faces[i + 2], normal);
      total += area;
      x += normal[0];
      y += normal[1];
      z += normal[2];
      key = (Math.imul(key, 31) + faces[i]) | 0;
      if (kinds[faces[i]] === BODY) body += area;
      hangs ||= maxDistance[faces[i]] > 0;
    }
    // A sleeve or a limb is open at its ends, yet has an inside: its faces' normals nearly cancel. A panel's do not.
    return total > 0
      ? [
          {
            meshes,
            faces,
            key,
            hangs,
            isOver,
            solid: !isOver && Math.hypot(x, y, z) < 0.4 * total,
            isBody: !isOver && 2 * body > total,
          },
        ]
      : [];
  };
  return [false, true].flatMap((isOver) => sewn.flatMap((meshes, group) => layerOf(meshes, group, isOver)));
}

/** Turns each piece to face away from the bones. */
function facingOut({ points, outward, pieceOfPoint, isHeld }: Anatomy, triangles: Uint32Array): Uint32Array {
  const faces = windAlike(triangles, pieceOfPoint.length);
  const [facing, normal] = [new Float64Array(isHeld.length), new Float64Array(3)];
  for (let i = 0; i < faces.length; i += 3) {
    areaNormal(points, faces[i], faces[i + 1], faces[i + 2], normal);
    for (let k = 0; k < 3; k++) facing[pieceOfPoint[faces[i]]] += normal[k] * outward[3 * faces[i] + k];
  }
  for (let i = 0; i < faces.length; i += 3) {
    if (facing[pieceOfPoint[faces[i]]] >= 0) continue;
    const second = faces[i + 1];
    faces[i + 1] = faces[i + 2];
    faces[i + 2] = second;
  }
  return faces;
}

/**
 * The side from which each point is met, or 0. Under it is all but the head, the hands, what lies over the garment, and the
 * garment itself unless it stands in for the body. Over it is what hangs there.
 */
function collidingPoints(anatomy: Anatomy, isOwn: Uint8Array, freed: number[]): Uint8Array {
  const { points, triangles, kinds, maxDistance, pieceOfPoint, isHeld, zones, neighbours, parts, hosts, stature } =
    anatomy;
  const cloths = new Set(parts.filter((part) => isOwn[part.points[0]]).map(({ piece }) => piece));
  const sideOf = (piece: number): string | undefined => {
    const sides = [...cloths].map((cloth) => neighbours.get(cloth)?.get(piece));
    return sides.includes("over") ? "over" : sides.find(Boolean);
  };
  const sides = Array.from(isHeld, (_, piece) => (hosts.has(piece) ? "over" : sideOf(piece)));

  const isCloth = isHeld.map((_, piece) => Number(cloths.has(piece)));
  const free = isOwn.map((own, point) => own & Number(maxDistance[point] > 0));
  for (const point of freed) free[point] = isCloth[pieceOfPoint[point]] = 1;
  const isFree = (point: number): boolean => free[point] === 1;
  const ownFaces = facesWhere(
    triangles,
    (a, b, c) => isCloth[pieceOfPoint[a]] === 1 && !(isFree(a) && isFree(b) && isFree(c)),
  );
  const ends = new Uint32Array(2 * ownFaces.length).map((_, i) => ownFaces[i & 1 ? nextCorner(i >> 1) : i >> 1]);
  const starts = new Float64Array(kinds.length).fill(Infinity);
  for (const point of ownFaces) if (isFree(point)) starts[point] = 0;
  const { distances } = shortestPaths(
    points,
    neighboursOf(ends, kinds.length),
    starts,
    (_, distance) => distance < SEAM_ALLOWANCE * stature,
  );

  return kinds.map((kind, point) => {
    const piece = pieceOfPoint[point];
    // A hand has its capsule, and no garment but a hood comes near the head.
    const isHand = (zones[point] & ~1) === HAND && !isHeld[piece];
    if (isHand || zones[point] === HEAD || isFree(point) || distances[point] < Infinity) return 0;
    if (isCloth[piece]) return Number(kind === BODY || kind === EXTREMITY);
    if (sides[piece] === "over" && maxDistance[point] > 0 && !hosts.has(piece) && !isOwn[point]) return OVER;
    return Number(maxDistance[point] > 0 ? sides[piece] === "under" : sides[piece] !== "over");
  });
}

// Works out the body that a garment was made for, and puts the garment in that body's figure space.
import { Inpainter } from "../fit/inpaint.js";
import { pickRows } from "../mesh/attributes.js";
import { areaOf, boundsOf, vertexNormals } from "../mesh/measure.js";
import { facesWhere } from "../mesh/pieces.js";
import { dotAt } from "../mesh/polygons.js";
import { edgesOf, neighboursOf, piecesOf } from "../mesh/topology.js";
import { addScaled, subtract } from "../mesh/vec3.js";
import { nearestCorners } from "../spatial/nearest.js";
import { stage, type Work } from "../work.js";
import { BodySurface, membershipOf, outerFaces, radialOf, regionsOf, valuesAt, WHOLE } from "./bodySurface.js";
import { type Chains, chainsOf, type Coordinates, coordinatesOf } from "./chains.js";
import { DeformationGraph } from "./deformationGraph.js";
import { fitMannequin, HIP_HEIGHT } from "./mannequin.js";
import { withoutProps } from "./props.js";
import {
  distanceBetweenSticks,
  type FigureSpace,
  intoSpace,
  PARTS,
  type Placed,
  placeRigged,
  sideOf,
} from "./stick.js";
import type { MadeFor, WearBody, WearGarment, WearMesh } from "./wearData.js";

const { abs, ceil, min } = Math;

/** How far a snug garment usually is from the skin. */
export const EASE = 0.007;
/** Cloth within this distance of the skin lies on it. */
const TOUCHING = 0.015;
/** So many points say whether a garment sits on a body. */
const SAMPLES = 500;

/** How well a garment must sit on a body to be taken as made for it. */
interface Standard {
  /** The farthest that their joints may be apart. */
  joints: number;
  /** The least share of its points that lie on the skin, and the most that are deep under it. */
  touching: number;
  sunk: number;
}
/** The user's word is taken unless the two have nothing to do with each other. The wearer must prove it. */
const ON_TRUST: Standard = { joints: 0.08, touching: 0.02, sunk: 0.5 };
const PROVEN: Standard = { joints: 0.01, touching: 0.3, sunk: 0.01 };

/** A body in figure space, measured. */
export interface Body extends Placed {
  chains: Chains;
  coordinates: Coordinates;
  layers: Uint8Array;
  /** The faces that look outwards, and those of them that are skin. */
  outer: Uint32Array;
  skin: Uint32Array;
  membership: Uint8Array;
  radial: Float32Array;
}

export function measureBody(placed: Placed, layers: Uint8Array): Body {
  const isSkin = (a: number, b: number, c: number): boolean => !(layers[a] | layers[b] | layers[c]);
  const chains = chainsOf({ ...placed, triangles: facesWhere(placed.triangles, isSkin) }, false);
  const coordinates = coordinatesOf(placed, chains);
  const radial = radialOf(placed, coordinates);
  const outer = outerFaces({ ...placed, triangles: withoutProps(placed, layers, coordinates, chains) }, radial);
  const membership = membershipOf(placed, coordinates);
  return { ...placed, chains, coordinates, layers, outer, skin: facesWhere(outer, isSkin), membership, radial };
}

export interface Origin {
  madeFor: MadeFor;
  garment: Placed;
  /** The body, if there is one, and each point's height over its skin: NaN where it has none. */
  body?: Body;
  heights?: Float32Array;
}

/** `wearers` are the shapes of the wearer that the garment may have been made for. */
export function* findOrigin(
  garment: WearGarment,
  wearer: WearMesh,
  wearers: Body[],
  isRightHanded: boolean,
): Work<Origin> {
  const rigged = garment.rig && placeRigged(garment, isRightHanded);
  const { from } = garment;
  function* tryFrom(former: WearBody): Work<Origin | undefined> {
    const body = measureBody(yield* stage(placeBody(former, isRightHanded), 0, 0.6), former.layers);
    const found = yield* stage(tryOn(garment, rigged, former, body, ON_TRUST), 0.6, 1);
    return found && { madeFor: "from", ...found };
  }
  // The joints of a body with no rig are only estimates, so the wearer's own come first if it is that body.
  let origin = from?.rig && (yield* stage(tryFrom(from), 0, 0.2));
  for (const body of wearers) {
    if (origin) break;
    const found = yield* stage(tryOn(garment, rigged, wearer, body, PROVEN), 0.2, 0.3);
    origin = found && { madeFor: "wearer", ...found };
  }
  origin ??= from && !from.rig ? yield* stage(tryFrom(from), 0.3, 0.6) : undefined;
  if (origin) return origin;
  if (rigged) return { madeFor: "skeleton", garment: rigged };
  return { madeFor: "shape", garment: yield* stage(placeBare(garment, EASE), 0.6, 1) };
}

/**
 * The garment that a small mesh with no rig belongs to, such as the coat of a pocket: a much larger one, in whose bounds it
 * lies. On its own it would say too little of any body.
 */
export function hostOf(garment: WearGarment, others: WearGarment[]): WearGarment | undefined {
  if (garment.rig) return undefined;
  const [own, area] = [boundsOf(garment.points), areaOf(garment.points, garment.triangles)];
  return others.find(({ rig, points, triangles, anchor }) => {
    if (rig || areaOf(points, triangles) < 4 * area) return false;
    const [bounds, shift] = [boundsOf(points), subtract(garment.anchor, anchor)];
    const margin = 0.05 * bounds.diagonal;
    return shift.every((by, k) => own.min[k] + by > bounds.min[k] - margin && own.max[k] + by < bounds.max[k] + margin);
  });
}

export function originBeside(
  { points: given, triangles, anchor }: WearMesh,
  hostAnchor: WearMesh["anchor"],
  { madeFor, garment: host, body }: Origin,
): Origin {
  const space = { ...host.space, origin: addScaled(host.space.origin, subtract(hostAnchor, anchor), 1) };
  const points = intoSpace(space, given);
  const { nearest } = nearestCorners({ positions: host.points, indices: host.triangles }, points);
  return {
    madeFor,
    body,
    garment: { points, triangles, space, stick: host.stick, shares: pickRows(host.shares, PARTS, nearest) },
  };
}

function* placeBody(body: WearBody, isRightHanded: boolean): Work<Placed> {
  return body.rig ? placeRigged(body, isRightHanded) : yield* placeBare(body, 0);
}

function* placeBare(mesh: WearMesh, ease: number): Work<Placed> {
  const { space, stick, partsOf } = yield* stage(fitMannequin(mesh, ease), 0, 0.8);
  const [points, { triangles }] = [intoSpace(space, mesh.points), mesh];
  const { parts, isSure } = partsOf(points, vertexNormals(points, triangles));
  const nearest = new Float32Array(PARTS * parts.length);
  parts.forEach((part, point) => (nearest[PARTS * point + part] = 1));
  const shares = yield* stage(spreadShares(points, triangles, nearest, isSure), 0.8, 1);
  return { points, triangles, space, stick, shares };
}

function* tryOn(
  mesh: WearMesh,
  rigged: Placed | undefined,
  { anchor }: WearMesh,
  body: Body,
  standard: Standard,
): Work<Omit<Origin, "madeFor"> | undefined> {
  if (rigged && distanceBetweenSticks(rigged.stick, body.stick) > standard.joints) return undefined;
  const surface = new BodySurface(body.points, body.skin, body.membership, body.radial);
  try {
    const spaces = rigged ? [rigged.space] : spacesFor(mesh, anchor, body);
    const step = ceil(mesh.triangles.length / SAMPLES);
    const samples = new Float32Array(3 * ceil(mesh.triangles.length / step)).map(
      (_, i) => mesh.points[3 * mesh.triangles[step * ((i / 3) | 0)] + (i % 3)],
    );
    const everywhere = new Uint8Array(mesh.points.length / 3 + SAMPLES).fill(WHOLE);
    const space = spaces.find((candidate) => {
      const placed = intoSpace(candidate, samples);
      const { heights } = surface.contactsOf(placed, everywhere.subarray(0, samples.length / 3), false);
      // A garment hangs from its top, however loose the rest is.
      const level = placed.filter((_, i) => i % 3 === 1).sort()[(0.7 * heights.length) | 0];
      const top = heights.filter((_, i) => placed[3 * i + 1] >= level);
      const touching = [heights, top].map(
        (some) => some.filter((height) => abs(height) < TOUCHING).length / some.length,
      );
      const sunk = heights.filter((height) => height < -TOUCHING / 2).length / heights.length;
      // Joints that coincide are most of the proof.
      return Math.max(...touching) >= standard.touching / (rigged ? 3 : 1) && sunk <= standard.sunk;
    });
    yield 0.3;
    if (!space) return undefined;
    const [points, { triangles }] = [intoSpace(space, mesh.points), mesh];
    let shares = rigged?.shares;
    if (!shares) {
      const contacts = surface.contactsOf(points, everywhere.subarray(0, points.length / 3), false);
      const normals = vertexNormals(points, triangles);
      const isSure = Uint8Array.from(contacts.heights, (height, point) =>
        Number(height < 4 * TOUCHING && dotAt(normals, point, contacts.normals, point) > 0.5),
      );
      shares = yield* stage(spreadShares(points, triangles, valuesAt(contacts, body.shares, PARTS), isSure), 0.3, 0.9);
    }
    const garment = { points, triangles, space, stick: body.stick, shares };
    const { heights, normals } = surface.contactsOf(points, regionsOf(garment), false);
    return {
      garment,
      body,
      heights: heights.map((height, point) => (dotAt(normals, point, normals, point) ? height : NaN)),
    };
  } finally {
    surface.dispose();
  }
}

/** A bare mesh may stand on the body in the world, or where the body would if it had not been moved from the origin. */
function spacesFor(mesh: WearMesh, bodyAnchor: WearMesh["anchor"], { space }: Body): FigureSpace[] {
  const hips = space.axes.map((axis) => axis.reduce((sum, value, k) => sum + value * space.origin[k], 0));
  const axes: FigureSpace["axes"] = [[1, 0, 0], [0, 1, 0], [0, 0, 1]]; // prettier-ignore
  return [
    { ...space, origin: addScaled(space.origin, subtract(bodyAnchor, mesh.anchor), 1) },
    { ...space, axes, origin: subtract([hips[0], hips[1], hips[2]], mesh.anchor) },
    { ...space, axes, origin: [hips[0], hips[1], hips[2]] },
  ];
}

/** Keeps the shares that are sure, and fills in the rest along the cloth: a skirt is nearest the hand that hangs by it. */
function* spreadShares(
  points: Float32Array,
  triangles: Uint32Array,
  nearest: Float32Array,
  isSure: Uint8Array,
): Work<Float32Array> {
  const count = isSure.length;
  const { ends } = edgesOf(triangles, count);
  const { count: pieces, pieceOfPoint } = piecesOf(ends, count);
  const isAnchored = new Uint8Array(pieces);
  pieceOfPoint.forEach((piece, point) => (isAnchored[piece] |= isSure[point]));
  const unknown = [...isSure.keys()].filter((point) => !isSure[point] && isAnchored[pieceOfPoint[point]]);
  const inpainter = new Inpainter(points, neighboursOf(ends, count), unknown);
  const shares = new Float32Array(nearest.length);
  for (let part = 0; part < PARTS; part++) {
    const own = new Float32Array(count).map((_, point) => nearest[PARTS * point + part]);
    yield* stage(inpainter.fill(own), part / PARTS, (part + 1) / PARTS);
    own.forEach((share, point) => (shares[PARTS * point + part] = min(1, Math.max(0, share))));
  }
  return softenShares(points, shares, ends);
}

/** Blends the limbs into the trunk over a hand's breadth, so that a change of pose does not fold the cloth at one edge. */
function softenShares(points: Float32Array, shares: Float32Array, ends: Uint32Array): Float32Array {
  // Feet may touch, and still have nothing to do with each other.
  const limbs = new Float32Array((2 * points.length) / 3).map((_, i) =>
    i & 1 && points[3 * (i >> 1) + 1] < -HIP_HEIGHT / 2 ? 0.1 * (sideOf({ points, shares }, i >> 1) - 0.5) : 0,
  );
  return new DeformationGraph(points, limbs, ends, 0.02).blurred(shares, PARTS);
}

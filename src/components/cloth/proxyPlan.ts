import {
  chooseProxy,
  compact,
  DrapeError,
  type Limits,
  MAX_CLOTH_VERTICES,
  type MeshData,
  pickPoints,
  type ProxyChoice,
  windAlike,
  type Work,
} from "../../kernel/core.js";
import { compose, invert, transformPoint } from "../scene/affine.js";
import { meshesOf } from "../mesh/findMeshes.js";
import { Surface } from "../mesh/surface.js";
import type { ClothBehaviorOptions } from "./clothOptions.js";
import { NOMINAL_HEIGHT } from "./clothSettings.js";
import type { Outfit } from "./outfit.js";

/** The automatic proxy's edge length on a figure of the nominal height, in metres. */
const PROXY_EDGE = 0.027;
const MOST_PARTICLES = 1000;

/** A proxy mesh in the garment's bind space. */
export interface ProxyPlan {
  mesh: MeshData & { positions: Float32Array; indices: Uint32Array };
  /** For a proxy made of the garment's own points: which they are, and which others belong to attached pieces. */
  own?: { points: number[] } & Omit<ProxyChoice, "triangles">;
  edge: number;
}

type Chosen = NonNullable<ProxyPlan["own"]> & { indices: Uint32Array };

/** Copies of a garment share their automatic proxy. */
const automatic = new WeakMap<object, Chosen | undefined>();

/** What to simulate in place of the drawn mesh, if anything. Refuses a bad `proxy` option. */
export function* planProxy(
  surface: Surface,
  triangles: Uint32Array,
  limits: Pick<Limits, "maxDistance">,
  outfit: Outfit | undefined,
  { proxy = "auto" }: ClothBehaviorOptions,
  subject: string,
): Work<ProxyPlan | undefined> {
  if (proxy === false || (proxy === "auto" && !outfit)) return undefined;
  const { positions: points } = surface.welded;
  const edge = typeof proxy === "number" ? proxy : (PROXY_EDGE * (outfit?.stature ?? NOMINAL_HEIGHT)) / NOMINAL_HEIGHT;
  if (typeof proxy === "object") {
    const meshes = meshesOf(proxy, subject);
    if (surface.sources.some(({ mesh }) => meshes.includes(mesh))) {
      throw new DrapeError(
        "INVALID_OPTION",
        `${subject}: it cannot be its own proxy. Give another mesh, or proxy: false.`,
      );
    }
    // The cloth may have moved since it was read, so the two are read together.
    const now = new Surface(
      surface.sources.map(({ mesh }) => mesh),
      subject,
      MAX_CLOTH_VERTICES,
    );
    const { welded } = new Surface(meshes, subject, MAX_CLOTH_VERTICES, now.anchor);
    const { positions, indices } = compact(
      rebase(welded.positions, now, surface),
      windAlike(welded.triangles, welded.positions.length / 3),
    );
    return { mesh: { positions, indices }, edge };
  }
  const choose = function* (): Work<Chosen | undefined> {
    const garment = { points, triangles, maxDistance: limits.maxDistance, outward: outfit?.outward, up: outfit?.up };
    const choice = yield* chooseProxy(garment, edge, proxy === "auto" ? MOST_PARTICLES : Infinity);
    const piece = choice && compact(points, choice.triangles);
    return (
      piece && {
        points: piece.used,
        indices: piece.indices,
        isAttached: choice.isAttached,
        drawn: choice.drawn,
        hangers: choice.hangers,
      }
    );
  };
  const isAutomatic =
    proxy === "auto" &&
    outfit!.maxDistance.every((limit, point) => (limit === 0) === (limits.maxDistance[point] === 0));
  if (isAutomatic && !automatic.has(outfit!.kin)) automatic.set(outfit!.kin, yield* choose());
  const own = isAutomatic ? automatic.get(outfit!.kin) : yield* choose();
  return own && { mesh: { positions: pickPoints(points, own.points), indices: own.indices }, own, edge };
}

/** Takes points from one reading's bind space to another's. */
function rebase(points: Float32Array, from: Surface, to: Surface): Float32Array {
  const matrix = compose(invert(from.bindMatrices[0]), to.bindMatrices[0]);
  const world = Float64Array.from(points, (value, i) => value + from.anchor[i % 3]);
  const out = new Float32Array(points.length);
  for (let i = 0; i < out.length; i += 3) transformPoint(matrix, world, i, out, i, to.anchor);
  return out;
}

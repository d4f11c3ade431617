import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import { Logger } from "@babylonjs/core/Misc/logger.js";
import {
  DrapeError,
  flipTriangles,
  type Limits,
  MAX_CLOTH_VERTICES,
  meanEdge,
  vertexNormals,
  windAlike,
} from "../../kernel/core.js";
import { compose, determinant, invert, transformDirection } from "../affine.js";
import { liveCloths } from "../colliders/liveCloths.js";
import { meshesOf } from "../mesh/findMeshes.js";
import { checkNotInstanced } from "../mesh/meshLayer.js";
import { Surface } from "../mesh/surface.js";
import { ListWatcher } from "../listWatcher.js";
import { unitsPerMetreOf } from "../world.js";
import { findLimits } from "./clothLimits.js";
import type { ClothBehaviorOptions } from "./clothOptions.js";
import { planProxy, type ProxyPlan } from "./clothProxy.js";
import { type GarmentSize, NOMINAL_HEIGHT } from "./clothSettings.js";
import { type Outfit, readOutfit } from "./outfit.js";
import { meshesWornWith } from "./wearer.js";

/** In metres. */
const SMALLEST_LIKELY = 0.03;
const TALLEST_LIKELY_WEARER = 20;
const WIDEST_LIKELY_SHEET = 45;

/** What a set of options makes of a garment: how far each point may go, and the mesh that is simulated. */
export interface Cut {
  limits: Limits;
  /** Whether the user chose the pins. */
  explicit: boolean;
  proxy: ProxyPlan | undefined;
  /** The simulated mesh's mean edge length, in bind space. */
  edge: number;
}

/** The mesh that is to be cloth, as it was authored, and who wears it, if anyone. It holds no wasm memory. */
export class Garment {
  readonly surface: Surface;
  /** Welded, and counter-clockwise about the authored normals, which is the side that a backstop keeps to. */
  readonly triangles: Uint32Array;
  /** A mesh whose world matrix and skeleton are the wearer's; for cloth that no one wears, its own. */
  readonly wearerMesh: AbstractMesh;
  outfit: Outfit | undefined;
  private readonly subject: string;
  private readonly ownHeight: number;
  private readonly sceneMeshes = new ListWatcher();

  constructor(node: TransformNode, subject: string) {
    const meshes = meshesOf(node, subject);
    for (const mesh of meshes) {
      checkNotInstanced(mesh, subject);
      if (liveCloths.has(mesh)) throw new DrapeError("INVALID_STATE", `${subject}: "${mesh.name}" is cloth already. Remove that Behavior first.`);
    }
    const surface = (this.surface = new Surface(meshes, subject, MAX_CLOTH_VERTICES));
    const worn = surface.sources.find(({ skeleton, carrier }) => skeleton ?? carrier);
    this.subject = subject;
    this.triangles = windWithNormals(surface);
    this.wearerMesh = worn?.carrier?.skinned ?? worn?.mesh ?? meshes[0];
    this.ownHeight = Math.max(NOMINAL_HEIGHT, surface.bounds.diagonal);
    this.outfit = worn && readOutfit(surface, meshesWornWith(surface), subject);
    this.sceneMeshes.hasChanged(node.getScene().meshes);
  }

  /** The size by which its jumps are judged. */
  get height(): number {
    return this.outfit?.height ?? this.ownHeight;
  }

  /** Warns if its size is more likely a slip of units than a sail or a doll. */
  warnOfUnits(): void {
    const size = this.outfit?.height ?? this.surface.bounds.diagonal;
    if (size > SMALLEST_LIKELY && size < (this.outfit ? TALLEST_LIKELY_WEARER : WIDEST_LIKELY_SHEET)) return;
    const units = unitsPerMetreOf(this.wearerMesh) * (size > 800 ? 1000 : size > 1 ? 100 : 0.01);
    Logger.Warn(
      `${this.subject}: ${this.outfit ? "its wearer" : "it"} measures ${Number(size.toPrecision(3))} m. ` +
        `If that is wrong, give the scene's units, as in configureDrape(scene, { unitsPerMetre: ${units} }).`,
    );
  }

  isEnabled(): boolean {
    const { sources } = this.surface;
    for (let s = 0; s < sources.length; s++) if (!sources[s].mesh.isDisposed() && sources[s].mesh.isEnabled()) return true;
    return false;
  }

  /** Refuses options that do not suit the mesh. The proxy of `before` is kept if the pins are the same, or it is the user's. */
  cut(options: Required<ClothBehaviorOptions>, scale: number, before?: Cut): Cut {
    const { surface, triangles, outfit, subject } = this;
    const limits = findLimits(surface, triangles, outfit, options, subject, scale);
    const samePins = before?.limits.maxDistance.every((limit, point) => (limit === 0) === (limits.maxDistance[point] === 0));
    const proxy =
      samePins || (before && typeof options.proxy === "object")
        ? before!.proxy
        : planProxy(surface, triangles, limits, outfit, options, subject);
    const edge = meanEdge(proxy?.mesh.positions ?? surface.welded.positions, proxy?.mesh.indices ?? triangles);
    return { limits, explicit: options.pins !== "auto" || typeof options.maxDistance === "object", proxy, edge };
  }

  /** Undefined if no one wears it. */
  size({ edge }: Cut, scale: number): GarmentSize | undefined {
    return this.outfit && { height: scale * this.outfit.height, edge: scale * edge };
  }

  /** Reads the outfit again if the wearer has gained or lost a mesh. True if it has. */
  followWearer(): boolean {
    const { outfit, surface, subject } = this;
    if (!outfit || !this.sceneMeshes.hasChanged(this.wearerMesh.getScene().meshes)) return false;
    const own = surface.sources.map(({ mesh }) => mesh);
    if (own.some((mesh) => mesh.isDisposed())) return false;
    const meshes = meshesWornWith(surface);
    if (meshes.length === outfit.meshes.length && meshes.every((mesh) => outfit.meshes.includes(mesh))) return false;
    try {
      // The wearer may have moved since, so the garment is read again beside it.
      const now = new Surface(own, subject, MAX_CLOTH_VERTICES);
      if (now.pointCount !== surface.pointCount) return false;
      this.outfit = inSpaceOf(readOutfit(now, meshes, subject), now, surface);
      return true;
    } catch (error) {
      if (error instanceof DrapeError) return false; // it carries on with the outfit that it has
      throw error;
    }
  }
}

/** Turns and scales an outfit's measurements from one reading of a garment to another. */
function inSpaceOf(outfit: Outfit, from: Surface, to: Surface): Outfit {
  const matrix = compose(invert(from.bindMatrices[0]), to.bindMatrices[0]);
  const scale = Math.cbrt(Math.abs(determinant(matrix)));
  const outward = new Float32Array(outfit.outward.length);
  for (let i = 0; i < outward.length; i += 3) transformDirection(matrix, outfit.outward, i, outward, i);
  const scaled = (lengths: Float32Array): Float32Array => lengths.map((length) => scale * length);
  return { ...outfit, outward, height: scale * outfit.height, freedom: scaled(outfit.freedom), gaps: scaled(outfit.gaps) };
}

function windWithNormals(surface: Surface): Uint32Array {
  const { positions, triangles, vertexOfPoint } = surface.welded;
  const wound = windAlike(triangles, surface.pointCount);
  const { normals } = surface.drawnVertices();
  const agreement = vertexNormals(positions, wound).reduce(
    (sum, value, i) => sum + value * normals[3 * vertexOfPoint[(i / 3) | 0] + (i % 3)],
    0,
  );
  return agreement < 0 ? flipTriangles(wound) : wound;
}

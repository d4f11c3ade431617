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
import { liveCloths } from "../colliders/liveCloths.js";
import { meshesOf } from "../mesh/findMeshes.js";
import { checkNotInstanced } from "../mesh/meshLayer.js";
import { Surface } from "../mesh/surface.js";
import { ListWatcher } from "../listWatcher.js";
import { unitsPerMetreOf } from "../world.js";
import { findLimits } from "./clothLimits.js";
import type { ClothBehaviorOptions } from "./clothOptions.js";
import { type GarmentSize, NOMINAL_HEIGHT } from "./clothSettings.js";
import type { Outfit } from "./outfit.js";
import { planProxy, type ProxyPlan } from "./proxyPlan.js";
import { inSpaceOf, readOutfit } from "./readOutfit.js";
import { meshesWornWith } from "./wearer.js";

/** In metres. */
export const SMALLEST_LIKELY = 0.03;
const TALLEST_LIKELY_WEARER = 20;
export const WIDEST_LIKELY_SHEET = 45;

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
  /** The meshes that the outfit was worked out from. */
  private wornWith: AbstractMesh[];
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
    this.wornWith = meshesWornWith(surface);
    this.outfit = worn && readOutfit(surface, this.wornWith, subject);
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
    if (meshes.length === this.wornWith.length && meshes.every((mesh) => this.wornWith.includes(mesh))) return false;
    try {
      // The wearer may have moved since, so the garment is read again beside it.
      const now = new Surface(own, subject, MAX_CLOTH_VERTICES);
      if (now.pointCount !== surface.pointCount) return false;
      this.outfit = inSpaceOf(readOutfit(now, meshes, subject), now, surface);
      this.wornWith = meshes;
      return true;
    } catch (error) {
      if (error instanceof DrapeError) return false; // it carries on with the outfit that it has
      throw error;
    }
  }
}

function windWithNormals(surface: Surface): Uint32Array {
  const { positions, triangles, vertexOfPoint } = surface.welded;
  const wound = windAlike(triangles, surface.pointCount);
  const { normals } = surface.drawnVertices();
  const own = vertexNormals(positions, wound);
  let agreement = 0;
  for (let i = 0; i < own.length; i++) agreement += own[i] * normals[3 * vertexOfPoint[(i / 3) | 0] + (i % 3)];
  return agreement < 0 ? flipTriangles(wound) : wound;
}

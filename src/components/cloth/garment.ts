import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import { Logger } from "@babylonjs/core/Misc/logger.js";
import {
  DrapeError,
  finishWork,
  flipTriangles,
  type Limits,
  MAX_CLOTH_VERTICES,
  meanEdge,
  facesWhere,
  vertexNormals,
  windAlike,
} from "../../kernel/core.js";
import { Avatar } from "../avatar/avatar.js";
import { isHungOnBone } from "../mesh/bones.js";
import { isInstanced } from "../mesh/meshLayer.js";
import { perShape } from "../mesh/perShape.js";
import { Surface } from "../mesh/surface.js";
import { unitsPerMetreOf } from "../scene/world.js";
import { findLimits, isExplicit, type Share } from "./clothLimits.js";
import type { ClothBehaviorOptions } from "./clothOptions.js";
import { type GarmentSize, NOMINAL_HEIGHT } from "./clothSettings.js";
import { type Outfit, outfitOf } from "./outfit.js";
import { planProxy, type ProxyPlan } from "./proxyPlan.js";

/** In metres. */
export const SMALLEST_LIKELY = 0.03;
const TALLEST_LIKELY_WEARER = 20;
export const WIDEST_LIKELY_SHEET = 45;

export const isLikelyWearer = (height: number): boolean => height > SMALLEST_LIKELY && height < TALLEST_LIKELY_WEARER;

/** What a set of options makes of a garment: how far each point may go, and the mesh that is simulated. */
export interface ClothPlan {
  limits: Limits;
  /** Whether the user chose the pins. */
  explicit: boolean;
  proxy: ProxyPlan | undefined;
  /** The mean edge length of what is simulated, in bind space. */
  edge: number;
}

/** The meshes that are to be cloth, as they were authored, and who wears them, if anyone. It holds no wasm memory. */
export class Garment {
  readonly surface: Surface;
  /** Welded, and counter-clockwise about the authored normals, which is the side that a backstop keeps to. */
  readonly triangles: Uint32Array;
  /** A mesh whose world matrix and skeleton are the wearer's; for cloth that no one wears, its own. */
  readonly wearerMesh: AbstractMesh;
  outfit: Outfit | undefined;
  readonly subject: string;
  private readonly ownHeight: number;
  private hasBeenChecked = false;

  constructor(meshes: AbstractMesh[], avatar: Avatar | undefined, subject: string) {
    const surface = (this.surface = Surface.asRigged(meshes, subject, MAX_CLOTH_VERTICES));
    const worn = surface.sources.find(({ skeleton, carrier }) => skeleton ?? carrier);
    this.subject = subject;
    this.triangles = windWithNormals(surface);
    this.wearerMesh = worn?.carrier?.skinned ?? worn?.mesh ?? meshes[0];
    this.ownHeight = Math.max(NOMINAL_HEIGHT, surface.bounds.diagonal);
    this.outfit = worn && avatar && outfitOf(avatar, surface);
  }

  get meshes(): AbstractMesh[] {
    return this.surface.sources.map(({ mesh }) => mesh);
  }

  /** The size by which its jumps are judged. */
  get height(): number {
    return this.outfit?.height ?? this.ownHeight;
  }

  /** Warns if its size is more likely a slip of units than a sail or a doll. */
  warnOfUnits(): void {
    const size = this.outfit?.height ?? this.surface.bounds.diagonal;
    if (this.outfit ? isLikelyWearer(size) : size > SMALLEST_LIKELY && size < WIDEST_LIKELY_SHEET) return;
    const units = unitsPerMetreOf(this.wearerMesh) * (size > 800 ? 1000 : size > 1 ? 100 : 0.01);
    Logger.Warn(
      `${this.subject}: ${this.outfit ? "its wearer" : "it"} measures ${Number(size.toPrecision(3))} m. ` +
        `If that is wrong, give the scene's units, as in configureDrape(scene, { unitsPerMetre: ${units} }).`,
    );
  }

  isEnabled(): boolean {
    const { sources } = this.surface;
    for (let s = 0; s < sources.length; s++)
      if (!sources[s].mesh.isDisposed() && sources[s].mesh.isEnabled()) return true;
    return false;
  }

  /** Refuses options that do not suit the mesh. The proxy of `before` is kept if the pins are the same, or it is the user's. */
  plan(options: Required<ClothBehaviorOptions>, given: readonly Share[], scale: number, before?: ClothPlan): ClothPlan {
    const { surface, triangles, outfit, subject } = this;
    // A sheet that was put on a bone is meant to hang from it, even if its shape does not say so.
    const hangsByTop = !outfit?.maxDistance.some(Boolean) && this.meshes.every(isHungOnBone);
    const shares = given.map((share): Share =>
      hangsByTop && !isExplicit(share.options) ? { ...share, options: { ...share.options, pins: "top" } } : share,
    );
    const limits = findLimits(surface, triangles, outfit, options, shares, scale);
    const { maxDistance } = limits;
    const samePins = before?.limits.maxDistance.every((limit, point) => (limit === 0) === (maxDistance[point] === 0));
    const proxy =
      samePins || (before && typeof options.proxy === "object")
        ? before!.proxy
        : finishWork(planProxy(surface, triangles, limits, outfit, options, subject));
    const free = facesWhere(triangles, (a, b, c) => maxDistance[a] + maxDistance[b] + maxDistance[c] > 0);
    const edge = proxy
      ? meanEdge(proxy.mesh.positions, proxy.mesh.indices)
      : meanEdge(surface.welded.positions, free.length > 0 ? free : triangles);
    if (outfit)
      outfit.freed = [
        ...outfit.points.filter((known, i) => known >= 0 && maxDistance[i] > 0 && !outfit.maxDistance[i]),
      ];
    return { limits, explicit: shares.some((share) => isExplicit(share.options)), proxy, edge };
  }

  /** Undefined if no one wears it. */
  size({ edge, limits: { maxDistance, animDrive } }: ClothPlan, scale: number): GarmentSize | undefined {
    const drives = animDrive!.filter((_, point) => maxDistance[point] > 0);
    const drive = drives.reduce((sum, frequency) => sum + frequency / drives.length, 0);
    return this.outfit && { stature: scale * this.outfit.stature, edge: scale * edge, drive };
  }

  /** Reads the avatar again if it has gained or lost a mesh, and says what that changes for a cloth with these shares. */
  followWearer(shares: readonly Share[]): "nothing" | "other outfit" | "other meshes" {
    const { outfit } = this;
    if (!outfit?.avatar.mayHaveChanged() || outfit.avatar.isIntact()) return "nothing";
    try {
      const avatar = Avatar.of(
        this.meshes.filter((mesh) => !mesh.isDisposed()),
        this.subject,
      );
      if (!avatar) return "nothing";
      const meshes = garmentOf(
        shares.flatMap((share) => share.meshes),
        avatar,
      );
      if (meshes.length !== this.meshes.length || meshes.some((mesh) => !this.meshes.includes(mesh)))
        return "other meshes";
      this.outfit = outfitOf(avatar, this.surface);
      return "other outfit";
    } catch (error) {
      if (error instanceof DrapeError) return "nothing"; // it carries on with the outfit that it has
      throw error;
    }
  }

  /** Once. Call it from a frame, since the rest of the figure may be added after the Behavior. */
  warnIfNothingHangs({ explicit }: ClothPlan): void {
    if (this.hasBeenChecked) return;
    this.hasBeenChecked = true;
    if (explicit || !this.outfit || this.outfit.maxDistance.some(Boolean)) return;
    Logger.Warn(
      `${this.subject}: nothing on it hangs, so it follows its skinning. Put the Behavior on a skirt, a coat or a cape, or let ` +
        'drapeAvatarAsync find those. To make this mesh move all the same, give pins, such as "top", or paint maxDistance.',
    );
  }
}

/** These meshes, and those that hang together with them. An instance cannot be brought along, so the seam to it is pinned. */
export const garmentOf = (meshes: AbstractMesh[], avatar: Avatar | undefined): AbstractMesh[] =>
  avatar?.garmentOf(meshes).filter((mesh) => !mesh.isDisposed() && !isInstanced(mesh)) ?? meshes;

const windWithNormals = perShape((surface) => {
  const { positions, triangles, vertexOfPoint } = surface.welded;
  const wound = windAlike(triangles, surface.pointCount);
  const { normals } = surface.drawnVertices();
  const own = vertexNormals(positions, wound);
  let agreement = 0;
  for (let i = 0; i < own.length; i++) agreement += own[i] * normals[3 * vertexOfPoint[(i / 3) | 0] + (i % 3)];
  return agreement < 0 ? flipTriangles(wound) : wound;
});

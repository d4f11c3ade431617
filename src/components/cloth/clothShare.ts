// A garment may be several meshes, each with a ClothBehavior or without. They are simulated as one, so no seam opens.
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import { Logger } from "@babylonjs/core/Misc/logger.js";
import { DrapeError } from "../../kernel/core.js";
import { Avatar } from "../avatar/avatar.js";
import { liveCloths } from "../colliders/liveCloths.js";
import { stopFollowing } from "../mesh/lodLevels.js";
import { checkNotInstanced, type MeshLayer } from "../mesh/meshLayer.js";
import { Cloth } from "./cloth.js";
import type { Share } from "./clothLimits.js";
import { type ClothBehaviorOptions, keysSetIn } from "./clothOptions.js";
import { segmentsFor, subdivide } from "./coarseCloth.js";
import { garmentOf } from "./garment.js";

/** One Behavior's share in a running cloth. */
export class ClothShare implements Share {
  cloth!: Cloth;
  readonly meshes: AbstractMesh[];
  readonly subject: string;
  options: Required<ClothBehaviorOptions>;
  paused = false;
  private readonly subdivisions: MeshLayer[];

  /** Joins the cloth that its meshes hang together with, or starts one. It throws with nothing changed. */
  constructor(meshes: AbstractMesh[], options: Required<ClothBehaviorOptions>, subject: string) {
    this.meshes = meshes;
    this.options = options;
    this.subject = subject;
    for (const mesh of meshes) {
      checkNotInstanced(mesh, subject);
      if (!clothOn(mesh)?.shares.some((share) => share.meshes.includes(mesh))) continue;
      throw new DrapeError("INVALID_STATE", `${subject}: "${mesh.name}" is cloth already. Remove that Behavior first.`);
    }
    for (const mesh of meshes) stopFollowing(mesh);
    const segments = segmentsFor(meshes, subject);
    // New vertices along a seam with the rest of a garment would open it.
    const isSubdivided = segments > 1 && garmentOf(meshes, Avatar.of(meshes, subject)).length === meshes.length;
    this.subdivisions = isSubdivided && !meshes.some(clothOn) ? subdivide(meshes, segments, subject) : [];
    try {
      this.join();
    } catch (error) {
      this.releaseSubdivisions();
      throw error;
    }
  }

  /** Takes new options, of which `key` has changed, or throws with nothing changed. */
  change(options: Required<ClothBehaviorOptions>, key: keyof ClothBehaviorOptions): void {
    const before = this.options;
    try {
      this.options = options;
      this.cloth.change(this.cloth.shares, [key]);
    } catch (error) {
      this.options = before;
      throw error;
    }
  }

  dispose(): void {
    const { cloth } = this;
    const others = cloth.shares.filter((share) => share !== this);
    const needed = new Set(others.flatMap(({ meshes }) => garmentOf(meshes, cloth.garment.outfit?.avatar)));
    const isStillCloth = needed.size === cloth.garment.meshes.length && this.subdivisions.length === 0;
    if (isStillCloth) cloth.change(others, keysSetIn(this.options));
    else regroup(cloth, others, () => this.releaseSubdivisions());
  }

  join(): void {
    const avatar = Avatar.of(this.meshes, this.subject);
    const wanted = garmentOf(this.meshes, avatar);
    const running = [...new Set(wanted.flatMap((mesh) => clothOn(mesh) ?? []))];
    const shares = [...running.flatMap((cloth) => cloth.shares as ClothShare[]), this];
    const all = new Set([...wanted, ...running.flatMap(({ garment }) => garment.meshes)]);
    if (running.length === 1 && running[0].garment.meshes.length === all.size) {
      running[0].change(shares, keysSetIn(this.options));
      this.cloth = running[0];
      return;
    }
    const whole = running.length > 0 ? Avatar.of([...all], this.subject) : avatar;
    const meshes = whole?.meshes.filter((mesh) => all.has(mesh)) ?? wanted;
    const cloth: Cloth = new Cloth(meshes, whole, shares, running, () => regroup(cloth, cloth.shares));
    for (const share of shares) share.cloth = cloth;
  }

  private releaseSubdivisions(): void {
    for (const layer of this.subdivisions.splice(0)) layer.release();
  }
}

const clothOn = (mesh: AbstractMesh): Cloth | undefined => liveCloths.get(mesh) as Cloth | undefined;

/** Takes a cloth apart, and lets each of these shares find its garment again. No caller is there to catch. */
function regroup(cloth: Cloth, shares: readonly Share[], whileApart?: () => void): void {
  cloth.dispose();
  whileApart?.();
  for (const share of shares as ClothShare[]) {
    try {
      if (!share.meshes.some((mesh) => mesh.isDisposed())) share.join();
    } catch (error) {
      Logger.Error(String(error));
    }
  }
}

import type { Camera } from "@babylonjs/core/Cameras/camera.js";
import type { Plane } from "@babylonjs/core/Maths/math.plane.js";
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { Bounds } from "../../kernel/core.js";
import { type Affine, axisDot, transformDoubles } from "../scene/affine.js";
import type { Spender } from "../scene/budget.js";
import type { DrapeScene } from "../scene/drapeScene.js";
import { unitsPerMetreOf } from "../scene/world.js";
import type { ClothBehaviorOptions } from "./clothOptions.js";

const { abs, max, min } = Math;

/** Above this level only the solver's quality falls. Below it a garment fades to its skinning, and other cloth slows. */
const FADE = 0.3;
/** The level changes by at most this much a frame, so a fade takes a quarter of a second. */
const STEP = 0.02;
/** At this share of `lodSize` the level is 0. */
const VANISHING = 0.2;
/** Cloth that the budget has left running counts as this much larger, so that two alike do not take turns. */
const INCUMBENT = 1.3;

/** What is looked at. With an `outfit` it is worn, and may fade to its skinning. */
export interface Watched {
  wearerMesh: AbstractMesh;
  surface: { bounds: Bounds; sources: readonly { mesh: AbstractMesh }[] };
  outfit: { height: number } | undefined;
}

/** Decides how much of its cost a cloth is worth, by its size on screen and the scene's budget. */
export class Detail implements Spender {
  level = 1;
  weight = 0;
  /** The share of the view's height that it, or its wearer, would fill; and the level that this alone would give it. */
  size = 0;
  levelBySize = 1;
  isSeen = true;
  isFading = false;
  /** Whether it may lose detail to others that are larger on screen. */
  isRanked = false;
  /** Set while no camera sees it and nothing depends on it. */
  isUnseen = false;
  /** A ball that holds the cloth as it would be posed now, in the scene's units. */
  private readonly ball = new Float64Array(4);
  private readonly centre = new Float64Array(3);
  private readonly garment: Watched;
  private readonly drape: DrapeScene;
  private isFirst = true;

  constructor(garment: Watched, drape: DrapeScene) {
    this.garment = garment;
    this.drape = drape;
    drape.budget.spenders.push(this);
  }

  get quality(): number {
    return max(0, (this.level - FADE) / (1 - FADE));
  }

  /** The level, for a garment that is `nearness` of the way from far cloth to full cloth. */
  levelAt(nearness: number): number {
    return nearness * this.level + (1 - nearness) * min(FADE, this.level);
  }

  /** The share of the simulation that shows. */
  get presence(): number {
    return min(1, this.level / FADE);
  }

  /** `referenceSpace` takes its bind space to the world. `isNeeded` says that the scene feels the cloth, seen or not. */
  update(
    { lod, lodSize }: Required<Pick<ClothBehaviorOptions, "lod" | "lodSize">>,
    referenceSpace: Affine,
    isNeeded: boolean,
  ): void {
    const { garment, drape } = this;
    const scene = garment.wearerMesh.getScene();
    const engine = scene.getEngine();
    const { mesh } = garment.surface.sources[0];
    // With no canvas there is no screen, and in lockstep the result may not depend on one.
    const looks = lod === "auto" ? Boolean(engine.getRenderingCanvas()) && !engine.isDeterministicLockStep() : lod;
    let target = 1;
    this.isUnseen = false;
    this.levelBySize = 1;
    this.isRanked = lod !== false && scene.activeCamera !== null && (looks || !engine.isDeterministicLockStep());
    if (lod !== false && !drape.isByHand) {
      this.place(referenceSpace);
      this.size = 0;
      let isSeen = mesh.alwaysSelectAsActiveMesh || !scene.activeCamera;
      for (let i = 0, count = scene.activeCameras?.length || Number(scene.activeCamera !== null); i < count; i++) {
        if (this.lookThrough(scene.activeCameras?.[i] ?? scene.activeCamera!)) isSeen = true;
      }
      if (looks) {
        if (lodSize > 0 && scene.activeCamera)
          target = min(1, max(0, (this.size / lodSize - VANISHING) / (1 - VANISHING)));
        this.levelBySize = target;
        if (!garment.outfit) target = max(target, FADE);
        this.isUnseen = !isSeen && !isNeeded && !castsShadow(mesh);
      }
      this.isSeen = isSeen;
      this.weight = this.size * (!isSeen ? 0 : this.level > 0 ? INCUMBENT : 1);
      target = drape.budget.stops(this) && !isNeeded ? 0 : min(target, FADE + (1 - FADE) * drape.budget.quality);
    }
    this.level = this.isFirst || drape.isByHand ? target : min(this.level + STEP, max(this.level - STEP, target));
    this.isFirst = false;
    this.isFading = this.level !== target;
  }

  /** For `Camera.isInFrustum`. The cloth counts both where it would be and where it was last drawn. */
  isInFrustum(planes: Plane[]): boolean {
    const {
      ball,
      garment: {
        surface: { sources },
      },
    } = this;
    for (let s = 0; s < sources.length; s++)
      if (sources[s].mesh.getBoundingInfo().boundingSphere.isInFrustum(planes)) return true;
    for (let i = 0; i < planes.length; i++) {
      const { normal, d } = planes[i];
      if (normal.x * ball[0] + normal.y * ball[1] + normal.z * ball[2] + d < -ball[3]) return false;
    }
    return true;
  }

  isCompletelyInFrustum(): boolean {
    return false;
  }

  dispose(): void {
    const { spenders } = this.drape.budget;
    spenders.splice(spenders.indexOf(this), 1);
  }

  private place(referenceSpace: Affine): void {
    const {
      ball,
      garment: {
        outfit,
        surface: { bounds, sources },
      },
    } = this;
    const { mesh } = sources[0];
    const units = unitsPerMetreOf(mesh);
    for (let k = 0; k < 3; k++) ball[k] = (bounds.min[k] + bounds.max[k]) / 2;
    transformDoubles(referenceSpace, ball, 0, this.centre, 0);
    for (let k = 0; k < 3; k++) ball[k] = units * this.centre[k];
    // Cloth that no one wears may have left its pose far behind.
    if (!outfit) mesh.getBoundingInfo().boundingSphere.centerWorld.toArray(ball as unknown as number[]);
    ball[3] = units * Math.sqrt(axisDot(referenceSpace, 1, 1)) * bounds.diagonal;
  }

  /** Raises `size` to the share of this camera's view that the cloth, or its wearer, would fill. True if it is in view. */
  private lookThrough(camera: Camera): boolean {
    const { ball, garment } = this;
    camera.getViewMatrix();
    const { m } = camera.getProjectionMatrix();
    const { x, y, z } = camera.globalPosition;
    const distance = m[15] === 0 ? Math.sqrt((ball[0] - x) ** 2 + (ball[1] - y) ** 2 + (ball[2] - z) ** 2) : 1;
    const size = ball[3] * (garment.outfit ? garment.outfit.height / garment.surface.bounds.diagonal : 1);
    this.size = max(this.size, (size * abs(m[5])) / (2 * distance));
    return camera.isInFrustum(this, camera.rigCameras.length > 0);
  }
}

function castsShadow(mesh: AbstractMesh): boolean {
  const { lights } = mesh.getScene();
  for (let i = 0; i < lights.length; i++)
    if (lights[i].getShadowGenerator()?.getShadowMap()?.renderList?.includes(mesh)) return true;
  return false;
}

import type { Skeleton } from "@babylonjs/core/Bones/skeleton.js";
import type { Node } from "@babylonjs/core/node.js";
import { areaNormal, checkCollider, type ClothSolver, DrapeError, windAlike } from "../../kernel/core.js";
import { BoneCapsules } from "../colliders/boneCapsules.js";
import { requestFor } from "../colliders/colliderBehavior.js";
import type { ColliderRequest } from "../colliders/colliderPool.js";
import { MeshCollider } from "../colliders/meshCollider.js";
import type { SceneCollider } from "../colliders/sceneCollider.js";
import { type ColliderShape, ShapeCollider, toKernelShape } from "../colliders/shapeCollider.js";
import type { Surface } from "../mesh/surface.js";
import type { Scheduler } from "../scheduler.js";
import type { ColliderEntry } from "./clothOptions.js";
import type { Outfit } from "./outfit.js";
import { findBody, meshesSkinnedBy, readSurfaces } from "./wearer.js";

/** The wearer's body, as capsules and as itself, and what is worn under the garment. */
export function wearerRequests({ body, under }: Outfit, scheduler: Scheduler): ColliderRequest[] {
  const meshRequest = (surface: Surface, mustBeVisible: boolean): ColliderRequest => ({
    owner: surface.sources[0].mesh,
    variant: mustBeVisible ? "layer" : "body",
    create: () => new MeshCollider(surface, scheduler, { solid: goesRound(surface), mustBeVisible }),
  });
  return [
    ...body.flatMap((surface) => [meshRequest(surface, false), capsuleRequest(surface, scheduler, true)]),
    ...under.map((surface) => meshRequest(surface, true)),
  ];
}

function capsuleRequest(surface: Surface, scheduler: Scheduler, underSkin: boolean): ColliderRequest {
  return { owner: surface.sources[0].mesh, variant: underSkin ? "cores" : "capsules", create: () => new BoneCapsules(surface, scheduler, underSkin) };
}

/** A sleeve or a limb is open at its ends, yet has an inside: its faces' normals nearly cancel. A panel's do not. */
function goesRound({ welded: { positions, triangles }, pointCount }: Surface): boolean {
  const wound = windAlike(triangles, pointCount);
  const [normal, sum] = [new Float64Array(3), new Float64Array(3)];
  let area = 0;
  for (let i = 0; i < wound.length; i += 3) {
    area += areaNormal(positions, wound[i], wound[i + 1], wound[i + 2], normal);
    for (let k = 0; k < 3; k++) sum[k] += normal[k];
  }
  return Math.hypot(...sum) < 0.4 * area;
}

/** Checks an explicit list, and says how to make each collider in it. */
export function listedRequests(list: readonly ColliderEntry[], cloth: Surface, scheduler: Scheduler, subject: string): ColliderRequest[] {
  const isOwn = (node: Node): boolean => cloth.sources.some(({ mesh }) => mesh === node);
  return list.flatMap((item): ColliderRequest[] => {
    const entry = "kind" in item && item.kind === "mesh" && "getScene" in Object(item.mesh) ? (item.mesh as Node) : item;
    if ("bones" in entry) {
      const { body } = findBody(readSurfaces(meshesSkinnedBy(entry as Skeleton).filter((mesh) => !isOwn(mesh)), cloth, subject));
      if (body.length > 0) return body.map((surface) => capsuleRequest(surface, scheduler, false));
      throw new DrapeError("INVALID_OPTION", `${subject}: the skeleton "${entry.name}" skins no body to fit capsules to. List shapes or meshes instead.`);
    }
    if ("getScene" in entry) return isOwn(entry) ? [] : [scheduler.colliders.offered.get(entry) ?? requestFor(entry, "auto", subject)];
    checkCollider(toKernelShape(entry as ColliderShape), subject);
    return [{ owner: entry, variant: (entry as ColliderShape).kind, create: () => new ShapeCollider(entry as ColliderShape, subject) }];
  });
}

/** The colliders that one cloth uses, each tied to its solver while it is present in the scene. */
export class ClothColliders {
  private readonly solver: ClothSolver;
  private readonly scheduler: Scheduler;
  private colliders: SceneCollider[] = [];
  private tied: boolean[] = [];

  constructor(solver: ClothSolver, scheduler: Scheduler) {
    this.solver = solver;
    this.scheduler = scheduler;
  }

  /** Colliders that stay keep what they know of the cloth. */
  set(requests: ColliderRequest[]): void {
    const pool = this.scheduler.colliders;
    const next: SceneCollider[] = [];
    for (const request of requests) {
      const collider = pool.acquire(request);
      if (next.includes(collider)) pool.release(collider);
      else next.push(collider);
    }
    const tied = next.map((collider) => this.tied[this.colliders.indexOf(collider)] ?? false);
    for (const collider of this.colliders) {
      if (!next.includes(collider)) this.tie(collider, false);
      pool.release(collider);
    }
    this.colliders = next;
    this.tied = tied;
  }

  update(dt: number): void {
    for (let i = 0; i < this.colliders.length; i++) {
      const present = this.colliders[i].update(this.scheduler.frame, dt);
      if (present !== this.tied[i]) this.tie(this.colliders[i], (this.tied[i] = present));
    }
  }

  dispose(): void {
    this.set([]);
  }

  private tie({ bodies }: SceneCollider, tied: boolean): void {
    for (const body of bodies) {
      if (tied) this.solver.addCollider(body);
      else this.solver.removeCollider(body);
    }
  }
}

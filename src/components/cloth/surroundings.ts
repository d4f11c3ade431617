import type { Skeleton } from "@babylonjs/core/Bones/skeleton.js";
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import type { Node } from "@babylonjs/core/node.js";
import { areaNormal, DrapeError, ShapedBody } from "../../kernel/core.js";
import { BoneCapsules } from "../colliders/boneCapsules.js";
import { requestFor } from "../colliders/colliderBehavior.js";
import type { ColliderRequest } from "../colliders/colliderPool.js";
import { MeshCollider, outwardOf } from "../colliders/meshCollider.js";
import { physicsBodiesOf, requestForBody } from "../colliders/physicsBodies.js";
import { type ColliderShape, ShapeCollider, toKernelShape } from "../colliders/shapeCollider.js";
import { ListWatcher } from "../listWatcher.js";
import { isMeshWithVertices } from "../mesh/findMeshes.js";
import { perShape } from "../mesh/perShape.js";
import type { Surface } from "../mesh/surface.js";
import type { Scheduler } from "../scheduler.js";
import { unitsPerMetreOf } from "../world.js";
import type { ColliderEntry, Colliders } from "./clothOptions.js";
import type { Garment } from "./garment.js";
import type { Outfit } from "./outfit.js";
import { findBody, meshesSkinnedBy, readSurfaces } from "./wearer.js";

/** Decides what a cloth collides with. */
export class Surroundings {
  private readonly garment: Garment;
  private readonly scheduler: Scheduler;
  private readonly subject: string;
  private readonly physicsBodies = new ListWatcher();
  private listed: ColliderRequest[] = [];
  private isAutomatic = true;
  private offersSeen = -1;

  constructor(garment: Garment, scheduler: Scheduler, colliders: Colliders, subject: string) {
    this.garment = garment;
    this.scheduler = scheduler;
    this.subject = subject;
    this.setList(colliders);
  }

  /** Refuses a bad list, with nothing changed. */
  setList(colliders: Colliders): void {
    const entries = [colliders].flat();
    this.listed = listedRequests(entries.filter((entry) => entry !== "auto"), this.garment.surface, this.scheduler, this.subject);
    this.isAutomatic = entries.includes("auto");
  }

  /** Whether `requests` has a new answer. */
  hasChanged(): boolean {
    if (!this.isAutomatic) return false;
    const bodiesChanged = this.physicsBodies.hasChanged(physicsBodiesOf(this.garment.wearerMesh.getScene()));
    return bodiesChanged || this.offersSeen !== this.scheduler.colliders.version;
  }

  requests(): ColliderRequest[] {
    if (!this.isAutomatic) return this.listed;
    const found = this.automaticRequests();
    return [...found, ...this.listed.filter(({ owner }) => !found.some((request) => request.owner === owner))];
  }

  private automaticRequests(): ColliderRequest[] {
    const {
      scheduler,
      garment: { outfit, surface, wearerMesh },
    } = this;
    const { offered, version } = scheduler.colliders;
    this.offersSeen = version;
    const worn = outfit ? wearerRequests(outfit, scheduler) : [];
    const isTaken = (node: object): boolean =>
      worn.some(({ owner }) => owner === node) ||
      surface.sources.some(({ mesh }) => mesh === node || (mesh.parent === node && !isMeshWithVertices(mesh.parent)));
    // A body that carries the wearer is its character controller, which would sweep the garment away.
    const collides = (node: Node): boolean =>
      !offered.has(node) && !isTaken(node) && !(outfit && wearerMesh.isDescendantOf(node));
    const bodies = physicsBodiesOf(wearerMesh.getScene()).filter(({ transformNode }) => collides(transformNode));
    return [
      ...worn,
      ...[...offered.values()].filter(({ owner }) => !isTaken(owner)),
      ...bodies.flatMap((body) => requestForBody(body) ?? []),
    ];
  }
}

/** The wearer's body, as capsules and as itself, and what is worn under the garment. */
function wearerRequests({ body, under }: Outfit, scheduler: Scheduler): ColliderRequest[] {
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
  return {
    owner: surface.sources[0].mesh,
    variant: underSkin ? "cores" : "capsules",
    create: () => new BoneCapsules(surface, scheduler, underSkin),
  };
}

/** A sleeve or a limb is open at its ends, yet has an inside: its faces' normals nearly cancel. A panel's do not. */
const goesRound = perShape((surface) => {
  const [{ positions }, wound] = [surface.welded, outwardOf(surface)];
  const [normal, sum] = [new Float64Array(3), new Float64Array(3)];
  let area = 0;
  for (let i = 0; i < wound.length; i += 3) {
    area += areaNormal(positions, wound[i], wound[i + 1], wound[i + 2], normal);
    for (let k = 0; k < 3; k++) sum[k] += normal[k];
  }
  return Math.hypot(...sum) < 0.4 * area;
});

/** Checks an explicit list, and says how to make each collider in it. */
function listedRequests(
  list: readonly ColliderEntry[],
  cloth: Surface,
  scheduler: Scheduler,
  subject: string,
): ColliderRequest[] {
  const isOwn = (node: Node): boolean => cloth.sources.some(({ mesh }) => mesh === node);
  return list.flatMap((item): ColliderRequest[] => {
    const entry = "kind" in item && item.kind === "mesh" && "getScene" in Object(item.mesh) ? (item.mesh as Node) : item;
    if ("bones" in entry) {
      const { body } = findBody(
        readSurfaces(
          meshesSkinnedBy(entry as Skeleton).filter((mesh) => !isOwn(mesh)),
          cloth,
          subject,
        ),
      );
      if (body.length > 0) return body.map((surface) => capsuleRequest(surface, scheduler, false));
      throw new DrapeError(
        "INVALID_OPTION",
        `${subject}: the skeleton "${entry.name}" skins no body to fit capsules to. List shapes or meshes instead.`,
      );
    }
    if ("getScene" in entry) {
      if (isOwn(entry)) return [];
      const { physicsBody } = entry as TransformNode;
      return [
        scheduler.colliders.offered.get(entry) ??
          (physicsBody && requestForBody(physicsBody)) ??
          requestFor(entry, "auto", subject),
      ];
    }
    new ShapedBody(toKernelShape(entry as ColliderShape), subject).body.dispose(); // refuses a bad shape now, not in mid-frame
    const create = (): ShapeCollider => new ShapeCollider(entry as ColliderShape, subject, unitsPerMetreOf(cloth.sources[0].mesh));
    return [{ owner: entry, variant: (entry as ColliderShape).kind, create }];
  });
}

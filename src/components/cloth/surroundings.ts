import type { Skeleton } from "@babylonjs/core/Bones/skeleton.js";
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import type { Node } from "@babylonjs/core/node.js";
import { DrapeError, ShapedBody } from "../../kernel/core.js";
import { Avatar } from "../avatar/avatar.js";
import { meshesSkinnedBy } from "../avatar/rigs.js";
import { ClothBounds, type Placed } from "../colliders/clothBounds.js";
import { ColliderPool, type ColliderRequest } from "../colliders/colliderPool.js";
import { requestFor } from "../colliders/meshRequests.js";
import { NearbyMeshes } from "../colliders/nearbyMeshes.js";
import { physicsBodiesOf, requestForBody } from "../colliders/physicsBodies.js";
import { type ColliderShape, ShapeCollider, toKernelShape } from "../colliders/shapeCollider.js";
import { SolidMeshes } from "../colliders/solidMeshes.js";
import { ListWatcher } from "../scene/listWatcher.js";
import { isMeshWithVertices } from "../mesh/findMeshes.js";
import type { DrapeScene } from "../scene/drapeScene.js";
import { unitsPerMetreOf } from "../scene/world.js";
import type { ColliderEntry, Colliders } from "./clothOptions.js";
import type { Outfit } from "./outfit.js";
import { capsuleRequest, wearerRequests } from "./wearerColliders.js";

/** What collides: a garment, or a figure's springs. It does not meet its own `sources`. */
export interface Surrounded {
  outfit: Outfit | undefined;
  surface: { sources: readonly { mesh: Node }[] };
  wearerMesh: Node;
}

const NONE: readonly AbstractMesh[] = [];

/** Decides what a cloth collides with. */
export class Surroundings {
  private readonly garment: Surrounded;
  private readonly drape: DrapeScene;
  private readonly subject: string;
  private readonly gravity: Float64Array;
  private readonly physicsBodies = new ListWatcher();
  private readonly bounds = new ClothBounds();
  private readonly nearby: NearbyMeshes;
  private listed: ColliderRequest[] = [];
  private isAutomatic = true;
  private offersSeen = -1;

  /** `gravity` is borrowed. */
  constructor(garment: Surrounded, drape: DrapeScene, colliders: Colliders, gravity: Float64Array, subject: string) {
    this.gravity = gravity;
    this.garment = garment;
    this.drape = drape;
    this.subject = subject;
    this.nearby = new NearbyMeshes(garment.wearerMesh, (mesh) => this.isPartOfWearer(mesh), subject);
    this.setList(colliders);
  }

  /** Refuses a bad list, with nothing changed. */
  setList(colliders: Colliders): void {
    const entries = [colliders].flat();
    this.listed = listedRequests(
      entries.filter((entry) => entry !== "auto"),
      this.garment.surface,
      this.drape,
      this.subject,
    );
    this.isAutomatic = entries.includes("auto");
  }

  /** Whether `requests` has a new answer. `drawn` is as `ClothBounds.follow` takes it. */
  hasChanged(posed: Placed, drawn: Float32Array | undefined): boolean {
    const { drape, isAutomatic } = this;
    const scene = this.garment.wearerMesh.getScene();
    const bodiesChanged = isAutomatic && this.physicsBodies.hasChanged(physicsBodiesOf(scene));
    const isStale = bodiesChanged || (isAutomatic && this.offersSeen !== drape.part(ColliderPool).version);
    if (isStale) this.choose();
    const solids = isAutomatic ? drape.part(SolidMeshes).of(scene) : NONE;
    this.bounds.follow(posed, drawn, this.gravity);
    return this.nearby.update(solids, this.bounds) || isStale;
  }

  requests(): ColliderRequest[] {
    this.choose();
    return this.nearby.requests();
  }

  /** Finds all that the cloth meets wherever it is. */
  private choose(): void {
    const found = this.isAutomatic ? this.automaticRequests() : [];
    const listed = this.listed.filter(({ owner }) => !found.some((request) => request.owner === owner));
    const bodies = this.isAutomatic ? physicsBodiesOf(this.garment.wearerMesh.getScene()) : [];
    const instanced = bodies.filter(({ numInstances, shape }) => numInstances > 0 && shape && !shape.isTrigger);
    const meshes = instanced.map(({ transformNode }) => transformNode).filter(isMeshWithVertices);
    this.nearby.setChosen(
      [...found, ...listed],
      meshes.filter((mesh) => !this.isPartOfWearer(mesh)),
    );
  }

  private automaticRequests(): ColliderRequest[] {
    const {
      drape,
      garment: { outfit, wearerMesh },
    } = this;
    const { offered, version } = drape.part(ColliderPool);
    this.offersSeen = version;
    const worn = outfit ? wearerRequests(outfit, this.gravity, drape, this.subject) : [];
    const isTaken = (node: object): boolean => worn.some(({ owner }) => owner === node) || this.isOwn(node);
    const collides = (node: Node): boolean => !offered.has(node) && !isTaken(node) && !this.carriesWearer(node);
    const bodies = physicsBodiesOf(wearerMesh.getScene()).filter(({ transformNode }) => collides(transformNode));
    return [
      ...worn,
      ...[...offered.values()].filter(({ owner }) => !isTaken(owner)),
      ...bodies.flatMap((body) => requestForBody(body) ?? []),
    ];
  }

  private isOwn(node: object): boolean {
    const { sources } = this.garment.surface;
    for (let s = 0; s < sources.length; s++) {
      const { mesh } = sources[s];
      if (mesh === node || (mesh.parent === node && !isMeshWithVertices(mesh.parent))) return true;
    }
    return false;
  }

  /** What carries the wearer is its character controller, which would sweep the garment away. */
  private carriesWearer(node: Node): boolean {
    return this.garment.outfit !== undefined && this.garment.wearerMesh.isDescendantOf(node);
  }

  /** The wearer's own meshes collide as its outfit says, whatever the scene marks them as. */
  private isPartOfWearer(mesh: AbstractMesh): boolean {
    return this.isOwn(mesh) || this.carriesWearer(mesh) || this.garment.outfit?.avatar.meshes.includes(mesh) === true;
  }
}

/** Checks an explicit list, and says how to make each collider in it. */
function listedRequests(
  list: readonly ColliderEntry[],
  cloth: Surrounded["surface"],
  drape: DrapeScene,
  subject: string,
): ColliderRequest[] {
  const isOwn = (node: Node): boolean => cloth.sources.some(({ mesh }) => mesh === node);
  return list.flatMap((item): ColliderRequest[] => {
    const entry =
      "kind" in item && item.kind === "mesh" && "getScene" in Object(item.mesh) ? (item.mesh as Node) : item;
    if ("bones" in entry) {
      const avatar = Avatar.of(meshesSkinnedBy(entry as Skeleton).slice(0, 1), subject);
      if (avatar?.anatomy.capsules.length) return [capsuleRequest(avatar, drape, false)];
      throw new DrapeError(
        "INVALID_OPTION",
        `${subject}: the skeleton "${entry.name}" skins no body to fit capsules to. List shapes or meshes instead.`,
      );
    }
    if ("getScene" in entry) {
      if (isOwn(entry)) return [];
      const { physicsBody } = entry as TransformNode;
      return [
        drape.part(ColliderPool).offered.get(entry) ??
          (physicsBody && requestForBody(physicsBody)) ??
          requestFor(entry, "auto", subject),
      ];
    }
    new ShapedBody(toKernelShape(entry as ColliderShape), subject).body.dispose(); // refuses a bad shape now, not in mid-frame
    const create = (): ShapeCollider =>
      new ShapeCollider(entry as ColliderShape, subject, unitsPerMetreOf(cloth.sources[0].mesh));
    return [{ owner: entry, variant: (entry as ColliderShape).kind, create }];
  });
}

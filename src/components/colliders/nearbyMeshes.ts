// The broad phase for what a scene may have thousands of: solid meshes and thin instances. Only those near a cloth are
// read and made into colliders.
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import { Logger } from "@babylonjs/core/Misc/logger.js";
import type { Node } from "@babylonjs/core/node.js";
import { boundsOf, DrapeError } from "../../kernel/core.js";
import { isMeshWithVertices } from "../mesh/findMeshes.js";
import { compose, identity } from "../scene/affine.js";
import { lastWorldOf, unitsPerMetreOf, worldOf } from "../scene/world.js";
import type { ClothBounds } from "./clothBounds.js";
import type { ColliderRequest } from "./colliderPool.js";
import { thinCountOf, thinMatricesOf } from "./frames.js";
import { liveCloths } from "./liveCloths.js";
import { type ColliderKind, requestFor, requestForWalls, thinRequestsFor } from "./meshRequests.js";

const { abs } = Math;

/**
 * Metres from the cloth within which a thing is taken up: a frame at 60 m/s, past which a move is a jump. It is let go
 * at twice that, so that nothing on the border is read again and again.
 */
const NEAR = 1;
/** The index that stands for a mesh itself, and not one of its thin instances. */
const WHOLE = -1;

/** One mesh, as the cloth knows it. */
interface Prop {
  readonly kind: ColliderKind;
  /** What is near, by index, and the last update that found it so. A mesh that cannot collide has no request. */
  readonly near: Map<number, { request: ColliderRequest | undefined; seenAt: number }>;
  /** For thin instances: the mesh's own box, and how to ask for one. */
  thin?: { centre: number[]; half: number[]; requestAt: ((index: number) => ColliderRequest) | undefined };
}

const world = identity();
const placed = identity();
const box = new Float64Array(6);

export class NearbyMeshes {
  private readonly isLeftOut: (mesh: AbstractMesh) => boolean;
  private readonly cloth: Node;
  private readonly subject: string;
  private readonly props = new Map<AbstractMesh, Prop>();
  private chosen: ColliderRequest[] = [];
  /** For each chosen request, whether thin instances have taken its place. */
  private isExpanded: boolean[] = [];
  private instanced: AbstractMesh[] = [];
  /** The nodes that collide already, whatever they are marked as. */
  private covered = new Set<object>();
  private updates = 0;
  private nearCount = 0;
  private hasChanged = false;

  constructor(cloth: Node, isLeftOut: (mesh: AbstractMesh) => boolean, subject: string) {
    this.cloth = cloth;
    this.isLeftOut = isLeftOut;
    this.subject = subject;
  }

  /** `chosen` are met wherever the cloth is. `instanced` are meshes whose thin instances are physics bodies. */
  setChosen(chosen: ColliderRequest[], instanced: AbstractMesh[]): void {
    const nodesOf = ({ owner, madeOf }: ColliderRequest): object[] =>
      madeOf?.meshes ?? ["transformNode" in owner ? (owner.transformNode as object) : owner];
    this.chosen = chosen;
    this.isExpanded = chosen.map(hasThinInstances);
    this.covered = new Set(chosen.flatMap(nodesOf));
    this.instanced = instanced.filter((mesh) => !this.covered.has(mesh));
    for (const mesh of this.instanced) this.covered.add(mesh);
  }

  /** Finds what is near in this frame. True if `requests` has a new answer. */
  update(solids: readonly AbstractMesh[], bounds: ClothBounds): boolean {
    const { chosen, instanced, nearCount: countBefore } = this;
    this.updates++;
    this.nearCount = 0;
    this.hasChanged = false;
    for (let i = 0; i < chosen.length; i++) {
      const isExpanded = hasThinInstances(chosen[i]);
      if (isExpanded !== this.isExpanded[i]) this.hasChanged = true;
      if (!isExpanded) continue;
      const { meshes, kind } = chosen[i].madeOf!;
      for (let m = 0; m < meshes.length; m++) {
        if (meshes[m].hasThinInstances) this.visitInstances(meshes[m], kind, bounds);
        else if (!meshes[m].isDisposed()) this.keep(meshes[m], this.propOf(meshes[m], kind), WHOLE, undefined);
      }
    }
    for (let i = 0; i < instanced.length; i++) this.visitInstances(instanced[i], "auto", bounds);
    if (solids.length > 0) this.visitSolids(solids, bounds);
    return this.hasChanged || this.nearCount !== countBefore;
  }

  /** The chosen requests, and those for what was near in the last update. It forgets the rest. */
  requests(): ColliderRequest[] {
    const requests = this.chosen.filter((_, i) => !this.isExpanded[i]);
    for (const [mesh, { near }] of this.props) {
      for (const [index, { request, seenAt }] of near) {
        if (seenAt !== this.updates) near.delete(index);
        else if (request) requests.push(request);
      }
      if (near.size === 0 && (mesh.isDisposed() || !mesh.hasThinInstances)) this.props.delete(mesh);
    }
    return requests;
  }

  private visitSolids(solids: readonly AbstractMesh[], bounds: ClothBounds): void {
    const units = unitsPerMetreOf(solids[0]);
    bounds.measure();
    for (let i = 0; i < solids.length; i++) {
      const mesh = solids[i];
      if (mesh.hasThinInstances) {
        if (this.takes(mesh)) this.visitInstances(mesh, "auto", bounds);
        continue;
      }
      const { minimumWorld: low, maximumWorld: high } = mesh.getBoundingInfo().boundingBox;
      box[0] = low.x / units;
      box[1] = low.y / units;
      box[2] = low.z / units;
      box[3] = high.x / units;
      box[4] = high.y / units;
      box[5] = high.z / units;
      if (!isWithin(bounds.swept, 2 * NEAR) || !this.takes(mesh)) continue;
      if (!isWithin(bounds.swept, NEAR) && !this.props.get(mesh)?.near.has(WHOLE)) continue;
      this.keep(mesh, this.propOf(mesh, "auto"), WHOLE, bounds);
    }
  }

  /** Two cloths that each collided with the other would have no order to step in. */
  private takes(mesh: AbstractMesh): boolean {
    if (!mesh.isEnabled() || this.covered.has(mesh) || liveCloths.has(mesh)) return false;
    return isMeshWithVertices(mesh) && !this.isLeftOut(mesh);
  }

  private visitInstances(mesh: AbstractMesh, kind: ColliderKind, bounds: ClothBounds): void {
    const count = mesh.isDisposed() || !mesh.isEnabled() ? 0 : thinCountOf(mesh);
    if (count === 0) return;
    const prop = this.propOf(mesh, kind);
    if (!prop.thin) this.readThin(mesh, prop);
    const { centre, half } = prop.thin!;
    const matrices = thinMatricesOf(mesh);
    bounds.measure();
    lastWorldOf(mesh, world);
    for (let index = 0; index < count; index++) {
      const m = compose(matrices, world, placed, 16 * index);
      for (let k = 0; k < 3; k++) {
        const middle = m[12 + k] + m[k] * centre[0] + m[4 + k] * centre[1] + m[8 + k] * centre[2];
        const reach = abs(m[k]) * half[0] + abs(m[4 + k]) * half[1] + abs(m[8 + k]) * half[2];
        box[k] = middle - reach;
        box[3 + k] = middle + reach;
      }
      if (!isWithin(bounds.swept, 2 * NEAR)) continue;
      if (isWithin(bounds.swept, NEAR) || prop.near.has(index)) this.keep(mesh, prop, index, undefined);
    }
  }

  private readThin(mesh: AbstractMesh, prop: Prop): void {
    const { min, max } = boundsOf(mesh.getVerticesData("position") ?? []);
    // A plane is endless, so it is near everything.
    const half = min.map((low, k) => (prop.kind === "plane" ? Number.MAX_SAFE_INTEGER : (max[k] - low) / 2));
    const requestAt = orWarning(mesh, () => thinRequestsFor(mesh, prop.kind, this.subject));
    worldOf(mesh, world);
    prop.thin = { centre: min.map((low, k) => (max[k] + low) / 2), half, requestAt };
  }

  private propOf(mesh: AbstractMesh, kind: ColliderKind): Prop {
    if (this.props.get(mesh)?.kind !== kind) this.props.set(mesh, { kind, near: new Map() });
    return this.props.get(mesh)!;
  }

  /** `bounds` are given for a mesh that is only marked as solid, whose own are in `box`. */
  private keep(mesh: AbstractMesh, prop: Prop, index: number, bounds: ClothBounds | undefined): void {
    let known = prop.near.get(index);
    if (!known) {
      const request = index === WHOLE ? this.requestForWhole(mesh, prop.kind, bounds) : prop.thin!.requestAt?.(index);
      prop.near.set(index, (known = { request, seenAt: 0 }));
      this.hasChanged = true;
    }
    if (known.request?.variant === "walls" && this.isHost(mesh)) {
      known.request = undefined;
      this.hasChanged = true;
    }
    known.seenAt = this.updates;
    this.nearCount++;
  }

  /** Whether a mesh round the cloth only hosts a character's ellipsoid. `moveWithCollisions` gives it its `collider`. */
  private isHost(mesh: AbstractMesh): boolean {
    return !(mesh.isVisible && mesh.visibility > 0) && (!!mesh.collider || this.cloth.isDescendantOf(mesh));
  }

  /** Babylon collides with faces, so a closed mesh round the cloth is a room, and must not push it out. */
  private requestForWhole(mesh: AbstractMesh, kind: ColliderKind, bounds?: ClothBounds): ColliderRequest | undefined {
    const middleOf = (k: number): number => (bounds!.tight[k] + bounds!.tight[3 + k]) / 2;
    const encloses = bounds && [0, 1, 2].every((k) => box[k] < middleOf(k) && middleOf(k) < box[3 + k]);
    return orWarning(mesh, () =>
      encloses ? requestForWalls(mesh, this.subject) : requestFor(mesh, kind, this.subject),
    );
  }
}

function hasThinInstances({ madeOf }: ColliderRequest): boolean {
  for (let m = 0; madeOf && m < madeOf.meshes.length; m++) if (madeOf.meshes[m].hasThinInstances) return true;
  return false;
}

/** Whether `box` comes within `margin` of another. False if it is not finite. */
function isWithin(other: Float64Array, margin: number): boolean {
  for (let k = 0; k < 3; k++) if (!(box[k] < other[3 + k] + margin && box[3 + k] > other[k] - margin)) return false;
  return true;
}

const warned = new WeakSet<AbstractMesh>();

/** These meshes are found in mid-frame, where one that is refused must not stop the scene. */
function orWarning<T>(mesh: AbstractMesh, read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof DrapeError)) throw error;
    if (!warned.has(mesh)) Logger.Warn(`${error.message} Cloth passes through "${mesh.name}".`);
    warned.add(mesh);
    return undefined;
  }
}

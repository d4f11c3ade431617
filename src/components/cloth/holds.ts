import type { Bone } from "@babylonjs/core/Bones/bone.js";
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import { describe, DrapeError, isVector } from "../../kernel/core.js";
import { type Affine, compose, identity, invert, isSound, transformPoint } from "../scene/affine.js";
import { drapeSettingsOf } from "../scene/sceneSettings.js";
import type { DrapeScene } from "../scene/drapeScene.js";
import { isVectorObject, toTuple, type VectorLike } from "../scene/vectors.js";
import { worldOf } from "../scene/world.js";

/** Part of a cloth, pinned to something other than its own pose. */
export interface Hold {
  release(): void;
}

export interface Grab extends Hold {
  /** Brings the grabbed place to this point of the world over the next frame. */
  moveTo(point: VectorLike): void;
}

/** What holds the points: it writes its matrix to the world, or returns false if it is gone. */
export type Holder = (matrix: Affine) => boolean;

export interface Held extends Hold {
  particles: number[];
  /** In the holder's space. */
  places: Float64Array;
  holder: Holder;
  /** What `pinTo` was given, with a vertex of `meshes` for each particle. A grab has none of these. */
  vertices?: number[];
  meshes?: AbstractMesh[];
  node?: TransformNode | Bone;
}

/** A point of the scene, in metres. */
export function checkPoint(point: VectorLike, unitsPerMetre: number, subject: string): number[] {
  const tuple = isVectorObject(point) ? toTuple(point) : point;
  if (isVector(tuple, 3, 1e9)) return Array.from(tuple, (value) => value / unitsPerMetre);
  throw new DrapeError(
    "INVALID_ARGUMENT",
    `${subject}: the point is ${describe(tuple)}. Give a Vector3 or three finite numbers.`,
  );
}

export function holderOf(node: TransformNode | Bone, drape: DrapeScene, subject: string): Holder {
  if (typeof node?.getScene !== "function") {
    throw new DrapeError(
      "INVALID_ARGUMENT",
      `${subject}: it cannot be pinned to ${describe(node)}. Give a node, a mesh or a bone.`,
    );
  }
  const driver = "getSkeleton" in node ? node.getTransformNode() : node;
  if (driver) return (matrix) => !driver.isDisposed() && isSound(worldOf(driver, matrix));
  const bone = node as Bone;
  const mesh = bone.getScene().meshes.find(({ skeleton }) => skeleton === bone.getSkeleton());
  const world = identity().map((value) => value / drapeSettingsOf(bone.getScene()).unitsPerMetre);
  return (matrix) => {
    drape.pose(bone.getSkeleton());
    return isSound(compose(bone.getFinalMatrix().m, mesh ? worldOf(mesh, world) : world, matrix));
  };
}

/** The holds on one cloth. A held particle is a pin whose target is its holder's. */
export class Holds {
  readonly held: Held[] = [];
  private readonly matrix = identity();
  private readonly onChange: () => void;

  constructor(onChange: () => void) {
    this.onChange = onChange;
  }

  /** Holds particles where they are now. `positions` are relative to `origin`. */
  add(particles: number[], positions: Float32Array, origin: ArrayLike<number>, holder: Holder): Hold {
    const places = new Float64Array(3 * particles.length);
    const held: Held = { particles, places, holder, release: () => this.release(held) };
    if (holder(this.matrix)) {
      const toHolder = invert(this.matrix);
      particles.forEach((particle, i) =>
        transformPoint(
          toHolder,
          [0, 1, 2].map((k) => positions[3 * particle + k] + origin[k]),
          0,
          places,
          3 * i,
        ),
      );
      this.held.push(held);
      this.onChange();
    }
    return held;
  }

  releaseAll(): void {
    if (this.held.splice(0).length > 0) this.onChange();
  }

  /** Lets go of everything, without telling the owner. */
  clear(): void {
    this.held.length = 0;
  }

  pin(maxDistance: Float32Array): Float32Array {
    const pinned = maxDistance.slice();
    for (const { particles } of this.held) for (const particle of particles) pinned[particle] = 0;
    return pinned;
  }

  /** Puts the held particles' places into `targets`, which are relative to `origin`. A holder that is gone lets go. */
  steer(targets: Float32Array, origin: ArrayLike<number>): void {
    for (let h = this.held.length - 1; h >= 0; h--) {
      const { particles, places, holder } = this.held[h];
      if (!holder(this.matrix)) this.release(this.held[h]);
      else
        for (let i = 0; i < particles.length; i++)
          transformPoint(this.matrix, places, 3 * i, targets, 3 * particles[i], origin);
    }
  }

  private release(held: Held): void {
    if (!this.held.includes(held)) return;
    this.held.splice(this.held.indexOf(held), 1);
    this.onChange();
  }
}

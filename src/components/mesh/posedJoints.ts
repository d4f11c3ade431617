import { countUp, type Rigging } from "../../kernel/core.js";
import { type Affine, compose, determinant, identity, invert, isSound, transformDoubles } from "../scene/affine.js";
import type { DrapeScene } from "../scene/drapeScene.js";
import { lastWorldOf, worldOf } from "../scene/world.js";
import type { Surface } from "./surface.js";

const { abs, fround, round } = Math;

/** The origin jumps after the surface once it is this many metres behind. */
const ORIGIN_LEASH = 4;

/** A surface's morphed shape and its joints' matrices, as Babylon would draw it this frame. */
export class PosedJoints {
  readonly surface: Surface;
  readonly rigging: Rigging;
  /** Each joint's matrix to the world less `origin`, as the kernel takes them. */
  readonly matrices: Float32Array;
  readonly origin = new Float64Array(3);
  /** From bind space to the world, by the joint that moves the most points. It stands for the surface as a whole. */
  readonly referenceSpace = identity();
  /** Whether the latest `update` changed the points. */
  moved = true;
  /** Counts the updates that changed the shape under the skinning. */
  reshapes = 0;
  private readonly drape: DrapeScene;
  /** All the joints' matrices, in one array so that they lie together in memory; and views of each mesh's own, and of the main joint's. */
  private readonly joints: Float64Array;
  private readonly worlds: Affine[];
  private readonly main: Affine;
  private readonly usedJoints: Uint32Array;
  private readonly mainPoint: Float64Array;
  private readonly fromBind: Affine;
  private readonly place = new Float64Array(3);
  private stale = true;

  constructor(surface: Surface, drape: DrapeScene) {
    this.surface = surface;
    this.drape = drape;
    const rest = surface.readPoints(new Float32Array(3 * surface.pointCount));
    this.rigging = { rest, influences: surface.influences, jointCount: surface.jointCount };
    this.joints = new Float64Array(16 * surface.jointCount);
    for (let at = 0; at < this.joints.length; at += 16) this.joints.set(identity(), at);
    this.worlds = surface.firstJoints.slice(1).map((end) => this.jointMatrix(end - 1));
    this.matrices = new Float32Array(16 * surface.jointCount);
    const used = new Uint8Array(surface.jointCount);
    for (let i = 0; i < surface.influences.joints.length; i++) used[surface.influences.joints[i]] = 1;
    this.usedJoints = countUp(used.length).filter((joint) => used[joint]);
    const votes = new Uint32Array(surface.jointCount);
    for (const joint of surface.mainJoints) votes[joint]++;
    const mainJoint = votes.indexOf(Math.max(...votes));
    const point = surface.mainJoints.indexOf(mainJoint);
    this.main = this.jointMatrix(mainJoint);
    this.mainPoint = Float64Array.from(rest.subarray(3 * point, 3 * point + 3));
    const anchored = identity();
    anchored.set(surface.anchor, 12);
    this.fromBind = compose(anchored, invert(surface.bindMatrices[surface.sourceOfJoint(mainJoint)]));
  }

  /** Whether the surface has been mirrored since it was read. */
  get mirrored(): boolean {
    return determinant(this.referenceSpace) < 0;
  }

  /** After an `update` that failed: false unless the cause was a scale of 0. */
  get isFinite(): boolean {
    return this.joints.every(Number.isFinite);
  }

  /** For a joint that moves some point: from its mesh to the world, as of the latest `update`. */
  jointMatrix(joint: number): Affine {
    return this.joints.subarray(16 * joint, 16 * joint + 16);
  }

  /** False, leaving `matrices` as they were, if a transform is not finite or has a scale of 0. */
  update(): boolean {
    const { surface, joints, matrices, origin, place, usedJoints } = this;
    if (!this.readJoints()) return false;
    compose(this.fromBind, this.main, this.referenceSpace);
    transformDoubles(this.main, this.mainPoint, 0, place, 0);
    for (let k = 0; k < 3; k++) {
      if (abs(place[k] - origin[k]) <= ORIGIN_LEASH) continue;
      origin[k] = round(place[k]);
      this.stale = true;
    }

    let reshaped = false;
    for (let s = 0; s < surface.sources.length; s++) {
      if (surface.sources[s].refreshMorphs()) reshaped = true;
      if (surface.sources[s].refreshVertices()) reshaped = true;
    }
    if (reshaped) {
      surface.readPoints(this.rigging.rest);
      this.reshapes++;
    }
    let moved = reshaped || this.stale;
    for (let j = 0; j < usedJoints.length; j++) {
      for (let i = 0, at = 16 * usedJoints[j]; i < 15; i++, at++) {
        const value = fround(i < 12 ? joints[at] : joints[at] - origin[i - 12]);
        moved ||= value !== matrices[at];
        matrices[at] = value;
      }
    }
    this.moved = moved;
    this.stale = false;
    return true;
  }

  private readJoints(): boolean {
    const {
      drape,
      joints,
      usedJoints,
      surface: { sources, firstJoints },
    } = this;
    for (let s = 0; s < sources.length; s++) {
      const { mesh, skeleton, carrier, bones } = sources[s];
      if (skeleton ?? carrier) drape.pose(skeleton ?? carrier!.skeleton);
      const world = (drape.takesLastPose ? lastWorldOf : worldOf)(mesh, this.worlds[s]);
      if (!isSound(world)) return false;
      const skinning = skeleton?.getTransformMatrices(mesh);
      for (let j = 0; j < usedJoints.length; j++) {
        const bone = usedJoints[j] - firstJoints[s];
        if (bone >= 0 && bone < bones.length) compose(skinning!, world, joints, 16 * bone, 16 * usedJoints[j]);
      }
    }
    let sum = 0;
    for (let j = 0; j < usedJoints.length; j++) {
      // A number that is not finite anywhere in a bone's matrix reaches the first column.
      const at = 16 * usedJoints[j];
      sum += joints[at] + joints[at + 4] + joints[at + 8] + joints[at + 12];
    }
    return Math.abs(sum) < Infinity && isSound(this.main);
  }
}

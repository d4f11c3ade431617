// Makes chains and shapes from what an avatar's reading says, with the settings that an artist would start from.
import type { Bone } from "@babylonjs/core/Bones/bone.js";
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import type { Node } from "@babylonjs/core/node.js";
import {
  type BodyShape,
  bodyShapesOf,
  ChainFinder,
  type FoundChain,
  humanBoneOver,
  type Vec3,
} from "../../kernel/core.js";
import { moved, scaleOf } from "../avatar/anatomy.js";
import type { Avatar } from "../avatar/avatar.js";
import { affineOf, compose, invert } from "../scene/affine.js";
import { isUsable } from "../avatar/rigs.js";
import { isMeshWithVertices, isNode } from "../mesh/findMeshes.js";
import { type FigureJoints, nodeOf } from "./figureJoints.js";
import { isBone, type Joint, type SpringChain, type SpringShape } from "./springOptions.js";

/** In statures a second, from root to tip. What sticks out holds itself up; what hangs is limp. */
const STIFFNESS = { hangs: [0.7, 0.35], sticksOut: [1.6, 1] };
const USUAL = { drag: 0.25, airDrag: 0.25, keepsRestPose: true };
const HANGING_DROOP = 0.6;
const LIMITS = { hangs: 1.4, sticksOut: 0.7 };
/** In statures. */
const [LEAST_RADIUS, MOST_RADIUS] = [0.008, 0.03];
/** For a figure with no skin to measure. */
const USUAL_STATURE = 1.7;
/** VRM 0.x's length for a bone with nothing after it, in its own units. */
export const LEAF_LENGTH = 0.07;

/** An avatar's bones, by their numbers in its reading. */
export class AvatarBones {
  readonly avatar: Avatar;
  readonly bones: Bone[];
  readonly joints: Joint[];

  constructor(avatar: Avatar) {
    this.avatar = avatar;
    this.bones = avatar.anatomy.joints.map(({ mesh, joint }) =>
      avatar.meshes[mesh].skeleton!.bones.find((bone) => bone.getIndex() === joint)!,
    );
    this.joints = this.bones.map(nodeOf);
  }

  /** The highest node over its first skin that holds no other figure, or the first of `given` on the way there. */
  rootAmong(given: readonly TransformNode[]): TransformNode {
    const { avatar } = this;
    const { meshes } = avatar.meshes[0].getScene();
    const isAlone = (node: TransformNode): boolean =>
      node
        .getChildMeshes()
        .every((mesh) => !mesh.skeleton || !isUsable(mesh) || avatar.has(mesh) || !meshes.includes(mesh));
    let root: TransformNode = avatar.meshes.find(({ skeleton }) => skeleton)!;
    while (!given.includes(root) && isNode(root.parent) && !isBone(root.parent) && isAlone(root.parent))
      root = root.parent;
    return root;
  }

  /** The bone that a node is, or hangs from; -1 if there is none. */
  numberOver(node: Node | null): number {
    if (!node) return -1;
    const bone = this.joints.indexOf(isBone(node) ? nodeOf(node) : (node as Joint));
    return bone >= 0 ? bone : this.numberOver(node.parent);
  }

  /** From the space of the reading to a bone's own. */
  spaceOf(bone: number): Float64Array {
    const { toMesh, joints } = this.avatar.anatomy;
    return compose(toMesh[joints[bone].mesh], affineOf(this.bones[bone].getAbsoluteInverseBindMatrix().m));
  }

  /** `loose` are the bones that swing. Radii are in units of `size` metres. */
  bodyShapes(loose: ReadonlySet<number>, size: number): (SpringShape & Pick<BodyShape, "part">)[] {
    const { anatomy, meshes, scale } = this.avatar;
    const capsules = anatomy.capsules.map(({ mesh, joint, a, b, radius, radiusB, ...rest }) => {
      const matrix = invert(anatomy.toMesh[mesh]);
      const bone = this.joints.indexOf(nodeOf(meshes[mesh].skeleton!.bones.find((one) => one.getIndex() === joint)!));
      const by = scaleOf(matrix);
      return { ...rest, bone, a: moved(a, matrix), b: moved(b, matrix), radius: by * radius, radiusB: by * radiusB };
    });
    return bodyShapesOf(anatomy, capsules, loose).map(({ part, bone, a, b, radius, radiusB }) => ({
      part,
      joint: this.joints[bone],
      offset: moved(a, this.spaceOf(bone)),
      tail: moved(b, this.spaceOf(bone)),
      radius: (scale * radius) / size,
      radiusB: (scale * radiusB) / size,
    }));
  }

  /** The parts of the body that a chain from this bone meets. A skirt is not pushed about by the hands. */
  partsMetFrom(bone: number): BodyShape["part"][] {
    const { bones } = this.avatar.anatomy;
    const owner = bones.names[humanBoneOver(bones, bone)] ?? "";
    return /hips|spine|Leg/.test(owner) ? ["trunk", "leg"] : ["head", "trunk", "arm", "leg"];
  }
}

export interface ChainSet {
  chains: SpringChain[];
  shapes: SpringShape[];
}

function settingsFor(hangs: boolean, stature: number, thickness: number): Omit<SpringChain, "joints"> {
  const kind = hangs ? "hangs" : "sticksOut";
  return {
    ...USUAL,
    stiffness: STIFFNESS[kind].map((share) => share * stature),
    droop: hangs ? HANGING_DROOP : 0,
    limits: LIMITS[kind],
    radius: Math.min(MOST_RADIUS * stature, Math.max(LEAST_RADIUS * stature, thickness)),
  };
}

/**
 * The chains under some `roots`, or else all that should swing and are not taken. Lengths and strengths are in units of
 * `size` metres.
 */
export function findChains(
  figure: FigureJoints,
  avatar: Avatar | undefined,
  roots: readonly Joint[] | undefined,
  isTaken: (joint: Joint) => boolean,
  size: number,
): ChainSet {
  const known = avatar && new AvatarBones(avatar);
  const finder =
    known &&
    new ChainFinder(
      avatar.anatomy,
      known.bones.map(({ name }) => name ?? ""),
    );
  const stature = (avatar ? avatar.scale * avatar.anatomy.stature : USUAL_STATURE) / size;
  const bare: SpringChain[] = [];
  const under = (root: Joint): FoundChain[] => {
    const bone = known?.joints.indexOf(root) ?? -1;
    const children = figure.childrenOf(root).filter((child) => !isMeshWithVertices(child) || bone < 0);
    if (bone >= 0 ? finder!.isHub(bone) : children.filter((child) => !isFitting(child)).length > 1)
      return children.flatMap(under);
    const skinned = bone >= 0 ? finder!.chainsFrom(bone) : [];
    if (skinned.length === 0) bare.push(...linesFrom(figure, root));
    return skinned;
  };
  const found = roots
    ? roots
        .filter((root, i) => roots.indexOf(root) === i && !roots.some((other) => figure.isUnder(root, other)))
        .flatMap(under)
    : (finder?.find() ?? []).filter(({ bones }) => !bones.some((bone) => isTaken(known!.joints[bone])));
  const shapes =
    known && found.length + bare.length > 0 ? known.bodyShapes(new Set(found.flatMap(({ bones }) => bones)), size) : [];
  const skinnedChains = found.map(({ bones, tip, hangs, thickness }): SpringChain => {
    const joints = bones.map((bone) => known!.joints[bone]);
    const parts = known!.partsMetFrom(bones[0]);
    const local = moved(tip, known!.spaceOf(bones.at(-1)!));
    const ends = figure.childrenOf(joints.at(-1)!).filter((child) => !isMeshWithVertices(child));
    // The artist's own end marker is better than the end of the skin.
    const isMarked =
      ends.length === 1 && ends[0].position.asArray().reduce((sum, side, k) => sum + side * local[k], 0) > 0;
    return {
      name: joints[0].name,
      ...(isMarked ? { joints: [...joints, ends[0]] } : { joints, tip: local }),
      ...settingsFor(hangs, stature, (avatar!.scale * thickness) / size),
      shapes: [...shapes.keys()].filter((shape) => parts.includes(shapes[shape].part)),
    };
  });
  return {
    chains: [
      ...skinnedChains,
      ...bare.map((line) => ({ ...line, ...settingsFor(true, stature, 0), shapes: [...shapes.keys()] })),
    ],
    shapes: shapes.map(withoutPart),
  };
}

export function withoutPart({ joint, offset, tail, radius, radiusB }: SpringShape): SpringShape {
  return { joint, offset, tail, radius, radiusB };
}

/** A mesh that only rides on a joint, and leads to no other. */
const isFitting = (joint: Joint): boolean => isMeshWithVertices(joint) && joint.getChildren().length === 0;

/** Chains of joints that carry no skin. Each goes by its first children, and ends at the last of them. */
function linesFrom(figure: FigureJoints, root: Joint): Pick<SpringChain, "name" | "joints" | "tip">[] {
  const [joints, branches] = [[root], [] as Joint[]];
  for (let children; (children = figure.childrenOf(joints.at(-1)!)).length > 0;) {
    const leading = children.filter((child) => !isFitting(child));
    joints.push(leading[0] ?? children[0]);
    branches.push(...leading.slice(1));
  }
  const line = { name: root.name, joints, ...(joints.length === 1 && { tip: leafTipOf(root) }) };
  return [line, ...branches.flatMap((branch) => linesFrom(figure, branch))];
}

/** It goes on in the direction of its own offset. */
export function leafTipOf({ position }: Joint): Vec3 {
  return position.normalizeToNew().scaleInPlace(LEAF_LENGTH).asArray();
}

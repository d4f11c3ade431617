// A figure's bones and nodes as one tree. A bone that a node drives is that node.
import type { Bone } from "@babylonjs/core/Bones/bone.js";
import type { Skeleton } from "@babylonjs/core/Bones/skeleton.js";
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import type { Node } from "@babylonjs/core/node.js";
import { describe, DrapeError } from "../../kernel/core.js";
import { isUsable } from "../avatar/rigs.js";
import { identityOf } from "../mesh/bones.js";
import { meshesAt } from "../mesh/findMeshes.js";
import { isBone, isJoint, type Joint, type JointReference } from "./springOptions.js";

export const nodeOf = (joint: Joint): Joint => (isBone(joint) ? (identityOf(joint) as Joint) : joint);

export class FigureJoints {
  readonly root: TransformNode;
  /** Those at and under the root, or else those that the nodes under it skin. */
  readonly meshes: AbstractMesh[] = [];
  readonly skeletons: Skeleton[] = [];
  private readonly bones = new Map<Node, Bone>();
  private byName: Map<string, Joint[]> | undefined;

  constructor(root: TransformNode) {
    this.root = root;
    this.add([...new Set([...meshesAt(root), ...root.getChildMeshes()])]);
    if (this.skeletons.length === 0) this.includeSkinsOf([root, ...root.getDescendants()]);
  }

  /** Takes in the meshes that some joints skin, such as a garment that came with a skeleton of its own. */
  includeSkinsOf(joints: readonly Node[]): void {
    const wanted = new Set(joints.filter((joint) => !this.bones.has(joint)));
    const scene = this.root.getScene();
    const skeletons = scene.skeletons.filter(({ bones }) => bones.some((bone) => wanted.has(identityOf(bone))));
    if (skeletons.length > 0) this.add(scene.meshes.filter(({ skeleton }) => skeletons.includes(skeleton!)));
  }

  boneOf(joint: Node): Bone | undefined {
    return this.bones.get(joint);
  }

  /** The first bone of a skeleton lies in the space of the meshes that it skins. */
  parentOf(joint: Node): Node | null {
    const { parent } = joint;
    if (parent) return isJoint(parent) ? nodeOf(parent) : parent;
    if (!isBone(joint)) return null;
    const skins = ({ skeleton }: AbstractMesh): boolean => skeleton === joint.getSkeleton();
    return this.meshes.find(skins) ?? joint.getScene().meshes.find(skins) ?? null;
  }

  childrenOf(joint: Joint): Joint[] {
    return (joint.getChildren() as Node[]).filter(isJoint).map(nodeOf);
  }

  isUnder(joint: Node, ancestor: Node): boolean {
    const parent = this.parentOf(joint);
    return parent !== null && (parent === ancestor || this.isUnder(parent, ancestor));
  }

  /** `about` starts the message if there is none. */
  find(reference: JointReference, about: string): Joint {
    if (isJoint(reference)) {
      if (reference.getScene() === this.root.getScene() && !reference.isDisposed()) return nodeOf(reference);
      const fault = `${describe(reference.name)} is disposed, or in another scene`;
      throw new DrapeError("INVALID_OPTION", `${about}: ${fault}. Give one of this figure's.`);
    }
    const found = this.named(reference);
    if (found) return found;
    const fault = `there is no bone or node named ${describe(typeof reference === "string" ? reference : reference.name)}`;
    throw new DrapeError("INVALID_OPTION", `${about}: ${fault}. Give one of this figure's.`);
  }

  named(reference: Exclude<JointReference, Joint>): Joint | undefined {
    return typeof reference === "string"
      ? this.namesakesOf(reference)[0]
      : this.namesakesOf(reference.name)[reference.index];
  }

  /** What `find` takes back to the same joint, in this figure or in one that is loaded afresh. */
  nameOf(reference: JointReference): JointReference {
    if (!isJoint(reference)) return reference;
    const joint = nodeOf(reference);
    const index = this.namesakesOf(joint.name).indexOf(joint);
    return index > 0 ? { name: joint.name, index } : joint.name;
  }

  private add(meshes: AbstractMesh[]): void {
    for (const mesh of meshes.filter(isUsable)) {
      const { skeleton } = mesh;
      this.meshes.push(mesh);
      if (!skeleton || this.skeletons.includes(skeleton)) continue;
      this.skeletons.push(skeleton);
      for (const bone of skeleton.bones) this.bones.set(identityOf(bone), bone);
    }
  }

  /** Nearest first: the figure's own, then those under each of its ancestors, then the scene's. */
  private namesakesOf(name: string): Joint[] {
    if (!this.byName) {
      const { root } = this;
      const rings: Node[][] = [[root, ...root.getDescendants(), ...this.bones.keys()]];
      for (let node = root.parent; node; node = node.parent) rings.push([node, ...node.getDescendants()]);
      rings.push([...root.getScene().transformNodes, ...root.getScene().meshes]);
      const named = new Map<string, Joint[]>();
      for (const joint of new Set(rings.flat().filter(isJoint)))
        (named.get(joint.name) ?? named.set(joint.name, []).get(joint.name)!).push(joint);
      this.byName = named;
    }
    return this.byName.get(name) ?? [];
  }
}

// Poses a figure on paper. The scene's bones and nodes are read once and never written, so whatever is playing goes on.
import type { Bone } from "@babylonjs/core/Bones/bone.js";
import type { Skeleton } from "@babylonjs/core/Bones/skeleton.js";
import { Matrix, Quaternion, Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { Node } from "@babylonjs/core/node.js";
import { type Affine, affineOf, compose, invert } from "../scene/affine.js";
import { carrierOf, identityOf } from "../mesh/bones.js";
import type { Surface } from "../mesh/surface.js";
import { unitsPerMetreOf } from "../scene/world.js";

/** A node's transform within its parent. */
export interface Placement {
  position: Vector3;
  rotationQuaternion: Quaternion;
  scaling: Vector3;
}

/** What a pose changes from rest: by node, a bone going by {@link identityOf}. */
export type Changes = Map<Node, Partial<Placement>>;

export function placementOf(matrix: Matrix): Placement {
  const placement = { position: new Vector3(), rotationQuaternion: new Quaternion(), scaling: new Vector3() };
  matrix.decompose(placement.scaling, placement.rotationQuaternion, placement.position);
  return placement;
}

interface RigNode {
  node: Node;
  /** The transforms that follow this one's, in order. */
  parents: RigNode[];
  local: Affine;
  /** The same, once it has been taken apart. */
  rest?: Placement;
  skeleton?: Skeleton;
}

export const toMatrix = (affine: Affine): Matrix => Matrix.FromArray([...affine.subarray(0, 15), 1]);

const restIn = (rigNode: RigNode): Placement => (rigNode.rest ??= placementOf(toMatrix(rigNode.local)));

/** Makes a function that works out each of its answers once. */
export function once<Key, T>(of: (key: Key) => T): (key: Key) => T {
  const known = new Map<Key, T>();
  return (key) => known.get(key) ?? known.set(key, of(key)).get(key)!;
}

export class Rig {
  readonly skeletons: Skeleton[];
  private readonly rigNodes = new Map<Node, RigNode>();
  private readonly boneOfNode = new Map<Node, Bone>();
  /** Kept off the kernel's float32 numbers. */
  private readonly origin: number[];
  /** Clips and nodes are in the scene's units, so only the finished joints are put in metres. */
  private readonly unitsPerMetre: number;

  constructor(meshes: AbstractMesh[]) {
    const skeletons = new Set(meshes.map((mesh) => mesh.skeleton ?? carrierOf(mesh)?.skeleton));
    this.skeletons = [...skeletons].filter((skeleton) => skeleton !== undefined);
    for (const skeleton of this.skeletons) {
      skeleton.prepare(true);
      for (const bone of skeleton.bones) this.boneOfNode.set(identityOf(bone), bone);
    }
    for (const skeleton of this.skeletons) for (const bone of skeleton.bones) this.nodeOfBone(bone);
    for (const mesh of meshes) this.nodeOfTransform(mesh, mesh);
    this.origin = Array.from(meshes[0].getWorldMatrix().m).slice(12, 15);
    this.unitsPerMetre = unitsPerMetreOf(meshes[0]);
  }

  /** The transform that a node of the figure has when no clip moves it. */
  restOf(node: Node): Placement | undefined {
    const rigNode = this.rigNodes.get(this.boneOfNode.get(node) ?? node);
    return rigNode && restIn(rigNode);
  }

  /** Gives the matrices of a pose: of a bone within its skeleton, and of any other node in the world. */
  posed(changes: Changes): (node: Node) => Affine {
    const localOf = this.localsByLink(changes);
    const known = new Map<RigNode, Affine>();
    const matrixOf = (rigNode: RigNode): Affine => {
      if (known.has(rigNode)) return known.get(rigNode)!;
      let matrix = localOf(rigNode);
      for (const parent of rigNode.parents) matrix = compose(matrix, matrixOf(parent));
      known.set(rigNode, matrix);
      return matrix;
    };
    return (node) => matrixOf(this.rigNodes.get(node)!);
  }

  /** Gives each bone's matrix within its parent in a pose. */
  localsIn(changes: Changes): (bone: Bone) => Affine {
    const localOf = this.localsByLink(changes);
    return (bone) => localOf(this.rigNodes.get(bone)!);
  }

  /** Where a pose puts each bone, and each other node that it moves. */
  placementsIn(changes: Changes): Map<Node, Placement> {
    const changeOf = this.changesByNode(changes);
    const rigNodes = [...this.rigNodes.values()].filter((rigNode) => rigNode.skeleton ?? changeOf(rigNode));
    return new Map(rigNodes.map((rigNode) => [rigNode.node, { ...restIn(rigNode), ...changeOf(rigNode) }]));
  }

  /** The matrices of a surface's joints, as the kernel takes them. */
  jointsOf(surface: Surface, matrixOf: (node: Node) => Affine): Float32Array {
    const matrices = new Float32Array(16 * surface.jointCount);
    surface.sources.forEach(({ mesh, bones, skeleton }, s) => {
      const world = matrixOf(mesh).slice();
      for (let k = 0; k < 3; k++) world[12 + k] -= this.origin[k];
      for (let i = 0; i < 15; i++) world[i] /= this.unitsPerMetre;
      const outer = skeleton?.needInitialSkinMatrix ? compose(mesh.getPoseMatrix().m, world) : world;
      [...bones, undefined].forEach((bone, j) => {
        matrices.set(
          bone ? compose(compose(bone.getAbsoluteInverseBindMatrix().m, matrixOf(bone)), outer) : world,
          16 * (surface.firstJoints[s] + j),
        );
      });
    });
    return matrices;
  }

  private localsByLink(changes: Changes): (rigNode: RigNode) => Affine {
    const changeOf = this.changesByNode(changes);
    return once((rigNode) => {
      const change = changeOf(rigNode);
      if (!change) return rigNode.local;
      const { scaling, rotationQuaternion, position } = { ...restIn(rigNode), ...change };
      return affineOf(Matrix.Compose(scaling, rotationQuaternion, position).m);
    });
  }

  /** A garment from another file has bones of its own, which the application moves as it does the wearer's. */
  private changesByNode(changes: Changes): (rigNode: RigNode) => Partial<Placement> | undefined {
    const byName = new Map([...changes].map(([node, change]) => [node.name, change]));
    const driven = new Set(this.skeletons.filter(({ bones }) => bones.some((bone) => changes.has(identityOf(bone)))));
    return ({ node, skeleton }) => (skeleton && !driven.has(skeleton) ? byName.get(node.name) : changes.get(node));
  }

  private nodeOfBone(bone: Bone): RigNode {
    const parent = bone.getParent();
    return (
      this.rigNodes.get(bone) ??
      this.keep(bone, {
        node: identityOf(bone),
        parents: parent ? [this.nodeOfBone(parent)] : [],
        local: affineOf(bone.getRestMatrix().m),
        skeleton: bone.getSkeleton(),
      })
    );
  }

  private nodeOfTransform(node: Node, mesh: AbstractMesh): RigNode {
    if (this.rigNodes.has(node)) return this.rigNodes.get(node)!;
    const world = affineOf(node.computeWorldMatrix(true).m);
    const { parent } = node;
    if (!parent) return this.keep(node, { node, parents: [], local: world });
    const carrier = parent.getClassName() === "Bone" ? carrierOf(mesh) : undefined;
    if (carrier) {
      const above = compose(carrier.bone.getFinalMatrix().m, carrier.skinned.computeWorldMatrix(true).m);
      return this.keep(node, {
        node,
        parents: [this.nodeOfBone(carrier.bone), this.nodeOfTransform(carrier.skinned, carrier.skinned)],
        local: compose(world, invert(above)),
      });
    }
    const bone = this.boneOfNode.get(node);
    const local = bone ? affineOf(bone.getRestMatrix().m) : compose(world, invert(parent.computeWorldMatrix(true).m));
    return this.keep(node, {
      node,
      parents: [this.nodeOfTransform(parent, mesh)],
      local,
      skeleton: bone?.getSkeleton(),
    });
  }

  private keep(node: Node, rigNode: RigNode): RigNode {
    this.rigNodes.set(node, rigNode);
    return rigNode;
  }
}

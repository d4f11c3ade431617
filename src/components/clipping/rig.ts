// Poses a figure on paper. The scene's bones and nodes are read once and never written, so whatever is playing goes on.
import type { Bone } from "@babylonjs/core/Bones/bone.js";
import type { Skeleton } from "@babylonjs/core/Bones/skeleton.js";
import { Matrix, Quaternion, Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { Node } from "@babylonjs/core/node.js";
import { type Affine, affineOf, compose, invert } from "../affine.js";
import { carrierOf, identityOf } from "../mesh/bones.js";
import type { Surface } from "../mesh/surface.js";
import { unitsPerMetreOf } from "../world.js";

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

interface Link {
  node: Node;
  /** The transforms that follow this one's, in order. */
  parents: Link[];
  local: Affine;
  skeleton?: Skeleton;
}

const restIn = ({ local }: Link): Placement => placementOf(Matrix.FromArray([...local.subarray(0, 15), 1]));

export class Rig {
  readonly skeletons: Skeleton[];
  private readonly links = new Map<Node, Link>();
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
    for (const skeleton of this.skeletons) for (const bone of skeleton.bones) this.linkBone(bone);
    for (const mesh of meshes) this.linkNode(mesh, mesh);
    this.origin = Array.from(meshes[0].getWorldMatrix().m).slice(12, 15);
    this.unitsPerMetre = unitsPerMetreOf(meshes[0]);
  }

  /** The transform that a node of the figure has when no clip moves it. */
  restOf(node: Node): Placement | undefined {
    const link = this.links.get(this.boneOfNode.get(node) ?? node);
    return link && restIn(link);
  }

  /** Gives the matrices of a pose: of a bone within its skeleton, and of any other node in the world. */
  posed(changes: Changes): (node: Node) => Affine {
    const changeOf = this.changesByLink(changes);
    const known = new Map<Link, Affine>();
    const matrixOf = (link: Link): Affine => {
      if (known.has(link)) return known.get(link)!;
      const change = changeOf(link);
      let matrix = link.local;
      if (change) {
        const { scaling, rotationQuaternion, position } = { ...restIn(link), ...change };
        matrix = affineOf(Matrix.Compose(scaling, rotationQuaternion, position).m);
      }
      for (const parent of link.parents) matrix = compose(matrix, matrixOf(parent));
      known.set(link, matrix);
      return matrix;
    };
    return (node) => matrixOf(this.links.get(node)!);
  }

  /** Where a pose puts each bone, and each other node that it moves. */
  placementsIn(changes: Changes): Map<Node, Placement> {
    const changeOf = this.changesByLink(changes);
    const links = [...this.links.values()].filter((link) => link.skeleton ?? changeOf(link));
    return new Map(links.map((link) => [link.node, { ...restIn(link), ...changeOf(link) }]));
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
        matrices.set(bone ? compose(compose(bone.getAbsoluteInverseBindMatrix().m, matrixOf(bone)), outer) : world,
          16 * (surface.firstJoints[s] + j));
      });
    });
    return matrices;
  }

  /** A garment from another file has bones of its own, which the application moves as it does the wearer's. */
  private changesByLink(changes: Changes): (link: Link) => Partial<Placement> | undefined {
    const byName = new Map([...changes].map(([node, change]) => [node.name, change]));
    const driven = new Set(this.skeletons.filter(({ bones }) => bones.some((bone) => changes.has(identityOf(bone)))));
    return ({ node, skeleton }) => (skeleton && !driven.has(skeleton) ? byName.get(node.name) : changes.get(node));
  }

  private linkBone(bone: Bone): Link {
    const parent = bone.getParent();
    return this.links.get(bone) ?? this.keep(bone, {
      node: identityOf(bone), parents: parent ? [this.linkBone(parent)] : [], local: affineOf(bone.getRestMatrix().m),
      skeleton: bone.getSkeleton(),
    });
  }

  private linkNode(node: Node, mesh: AbstractMesh): Link {
    if (this.links.has(node)) return this.links.get(node)!;
    const world = affineOf(node.computeWorldMatrix(true).m);
    const { parent } = node;
    if (!parent) return this.keep(node, { node, parents: [], local: world });
    const carrier = parent.getClassName() === "Bone" ? carrierOf(mesh) : undefined;
    if (carrier) {
      const above = compose(carrier.bone.getFinalMatrix().m, carrier.skinned.computeWorldMatrix(true).m);
      return this.keep(
        node, { node, parents: [this.linkBone(carrier.bone), this.linkNode(carrier.skinned, carrier.skinned)],
          local: compose(world, invert(above)) },
      );
    }
    const bone = this.boneOfNode.get(node);
    const local = bone ? affineOf(bone.getRestMatrix().m) : compose(world, invert(parent.computeWorldMatrix(true).m));
    return this.keep(node, { node, parents: [this.linkNode(parent, mesh)], local, skeleton: bone?.getSkeleton() });
  }

  private keep(node: Node, link: Link): Link {
    this.links.set(node, link);
    return link;
  }
}

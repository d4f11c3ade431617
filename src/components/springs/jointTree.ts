// Reads the animation from Babylon's nodes and writes the springs' rotations back. It works out the world matrices itself,
// in doubles and once each: Babylon's go up the whole tree for every node.
import type { Bone } from "@babylonjs/core/Bones/bone.js";
import { Quaternion, Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import type { Node } from "@babylonjs/core/node.js";
import { blendLocals, LOCAL, MATRIX, placeNode, type SpringPose } from "../../kernel/core.js";
import { affineOf, compose, identity, transformPoint } from "../scene/affine.js";
import { unitsPerMetreOf, worldOf } from "../scene/world.js";
import type { FigureJoints } from "./figureJoints.js";
import { isBone, isJoint, type Joint } from "./springOptions.js";
import { type SpringPlan, turningOf } from "./springPlan.js";

const spare = new Quaternion();
const offset = new Float64Array(3);

/** Whether its world matrix is more than its position, rotation and scaling under its parent's. */
const isSpecial = (node: Node): boolean =>
  !isJoint(node) ||
  (!isBone(node) && (node.isUsingPivotMatrix() || node.billboardMode !== 0 || node.isWorldMatrixFrozen));

export class JointTree {
  /** Those that turn, in the solver's order. */
  readonly joints: Joint[];
  private readonly nodes: (Node | null)[];
  private readonly parents: Int32Array;
  private readonly driverCount: number;
  /** Each node's parent as Babylon gave it. */
  private readonly knownParents: (Node | null)[];
  /** Set for a driver whose world matrix Babylon is asked for. */
  private readonly isAsked: Uint8Array;
  /** Set for a mesh whose skeleton's bones lie in its pose matrix. */
  private readonly isPosed: Uint8Array;
  private readonly jointOfNode: Int32Array;
  private readonly isBone: Uint8Array;
  /** Set for the joints of a chain that follows skin. The springs move those too, so their places are read only once. */
  private readonly slides: Uint8Array;
  /** Every node's place as the animation has it, and in the rest pose. */
  private readonly locals: Float64Array;
  private readonly restLocals: Float64Array;
  private readonly dependentLocals: Float64Array;
  /** What each joint was last given. If it has something else now, the animation has set that. */
  private readonly written: Float64Array;
  private readonly tails: Float64Array;
  /** For each joint, its child that is its tail. Its bone is as long as that says, from frame to frame. */
  private readonly ends: (Joint | undefined)[];
  private readonly metresPerUnit: number;
  private readonly world = identity();
  private readonly posedWorld = identity();

  constructor(figure: FigureJoints, { nodes, model, chains }: SpringPlan) {
    this.joints = chains.flatMap(turningOf);
    this.nodes = nodes;
    this.parents = model.parents;
    this.driverCount = model.driverCount;
    this.metresPerUnit = 1 / unitsPerMetreOf(figure.root);
    this.knownParents = nodes.map((node) => node && node.parent);
    const hasPoseMatrix = (node: Node | null): boolean =>
      Boolean((node as AbstractMesh | null)?.skeleton?.needInitialSkinMatrix);
    this.isPosed = Uint8Array.from(nodes, (node) => Number(hasPoseMatrix(node)));
    this.isAsked = Uint8Array.from(nodes, (node, i) =>
      Number(node !== null && i < model.driverCount && (isSpecial(node) || hasPoseMatrix(node) || i === model.root)),
    );
    this.isBone = Uint8Array.from(nodes, (node) => Number(isBone(node)));
    this.jointOfNode = Int32Array.from(nodes, (node) => this.joints.indexOf(node as Joint));
    this.locals = new Float64Array(LOCAL * nodes.length);
    for (let at = 0; at < this.locals.length; at += LOCAL) this.locals.set([0, 0, 0, 1, 0, 0, 0, 1, 1, 1], at);
    this.dependentLocals = this.locals.subarray(LOCAL * model.driverCount);
    this.written = new Float64Array(4 * this.joints.length).fill(NaN);
    this.tails = new Float64Array(3 * this.joints.length);
    this.ends = chains.flatMap((chain) =>
      turningOf(chain).map((joint, i) => {
        const end = chain.joints[i + 1] as Joint | undefined;
        const at = 3 * this.joints.indexOf(joint);
        if (!end) this.tails.set(chain.tip!, at);
        for (let node = end; node && node !== joint; node = figure.parentOf(node) as Joint)
          transformPoint(localMatrixOf(node), this.tails, at, this.tails, at);
        return end && figure.parentOf(end) === joint ? end : undefined;
      }),
    );
    this.slides = new Uint8Array(nodes.length);
    this.readLocals();
    for (const { joints, follows } of model.chains)
      for (const { node } of joints) this.slides[node] = Number(follows.length > 0);
    this.restLocals = this.locals.slice();
    nodes.forEach((node, i) => {
      const [scale, rotation, position] = [new Vector3(), new Quaternion(), new Vector3()];
      const bone = node && figure.boneOf(node);
      if (bone?.getRestMatrix().decompose(scale, rotation, position))
        this.restLocals.set([...rotation.asArray(), ...position.asArray(), ...scale.asArray()], LOCAL * i);
    });
  }

  /** False if a node has been given another parent, or disposed of. */
  isIntact(): boolean {
    const { nodes, knownParents, isAsked } = this;
    for (let i = 1; i < nodes.length; i++) if (!isAsked[i] && nodes[i]!.parent !== knownParents[i]) return false;
    return true;
  }

  /** The animation as it stands. */
  read(pose: SpringPose): SpringPose {
    this.readLocals();
    pose.locals.set(this.dependentLocals);
    return this.place(this.locals, pose);
  }

  /** The pose `share` of the way from rest to the one last read. The nodes at and over `still` are as they were read. */
  readFromRest(pose: SpringPose, share: number, still = -1): SpringPose {
    const locals = this.locals.slice();
    blendLocals(this.restLocals, this.locals, Float64Array.of(share), locals);
    for (let node = still; node > 0; node = this.parents[node])
      locals.set(this.locals.subarray(LOCAL * node, LOCAL * (node + 1)), LOCAL * node);
    pose.locals.set(locals.subarray(LOCAL * this.driverCount));
    return this.place(locals, pose);
  }

  /** Turns the joints `share[0]` of the way from the animation to `turned`, which is laid out as the solver's. */
  write(turned: Float64Array, share: Float64Array): void {
    const { nodes, jointOfNode, locals, written, slides } = this;
    const t = share[0];
    for (let node = this.driverCount; node < nodes.length; node++) {
      const joint = jointOfNode[node];
      if (joint < 0) continue;
      if (t === 1) {
        const from = LOCAL * joint;
        written[4 * joint] = turned[from];
        written[4 * joint + 1] = turned[from + 1];
        written[4 * joint + 2] = turned[from + 2];
        written[4 * joint + 3] = turned[from + 3];
      } else {
        let squared = 0;
        for (let k = 0; k < 4; k++) {
          written[4 * joint + k] = (1 - t) * locals[LOCAL * node + k] + t * turned[LOCAL * joint + k];
          squared += written[4 * joint + k] ** 2;
        }
        for (let k = 0; k < 4; k++) written[4 * joint + k] /= Math.sqrt(squared);
      }
      this.turn(node, nodes[node] as Joint, written, 4 * joint);
      if (!slides[node]) continue;
      for (let k = 0; k < 3; k++)
        offset[k] = (1 - t) * locals[LOCAL * node + 4 + k] + t * turned[LOCAL * joint + 4 + k];
      this.slide(node, nodes[node] as Joint);
    }
  }

  /** Gives the joints back to the animation. */
  restore(): void {
    this.readLocals();
    for (let node = this.driverCount; node < this.nodes.length; node++) {
      const joint = this.jointOfNode[node];
      if (joint < 0) continue;
      this.restoreOne(node, this.nodes[node] as Joint);
      this.written.fill(NaN, 4 * joint, 4 * joint + 4);
    }
  }

  /** A joint that was cloned in mid-swing would take that for its pose. */
  restoreCopies(copyOf: (joint: Joint) => Joint): void {
    this.readLocals();
    for (const joint of this.joints) {
      const copy = copyOf(joint);
      const [swung, its] = [joint, copy].map(({ rotationQuaternion, rotation }) => `${rotationQuaternion ?? rotation}`);
      if (copy !== joint && its === swung) this.restoreOne(this.nodes.indexOf(joint), copy);
    }
  }

  private restoreOne(node: number, joint: Joint): void {
    this.turn(node, joint, this.locals.slice(LOCAL * node, LOCAL * node + 4), 0);
    offset.set(this.locals.subarray(LOCAL * node + 4, LOCAL * node + 7));
    if (this.slides[node]) this.slide(node, joint);
  }

  /** Moves a joint to `offset`. */
  private slide(node: number, joint: Joint): void {
    const { position } = joint;
    position._x = offset[0];
    position._y = offset[1];
    position._z = offset[2];
    position._isDirty = true;
    if (this.isBone[node]) joint.position = position;
  }

  /** A node that is turned by Euler angles stays so. `values` are left as reading the node will give them. */
  private turn(node: number, joint: Joint, values: Float64Array, at: number): void {
    const own = joint.rotationQuaternion;
    const rotation = own ?? spare;
    rotation._x = values[at];
    rotation._y = values[at + 1];
    rotation._z = values[at + 2];
    rotation._w = values[at + 3];
    rotation._isDirty = true;
    if (this.isBone[node]) (joint as Bone).rotationQuaternion = rotation;
    if (own) return;
    Quaternion.FromEulerVectorToRef(spare.toEulerAnglesToRef(joint.rotation), spare);
    values[at] = spare._x;
    values[at + 1] = spare._y;
    values[at + 2] = spare._z;
    values[at + 3] = spare._w;
  }

  private readLocals(): void {
    const { nodes, isAsked, locals, jointOfNode, written, ends, tails, slides } = this;
    for (let i = 1, at = LOCAL; i < nodes.length; i++, at += LOCAL) {
      if (isAsked[i]) continue;
      const node = nodes[i] as TransformNode;
      const joint = jointOfNode[i];
      const { position, scaling } = node;
      const {
        _x: x,
        _y: y,
        _z: z,
        _w: w,
      } = node.rotationQuaternion ?? Quaternion.FromEulerVectorToRef(node.rotation, spare);
      const isOurs =
        joint >= 0 &&
        x === written[4 * joint] &&
        y === written[4 * joint + 1] &&
        z === written[4 * joint + 2] &&
        w === written[4 * joint + 3];
      if (!isOurs) {
        locals[at] = x;
        locals[at + 1] = y;
        locals[at + 2] = z;
        locals[at + 3] = w;
      }
      locals[at + 7] = scaling._x;
      locals[at + 8] = scaling._y;
      locals[at + 9] = scaling._z;
      if (slides[i]) continue;
      locals[at + 4] = position._x;
      locals[at + 5] = position._y;
      locals[at + 6] = position._z;
      const end = joint >= 0 ? ends[joint]?.position : undefined;
      if (!end) continue;
      tails[3 * joint] = end._x;
      tails[3 * joint + 1] = end._y;
      tails[3 * joint + 2] = end._z;
    }
  }

  private place(locals: Float64Array, pose: SpringPose): SpringPose {
    const { nodes, parents, isAsked } = this;
    const { drivers } = pose;
    drivers[0] = drivers[4] = drivers[8] = this.metresPerUnit;
    for (let i = 1; i < this.driverCount; i++) {
      if (!isAsked[i]) {
        placeNode(locals, LOCAL * i, drivers, MATRIX * parents[i], MATRIX * i);
        continue;
      }
      let world = worldOf(nodes[i]!, this.world);
      if (this.isPosed[i]) world = compose((nodes[i] as AbstractMesh).getPoseMatrix().m, world, this.posedWorld);
      for (let row = 0; row < 4; row++)
        for (let k = 0; k < 3; k++) drivers[MATRIX * i + 3 * row + k] = world[4 * row + k];
    }
    pose.tails.set(this.tails);
    return pose;
  }
}

function localMatrixOf(joint: Joint): Float64Array {
  if (isBone(joint)) return affineOf(joint.getLocalMatrix().m);
  joint.computeWorldMatrix(true);
  return affineOf(joint._localMatrix.m);
}

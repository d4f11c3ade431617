// What the spring solver is given. All of it is plain data, in metres and seconds.
import type { Vec3 } from "../mesh/meshData.js";

/** VRM's numbers are per frame, and are tuned at this rate. So the solver ticks at it, whatever the page's is. */
export const TICKS_PER_SECOND = 60;

/** An affine matrix: the images of x, y and z, then of the origin. */
export const MATRIX = 12;
/** A node's place in its parent: a quaternion, a translation and a scale. */
export const LOCAL = 10;

/** One joint's numbers, in VRM's units. */
export interface JointSettings {
  stiffness: number;
  drag: number;
  gravity: number;
  gravityDirection: Vec3;
  radius: number;
  /** The half-angle of the cone round the animated direction that it keeps within. */
  limit: number;
}

export interface JointModel {
  node: number;
  /** Whether its tail is a node, and not just a point. */
  hasChild: boolean;
}

export interface ChainModel {
  /** Root first. Over all the chains, joints are in the order of their nodes. */
  joints: JointModel[];
  /** The driver that it hangs from. */
  anchor: number;
  /** The driver whose motion it does not feel, or -1. */
  center: number;
  shapes: number[];
  /** Whether what it overlaps in the rest pose, it may go on overlapping. */
  keepsRestPose: boolean;
  /** The weight that it feels once it is tilted from its rest pose, as a share of its stiffness. */
  droop: number;
  /** Skin weights for its head and then for each tail, which give the places that it is drawn to; or none at all. */
  follows: { node: number; weight: number }[][];
  /** The share of its guides' motion that it is given, and so does not feel. */
  lead: number;
}

/** In its node's space, but for the radii. A plane's `b` is its normal. */
export interface ShapeModel {
  node: number;
  kind: "outside" | "inside" | "plane";
  a: Vec3;
  b: Vec3;
  radius: number;
  radiusB: number;
  /** Whether a surface with guides keeps as far from it as those do, be that nearer than its radius or a little farther. */
  backstop: boolean;
}

/**
 * Nodes come after their parents. The first `driverCount` are moved by the animation alone; the rest are joints, or lie
 * under one.
 */
export interface SpringModel {
  parents: Int32Array;
  driverCount: number;
  /** The driver that moves the figure as a whole. */
  root: number;
  chains: ChainModel[];
  shapes: ShapeModel[];
  /** Pairs of chains with cloth between them. */
  neighbours: [number, number][];
  /** Whether radii and strengths are in the root's units, and not in metres. */
  followsScale: boolean;
}

/** The animation at one moment. */
export interface SpringPose {
  /** Each driver's world matrix. */
  drivers: Float64Array;
  /** Each other node's place in its parent. */
  locals: Float64Array;
  /** Each joint's tail, in the joint's own space. */
  tails: Float64Array;
}

export const jointCountOf = ({ chains }: SpringModel): number =>
  chains.reduce((count, { joints }) => count + joints.length, 0);

export const emptyPoseOf = (model: SpringModel): SpringPose => ({
  drivers: new Float64Array(MATRIX * model.driverCount),
  locals: new Float64Array(LOCAL * (model.parents.length - model.driverCount)),
  tails: new Float64Array(3 * jointCountOf(model)),
});

export function copyPose(from: SpringPose, to: SpringPose): SpringPose {
  to.drivers.set(from.drivers);
  to.locals.set(from.locals);
  to.tails.set(from.tails);
  return to;
}

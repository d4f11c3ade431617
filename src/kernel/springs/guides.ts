// Points that are skinned to the drivers, for chains to be drawn to. A skirt then follows the legs before they reach it.
// They are numbered as a lattice's are: each joint's tail, and after those each chain's head.
import { distanceBetween } from "../mesh/measure.js";
import { copyPose, emptyPoseOf, LOCAL, MATRIX, type SpringModel, type SpringPose } from "./springModel.js";
import { invertMatrix, movePoint } from "./transforms.js";

const { abs, cbrt, max, min, sqrt } = Math;

/** A bone follows the skin's own stretch between these multiples of its length. */
const [SHORTEST, LONGEST] = [0.5, 1.5];

export class Guides {
  /** Each point's first entry, and last of all the total. */
  readonly starts: Int32Array;
  /** In the world, and the same as of the last tick. */
  readonly points: Float64Array;
  readonly before: Float64Array;
  /** Each bone's length now, as a multiple of its own. */
  readonly stretches: Float64Array;
  private readonly model: SpringModel;
  private readonly nodes: Int32Array;
  /** The point in the driver's space, then the weight. */
  private readonly entries: Float64Array;
  /** Each bone's length at rest, in its anchor's units. */
  private readonly lengths: Float64Array;
  private readonly fitted: SpringPose;
  private readonly moved = new Float64Array(3);
  private readonly inverse = new Float64Array(13);

  /** `worlds` and `points` are those of the rest pose. */
  constructor(model: SpringModel, worlds: Float64Array, points: Float64Array) {
    const { chains } = (this.model = model);
    const tails = chains.flatMap(({ joints, follows }) => joints.map((_, i) => follows[i + 1] ?? []));
    const lists = [...tails, ...chains.map(({ follows }) => follows[0] ?? [])];
    this.nodes = Int32Array.from(lists.flat(), ({ node }) => node);
    this.entries = new Float64Array(4 * this.nodes.length);
    this.starts = new Int32Array(lists.length + 1);
    [this.points, this.before] = [points.slice(), points.slice()];
    this.stretches = new Float64Array(tails.length).fill(1);
    this.fitted = emptyPoseOf(model);
    lists.forEach((follows, point) => {
      const total = follows.reduce((sum, { weight }) => sum + weight, 0);
      this.starts[point + 1] = this.starts[point] + follows.length;
      follows.forEach(({ node, weight }, i) => {
        const at = 4 * (this.starts[point] + i);
        invertMatrix(worlds, MATRIX * node, this.inverse);
        movePoint(this.inverse, 0, points, 3 * point, this.entries, at);
        this.entries[at + 3] = weight / total;
      });
    });
    let joint = 0;
    const lengths = chains.flatMap(({ joints, anchor }, chain) => {
      invertMatrix(worlds, MATRIX * anchor, this.inverse);
      return joints.map(
        (_, i) =>
          distanceBetween(points, i > 0 ? joint - 1 : tails.length + chain, joint++) / cbrt(abs(this.inverse[12])),
      );
    });
    this.lengths = Float64Array.from(lengths);
  }

  has(point: number): boolean {
    return this.starts[point] < this.starts[point + 1];
  }

  /** Places the guides, and gives the pose with each guided chain's head on its guide, and its bones as long as the skin. */
  follow(pose: SpringPose): SpringPose {
    const { starts, points, entries, moved, nodes, inverse, lengths } = this;
    if (nodes.length === 0) return pose;
    points.fill(0);
    for (let point = 0; point + 1 < starts.length; point++) {
      for (let i = starts[point]; i < starts[point + 1]; i++) {
        movePoint(pose.drivers, MATRIX * nodes[i], entries, 4 * i, moved, 0);
        for (let k = 0; k < 3; k++) points[3 * point + k] += entries[4 * i + 3] * moved[k];
      }
    }
    const { chains, parents, driverCount } = this.model;
    const { locals, tails } = copyPose(pose, this.fitted);
    for (let chain = 0, joint = 0; chain < chains.length; joint += chains[chain++].joints.length) {
      const { joints, anchor } = chains[chain];
      let above = lengths.length + chain;
      if (!this.has(above)) continue;
      invertMatrix(pose.drivers, MATRIX * anchor, inverse);
      const scale = cbrt(abs(inverse[12]));
      if (parents[joints[0].node] === anchor)
        movePoint(inverse, 0, points, 3 * above, locals, LOCAL * (joints[0].node - driverCount) + 4);
      for (let i = 0, tail = joint; i < joints.length; i++, above = tail++) {
        let squared = 0;
        for (let k = 0; k < 3; k++) squared += (points[3 * tail + k] - points[3 * above + k]) ** 2;
        const stretch = min(LONGEST, max(SHORTEST, sqrt(squared) / (scale * lengths[tail]) || 1));
        const isLast = i + 1 === joints.length;
        if (!isLast && parents[joints[i + 1].node] !== joints[i].node) continue;
        this.stretches[tail] = stretch;
        for (let k = 0; k < 3; k++) {
          tails[3 * tail + k] *= stretch;
          if (!isLast) locals[LOCAL * (joints[i + 1].node - driverCount) + 4 + k] *= stretch;
        }
      }
    }
    return this.fitted;
  }
}

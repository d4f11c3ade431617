// The joints as bones in the world, and the loop that swings a chain of them.
import { jointCountOf, LOCAL, MATRIX, type SpringModel, type SpringPose } from "./springModel.js";
import { TAIL_RADIUS } from "./springShapes.js";
import { placeNode } from "./transforms.js";

const { abs, sqrt } = Math;

/** A joint's settings: these, and then the cosine and the sine of its limit. */
export const SETTINGS = 8;
export const STIFFNESS = 0;
export const DRAG = 1;
export const GRAVITY = 2;
export const RADIUS = 5;
export const LIMIT = 6;

/** Where a pass takes each tail from: the animation, its own motion, or the list `particles`. */
export const STAND = 0;
export const PREDICT = 1;
export const GIVEN = 2;

/** What a pass leaves to the solver. Each of these reads and corrects `Bones.tail`. */
export interface Corrections {
  /** Before the prediction, for a chain with guides. It writes `measured`'s direction. */
  followGuide(joint: number): void;
  keepInCone(joint: number): void;
  /** With the pass's shapes from place `first` on, and then with the meshes. */
  collide(joint: number, first: number): void;
  /** For a joint that has just been turned by a GIVEN pass, and for any node that has shapes. */
  finish(node: number, joint: number): void;
}

/** One pass down one chain. The solver fills it in anew for each. */
export class Pass {
  source = STAND;
  firstNode = 0;
  endNode = 0;
  /** For each shape that it meets, the centre and the radius of a ball that holds that. */
  balls = new Float64Array(0);
  shapeCount = 0;
  isGuided = false;
  hasMeshes = false;
  /** What radii and strengths are multiplied by; this tick's length, in seconds and as a multiple of the last one's. */
  size = 1;
  seconds = 0;
  pace = 1;
  /** The move that drag leaves the chain with, and its droop. */
  readonly drift = new Float64Array(3);
  readonly droop = new Float64Array(3);
  /** How its anchor has moved since the last tick. */
  readonly anchorMotion = new Float64Array(MATRIX);
}

export class Bones {
  /** Each node's world matrix. */
  readonly worlds: Float64Array;
  /** Each joint's place in its parent, as the springs have turned it. */
  readonly turned: Float64Array;
  readonly nodeOfJoint: Int32Array;
  readonly jointOfNode: Int32Array;
  readonly settings: Float64Array;
  /** Each joint's two ends in the world, and its particle. */
  readonly heads: Float64Array;
  readonly shown: Float64Array;
  readonly particles: Float64Array;
  /** The particles as this tick feels them to have been at the last, and their moves in that. */
  readonly carried: Float64Array;
  readonly carriedMoves: Float64Array;
  /**
   * three-vrm measures a bone up to where its child was before the joints above it turned. Artists tune against that, so
   * an authored joint's particle keeps the same distance. These are the joints that do, and `shown` as of the last tick.
   */
  readonly lags: Uint8Array;
  readonly children: Float64Array;
  /** For a correction: the particle, as the shapes take it; and its head, rest direction and distance from the head. */
  readonly tail = new Float64Array(6);
  readonly measured = new Float64Array(7);
  readonly hasShapes: Uint8Array;
  private readonly parents: Int32Array;
  private readonly driverCount: number;

  constructor(model: SpringModel) {
    const { parents, chains, shapes } = model;
    const jointCount = jointCountOf(model);
    this.parents = parents;
    this.driverCount = model.driverCount;
    this.worlds = new Float64Array(MATRIX * parents.length);
    this.turned = new Float64Array(LOCAL * jointCount);
    this.settings = new Float64Array(SETTINGS * jointCount);
    this.nodeOfJoint = Int32Array.from(chains.flatMap(({ joints }) => joints.map(({ node }) => node)));
    this.jointOfNode = new Int32Array(parents.length).fill(-1);
    this.nodeOfJoint.forEach((node, joint) => (this.jointOfNode[node] = joint));
    [this.heads, this.shown, this.particles, this.carried, this.carriedMoves, this.children] = Array.from(
      { length: 6 },
      () => new Float64Array(3 * jointCount),
    );
    const joined = model.neighbours.flat();
    const lagsIn = ({ joints, keepsRestPose, follows }: SpringModel["chains"][0], chain: number): boolean[] => {
      const isAuthored = !keepsRestPose && follows.length === 0 && !joined.includes(chain);
      return joints.map(({ node, hasChild }) => isAuthored && hasChild && parents[node] >= model.driverCount);
    };
    this.lags = Uint8Array.from(chains.flatMap(lagsIn), Number);
    this.hasShapes = new Uint8Array(parents.length);
    for (const { node } of shapes) this.hasShapes[node] = 1;
  }

  /** Places a joint again, after a change to `turned`. */
  placeTurned(joint: number): void {
    const node = this.nodeOfJoint[joint];
    placeNode(this.turned, LOCAL * joint, this.worlds, MATRIX * this.parents[node], MATRIX * node);
  }

  /** Puts `tail` back at its distance from the head. */
  keepLength(): void {
    const { tail, measured } = this;
    const x = tail[0] - measured[0];
    const y = tail[1] - measured[1];
    const z = tail[2] - measured[2];
    const scale = measured[6] / sqrt(x * x + y * y + z * z);
    tail[0] = measured[0] + (scale < Infinity ? scale * x : measured[6] * measured[3]);
    tail[1] = measured[1] + (scale < Infinity ? scale * y : measured[6] * measured[4]);
    tail[2] = measured[2] + (scale < Infinity ? scale * z : measured[6] * measured[5]);
  }

  /** It is one function so that a joint's numbers stay in registers from stage to stage. */
  run(pass: Pass, { locals, tails }: SpringPose, corrections: Corrections): void {
    const { worlds, turned, settings, heads, shown, particles, carried, carriedMoves, children } = this;
    const { parents, jointOfNode, driverCount, tail, measured, lags, hasShapes } = this;
    const { source, endNode, balls, isGuided, hasMeshes, size, pace, drift, droop, anchorMotion } = pass;
    const ballsEnd = 4 * pass.shapeCount;
    const force = size * pass.seconds;
    for (let node = pass.firstNode; node < endNode; node++) {
      const joint = jointOfNode[node];
      const local = LOCAL * (node - driverCount);
      const parent = MATRIX * parents[node];
      if (joint < 0) {
        placeNode(locals, local, worlds, parent, MATRIX * node);
        if (hasShapes[node]) corrections.finish(node, -1);
        continue;
      }

      // The bone as the animation has it: a is its axis in the parent's space, h its head, and d its direction.
      const at = 3 * joint;
      const qx = locals[local];
      const qy = locals[local + 1];
      const qz = locals[local + 2];
      const qw = locals[local + 3];
      const to = LOCAL * joint;
      const tx = (turned[to + 4] = locals[local + 4]);
      const ty = (turned[to + 5] = locals[local + 5]);
      const tz = (turned[to + 6] = locals[local + 6]);
      let ax = tails[at] * (turned[to + 7] = locals[local + 7]);
      let ay = tails[at + 1] * (turned[to + 8] = locals[local + 8]);
      let az = tails[at + 2] * (turned[to + 9] = locals[local + 9]);
      const rx = 2 * (qy * az - qz * ay);
      const ry = 2 * (qz * ax - qx * az);
      const rz = 2 * (qx * ay - qy * ax);
      ax += qw * rx + qy * rz - qz * ry;
      ay += qw * ry + qz * rx - qx * rz;
      az += qw * rz + qx * ry - qy * rx;
      const m0 = worlds[parent];
      const m1 = worlds[parent + 1];
      const m2 = worlds[parent + 2];
      const m3 = worlds[parent + 3];
      const m4 = worlds[parent + 4];
      const m5 = worlds[parent + 5];
      const m6 = worlds[parent + 6];
      const m7 = worlds[parent + 7];
      const m8 = worlds[parent + 8];
      const hx = (heads[at] = tx * m0 + ty * m3 + tz * m6 + worlds[parent + 9]);
      const hy = (heads[at + 1] = tx * m1 + ty * m4 + tz * m7 + worlds[parent + 10]);
      const hz = (heads[at + 2] = tx * m2 + ty * m5 + tz * m8 + worlds[parent + 11]);
      let dx = ax * m0 + ay * m3 + az * m6;
      let dy = ax * m1 + ay * m4 + az * m7;
      let dz = ax * m2 + ay * m5 + az * m8;
      const length = sqrt(dx * dx + dy * dy + dz * dz);
      const perLength = length > 0 ? 1 / length : 0;
      dx *= perLength;
      dy *= perLength;
      dz *= perLength;

      // x, y and z run from the head to the particle.
      const own = SETTINGS * joint;
      let reach = length;
      let x = dx;
      let y = dy;
      let z = dz;
      if (source === PREDICT) {
        if (lags[joint]) {
          const cx = children[at];
          const cy = children[at + 1];
          const cz = children[at + 2];
          x = cx * anchorMotion[0] + cy * anchorMotion[3] + cz * anchorMotion[6] + anchorMotion[9] - hx;
          y = cx * anchorMotion[1] + cy * anchorMotion[4] + cz * anchorMotion[7] + anchorMotion[10] - hy;
          z = cx * anchorMotion[2] + cy * anchorMotion[5] + cz * anchorMotion[8] + anchorMotion[11] - hz;
          reach = sqrt(x * x + y * y + z * z) || length;
        }
        if (isGuided) {
          corrections.followGuide(joint);
          dx = measured[3];
          dy = measured[4];
          dz = measured[5];
        }
        const drag = settings[own + DRAG];
        const kept = (1 - drag) * pace;
        const pull = force * settings[own + STIFFNESS];
        x =
          carried[at] +
          kept * carriedMoves[at] +
          drag * drift[0] +
          force * settings[own + GRAVITY] -
          hx +
          pull * (dx + droop[0]);
        y =
          carried[at + 1] +
          kept * carriedMoves[at + 1] +
          drag * drift[1] +
          force * settings[own + GRAVITY + 1] -
          hy +
          pull * (dy + droop[1]);
        z =
          carried[at + 2] +
          kept * carriedMoves[at + 2] +
          drag * drift[2] +
          force * settings[own + GRAVITY + 2] -
          hz +
          pull * (dz + droop[2]);
      } else if (source === GIVEN) {
        x = particles[at] - hx;
        y = particles[at + 1] - hy;
        z = particles[at + 2] - hz;
      }
      const squared = x * x + y * y + z * z;
      const toReach = squared > 0 ? reach / sqrt(squared) : 0;
      x = squared > 0 ? toReach * x : reach * dx;
      y = squared > 0 ? toReach * y : reach * dy;
      z = squared > 0 ? toReach * z : reach * dz;

      // Most particles are near no shape, and need no correction.
      const radius = size * settings[own + RADIUS];
      const px = hx + x;
      const py = hy + y;
      const pz = hz + z;
      let near = 0;
      for (; near < ballsEnd; near += 4) {
        const touching = radius + balls[near + 3];
        const bx = balls[near] - px;
        const by = balls[near + 1] - py;
        const bz = balls[near + 2] - pz;
        if (bx * bx + by * by + bz * bz < touching * touching) break;
      }
      const isLimited = source === PREDICT && settings[own + LIMIT] >= -1;
      if (near < ballsEnd || isLimited || hasMeshes) {
        tail[0] = px;
        tail[1] = py;
        tail[2] = pz;
        tail[TAIL_RADIUS] = radius;
        measured[0] = hx;
        measured[1] = hy;
        measured[2] = hz;
        measured[3] = dx;
        measured[4] = dy;
        measured[5] = dz;
        measured[6] = reach;
        if (isLimited) corrections.keepInCone(joint);
        corrections.collide(joint, isLimited ? 0 : near >> 2);
        x = tail[0] - hx;
        y = tail[1] - hy;
        z = tail[2] - hz;
      }
      const toLength = reach === length ? 1 : length / reach;
      particles[at] = hx + x;
      particles[at + 1] = hy + y;
      particles[at + 2] = hz + z;
      shown[at] = hx + toLength * x;
      shown[at + 1] = hy + toLength * y;
      shown[at + 2] = hz + toLength * z;

      // v is the same direction in the parent's space, by Cramer's rule. Of the determinant, only the sign counts.
      const ux = m4 * m8 - m5 * m7;
      const uy = m5 * m6 - m3 * m8;
      const uz = m3 * m7 - m4 * m6;
      const wx = m1 * z - m2 * y;
      const wy = m2 * x - m0 * z;
      const wz = m0 * y - m1 * x;
      const sign = m0 * ux + m1 * uy + m2 * uz < 0 ? -1 : 1;
      const vx = sign * (ux * x + uy * y + uz * z);
      const vy = sign * (m6 * wx + m7 * wy + m8 * wz);
      const vz = -sign * (m3 * wx + m4 * wy + m5 * wz);

      // The shortest arc from a to v comes after the animation's own rotation.
      const lengths = sqrt((ax * ax + ay * ay + az * az) * (vx * vx + vy * vy + vz * vz));
      let w = lengths + ax * vx + ay * vy + az * vz;
      x = ay * vz - az * vy;
      y = az * vx - ax * vz;
      z = ax * vy - ay * vx;
      if (!(lengths > 0)) {
        x = y = z = 0;
        w = 1;
      } else if (w < 1e-12 * lengths) {
        // Straight back: any axis at right angles will do.
        x = abs(ax) > abs(az) ? -ay : 0;
        y = abs(ax) > abs(az) ? ax : -az;
        z = abs(ax) > abs(az) ? 0 : ay;
        w = 0;
      }
      const scale = 1 / sqrt(x * x + y * y + z * z + w * w);
      turned[to] = scale * (w * qx + x * qw + y * qz - z * qy);
      turned[to + 1] = scale * (w * qy + y * qw + z * qx - x * qz);
      turned[to + 2] = scale * (w * qz + z * qw + x * qy - y * qx);
      turned[to + 3] = scale * (w * qw - x * qx - y * qy - z * qz);
      placeNode(turned, to, worlds, parent, MATRIX * node);
      if (source === GIVEN || hasShapes[node]) corrections.finish(node, source === GIVEN ? joint : -1);
    }
  }
}

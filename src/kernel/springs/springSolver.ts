// Verlet on each joint's tail, from the root outwards, as in the VRMC_springBone specification. That depends on the frame
// rate, so here it ticks at one rate. A frame that ends between two ticks shows part of the next one, which is not kept.
import { Bones, type Corrections, GIVEN, LIMIT, Pass, PREDICT, RADIUS, SETTINGS, STAND } from "./bones.js";
import { Guides } from "./guides.js";
import { PoseHistory } from "./poseHistory.js";
import { Rolls } from "./rolls.js";
import { SceneBodies } from "./sceneBodies.js";
import { type JointSettings, MATRIX, type SpringModel, type SpringPose, TICKS_PER_SECOND } from "./springModel.js";
import { OUTSIDE, SpringShapes, TAIL_CLEARANCE, TAIL_NEARNESS, TAIL_RADIUS } from "./springShapes.js";
import { SpringSurface } from "./springSurface.js";
import { invertMatrix, motionBetween, movePoint, moveVector } from "./transforms.js";

const { abs, cbrt, cos, max, min, PI, sin, sqrt } = Math;

/** A frame within this share of a tick is one tick of its own length. A 60 Hz display then needs one pass, not two. */
const JITTER = 0.06;
const ROUNDING = 1e-6;

/** Gusts have these rates along x, y and z, in rad/s. No two are in step. */
const GUST_RATES = Float64Array.of(2.3, 3.7, 5.3);
/** Each chain feels them this many radians after the one before. */
const GUST_LAG = 0.4;
const DOWN = Float64Array.of(0, -1, 0);

export class SpringSolver implements Corrections {
  readonly model: SpringModel;
  readonly bones: Bones;
  readonly history: PoseHistory;
  readonly shapes: SpringShapes;
  readonly bodies: SceneBodies;
  readonly surface: SpringSurface | undefined;
  /** Each joint's head and tail in the world, as they are shown. */
  readonly heads: Float64Array;
  readonly shown: Float64Array;
  /** What radii and strengths are multiplied by. */
  readonly size = Float64Array.of(1);
  /** The length of the next frame, in seconds. */
  dt = 0;
  /** The share of the root's motion that is felt. */
  inertia = 1;
  gustiness = 0;
  readonly wind = new Float64Array(3);
  readonly guides: Guides;
  private readonly rolls: Rolls | undefined;
  private readonly rest: SpringPose;
  /** Per chain: the share of its drag that is the air's. The rest damps its motion against its anchor. */
  private readonly airDrags: Float64Array;
  /** Each chain's first joint and first node, and last of all the ends. */
  private readonly firstJoints: Int32Array;
  private readonly firstNodes: Int32Array;
  private readonly isJoined: Uint8Array;
  /** What each chain's tails meet, and the shapes that this was listed from. */
  private chainShapes: Int32Array[] = [];
  private listedKinds: Uint8Array | undefined;
  /** By joint and own shape. */
  private readonly clearances: Float32Array;
  /** Per chain: the way down in the rest pose, in its anchor's space. */
  private readonly downs: Float64Array;
  /** As of the last tick: the tails, their moves in it, and the drivers. */
  private readonly tails: Float64Array;
  private readonly moves: Float64Array;
  private readonly drivers: Float64Array;
  /** These count in ticks: the time since the last one, the length of that one, and the length of the one under way. */
  private phase = 0;
  private lastLength = 1;
  private length = 1;
  private time = 0;
  private readonly motion = new Float64Array(13);
  /** The pass under way, its chain and its pose, and the air's share of its drift. */
  private readonly pass = new Pass();
  private chain = 0;
  /** The list that its balls are those of, until some shape moves. */
  private gathered: Int32Array | undefined;
  private pose: SpringPose;
  private readonly air = new Float64Array(3);

  constructor(model: SpringModel, rest: SpringPose) {
    const { chains, driverCount } = (this.model = model);
    const { nodeOfJoint, jointOfNode, worlds, heads, shown } = (this.bones = new Bones(model));
    this.rest = this.pose = rest;
    this.history = new PoseHistory(model);
    this.shapes = new SpringShapes(model.shapes);
    this.bodies = new SceneBodies(this.shapes);
    [this.heads, this.shown, this.tails, this.moves] = [heads, shown, shown.slice(), shown.slice()];
    this.isJoined = Uint8Array.from(chains.keys(), (chain) => Number(model.neighbours.flat().includes(chain)));
    this.drivers = rest.drivers.slice();
    this.airDrags = new Float64Array(chains.length);
    this.clearances = new Float32Array(nodeOfJoint.length * model.shapes.length).fill(1);
    this.firstNodes = Int32Array.of(driverCount, ...chains.map(({ joints }) => joints.at(-1)!.node + 1));
    this.firstJoints = Int32Array.of(...chains.map(({ joints }) => jointOfNode[joints[0].node]), nodeOfJoint.length);

    this.stand(rest);
    const points = new Float64Array(3 * (nodeOfJoint.length + chains.length));
    this.gatherPoints(points);
    this.guides = new Guides(model, worlds, points);
    this.downs = new Float64Array(3 * chains.length);
    chains.forEach(({ anchor }, chain) => {
      invertMatrix(worlds, MATRIX * anchor, this.motion);
      moveVector(this.motion, 0, DOWN, 0, this.downs, 3 * chain);
    });
    if (model.neighbours.length === 0) return;
    this.surface = new SpringSurface(model, points, this.shapes, this.guides);
    this.rolls = new Rolls(this.bones, this.surface.lattice, points);
  }

  /** `airDrags` has one number per chain. The motion goes on. */
  configure(joints: readonly JointSettings[], airDrags: readonly number[]): void {
    const { model, shapes, surface } = this;
    const { settings, tail } = this.bones;
    joints.forEach(({ stiffness, drag, gravity, gravityDirection, radius, limit }, joint) => {
      const pull = gravityDirection.map((side) => gravity * side);
      settings.set([stiffness, drag, ...pull, radius, limit < PI ? cos(limit) : -2, sin(limit)], SETTINGS * joint);
    });
    this.airDrags.set(airDrags);
    const kept = [this.shown, this.heads, this.bones.turned, this.size, surface?.points ?? this.size];
    const before = kept.map((values) => values.slice());
    this.stand(this.rest);
    model.chains.forEach(({ keepsRestPose, shapes: own }, chain) => {
      for (let joint = this.firstJoints[chain]; joint < this.firstJoints[chain + 1]; joint++) {
        const radius = this.radiusOf(joint);
        if (surface) surface.radii[joint] = radius;
        for (const shape of keepsRestPose ? own.filter((one) => shapes.kinds[one] === OUTSIDE) : []) {
          tail.set([...this.shown.subarray(3 * joint, 3 * joint + 3), radius, 0]);
          shapes.push(shape, tail);
          this.clearances[joint * shapes.ownCount + shape] = min(1, tail[TAIL_NEARNESS]) || 0;
        }
      }
    });
    if (surface) this.gatherPoints(surface.points);
    surface?.measureClearances(model);
    kept.forEach((values, i) => values.set(before[i]));
  }

  /** A number that is not finite runs down to its chain's tip. */
  get isFinite(): boolean {
    const { shown, firstJoints } = this;
    let sum = 0;
    for (let chain = 1; chain < firstJoints.length; chain++) sum += shown[3 * firstJoints[chain] - 1];
    return sum - sum === 0;
  }

  radiusOf(joint: number): number {
    return this.size[0] * this.bones.settings[SETTINGS * joint + RADIUS];
  }

  /** The share of its distance from a shape's axis that a chain keeps, where it comes nearest in the rest pose. */
  clearanceOf(chain: number, shape: number): number {
    let least = 1;
    for (let joint = this.firstJoints[chain]; joint < this.firstJoints[chain + 1]; joint++)
      least = min(least, this.clearances[joint * this.shapes.ownCount + shape]);
    return least;
  }

  /** Puts every joint on the latest pose, at rest. With `sparesSurface`, joined chains stay where they are. */
  reset(sparesSurface = false): void {
    const { shown, tails, firstJoints } = this;
    this.history.cut();
    this.stand(this.guides.follow(this.history.latest));
    this.surface?.lattice.columns.forEach((column, chain) => {
      const first = 3 * firstJoints[chain];
      if (sparesSurface && column.length > 0) shown.set(tails.subarray(first, 3 * firstJoints[chain + 1]), first);
    });
    tails.set(shown);
    this.bones.children.set(shown);
    this.guides.before.set(this.guides.points);
    this.stop();
    this.drivers.set(this.history.latest.drivers);
    this.time = 0;
    if (!this.surface) return;
    this.gatherPoints(this.surface.points);
    this.shapes.placeScene(this.history.share.fill(1));
    this.surface.commit();
  }

  /** Takes away the tails' speed. */
  stop(): void {
    this.moves.fill(0);
    this.phase = 0;
    this.lastLength = 1;
  }

  /** Takes the move from the pose before to the latest as a jump: each chain comes along with its anchor, as it is. */
  jump(): void {
    const { history, motion, tails, moves, drivers, surface } = this;
    const { chains } = this.model;
    const { before, latest } = history;
    for (let chain = 0; chain < chains.length; chain++) {
      motionBetween(before.drivers, latest.drivers, MATRIX * chains[chain].anchor, motion);
      for (let at = 3 * this.firstJoints[chain]; at < 3 * this.firstJoints[chain + 1]; at += 3) {
        movePoint(motion, 0, tails, at, tails, at);
        movePoint(motion, 0, this.bones.children, at, this.bones.children, at);
        movePoint(motion, 0, this.guides.before, at, this.guides.before, at);
        moveVector(motion, 0, moves, at, moves, at);
        if (surface) movePoint(motion, 0, surface.starts, at, surface.starts, at);
      }
      const head = tails.length + 3 * chain;
      if (surface) movePoint(motion, 0, surface.starts, head, surface.starts, head);
    }
    for (let at = 0; at < drivers.length; at += MATRIX) {
      motionBetween(before.drivers, latest.drivers, at, motion);
      for (let row = at; row < at + 9; row += 3) moveVector(motion, 0, drivers, row, drivers, row);
      movePoint(motion, 0, drivers, at + 9, drivers, at + 9);
    }
    history.cut();
    surface?.cut();
  }

  /** Takes a change in the root's size as a jump, and leaves the rest of the frame's motion to be felt. */
  rescale(ratio: number): void {
    const { history, surface, moves } = this;
    const origin = history.before.drivers.slice(MATRIX * this.model.root + 9).subarray(0, 3);
    const grow = (values: Float64Array, isPlace: (i: number) => boolean, first = 0): void =>
      values.forEach((value, i) => {
        const from = isPlace(i) ? origin[i % 3] : 0;
        if (i >= first) values[i] = from + ratio * (value - from);
      });
    for (const places of [
      this.tails,
      this.bones.children,
      this.shown,
      this.heads,
      this.guides.before,
      ...(surface ? [surface.starts] : []),
    ])
      grow(places, () => true);
    for (const matrices of [this.drivers, history.before.drivers]) grow(matrices, (i) => i % MATRIX >= 9, MATRIX);
    grow(moves, () => false);
    history.spans[1] = 0;
    surface?.cut();
  }

  /** Lets `dt` pass, at the end of which the animation is in the history's latest pose. */
  advance(): void {
    const { history } = this;
    const frame = (history.spans[0] = this.dt * TICKS_PER_SECOND);
    const isOneTick = abs(frame - 1) < JITTER;
    let left = this.phase + frame;
    while (left >= (isOneTick ? 1 - JITTER : 1 - ROUNDING)) {
      this.length = isOneTick ? min(left, 1 + JITTER) : 1;
      left -= this.length;
      history.share[0] = left < ROUNDING ? 1 : 1 - left / frame;
      this.tick(true);
    }
    this.length = this.phase = left < ROUNDING ? 0 : left;
    history.share[0] = 1;
    if (this.phase > 0 || frame < ROUNDING) this.tick(false);
  }

  /** Points a joint's rest direction at its guide, carries it part of the way with that, and damps it against that. */
  followGuide(joint: number): void {
    const { tails, air, guides, heads, chain } = this;
    const { measured, carried } = this.bones;
    const { lead } = this.model.chains[chain];
    let squared = 0;
    for (let k = 0, at = 3 * joint; k < 3; k++, at++) {
      const move = guides.points[at] - guides.before[at] - (carried[at] - tails[at]);
      carried[at] += lead * move;
      this.pass.drift[k] = air[k] + (1 - this.airDrags[chain] - lead) * move;
      measured[3 + k] = guides.points[at] - heads[at];
      squared += measured[3 + k] * measured[3 + k];
    }
    for (let k = 3; k < 6 && squared > 0; k++) measured[k] /= sqrt(squared);
  }

  keepInCone(joint: number): void {
    const { tail, settings, measured } = this.bones;
    const cosine = settings[SETTINGS * joint + LIMIT];
    const length = measured[6];
    let along = 0;
    for (let k = 0; k < 3; k++) along += (tail[k] - measured[k]) * measured[3 + k];
    if (along >= cosine * length) return;
    const across = sqrt(max(0, length * length - along * along));
    const scale = across > 0 ? (length * settings[SETTINGS * joint + LIMIT + 1]) / across : 0;
    for (let k = 0; k < 3; k++) {
      const sideways = tail[k] - measured[k] - along * measured[3 + k];
      tail[k] = measured[k] + length * cosine * measured[3 + k] + scale * sideways;
    }
  }

  collide(joint: number, first: number): void {
    const { shapes, bones, pass } = this;
    const { tail } = bones;
    const { balls, shapeCount } = pass;
    const { meshes } = this.bodies;
    for (let i = first; i < shapeCount; i++) {
      const touching = tail[TAIL_RADIUS] + balls[4 * i + 3];
      const x = balls[4 * i] - tail[0];
      const y = balls[4 * i + 1] - tail[1];
      const z = balls[4 * i + 2] - tail[2];
      if (x * x + y * y + z * z >= touching * touching) continue;
      const shape = this.chainShapes[this.chain][i];
      tail[TAIL_CLEARANCE] = shape < shapes.ownCount ? this.clearances[joint * shapes.ownCount + shape] : 1;
      if (shapes.push(shape, tail)) bones.keepLength();
    }
    for (let i = 0; pass.hasMeshes && i < meshes.length; i++)
      if (meshes[i].push(tail, this.tails, 3 * joint)) bones.keepLength();
  }

  finish(node: number, joint: number): void {
    if (joint >= 0) this.rolls!.roll(this.pose, joint, this.surface!.points);
    if (!this.bones.hasShapes[node]) return;
    this.shapes.placeOwn(this.bones.worlds, node, node + 1, this.size);
    if (this.pass.shapeCount > 0) this.shapes.gatherBalls(this.gathered!, this.pass.balls);
    else this.gathered = undefined;
  }

  dispose(): void {
    this.bodies.set([]);
  }

  private begin(pose: SpringPose): void {
    const { model, motion, size } = this;
    const { drivers } = (this.pose = pose);
    this.bones.worlds.set(drivers);
    if (model.followsScale) {
      invertMatrix(drivers, MATRIX * model.root, motion);
      size[0] = cbrt(abs(motion[12]));
    }
    this.shapes.placeOwn(this.bones.worlds, 0, model.driverCount, size);
  }

  /** Places everything as a pose has it, with no springs. */
  private stand(pose: SpringPose): void {
    this.begin(pose);
    const all = { source: STAND, firstNode: this.model.driverCount, endNode: this.model.parents.length };
    this.bones.run(Object.assign(this.pass, all, { shapeCount: 0, hasMeshes: false }), pose, this);
  }

  private gatherPoints(points: Float64Array): void {
    const { shown, heads, firstJoints } = this;
    points.set(shown);
    for (let chain = 0; chain + 1 < firstJoints.length; chain++)
      for (let k = 0; k < 3; k++) points[shown.length + 3 * chain + k] = heads[3 * firstJoints[chain] + k];
  }

  private tick(isWhole: boolean): void {
    const { history, surface, shown, tails, moves, pass } = this;
    const { particles, carried, carriedMoves } = this.bones;
    const pose = this.guides.follow(history.sample());
    const chainCount = this.model.chains.length;
    this.begin(pose);
    this.shapes.placeScene(history.share);
    if (this.listedKinds !== this.shapes.kinds) this.listShapes();
    this.gathered = undefined;
    carried.set(tails);
    carriedMoves.set(moves);
    pass.size = this.size[0];
    pass.seconds = this.length / TICKS_PER_SECOND;
    pass.pace = this.length / this.lastLength;
    for (let chain = 0; chain < chainCount; chain++) {
      this.carry(chain);
      this.runChain(chain, PREDICT);
    }
    if (surface) this.solveSurface(surface);
    if (!isWhole) return;
    for (let i = 0; i < particles.length; i++) moves[i] = particles[i] - carried[i];
    tails.set(particles);
    this.bones.children.set(shown);
    this.guides.before.set(this.guides.points);
    this.drivers.set(pose.drivers);
    this.lastLength = this.length;
    this.time += this.length / TICKS_PER_SECOND;
    if (!surface) return;
    this.gatherPoints(surface.points);
    surface.commit();
  }

  /** The surface meets the capsules for a joined chain. */
  private listShapes(): void {
    const { kinds, ownCount } = this.shapes;
    const inScene = [...kinds.keys()].slice(ownCount);
    this.listedKinds = kinds;
    this.pass.balls = new Float64Array(4 * kinds.length);
    const lists = new Map<string, Int32Array>();
    this.chainShapes = this.model.chains.map(({ shapes }, chain) => {
      const met = [...new Set([...shapes, ...inScene])].filter(
        (shape) => !this.isJoined[chain] || kinds[shape] !== OUTSIDE,
      );
      return lists.get(`${met}`) ?? lists.set(`${met}`, Int32Array.from(met)).get(`${met}`)!;
    });
  }

  /** Carries a chain along with the motion that it does not feel, and works out the air and the droop that it does. */
  private carry(chain: number): void {
    const { motion, drivers, wind, model } = this;
    const { worlds, carried, carriedMoves, tail } = this.bones;
    const { drift, droop, anchorMotion, seconds } = this.pass;
    const { center, anchor, droop: weight } = model.chains[chain];
    const unfelt = center >= 0 ? 1 : 1 - this.inertia;
    const origin = MATRIX * anchor + 9;
    if (chain === 0 || anchor !== model.chains[chain - 1].anchor)
      motionBetween(drivers, worlds, MATRIX * anchor, anchorMotion);
    if (unfelt > 0) {
      motionBetween(drivers, worlds, MATRIX * (center >= 0 ? center : model.root), motion);
      for (let i = 0; i < MATRIX; i++) motion[i] = unfelt * motion[i] + (i % 4 === 0 ? 1 - unfelt : 0);
      for (let at = 3 * this.firstJoints[chain]; at < 3 * this.firstJoints[chain + 1]; at += 3) {
        movePoint(motion, 0, carried, at, carried, at);
        moveVector(motion, 0, carriedMoves, at, carriedMoves, at);
      }
      movePoint(motion, 0, drivers, origin, tail, 0);
    }
    const share = this.airDrags[chain];
    const gust = 0.5 * this.gustiness * sqrt(wind[0] * wind[0] + wind[1] * wind[1] + wind[2] * wind[2]);
    for (let k = 0; k < 3; k++) {
      const speed = gust > 0 ? wind[k] + gust * sin(GUST_RATES[k] * (this.time + seconds) + GUST_LAG * chain) : wind[k];
      this.air[k] = share * speed * seconds;
      drift[k] = this.air[k] + (1 - share) * (worlds[origin + k] - (unfelt > 0 ? tail[k] : drivers[origin + k]));
      droop[k] = 0;
    }
    if (weight === 0) return;
    moveVector(worlds, MATRIX * anchor, this.downs, 3 * chain, tail, 0);
    const length = sqrt(tail[0] * tail[0] + tail[1] * tail[1] + tail[2] * tail[2]);
    for (let k = 0; k < 3; k++) droop[k] = weight * (DOWN[k] - tail[k] / length);
  }

  /** A joined chain is run twice: before the surface is solved, and then to point its bones where that has put them. */
  private runChain(chain: number, source: number): void {
    const { pass } = this;
    const collides = source === GIVEN || !this.isJoined[chain];
    this.chain = chain;
    pass.source = source;
    pass.firstNode = this.firstNodes[chain];
    pass.endNode = this.firstNodes[chain + 1];
    const listed = this.chainShapes[chain];
    if (collides && listed !== this.gathered) this.shapes.gatherBalls((this.gathered = listed), pass.balls);
    pass.shapeCount = collides ? listed.length : 0;
    pass.hasMeshes = collides && this.bodies.meshes.length > 0;
    pass.isGuided = this.model.chains[chain].follows.length > 0;
    this.bones.run(pass, this.pose, this);
  }

  private solveSurface(surface: SpringSurface): void {
    const { shown, heads, isJoined } = this;
    for (let joint = 0; 3 * joint < shown.length; joint++) {
      let squared = 0;
      for (let at = 3 * joint; at < 3 * joint + 3; at++) squared += (shown[at] - heads[at]) * (shown[at] - heads[at]);
      surface.lengths[joint] = sqrt(squared);
      surface.radii[joint] = this.size[0] * this.bones.settings[SETTINGS * joint + RADIUS];
    }
    this.gatherPoints(surface.points);
    surface.solve();
    for (let chain = 0; chain < isJoined.length; chain++) {
      if (!isJoined[chain]) continue;
      for (let at = 3 * this.firstJoints[chain]; at < 3 * this.firstJoints[chain + 1]; at++)
        this.bones.particles[at] = surface.points[at];
      this.runChain(chain, GIVEN);
    }
  }
}

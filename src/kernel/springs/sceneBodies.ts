// The colliders that cloth meets, as springs meet them: a primitive becomes a row, and a mesh gets a tree of its own.
import { type ColliderBody, type MeshBody, PrimitiveBody } from "../cloth/colliderBody.js";
import { Skinner } from "../mesh/skin.js";
import { TriangleTree } from "../spatial/triangleTree.js";
import { Arena, writePoints } from "../wasm/arena.js";
import { POSE_ORIGIN, POSE_RADIUS, POSE_ROTATION, POSE_VECTOR } from "../wasm/clothLayout.js";
import { HIT_DISTANCE, HIT_POINT, HIT_TRIANGLE, HIT_WORDS } from "../wasm/layout.js";
import { doubles, floats, ints, wasm } from "../wasm/runtime.js";
import {
  BOX,
  OUTSIDE,
  PLANE,
  SHAPE_RADIUS,
  SHAPE_ROTATION,
  SHAPE_ROW,
  SHAPE_VECTOR,
  type SpringShapes,
  TAIL_RADIUS,
} from "./springShapes.js";

const { max, min, sqrt } = Math;

const KINDS = { sphere: OUTSIDE, capsule: OUTSIDE, plane: PLANE, box: BOX };
/** A tail behind a face has gone through it if it is within 45° of the normal. Otherwise it has gone round its edge. */
const BEHIND = Math.SQRT1_2;
/** The search is given a whole number of metres, which needs no box. */
const REACH = 1;

export class MeshObstacle extends TriangleTree {
  private readonly body: MeshBody;
  private readonly skinner: Skinner | undefined;
  private readonly posed: Float32Array;
  private readonly scratch = new Arena();
  /** A point, and then its hit. */
  private readonly record = this.scratch.words(4 + HIT_WORDS);
  private readonly origin = new Float64Array(3);
  private readonly box = new Float64Array(6);
  private readonly normal = new Float64Array(3);
  private moves = -1;
  private reshapes = 0;

  constructor(body: MeshBody) {
    const { points, triangles, rigging } = body.shape;
    super({ positions: points, indices: triangles });
    this.body = body;
    this.skinner = rigging && new Skinner(rigging);
    this.posed = points.slice();
  }

  follow(): void {
    const { body, posed, box, skinner } = this;
    if (body.moves === this.moves) return;
    this.moves = body.moves;
    if (body.reshapes !== this.reshapes) skinner!.setRest(body.shape.rigging!.rest);
    this.reshapes = body.reshapes;
    if (body.isSkinned) skinner!.pose(body.posedBy, posed);
    else posed.set(body.posedBy);
    writePoints(this.points, posed);
    wasm().treeRefit(this.tree);
    for (let k = 0; k < 3; k++) {
      this.origin[k] = doubles()[(body.pose >>> 1) + POSE_ORIGIN + k];
      box[k] = Infinity;
      box[3 + k] = -Infinity;
      for (let i = k; i < posed.length; i += 3) {
        box[k] = min(box[k], posed[i]);
        box[3 + k] = max(box[3 + k], posed[i]);
      }
    }
  }

  /** Moves a tail out of a solid, or back to the side of a sheet that it was on at `from` in `starts`. */
  push(tail: Float64Array, starts: Float64Array, from: number): boolean {
    const { origin, box, normal, record, body } = this;
    const radius = tail[TAIL_RADIUS];
    const memory = floats();
    const query = record >>> 2;
    let travel = 0;
    for (let k = 0; k < 3; k++) {
      if (max(tail[k], starts[from + k]) - origin[k] < box[k] - radius) return false;
      if (min(tail[k], starts[from + k]) - origin[k] > box[3 + k] + radius) return false;
      memory[query + k] = tail[k] - origin[k];
      travel += (tail[k] - starts[from + k]) ** 2;
    }
    wasm().treeClosestPoints(this.tree, record, 1, REACH, record + 16);
    const triangle = ints()[query + 4 + HIT_TRIANGLE];
    if (triangle < 0) return false;
    const memoryNow = floats();
    const point = query + 4 + HIT_POINT;
    const distance = memoryNow[query + 4 + HIT_DISTANCE];
    this.findNormal(triangle);
    let height = 0;
    let heightBefore = 0;
    for (let k = 0; k < 3; k++) {
      height += normal[k] * (tail[k] - origin[k] - memoryNow[point + k]);
      heightBefore += normal[k] * (starts[from + k] - origin[k] - memoryNow[point + k]);
    }
    const side = (body.shape.solid ? body.isMirrored : heightBefore < 0) ? -1 : 1;
    const isThrough = side * height <= -BEHIND * distance && (body.shape.solid || distance <= sqrt(travel));
    if (!isThrough && distance >= radius) return false;
    for (let k = 0; k < 3; k++) {
      const surface = origin[k] + memoryNow[point + k];
      tail[k] = surface + radius * (isThrough ? side * normal[k] : (tail[k] - surface) / distance);
    }
    return true;
  }

  override dispose(): void {
    super.dispose();
    this.scratch.free();
    this.skinner?.dispose();
  }

  private findNormal(triangle: number): void {
    const { posed, triangles, normal } = this;
    const a = 3 * triangles[3 * triangle];
    const b = 3 * triangles[3 * triangle + 1];
    const c = 3 * triangles[3 * triangle + 2];
    let squared = 0;
    for (let k = 0; k < 3; k++) {
      const i = (k + 1) % 3;
      const j = (k + 2) % 3;
      normal[k] =
        (posed[b + i] - posed[a + i]) * (posed[c + j] - posed[a + j]) -
        (posed[b + j] - posed[a + j]) * (posed[c + i] - posed[a + i]);
      squared += normal[k] * normal[k];
    }
    for (let k = 0; k < 3; k++) normal[k] /= sqrt(squared) || 1;
  }
}

export class SceneBodies {
  meshes: MeshObstacle[] = [];
  private readonly shapes: SpringShapes;
  private primitives: PrimitiveBody[] = [];
  private jumps: number[] = [];
  private obstacles = new Map<ColliderBody, MeshObstacle>();

  constructor(shapes: SpringShapes) {
    this.shapes = shapes;
  }

  set(bodies: readonly ColliderBody[]): void {
    const before = this.obstacles;
    const meshes = bodies.filter((body) => !(body instanceof PrimitiveBody)) as MeshBody[];
    this.obstacles = new Map(meshes.map((body) => [body, before.get(body) ?? new MeshObstacle(body)]));
    for (const [body, obstacle] of before) if (!this.obstacles.has(body)) obstacle.dispose();
    this.meshes = [...this.obstacles.values()];
    this.primitives = bodies.filter((body) => body instanceof PrimitiveBody);
    this.jumps = this.primitives.map(() => -1);
    this.shapes.setSceneKinds(this.primitives.map(({ kind }) => KINDS[kind]));
  }

  /** Reads this frame's poses. */
  follow(): void {
    const { shapes, primitives, jumps, meshes } = this;
    for (let i = 0; i < meshes.length; i++) meshes[i].follow();
    shapes.next();
    for (let i = 0; i < primitives.length; i++) {
      const { pose, kind } = primitives[i];
      const { latest } = shapes;
      const memory = floats();
      const at = SHAPE_ROW * i;
      let agreement = 0;
      for (let k = 0; k < 4; k++) agreement += latest[at + SHAPE_ROTATION + k] * memory[pose + POSE_ROTATION + k];
      for (let k = 0; k < 4; k++)
        latest[at + SHAPE_ROTATION + k] = (agreement < 0 ? -1 : 1) * memory[pose + POSE_ROTATION + k];
      for (let k = 0; k < 3; k++) {
        latest[at + k] = doubles()[(pose >>> 1) + POSE_ORIGIN + k];
        latest[at + SHAPE_VECTOR + k] = kind === "sphere" ? 0 : memory[pose + POSE_VECTOR + k];
      }
      for (let k = 0; k < 2; k++) latest[at + SHAPE_RADIUS + k] = memory[pose + POSE_RADIUS + k];
      if (jumps[i] !== primitives[i].jumps) shapes.cut(i);
      jumps[i] = primitives[i].jumps;
    }
  }
}

import { areaNormal, distanceBetween } from "../mesh/measure.js";
import type { Vec3 } from "../mesh/meshData.js";
import { type Rigging, Skin } from "../mesh/skin.js";
import { edgesOf } from "../mesh/topology.js";
import { Arena, writePoints } from "../wasm/arena.js";
import * as layout from "../wasm/clothLayout.js";
import type { Address } from "../wasm/exports.js";
import { doubles, floats, wasm } from "../wasm/runtime.js";
import type { Primitive } from "./shapes.js";

const { sqrt } = Math;

/** In kg. A body lighter than the cloth it touches would be thrown to and fro, so it responds as if it weighed this. */
const LEAST_MASS = 0.05;

/** How a rigid body turns, in the world's axes. */
export interface Rotor {
  /** Its centre of mass, and its angular velocity in rad/s. */
  readonly centre: Float64Array;
  readonly spin: number[];
  /** The inverse of its inertia tensor for a mass of 1 kg: three columns of four numbers. */
  readonly inverseInertia: Float64Array;
}

/**
 * A collider in wasm memory, which any number of cloths can share. A new pose is reached over their next step;
 * `rest()` afterwards ends the move.
 */
export abstract class ColliderBody {
  readonly address: Address;
  readonly meetsEdges: boolean;
  /** The index in `floats()` of the latest pose. */
  pose = 0;
  /** These count its moves, and those of them that were jumps. */
  moves = 0;
  jumps = 0;
  mass = Infinity;
  protected readonly arena = new Arena();

  protected constructor(shape: number, meetsEdges: boolean) {
    this.meetsEdges = meetsEdges;
    this.address = wasm().colliderCreate(shape, meetsEdges);
  }

  /** A body with mass is slowed by the cloth that it pushes. Infinity, the default, goes where it is put. */
  setMass(mass: number): void {
    this.mass = mass;
    wasm().colliderSetInverseMass(this.address, 1 / Math.max(mass, LEAST_MASS));
  }

  /** Writes the momentum that cloth has given the body in the current move, in N·s. Read it before `rest()`. */
  readImpulse(out: number[]): void {
    for (let k = 0; k < 3; k++)
      out[k] = this.mass < Infinity ? this.mass * floats()[(this.address >>> 2) + layout.COLLIDER_RECOIL + k] : 0;
  }

  /** Lets cloth turn a body that has mass. Call it after each move. */
  setRotor({ centre, spin, inverseInertia }: Rotor): void {
    const memory = floats();
    const at = this.address >>> 2;
    for (let k = 0; k < 3; k++) {
      memory[at + layout.COLLIDER_CENTRE_OF_MASS + k] =
        centre[k] - doubles()[(this.pose >>> 1) + layout.POSE_ORIGIN + k];
    }
    memory.set(spin, at + layout.COLLIDER_SPIN);
    memory.set(inverseInertia, at + layout.COLLIDER_INVERSE_INERTIA);
  }

  /** Writes the angular velocity that cloth has given the body in the current move. Read it before `rest()`. */
  readAngularRecoil(out: number[]): void {
    for (let k = 0; k < 3; k++) out[k] = floats()[(this.address >>> 2) + layout.COLLIDER_ANGULAR_RECOIL + k];
  }

  /** The farthest that any point goes in the current move. */
  get travel(): number {
    return floats()[(this.address >>> 2) + layout.COLLIDER_TRAVEL];
  }

  /** `jumped` says that no cloth has stepped through the move, so any of them may now be inside. */
  rest(jumped = false): void {
    if (jumped) this.jumps++;
    wasm().colliderRest(this.address, jumped);
  }

  dispose(): void {
    wasm().colliderDestroy(this.address);
    this.arena.free();
  }

  /** Starts a move to `origin`, and returns the index in `floats()` of the pose to fill in. */
  protected beginMove(origin: ArrayLike<number>): number {
    const pose = wasm().colliderBeginMove(this.address);
    const memory = doubles();
    this.moves++;
    for (let k = 0; k < 3; k++) memory[(pose >>> 3) + layout.POSE_ORIGIN + k] = origin[k];
    return (this.pose = pose >>> 2);
  }
}

const SHAPES = {
  sphere: layout.SHAPE_CAPSULE,
  capsule: layout.SHAPE_CAPSULE,
  plane: layout.SHAPE_PLANE,
  box: layout.SHAPE_BOX,
};
const UNTURNED = [0, 0, 0, 1];

export class PrimitiveBody extends ColliderBody {
  readonly kind: Primitive["kind"];
  private readonly unitsPerMetre: number;

  /** Without `meetsEdges` only vertices collide: for a shape that lies inside a finer collider. */
  constructor(shape: Primitive, meetsEdges = true, unitsPerMetre = 1) {
    // A flat edge cannot dip through a plane between its ends.
    super(SHAPES[shape.kind], meetsEdges && shape.kind !== "plane");
    this.kind = shape.kind;
    this.unitsPerMetre = unitsPerMetre;
    this.moveTo(shape);
    this.rest();
  }

  /** `shape` must be of this body's kind. */
  moveTo(shape: Primitive): void {
    const pose = this.beginMove(
      shape.kind === "capsule" ? shape.a : shape.kind === "plane" ? shape.point : shape.center,
    );
    const memory = floats();
    if (shape.kind === "sphere") {
      memory[pose + layout.POSE_RADIUS] = memory[pose + layout.POSE_RADIUS_B] = shape.radius;
    } else if (shape.kind === "capsule") {
      memory[pose + layout.POSE_RADIUS] = shape.radius;
      memory[pose + layout.POSE_RADIUS_B] = shape.radiusB ?? shape.radius;
      for (let k = 0; k < 3; k++) memory[pose + layout.POSE_VECTOR + k] = shape.b[k] - shape.a[k];
    } else if (shape.kind === "plane") {
      writeUnit(pose + layout.POSE_VECTOR, shape.normal);
    } else {
      memory.set(shape.halfExtents, pose + layout.POSE_VECTOR);
      writeUnit(pose + layout.POSE_ROTATION, shape.rotation ?? UNTURNED);
    }
    const { unitsPerMetre } = this;
    if (unitsPerMetre !== 1) {
      for (let k = 0; k < 3; k++) doubles()[(pose >>> 1) + layout.POSE_ORIGIN + k] /= unitsPerMetre;
      const end = shape.kind === "plane" ? layout.POSE_RADIUS : layout.POSE_ROTATION;
      for (let word = layout.POSE_RADIUS; word < end; word++) memory[pose + word] /= unitsPerMetre;
    }
    wasm().colliderEndMove(this.address);
  }

  /** `moveTo` for a capsule in metres, as its two ends and their two radii. Numbers in an array are not boxed. */
  moveCapsuleTo(capsule: Float64Array): void {
    const pose = this.beginMove(capsule);
    const memory = floats();
    memory[pose + layout.POSE_RADIUS] = capsule[6];
    memory[pose + layout.POSE_RADIUS_B] = capsule[7];
    for (let k = 0; k < 3; k++) memory[pose + layout.POSE_VECTOR + k] = capsule[3 + k] - capsule[k];
    wasm().colliderEndMove(this.address);
  }

  /** The latest shape, multiplied by `scale`. */
  shapeTimes(scale: number): Primitive {
    const { kind, pose } = this;
    const read = (word: number, by = scale): number => by * floats()[pose + word];
    const vector = (part: (k: number) => number): Vec3 => [part(0), part(1), part(2)];
    const at = vector((k) => scale * doubles()[(pose >>> 1) + layout.POSE_ORIGIN + k]);
    const along = vector((k) => read(layout.POSE_VECTOR + k, kind === "plane" ? 1 : scale));
    const radius = read(layout.POSE_RADIUS);
    if (kind === "sphere") return { kind, center: at, radius };
    if (kind === "plane") return { kind, point: at, normal: along };
    if (kind === "capsule")
      return { kind, a: at, b: vector((k) => at[k] + along[k]), radius, radiusB: read(layout.POSE_RADIUS_B) };
    const rotation = [...vector((k) => read(layout.POSE_ROTATION + k, 1)), read(layout.POSE_ROTATION + 3, 1)] as const;
    return { kind, center: at, halfExtents: along, rotation };
  }
}

function writeUnit(word: number, vector: readonly number[]): void {
  let squared = 0;
  for (let k = 0; k < vector.length; k++) squared += vector[k] * vector[k];
  for (let k = 0; k < vector.length; k++) floats()[word + k] = vector[k] / sqrt(squared);
}

export interface MeshShape {
  /** Welded, and in the pose that suits its hierarchy best. */
  points: Float32Array;
  /** A solid's faces wind counter-clockwise seen from outside; a sheet's need only agree with each other. */
  triangles: Uint32Array;
  solid: boolean;
  /** With this it can be posed by its joints, and then only the parts near cloth are skinned. */
  rigging?: Rigging;
  /** Whether it is a character's skin or clothes. */
  isFlesh?: boolean;
}

/** Give it a pose and call `rest()` before any cloth meets it. */
export class MeshBody extends ColliderBody {
  readonly shape: MeshShape;
  /** The latest pose, as it was given: joints' matrices or points. */
  posedBy: Float32Array;
  isSkinned = false;
  isMirrored = false;
  /** Counts the changes to the rigging's rest shape. */
  reshapes = 0;
  private readonly skin: Skin | undefined;

  constructor(shape: MeshShape) {
    super(shape.solid ? layout.SHAPE_SOLID : layout.SHAPE_SHEET, true);
    const { points, triangles, rigging, isFlesh = false } = (this.shape = shape);
    this.posedBy = points;
    const { arena, address } = this;
    const skin = (this.skin = rigging && new Skin(rigging))?.address ?? 0;
    wasm().colliderSetMesh(
      address,
      arena.points(points),
      points.length / 3,
      arena.ints(triangles),
      triangles.length / 3,
      skin,
      isFlesh,
    );
  }

  /** `points` are relative to `origin`. */
  moveTo(points: Float32Array, origin: ArrayLike<number>, mirrored = false): void {
    writePoints(this.beginPose(points, origin, false, mirrored), points);
    wasm().colliderEndMove(this.address);
  }

  /** `matrices` are as a Skinner takes them, and lead to points relative to `origin`. */
  skinTo(matrices: Float32Array, origin: ArrayLike<number>, mirrored: boolean): void {
    floats().set(matrices, this.beginPose(matrices, origin, true, mirrored) >>> 2);
    wasm().colliderEndMove(this.address);
  }

  /** Changes the points that the joints move. */
  setRest(rest: Float32Array): void {
    this.reshapes++;
    this.skin!.setRest(rest);
    wasm().colliderMeasureRest(this.address);
  }

  override dispose(): void {
    super.dispose();
    this.skin?.dispose();
  }

  private beginPose(posedBy: Float32Array, origin: ArrayLike<number>, skinned: boolean, mirrored: boolean): Address {
    this.posedBy = posedBy;
    this.beginMove(origin);
    return wasm().colliderPose(this.address, (this.isSkinned = skinned), (this.isMirrored = mirrored));
  }
}

/** Holes count as flaws in a closed mesh while their rims add up to less than this many √area. */
const MAX_RIM = 1;

/** Whether a welded mesh has an inside. A square's rim is 4 √area, a hemisphere's 2.5, an open box's 1.8. */
export function isClosed(points: Float32Array, triangles: Uint32Array): boolean {
  const { count, ends, sides } = edgesOf(triangles, points.length / 3);
  const normal = new Float64Array(3);
  let rim = 0;
  let area = 0;
  for (let edge = 0; edge < count; edge++)
    if (sides[2 * edge + 1] < 0) rim += distanceBetween(points, ends[2 * edge], ends[2 * edge + 1]);
  for (let t = 0; t < triangles.length; t += 3)
    area += areaNormal(points, triangles[t], triangles[t + 1], triangles[t + 2], normal) / 2;
  return rim < MAX_RIM * sqrt(area);
}

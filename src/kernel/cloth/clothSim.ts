import { describe, DrapeError } from "../errors.js";
import { checkIndices, checkMesh, checkPositions, type MeshData, type Vec3 } from "../mesh/meshData.js";
import { triangulate } from "../mesh/triangulate.js";
import { weld, type Welded } from "../mesh/weld.js";
import { windAlike } from "../mesh/winding.js";
import { checkOnePerVertex, checkOptions, copyOption, withDefaults } from "../parameters.js";
import { disposedError } from "../wasm/arena.js";
import { applyPins, limitPerPoint } from "./limits.js";
import {
  checkClothOptions,
  CLOTH_PARAMETERS,
  type ClothOptions,
  COLLIDER_BODY_PARAMETERS,
  type ColliderOptions,
  MAX_CLOTH_VERTICES,
} from "./options.js";
import { ShapedBody } from "./shapedBody.js";
import type { Collider } from "./shapes.js";
import { ClothSolver, type Limits, STEPS_PER_SECOND } from "./solver.js";

const SUBJECT = "ClothSim";
const WORLD_ORIGIN = new Float64Array(3);
/** Seconds. More is a slip of units, and would seem to hang. */
const LONGEST_STEP = 10;
const LONGEST_RUN = 86_400;

export interface ColliderHandle {
  /** Moves the collider to `shape` over the next step. A shape of another kind or with other faces replaces it at once. */
  set(shape: Collider): void;
  remove(): void;
  /** For a collider with a mass: the momentum that the cloth gave it in the last step, in N·s. Add it to your body's. */
  readonly impulse: Vec3;
}

interface Attached {
  shaped: ShapedBody;
  impulse: number[];
}

/**
 * Cloth on any triangle or polygon mesh, in metres and seconds. Coincident vertices move as one.
 * @example
 * const cloth = new ClothSim(sheet, { fabric: "silk", pins: [0, 31] });
 * cloth.addCollider({ kind: "sphere", center: [0, 0, 0], radius: 0.25 });
 * cloth.run(2);
 * const draped = cloth.bake();
 * cloth.dispose();
 */
export class ClothSim {
  /** In the caller's vertex order. The same array is rewritten by every step. */
  readonly positions: Float32Array;
  private readonly mesh: MeshData;
  private readonly welded: Welded;
  /** Whether each vertex is a point of its own, with the same number. */
  private readonly isWelded: boolean;
  private readonly points: Float32Array;
  private readonly colliders: Attached[] = [];
  private options: Required<ClothOptions>;
  private solver: ClothSolver | undefined;

  constructor(mesh: MeshData, options: ClothOptions = {}) {
    checkMesh(mesh, SUBJECT, MAX_CLOTH_VERTICES);
    const positions = Float32Array.from(mesh.positions);
    this.mesh = copyOf(mesh, positions);
    this.positions = positions.slice();
    this.options = withDefaults(CLOTH_PARAMETERS, this.checked(options));
    this.welded = weld(positions, triangulate(mesh));
    this.points = this.welded.positions.slice();
    this.isWelded = this.welded.pointOfVertex.every((point, vertex) => point === vertex);
    if (this.welded.triangles.length === 0) {
      throw new DrapeError(
        "INVALID_MESH",
        `${SUBJECT}: every face has collapsed. Give it faces with three distinct corners.`,
      );
    }
    this.solver = new ClothSolver(
      this.points,
      windAlike(this.welded.triangles, this.points.length / 3),
      this.options,
      this.limits(),
    );
    this.reset();
  }

  /** Changes the given options while the cloth runs; the others stay as they are. `undefined` restores a default. */
  setOptions(options: ClothOptions): void {
    const solver = this.live();
    this.options = withDefaults(CLOTH_PARAMETERS, { ...this.options, ...this.checked(options) });
    solver.configure(this.options);
    if ("pins" in options || "maxDistance" in options || "backstop" in options) solver.setLimits(this.limits());
  }

  /** The animated pose that pins and max distances reach by the end of the next step. */
  setTargets(positions: Float32Array): void {
    const solver = this.live();
    checkPositions(positions, this.positions.length / 3, SUBJECT, "the targets");
    const {
      points,
      welded: { vertexOfPoint },
    } = this;
    for (let point = 0; point < vertexOfPoint.length; point++) {
      for (let k = 0; k < 3; k++) points[3 * point + k] = positions[3 * vertexOfPoint[point] + k];
    }
    solver.setTargets(points, WORLD_ORIGIN);
  }

  addCollider(shape: Collider, options: ColliderOptions = {}): ColliderHandle {
    this.live();
    checkOptions(COLLIDER_BODY_PARAMETERS, options, SUBJECT);
    const { mass = Infinity } = options;
    const impulse: [number, number, number] = [0, 0, 0];
    const attach = (first: Collider): Attached => {
      const attached = { shaped: new ShapedBody(first, SUBJECT), impulse };
      attached.shaped.body.setMass(mass);
      this.colliders.push(attached);
      this.live().addCollider(attached.shaped.body);
      return attached;
    };
    let collider: Attached | undefined = attach(shape);
    return {
      impulse,
      set: (next) => {
        this.live();
        if (!collider)
          throw new DrapeError("INVALID_STATE", `${SUBJECT}: this collider was removed. Add it again to move it.`);
        if (collider.shaped.tryMoveTo(next)) return;
        const replacement = attach(next);
        this.detach(collider);
        collider = replacement;
      },
      remove: () => {
        if (collider && this.solver) this.detach(collider);
        collider = undefined;
      },
    };
  }

  /** Advances by `dt` seconds. A step of 0 changes nothing. */
  step(dt: number): void {
    const solver = this.live();
    checkSeconds(dt, "dt", LONGEST_STEP);
    if (dt === 0) return;
    const sound = solver.step(dt);
    for (let i = 0; i < this.colliders.length; i++) {
      const { shaped, impulse } = this.colliders[i];
      shaped.body.readImpulse(impulse);
      shaped.body.rest();
    }
    solver.read(this.points, WORLD_ORIGIN);
    const {
      points,
      positions,
      welded: { pointOfVertex },
    } = this;
    if (this.isWelded) positions.set(points);
    for (let vertex = 0; !this.isWelded && vertex < pointOfVertex.length; vertex++) {
      const from = 3 * pointOfVertex[vertex];
      positions[3 * vertex] = points[from];
      positions[3 * vertex + 1] = points[from + 1];
      positions[3 * vertex + 2] = points[from + 2];
    }
    if (!sound)
      throw new DrapeError(
        "NON_FINITE",
        `${SUBJECT}: the motion overflowed, and the cloth is back on its targets. Check that sizes are in metres.`,
      );
  }

  /** Advances in steps of 1/60 s, as many as come nearest to `seconds`. */
  run(seconds: number): void {
    this.live();
    checkSeconds(seconds, "seconds", LONGEST_RUN);
    for (let steps = Math.round(seconds * STEPS_PER_SECOND); steps > 0; steps--) this.step(1 / STEPS_PER_SECOND);
  }

  /** A copy of the cloth as it is now, with the faces and vertex order that it was given. */
  bake(): MeshData {
    this.live();
    return copyOf(this.mesh, this.positions.slice());
  }

  /** Returns the cloth and its targets to the mesh that it was given, at rest. Options and colliders stay. */
  reset(): void {
    this.live().reset(this.welded.positions, WORLD_ORIGIN);
    this.positions.set(this.mesh.positions);
  }

  dispose(): void {
    this.solver?.dispose();
    this.solver = undefined;
    for (const { shaped } of this.colliders.splice(0)) shaped.body.dispose();
  }

  private live(): ClothSolver {
    if (!this.solver) throw disposedError(SUBJECT);
    return this.solver;
  }

  /** A copy that the caller cannot change behind our back. */
  private checked(options: ClothOptions): ClothOptions {
    checkClothOptions(CLOTH_PARAMETERS, options, SUBJECT);
    const vertexCount = this.positions.length / 3;
    checkIndices(options.pins ?? [], vertexCount, SUBJECT, "pins");
    checkOnePerVertex(options.maxDistance, vertexCount, SUBJECT, "maxDistance");
    checkOnePerVertex(options.backstop, vertexCount, SUBJECT, "backstop");
    return Object.fromEntries(Object.entries(options).map(([name, value]) => [name, copyOption(value)]));
  }

  private limits(): Limits {
    const { welded, options } = this;
    return {
      maxDistance: applyPins(limitPerPoint(options.maxDistance, welded), options.pins, welded),
      backstop: limitPerPoint(options.backstop, welded),
    };
  }

  private detach(collider: Attached): void {
    this.colliders.splice(this.colliders.indexOf(collider), 1);
    this.live().removeCollider(collider.shaped.body);
    collider.shaped.body.dispose();
  }
}

function copyOf({ indices, faceSizes }: MeshData, positions: Float32Array): MeshData {
  return { positions, indices: copyOption(indices), ...(faceSizes && { faceSizes: copyOption(faceSizes) }) };
}

function checkSeconds(value: number, name: string, longest: number): void {
  if (typeof value === "number" && value >= 0 && value <= longest) return;
  throw new DrapeError(
    "INVALID_ARGUMENT",
    `${SUBJECT}: ${name} is ${describe(value)}. Give seconds, from 0 to ${longest}.`,
  );
}

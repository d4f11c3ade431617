import { Quaternion, Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { boundsOf, type Primitive, PrimitiveBody } from "../../kernel/core.js";
import { axisDot, identity, invert, transformPoint } from "../scene/affine.js";
import type { MeshSource } from "../mesh/meshSource.js";
import { worldOf } from "../scene/world.js";
import { frameOf } from "./frames.js";
import { SceneCollider } from "./sceneCollider.js";

const { abs, hypot, max, min, sqrt } = Math;

type Triple = [number, number, number];

/** How closely a mesh must match a shape to be taken for one, as a share of its size. */
const TOLERANCE = 0.01;
/** With fewer faces, a ball is visibly a polyhedron. */
const FEWEST_SPHERE_TRIANGLES = 80;

interface Extent {
  centre: Triple;
  half: Triple;
  /** -1 for a flat mesh that faces down its thin axis. */
  facing?: number;
}

function extentOf(positions: Float32Array): Extent {
  const { min: low, max: high } = boundsOf(positions);
  return {
    centre: low.map((value, k) => (value + high[k]) / 2) as Triple,
    half: low.map((value, k) => (high[k] - value) / 2) as Triple,
  };
}

/** The primitive that a rigid mesh is, if any. */
export function recognise({ mesh, positions, triangles }: MeshSource): "sphere" | "box" | undefined {
  const { centre, half } = extentOf(positions);
  const world = worldOf(mesh);
  const near = (a: number, b: number): boolean => abs(a - b) <= TOLERANCE * max(a, b);
  const size = sqrt(axisDot(world, 0, 0) + axisDot(world, 1, 1) + axisDot(world, 2, 2));
  if (
    [0, 1, 2].some(
      (k) =>
        half[k] === 0 ||
        abs(axisDot(world, k, (k + 1) % 3)) >
          TOLERANCE * size * min(...[0, 1, 2].map((j) => sqrt(axisDot(world, j, j)))),
    )
  ) {
    return undefined;
  }
  const offsets = Array.from({ length: positions.length / 3 }, (_, i) =>
    centre.map((value, k) => positions[3 * i + k] - value),
  );
  const corners = new Set(offsets.map((offset) => offset.map(Math.sign).join()));
  if (
    triangles.length === 36 &&
    corners.size === 8 &&
    offsets.every((offset) => offset.every((value, k) => near(abs(value), half[k])))
  )
    return "box";
  const even = [1, 2].every(
    (k) => near(axisDot(world, k, k), axisDot(world, 0, 0)) && abs(half[k] - half[0]) < 0.05 * half[0],
  );
  const round = offsets.every((offset) => near(hypot(...offset), max(...half)));
  // A cylinder's vertices lie on a sphere too, but on one larger than its box.
  return even && round && triangles.length >= 3 * FEWEST_SPHERE_TRIANGLES ? "sphere" : undefined;
}

/** A sphere, capsule, box or plane that fills a box and follows its transform. */
export class FittedPrimitive extends SceneCollider {
  private readonly frame: () => ArrayLike<number> | undefined;
  private readonly centre: Triple;
  private readonly half: Triple;
  /** A capsule's long axis, or a plane's thin one, and which way along it the plane faces. */
  private readonly axis: number;
  private readonly facing: number;
  private readonly body: PrimitiveBody;
  private readonly inverse = identity();
  private readonly rotation = new Quaternion();
  private readonly axes = [new Vector3(), new Vector3(), new Vector3()];
  private readonly scaled: Triple = [0, 0, 0];
  /** The fields of every kind, so that posing allocates nothing. */
  private readonly shape;

  /** `frame` gives the matrix from the box's space to the world, or nothing while there is no collider. */
  constructor(
    kind: Primitive["kind"],
    { centre, half, facing = 1 }: Extent,
    frame: () => ArrayLike<number> | undefined,
  ) {
    super();
    const triple = (): Triple => [0, 1, 0];
    const center = triple();
    const rotation: [number, number, number, number] = [0, 0, 0, 1];
    this.frame = frame;
    this.centre = centre;
    this.half = half;
    this.axis = [1, 2, 0].find((k) => half[k] === (kind === "plane" ? min(...half) : max(...half)))!;
    this.facing = facing;
    this.shape = {
      kind,
      center,
      point: center,
      halfExtents: this.scaled,
      a: triple(),
      b: triple(),
      normal: triple(),
      radius: 0,
      rotation,
    };
    this.bodies.push((this.body = new PrimitiveBody(this.shape)));
  }

  static around(source: MeshSource, kind: Primitive["kind"], frame = frameOf(source.mesh)): FittedPrimitive {
    const extent = extentOf(source.positions);
    const facing = Math.sign(source.attribute("normal")?.[extent.half.indexOf(0)] ?? 1) || 1;
    return new FittedPrimitive(kind, { ...extent, facing }, frame);
  }

  protected pose(): boolean {
    const { shape, scaled, axis, half } = this;
    const world = this.frame();
    if (!world || !this.canStandAt(world)) return false;
    transformPoint(world, this.centre, 0, shape.center, 0);
    for (let k = 0; k < 3; k++) scaled[k] = half[k] * sqrt(axisDot(world, k, k));
    if (shape.kind === "sphere") {
      shape.radius = max(scaled[0], scaled[1], scaled[2]);
    } else if (shape.kind === "capsule") {
      shape.radius = max(scaled[(axis + 1) % 3], scaled[(axis + 2) % 3]);
      const reach = max(0, scaled[axis] - shape.radius) / sqrt(axisDot(world, axis, axis));
      for (let k = 0; k < 3; k++) {
        shape.a[k] = shape.center[k] - reach * world[4 * axis + k];
        shape.b[k] = shape.center[k] + reach * world[4 * axis + k];
      }
    } else if (shape.kind === "plane") {
      invert(world, this.inverse);
      for (let k = 0; k < 3; k++) {
        shape.normal[k] = this.facing * this.inverse[4 * k + axis];
        shape.point[k] += half[axis] * world[4 * axis + k];
      }
    } else {
      // A box is its own mirror image, so the third axis can come from the other two.
      const { axes } = this;
      axes[0].set(world[0], world[1], world[2]).normalize();
      Vector3.CrossToRef(axes[0], axes[1].set(world[4], world[5], world[6]), axes[2]).normalize();
      Vector3.CrossToRef(axes[2], axes[0], axes[1]);
      Quaternion.RotationQuaternionFromAxisToRef(axes[0], axes[1], axes[2], this.rotation).toArray(shape.rotation);
    }
    this.body.moveTo(shape);
    return true;
  }
}

import {
  type Primitive,
  PLANE,
  SHAPE_RADIUS,
  SHAPE_ROW,
  SHAPE_VECTOR,
  addScaled,
  scaled,
  vec3At,
} from "../../kernel/core.js";
import type { ColliderView } from "../colliders/sceneCollider.js";
import { unitsPerMetreOf } from "../scene/world.js";
import type { Joint, SpringChain } from "./springOptions.js";
import type { Springs } from "./springs.js";

/** Places and lengths are in the scene's world space and units. */
export interface SpringView {
  /** As they were given or found. */
  chains: readonly SpringChain[];
  /** Those that turn, chain by chain. */
  joints: readonly Joint[];
  /** For each joint: x, y and z of its two ends, and the radius of the ball at its tail. */
  heads: Float32Array;
  tails: Float32Array;
  radii: Float32Array;
  /** The surface between joined chains. */
  surface: { positions: Float32Array; triangles: Uint32Array };
  colliders: ColliderView[];
}

export function viewOf({ solver, plan, tree, figure, colliders }: Springs): SpringView {
  const units = unitsPerMetreOf(figure.root);
  const inScene = (values: ArrayLike<number>): Float32Array => Float32Array.from(values, (value) => units * value);
  const { rows, kinds } = solver.shapes;
  const own = plan.shapes.map(({ tail }, shape): Primitive => {
    const row = rows.subarray(SHAPE_ROW * shape);
    const [a, vector] = [scaled(vec3At(row, 0), units), vec3At(row.subarray(SHAPE_VECTOR), 0)];
    const [radius, radiusB] = inScene(row.subarray(SHAPE_RADIUS, SHAPE_RADIUS + 2));
    if (kinds[shape] === PLANE) return { kind: "plane", point: a, normal: vector };
    if (!tail || Math.hypot(...vector) === 0) return { kind: "sphere", center: a, radius };
    return { kind: "capsule", a, b: addScaled(a, vector, units), radius, radiusB };
  });
  return {
    chains: plan.chains,
    joints: tree.joints,
    heads: inScene(solver.heads),
    tails: inScene(solver.shown),
    radii: inScene(tree.joints.map((_, joint) => solver.radiusOf(joint))),
    surface: {
      positions: inScene(solver.surface?.points ?? []),
      triangles: solver.surface?.lattice.triangles ?? new Uint32Array(0),
    },
    colliders: [...own, ...colliders.view(units)],
  };
}

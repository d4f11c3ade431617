// Three garments cut as if by three artists, none of whom had seen the others' work or this figure.
import { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import { VertexData } from "@babylonjs/core/Meshes/mesh.vertexData.js";
import { body } from "../figure/anatomy.js";
import { ease, mix } from "../figure/curves.js";
import { type Field, gradient, type Point } from "../figure/fields.js";
import type { Figure } from "../figure/figure.js";
import { ARM } from "../figure/proportions.js";
import { type Surface, surfaceNets } from "../figure/surfaceNets.js";
import { bodyWeights, skin } from "../figure/weights.js";
import { plainMaterial, RED } from "../host/materials.js";

const { abs, cos, hypot, max, min, sin } = Math;

/** A band round the height `at`: 1 there, and 0 from `width` away. */
const band = (y: number, at: number, width: number): number => 1 - ease(0, width, abs(y - at));
const downArm = (x: number, y: number): number => (abs(x) - ARM.x) * sin(ARM.spread) + (ARM.y - y) * cos(ARM.spread);
/** Positive on the torso above `hem`, and on the arms down to `sleeve`. */
const top = (x: number, y: number, hem: number, sleeve: number): number =>
  abs(x) > 0.15 + 0.3 * max(0, 1.22 - y) ? sleeve - downArm(x, y) : y - hem;

interface Pattern {
  name: string;
  color: string;
  /** How far it stands off the skin; negative where it is cut too small. */
  gap: Field;
  /** Positive where there is cloth. */
  keep: Field;
}

const PATTERNS: Pattern[] = [
  {
    name: "Leggings",
    color: "#2f4468",
    gap: (_x, y, z) => 0.005 - 0.009 * band(y, 0.72, 0.14) * ease(-0.02, 0.06, z) - 0.008 * band(y, 0.33, 0.1),
    keep: (x, y) => min(1.04 - y, y - 0.14, 0.24 - abs(x)),
  },
  {
    name: "Shirt",
    color: RED,
    gap: (_x, y, z) => 0.009 + 0.016 * band(y, 1.07, 0.16) - 0.014 * band(y, 1.3, 0.07) * ease(0, -0.06, z),
    keep: (x, y, z) => min(top(x, y, 0.96, 0.13), 1.43 - y, hypot(x, y - 1.45, z - 0.03) - 0.085),
  },
  {
    name: "Jacket",
    color: "#5d7a68",
    gap: (_x, y) => 0.02 - 0.006 * band(y, 1.07, 0.14),
    keep: (x, y, z) =>
      min(
        top(x, y, 0.98, 0.44),
        1.44 - y,
        hypot(x, y - 1.45, z) - 0.085,
        max(-z, abs(x) - 0.012 - 0.2 * max(0, y - 1.12)),
      ),
  },
];

/** The part of a surface where `keep` is positive, cut through its faces so that hems are straight. */
function cut({ positions, indices }: Surface, keep: Field): Pick<Surface, "positions" | "indices"> {
  const pointOf = (vertex: number): Point => [
    positions[3 * vertex],
    positions[3 * vertex + 1],
    positions[3 * vertex + 2],
  ];
  const made = new Map<string, number>(),
    kept = { positions: [] as number[], indices: [] as number[] };
  const vertexBetween = (a: number, b: number): number => {
    const key = `${min(a, b)} ${max(a, b)}`,
      [p, q] = [pointOf(a), pointOf(b)];
    const t = a === b ? 0 : keep(...p) / (keep(...p) - keep(...q));
    if (!made.has(key)) made.set(key, kept.positions.push(...p.map((value, k) => mix(value, q[k], t))) / 3 - 1);
    return made.get(key)!;
  };
  for (let i = 0; i < indices.length; i += 3) {
    const corners = [0, 1, 2].flatMap((k) => {
      const [a, b] = [indices[i + k], indices[i + ((k + 1) % 3)]],
        inside = keep(...pointOf(a)) > 0;
      return [
        ...(inside ? [vertexBetween(a, a)] : []),
        ...(inside !== keep(...pointOf(b)) > 0 ? [vertexBetween(a, b)] : []),
      ];
    });
    for (let k = 2; k < corners.length; k++) kept.indices.push(corners[0], corners[k - 1], corners[k]);
  }
  return kept;
}

/** Innermost first. */
export function tailorOutfit({ root, skeleton }: Figure): Mesh[] {
  return PATTERNS.map(({ name, color, gap, keep }) => {
    const field: Field = (x, y, z) => body(x, y, z) - gap(x, y, z);
    const { positions, indices } = cut(surfaceNets(field, [-0.648, -0.07, -0.2], [0.65, 1.78, 0.26], 0.016), keep);
    const normals = positions.flatMap((x, i) =>
      i % 3 ? [] : gradient(field, x, positions[i + 1], positions[i + 2], 0.006),
    );
    const mesh = new Mesh(name, root.getScene(), root);
    Object.assign(new VertexData(), { positions, indices, normals }, skin(positions, bodyWeights)).applyToMesh(mesh);
    const material = Object.assign(plainMaterial(root.getScene(), color, 0.75), {
      backFaceCulling: false,
      twoSidedLighting: true,
    });
    return Object.assign(mesh, { skeleton, material, alwaysSelectAsActiveMesh: true });
  });
}

import type { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import type { FitProblem, FittedGarment, HumanBoneName, MadeFor } from "../../kernel/core.js";
import type { WearerReading } from "./bodies.js";
import type { Garment } from "./garments.js";

export interface PoorFit {
  mesh: Mesh;
  /** "inside": under the wearer's surface. "stretched": more than 2.5 times as large or as small. "folded": turned over. */
  problem: FitProblem;
  /** The wearer's bone that it is by. */
  bone: HumanBoneName;
  vertices: number[];
  /** The depth in metres, or the factor of the stretch. */
  worst: number;
}

export interface WornGarmentReport {
  meshes: Mesh[];
  /** What told the shape of the body that it was made for: `from`, the wearer, its own skeleton, or its shape alone. */
  madeFor: MadeFor;
  /** Its size, as a multiple of what it was. */
  scale: number;
  /** The names of the bones that it brought, and of the wearer's morph targets that it follows. */
  bones: string[];
  morphs: string[];
  /** The largest first. */
  poorFits: PoorFit[];
}

export interface WearReport {
  /** Innermost first. */
  garments: WornGarmentReport[];
  milliseconds: number;
  toString(): string;
}

const MADE_FOR: Record<MadeFor, string> = {
  from: "fitted from the body that it was made for",
  wearer: "made for this body",
  skeleton: "fitted by its own skeleton and shape",
  shape: "fitted by its shape alone",
};

export function reportOf(
  { meshes, pointsOfMesh, ownBones }: Garment,
  fit: FittedGarment,
  { data, leaders }: WearerReading,
): WornGarmentReport {
  const { names, parents } = data.bones;
  const nameOf = (bone: number): HumanBoneName => (bone < 0 ? "hips" : (names[bone] ?? nameOf(parents[bone])));
  const width = (3 * fit.skin.joints.length) / fit.points.length;
  const poorFits = meshes.flatMap((mesh, s) =>
    (Object.keys(fit.problems) as FitProblem[]).flatMap((problem) => {
      const found = new Map<HumanBoneName, PoorFit>();
      pointsOfMesh[s].forEach((point, vertex) => {
        const amount = fit.problems[problem][point];
        if (!(amount > 0)) return;
        const bone = nameOf(fit.skin.joints[width * point]);
        if (!found.has(bone)) found.set(bone, { mesh, problem, bone, vertices: [], worst: 0 });
        found.get(bone)!.vertices.push(vertex);
        found.get(bone)!.worst = Math.max(found.get(bone)!.worst, amount);
      });
      return [...found.values()];
    }),
  );
  return {
    meshes,
    madeFor: fit.madeFor,
    scale: fit.scale,
    bones: ownBones.map(({ bone }) => bone.name),
    morphs: leaders.filter((_, i) => fit.morphs[i]).map(({ name }) => name),
    poorFits: poorFits.sort((a, b) => b.vertices.length - a.vertices.length),
  };
}

function describePoorFit({ problem, bone, vertices, worst }: PoorFit): string {
  const how = {
    inside: `up to ${Math.ceil(1000 * worst)} mm inside`,
    stretched: `stretched up to ${worst.toFixed(1)} times`,
    folded: "folded",
  }[problem];
  return `  By the ${bone}: ${vertices.length} ${vertices.length > 1 ? "vertices" : "vertex"} ${how}`;
}

export function makeReport(garments: WornGarmentReport[], milliseconds: number): WearReport {
  const linesOf = ({ meshes, madeFor, poorFits }: WornGarmentReport): string[] => [
    `${meshes.map(({ name }) => `"${name}"`).join(", ")}: ${MADE_FOR[madeFor]}`,
    ...poorFits.map(describePoorFit),
  ];
  return { garments, milliseconds, toString: () => garments.flatMap(linesOf).join("\n") };
}

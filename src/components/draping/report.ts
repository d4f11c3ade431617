import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import { type Looseness, VERTEX_KINDS, type VertexKind } from "../../kernel/core.js";
import type { Avatar } from "../avatar/avatar.js";
import type { ClippingReport } from "../clipping/report.js";
import type { Joint } from "../springs/springOptions.js";

export interface GarmentReport {
  /** Those that have a share in its cloth or its trim. */
  meshes: AbstractMesh[];
  /** Each stretch of it that hangs, longest first, with its length in metres. */
  parts: { why: Looseness; length: number }[];
  /** Whether springs move it by bones of its own, so that it needs no cloth. */
  hasBones: boolean;
}

export interface MeshReport {
  mesh: AbstractMesh;
  /** How many of its vertices were taken to be of each kind. */
  vertices: Record<VertexKind, number>;
}

export interface AvatarReport {
  /** False if any of it was read from its bones alone. */
  isHumanoid: boolean;
  meshes: MeshReport[];
  /** Innermost first. */
  garments: GarmentReport[];
  /** The chains of bones that springs move, each from its root. */
  chains: Joint[][];
  /** Missing if there was no search. */
  clipping: ClippingReport | undefined;
  /** What was left undone, and why. */
  skipped: { mesh?: AbstractMesh; reason: string }[];
  milliseconds: number;
  toString(): string;
}

export function meshReportsOf(avatar: Avatar): MeshReport[] {
  return avatar.meshes.map((mesh) => {
    const counts = VERTEX_KINDS.map(() => 0);
    for (const kind of avatar.kindsOf(mesh)) if (kind >= 0) counts[kind]++;
    return {
      mesh,
      vertices: Object.fromEntries(VERTEX_KINDS.map((kind, i) => [kind, counts[i]])) as MeshReport["vertices"],
    };
  });
}

export function makeReport(facts: Omit<AvatarReport, "toString">): AvatarReport {
  const { isHumanoid, meshes, garments, chains, clipping, skipped, milliseconds } = facts;
  const namesOf = (list: { name: string }[]): string => list.map(({ name }) => `"${name}"`).join(", ");
  const kindsOf = ({ vertices }: MeshReport): string =>
    VERTEX_KINDS.filter((kind) => vertices[kind] > 0)
      .map((kind) => `${vertices[kind]} ${kind}`)
      .join(", ");
  const lines = (): string[] => [
    `${isHumanoid ? "A humanoid" : "A rig that is not a humanoid"}, read and dressed in ${Math.round(milliseconds)} ms`,
    garments.length > 0
      ? "Garments, innermost first:"
      : chains.length > 0
        ? "No garment on it hangs."
        : "Nothing on it hangs.",
    ...garments.map(
      ({ meshes: own, parts, hasBones }) =>
        `  ${namesOf(own)}: hangs ${Math.round(100 * parts[0].length)} cm, as it ${[...new Set(parts.map(({ why }) => why))].join(", and ")}${hasBones ? "; it swings by its own bones" : ""}`,
    ),
    ...(chains.length > 0 ? [`Springs, from: ${namesOf(chains.map(([root]) => root))}`] : []),
    "Vertices:",
    ...meshes.map((report) => `  "${report.mesh.name}": ${kindsOf(report)}`),
    ...(clipping ? [`Clipping: ${clipping}`] : []),
    ...skipped.map(({ mesh, reason }) => `Skipped${mesh ? ` "${mesh.name}"` : ""}: ${reason}`),
  ];
  return { ...facts, toString: () => lines().join("\n") };
}

// The library's reports as plain JSON and as lines, with names for meshes and without timings, so that runs compare equal.
import type { AnyDrapeBehavior, AvatarReport, ClippingRegion } from "../../index.js";
import { quoted } from "../io/terminal.js";

export interface Described {
  facts: object;
  lines: string[];
}

const REGIONS_LISTED = 20;

const namesOf = (list: { name: string }[]): string[] => list.map(({ name }) => name);
const listed = (list: { name: string }[]): string => namesOf(list).map(quoted).join(", ");
export const millimetres = (metres: number): string => `${(1000 * metres).toFixed(1)} mm`;

/** A region that is only nearer than the clearance is not through. */
export const piercing = (regions: ClippingRegion[]): ClippingRegion[] =>
  regions.filter(({ depth }) => depth > 0).sort((a, b) => b.depth - a.depth);

export function describeRegions(regions: ClippingRegion[]): Described {
  return {
    facts: regions.map(({ mesh, against, depth, area, vertices, worstPose }) => ({
      mesh: mesh.name,
      against: namesOf(against),
      depth,
      area,
      vertices: vertices.length,
      pose: worstPose.description,
      clip: worstPose.animationGroup?.name,
      frame: worstPose.frame,
    })),
    lines: [
      ...regions
        .slice(0, REGIONS_LISTED)
        .map(
          ({ mesh, against, depth, area, worstPose }) =>
            `${millimetres(depth).padStart(10)}  ${quoted(mesh.name)} against ${listed(against)}, over ${(1e4 * area).toFixed(1)} cm², in ${worstPose.description}`,
        ),
      ...(regions.length > REGIONS_LISTED
        ? [`  and ${regions.length - REGIONS_LISTED} shallower, which --json lists`]
        : []),
    ],
  };
}

export function describeAvatar({ isHumanoid, meshes, garments, chains, skipped }: AvatarReport): Described {
  const kindsOf = (vertices: Record<string, number>): string =>
    Object.entries(vertices)
      .flatMap(([kind, count]) => (count > 0 ? `${count} ${kind}` : []))
      .join(", ");
  return {
    facts: {
      isHumanoid,
      meshes: meshes.map(({ mesh, vertices }) => ({ name: mesh.name, vertices })),
      garments: garments.map((garment) => ({ ...garment, meshes: namesOf(garment.meshes) })),
      chains: chains.map(namesOf),
      skipped: skipped.map(({ mesh, reason }) => ({ mesh: mesh?.name, reason })),
    },
    lines: [
      isHumanoid ? "A humanoid" : "A rig that is not a humanoid",
      "Vertices:",
      ...meshes.map(({ mesh, vertices }) => `  ${quoted(mesh.name)}: ${kindsOf(vertices)}`),
      garments.length > 0 ? "Garments that hang, innermost first:" : "No garment hangs.",
      ...garments.map(
        ({ meshes: own, parts }) => `  ${listed(own)}: ${Math.round(100 * parts[0].length)} cm, as it ${parts[0].why}`,
      ),
      ...(chains.length > 0 ? [`Springs, from: ${listed(chains.map(([first]) => first))}`] : []),
      ...skipped.map(({ mesh, reason }) => `Skipped${mesh ? ` ${quoted(mesh.name)}` : ""}: ${reason}`),
    ],
  };
}

export function describeBehaviors(title: string, all: readonly AnyDrapeBehavior[]): Described {
  const facts = all.map(({ name, attachedNode }) => ({ type: name, node: attachedNode!.name }));
  const linesOf = (type: string): string =>
    `  ${type} on ${facts.flatMap((one) => (one.type === type ? quoted(one.node) : [])).join(", ")}`;
  return { facts, lines: all.length > 0 ? [title, ...[...new Set(facts.map(({ type }) => type))].map(linesOf)] : [] };
}

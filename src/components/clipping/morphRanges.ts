import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { MorphTarget } from "@babylonjs/core/Morph/morphTarget.js";
import { authoredOf } from "../mesh/meshBinding.js";
import { targetsOf } from "../mesh/morphCopy.js";
import type { Surface } from "../mesh/surface.js";
import { slotOf } from "./clippingFixBehavior.js";
import { forEachVertex } from "./layers.js";
import { isBakedCorrective, isCorrective } from "../mesh/correctiveTargets.js";
import { type MorphRange, shareOf } from "./meshFix.js";

/** A morph this near to an end has nowhere to go on that side. */
const AT_END = 0.01;

export const ownTargetsOf = (mesh: AbstractMesh): MorphTarget[] =>
  targetsOf(authoredOf(mesh).morphTargetManager).filter(
    (target) => target.hasPositions && !isCorrective(target) && !isBakedCorrective(target),
  );

/** Each way that the meshes' morph targets can go. Those of one name are taken to move together, led by the innermost. */
export function morphRangesOf(meshes: AbstractMesh[], least: number, most: number): MorphRange[] {
  const leaders: Pick<MorphRange, "mesh" | "target">[] = [];
  for (const mesh of meshes) {
    for (const target of ownTargetsOf(mesh)) {
      if (!leaders.some((leader) => leader.mesh !== mesh && leader.target.name === target.name))
        leaders.push({ mesh, target });
    }
  }
  return leaders.flatMap((leader) => {
    const from = leader.target.influence;
    const ends = [...(most - from > AT_END ? [most] : []), ...(from - least > AT_END ? [least] : [])];
    return ends.map((to) => ({ ...leader, from, to }));
  });
}

/** The target of a mesh that moves with a morph. */
export const followerOf = (mesh: AbstractMesh, { mesh: leader, target }: MorphRange): MorphTarget | undefined =>
  mesh === leader ? target : ownTargetsOf(mesh).find(({ name }) => name === target.name);

/** How far a morph, with the active corrections that follow it, moves each point on the way to its end; undefined if not at all. */
export function movesOf(surface: Surface, morph: MorphRange): Float32Array | undefined {
  const moves = surface.sources.map(({ mesh }) => {
    const target = followerOf(mesh, morph);
    const base = authoredOf(mesh).geometry!.getVerticesData("position")!;
    const parts = target ? [{ target, by: morph.to - target.influence }] : [];
    for (const { correction, target: own, active } of slotOf(mesh)?.drawn?.targets.entries ?? []) {
      if (correction.morph?.target !== morph.target || !active) continue;
      parts.push({ target: own, by: shareOf(correction.morph, morph.to) - own.influence });
    }
    return {
      base,
      parts: parts
        .map(({ target, by }) => ({ positions: target.getPositions()!, by }))
        .filter(({ positions }) => positions.length === base.length),
    };
  });
  if (moves.every(({ parts }) => parts.length === 0)) return undefined;
  const out = new Float32Array(3 * surface.pointCount);
  forEachVertex(surface, (s, vertex, point) => {
    if (surface.welded.vertexOfPoint[point] !== surface.firstVertices[s] + vertex) return;
    const { base, parts } = moves[s];
    for (const { positions, by } of parts) {
      for (let k = 0; k < 3; k++) out[3 * point + k] += by * (positions[3 * vertex + k] - base[3 * vertex + k]);
    }
  });
  return out;
}

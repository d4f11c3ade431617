import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { MorphTarget } from "@babylonjs/core/Morph/morphTarget.js";
import { authoredOf } from "../mesh/meshBinding.js";
import { targetsOf } from "../mesh/morphCopy.js";
import type { Surface } from "../mesh/surface.js";
import { slotOf } from "./clippingFixBehavior.js";
import { forEachVertex } from "./layers.js";
import { type Slider, TARGET_PREFIX } from "./meshFix.js";

/** A slider this near to an end has nowhere to go on that side. */
const AT_END = 0.01;

export const ownTargetsOf = (mesh: AbstractMesh): MorphTarget[] =>
  targetsOf(authoredOf(mesh).morphTargetManager).filter((target) => target.hasPositions && !target.name?.startsWith(TARGET_PREFIX));

/** Each way that the meshes' morph targets can go. Those of one name are taken to move together, led by the innermost. */
export function slidersOf(meshes: AbstractMesh[]): Slider[] {
  const leaders: Pick<Slider, "mesh" | "target">[] = [];
  for (const mesh of meshes) {
    for (const target of ownTargetsOf(mesh)) {
      if (!leaders.some((leader) => leader.mesh !== mesh && leader.target.name === target.name)) leaders.push({ mesh, target });
    }
  }
  return leaders.flatMap((leader) => {
    const from = leader.target.influence;
    return [1, 0].filter((to) => (to === 1 ? to - from : from) > AT_END).map((to) => ({ ...leader, from, to }));
  });
}

/** How far a slider, with the active corrections that follow it, moves each point on the way to its end; undefined if not at all. */
export function movesOf(surface: Surface, slider: Slider): Float32Array | undefined {
  const moves = surface.sources.map(({ mesh }) => {
    const target = mesh === slider.mesh ? slider.target : ownTargetsOf(mesh).find(({ name }) => name === slider.target.name);
    const base = authoredOf(mesh).geometry!.getVerticesData("position")!;
    const parts = target ? [{ target, by: slider.to - target.influence }] : [];
    for (const { correction, target: own, active } of slotOf(mesh)?.drawn?.targets.entries ?? []) {
      if (correction.slider?.target !== slider.target || !active) continue;
      parts.push({ target: own, by: Number(correction.slider.to === slider.to) - own.influence });
    }
    return {
      base, parts: parts.map(({ target, by }) => ({ positions: target.getPositions()!, by })).filter(({ positions }) =>
        positions.length === base.length),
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

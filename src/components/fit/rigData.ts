// A surface's skin and morphs as the kernel wants them, and the way back.
import type { Geometry } from "@babylonjs/core/Meshes/geometry.js";
import type { SkinWeights } from "../../kernel/core.js";
import { targetsOf } from "../mesh/morphCopy.js";
import type { Surface } from "../mesh/surface.js";

/** Per welded point, by each mesh's own joint indices. A point that no bone moves has no weights. */
export function skinOf({ influences, pointCount, sources, sourceOfPoint, firstJoints }: Surface): SkinWeights {
  const width = sources.some(({ authored }) => authored.numBoneInfluencers > 4) ? 8 : 4;
  const [joints, weights] = [new Uint16Array(width * pointCount), new Float32Array(width * pointCount)];
  sourceOfPoint.forEach((s, point) => {
    for (let i = influences.starts[point], at = width * point; i < influences.starts[point + 1]; i++, at++) {
      const joint = influences.joints[i] - firstJoints[s];
      if (joint === sources[s].bones.length) continue;
      joints[at] = joint;
      weights[at] = influences.weights[i];
    }
  });
  return { joints, weights };
}

/** For each morph target, by index, every welded point's displacement in bind space. */
export function morphsOf({ sources, sourceOfPoint, firstVertices, bindMatrices, welded }: Surface): Float32Array[] {
  const targets = sources.map(({ authored }) =>
    targetsOf(authored.morphTargetManager).map((target) => target.getPositions()),
  );
  return Array.from({ length: Math.max(...targets.map(({ length }) => length)) }, (_, index) => {
    const morph = new Float32Array(welded.positions.length);
    sourceOfPoint.forEach((s, point) => {
      const [morphed, { base }, m] = [targets[s][index], sources[s], bindMatrices[s]];
      if (morphed?.length !== base.length) return;
      const at = 3 * (welded.vertexOfPoint[point] - firstVertices[s]);
      const [x, y, z] = [morphed[at] - base[at], morphed[at + 1] - base[at + 1], morphed[at + 2] - base[at + 2]];
      for (let k = 0; k < 3; k++) morph[3 * point + k] = x * m[k] + y * m[4 + k] + z * m[8 + k];
    });
    return morph;
  });
}

/** Writes the rows `picked` of a skin of `width` 4 or 8. */
export function writeSkin(
  geometry: Geometry,
  { joints, weights }: SkinWeights,
  width: number,
  picked: ArrayLike<number>,
): void {
  for (const [first, suffix] of [
    [0, ""],
    [4, "Extra"],
  ] as const) {
    for (const [kind, values] of [
      [`matricesIndices${suffix}`, joints],
      [`matricesWeights${suffix}`, weights],
    ] as const) {
      const valueAt = (_: number, i: number): number => values[width * picked[i >> 2] + first + (i & 3)];
      if (first >= width) geometry.removeVerticesData(kind);
      else geometry.setVerticesData(kind, new Float32Array(4 * picked.length).map(valueAt), false, 4);
    }
  }
}

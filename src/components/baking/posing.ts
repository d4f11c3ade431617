// Morphing and skinning as the GPU does them. Baking must match that, or undo it.
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import { type Affine, identity } from "../scene/affine.js";
import type { Authored } from "../mesh/meshLayer.js";
import { BUFFER_OF_MORPH, targetsOf, withoutHandedness } from "../mesh/morphCopy.js";

/** The kinds of morph data that change with a mesh's shape. Each has three numbers a vertex. */
export const SHAPE_KINDS = ["Positions", "Normals", "Tangents"] as const;

export type ShapeKind = (typeof SHAPE_KINDS)[number];

/** A copy of a buffer, as a morph target would hold it. */
export function unmorphed({ geometry }: Pick<Authored, "geometry">, kind: ShapeKind): Float32Array | undefined {
  if (geometry!.getVertexBuffer(BUFFER_OF_MORPH[kind])?.getSize() !== (kind === "Tangents" ? 4 : 3)) return undefined;
  const data = geometry!.getVerticesData(BUFFER_OF_MORPH[kind])!;
  return kind === "Tangents" ? withoutHandedness(data) : new Float32Array(data);
}

export function morphed(look: Authored, kind: ShapeKind): Float32Array | undefined {
  const base = unmorphed(look, kind),
    sum = base?.slice(),
    targets = targetsOf(look.morphTargetManager);
  // A manager morphs only the kinds that all of its targets have.
  if (!base || !sum || !targets.every((target) => target[`get${kind}`]())) return sum;
  for (const target of targets) {
    const data = target[`get${kind}`]()!,
      { influence } = target;
    if (influence) for (let i = 0; i < sum.length; i++) sum[i] += influence * (data[i] - base[i]);
  }
  return sum;
}

/** Gives each vertex's skinning matrix in the present pose, which it reuses. */
export function blendedJoints(
  mesh: AbstractMesh,
  { geometry, numBoneInfluencers }: Authored,
): (vertex: number) => Affine {
  const sets = (!mesh.skeleton || numBoneInfluencers === 0 ? [] : numBoneInfluencers > 4 ? ["", "Extra"] : [""])
    .map((suffix) => [
      geometry!.getVerticesData(`matricesIndices${suffix}`)!,
      geometry!.getVerticesData(`matricesWeights${suffix}`)!,
    ])
    .filter(([joints, weights]) => joints && weights);
  const blend = identity();
  if (sets.length === 0) return () => blend;
  mesh.skeleton!.prepare(true);
  const matrices = mesh.skeleton!.getTransformMatrices(mesh);
  return (vertex) => {
    let total = 0;
    blend.fill(0);
    for (const [joints, weights] of sets) {
      for (let i = 4 * vertex; i < 4 * vertex + 4; i++) {
        total += weights[i];
        if (weights[i] !== 0) for (let k = 0; k < 15; k++) blend[k] += weights[i] * matrices[16 * joints[i] + k];
      }
    }
    // Weights that do not add up to 1 scale w too, and the perspective divide takes that out again.
    for (let k = 0; k < 15; k++) blend[k] = total > 0 ? blend[k] / total : Number(k % 5 === 0);
    return blend;
  };
}

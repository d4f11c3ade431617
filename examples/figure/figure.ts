import type { AnimationGroup } from "@babylonjs/core/Animations/animationGroup.js";
import type { Skeleton } from "@babylonjs/core/Bones/skeleton.js";
import { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import { VertexData } from "@babylonjs/core/Meshes/mesh.vertexData.js";
import { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import type { Scene } from "@babylonjs/core/scene.js";
import { body, hair, shoes } from "./anatomy.js";
import { bakeClip } from "./clips.js";
import { tailorDress } from "./dress.js";
import { MOTIONS, type ClipName } from "./motions.js";
import { Performer } from "./performer.js";
import { createRig } from "./rig.js";
import { surfaceNets, type Surface } from "./surfaceNets.js";
import { bodyWeights, dressWeights, hairWeights, skin, type Weighting } from "./weights.js";

export interface Figure {
  root: TransformNode;
  skeleton: Skeleton;
  body: Mesh;
  hair: Mesh;
  shoes: Mesh;
  dress: Mesh;
  /** Each loops on the spot. `performer.play(name)` adds the travel and the twirl. */
  clips: Record<ClipName, AnimationGroup>;
  performer: Performer;
}

/**
 * A skinned, dressed mannequin of 1.7 m, in her rest pose at the origin and facing +z.
 * She has no materials and needs no DOM, so this also runs under NullEngine. `coarseness` scales the size of her faces.
 */
export function createFigure(scene: Scene, coarseness = 1): Figure {
  const root = new TransformNode("Figure", scene),
    rig = createRig(root);

  const addMesh = (name: string, surface: Surface, weighting: Weighting): Mesh => {
    const mesh = new Mesh(name, scene, root);
    Object.assign(new VertexData(), surface, skin(surface.positions, weighting)).applyToMesh(mesh);
    mesh.skeleton = rig.skeleton;
    mesh.alwaysSelectAsActiveMesh = true; // a skinned mesh keeps the bounds of its rest pose
    return mesh;
  };
  const baked = Object.entries(MOTIONS).map(([name, motion]) => [name, bakeClip(name, motion, rig)]);
  const clips = Object.fromEntries(baked) as Figure["clips"];

  return {
    root,
    skeleton: rig.skeleton,
    body: addMesh(
      "Body",
      surfaceNets(body, [-0.606, -0.03, -0.16], [0.6, 1.73, 0.22], 0.012 * coarseness),
      bodyWeights,
    ),
    hair: addMesh(
      "Hair",
      surfaceNets(hair, [-0.102, 1.5, -0.18], [0.102, 1.73, 0.13], 0.0068 * coarseness),
      hairWeights,
    ),
    shoes: addMesh(
      "Shoes",
      surfaceNets(shoes, [-0.19, -0.016, -0.08], [0.19, 0.09, 0.21], 0.007 * coarseness),
      bodyWeights,
    ),
    dress: addMesh("Dress", tailorDress(), dressWeights),
    clips,
    performer: new Performer(root, clips),
  };
}

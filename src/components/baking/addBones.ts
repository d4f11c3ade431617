// Gives a garment's meshes new bones and weights, in a way that can be undone.
import { Bone } from "@babylonjs/core/Bones/bone.js";
import { Skeleton } from "@babylonjs/core/Bones/skeleton.js";
import { Matrix, Quaternion, Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import type { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import {
  type BakedChain,
  type Blend,
  blendOf,
  countUp,
  nearestCorners,
  type RestCloth,
  subtract,
  type Vec3,
} from "../../kernel/core.js";
import { moved } from "../avatar/anatomy.js";
import { dress } from "../mesh/meshLayer.js";
import type { Surface } from "../mesh/surface.js";
import { copyGeometry } from "../mesh/vertexBuffers.js";
import { nodeOf } from "../springs/figureJoints.js";
import { isBone, type Joint } from "../springs/springOptions.js";
import type { Driver } from "./garmentBones.js";

/** Bones that a bake has given up. One stays in its skeleton, unused, for as long as a later one needs its place. */
const retired = new WeakSet<Bone>();

export interface NewBones {
  /** For each chain: its joints, and where the last one's bone ends. */
  chains: { joints: Joint[]; tip: Vec3 }[];
  undo(): void;
}

export interface Rigged {
  surface: Surface;
  rest: RestCloth;
  drivers: Driver[];
  chains: BakedChain[];
  blends: (Blend | undefined)[];
  /** The most bones on one vertex. */
  width: number;
}

/** No Behavior may be drawing the meshes. Their geometry is copied, since clones may share it. */
export function addBones(rigged: Rigged, name: string): NewBones {
  const { surface, drivers, chains } = rigged;
  const scene = surface.sources[0].mesh.getScene();
  const undos: (() => void)[] = [];
  const placesOf = ({ places, driver }: BakedChain): Vec3[] =>
    places.map((place) => moved(place, drivers[driver].toOwn));
  const offsets = chains.map((chain) =>
    placesOf(chain).map((place, i, all) => (i > 0 ? subtract(place, all[i - 1]) : place)),
  );
  const nameOf = (chain: number, row: number): string => `${name}_spring${chain}_${row}`;

  // Nodes drive the bones wherever they drive the parent, so that several skeletons share them and they can be exported.
  const nodes = chains.map(({ driver }, chain) => {
    let parent = drivers[driver].joint;
    return isBone(parent)
      ? undefined
      : offsets[chain].slice(0, -1).map((offset, row) => {
          parent = Object.assign(new TransformNode(nameOf(chain, row), scene), {
            parent,
            position: Vector3.FromArray(offset),
            rotationQuaternion: Quaternion.Identity(),
          });
          return parent;
        });
  });
  undos.push(() => nodes.forEach((line) => line?.[0].dispose()));

  /** For each skeleton, its bone for each driver and each new bone, where it has one. */
  const tables = new Map<Skeleton, (Bone | undefined)[]>();
  const extend = (skeleton: Skeleton, own: (Bone | undefined)[]): void => {
    const added: Bone[] = [];
    let index = Math.max(...skeleton.bones.map((bone) => bone.getIndex()));
    chains.forEach(({ driver, firstBone }, chain) => {
      let parent = own[driver];
      for (let row = 0; parent && row + 1 < offsets[chain].length; row++) {
        const local = Matrix.Translation(...offsets[chain][row]);
        added.push(
          (own[firstBone + row] = parent = new Bone(nameOf(chain, row), skeleton, parent, local, null, null, ++index)),
        );
        if (nodes[chain]) parent.linkTransformNode(nodes[chain][row]);
      }
    });
    tables.set(skeleton, own);
    refresh(skeleton);
    undos.push(() => {
      for (const bone of added) {
        retired.add(bone);
        if (bone.getTransformNode()) bone.linkTransformNode(null);
      }
      while (retired.has(skeleton.bones.at(-1)!)) skeleton.bones.at(-1)!.dispose();
      refresh(skeleton);
    });
  };

  surface.sources.forEach((source, s) => {
    const mesh = source.mesh as Mesh;
    const { skeleton: before, geometry, numBoneInfluencers, morphTargetManager } = mesh;
    const skeleton = source.skeleton ?? new Skeleton(name, `${name}_${mesh.uniqueId}`, scene);
    if (!source.skeleton) {
      const node = Object.assign(new TransformNode(`${name}_root`, scene), { parent: mesh });
      new Bone(node.name, skeleton, null, Matrix.Identity(), null, null, 0).linkTransformNode(node);
      undos.push(() => (node.dispose(), skeleton.dispose()));
      // A mesh's primitives all lie in its own space.
      extend(
        skeleton,
        drivers.map(({ joint, mesh: its }) => (joint === its ? skeleton.bones[0] : undefined)),
      );
    } else if (!tables.has(skeleton)) {
      extend(
        skeleton,
        drivers.map(({ joint }) => skeleton.bones.find((bone) => bone.getIndex() >= 0 && nodeOf(bone) === joint)),
      );
    }
    const copy = copyGeometry(geometry!, `${geometry!.id}-bones`);
    const { joints, weights } = skinOf(rigged, s, geometry!.getVerticesData("position")!, tables.get(skeleton)!);
    const width = joints.length;
    ["", "Extra"].slice(0, width).forEach((suffix, set) => {
      copy.setVerticesData(`matricesIndices${suffix}`, joints[set], false, 4);
      copy.setVerticesData(`matricesWeights${suffix}`, weights[set], false, 4);
    });
    mesh.skeleton = skeleton;
    dress(mesh, { geometry: copy, numBoneInfluencers: 4 * width, morphTargetManager });
    undos.push(() => {
      if (mesh.geometry !== copy || geometry!.isDisposed()) return;
      dress(mesh, { geometry: geometry!, numBoneInfluencers, morphTargetManager: mesh.morphTargetManager });
      mesh.skeleton = before;
      if (copy.meshes.length === 0) copy.dispose();
    });
  });

  const bones = [...tables.values()];
  return {
    chains: chains.map(({ firstBone, knots }, chain) => ({
      joints: nodes[chain] ?? knots.slice(1).map((_, row) => bones.find((own) => own[firstBone])![firstBone + row]!),
      tip: offsets[chain].at(-1)!,
    })),
    undo: () =>
      undos
        .splice(0)
        .reverse()
        .forEach((undo) => undo()),
  };
}

/** Babylon compiles the number of bones into a shader. */
function refresh(skeleton: Skeleton): void {
  skeleton._markAsDirty();
  skeleton.prepare(true);
  for (const mesh of skeleton.getScene().meshes) if (mesh.skeleton === skeleton) mesh._markSubMeshesAsAttributesDirty();
}

/** In sets of four. `positions` are the mesh's own, which are fewer than the cloth's if that was subdivided. */
function skinOf(
  { surface, rest, blends, width }: Rigged,
  s: number,
  positions: ArrayLike<number>,
  bones: (Bone | undefined)[],
): { joints: Float32Array[]; weights: Float32Array[] } {
  const { base, triangles } = surface.sources[s];
  const vertices =
    positions.length === base.length
      ? countUp(base.length / 3)
      : nearestCorners({ positions: base, indices: triangles }, Float32Array.from(positions)).nearest;
  const [joints, weights] = [0, 1].map(() =>
    Array.from({ length: width / 4 }, () => new Float32Array(4 * vertices.length)),
  );
  const indices = bones.map((bone) => bone?.getIndex());
  vertices.forEach((vertex, i) => {
    const point = surface.welded.pointOfVertex[surface.firstVertices[s] + vertex];
    const isKnown = ([bone, weight]: Blend[0]): boolean => weight > 0 && indices[bone] !== undefined;
    const wanted = blends[point]?.filter(isKnown);
    const blend = (wanted?.length ? wanted : blendOf(rest.influences, point).filter(isKnown)).sort(
      (a, b) => b[1] - a[1],
    );
    const total = blend.reduce((sum, [, weight]) => sum + weight, 0);
    blend.forEach(([bone, weight], slot) => {
      joints[slot >> 2][4 * i + (slot & 3)] = indices[bone]!;
      weights[slot >> 2][4 * i + (slot & 3)] = weight / total;
    });
  });
  return { joints, weights };
}

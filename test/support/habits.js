// The habits of published avatars, each as a change to a tidy one. A habit takes `load`, which gives a fresh copy of a figure as
// { root, meshes, clips }, and returns { roots, meshes, clips } and perhaps `around`, which wraps the moment of dressing.
// Each mesh has `metadata.isGarment`, a flag for each vertex, and `metadata.isSkin`.
import { Bone } from "@babylonjs/core/Bones/bone.js";
import { Matrix, Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import { VertexData } from "@babylonjs/core/Meshes/mesh.vertexData.js";
import { MeshBVH } from "babylon-drape/kernel";
import { seededRandom } from "./geometry.js";

const SIZES = { positions: 3, normals: 3, matricesIndices: 4, matricesWeights: 4, isGarment: 1, isSkin: 1 };

const dataOf = (mesh) => ({ ...VertexData.ExtractFromMesh(mesh, true, true), ...mesh.metadata });

function build(name, data, like) {
  const mesh = new Mesh(name, like.getScene(), like.parent);
  const { positions, normals, matricesIndices, matricesWeights, indices, isGarment, isSkin } = data;
  Object.assign(new VertexData(), { positions, normals, matricesIndices, matricesWeights, indices }).applyToMesh(mesh);
  return Object.assign(mesh, { skeleton: like.skeleton, metadata: { isGarment, isSkin } });
}

/** The faces for which `keep` is true, on their own vertices. */
function withFaces(data, keep) {
  const corners = Array.from(data.indices).filter((_, corner) => keep(Math.floor(corner / 3)));
  const numbers = new Map([...new Set(corners)].map((vertex, i) => [vertex, i]));
  const picked = Object.entries(SIZES).map(([key, size]) => [
    key,
    [...numbers.keys()].flatMap((vertex) => Array.from(data[key].slice(size * vertex, size * vertex + size))),
  ]);
  return { ...Object.fromEntries(picked), indices: corners.map((vertex) => numbers.get(vertex)) };
}

function merged(parts) {
  let count = 0;
  const indices = parts.flatMap(({ positions, indices: own }) => {
    count += positions.length / 3;
    return Array.from(own, (vertex) => count - positions.length / 3 + vertex);
  });
  return {
    ...Object.fromEntries(Object.keys(SIZES).map((key) => [key, parts.flatMap((part) => Array.from(part[key]))])),
    indices,
  };
}

/** A habit that makes other meshes of the figure's. */
const remeshing = (change) => async (load) => {
  const { root, meshes, clips } = await load();
  const made = change(meshes.map(dataOf), meshes[0].skeleton).map((data, i) => build(`mesh ${i}`, data, meshes[0]));
  for (const mesh of meshes) mesh.dispose();
  return { roots: [root], meshes: made, clips };
};

const renaming = (nameOf) => async (load) => {
  const { root, meshes, clips } = await load();
  meshes[0].skeleton.bones.forEach((bone, i) => (bone.name = bone.getTransformNode().name = nameOf(bone.name, i)));
  return { roots: [root], meshes, clips };
};

const MIXAMO = [
  [/^pelvis/, "Hips"],
  [/^spine(_01)?$/, "Spine"],
  [/^spine_02/, "Spine1"],
  [/^(spine_03|chest)/, "Spine2"],
  [/^neck/, "Neck"],
  [/^head/, "Head"],
  [/^clavicle/, "Shoulder"],
  [/^upperarm/i, "Arm"],
  [/^(lowerarm|forearm)/, "ForeArm"],
  [/^hand/, "Hand"],
  [/^thigh/, "UpLeg"],
  [/^calf/, "Leg"],
  [/^foot/, "Foot"],
  [/^(ball|toes)/, "ToeBase"],
];

function asMixamo(name) {
  const side = { _l: "Left", _r: "Right" }[name.slice(-2)] ?? "";
  const finger = name.replace(
    /^(.)(.*)_0(\d)_.$/,
    (_, first, rest, number) => `Hand${first.toUpperCase()}${rest}${number}`,
  );
  return `mixamorig:${side}${MIXAMO.find(([pattern]) => pattern.test(name))?.[1] ?? finger}`;
}

function reorderBones(mesh, random) {
  const { skeleton } = mesh;
  const numbers = skeleton.bones
    .map((_, i) => i)
    .map((i) => [random(), i])
    .sort(([a], [b]) => a - b)
    .map(([, i]) => i);
  for (const bone of skeleton.bones) if (bone.getIndex() >= 0) bone._index = numbers[bone.getIndex()];
  mesh.setVerticesData(
    "matricesIndices",
    Array.from(mesh.getVerticesData("matricesIndices"), (joint) => numbers[joint]),
    false,
    4,
  );
  skeleton.bones.reverse();
  skeleton.sortBones();
  skeleton._markAsDirty();
}

export const HABITS = {
  async "as it came"(load) {
    const { root, meshes, clips } = await load();
    return { roots: [root], meshes, clips };
  },
  "merged into one mesh": remeshing((parts) => [merged(parts)]),
  "split by random materials": remeshing((parts) => {
    // Patches of a few faces each, so that every garment is cut many ways.
    const [whole, random, materials] = [merged(parts), seededRandom(7), new Map()];
    const materialOf = (face) => {
      const cell = `${[0, 1, 2].map((k) => Math.floor(whole.positions[3 * whole.indices[3 * face] + k] / 0.09))}`;
      return materials.get(cell) ?? materials.set(cell, Math.floor(5 * random())).get(cell);
    };
    return [0, 1, 2, 3, 4].map((material) => withFaces(whole, (face) => materialOf(face) === material));
  }),
  "with no skin under the clothes": remeshing((parts) => {
    const clothes = new MeshBVH(merged(parts.filter(({ isSkin }) => !isSkin[0])));
    const stripped = parts.map((part) => {
      if (!part.isSkin[0]) return part;
      const origins = Float32Array.from(part.positions, (value, i) => value - 0.01 * part.normals[i]);
      const { distances } = clothes.raycasts(origins, Float32Array.from(part.normals), 0.4);
      const near = clothes.closestPoints(Float32Array.from(part.positions)).distances;
      const isCovered = (vertex) =>
        distances[vertex] < 0.03 || (distances[vertex] < Infinity && distances[vertex] < 4 * near[vertex]);
      return withFaces(part, (face) => ![0, 1, 2].every((k) => isCovered(part.indices[3 * face + k])));
    });
    clothes.dispose();
    return stripped;
  }),
  async "with each garment on its own skeleton, reordered"(load) {
    const first = await load();
    const [figure, random] = [{ roots: [first.root], meshes: [], clips: [...first.clips] }, seededRandom(3)];
    for (const [i, mesh] of first.meshes.entries()) {
      if (mesh.metadata.isSkin[0]) {
        figure.meshes.push(mesh);
        continue;
      }
      const { root, meshes, clips } = await load();
      for (const other of [mesh, ...meshes.filter((_, j) => j !== i)]) other.dispose();
      reorderBones(meshes[i], random);
      figure.roots.push(root);
      figure.meshes.push(meshes[i]);
      figure.clips.push(...clips);
    }
    return figure;
  },
  "with Mixamo's names": renaming(asMixamo),
  "with numbered bones": renaming((_, i) => `${(37 * i) % 101}`),
  "facing -Z": remeshing((parts, skeleton) => {
    const tops = skeleton.bones.filter((bone) => !bone.getParent());
    const turn = new Bone("turn", skeleton, null, Matrix.RotationY(Math.PI));
    skeleton.bones.forEach((bone) => (bone._index = bone.getIndex()));
    for (const bone of tops) bone.setParent(turn);
    skeleton.sortBones();
    const turned = (vectors) => Array.from(vectors, (value, i) => (i % 3 === 1 ? value : -value));
    return parts.map((part) => ({ ...part, positions: turned(part.positions), normals: turned(part.normals) }));
  }),
  "with a head three times the size": remeshing((parts, skeleton) => {
    const head = skeleton.bones.find(({ name }) => name === "head");
    const joint = Vector3.TransformCoordinates(
      Vector3.Zero(),
      head.getAbsoluteInverseBindMatrix().clone().invert(),
    ).asArray();
    return parts.map((part) => {
      const shareOf = (vertex) =>
        [0, 1, 2, 3].reduce(
          (sum, k) =>
            sum + (part.matricesIndices[4 * vertex + k] === head.getIndex() ? part.matricesWeights[4 * vertex + k] : 0),
          0,
        );
      const grown = (value, i) => joint[i % 3] + (value - joint[i % 3]) * (1 + 2 * shareOf(Math.floor(i / 3)));
      return { ...part, positions: Array.from(part.positions, grown) };
    });
  }),
  async "dressed lying down"(load) {
    const { root, meshes, clips } = await load();
    const around = async (dress) => {
      root.rotate(new Vector3(1, 0, 0.4), 1.5);
      await dress();
      root.getScene().render();
      root.rotate(new Vector3(1, 0, 0.4), -1.5);
    };
    return { roots: [root], meshes, clips, around };
  },
  async "dressed in mid-clip"(load) {
    const { root, meshes, clips } = await load();
    const around = async (dress, clip) => {
      clip.start(true);
      for (let frame = 0; frame < 23; frame++) root.getScene().render();
      await dress();
    };
    return { roots: [root], meshes, clips, around };
  },
};

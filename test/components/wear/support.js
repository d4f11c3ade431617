// The gallery's figure in other builds and poses, and measures of how a garment sits on her.
import { Bone } from "@babylonjs/core/Bones/bone.js";
import { Matrix, Quaternion } from "@babylonjs/core/Maths/math.vector.js";
import { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import { VertexData } from "@babylonjs/core/Meshes/mesh.vertexData.js";
import { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import { MorphTarget } from "@babylonjs/core/Morph/morphTarget.js";
import { MorphTargetManager } from "@babylonjs/core/Morph/morphTargetManager.js";
import { MeshBVH } from "babylon-drape/kernel";
import { createFigure } from "../../../examples/figure/figure.js";
import { ARM } from "../../../examples/figure/proportions.js";
import { createRig } from "../../../examples/figure/rig.js";
import { tailorOutfit } from "../../../examples/wardrobe/outfit.js";
import { dot, minus, pointsOf } from "../../support/geometry.js";
import { drawn, drawnLocally, makeScene, meshOf } from "../../support/scene.js";

let shapes;

/** The gallery's figure with only the named meshes. Their shapes take far longer to make than to fit, so they are kept. */
function figureWith(scene, names) {
  if (!shapes) {
    const workshop = makeScene();
    tailorOutfit(createFigure(workshop, 2.2));
    shapes = new Map(
      workshop.meshes.map((mesh) => [
        mesh.name.toLowerCase(),
        [mesh.name, VertexData.ExtractFromMesh(mesh).serialize()],
      ]),
    );
  }
  const root = new TransformNode("Figure", scene);
  const figure = { root, skeleton: createRig(root).skeleton };
  for (const key of names) {
    const [name, data] = shapes.get(key);
    figure[key] = Object.assign(new Mesh(name, scene, root), { skeleton: figure.skeleton });
    VertexData.Parse(JSON.parse(JSON.stringify(data))).applyToMesh(figure[key]);
  }
  return figure;
}

/** Skin that is `depth` farther out round the trunk and thighs. */
function fattened(body, depth) {
  const [positions, normals] = ["position", "normal"].map((kind) => body.getVerticesData(kind));
  return Float32Array.from(positions, (value, i) => {
    const [x, y] = [positions[i - (i % 3)], positions[i - (i % 3) + 1]];
    return value + depth * normals[i] * Math.exp(-(((y - 1) / 0.3) ** 2) - (x / 0.25) ** 8);
  });
}

/**
 * A bare figure. `spread` is her arms' angle from upright in the bind pose, `fat` and `morph` are in metres, and `scaling`
 * changes her proportions.
 */
export function person(
  scene,
  { spread = ARM.spread, fat = 0, morph, scaling = [1, 1, 1], heading = 0, at = [0, 0, 0] } = {},
) {
  const figure = figureWith(scene, ["body"]);
  const { root, skeleton, body } = figure;
  body.setVerticesData("position", fattened(body, fat));
  const arms = skeleton.bones.filter(({ name }) => name.startsWith("upperArm"));
  for (const arm of arms)
    arm.getTransformNode().rotationQuaternion = Quaternion.RotationYawPitchRoll(
      0,
      0,
      arm.name.endsWith("r") ? spread : -spread,
    );
  body.setVerticesData("position", Float32Array.from(drawnLocally(body)));
  for (const arm of arms) {
    arm.setRestMatrix(arm.getLocalMatrix().clone());
    arm.updateMatrix(arm.getLocalMatrix().clone());
  }
  if (morph) {
    const heavy = new MorphTarget("heavy", 0, scene);
    heavy.setPositions(fattened(body, morph));
    (body.morphTargetManager = new MorphTargetManager(scene)).addTarget(heavy);
  }
  root.scaling.fromArray(scaling);
  root.position.fromArray(at);
  root.rotation.y = heading;
  return figure;
}

/** The figure as she is, with a dress, leggings, a shirt and a jacket, on bones with other names. */
export function tailor(scene, { unit = 1, heading = 0 } = {}) {
  const figure = figureWith(scene, ["body", "dress", "leggings", "shirt", "jacket"]);
  for (const bone of figure.skeleton.bones) bone.name = `mine:${bone.name}`;
  figure.root.scaling.setAll(unit);
  figure.root.rotation.y = heading;
  figure.root.position.x = 3 * unit;
  return figure;
}

/** A copy with no skeleton, where the figure's own vertices are, times `unit`. */
export const unrigged = (mesh, unit = 1) =>
  meshOf(
    `Bare ${mesh.name}`,
    {
      positions: mesh.getVerticesData("position").map((value) => unit * value),
      indices: outward(mesh.getVerticesData("position"), mesh),
    },
    mesh.getScene(),
  );

/** The mesh's faces, counter-clockwise from outside. It is taken to lie round its own middle. */
function outward(positions, mesh) {
  const [points, indices] = [pointsOf(positions), Array.from(mesh.getIndices())];
  const middle = [0, 1, 2].map((k) => points.reduce((sum, point) => sum + point[k], 0) / points.length);
  let volume = 0;
  for (let t = 0; t < indices.length; t += 3) {
    const [a, b, c] = indices.slice(t, t + 3).map((vertex) => minus(points[vertex], middle));
    volume += dot(a, [b[1] * c[2] - b[2] * c[1], b[2] * c[0] - b[0] * c[2], b[0] * c[1] - b[1] * c[0]]);
  }
  return volume > 0 ? indices : indices.reverse();
}

/** Each vertex's height over another mesh as both are drawn: negative under it. */
export function heightsOver(mesh, under, reach = Infinity) {
  const positions = drawn(under);
  const tree = new MeshBVH({ positions, indices: Uint32Array.from(outward(positions, under)) });
  const heights = Array.from(tree.signedDistances(drawn(mesh), reach));
  tree.dispose();
  return heights;
}

export const shareOf = (values, test) => values.filter(test).length / values.length;
export const median = (values) => [...values].sort((a, b) => a - b)[values.length >> 1];

export const jointOf = ({ skeleton }, name) =>
  skeleton.bones
    .find((bone) => bone.name.endsWith(name))
    .getTransformNode()
    .computeWorldMatrix(true)
    .getTranslation()
    .asArray();

/** How far a mesh reaches along the line from one joint to another, as a share of that. `near` picks the limb's own vertices. */
export function reachOf(mesh, figure, from, to, near = () => true) {
  const [start, way] = [jointOf(figure, from), minus(jointOf(figure, to), jointOf(figure, from))];
  return pointsOf(drawn(mesh)).reduce(
    (most, point, i) => (near(i) ? Math.max(most, dot(minus(point, start), way) / dot(way, way)) : most),
    -1,
  );
}

/** Gives the back of the dress's skirt to a chain of three bones that hangs from the hips. */
export function withSkirtBones({ skeleton, dress }) {
  const bones = [];
  for (const [i, offset] of [
    [0, -0.05, -0.14],
    [0, -0.22, -0.04],
    [0, -0.22, -0.04],
  ].entries()) {
    const parent = bones.at(-1) ?? skeleton.bones[0];
    const node = new TransformNode(`skirt${i}`, skeleton.getScene());
    Object.assign(node, {
      parent: parent.getTransformNode(),
      rotationQuaternion: Quaternion.Identity(),
    }).position.fromArray(offset);
    bones.push(new Bone(node.name, skeleton, parent, Matrix.Translation(...offset)));
    bones[i].linkTransformNode(node);
  }
  const [joints, weights] = ["matricesIndices", "matricesWeights"].map((kind) =>
    Float32Array.from(dress.getVerticesData(kind)),
  );
  const moved = pointsOf(dress.getVerticesData("position")).flatMap(([x, y, z], vertex) => {
    if (y > 0.8 || z > -0.1 || Math.abs(x) > 0.12) return [];
    joints.set([bones[y > 0.68 ? 0 : 1].getIndex(), 0, 0, 0], 4 * vertex);
    weights.set([1, 0, 0, 0], 4 * vertex);
    return vertex;
  });
  dress.setVerticesData("matricesIndices", joints, false, 4);
  dress.setVerticesData("matricesWeights", weights, false, 4);
  return { bones, moved };
}

// The gallery's figure, with bones of the kinds that artists add.
import { Bone } from "@babylonjs/core/Bones/bone.js";
import { Matrix, Quaternion, Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import { ARM, LEG } from "../../examples/figure/proportions.js";
import { along, minus, unit } from "./geometry.js";
import { meshOf } from "./scene.js";
import { ball, cuboid, grid } from "./shapes.js";
import { mannequin, sleeve } from "./tailoring.js";

const { cos, floor, min, PI, sin } = Math;

/** A mannequin with `addChain` and `addSkin`, which take places in her rest pose. */
export function rigged(scene) {
  const figure = mannequin(scene);
  const { skeleton, root } = figure;
  const boneOf = (name) => skeleton.bones.find((bone) => bone.name === name);
  const nodeOf = (name) => boneOf(name).getTransformNode();
  const addChain = (name, parent, places) => {
    let last = boneOf(parent);
    return places.map((place, i) => {
      const node = Object.assign(new TransformNode(`${name}${i}`, figure.scene), {
        parent: last?.getTransformNode() ?? root,
      });
      node.position = Vector3.TransformCoordinates(
        new Vector3(...place),
        last?.getAbsoluteInverseBindMatrix() ?? Matrix.Identity(),
      );
      node.rotationQuaternion = Quaternion.RotationYawPitchRoll(i, 0.4, -0.7 * i); // an artist's axes point anywhere
      last = new Bone(node.name, skeleton, last, Matrix.Compose(Vector3.One(), node.rotationQuaternion, node.position));
      last.linkTransformNode(node);
      return node;
    });
  };
  /** `weighting` takes a vertex's number, and gives pairs of a bone's name and its weight. */
  const addSkin = (name, shape, weighting) => {
    const mesh = Object.assign(meshOf(name, shape, figure.scene), { skeleton, parent: root });
    const all = Array.from({ length: shape.positions.length / 3 }, (_, vertex) => weighting(vertex));
    const buffer = (read) => all.flatMap((pairs) => [0, 1, 2, 3].map((slot) => (pairs[slot] ? read(pairs[slot]) : 0)));
    mesh.setVerticesData(
      "matricesIndices",
      buffer(([bone]) => boneOf(bone).getIndex()),
      false,
      4,
    );
    return mesh.setVerticesData(
      "matricesWeights",
      buffer(([, weight]) => weight),
      false,
      4,
    );
  };
  return { ...figure, nodeOf, addChain, addSkin };
}

/** A tube from one place to another, on a chain of `count` bones. */
export function addStrand({ addChain, addSkin }, name, parent, from, to, radius, count) {
  const axis = minus(to, from);
  const u = unit(Math.abs(unit(axis)[0]) < 0.7 ? [0, axis[2], -axis[1]] : [axis[1], -axis[0], 0]);
  const v = unit([0, 1, 2].map((k) => axis[(k + 1) % 3] * u[(k + 2) % 3] - axis[(k + 2) % 3] * u[(k + 1) % 3]));
  const rows = 3 * count + 1;
  const nodes = addChain(
    name,
    parent,
    Array.from({ length: count }, (_, i) => along(from, axis, i / count)),
  );
  const shape = grid(9, rows, (turn, t) => {
    const size = t === 1 ? radius / 4 : radius;
    return along(along(along(from, axis, t), u, size * cos(2 * PI * (turn % 1))), v, size * sin(2 * PI * (turn % 1)));
  });
  addSkin(name, shape, (vertex) => {
    const row = floor(vertex / 9);
    const bone = min(count - 1, floor(row / 3));
    const before = bone > 0 ? `${name}${bone - 1}` : parent;
    return row === 3 * bone
      ? [
          [before, 0.5],
          [`${name}${bone}`, 0.5],
        ]
      : [[`${name}${bone}`, 1]];
  });
  return nodes;
}

/** A flared skirt on `chains` chains of `rows` bones. The first hangs `turn` of the way from her front to the second. */
export function addSkirt({ addChain, addSkin }, { chains = 8, rows = 3, turn = 0, hem = 0.42, name = "skirt" } = {}) {
  const placeAt = (u, v) => {
    const [angle, radius] = [2 * PI * (u + turn / chains), 0.2 + 0.11 * v];
    return [radius * sin(angle), 0.97 + v * (hem - 0.97), 0.85 * radius * cos(angle)];
  };
  const nameOf = (chain) => `${name}_${"abcdefghijklmnopqrstuvwx"[chain % chains]}`;
  const nodes = Array.from({ length: chains }, (_, chain) =>
    addChain(
      nameOf(chain),
      "pelvis",
      Array.from({ length: rows }, (_, row) => placeAt(chain / chains, row / rows)),
    ),
  );
  const [columns, levels] = [4 * chains + 1, 4 * rows + 3];
  const shape = grid(columns, levels, (u, v) => {
    const level = v * (levels - 1) - 2;
    if (level >= 0) return placeAt(u % 1, level / (4 * rows));
    const [x, y, z] = placeAt(u % 1, 0);
    return [x * (1 + 0.19 * level), y - 0.05 * level, z * (1 + 0.2 * level)];
  });
  const mesh = addSkin(name, shape, (vertex) => {
    const [column, level] = [vertex % columns, floor(vertex / columns) - 2];
    if (level <= 0) return [["pelvis", 1]];
    const [chain, share, row] = [floor(column / 4), (column % 4) / 4, floor((level - 1) / 4)];
    return [
      [`${nameOf(chain)}${row}`, 1 - share],
      [`${nameOf(chain + 1)}${row}`, share],
    ];
  });
  return { mesh, nodes };
}

/** Adds what should swing and what should not, and gives the first node of each of the former. */
export function addOddments(figure) {
  const { addChain, addSkin } = figure;
  const rigid = (name, parent, place, shape) => {
    addChain(name, parent, [place]);
    addSkin(name, shape, () => [[`${name}0`, 1]]);
  };
  for (const side of [-1, 1]) {
    rigid(`eye_${side}_`, "head", [0.03 * side, 1.61, 0.07], ball(0.012, [0.03 * side, 1.61, 0.07], 8));
    addStrand(figure, `brow_${side}_`, "head", [0.01 * side, 1.64, 0.088], [0.05 * side, 1.64, 0.075], 0.003, 2);
    addChain(`footTarget_${side}_`, undefined, [[LEG.x * side, 0.05, 0]]);
    const wrist = [side * (ARM.x + 0.4 * sin(ARM.spread)), ARM.y - 0.4 * cos(ARM.spread), ARM.z];
    rigid(
      `twist_${side}_`,
      side > 0 ? "forearm_r" : "forearm_l",
      wrist,
      sleeve(side, [
        [0.05, 0.4],
        [0.055, 0.5],
      ]),
    );
  }
  rigid("kneeCorrective", "calf_r", [0.105, 0.5, 0.02], ball(0.025, [0.105, 0.5, 0.035], 8));
  rigid("sword", "hand_r", [0.47, 0.9, 0], cuboid([0.47, 0.55, 0], [0.005, 0.35, 0.02]));
  rigid("weaponOnBack", "chest", [0.1, 1.45, -0.2], cuboid([0.1, 1.1, -0.2], [0.02, 0.35, 0.005]));
  return [
    addStrand(figure, "ponytail", "head", [0, 1.66, -0.12], [0, 1.25, -0.22], 0.025, 4),
    addStrand(figure, "tail", "pelvis", [0, 0.95, -0.12], [0, 0.85, -0.6], 0.03, 5),
    addStrand(figure, "ear_l", "head", [-0.05, 1.68, 0], [-0.1, 1.84, 0], 0.02, 2),
    addStrand(figure, "ear_r", "head", [0.05, 1.68, 0], [0.1, 1.84, 0], 0.02, 2),
    addStrand(figure, "ribbon", "chest", [0, 1.36, 0.11], [0, 1.2, 0.19], 0.008, 2),
  ].map(([first]) => first);
}

/** A line of bare nodes that hangs from a new root, each `length` under the last. */
export function strand(scene, count = 4, length = 0.1) {
  const root = new TransformNode("root", scene);
  const nodes = [];
  for (let i = 0; i <= count; i++) {
    const node = Object.assign(new TransformNode(`joint${i}`, scene), { parent: nodes.at(-1) ?? root });
    node.position.y = i > 0 ? -length : 0;
    node.rotationQuaternion = Quaternion.Identity();
    nodes.push(node);
  }
  return { root, nodes };
}

export const placeOf = (node) => node.computeWorldMatrix(true).getTranslation().asArray();

import { readdirSync, readFileSync } from "node:fs";
import { Bone } from "@babylonjs/core/Bones/bone.js";
import { Skeleton } from "@babylonjs/core/Bones/skeleton.js";
import { ImportMeshAsync } from "@babylonjs/core/Loading/sceneLoader.js";
import { Matrix } from "@babylonjs/core/Maths/math.vector.js";
import "@babylonjs/loaders/glTF/2.0/glTFLoader.js";
import "@babylonjs/loaders/glTF/2.0/Extensions/KHR_mesh_quantization.js";
import { humanoidOf } from "../../src/components/avatar/humanoidOf.js";
import { makeScene, render } from "../support/scene.js";
import { hasShared, sharedPath, testWithShared } from "../support/shared.js";

/** Each bone's parent and its offset from it, for a figure that faces +Z. `x` is towards the bone's own side. */
const TRUNK = {
  hips: ["", 0, 1, 0],
  spine: ["hips", 0, 0.1, 0],
  chest: ["spine", 0, 0.2, 0],
  neck: ["chest", 0, 0.2, 0],
  head: ["neck", 0, 0.1, 0],
};
const SIDE = {
  UpperLeg: ["hips", 0.1, -0.05, 0],
  LowerLeg: ["UpperLeg", 0, -0.45, 0],
  Foot: ["LowerLeg", 0, -0.42, 0],
  Toes: ["Foot", 0, -0.06, 0.12],
  UpperArm: ["chest", 0.18, 0.15, 0],
  LowerArm: ["UpperArm", 0.28, 0, 0],
  Hand: ["LowerArm", 0.25, 0, 0],
};

function builtInCode(scene, placement) {
  const skeleton = new Skeleton("", "", scene),
    bones = {};
  const add = (role, parent, offset) => {
    const local = Matrix.Translation(...offset);
    bones[role] = new Bone(String(skeleton.bones.length), skeleton, parent, parent ? local : local.multiply(placement));
  };
  for (const [role, [parent, ...offset]] of Object.entries(TRUNK)) add(role, bones[parent], offset);
  // Someone who faces +Z has their left at +X in a right-handed scene, and at -X in a left-handed one.
  const left = scene.useRightHandedSystem ? 1 : -1;
  for (const [side, sign] of [
    ["left", left],
    ["right", -left],
  ])
    for (const [role, [parent, x, y, z]] of Object.entries(SIDE))
      add(side + role, bones[parent] ?? bones[side + parent], [sign * x, y, z]);
  return { skeleton, bones };
}

const namesIn = (humanoid) =>
  humanoid && Object.fromEntries(Object.entries(humanoid).map(([role, { id }]) => [role, id]));

describe.each([false, true])("a skeleton built in code (right-handed: %s)", (rightHanded) => {
  test.each([
    ["upright", Matrix.Identity()],
    ["facing -Z", Matrix.RotationY(Math.PI)],
    ["Z up", Matrix.RotationX(Math.PI / 2)],
    ["in centimetres", Matrix.Scaling(100, 100, 100)],
  ])("has its own left and right, %s and in any pose", (_, placement) => {
    const { skeleton, bones } = builtInCode(makeScene({ rightHanded }), placement);
    expect(namesIn(humanoidOf(skeleton))).toEqual(namesIn(bones));
    skeleton.bones.forEach((bone, i) => bone.setYawPitchRoll(i, 2 * i, 3 * i));
    skeleton.prepare(true);
    expect(namesIn(humanoidOf(skeleton))).toEqual(namesIn(bones));
  });
});

test("a skeleton with no bones is not a humanoid", () => {
  expect(humanoidOf(new Skeleton("", "", makeScene()))).toBeNull();
});

const ROLES = "hips spine neck head Shoulder UpperArm LowerArm Hand UpperLeg LowerLeg Foot Toes IndexProximal".split(
  " ",
);
/** The files' own names for those, on the left; "-" where there is no such bone. */
const RIGS = [
  [
    /mh_|quaternius_|sophia/,
    "pelvis spine_01 neck_01 head clavicle_l upperarm_l lowerarm_l hand_l thigh_l calf_l foot_l ball_l index_01_l",
  ],
  [/kaykit/, "hips spine - head - upperarm.l lowerarm.l wrist.l upperleg.l lowerleg.l foot.l toes.l -"],
  [
    /witch|soldier/,
    "Hips Abdomen Neck Head Shoulder.L UpperArm.L LowerArm.L Wrist.L UpperLeg.L LowerLeg.L Foot.L - Index2.L",
  ],
  [
    /wizard|doctor|kimono/,
    "Hips Abdomen Neck Head Shoulder.L UpperArm.L LowerArm.L Fist.L UpperLeg.L LowerLeg.L Foot.L - -",
  ],
  [/godette/, "pelvis tummy neck head shoulder.l upper_arm.l lowerarm.l hand.l thigh.l shin.l foot.l toes.l Finger.l"],
  [
    /cool_loops/,
    "Hips Spine Neck Head LeftShoulder LeftArm LeftForeArm LeftHand LeftUpLeg LeftLeg LeftFoot " +
      "LeftToeBase LeftHandIndex1",
  ],
  [
    /RiggedFigure/,
    "torso_joint_1 torso_joint_2 neck_joint_1 neck_joint_2 - arm_joint_L_1 arm_joint_L_2 arm_joint_L_3 " +
      "leg_joint_L_1 leg_joint_L_2 leg_joint_L_3 leg_joint_L_5 -",
  ],
];

const onTheRight = (name) => name.replace("left", "right").replace(/(?<=[._])l(?=_|$)/, "r");

function expectRig(file, humanoid) {
  const names = RIGS.find(([pattern]) => pattern.test(file))?.[1]
    .toLowerCase()
    .split(" ");
  if (!names) return expect(humanoid).toBeNull();
  const found = (side) =>
    ROLES.map(
      (role) =>
        (humanoid?.[role] ?? humanoid?.[side + role])?.id.toLowerCase().replace(/mixamorig:|_armature/, "") ?? "-",
    );
  expect([found("left"), found("right")]).toEqual([names, names.map(onTheRight)]);
}

const files = !hasShared
  ? ["every model"]
  : [
      ...["avatars", "strangers"].flatMap((folder) =>
        readdirSync(sharedPath(`models/${folder}`)).map((f) => `${folder}/${f}`),
      ),
      "gltf/Fox.glb",
      "gltf/RiggedFigure.glb",
      "gltf/quantized/mh_female_skirt_quantized.glb",
    ];

for (const file of files) {
  testWithShared(
    `${file} is read by its names, and by its shape when numbered, lying down and mid-clip`,
    async () => {
      for (const rightHanded of [false, true]) {
        const scene = makeScene({ rightHanded }),
          bytes = new Uint8Array(readFileSync(sharedPath(`models/${file}`)));
        const {
          meshes: [root],
          skeletons,
          animationGroups,
        } = await ImportMeshAsync(bytes, scene, {
          pluginExtension: ".glb",
          pluginOptions: { gltf: { skipMaterials: true, animationStartMode: 0 } },
        });
        for (const skeleton of skeletons) expectRig(file, humanoidOf(skeleton));

        humanoidOf(skeletons[0])?.head.getTransformNode().scaling.setAll(3);
        root.addRotation(Math.PI / 2, 1, 0);
        animationGroups.at(-1)?.start(true);
        render(scene, 10);
        for (const skeleton of skeletons) {
          skeleton.bones.reverse().forEach((bone, i) => (bone.name = String(i)));
          expectRig(file, humanoidOf(skeleton));
        }
      }
    },
    60_000,
  );
}

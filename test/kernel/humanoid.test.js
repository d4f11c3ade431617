import { findHumanoid } from "../../src/kernel/figure/humanoid.js";
import { along, cross, minus, seededRandom, unit } from "../support/geometry.js";

const FINGERS = ["Thumb", "Index", "Middle", "Ring", "Little"];
const TRUNK = ["hips", "spine", "chest", "upperChest", "neck", "head"];
const LIMBS = ["Shoulder", "UpperArm", "LowerArm", "Hand", "UpperLeg", "LowerLeg", "Foot", "Toes"];
const jointsOf = (finger) => [...(finger ? ["Proximal", "Intermediate"] : ["Metacarpal", "Proximal"]), "Distal"];

/** The trunk's names, the limbs', how a side is added, and the name of a finger's joint (from 1). */
const NAMINGS = {
  Mixamo: [
    "Hips Spine Spine1 Spine2 Neck Head",
    "Shoulder Arm ForeArm Hand UpLeg Leg Foot ToeBase",
    (name, s) => `mixamorig7:${["Left", "Right", ""][s]}${name}`,
    (f, j) => `Hand${["Thumb", "Index", "Middle", "Ring", "Pinky"][f]}${j}`,
  ],
  VRoid: [
    "Hips Spine Chest UpperChest Neck Head",
    "Shoulder UpperArm LowerArm Hand UpperLeg LowerLeg Foot ToeBase",
    (name, s) => `J_Bip_${"LRC"[s]}_${name}`,
    (f, j) => FINGERS[f] + j,
  ],
  Unreal: [
    "pelvis spine_01 spine_02 spine_03 neck_01 head",
    "clavicle upperarm lowerarm hand thigh calf foot ball",
    (name, s) => name + ["_l", "_r", ""][s],
    (f, j) => `${["thumb", "index", "middle", "ring", "pinky"][f]}_0${j}`,
  ],
  Rigify: [
    "spine spine.001 spine.002 spine.003 spine.004 spine.006",
    "shoulder upper_arm forearm hand thigh shin foot toe",
    (name, s) => `DEF-${name}${[".L", ".R", ""][s]}`,
    (f, j) => `${["thumb", "f_index", "f_middle", "f_ring", "f_pinky"][f]}.0${j}`,
  ],
  MMD: [
    "下半身 上半身 上半身2 上半身3 首 頭",
    "肩 腕 ひじ 手首 足 ひざ 足首 つま先",
    (name, s) => ["左", "右", ""][s] + name,
    (f, j) => `${"親人中薬小"[f]}指${"０１２３"[f ? j : j - 1]}`,
  ],
  Biped: [
    "Pelvis Spine Spine1 Spine2 Neck Head",
    "Clavicle UpperArm Forearm Hand Thigh Calf Foot Toe0",
    (name, s) => `Bip001 ${["L ", "R ", ""][s]}${name}`,
    (f, j) => `Finger${f}${j > 1 ? j - 1 : ""}`,
  ],
  CC: [
    "Hip Waist Spine01 Spine02 NeckTwist01 Head",
    "Clavicle Upperarm Forearm Hand Thigh Calf Foot ToeBase",
    (name, s) => `CC_Base_${["L_", "R_", ""][s]}${name}`,
    (f, j) => ["Thumb", "Index", "Mid", "Ring", "Pinky"][f] + j,
  ],
  MakeHuman: [
    "root spine03 spine02 spine01 neck01 head",
    "clavicle upperarm01 lowerarm01 wrist upperleg01 lowerleg01 foot toe1-1",
    (name, s) => name + [".L", ".R", ""][s],
    (f, j) => `finger${f + 1}-${j}`,
  ],
  Daz: [
    "hip abdomenLower chestLower chestUpper neckLower head",
    "Collar ShldrBend ForearmBend Hand ThighBend Shin Foot Toe",
    (name, s) => ["l", "r", ""][s] + name,
    (f, j) => ["Thumb", "Index", "Mid", "Ring", "Pinky"][f] + j,
  ],
  SMPL: [
    "pelvis spine1 spine2 spine3 neck head",
    "collar shoulder elbow wrist hip knee ankle toe",
    (name, s) => ["left_", "right_", ""][s] + name,
    (f, j) => ["thumb", "index", "middle", "ring", "pinky"][f] + j,
  ],
};

const EXTRAS = ["fingers", "twists", "targets", "looseFeet", "hair", "skirt", "wings", "tail", "sleeves", "sword"];

/** A figure that faces +Z with its left at +X. Each bone that is part of the humanoid has that `role`. */
function figure(random, { naming = "Mixamo", extras = [], head = 1, strands = 3 } = {}) {
  const between = (low, high) => low + (high - low) * random(),
    has = (extra) => extras.includes(extra);
  const [trunkNames, limbNames, sided, fingerName] = NAMINGS[naming],
    bones = [];
  const add = (name, parent, at, role) => bones[bones.push({ name, parent, at, role }) - 1];
  const chain = (name, parent, from, step, count) => {
    for (let i = 0; i < count; i++) parent = add(`${name}${i}`, parent, along(from, step, i));
  };
  // From a toy's stubby limbs to a fashion plate's, with the arms anywhere from a T to a steep A.
  const leg = between(0.3, 1),
    back = between(0.4, 0.55),
    arm = between(0.35, 0.6),
    droop = between(0, 1);
  const hip = between(0.07, 0.12),
    wide = between(0.12, 0.2),
    knee = between(0.45, 0.55),
    elbow = between(0.48, 0.58);
  const seat = leg + 0.08,
    top = seat + back,
    root = add("Root", undefined, [0, 0, 0]);
  const heights = [seat + 0.03, seat + 0.25 * back, seat + 0.5 * back, seat + 0.75 * back, top + 0.05, top + 0.14];
  const trunk = [];
  trunkNames
    .split(" ")
    .forEach((name, i) =>
      trunk.push(add(sided(name, 2), trunk[i - 1] ?? root, [0, heights[i], between(-0.01, 0.01)], TRUNK[i])),
    );
  const [hips, , , chest, , skull] = trunk;
  add("HeadTop_End", skull, along(skull.at, [0, 0.2, 0], head));
  if (has("tail")) chain("Tail", hips, [0, seat, -0.1], [0, -0.08, -0.1], 6);

  for (const [s, x] of [
    [0, 1],
    [1, -1],
  ]) {
    const side = ["left", "right"][s],
      names = limbNames.split(" ");
    const limb = (i, parent, at) => add(sided(names[i], s), parent, at, side + LIMBS[i]);
    const twisted = (bone, to) =>
      has("twists") ? add(`${bone.name}_twist`, bone, along(bone.at, minus(to, bone.at), 0.5)) : bone;
    const out = [x * Math.cos(droop), -Math.sin(droop), 0],
      start = [x * wide, top, 0];
    const [bent, wrist] = [along(along(start, out, elbow * arm), [0, 0, -0.01], 1), along(start, out, arm)];
    const upperArm = limb(1, limb(0, chest, [x * 0.03, top + 0.01, 0]), start);
    const lowerArm = limb(2, twisted(upperArm, bent), bent),
      hand = limb(3, twisted(lowerArm, wrist), wrist);
    if (has("fingers"))
      FINGERS.forEach((finger, f) => {
        const knuckle = along(along(wrist, out, f ? 0.09 : 0.03), [0, 0, 1], f ? 0.05 - 0.02 * f : 0.03);
        jointsOf(f).reduce(
          (parent, joint, j) =>
            add(
              sided(fingerName(f, j + 1), s),
              parent,
              along(along(knuckle, out, 0.025 * j), [0, 0, f ? 0 : 0.015], j),
              side + finger + joint,
            ),
          hand,
        );
      });
    const kneecap = [x * hip, seat - knee * leg, 0.015],
      ankle = [x * hip, 0.08, 0];
    const shin = limb(5, twisted(limb(4, hips, [x * hip, seat, 0]), kneecap), kneecap);
    limb(7, limb(6, has("looseFeet") ? root : shin, ankle), [x * hip, 0.01, 0.12]);

    if (has("targets"))
      for (const [name, at] of [
        ["FootIK", ankle],
        ["HandIK", wrist],
        ["KneePole", along(kneecap, [0, 0, 1], 0.5)],
        ["ElbowPole", along(bent, [0, 0, -1], 0.5)],
      ])
        add(sided(name, s), root, at);
    if (has("hair"))
      for (let i = 0; i < strands; i++) {
        const from = along(skull.at, [x * 0.08 * Math.cos(i / strands), 0.15, -0.08 * Math.sin(i / strands)], head);
        chain(sided(`Hair${i}_`, s), skull, from, [x * 0.03, -top / 8, -0.02], 7);
      }
    if (has("skirt"))
      for (const angle of [-1, 0, 1]) {
        const radial = [x * Math.cos(angle), 0, Math.sin(angle)];
        chain(
          sided(`Skirt${angle + 1}_`, s),
          hips,
          along([0, seat + 0.05, 0], radial, 0.16),
          along([0, -leg / 3, 0], radial, 0.06),
          4,
        );
      }
    if (has("wings")) chain(sided("Wing", s), chest, [x * 0.05, top - 0.05, -0.12], [x * 0.3, 0.1, -0.15], 4);
    if (has("sleeves")) chain(sided("Sleeve", s), lowerArm, along(bent, [0, -0.06, 0], 1), [x * 0.02, -0.12, 0], 3);
    if (has("sword") && s === 1) chain("Sword", hand, along(wrist, out, 0.07), [0, 0, 0.8], 2);
  }
  return bones;
}

/** Shuffles the bones, and turns, scales and moves the whole. */
function treeOf(bones, random, { numbered = false, noise = 0 } = {}) {
  const list = bones
    .map((bone) => [random(), bone])
    .sort(([a], [b]) => a - b)
    .map(([, bone]) => bone);
  const direction = () => unit([random() - 0.5, random() - 0.5, random() - 0.5]);
  const x = direction(),
    y = unit(cross(x, direction())),
    axes = [x, y, cross(x, y)];
  const scale = 10 ** (5 * random() - 2.5),
    origin = direction();
  const placed = ({ at }) =>
    axes.reduce((sum, axis, k) => along(sum, axis, at[k] + noise * (2 * random() - 1)), origin);
  const tree = {
    names: list.map(({ name }, i) => (numbered ? String(i) : name)),
    parents: Int32Array.from(list, ({ parent }) => list.indexOf(parent)),
    positions: Float32Array.from(list.flatMap(placed), (value) => scale * value),
  };
  return { tree, expected: Object.fromEntries(list.flatMap(({ role }, i) => (role ? [[role, i]] : []))) };
}

/** The seeds on which some bone is wrong, each with its extras and the bones. */
function failures(seeds, optionsOf, isChecked = () => true) {
  return Array.from({ length: seeds }, (_, seed) => {
    const random = seededRandom(7919 * (seed + 1)),
      options = optionsOf(random);
    const { tree, expected } = treeOf(figure(random, options), random, options),
      found = findHumanoid(tree);
    const wrong = Object.keys({ ...expected, ...found })
      .filter((name) => found?.[name] !== expected[name])
      .filter((name) => isChecked(name, options));
    return wrong.length > 0 ? [`seed ${seed} (${options.extras}): ${found ? wrong : null}`] : [];
  }).flat();
}

const someExtras = (random) => EXTRAS.filter(() => random() < 0.4);
/** A hand with a sword in it has six chains, and which of them are fingers is left unsaid. */
const isKnowable = (name, { extras }) =>
  !(extras.includes("sword") && /right(Thumb|Index|Middle|Ring|Little)/.test(name));

test.each(Object.keys(NAMINGS))("bones named as %s's are found in any order, place and size", (naming) => {
  expect(failures(30, (random) => ({ naming, extras: someExtras(random) }), isKnowable)).toEqual([]);
});

test.each(["nothing", ...EXTRAS])("numbered bones are found by their shape, on a rig with %s added", (extra) => {
  expect(failures(30, () => ({ numbered: true, extras: [extra] }), isKnowable)).toEqual([]);
});

test("numbered bones are found among any mix of extra bones, under a head of up to three times the size", () => {
  const optionsOf = (random) => ({ numbered: true, extras: someExtras(random), head: 1 + 2 * random() });
  expect(failures(300, optionsOf, isKnowable)).toEqual([]);
});

test("a rig whose sides differ by millimetres is still read from its shape", () => {
  const optionsOf = (random) => ({ numbered: true, extras: someExtras(random), noise: 0.002 });
  expect(failures(100, optionsOf, isKnowable)).toEqual([]);
});

test("names that contradict the hierarchy are ignored", () => {
  const random = seededRandom(1),
    { tree, expected } = treeOf(figure(random), random);
  for (const side of ["left", "right"]) {
    const [a, b] = [expected[`${side}UpperLeg`], expected[`${side}UpperArm`]];
    [tree.names[a], tree.names[b]] = [tree.names[b], tree.names[a]];
  }
  expect(findHumanoid(tree)).toEqual(expected);
});

test("of Rigify's three copies of a rig, the one that deforms is taken", () => {
  const random = seededRandom(2),
    bones = figure(random, { naming: "Rigify", extras: ["fingers"] });
  const copies = ["ORG-", "MCH-", ""].flatMap((prefix) => {
    const copy = bones.map(({ name, at }) => ({ name: name.replace("DEF-", prefix), at }));
    bones.forEach(({ parent }, i) => (copy[i].parent = copy[bones.indexOf(parent)]));
    return copy;
  });
  const { tree, expected } = treeOf([...bones, ...copies], random);
  expect(findHumanoid(tree)).toEqual(expected);
});

test.each([false, true])("Biped's arms on the neck and legs on the spine are read (numbered: %s)", (numbered) => {
  const random = seededRandom(3),
    bones = figure(random, { naming: "Biped" });
  const bone = (role) => bones.find((one) => one.role === role);
  bone("hips").at = [0, bone("leftUpperLeg").at[1], 0];
  for (const side of ["left", "right"]) {
    bone(`${side}Shoulder`).parent = bone("neck");
    bone(`${side}UpperLeg`).parent = bone("spine");
  }
  const { tree, expected } = treeOf(bones, random, { numbered });
  expect(findHumanoid(tree)).toEqual(expected);
});

/** The same bones on all fours: the trunk level, the forelegs plumb, and antlers on a raised head. */
function quadruped(random) {
  const bones = figure(random, { extras: ["tail"] }),
    bone = (role) => bones.find((one) => one.role === role);
  const height = bone("leftUpperLeg").at[1],
    length = height * (0.8 + random());
  TRUNK.forEach((role, i) => (bone(role).at = [0, height + 0.3 * Math.max(i - 3, 0), length * Math.min(i / 3, 1.1)]));
  bones.find(({ name }) => name === "HeadTop_End").at = along(bone("head").at, [0, 0, 0.2], 1);
  for (const [side, x] of [
    ["left", 0.1],
    ["right", -0.1],
  ]) {
    [1.05, 1, 0.55, 0.1].forEach((share, i) => (bone(side + LIMBS[i]).at = [x, share * height, length]));
    for (let i = 0, parent = bone("head"); i < 3; i++)
      bones.push((parent = { name: "Antler", parent, at: along(bone("head").at, [x, 0.1, 0], 1 + i) }));
  }
  return bones;
}

test.each([false, true])("a quadruped is not a humanoid, whatever its bones are called (numbered: %s)", (numbered) => {
  const random = seededRandom(4);
  for (let i = 0; i < 50; i++) expect(findHumanoid(treeOf(quadruped(random), random, { numbered }).tree)).toBeNull();
});

test("a chain, a pair of legs, a cycle and bones that are all in one place or nowhere are not humanoids", () => {
  const random = seededRandom(5),
    { tree } = treeOf(figure(random), random),
    count = tree.names.length;
  const legs = figure(random).filter(({ role }) => /hips|Leg|Foot|Toes/.test(role));
  for (const other of [
    { names: [], parents: [], positions: [] },
    { ...tree, parents: tree.names.map((_, i) => i - 1), positions: tree.names.flatMap((_, i) => [0, i, 0]) },
    treeOf(legs, random).tree,
    { ...tree, parents: tree.names.map((_, i) => (i + 1) % count) },
    { ...tree, positions: tree.positions.map(() => 0) },
    { ...tree, positions: tree.positions.map(() => NaN) },
  ])
    expect(findHumanoid(other)).toBeNull();
});

test.each([false, true])("a figure is found under 500 bones of hair (numbered: %s)", (numbered) => {
  const optionsOf = () => ({ numbered, extras: ["fingers", "hair", "skirt"], strands: 36 });
  expect(failures(5, optionsOf)).toEqual([]);
});

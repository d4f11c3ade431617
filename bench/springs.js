// SpringBoneBehavior beside @pixiv/three-vrm-springbone, on one rig: 40 chains of 5 joints that each meet 20 colliders.
import { NullEngine } from "@babylonjs/core/Engines/nullEngine.js";
import { Quaternion, Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import { Scene } from "@babylonjs/core/scene.js";
import { SpringBoneBehavior } from "babylon-drape";
import { loadInThree } from "../test/support/threeVrm.js";
import { fastestOf, time } from "./harness/timing.js";

const [CHAINS, JOINTS, COLLIDERS, FRAMES] = [40, 5, 20, 300];
const SETTINGS = { stiffness: 0.8, dragForce: 0.3, gravityPower: 0.1, hitRadius: 0.02 };

/** A spine of ten bones with a sphere and a capsule on each, and a ring of chains that hangs against them. */
function rig() {
  const nodes = Array.from({ length: COLLIDERS / 2 }, (_, i) => ({
    translation: [0, i > 0 ? 0.07 : 0.9, 0],
    children: [],
  }));
  nodes.forEach(({ children }, i) => i + 1 < COLLIDERS / 2 && children.push(i + 1));
  const colliders = nodes.flatMap((_, node) => [
    { node, shape: { sphere: { offset: [0, 0, 0.02], radius: 0.1 } } },
    { node, shape: { capsule: { offset: [-0.06, 0, 0], tail: [0.06, 0, 0], radius: 0.07 } } },
  ]);
  const springs = Array.from({ length: CHAINS }, (_, chain) => {
    const angle = (2 * Math.PI * chain) / CHAINS;
    const joints = Array.from({ length: JOINTS + 1 }, (_, i) => {
      nodes[i > 0 ? nodes.length - 1 : COLLIDERS / 2 - 1].children.push(nodes.length);
      const translation = i > 0 ? [0, -0.08, 0] : [0.16 * Math.sin(angle), 0, 0.16 * Math.cos(angle)];
      return { node: nodes.push({ translation, children: [] }) - 1, ...SETTINGS };
    });
    return { joints, colliderGroups: [0] };
  });
  const VRMC_springBone = {
    specVersion: "1.0",
    colliders,
    colliderGroups: [{ colliders: [...colliders.keys()] }],
    springs,
  };
  return { nodes, extensionsUsed: ["VRMC_springBone"], extensions: { VRMC_springBone } };
}

const SWAY = Float64Array.from({ length: FRAMES }, (_, frame) => 0.2 * Math.sin((8 * Math.PI * frame) / FRAMES));

function ours({ nodes: described, extensions: { VRMC_springBone: file } }) {
  const scene = new Scene(new NullEngine());
  const root = new TransformNode("root", scene);
  const nodes = described.map(({ translation }, i) =>
    Object.assign(new TransformNode(`${i}`, scene), {
      position: new Vector3(...translation),
      rotationQuaternion: Quaternion.Identity(),
    }),
  );
  nodes[0].parent = root;
  described.forEach(({ children }, i) => children.forEach((child) => (nodes[child].parent = nodes[i])));
  const { stiffness, dragForce: drag, gravityPower: gravity, hitRadius: radius } = SETTINGS;
  const shapes = file.colliders.map(({ node, shape }) => ({ joint: nodes[node], ...(shape.sphere ?? shape.capsule) }));
  const chains = file.springs.map(({ joints }) => ({
    joints: joints.map(({ node }) => nodes[node]),
    shapes: [...shapes.keys()],
  }));
  const springs = new SpringBoneBehavior({ chains, shapes, stiffness, drag, gravity, radius });
  root.addBehavior(springs, true);
  const play = () => {
    for (let frame = 0; frame < FRAMES; frame++) {
      root.position.x = SWAY[frame];
      springs.step(1 / 60);
    }
  };
  return { play, tips: () => chains.map(({ joints }) => joints.at(-1).computeWorldMatrix(true).getTranslation()) };
}

/** `update` is all that an application calls, and all that is timed. Its answer is checked with the matrices fresh. */
async function peer(json, isChecked) {
  const { root, nodes, manager } = await loadInThree(json);
  const play = () => {
    for (let frame = 0; frame < FRAMES; frame++) {
      root.position.x = SWAY[frame];
      if (isChecked) root.updateMatrixWorld(true);
      manager.update(1 / 60);
    }
  };
  const ends = json.extensions.VRMC_springBone.springs.map(({ joints }) => nodes[joints.at(-1).node]);
  return { play, tips: () => ends.map((end) => end.getWorldPosition(end.position.clone())) };
}

async function race() {
  const [own, checked, timed] = [ours(rig()), await peer(rig(), true), await peer(rig(), false)];
  for (const { play } of [own, checked]) play();
  const [mine, theirs] = [own.tips(), checked.tips()];
  const error = Math.max(...theirs.map((tip, i) => tip.distanceTo(mine[i]))) / (0.08 * JOINTS);
  const [{ ms }, { ms: peerMs }] = await fastestOf(
    [own, timed].map(
      ({ play }) =>
        () =>
          time(play),
    ),
    { most: 30, seconds: 5 },
  );
  const faults = error < 0.02 ? [] : [`a tip is ${(100 * error).toFixed(1)}% of its chain's length from the peer's`];
  return { ours: ms / FRAMES, peer: peerMs / FRAMES, against: "three-vrm-springbone", faults };
}

/** The least growth of the heap over several runs, once the code is compiled. A run in which it shrank was collected. */
function garbage({ isBrowser }) {
  if (isBrowser) return { skipped: "a page cannot read its heap exactly" };
  const { play } = ours(rig());
  for (let run = 0; run < 60; run++) play();
  const growths = Array.from({ length: 20 }, () => {
    const before = process.memoryUsage().heapUsed;
    play();
    return process.memoryUsage().heapUsed - before;
  });
  return { figure: Math.min(...growths.filter((growth) => growth >= 0)) / FRAMES };
}

export const rows = [
  { name: "springs-200", title: "A frame of 200 spring joints with 20 colliders", atLeast: 5, run: race },
  // One boxed number is 16 bytes. Reading the heap's size costs about one byte for each frame of a run.
  { name: "springs-garbage", title: "Garbage from that frame", atMost: 8, unit: "bytes", run: garbage },
];

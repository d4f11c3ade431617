import { Bone } from "@babylonjs/core/Bones/bone.js";
import { Skeleton } from "@babylonjs/core/Bones/skeleton.js";
import { Matrix, Quaternion, Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { CreateBox } from "@babylonjs/core/Meshes/Builders/boxBuilder.js";
import { CreateSphere } from "@babylonjs/core/Meshes/Builders/sphereBuilder.js";
import { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import { ColliderBehavior, configureDrape, DrapeOverlay, setSceneWind, SpringBoneBehavior } from "babylon-drape";
import { expectDrapeError } from "../../support/errors.js";
import { apart, distanceToSegment, dot, greatest, minus, seededRandom, unit } from "../../support/geometry.js";
import { makeScene, meshOf, render, renderFor } from "../../support/scene.js";
import { ball, square } from "../../support/shapes.js";
import { placeOf, strand } from "../../support/springFigure.js";

const { abs, acos, atan, cos, PI, sin } = Math;
const TICK = 1000 / 60;

/** `chain` is what the one chain has besides its joints. */
function swinging(options = {}, { count = 4, length = 0.1, chain = {}, scene = makeScene() } = {}) {
  const { root, nodes } = strand(scene, count, length);
  const springs = new SpringBoneBehavior({ chains: [{ joints: nodes, ...chain }], ...options });
  root.addBehavior(springs, true);
  const directionOf = (i) => unit(minus(placeOf(nodes[i + 1]), placeOf(nodes[i])));
  const tip = () => minus(placeOf(nodes.at(-1)), placeOf(root));
  return { scene, root, nodes, springs, directionOf, tip };
}

const angleBetween = (a, b) => acos(Math.min(1, dot(unit(a), unit(b))));
const DOWN = [0, -1, 0];

test("each joint comes to rest along the sum of its stiffness and its gravity, both from their curves", () => {
  const [stiffness, gravity] = [
    [3, 1],
    [0.2, 0.8, 0.5],
  ];
  const { scene, directionOf } = swinging({ stiffness, gravity }, { count: 5, chain: { gravityDirection: [1, 0, 0] } });
  render(scene, 200);
  let before = DOWN;
  [0.2, 0.5, 0.8, 0.65, 0.5].forEach((pull, i) => {
    const sum = before.map((side, k) => (3 - i / 2) * side + (k === 0 ? pull : 0));
    expect(angleBetween(directionOf(i), sum)).toBeLessThan(1e-3);
    before = unit(sum);
  });
});

test.each([0.1, 0.5, 1.2])("no joint turns past a limit of %d rad, and a strong pull takes each up to it", (limits) => {
  const { scene, directionOf } = swinging(
    { limits, gravity: 50 },
    { count: 2, chain: { gravityDirection: [0.6, 0.8, 0] } },
  );
  render(scene, 60, () => expect(angleBetween(directionOf(0), DOWN)).toBeLessThan(limits + 1e-3));
  expect(angleBetween(directionOf(0), DOWN)).toBeCloseTo(limits, 2);
  expect(angleBetween(directionOf(1), directionOf(0))).toBeCloseTo(limits, 2);
});

test.each([1, 4])("a wind of %d m/s blows a chain as far as travel against it does, and as its drag says", (speed) => {
  const [blown, carried] = [0, 1].map(() => swinging({ gustiness: 0, stiffness: 2, drag: 0.3 }, { count: 1 }));
  setSceneWind(blown.scene, [speed / 2, 0, 0]);
  blown.springs.wind = [speed / 2, 0, 0];
  for (let frame = 1; frame < 200; frame++) {
    carried.root.position.x = (-speed * frame) / 60;
    for (const { scene } of [blown, carried]) renderFor(scene, TICK);
  }
  for (const { tip } of [blown, carried]) expect(angleBetween(tip(), DOWN)).toBeCloseTo(atan((0.3 * speed) / 2), 2);
});

test("with no inertia, or with the root as its center, a chain does not feel the root move", () => {
  const [felt, unfelt] = [swinging(), swinging({ inertia: 0 })];
  const centred = swinging({}, { chain: { center: "root" } });
  const swings = [felt, unfelt, centred].map(({ scene, root, tip }) => {
    render(scene, 20, (frame) => root.position.set(sin(frame / 10), 0, frame / 50));
    return angleBetween(tip(), DOWN);
  });
  expect(swings[0]).toBeGreaterThan(0.3);
  expect(greatest(swings.slice(1))).toBeLessThan(1e-3);
});

test("a teleport, a half turn and a short jump that is announced all bring the chain along as it is", () => {
  const { scene, root, springs, tip } = swinging();
  const jumps = [
    () => root.position.set(5000, 3, -20),
    () => (root.rotation.y += PI),
    () => (springs.teleport(), (root.position.x += 0.1)),
  ];
  for (const jump of jumps) {
    render(scene, 3);
    jump();
    render(scene, 4, () => expect(angleBetween(tip(), DOWN)).toBeLessThan(5e-3));
  }
});

test.each(["quaternions", "Euler angles"])("it swings about an animation in %s, and gives the joints back", (kind) => {
  const { scene, nodes, springs, directionOf } = swinging({ gravity: 0.5, stiffness: 1 }, { count: 1 });
  const pose = (angle) => {
    if (kind === "quaternions") nodes[0].rotationQuaternion = Quaternion.RotationAxis(Vector3.Forward(), angle);
    else nodes[0].rotation = new Vector3(0, 0, angle);
  };
  for (const angle of [0.5, -1.2, 2]) {
    const animated = [sin(angle), -cos(angle), 0];
    for (const isSetInEachFrame of [true, false]) {
      render(scene, 60, (frame) => (frame === 1 || isSetInEachFrame) && pose(angle));
      expect(angleBetween(directionOf(0), [animated[0], animated[1] - 0.5, 0])).toBeLessThan(2e-3);
    }
    springs.blend = 0;
    render(scene, 1);
    expect(angleBetween(directionOf(0), animated)).toBeLessThan(1e-3);
    springs.blend = 1;
    render(scene, 1);
    springs.enabled = false;
    expect(angleBetween(directionOf(0), animated)).toBeLessThan(1e-3);
    springs.enabled = true;
  }
});

test("bones that no node drives swing as nodes do", () => {
  const { scene, root, nodes } = swinging({}, { count: 3 });
  const skeleton = new Skeleton("bare", "bare", scene);
  const bones = [];
  for (const { name, position } of nodes)
    bones.push(new Bone(name, skeleton, bones.at(-1), Matrix.Translation(...position.asArray())));
  const mesh = Object.assign(CreateBox("skin", {}, scene), { skeleton });
  mesh.addBehavior(new SpringBoneBehavior({ chains: [{ joints: bones }] }), true);
  render(scene, 20, (frame) => (mesh.position.x = root.position.x = sin(frame / 8)));
  expect(abs(placeOf(nodes[3])[0] - root.position.x)).toBeGreaterThan(0.05);
  expect(apart(bones[3].getAbsolutePosition(mesh).asArray(), placeOf(nodes[3]))).toBeLessThan(1e-5);
});

test.each([
  [0.3, 0.05, 0.05],
  [1, 0.4, 0.1],
  [4, 0.1, 0.25],
])("with stiffness %d, drag %d and bones of %d m, it takes one path at any frame rate", (stiffness, drag, length) => {
  const random = seededRandom(15);
  const paths = [() => TICK, () => 1000 / 30, () => 1000 / 144, () => 4 + 36 * random()].map((nextFrame) => {
    const { scene, root, nodes } = swinging({ stiffness, drag, radius: 0.02, gravity: 0.1 }, { length });
    const path = [];
    for (let time = 0, mark = 1000 / 6; path.length < 18;) {
      const frame = Math.min(nextFrame(), mark - time);
      const t = (time += frame) / 1000;
      root.position.set(0.15 * (1 - cos(5 * t)), 0.03 * (1 - cos(11 * t)), 0.1 * (1 - cos(3 * t)));
      root.rotation.y = 1 - cos(4 * t);
      renderFor(scene, frame);
      if (time < mark - 1e-6) continue;
      path.push(nodes.map(placeOf));
      mark += 1000 / 6;
    }
    return path.flat();
  });
  for (const path of paths.slice(1))
    expect(greatest(path.map((place, i) => apart(place, paths[0][i])))).toBeLessThan(0.05 * 4 * length);
});

test("in a scene in centimetres it moves as it does in metres", () => {
  const tips = [1, 100].map((units) => {
    const scene = makeScene();
    configureDrape(scene, { unitsPerMetre: units });
    const { root, tip } = swinging({ gravity: 0.2, wind: [1, 0, 0] }, { scene, length: 0.1 * units });
    render(scene, 25, (frame) => (root.position.z = units * sin(frame / 10)));
    return tip().map((side) => side / units);
  });
  expect(apart(...tips)).toBeLessThan(1e-4);
});

describe("a chain that swings into it stays its radius away from", () => {
  const offer = (mesh, options) => void mesh.addBehavior(new ColliderBehavior(options), true);
  const fromBall = (place) => apart(place, [0, -0.5, 0]) - 0.2;
  const fromFloor = ([, y]) => y + 0.3;
  const CASES = {
    "a sphere with a ColliderBehavior": [
      (scene) => offer(CreateSphere("ball", { diameter: 0.4 }, scene).translate(Vector3.Up(), -0.5)),
      fromBall,
    ],
    "a box": [
      (scene) => offer(CreateBox("box", { size: 4 }, scene).translate(Vector3.Up(), -2.3).rotate(Vector3.Up(), 1)),
      fromFloor,
    ],
    "a closed mesh": [
      (scene) => offer(meshOf("lump", ball(0.2, [0, -0.5, 0], 48), scene), { shape: "mesh" }),
      fromBall,
    ],
    "a sheet": [(scene) => offer(meshOf("sheet", square(3, 4, -0.3), scene), { shape: "mesh" }), fromFloor],
    "a mesh that is marked as solid": [
      (scene) => void (CreateBox("floor", { size: 4 }, scene).translate(Vector3.Up(), -2.3).checkCollisions = true),
      fromFloor,
    ],
    "a listed plane": [() => [{ kind: "plane", point: [0, -0.3, 0], normal: [0, 1, 0] }], fromFloor],
    "a listed capsule": [
      () => [{ kind: "capsule", a: [0, -0.4, -1], b: [0, -0.4, 1], radius: 0.1 }],
      (place) => distanceToSegment(place, [0, -0.4, -1], [0, -0.4, 1]) - 0.1,
    ],
  };
  test.each(Object.keys(CASES))("%s", (name) => {
    const [add, gapOf] = CASES[name];
    const { scene, root, nodes, springs } = swinging({ radius: 0.03, stiffness: 0.1, gravity: 0.2 });
    root.rotation.z = PI / 2;
    springs.colliders = add(scene);
    springs.reset();
    const gaps = [];
    render(scene, 90, () => gaps.push(...nodes.map((node) => gapOf(placeOf(node)))));
    // As in VRM, a joint that is pushed out is then drawn back to its length, which leaves a little of the overlap.
    expect(Math.min(...gaps)).toBeGreaterThan(0.015);
    expect(Math.min(...gaps.slice(-5))).toBeGreaterThan(0.025);
    expect(Math.min(...gaps.slice(-5))).toBeLessThan(0.033);
  });
});

test("it survives a root that is not finite or has no size, a new parent, and a joint that is disposed", () => {
  const { scene, root, nodes, springs, tip } = swinging({ wind: [3, 0, 0], gustiness: 0 });
  render(scene, 100);
  const blown = tip();
  for (const harm of [() => (root.position.x = NaN), () => root.scaling.setAll(0)]) {
    harm();
    render(scene, 2);
    root.position.x = 0;
    root.scaling.setAll(1);
    render(scene, 100);
    expect(apart(tip(), blown)).toBeLessThan(1e-3);
  }
  nodes[0].parent = Object.assign(new TransformNode("hook", scene), { parent: root });
  render(scene, 100);
  expect(apart(tip(), blown)).toBeLessThan(1e-3);
  nodes[2].dispose();
  render(scene, 2);
  expect(springs.inspect().joints).toEqual([]);
  expect(nodes[0].rotationQuaternion.asArray()).toEqual([0, 0, 0, 1]);
});

test("bad options are refused by chain, cause and way out, with nothing changed", () => {
  const { scene, root, nodes, springs, tip } = swinging({ wind: [3, 0, 0], gustiness: 0 });
  render(scene, 100);
  const before = tip();
  const refusals = [
    [{ stiffness: [1, NaN] }, "stiffness", "root to tip"],
    [{ drag: 2 }, "drag", "0 to 1"],
    [{ roots: ["nobody"] }, '"nobody"'],
    [{ roots: [nodes[1]] }, '"joint1"', "another chain"],
    [{ chains: [{ name: "plait", joints: [nodes[2], nodes[1]] }] }, '"plait"', "not under"],
    [{ chains: [{ joints: [nodes[0]] }] }, "chain 0", "tip"],
    [{ chains: [{ joints: nodes, radius: -1 }] }, "chain 0", "radius"],
    [{ chains: [{ joints: nodes, shapes: [0] }] }, "chain 0", "shapes"],
    [{ shapes: [{ joint: root, normal: [0, 0, 0] }] }, "shape 0", "normal"],
    [{ colliders: [{ kind: "sphere", center: [0, 0, 0], radius: -1 }] }, "radius"],
  ];
  for (const [change, ...words] of refusals) {
    const code = change.colliders ? "INVALID_ARGUMENT" : "INVALID_OPTION";
    expectDrapeError(() => Object.assign(springs, change), code, '"root"', ...words);
  }
  expectDrapeError(
    () => root.addBehavior(new SpringBoneBehavior({ roots: [nodes[0]] }), true),
    "INVALID_OPTION",
    "another chain",
  );
  expectDrapeError(() => root.addBehavior(new SpringBoneBehavior(), true), "INVALID_MESH", "roots");
  render(scene, 1);
  expect(apart(tip(), before)).toBeLessThan(1e-4);
});

test("an overlay draws the chains, and frees all that it took", () => {
  const { scene, springs } = swinging({ radius: 0.02 });
  const engine = scene.getEngine();
  const overlay = new DrapeOverlay(springs, { chains: true, colliders: true });
  render(scene, 2);
  const layers = () => [...engine.scenes, ...engine._virtualScenes].filter((one) => one !== scene);
  const lines = layers()[0].getMeshByName("lines");
  const heights = lines
    .getVerticesData("position")
    .filter((_, i) => i % 3 === 1 && i < 3 * lines.subMeshes[0].verticesCount);
  // From the root down to the underside of the ball at the tip.
  expect(Math.max(...heights)).toBeCloseTo(0, 1);
  expect(Math.min(...heights)).toBeCloseTo(-0.42, 1);
  overlay.dispose();
  expect(layers()).toEqual([]);
});

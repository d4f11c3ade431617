// Puts the garments of ../shared on its bodies, and measures the result with its judge.
import { readFileSync } from "node:fs";
import {
  apart,
  average,
  cross,
  distanceToSegment,
  dot,
  greatest,
  minus,
  normalOf,
  pointOf,
  pointsOf,
  unit,
} from "./geometry.js";
import { sharedPath } from "./shared.js";

const MH = "Body";
/** The file, the mesh, and the body that it was made for. */
export const GARMENTS = {
  dress: ["avatars/mh_female_dress.glb", "Dress", MH],
  skirt: ["avatars/mh_female_skirt.glb", "Skirt", MH],
  coat: ["avatars/mh_female_layered.glb", "Coat", MH],
  jeans: ["avatars/mh_female_layered.glb", "Jeans", MH],
  top: ["avatars/mh_female_layered.glb", "Top", MH],
  jacket: ["avatars/mh_male_suit_8weights.glb", "Jacket", MH],
  tunic: ["avatars/quaternius_male_ranger.glb", "Male_Ranger_Body", "__root__"],
  ...Object.fromEntries(
    ["dress", "skirt", "coat", "trousers", "tshirt"].map((name) => [`${name}.obj`, [`garments/${name}.obj`]]),
  ),
};
/** The file, its meshes, its walk and its morphs. */
export const BODIES = {
  female: ["avatars/mh_female_dress.glb", /^Body$/, "Walk_Loop"],
  heavy: ["avatars/mh_female_dress.glb", /^Body$/, "Walk_Loop", "heavy"],
  male: ["avatars/mh_male_suit_8weights.glb", /^Body$/, "Walk_Loop"],
  superhero: ["avatars/quaternius_male_peasant.glb", /^SuperHero_Male$/, "Walk_Loop"],
  sophia: ["strangers/sophia.glb", /^Object_7$/, "Walk_Loop"],
  kimono: ["strangers/kimono.glb", /./, "Walk"],
};

/** How many edges have had their angle changed by over 120°, as one does beside a face that has turned over. */
function flipsOf({ positions: rest, indices }, now) {
  const open = new Map();
  const angleOf = (positions, hinge) => {
    const [a, b, c, d] = hinge.map((i) => pointOf(positions, i));
    const [n, m] = [normalOf([a, b, c]), normalOf([b, a, d])];
    return Math.atan2(dot(cross(n, m), unit(minus(b, a))), dot(n, m));
  };
  return Array.from(indices).filter((a, corner) => {
    const [b, c] = [1, 2].map((k) => indices[corner - (corner % 3) + ((corner + k) % 3)]);
    const [from, to] = [a, b].map((i) => pointOf(rest, i).join());
    const hinge = [a, b, c, open.set(`${from} ${to}`, c).get(`${to} ${from}`)];
    return hinge[3] !== undefined && Math.cos(angleOf(now, hinge) - angleOf(rest, hinge)) < -0.5;
  }).length;
}

/** The hem and the left cuff: their vertices, and how far any vertices are along the leg or the arm, as a share of its length. */
function endsOn({ positions }, humanoid) {
  const points = pointsOf(positions);
  const chainOf = (...names) =>
    names.map((name) => humanoid[name].getTransformNode().computeWorldMatrix(true).getTranslation().asArray());
  const [leg, arm] = [chainOf("leftUpperLeg", "leftFoot"), chainOf("leftUpperArm", "leftLowerArm", "leftHand")];
  const downLeg = ([, y]) => (leg[0][1] - y) / (leg[0][1] - leg[1][1]);
  const [upper, lower] = [apart(arm[0], arm[1]), apart(arm[1], arm[2])];
  const downArm = (point) => {
    const [first, second] = [0, 1].map((k) => dot(minus(point, arm[k]), unit(minus(arm[k + 1], arm[k]))));
    return (first < upper ? first : upper + second) / (upper + lower);
  };
  const isOnArm = (point) =>
    Math.min(distanceToSegment(point, arm[0], arm[1]), distanceToSegment(point, arm[1], arm[2])) <
    0.16 * (upper + lower);
  return [
    [downLeg, () => true],
    [downArm, isOnArm],
  ].map(([measure, counts]) => {
    const end = greatest(points.filter(counts).map(measure));
    const vertices = points.flatMap((point, i) =>
      counts(point) && measure(point) > end - 0.03 && (measure === downLeg || end > 0.25) ? i : [],
    );
    return { vertices, shareOf: (some) => average(some.map((i) => measure(points[i]))) };
  });
}

export async function openFittingRoom({ wearAsync, humanoidOf }) {
  const endsOf = (mesh, skeleton) => endsOn(mesh, humanoidOf(skeleton));
  const [{ addModel, BABYLON, newScene, shown }, { pokes }, { creasesOf, join }] = await Promise.all(
    ["scene", "pokes", "shape"].map((name) => import(sharedPath(`judge/${name}.mjs`))),
  );
  await import("@babylonjs/loaders/OBJ/index.js");
  const scene = newScene();
  const files = new Map();
  const load = async (file) => {
    const path = sharedPath(`models/${file}`);
    if (!file.endsWith(".obj")) return addModel(scene, path);
    const options = { pluginExtension: ".obj", pluginOptions: { obj: { skipMaterials: true, computeNormals: true } } };
    const model = await BABYLON.LoadAssetContainerAsync(`data:${readFileSync(path, "utf8")}`, scene, options);
    model.addAllToScene();
    return model;
  };
  const once = async (file) => files.get(file) ?? files.set(file, await load(file)).get(file);

  async function garment(name) {
    const [file, mesh, body] = GARMENTS[name];
    const { meshes } = await once(file);
    const named = (wanted) => meshes.find((one) => one.name === wanted);
    return mesh
      ? { mesh: named(mesh), from: named(body) }
      : { mesh: meshes[0], from: (await once("garments/body_female.obj")).meshes[0] };
  }

  async function body(name) {
    const [file, pattern, clip, morph] = BODIES[name];
    const model = await load(file);
    for (const mesh of [...model.meshes]) if (mesh.getTotalVertices() > 0 && !pattern.test(mesh.name)) mesh.dispose();
    const meshes = model.meshes.filter((mesh) => mesh.getTotalVertices() > 0);
    if (morph) meshes[0].morphTargetManager.getTargetByName(morph).influence = 1;
    const walk = model.animationGroups.find((group) => group.name === clip);
    const nodes = model.transformNodes.map((node) => [
      node,
      node.position.clone(),
      node.rotationQuaternion?.clone(),
      node.scaling.clone(),
    ]);
    /** A share of the way through the walk, or with none at rest. */
    const pose = (share) => {
      for (const [node, position, rotationQuaternion, scaling] of nodes)
        Object.assign(node, {
          position: position.clone(),
          rotationQuaternion: rotationQuaternion?.clone(),
          scaling: scaling.clone(),
        });
      if (share === undefined) return;
      walk.start(true).goToFrame(walk.from + share * (walk.to - walk.from));
      walk.stop(true);
    };
    return { root: model.meshes[0], meshes, pose, model, shown: () => join(...meshes.map(shown)) };
  }

  /** Shares: of pixels that poke at rest and through a walk, and of edges that crease. `reach` is how far the hem or the cuff has slid along its limb. */
  async function tryOn(figure, name, { withFrom, phases = [0, 0.25, 0.5], pixel = 0.01 } = {}) {
    const { mesh, from } = await garment(name);
    const authored = shown(mesh);
    const tailor = mesh.skeleton ?? (await once(BODIES.female[0])).skeletons[0];
    const worn = await wearAsync(mesh, { on: figure.root, ...(withFrom && { from }) });
    const frames = [undefined, ...phases].map((share) => (figure.pose(share), [figure.shown(), shown(mesh)]));
    figure.pose();
    worn.dispose();
    const [before, after] = [
      endsOf(authored, tailor),
      endsOf(frames[0][1], figure.meshes.find((one) => one.skeleton).skeleton),
    ];
    const reach = Math.max(
      0,
      ...before.flatMap(({ vertices, shareOf }, i) =>
        vertices.length > 0 ? Math.abs(after[i].shareOf(vertices) - shareOf(vertices)) : [],
      ),
    );
    const counts = frames.map((layers) => pokes(layers, { pixel }));
    const shareOf = (some) =>
      some.reduce((sum, one) => sum + one.pokes, 0) / some.reduce((sum, one) => sum + one.covered, 0);
    const { positions } = frames[0][1];
    const moves = Array.from({ length: positions.length / 3 }, (_, i) =>
      Math.hypot(...[0, 1, 2].map((k) => positions[3 * i + k] - authored.positions[3 * i + k])),
    );
    return {
      report: worn.report,
      authored,
      frames,
      moves,
      reach,
      flips: flipsOf(authored, positions),
      rest: shareOf(counts.slice(0, 1)),
      walk: shareOf(counts.slice(1)),
      creases: creasesOf(authored)(positions),
    };
  }
  return { scene, garment, body, tryOn, shown, pokes, join };
}

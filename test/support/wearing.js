// Dresses a figure with no options, plays clips, and measures its garment beside a skinned twin.
import { drapeAvatarAsync } from "babylon-drape";
import { MeshBVH } from "babylon-drape/kernel";
import { apart, average, cross, dot, edgesOf, greatest, minus, norm, pointOf, shifts, smallest } from "./geometry.js";

/** Notes on a mesh which of its vertices are the garment under test, and which are skin. */
export function label(mesh, { isGarment = false, isSkin = false }) {
  const flags = (flag) => Array(mesh.getTotalVertices()).fill(Number(flag));
  return Object.assign(mesh, { metadata: { isGarment: flags(isGarment), isSkin: flags(isSkin) } });
}

/** Meshes as one, in the world, as the GPU would draw them. */
function shown(meshes) {
  const positions = new Float32Array(meshes.reduce((sum, mesh) => sum + 3 * mesh.getTotalVertices(), 0));
  let at = 0;
  for (const mesh of meshes) {
    mesh.skeleton?.prepare(true);
    const local = mesh.getPositionData(Boolean(mesh.skeleton) && mesh.numBoneInfluencers > 0, true);
    const { m } = mesh.computeWorldMatrix(true);
    for (let i = 0; i < local.length; i += 3) {
      for (let k = 0; k < 3; k++)
        positions[at++] = local[i] * m[k] + local[i + 1] * m[4 + k] + local[i + 2] * m[8 + k] + m[12 + k];
    }
  }
  return positions;
}

/** For each vertex, whether its first joint is named for a leg. */
function legFlagsOf(mesh) {
  const joints = mesh.getVerticesData("matricesIndices");
  const legs = mesh.skeleton?.bones.filter(({ name }) => /thigh|calf|leg/i.test(name)).map((bone) => bone.getIndex());
  return Array.from({ length: mesh.getTotalVertices() }, (_, vertex) => legs?.includes(joints[4 * vertex]));
}

/** For each vertex, the first one in the same place. */
function twinsOf(positions) {
  const first = new Map();
  return Array.from({ length: positions.length / 3 }, (_, vertex) => {
    const key = `${pointOf(positions, vertex).map((value) => Math.round(1e5 * value))}`;
    return first.get(key) ?? first.set(key, vertex).get(key);
  });
}

/** Gives a function of positions: the share of the hinges' length that is folded 30° or more from its angle at rest. */
function creasesOf(rest, faces) {
  const [open, hinges] = [new Map(), []];
  faces.forEach((a, corner) => {
    const [b, c] = [1, 2].map((step) => faces[corner - (corner % 3) + ((corner + step) % 3)]);
    if (open.has(`${b} ${a}`)) hinges.push([a, b, c, open.get(`${b} ${a}`)]);
    else open.set(`${a} ${b}`, c);
  });
  const angleOf = (positions, hinge) => {
    const [a, b, c, d] = hinge.map((vertex) => pointOf(positions, vertex));
    const [one, other] = [cross(minus(b, a), minus(c, a)), cross(minus(d, a), minus(b, a))];
    return Math.atan2(dot(cross(one, other), minus(b, a)) / (apart(a, b) || 1), dot(one, other));
  };
  const [lengths, angles] = [
    hinges.map(([a, b]) => apart(pointOf(rest, a), pointOf(rest, b))),
    hinges.map((hinge) => angleOf(rest, hinge)),
  ];
  return (positions) =>
    average(
      hinges.map((hinge, i) =>
        Math.cos(angleOf(positions, hinge) - angles[i]) < Math.cos(Math.PI / 6) ? lengths[i] : 0,
      ),
    ) / average(lengths);
}

/** How many of the edges pass through the faces. MeshBVH is checked against brute force elsewhere. */
function crossings(positions, edges, indices) {
  if (indices.length === 0) return 0;
  const tree = new MeshBVH({ positions, indices });
  const vectors = edges.map(([a, b]) => minus(pointOf(positions, b), pointOf(positions, a)));
  const origins = edges.flatMap(([a], i) => pointOf(positions, a).map((value, k) => value + 1e-3 * vectors[i][k]));
  const { distances } = tree.raycasts(Float32Array.from(origins), Float32Array.from(vectors.flat()));
  tree.dispose();
  return vectors.filter((vector, i) => distances[i] < 0.998 * norm(vector)).length;
}

/**
 * For each clip, over eight frames. `swing` and `rise` are shares of the garment's height, for the lowest eighth of it.
 * `moved` is the farthest that any of it leaves its twin, and `others` the same for all else. `creases` and `through` are
 * pairs: with cloth, and skinned. So is `throughLegs`, for the edges whose ends both move by a centimetre or more.
 * `movedBox` holds the rest positions of all that moves by a millimetre. With `settles`, the last clip also gives `speedAtRest`, in m/s,
 * three seconds after the figure has come to stand, with sleep turned off.
 */
export async function wear(
  { roots, meshes, clips, around = (dress) => dress() },
  clipNames,
  { settles = false, isFar = false } = {},
) {
  const scene = meshes[0].getScene();
  const twins = meshes.map((mesh) => mesh.clone("twin", mesh.parent, true));
  for (const twin of twins) scene.removeMesh(twin);
  const rest = shown(twins);
  const [first, isGarment] = [twinsOf(rest), meshes.flatMap(({ metadata }) => Array.from(metadata.isGarment))];
  let count = 0;
  const corners = meshes.flatMap((mesh) => {
    count += mesh.getTotalVertices();
    return Array.from(mesh.getIndices(), (vertex) => count - mesh.getTotalVertices() + vertex);
  });
  const faces = corners.filter((vertex) => isGarment[vertex]).map((vertex) => first[vertex]);
  const [body, edges, creases] = [
    corners.filter((vertex) => !isGarment[vertex]),
    edgesOf({ indices: faces }),
    creasesOf(rest, faces),
  ];
  const isLeg = meshes.flatMap(legFlagsOf);
  const legs = body.filter((_, corner) => isLeg[body[corner - (corner % 3)]]);
  const own = [...new Set(corners.filter((vertex) => isGarment[vertex]))];
  const [bottom, top] = [smallest, greatest].map((pick) => pick(own.map((vertex) => rest[3 * vertex + 1])));
  const hem = own.filter((vertex) => rest[3 * vertex + 1] < bottom + (top - bottom) / 8);
  const sewn = [...new Set(corners)].filter((vertex) => first[vertex] !== vertex);
  const widestSeam = (positions) =>
    greatest([0, ...sewn.map((vertex) => apart(pointOf(positions, vertex), pointOf(positions, first[vertex])))]);

  let behaviors;
  const dress = async () => ({ behaviors } = await drapeAvatarAsync(roots, { clipping: false }));
  await around(
    dress,
    clips.find(({ name }) => name === clipNames[0]),
  );
  for (const cloth of isFar ? behaviors : []) {
    scene.render();
    Object.assign(cloth, { lod: true, lodSize: 2 * cloth.work.cloth.detail.size });
  }
  const results = clipNames.map((clip) => {
    const playing = clips.filter(({ name }) => name === clip);
    for (const group of playing) group.start(true);
    const frames = [];
    for (let frame = 1; frame <= 190; frame++) {
      scene.render();
      if (frame > 60 && frame % 17 === 0) frames.push([shown(meshes), shown(twins)]);
    }
    for (const group of playing) group.stop();
    const moves = frames.map(([cloth, skinned]) => shifts(cloth, skinned));
    const farthest = first.map((_, vertex) => greatest(moves.map((move) => move[vertex])));
    const hanging = edges.filter((edge) => edge.every((vertex) => farthest[vertex] >= 0.01));
    const boxOf = (pick) =>
      [0, 1, 2].map((k) =>
        pick(own.filter((vertex) => farthest[vertex] >= 0.001).map((vertex) => rest[3 * vertex + k])),
      );
    const both = (measure) => [0, 1].map((which) => average(frames.map((frame) => measure(frame[which]))));
    return {
      clip,
      moved: greatest(own.map((vertex) => farthest[vertex])),
      movedBox: { min: boxOf(smallest), max: boxOf(greatest) },
      others: greatest([0, ...farthest.filter((_, vertex) => !isGarment[vertex])]),
      swing: average(moves.map((move) => average(hem.map((vertex) => move[vertex])))) / (top - bottom),
      rise:
        greatest(
          frames.map(([cloth, skinned]) =>
            average(hem.map((vertex) => cloth[3 * vertex + 1] - skinned[3 * vertex + 1])),
          ),
        ) /
        (top - bottom),
      seams: greatest(frames.map(([cloth, skinned]) => widestSeam(cloth) - widestSeam(skinned))),
      creases: both(creases),
      through: both((positions) => crossings(positions, edges, body)),
      throughLegs: both((positions) => crossings(positions, hanging, legs)),
    };
  });
  if (!settles) return results;
  for (const cloth of behaviors) cloth.sleep = false;
  const idle = clips.find(({ name }) => /^idle/i.test(name))?.start(true);
  for (let frame = 0; frame < 220; frame++) {
    if (frame === 30) idle?.stop();
    scene.render();
  }
  const before = shown(meshes);
  scene.render();
  const speeds = shifts(before, shown(meshes));
  results.at(-1).speedAtRest = average(hem.map((vertex) => speeds[vertex])) / 0.016;
  return results;
}

/** What a technical artist would reject. A short hem need only move visibly. */
export function faultsOf(result, { isShort = false } = {}) {
  const { moved, others, swing, rise, seams, creases, through } = result;
  const faults = {
    "the hem is still": !(isShort ? moved > 0.01 : swing >= 0.03),
    "the hem rides up": !(rise <= 0.1),
    "it is creased": !(creases[0] <= creases[1] + 0.05),
    "a seam opens": !(seams < 0.001),
    "it goes through the body": !(through[0] <= through[1]),
    "something else moves": !(others < 0.001),
  };
  return Object.keys(faults)
    .filter((fault) => faults[fault])
    .map((fault) => `${fault}: ${JSON.stringify(result)}`);
}

// One job for each Behavior on the figure, and a way to compare its result between two forms of that figure.
import { Quaternion, Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import * as drape from "babylon-drape";
import { apart, distanceToTriangle, greatest, pointsOf, smallest } from "../support/geometry.js";
import { drawnLocally, makeScene, render } from "../support/scene.js";
import { makeFigure } from "./figure.js";
import { glbOf, loadGlb, partOf } from "./gltf.js";

export const add = async (node, behavior) => (
  node.addBehavior(behavior, true),
  await behavior.whenReadyAsync(),
  behavior
);

/**
 * Each job names the mesh that it changes, and the least that it `moves` it, and how far two results may differ, in
 * metres. Dirt that adds vertices makes another mesh of the same surface, with 4 to 7 cm edges, and is held to `remeshed`.
 * The cloth hangs where it has one place of rest: a skirt buckles into other folds at a change of a micrometre.
 */
export const JOBS = {
  "a garment as cloth": {
    mesh: "Cape",
    frames: 120,
    within: 0.003,
    remeshed: 0.006,
    moves: 0.04,
    start: (part) => add(part("Cape"), new drape.ClothBehavior({ damping: 8, animDrive: 0 })),
  },
  "cloth on a collider": {
    mesh: "Sheet",
    frames: 120,
    within: 0.012,
    remeshed: 0.02,
    moves: 0.1,
    async start(part) {
      await add(part("Bolster"), new drape.ColliderBehavior());
      await add(part("Sheet"), new drape.ClothBehavior({ pins: "top", fabric: "leather", damping: 8 }));
    },
  },
  shrinkwrap: {
    mesh: "Shirt",
    within: 0.001,
    remeshed: 0.001,
    moves: 0.02,
    start: (part) =>
      add(part("Shirt"), new drape.ShrinkwrapBehavior({ target: part("Body"), snap: "outsideSurface", offset: 0.02 })),
  },
  "surface deform": {
    mesh: "Sheet",
    within: 0.001,
    remeshed: 0.001,
    moves: 0.05,
    async start(part) {
      await add(part("Sheet"), new drape.SurfaceDeformBehavior({ target: part("Bolster") }));
      part("Bolster").position.y += 0.1 * part.fileUnitsPerMetre[1];
    },
  },
  // Other vertices sample the body elsewhere, and a 4 cm edge cuts up to 2 cm × sin 11° off each of its ridges.
  reprojection: {
    mesh: "Shirt",
    within: 0.0015,
    remeshed: 0.004,
    moves: 0.01,
    isRefined: true,
    start: (part) =>
      add(part("Shirt"), new drape.ReprojectBehavior({ source: part("Body"), levels: 1, maxDistance: 0.05 })),
  },
  "a clipping fix": {
    mesh: "Body",
    within: 0.0015,
    remeshed: 0.003,
    moves: 0.009,
    start: (part) => drape.fixClippingAsync([part("Body"), part("Shirt")], { poses: 0 }),
  },
};

const files = new WeakMap();
const PLAIN = {};
export const WITH_MORPHS = { format: { morphs: ["Body", "Cape", "Shirt"] } };

/** Loads a form of the figure. Gives its scene, the node above it, and a function that finds its parts. */
export async function stage(form = PLAIN) {
  if (!files.has(form)) files.set(form, await glbOf((form.figure ?? ((figure) => figure))(makeFigure()), form.format));
  const scene = makeScene({ rightHanded: true, ...form.scene });
  if (form.units) drape.configureDrape(scene, { unitsPerMetre: form.units });
  const container = await loadGlb(scene, files.get(form), form.gltf);
  container.addAllToScene();
  for (const mesh of container.meshes) if (mesh.geometry) form.afterLoading?.(mesh);
  const parent = (container.rootNodes[0].parent = new TransformNode("parent", scene));
  const { position = [0, 0, 0], scaling = [1, 1, 1] } = form.parent ?? {};
  parent.position.fromArray(position);
  parent.scaling.fromArray(scaling);
  scene.activeCamera.position.scaleInPlace(form.units ?? 1).addInPlace(parent.position);
  scene.activeCamera.maxZ *= form.units ?? 1;
  const part = (name) => partOf(parent, name);
  part.fileUnitsPerMetre = scaling.map((scale) => (form.units ?? 1) / scale);
  return { scene, container, parent, part };
}

/** The drawn corners of each face, in the plain figure's own space. The sums are in doubles. */
function cornersDrawn(node, { parent: { position = [0, 0, 0] } = {}, units = 1 }) {
  const mirror = [node.getScene().useRightHandedSystem ? 1 : -1, 1, 1];
  return (node.geometry ? [node] : node.getChildMeshes()).flatMap((mesh) => {
    const { m } = mesh.computeWorldMatrix(true);
    const local = pointsOf(drawnLocally(mesh));
    const points = local.map(([x, y, z]) =>
      mirror.map((sign, k) => (sign * (x * m[k] + y * m[4 + k] + z * m[8 + k] + (m[12 + k] - position[k]))) / units),
    );
    return mesh.getIndices()?.length ? Array.from(mesh.getIndices(), (i) => points[i]) : points;
  });
}

/** A job's mesh before the job, and after it with the figure leaning. */
export async function run(job, form = PLAIN) {
  const { scene, parent, part } = await stage(form);
  const node = part(job.mesh);
  const before = [...new Set(cornersDrawn(node, form))];
  await job.start(part);
  const frames = job.frames ?? 3;
  render(scene, frames, (frame) => {
    const share = Math.min(1, (3 * frame) / frames);
    form.animate?.(parent, job.frames ? Math.min(1, (2 * frame) / frames) : frame / frames);
    if (job.mesh !== "Body")
      scene.getTransformNodeByName("legs").rotationQuaternion = Quaternion.RotationAxis(
        Vector3.Forward(),
        0.15 * share,
      );
  });
  const corners = cornersDrawn(node, form);
  return { before, after: [...new Set(corners)], faces: pointsOf(corners) };
}

/** Twins are closer than this, in metres, however the file rounds them. */
const SAME_VERTEX = 3e-4;

/** How far the points get from a surface. Only the faces that are near a point can be the nearest. */
export const farthestFrom = (points, faces) =>
  greatest(
    points.map((point) =>
      smallest(
        faces.filter(([corner]) => apart(corner, point) < 0.08).map((corners) => distanceToTriangle(point, corners)),
      ),
    ),
  );

/** The furthest that any vertex of the plain result is from its counterpart in the other. */
export function difference(job, plain, other) {
  if (job.isRefined) return farthestFrom(plain.after, other.faces);
  return greatest(
    plain.before.map((rest, i) => {
      const twins = other.after.filter((_, k) => apart(other.before[k], rest) < SAME_VERTEX);
      return twins.length > 0 ? greatest(twins.map((twin) => apart(twin, plain.after[i]))) : NaN;
    }),
  );
}

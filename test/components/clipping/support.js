// Figures made of tubes round the y axis, whose right shape can be worked out by hand.
import { Animation } from "@babylonjs/core/Animations/animation.js";
import { AnimationGroup } from "@babylonjs/core/Animations/animationGroup.js";
import { Bone } from "@babylonjs/core/Bones/bone.js";
import { Skeleton } from "@babylonjs/core/Bones/skeleton.js";
import { Matrix, Quaternion, Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import { VertexData } from "@babylonjs/core/Meshes/mesh.vertexData.js";
import { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import { MorphTarget } from "@babylonjs/core/Morph/morphTarget.js";
import { MorphTargetManager } from "@babylonjs/core/Morph/morphTargetManager.js";
import { minus, pointsOf } from "../../support/geometry.js";
import { drawnLocally, makeScene } from "../../support/scene.js";
import { grid } from "../../support/shapes.js";

const { cos, hypot, max, min, PI, sin } = Math;

export const CLEARANCE = 0.003;
export const ARM = 0.1;

/** Right-handed, as the tubes are wound, with the camera on them. It outlasts the test, so that tests can share a fix. */
export function sceneForTubes() {
  const scene = makeScene({ rightHanded: true, kept: true });
  scene.activeCamera.position.set(0, 0, 3);
  scene.activeCamera.rotation.setAll(0);
  return scene;
}

/** A surface of revolution with a seam. `profile(v)` gives [radius, y], and its faces point outward where y falls with v. */
export function lathe(profile, rows = 41, columns = 49, x = 0) {
  return grid(columns, rows, (u, v) => {
    const [radius, y] = profile(v);
    return [x + radius * sin(2 * PI * u), y, radius * cos(2 * PI * u)];
  });
}

/** From `top` down to `bottom`. `radius` is a number, or a function of y. */
export function tube(radius, top, bottom, rows, columns, x) {
  const heightAt = (v) => top + v * (bottom - top);
  return lathe((v) => [typeof radius === "number" ? radius : radius(heightAt(v)), heightAt(v)], rows, columns, x);
}

/** A radius of `outer` that dips smoothly to `inner` within 0.1 of y = 0. */
export const waisted = (outer, inner) => (y) => outer + (inner - outer) * cos(5 * PI * min(0.1, max(y, -y))) ** 2;

export const flipped = ({ positions, indices }) => ({ positions, indices: indices.toReversed() });

export function addMesh(scene, name, { positions, indices }) {
  const normals = [],
    mesh = new Mesh(name, scene);
  VertexData.ComputeNormals(positions, indices, normals, { useRightHandedSystem: true });
  Object.assign(new VertexData(), { positions: positions.slice(), indices: [...indices], normals }).applyToMesh(mesh);
  return mesh;
}

/** A limb 0.8 long, and a sleeve over its middle half that is 5 mm too tight at y = 0. */
export function limbAndSleeve(scene = sceneForTubes()) {
  const body = addMesh(scene, "Body", tube(ARM, 0.4, -0.4, 81));
  return { scene, body, sleeve: addMesh(scene, "Sleeve", tube(waisted(0.11, 0.095), 0.2, -0.2, 31, 37)) };
}

export function addSlider(mesh, name, move) {
  mesh.morphTargetManager ??= new MorphTargetManager(mesh.getScene());
  const target = new MorphTarget(name, 0, mesh.getScene());
  target.setPositions(Float32Array.from(pointsOf(mesh.getVerticesData("position")).flatMap(move)));
  target.setNormals(Float32Array.from(mesh.getVerticesData("normal")));
  mesh.morphTargetManager.addTarget(target);
  return target;
}

/** Two bones that meet at the origin. */
export function addSkeleton(scene) {
  const skeleton = new Skeleton("Arm", `arm-${scene.skeletons.length}`, scene);
  new Bone(
    "elbow",
    skeleton,
    new Bone("shoulder", skeleton, null, Matrix.Translation(0, 0.4, 0)),
    Matrix.Translation(0, -0.4, 0),
  );
  return skeleton;
}

/** Hands the mesh over from shoulder to elbow within `blend` of y = `middle`. */
export function skin(mesh, skeleton, blend, middle = 0) {
  const shares = pointsOf(mesh.getVerticesData("position")).map(([, y]) =>
    min(1, max(0, 0.5 - (y - middle) / blend / 2)),
  );
  mesh.setVerticesData(
    "matricesIndices",
    shares.flatMap(() => [0, 1, 0, 0]),
  );
  mesh.setVerticesData(
    "matricesWeights",
    shares.flatMap((share) => [1 - share, share, 0, 0]),
  );
  mesh.skeleton = skeleton;
}

export const bendOf = (angle) => Quaternion.RotationAxis(Vector3.Forward(), angle);

/** Bends the elbow from straight, at frame 0, to `angle`, at frame 30. */
export function addClip(skeleton, angle) {
  const animation = new Animation("bend", "rotationQuaternion", 30, Animation.ANIMATIONTYPE_QUATERNION);
  animation.setKeys([
    { frame: 0, value: bendOf(0) },
    { frame: 30, value: bendOf(angle) },
  ]);
  const clip = new AnimationGroup("Bend", skeleton.getScene());
  clip.addTargetedAnimation(animation, skeleton.bones[1]);
  return clip;
}

/** The vertices as they are drawn, in the mesh's own space. */
export const localPointsOf = (mesh) => pointsOf(Float32Array.from(drawnLocally(mesh)));

export const radiusOf = ([x, , z]) => hypot(x, z);

/** How far the morph targets have moved each vertex. */
export function moves(mesh) {
  const base = pointsOf(mesh.getVerticesData("position"));
  return pointsOf(Float32Array.from(mesh.getPositionData(false, true))).map((p, i) =>
    hypot(p[0] - base[i][0], p[1] - base[i][1], p[2] - base[i][2]),
  );
}

export const largestMove = (mesh, where = () => true) => {
  const base = pointsOf(mesh.getVerticesData("position"));
  return max(...moves(mesh).filter((_, i) => where(base[i])));
};

/** The widest that a mesh is drawn at y = 0. */
export const waistOf = (mesh) =>
  max(
    ...localPointsOf(mesh)
      .filter(([, y]) => max(y, -y) < 0.004)
      .map(radiusOf),
  );

const volume = (a, b, c) =>
  a[0] * (b[1] * c[2] - b[2] * c[1]) + a[1] * (b[2] * c[0] - b[0] * c[2]) + a[2] * (b[0] * c[1] - b[1] * c[0]);

function facesOf(mesh) {
  const points = localPointsOf(mesh),
    indices = mesh.getIndices();
  return Array.from({ length: indices.length / 3 }, (_, t) => {
    const corners = [0, 1, 2].map((k) => points[indices[3 * t + k]]);
    const [low, high] = [min, max].map((pick) =>
      [0, 1, 2].map((k) => pick(corners[0][k], corners[1][k], corners[2][k])),
    );
    return { corners, low, high };
  });
}

function piercedBy([a, b, c], corners) {
  return corners.some((p, k) => {
    const [d, ap, bp, cp] = [corners[(k + 1) % 3], a, b, c].map((q) => minus(q, p));
    const sides = [volume(d, ap, bp), volume(d, bp, cp), volume(d, cp, ap)],
      total = sides[0] + sides[1] + sides[2];
    const t = volume(ap, bp, cp) / total;
    return t > 0 && t < 1 && sides.every((side) => side * total >= 0);
  });
}

/** The pairs of faces of two meshes that cross as they are drawn, by brute force. */
export function crossings(one, other) {
  const others = facesOf(other);
  let count = 0;
  for (const { corners, low, high } of facesOf(one)) {
    for (const face of others) {
      if (face.low[1] > high[1] || face.high[1] < low[1] || face.low[0] > high[0] || face.high[0] < low[0]) continue;
      if (
        face.low[2] <= high[2] &&
        face.high[2] >= low[2] &&
        (piercedBy(corners, face.corners) || piercedBy(face.corners, corners))
      )
        count++;
    }
  }
  return count;
}

/** The sleeve is clear at rest. Its weights blend over more of the arm than the skin's, so it cuts the corner of a bend. */
export function elbow({ separate = false } = {}) {
  const scene = sceneForTubes(),
    body = addMesh(scene, "Body", tube(0.05, 0.4, -0.4, 81, 25)),
    sleeve = addMesh(scene, "Sleeve", tube(0.055, 0.3, -0.3, 41, 25));
  skin(body, addSkeleton(scene), 0.08);
  skin(sleeve, separate ? addSkeleton(scene) : body.skeleton, 0.14);
  const crossingsAt = (angle) => {
    for (const { bones } of scene.skeletons) bones[1].rotationQuaternion = bendOf(angle);
    return crossings(body, sleeve);
  };
  return { scene, body, sleeve, crossingsAt, clip: addClip(body.skeleton, 0.9) };
}

/**
 * An arm whose bones are driven by nodes, as in a glTF file, in a sleeve 5 mm off it. The sleeve is handed over to the
 * elbow `lag` too far down, and is too coarse to go round a bend as the skin does.
 */
export function sleevedArm({ scene = sceneForTubes(), size = 1, lag = 0.05, angle = 1.2 } = {}) {
  const [body, sleeve] = [
    addMesh(scene, "Body", tube(0.05, 0.3, -0.3, 31, 17)),
    addMesh(scene, "Sleeve", tube(0.055, 0.24, -0.24, 13, 17)),
  ];
  const [skeleton, root] = [addSkeleton(scene), new TransformNode("Root", scene)];
  skin(body, skeleton, 0.08);
  skin(sleeve, skeleton, 0.08, -lag);
  const [, joint] = skeleton.bones.map((bone) => {
    const node = new TransformNode(bone.name, scene);
    Object.assign(node, { position: bone.position.clone(), rotationQuaternion: Quaternion.Identity() });
    node.parent = bone.getParent()?.getTransformNode() ?? root;
    bone.linkTransformNode(node);
    return node;
  });
  body.parent = sleeve.parent = root;
  root.scaling.setAll(size);
  const clip = addClip(skeleton, angle);
  clip.targetedAnimations[0].target = joint;
  const bend = (by, axis = Vector3.Forward()) => {
    joint.rotationQuaternion = Quaternion.RotationAxis(axis, by);
    skeleton.prepare(true);
  };
  return { scene, root, body, sleeve, clip, bend };
}

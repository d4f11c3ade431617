// The reference for springs: @pixiv/three-vrm-springbone, which reads the file's JSON with its own loader.
import { VRMSpringBoneLoaderPlugin } from "@pixiv/three-vrm-springbone";
import { Object3D } from "three";

/** `root` stands where Babylon's root of the same model does, in glTF's right-handed axes. */
export async function loadInThree(json, place = () => {}) {
  const nodes = json.nodes.map(({ name, translation, rotation, scale }) => {
    const node = Object.assign(new Object3D(), { name });
    if (translation) node.position.fromArray(translation);
    if (rotation) node.quaternion.fromArray(rotation);
    if (scale) node.scale.fromArray(scale);
    return node;
  });
  json.nodes.forEach(({ children = [] }, i) => children.forEach((child) => nodes[i].add(nodes[child])));
  const root = new Object3D().add(...nodes.filter(({ parent }) => !parent));
  place(root);
  root.updateMatrixWorld(true);
  const parser = { json, getDependencies: async () => nodes };
  const gltf = { parser, scene: root, userData: {} };
  await new VRMSpringBoneLoaderPlugin(parser).afterRoot(gltf);
  return { root, nodes, manager: gltf.userData.vrmSpringBoneManager };
}

/**
 * Gives a function that lets `seconds` pass in three, with all but the joints posed as Babylon's nodes are, and returns
 * each tail's distance from Babylon's as a share of its chain's length. `holder` is the parent of Babylon's model.
 */
export async function sideBySide(json, holder) {
  const scene = holder.getScene();
  const mirror = scene.useRightHandedSystem ? 1 : -1;
  const place = (root) => {
    const { position, scaling, rotation } = holder;
    root.position.set(mirror * position.x, position.y, position.z);
    root.rotation.set(rotation.x, mirror * rotation.y, mirror * rotation.z, "YXZ");
    root.scale.set(scaling.x, scaling.y, scaling.z);
  };
  const { root, nodes, manager } = await loadInThree(json, place);
  const named = new Map(holder.getDescendants().map((node) => [node.name, node]));
  const joints = [...manager.joints];
  const jointOf = new Map(joints.map((joint) => [joint.bone, joint]));
  const tailOf = ({ bone, initialLocalChildPosition: tail }) => tail.clone().applyMatrix4(bone.matrixWorld);
  const topOf = (joint) => (jointOf.has(joint.bone.parent) ? topOf(jointOf.get(joint.bone.parent)) : joint);
  const lengthFrom = (joint) =>
    joint
      ? tailOf(joint).distanceTo(joint.bone.getWorldPosition(root.position.clone())) +
        lengthFrom(jointOf.get(joint.child))
      : 0;
  const lengths = joints.map((joint) => lengthFrom(topOf(joint)));
  const rests = joints.map(({ bone }) => bone.quaternion.clone());
  return (seconds) => {
    place(root);
    for (const node of nodes.filter((one) => !jointOf.has(one) && named.has(one.name))) {
      const { position, rotationQuaternion } = named.get(node.name);
      node.position.copy(position);
      if (rotationQuaternion) node.quaternion.fromArray(rotationQuaternion.asArray());
    }
    root.updateMatrixWorld(true);
    manager.update(seconds);
    root.updateMatrixWorld(true);
    const errors = joints.map((joint, i) => {
      const { m } = named.get(joint.bone.name).computeWorldMatrix(true);
      const { x, y, z } = joint.initialLocalChildPosition;
      const ours = [0, 1, 2].map((k) => (k === 0 ? mirror : 1) * (x * m[k] + y * m[4 + k] + z * m[8 + k] + m[12 + k]));
      return tailOf(joint).distanceTo({ x: ours[0], y: ours[1], z: ours[2] }) / lengths[i];
    });
    return {
      error: Math.max(...errors),
      swing: Math.max(...joints.map(({ bone }, i) => bone.quaternion.angleTo(rests[i]))),
    };
  };
}

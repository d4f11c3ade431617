import { Animation } from "@babylonjs/core/Animations/animation.js";
import { AnimationGroup } from "@babylonjs/core/Animations/animationGroup.js";
import { AssetContainer } from "@babylonjs/core/assetContainer.js";
import { Matrix, Quaternion, Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import { shareClips } from "../../examples/viewer/shareClips.js";
import { makeScene } from "../support/scene.js";

/** A file with a hip and a knee at fixed places, whose own axes are turned by `roll`, under a loader's mirror. */
function leg(scene, roll, names = ["hip", "knee"]) {
  const container = new AssetContainer(scene);
  let parent = new TransformNode("__root__", scene);
  parent.scaling.x = -1;
  for (const [i, name] of names.entries()) {
    const node = Object.assign(new TransformNode(name, scene), { parent });
    node.rotationQuaternion = Quaternion.FromEulerAngles(roll, 2 * roll, -roll);
    const toParent = Matrix.Invert(parent.computeWorldMatrix(true));
    node.position = Vector3.TransformCoordinates(new Vector3(0.1, 1 - i / 2, 0), toParent);
    container.transformNodes.push((parent = node));
  }
  return container;
}

test("a borrowed clip moves a rig with other axes through the same places, and leaves an unrelated rig alone", () => {
  const scene = makeScene();
  const files = [leg(scene, 0.3), leg(scene, -1.1), leg(scene, 0, ["tail", "tip"])];
  const clip = new AnimationGroup("kick", scene);
  files[0].animationGroups.push(clip);
  const key = (node, property, type, value) => {
    const track = new Animation(property, property, 60, type);
    track.setKeys([
      { frame: 0, value: node[property].clone() },
      { frame: 60, value },
    ]);
    clip.addTargetedAnimation(track, node);
  };
  for (const node of files[0].transformNodes) {
    key(node, "rotationQuaternion", Animation.ANIMATIONTYPE_QUATERNION, Quaternion.FromEulerAngles(1, 0.2, 0.4));
    key(node, "position", Animation.ANIMATIONTYPE_VECTOR3, node.position.add(new Vector3(0.1, 0.2, 0.3)));
  }
  const knees = files.map(({ transformNodes }) => transformNodes[1]),
    foot = new Vector3(0.1, 0, 0.1);
  const binds = knees.map((knee) => Matrix.Invert(knee.computeWorldMatrix(true)));
  shareClips(files);
  clip.start().goToFrame(45);
  const [led, borrowed, unrelated] = knees.map((knee, i) =>
    Vector3.TransformCoordinates(foot, binds[i].multiply(knee.computeWorldMatrix(true))),
  );
  expect(Vector3.Distance(led, foot)).toBeGreaterThan(0.3);
  expect(Vector3.Distance(led, borrowed)).toBeLessThan(1e-5);
  expect(Vector3.Distance(unrelated, foot)).toBeLessThan(1e-5);
});

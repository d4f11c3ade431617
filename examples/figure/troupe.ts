import { AssetContainer } from "@babylonjs/core/assetContainer.js";
import type { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import type { Scene } from "@babylonjs/core/scene.js";
import { createFigure, type Figure } from "./figure.js";
import { dressMaterial, paintFigure } from "./materials.js";
import type { ClipName } from "./motions.js";
import { Performer } from "./performer.js";

const COLOURS = ["#c9303c", "#e0a63c", "#3f74b8", "#3f9378", "#8a66bd", "#e07a9c", "#28384f"];

export interface Walker {
  meshes: Mesh[];
  dress: Mesh;
  dispose(): void;
}

/** Returns a function that adds a copy of the figure, going round a circle about the origin from the given angle. */
export function createTroupe(scene: Scene): (radius: number, angle: number, gait: ClipName) => Walker {
  const original = createFigure(scene, 2),
    names = Object.keys(original.clips);
  paintFigure(original);
  const dresses = COLOURS.map((colour) => dressMaterial(scene, colour, 512));
  const container = Object.assign(new AssetContainer(scene), {
    meshes: original.root.getChildMeshes(),
    transformNodes: [
      original.root,
      ...original.root.getDescendants(false, (node) => node.getClassName() === "TransformNode"),
    ],
    skeletons: [original.skeleton],
    animationGroups: Object.values(original.clips),
  });
  container.removeAllFromScene();

  let count = 0;
  return (radius, angle, gait) => {
    const copy = container.instantiateModelsToScene((name) => name, false, { doNotInstantiate: true });
    const root = copy.rootNodes[0] as TransformNode,
      meshes = root.getChildMeshes<Mesh>();
    const dress = meshes.find(({ name }) => name === "Dress")!;
    dress.material = dresses[count++ % dresses.length];
    root.name = `Figure ${count}`;
    root.position.set(-radius * Math.cos(angle), 0, radius * Math.sin(angle));
    root.rotation.y = angle;
    const clips = Object.fromEntries(names.map((name, i) => [name, copy.animationGroups[i]])) as Figure["clips"];
    Object.assign(new Performer(root, clips), { pathRadius: radius }).play(gait);
    clips[gait].goToFrame(clips[gait].to * ((0.618 * count) % 1)); // out of step with each other
    return { meshes, dress, dispose: () => copy.dispose() };
  };
}

// Babylon's loader ignores a skinned node's own place, even for joints that lie under it, as a baked cape's do.
import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import type { Scene } from "@babylonjs/core/scene.js";

/** Gives each such mesh a new parent that takes its place and its clips, until the function that it returns is called. */
export function handOverPlaces(scene: Scene): () => void {
  const holdsJoints = (mesh: AbstractMesh): boolean =>
    mesh.skeleton?.bones[0]?.getTransformNode()?.isDescendantOf(mesh) === true;
  const undos = scene.meshes.filter(holdsJoints).map((mesh) => {
    const place = new TransformNode(`${mesh.name}_place`, scene);
    handOver(mesh, place);
    Object.assign(mesh, { parent: place, position: Vector3.Zero(), rotation: Vector3.Zero(), scaling: Vector3.One() });
    return () => {
      handOver(place, mesh);
      place.dispose(true);
    };
  });
  return () => undos.forEach((undo) => undo());
}

function handOver(from: TransformNode, to: TransformNode): void {
  const { parent, position, rotation, rotationQuaternion, scaling } = from;
  Object.assign(to, { parent, position, rotation, scaling }, rotationQuaternion && { rotationQuaternion });
  for (const track of from.getScene().animationGroups.flatMap(({ targetedAnimations }) => targetedAnimations))
    if (track.target === from) track.target = to;
}

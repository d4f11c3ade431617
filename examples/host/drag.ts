import "@babylonjs/core/Culling/ray.js";
import { PointerEventTypes } from "@babylonjs/core/Events/pointerEvents.js";
import { Plane } from "@babylonjs/core/Maths/math.plane.js";
import type { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import type { ClothBehavior } from "babylon-drape";

/** The hand stays this far above the floor, in metres. */
const LOWEST_HAND = 0.02;

/** Lets the pointer pull the cloth about in the plane of the view. Returns a function that makes it let go. */
export function dragWithPointer(mesh: Mesh, cloth: ClothBehavior): () => void {
  const scene = mesh.getScene();
  let held: { hand: ReturnType<ClothBehavior["grab"]>; plane: Plane } | undefined;
  const letGo = (): void => {
    held?.hand.release();
    held = undefined;
  };

  // The button may come up anywhere, or while another window has the focus.
  const ends = ["pointerup", "pointercancel", "blur"];
  for (const type of ends) addEventListener(type, letGo);
  scene.onDisposeObservable.addOnce(() => ends.forEach((type) => removeEventListener(type, letGo)));

  scene.onPrePointerObservable.add((info) => {
    const ray = scene.createPickingRay(scene.pointerX, scene.pointerY, null, scene.activeCamera);
    if (info.type === PointerEventTypes.POINTERDOWN && info.event.button === 0 && !held) {
      const { pickedMesh, pickedPoint } = scene.pickWithRay(ray) ?? {};
      if (pickedMesh !== mesh || !pickedPoint) return;
      held = { hand: cloth.grab(pickedPoint), plane: Plane.FromPositionAndNormal(pickedPoint, ray.direction) };
    }
    if (!held) return;
    info.skipOnPointerObservable = true; // the camera listens there, and must not orbit meanwhile

    const distance = ray.intersectsPlane(held.plane);
    if (distance === null) return;
    const point = ray.origin.add(ray.direction.scale(distance));
    point.y = Math.max(point.y, LOWEST_HAND);
    held.hand.moveTo(point);
  });
  return letGo;
}

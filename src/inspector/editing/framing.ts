import type { ArcRotateCamera } from "@babylonjs/core/Cameras/arcRotateCamera.js";
import type { TargetCamera } from "@babylonjs/core/Cameras/targetCamera.js";
import { Matrix, Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import type { Scene } from "@babylonjs/core/scene.js";
import type { ClippingRegion } from "../../components/clipping/report.js";
import { DrawnSurface } from "../../components/overlays/drawnSurface.js";
import { boundsOf, pickPoints } from "../../kernel/core.js";

/** The view is this many times as high as the region is wide, and shows at least this share of the mesh around it. */
const MARGIN = 2;
const LEAST_CONTEXT = 0.25;
/** Seen from straight above or below, a figure is hard to recognise. */
const STEEPEST = 0.6;

/** Returns a function that puts the active camera back where it is now. */
export function rememberView({ activeCamera }: Scene): () => void {
  const camera = activeCamera as TargetCamera | ArcRotateCamera | null;
  if (!camera?.setTarget) return () => undefined;
  if (!("setPosition" in camera)) {
    const [position, rotation, rotationQuaternion] = [
      camera.position.clone(),
      camera.rotation.clone(),
      camera.rotationQuaternion?.clone(),
    ];
    return () => void Object.assign(camera, { position, rotation, rotationQuaternion });
  }
  const { alpha, beta, radius, targetHost } = camera,
    target = camera.target.clone();
  return () => {
    camera.setTarget(targetHost ?? target, false, true);
    Object.assign(camera, { alpha, beta, radius });
  };
}

/** Turns the active camera to face a region, as its mesh is posed now. */
export function frameRegion({ mesh, vertices }: Pick<ClippingRegion, "mesh" | "vertices">): void {
  const camera = mesh.getScene().activeCamera as TargetCamera | ArcRotateCamera | null;
  const drawn = camera?.setTarget && DrawnSurface.tryOf([mesh]);
  if (!drawn) return;
  const isPosed = drawn.update();
  drawn.dispose();
  if (!isPosed) return;
  const { min, max, diagonal } = boundsOf(pickPoints(drawn.positions, vertices));
  const centre = Vector3.Center(Vector3.FromArray(min), Vector3.FromArray(max));
  const height = Math.max(MARGIN * diagonal, LEAST_CONTEXT * boundsOf(drawn.positions).diagonal);
  const distance = Math.max(height / 2 / Math.tan(camera.fov / 2), camera.minZ + diagonal);
  const eye = centre.add(facingOf(mesh, vertices, camera.globalPosition.subtract(centre)).scale(distance));

  const toParent = camera.parent ? Matrix.Invert(camera.parent.getWorldMatrix()) : Matrix.Identity();
  const [position, target] = [eye, centre].map((point) => Vector3.TransformCoordinates(point, toParent));
  if ("setPosition" in camera) {
    camera.setTarget(target);
    camera.setPosition(position);
  } else {
    camera.position.copyFrom(position);
    camera.setTarget(target);
  }
}

/** The way that the vertices face. A ring round a limb faces no way, and is seen from where the camera is. */
function facingOf(mesh: ClippingRegion["mesh"], vertices: Uint32Array, toCamera: Vector3): Vector3 {
  const normals = mesh.getNormalsData(mesh.numBoneInfluencers > 0, true);
  const sum = new Vector3();
  for (const vertex of normals ? vertices : []) sum.addInPlace(Vector3.FromArray(normals!, 3 * vertex));
  const way = sum.length() > 0.2 * vertices.length ? Vector3.TransformNormal(sum, mesh.getWorldMatrix()) : toCamera;
  way.normalize();
  const level = Math.hypot(way.x, way.z) > 1e-3 ? new Vector3(way.x, 0, way.z).normalize() : Vector3.Forward();
  const rise = Math.max(-STEEPEST, Math.min(STEEPEST, way.y));
  return level.scale(Math.sqrt(1 - rise ** 2)).addInPlaceFromFloats(0, rise, 0);
}

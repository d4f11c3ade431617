// A cloth's drawn shape as morph data: what the mesh's own skinning, in the present pose, takes to where the cloth is.
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import { MorphTarget } from "@babylonjs/core/Morph/morphTarget.js";
import type { MorphTargetManager } from "@babylonjs/core/Morph/morphTargetManager.js";
import { describe, DrapeError } from "../../kernel/core.js";
import { axisDot, determinant, identity, invert, transformDirection, transformPoint } from "../scene/affine.js";
import { drapeBehaviorsOf } from "../behavior/drapeBehavior.js";
import { slotOf } from "../clipping/clippingFixBehavior.js";
import { ClothBehavior } from "../cloth/clothBehavior.js";
import { liveCloths } from "../colliders/liveCloths.js";
import { meshesAt } from "../mesh/findMeshes.js";
import { authoredOf, bindingOf, DRAWN, setAuthoredMorphs } from "../mesh/meshBinding.js";
import { layerFrom } from "../mesh/meshLayer.js";
import {
  BUFFER_OF_MORPH,
  checkMorphable,
  MORPH_KINDS,
  type MorphKind,
  ownManagerOf,
  targetsOf,
} from "../mesh/morphCopy.js";
import { subdivisionOf } from "../mesh/subdividedLayer.js";
import { blendedJoints, morphed, SHAPE_KINDS, unmorphed } from "./posing.js";

export type Shape = Partial<Record<MorphKind, Float32Array>>;

/** The layers that WebGL2 promises a texture, which is where Babylon keeps a mesh's targets. */
const MAX_MORPH_TARGETS = 256;

/** Bones that twist against each other can flatten a vertex's matrix to this share of its volume. No morph undoes that. */
const FLATTENED = 1e-3;

/** A cloth's own meshes, and then those of its garment that come along. */
export function meshesMovedBy({ attachedNode, enabled }: ClothBehavior): Mesh[] {
  const own = attachedNode ? meshesAt(attachedNode) : [];
  const sources = (enabled && liveCloths.get(own[0])?.posed.surface.sources) || [];
  return [...new Set([...own, ...sources.map(({ mesh }) => mesh)])] as Mesh[];
}

/** The running cloths that move these meshes. A garment is baked or recorded whole, with every Behavior that shares it. */
export function clothsMoving(meshes: readonly AbstractMesh[]): ClothBehavior[] {
  return drapeBehaviorsOf(meshes[0].getScene()).all.filter(
    (one): one is ClothBehavior =>
      one instanceof ClothBehavior && one.enabled && meshes.includes(meshesMovedBy(one)[0]),
  );
}

/** The meshes of a running cloth, each of which has room for `count` more morph targets. */
export function meshesToMorph(cloth: ClothBehavior, count: number, subject: string): Mesh[] {
  if (!(cloth instanceof ClothBehavior)) {
    throw new DrapeError("INVALID_ARGUMENT", `${subject}: the cloth is ${describe(cloth)}. Give a ClothBehavior.`);
  }
  const meshes = meshesMovedBy(cloth);
  if (!meshes.every(bindingOf) && cloth.stats) cloth.step(0); // a far garment is left to its skinning until it is stepped
  if (meshes.length === 0 || !cloth.enabled || !meshes.every(bindingOf)) {
    throw new DrapeError(
      "INVALID_STATE",
      `${subject}: the cloth is not running. Add it to a mesh, enable it, and await whenReadyAsync().`,
    );
  }
  for (const mesh of meshes) {
    checkMorphable(mesh, subject);
    if (subdivisionOf(mesh)) {
      const fault = `"${mesh.name}" is subdivided while it is cloth, and has too few vertices of its own to morph`;
      throw new DrapeError("INVALID_STATE", `${subject}: ${fault}. Give it more, or use bakeToMesh.`);
    }
    if (layerFrom(mesh, -Infinity)!.order < DRAWN) {
      const fault = `the cloth on "${mesh.name}" is built on a fit, and the mesh's own vertices cannot morph to it`;
      throw new DrapeError(
        "INVALID_STATE",
        `${subject}: ${fault}. Keep the fit as a morph target or remove it, or use bakeToMesh.`,
      );
    }
    const total = count + (authoredOf(mesh).morphTargetManager?.numTargets ?? 0);
    if (total <= MAX_MORPH_TARGETS) continue;
    const fault = `"${mesh.name}" would have ${total} morph targets, past the limit of ${MAX_MORPH_TARGETS}`;
    throw new DrapeError("LIMIT_EXCEEDED", `${subject}: ${fault}. Record less, or at a lower frameRate.`);
  }
  return meshes;
}

/** At full influence, and with the mesh's other targets as they are now. */
export function shapeOf(mesh: Mesh): Shape {
  const authored = authoredOf(mesh),
    jointsAt = blendedJoints(mesh, authored),
    inverse = identity(),
    place = new Float64Array(3);
  const shape: Shape = {};
  for (const kind of SHAPE_KINDS) {
    const [data, before, drawn] = [unmorphed(authored, kind), morphed(authored, kind)!, unmorphed(mesh, kind)!];
    if (!data) continue;
    for (let at = 0; at < data.length; at += 3) {
      const matrix = jointsAt(at / 3),
        size = Math.max(axisDot(matrix, 0, 0), axisDot(matrix, 1, 1), axisDot(matrix, 2, 2));
      if (!(Math.abs(determinant(matrix)) > FLATTENED * size ** 1.5)) continue;
      (kind === "Positions" ? transformPoint : transformDirection)(invert(matrix, inverse), drawn, at, place, 0);
      for (let k = 0; k < 3; k++) data[at + k] += place[k] - before[at + k];
    }
    shape[kind] = data;
  }
  return shape;
}

/** Adds a target for each shape, with no influence, to the mesh's own. They stay when its Behaviors go. */
export function addTargets(mesh: Mesh, shapes: Shape[], nameOf: (index: number) => string): MorphTarget[] {
  return editTargets(mesh, (manager) => {
    const others = targetsOf(manager),
      { geometry } = authoredOf(mesh);
    const kinds = MORPH_KINDS.filter((kind) => others.every((other) => other[`get${kind}`]()));
    return shapes.map((shape, i) => {
      const target = new MorphTarget(nameOf(i), 0, mesh.getScene());
      for (const kind of kinds) {
        const data = shape[kind] ?? (others.length > 0 && geometry!.getVerticesData(BUFFER_OF_MORPH[kind]));
        if (data) target[`set${kind}`](data);
      }
      manager.addTarget(target);
      return target;
    });
  });
}

/** Takes targets that {@link addTargets} made off their mesh, or puts them back. */
export function keepTargets(mesh: Mesh, targets: readonly MorphTarget[], areKept: boolean): void {
  if (mesh.isDisposed()) return;
  editTargets(mesh, (manager) =>
    targets.forEach((target) => (areKept ? manager.addTarget(target) : manager.removeTarget(target))),
  );
}

function editTargets<T>(mesh: Mesh, edit: (manager: MorphTargetManager) => T): T {
  // A clipping fix keeps its targets last, and may have lent the mesh its manager.
  const fix = slotOf(mesh)?.drawn && slotOf(mesh)!.behavior;
  if (fix) fix.enabled = false;
  const manager = ownManagerOf(mesh);
  manager.areUpdatesFrozen = true;
  const result = edit(manager);
  // A fixed count: the glTF loader's is now wrong, and with none the shader is compiled again as influences come and go.
  manager.numMaxInfluencers = manager.numTargets;
  manager.areUpdatesFrozen = false;
  setAuthoredMorphs(mesh, manager.numTargets > 0 ? manager : null);
  if (manager.numTargets === 0) manager.dispose();
  if (fix) fix.enabled = true;
  return result;
}

// How to make colliders of Babylon's meshes.
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { Node } from "@babylonjs/core/node.js";
import { DrapeError, isClosed, MAX_TREE_VERTICES } from "../../kernel/core.js";
import { isCorrective } from "../mesh/correctiveTargets.js";
import { meshesOf } from "../mesh/findMeshes.js";
import { MeshSource } from "../mesh/meshSource.js";
import { Surface } from "../mesh/surface.js";
import { DrapeScene } from "../scene/drapeScene.js";
import type { ColliderRequest } from "./colliderPool.js";
import { FittedPrimitive, recognise } from "./fittedPrimitive.js";
import { frameOfThinInstance } from "./frames.js";
import { MeshCollider } from "./meshCollider.js";
import { RigidMesh, rigidShapeOf } from "./rigidMesh.js";
import type { SceneCollider } from "./sceneCollider.js";

export type ColliderKind = "auto" | "sphere" | "capsule" | "box" | "plane" | "mesh";

/** An order over every fit, and under what is drawn. */
const UNDER_FIX = Number.MAX_VALUE;

/** How to make a collider of a node's meshes. They are checked now, so that `create` does not fail in mid-frame. */
export function requestFor(node: Node, kind: ColliderKind, subject: string): ColliderRequest {
  const meshes = meshesOf(node, subject);
  const surface = new Surface(meshes, subject, MAX_TREE_VERTICES);
  const thin = surface.sources.find(({ mesh, skeleton }) => mesh.hasThinInstances && skeleton)?.mesh;
  if (thin) {
    throw new DrapeError(
      "INVALID_MESH",
      `${subject}: "${thin.name}" is skinned, so its thin instances cannot collide. Use instances or shapes.`,
    );
  }
  const [first] = surface.sources;
  const rigid = surface.sources.length === 1 && !first.skeleton;
  if (!rigid && kind !== "auto" && kind !== "mesh") {
    throw new DrapeError(
      "INVALID_OPTION",
      `${subject}: a ${kind} cannot follow a mesh that is skinned or in several parts. Use the shape "mesh".`,
    );
  }
  // A clipping fix may come before the collider or after it, so it has no say in the shape. Its targets follow the
  // mesh's own.
  const source = rigid ? new MeshSource(first.mesh, subject, MAX_TREE_VERTICES, UNDER_FIX) : first;
  const { morphTargetManager: morphs, geometry } = source.authored;
  const hasOwnMorphs = morphs?.numTargets && !isCorrective(morphs.getTarget(0));
  const keepsShape = rigid && !hasOwnMorphs && !geometry!.isVertexBufferUpdatable("position");
  const chosen = kind === "auto" ? (keepsShape && recognise(source)) || "mesh" : kind;
  const create = (): SceneCollider => {
    if (chosen !== "mesh") return FittedPrimitive.around(source, chosen);
    const solid = isClosed(surface.welded.positions, surface.welded.triangles);
    return new MeshCollider(surface, DrapeScene.of(node.getScene()), { solid });
  };
  return { owner: node, variant: chosen, create, madeOf: { meshes, kind } };
}

/** For a mesh that may be a room: its faces keep cloth on the side that it is on, and it has no inside. */
export function requestForWalls(mesh: AbstractMesh, subject: string): ColliderRequest {
  const surface = new Surface(meshesOf(mesh, subject), subject, MAX_TREE_VERTICES);
  const create = (): SceneCollider => new MeshCollider(surface, DrapeScene.of(mesh.getScene()), { solid: false });
  return { owner: mesh, variant: "walls", create };
}

/** Reads a mesh once, and gives the request for any of its thin instances. */
export function thinRequestsFor(
  mesh: AbstractMesh,
  kind: ColliderKind,
  subject: string,
): (index: number) => ColliderRequest {
  const source = new MeshSource(meshesOf(mesh, subject)[0], subject, MAX_TREE_VERTICES, UNDER_FIX);
  const recognised = kind === "auto" ? recognise(source) : undefined;
  // A ball that an instance stretches is no sphere.
  const chosen = kind !== "auto" ? kind : recognised === "box" ? "box" : "mesh";
  const shape = chosen === "mesh" ? rigidShapeOf(source.positions, source.triangles) : undefined;
  if (shape?.triangles.length === 0) throw new DrapeError("INVALID_MESH", `${subject}: "${mesh.name}" has no area.`);
  return (index) => {
    const frame = frameOfThinInstance(mesh, index);
    const create = (): SceneCollider =>
      chosen === "mesh" ? new RigidMesh(shape!, frame) : FittedPrimitive.around(source, chosen, frame);
    return { owner: mesh, variant: `${chosen} instance ${index}`, create };
  };
}

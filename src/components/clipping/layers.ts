// Turns what the caller lists into welded surfaces, and those into the kernel's layers.
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import {
  checkIndices,
  describe,
  DisjointSets,
  DrapeError,
  isList,
  type LayerData,
  MAX_LAYER_VERTICES,
  vertexNormals,
  windAlike,
} from "../../kernel/core.js";
import { transformDirection } from "../scene/affine.js";
import { meshesOf } from "../mesh/findMeshes.js";
import { DRAWN } from "../mesh/meshBinding.js";
import { countVertices, Surface } from "../mesh/surface.js";
import { isSeeThrough } from "./opacity.js";

/** The faces between some vertices of a mesh. Other parts of the mesh may be in other layers. */
export interface ClippingPart {
  mesh: AbstractMesh;
  vertices: ArrayLike<number>;
}

/** A mesh, the parent of a mesh's primitives, a part of a mesh, or a list of those. */
export type ClippingLayer = TransformNode | ClippingPart | readonly (TransformNode | ClippingPart)[];

const isPart = (item: TransformNode | ClippingPart): item is ClippingPart =>
  typeof (item as TransformNode)?.getChildMeshes !== "function" && isList((item as ClippingPart)?.vertices);

/** The node behind each item of a layer. */
export const nodesOfLayer = (layer: ClippingLayer): TransformNode[] =>
  [layer].flat().map((item) => (isPart(item) ? item.mesh : item));

const MAX_OUTFIT_VERTICES = 2_000_000;
/** The work grows with the outfits that they make where they overlap. */
const MAX_LAYERS = 32;

/** One of the caller's nodes. */
export interface Listed {
  node: TransformNode;
  meshes: AbstractMesh[];
  rank: number;
  /** If set, the node is a mesh, and only these of its vertices are in the layer. */
  vertices?: ArrayLike<number>;
}

export function listNodes(layers: readonly ClippingLayer[], least: number, subject: string): Listed[] {
  const invalid = (fault: string): DrapeError => new DrapeError("INVALID_ARGUMENT", `${subject}: ${fault}`);
  if (!Array.isArray(layers) || layers.length < least) {
    throw invalid(`the layers are ${describe(layers)}. Give a list of ${least} or more meshes.`);
  }
  if (layers.length > MAX_LAYERS && least > 0) {
    throw new DrapeError(
      "LIMIT_EXCEEDED",
      `${subject}: ${layers.length} layers are past the limit of ${MAX_LAYERS}. Put those that do not overlap in one list.`,
    );
  }
  const seen = new Set<AbstractMesh>();
  /** For each mesh that is given in parts, the layer of each vertex. */
  const parted = new Map<AbstractMesh, Int32Array>();
  return layers.flatMap((layer: ClippingLayer, rank) => {
    const [items, nodes] = [[layer].flat(), nodesOfLayer(layer)];
    if (nodes.length === 0) throw invalid(`layer ${rank} is empty. Give it a mesh, or leave it out.`);
    return nodes.map((node, i) => {
      if (typeof node?.getChildMeshes !== "function") {
        throw invalid(`layer ${rank} is ${describe(node)}. Give a mesh, or a list of meshes.`);
      }
      checkNotDisposed(node, subject);
      const meshes = meshesOf(node, subject);
      const item = items[i];
      const vertices = isPart(item) ? item.vertices : undefined;
      for (const mesh of meshes) {
        if (vertices) {
          if (mesh !== node)
            throw invalid(`"${node.name}" has no vertices of its own. Give a part of one of its meshes.`);
          checkIndices(
            vertices,
            mesh.getTotalVertices(),
            `${subject}, mesh "${mesh.name}"`,
            `the vertices of layer ${rank}`,
          );
          const ranks = parted.get(mesh) ?? new Int32Array(mesh.getTotalVertices()).fill(-1);
          if (ranks.includes(rank) || Array.from(vertices).some((vertex) => ranks[vertex] >= 0))
            throw invalid(
              `the parts of "${mesh.name}" overlap, or share a layer. Give each vertex once, and one part to a layer.`,
            );
          for (const vertex of Array.from(vertices)) ranks[vertex] = rank;
          if (!seen.has(mesh)) parted.set(mesh, ranks);
        }
        if (seen.has(mesh) && !(vertices && parted.has(mesh)))
          throw invalid(`"${mesh.name}" is listed twice. Give each mesh once.`);
        if (mesh.getScene() !== ([...seen][0] ?? mesh).getScene()) {
          throw invalid(`"${mesh.name}" is in another scene. Give meshes of one scene.`);
        }
        seen.add(mesh);
      }
      return { node, meshes, rank, vertices };
    });
  });
}

/** Refuses an outfit that is too large before anything is read from it. */
export function checkLimits(listed: Listed[], subject: string): void {
  const check = (what: string, nodes: Listed[], limit: number): void => {
    const count = countVertices(
      nodes.flatMap(({ meshes }) => meshes),
      DRAWN,
    );
    if (count <= limit) return;
    throw new DrapeError(
      "LIMIT_EXCEEDED",
      `${subject}: the ${count} vertices of ${what} are past the limit of ${limit}. Simplify the meshes, or list fewer.`,
    );
  };
  for (const { node, rank } of listed) {
    check(
      `the layer with "${node.name}"`,
      listed.filter((other) => other.rank === rank),
      MAX_LAYER_VERTICES,
    );
  }
  check("all the layers", listed, MAX_OUTFIT_VERTICES);
}

export function checkNotDisposed(node: TransformNode, subject: string): void {
  if (node.isDisposed()) {
    throw new DrapeError("DISPOSED", `${subject}: "${node.name}" has been disposed. Leave it out, and run again.`);
  }
}

/** The garments of one layer. Nodes that share a seam are one garment; the others can be taken off one by one. */
export function readGarments(listed: Listed[], subject: string): Surface[] {
  const read = (nodes: Listed[]): Surface =>
    new Surface(
      nodes.flatMap(({ meshes }) => meshes),
      subject,
      MAX_LAYER_VERTICES,
    );
  const whole = read(listed);
  if (listed.length === 1) return [whole];
  const nodeOfSource = listed.flatMap(({ meshes }, i) => meshes.map(() => i));
  const nodeOfVertex = new Uint32Array(whole.vertexCount);
  nodeOfSource.forEach((node, s) => nodeOfVertex.fill(node, whole.firstVertices[s], whole.firstVertices[s + 1]));
  const sets = new DisjointSets(listed.length);
  whole.welded.pointOfVertex.forEach((point, vertex) =>
    sets.join(nodeOfVertex[vertex], nodeOfVertex[whole.welded.vertexOfPoint[point]]),
  );
  const roots = [...new Set(listed.map((_, i) => sets.find(i)))];
  return roots.length === 1 ? [whole] : roots.map((root) => read(listed.filter((_, i) => sets.find(i) === root)));
}

export const meshesIn = ({ sources }: Surface): AbstractMesh[] => sources.map(({ mesh }) => mesh);

/** Calls `use` for each vertex, with the index of its mesh, its number there, and its point. */
export function forEachVertex(
  { firstVertices, sources, welded }: Surface,
  use: (source: number, vertex: number, point: number) => void,
): void {
  sources.forEach(({ vertexCount }, s) => {
    for (let vertex = 0; vertex < vertexCount; vertex++)
      use(s, vertex, welded.pointOfVertex[firstVertices[s] + vertex]);
  });
}

/** The surface as the kernel takes it, but for what the options decide. */
export function layerDataOf(
  surface: Surface,
  rank: number,
  poses: Float32Array[],
): Omit<LayerData, "morphs" | "excluded" | "firstGuess"> {
  const { pointCount, influences, mainJoints } = surface;
  const points = surface.readPoints(new Float32Array(3 * pointCount));
  const triangles = windAlike(surface.welded.triangles, pointCount);
  const authored = surface.sources.map((source) => source.attribute("normal"));
  const local = authored.every(Boolean) ? new Float32Array(points.length) : vertexNormals(points, triangles);
  forEachVertex(surface, (s, vertex, point) => {
    for (let k = 0; k < 3; k++) local[3 * point + k] += authored[s]?.[3 * vertex + k] ?? 0;
  });
  const joints = Array.from({ length: surface.jointCount }, (_, joint) => poses[0].subarray(16 * joint));
  const normals = new Float32Array(points.length);
  mainJoints.forEach((joint, point) => transformDirection(joints[joint], local, 3 * point, normals, 3 * point));
  return { rank, points, triangles, influences, poses, normals, seeThrough: meshesIn(surface).some(isSeeThrough) };
}

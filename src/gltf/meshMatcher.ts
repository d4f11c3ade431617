// Finds an exported mesh among a file's primitives by where it lies, whatever their names, order and numbering now are.
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { INode } from "@babylonjs/loaders/glTF/2.0/glTFLoaderInterfaces.js";
import { isMeshWithVertices, ownerOf } from "../components/mesh/findMeshes.js";
import { type Affine, affineOf, compose, transformed } from "../components/scene/affine.js";
import { areaOf, facesWhere } from "../kernel/core.js";
import {
  type Anchor,
  changeBetween,
  authoredShapeOf,
  type Shape,
  firstJointOf,
  matrixOf,
  placed,
  type PlacedMesh,
  pointsOf,
  shapeOf,
} from "./anchors.js";
import { blendFor, isSameSkin, remesh } from "./remesh.js";
import { type Located, SavedPoints } from "./savedPoints.js";

/** How far quantizing moves a vertex, as a share of the file's largest mesh. It allows for 12 bits; the tools use 14. */
const QUANTIZING = 2 ** -11;
/** A primitive is a mesh's own if this share of its area is, and the mesh is whole once this share of it is found. */
const MOST = 0.9;
/** How much simplifying may change a mesh's size or its area. */
const SIMPLIFYING = 0.02;
/** How far simplifying that is meant to be unseen moves a surface, as a share of its size. glTF-Transform aims at a third. */
const UNSEEN = 3e-4;

export interface Match {
  mesh: AbstractMesh;
  /** For each of its vertices, the exported one, or -1. Missing if they are the same, or if the anchor has no points. */
  sources?: Int32Array;
  /** From the exported mesh's space to its own, if they differ. */
  change?: Affine;
}

export interface Matched {
  matches: Match[];
  /** If vertices were found by place: for each exported one, the first that lies at the same place. */
  twins?: Uint32Array;
}

export interface Primitive extends PlacedMesh {
  mesh: AbstractMesh;
  node: INode;
  isTaken: boolean;
}

interface Trial extends Located {
  primitive: Primitive;
  /** Its faces that are the exported mesh's, their area, and that of all its faces. */
  own: Uint32Array;
  area: number;
  whole: number;
}

/** The loader gives every node a parent, and numbers the root that it adds -1. */
export const placeOf = (node: INode): Affine =>
  matrixOf<INode>(node, ({ parent }) => (parent && parent.index >= 0 ? parent : undefined));

/** gltfpack moves each mesh to a nameless child of its node. */
export const nameOf = (node: INode): string => node.name ?? node.parent?.name ?? "";

/** Babylon names a node's primitives after it. */
export const namesFor = ({ name }: Anchor): string[] => [name, name.replace(/_primitive\d+$/, "")];

export const gapBetween = (one: number[], other: number[]): number =>
  Math.max(...one.map((value, i) => Math.abs(value - other[i])));

const sizeOf = (box: number[]): number => gapBetween(box.slice(0, 3), box.slice(3)) || 0;

export class MeshMatcher {
  private readonly primitives: Primitive[];
  private readonly tolerance: number;

  /** `cutOut` makes a mesh of some faces of a primitive that holds several meshes. */
  constructor(
    nodes: INode[],
    private readonly cutOut: (primitive: Primitive, triangles: Uint32Array, name: string) => AbstractMesh,
    private readonly subject: string,
  ) {
    const byTransform = new Map(nodes.map((node) => [node._babylonTransformNode, node]));
    this.primitives = nodes.flatMap((node) =>
      (node._primitiveBabylonMeshes ?? []).filter(isMeshWithVertices).map((mesh) => {
        const bone = firstJointOf(mesh);
        const joint = bone && byTransform.get(bone.getTransformNode()!);
        const matrix = joint ? compose(bone.getAbsoluteInverseBindMatrix().m, placeOf(joint)) : placeOf(node);
        return { ...placed(authoredShapeOf(mesh, subject), matrix), mesh, node, isTaken: false };
      }),
    );
    this.tolerance = QUANTIZING * this.primitives.reduce((most, { box }) => Math.max(most, sizeOf(box)), 0);
  }

  /** `starts` are the first vertices of the primitives that it was exported as. Undefined if it is not in the file. */
  find(anchor: Anchor, vertices: number, starts: number[]): Matched | undefined {
    const { box, area, matrix, points, shape } = anchor.mesh!;
    const { tolerance } = this;
    const near = this.primitives.filter(
      (one) =>
        !one.isTaken &&
        [0, 1, 2].every((k) => one.box[k] - tolerance <= box[k + 3] && box[k] - tolerance <= one.box[k + 3]),
    );
    const namesakes = near.filter(({ node }) => namesFor(anchor).includes(nameOf(node)));
    const authored = shape === undefined ? undefined : shapeOf(anchor.mesh!, vertices, this.subject);
    const inFile = authored && placed(authored, affineOf(matrix));
    const places =
      inFile?.positions ?? (points === undefined ? undefined : pointsOf(anchor.mesh!, vertices, this.subject));
    const saved = places && new SavedPoints(places, tolerance);
    const search = (
      candidates: Primitive[],
      locate: (primitive: Primitive) => Located | undefined,
    ): Trial[] | undefined =>
      bestOf(
        candidates.flatMap((primitive) => trialOf(primitive, locate(primitive)) ?? []),
        area,
      );
    const byBox = ({ box: own }: Primitive): Located | undefined =>
      gapBetween(own, box) <= Math.max(tolerance, SIMPLIFYING * sizeOf(box))
        ? { distance: gapBetween(own, box) }
        : undefined;
    const byPlace = saved ? ({ positions }: Primitive) => saved.locate(positions) : byBox;
    const inOrder = saved && search(namesakes, ({ positions }) => saved.inOrder(positions, starts));
    try {
      const trials = inOrder ?? search(namesakes, byPlace) ?? search(near, byPlace);
      const matches = trials?.map(({ primitive, sources, own, whole }): Match => {
        const isJoined = own.length < primitive.triangles.length && whole > (1 + SIMPLIFYING) * area;
        primitive.isTaken = !isJoined;
        const mesh = isJoined ? this.cutOut(primitive, own, anchor.name) : primitive.mesh;
        return { mesh, sources, change: changeBetween(matrix, primitive.matrix) };
      });
      if (authored && matches?.length === 1 && this.giveBack(authored, inFile!, matches[0], trials![0]))
        return { matches: [{ ...matches[0], sources: undefined }] };
      return matches && { matches, twins: inOrder ? undefined : saved?.twins };
    } finally {
      saved?.dispose();
    }
  }

  /** Gives a mesh the vertices and faces that it was exported with. False if it keeps those that it has. */
  private giveBack(
    authored: Shape,
    inFile: PlacedMesh,
    { mesh, change }: Match,
    { primitive, own, distance }: Trial,
  ): boolean {
    const now = authoredShapeOf(mesh, this.subject);
    const isSame = (one: ArrayLike<number>, other: ArrayLike<number>): boolean =>
      one.length === other.length && Array.from(one).every((value, i) => value === other[i]);
    if (isSame(now.positions, authored.positions) && isSame(now.triangles, authored.triangles)) return false;
    const sharers = primitive.node._primitiveBabylonMeshes!.filter(
      (one) => one.morphTargetManager === mesh.morphTargetManager,
    );
    if (mesh.isAnInstance || mesh.hasInstances || (mesh.morphTargetManager && sharers.length > 1)) return false;
    const blend = blendFor(
      inFile,
      { positions: primitive.positions, triangles: own },
      3 * distance + UNSEEN * sizeOf(inFile.box),
    );
    if (!blend || !isSameSkin(authored, now, blend)) return false;
    remesh(
      ownerOf(mesh),
      { ...authored, positions: change ? transformed(change, authored.positions) : authored.positions },
      blend,
    );
    return true;
  }
}

function trialOf(primitive: Primitive, located: Located | undefined): Trial | undefined {
  if (!located) return undefined;
  const [{ positions, triangles }, { sources }] = [primitive, located];
  const own = sources
    ? facesWhere(triangles, (a, b, c) => Math.min(sources[a], sources[b], sources[c]) >= 0)
    : triangles;
  if (own.length === 0) return undefined;
  return { ...located, primitive, own, area: areaOf(positions, own), whole: areaOf(positions, triangles) };
}

/** The nearest primitives that are the mesh's own and make it up; or else one that holds it among others. */
function bestOf(trials: Trial[], area: number): Trial[] | undefined {
  const isAll = (found: number): boolean => found >= MOST * area;
  trials.sort((a, b) => a.distance - b.distance);
  const owned = trials.filter((trial) => trial.area >= MOST * trial.whole);
  const chosen: Trial[] = [];
  let found = 0;
  for (const trial of owned) {
    if (chosen.length > 0 && found + trial.area > (1 + SIMPLIFYING) * area) continue;
    chosen.push(trial);
    found += trial.area;
    if (found >= area) break;
  }
  if (chosen.length > 0 && isAll(found)) return chosen;
  const holder = trials.find((trial) => isAll(trial.area));
  return holder && [holder];
}

// Finds each exported node by its anchor, and puts back what an optimiser took out: parents, markers, and the seams
// between joined meshes.
import { Matrix, Quaternion } from "@babylonjs/core/Maths/math.vector.js";
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import type { GLTFLoader } from "@babylonjs/loaders/glTF/2.0/glTFLoader.js";
import type { IGLTF, INode } from "@babylonjs/loaders/glTF/2.0/glTFLoaderInterfaces.js";
import { meshesAt, ownerOf } from "../components/mesh/findMeshes.js";
import { damaged } from "../components/saving/format.js";
import { type Affine, compose, identity, invert } from "../components/scene/affine.js";
import { countUp, describe } from "../kernel/core.js";
import { type Anchors, changeBetween } from "./anchors.js";
import type { DrapeExtension, ExportedMesh } from "./extension.js";
import { homeOf, type LoadedNode, type LoadedPart } from "./loadedNodes.js";
import { gapBetween, type Matched, MeshMatcher, nameOf, namesFor, placeOf, type Primitive } from "./meshMatcher.js";

interface Found {
  node: TransformNode;
  matrix: Affine;
}

/** Optimisers merge equal meshes, which the loader would make instances. Cloth, fits and fixes need vertices of their own. */
export function unshareMeshes({ nodes = [], meshes = [] }: IGLTF, anchors: Anchors): void {
  const own = Object.values(anchors).filter(({ mesh }) => mesh?.shape ?? mesh?.points);
  const names = new Set(own.flatMap(namesFor));
  for (const node of nodes.filter((one) => meshes[one.mesh!] && names.has(nameOf(one)))) {
    const mesh = meshes[node.mesh!];
    if (!nodes.some((other) => other !== node && other.mesh === node.mesh)) continue;
    node.mesh =
      meshes.push({ ...mesh, index: meshes.length, primitives: mesh.primitives.map((one) => ({ ...one })) }) - 1;
  }
}

export class Relocator {
  private readonly anchors: Anchors;
  private readonly gltfNodes: INode[];
  private readonly byName = new Map<string, INode[]>();
  private readonly matcher: MeshMatcher;
  private readonly meshes = new Map<number, Matched | undefined>();
  private readonly nodes = new Map<number, Found>();

  /** A sentence is added to `losses` for each thing that is gone. */
  constructor(
    private readonly extension: DrapeExtension,
    private readonly loader: GLTFLoader,
    private readonly losses: string[],
    private readonly subject: string,
  ) {
    this.anchors = extension.anchors!;
    this.gltfNodes = loader.gltf.nodes ?? [];
    for (const node of this.gltfNodes) {
      const name = node.name ?? "";
      (this.byName.get(name) ?? this.byName.set(name, []).get(name)!).push(node);
    }
    this.matcher = new MeshMatcher(this.gltfNodes, (...piece) => this.cutOut(...piece), subject);
  }

  /** One for each saved node; undefined where it is lost, or only other parts of the file were asked for. */
  findAll(): (LoadedNode | undefined)[] {
    const found = this.extension.nodes.map((_, i) => this.find(i));
    for (const number of this.extension.named!) if (!this.isLeftOut(number)) this.nodeAt(number);
    return found;
  }

  /** The file's node of the anchor's name that is nearest its place. A nameless one must be right there. */
  inFile(number: number): INode | undefined {
    const { name, matrix } = this.anchors[number];
    const isThere = (node: INode): boolean => !changeBetween(matrix, placeOf(node));
    const same = this.gltfNodes[number];
    if (same && (same.name ?? "") === name && isThere(same)) return same;
    const namesakes = this.byName.get(name) ?? [];
    if (!name) return namesakes.find(isThere);
    const gaps = namesakes.map((node) => gapBetween(matrix, [...placeOf(node)]));
    return namesakes[gaps.indexOf(Math.min(...gaps))];
  }

  private isLeftOut(number: number): boolean {
    const { parent } = this.anchors[number];
    const node = this.inFile(number);
    return node ? !node._babylonTransformNode : parent !== undefined && this.isLeftOut(parent);
  }

  private find(index: number): LoadedNode | undefined {
    const { node: number, meshes } = this.extension.nodes[index];
    const saved = this.extension.saved.nodes[index];
    if (saved.name && saved.name !== this.anchors[number].name.normalize())
      throw damaged(this.subject, "its list of nodes does not fit its anchors");
    const matched = meshes.map((exported, m) => this.meshAt(exported, saved.meshes[m].vertices));
    if (matched.includes(undefined) || (meshes.length === 0 && this.isLeftOut(number))) return undefined;

    const twins: number[] = [];
    const parts = meshes.flatMap((exported, m) => {
      const [{ matches, twins: own }, first] = [matched[m]!, twins.length];
      for (const twin of own ?? countUp(saved.meshes[m].vertices)) twins.push(first + twin);
      return matches.map(({ mesh, sources, change }): LoadedPart => {
        const numbers = sources ?? Int32Array.from(countUp(mesh.getTotalVertices()));
        return { mesh, exported, change, sources: numbers.map((source) => (source < 0 ? -1 : first + source)) };
      });
    });
    const shared = { savedVertices: twins.length, twins };
    if (saved.kind !== "parent" && parts.length === 1)
      return { ...shared, node: parts[0].mesh, parts, change: parts[0].change };

    const members = parts.map(({ mesh }) => mesh);
    const { node, matrix } = this.nodeAt(number);
    // Meshes that were not the node's have been put under it, or it has been given one.
    const isMixed =
      members.length > 0 &&
      meshesAt(node).some((mesh) => !members.includes(mesh) && (mesh === node || mesh.isDescendantOf(node)));
    const home = homeOf(isMixed ? this.add(node.name, node, identity()) : node, members);
    const order = meshesAt(home);
    parts.sort((a, b) => order.indexOf(a.mesh) - order.indexOf(b.mesh));
    return { ...shared, node: home, parts, change: changeBetween(this.anchors[number].matrix, matrix) };
  }

  private meshAt({ node: number, parts = [[0, 0]] }: ExportedMesh, vertices: number): Matched | undefined {
    if (this.meshes.has(number)) return this.meshes.get(number);
    const anchor = this.anchors[number];
    const isLeftOut = this.isLeftOut(number);
    const matched = isLeftOut
      ? undefined
      : this.matcher.find(
          anchor,
          vertices,
          parts.map(([first]) => first),
        );
    if (!matched && !isLeftOut)
      this.losses.push(
        `${describe(anchor.name)} is gone or has another shape, so the Behaviors on it are lost, and those that use it do without.`,
      );
    return this.meshes.set(number, matched).get(number);
  }

  /** Makes it again if it is gone. */
  private nodeAt(number: number): Found {
    if (this.nodes.has(number)) return this.nodes.get(number)!;
    const { name, matrix, parent } = this.anchors[number];
    const own = this.inFile(number);
    let found: Found;
    if (own?._babylonTransformNode) found = { node: own._babylonTransformNode, matrix: placeOf(own) };
    else {
      const above =
        parent === undefined ? { node: this.loader.rootBabylonMesh, matrix: identity() } : this.nodeAt(parent);
      found = {
        node: this.add(name, above.node, compose(matrix, invert(above.matrix))),
        matrix: Float64Array.from(matrix),
      };
    }
    return this.nodes.set(number, found).get(number)!;
  }

  private add(name: string, parent: TransformNode | null, local: Affine): TransformNode {
    const { babylonScene: scene, _assetContainer: container } = this.loader;
    const node = Object.assign(new TransformNode(name, scene), { parent, rotationQuaternion: Quaternion.Identity() });
    Matrix.FromArray([...local].fill(1, 15)).decompose(node.scaling, node.rotationQuaternion, node.position);
    if (container) scene.removeTransformNode(node);
    container?.transformNodes.push(node);
    return node;
  }

  /** Both keep all the vertices, so that the morph targets fit each. */
  private cutOut(primitive: Primitive, triangles: Uint32Array, name: string): AbstractMesh {
    const { babylonScene: scene, _assetContainer: container } = this.loader;
    const whole = ownerOf(primitive.mesh);
    const piece = whole.clone(name, whole.parent, true).makeGeometryUnique();
    const rest: number[] = [];
    for (let i = 0, next = 0; i < primitive.triangles.length; i += 3) {
      const corners = primitive.triangles.subarray(i, i + 3);
      if (corners.every((vertex, k) => vertex === triangles[next + k])) next += 3;
      else rest.push(...corners);
    }
    piece.setIndices(triangles);
    whole.setIndices((primitive.triangles = Uint32Array.from(rest)));
    primitive.node._primitiveBabylonMeshes!.push(piece);
    if (container) scene.removeMesh(piece);
    container?.meshes.push(piece);
    return piece;
  }
}

import type { Bone } from "@babylonjs/core/Bones/bone.js";
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import type { Node } from "@babylonjs/core/node.js";
import type { Scene } from "@babylonjs/core/scene.js";
import type { GLTFData } from "@babylonjs/serializers/glTF/2.0/glTFData.js";
import type { IGLTFExporterExtensionV2 } from "@babylonjs/serializers/glTF/2.0/glTFExporterExtension.js";
import type { IExportOptions } from "@babylonjs/serializers/glTF/2.0/glTFSerializer.js";
import type { AccessorType, IAccessor, IGLTF, INode } from "babylonjs-gltf2interface";
import { isMeshWithVertices, isNode, meshesAt } from "../components/mesh/findMeshes.js";
import { isDriven } from "../components/mesh/correctiveTargets.js";
import { targetsOf } from "../components/mesh/morphCopy.js";
import { holdsOf } from "../components/saving/holds.js";
import { snapshotsOf, writeSaved } from "../components/saving/serialize.js";
import { behaviorsIn, isAlive } from "../components/saving/snapshot.js";
import { withExportedHolds, withoutSides } from "./adapt.js";
import { authoredPartsOf, exportedMorphsOf, isSplit, showAuthored } from "./authoredView.js";
import { EXTENSION_NAME } from "./carried.js";
import { editJsonAsync } from "./exportedJson.js";
import { type DrapeExtension, type ExportedMesh, EXTENSION_VERSION, KEPT_APART } from "./extension.js";
import { jointsOf, writeJoints, writePlace } from "./figures.js";
import { handOverPlaces } from "./skinnedPlaces.js";
import { isSprings, jointsNamedBy, standInFor, withMirroredJoints } from "./springSnapshots.js";
import { writeVrmSprings } from "./vrmSpringExporter.js";
import { type ExportedNodes, writeAnchors } from "./writeAnchors.js";

const SUBJECT = "glTF export";
const FLOAT = 5126;

/** Writes a scene's Behaviors into a glTF file, with the meshes as they were authored and their figures at rest. */
export class DrapeExporterExtension implements IGLTFExporterExtensionV2 {
  readonly name = EXTENSION_NAME;
  readonly required = false;
  /** It writes extras, and no extension. */
  readonly wasUsed = false;
  enabled = true;
  private readonly scene: Scene;
  private readonly mirrored = new Set<Node>();
  private joints = new Map<Node, Bone>();
  private nodeNumbers = new Map<Node, number>();
  private readonly written = new Map<Node, INode>();
  private extension: DrapeExtension | undefined;
  /** The numbers of the nodes whose meshes have Behaviors and no skin. */
  private keptApart: number[] = [];
  /** Set while the meshes answer as they were authored. */
  private hide: (() => void) | undefined;
  private isExporting = false;

  constructor(scene: Scene) {
    this.scene = scene;
  }

  /** `exportAsync` must begin at once, with these options, which may be changed first. */
  async runAsync(options: IExportOptions, exportAsync: () => Promise<GLTFData>): Promise<GLTFData> {
    const takeBackPlaces = handOverPlaces(this.scene);
    let data: GLTFData;
    this.isExporting = true;
    try {
      this.begin(options);
      data = await exportAsync();
    } finally {
      this.read((this.isExporting = false));
      takeBackPlaces();
    }
    await editJsonAsync(data, (gltf) => this.writeInto(gltf));
    return data;
  }

  postExportMeshPrimitive(): void {
    this.read(this.isExporting);
  }

  async postExportNodeAsync(
    _: string,
    node: INode,
    source: Node,
    numbers: Map<Node, number>,
    mirrored: boolean,
  ): Promise<INode> {
    this.nodeNumbers = numbers;
    if (mirrored) this.mirrored.add(source);
    this.written.set(source, node);
    if (this.isExporting && source instanceof TransformNode)
      writePlace(node, source, this.joints.get(source), mirrored);
    return node;
  }

  async preGenerateBinaryAsync(): Promise<void> {
    this.read(false);
    const { scene, nodeNumbers } = this;
    const isInFile = (node: TransformNode): boolean => [node, ...meshesAt(node)].every((one) => nodeNumbers.has(one));
    const isExported = (node: TransformNode): boolean => isAlive(node) && isInFile(node);
    const onRoot: number[] = [];
    const hasStandIn = (node: TransformNode): boolean => standInFor(node, (one) => nodeNumbers.has(one)) !== undefined;
    const snapshots = snapshotsOf(scene, (node) => isExported(node) || hasStandIn(node), SUBJECT)
      .filter((snapshot) => isSprings(snapshot) || isExported(snapshot.node))
      .map((snapshot, i) => {
        if (!isSprings(snapshot)) return snapshot;
        const standIn = standInFor(snapshot.node, (node) => nodeNumbers.has(node));
        if (standIn) onRoot.push(i);
        return { ...withMirroredJoints(snapshot, this.mirrored), node: standIn ?? snapshot.node };
      })
      .map((snapshot) => withExportedHolds(snapshot, isInFile, this.mirrored, SUBJECT))
      .map((snapshot) => (this.mirrored.has(snapshot.node) ? withoutSides(snapshot, SUBJECT) : snapshot));
    if (snapshots.length === 0) return;
    const { saved, nodes } = writeSaved(scene, snapshots, isExported, SUBJECT);
    const placed = nodes.map((node) => ({
      node: nodeNumbers.get(node)!,
      meshes: meshesAt(node).map((mesh) => this.describe(mesh)),
    }));
    const skinned = this.skinnedMeshes();
    const named = snapshots
      .filter(isSprings)
      .flatMap(jointsNamedBy)
      .filter((joint) => nodeNumbers.has(joint));
    const meshes = nodes.flatMap(meshesAt);
    this.extension = {
      version: EXTENSION_VERSION,
      saved,
      rightHanded: scene.useRightHandedSystem,
      nodes: placed,
      skins: skinned.map((mesh) => ({ node: nodeNumbers.get(mesh)!, joints: writeJoints(mesh.skeleton!) })),
      anchors: writeAnchors(this.exported, [...nodes, ...skinned, ...named], meshes, snapshots, SUBJECT),
      ...(onRoot.length > 0 && { onRoot }),
      ...(named.length > 0 && { named: [...new Set(named)].map((joint) => nodeNumbers.get(joint)!) }),
    };
    this.keptApart = [...new Set(meshes)].filter(({ skeleton }) => !skeleton).map((mesh) => nodeNumbers.get(mesh)!);
  }

  dispose(): void {
    this.read(false);
  }

  private get exported(): ExportedNodes {
    return { numbers: this.nodeNumbers, written: this.written, mirrored: this.mirrored };
  }

  private writeInto(gltf: IGLTF): void {
    writeVrmSprings(gltf, this.scene, this.exported);
    if (!this.extension) return;
    const [scene] = gltf.scenes!;
    scene.extras = { ...scene.extras, [EXTENSION_NAME]: this.extension };
    for (const node of this.keptApart) keepApart(gltf, node);
  }

  private begin(options: IExportOptions): void {
    const behaviors = behaviorsIn(this.scene).filter(({ node }) => options.shouldExportNode?.(node) ?? true);
    const used = behaviors.flatMap(({ behavior, node }) =>
      [node, ...Object.keys(behavior.parameters).map((name) => behavior[name as keyof typeof behavior])].flat(),
    );
    const holders = behaviors.flatMap(({ behavior }) => holdsOf(behavior)).map(({ node }) => node);
    const nodes = [...(used as unknown[]).filter(isNode), ...holders];
    // A model's root is dropped as a rule, but may carry a Behavior or be a target.
    const isNeeded = (node: TransformNode): boolean =>
      nodes.filter((one) => one === node).length >
      node.behaviors.filter(({ name }) => isSprings({ type: name })).length;
    if (nodes.some((node) => !node.parent && !isMeshWithVertices(node) && isNeeded(node)))
      options.removeNoopRootNodes = false;
    this.joints = jointsOf(nodes.flatMap(meshesAt));
    this.read(true);
  }

  /** One for each skeleton of a figure. */
  private skinnedMeshes(): AbstractMesh[] {
    const isInFigure = (bone: Bone): boolean => this.joints.has(bone.getTransformNode()!);
    return this.scene.skeletons
      .filter(({ bones }) => bones.some(isInFigure))
      .flatMap((skeleton) => {
        const mesh = this.scene.meshes.find(
          (one) => one.skeleton === skeleton && this.nodeNumbers.has(one) && !this.mirrored.has(one),
        );
        return mesh ?? [];
      });
  }

  private describe(mesh: AbstractMesh): ExportedMesh {
    const parts = authoredPartsOf(mesh).map(({ verticesStart, verticesCount }): [number, number] => [
      verticesStart,
      verticesCount,
    ]);
    const { manager, fixTargets } = exportedMorphsOf(mesh);
    const targets = targetsOf(manager);
    const keyed = this.scene.animationGroups.map(({ name, targetedAnimations }): [string, number[]] => [
      name,
      targetedAnimations.map(({ target }) => targets.indexOf(target)).filter((index) => index >= 0),
    ]);
    return {
      node: this.nodeNumbers.get(mesh)!,
      mirrored: this.mirrored.has(mesh),
      visible: mesh.isVisible,
      enabled: mesh.isEnabled(),
      ...(isSplit(mesh) && { parts }),
      fixTargets,
      ...(targets.some(isDriven) && { keyed: keyed.filter(([, own]) => own.length > 0) }),
    };
  }

  /** The exporter gives way to the page only for materials, and the scene runs on as itself meanwhile. */
  private read(isReading: boolean): void {
    if (isReading) return void (this.hide ??= showAuthored(this.scene, () => this.read(false)));
    this.hide?.();
    this.hide = undefined;
  }
}

/** Optimisers join unskinned meshes that have the same attributes. One of zeros, which takes no bytes, tells each apart. */
function keepApart({ nodes, meshes, accessors }: IGLTF, node: number): void {
  for (const { attributes } of meshes![nodes![node].mesh!].primitives) {
    const { count } = accessors![attributes.POSITION];
    const zeros: IAccessor = { type: "SCALAR" as AccessorType, componentType: FLOAT, count };
    attributes[`${KEPT_APART}${node}`] = accessors!.push(zeros) - 1;
  }
}

import type { Bone } from "@babylonjs/core/Bones/bone.js";
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import type { Node } from "@babylonjs/core/node.js";
import type { Scene } from "@babylonjs/core/scene.js";
import type { GLTFExporter } from "@babylonjs/serializers/glTF/2.0/glTFExporter.js";
import type { IGLTFExporterExtensionV2 } from "@babylonjs/serializers/glTF/2.0/glTFExporterExtension.js";
import type { INode } from "babylonjs-gltf2interface";
import { isMeshWithVertices, isNode, meshesAt } from "../components/mesh/findMeshes.js";
import { holdsOf } from "../components/saving/holds.js";
import { snapshotsOf, writeSaved } from "../components/saving/serialize.js";
import { behaviorsIn, isAlive } from "../components/saving/snapshot.js";
import { withExportedHolds, withoutSides } from "./adapt.js";
import { authoredPartsOf, exportedMorphsOf, isSplit, showAuthored } from "./authoredView.js";
import { type DrapeExtension, type ExportedMesh, EXTENSION_NAME } from "./extension.js";
import { jointsOf, writeJoints, writePlace } from "./figures.js";

const SUBJECT = "glTF export";

type AsyncMethod = (...args: unknown[]) => Promise<unknown>;

/** For each scene that exporters are reading just now: how many are, and how to give its meshes back. */
const views = new WeakMap<Scene, { readers: number; hide(): void }>();

/** Writes a scene's Behaviors into a glTF file, with the meshes as they were authored and their figures at rest. */
export class DrapeExporterExtension implements IGLTFExporterExtensionV2 {
  readonly name = EXTENSION_NAME;
  readonly required = false;
  enabled = true;
  private readonly exporter: GLTFExporter;
  private readonly scene: Scene;
  private readonly mirrored = new Set<Node>();
  private joints = new Map<Node, Bone>();
  private nodeNumbers = new Map<Node, number>();
  private extension: DrapeExtension | undefined;
  private isReading = false;

  constructor(exporter: GLTFExporter) {
    this.exporter = exporter;
    this.scene = exporter._babylonScene;
    if (behaviorsIn(this.scene).length === 0) return;
    // The exporter has no hook before it reads the meshes, nor one for a failure. It gives way to the page only for
    // materials, and the scene runs on as itself meanwhile.
    for (const name of ["generateGLBAsync", "generateGLTFAsync"]) this.wrap(name, () => this.begin(), () => this.read(false));
    this.wrap("_exportMaterialAsync", () => this.read(false), () => this.read(true));
  }

  get wasUsed(): boolean {
    return this.extension !== undefined;
  }

  async postExportNodeAsync(_: string, node: INode, source: Node, numbers: Map<Node, number>, mirrored: boolean): Promise<INode> {
    this.nodeNumbers = numbers;
    if (mirrored) this.mirrored.add(source);
    if (this.isReading && source instanceof TransformNode) writePlace(node, source, this.joints.get(source), mirrored);
    return node;
  }

  async preGenerateBinaryAsync(): Promise<void> {
    this.read(false);
    const { scene, nodeNumbers } = this;
    const isInFile = (node: TransformNode): boolean => [node, ...meshesAt(node)].every((one) => nodeNumbers.has(one));
    const isExported = (node: TransformNode): boolean => isAlive(node) && isInFile(node);
    const snapshots = snapshotsOf(scene, isExported, SUBJECT)
      .map((snapshot) => withExportedHolds(snapshot, isInFile, this.mirrored, SUBJECT))
      .map((snapshot) => (this.mirrored.has(snapshot.node) ? withoutSides(snapshot, SUBJECT) : snapshot));
    if (snapshots.length === 0) return;
    const { saved, nodes } = writeSaved(scene, snapshots, isExported, SUBJECT);
    const placed = nodes.map((node) =>
      ({ node: nodeNumbers.get(node)!, meshes: meshesAt(node).map((mesh) => this.describe(mesh)) }));
    this.extension = { saved, rightHanded: scene.useRightHandedSystem, nodes: placed, skins: this.describeSkins() };
  }

  onExporting(): void {
    this.exporter._glTF.extensions![EXTENSION_NAME] = this.extension;
  }

  dispose(): void {
    this.read(false);
  }

  private begin(): void {
    const { options } = this.exporter;
    const behaviors = behaviorsIn(this.scene).filter(({ node }) => options.shouldExportNode(node));
    const used = behaviors.flatMap(({ behavior, node }) =>
      [node, ...Object.keys(behavior.parameters).map((name) => behavior[name as keyof typeof behavior])].flat());
    const holders = behaviors.flatMap(({ behavior }) => holdsOf(behavior)).map(({ node }) => node);
    const nodes = [...(used as unknown[]).filter(isNode), ...holders];
    // A model's root is dropped as a rule, but may carry a Behavior or be a target.
    if (nodes.some((node) => !node.parent && !isMeshWithVertices(node))) options.removeNoopRootNodes = false;
    this.joints = jointsOf(nodes.flatMap(meshesAt));
    this.read(true);
  }

  private describeSkins(): DrapeExtension["skins"] {
    const isInFigure = (bone: Bone): boolean => this.joints.has(bone.getTransformNode()!);
    return this.scene.skeletons.filter(({ bones }) => bones.some(isInFigure)).flatMap((skeleton) => {
      const mesh = this.scene.meshes.find((one) =>
        one.skeleton === skeleton && this.nodeNumbers.has(one) && !this.mirrored.has(one));
      return mesh ? { node: this.nodeNumbers.get(mesh)!, joints: writeJoints(skeleton) } : [];
    });
  }

  private describe(mesh: AbstractMesh): ExportedMesh {
    const parts = authoredPartsOf(mesh).map(({ verticesStart, verticesCount }): [number, number] => [verticesStart, verticesCount]);
    return {
      node: this.nodeNumbers.get(mesh)!,
      mirrored: this.mirrored.has(mesh),
      visible: mesh.isVisible,
      enabled: mesh.isEnabled(),
      ...(isSplit(mesh) && { parts }),
      fixTargets: exportedMorphsOf(mesh).fixTargets,
    };
  }

  private read(isReading: boolean): void {
    if (isReading === this.isReading) return;
    this.isReading = isReading;
    const { scene } = this;
    const view = views.get(scene) ?? { readers: 0, hide: showAuthored(scene) };
    view.readers += isReading ? 1 : -1;
    if (view.readers > 0) return void views.set(scene, view);
    views.delete(scene);
    view.hide();
  }

  private wrap(name: string, before: () => void, after: () => void): void {
    const exporter = this.exporter as unknown as Record<string, AsyncMethod | undefined>;
    const method = exporter[name]?.bind(exporter);
    if (!method) return;
    exporter[name] = async (...args) => {
      try {
        before();
        return await method(...args);
      } finally {
        after();
      }
    };
  }
}

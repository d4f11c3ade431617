// A headless scene that files are loaded into, and that remembers which node of which file each of its nodes is.
import "@babylonjs/core/Animations/animatable.js";
import type { AnimationGroup } from "@babylonjs/core/Animations/animationGroup.js";
import { NullEngine } from "@babylonjs/core/Engines/nullEngine.js";
import { LoadAssetContainerAsync } from "@babylonjs/core/Loading/sceneLoader.js";
import "@babylonjs/core/Materials/standardMaterial.js";
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import { Logger } from "@babylonjs/core/Misc/logger.js";
import { Scene } from "@babylonjs/core/scene.js";
import "@babylonjs/loaders/glTF/2.0/Extensions/KHR_mesh_quantization.js";
import "@babylonjs/loaders/glTF/2.0/glTFLoader.js";
import type { IGLTF } from "@babylonjs/loaders/glTF/2.0/glTFLoaderInterfaces.js";
import "../../gltf/loader.js";
import { type AttributedMesh, triangulateInSteps, finishWork, vertexNormals } from "../../kernel/core.js";
import { type GltfFile, packed, quietIo } from "../files/gltfFile.js";
import { aboutFileAsync } from "../io/disk.js";
import { complain } from "../io/terminal.js";

/** `file` is a place in the stage's list. A mesh has `primitive` too. */
export interface Origin {
  file: number;
  node: number;
  primitive?: number;
}

export interface Model {
  root: AbstractMesh;
  /** Those with vertices. */
  meshes: Mesh[];
  animationGroups: AnimationGroup[];
}

// Babylon logs to standard output, in colour. Its warnings are about a GPU, or about an export that is not written as it is.
Logger.Log = () => {};
Logger.Warn = () => {};
Logger.Error = (message) => complain(String(message));

export class Stage {
  readonly scene = Object.assign(new Scene(new NullEngine()), { useRightHandedSystem: true });
  readonly files: GltfFile[] = [];

  loadAsync(file: GltfFile): Promise<Model> {
    return aboutFileAsync("cannot load", file.paths[0], async () => {
      const plain = await quietIo().writeJSON(file.decoded, { basename: "model" });
      plain.json.extensions = file.json.extensions;
      let gltf!: IGLTF;
      const container = await LoadAssetContainerAsync(packed(plain, true), this.scene, {
        pluginExtension: ".glb",
        pluginOptions: {
          gltf: {
            animationStartMode: 0,
            createInstances: false,
            onParsed: ({ json }) => (gltf = json as IGLTF),
            extensionOptions: { DRAPE_behaviors: { onError: ({ message }) => complain(message) } },
          },
        },
      });
      container.addAllToScene();
      const number = this.files.push(file) - 1;
      gltf.nodes?.forEach(({ _babylonTransformNode: own, _primitiveBabylonMeshes: meshes = [] }, node) => {
        if (own) own.metadata = { ...own.metadata, origin: { file: number, node } };
        const count = file.json.meshes?.[file.json.nodes![node].mesh!]?.primitives.length;
        for (const [primitive, mesh] of meshes.slice(0, count).entries())
          mesh.metadata = { ...mesh.metadata, origin: { file: number, node, primitive } };
      });
      const meshes = container.meshes.filter((mesh) => mesh.getTotalVertices() > 0) as Mesh[];
      if (meshes.length === 0) throw new Error("its scene has no meshes.");
      return { root: container.meshes[0], meshes, animationGroups: container.animationGroups };
    });
  }

  addMesh(name: string, data: AttributedMesh): Mesh {
    const { positions, normals, uvs } = data;
    const triangles = finishWork(triangulateInSteps(data));
    const mesh = new Mesh(name, this.scene);
    mesh.setVerticesData("position", positions);
    mesh.setVerticesData("normal", normals ?? vertexNormals(positions, triangles));
    // glTF counts v from the top.
    if (uvs)
      mesh.setVerticesData(
        "uv",
        uvs.map((value, i) => (i % 2 ? 1 - value : value)),
      );
    mesh.sideOrientation = COUNTER_CLOCKWISE;
    return mesh.setIndices(triangles) as Mesh;
  }
}

const COUNTER_CLOCKWISE = 1;

import { Logger } from "@babylonjs/core/Misc/logger.js";
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import type { Node } from "@babylonjs/core/node.js";
import type { GLTFLoader } from "@babylonjs/loaders/glTF/2.0/glTFLoader.js";
import type { IGLTFLoaderExtension } from "@babylonjs/loaders/glTF/2.0/glTFLoaderExtension.js";
import { rootOf } from "../components/mesh/findMeshes.js";
import { FigureJoints } from "../components/springs/figureJoints.js";
import { SpringBoneBehavior } from "../components/springs/springBoneBehavior.js";
import { checkChain, checkShape, type SpringChain, type SpringShape } from "../components/springs/springOptions.js";
import { spanOf } from "../components/springs/springPlan.js";
import { describe, DrapeError } from "../kernel/core.js";
import { restWhileOutOfScene } from "./container.js";
import { carriedBy, EXTENSION_NAME } from "./carried.js";
import type { DrapeExtension } from "./extension.js";
import type { DrapeLoaderOptions } from "./loaderExtension.js";
import {
  damage,
  type LoadingFile,
  readSecondaryAnimation,
  readSpringBone,
  type SecondaryAnimation,
  SPRING_BONE,
  type VrmSprings,
} from "./vrmSpringFormat.js";

/** Not "VRMC_springBone": registering that would replace a full VRM loader's extension of that name. */
export const SPRING_LOADER_NAME = "DRAPE_vrm_springs";

interface Extensions {
  [SPRING_BONE]?: VrmSprings;
  VRM?: { secondaryAnimation?: SecondaryAnimation };
}

/** Puts a file's authored springs on its root. What is damaged is named and left out. */
export class VrmSpringLoader implements IGLTFLoaderExtension {
  readonly name = SPRING_LOADER_NAME;
  enabled = true;
  private loader: GLTFLoader | undefined;

  constructor(loader: GLTFLoader) {
    this.loader = loader;
  }

  onReady(): void {
    const { gltf, babylonScene: scene, rootBabylonMesh, parent, _assetContainer } = this.loader!;
    const extensions: Extensions = gltf.extensions ?? {};
    const options = parent.extensionOptions as Record<string, DrapeLoaderOptions | undefined>;
    const [current, old] = [extensions[SPRING_BONE], extensions.VRM?.secondaryAnimation];
    // A file of our own has the whole Behavior, and this extension only for other players.
    const saved =
      options[EXTENSION_NAME]?.enabled !== false && (carriedBy(gltf) as DrapeExtension | undefined)?.saved?.behaviors;
    const nodes = gltf.nodes ?? [];
    const first = nodes.find((node) => node._babylonTransformNode)?._babylonTransformNode;
    if (!(current || old) || !first || (Array.isArray(saved) && saved.some((one) => one?.type === "SpringBone")))
      return;

    const root = rootBabylonMesh ?? (rootOf(first) as TransformNode);
    const [figure, used] = [new FigureJoints(root), new Set<Node>()];
    const [chains, shapes]: [SpringChain[], SpringShape[]] = [[], []];
    const onError = options[SPRING_LOADER_NAME]?.onError ?? options[EXTENSION_NAME]?.onError;
    const reports: DrapeError[] = [];
    const file: LoadingFile = {
      nodes,
      isMirrored: !scene.useRightHandedSystem,
      attempt(about, read) {
        try {
          return read();
        } catch (cause) {
          if (!(cause instanceof DrapeError)) throw cause;
          const fault = cause.message.replace(/\.$/, "");
          const message = `VRM springs: ${about} is left out, as ${fault}. Mend it in the model's editor, and export again.`;
          reports.push(new DrapeError("INVALID_FILE", message, { cause }));
          return undefined;
        }
      },
      addShape(shape) {
        checkShape(shape, "a number is out of range");
        return shapes.push(shape) - 1;
      },
      addChain(chain) {
        checkChain(chain, "a number is out of range");
        const span = spanOf(figure, chain);
        if (typeof span === "string") throw damage(span);
        const shared = span.find((joint) => used.has(joint));
        if (shared) throw damage(`${describe(shared.name)} is in another spring too`);
        for (const joint of span) used.add(joint);
        chains.push(chain);
      },
    };
    file.attempt("every spring", () => {
      if (current) readSpringBone(file, current);
      else readSecondaryAnimation(file, old!);
      if (chains.length === 0) return;
      root.addBehavior(new SpringBoneBehavior({ chains, shapes }), true);
      if (_assetContainer && figure.meshes.length > 0) restWhileOutOfScene(scene, figure.meshes, []);
    });
    for (const error of reports) {
      if (onError) onError(error);
      else Logger.Error(String(error));
    }
  }

  dispose(): void {
    this.loader = undefined;
  }
}

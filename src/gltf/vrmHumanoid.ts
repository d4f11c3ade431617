// A VRM is a GLB whose extension says which node is which bone.
import {
  GetRegisteredSceneLoaderPluginMetadata,
  RegisterSceneLoaderPlugin,
} from "@babylonjs/core/Loading/sceneLoader.js";
import type { GLTFLoader } from "@babylonjs/loaders/glTF/2.0/glTFLoader.js";
import type { IGLTFLoaderExtension } from "@babylonjs/loaders/glTF/2.0/glTFLoaderExtension.js";
import { registerGLTFExtension } from "@babylonjs/loaders/glTF/2.0/glTFLoaderExtensionRegistry.js";
import { HUMAN_BONE_KEY } from "../components/avatar/humanoidOf.js";

/** Not "VRM" or "VRMC_vrm": registering either would replace a full VRM loader's extension of that name. */
const NAME = "DRAPE_vrm_humanoid";

const SIDED =
  "Eye|(Upper|Lower)(Leg|Arm)|Foot|Toes|Shoulder|Hand|Thumb(Metacarpal|Proximal|Distal)" +
  "|(Index|Middle|Ring|Little)(Proximal|Intermediate|Distal)";
const HUMAN_BONE = new RegExp(`^(hips|spine|chest|upperChest|neck|head|jaw|(left|right)(${SIDED}))$`);

interface Entry {
  bone?: unknown;
  node?: unknown;
}
type Extensions = Record<string, { humanoid?: { humanBones?: Record<string, Entry | null> } } | undefined>;

/** By VRM 1.0's names. Version 0 has a list in place of a map, and names the thumb's bones one joint further out. */
function entriesOf({ VRMC_vrm: current, VRM: old }: Extensions): [string, unknown][] {
  if (current?.humanoid)
    return Object.entries(current.humanoid.humanBones ?? {}).map(([name, one]) => [name, one?.node]);
  return Object.values(old?.humanoid?.humanBones ?? {}).map((one) => [
    String(one?.bone).replace("ThumbProximal", "ThumbMetacarpal").replace("ThumbIntermediate", "ThumbProximal"),
    one?.node,
  ]);
}

/** Notes each node's name in the table in its metadata. An entry that makes no sense is passed over. */
class VrmHumanoidExtension implements IGLTFLoaderExtension {
  readonly name = NAME;
  enabled = true;

  constructor(private loader: GLTFLoader | undefined) {}

  onReady(): void {
    const { extensions, nodes } = this.loader!.gltf;
    for (const [name, index] of entriesOf(extensions ?? {})) {
      const node = typeof index === "number" && HUMAN_BONE.test(name) && nodes?.[index]?._babylonTransformNode;
      if (node) node.metadata = { ...node.metadata, [HUMAN_BONE_KEY]: name };
    }
  }

  dispose(): void {
    this.loader = undefined;
  }
}

/** Reads the table of any VRM that is loaded, and has Babylon's glTF loader take `.vrm` unless another loader does. */
export function registerVrmHumanoid(): void {
  registerGLTFExtension(NAME, false, (loader) => new VrmHumanoidExtension(loader));
  const taken = GetRegisteredSceneLoaderPluginMetadata().flatMap(({ extensions }) => extensions);
  if (taken.some(({ extension }) => extension === ".vrm")) return;
  RegisterSceneLoaderPlugin({
    name: "gltf",
    extensions: { ".vrm": { isBinary: true } },
    // On demand, so that a page that loads glTF lazily still does.
    createPlugin: async (options) => {
      const { GLTFFileLoader } = await import("@babylonjs/loaders/glTF/2.0/glTFLoader.js");
      return new GLTFFileLoader(options.gltf);
    },
  });
}

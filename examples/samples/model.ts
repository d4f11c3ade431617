import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import { drapeAvatarAsync, drapeBehaviorsOf } from "babylon-drape";
import { namesOf } from "../host/droppedFiles.js";
import type { Sample, Stage } from "../host/sample.js";
import { humanoidsIn } from "../viewer/garmentFiles.js";
import type { Model } from "../viewer/load.js";
import { showModel } from "../viewer/showModel.js";
import { FittingRoom } from "../wardrobe/fittingRoom.js";

/** The roots of the rigged files that bring no Behaviors of their own, other than a VRM's springs. */
function undressedIn({ containers }: Model): TransformNode[] {
  return containers
    .filter(({ meshes }) => meshes.some(({ skeleton }) => skeleton))
    .flatMap(({ meshes: [root] }) => {
      const all = drapeBehaviorsOf(root.getScene()).all.filter(({ name }) => name !== "SpringBone");
      return all.some(({ attachedNode }) => attachedNode === root || attachedNode!.isDescendantOf(root)) ? [] : root;
    });
}

/** In two calls, so that stopping the search for clipping leaves the cloth. */
async function dress({ scene, panel, inBackground }: Stage, figure: TransformNode[]): Promise<void> {
  const { report } = await drapeAvatarAsync(figure, { clipping: false });
  const count = report.garments.length;
  const found = count > 0 ? `${count} ${count > 1 ? "garments hang" : "garment hangs"}` : "nothing hangs";
  const tell = (clipping: string, ...more: string[]): void =>
    panel.report(`Report: ${found}; ${clipping}`, [`${report}`, ...more].join("\n"));

  inBackground(async (signal) => {
    const onProgress = (done: number): void => tell(`looking for clipping, ${Math.round(100 * done)}%`);
    onProgress(0);
    try {
      const animationGroups = [...scene.animationGroups];
      const { clipping, skipped } = (await drapeAvatarAsync(figure, { animationGroups, onProgress, signal })).report;
      const refusals = skipped.filter(({ mesh }) => !mesh).map(({ reason }) => `Skipped: ${reason}`);
      if (clipping) tell("clipping fix added", `Clipping: ${clipping}`);
      else tell(refusals.length > 0 ? "clipping not fixed" : "no layers to clip", ...refusals);
    } catch (error) {
      tell("the search for clipping stopped", ...(signal.aborted ? [] : [String(error)]));
    }
  });
}

export const model: Sample = {
  id: "model",
  title: "Your model",
  hint:
    "Drop .glb, .gltf, .vrm or .obj files, or a folder; they stay on your computer. A rigged figure is dressed, and wears what you drop on it. " +
    "Click a mesh to make it cloth, or shift-click for a collider. Tune them in the Inspector, and download.",
  code: "const { report } = await drapeAvatarAsync(avatar, { animationGroups });",
  opensFiles: true,

  async create(stage) {
    const { panel, model: opened } = stage;
    panel.fileButtons(stage.open);
    if (!opened) return;

    showModel(stage, opened);
    const [person] = humanoidsIn(opened);
    if (person) new FittingRoom(stage, person.meshes[0]);
    const names = namesOf(opened.files),
      figure = undressedIn(opened);
    if (opened.refusal) return panel.complain(`${names} is shown without its Behaviors.`, opened.refusal);
    panel.say(`Loaded ${names}.`);
    if (figure.length === 0) return;
    await dress(stage, figure).catch((error) => panel.complain(`${names} is not dressed.`, error));
  },
};

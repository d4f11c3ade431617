import type { Sample } from "../host/sample.js";
import { namesOf } from "../viewer/load.js";
import { showFiles } from "../viewer/showModel.js";

export const model: Sample = {
  id: "model",
  title: "Your model",
  hint: "Drop .glb or .obj files anywhere; they stay on your computer. Click a mesh to make it cloth, " +
    "or shift-click to make it a collider. Tune them in the Inspector, and download the result.",
  code: 'import "babylon-drape/gltf";\nawait ImportMeshAsync("avatar.glb", scene); // arrives dressed',
  opensFiles: true,

  async create(stage) {
    const { panel, files } = stage;
    panel.fileButton(stage.reopenWith);
    if (files.length === 0) return;

    panel.say(`Loading ${namesOf(files)}…`);
    try {
      let refusal: Error | undefined;
      await showFiles(stage, (error) => (refusal = error));
      if (refusal) panel.complain(`${namesOf(files)} is shown without its Behaviors.`, refusal);
      else panel.say(`Loaded ${namesOf(files)}.`);
    } catch (error) {
      panel.complain(`${namesOf(files)} did not load.`, error);
    }
  },
};

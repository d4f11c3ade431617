import type { Sample } from "../host/sample.js";
import { showModel } from "../viewer/showModel.js";

export const model: Sample = {
  id: "model",
  title: "Your model",
  hint: "Drop a .glb anywhere on the page, then click a skirt, coat or cape. The file stays on your computer.",
  code: "clickedMesh.addBehavior(new ClothBehavior());",

  async create(stage) {
    const { scene, panel, file, signal } = stage;
    panel.fileButton("Open a .glb…", ".glb", stage.reopenWith);
    if (!file) return;

    panel.say(`Loading “${file.name}”…`);
    try {
      const { loadGlb } = await import("../viewer/load.js"); // the glTF loader is large, and no other sample needs it
      const container = await loadGlb(file, scene);
      if (signal.aborted) return container.dispose();
      showModel(stage, container);
      panel.say(`Loaded “${file.name}”. Click a mesh to make it cloth.`);
    } catch (error) {
      panel.complain(`“${file.name}” did not load.`, error);
    }
  },
};

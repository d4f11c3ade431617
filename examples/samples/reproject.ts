import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { CreateBox } from "@babylonjs/core/Meshes/Builders/boxBuilder.js";
import { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import { VertexData } from "@babylonjs/core/Meshes/mesh.vertexData.js";
import { ReprojectBehavior } from "babylon-drape";
import type { Field } from "../figure/fields.js";
import { surfaceNets } from "../figure/surfaceNets.js";
import { CREAM, paintTexture, plainMaterial, RED } from "../host/materials.js";
import type { Sample } from "../host/sample.js";

const { atan2, cos, exp, hypot } = Math;

const RADIUS = 0.3;
const CHECKS = 8;

/** A gourd with twisted ribs and a dimple at each pole. */
const gourd: Field = (x, y, z) => {
  const [distance, across] = [hypot(x, y, z), hypot(x, z) / RADIUS];
  const ribs = 0.075 * across * across * cos(9 * atan2(z, x) + (3 * y) / RADIUS);
  return 0.7 * (distance - RADIUS * (1 + ribs - 0.22 * exp(-7 * across * across)));
};

function paintChecks(pen: CanvasRenderingContext2D): void {
  for (let i = 0; i < CHECKS * CHECKS; i++) {
    const [column, row] = [i % CHECKS, Math.floor(i / CHECKS)];
    pen.fillStyle = (column + row) % 2 ? CREAM : RED;
    pen.fillRect(column / CHECKS, row / CHECKS, 1 / CHECKS, 1 / CHECKS);
  }
}

export const reproject: Sample = {
  id: "reproject",
  title: "Reprojection",
  hint: "The yellow sculpt has no UVs and no edge flow. A cube of six quads takes its shape, and keeps its own texture.",
  code: "cage.addBehavior(new ReprojectBehavior({ source: sculpt, levels: 6 }));",

  async create({ scene, studio, panel }) {
    const sculpt = new Mesh("Sculpt", scene);
    Object.assign(new VertexData(), surfaceNets(gourd, [-0.36, -0.36, -0.36], [0.36, 0.36, 0.36], 0.008)).applyToMesh(
      sculpt,
    );
    sculpt.material = plainMaterial(scene, "#e8b020", 0.5);
    const cage = CreateBox("Cage", { size: 2 * RADIUS }, scene);
    cage.material = Object.assign(plainMaterial(scene, "#ffffff", 0.5), {
      albedoTexture: paintTexture(scene, 512, 512, paintChecks),
    });
    for (const mesh of [sculpt, cage]) mesh.position.set(0.4, RADIUS, 0);
    // The two must stand in one place to be matched, so it is a twin of the sculpt that is on show.
    const shown = sculpt.clone("Sculpt on show");
    shown.position.x = -0.4;
    sculpt.setEnabled(false);

    const behavior = new ReprojectBehavior({
      source: sculpt,
      levels: 6,
      onProgress: (done) => panel.say(done < 1 ? `${Math.round(100 * done)}%` : `${behavior.report}`),
    });
    cage.addBehavior(behavior);
    panel.toggle("Reproject", true, (on) => (behavior.enabled = on));
    const setLevels = panel.list("Levels", (index) => (behavior.levels = index + 1));
    setLevels(["1", "2", "3", "4", "5", "6"], 5);

    studio.add(shown, cage);
    studio.frame(new Vector3(0, RADIUS, 0), 1.4, 1.7);
    studio.camera.beta = 1.1;
    await behavior.whenReadyAsync();
  },
};

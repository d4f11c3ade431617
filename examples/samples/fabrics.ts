import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { CreateCylinder } from "@babylonjs/core/Meshes/Builders/cylinderBuilder.js";
import { CreateGround } from "@babylonjs/core/Meshes/Builders/groundBuilder.js";
import { ClothBehavior, type FabricName, setSceneWind } from "babylon-drape";
import { CREAM, fabricMaterial, paintTexture, plainMaterial } from "../host/materials.js";
import type { Sample } from "../host/sample.js";

/** From the limpest to the stiffest. */
const SWATCHES: [FabricName, string][] = [
  ["stretch", "#d8527c"], ["wool", "#8f7bc4"], ["silk", "#e0a63c"], ["cotton", "#e9e2d2"],
  ["denim", "#4a78b5"], ["leather", "#9a5a32"], ["canvas", "#9db07a"],
];
/** Fabrics differ in folds of a few centimetres, so the swatches are small. */
const SIZE = 0.2;
const DISC_RADIUS = 0.04;
const SPACING = 0.22;
const HEIGHT = 0.17;

export const fabrics: Sample = {
  id: "fabrics",
  title: "Fabrics",
  hint: "The seven presets, as 20 cm squares on a stand. Each hangs by its measured weight and stiffness.",
  code: 'swatch.addBehavior(new ClothBehavior({ fabric: "denim", pins: (p) => p.length() < 0.04 }));',

  create({ scene, studio, panel }) {
    const standMaterial = plainMaterial(scene, CREAM, 0.4);
    SWATCHES.forEach(([fabric, colour], i) => {
      const x = (i - (SWATCHES.length - 1) / 2) * SPACING;
      const stand = CreateCylinder(`${fabric} stand`, { height: HEIGHT - 0.004, diameter: 0.02 }, scene);
      stand.position.set(x, HEIGHT / 2 - 0.002, 0);
      stand.material = standMaterial;

      const swatch = CreateGround(fabric, { width: SIZE, height: SIZE, subdivisions: 22 }, scene);
      swatch.position.set(x, HEIGHT, 0);
      swatch.material = fabricMaterial(paintTexture(scene, 256, 256, (pen) => {
        pen.fillStyle = colour;
        pen.fillRect(0, 0, 1, 1);
        pen.transform(0.01, 0, 0, -0.01, 0, 1); // v runs up, and text down
        Object.assign(pen, { fillStyle: "#1d2630", font: "bold 10px sans-serif", textAlign: "center", textBaseline: "middle" });
        pen.fillText(fabric, 50, 50);
      }));
      swatch.addBehavior(new ClothBehavior({ fabric, pins: (p) => p.length() < DISC_RADIUS }));
      studio.add(stand, swatch);
    });
    panel.slider("Wind", "m/s", 0, 6, (speed) => setSceneWind(scene, [speed, 0, speed / 3]));
    studio.frame(new Vector3(0, 0.1, 0), 0.75);
    studio.camera.beta = 1;
  },
};

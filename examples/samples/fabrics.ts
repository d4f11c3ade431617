import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { CreateCylinder } from "@babylonjs/core/Meshes/Builders/cylinderBuilder.js";
import type { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import { ClothBehavior, type FabricName, FABRICS } from "babylon-drape";
import { createDial } from "../host/dial.js";
import { createLabel } from "../host/label.js";
import { CREAM, plainMaterial } from "../host/materials.js";
import type { Sample } from "../host/sample.js";
import { createSheet } from "../host/sheets.js";

/** From the limpest to the stiffest, with a colour and a roughness. */
const SWATCHES: [FabricName, string, number][] = [
  ["stretch", "#d8527c", 0.8],
  ["wool", "#8f7bc4", 1],
  ["silk", "#e0a63c", 0.35],
  ["cotton", "#f1ead9", 0.9],
  ["denim", "#3f6cb0", 0.9],
  ["leather", "#8a4a26", 0.6],
  ["canvas", "#9db07a", 1],
];
/** Fabrics differ in folds of a few centimetres, so the swatches are small. */
const SQUARE = 0.1;
const STRIP = 0.075;
const SPACING = 0.128;
const TABLE_HEIGHT = 0.07;
const CLAMP_HEIGHT = 0.2;
/** The strips and their wind are turned by this, so that a little of each face shows. */
const TURN = 0.3;
const WIND = 1.3;
/** A stiff fabric in faces this small needs more than the default to reach its stiffness. */
const SUBSTEPS = 96;

/** Of the line from the clamp to the free end, in degrees from straight down. */
function leanOf(strip: Mesh): number {
  const [x, y] = strip.getVerticesData("position")!;
  return (Math.atan2(x, -y) * 180) / Math.PI;
}

export const fabrics: Sample = {
  id: "fabrics",
  title: "Fabrics",
  hint:
    "The seven presets. The squares hang in still air, by their stiffness for their weight, which is alike for cotton, " +
    "denim and leather. The strips share one breeze, which tells those three apart.",
  code: 'swatch.addBehavior(new ClothBehavior({ fabric: "denim" }));',

  create({ scene, studio, panel }) {
    const standMaterial = plainMaterial(scene, CREAM, 0.4);
    const strips = SWATCHES.map(([fabric, colour, roughness], i) => {
      const x = (i - (SWATCHES.length - 1) / 2) * SPACING;
      const material = plainMaterial(scene, colour, roughness);
      Object.assign(material, { backFaceCulling: false, twoSidedLighting: true, metallicF0Factor: 0.15 });

      const square = createSheet(`${fabric} square`, scene, 16, 16, (u, v) => [
        SQUARE * (u - 0.5),
        0,
        SQUARE * (v - 0.5),
      ]);
      Object.assign(square, { material, position: new Vector3(x, TABLE_HEIGHT, 0), rotation: new Vector3(0, 0.4, 0) });
      square.addBehavior(new ClothBehavior({ fabric, pins: (p) => p.length() < 0.014, substeps: SUBSTEPS }));

      // Two rows are pinned, which clamps the strip: it must bend to give way.
      const strip = createSheet(`${fabric} strip`, scene, 3, 11, (u, v) => [0, STRIP * (v - 1), 0.03 * (u - 0.5)]);
      Object.assign(strip, {
        material,
        position: new Vector3(x - 0.042, CLAMP_HEIGHT, 0),
        rotation: new Vector3(0, TURN, 0),
      });
      const cloth = new ClothBehavior({
        fabric,
        pins: (p) => p.y > -0.1 * STRIP,
        gustiness: 0,
        damping: 8,
        substeps: SUBSTEPS,
      });
      strip.addBehavior(cloth);

      const dial = createDial(scene, 1.35 * STRIP);
      dial.mesh.position = strip.position.add(new Vector3(0, 0, 0.02));
      scene.onBeforeRenderObservable.add(() => strip.isDisposed() || dial.show(leanOf(strip)));
      const stand = CreateCylinder(`${fabric} stand`, { height: TABLE_HEIGHT - 0.002, diameter: 0.006 }, scene);
      Object.assign(stand, { material: standMaterial, position: new Vector3(x, TABLE_HEIGHT / 2 - 0.001, 0) });
      const clamp = CreateCylinder(`${fabric} clamp`, { height: 0.035, diameter: 0.005 }, scene);
      Object.assign(clamp, {
        material: standMaterial,
        position: strip.position,
        rotation: new Vector3(Math.PI / 2, TURN, 0),
      });
      const { density, bendStiffness } = FABRICS[fabric];
      const figures = [`${Math.round(1e3 * density)} g/m²`, `${Number((1e6 * bendStiffness).toFixed(1))} µN·m`];
      createLabel(scene, fabric, figures, SPACING).position.set(x, -0.04, 0);
      studio.add(square, strip, stand, clamp);
      return cloth;
    });
    const blow = (speed: number): void =>
      strips.forEach((cloth) => (cloth.wind = [speed * Math.cos(TURN), 0, -speed * Math.sin(TURN)]));
    blow(WIND);
    panel.slider("Wind", "m/s", WIND, 4, blow);

    // A long lens, so that all seven are seen from the same side.
    const { camera, floor } = studio;
    floor.setEnabled(false);
    studio.frame(new Vector3(0, 0.07, 0), 0.29, 0.8);
    Object.assign(camera, {
      beta: 1.4,
      fov: camera.fov / 4,
      radius: 4.1 * camera.radius,
      upperRadiusLimit: 8 * camera.radius,
    });
  },
};

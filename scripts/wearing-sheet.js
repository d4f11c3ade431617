// Draws docs/images/wearing.png, and with --table measures every pair. It needs a build, and the models in ../shared.
import * as drape from "babylon-drape";
import { BODIES, GARMENTS, openFittingRoom } from "../test/support/fittingRoom.js";
import { sharedPath } from "../test/support/shared.js";

// Only models that are in the public domain are drawn.
const FIGURES = ["female", "heavy", "male", "superhero", "kimono"];
const OUTFITS = [
  ["skirt", "tshirt.obj"],
  ["trousers.obj", "tunic"],
  ["trousers.obj", "tshirt.obj", "jacket"],
];
const COLOURS = {
  body: [200, 195, 190],
  skirt: [200, 70, 80],
  "tshirt.obj": [230, 185, 80],
  "trousers.obj": [70, 110, 190],
  tunic: [100, 160, 100],
  jacket: [150, 105, 170],
};

const room = await openFittingRoom(drape);

async function drawSheet() {
  const { picture, writeSheet } = await import(sharedPath("judge/film.mjs"));
  const rows = OUTFITS.map(() => []);
  for (const body of FIGURES) {
    const figure = await room.body(body);
    const top = figure.shown().positions.reduce((most, value, i) => (i % 3 === 1 ? Math.max(most, value) : most), 0);
    for (const [row, names] of OUTFITS.entries()) {
      const meshes = [];
      for (const name of names) meshes.push((await room.garment(name)).mesh);
      const worn = await drape.wearAsync(meshes, { on: figure.root });
      for (const [phase, yaw] of [
        [0.25, 0.2],
        [0, 0.9],
      ]) {
        figure.pose(phase);
        const layers = [figure.shown(), ...meshes.map(room.shown)].map((layer, i) => ({
          ...layer,
          colour: COLOURS[names[i - 1] ?? "body"],
        }));
        rows[row].push(picture(layers, { centre: [0, top / 2, 0], height: 1.06 * top, yaw, size: [170, 330] }));
      }
      figure.pose();
      worn.dispose();
    }
  }
  writeSheet("docs/images/wearing.png", rows);
}

/** The worst of each measure on each body, over every garment with and without `from`. */
async function printTable() {
  for (const body of Object.keys(BODIES)) {
    const [figure, results] = [await room.body(body), []];
    for (const name of Object.keys(GARMENTS)) {
      for (const withFrom of [false, true]) {
        const { rest, walk, creases, flips, reach } = await room.tryOn(figure, name, { withFrom });
        results.push({ name, rest, walk, creases, flips, reach });
      }
    }
    const worst = ["rest", "walk", "creases", "reach", "flips"].map((key) => {
      const { name, [key]: value } = results.reduce((a, b) => (b[key] > a[key] ? b : a));
      return `${key} ${key === "flips" ? value : `${(100 * value).toFixed(2)}%`} (${name})`;
    });
    console.log(`${body}: ${worst.join(", ")}`);
  }
}

await (process.argv.includes("--table") ? printTable() : drawSheet());

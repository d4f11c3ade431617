// Runs the laboratory tests on dist/, and rewrites the plots and the table of docs/validation.md.
import { readFileSync, writeFileSync } from "node:fs";
import { ClothSim } from "../dist/kernel/index.js";
import { average } from "../test/support/geometry.js";
import {
  CANTILEVER,
  cantilever,
  catenary,
  CUSICK,
  cusick,
  fall,
  G,
  hangingStrip,
  incline,
  rootMeanSquare,
} from "../test/support/labTests.js";
import { sheetOf } from "./plot.js";

const range = (count, step) => Array.from({ length: count }, (_, i) => i * step);
const percentOff = (value, reference) => `${(100 * Math.abs(value / reference - 1)).toFixed(1)}%`;
const worstOff = (pairs) =>
  percentOff(...pairs.reduce((a, b) => (Math.abs(a[0] / a[1] - 1) > Math.abs(b[0] / b[1] - 1) ? a : b)));

const tips = [
  [20, 600],
  [40, 2400],
].map(([segments, substeps]) =>
  CANTILEVER.map(([gamma]) => [gamma, cantilever(ClothSim, gamma, segments, substeps).drop]),
);
const drapes = ["weave", "rings"].map((kind) =>
  CUSICK.map(({ fabric, drape }) => [
    drape,
    average([1, 2, 3].map((seed) => cusick(ClothSim, fabric, kind, seed, 60))),
  ]),
);
const slide = (degrees) =>
  Math.max(0, G * (Math.sin((degrees * Math.PI) / 180) - 0.5 * Math.cos((degrees * Math.PI) / 180)));
const slides = [15, 20, 25, 30, 35, 40].map((degrees) => [degrees, 2 * incline(ClothSim, degrees, 1)]);
const terminal = Math.sqrt((2 * 0.2 * G) / (1.225 * 1.28));
const airSpeed = (time) => terminal * Math.tanh((G * time) / terminal);
const drops = fall(ClothSim, 1.28, 62);
const speeds = [3, 6, 9, 12, 18, 24, 36, 48, 60].map((step) => [step / 60, 30 * (drops[step] - drops[step - 2])]);

/** The fabrics are listed in their measured order. */
const ranks = (points) => points.map(([, value]) => points.filter(([, other]) => other < value).length);
const spearman = (points) =>
  1 -
  (6 * ranks(points).reduce((sum, rank, i) => sum + (rank - i) ** 2, 0)) / (points.length * (points.length ** 2 - 1));
const strips = [100, 1000].flatMap((k) =>
  [20, 40].map((segments) => [hangingStrip(ClothSim, k, segments, 15 * segments), (0.2 * G) / (2 * k)]),
);

const rows = [
  ...tips.map((points, i) => [
    `Cantilever tip drop, ${20 * (i + 1)} segments`,
    i ? 2400 : 600,
    `${worstOff(points.map(([, drop], k) => [drop, CANTILEVER[k][1]]))} off at worst`,
    "10%",
  ]),
  [
    "Catenary sag, 50 and 100 segments",
    "60, 120",
    `${worstOff([50, 100].map((n) => [catenary(ClothSim, n, 1.2 * n), 0.2654]))} off at worst`,
    "1%",
  ],
  ["Hanging strip, 20 and 40 segments", "300, 600", `${worstOff(strips)} off at worst`, "5%"],
  ["Incline of 25°, 5 s", 16, `moves ${(1000 * incline(ClothSim, 25, 5)).toFixed(2)} mm`, "1 mm"],
  [
    "Inclines of 30° to 40°",
    16,
    `${worstOff(slides.slice(3).map(([degrees, rate]) => [rate, slide(degrees)]))} off at worst`,
    "5%",
  ],
  ["Fall in a vacuum, 1 s", 16, `${percentOff(fall(ClothSim, 0, 60).at(-1), G / 2)} off`, "1%"],
  [
    "Fall in air, speed at 0.2 s and 1 s",
    16,
    `${worstOff([speeds[3], speeds.at(-1)].map(([time, speed]) => [speed, airSpeed(time)]))} off at worst`,
    "2%",
  ],
  ...drapes.map((points, i) => [
    `Cusick drape, ${i ? "rings of triangles" : "square weave"}`,
    60,
    `RMSE ${rootMeanSquare(points.map(([measured, simulated]) => simulated - measured)).toFixed(3)}, Spearman ${spearman(points).toFixed(2)}`,
    "0.10, 0.9",
  ]),
];
const table = [["Test", "Substeps", "Result", "Bar"], Array(4).fill("---"), ...rows]
  .map((row) => `| ${row.join(" | ")} |`)
  .join("\n");
writeFileSync(
  "docs/validation.md",
  readFileSync("docs/validation.md", "utf8").replace(/^\| Test \| Substeps.*\n(\|.*\n)*/m, `${table}\n`),
);

const fifths = [0, 0.2, 0.4, 0.6, 0.8, 1];
writeFileSync(
  "docs/images/validation.svg",
  sheetOf(
    [
      {
        title: "Cantilever",
        x: { label: "Γ = w L³ / B", ticks: range(6, 10) },
        y: { label: "tip drop / L", ticks: fifths },
        reference: [[0, 0], ...CANTILEVER],
        series: { "20 segments": tips[0], "40 segments": tips[1] },
      },
      {
        title: "Cusick drape",
        x: { label: "measured drape coefficient", ticks: fifths },
        y: { label: "simulated", ticks: fifths },
        reference: [
          [0, 0],
          [1, 1],
        ],
        series: { weave: drapes[0], rings: drapes[1] },
      },
      {
        title: "Incline, μ = 0.5",
        x: { label: "slope (°)", ticks: [15, 20, 25, 30, 35, 40] },
        y: { label: "acceleration (m/s²)", ticks: range(4, 1) },
        reference: range(51, 0.5).map((d) => [15 + d, slide(15 + d)]),
        series: { simulated: slides },
      },
      {
        title: "Fall in air",
        x: { label: "time (s)", ticks: fifths },
        y: { label: "speed (m/s)", ticks: range(5, 0.5) },
        reference: range(51, 0.02).map((t) => [t, airSpeed(t)]),
        series: { simulated: speeds },
      },
    ],
    2,
  ),
);
console.log(table);

// A contact sheet: the figure without its Behaviors in the top row, and with them below. Each mesh has its own colour,
// so that whatever comes through another shows.
import type { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import { drawnPartOf } from "../../components/baking/drawnPart.js";
import { drawsTriangles } from "../../components/mesh/faces.js";
import { type ClippingRegion, drapeBehaviorsOf } from "../../index.js";
import { boundsOf, vertexNormals } from "../../kernel/core.js";
import { type ReportOptions, withStepsAsync } from "../io/terminal.js";
import type { Model } from "../stage/stage.js";
import { type Area, type Color, Picture } from "./picture.js";
import { type Shot, shotsOf } from "./shots.js";

const [WIDTH, HEIGHT, MARGIN, LINE] = [300, 420, 8, 26];
const LETTER = 1.5;
/** None is red, which marks clipping. */
const COLORS: Color[] = [
  [236, 196, 160],
  [70, 130, 200],
  [110, 180, 110],
  [240, 200, 70],
  [150, 115, 200],
  [70, 190, 190],
  [140, 105, 75],
  [150, 160, 175],
  [50, 80, 140],
  [180, 210, 90],
  [225, 160, 215],
  [50, 120, 90],
];
/** A close-up's height, as a share of the figure's. */
const CLOSE_UP = 0.35;

interface Posed {
  positions: Float32Array;
  triangles: number[];
}

type Camera = (positions: Float32Array, area: Area) => Float32Array;

export const drawSheetAsync = (model: Model, regions: ClippingRegion[], options: ReportOptions): Promise<Uint8Array> =>
  withStepsAsync(options, "Drawing", draw(model, regions));

function* draw(model: Model, regions: ClippingRegion[]): Generator<number, Uint8Array> {
  const meshes = model.meshes.filter((mesh) => drawsTriangles(mesh) && mesh.isVisible && mesh.isEnabled());
  const behaviors = drapeBehaviorsOf(model.root.getScene()).all.filter(({ enabled }) => enabled);
  const shots = shotsOf(model, regions);
  const width = Math.max(WIDTH * shots.length, 2 * WIDTH);
  const picture = new Picture(width, 2 * (HEIGHT + LINE) + 2 * LINE);
  const colorOf = (i: number): Color => COLORS[i % COLORS.length];
  const posedIn = (shot: Shot, isDraped: boolean): Posed[] => {
    for (const behavior of [...behaviors].reverse()) behavior.enabled = false;
    for (const behavior of behaviors) behavior.enabled = isDraped;
    const release = shot.hold();
    const posed = meshes.map(
      (mesh) => (mesh.skeleton?.prepare(true), drawnPartOf(mesh, [0, 0, 0], mesh.sideOrientation)),
    );
    release();
    return posed;
  };

  for (const [column, shot] of shots.entries()) {
    const rows = [posedIn(shot, false), posedIn(shot, true)];
    const camera = cameraFor(shot, meshes, rows);
    const { region } = shot;
    const marked = new Set(region?.vertices.filter((_, i) => region.depths[i] > 0));
    rows.forEach((posed, row) => {
      const area = {
        left: WIDTH * column + MARGIN,
        top: (HEIGHT + LINE) * row + LINE,
        width: WIDTH - 2 * MARGIN,
        height: HEIGHT,
      };
      for (const [i, { positions, triangles }] of posed.entries())
        picture.draw(
          {
            points: camera(positions, area),
            triangles,
            color: colorOf(i),
            marked: row === 0 && meshes[i] === region?.mesh ? marked : undefined,
          },
          area,
        );
      const depth = region ? ` ${(1000 * region.depth).toFixed(0)} mm` : "";
      const caption = `${row ? "after" : `before${depth}`}: ${shot.caption}`.slice(0, area.width / (6 * LETTER));
      picture.write(caption, area.left, area.top - 2 * MARGIN, LETTER);
    });
    yield (column + 1) / shots.length;
  }
  let [left, top] = [MARGIN, 2 * (HEIGHT + LINE) + MARGIN];
  for (const [i, { name }] of meshes.entries()) {
    const label = name.slice(0, 30);
    if (left + 6 * LETTER * label.length > width) [left, top] = [MARGIN, top + 2 * MARGIN];
    if (top > 2 * (HEIGHT + LINE) + 3 * MARGIN) break;
    picture.write(label, left, top, LETTER, colorOf(i).map((value) => 0.8 * value) as unknown as Color);
    left += 6 * LETTER * (label.length + 2);
  }
  return picture.toPng();
}

/** One for both rows. A close-up looks straight at its region, from where that faces. */
function cameraFor({ region, turn }: Shot, meshes: Mesh[], rows: Posed[][]): Camera {
  const pierced = rows[0][meshes.indexOf(region?.mesh as Mesh)] as Posed | undefined;
  const deepest = region ? region.vertices[region.depths.indexOf(region.depths.reduce((a, b) => Math.max(a, b)))] : 0;
  const [x, y, z] = pierced
    ? vertexNormals(pierced.positions, pierced.triangles).subarray(3 * deepest, 3 * deepest + 3)
    : [Math.sin(turn), 0, Math.cos(turn)];
  const [yaw, pitch] = [Math.atan2(x, z), Math.atan2(y, Math.hypot(x, z)) / 2];
  const [cy, sy, cp, sp] = [Math.cos(yaw), Math.sin(yaw), Math.cos(pitch), Math.sin(pitch)];
  const turned = (positions: Float32Array): Float32Array => {
    const out = new Float32Array(positions.length);
    for (let i = 0; i < out.length; i += 3) {
      const ahead = sy * positions[i] + cy * positions[i + 2];
      out[i] = cy * positions[i] - sy * positions[i + 2];
      out[i + 1] = sp * ahead - cp * positions[i + 1];
      out[i + 2] = cp * ahead + sp * positions[i + 1];
    }
    return out;
  };
  const corners = rows.flat().flatMap(({ positions, triangles }) => {
    const { min, max } = boundsOf(turned(positions), triangles);
    return triangles.length > 0 ? [...min, ...max] : [];
  });
  const { min, max } = boundsOf(corners);
  const [wide, tall] = [max[0] - min[0], max[1] - min[1]];
  const centre = pierced
    ? turned(pierced.positions.subarray(3 * deepest, 3 * deepest + 3))
    : [0, 1, 2].map((k) => (min[k] + max[k]) / 2);
  return (positions, { left, top, width, height }) => {
    const scale = pierced ? height / (CLOSE_UP * Math.max(wide, tall)) : 0.96 * Math.min(width / wide, height / tall);
    const middle = [left + width / 2, top + height / 2, 0];
    return turned(positions).map((value, i) => middle[i % 3] + scale * (value - centre[i % 3]));
  };
}

import { type AttributedMesh, checkAttributedMesh, pickAttributes } from "../mesh/attributes.js";
import { areaNormal, pickPoints } from "../mesh/measure.js";
import { dotAt, facesOf, sizesOf } from "../mesh/polygons.js";
import type { Lists } from "../mesh/topology.js";
import { triangulate } from "../mesh/triangulate.js";
import { weld, type Welded } from "../mesh/weld.js";
import { checkOptions, flagParameter, numberParameter, type ParameterTable, withDefaults } from "../parameters.js";
import { WeldedPoints } from "../spatial/weldedPoints.js";
import { readPoints, withArena } from "../wasm/arena.js";
import { MAX_FIT_VERTICES, MAX_LENGTH } from "../mesh/limits.js";

export interface SolidifyOptions {
  thickness?: number;
  side?: number;
  rim?: boolean;
}

export const SOLIDIFY_PARAMETERS: ParameterTable<SolidifyOptions> = {
  thickness: numberParameter({
    default: 0.002,
    unit: "m",
    min: 0,
    max: MAX_LENGTH,
    help: "The distance between the two shells.",
  }),
  side: numberParameter({
    default: -1,
    min: -1,
    max: 1,
    help: "Where the thickness goes: -1 behind the sheet, 1 in front, 0 half each.",
  }),
  rim: flagParameter({ default: true, help: "Close the gap along open borders." }),
};

/** A sharp crease needs a long mitre to keep the thickness even. Past this many thicknesses it would be a spike. */
const MAX_MITRE = 2;

/**
 * Gives a sheet its thickness. With n vertices in the sheet, vertex i of the result is in the front shell and n + i
 * is behind it; both have the attributes of vertex i. Faces come in the order front, back, rim.
 * @example
 * const felt = solidify(cape, { thickness: 0.004 });
 */
export function solidify(sheet: AttributedMesh, options: SolidifyOptions = {}): AttributedMesh {
  checkOptions(SOLIDIFY_PARAMETERS, options, "solidify");
  checkAttributedMesh(sheet, "solidify", MAX_FIT_VERTICES / 2);
  const { thickness, side, rim } = withDefaults(SOLIDIFY_PARAMETERS, options);
  const count = sheet.positions.length / 3;
  const welded = weld(sheet.positions, triangulate(sheet));
  const mitres = pickPoints(mitresOf(welded), welded.pointOfVertex);
  const twice = new Uint32Array(2 * count).map((_, vertex) => vertex % count);
  const positions = pickPoints(sheet.positions, twice).map(
    (value, i) => value + (mitres[i % mitres.length] * thickness * (i < mitres.length ? side + 1 : side - 1)) / 2,
  );

  const faces = facesOf(sheet);
  const back = faces.items.map((vertex) => count + vertex);
  const sizes = sizesOf(faces);
  sizes.forEach((_, face) => back.subarray(faces.starts[face] + 1, faces.starts[face + 1]).reverse());
  const rims = rim ? bordersOf(faces, welded).flatMap(([a, b]) => [b, a, count + a, count + b]) : [];
  const attributes = pickAttributes(sheet, count, twice);
  attributes.normals &&= attributes.normals.map((value, i) => (i < 3 * count ? value : -value));
  return {
    positions,
    indices: joined(faces.items, back, rims),
    faceSizes: joined(sizes, sizes, new Uint32Array(rims.length / 4).fill(4)),
    ...attributes,
  };
}

/** Each point's normal, lengthened so that moving along it takes the faces round it one unit off, on average. */
function mitresOf(welded: Welded): Float32Array {
  const normals = withArena((arena) => {
    const mesh = new WeldedPoints(arena, welded);
    mesh.updateNormals();
    return readPoints(mesh.normals, mesh.pointCount);
  });
  const { positions, triangles } = welded;
  const areas = new Float64Array(normals.length / 3);
  const rises = new Float64Array(normals.length / 3);
  const normal = new Float64Array(3);
  for (let t = 0; t < triangles.length; t += 3) {
    const area = areaNormal(positions, triangles[t], triangles[t + 1], triangles[t + 2], normal);
    for (const point of triangles.subarray(t, t + 3)) {
      areas[point] += area;
      rises[point] += dotAt(normal, 0, normals, point);
    }
  }
  const lengths = areas.map((area, point) => (MAX_MITRE * rises[point] > area ? area / rises[point] : MAX_MITRE));
  return normals.map((value, i) => value * lengths[Math.floor(i / 3)]);
}

/** The sides, as pairs of vertices, that no other face shares. A seam is no border. */
function bordersOf({ starts, items }: Lists, { pointOfVertex, vertexOfPoint }: Welded): [number, number][] {
  const sides = new Map<number, [number, number] | undefined>();
  for (let face = 0; face < starts.length - 1; face++) {
    for (let corner = starts[face], before = starts[face + 1] - 1; corner < starts[face + 1]; before = corner++) {
      const [a, b] = [pointOfVertex[items[before]], pointOfVertex[items[corner]]];
      const key = Math.min(a, b) * vertexOfPoint.length + Math.max(a, b);
      if (a !== b) sides.set(key, sides.has(key) ? undefined : [items[before], items[corner]]);
    }
  }
  return [...sides.values()].filter((side) => side !== undefined);
}

function joined(...lists: ArrayLike<number>[]): Uint32Array {
  const all = new Uint32Array(lists.reduce((total, list) => total + list.length, 0));
  let at = 0;
  for (const list of lists) {
    all.set(list, at);
    at += list.length;
  }
  return all;
}

// Reads a garment's outfit from the scene. Copies of one dressed figure are measured once.
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import { type Affine, compose, determinant, invert, transformDirection } from "../affine.js";
import { perShape } from "../mesh/perShape.js";
import type { Surface } from "../mesh/surface.js";
import { measureOutfit, type Outfit } from "./outfit.js";
import { isShown, readSurfaces } from "./wearer.js";

/** Matrices that differ by less than this are the same but for rounding. */
const ROUNDING = 1e-4;

/** The last outfit measured for a garment. It refers to no mesh, and so keeps none alive. */
interface Known {
  measures: Omit<Outfit, "body" | "under">;
  /** Places among the other meshes. */
  body: number[];
  under: number[];
  bindMatrix: Affine;
  others: { shape: object; isShown: boolean; beside: Affine }[];
}

const lastOf = perShape((): { known?: Known } => ({}));

export function readOutfit(garment: Surface, meshes: AbstractMesh[], subject: string): Outfit {
  const surfaces = readSurfaces(meshes, garment, subject).filter((other) => !isCopyOf(other, garment));
  const [bindMatrix] = garment.bindMatrices;
  const others = surfaces.map(({ welded, sources, bindMatrices }) => ({
    shape: welded.triangles,
    isShown: isShown(sources[0].mesh),
    beside: compose(bindMatrices[0], invert(bindMatrix)),
  }));
  const last = lastOf(garment);
  const { known } = last;
  const isAlike = ({ shape, isShown, beside }: Known["others"][number], i: number): boolean =>
    shape === others[i].shape && isShown === others[i].isShown && beside.every((value, k) => Math.abs(value - others[i].beside[k]) < ROUNDING);
  if (known && known.others.length === others.length && known.others.every(isAlike)) {
    const turn = compose(invert(known.bindMatrix), bindMatrix);
    const [body, under] = [known.body, known.under].map((places) => places.map((i) => surfaces[i]));
    if (staysUpright(turn)) return { ...known.measures, outward: turned(known.measures.outward, turn), body, under };
  }
  const { body, under, ...measures } = measureOutfit(garment, surfaces);
  const [bodyPlaces, underPlaces] = [body, under].map((list) => list.map((surface) => surfaces.indexOf(surface)));
  last.known = { measures, body: bodyPlaces, under: underPlaces, bindMatrix, others };
  return { ...measures, body, under };
}

/** Turns and scales an outfit's measurements from one reading of a garment to another. */
export function inSpaceOf(outfit: Outfit, from: Surface, to: Surface): Outfit {
  const matrix = compose(invert(from.bindMatrices[0]), to.bindMatrices[0]);
  const scale = Math.cbrt(Math.abs(determinant(matrix)));
  const [freedom, gaps] = [outfit.freedom, outfit.gaps].map((lengths) => lengths.map((length) => scale * length));
  return { ...outfit, outward: turned(outfit.outward, matrix), height: scale * outfit.height, freedom, gaps };
}

function turned(directions: Float32Array, matrix: Affine): Float32Array {
  const out = new Float32Array(directions.length);
  for (let i = 0; i < out.length; i += 3) transformDirection(matrix, directions, i, out, i);
  return out;
}

/** Whether a matrix only turns about y, and moves. */
function staysUpright(m: Affine): boolean {
  return [m[1], m[4], m[5] - 1, m[6], m[9], m[0] - m[10], m[2] + m[8], determinant(m) - 1].every((value) => Math.abs(value) < ROUNDING);
}

/** A clone of the garment, such as a wardrobe's spare in another colour, is not something that it is worn over. */
function isCopyOf({ welded: { positions } }: Surface, garment: Surface): boolean {
  const own = garment.welded.positions;
  const tolerance = ROUNDING * garment.bounds.diagonal;
  return positions.length === own.length && positions.every((value, i) => Math.abs(value - own[i]) <= tolerance);
}

import { describe, DrapeError } from "../errors.js";
import { type AttributedMesh, checkAttributedMesh } from "../mesh/attributes.js";
import { checkIndices, checkPositions } from "../mesh/meshData.js";
import { MAX_FIT_VERTICES } from "../mesh/limits.js";

const FORMAT = "babylon-drape/sculpt";
const VERSION = 1;
export const LOADING = "MultiresSculpt.fromJSON";

/** Plain data for `JSON.stringify`. Each string is the base64 of little-endian float32s, which hold any index in range. */
export interface SavedSculpt {
  format: typeof FORMAT;
  version: number;
  viewLevel: number;
  cage: Cage<string>;
  /** The welding is saved, since the cage may since have been posed so that other vertices touch. */
  pointOfVertex: string;
  /** One per level, from 0; null where nothing was recorded. */
  details: (string | null)[];
}

export interface SculptContents {
  viewLevel: number;
  cage: AttributedMesh;
  pointOfVertex: Uint32Array;
  details: (Float32Array | undefined)[];
}

export function encodeSculpt({ viewLevel, cage, pointOfVertex, details }: SculptContents): SavedSculpt {
  return {
    format: FORMAT,
    version: VERSION,
    viewLevel,
    cage: convertCage<ArrayLike<number>, string>(cage, encode),
    pointOfVertex: encode(pointOfVertex),
    details: details.map((detail) => (detail ? encode(detail) : null)),
  };
}

/** Checks everything but the sizes of the details, which only the levels know. */
export function decodeSculpt(saved: SavedSculpt): SculptContents {
  if (saved?.format !== FORMAT) {
    throw new DrapeError(
      "INVALID_FILE",
      `${LOADING}: ${describe(saved)} is not a saved sculpt. Give what toJSON gave.`,
    );
  }
  if (saved.version !== VERSION) {
    throw new DrapeError(
      "INVALID_FILE",
      `${LOADING}: the format's version is ${describe(saved.version)}, and this release reads ${VERSION}. Update babylon-drape.`,
    );
  }
  let cage, welding, details;
  try {
    cage = convertCage(saved.cage, decode);
    welding = decode(saved.pointOfVertex);
    details = saved.details.map((detail) => (detail === null ? undefined : decode(detail)));
  } catch (cause) {
    throw damagedSculpt("a part is missing or cannot be decoded", cause);
  }
  checkAttributedMesh(cage, LOADING, MAX_FIT_VERTICES);
  if (3 * welding.length !== cage.positions.length || details.length === 0)
    throw damagedSculpt("its parts do not fit together");
  checkIndices(welding, welding.length, LOADING, "pointOfVertex");
  details.forEach((detail, level) => detail && checkPositions(detail, detail.length / 3, LOADING, `details[${level}]`));
  return { viewLevel: saved.viewLevel, cage, pointOfVertex: new Uint32Array(welding), details };
}

export function damagedSculpt(fault: string, cause?: unknown): DrapeError {
  return new DrapeError("INVALID_FILE", `${LOADING}: the saved sculpt is damaged: ${fault}. Save it again.`, { cause });
}

interface Cage<T> {
  positions: T;
  indices: T;
  faceSizes?: T;
  normals?: T;
  uvs?: T;
  colors?: T;
  skin?: { joints: T; weights: T };
  morphs?: readonly T[];
}

function convertCage<From, To>(cage: Cage<From>, convert: (list: From) => To): Cage<To> {
  const converted: Cage<To> = { positions: convert(cage.positions), indices: convert(cage.indices) };
  for (const name of ["faceSizes", "normals", "uvs", "colors"] as const)
    if (cage[name]) converted[name] = convert(cage[name]);
  if (cage.skin) converted.skin = { joints: convert(cage.skin.joints), weights: convert(cage.skin.weights) };
  if (cage.morphs) converted.morphs = cage.morphs.map(convert);
  return converted;
}

/** Few enough bytes to pass as arguments. */
const CHUNK = 8192;

// Typed arrays are little-endian wherever this package runs: its wasm memory views rely on that too.
function encode(values: ArrayLike<number>): string {
  const bytes = new Uint8Array(new Float32Array(values).buffer);
  let text = "";
  for (let at = 0; at < bytes.length; at += CHUNK)
    text += Reflect.apply(String.fromCharCode, null, bytes.subarray(at, at + CHUNK));
  return btoa(text);
}

function decode(base64: string): Float32Array {
  const text = atob(base64);
  return new Float32Array(new Uint8Array(text.length).map((_, i) => text.charCodeAt(i)).buffer);
}

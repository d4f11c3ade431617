import { DrapeError } from "../errors.js";
import { distanceBetween, pickPoints } from "../mesh/measure.js";
import { checkMesh, type MeshData } from "../mesh/meshData.js";
import { faceOfEachCorner, facesOf, polygonNormal, sizesOf } from "../mesh/polygons.js";
import type { Lists } from "../mesh/topology.js";
import { triangulate } from "../mesh/triangulate.js";
import { weldPoints } from "../mesh/weld.js";
import { checkOptions, numberParameter, type ParameterTable, withDefaults } from "../parameters.js";
import { TriangleTree } from "../spatial/triangleTree.js";
import { Binder } from "./binder.js";
import { MAX_FIT_VERTICES } from "../mesh/limits.js";
import { inSlices, SLICE, stage, type Work } from "../work.js";

export interface SurfaceDeformOptions {
  falloff?: number;
}

export const SURFACE_DEFORM_PARAMETERS: ParameterTable<SurfaceDeformOptions> = {
  falloff: numberParameter({
    default: 4,
    min: 1,
    max: 16,
    help: "How strongly a vertex favours the nearest face over its neighbours. Lower is smoother.",
  }),
};

/**
 * Each point of the source as a weighted sum of drivers. The drivers are the target's vertices, followed by the unit
 * normals of `faces`, whose weights are heights.
 */
export interface SurfaceBinding {
  rest: Float32Array;
  pointOfVertex: Uint32Array;
  targetRest: Float32Array;
  /** Only those that something is bound to. */
  faces: Lists;
  drivers: Lists;
  weights: Float32Array;
}

/** A face whose width is under this share of its length has a normal that is mostly rounding. */
const MIN_ASPECT = 1e-4;

/** A vertex that has one of `leaders` follows only the face nearest to that, so those with one leader keep their shape over a fold. */
export function* bindSurface(
  source: MeshData,
  target: MeshData,
  options: SurfaceDeformOptions = {},
  leaders?: Map<number, number>,
): Work<SurfaceBinding> {
  checkOptions(SURFACE_DEFORM_PARAMETERS, options, "SurfaceDeform");
  checkMesh(source, "SurfaceDeform source", MAX_FIT_VERTICES);
  checkMesh(target, "SurfaceDeform target", MAX_FIT_VERTICES);
  const rest = new Float32Array(source.positions);
  const targetRest = new Float32Array(target.positions);
  const faces = facesWithArea(targetRest, facesOf(target));
  const { pointOfVertex, vertexOfPoint } = weldPoints(rest);
  yield 0.05;
  const binder = new Binder(targetRest, faces, withDefaults(SURFACE_DEFORM_PARAMETERS, options).falloff);
  yield 0.1;
  const triangles = triangulate({ positions: targetRest, indices: faces.items, faceSizes: sizesOf(faces) });
  const faceOfTriangle = faceOfEachCorner({
    starts: faces.starts.map((start, face) => start - 2 * face),
    items: triangles,
  });
  yield 0.15;
  const tree = new TriangleTree({ positions: targetRest, indices: triangles });
  try {
    yield 0.2;
    yield* stage(
      inSlices(
        vertexOfPoint.length,
        (start, end) => {
          const vertices = vertexOfPoint.subarray(start, end);
          const { triangles: nearest } = tree.closestPoints(
            pickPoints(
              rest,
              vertices.map((vertex) => leaders?.get(vertex) ?? vertex),
            ),
          );
          vertices.forEach((vertex, i) => binder.add(rest, vertex, faceOfTriangle[nearest[i]], leaders?.has(vertex)));
        },
        SLICE / 2,
      ),
      0.2,
      1,
    );
  } finally {
    tree.dispose();
  }
  const { used, drivers, weights } = binder.result();
  return { rest, pointOfVertex, targetRest, faces: pickFaces(faces, used), drivers, weights };
}

function pickFaces({ starts, items }: Lists, picked: Iterable<number>): Lists {
  const ends = [0];
  const corners: number[] = [];
  for (const face of picked) {
    for (let corner = starts[face]; corner < starts[face + 1]; corner++) corners.push(items[corner]);
    ends.push(corners.length);
  }
  return { starts: new Uint32Array(ends), items: new Uint32Array(corners) };
}

function facesWithArea(positions: Float32Array, faces: Lists): Lists {
  const { starts, items } = faces;
  const normal = new Float64Array(3);
  const kept: number[] = [];
  for (let face = 0; face < starts.length - 1; face++) {
    let span = 0;
    for (let corner = starts[face]; corner < starts[face + 1]; corner++) {
      span = Math.max(span, distanceBetween(positions, items[starts[face]], items[corner]));
    }
    if (polygonNormal(positions, faces, face, normal) > MIN_ASPECT * span * span) kept.push(face);
  }
  if (kept.length > 0) return pickFaces(faces, kept);
  throw new DrapeError(
    "INVALID_MESH",
    "SurfaceDeform target: no face has any area. Bind while the target is at its full size.",
  );
}

import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import { checkIndices, distanceBetween, DrapeError, MAX_CLOTH_VERTICES } from "../../kernel/core.js";
import { transformDirection } from "../scene/affine.js";
import { Surface } from "../mesh/surface.js";
import type { ExplicitPins, Side } from "./clothOptions.js";
import { drawnIndices, parentsIn } from "./coarseCloth.js";

/** A surface thinner than this share of its size along a direction has no edge that way. */
const THIN = 0.01;

/** The vertices of `meshes` that explicit pins name. `garment` may hold other meshes too. */
export function resolvePins(
  pins: ExplicitPins,
  garment: Surface,
  meshes: AbstractMesh[],
  subject: string,
): ArrayLike<number> {
  const isAll = garment.sources.length === meshes.length && garment.sources.every(({ mesh }, s) => mesh === meshes[s]);
  const surface = isAll ? garment : new Surface(meshes, subject, MAX_CLOTH_VERTICES);
  if (typeof pins === "string") return verticesAlong(pins, surface);
  if (typeof pins !== "function") {
    checkIndices(pins, surface.vertexCount, subject, "pins");
    return drawnIndices(pins, meshes);
  }
  const position = new Vector3();
  // A vertex that subdivision added has no index of the user's, and must pass with each of those that it lies between.
  const parents = parentsIn(meshes);
  try {
    return surface.sources.flatMap(({ positions, vertexCount }, s) => {
      const first = surface.firstVertices[s];
      return Array.from({ length: vertexCount }, (_, i) => first + i).filter((vertex) =>
        (parents?.[vertex] ?? [{ vertex }]).every((own) =>
          pins(position.fromArray(positions, 3 * (vertex - first)), own.vertex),
        ),
      );
    });
  } catch (cause) {
    throw new DrapeError(
      "INVALID_OPTION",
      `${subject}: the pins function threw ${String(cause)}. Have it return true or false.`,
      { cause },
    );
  }
}

/**
 * Top and bottom go by the world's up, and the other sides by the mesh's own axes, so that turning a flag about its
 * pole changes nothing. Where the mesh is flat that way, its next axis stands in: the top of a ground is its +z edge.
 */
function verticesAlong(side: Side, surface: Surface): number[] {
  const { positions, triangles, pointOfVertex } = surface.welded;
  const own = (axis: number): Float64Array => {
    const direction = new Float64Array(3);
    transformDirection(
      surface.bindMatrices[0],
      [0, 1, 2].map((k) => Number(k === axis)),
      0,
      direction,
      0,
    );
    return direction;
  };
  const directions =
    side === "top" || side === "bottom"
      ? [[0, 1, 0], own(1), own(2)]
      : side === "left" || side === "right"
        ? [own(0), own(2), own(1)]
        : [own(2), own(1), own(0)];
  const sign = side === "top" || side === "right" || side === "front" ? 1 : -1;
  const used = Array.from(new Set(triangles));
  const { diagonal } = surface.bounds;
  const candidates = directions.map((d) => {
    const heightOf = (point: number): number =>
      sign * (positions[3 * point] * d[0] + positions[3 * point + 1] * d[1] + positions[3 * point + 2] * d[2]);
    const heights = used.map(heightOf);
    const [lowest, highest] = [heights.reduce((a, b) => Math.min(a, b)), heights.reduce((a, b) => Math.max(a, b))];
    return { heightOf, highest, extent: highest - lowest };
  });
  const { heightOf, highest, extent } =
    candidates.find((candidate) => candidate.extent > THIN * diagonal) ?? candidates[0];

  // The outermost row: near the extreme, with no neighbour well beyond it. That follows a sagging or tilted edge.
  const inner = new Uint8Array(surface.pointCount);
  triangles.forEach((point, corner) => {
    for (let other = corner - (corner % 3), end = other + 3; other < end; other++) {
      if (heightOf(triangles[other]) - heightOf(point) > 0.5 * distanceBetween(positions, point, triangles[other]))
        inner[point] = 1;
    }
  });
  return Array.from(pointOfVertex.keys()).filter(
    (vertex) => !inner[pointOfVertex[vertex]] && heightOf(pointOfVertex[vertex]) >= highest - 0.1 * extent,
  );
}

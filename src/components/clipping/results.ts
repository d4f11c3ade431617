// Takes the kernel's results from welded points back to the meshes' own vertices.
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import { type ClippingResult, placesOf, type Region, type Work } from "../../kernel/core.js";
import { compose, invert, transformPoint } from "../scene/affine.js";
import type { Surface } from "../mesh/surface.js";
import type { Figure } from "./figure.js";
import { forEachVertex, meshesIn } from "./layers.js";
import type { LastSearch } from "./lastSearch.js";
import { type Correction, emptyFix, type MeshFix } from "./meshFix.js";
import type { ClippingRegion } from "./report.js";
import { joinRows, mendedRows } from "./skinRows.js";

const sourceOf = ({ firstVertices }: Surface, vertex: number): number =>
  firstVertices.findIndex((first) => first > vertex) - 1;

/** A region that spans several meshes is listed once for each. */
export function regionsOf(regions: Region[], { surfaces, labels, labelOfBlend }: Figure): ClippingRegion[] {
  const twins = surfaces.map(({ welded, pointCount }) => placesOf(welded.pointOfVertex, pointCount));
  return regions.flatMap(({ layer, other, points, depths, area, depth, pose, ends }) => {
    const [surface, { starts, items }] = [surfaces[layer], twins[layer]];
    const all = points.flatMap((point, i) =>
      Array.from(items.subarray(starts[point], starts[point + 1]), (vertex) => ({ vertex, depth: depths[i] })),
    );
    return meshesIn(surface).flatMap((mesh, s) => {
      const own = all.filter(({ vertex }) => sourceOf(surface, vertex) === s);
      return own.length === 0
        ? []
        : {
            mesh,
            against: meshesIn(surfaces[other]),
            vertices: Uint32Array.from(own, ({ vertex }) => vertex - surface.firstVertices[s]),
            depths: Float32Array.from(own, (one) => one.depth),
            area: (area * own.length) / all.length,
            depth,
            worstPose: ends.length > 0 ? labelOfBlend(ends) : labels[pose],
          };
    });
  });
}

/** `known` are the corrections of earlier searches. It gives those of this one too. */
export function* fixesOf(
  { moves, motions, hidings }: ClippingResult,
  { surfaces, layers, drivers, morphs }: Figure,
  known: LastSearch["corrections"],
): Work<{ fixes: Map<AbstractMesh, MeshFix>; corrections: LastSearch["corrections"] }> {
  const fixes = new Map(surfaces.flatMap(meshesIn).map((mesh) => [mesh, emptyFix()]));
  const corrections: LastSearch["corrections"] = {};
  for (const { layer, worn, morph, outward, key, offsets: ofPoints } of moves) {
    const garments = worn.flatMap((index) => meshesIn(surfaces[index]));
    const own = (corrections[key] =
      known[key] ??
      offsetsByMesh(surfaces[layer], ofPoints).map((offsets) =>
        offsets.some(Boolean) ? { worn: garments, morph: morphs[morph], outward, offsets } : undefined,
      ));
    meshesIn(surfaces[layer]).forEach((mesh, s) => own[s] && fixes.get(mesh)!.corrections.push(own[s]));
    yield 0;
  }
  for (const { layer, over, influences, correctives, key } of motions) {
    const [surface, worn] = [surfaces[layer], [...new Set(over.flatMap((index) => meshesIn(surfaces[index])))]];
    const own = meshesIn(surface).map((mesh) => fixes.get(mesh)!);
    if (influences)
      mendedRows(surface, layers[layer], influences, worn).forEach(
        (rows, s) => (own[s].weights = joinRows(own[s].weights, rows)),
      );
    for (const { driver, points, offsets: sparse } of correctives) {
      const ofPoints = new Float32Array(3 * surface.pointCount);
      for (let i = 0; i < sparse.length; i++) ofPoints[3 * points[(i / 3) | 0] + (i % 3)] = sparse[i];
      const made = (corrections[`${driver} ${key}`] =
        known[`${driver} ${key}`] ??
        offsetsByMesh(surface, ofPoints).map((offsets, s) =>
          offsets.some(Boolean) ? { worn, outward: true, driver: drivers[layer][s][driver], offsets } : undefined,
        ));
      made.forEach((correction, s) => correction && addCorrective(own[s], correction));
      yield 0;
    }
  }
  for (const { inner, outer, hidden } of hidings) {
    const masks = surfaces[inner].sources.map(({ vertexCount }) => new Uint8Array(vertexCount));
    forEachVertex(surfaces[inner], (s, vertex, point) => (masks[s][vertex] = hidden[point]));
    meshesIn(surfaces[inner]).forEach((mesh, s) => {
      if (masks[s].includes(1)) fixes.get(mesh)!.hidings.push({ worn: meshesIn(surfaces[outer]), hidden: masks[s] });
    });
  }
  return { fixes, corrections };
}

/** Layers of one mesh share a morph target for each driver. */
function addCorrective({ corrections }: MeshFix, added: Correction): void {
  const i = corrections.findIndex(({ driver }) => driver === added.driver);
  if (i < 0) return void corrections.push(added);
  const { worn, offsets } = corrections[i];
  corrections[i] = {
    ...added,
    worn: [...new Set([...worn, ...added.worn])],
    offsets: offsets.map((value, k) => value + added.offsets[k]),
  };
}

/** A point's offset is in the space of its first vertex's mesh, which a twin across a seam need not share. */
function offsetsByMesh(surface: Surface, ofPoints: Float32Array): Float32Array[] {
  const { bindMatrices, sources, welded } = surface;
  const offsets = sources.map(({ vertexCount }) => new Float32Array(3 * vertexCount));
  forEachVertex(surface, (s, vertex, point) => {
    const owner = sources.length === 1 ? 0 : sourceOf(surface, welded.vertexOfPoint[point]);
    if (owner === s) for (let k = 0; k < 3; k++) offsets[s][3 * vertex + k] = ofPoints[3 * point + k];
    else
      transformPoint(
        compose(bindMatrices[owner], invert(bindMatrices[s])).fill(0, 12),
        ofPoints,
        3 * point,
        offsets[s],
        3 * vertex,
      );
  });
  return offsets;
}

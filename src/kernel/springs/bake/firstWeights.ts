// The weights that a rigger would paint: even between each two chains and each two bones, and the old ones at the pins.
import { shortestPaths } from "../../mesh/geodesic.js";
import { pickPoints } from "../../mesh/measure.js";
import type { Vec3 } from "../../mesh/meshData.js";
import { nextCorner } from "../../mesh/topology.js";
import { distance, dot, lerp, subtract, vec3At } from "../../mesh/vec3.js";
import { TriangleTree } from "../../spatial/triangleTree.js";
import { type Blend, blendOf, mixBlends, type RestCloth } from "./bakeData.js";
import { type LaidChain, placeOnEdge } from "./layOutChains.js";
import type { Panels } from "./panels.js";

const { floor, max, min } = Math;

/** Two chains are neighbours if their cloth meets along this share of the shorter one. */
const SHARED = 0.25;
/** A loose piece follows the cloth that is within this share of that cloth's length. */
const FARTHEST_HOST = 0.5;
/** A bone has all the weight this share of the way along it. At its middle, the cloth would cut into what it bends round. */
const PEAK = 0.95;
/** In a blend, it stands for the point's own old weights. */
const OLD = -1;

/** For each point of a panel, the chain that is nearest along the cloth; -1 elsewhere. */
function nearestChains({ points }: RestCloth, { depths, neighbours }: Panels, chains: LaidChain[]): Int32Array {
  const [starts, labels] = [new Float64Array(depths.length).fill(Infinity), new Int32Array(depths.length).fill(-1)];
  chains.forEach(({ trace }, chain) => {
    for (const knot of trace) {
      for (const point of [knot.from, knot.to].filter((end) => depths[end] > 0)) {
        const away = distance(vec3At(points, point), placeOnEdge(points, knot));
        if (away < starts[point]) [starts[point], labels[point]] = [away, chain];
      }
    }
  });
  const { order, parents } = shortestPaths(points, neighbours, starts, (point) => depths[point] > 0);
  for (const point of order) if (parents[point] >= 0) labels[point] = labels[parents[point]];
  return labels;
}

/** Chains on the two sides of a slit are no neighbours, however near they are. Gives all that each one meets. */
function joinNeighbours(faces: Uint32Array, depths: Float64Array, labels: Int32Array, chains: LaidChain[]): number[][] {
  const spans = chains.map(() => new Map<number, [number, number]>());
  faces.forEach((point, corner) => {
    const ends = [labels[point], labels[faces[nextCorner(corner)]]];
    for (const [own, other] of ends[0] < 0 || ends[1] < 0 || ends[0] === ends[1] ? [] : [ends, [ends[1], ends[0]]]) {
      const [top, bottom] = spans[own].get(other) ?? [Infinity, 0];
      spans[own].set(other, [min(top, depths[point]), max(bottom, depths[point])]);
    }
  });
  const chosen = spans.map((met, own) =>
    [...met]
      .map(([other, [top, bottom]]) => ({
        other,
        bottom,
        share: (bottom - top) / min(chains[own].depth, chains[other].depth),
      }))
      .filter(({ share }) => share >= SHARED)
      .sort((a, b) => b.bottom - a.bottom)
      .map(({ other }) => other),
  );
  const nearest = chosen.map((others) => others.slice(0, 2));
  chains.forEach((chain, own) => (chain.neighbours = nearest[own].filter((other) => nearest[other].includes(own))));
  return chosen;
}

function placeAt({ places, depth }: LaidChain, at: number): Vec3 {
  const step = min(1, at / depth) * (places.length - 1);
  const before = min(floor(step), places.length - 2);
  return lerp(places[before], places[before + 1], step - before);
}

function blendDown({ knots, depth, firstBone }: LaidChain, at: number): Blend {
  const rows = knots.length - 1;
  const row = min(rows - 1, (rows * at) / depth - PEAK);
  if (row < 0)
    return [
      [OLD, -row / PEAK],
      [firstBone, 1 + row / PEAK],
    ];
  return [
    [firstBone + floor(row), 1 - (row % 1)],
    [firstBone + floor(row) + 1, row % 1],
  ];
}

/** Linings, underskirts and trim take the chain and the depth of the cloth that they lie on. Gives the depths. */
function adoptLoosePoints({ points, maxDistance }: RestCloth, found: Panels, labels: Int32Array): Float64Array {
  const hosts = found.panels.filter(({ points: own }) => labels[own[0]] >= 0);
  const loose = [...labels.keys()].filter((point) => labels[point] < 0 && maxDistance[point] > 0);
  const tree = new TriangleTree({
    positions: points,
    indices: Uint32Array.from(hosts.flatMap(({ faces }) => [...faces])),
  });
  const hits = tree.closestPoints(pickPoints(points, loose), FARTHEST_HOST * hosts[0].length);
  tree.dispose();
  const depths = found.depths.slice();
  loose.forEach((point, i) => {
    if (hits.triangles[i] < 0) return;
    const corners = [0, 1, 2].map((k) => ({
      corner: tree.triangles[3 * hits.triangles[i] + k],
      share: hits.barycentrics[3 * i + k],
    }));
    const depth = corners.reduce((sum, { corner, share }) => sum + share * found.depths[corner], 0);
    labels[point] = corners
      .sort((a, b) => b.share - a.share)
      .map(({ corner }) => labels[corner])
      .find((label) => label >= 0)!;
    // A layer with pins of its own must start from those.
    depths[point] = min(depth, 2 * found.depths[point]);
  });
  return depths;
}

/** A blend for each point that the chains move. It also fills in their `neighbours`. */
export function firstWeights(cloth: RestCloth, found: Panels, chains: LaidChain[]): (Blend | undefined)[] {
  const { points, influences } = cloth;
  const labels = nearestChains(cloth, found, chains);
  const depths = adoptLoosePoints(cloth, found, labels);
  const met = joinNeighbours(cloth.triangles, depths, labels, chains);
  return Array.from(labels, (label, point): Blend | undefined => {
    if (label < 0) return undefined;
    const [own, depth] = [chains[label], depths[point]];
    const here = placeAt(own, depth);
    const offset = subtract(vec3At(points, point), here);
    let [other, share] = [own, 0];
    for (const neighbour of met[label].map((chain) => chains[chain])) {
      const across = subtract(placeAt(neighbour, depth), here);
      const towards = min(1, dot(offset, across) / dot(across, across));
      if (towards > share) [other, share] = [neighbour, towards];
    }
    const blend = mixBlends([blendDown(own, depth), 1 - share], [blendDown(other, depth), share]);
    const old = blend.find(([bone]) => bone === OLD)?.[1] ?? 0;
    return mixBlends([blend.filter(([bone]) => bone !== OLD), 1], [blendOf(influences, point), old]);
  });
}

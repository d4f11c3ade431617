import { MAX_FIT_VERTICES } from "../mesh/limits.js";
import { type AttributedMesh, checkAttributedMesh, copyMesh } from "../mesh/attributes.js";
import { facesOf, sizesOf } from "../mesh/polygons.js";
import { findDiagonals } from "../mesh/quads.js";
import { edgesOf, nextCorner, previousCorner } from "../mesh/topology.js";
import { weldPoints } from "../mesh/weld.js";

/** Triangles are taken to be in their exporter's order if one way of cutting a quad accounts for this share of them. */
const ORDERED_SHARE = 0.75;

/**
 * Joins pairs of triangles into the quads that they were cut from. Vertices and their attributes stay as they are.
 * Given `uvs`, no quad spans a UV seam. Faces that are not triangles are kept.
 * @example
 * const cage = recoverQuads({ positions, indices, uvs });
 */
export function recoverQuads(mesh: AttributedMesh): AttributedMesh {
  checkAttributedMesh(mesh, "recoverQuads", MAX_FIT_VERTICES);
  const faces = facesOf(mesh);
  const sizes = sizesOf(faces);
  const cornersOf = (face: number): Uint32Array => faces.items.subarray(faces.starts[face], faces.starts[face + 1]);
  const triangles = [...sizes.keys()].flatMap((face) => (sizes[face] === 3 ? [...cornersOf(face)] : []));
  const originals = originalsOf(mesh);
  const joined = triangles.map((vertex) => originals[vertex]);
  const twins = pairByOrder(mesh.positions, joined) ?? pairByShape(mesh.positions, joined);

  const indices: number[] = [];
  const faceSizes: number[] = [];
  for (let face = 0, first = 0; face < sizes.length; first += sizes[face++] === 3 ? 3 : 0) {
    const side = sizes[face] === 3 ? [first, first + 1, first + 2].find((corner) => twins[corner] >= 0) : undefined;
    if (side === undefined) {
      for (const vertex of cornersOf(face)) indices.push(vertex);
      faceSizes.push(sizes[face]);
    } else if (side < twins[side]) {
      indices.push(
        ...[nextCorner(side), previousCorner(side), side, previousCorner(twins[side])].map(
          (corner) => triangles[corner],
        ),
      );
      faceSizes.push(4);
    }
  }
  return { ...copyMesh(mesh), indices: new Uint32Array(indices), faceSizes: new Uint32Array(faceSizes) };
}

/** For each vertex, the first with its place and UV. Babylon's OBJ loader copies vertices even between a quad's halves. */
function originalsOf({ positions, uvs }: AttributedMesh): Uint32Array {
  const firsts = new Map<string, number>();
  return weldPoints(positions).pointOfVertex.map((point, vertex) => {
    const key = `${point} ${uvs?.[2 * vertex]} ${uvs?.[2 * vertex + 1]}`;
    if (!firsts.has(key)) firsts.set(key, vertex);
    return firsts.get(key)!;
  });
}

/** For each side that is a quad's diagonal, the same side in the other triangle; -1 elsewhere. */
type Twins = Int32Array;

/** Two sides that can be dropped to leave a quad: the same edge, run both ways, between four distinct vertices. */
function areTwins(triangles: number[], one: number, other: number): boolean {
  return (
    triangles[one] === triangles[nextCorner(other)] &&
    triangles[other] === triangles[nextCorner(one)] &&
    new Set([one, other, previousCorner(one), previousCorner(other)].map((corner) => triangles[corner])).size === 4
  );
}

/**
 * Exporters write a quad's halves one after the other, which gives back even long and folded quads. Most cut every
 * quad the same way; one that chooses the diagonal quad by quad is recognised only in a mesh with nothing but quads.
 */
function pairByOrder(positions: Float32Array, triangles: number[]): Twins | undefined {
  // A cut is 3 × the side of one triangle + the side of the next; -1 if they share none.
  const cuts = new Int8Array(triangles.length / 3).map((_, t) => {
    for (let cut = 0; cut < 9 && 3 * t + 3 < triangles.length; cut++) {
      if (areTwins(triangles, 3 * t + Math.floor(cut / 3), 3 * t + 3 + (cut % 3))) return cut;
    }
    return -1;
  });
  const pairsWith = (wanted?: number): number[] => {
    const firsts: number[] = [];
    for (let t = 0; t < cuts.length; t++)
      if (wanted === undefined ? cuts[t] >= 0 : cuts[t] === wanted) firsts.push(t++);
    return firsts;
  };
  let firsts = pairsWith();
  if (2 * firsts.length < cuts.length) {
    firsts = Array.from({ length: 9 }, (_, cut) => pairsWith(cut)).reduce((a, b) => (b.length > a.length ? b : a));
  }
  if (2 * firsts.length < ORDERED_SHARE * cuts.length) return undefined;
  const twins = new Int32Array(triangles.length).fill(-1);
  for (const t of firsts) link(twins, 3 * t + Math.floor(cuts[t] / 3), 3 * t + 3 + (cuts[t] % 3));
  // Draco and strips also put each triangle next to the one before, but with no regard for quads, and in no one way.
  const isMixed = firsts.some((t) => cuts[t] !== cuts[firsts[0]]);
  return isMixed && contradicts(pairByShape(positions, triangles), twins) ? undefined : twins;
}

/** Whether the shapes tell of many quads, of which the order misses more than an exporter's would. */
function contradicts(byShape: Twins, byOrder: Twins): boolean {
  const paired = byShape.filter((twin) => twin >= 0).length;
  const shared = byShape.filter((twin, side) => twin >= 0 && twin === byOrder[side]).length;
  return 2 * paired > byShape.length / 3 && shared < ORDERED_SHARE * paired;
}

/** For meshes that an optimiser has reordered. */
function pairByShape(positions: Float32Array, triangles: number[]): Twins {
  const edges = edgesOf(triangles, positions.length / 3);
  const twins = new Int32Array(triangles.length).fill(-1);
  findDiagonals(positions, triangles, edges).forEach((isDiagonal, edge) => {
    const [one, other] = edges.sides.subarray(2 * edge, 2 * edge + 2);
    if (isDiagonal && areTwins(triangles, one, other)) link(twins, one, other);
  });
  return twins;
}

function link(twins: Twins, one: number, other: number): void {
  twins[one] = other;
  twins[other] = one;
}

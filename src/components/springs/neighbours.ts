// Which chains have cloth between them: those whose skins meet along most of their length.
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import { dot, DrapeError, MAX_TREE_VERTICES, nextCorner, normalized, subtract } from "../../kernel/core.js";
import { humanoidOf } from "../avatar/humanoidOf.js";
import { jointsOf } from "../avatar/rigs.js";
import { type DecodedMesh, decodeMesh } from "../mesh/decodedMesh.js";
import { DRAWN } from "../mesh/meshBinding.js";
import { type FigureJoints, nodeOf } from "./figureJoints.js";
import type { Joint } from "./springOptions.js";

/** A vertex belongs to a chain's joint if that is its heaviest among the chains', and has this much of it. */
const LEAST_WEIGHT = 0.15;
/** On a humanoid, a skirt or a cape points at least this much downwards. */
const LEAST_DROP = 0.3;

export function findNeighbours(figure: FigureJoints, chains: readonly (readonly Joint[])[]): [number, number][] {
  const places = new Map(
    chains.flatMap((joints, chain) => joints.map((joint, row) => [joint, { chain, row }] as const)),
  );
  const rowsWithSkin = chains.map(() => new Set<number>());
  /** For each chain and each other: the rows of the first that meet the second, and how many edges do. */
  const meetings = chains.map(() => new Map<number, { rows: Set<number>; edges: number }>());
  for (const mesh of chains.length > 1 ? figure.meshes : []) {
    const decoded = mesh.skeleton && tryToDecode(mesh);
    if (!decoded) continue;
    const isCloth = clothChainsOf(figure, mesh, chains);
    const ofIndex: ({ chain: number; row: number } | undefined)[] = [];
    for (const bone of mesh.skeleton!.bones) {
      const place = places.get(nodeOf(bone));
      if (place && isCloth[place.chain] && bone.getIndex() >= 0) ofIndex[bone.getIndex()] = place;
    }
    if (ofIndex.length === 0) continue;
    const owners = Array.from({ length: decoded.positions.length / 3 }, (_, vertex) => {
      let [owner, most] = [undefined as (typeof ofIndex)[0], LEAST_WEIGHT];
      for (const { joints, weights } of decoded.skinning) {
        for (let i = 4 * vertex; i < 4 * vertex + 4; i++)
          if (weights[i] > most && ofIndex[joints[i]]) [owner, most] = [ofIndex[joints[i]], weights[i]];
      }
      return owner;
    });
    decoded.triangles.forEach((vertex, corner, triangles) => {
      const ends = [owners[vertex], owners[triangles[nextCorner(corner)]]];
      ends.forEach((end, i) => {
        const other = ends[1 - i];
        if (end) rowsWithSkin[end.chain].add(end.row);
        if (!end || !other || end.chain === other.chain) return;
        const met = meetings[end.chain];
        if (!met.has(other.chain)) met.set(other.chain, { rows: new Set(), edges: 0 });
        met.get(other.chain)!.rows.add(end.row);
        met.get(other.chain)!.edges++;
      });
    });
  }
  const isBranch = (one: number, other: number): boolean => figure.isUnder(chains[one][0], chains[other][0]);
  const chosen = meetings.map((met, chain) =>
    [...met]
      .filter(
        ([other, { rows }]) =>
          2 * rows.size >= rowsWithSkin[chain].size && !isBranch(chain, other) && !isBranch(other, chain),
      )
      .sort(([, a], [, b]) => b.edges - a.edges)
      .slice(0, 2)
      .map(([other]) => other),
  );
  return chosen.flatMap((others, chain) =>
    others
      .filter((other) => chain < other && chosen[other].includes(chain))
      .map((other): [number, number] => [chain, other]),
  );
}

/** The springs run on a mesh that cannot be read. It only joins none of them. */
function tryToDecode(mesh: AbstractMesh): DecodedMesh | undefined {
  try {
    return decodeMesh(mesh, DRAWN, mesh.name, MAX_TREE_VERTICES);
  } catch (error) {
    if (error instanceof DrapeError) return undefined;
    throw error;
  }
}

/** Hair is left as its artist made it, and so is anything that does not hang. */
function clothChainsOf(figure: FigureJoints, mesh: AbstractMesh, chains: readonly (readonly Joint[])[]): boolean[] {
  const humanoid = humanoidOf(mesh.skeleton!);
  if (!humanoid) return chains.map(() => true);
  const places = new Map([...jointsOf(mesh)].map(([bone, place]) => [nodeOf(bone), place]));
  const [head, hips] = [humanoid.head!, humanoid.hips!].map(nodeOf);
  const down = places.has(head) && places.has(hips) && normalized(subtract(places.get(hips)!, places.get(head)!));
  return chains.map((joints) => {
    const line = joints.filter((joint) => places.has(joint)).map((joint) => places.get(joint)!);
    const hangs = !down || line.length < 2 || dot(normalized(subtract(line.at(-1)!, line[0])), down) > LEAST_DROP;
    return hangs && !figure.isUnder(joints[0], head);
  });
}

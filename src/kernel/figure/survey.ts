// The measurements of a figure that every later question needs.
import { facesWhere } from "../mesh/pieces.js";
import { type Edges, edgesOf, type Lists, neighboursOf, piecesOf, spanningSides } from "../mesh/topology.js";
import { distance, vec3At } from "../mesh/vec3.js";
import { TriangleTree } from "../spatial/triangleTree.js";
import type { Work } from "../work.js";
import { type BodyLimb, type Gaps, measureBody, measureGaps } from "./body.js";
import { slackOf } from "./carried.js";
import type { FigureData } from "./figureData.js";
import { findLimbs, HAND, HEAD, type StickFigure } from "./limbs.js";

/** A piece is the body of a rig that is not a humanoid if it takes this share of the rays from some bone. */
const INNERMOST = 0.75;
/** No hand or glove reaches farther from its wrist than this share of the arm's length. */
const LONGEST_HAND = 0.65;

export interface Survey extends FigureData, StickFigure, Gaps {
  /** All but the head, and what is held. */
  triangles: Uint32Array;
  edges: Edges;
  neighbours: Lists;
  pieceCount: number;
  pieceOfPoint: Uint32Array;
  body: BodyLimb[];
  /** Per point: the gap within which it lies on its limb. */
  slacks: Float32Array;
  /** Per point: 1 for the body of a rig that is not a humanoid, which has no rings to tell it by. */
  isBody: Uint8Array;
  /** Per piece: 1 for what a hand holds. */
  isHeld: Uint8Array;
  tree: TriangleTree;
}

/** Calls `use` with the survey, whose tree is then freed. */
export function* withSurvey<T>(figure: FigureData, use: (survey: Survey) => Work<T>): Work<T> {
  const { points } = figure;
  const count = points.length / 3;
  const stick = findLimbs(figure);
  const { zones } = stick;
  const { count: pieceCount, pieceOfPoint } = piecesOf(spanningSides(figure.triangles), count);
  const isHeld = findHeld(points, stick, pieceOfPoint, pieceCount);
  yield 0;
  // Much of a figure's surface is its head, where nothing hangs.
  const triangles = facesWhere(
    figure.triangles,
    (a, b, c) => !(zones[a] === HEAD && zones[b] === HEAD && zones[c] === HEAD) && !isHeld[pieceOfPoint[a]],
  );
  const edges = edgesOf(triangles, count);
  yield 0;
  const tree = new TriangleTree({ positions: points, indices: triangles.length > 0 ? triangles : figure.triangles });
  try {
    yield 0;
    // A lone piece on an unknown rig, such as a banner or a skirt, has no one to be worn by.
    const isAlone = !stick.stance && triangles.every((point) => pieceOfPoint[point] === pieceOfPoint[triangles[0]]);
    const body = isAlone && edges.sides.includes(-1) ? [] : measureBody(stick, tree);
    const gaps = yield* measureGaps(points, zones, body);
    const slackOfLimb = body.map(slackOf);
    const slacks = new Float32Array(count);
    for (let point = 0; body.length > 0 && point < count; point++) slacks[point] = slackOfLimb[gaps.limbOfPoint[point]];
    const bodyPieces = new Set<number>();
    for (const { met } of stick.stance ? [] : body) {
      const pieces = met.map((triangle) => pieceOfPoint[tree.triangles[3 * triangle]]).sort((a, b) => a - b);
      const commonest = pieces[pieces.length >> 1];
      if (pieces.filter((piece) => piece === commonest).length >= INNERMOST * pieces.length) bodyPieces.add(commonest);
    }
    const isBody = new Uint8Array(count);
    for (let point = 0; bodyPieces.size > 0 && point < count; point++)
      isBody[point] = Number(bodyPieces.has(pieceOfPoint[point]));
    const neighbours = neighboursOf(edges.ends, count);
    return yield* use({
      ...figure,
      ...stick,
      ...gaps,
      triangles,
      edges,
      neighbours,
      pieceCount,
      pieceOfPoint,
      isHeld,
      body,
      slacks,
      isBody,
      tree,
    });
  } finally {
    tree.dispose();
  }
}

/** A sword passes through the fist, and would be taken for its skin. */
function findHeld(
  points: Float32Array,
  { zones, limbs }: StickFigure,
  pieceOfPoint: Uint32Array,
  pieceCount: number,
): Uint8Array {
  const [reachesFar, isElsewhere] = [new Uint8Array(pieceCount), new Uint8Array(pieceCount)];
  const forearms = [0, 1].map((side) => limbs.find((limb) => limb.kind === "arm" && limb.side === side));
  for (let point = 0; point < zones.length; point++)
    if ((zones[point] & ~1) !== HAND) isElsewhere[pieceOfPoint[point]] = 1;
  for (let point = 0; point < zones.length; point++) {
    if (isElsewhere[pieceOfPoint[point]]) continue;
    const { b: wrist, reach } = forearms[zones[point] - HAND]!;
    if (distance(vec3At(points, point), wrist) > LONGEST_HAND * reach) reachesFar[pieceOfPoint[point]] = 1;
  }
  return reachesFar;
}

// Reads a stranger's figure: what each point is, whichever mesh it came in, and the body under it.
import type { Work } from "../work.js";
import { capsuleOf } from "./body.js";
import { findCarried } from "./carried.js";
import { BODY, EXTREMITY, type FigureData, type FigureReading, FITTED, HANGING, PROP, TRIM } from "./figureData.js";
import { findHanging } from "./hanging.js";
import { findLayers } from "./layers.js";
import { withSurvey } from "./survey.js";

/** A piece is body if most of it is within this share of its slack from the innermost surface. */
const ON_THE_BODY = 0.1;

export function readFigure(figure: FigureData): Work<FigureReading> {
  return withSurvey(figure, function* (survey) {
    const { up, floor, stature, gaps, outward, zones, pieceOfPoint, pieceCount, slacks, isBody, body, stance } = survey;
    yield 0;
    const carried = yield* findCarried(survey);
    yield 0;
    const hanging = yield* findHanging(survey, carried);
    yield 0;
    const { hosts, neighbours } = findLayers(survey, carried, hanging);
    const { maxDistance, props } = hanging;

    const innermost = new Int32Array(pieceCount);
    for (let point = 0; point < gaps.length; point++) {
      if (maxDistance[point] > 0 || carried.extremity[point]) continue;
      innermost[pieceOfPoint[point]] += isBody[point] || gaps[point] <= ON_THE_BODY * slacks[point] ? 1 : -1;
    }
    const kinds = new Uint8Array(gaps.length).map((_, point) => {
      const piece = pieceOfPoint[point];
      if (maxDistance[point] > 0) return hosts.has(piece) ? TRIM : HANGING;
      return carried.extremity[point] ? EXTREMITY : props[point] ? PROP : innermost[piece] > 0 ? BODY : FITTED;
    });
    return {
      isHumanoid: stance !== undefined,
      up,
      floor,
      stature,
      kinds,
      maxDistance,
      gaps,
      outward,
      pieceOfPoint,
      hosts,
      neighbours,
      capsules: body.map(capsuleOf).filter(({ radius, radiusB }) => radius > 0 && radiusB > 0),
      zones,
      isHeld: survey.isHeld,
      parts: hanging.parts.filter(({ piece }) => !hosts.has(piece)),
    };
  });
}

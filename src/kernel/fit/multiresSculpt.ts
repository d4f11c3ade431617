import { describe, DrapeError } from "../errors.js";
import { type AttributedMesh, checkAttributedMesh, copyMesh } from "../mesh/attributes.js";
import { pickPoints } from "../mesh/measure.js";
import { checkPositions } from "../mesh/meshData.js";
import { facesOf } from "../mesh/polygons.js";
import { addDetail, type Basis, basisOf, measureDetail } from "./detail.js";
import { checkLevels, Level } from "./level.js";
import { MAX_FIT_VERTICES } from "../mesh/limits.js";
import { damagedSculpt, decodeSculpt, encodeSculpt, LOADING, type SavedSculpt } from "./sculptFormat.js";

const SUBJECT = "MultiresSculpt";

/** Reprojection works on a sculpt's levels directly. This is not public. */
export let levelsOf: (sculpt: MultiresSculpt) => readonly Level[];
/** `record`, for a caller that has the welded points, and the basis, at hand. Nor is this. */
export let recordPoints: (sculpt: MultiresSculpt, level: number, basis: Basis, points: Float32Array) => void;

/**
 * A cage and its subdivisions, each with detail of its own. Detail is held in the frame of the surface under it, so it
 * follows the cage and edits at lower levels. Level 0 is the cage. It holds no wasm memory.
 * @example
 * const sculpt = new MultiresSculpt(cage);
 * sculpt.addLevel();
 * sculpt.record(1, sculptedPositions);
 * sculpt.setCage(posedCage);
 * const posed = sculpt.evaluate();
 */
export class MultiresSculpt {
  private cage: AttributedMesh;
  private levels: Level[];
  private details: (Float32Array | undefined)[] = [undefined];
  private shownLevel = 0;
  /** The level that was recorded last, until the cage changes: it is the one most often asked for next. */
  private recorded: { level: number; points: Float32Array } | undefined;

  static {
    levelsOf = (sculpt) => sculpt.levels;
    recordPoints = (sculpt, level, basis, points) => sculpt.keepDetail(level, basis, points);
  }

  constructor(cage: AttributedMesh) {
    checkAttributedMesh(cage, SUBJECT, MAX_FIT_VERTICES);
    this.cage = copyMesh(cage);
    this.levels = [Level.ofCage(this.cage, SUBJECT)];
  }

  /** Takes what `toJSON` gave. */
  static fromJSON(saved: SavedSculpt): MultiresSculpt {
    const { viewLevel, cage, pointOfVertex, details } = decodeSculpt(saved);
    checkLevels(details.length - 1, cage.indices.length, LOADING);
    const sculpt = new MultiresSculpt(cage);
    sculpt.levels = [Level.ofCage(cage, LOADING, pointOfVertex)];
    details.forEach((detail, level) => {
      if (level > 0) sculpt.addLevel();
      if (detail && detail.length !== 3 * sculpt.levels[level].pointCount)
        throw damagedSculpt(`level ${level} has the wrong size`);
    });
    sculpt.details = details;
    sculpt.viewLevel = viewLevel;
    return sculpt;
  }

  get topLevel(): number {
    return this.levels.length - 1;
  }

  /** The level that `evaluate` gives unless told otherwise. */
  get viewLevel(): number {
    return this.shownLevel;
  }

  set viewLevel(level: number) {
    this.checkLevel(level, "viewLevel");
    this.shownLevel = level;
  }

  /** Adds a finer level with no detail, and views it. */
  addLevel(): void {
    checkLevels(this.levels.length, this.cage.indices.length, SUBJECT);
    this.levels.push(this.levels[this.topLevel].refine());
    this.details.push(undefined);
    this.shownLevel = this.topLevel;
  }

  /** Gives the cage another shape. Attributes that it brings replace the old ones; the others are kept. */
  setCage(cage: AttributedMesh): void {
    checkAttributedMesh(cage, SUBJECT, MAX_FIT_VERTICES);
    const [before, after] = [facesOf(this.cage), facesOf(cage)];
    const same = (a: Uint32Array, b: Uint32Array): boolean =>
      a.length === b.length && a.every((value, i) => value === b[i]);
    const [oldCount, newCount] = [this.levels[0].vertexCount, cage.positions.length / 3];
    if (newCount !== oldCount || !same(before.starts, after.starts) || !same(before.items, after.items)) {
      throw new DrapeError(
        "TOPOLOGY_MISMATCH",
        `${SUBJECT}: the new cage (${newCount} vertices, ${after.starts.length - 1} faces) has another topology than ` +
          `the old (${oldCount}, ${before.starts.length - 1}). Use reproject to move the detail onto it.`,
      );
    }
    this.cage = { ...this.cage, ...copyMesh(cage) };
    this.recorded = undefined;
  }

  /** The level without its own detail. */
  rest(level: number): AttributedMesh {
    this.checkLevel(level, "level");
    return this.meshOf(level, this.restPoints(level));
  }

  /** Makes `positions`, one per vertex of `rest(level)`, the level's shape. Seam twins that disagree meet halfway. */
  record(level: number, positions: Float32Array): void {
    this.checkLevel(level, "level");
    const { pointOfVertex, pointCount, pointFaces } = this.levels[level];
    checkPositions(positions, pointOfVertex.length, SUBJECT, "positions");
    const points = new Float32Array(3 * pointCount);
    const twins = new Uint32Array(pointCount);
    for (let vertex = 0; vertex < pointOfVertex.length; vertex++) {
      const at = 3 * pointOfVertex[vertex];
      const count = ++twins[pointOfVertex[vertex]];
      for (let k = 0; k < 3; k++) points[at + k] += (positions[3 * vertex + k] - points[at + k]) / count;
    }
    this.keepDetail(level, basisOf(this.restPoints(level), pointFaces), points);
  }

  evaluate(level = this.viewLevel): AttributedMesh {
    this.checkLevel(level, "level");
    return this.meshOf(level, this.detailedPoints(level));
  }

  /** `JSON.stringify(sculpt)` calls this. */
  toJSON(): SavedSculpt {
    const { viewLevel, cage, details } = this;
    return encodeSculpt({ viewLevel, cage, pointOfVertex: this.levels[0].pointOfVertex, details });
  }

  private keepDetail(level: number, basis: Basis, points: Float32Array): void {
    const detail = (this.details[level] = measureDetail(basis, points));
    this.recorded = { level, points: addDetail(basis, detail) };
  }

  private restPoints(level: number): Float32Array {
    return level === 0
      ? this.levels[0].pointsOf(this.cage.positions)
      : this.levels[level].smooth(this.detailedPoints(level - 1));
  }

  private detailedPoints(level: number): Float32Array {
    if (this.recorded?.level === level) return this.recorded.points;
    const [rest, detail] = [this.restPoints(level), this.details[level]];
    return detail ? addDetail(basisOf(rest, this.levels[level].pointFaces), detail) : rest;
  }

  private meshOf(level: number, points: Float32Array): AttributedMesh {
    if (level > 0) return this.levels[level].toMesh(points, this.cage);
    // The cage keeps its own faces, collapsed ones too, so that it can be edited and handed back to `setCage`.
    return { ...copyMesh(this.cage), positions: pickPoints(points, this.levels[0].pointOfVertex) };
  }

  private checkLevel(level: number, name: string): void {
    if (Number.isInteger(level) && level >= 0 && level <= this.topLevel) return;
    throw new DrapeError(
      "INVALID_ARGUMENT",
      `${SUBJECT}: ${name} is ${describe(level)}. Give a whole number from 0 to ${this.topLevel}, or call addLevel first.`,
    );
  }
}

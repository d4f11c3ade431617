import { checkPositions } from "../mesh/meshData.js";
import { edgesOf, neighboursOf } from "../mesh/topology.js";
import type { Welded } from "../mesh/weld.js";
import { Surface } from "../spatial/surface.js";
import { WeldedPoints } from "../spatial/weldedPoints.js";
import { Arena, disposedError, writePoints } from "../wasm/arena.js";
import type { Address } from "../wasm/exports.js";
import * as codes from "../wasm/fitLayout.js";
import { floats, ints, wasm } from "../wasm/runtime.js";
import { checkOut, ResultBuffer } from "./resultBuffer.js";
import { resolveShrinkwrapOptions, type ShrinkwrapOptions } from "./shrinkwrapOptions.js";
import { SLICE, type Work } from "../work.js";

const METHODS = {
  nearestSurface: codes.NEAREST_SURFACE,
  nearestVertex: codes.NEAREST_VERTEX,
  project: codes.PROJECT,
  targetNormal: codes.TARGET_NORMAL,
};
const SNAPS = {
  onSurface: codes.ON_SURFACE,
  inside: codes.INSIDE,
  outside: codes.OUTSIDE,
  outsideSurface: codes.OUTSIDE_SURFACE,
  aboveSurface: codes.ABOVE_SURFACE,
  auto: codes.OUTSIDE_SURFACE,
};

/** What became of a vertex. One of weight 0 does not look for a place, and has the outcome 0. */
export const WRAP_HIT = 1;
export const WRAP_MISSED = 2;

const MENDING_PASSES = 64;
/** Later passes only clear faces, so that clearance has the last word. */
const REOPENING_PASSES = 24;
/** A crevice narrower than twice the offset has no room for it, so what is asked of unsettled faces halves this often. */
const PASSES_PER_HALVING = 8;
/** The share of the offset that "auto" asks of faces: enough that the target does not show, and few vertices leave the offset. */
const AUTO_CLEARANCE = 0.25;
/** "auto" reopens faces up to this many offsets wide. They stand up by a third of their width, so by about one more offset. */
const AUTO_REOPENING = 3;
/** Measuring a face costs several closest points. */
const FACE_SLICE = SLICE / 8;

interface Mending {
  isWanted: boolean;
  /** The share of the offset by which faces must clear the target. */
  clearance: number;
  /** The width under which crushed faces are opened again. */
  reopenedWidth: number;
}

function mendingFor({ method, snap, offset, clearFaces, smoothing }: Required<ShrinkwrapOptions>): Mending {
  // A vertex that was sent along a line, or to a vertex, must stay there.
  const unasked = snap === "auto" && offset > 0 && (method === "nearestSurface" || method === "targetNormal");
  const clearance = clearFaces ? 1 : unasked ? AUTO_CLEARANCE : 0;
  const reopenedWidth = clearFaces || smoothing > 0 ? Infinity : unasked ? AUTO_REOPENING * offset : 0;
  return { isWanted: clearance > 0 || reopenedWidth > 0, clearance, reopenedWidth };
}

const readsNormals = ({ method, matchNormals, direction }: Required<ShrinkwrapOptions>): boolean =>
  matchNormals || (method === "project" && !direction);

/** Whether a shrinkwrap with these settings looks at the source's faces. */
export const readsFaces = (settings: Required<ShrinkwrapOptions>): boolean =>
  readsNormals(settings) || settings.smoothing > 0 || mendingFor(settings).isWanted;

/**
 * A shrinkwrap that keeps its tree and buffers, to follow meshes that move. Make one with `prepareShrinkwrap`.
 * Only `configure`, `steps` and `outcomes` allocate.
 */
export class Shrinkwrapper {
  private readonly arena = new Arena();
  private readonly target: Surface;
  private readonly source: WeldedPoints;
  private readonly result: ResultBuffer;
  private readonly weights: Address;
  private readonly sides: Address;
  private readonly stamps: Address;
  /** Found by the first `configure` that asks for smoothing. */
  private neighbourStarts: Address = 0;
  private neighbours: Address = 0;
  private wrap: Address;
  private settings!: Required<ShrinkwrapOptions>;
  private mending!: Mending;
  // Where a run stands. Stage 0 projects, the next ones each smooth and settle, and the rest each mend faces.
  private stage = 0;
  private cursor = 0;
  private facesMoved = 0;

  constructor(sourcePositions: Float32Array, source: Welded, target: Welded, options: ShrinkwrapOptions) {
    const { arena } = this;
    this.target = new Surface(target, "shrinkwrap target");
    this.source = new WeldedPoints(arena, source);
    const { pointCount, points, normals } = this.source;
    this.result = new ResultBuffer(arena, sourcePositions, source.pointOfVertex, pointCount);
    this.weights = arena.words(pointCount);
    this.stamps = arena.words(pointCount);
    this.sides = arena.words(pointCount);
    const moved = arena.words(4 * pointCount);
    this.wrap = wasm().wrapCreate(this.target.address, pointCount, points, normals, this.weights, moved, this.sides);
    this.configure(options);
  }

  /** Replaces all options. */
  configure(options: ShrinkwrapOptions): void {
    this.checkAlive();
    this.settings = resolveShrinkwrapOptions(options, this.result.vertexCount);
    const { method, snap, offset, maxDistance = Infinity, weights, direction = [0, 0, 0], clearFaces } = this.settings;
    const { positive, negative, matchNormals } = this.settings;
    this.mending = mendingFor(this.settings);
    const flags =
      (positive ? codes.FORWARDS : 0) | (negative ? codes.BACKWARDS : 0) | (matchNormals ? codes.MATCH_NORMALS : 0);
    // A face with corners on both sides of the target cannot be clear of it.
    const snapCode = SNAPS[clearFaces && snap === "onSurface" ? "outsideSurface" : snap];
    const [x, y, z] = Array.from(direction, (component) => component / (Math.hypot(...direction) || 1));
    wasm().wrapConfigure(this.wrap, METHODS[method], flags, snapCode, offset, maxDistance, x, y, z);
    const {
      pointCount,
      welded: { triangles, pointOfVertex },
    } = this.source;
    if (this.settings.smoothing > 0 && !this.neighbours) {
      const { starts, items } = neighboursOf(edgesOf(triangles, pointCount).ends, pointCount);
      this.neighbourStarts = this.arena.ints(starts);
      this.neighbours = this.arena.ints(items);
    }
    const ofPoint = floats()
      .subarray(this.weights / 4, this.weights / 4 + pointCount)
      .fill(typeof weights === "number" ? weights : 1);
    if (typeof weights === "number") return;
    pointOfVertex.forEach((point, vertex) => (ofPoint[point] = Math.min(ofPoint[point], weights[vertex])));
  }

  setSource(positions: Float32Array): void {
    this.checkAlive();
    checkPositions(positions, this.result.vertexCount, "shrinkwrap", "the source's positions");
    this.source.moveTo(positions);
    writePoints(this.result.rest, positions);
  }

  setTarget(positions: Float32Array): void {
    this.checkAlive();
    checkPositions(positions, this.target.mesh.welded.pointOfVertex.length, "shrinkwrap", "the target's positions");
    this.target.refit(positions);
  }

  /** Writes the wrapped positions, and returns how many vertices hit. */
  run(out: Float32Array): number {
    this.begin(out);
    while (this.stage < this.stageCount) this.advance();
    return this.end(out);
  }

  /** `run`, in slices. `out` changes only at the end. Call nothing else on this object in between, but `dispose`. */
  *steps(out: Float32Array): Work<number> {
    this.begin(out);
    while (this.stage < this.stageCount) {
      this.advance();
      yield this.progress;
      this.checkAlive();
    }
    return this.end(out);
  }

  /** For each vertex, what became of it in the latest run. */
  outcomes(): Uint8Array {
    this.checkAlive();
    const { pointOfVertex } = this.source.welded;
    const [memory, outcomes] = [floats(), new Uint8Array(pointOfVertex.length)];
    for (let vertex = 0; vertex < outcomes.length; vertex++) {
      const point = pointOfVertex[vertex];
      if (memory[this.weights / 4 + point] > 0)
        outcomes[vertex] = memory[this.sides / 4 + point] === 0 ? WRAP_MISSED : WRAP_HIT;
    }
    return outcomes;
  }

  dispose(): void {
    if (this.wrap) wasm().release(this.wrap);
    this.wrap = 0;
    this.target.dispose();
    this.arena.free();
  }

  private checkAlive(): void {
    if (!this.wrap) throw disposedError("shrinkwrap");
  }

  private get stageCount(): number {
    return 1 + this.settings.smoothing + (this.mending.isWanted ? MENDING_PASSES : 0);
  }

  private get stageSize(): number {
    return this.stage > this.settings.smoothing ? this.source.triangleCount : this.source.pointCount;
  }

  private get progress(): number {
    const done = this.stage + this.cursor / (this.stageSize || 1);
    const wrapping = 1 + this.settings.smoothing;
    if (!this.mending.isWanted) return done / wrapping;
    // Each mending pass has far fewer faces left to look at than the one before.
    return done < wrapping ? done / wrapping / 2 : 1 - 2 ** ((wrapping - done) / 2) / 2;
  }

  private begin(out: Float32Array): void {
    this.checkAlive();
    checkOut(out, this.result.vertexCount, "shrinkwrap");
    const { method, snap } = this.settings;
    if (readsNormals(this.settings)) this.source.updateNormals();
    if (method === "targetNormal" || snap === "aboveSurface") this.target.mesh.updateNormals();
    ints().fill(0, this.stamps / 4, this.stamps / 4 + this.source.pointCount);
    this.stage = this.cursor = this.facesMoved = 0;
  }

  private advance(): void {
    const { wrap, stage, cursor: start, stageSize } = this;
    const pass = stage - this.settings.smoothing;
    const end = Math.min(stageSize, start + (pass > 0 ? FACE_SLICE : SLICE));
    if (stage === 0) {
      wasm().wrapProject(wrap, start, end);
    } else if (pass <= 0) {
      if (start === 0) wasm().wrapSmooth(wrap, this.neighbourStarts, this.neighbours, this.result.shifts);
      // The last round does not pull, which would put back every bump that it has just evened out.
      wasm().wrapSettle(wrap, start, end, pass < 0);
    } else {
      const share = this.mending.clearance * 0.5 ** Math.floor((pass - 1) / PASSES_PER_HALVING);
      const width = pass <= REOPENING_PASSES ? this.mending.reopenedWidth : 0;
      const homes = this.result.shifts; // free until the end
      if (pass === 1 && start === 0) wasm().wrapStartMending(wrap, homes);
      this.facesMoved += wasm().wrapMendFaces(
        wrap,
        this.source.triangles,
        start,
        end,
        this.stamps,
        homes,
        pass,
        width,
        share,
      );
    }
    this.cursor = end;
    if (end < stageSize) return;
    this.stage = pass > 0 && this.facesMoved === 0 ? this.stageCount : stage + 1;
    this.cursor = this.facesMoved = 0;
  }

  private end(out: Float32Array): number {
    const { result } = this;
    const hits = wasm().wrapFinish(this.wrap, result.shifts, result.pointOfVertex, result.vertexCount);
    result.read(out);
    return hits;
  }
}

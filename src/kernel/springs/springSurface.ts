// Joined chains collide as a surface: each edge with a capsule's axis, and each face with its ends. A tick is cut into
// substeps short enough that no axis can cross the surface in one. Müller et al., "Position Based Dynamics".
import { distanceBetween } from "../mesh/measure.js";
import type { Guides } from "./guides.js";
import { type Lattice, latticeOf } from "./lattice.js";
import { jointCountOf, type SpringModel } from "./springModel.js";
import { OUTSIDE, SHAPE_BALL, SHAPE_RADIUS, SHAPE_ROW, SHAPE_VECTOR, type SpringShapes } from "./springShapes.js";

const { ceil, max, min, sqrt } = Math;

/** In one substep a capsule moves at most this share of its radius towards the surface. */
const LONGEST_MOVE = 0.3;
const FEWEST_SUBSTEPS = 2;
const MOST_SUBSTEPS = 16;
const ITERATIONS = 2;
/** A rung pulls once it is this many times its length. With guides, it also gives by this share of their stretch. */
const RUNG_SLACK = 1.05;
const GIVE = 0.1;
/** Over a tick's substeps, a rung takes back its excess this many times over. */
const RUNG_STIFFNESS = 2;
/** Of a bone's correction, its upper end takes this share. At a half, a kick at the hem would buckle the chain. */
const UPPER_SHARE = 0.2;
/** A hoop's rungs draw it tight. With guides, it keeps this share of its radius farther off than it was modelled. */
const GUIDED_EASE = 0.45;
/** A backstop holds a surface as far off as its guides are, up to this many of its own radii. */
const BACKSTOP_REACH = 1.25;
/** A touch close to a fixed point has little leverage. It is resolved as if it had this much, or it would fling the rest. */
const LEAST_LEVERAGE = 0.15;

export class SpringSurface {
  readonly lattice: Lattice;
  /** Where each point is wanted after the tick. `solve` corrects it. */
  readonly points: Float64Array;
  /** Where each was before the tick. */
  readonly starts: Float64Array;
  /** Of the bone that ends at each point, and of the ball there. */
  readonly lengths: Float64Array;
  readonly radii: Float64Array;
  private readonly jointCount: number;
  private readonly shapes: SpringShapes;
  private readonly guides: Guides;
  private readonly steps: Float64Array;
  private readonly used: Int32Array;
  /** The point before each in its chain. */
  private readonly previous: Int32Array;
  /** Edges and then faces, as three points each. An edge's last is -1. */
  private readonly elements: Int32Array;
  /** As shares of the bone at each rung's first point, so that they hold at any scale. */
  private readonly rungLengths: Float64Array;
  /** By element and own shape: the share of its distance from the axis that it must keep. 0 if they do not collide. */
  private readonly clearances: Float32Array;
  /** Whether it closes round its wearer, as a skirt does and a cape does not. */
  private readonly isHoop: boolean;
  private readonly isBackstop: Uint8Array;
  /** The shapes before the tick, and in the present substep. */
  private rowsBefore = new Float64Array(0);
  private rows = new Float64Array(0);
  /** An element and a shape each. */
  private pairs = new Int32Array(0);
  private pairClearances = new Float32Array(0);
  private pairCount = 0;
  private substeps = 0;
  /** The element's weights at a touch; the way from the axis to it; the distance at which they touch; and its own radius there. */
  private readonly touch = new Float64Array(8);
  private readonly ball = new Float64Array(3);

  /** `rest` are the points in the rest pose. */
  constructor(model: SpringModel, rest: Float64Array, shapes: SpringShapes, guides: Guides) {
    const { columns, edges, triangles, rungs } = (this.lattice = latticeOf(model, rest));
    this.jointCount = jointCountOf(model);
    this.shapes = shapes;
    this.guides = guides;
    this.isHoop = new Set(model.neighbours.flat()).size <= model.neighbours.length;
    this.isBackstop = Uint8Array.from(model.shapes, ({ backstop }) => Number(backstop));
    [this.points, this.starts, this.steps] = [0, 1, 2].map(() => rest.slice());
    [this.lengths, this.radii] = [0, 1].map(() => new Float64Array(rest.length / 3));
    this.used = Int32Array.from(columns.flat());
    this.previous = new Int32Array(rest.length / 3).fill(-1);
    for (const column of columns) column.slice(1).forEach((point, i) => (this.previous[point] = column[i]));
    const pairs = Array.from({ length: edges.length / 2 }, (_, i) => [edges[2 * i], edges[2 * i + 1], -1]);
    this.elements = Int32Array.from([...pairs.filter(([a, b]) => min(a, b) < this.jointCount).flat(), ...triangles]);
    this.rungLengths = new Float64Array(rungs.length / 2).map((_, i) => {
      const [a, b] = rungs.subarray(2 * i);
      return distanceBetween(rest, a, b) / distanceBetween(rest, a, this.previous[a]);
    });
    this.clearances = new Float32Array((this.elements.length / 3) * shapes.ownCount);
  }

  /** Call with `points`, `radii` and the shapes in the rest pose. What overlaps there may go on overlapping. */
  measureClearances({ chains }: SpringModel): void {
    const { elements, shapes, lattice, clearances } = this;
    for (let element = 0; 3 * element < elements.length; element++) {
      const corners = [...elements.subarray(3 * element, 3 * element + 3)].filter((point) => point >= 0);
      for (const shape of new Set(corners.flatMap((point) => chains[lattice.chainOfPoint[point]].shapes))) {
        clearances[element * shapes.ownCount + shape] = 1;
        this.lowerClearance(this.points, element, shape, clearances, element * shapes.ownCount + shape);
      }
    }
    this.rowsBefore.fill(NaN);
  }

  /** Ends a tick: the next one starts from `points`, and from the shapes as they are. */
  commit(): void {
    this.starts.set(this.points);
    if (this.rowsBefore.length !== this.shapes.rows.length) this.fit();
    this.rowsBefore.set(this.shapes.rows);
  }

  /** For shapes that have jumped: they sweep nothing along in the next tick. */
  cut(): void {
    this.rowsBefore.fill(NaN);
  }

  solve(): void {
    const { points, starts, steps, used, jointCount } = this;
    const latest = this.shapes.rows;
    if (this.rowsBefore.length !== latest.length) this.fit();
    const { rows, rowsBefore } = this;
    for (let i = 0; i < latest.length; i++) if (rowsBefore[i] !== rowsBefore[i]) rowsBefore[i] = latest[i];
    this.findPairs();
    const { substeps, pairCount } = this;
    for (let i = 0; i < used.length; i++) {
      for (let at = 3 * used[i]; at < 3 * used[i] + 3; at++) {
        steps[at] = (points[at] - starts[at]) / substeps;
        points[at] = starts[at];
      }
    }
    for (let substep = 1; substep <= substeps; substep++) {
      for (let i = 0; i < used.length; i++)
        for (let at = 3 * used[i]; at < 3 * used[i] + 3; at++) points[at] += steps[at];
      for (let at = 0; at < rows.length; at += SHAPE_ROW) {
        for (let i = at; i < at + SHAPE_RADIUS + 2; i++)
          rows[i] = rowsBefore[i] + (substep / substeps) * (latest[i] - rowsBefore[i]);
      }
      this.pullRungs();
      for (let iteration = 0; iteration < ITERATIONS; iteration++) {
        for (let i = 0; i < used.length; i++) if (used[i] < jointCount) this.keepLength(used[i]);
        for (let i = 0; i < pairCount; i += 2) this.collide(i);
      }
    }
  }

  /** Lowers the number at `at` in `clearances` to the element's own, with its corners at `points`. */
  private lowerClearance(
    points: Float64Array,
    element: number,
    shape: number,
    clearances: Float32Array,
    at: number,
  ): void {
    const { touch, elements } = this;
    const ease = this.isHoop && this.guides.has(elements[3 * element]) ? GUIDED_EASE : 0;
    const first = 3 * element;
    // A face counts its edges too: an end that lies just beside it now may be over it in the next tick.
    for (let test = 0; test < (elements[first + 2] < 0 ? 1 : 5); test++) {
      const a = elements[first + (test % 3)];
      const b = elements[first + ((test + 1) % 3)];
      const c = test < 3 ? -1 : elements[first + ((test + 2) % 3)];
      if (!this.findTouch(points, this.shapes.rows, a, b, c, shape, test & 1)) continue;
      clearances[at] = min(
        clearances[at],
        (ease * touch[7] + sqrt(touch[3] * touch[3] + touch[4] * touch[4] + touch[5] * touch[5])) / touch[6],
      );
    }
  }

  /** Makes room for the shapes that there are now. */
  private fit(): void {
    const { rows, kinds } = this.shapes;
    this.rowsBefore = new Float64Array(rows.length).fill(NaN);
    this.rows = rows.slice();
    this.pairs = new Int32Array(2 * (this.elements.length / 3) * kinds.length);
    this.pairClearances = new Float32Array(this.pairs.length / 2);
  }

  /** Lists the elements and capsules that may meet in this tick, and counts the substeps that it needs. */
  private findPairs(): void {
    const { elements, points, starts, radii, rowsBefore, pairs, ball, clearances } = this;
    const { rows, kinds, ownCount } = this.shapes;
    let fastest = 0;
    let count = 0;
    for (let element = 0; 3 * element < elements.length; element++) {
      const a = elements[3 * element];
      const b = elements[3 * element + 1];
      const c = elements[3 * element + 2] < 0 ? b : elements[3 * element + 2];
      let squared = 0;
      for (let k = 0; k < 3; k++) {
        const low = min(points[3 * a + k], points[3 * b + k], points[3 * c + k]);
        const high = max(points[3 * a + k], points[3 * b + k], points[3 * c + k]);
        ball[k] = (low + high) / 2;
        squared += (high - low) * (high - low);
      }
      const extent = sqrt(squared) / 2 + max(radii[a], radii[b], radii[c]);
      for (let shape = 0; shape < kinds.length; shape++) {
        if (kinds[shape] !== OUTSIDE || (shape < ownCount && clearances[element * ownCount + shape] === 0)) continue;
        const at = SHAPE_ROW * shape;
        let fromStart = 0;
        let fromEnd = 0;
        let along = 0;
        let axis = 0;
        let apart = 0;
        for (let k = 0; k < 3; k++) {
          const move = rows[at + k] - rowsBefore[at + k] - points[3 * b + k] + starts[3 * b + k];
          const side = rows[at + SHAPE_VECTOR + k];
          const endMove = move + side - rowsBefore[at + SHAPE_VECTOR + k];
          const offset = ball[k] - rows[at + SHAPE_BALL + k];
          fromStart += move * move;
          fromEnd += endMove * endMove;
          along += offset * side;
          axis += side * side;
          apart += offset * offset;
        }
        const t = axis > 0 ? min(0.5, max(-0.5, along / axis)) : 0;
        const travel = sqrt(max(fromStart, fromEnd));
        const reach = extent + travel + 1.5 * max(rows[at + SHAPE_RADIUS], rows[at + SHAPE_RADIUS + 1]);
        if (apart - t * (2 * along - t * axis) > reach * reach) continue;
        this.pairClearances[count >> 1] = shape < ownCount ? clearances[element * ownCount + shape] : 1;
        if (
          shape < ownCount &&
          this.isBackstop[shape] &&
          this.guides.has(a) &&
          this.guides.has(b) &&
          this.guides.has(c)
        ) {
          this.pairClearances[count >> 1] = BACKSTOP_REACH;
          this.lowerClearance(this.guides.points, element, shape, this.pairClearances, count >> 1);
        }
        pairs[count++] = element;
        pairs[count++] = shape;
        fastest = max(fastest, travel / (radii[b] + (rows[at + SHAPE_RADIUS] + rows[at + SHAPE_RADIUS + 1]) / 2) || 0);
      }
    }
    this.pairCount = count;
    this.substeps = min(MOST_SUBSTEPS, max(FEWEST_SUBSTEPS, ceil(fastest / LONGEST_MOVE))) | 0;
  }

  /** Cloth between two chains may gather, but not stretch much beyond its own width. */
  private pullRungs(): void {
    const { points, jointCount, guides, lengths, rungLengths } = this;
    const { rungs } = this.lattice;
    for (let rung = 0; rung < rungLengths.length; rung++) {
      const a = rungs[2 * rung];
      const b = rungs[2 * rung + 1];
      const isFree = b < jointCount;
      const isGuided = guides.has(a) && guides.has(b);
      let squared = 0;
      let skinned = 0;
      for (let k = 0; k < 3; k++) {
        squared += (points[3 * a + k] - points[3 * b + k]) ** 2;
        if (isGuided) skinned += (guides.points[3 * a + k] - guides.points[3 * b + k]) ** 2;
      }
      const own = (rungLengths[rung] * lengths[a]) / guides.stretches[a];
      const longest = RUNG_SLACK * (own + GIVE * max(0, sqrt(skinned) - own));
      if (!(squared > longest * longest)) continue;
      const share = ((RUNG_STIFFNESS / this.substeps) * (1 - longest / sqrt(squared))) / (isFree ? 2 : 1);
      for (let k = 0; k < 3; k++) {
        const pull = share * (points[3 * a + k] - points[3 * b + k]);
        points[3 * a + k] -= pull;
        if (isFree) points[3 * b + k] += pull;
      }
    }
  }

  private keepLength(point: number): void {
    const { points } = this;
    const other = this.previous[point];
    const isFree = other < this.jointCount;
    let squared = 0;
    for (let k = 0; k < 3; k++) squared += (points[3 * point + k] - points[3 * other + k]) ** 2;
    if (squared === 0) return;
    const share = 1 - this.lengths[point] / sqrt(squared);
    const upper = isFree ? UPPER_SHARE : 0;
    for (let k = 0; k < 3; k++) {
      const pull = share * (points[3 * point + k] - points[3 * other + k]);
      points[3 * point + k] -= (1 - upper) * pull;
      points[3 * other + k] += upper * pull;
    }
  }

  private collide(pair: number): void {
    const { elements, points, touch, jointCount } = this;
    const element = this.pairs[pair];
    const shape = this.pairs[pair + 1];
    const corners = elements[3 * element + 2] < 0 ? 2 : 3;
    for (let end = 0; end < corners - 1; end++) {
      if (
        !this.findTouch(
          points,
          this.rows,
          elements[3 * element],
          elements[3 * element + 1],
          elements[3 * element + 2],
          shape,
          end,
        )
      )
        continue;
      const wanted = touch[6] * this.pairClearances[pair >> 1];
      const squared = touch[3] * touch[3] + touch[4] * touch[4] + touch[5] * touch[5];
      if (!(squared < wanted * wanted && squared > 0)) continue;
      let leverage = 0;
      for (let i = 0; i < corners; i++) if (elements[3 * element + i] < jointCount) leverage += touch[i] * touch[i];
      const scale = (wanted / sqrt(squared) - 1) / max(leverage, LEAST_LEVERAGE);
      for (let i = 0; i < corners; i++) {
        const point = elements[3 * element + i];
        if (point < jointCount) for (let k = 0; k < 3; k++) points[3 * point + k] += scale * touch[i] * touch[3 + k];
      }
    }
  }

  /** Fills in `touch` for an edge, whose `c` is -1, and a capsule's axis, or a face and one `end` of it. False if the end is not over the face. */
  private findTouch(
    points: Float64Array,
    rows: Float64Array,
    a: number,
    b: number,
    c: number,
    shape: number,
    end: number,
  ): boolean {
    const { touch, radii } = this;
    const at = SHAPE_ROW * shape;
    // The nearest points are where x + s u + t v is shortest. For an edge, v runs back along the axis.
    const ux = points[3 * b] - points[3 * a];
    const uy = points[3 * b + 1] - points[3 * a + 1];
    const uz = points[3 * b + 2] - points[3 * a + 2];
    const vx = c < 0 ? -rows[at + SHAPE_VECTOR] : points[3 * c] - points[3 * a];
    const vy = c < 0 ? -rows[at + SHAPE_VECTOR + 1] : points[3 * c + 1] - points[3 * a + 1];
    const vz = c < 0 ? -rows[at + SHAPE_VECTOR + 2] : points[3 * c + 2] - points[3 * a + 2];
    const reach = c < 0 || end === 0 ? 0 : 1;
    const x = points[3 * a] - rows[at] - reach * rows[at + SHAPE_VECTOR];
    const y = points[3 * a + 1] - rows[at + 1] - reach * rows[at + SHAPE_VECTOR + 1];
    const z = points[3 * a + 2] - rows[at + 2] - reach * rows[at + SHAPE_VECTOR + 2];
    const uu = ux * ux + uy * uy + uz * uz;
    const uv = ux * vx + uy * vy + uz * vz;
    const vv = vx * vx + vy * vy + vz * vz;
    const xu = x * ux + y * uy + z * uz;
    const xv = x * vx + y * vy + z * vz;
    const determinant = uu * vv - uv * uv;
    let s = determinant > 0 ? (uv * xv - vv * xu) / determinant : 0;
    let t = determinant > 0 ? (uv * xu - uu * xv) / determinant : -1;
    if (c >= 0 && !(s >= 0 && t >= 0 && s + t <= 1)) return false;
    if (c < 0) {
      t = vv > 0 ? min(1, max(0, -(xv + min(1, max(0, s)) * uv) / vv)) : 0;
      s = uu > 0 ? min(1, max(0, -(xu + t * uv) / uu)) : 0;
    }
    touch[0] = c < 0 ? 1 - s : 1 - s - t;
    touch[1] = s;
    touch[2] = c < 0 ? 0 : t;
    touch[3] = x + s * ux + t * vx;
    touch[4] = y + s * uy + t * vy;
    touch[5] = z + s * uz + t * vz;
    const radius = rows[at + SHAPE_RADIUS];
    touch[7] = touch[0] * radii[a] + s * radii[b] + (c < 0 ? 0 : t * radii[c]);
    touch[6] = radius + (c < 0 ? t : reach) * (rows[at + SHAPE_RADIUS + 1] - radius) + touch[7];
    return true;
  }
}

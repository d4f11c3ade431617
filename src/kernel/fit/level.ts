import { describe, DrapeError } from "../errors.js";
import { type AttributedMesh, pickRows, type Skin, type VertexAttributes } from "../mesh/attributes.js";
import { pickPoints } from "../mesh/measure.js";
import { facesOf, polygonVertexNormals, sizesOf } from "../mesh/polygons.js";
import { jointsInUse, SkinPacker, weightsOfJoint } from "../mesh/skinWeights.js";
import { countUp, type Lists } from "../mesh/topology.js";
import { weldPoints } from "../mesh/weld.js";
import { Refinement } from "./catmullClark.js";
import { MAX_LEVELS, MAX_SUBDIVIDED_FACES } from "../mesh/limits.js";
import { finish, type Work } from "../work.js";

/**
 * The topology of a cage, or of one of its subdivisions. It has the same faces twice: over vertices, which are doubled
 * along seams, and over welded points, which carry the shape and so keep the seams closed.
 */
export class Level {
  readonly vertexOfPoint: Uint32Array;

  private constructor(
    readonly vertexFaces: Lists,
    readonly pointFaces: Lists,
    readonly pointOfVertex: Uint32Array,
    readonly pointCount: number,
    /** How this level was made from the one before. The cage has none. */
    private readonly from?: { coarser: Level; vertices: Refinement; points: Refinement },
  ) {
    this.vertexOfPoint = new Uint32Array(pointCount);
    for (let vertex = pointOfVertex.length - 1; vertex >= 0; vertex--)
      this.vertexOfPoint[pointOfVertex[vertex]] = vertex;
  }

  static ofCage(
    cage: AttributedMesh,
    subject: string,
    pointOfVertex = weldPoints(cage.positions).pointOfVertex,
  ): Level {
    const faces = withoutCollapsedSides(facesOf(cage), pointOfVertex);
    if (faces.items.length === 0) {
      throw new DrapeError(
        "INVALID_MESH",
        `${subject}: every face of the cage has collapsed to a line or a point. Give it some area.`,
      );
    }
    const pointFaces = { starts: faces.starts, items: faces.items.map((vertex) => pointOfVertex[vertex]) };
    return new Level(faces, pointFaces, pointOfVertex, pointOfVertex.reduce((a, b) => Math.max(a, b)) + 1);
  }

  get vertexCount(): number {
    return this.pointOfVertex.length;
  }

  /** A copy, in the form that a mesh has. */
  get faces(): Pick<AttributedMesh, "indices" | "faceSizes"> {
    return { indices: this.vertexFaces.items.slice(), faceSizes: sizesOf(this.vertexFaces) };
  }

  /** The next finer level. */
  refine(): Level {
    const points = new Refinement(this.pointFaces, this.pointCount);
    const hasSeams = this.pointOfVertex.some((point, vertex) => point !== vertex);
    const vertices = hasSeams ? new Refinement(this.vertexFaces, this.vertexCount) : points;
    const pointOfVertex = countUp(vertices.pointCount);
    pointOfVertex.set(this.pointOfVertex);
    const [cornerVertices, cornerPoints] = [vertices.faces.items, points.faces.items];
    for (let corner = 0; hasSeams && corner < cornerVertices.length; corner++) {
      pointOfVertex[cornerVertices[corner]] = cornerPoints[corner];
    }
    return new Level(vertices.faces, points.faces, pointOfVertex, points.pointCount, {
      coarser: this,
      vertices,
      points,
    });
  }

  pointsOf(positions: ArrayLike<number>): Float32Array {
    return pickPoints(positions, this.vertexOfPoint);
  }

  /** This level's points, from those of the level before. */
  smooth(coarserPoints: Float32Array): Float32Array {
    return this.from!.points.apply(coarserPoints, 3);
  }

  /** A mesh that shares nothing with this level. `cage` gives the attributes. */
  toMesh(points: Float32Array, cage: VertexAttributes = {}): AttributedMesh {
    const { normals, uvs, colors, skin, morphs } = cage;
    return {
      positions: pickPoints(points, this.pointOfVertex),
      ...this.faces,
      ...(normals && { normals: pickPoints(polygonVertexNormals(points, this.pointFaces), this.pointOfVertex) }),
      ...(uvs && { uvs: this.carryByVertex(uvs) }),
      ...(colors && { colors: this.carryByVertex(colors) }),
      ...(skin && { skin: finish(this.carrySkin(skin)) }),
      ...(morphs && { morphs: morphs.map((morph) => this.carryMorph(morph)) }),
    };
  }

  private get cage(): Level {
    return this.from?.coarser.cage ?? this;
  }

  /** For values that may jump at a seam. */
  carryByVertex(values: Float32Array): Float32Array {
    if (!this.from) return new Float32Array(values);
    return this.from.vertices.apply(
      this.from.coarser.carryByVertex(values),
      values.length / this.cage.vertexCount,
      true,
    );
  }

  /** For values that move the surface, and would tear it if they jumped. The result is per point. */
  private carryByPoint(values: Float32Array, width: number): Float32Array {
    if (!this.from) return pickRows(values, width, this.vertexOfPoint);
    return this.from.points.apply(this.from.coarser.carryByPoint(values, width), width);
  }

  carryMorph(morph: Float32Array): Float32Array {
    return pickPoints(this.carryByPoint(morph, 3), this.pointOfVertex);
  }

  *carrySkin(skin: Skin): Work<Skin> {
    const { vertexCount } = this.cage;
    const packer = new SkinPacker(this.pointCount, skin.weights.length / vertexCount);
    const joints = jointsInUse(skin);
    for (const [i, joint] of joints.entries()) {
      packer.add(joint, this.carryByPoint(weightsOfJoint(skin, vertexCount, joint), 1));
      yield (i + 1) / joints.length;
    }
    return packer.finish(this.pointOfVertex);
  }
}

/** Refuses a count of levels that is not one, or that would make too many faces from a cage with `cornerCount` corners. */
export function checkLevels(levels: number, cornerCount: number, subject: string): void {
  if (!Number.isInteger(levels) || levels < 0) {
    throw new DrapeError(
      "INVALID_ARGUMENT",
      `${subject}: levels is ${describe(levels)}. Give a whole number from 0 to ${MAX_LEVELS}.`,
    );
  }
  const most = mostLevels(cornerCount);
  if (levels <= most) return;
  throw new DrapeError(
    "LIMIT_EXCEEDED",
    `${subject}: ${levels} levels would make ${cornerCount * 4 ** (levels - 1)} faces; the limits are ${MAX_SUBDIVIDED_FACES} faces ` +
      `and ${MAX_LEVELS} levels. Use at most ${most} levels, or a coarser cage.`,
  );
}

export function mostLevels(cornerCount: number): number {
  let levels = 0;
  while (levels < MAX_LEVELS && cornerCount * 4 ** levels <= MAX_SUBDIVIDED_FACES) levels++;
  return levels;
}

/** At the pole of a UV sphere, a quad is really a triangle. Left in, its side of no length would count as a border. */
function withoutCollapsedSides({ starts, items }: Lists, pointOfVertex: Uint32Array): Lists {
  const ends = [0];
  const kept: number[] = [];
  for (let face = 0; face < starts.length - 1; face++) {
    for (let corner = starts[face], before = starts[face + 1] - 1; corner < starts[face + 1]; before = corner++) {
      if (pointOfVertex[items[corner]] !== pointOfVertex[items[before]]) kept.push(items[corner]);
    }
    if (kept.length - ends.at(-1)! >= 3) ends.push(kept.length);
    else kept.length = ends.at(-1)!;
  }
  return { starts: new Uint32Array(ends), items: new Uint32Array(kept) };
}

import { Geometry } from "@babylonjs/core/Meshes/geometry.js";
import type { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import {
  flipTriangles,
  Level,
  pickPoints,
  pickRows,
  type ReprojectedVertices,
  type SkinWeights,
  stageOfWork,
  triangulateInSteps,
  vertexNormals,
  type Work,
} from "../../kernel/core.js";
import { identity, invert, transformDirection, transformPoint, transpose } from "../scene/affine.js";
import { isCorrective } from "../mesh/correctiveTargets.js";
import { MeshLayer, type Part, refreshBounds } from "../mesh/meshLayer.js";
import { MorphCopy, type MorphKind, targetsOf, withoutHandedness } from "../mesh/morphCopy.js";
import type { Surface } from "../mesh/surface.js";
import { type Cage, plainKindsOf } from "./cage.js";
import type { Fitted } from "./fitting.js";
import { writeSkin } from "./rigData.js";

/** One mesh's share of the sculpt. */
interface Piece {
  /** The sculpt's vertex behind each of its own. */
  vertices: Uint32Array;
  indices: Uint32Array;
  parts: Part[];
}

/** A shape of the whole sculpt, in bind space. */
interface Shape {
  positions: Float32Array;
  normals: Float32Array;
}

/** Draws a sculpt's top level in place of the meshes that its cage was read from. */
export class RefinedFit implements Fitted {
  private readonly surface: Surface;
  private readonly cage: Cage;
  private readonly order: number;
  private readonly level: Level;
  private readonly layers: MeshLayer[] = [];
  private readonly morphCopies: MorphCopy[] = [];
  private pieces: Piece[] = [];
  private skin: SkinWeights | undefined;
  /** With no morph, then with each at full influence. */
  private readonly shapes: Shape[] = [];

  /** `influences` are those of the morph targets when the cage was read. */
  static *of(
    surface: Surface,
    cage: Cage,
    sculpted: ReprojectedVertices,
    influences: number[],
    order: number,
  ): Work<RefinedFit> {
    let level = Level.ofCage(cage.mesh, "reproject cage");
    for (let count = 0; count < sculpted.levels; count++) {
      level = level.refine();
      yield 0.05;
    }
    const fit = new RefinedFit(surface, cage, level, order);
    const { pointOfVertex, vertexOfPoint } = level;
    const polygons = { ...(sculpted.levels > 0 ? level.faces : cage.mesh), positions: sculpted.positions };
    const triangles = yield* stageOfWork(triangulateInSteps(polygons), 0.1, 0.2);
    fit.pieces = split(triangles, level.carryByVertex(cage.patchOfVertex), cage, surface.sources.length);
    fit.skin = cage.skin && (yield* stageOfWork(level.carrySkin(cage.skin), 0.2, 0.6));
    const base = sculpted.positions;
    const morphs: Float32Array[] = [];
    for (const [index, ofCage] of cage.morphs.entries()) {
      yield 0.6;
      morphs.push(level.carryMorph(ofCage));
      if (influences[index]) morphs[index].forEach((shift, i) => (base[i] -= influences[index] * shift));
    }
    const pointTriangles = triangles.map((vertex) => pointOfVertex[vertex]);
    for (const morph of [undefined, ...morphs]) {
      yield 0.6 + (0.4 * fit.shapes.length) / (morphs.length + 1);
      const positions = morph ? base.map((value, i) => value + morph[i]) : base;
      const normals = vertexNormals(pickPoints(positions, vertexOfPoint), pointTriangles);
      fit.shapes.push({ positions, normals: pickPoints(normals, pointOfVertex) });
    }
    return fit;
  }

  private constructor(surface: Surface, cage: Cage, level: Level, order: number) {
    this.surface = surface;
    this.cage = cage;
    this.order = order;
    this.level = level;
  }

  /** Flags given per vertex of the sculpt, for the vertices of the meshes, one mesh after another. */
  asDrawn(flags: Uint8Array): Uint8Array {
    // A mesh that has no face left is drawn as it was.
    const counts = this.pieces.map(({ vertices }, s) => vertices.length || this.surface.sources[s].vertexCount);
    const drawn = new Uint8Array(counts.reduce((a, b) => a + b));
    for (let s = 0, first = 0; s < counts.length; first += counts[s++]) {
      this.pieces[s].vertices.forEach((vertex, own) => (drawn[first + own] = flags[vertex]));
    }
    return drawn;
  }

  show(): void {
    this.surface.sources.forEach((source, s) => {
      const mesh = source.mesh as Mesh;
      const { vertices, indices, parts } = this.pieces[s];
      if (indices.length === 0) return;
      const geometry = this.geometryOf(s);
      geometry.setIndices(indices, vertices.length);
      const { skin } = this;
      const width = source.skeleton ? skin!.weights.length / this.level.vertexCount : 0;
      if (width > 0) writeSkin(geometry, skin!, width, vertices);
      const original = mesh.morphTargetManager;
      const morphs =
        original &&
        new MorphCopy(mesh, original, (kind, data, index) => this.morphData(s, geometry, kind, data, index));
      if (morphs) this.morphCopies.push(morphs);
      const look = {
        geometry,
        numBoneInfluencers: width || mesh.numBoneInfluencers,
        morphTargetManager: morphs?.manager ?? null,
      };
      this.layers.push(new MeshLayer(mesh, this.order, look, parts));
      if (source.skeleton || morphs) refreshBounds(mesh);
    });
  }

  dispose(): void {
    for (const layer of this.layers.splice(0)) layer.release();
    for (const morphs of this.morphCopies.splice(0)) morphs.dispose();
  }

  private geometryOf(s: number): Geometry {
    const source = this.surface.sources[s];
    const original = source.authored.geometry!;
    const geometry = new Geometry(`${original.id}-reprojected-${source.mesh.uniqueId}`, source.mesh.getScene());
    geometry.setVerticesData("position", this.positionsOf(s, 0), false, 3);
    for (const kind of plainKindsOf(original)) {
      geometry.setVerticesData(
        kind,
        this.carry(s, original.getVerticesData(kind)!),
        false,
        original.getVertexBuffer(kind)!.getSize(),
      );
    }
    if (!source.attribute("normal")) return geometry;
    const [normals, tangents] = [this.normalsOf(s, 0), source.attribute("tangent")];
    geometry.setVerticesData("normal", normals, false, 3);
    if (tangents) geometry.setVerticesData("tangent", squareUp(this.carry(s, tangents), normals), false, 4);
    return geometry;
  }

  private morphData(
    s: number,
    geometry: Geometry,
    kind: MorphKind,
    data: ArrayLike<number>,
    index: number,
  ): Float32Array | undefined {
    const shape = index + 1 < this.shapes.length ? index + 1 : 0;
    if (kind === "Positions") return this.positionsOf(s, shape);
    if (kind === "Normals") return this.normalsOf(s, shape);
    if (kind !== "Tangents") return this.carry(s, data);
    const tangents = geometry.getVerticesData("tangent");
    return tangents ? withoutHandedness(squareUp(new Float32Array(tangents), this.normalsOf(s, shape))) : undefined;
  }

  private positionsOf(s: number, shape: number): Float32Array {
    const toLocal = invert(this.surface.bindMatrices[s]);
    transformPoint(toLocal, this.surface.anchor, 0, toLocal, 12);
    const positions = pickPoints(this.shapes[shape].positions, this.pieces[s].vertices);
    for (let i = 0; i < positions.length; i += 3) transformPoint(toLocal, positions, i, positions, i);
    return positions;
  }

  private normalsOf(s: number, shape: number): Float32Array {
    const toLocal = transpose(this.surface.bindMatrices[s], identity());
    const normals = new Float32Array(3 * this.pieces[s].vertices.length);
    this.pieces[s].vertices.forEach((vertex, own) =>
      transformDirection(toLocal, this.shapes[shape].normals, 3 * vertex, normals, 3 * own),
    );
    return normals;
  }

  /** Subdivides one of a mesh's buffers. */
  private carry(s: number, data: ArrayLike<number>): Float32Array {
    const { ownVertices, patchOfVertex, patches } = this.cage;
    const width = data.length / this.surface.sources[s].vertexCount;
    const ofCage = pickRows(
      data,
      width,
      ownVertices.map((own, vertex) => (patches[patchOfVertex[vertex]].source === s ? own : 0)),
    );
    return pickRows(this.level.carryByVertex(ofCage), width, this.pieces[s].vertices);
  }
}

/** The morph targets' influences, by index. A clipping fix is no part of the shape that a fit reads. */
export function morphInfluencesOf({ sources }: Surface): number[] {
  const influences: number[] = [];
  for (const { authored } of sources) {
    targetsOf(authored.morphTargetManager).forEach((target, i) => {
      influences[i] ??= isCorrective(target) ? 0 : target.influence;
    });
  }
  return influences;
}

/** Hands each triangle back to its mesh and material, wound as they were. */
function split(triangles: Uint32Array, patchOfVertex: Float32Array, { patches }: Cage, sourceCount: number): Piece[] {
  const corners = patches.map((): number[] => []);
  for (const vertex of triangles) corners[Math.round(patchOfVertex[vertex])].push(vertex);
  const ownOfVertex = new Int32Array(patchOfVertex.length).fill(-1);
  return Array.from({ length: sourceCount }, (_, s) => {
    const [vertices, indices]: number[][] = [[], []];
    const parts = patches.flatMap(({ source, materialIndex, clockwise, isDoubled }, patch) => {
      if (source !== s || corners[patch].length === 0) return [];
      const [verticesStart, indexStart] = [vertices.length, indices.length];
      for (const vertex of clockwise ? flipTriangles(new Uint32Array(corners[patch])) : corners[patch]) {
        if (ownOfVertex[vertex] < 0) ownOfVertex[vertex] = vertices.push(vertex) - 1;
        indices.push(ownOfVertex[vertex]);
      }
      if (isDoubled) for (const own of flipTriangles(new Uint32Array(indices.slice(indexStart)))) indices.push(own);
      const [verticesCount, indexCount] = [vertices.length - verticesStart, indices.length - indexStart];
      return { materialIndex, verticesStart, verticesCount, indexStart, indexCount };
    });
    return { vertices: new Uint32Array(vertices), indices: new Uint32Array(indices), parts };
  });
}

/** Makes each tangent a unit vector across its normal, in place. */
function squareUp(tangents: Float32Array, normals: Float32Array): Float32Array {
  for (let t = 0, n = 0; t < tangents.length; t += 4, n += 3) {
    const along = tangents[t] * normals[n] + tangents[t + 1] * normals[n + 1] + tangents[t + 2] * normals[n + 2];
    for (let k = 0; k < 3; k++) tangents[t + k] -= along * normals[n + k];
    const length = Math.hypot(tangents[t], tangents[t + 1], tangents[t + 2]) || 1;
    for (let k = 0; k < 3; k++) tangents[t + k] /= length;
    tangents[t + 3] = tangents[t + 3] < 0 ? -1 : 1;
  }
  return tangents;
}

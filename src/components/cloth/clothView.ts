// What tools may see of a running cloth. None of it is worked out until it is asked for.
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import { distanceBetween, type MeshData, nextCorner, pickPoints, pickRows } from "../../kernel/core.js";
import { invert, transformPoint } from "../scene/affine.js";
import type { ColliderView } from "../colliders/sceneCollider.js";
import { unitsPerMetreOf, worldOf } from "../scene/world.js";
import type { Cloth } from "./cloth.js";
import { verticesOf } from "./clothLimits.js";
import type { Simulation } from "./simulation.js";
import type { StageTimes } from "./stopwatch.js";

export interface ClothStats {
  /** Those that are simulated, and not pinned. */
  particles: number;
  /** Particles that touch a collider. */
  contacts: number;
  /** The mean change in length of the drawn edges, as a share of their rest length. */
  stretch: number;
  asleep: boolean;
  /** From 1, through 0.3 for far cloth, down to 0, where distance or the budget has left only the skinning. */
  quality: number;
  /** Smoothed over the frames since the stats were first read. */
  milliseconds: StageTimes;
  onWorker: boolean;
}

/** Places and lengths are in the scene's world space and units. The next call overwrites the arrays. */
export interface ClothView {
  /** The simulated mesh, which is the proxy if there is one. */
  particles: Float32Array;
  triangles: Uint32Array;
  isProxy: boolean;
  /** Per particle: its place in the animated pose, and its limits. A `maxDistance` of 0 is a pin. */
  targets: Float32Array;
  maxDistance: Float32Array;
  backstop: Float32Array;
  /** x, y and z of each particle that touches a collider, and of the way out. */
  contacts: Float32Array;
  contactNormals: Float32Array;
  colliders: ColliderView[];
  /** Per drawn vertex: length / rest length - 1 of its most changed edge. */
  strain: Float32Array;
}

/** Each point's strain, and the mean size of the edges'. */
function strainOf(cloth: Cloth): { strains: Float32Array; mean: number } {
  const [rest, { triangles }, points] = [cloth.rest.points, cloth.garment, cloth.points];
  const strains = new Float32Array(rest.length / 3);
  let sum = 0;
  for (let corner = 0; corner < triangles.length; corner++) {
    const a = triangles[corner];
    const b = triangles[nextCorner(corner)];
    const strain = distanceBetween(points, a, b) / distanceBetween(rest, a, b) - 1;
    if (!Number.isFinite(strain)) continue;
    const size = Math.abs(strain);
    sum += size;
    if (size > Math.abs(strains[a])) strains[a] = strain;
    if (size > Math.abs(strains[b])) strains[b] = strain;
  }
  return { strains, mean: sum / triangles.length };
}

export type VertexLimits = Record<"maxDistance" | "backstop" | "animDrive", Float32Array>;

/** The point of each vertex of these meshes. */
const pointsOf = ({ garment: { surface } }: Cloth, meshes: AbstractMesh[]): Uint32Array =>
  verticesOf(meshes, surface).map((vertex) => surface.welded.pointOfVertex[vertex]);

/** The particles that lie on a collider. */
function touchingOf(simulation: Simulation): number[] {
  const contacts = simulation.readContacts();
  const isNear = (at: number): boolean => contacts[at] !== 0 || contacts[at + 1] !== 0 || contacts[at + 2] !== 0;
  const reach = 1.1 * simulation.model.settings.thickness;
  return Array.from(simulation.limits.maxDistance.keys()).filter(
    (particle) => isNear(4 * particle) && contacts[4 * particle + 3] < reach,
  );
}

export function statsOf(cloth: Cloth): ClothStats {
  const { simulation, detail, ladder, stopwatch, shownFar: far } = cloth;
  return {
    particles:
      far?.sway.freeCount ?? simulation.limits.maxDistance.reduce((count, limit) => count + Number(limit > 0), 0),
    contacts: far?.sway.contacts ?? touchingOf(simulation).length,
    stretch: strainOf(cloth).mean,
    asleep: (far ?? simulation.backend).isAsleep || detail.isUnseen,
    quality: detail.levelAt(ladder?.nearness ?? 1),
    onWorker: simulation.isOnWorker,
    milliseconds: stopwatch.read(),
  };
}

export function limitsOf(cloth: Cloth, meshes: AbstractMesh[]): VertexLimits {
  const [{ maxDistance, backstop, animDrive }, points] = [cloth.plan.limits, pointsOf(cloth, meshes)];
  return {
    maxDistance: pickRows(maxDistance, 1, points),
    backstop: pickRows(backstop, 1, points),
    animDrive: pickRows(animDrive!, 1, points),
  };
}

/** The drawn shape, in a node's space. */
export function shapeOf(cloth: Cloth, meshes: AbstractMesh[], node: TransformNode): MeshData {
  const [{ surface }, points] = [cloth.garment, cloth.points];
  const toLocal = invert(worldOf(node));
  transformPoint(toLocal, cloth.posed.origin, 0, toLocal, 12);
  const own = pointsOf(cloth, meshes);
  const positions = new Float32Array(3 * own.length);
  own.forEach((point, vertex) => transformPoint(toLocal, points, 3 * point, positions, 3 * vertex));
  let first = 0;
  const indices = meshes.flatMap((mesh) => {
    const { triangles, vertexCount } = surface.sources.find((source) => source.mesh === mesh)!;
    first += vertexCount;
    return Array.from(triangles, (vertex) => first - vertexCount + vertex);
  });
  return { positions, indices: Uint32Array.from(indices) };
}

/** It reuses the arrays of `last` that fit. */
export function viewOf(cloth: Cloth, meshes: AbstractMesh[], last?: ClothView): ClothView {
  const { simulation, garment } = cloth;
  cloth.catchUp();
  const {
    proxy,
    limits,
    input: { targets, origin },
  } = simulation;
  const unitsPerMetre = unitsPerMetreOf(garment.wearerMesh);
  const inScene = (values: Float32Array, arePlaces: boolean, reused?: Float32Array): Float32Array => {
    const out = reused?.length === values.length ? reused : new Float32Array(values.length);
    for (let i = 0; i < out.length; i++) out[i] = unitsPerMetre * (values[i] + (arePlaces ? origin[i % 3] : 0));
    return out;
  };
  const particles = inScene(simulation.readParticles(), true, last?.particles);
  const [touching, planes] = [touchingOf(simulation), simulation.readContacts()];
  return {
    particles,
    triangles: simulation.model.triangles,
    isProxy: proxy !== undefined,
    targets: inScene(targets, true, last?.targets),
    maxDistance: inScene(limits.maxDistance, false, last?.maxDistance),
    backstop: inScene(limits.backstop, false, last?.backstop),
    contacts: pickPoints(particles, touching),
    contactNormals: new Float32Array(3 * touching.length).map((_, i) => planes[4 * touching[(i / 3) | 0] + (i % 3)]),
    colliders: cloth.near.colliders.view(unitsPerMetre),
    strain: pickRows(strainOf(cloth).strains, 1, pointsOf(cloth, meshes)),
  };
}

// `grab` and `pinTo`: which particles they take hold of.
import type { Bone } from "@babylonjs/core/Bones/bone.js";
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import { describe, distance, DrapeError, subtract, vec3At } from "../../kernel/core.js";
import type { VectorLike } from "../scene/vectors.js";
import { unitsPerMetreOf } from "../scene/world.js";
import type { Cloth } from "./cloth.js";
import { verticesOf } from "./clothLimits.js";
import type { ExplicitPins } from "./clothOptions.js";
import { checkPoint, type Grab, type Hold, holderOf } from "./holds.js";
import { resolvePins } from "./pins.js";

/** Holds the free particles within `radius` of a point of the world, and the nearest one in any case. */
export function grab(cloth: Cloth, point: VectorLike, radius: number, subject: string): Grab {
  const { simulation, garment } = cloth;
  const unitsPerMetre = unitsPerMetreOf(garment.wearerMesh);
  let place = checkPoint(point, unitsPerMetre, subject);
  if (typeof radius !== "number" || !(radius >= 0)) {
    throw new DrapeError(
      "INVALID_ARGUMENT",
      `${subject}: the grab's radius is ${describe(radius)}. Give 0 or more metres.`,
    );
  }
  cloth.catchUp();
  const [{ maxDistance }, { origin }, particles] = [simulation.limits, simulation.input, simulation.readParticles()];
  const free = Array.from(maxDistance.keys()).filter((particle) => maxDistance[particle] > 0);
  const distances = free.map((particle) =>
    distance(vec3At(particles, particle), subtract(vec3At(place, 0), vec3At(origin, 0))),
  );
  const reach = Math.max(
    radius,
    distances.reduce((a, b) => Math.min(a, b), Infinity),
  );
  const { release } = simulation.holds.add(
    free.filter((_, i) => distances[i] <= reach),
    particles,
    origin,
    (matrix) => {
      for (let i = 0; i < 15; i++) matrix[i] = i >= 12 ? place[i - 12] : Number(i % 5 === 0);
      return true;
    },
  );
  return { release, moveTo: (next) => void (place = checkPoint(next, unitsPerMetre, subject)) };
}

/** `pins` count the vertices of `meshes`. A vertex that no particle of a proxy moves holds nothing. */
export function pinTo(
  cloth: Cloth,
  pins: ExplicitPins,
  meshes: AbstractMesh[],
  node: TransformNode | Bone,
  subject: string,
): Hold {
  const { surface } = cloth.garment;
  const [vertices, own] = [Array.from(resolvePins(pins, surface, meshes, subject)), verticesOf(meshes, surface)];
  const holder = holderOf(node, cloth.drape, subject);
  if (cloth.near.state === "start") cloth.placeOnPose();
  cloth.catchUp();
  const { simulation } = cloth;
  const particles = vertices
    .map((vertex) => surface.welded.pointOfVertex[own[vertex]])
    .map((point) => simulation.proxy?.particleOfPoint[point] ?? point);
  return Object.assign(simulation.holds.add(particles, simulation.readParticles(), simulation.input.origin, holder), {
    vertices,
    meshes,
    node,
  });
}

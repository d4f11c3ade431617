import { areaNormal, fitCapsule, type FittedCapsule, pickPoints, placesOf, PrimitiveBody, type Vec3 } from "../../kernel/core.js";
import { compose, determinant, identity, invert, transformDoubles, transformPoint } from "../affine.js";
import { perShape } from "../mesh/perShape.js";
import type { Surface } from "../mesh/surface.js";
import type { Scheduler } from "../scheduler.js";
import { lastWorldOf } from "../world.js";
import { SceneCollider } from "./sceneCollider.js";

/** Bones with less than this share of the largest one's skin (fingers, eyes) get no capsule. */
const LEAST_SKIN_SHARE = 0.04;

interface Fit {
  source: number;
  joint: number;
  /** In the mesh's own space. */
  fitted: FittedCapsule;
  ends: Float64Array;
}

/**
 * A capsule for each bone, fitted to the skin that it moves. `underSkin` ones back up a mesh collider: they give thin
 * or folded limbs a core that cloth cannot get into. The others stand for the body alone.
 */
export class BoneCapsules extends SceneCollider {
  private readonly surface: Surface;
  private readonly scheduler: Scheduler;
  private readonly capsules: (Fit & { body: PrimitiveBody })[] = [];
  private readonly posedEnds = new Float64Array(6);
  private readonly world = identity();
  private readonly matrix = identity();
  private readonly shape = {
    kind: "capsule" as const,
    a: [0, 0, 0] as [number, number, number],
    b: [0, 0, 0] as [number, number, number],
    radius: 0,
    radiusB: 0,
  };

  constructor(surface: Surface, scheduler: Scheduler, underSkin: boolean) {
    super();
    this.surface = surface;
    this.scheduler = scheduler;
    for (const fit of (underSkin ? coresOf : capsulesOf)(surface)) {
      const body = new PrimitiveBody(this.shape, !underSkin);
      this.capsules.push({ ...fit, body });
      this.bodies.push(body);
    }
  }

  protected pose(): boolean {
    const {
      matrix,
      shape,
      posedEnds,
      surface: { sources },
    } = this;
    for (let s = 0; s < sources.length; s++) {
      const { mesh, skeleton } = sources[s];
      if (mesh.isDisposed()) return false;
      if (skeleton) this.scheduler.pose(skeleton);
      mesh.computeWorldMatrix(true);
    }
    for (let i = 0; i < this.capsules.length; i++) {
      const { source, joint, fitted, ends, body } = this.capsules[i];
      const { mesh, skeleton } = sources[source];
      if (i === 0 || source !== this.capsules[i - 1].source) lastWorldOf(mesh, this.world);
      if (!this.canStandAt(compose(skeleton!.getTransformMatrices(mesh), this.world, matrix, 16 * joint))) return false;
      const scale = Math.cbrt(Math.abs(determinant(matrix)));
      transformDoubles(matrix, ends, 0, posedEnds, 0);
      transformDoubles(matrix, ends, 3, posedEnds, 3);
      for (let k = 0; k < 3; k++) {
        shape.a[k] = posedEnds[k];
        shape.b[k] = posedEnds[3 + k];
      }
      shape.radius = scale * fitted.radius;
      shape.radiusB = scale * fitted.radiusB;
      body.moveTo(shape);
    }
    return true;
  }
}

const coresOf = perShape((surface) => fitBones(surface, 0.9));
const capsulesOf = perShape((surface) => fitBones(surface, 0.4));

function fitBones(surface: Surface, outsideShare: number): Fit[] {
  const areas = pointAreas(surface);
  const { starts, items } = placesOf(surface.mainJoints, surface.jointCount);
  const skinAreas = new Float64Array(surface.jointCount);
  for (let point = 0; point < areas.length; point++) skinAreas[surface.mainJoints[point]] += areas[point];
  const least = LEAST_SKIN_SHARE * Math.max(...skinAreas);
  return Array.from(skinAreas).flatMap((area, joint) => {
    const source = surface.sourceOfJoint(joint);
    const ownJoint = joint - surface.firstJoints[source];
    if (area < least || !surface.sources[source].bones[ownJoint]) return [];
    const skin = items.subarray(starts[joint], starts[joint + 1]);
    const weights = new Float32Array(skin.length).map((_, i) => areas[skin[i]]);
    const capsule = fitCapsule(pickPoints(surface.welded.positions, skin), weights, outsideShare);
    const fitted = capsule && toMeshSpace(capsule, surface, source);
    return fitted ? { source, joint: ownJoint, fitted, ends: Float64Array.of(...fitted.a, ...fitted.b) } : [];
  });
}

function pointAreas({ welded: { positions, triangles }, pointCount }: Surface): Float64Array {
  const areas = new Float64Array(pointCount);
  const normal = new Float64Array(3);
  for (let i = 0; i < triangles.length; i += 3) {
    const share = areaNormal(positions, triangles[i], triangles[i + 1], triangles[i + 2], normal) / 6;
    for (let k = 0; k < 3; k++) areas[triangles[i + k]] += share;
  }
  return areas;
}

function toMeshSpace({ a, b, radius, radiusB }: FittedCapsule, surface: Surface, source: number): FittedCapsule {
  const matrix = invert(surface.bindMatrices[source]);
  const scale = Math.cbrt(Math.abs(determinant(matrix)));
  const place = (point: Vec3): Vec3 => {
    const out: [number, number, number] = [0, 0, 0];
    transformPoint(
      matrix,
      point.map((value, k) => value + surface.anchor[k]),
      0,
      out,
      0,
    );
    return out;
  };
  return { a: place(a), b: place(b), radius: scale * radius, radiusB: scale * radiusB };
}

// The bones that move a running cloth and its wearer, numbered for a bake.
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import { MATRIX, type RestCloth, type ShapeModel } from "../../kernel/core.js";
import { moved, scaleOf, toBindSpace } from "../avatar/anatomy.js";
import type { Cloth } from "../cloth/cloth.js";
import { type Affine, affineOf, compose, identity, invert } from "../scene/affine.js";
import { worldOf } from "../scene/world.js";
import { nodeOf } from "../springs/figureJoints.js";
import { AvatarBones } from "../springs/foundChains.js";
import { isBone, type Joint } from "../springs/springOptions.js";

export interface Driver {
  /** For a mesh with no skin, the mesh itself. */
  joint: Joint;
  /** A mesh that it skins. */
  mesh: AbstractMesh;
  /** From the garment's bind space to the joint's own. */
  toOwn: Affine;
}

export class GarmentBones {
  readonly drivers: Driver[] = [];
  readonly rest: RestCloth;
  readonly wearer: AvatarBones | undefined;
  /** The wearer's body, in bind space. */
  readonly shapes: (ShapeModel & { part: string })[] = [];
  private readonly cloth: Cloth;

  constructor(cloth: Cloth) {
    const { surface, outfit, triangles } = cloth.garment;
    this.cloth = cloth;
    const anchored = identity();
    anchored.set(surface.anchor, 12);
    const known: number[] = [];
    const driverOf = (joint: number): number => {
      const s = surface.sourceOfJoint(joint);
      const { mesh, bones } = surface.sources[s];
      const bone = bones[joint - surface.firstJoints[s]];
      const toMesh = compose(anchored, invert(surface.bindMatrices[s]));
      if (!bone) return this.numberOf({ joint: mesh, mesh, toOwn: toMesh });
      return this.numberOf({
        joint: nodeOf(bone),
        mesh,
        toOwn: compose(toMesh, affineOf(bone.getAbsoluteInverseBindMatrix().m)),
      });
    };
    const { starts, weights } = surface.influences;
    const joints = surface.influences.joints.slice(0, starts.at(-1)).map((joint) => (known[joint] ??= driverOf(joint)));

    const wearer = (this.wearer = outfit && new AvatarBones(outfit.avatar));
    if (wearer) {
      const { anatomy, meshes, scale } = wearer.avatar;
      const toBind = toBindSpace(anatomy, outfit.meshes[0], surface, 0);
      for (const { joint, offset, tail, radius, radiusB, part } of wearer.bodyShapes(
        new Set(),
        scale / scaleOf(toBind),
      )) {
        const bone = wearer.joints.indexOf(joint as Joint);
        const toOwn = compose(invert(toBind), wearer.spaceOf(bone));
        const node = this.numberOf({ joint: joint as Joint, mesh: meshes[anatomy.joints[bone].mesh], toOwn });
        const [a, b] = [offset!, tail!].map((place) => moved(place, invert(this.drivers[node].toOwn)));
        this.shapes.push({
          node,
          kind: "outside",
          a,
          b,
          radius: radius!,
          radiusB: radiusB!,
          part,
          backstop: part === "trunk",
        });
      }
    }
    this.rest = {
      points: surface.readPoints(new Float32Array(3 * surface.pointCount), surface.bindMatrices),
      triangles,
      influences: { starts, joints, weights },
      driverCount: this.drivers.length,
      maxDistance: cloth.plan.limits.maxDistance,
    };
  }

  /** Each driver's matrix from bind space to the world as it is posed now, and then through `after`. */
  read(after = identity()): Float64Array {
    const matrices = new Float64Array(MATRIX * this.drivers.length);
    this.drivers.forEach(({ joint, mesh, toOwn }, i) => {
      if (isBone(joint)) this.cloth.drape.pose(joint.getSkeleton());
      const world = isBone(joint) ? compose(joint.getFinalMatrix().m, worldOf(mesh)) : worldOf(joint);
      matrices.set(
        compose(compose(toOwn, world), after).filter((_, k) => k % 4 < 3),
        MATRIX * i,
      );
    });
    return matrices;
  }

  private numberOf(driver: Driver): number {
    const known = this.drivers.findIndex(({ joint }) => joint === driver.joint);
    return known >= 0 ? known : this.drivers.push(driver) - 1;
  }
}

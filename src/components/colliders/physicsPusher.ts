// What cloth does to a dynamic body of Babylon's physics.
import { Matrix, Quaternion, Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import type { PhysicsBody } from "@babylonjs/core/Physics/v2/physicsBody.js";
import { type Affine, compose, identity, transformDoubles } from "../scene/affine.js";
import { unitsPerMetreOf } from "../scene/world.js";
import type { Pusher } from "./sceneCollider.js";

const DYNAMIC = 2;

/** `world` is borrowed: it takes the body's space, in the scene's units, to the world in metres, as last posed. */
export function pusherOf(body: PhysicsBody, world: Affine): Pusher | undefined {
  const { mass, inertia, inertiaOrientation = Quaternion.Identity(), centerOfMass } = body.getMassProperties();
  if (body.getMotionType() !== DYNAMIC || !mass) return undefined;
  const localCentre = Float64Array.from(centerOfMass?.asArray() ?? [0, 0, 0]);
  const localAxes = Matrix.FromQuaternionToRef(inertiaOrientation, new Matrix()).m;
  // Babylon's moments are for a mass of 1, and 0 locks an axis.
  const moments = inertia?.asArray() ?? [0, 0, 0];
  const rotor = { centre: new Float64Array(3), spin: [0, 0, 0], inverseInertia: new Float64Array(12) };
  const [axes, vector, other] = [identity(), new Vector3(), new Vector3()];
  return {
    mass,
    rotor() {
      const units = unitsPerMetreOf(body.transformNode);
      transformDoubles(world, localCentre, 0, rotor.centre, 0);
      body.getAngularVelocityToRef(vector);
      vector.toArray(rotor.spin);
      // Σ axis axisᵀ / moment. The axes are 1 / units long, and the moments are in units².
      compose(localAxes, world, axes);
      rotor.inverseInertia.fill(0);
      for (let axis = 0; axis < 3; axis++) {
        const weight = moments[axis] > 0 ? units ** 4 / moments[axis] : 0;
        for (let i = 0; i < 3; i++) {
          for (let k = 0; k < 3; k++)
            rotor.inverseInertia[4 * i + k] += weight * axes[4 * axis + i] * axes[4 * axis + k];
        }
      }
      return rotor;
    },
    push(momentum, spin) {
      if (body.isDisposed || body.getMotionType() !== DYNAMIC) return;
      if (vector.fromArray(momentum).lengthSquared() + other.fromArray(spin).lengthSquared() === 0) return;
      // An impulse at the node's origin would add a turn of its own, if that is not the centre of mass.
      const units = unitsPerMetreOf(body.transformNode);
      body.getLinearVelocityToRef(other);
      body.setLinearVelocity(other.addInPlace(vector.scaleInPlace(units / mass)));
      body.getAngularVelocityToRef(other);
      body.setAngularVelocity(other.addInPlace(vector.fromArray(spin)));
    },
  };
}

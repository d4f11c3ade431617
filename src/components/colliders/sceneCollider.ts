import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import { type ColliderBody, type Primitive, PrimitiveBody, type Rotor } from "../../kernel/core.js";
import { isSound } from "../scene/affine.js";

/** A collider as it stands in the scene, for drawing. */
export type ColliderView = Primitive | { kind: "mesh"; node: TransformNode };

/** Faster than this, in m/s, a collider was put somewhere else rather than moved there, and sweeps no cloth along. */
const JUMP_SPEED = 60;

/** A body with mass, which takes the momentum that cloth gives it each frame. */
export interface Pusher {
  mass: number;
  /** For a body that can turn: how it does in this frame. */
  rotor?(): Rotor;
  /** `spin` is the angular velocity that it gains, in rad/s. */
  push(momentum: number[], spin: number[]): void;
}

const momentum = [0, 0, 0];
const spin = [0, 0, 0];

/** Kernel colliders that follow something in the scene. Several cloths may share one. */
export abstract class SceneCollider {
  readonly bodies: ColliderBody[] = [];
  /** For a collider of one body. */
  pusher: Pusher | undefined;
  /** Set while it is absent because something that it follows is not finite. */
  isBroken = false;
  private posedAt = -Infinity;
  private present = false;

  /** Moves the bodies to this frame's pose, if no other cloth has. False while there is nothing to collide with. */
  update(frame: number, dt: number): boolean {
    if (frame === this.posedAt) return this.present;
    const continues = this.present && frame === this.posedAt + 1;
    this.posedAt = frame;
    this.isBroken = false;
    this.present = this.pose(dt);
    if (this.pusher) this.bodies[0].setMass(this.pusher.mass);
    if (this.present && this.pusher?.rotor) this.bodies[0].setRotor(this.pusher.rotor());
    for (let i = 0; i < this.bodies.length; i++) {
      if (!continues || this.bodies[i].travel > JUMP_SPEED * Math.max(dt, 1 / 60)) this.bodies[i].rest(true);
    }
    return this.present;
  }

  /** Ends the move of this frame, if there was one. */
  rest(frame: number): void {
    if (frame !== this.posedAt) return;
    if (this.pusher) {
      this.bodies[0].readImpulse(momentum);
      this.bodies[0].readAngularRecoil(spin);
      this.pusher.push(momentum, spin);
    }
    for (let i = 0; i < this.bodies.length; i++) this.bodies[i].rest();
  }

  view(unitsPerMetre: number): ColliderView[] {
    return this.bodies.flatMap((body) => (body instanceof PrimitiveBody ? [body.shapeTimes(unitsPerMetre)] : []));
  }

  dispose(): void {
    for (const body of this.bodies) body.dispose();
  }

  /** Whether it can stand at a transform. A scale of 0 is a way to hide things, and no fault. */
  protected canStandAt(matrix: ArrayLike<number>): boolean {
    if (isSound(matrix)) return true;
    this.isBroken = !Array.prototype.every.call(matrix, Number.isFinite);
    return false;
  }

  /** False if the thing is switched off, gone or not finite. */
  protected abstract pose(dt: number): boolean;
}

import "@babylonjs/core/Culling/ray.js";
import { PointerEventTypes } from "@babylonjs/core/Events/pointerEvents.js";
import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { CreateCylinder } from "@babylonjs/core/Meshes/Builders/cylinderBuilder.js";
import { CreateSphere } from "@babylonjs/core/Meshes/Builders/sphereBuilder.js";
import { ClothBehavior, ColliderBehavior } from "babylon-drape";
import { CREAM, fabricMaterial, paintTexture, plainMaterial, RED } from "../host/materials.js";
import type { Sample } from "../host/sample.js";
import { createSheet } from "../host/sheets.js";

const WIDTH = 1.7;
const TOP = 1.85;
const PLEATS = 9;
const RADIUS = 0.1;
const GRAVITY = 9.81;
const FLIGHT_SECONDS = 0.45;
const SECONDS_BETWEEN_THROWS = 1.3;

function paintBorder(pen: CanvasRenderingContext2D): void {
  pen.fillStyle = RED;
  pen.fillRect(0, 0, 1, 1);
  pen.fillStyle = CREAM;
  for (const [v, height] of [
    [0.05, 0.035],
    [0.1, 0.008],
  ])
    pen.fillRect(0, v, 1, height);
}

export const curtain: Sample = {
  id: "curtain",
  title: "Balls and a curtain",
  hint: "A collider with a mass is pushed back: light balls are caught, and heavy ones plough on. Click the curtain to throw one.",
  code: "ball.addBehavior(new ColliderBehavior({ mass: 0.3 })); // then add its impulse to the ball",

  create({ scene, studio, panel }) {
    const drape = createSheet("Curtain", scene, 6 * PLEATS, 36, (u, v) => [
      WIDTH * (u - 0.5),
      0.2 + (TOP - 0.2) * v,
      0.04 * Math.sin(2 * Math.PI * PLEATS * u),
    ]);
    drape.material = fabricMaterial(paintTexture(scene, 16, 1024, paintBorder));
    drape.addBehavior(new ClothBehavior({ fabric: "canvas", pins: "top" }));
    const rail = CreateCylinder("Rail", { diameter: 0.045, height: 1.15 * WIDTH }, scene);
    Object.assign(rail, { position: new Vector3(0, TOP, 0), rotation: new Vector3(0, 0, Math.PI / 2) });
    rail.material = plainMaterial(scene, "#43271c", 0.5);

    const material = plainMaterial(scene, "#e8b020", 0.35);
    const balls = [0, 1, 2].map((i) => {
      const mesh = Object.assign(CreateSphere(`Ball ${i}`, { diameter: 2 * RADIUS, segments: 16 }, scene), {
        material,
      });
      const collider = new ColliderBehavior({ mass: 0.3 });
      mesh.addBehavior(collider);
      mesh.position.set(0.3 * i - 0.9, RADIUS, -0.7);
      return { mesh, collider, velocity: Vector3.Zero() };
    });
    panel.slider("Mass", "kg", 0.3, 3, (mass) =>
      balls.forEach(({ collider }) => (collider.mass = Math.max(mass, 0.05))),
    );

    let thrown = 0,
      wait = 0.3;
    const throwAt = (target: Vector3): void => {
      const { mesh, collider, velocity } = balls[thrown++ % balls.length];
      collider.enabled = false; // or it would sweep through the curtain on its way back to the hand
      mesh.position.set(target.x / 2, 1, -2.4);
      collider.enabled = true;
      target.subtractToRef(mesh.position, velocity).scaleInPlace(1 / FLIGHT_SECONDS).y +=
        (GRAVITY * FLIGHT_SECONDS) / 2;
      wait = SECONDS_BETWEEN_THROWS;
    };
    scene.onPointerObservable.add(() => {
      const { pickedPoint } = scene.pick(scene.pointerX, scene.pointerY, (mesh) => mesh === drape);
      if (pickedPoint) throwAt(pickedPoint);
    }, PointerEventTypes.POINTERTAP | PointerEventTypes.POINTERDOUBLETAP);

    scene.onAfterAnimationsObservable.add(() => {
      const seconds = (scene.deltaTime ?? 0) / 1000;
      if ((wait -= seconds) < 0)
        throwAt(new Vector3(0.45 * Math.sin(2.4 * thrown), 1.05 + 0.2 * Math.cos(3.7 * thrown), 0));
      for (const {
        mesh: { position },
        collider,
        velocity,
      } of balls) {
        collider.impulse.scaleAndAddToRef(1 / collider.mass, velocity).y -= GRAVITY * seconds;
        velocity.scaleAndAddToRef(seconds, position);
        if (position.y > RADIUS) continue;
        position.y = RADIUS;
        velocity.scaleInPlace(Math.exp(-2 * seconds)).y = 0.5 * Math.abs(velocity.y);
      }
    });

    studio.add(drape, rail, ...balls.map(({ mesh }) => mesh));
    studio.frame(new Vector3(0, 0.92, -0.1), 2.3);
    studio.camera.alpha = -0.75;
  },
};

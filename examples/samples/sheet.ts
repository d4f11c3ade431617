import { ImportMeshAsync } from "@babylonjs/core/Loading/sceneLoader.js";
import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import type { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import { ClothBehavior, ColliderBehavior } from "babylon-drape";
import { dragWithPointer } from "../host/drag.js";
import { CREAM, fabricMaterial, paintTexture, plainMaterial, RED } from "../host/materials.js";
import type { Sample } from "../host/sample.js";

const BALL_RADIUS = 0.32;
const CHECKS = 21;

function paintGingham(pen: CanvasRenderingContext2D): void {
  pen.fillStyle = CREAM;
  pen.fillRect(0, 0, 1, 1);
  pen.fillStyle = RED;
  pen.globalAlpha = 0.68;
  for (let stripe = 0; stripe < CHECKS; stripe += 2) {
    pen.fillRect(stripe / CHECKS, 0, 1 / CHECKS, 1);
    pen.fillRect(0, stripe / CHECKS, 1, 1 / CHECKS);
  }
}

export const sheet: Sample = {
  id: "sheet",
  title: "OBJ cloth on a sphere",
  hint: "Two OBJ files, as Babylon loads them. Drag the sheet to pull it about, or the floor to look around. Esc drops it again.",
  code: "sheet.addBehavior(new ClothBehavior());\nball.addBehavior(new ColliderBehavior());",

  async create({ scene, studio, panel, signal }) {
    studio.frame(new Vector3(0, 0.48, 0), 1.8);
    Object.assign(studio.camera, { alpha: -1.15, beta: 1.15 });
    await import("@babylonjs/loaders/OBJ/objFileLoader.js");
    const pluginOptions = { obj: { skipMaterials: true, computeNormals: true } };
    const load = async (name: string): Promise<Mesh> =>
      (await ImportMeshAsync(`models/${name}.obj`, scene, { pluginOptions })).meshes[0] as Mesh;
    const [ball, square] = await Promise.all([load("sphere"), load("cloth")]);

    ball.position.y = BALL_RADIUS;
    ball.material = plainMaterial(scene, "#e8b020", 0.35);
    ball.addBehavior(new ColliderBehavior({ shape: "mesh" }));
    studio.floor.addBehavior(new ColliderBehavior({ shape: "plane" }));

    square.position.y = 1.05;
    square.material = fabricMaterial(paintTexture(scene, 1024, 1024, paintGingham));
    const cloth = new ClothBehavior();
    square.addBehavior(cloth);

    const letGo = dragWithPointer(square, cloth);
    const reset = (): void => {
      letGo();
      cloth.reset();
    };
    panel.button("Drop again", reset);
    addEventListener("keydown", (event) => event.key === "Escape" && reset(), { signal });

    studio.add(ball, square);
  },
};

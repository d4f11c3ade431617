import { StandardMaterial } from "@babylonjs/core/Materials/standardMaterial.js";
import { Color3 } from "@babylonjs/core/Maths/math.color.js";
import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { CreateCylinder } from "@babylonjs/core/Meshes/Builders/cylinderBuilder.js";
import { CreateGround } from "@babylonjs/core/Meshes/Builders/groundBuilder.js";
import { CreateTorus } from "@babylonjs/core/Meshes/Builders/torusBuilder.js";
import { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import type { Scene } from "@babylonjs/core/scene.js";
import { ClothBehavior, SurfaceDeformBehavior } from "babylon-drape";
import { dragWithPointer } from "../host/drag.js";
import { plainMaterial } from "../host/materials.js";
import type { Sample } from "../host/sample.js";

const SIZE = 1;
const TOP = 1.55;
const RINGS = 15;

/** Hundreds of loose rings in one mesh, linked like mail. As cloth of their own they would fall apart. */
function createMail(scene: Scene): Mesh {
  const pitch = SIZE / RINGS;
  const rings = Array.from({ length: RINGS * RINGS }, (_, i) => {
    const [column, row] = [i % RINGS, Math.floor(i / RINGS)];
    const ring = CreateTorus("Ring", { diameter: 1.2 * pitch, thickness: 0.17 * pitch, tessellation: 12 }, scene);
    ring.position.set((column + 0.5) * pitch - SIZE / 2, TOP - (row + 0.5) * pitch, 0);
    ring.rotation.x = Math.PI / 2 + (column % 2 ? 0.3 : -0.3);
    return ring;
  });
  return Object.assign(Mesh.MergeMeshes(rings, true, true)!, {
    name: "Mail",
    material: plainMaterial(scene, "#e8b020", 0.3),
  });
}

export const surfaceDeform: Sample = {
  id: "surface-deform",
  title: "Surface deform",
  hint: "Only the coarse wire sheet is simulated, and the rings follow it. Drag it about, or switch the binding off to compare.",
  code: "mail.addBehavior(new SurfaceDeformBehavior({ target: proxy }));",

  async create({ scene, studio, panel }) {
    const proxy = CreateGround("Proxy", { width: SIZE, height: SIZE, subdivisions: 14 }, scene);
    proxy.rotation.x = -Math.PI / 2;
    proxy.position.y = TOP - SIZE / 2;
    proxy.material = Object.assign(new StandardMaterial("Wire", scene), {
      wireframe: true,
      disableLighting: true,
      emissiveColor: new Color3(0.6, 0.75, 0.8),
    });
    const cloth = new ClothBehavior({ pins: "top", wind: [1.2, 0, -1.5] });
    proxy.addBehavior(cloth);
    dragWithPointer(proxy, cloth);

    const mail = createMail(scene);
    const follow = new SurfaceDeformBehavior({ target: proxy });
    mail.addBehavior(follow);
    panel.toggle("Surface deform", true, (on) => (follow.enabled = on));

    const rail = CreateCylinder("Rail", { diameter: 0.03, height: 1.2 * SIZE }, scene);
    rail.rotation.z = Math.PI / 2;
    rail.position.y = TOP;
    rail.material = plainMaterial(scene, "#43271c", 0.5);
    studio.add(mail, rail);
    studio.frame(new Vector3(0, 1.02, -0.15), 1.45);
    studio.camera.alpha = -0.85;
    await follow.whenReadyAsync();
  },
};

import { ClothSim } from "babylon-drape/kernel";
import { copyOf } from "../harness/meshes.js";
import { DT, FRICTION, THICKNESS } from "./world.js";

export const product = ({ selfCollision = false } = {}) => ({
  name: "ours",
  dial: { name: "substeps", highest: 128 },
  variants: [{ stiffness: 1e3 }, { stiffness: 1e6 }], // N/m: the give of Jolt's links, and none
  create({ mesh, pins, collider }, { substeps, stiffness }) {
    const cloth = new ClothSim(copyOf(mesh), {
      fabric: { stretchStiffness: stiffness, shearStiffness: stiffness }, // the rest is cotton's
      pins: [...pins],
      substeps,
      selfCollision,
      longRangeAttachments: pins.length > 0,
      thickness: THICKNESS,
      friction: FRICTION,
      airDrag: 0,
      sleep: false,
    });
    if (collider) cloth.addCollider(structuredClone(collider));
    const positions = new Float32Array(mesh.positions.length);
    return {
      frame() {
        cloth.step(DT);
        positions.set(cloth.positions);
        return positions;
      },
      dispose: () => cloth.dispose(),
    };
  },
});

// Skinning on the CPU writes over a mesh's vertices in each frame. The same figure on the GPU is the reference.
import { Quaternion, Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import {
  bakeToMesh,
  bakeToMorphTarget,
  ClothBehavior,
  fixClippingAsync,
  parseDrapeAsync,
  recordClothAsync,
  ReprojectBehavior,
  serializeDrape,
  ShrinkwrapBehavior,
} from "babylon-drape";
import { bytesOf, imported } from "../gltf/support.js";
import { exportDrapeGlbAsync } from "../../src/gltf/index.js";
import { expectDrapeError, expectRejection } from "../support/errors.js";
import { furthest } from "../support/geometry.js";
import { logged } from "../support/log.js";
import { drawn, render } from "../support/scene.js";
import { add, stage } from "./jobs.js";

/** Babylon skins in float32, in another order than its own reference does. */
const ROUNDING = 1e-5;

/** The figure, which `lean` bends over ten frames. `toCpu` does nothing for the reference. */
async function figureOn(processor) {
  const { scene, part } = await stage({}); // a file of its own: Babylon skins over the very bytes that it loaded
  for (const mesh of scene.meshes) mesh.alwaysSelectAsActiveMesh = true;
  const toCpu = () => scene.meshes.forEach((mesh) => (mesh.computeBonesUsingShaders = processor === "GPU"));
  const lean = (from, to) =>
    render(scene, 10, (frame) => {
      for (const { bones } of scene.skeletons) {
        for (const bone of bones)
          bone.getTransformNode().rotationQuaternion = Quaternion.RotationAxis(
            Vector3.Forward(),
            from + ((to - from) * frame) / 10,
          );
      }
    });
  return { scene, part, toCpu, lean };
}

const BEHAVIORS = {
  "cloth on its wearer": ["Skirt", () => new ClothBehavior()],
  "a wrap": ["Shirt", (part) => new ShrinkwrapBehavior({ target: part("Body"), offset: 0.02 })],
  "a live wrap": ["Shirt", (part) => new ShrinkwrapBehavior({ target: part("Body"), offset: 0.02, live: true })],
  "a reprojection": ["Shirt", (part) => new ReprojectBehavior({ source: part("Body"), levels: 1, maxDistance: 0.05 })],
};

describe.each(["before it is added", "while it runs"])("with skinning moved to the CPU %s", (when) => {
  test.each(Object.entries(BEHAVIORS))(
    "%s is drawn as on the GPU, and so is the mesh once it is removed",
    async (_, [name, make]) => {
      const shapesOn = async (processor) => {
        const { part, toCpu, lean } = await figureOn(processor);
        const [mesh, behavior] = [part(name), make(part)];
        if (when === "before it is added") toCpu();
        lean(0, 0.1);
        await add(mesh, behavior);
        lean(0.1, 0.2);
        toCpu();
        lean(0.2, 0.3);
        const changed = drawn(mesh);
        mesh.removeBehavior(behavior);
        lean(0.3, 0.2);
        return [changed, drawn(mesh)];
      };
      const [cpu, gpu] = [await shapesOn("CPU"), await shapesOn("GPU")];
      expect(furthest(cpu[0], gpu[0])).toBeLessThan(ROUNDING);
      expect(furthest(cpu[1], gpu[1])).toBeLessThan(ROUNDING);
      expect(logged).toEqual([]);
    },
  );
});

test("what is saved, exported and baked in mid-pose is the mesh's own", async () => {
  const [cpu, gpu] = [await figureOn("CPU"), await figureOn("GPU")];
  await add(cpu.part("Shirt"), new ShrinkwrapBehavior({ target: cpu.part("Body") }));
  cpu.toCpu();
  for (const { lean } of [cpu, gpu]) lean(0, 0.3);
  expect(await parseDrapeAsync(gpu.scene, serializeDrape(cpu.scene))).toHaveLength(1);
  render(cpu.scene, 1);
  expect(furthest(drawn(bakeToMesh(cpu.part("Body"))), drawn(gpu.part("Body")))).toBeLessThan(ROUNDING);
  render(cpu.scene, 1);
  const loaded = await imported(await bytesOf(await exportDrapeGlbAsync(cpu.scene)), { rightHanded: true });
  expect(loaded.getMeshByName("Body").getVerticesData("position")).toEqual(
    gpu.part("Body").getVerticesData("position"),
  );
});

test("what needs morph targets is refused, with the way out", async () => {
  const { part, toCpu } = await figureOn("CPU");
  const [cloth, wrap] = [new ClothBehavior(), new ShrinkwrapBehavior({ target: part("Body") })];
  toCpu();
  await expectRejection(
    fixClippingAsync([part("Body"), part("Shirt")]),
    "INVALID_MESH",
    '"Body"',
    "computeBonesUsingShaders",
  );
  await Promise.all([add(part("Skirt"), cloth), add(part("Shirt"), wrap)]);
  await expectRejection(recordClothAsync(cloth), "INVALID_MESH", '"Skirt"', "computeBonesUsingShaders");
  expectDrapeError(() => bakeToMorphTarget(cloth), "INVALID_MESH", '"Skirt"', "computeBonesUsingShaders");
  expectDrapeError(() => wrap.keepAsMorphTarget(), "INVALID_MESH", '"Shirt"', "computeBonesUsingShaders");
});

test("a clipping fix warns once and waits while its mesh is skinned on the CPU", async () => {
  const [fixed, plain] = [await figureOn("CPU"), await figureOn("GPU")];
  const body = fixed.part("Body");
  await fixClippingAsync([body, fixed.part("Shirt")], { poses: 0 });
  for (const { lean } of [fixed, plain]) lean(0, 0.3);
  const before = drawn(body);
  fixed.toCpu();
  render(fixed.scene, 3);
  expect(furthest(drawn(body), drawn(plain.part("Body")))).toBeLessThan(ROUNDING);
  expect(logged).toEqual([expect.stringMatching(/"Body".*computeBonesUsingShaders/)]);
  body.computeBonesUsingShaders = true;
  render(fixed.scene, 1);
  expect(drawn(body)).toEqual(before);
});

// A file of its own, since the kernel is compiled once. An engine without SIMD refuses the binary with a CompileError.
import {
  ClothBehavior,
  ColliderBehavior,
  drapeBehaviorsOf,
  fixClippingAsync,
  preloadAsync,
  ReprojectBehavior,
  ShrinkwrapBehavior,
  SurfaceDeformBehavior,
} from "babylon-drape";
import { expectRejection } from "../support/errors.js";
import { render } from "../support/scene.js";
import { add, stage } from "./jobs.js";
import { logged } from "../support/log.js";
import { heldBy, meshState, solidMeshes } from "./state.js";

const real = globalThis.WebAssembly;
afterEach(() => (globalThis.WebAssembly = real));

function refuse() {
  throw new real.CompileError("invalid value type 's128'");
}

const USES = {
  "a garment": (part) => add(part("Cape"), new ClothBehavior()),
  "a flag beside a collider": async (part) => {
    await add(part("Bolster"), new ColliderBehavior()).catch(() => {});
    await add(part("Sheet"), new ClothBehavior({ pins: "top" }));
  },
  "a shrinkwrap": (part) => add(part("Shirt"), new ShrinkwrapBehavior({ target: part("Body") })),
  "a surface deform": (part) => add(part("Shirt"), new SurfaceDeformBehavior({ target: part("Body") })),
  "a reprojection": (part) => add(part("Shirt"), new ReprojectBehavior({ source: part("Body") })),
  "a clipping fix": (part) => fixClippingAsync([part("Body"), part("Shirt")]),
  preloadAsync: () => preloadAsync(),
};

describe.each([
  ["without SIMD", { ...real, Module: refuse, Instance: real.Instance, instantiate: async () => refuse() }],
  ["without WebAssembly", undefined],
])("%s", (_, crippled) => {
  test.each(Object.entries(USES))("%s gives one clear error, and every mesh keeps its skinning", async (_, use) => {
    const { scene, part } = await stage();
    render(scene, 1);
    const before = [solidMeshes(scene).map(meshState), await heldBy(scene)];
    globalThis.WebAssembly = crippled;
    await expectRejection(use(part), "WASM_UNAVAILABLE", "SIMD", "wasm-unsafe-eval");
    render(scene, 5);
    const states = solidMeshes(scene).map(meshState);
    for (const behavior of [...drapeBehaviorsOf(scene).all]) behavior.attachedNode.removeBehavior(behavior);
    expect([states, await heldBy(scene)]).toEqual(before);
    expect(logged.length).toBeLessThanOrEqual(1);
  });
});

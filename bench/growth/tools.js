// Each tool at work on a figure: `add(name, out)` gives one of its meshes, standing `out` metres off the bare shape.
// A tool makes its meshes, and returns the work to be timed. That gives a fault, if it has done nothing or gone wrong.
import {
  ClothBehavior,
  drapeAvatarAsync,
  fixClippingAsync,
  ReprojectBehavior,
  ShrinkwrapBehavior,
  SurfaceDeformBehavior,
  transferSkinWeightsAsync,
} from "babylon-drape";

const FRAMES = 30;

async function run(mesh, behavior, frames = 0, beforeFrame = () => {}) {
  mesh.addBehavior(behavior, true);
  await behavior.whenReadyAsync();
  for (let frame = 0; frame < frames; frame++) {
    beforeFrame();
    mesh.getScene().render();
  }
  return mesh.getVerticesData("position").every(Number.isFinite) ? undefined : "a position is not finite";
}

const cloth = (selfCollision) => (add) => {
  const mesh = add("Skirt", 0);
  // A skin would hold it in shape, so it has one only where the bones are what grows.
  if (mesh.skeleton.bones.length <= 2) mesh.skeleton = null;
  return () => run(mesh, new ClothBehavior({ pins: mesh.metadata.top, selfCollision }), FRAMES);
};

/** `work` is given a body and a garment. */
const dressed = (out, work) => (add) => {
  const meshes = [add("Body", 0), add("Skirt", out)];
  return (onProgress) => work(...meshes, onProgress);
};

export const TOOLS = {
  cloth: ["Cloth", cloth(false)],
  self: ["Self-collision", cloth(true)],
  shrinkwrap: [
    "Shrinkwrap",
    dressed(0.02, async (target, mesh, onProgress) => {
      const wrap = new ShrinkwrapBehavior({ target, offset: 0.003, onProgress });
      return (await run(mesh, wrap)) ?? (wrap.misses.includes(1) ? "a vertex missed" : undefined);
    }),
  ],
  deform: [
    "Surface deform",
    dressed(0.02, (target, mesh, onProgress) =>
      run(mesh, new SurfaceDeformBehavior({ target, onProgress }), FRAMES, () => (target.position.x += 0.01)),
    ),
  ],
  reproject: [
    "Reprojection",
    dressed(0.02, async (source, mesh, onProgress) => {
      const fit = new ReprojectBehavior({ source, levels: 2, onProgress });
      return (await run(mesh, fit)) ?? fit.report.warning;
    }),
  ],
  transfer: [
    "Skin transfer",
    dressed(0.02, async (body, mesh, onProgress) => {
      mesh.skeleton = null;
      await transferSkinWeightsAsync(body, mesh, { onProgress });
      return mesh.skeleton === body.skeleton ? undefined : "the garment has no skeleton";
    }),
  ],
  clipping: [
    "Clipping search",
    dressed(-0.002, async (body, mesh, onProgress) => {
      const { regions } = await fixClippingAsync([body, mesh], { poses: 8, onProgress });
      return regions.length > 0 ? undefined : "no clipping was found";
    }),
  ],
  avatar: [
    "`drapeAvatarAsync`",
    dressed(0.004, async (body, mesh, onProgress) => {
      await drapeAvatarAsync([body, mesh], { onProgress });
    }),
  ],
};

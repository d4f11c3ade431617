// A user's program, in whatever way it gets its names: a sheet that falls from level to hanging.
export function hangSheet({ CreateGround, FreeCamera, Scene, Vector3 }, drape, kernel, engine) {
  const scene = Object.assign(new Scene(engine), { useConstantAnimationDeltaTime: true });
  new FreeCamera("camera", new Vector3(0, -0.5, -2), scene);
  const sheet = CreateGround("sheet", { subdivisions: 8 }, scene);
  sheet.addBehavior(new drape.ClothBehavior({ pins: "top" }));
  for (let frame = 0; frame < 200; frame++) scene.render();
  const bottom = Number(sheet.getBoundingInfo().minimum.y.toFixed(1));
  return {
    scene,
    result: { bottom, oneKernel: drape.DrapeError === kernel.DrapeError && kernel.wasmBytesInUse() > 0 },
  };
}

export async function showSheet(babylon, drape, kernel) {
  const engine = new babylon.Engine(document.querySelector("canvas"), false, { preserveDrawingBuffer: true });
  const { scene, result } = hangSheet(babylon, drape, kernel, engine);
  scene.defaultMaterial.backFaceCulling = false;
  await scene.whenReadyAsync();
  scene.render();
  const pixelAt = async (x) => Array.from(await engine.readPixels(x, 32, 1, 1));
  return { ...result, middle: await pixelAt(32), side: await pixelAt(1) };
}

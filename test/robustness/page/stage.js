// A skinned red sheet that starts level, seen from the front, with its shadow on a wall behind. It uses the global builds.
/* global BABYLON, DRAPE */
const SIZE = 96;

async function makeEngine(kind) {
  const canvas = document.body.appendChild(
    Object.assign(document.createElement("canvas"), { width: SIZE, height: SIZE }),
  );
  if (kind === "WebGL2") return new BABYLON.Engine(canvas, false, { preserveDrawingBuffer: true });
  const engine = new BABYLON.WebGPUEngine(canvas, { antialias: false });
  await engine.initAsync();
  return engine;
}

function addSheet(scene, subdivisions) {
  const sheet = BABYLON.CreateGround("sheet", { subdivisions }, scene);
  sheet.material = Object.assign(new BABYLON.StandardMaterial("red", scene), {
    backFaceCulling: false,
    disableLighting: true,
    emissiveColor: BABYLON.Color3.Red(),
  });
  sheet.skeleton = new BABYLON.Skeleton("rig", "rig", scene);
  const bone = new BABYLON.Bone("root", sheet.skeleton, null, BABYLON.Matrix.Identity());
  const perVertex = (values) => Array.from({ length: sheet.getTotalVertices() }, () => values).flat();
  sheet.setVerticesData("matricesIndices", perVertex([0, 0, 0, 0]));
  sheet.setVerticesData("matricesWeights", perVertex([1, 0, 0, 0]));
  return { sheet, bone };
}

/** The view is 4 m square. The sun is level, so the sheet's shadow is as large as it, and 1.25 m to its right. */
async function makeStage(kind, subdivisions = 8) {
  const engine = await makeEngine(kind);
  const scene = Object.assign(new BABYLON.Scene(engine), { useConstantAnimationDeltaTime: true });
  Object.assign(new BABYLON.FreeCamera("camera", new BABYLON.Vector3(0, 0, -5), scene), {
    mode: BABYLON.Camera.ORTHOGRAPHIC_CAMERA,
    orthoLeft: -2,
    orthoRight: 2,
    orthoTop: 2,
    orthoBottom: -2,
  });
  const wall = BABYLON.CreatePlane("wall", { size: 5 }, scene);
  wall.material = Object.assign(new BABYLON.StandardMaterial("white", scene), {
    specularColor: BABYLON.Color3.Black(),
  });
  Object.assign(wall, { position: new BABYLON.Vector3(0, 0, 1.75), receiveShadows: true });
  const { sheet, bone } = addSheet(scene, subdivisions);
  const sun = new BABYLON.DirectionalLight("sun", new BABYLON.Vector3(1, 0, 1), scene);
  sun.position.set(-4, 0, -4);
  new BABYLON.ShadowGenerator(256, sun).addShadowCaster(sheet);

  /** The square metres of the view that are red, and that are in shadow. */
  async function look() {
    await scene.whenReadyAsync(true);
    engine.beginFrame();
    scene.render();
    engine.endFrame();
    const context = new OffscreenCanvas(SIZE, SIZE).getContext("2d");
    context.drawImage(engine.getRenderingCanvas(), 0, 0);
    const { data } = context.getImageData(0, 0, SIZE, SIZE);
    const areas = { red: 0, shadow: 0 };
    for (let i = 0; i < data.length; i += 4)
      if (data[i + 1] < 60) areas[data[i] > 200 ? "red" : "shadow"] += (4 / SIZE) ** 2;
    return areas;
  }
  return { engine, scene, sheet, bone, look };
}

globalThis.scenarios = {
  async hang(kind) {
    const { sheet, look } = await makeStage(kind);
    const level = await look();
    const cloth = new DRAPE.ClothBehavior({ pins: "top", colliders: [], settleTime: 4 });
    sheet.addBehavior(cloth, true);
    const hanging = await look();
    sheet.removeBehavior(cloth);
    return { level, hanging, removed: await look() };
  },

  /** The target halves the sheet's width. Applied twice, half of it would leave 0.625 m² of the sheet and not 0.75. */
  async morph(kind, subdivisions, useTextureToStoreTargets) {
    const { scene, sheet, look } = await makeStage(kind, subdivisions);
    const target = new BABYLON.MorphTarget("narrow", 0, scene);
    target.setPositions(sheet.getVerticesData("position").map((value, i) => (i % 3 === 0 ? value / 2 : value)));
    sheet.morphTargetManager = Object.assign(new BABYLON.MorphTargetManager(scene), { useTextureToStoreTargets });
    sheet.morphTargetManager.addTarget(target);
    sheet.rotation.x = -Math.PI / 2;
    sheet.position.z = 0.5;
    const cloth = new DRAPE.ClothBehavior({ maxDistance: 0, colliders: [] });
    sheet.addBehavior(cloth, true);
    await look();
    sheet.morphTargetManager.getTarget(0).influence = 0.5;
    const asCloth = (await look(), await look());
    sheet.removeBehavior(cloth);
    return { asCloth, removed: await look() };
  },

  /** Only the level is drawn. */
  async level(kind) {
    const { scene, sheet, look } = await makeStage(kind);
    sheet.addLODLevel(0.01, Object.assign(BABYLON.CreateGround("level", {}, scene), { material: sheet.material }));
    const cloth = new DRAPE.ClothBehavior({ pins: "top", colliders: [], settleTime: 4, lod: false });
    sheet.addBehavior(cloth, true);
    const hanging = await look();
    const isLevel = sheet.getLOD(scene.activeCamera) !== sheet;
    sheet.removeBehavior(cloth);
    return { isLevel, hanging, removed: await look() };
  },

  /** The cloth is asleep when the context goes, so no later frame sends its vertices again. */
  async loseContext() {
    const { engine, sheet, bone, look } = await makeStage("WebGL2");
    const cloth = new DRAPE.ClothBehavior({ pins: "top", colliders: [], damping: 8, settleTime: 6 });
    sheet.addBehavior(cloth, true);
    for (let frame = 0; frame < 200 && !(frame > 0 && cloth.stats.asleep); frame++) await look();
    const { asleep } = cloth.stats;
    const extension = engine.getRenderingCanvas().getContext("webgl2").getExtension("WEBGL_lose_context");
    const next = (observable) => new Promise((resolve) => observable.addOnce(() => setTimeout(resolve)));
    await (extension.loseContext(), next(engine.onContextLostObservable));
    await (extension.restoreContext(), next(engine.onContextRestoredObservable));
    const restored = await look();
    sheet.removeBehavior(cloth);
    bone.rotation = new BABYLON.Vector3(Math.PI / 6, 0, 0);
    return { asleep, restored, skinned: await look() };
  },

  async withoutWasm() {
    const { sheet, bone, look } = await makeStage("WebGL2");
    let error;
    try {
      sheet.addBehavior(new DRAPE.ClothBehavior({ pins: "top" }), true);
    } catch (thrown) {
      error = thrown;
    }
    bone.rotation = new BABYLON.Vector3(Math.PI / 6, 0, 0);
    return { code: error?.code, message: error?.message, skinned: await look() };
  },
};

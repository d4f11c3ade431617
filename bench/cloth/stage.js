// Sprinting avatars in a scene that draws nothing, with a clock on the plugin's share of each frame.
import "@babylonjs/core/Animations/animatable.js";
import { FreeCamera } from "@babylonjs/core/Cameras/freeCamera.js";
import { NullEngine } from "@babylonjs/core/Engines/nullEngine.js";
import { LoadAssetContainerAsync } from "@babylonjs/core/Loading/sceneLoader.js";
import "@babylonjs/core/Materials/standardMaterial.js";
import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { Logger } from "@babylonjs/core/Misc/logger.js";
import { Scene } from "@babylonjs/core/scene.js";
import "@babylonjs/loaders/glTF/2.0/index.js";
import { ClothBehavior } from "babylon-drape";
import { time, timeAsync } from "../harness/timing.js";

Logger.LogLevels = Logger.ErrorLogLevel | Logger.WarningLogLevel;

export class Stage {
  cloths = [];

  static async load(bytes) {
    const stage = new Stage();
    const scene = (stage.scene = Object.assign(new Scene(new NullEngine()), { useConstantAnimationDeltaTime: true }));
    scene.getEngine().getCaps().maxVertexUniformVectors = 1024;
    new FreeCamera("camera", new Vector3(0, 1, -5), scene).layerMask = 0;
    const pluginOptions = { gltf: { skipMaterials: true, animationStartMode: 0 } };
    const { ms, result } = await timeAsync(() =>
      LoadAssetContainerAsync(bytes, scene, { pluginExtension: ".glb", pluginOptions }),
    );
    // The Behaviors do all their work in this observable, and nothing else here uses it.
    const observable = scene.onBeforeRenderObservable;
    const notify = observable.notifyObservers.bind(observable);
    observable.notifyObservers = (...args) => ({ ms: stage.lastFrame } = time(() => notify(...args))).result;
    return Object.assign(stage, { container: result, loadTime: ms });
  }

  /** Adds a copy of the avatar with its dress as cloth. Returns the milliseconds that the cloth took, its first frame included. */
  addFigure(options) {
    const { rootNodes, animationGroups } = this.container.instantiateModelsToScene((name) => name, false, {
      doNotInstantiate: true,
    });
    rootNodes[0].position.x = 2 * this.cloths.length;
    const [dress] = rootNodes[0].getChildMeshes(false, ({ name }) => name === "Dress");
    const cloth = new ClothBehavior(options);
    this.cloths.push({
      cloth,
      dress,
      root: rootNodes[0],
      clip: animationGroups.find(({ name }) => name === "Sprint_Loop"),
    });
    return time(() => {
      dress.addBehavior(cloth, true);
      cloth.step(0);
    }).ms;
  }

  /** Stands the figures in the camera's view, evenly from 2 to 30 m away, and lets Babylon draw them. */
  spreadOut() {
    const camera = this.scene.activeCamera;
    camera.layerMask = 1;
    this.cloths.forEach(({ root }, i) => {
      const [distance, angle] = [2 + (28 * i) / (this.cloths.length - 1), 0.3 * Math.sin(2.4 * i)];
      root.position.set(distance * Math.sin(angle), 0, camera.position.z + distance * Math.cos(angle));
    });
  }

  /** The nearest five must have full cloth, and every dress must swing. */
  crowdFaults() {
    const offsetsOf = ({ cloth }) => {
      const { particles, targets } = cloth.inspect();
      return particles.map((value, i) => value - targets[i]);
    };
    const before = this.cloths.map(offsetsOf);
    for (let frame = 0; frame < 6; frame++) this.frame();
    const swings = (entry, i) => offsetsOf(entry).some((value, k) => Math.abs(value - before[i][k]) > 0.005);
    return [
      ...(this.cloths.slice(0, 5).every(({ cloth }) => cloth.stats.quality === 1) ? [] : ["a near dress is not full"]),
      ...(this.cloths.every(swings) ? [] : ["a dress is frozen"]),
    ];
  }

  /** Starts the sprint afresh, so that every play has the same frames. */
  rewind() {
    for (const { cloth, clip } of this.cloths) {
      clip.stop().start(true);
      cloth.reset();
    }
  }

  frame() {
    this.scene.render();
    return this.lastFrame;
  }

  /** Where the first cloth's time goes, over some seconds of frames. */
  stageShares() {
    const totals = {};
    for (let frame = 0; frame < 300; frame++) {
      this.frame();
      for (const [name, ms] of Object.entries(this.cloths[0].cloth.stats.milliseconds))
        totals[name] = (totals[name] ?? 0) + ms;
    }
    const all = Object.values(totals).reduce((a, b) => a + b);
    return Object.entries(totals)
      .map(([name, ms]) => `${name} ${Math.round((100 * ms) / all)}%`)
      .join(", ");
  }

  /** A cloth that does nothing would be very quick. */
  faults() {
    const stretches = this.cloths
      .map(({ cloth }) => cloth.stats)
      .map(({ contacts, stretch }) => (contacts > 0 ? stretch : NaN));
    return stretches.every((stretch) => stretch < 0.2) ? [] : ["a dress touches nothing, or is torn"];
  }

  dispose() {
    this.scene.getEngine().dispose();
  }
}

import { NullEngine } from "@babylonjs/core/Engines/nullEngine.js";
import { ClothBehavior, configureWorkers } from "babylon-drape";
import { createNodeWorker } from "babylon-drape/node";
import { setTimeout } from "node:timers/promises";
import { CreateGround, FreeCamera, Scene, Vector3 } from "./babylon.js";

configureWorkers({ createWorker: createNodeWorker });
const scene = Object.assign(new Scene(new NullEngine()), { useConstantAnimationDeltaTime: true });
new FreeCamera("camera", new Vector3(0, -0.5, -2), scene);
const cloth = new ClothBehavior({ pins: "top", wind: [3, 0, 0], worker: true });
CreateGround("sheet", { subdivisions: 8 }, scene).addBehavior(cloth);
for (let frame = 0; frame < 1000 && !cloth.stats?.onWorker; frame++) await setTimeout(20, scene.render());
console.log(cloth.stats.onWorker ? "on a worker" : "in the page");
scene.dispose();
configureWorkers();

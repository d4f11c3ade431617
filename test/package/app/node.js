import { NullEngine } from "@babylonjs/core/Engines/nullEngine.js";
import * as drape from "babylon-drape";
import * as kernel from "babylon-drape/kernel";
import * as babylon from "./babylon.js";
import { hangSheet } from "./scene.js";

console.log(JSON.stringify(hangSheet(babylon, drape, kernel, new NullEngine()).result));

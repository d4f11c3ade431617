import { ClothBehavior, DrapeError } from "babylon-drape";
import * as kernel from "babylon-drape/kernel";
import * as babylon from "./babylon.js";
import { showSheet } from "./scene.js";

globalThis.done = showSheet(babylon, { ClothBehavior, DrapeError }, kernel);

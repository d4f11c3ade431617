import type { Sample } from "../host/sample.js";
import { dressUp } from "./dressUp.js";
import { fabrics } from "./fabrics.js";
import { figure } from "./figure.js";
import { flag } from "./flag.js";
import { model } from "./model.js";
import { reproject } from "./reproject.js";
import { sheet } from "./sheet.js";
import { shrinkwrap } from "./shrinkwrap.js";
import { surfaceDeform } from "./surfaceDeform.js";
import { wardrobe } from "./wardrobe.js";

/** In the order of the page's list. The first is shown by default. */
export const samples: readonly Sample[] = [figure, fabrics, flag, sheet, dressUp, shrinkwrap, surfaceDeform, reproject, wardrobe, model];

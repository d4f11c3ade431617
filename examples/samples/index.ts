import type { Sample } from "../host/sample.js";
import { bones } from "./bones.js";
import { clipping } from "./clipping.js";
import { crowd } from "./crowd.js";
import { curtain } from "./curtain.js";
import { dressUp } from "./dressUp.js";
import { fabrics } from "./fabrics.js";
import { figure } from "./figure.js";
import { flag } from "./flag.js";
import { model } from "./model.js";
import { reproject } from "./reproject.js";
import { ribbon } from "./ribbon.js";
import { sheet } from "./sheet.js";
import { shrinkwrap } from "./shrinkwrap.js";
import { surfaceDeform } from "./surfaceDeform.js";
import { wardrobe } from "./wardrobe.js";

/** The page's list, by its headings. The first is shown by default. */
export const samples: Record<string, readonly Sample[]> = {
  Avatars: [figure, wardrobe, clipping, dressUp, bones, crowd],
  Cloth: [fabrics, flag, sheet, curtain, ribbon],
  Fitting: [shrinkwrap, surfaceDeform, reproject],
  Files: [model],
};

import type { Sample } from "../host/sample.js";
import { figure } from "./figure.js";
import { flag } from "./flag.js";
import { model } from "./model.js";
import { sheet } from "./sheet.js";

/** In the order of the page's list. The first is shown by default. */
export const samples: readonly Sample[] = [figure, flag, sheet, model];

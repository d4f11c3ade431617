import type { Sample } from "../host/sample.js";
import { figure } from "./figure.js";

/** In the order of the page's list. The first is shown by default. */
export const samples: readonly Sample[] = [figure];

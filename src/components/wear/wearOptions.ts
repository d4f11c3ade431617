import { numberParameter, type Parameter, type ParameterTable } from "../../kernel/core.js";
import type { Figure } from "../avatar/figure.js";
import { FIT_RUN_PARAMETERS, type FitRunOptions } from "../fit/fitOptions.js";
import { isNode } from "../mesh/findMeshes.js";

export interface WearOptions extends FitRunOptions {
  on: Figure;
  from?: Figure;
  clearance?: number;
}

const figureParameter = (help: string): Parameter<Figure> => ({
  default: undefined as never,
  help,
  expects: "a node, or a list of nodes",
  accepts: (value) => [value].flat().length > 0 && [value].flat().every(isNode),
});

export const WEAR_PARAMETERS: ParameterTable<WearOptions> = {
  on: /* @__PURE__ */ figureParameter("The humanoid that wears the garments. They go over all that it shows."),
  from: /* @__PURE__ */ figureParameter(
    "The body that they were made for, rigged or not. Left out, it is worked out from each garment.",
  ),
  clearance: /* @__PURE__ */ numberParameter({
    default: undefined,
    unit: "m",
    min: 0,
    max: 0.1,
    help: "The least room between a garment and what is under it. Left out, 5 mm on a figure of 1.7 m, and 1 mm on the body that it was made for.",
  }),
  ...FIT_RUN_PARAMETERS,
};

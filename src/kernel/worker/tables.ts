// All that a worker can do. The page imports only the types, so a line here costs it nothing.
import { searchClipping } from "../clipping/job.js";
import { reprojectVertices } from "../fit/reproject.js";
import { shrinkwrapInSteps } from "../fit/shrinkwrap.js";
import { bindSurface } from "../fit/surfaceBinding.js";
import { transferSkinWeightsInSteps } from "../fit/transferSkinWeights.js";
import { fitOutfit } from "../wear/fitOutfit.js";
import { HostedCloth } from "./hostedCloth.js";
import type { Send } from "./protocol.js";

/** Each is a `WorkerJob`. */
export const JOBS = {
  bindSurface,
  fitOutfit,
  reprojectVertices,
  searchClipping,
  shrinkwrapInSteps,
  transferSkinWeightsInSteps,
};

/** Each is a `HostedFactory`. */
export const HOSTED = { cloth: (reply: Send<ArrayBuffer>): HostedCloth => new HostedCloth(reply) };

export type WorkerJobs = typeof JOBS;
export type HostedKinds = typeof HOSTED;

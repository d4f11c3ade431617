import { copyPose, emptyPoseOf, type SpringModel, type SpringPose } from "./springModel.js";
import { blendLocals } from "./transforms.js";

/** Between two frames, keyed motion is straight and smooth motion is a parabola. Halfway errs least on both. */
const CURVATURE = 0.5;

/** The poses of the last three frames, from which the pose at a tick between the last two is made. */
export class PoseHistory {
  latest: SpringPose;
  before: SpringPose;
  /** How far through the latest frame `sample` looks, from 0 to 1. */
  readonly share = new Float64Array(1);
  private oldest: SpringPose;
  private readonly between: SpringPose;
  /** The lengths of the latest frame and of the one before it; 0 where the motion was not continuous. */
  readonly spans = new Float64Array(2);

  constructor(model: SpringModel) {
    [this.latest, this.before, this.oldest, this.between] = [0, 1, 2, 3].map(() => emptyPoseOf(model));
  }

  /** Starts a frame, and gives the pose to fill in. */
  next(): SpringPose {
    const reused = this.oldest;
    this.oldest = this.before;
    this.before = this.latest;
    this.spans[1] = this.spans[0];
    return (this.latest = reused);
  }

  /** Forgets how the latest pose was reached. */
  cut(): void {
    copyPose(this.latest, this.before);
    this.spans[1] = 0;
  }

  sample(): SpringPose {
    const { latest, before, oldest, between, spans } = this;
    const t = this.share[0];
    if (t >= 1) return latest;
    // Newton's form of the parabola through three frames. A far shorter frame before says little of this one.
    const ratio = spans[0] / spans[1];
    const bend = ratio < 4 ? (CURVATURE * t * (t - 1) * ratio) / (1 + ratio) : 0;
    for (let i = 0; i < between.drivers.length; i++) {
      const step = latest.drivers[i] - before.drivers[i];
      between.drivers[i] = before.drivers[i] + t * step;
      if (bend !== 0) between.drivers[i] += bend * (step - ratio * (before.drivers[i] - oldest.drivers[i]));
    }
    blendLocals(before.locals, latest.locals, this.share, between.locals);
    between.tails.set(latest.tails);
    return between;
  }
}

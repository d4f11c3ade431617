export interface StageTimes {
  pose: number;
  colliders: number;
  solve: number;
  write: number;
}

export const [POSE, COLLIDERS, SOLVE, WRITE] = [0, 1, 2, 3];

/** The share of each new frame in the smoothed times. */
const SMOOTHING = 0.1;
/** Reading the clock makes garbage, so it stops this many frames after the times were last asked for. */
const FRAMES_WATCHED = 300;

/** Times the stages of a cloth's frame, while someone is looking. */
export class Stopwatch {
  private readonly smoothed = new Float64Array(4);
  private readonly frame = new Float64Array(4);
  private framesLeft = 0;
  private last = 0;

  read(): StageTimes {
    const [pose, colliders, solve, write] = this.smoothed;
    this.framesLeft = FRAMES_WATCHED;
    return { pose, colliders, solve, write };
  }

  start(): void {
    if (this.framesLeft === 0) return;
    this.framesLeft--;
    for (let stage = 0; stage < 4; stage++)
      this.smoothed[stage] += SMOOTHING * (this.frame[stage] - this.smoothed[stage]);
    this.frame.fill(0);
    this.last = performance.now();
  }

  /** Gives the time since the last call to `stage`. */
  lap(stage: number): void {
    if (this.framesLeft === 0 || this.last === 0) return;
    const now = performance.now();
    this.frame[stage] += now - this.last;
    this.last = now;
  }
}

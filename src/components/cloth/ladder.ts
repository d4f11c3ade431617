import type { DrapeScene } from "../scene/drapeScene.js";
import { Crowd, type Member } from "./crowd.js";
import type { Detail } from "./detail.js";
import type { Garment } from "./garment.js";

const { max, min, round } = Math;

/** Full cloth and far cloth cross-fade by this much a frame. */
const STEP = 0.04;
/** Under the first level a garment is far, until it is over the second. */
const [FAR_BELOW, NEAR_ABOVE] = [0.45, 0.55];
/** A figure that has full cloth counts as this much larger, so that two alike do not take turns. */
const INCUMBENT = 1.1;
/** One that is simulated out of view, as for its shadow, counts as this much smaller. */
const OUT_OF_VIEW = 0.01;
/** Far cloth steps once in this many seconds over its share of the view's height, and at least 15 times a second. */
const PERIOD = 0.006;
const LONGEST_PERIOD = 1 / 15;
/** A garment that shows no cloth looks whether it should once in this many frames. */
const IDLE_FRAMES = 8;

/** Chooses between a garment's full cloth and its far cloth, and says in which frames far cloth has its turn. */
export class Ladder implements Member {
  /** The share of what shows that is full cloth. */
  nearness = 1;
  claim = 0;
  hasPlace = true;
  readonly figure: object;
  private readonly garment: Garment;
  private readonly detail: Detail;
  private readonly drape: DrapeScene;
  private readonly turn: number;
  /** The crowd has ranked it only after its first frame, and there is nothing yet to fade from. */
  private framesToSnap = 2;

  constructor(garment: Garment, detail: Detail, drape: DrapeScene) {
    this.garment = garment;
    this.detail = detail;
    this.drape = drape;
    this.figure = garment.outfit!.avatar.meshes[0];
    this.turn = drape.part(Crowd).add(this);
  }

  /** For a garment with no full cloth, in a frame of `dt`, `waited` seconds after its last turn. */
  isDue(dt: number, waited: number): boolean {
    const { detail, drape } = this;
    if (drape.isByHand || !(dt > 0) || detail.isFading || this.framesToSnap > 0) return true;
    const period = min(LONGEST_PERIOD, PERIOD / detail.size);
    const frames = detail.level === 0 ? IDLE_FRAMES : max(1, round(period / dt));
    return (drape.frame + this.turn) % frames === 0 || waited > 2 * frames * dt;
  }

  /** Call after the detail's own update. `mustBeNear` says that far cloth would not do. */
  update(mustBeNear: boolean): void {
    const { detail, drape, nearness } = this;
    const isLarge = detail.levelBySize > (nearness > 0 ? FAR_BELOW : NEAR_ABOVE);
    const isSpared = !detail.isRanked || mustBeNear || this.isSkinnedOnCpu();
    const target = Number(isSpared || (isLarge && this.hasPlace && !(detail.isUnseen && nearness === 0)));
    if (drape.isByHand) return void (this.nearness = 1);
    const claims = detail.isRanked && !detail.isUnseen && detail.level > 0;
    this.claim = claims ? detail.size * (nearness > 0 ? INCUMBENT : 1) * (detail.isSeen ? 1 : OUT_OF_VIEW) : 0;
    const snaps = this.framesToSnap > 0 || detail.level === 0 || detail.isUnseen;
    this.nearness = snaps ? target : min(nearness + STEP, max(nearness - STEP, target));
    if (this.framesToSnap > 0) this.framesToSnap--;
  }

  /** For a garment that is switched off. */
  giveUpPlace(): void {
    this.claim = 0;
  }

  dispose(): void {
    this.drape.part(Crowd).remove(this);
  }

  /** Babylon then writes the vertices itself, from a copy of its own. */
  private isSkinnedOnCpu(): boolean {
    const { sources } = this.garment.surface;
    for (let s = 0; s < sources.length; s++)
      if (sources[s].skeleton && !sources[s].mesh.computeBonesUsingShaders) return true;
    return false;
  }
}

import { Logger } from "@babylonjs/core/Misc/logger.js";
import { DrapeError } from "../../kernel/core.js";
import { chainLengthOf, STAGES } from "../mesh/stack.js";
import { type Client, DrapeScene } from "../scene/drapeScene.js";
import { type FitJob, type Fitted, meshChangedError } from "./fitting.js";
import { Reshaper } from "./reshaper.js";
import type { WorldShape } from "./worldShape.js";

/** Further from 0 than the order of any cloth. */
const PAST_CLOTH = 2 ** 16;

/** Keeps a live fit up with its meshes. */
export interface Mover {
  /** True if it must run although neither mesh has moved. */
  isStale?(): boolean;
  /** Writes where the points belong, about the origin of both shapes. */
  move(out: Float32Array): void;
  /** See {@link Reshaper.moveTo}. */
  readonly morphedThen?: readonly Float32Array[];
  dispose(): void;
}

/** A fit that moves a mesh's vertices: once, or, given a mover, in each frame in which something has changed. */
export class ShapeFit<Live extends Mover = Mover> implements Fitted {
  readonly reshaper: Reshaper;
  readonly mover: Live | undefined;
  failure: unknown;
  private readonly job: FitJob<unknown>;
  private readonly own: WorldShape;
  private readonly target: WorldShape;
  private readonly points: Float32Array;
  private readonly drape: DrapeScene;
  private readonly clients: Client[] = [];
  private stale = true;

  /** It takes over the shapes and the mover. `points` are those of `own`, moved. */
  constructor(job: FitJob<unknown>, own: WorldShape, target: WorldShape, points: Float32Array, mover?: Live) {
    this.job = job;
    this.own = own;
    this.target = target;
    this.points = points;
    this.mover = mover;
    this.drape = DrapeScene.of(job.meshes[0].getScene());
    this.reshaper = new Reshaper(own, Boolean(mover));
    this.reshaper.moveTo(points);
    if (!mover) for (const shape of [own, target]) shape.dispose();
  }

  show(): void {
    this.reshaper.show(this.job.order);
    if (!this.mover) return;
    this.update();
    // Before cloth, which may be made of this mesh, and again after it, for a target that is cloth or follows some.
    this.schedule(-PAST_CLOTH, () => void (this.target.isCloth || this.updateIfShown()));
    this.schedule(PAST_CLOTH, () => this.updateIfShown());
  }

  /** An error here must not stop the scene from rendering. The mesh keeps its last shape. */
  update(): void {
    try {
      if (!this.failure) this.follow();
    } catch (error) {
      if (!(error instanceof DrapeError)) throw error;
      const { subject } = this.job;
      this.failure = error.message.startsWith(subject)
        ? error
        : new DrapeError(error.code, `${subject}: ${error.message}`);
      Logger.Error(String(this.failure));
    }
  }

  dispose(): void {
    for (const client of this.clients.splice(0)) this.drape.remove(client);
    this.reshaper.dispose();
    this.mover?.dispose();
    this.own.dispose();
    this.target.dispose();
  }

  /** The order is found afresh whenever the drape sorts, because what this follows may get a fit of its own later. */
  private schedule(pass: number, update: () => void): void {
    const { meshes, order } = this.job;
    const client = {
      update,
      get order() {
        return pass + chainLengthOf(meshes, order) + order / STAGES.last;
      },
    };
    this.clients.push(client);
    this.drape.add(client);
  }

  private updateIfShown(): void {
    const { meshes } = this.job;
    for (let i = 0; i < meshes.length; i++) if (meshes[i].isEnabled()) return this.update();
  }

  private follow(): void {
    const { own, target, points, reshaper } = this;
    const mover = this.mover!;
    const changed = own.findChanged() ?? target.findChanged() ?? reshaper.findChanged();
    if (changed) throw meshChangedError(this.job.subject, changed);
    const ownState = own.poll();
    const targetState = target.poll();
    this.stale ||= ownState !== "still" || targetState !== "still" || (mover.isStale?.() ?? false);
    if (!this.stale || ownState === "unsound" || targetState === "unsound") return;
    this.stale = false;
    target.place(target.nearby);
    own.place(target.nearby);
    mover.move(points);
    reshaper.moveTo(points, mover.morphedThen);
  }
}

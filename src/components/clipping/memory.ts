import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { ClippingSettings, Memo, Work } from "../../kernel/core.js";
import { axisDot, compose, invert } from "../affine.js";
import type { Figure } from "./figure.js";
import { hashOf } from "./fingerprint.js";
import { meshesIn } from "./layers.js";

/** The steps of the latest fix that each mesh took part in. */
const latest = new WeakMap<AbstractMesh, Map<string, unknown>>();

/** Placements that agree to this share of a unit are the same: moving the whole figure changes them by rounding. */
const PLACEMENT_STEP = 1e-4;

/** Lets a search take up the steps of the one before, where nothing that they depend on has changed. */
export class SearchMemory {
  computed = 0;
  reused = 0;
  private readonly figure: Figure;
  private readonly earlier: Map<string, unknown>[];
  private readonly steps = new Map<string, unknown>();
  private readonly layerKeys: number[];
  private readonly runKey: string;

  constructor(figure: Figure, settings: ClippingSettings) {
    const { layers, surfaces, labels, sliders, fingerprints } = (this.figure = figure);
    this.earlier = [...new Set([...fingerprints.keys()].map((mesh) => latest.get(mesh)))].filter((steps) => steps !== undefined);
    this.layerKeys = layers.map(({ points, excluded, seeThrough }, i) =>
      hashOf([points, excluded,
        `${seeThrough} ${meshesIn(surfaces[i]).map((mesh) => `${mesh.uniqueId} ${fingerprints.get(mesh)}`)}`]));
    const poses = labels.slice(0, labels.length - sliders.length).map(({ description, animationGroup }) =>
      `${description} ${animationGroup?.uniqueId}`);
    const wearer = this.layerKeys.filter((_, i) => layers[i].rank === 0);
    this.runKey = `${settings.clearance} ${settings.maxDepth} ${settings.move} ${hashOf(poses)} ${wearer}`;
  }

  readonly memo: Memo = (what, layers, slider, work) => this.recall(this.keyOf(what, layers, slider), work);

  /** Call once the search's result is in use. */
  keep(): void {
    for (const mesh of this.figure.fingerprints.keys()) latest.set(mesh, this.steps);
  }

  /** Runs quick work that is not a step of the search, and gives the very same result as last time if it can. */
  derive<T>(what: string, layers: number[], slider: number, make: () => T): T {
    const key = this.keyOf(what, layers, slider);
    this.steps.set(key, this.earlier.find((steps) => steps.has(key))?.get(key) ?? make());
    return this.steps.get(key) as T;
  }

  private *recall<T>(key: string, work: () => Work<T>): Work<T> {
    const known = this.earlier.find((steps) => steps.has(key));
    if (!this.steps.has(key)) {
      this.steps.set(key, known ? known.get(key) : yield* work());
      this[known ? "reused" : "computed"]++;
    }
    return this.steps.get(key) as T;
  }

  private keyOf(what: string, involved: number[], slider: number): string {
    const { layers, sliders } = this.figure;
    const jointOf = (layer: number): Float32Array => layers[layer].poses[0].subarray(-16);
    const back = invert(jointOf(involved[0]));
    const numbers = [axisDot(jointOf(involved[0]), 0, 0), ...involved.flatMap((layer) => [...compose(jointOf(layer), back)])];
    const placement = hashOf([numbers.map((value) => Math.round(value / PLACEMENT_STEP) || 0)]);
    const ranks = involved.map((layer, i) => Number(layers[layer].rank === layers[involved[i - 1]]?.rank));
    // A measurement looks at every slider, and names its worst by number.
    const looked = slider >= 0 ? [sliders[slider]] : what.startsWith("regions") ? sliders : [];
    const ends = looked.map(({ target, from, to }) => `${target.uniqueId} ${from} ${to}`);
    return `${what} ${involved.map((layer) => this.layerKeys[layer])} ${ranks} ${placement} ${ends} ${this.runKey}`;
  }
}

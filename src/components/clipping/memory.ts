// What one search hands on to the next, so that adding a garment works out only what is new.
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { ClippingSettings, SearchKeys, Steps } from "../../kernel/core.js";
import { axisDot, compose, invert } from "../affine.js";
import type { Figure } from "./figure.js";
import { hashOf } from "./fingerprint.js";
import { meshesIn } from "./layers.js";
import type { Correction } from "./meshFix.js";

export interface Memory {
  steps: Steps;
  /** By the key of a push, for each mesh of its layer. A correction that is the very same keeps its morph target. */
  corrections: Record<string, (Correction | undefined)[]>;
}

/** Of the latest fix that each mesh took part in. */
const latest = new WeakMap<AbstractMesh, Memory>();

/** Placements that agree to this share of a unit are the same: moving the whole figure changes them by rounding. */
const PLACEMENT_STEP = 1e-4;

export function recall({ fingerprints }: Figure): Memory {
  const all = [...new Set([...fingerprints.keys()].flatMap((mesh) => latest.get(mesh) ?? []))];
  return {
    steps: Object.assign({}, ...all.map(({ steps }) => steps)),
    corrections: Object.assign({}, ...all.map(({ corrections }) => corrections)),
  };
}

export function remember({ fingerprints }: Figure, memory: Memory): void {
  for (const mesh of fingerprints.keys()) latest.set(mesh, memory);
}

export function keysOf({ layers, surfaces, labels, sliders, fingerprints }: Figure, settings: ClippingSettings): SearchKeys {
  const jointOf = (layer: number): Float32Array => layers[layer].poses[0].subarray(-16);
  const back = invert(jointOf(0));
  const layerKeys = layers.map(({ points, excluded, seeThrough }, i) => {
    const placement = [...compose(jointOf(i), back)].map((value) => Math.round(value / PLACEMENT_STEP) || 0);
    const meshes = meshesIn(surfaces[i]).map((mesh) => `${mesh.uniqueId} ${fingerprints.get(mesh)}`);
    return String(hashOf([points, excluded, placement, `${seeThrough} ${meshes}`]));
  });
  const poses = labels.slice(0, labels.length - sliders.length).map(({ description, animationGroup }) =>
    `${description} ${animationGroup?.uniqueId}`);
  const wearer = layerKeys.filter((_, i) => layers[i].rank === 0);
  const size = axisDot(jointOf(0), 0, 0).toPrecision(4);
  return {
    run: `${settings.clearance} ${settings.maxDepth} ${settings.move} ${size} ${hashOf(poses)} ${wearer}`,
    layers: layerKeys,
    sliders: sliders.map(({ target, from, to }) => `${target.uniqueId} ${from} ${to}`),
  };
}

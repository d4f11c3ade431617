// What one search hands on to the next, so that adding a garment works out only what is new.
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { ClippingSettings, SearchKeys, Steps } from "../../kernel/core.js";
import { axisDot, compose, invert } from "../scene/affine.js";
import type { Figure } from "./figure.js";
import { hashOf } from "./fingerprint.js";
import { meshesIn } from "./layers.js";
import type { Correction } from "./meshFix.js";

export interface LastSearch {
  steps: Steps;
  /** By the key of a push, for each mesh of its layer. A correction that is the very same keeps its morph target. */
  corrections: Record<string, (Correction | undefined)[]>;
}

/** Of the latest fix that each mesh took part in. */
const latest = new WeakMap<AbstractMesh, LastSearch>();

/** Placements that agree to this share of a unit are the same: moving the whole figure changes them by rounding. */
const PLACEMENT_STEP = 1e-4;

export function recall({ fingerprints }: Figure): LastSearch {
  const all = [...new Set([...fingerprints.keys()].flatMap((mesh) => latest.get(mesh) ?? []))];
  return {
    steps: Object.assign({}, ...all.map(({ steps }) => steps)),
    corrections: Object.assign({}, ...all.map(({ corrections }) => corrections)),
  };
}

export function remember({ fingerprints }: Figure, lastSearch: LastSearch): void {
  for (const mesh of fingerprints.keys()) latest.set(mesh, lastSearch);
}

export function keysOf(
  { layers, surfaces, labels, morphs, fingerprints }: Figure,
  settings: ClippingSettings,
): SearchKeys {
  const jointOf = (layer: number): Float32Array => layers[layer].poses[0].subarray(-16);
  const back = invert(jointOf(0));
  const layerKeys = layers.map(
    ({ points, triangles, excluded, seeThrough, influences, correctives = [], articulation }, i) => {
      const placement = [...compose(jointOf(i), back)].map((value) => Math.round(value / PLACEMENT_STEP) || 0);
      const meshes = meshesIn(surfaces[i]).map((mesh) => `${mesh.uniqueId} ${fingerprints.get(mesh)}`);
      const motion = [influences.weights, ...correctives.map(({ offsets }) => offsets), `${articulation?.width}`];
      return String(hashOf([points, triangles, excluded, placement, ...motion, `${seeThrough} ${meshes}`]));
    },
  );
  const poses = labels
    .slice(0, labels.length - morphs.length)
    .map(({ description, animationGroup }) => `${description} ${animationGroup?.uniqueId}`);
  const wearer = layerKeys.filter((_, i) => layers[i].rank === 0);
  const size = axisDot(jointOf(0), 0, 0).toPrecision(4);
  return {
    run: `${settings.clearance} ${settings.maxDepth} ${settings.move} ${size} ${hashOf(poses)} ${wearer}`,
    layers: layerKeys,
    morphs: morphs.map(({ target, from, to }) => `${target.uniqueId} ${from} ${to}`),
  };
}

// What a fitted garment takes from the body under it: skin weights, and the shifts of its morphs.
// Snug cloth copies them. Loose cloth takes a broad mean, and a skirt takes from both legs, so that it does not split.
import type { Skin } from "../mesh/attributes.js";
import type { Influences } from "../mesh/skin.js";
import { SkinPacker } from "../mesh/skinWeights.js";
import { countUp } from "../mesh/topology.js";
import { type BodySurface, type Contacts, valuesAt } from "./bodySurface.js";
import type { Fit } from "./conform.js";
import { smoothstep } from "./stick.js";
import { shareAlike } from "./trim.js";

const { abs, max } = Math;

/** Cloth starts to be loose at the first of these heights over the body, and is wholly so at the second. */
const [SNUG, LOOSE] = [0.02, 0.08];

export class Binding {
  readonly contacts: Contacts;
  /** With the other leg. */
  private readonly across: Contacts;
  private readonly shareAcross: Float32Array;
  private readonly looseness: Float32Array;

  constructor(
    points: Float32Array,
    body: BodySurface,
    private readonly fit: Fit,
  ) {
    const { regions, sides } = fit.tailoring;
    const { heights } = (this.contacts = body.contactsOf(points, regions, true));
    const others = regions.map((region, point) => (region < 2 && abs(sides[point]) < 1 ? 1 - region : 255));
    this.across = body.contactsOf(points, others, true);
    this.shareAcross = heights.map((height, point) => {
      const nearness = (max(height, 0) + 1e-3) / (max(this.across.heights[point], height, 0) + 1e-3);
      return 0.5 * (1 - abs(sides[point])) * nearness || 0;
    });
    this.looseness = heights.map((height) => smoothstep(SNUG, LOOSE, height));
  }

  /** The body's values, `width` to a point, on the garment. */
  transfer(values: Float32Array, width: number): Float32Array {
    const { shareAcross, looseness, fit } = this;
    const [own, other] = [this.contacts, this.across].map((contacts) => valuesAt(contacts, values, width));
    const mix = (into: Float32Array, from: Float32Array, shares: Float32Array): void => {
      for (let point = 0, i = 0; point < shares.length; point++)
        for (let k = 0; k < width; k++, i++) into[i] += shares[point] * (from[i] - into[i]);
    };
    mix(own, other, shareAcross);
    const even = fit.graphs[3].blurred(own, width);
    mix(even, fit.graphs[1].blurred(own, width), looseness);
    shareAlike(even, width, fit.tailoring.trim);
    return even;
  }

  /** `fallback` is the bone for a point with no body near it at all. */
  skin({ starts, joints, weights }: Influences, influences: number, fallback: number): Skin {
    const columns = new Map([[fallback, 0]]);
    const isUsed = new Uint8Array(starts.length - 1);
    for (const contacts of [this.contacts, this.across])
      contacts.corners.forEach((corner, i) => (isUsed[corner] |= Number(contacts.weights[i] > 0)));
    const forEach = (use: (point: number, joint: number, weight: number) => void): void =>
      isUsed.forEach((used, point) => {
        for (let i = starts[point]; used && i < starts[point + 1]; i++)
          if ((joints[i] | 0) >= 0) use(point, joints[i], weights[i]);
      });
    forEach((_, joint) => columns.has(joint) || columns.set(joint, columns.size));
    const width = columns.size;
    const dense = new Float32Array(width * isUsed.length);
    forEach((point, joint, weight) => (dense[width * point + columns.get(joint)!] += weight));

    const [moved, count] = [this.transfer(dense, width), this.looseness.length];
    const [packer, one] = [new SkinPacker(count, influences), new Float32Array(count)];
    for (const [joint, column] of columns) {
      for (let point = 0; point < count; point++) one[point] = moved[width * point + column] + (column ? 0 : 1e-9);
      packer.add(joint, one);
    }
    return packer.finish(countUp(count));
  }
}

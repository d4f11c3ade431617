import { clamp, ease, spline } from "./curves.js";
import { blend, capsule, ellipsoid, loft, trim, type Field } from "./fields.js";
import { ANKLE_X, ARM, LEG, type Limb } from "./proportions.js";

const { abs, atan2, cos, sin, sqrt } = Math;

/** Places a shape that was modelled hanging straight down from the origin, on both sides of the body. */
export function onLimb(limb: Limb, shape: Field): Field {
  const c = cos(limb.spread),
    s = sin(limb.spread);
  return (x, y, z) => {
    const dx = abs(x) - limb.x,
      dy = y - limb.y;
    return shape(dx * c + dy * s, dy * c - dx * s, z - limb.z);
  };
}

const ribsAndHips = loft(
  0.08,
  [
    [0.885, -0.135, 0.135, -0.092, 0.068],
    [0.94, -0.148, 0.148, -0.098, 0.078],
    [1.01, -0.131, 0.131, -0.078, 0.08],
    [1.09, -0.106, 0.106, -0.06, 0.078],
    [1.17, -0.116, 0.116, -0.072, 0.086],
    [1.26, -0.129, 0.129, -0.09, 0.088],
    [1.32, -0.131, 0.131, -0.095, 0.074],
  ],
  0.112,
);
const shoulderLine = capsule([0, 1.424, -0.028], 0.03, [0.14, 1.37, -0.02], 0.027);
const bust = capsule([-0.05, 1.256, 0.062], 0.052, [0.05, 1.256, 0.062], 0.052);
const neck = capsule([0, 1.41, -0.024], 0.045, [0, 1.55, -0.002], 0.038);

export const torso: Field = (x, y, z) => {
  const side = sqrt(x * x + 0.0004); // |x| without the crease down the middle
  if (y < 1.1)
    return blend(ribsAndHips(x, y, z), ellipsoid(side - 0.062, y - 0.9, z + 0.046, 0.078, 0.095, 0.074), 0.04);
  const chest = blend(ribsAndHips(x, y, z), bust(x, y, z), 0.065);
  return blend(blend(chest, shoulderLine(side, y, z), 0.04), neck(x, y, z), 0.035);
};

const skull: Field = (x, y, z) => {
  const cranium = ellipsoid(x, y - 1.608, z - 0.002, 0.07, 0.085, 0.089);
  // The face is an egg whose narrow end, the chin, points down and forwards.
  const along = (y - 1.566) * 0.94 - (z - 0.032) * 0.34,
    across = (y - 1.566) * 0.34 + (z - 0.032) * 0.94;
  return blend(cranium, ellipsoid(x, along, across, 0.06 + 0.1 * clamp(along, -0.1, 0.04), 0.083, 0.056), 0.02);
};
const nose = capsule([0, 1.59, 0.082], 0.004, [0, 1.558, 0.092], 0.008);

const head: Field = (x, y, z) => blend(skull(x, y, z), nose(x, y, z), 0.018);

const armAndPalm = loft(
  0.03,
  [
    [-0.645, -0.03, -0.008, -0.02, 0.026],
    [-0.6, -0.014, 0.012, -0.034, 0.036],
    [-0.56, -0.015, 0.016, -0.031, 0.033],
    [-0.505, -0.016, 0.016, -0.021, 0.021],
    [-0.43, -0.022, 0.022, -0.025, 0.025],
    [-0.335, -0.031, 0.032, -0.033, 0.033],
    [-0.27, -0.029, 0.029, -0.032, 0.028],
    [-0.16, -0.034, 0.035, -0.04, 0.037],
    [-0.06, -0.036, 0.04, -0.042, 0.041],
    [-0.015, -0.036, 0.038, -0.04, 0.04],
  ],
  0.045,
);
const thumb = capsule([-0.004, -0.538, 0.02], 0.014, [-0.018, -0.586, 0.06], 0.0105);

export const arms = onLimb(ARM, (x, y, z) => blend(armAndPalm(x, y, z), thumb(x, y, z), 0.014));

const legs = onLimb(
  LEG,
  loft(
    0.03,
    [
      [-0.85, -0.025, 0.025, -0.034, 0.032],
      [-0.78, -0.024, 0.024, -0.028, 0.027],
      [-0.68, -0.034, 0.036, -0.045, 0.031],
      [-0.56, -0.048, 0.051, -0.068, 0.038],
      [-0.47, -0.043, 0.044, -0.049, 0.041],
      [-0.41, -0.047, 0.045, -0.044, 0.052],
      [-0.31, -0.056, 0.057, -0.055, 0.064],
      [-0.17, -0.072, 0.075, -0.075, 0.079],
      [-0.06, -0.076, 0.082, -0.082, 0.08],
    ],
    0.14,
  ),
);

// Lofted from heel to toe, so its sections give (z, x range, y range).
const footAlongZ = loft(
  0.028,
  [
    [-0.03, -0.025, 0.025, 0.002, 0.068],
    [0.015, -0.028, 0.028, 0.002, 0.088],
    [0.065, -0.032, 0.033, 0.002, 0.062],
    [0.115, -0.036, 0.036, 0.002, 0.04],
  ],
  0.066,
);
const feet: Field = (x, y, z) => trim(footAlongZ(abs(x) - ANKLE_X, z, y), 0.007 - y, 0.01);

export const body: Field = (x, y, z) => {
  if (y < 0.2) return blend(legs(x, y, z), feet(x, y, z), 0.025);
  if (y < 0.7) return legs(x, y, z);
  const trunk = y < 1.1 ? blend(torso(x, y, z), legs(x, y, z), 0.035) : torso(x, y, z);
  const withArms = blend(trunk, arms(x, y, z), 0.012 + 0.02 * ease(1.3, 1.37, y));
  return y > 1.42 ? blend(withArms, head(x, y, z), 0.02) : withArms;
};

const shoeOpening = spline([-0.06, 0.056], [0.02, 0.04], [0.07, 0.036], [0.125, 0.06]);

export const shoes: Field = (x, y, z) => {
  const shell = trim(footAlongZ(abs(x) - ANKLE_X, z, y) - 0.006, -y, 0.008);
  return trim(shell, y - shoeOpening(z), 0.014);
};

/** Height of the hairline by the angle from the forehead round to the nape. */
const hairline = spline([-0.2, 1.665], [0.15, 1.646], [0.7, 1.612], [1.25, 1.556], [1.9, 1.538], [Math.PI, 1.525]);

export const hair: Field = (x, y, z) => {
  const parting = 0.004 * ease(0.014, 0, abs(x - 0.018)) * ease(-0.03, 0.04, z);
  const locks = 0.0011 * cos(15 * atan2(x, (y - 1.62) * 0.93 + z * 0.37)); // they run towards the bun
  const cap = ellipsoid(x, y - 1.61, z, 0.083, 0.096, 0.103) + parting + locks;
  const cut = trim(cap, 0.7 * (hairline(abs(atan2(x - 0.018 * ease(0, 0.08, z), z))) - y), 0.014);
  const bun =
    ellipsoid(x, y - 1.665, z + 0.118, 0.047, 0.044, 0.042) + locks * ease(0.02, 0.045, abs(x) + abs(y - 1.665));
  return blend(cut, bun, 0.01);
};

/** Joints of the rest pose in metres. She stands on y = 0 and faces +z; x is given for the limbs on the +x side. */
export const PELVIS_Y = 0.97;
export const SPINE_Y = 1.07;
export const CHEST_Y = 1.2;
export const NECK_Y = 1.44;
export const HEAD_Y = 1.54;

/** A limb hangs from (x, y, z), spread sideways by `spread` radians so that it stands clear of its neighbours. */
export interface Limb {
  x: number;
  y: number;
  z: number;
  spread: number;
  upper: number;
  lower: number;
}

export const ARM: Limb = { x: 0.152, y: 1.362, z: -0.018, spread: 0.62, upper: 0.27, lower: 0.235 };
export const LEG: Limb = { x: 0.084, y: 0.915, z: -0.005, spread: 0.05, upper: 0.42, lower: 0.42 };

export const ANKLE_X = LEG.x + (LEG.upper + LEG.lower) * Math.sin(LEG.spread);
export const ANKLE_Y = LEG.y - (LEG.upper + LEG.lower) * Math.cos(LEG.spread);
/** The points that a foot rolls over, along z from its ankle. */
export const HEEL_Z = -0.035;
export const BALL_Z = 0.118;
/** The height of the toes' joint. */
export const BALL_Y = 0.016;

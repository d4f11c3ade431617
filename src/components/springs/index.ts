export { SpringBoneBehavior } from "./springBoneBehavior.js";
export type { Curve, JointReference, SpringBoneOptions, SpringChain, SpringShape } from "./springOptions.js";
export type { SpringView } from "./springView.js";

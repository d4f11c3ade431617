export { deformCreate, deformEvaluate, shiftVertices } from "./deform";

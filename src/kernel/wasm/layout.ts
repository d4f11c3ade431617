// Records that both TypeScript and AssemblyScript read. Offsets and sizes count 32-bit words.

// One result of a batched tree query.
export const HIT_TRIANGLE = 0;
export const HIT_DISTANCE = 1;
export const HIT_POINT = 2;
export const HIT_WEIGHTS = 5;
export const HIT_WORDS = 8;

// A shading frame: a unit normal, a unit direction across it, and the two points that give that direction.
export const FRAME_ENDS = 8;
export const FRAME_WORDS = 12;

// A drawn vertex: its normal and tangent in its frame, its point, and its frame.
export const VERTEX_NORMAL = 0;
export const VERTEX_TANGENT = 4;
export const VERTEX_POINT = 8;
export const VERTEX_FRAME = 9;
export const VERTEX_HANDEDNESS = 10;
export const VERTEX_WORDS = 12;

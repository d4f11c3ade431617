// Records that both TypeScript and AssemblyScript read. Offsets and sizes count 32-bit words.

// One result of a batched tree query.
export const HIT_TRIANGLE = 0;
export const HIT_DISTANCE = 1;
export const HIT_POINT = 2;
export const HIT_WEIGHTS = 5;
export const HIT_WORDS = 8;

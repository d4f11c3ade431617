/** The most vertices that a fitting tool takes, and the most faces that a subdivision may make. */
export const MAX_FIT_VERTICES = 2_000_000;
export const MAX_SUBDIVIDED_FACES = MAX_FIT_VERTICES;
export const MAX_LEVELS = 8;
/** The largest offset or thickness, in the mesh's units. */
export const MAX_LENGTH = 1e6;

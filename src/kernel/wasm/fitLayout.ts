// Codes that both TypeScript and AssemblyScript read.

// How a point finds its place on a surface.
export const NEAREST_SURFACE = 0;
export const NEAREST_VERTEX = 1;
export const PROJECT = 2;
export const TARGET_NORMAL = 3;

// Where it then comes to rest.
export const ON_SURFACE = 0;
export const INSIDE = 1;
export const OUTSIDE = 2;
export const OUTSIDE_SURFACE = 3;
export const ABOVE_SURFACE = 4;

// Bits that qualify a search.
export const FORWARDS = 1;
export const BACKWARDS = 2;
export const MATCH_NORMALS = 4;

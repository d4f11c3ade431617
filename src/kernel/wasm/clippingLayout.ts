// Constants of the clipping search that both TypeScript and AssemblyScript read.

// Which faces a ray may stop at, by how they face compared with the point that casts it.
export const FACING_ANY = 0;
export const FACING_SAME = 1;
export const FACING_OPPOSITE = -1;

/** The cosine past which two surfaces face the same way, or opposite ways. Nearer to square on, they merely meet. */
export const FACING_COSINE = 0.2;

/** A gap counts as clear from this share of the clearance up, so that rounding does not report what was just fixed. */
export const CLEAR_SHARE = 0.5;

// The sizes of records, in words, and the fields that TypeScript reads. The classes of the same names have their fields.
export const CORRESPONDENCE_WORDS = 12;
export const DEMAND_WORDS = 10;
export const DEMAND_NEED = 3;
export const DEMAND_TRIANGLE = 4;
export const DEMAND_WEIGHTS = 5;
export const DEMAND_AREA = 7;

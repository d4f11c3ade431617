// Cloth records that both TypeScript and AssemblyScript read. Offsets and sizes count 32-bit words.

// The fields of a particle that TypeScript touches. assembly/cloth/state.ts has the whole record.
export const PARTICLE_BASE = 0;
export const PARTICLE_VELOCITY = 12;
export const PARTICLE_INVERSE_MASS = 20;
export const PARTICLE_MAX_DISTANCE = 21;
export const PARTICLE_BACKSTOP = 22;
/** Half its longest edge and a little more: a collider farther off than this touches none of its faces. */
export const PARTICLE_SPAN = 23;
export const PARTICLE_WORDS = 24;

// Constraints come in batches of four. A batch is a list of rows, each row one quantity of the four. With n particles
// per constraint, the first n rows are their addresses, the next n their inverse masses, and the values follow.
export const LINK_REST = 4;
export const LINK_COMPLIANCE = 5;
export const LINK_SLACK_COMPLIANCE = 6;
export const LINK_ROWS = 7;

export const SHEAR_REST = 8;
export const SHEAR_COMPLIANCE = 9;
export const SHEAR_LIMIT = 10;
export const SHEAR_ROWS = 11;

export const HINGE_COSINE = 8;
export const HINGE_SINE = 9;
export const HINGE_COMPLIANCE = 10;
export const HINGE_ROWS = 11;

export const ATTACHMENT_LIMIT = 4;
export const ATTACHMENT_ROWS = 5;

// The lists that `clothSetList` takes.
export const LIST_FREE = 0;
export const LIST_PINNED = 1;
export const LIST_EDGES = 2;
export const LIST_FACES = 3;
export const LIST_LINKS = 4;
export const LIST_SHEARS = 5;
export const LIST_HINGES = 6;
export const LIST_ATTACHMENTS = 7;
export const LIST_COLLIDERS = 8;
export const LIST_COUNT = 9;

/** Each run of this many in the free and pinned lists lies close together on the cloth. */
export const CLUSTER = 16;

// A cloth's settings.
export const SETTING_GRAVITY = 0;
export const SETTING_WIND = 4;
export const SETTING_GUSTINESS = 8;
/** Air density × drag coefficient / (2 × fabric density), in 1/m. */
export const SETTING_DRAG = 9;
export const SETTING_DAMPING = 10;
export const SETTING_THICKNESS = 11;
export const SETTING_FRICTION = 12;
/** The longest time between two solves of the hinges. */
export const SETTING_BEND_INTERVAL = 13;
export const SETTING_HAS_TETHERS = 14;
export const SETTING_HAS_BACKSTOPS = 15;
/** -1 while the pose is mirrored, which turns its normals round. */
export const SETTING_FACING = 16;
/** 0 turns self-collision off. */
export const SETTING_SELF_DISTANCE = 17;
/** The rigid motion that the cloth does not feel, and its change since the last step. */
export const SETTING_CARRY_CENTRE = 20;
export const SETTING_CARRY_VELOCITY = 24;
export const SETTING_CARRY_SPIN = 28;
export const SETTING_CARRY_VELOCITY_CHANGE = 32;
export const SETTING_CARRY_SPIN_CHANGE = 36;
export const SETTING_WORDS = 40;

export const SHAPE_CAPSULE = 0;
export const SHAPE_PLANE = 1;
export const SHAPE_BOX = 2;
/** A mesh with an inside. */
export const SHAPE_SOLID = 3;
/** A mesh with two outsides. */
export const SHAPE_SHEET = 4;

// A collider's pose: three doubles for its origin, then floats relative to that.
export const POSE_ORIGIN = 0;
export const POSE_RADIUS = 6;
export const POSE_RADIUS_B = 7;
/** A capsule's second end, a plane's normal, or a box's half extents. */
export const POSE_VECTOR = 8;
export const POSE_ROTATION = 12;

// A collider starts with its recoil: the velocity that cloth has given it.
export const COLLIDER_RECOIL = 0;

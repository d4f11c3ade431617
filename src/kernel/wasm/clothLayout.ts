// Cloth records that both TypeScript and AssemblyScript read. Offsets and sizes count 32-bit words.

// Particles are stored in blocks. A block holds one field of all its particles, then the next field, so that a loop
// over one field reads nothing else, and yet each field is a fixed distance from a particle's address.
// assembly/cloth/state.ts has all the fields; TypeScript touches only these.
/** A field of this many fills a page. In shorter runs, the processor does not fetch a large cloth ahead of the loops. */
export const PARTICLES_PER_BLOCK = 256;
/** A spare cache line keeps the fields of one particle from competing for one set of the cache. */
export const FIELD_WORDS = 4 * PARTICLES_PER_BLOCK + 16;
export const BLOCK_WORDS = 17 * FIELD_WORDS;
export const PARTICLE_INVERSE_MASS = 11 * FIELD_WORDS;
export const PARTICLE_MAX_DISTANCE = PARTICLE_INVERSE_MASS + 1;
export const PARTICLE_BACKSTOP = PARTICLE_INVERSE_MASS + 2;
/** Half its longest edge and a little more: a collider farther off than this touches none of its faces. */
export const PARTICLE_SPAN = PARTICLE_INVERSE_MASS + 3;
export const PARTICLE_REST = 12 * FIELD_WORDS;
/** The upward part of its normal, as it was modelled. */
export const PARTICLE_SLOPE = PARTICLE_REST + 3;
/** Four numbers: see `driveOf`. */
export const PARTICLE_DRIVE = 14 * FIELD_WORDS;

/** Stands in for the infinite compliance of a stiffness of zero. */
export const LIMP = 1e12;

// Constraints come in batches of four. A batch is a list of rows, each row one quantity of the four. With n particles
// per constraint, the first n rows are their addresses, the next n their inverse masses, and the values follow.
export const STRETCH_REST = 4;
export const STRETCH_COMPLIANCE = 5;
export const STRETCH_SLACK_COMPLIANCE = 6;
export const STRETCH_ROWS = 7;

// A coarse constraint is a stretch constraint with two more rows: the compliance of the edges that it spans, and how many they are.
export const COARSE_EDGE_COMPLIANCE = 7;
export const COARSE_COUNT = 8;
export const COARSE_ROWS = 9;

export const SHEAR_REST = 8;
export const SHEAR_COMPLIANCE = 9;
export const SHEAR_LIMIT = 10;
export const SHEAR_ROWS = 11;

export const HINGE_COSINE = 8;
export const HINGE_SINE = 9;
export const HINGE_COMPLIANCE = 10;
/** The most hinges that share one of its particles. */
export const HINGE_CROWD = 11;
export const HINGE_ROWS = 12;

// A stencil has a row for each free particle: its address and that of the row's end, then groups of four neighbours'
// addresses and their four weights.
export const STENCIL_HEAD = 2;
export const STENCIL_GROUP = 8;
/**
 * Its forces are held for a time T while (ω T)² is under this, for its fastest ω. Free cloth is stable up to 3.3, but cloth
 * on a collider was seen to shake at 3.
 */
export const STENCIL_STABLE = 2;

export const TETHER_LIMIT = 4;
/** The limit before the anim drive lengthens it. */
export const TETHER_REST = 5;
export const TETHER_ROWS = 6;

// The lists that `clothSetList` takes.
export const LIST_FACES = 0;
export const LIST_STRETCH = 1;
export const LIST_SHEARS = 2;
export const LIST_HINGES = 3;
export const LIST_TETHERS = 4;
export const LIST_COLLIDERS = 5;
export const LIST_COARSE_STRETCH = 6;
export const LIST_STENCIL = 7;
export const LIST_COUNT = 8;

// A face is three particles and a word of flags. Each edge and each particle is some one face's to look after.
export const FACE_WORDS = 4;
/** Shifted left by k: it looks after the edge from its corner k to the next, or after corner k. */
export const OWNS_EDGE = 1;
export const OWNS_CORNER = 8;

/** The free particles come first, then the pins beside them. Each run of this many of either lies close together. */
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
export const SETTING_HAS_MAX_DISTANCES = 14;
/** 1, or 2 if they give way to a droop. */
export const SETTING_HAS_BACKSTOPS = 15;
/** -1 while the pose is mirrored, which turns its normals round. */
export const SETTING_FACING = 16;
/** 0 turns self-collision off. */
export const SETTING_SELF_DISTANCE = 17;
/** The shortest time for which contacts are found. */
export const SETTING_SHORTEST_ROUND = 18;
export const SETTING_HAS_ANIM_DRIVE = 19;
/** The rigid motion that the cloth does not feel, about a centre that the solver keeps, and the motion to come. */
export const SETTING_CARRY_CENTRE = 20;
export const SETTING_CARRY_VELOCITY = 24;
export const SETTING_CARRY_SPIN = 28;
export const SETTING_NEXT_VELOCITY = 32;
export const SETTING_NEXT_SPIN = 36;
// Arguments and results go through memory too: JavaScript would box each fraction that it passed to a function.
/** Three doubles: the point of the world that a call's points are measured from. */
export const CALL_PLACE = 40;
export const CALL_SECONDS = 46;
export const CALL_PROGRESS = 47;
export const CALL_PROGRESS_RATE = 48;
export const CALL_FARTHEST = 49;
export const SETTING_WORDS = 52;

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
export const POSE_WORDS = 16;

// A collider starts with its recoil: the velocity that cloth has given it.
export const COLLIDER_RECOIL = 0;
export const COLLIDER_ANGULAR_RECOIL = 20;
export const COLLIDER_SPIN = 24;
export const COLLIDER_CENTRE_OF_MASS = 28;
export const COLLIDER_INVERSE_INERTIA = 36;
/** No point of the surface goes farther than this in the current move. */
export const COLLIDER_TRAVEL = 48;

// Far cloth: six vectors of a frame's input, these words, and then its pendulums. All from SWAY_POSES on starts at zero.
export const SWAY_SECONDS = 24;
export const SWAY_BLEND = 25;
export const SWAY_EDGE = 26;
export const SWAY_POSES = 29;
export const SWAY_CONTACTS = 30;
export const SWAY_MOVING = 31;
export const SWAY_WORDS = 40;
export const PENDULUM_TARGET = 12;
export const PENDULUM_WORDS = 36;

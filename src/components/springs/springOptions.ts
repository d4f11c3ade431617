import type { Bone } from "@babylonjs/core/Bones/bone.js";
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import {
  checkOptions,
  describe,
  DrapeError,
  flagParameter,
  isList,
  isVector,
  numberParameter,
  type Parameter,
  type ParameterTable,
  type Vec3,
  vectorParameter,
} from "../../kernel/core.js";
import { CLOTH_BEHAVIOR_PARAMETERS as CLOTH, type Colliders } from "../cloth/clothOptions.js";
import type { VectorLike } from "../scene/vectors.js";

export type Joint = Bone | TransformNode;

/** A bone, a node, or its name. Of several with one name, `index` says which, in the order of the figure's tree. */
export type JointReference = Joint | string | { name: string; index: number };

/** One number for a whole chain, or a list that is spread evenly from its first joint to its last. */
export type Curve = number | ArrayLike<number>;

export const CURVES = ["stiffness", "drag", "gravity", "radius", "limits"] as const;

/** A line of joints. What it leaves out has VRM's default. */
export interface SpringChain extends Partial<Record<(typeof CURVES)[number], Curve>> {
  name?: string;
  /** Root first, each one under the one before. Without a `tip`, the last only marks the end. */
  joints: readonly JointReference[];
  /** Where the last joint's bone ends, in its own space. */
  tip?: Vec3;
  /** In the world: one for the chain, or one for each joint. */
  gravityDirection?: Vec3 | readonly Vec3[];
  airDrag?: number;
  /** The weight that it feels once it is tilted from its rest pose, as a share of its stiffness. */
  droop?: number;
  /** A node whose motion it does not feel. */
  center?: JointReference;
  /** What it collides with, by place in the option `shapes`. */
  shapes?: readonly number[];
  /** Lets it stay in any of those shapes as deep as it is in the rest pose. */
  keepsRestPose?: boolean;
  /** The chains that it forms a surface with, by place in the list. By default, those that it shares skin with. */
  neighbours?: readonly number[];
  /** Skin weights for its head and then for each tail. It starts where the first would take it, and is drawn to the rest. */
  follows?: readonly (readonly { joint: JointReference; weight: number }[])[];
  /** The share of that motion that it is given, and so does not feel. */
  lead?: number;
}

/** A sphere, or with a `tail` a capsule, or with a `normal` a plane. Places are in the joint's own space. */
export interface SpringShape {
  joint: JointReference;
  offset?: Vec3;
  tail?: Vec3;
  normal?: Vec3;
  radius?: number;
  /** At the tail. */
  radiusB?: number;
  /** Keeps chains in, and not out. */
  inside?: boolean;
  /** Holds a surface that follows skin as far off as that skin is. A trunk is not as round as its capsule. */
  backstop?: boolean;
}

/** {@link SPRING_PARAMETERS} gives units, ranges and defaults. */
export interface SpringBoneOptions extends Partial<Record<(typeof CURVES)[number], "auto" | Curve>> {
  roots?: readonly JointReference[];
  chains?: readonly SpringChain[];
  shapes?: readonly SpringShape[];
  followsScale?: boolean;
  colliders?: Colliders;
  surfaces?: boolean;
  wind?: VectorLike;
  gustiness?: number;
  airDrag?: "auto" | number;
  inertia?: number;
  blend?: number;
  lod?: "auto" | boolean;
  lodSize?: number;
}

const MAX = 1e6;
const RANGES = { stiffness: MAX, drag: 1, gravity: MAX, radius: MAX, limits: Math.PI };

export const isBone = (value: unknown): value is Bone => typeof (value as Bone | null)?.getSkeleton === "function";
export const isJoint = (value: unknown): value is Joint => isBone(value) || "getPivotMatrix" in Object(value);
const isCount = (value: unknown): boolean => Number.isInteger(value) && (value as number) >= 0;
const isReference = (value: unknown): boolean =>
  isJoint(value) ||
  typeof value === "string" ||
  (typeof Object(value).name === "string" && isCount(Object(value).index));
const listOf =
  (accepts: (item: unknown) => boolean) =>
  (value: unknown): boolean =>
    Array.isArray(value) && Array.from(value).every(accepts);
const isRecord = (value: unknown): boolean => typeof value === "object" && value !== null && !isList(value);

function field<T>(expects: string, accepts: (value: unknown) => boolean, help = ""): Parameter<T | undefined> {
  return { default: undefined, help, expects, accepts };
}

const amount = (max: number): Parameter<number | undefined> =>
  numberParameter({ default: undefined, min: 0, max, help: "" });

function curve(max: number): Parameter<Curve | undefined> {
  const one = amount(max);
  return {
    ...one,
    expects: `${one.expects}, or a list of such numbers from root to tip`,
    accepts: (value) => (isList(value) ? value.length > 0 && Array.from(value).every(one.accepts) : one.accepts(value)),
  };
}

function orAuto<T>(parameter: Parameter<T>, help: string, unit?: string): Parameter<T | "auto"> {
  return {
    ...parameter,
    default: "auto",
    help,
    unit,
    expects: `"auto", ${parameter.expects}`,
    accepts: (value) => value === "auto" || parameter.accepts(value),
  };
}

const REFERENCE = "a bone, a node or a name";
const place = vectorParameter<Vec3 | undefined>({ default: undefined, max: MAX, help: "" });
const flag = flagParameter({ default: false, help: "" });
const isDirection = (value: unknown): boolean => isVector(value, 3, MAX);

const CHAIN_FIELDS: ParameterTable<SpringChain> = {
  name: field("text", (value) => typeof value === "string"),
  joints: field("a list of bones, nodes or names", listOf(isReference)) as Parameter<JointReference[]>,
  tip: place,
  stiffness: curve(RANGES.stiffness),
  drag: curve(RANGES.drag),
  gravity: curve(RANGES.gravity),
  radius: curve(RANGES.radius),
  limits: curve(RANGES.limits),
  gravityDirection: field(
    "[x, y, z], or one for each joint",
    (value) => isDirection(value) || listOf(isDirection)(value),
  ),
  airDrag: amount(1),
  droop: amount(1),
  lead: amount(1),
  center: field(REFERENCE, isReference),
  shapes: field("a list of places in the option shapes", listOf(isCount)),
  keepsRestPose: flag,
  neighbours: field("a list of places in the option chains", listOf(isCount)),
  follows: field(
    "for its head and each tail, a list of { joint, weight } with weights above 0",
    listOf(listOf((one) => isReference(Object(one).joint) && amount(MAX).accepts(Object(one).weight || -1))),
  ),
};

const SHAPE_FIELDS: ParameterTable<SpringShape> = {
  joint: field(REFERENCE, isReference) as Parameter<JointReference>,
  offset: place,
  tail: place,
  normal: field("[x, y, z], not all zero", (value) => isDirection(value) && !isVector(value, 3, 0)),
  radius: amount(MAX),
  radiusB: amount(MAX),
  inside: flag,
  backstop: flag,
};

export const SPRING_PARAMETERS: ParameterTable<SpringBoneOptions> = {
  roots: field(
    "a list of bones, nodes or names",
    listOf(isReference),
    "Each swings, with all that is under it. With neither roots nor chains, it finds its own.",
  ),
  chains: field(
    "a list of chains",
    listOf(isRecord),
    "Chains given joint by joint, as a VRM file or a bake gives them.",
  ),
  shapes: field(
    "a list of shapes",
    listOf(isRecord),
    "Spheres, capsules and planes on the figure's bones, for chains to list.",
  ),
  followsScale: flagParameter({
    default: false,
    help: "Scales the radii and strengths in chains and shapes with the node. VRM's do not; chains that it finds always do.",
  }),
  stiffness: orAuto(
    curve(RANGES.stiffness),
    'The pull back to the animated direction, as in VRM. "auto" is each chain\'s own.',
    "m/s",
  ),
  drag: orAuto(curve(RANGES.drag), "The share of its speed that a joint loses in 1/60 s, as in VRM."),
  gravity: orAuto(curve(RANGES.gravity), "The pull downwards, as VRM's gravityPower. 0.16 is the Earth's.", "m/s"),
  radius: orAuto(curve(RANGES.radius), "How far a joint keeps from colliders.", "m"),
  limits: orAuto(
    curve(RANGES.limits),
    "How far a joint may turn from its animated direction. Colliders may push it farther.",
    "rad",
  ),
  colliders: {
    ...CLOTH.colliders,
    help: '"auto" is the figure\'s own shapes, and all in the scene that cloth meets. A list replaces all that, unless "auto" is in it.',
  },
  surfaces: flagParameter({
    default: true,
    help: "Joins neighbouring chains, such as a skirt's, so that a leg cannot pass between them.",
  }),
  wind: CLOTH.wind,
  gustiness: CLOTH.gustiness,
  airDrag: orAuto(
    amount(1),
    "The share of the drag that is the air's, by which wind and travel blow a chain. In VRM it is 1.",
  ),
  inertia: { ...CLOTH.inertia, help: "The share of the figure's travel and turning that the chains feel." },
  blend: { ...CLOTH.blend, help: "Fades the bones from the animated pose, at 0, to the simulated one." },
  lod: {
    ...CLOTH.lod,
    help: 'Pauses off screen, and fades out when small on screen. "auto" is on, except with no canvas or in lockstep.',
  },
  lodSize: {
    ...CLOTH.lodSize,
    help: "The springs have faded out when the figure is a fifth of this share of the view's height.",
  },
};

export const aboutChain = ({ name }: { name?: unknown }, index: number): string =>
  `chain ${typeof name === "string" && name ? describe(name) : index}`;

export function checkChain(chain: SpringChain, about: string): void {
  checkOptions(CHAIN_FIELDS, chain, about);
  const ends = (chain.joints?.length ?? 0) + Number(chain.tip !== undefined);
  if (ends < 2)
    throw new DrapeError("INVALID_OPTION", `${about}: it has no bone to turn. Give two joints, or one and a tip.`);
  if (!chain.follows || (chain.follows.length === ends && chain.follows.every(({ length }) => length > 0))) return;
  throw new DrapeError("INVALID_OPTION", `${about}: follows does not fit it. Give ${ends} lists, none of them empty.`);
}

export function checkShape(shape: SpringShape, about: string): void {
  checkOptions(SHAPE_FIELDS, shape, about);
  if (shape.joint === undefined)
    throw new DrapeError("INVALID_OPTION", `${about}: it has no joint. Give ${REFERENCE} for it to follow.`);
}

export function checkSpringOptions(options: SpringBoneOptions, subject: string): void {
  checkOptions(SPRING_PARAMETERS, options, subject);
  options.chains?.forEach((chain, i) => checkChain(chain, `${subject}, ${aboutChain(chain, i)}`));
  options.shapes?.forEach((shape, i) => checkShape(shape, `${subject}, shape ${i}`));
}

/** A curve's value at one of `count` joints. */
export function valueAt(values: Curve, joint: number, count: number): number {
  if (typeof values === "number") return values;
  const at = count > 1 ? (joint * (values.length - 1)) / (count - 1) : 0;
  const below = Math.floor(at);
  return at === below ? values[below] : values[below] + (at - below) * (values[below + 1] - values[below]);
}

/** The options that name joints, with each of those replaced. */
export function mapJoints(
  { roots, chains, shapes }: SpringBoneOptions,
  map: (joint: JointReference, about: string) => JointReference,
): SpringBoneOptions {
  const mapChain = (chain: SpringChain, i: number): SpringChain => {
    const mapOne = (joint: JointReference): JointReference => map(joint, aboutChain(chain, i));
    const { joints, center, follows } = chain;
    return {
      ...chain,
      joints: joints.map(mapOne),
      ...(center !== undefined && { center: mapOne(center) }),
      ...(follows && { follows: follows.map((list) => list.map((one) => ({ ...one, joint: mapOne(one.joint) }))) }),
    };
  };
  return {
    ...(roots && { roots: roots.map((root) => map(root, "roots")) }),
    ...(chains && { chains: chains.map(mapChain) }),
    ...(shapes && { shapes: shapes.map((shape, i) => ({ ...shape, joint: map(shape.joint, `shape ${i}`) })) }),
  };
}

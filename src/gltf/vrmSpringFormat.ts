// The JSON of VRM 0.x's secondaryAnimation and of VRMC_springBone 1.0, and how each becomes chains and shapes.
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import { leafTipOf } from "../components/springs/foundChains.js";
import type { SpringChain, SpringShape } from "../components/springs/springOptions.js";
import { describe, DrapeError, isVector, type Vec3 } from "../kernel/core.js";

export const SPRING_BONE = "VRMC_springBone";
export const EXTENDED_COLLIDER = "VRMC_springBone_extended_collider";

type Round = { offset?: Vec3; tail?: Vec3; radius?: number; inside?: boolean };
export type VrmShape = { sphere?: Round; capsule?: Round; plane?: { offset?: Vec3; normal?: Vec3 } };

export interface VrmJoint {
  node: number;
  hitRadius?: number;
  stiffness?: number;
  gravityPower?: number;
  gravityDir?: Vec3;
  dragForce?: number;
}

export interface VrmCollider {
  node: number;
  shape: VrmShape;
  extensions?: { [EXTENDED_COLLIDER]?: { specVersion: string; shape?: VrmShape } };
}

export interface VrmSprings {
  specVersion: string;
  colliders?: VrmCollider[];
  colliderGroups?: { colliders: number[] }[];
  springs?: { name?: string; joints: VrmJoint[]; colliderGroups?: number[]; center?: number }[];
}

type Xyz = { x?: number; y?: number; z?: number };

export interface SecondaryAnimation {
  colliderGroups?: { node: number; colliders?: { offset?: Xyz; radius?: number }[] }[];
  boneGroups?: (Omit<VrmJoint, "node" | "gravityDir"> & {
    comment?: string;
    bones?: number[];
    stiffiness?: number;
    gravityDir?: Xyz;
    center?: number;
    colliderGroups?: number[];
  })[];
}

/** What the readers need of the file that is loading. */
export interface LoadingFile {
  nodes: { children?: number[]; _babylonTransformNode?: TransformNode }[];
  isMirrored: boolean;
  /** Runs `read`. If that finds damage, it reports that `about` is left out, and gives undefined. */
  attempt<T>(about: string, read: () => T): T | undefined;
  /** These refuse what cannot run. */
  addShape(shape: SpringShape): number;
  addChain(chain: SpringChain): void;
}

export const damage = (fault: string): DrapeError => new DrapeError("INVALID_FILE", fault);

function nodeAt({ nodes }: LoadingFile, index: unknown): TransformNode {
  const node = Number.isInteger(index) ? nodes[index as number]?._babylonTransformNode : undefined;
  if (node) return node;
  throw damage(`its node ${describe(index)} is not in the scene`);
}

function listIn<T>(list: T[] | undefined, name: string): T[] {
  if (list === undefined || Array.isArray(list)) return list ?? [];
  throw damage(`its ${name} is ${describe(list)}, not a list`);
}

function numberIn(value: unknown, name: string, usual: number): number {
  if (value === undefined || Number.isFinite(value)) return (value as number | undefined) ?? usual;
  throw damage(`its ${name} is ${describe(value)}, not a finite number`);
}

function vectorIn(value: unknown, name: string, usual: Vec3): Vec3 {
  if (value === undefined || isVector(value, 3, Number.MAX_VALUE)) return (value as Vec3 | undefined) ?? usual;
  throw damage(`its ${name} is ${describe(value)}, not three finite numbers`);
}

/** Editors let a number past its range. That is no damage: it is taken to the nearest that makes sense. */
function settingsIn(file: LoadingFile, joints: Omit<VrmJoint, "node">[]): Omit<SpringChain, "joints"> {
  const column = (name: keyof Omit<VrmJoint, "node">, usual: number): number[] =>
    joints.map((joint) => numberIn(joint[name], name, usual));
  const positive = (value: number): number => Math.max(0, value);
  const powers = column("gravityPower", 0);
  const directions = joints.map(({ gravityDir }, i): Vec3 => {
    const [x, y, z] = vectorIn(gravityDir, "gravityDir", [0, -1, 0]).map((side) => (powers[i] < 0 ? 0 - side : side));
    return [file.isMirrored ? 0 - x : x, y, z];
  });
  const short = <T>(values: T[]): T | T[] => (values.every((one) => `${one}` === `${values[0]}`) ? values[0] : values);
  return {
    stiffness: short(column("stiffness", 1).map(positive)),
    drag: short(column("dragForce", 0.5).map((drag) => Math.min(1, positive(drag)))),
    gravity: short(powers.map(Math.abs)),
    gravityDirection: short(directions),
    radius: short(column("hitRadius", 0).map(positive)),
  };
}

/** A group that is missing is named, and the chain does without it. */
function shapesIn(
  file: LoadingFile,
  listed: number[] | undefined,
  groups: (number[] | undefined)[],
  about: string,
): number[] {
  const shapes = listIn(listed, "colliderGroups").flatMap((group) => {
    if (Number.isInteger(group) && group in groups) return groups[group] ?? [];
    file.attempt(`collider group ${describe(group)} of ${about}`, () => {
      throw damage("the file has no such group");
    });
    return [];
  });
  return [...new Set(shapes)];
}

function aboutSpring(file: LoadingFile, index: number, name: unknown, root: unknown): string {
  const node = Number.isInteger(root) && file.nodes[root as number]?._babylonTransformNode;
  return `spring ${index}${name ? ` ${describe(name)}` : ""}${node ? `, from ${describe(node.name)},` : ""}`;
}

export function readSpringBone(file: LoadingFile, { colliders, colliderGroups, springs }: VrmSprings): void {
  const shapes = listIn(colliders, "colliders").map((collider, i) =>
    file.attempt(`collider ${i}`, () => {
      const { sphere, capsule, plane } = collider?.extensions?.[EXTENDED_COLLIDER]?.shape ?? collider?.shape ?? {};
      const [joint, round] = [nodeAt(file, collider?.node), sphere ?? capsule];
      if (!round && !plane) throw damage("it has no shape");
      const offset = vectorIn((round ?? plane)!.offset, "offset", [0, 0, 0]);
      if (!round) return file.addShape({ joint, offset, normal: vectorIn(plane!.normal, "normal", [0, 0, 1]) });
      return file.addShape({
        joint,
        offset,
        radius: Math.max(0, numberIn(round.radius, "radius", 0)),
        ...(!sphere && { tail: vectorIn(round.tail, "tail", [0, 0, 0]) }),
        ...(round.inside === true && { inside: true }),
      });
    }),
  );
  const groups = listIn(colliderGroups, "colliderGroups").map((group, i) =>
    file.attempt(`collider group ${i}`, () =>
      listIn(group?.colliders, "colliders").flatMap((collider) => {
        if (Number.isInteger(collider) && collider in shapes) return shapes[collider] ?? [];
        throw damage(`its collider ${describe(collider)} is not in the file`);
      }),
    ),
  );
  listIn(springs, "springs").forEach((spring, i) => {
    const about = aboutSpring(file, i, spring?.name, spring?.joints?.[0]?.node);
    file.attempt(about, () => {
      const listed = listIn(spring?.joints, "joints");
      const joints = listed.map((joint) => nodeAt(file, joint?.node));
      if (joints.length < 2) return;
      file.addChain({
        name: String(spring.name || joints[0].name),
        joints,
        ...settingsIn(file, listed.slice(0, -1)),
        ...(spring.center !== undefined && { center: nodeAt(file, spring.center) }),
        shapes: shapesIn(file, spring.colliderGroups, groups, about),
      });
    });
  });
}

/** A root takes all that is under it. Each node points at its first child, and a leaf at a tail of 7 cm. */
export function readSecondaryAnimation(file: LoadingFile, { colliderGroups, boneGroups }: SecondaryAnimation): void {
  const tupleOf = (xyz: Xyz | undefined, name: string): Vec3 | undefined =>
    xyz === undefined
      ? undefined
      : vectorIn(
          (["x", "y", "z"] as const).map((axis) => (xyz?.[axis] === undefined ? xyz && 0 : xyz[axis])),
          name,
          [0, 0, 0],
        );
  const groups = listIn(colliderGroups, "colliderGroups").map((group, i) =>
    file.attempt(`collider group ${i}`, () =>
      listIn(group?.colliders, "colliders").map((collider) => {
        // Unity wrote these as they were, in its own left-handed axes.
        const [x, y, z] = tupleOf(collider?.offset, "offset") ?? [0, 0, 0];
        const radius = Math.max(0, numberIn(collider?.radius, "radius", 0));
        return file.addShape({ joint: nodeAt(file, group.node), offset: [x, y, 0 - z], radius });
      }),
    ),
  );
  listIn(boneGroups, "boneGroups").forEach((group, i) => {
    const roots = file.attempt(aboutSpring(file, i, group?.comment, undefined), () => listIn(group?.bones, "bones"));
    for (const root of roots ?? []) {
      const about = aboutSpring(file, i, group.comment, root);
      file.attempt(about, () => {
        const { stiffiness: stiffness, center = -1 } = group;
        const shared = {
          ...settingsIn(file, [{ ...group, stiffness, gravityDir: tupleOf(group.gravityDir, "gravityDir") }]),
          ...(center !== -1 && { center: nodeAt(file, center) }),
          shapes: shapesIn(file, group.colliderGroups, groups, about),
        };
        const seen = new Set<number>();
        for (const starts = [root]; starts.length > 0;) {
          const joints: TransformNode[] = [];
          for (let index: number | undefined = starts.shift(); index !== undefined;) {
            if (seen.has(index)) throw damage("its nodes form a cycle");
            seen.add(index);
            joints.push(nodeAt(file, index));
            const [first, ...others]: number[] = file.nodes[index].children ?? [];
            starts.push(...others);
            index = first;
          }
          file.addChain({ name: joints[0].name, joints, tip: leafTipOf(joints.at(-1)!), ...shared });
        }
      });
    }
  });
}

// From options to the solver's model: finds the joints, checks the chains, and puts all the nodes in order.
import type { Node } from "@babylonjs/core/node.js";
import {
  type ChainModel,
  describe,
  DrapeError,
  type JointSettings,
  type ShapeModel,
  type SpringModel,
  type Vec3,
} from "../../kernel/core.js";
import { scaleOf } from "../avatar/anatomy.js";
import { worldOf } from "../scene/world.js";
import { Avatar } from "../avatar/avatar.js";
import type { FigureJoints } from "./figureJoints.js";
import { type ChainSet, findChains } from "./foundChains.js";
import { findNeighbours } from "./neighbours.js";
import {
  aboutChain,
  CURVES,
  isBone,
  type Joint,
  mapJoints,
  type SpringBoneOptions,
  type SpringChain,
  valueAt,
} from "./springOptions.js";

const VRM_DEFAULTS = { stiffness: 1, drag: 0.5, gravity: 0, radius: 0, limits: Math.PI };
const ORIGIN: Vec3 = [0, 0, 0];

/** Every reference in it is a joint itself. Its chains are in the order in which they are solved. */
export interface SpringPlan extends ChainSet {
  model: SpringModel;
  /** For each of the model's nodes. The first is the world. */
  nodes: (Node | null)[];
}

/** Those of a chain that turn. */
export const turningOf = ({ joints, tip }: SpringChain): Joint[] => (tip ? joints : joints.slice(0, -1)) as Joint[];

const followsScale = ({ followsScale, chains }: SpringBoneOptions): boolean => followsScale || !chains;

/** The metres in one unit of the chains' lengths and strengths. */
export const sizeOf = (root: Node, options: SpringBoneOptions): number =>
  followsScale(options) ? scaleOf(worldOf(root)) || 1 : 1;

/** The joints that a chain turns and those that it skips between them; or why it cannot run. */
export function spanOf(figure: FigureJoints, chain: SpringChain): Node[] | string {
  const joints = chain.joints as Joint[];
  const span: Node[] = chain.tip ? [joints.at(-1)!] : [];
  for (let i = 1; i < joints.length; i++) {
    if (!figure.isUnder(joints[i], joints[i - 1]))
      return `${describe(joints[i].name)} is not under ${describe(joints[i - 1].name)}`;
    for (let node: Node = joints[i]; node !== joints[i - 1];) span.push((node = figure.parentOf(node)!));
  }
  return span;
}

/** The given chains and the found ones. */
export function chooseChains(
  figure: FigureJoints,
  options: SpringBoneOptions,
  isTaken: (joint: Node) => boolean,
  subject: string,
): ChainSet {
  const given = mapJoints(options, (joint, about) => figure.find(joint, `${subject}, ${about}`));
  const [chains, shapes] = [[...(given.chains ?? [])], [...(given.shapes ?? [])]];
  const refuse = (chain: number, fault: string): DrapeError =>
    new DrapeError("INVALID_OPTION", `${subject}, ${aboutChain(chains[chain], chain)}: ${fault}.`);
  chains.forEach(({ shapes: own = [], neighbours = [] }, i) => {
    if (own.some((shape) => shape >= shapes.length))
      throw refuse(i, `there are ${shapes.length} shapes. List only those`);
    if (neighbours.some((other) => other >= chains.length || other === i))
      throw refuse(i, "a neighbour of it is no other chain. List places in the option chains");
  });
  if (given.roots || !given.chains) {
    const avatar = Avatar.of(figure.meshes.filter(({ skeleton }) => skeleton).slice(0, 1), subject);
    if (!avatar && !given.roots) {
      const fault = "it has no skinned mesh to find chains in. Add it to a figure's root, or give roots";
      throw new DrapeError("INVALID_MESH", `${subject}: ${fault}.`);
    }
    const found = findChains(figure, avatar, given.roots as Joint[] | undefined, isTaken, sizeOf(figure.root, options));
    chains.push(...found.chains.map((chain) => ({ ...chain, shapes: chain.shapes!.map((i) => i + shapes.length) })));
    shapes.push(...found.shapes);
  }
  const used = new Set<Node>();
  chains.forEach((chain, i) => {
    const span = spanOf(figure, chain);
    if (typeof span === "string") throw refuse(i, `${span}. List its joints from the root down`);
    const shared = span.find((joint) => used.has(joint) || isTaken(joint));
    if (shared) throw refuse(i, `${describe(shared.name)} is in another chain already. Give each joint to one`);
    for (const joint of span) used.add(joint);
  });
  return { chains, shapes };
}

/** Leaves out what has lost a node. */
export function planSprings(figure: FigureJoints, set: ChainSet, options: SpringBoneOptions): SpringPlan {
  figure.includeSkinsOf(set.chains.flatMap(({ joints }) => joints as Joint[]));
  const isThere = (joint: unknown): boolean => !(joint as Joint).isDisposed();
  const alive = set.chains.filter((chain) => chain.joints.every(isThere) && typeof spanOf(figure, chain) !== "string");
  const chainOf = new Map(
    alive.flatMap((chain) => (spanOf(figure, chain) as Node[]).map((node) => [node, chain] as const)),
  );
  const isDependent = (node: Node | null): boolean =>
    node !== null && (chainOf.has(node) || isDependent(figure.parentOf(node)));
  const driverOver = (node: Node | null): Node | null =>
    isDependent(node) ? driverOver(figure.parentOf(node!)) : node;
  const hasOwnShapes = [options.colliders].flat().includes("auto");
  const shapesOf = ({ shapes = [] }: SpringChain): number[] =>
    hasOwnShapes ? shapes.filter((shape) => isThere(set.shapes[shape].joint)) : [];

  const [drivers, dependents, begun, chains] = [
    new Set<Node | null>([null]),
    new Set<Node>(),
    new Set(),
    [] as SpringChain[],
  ];
  const add = (node: Node | null): void => {
    if (drivers.has(node) || dependents.has(node!)) return;
    if (chainOf.has(node!) && !begun.has(chainOf.get(node!))) return addChain(chainOf.get(node!)!);
    if (node !== root) add(figure.parentOf(node!));
    (isDependent(node) ? dependents : drivers).add(node!);
  };
  // A shape on another chain is met where that chain has put it. One that hangs from this chain's own line comes after.
  const awaitsUnfinished = (node: Node | null): boolean =>
    node !== null &&
    ((begun.has(chainOf.get(node)) && !dependents.has(node)) || awaitsUnfinished(figure.parentOf(node)));
  const addChain = (chain: SpringChain): void => {
    if (begun.has(chain)) return;
    add(figure.parentOf(chain.joints[0] as Joint));
    if (begun.has(chain)) return;
    begun.add(chain);
    for (const shape of shapesOf(chain))
      if (!awaitsUnfinished(set.shapes[shape].joint as Joint)) add(set.shapes[shape].joint as Joint);
    turningOf(chain).forEach(add);
    chains.push(chain);
  };
  const over = driverOver(figure.root);
  const root = isBone(over) ? null : over;
  add(root);
  alive.forEach(addChain);
  const usedShapes = [...new Set(chains.flatMap(shapesOf))];
  for (const shape of usedShapes) add(set.shapes[shape].joint as Joint);
  for (const { center, follows = [] } of chains)
    for (const joint of [center ?? null, ...follows.flat().map((one) => one.joint)])
      add(driverOver(joint as Joint | null));

  const nodes = [...drivers, ...dependents];
  const numbers = new Map(nodes.map((node, i) => [node, i]));
  const numberOver = (joint: unknown): number => numbers.get(driverOver(joint as Joint))!;
  const shapes = usedShapes.map((shape) => set.shapes[shape]);
  const chainModels = chains.map((chain): ChainModel => ({
    joints: turningOf(chain).map((joint, i) => ({
      node: numbers.get(joint)!,
      hasChild: i + 1 < chain.joints.length,
    })),
    anchor: numberOver(chain.joints[0]),
    center: chain.center === undefined ? -1 : numberOver(chain.center),
    shapes: shapesOf(chain).map((shape) => usedShapes.indexOf(shape)),
    keepsRestPose: chain.keepsRestPose ?? false,
    droop: chain.droop ?? 0,
    follows: (chain.follows ?? []).map((list) =>
      list.map(({ joint, weight }) => ({ node: numberOver(joint), weight })),
    ),
    lead: chain.lead ?? 0,
  }));
  const model: SpringModel = {
    parents: Int32Array.from(nodes, (node) => (node && node !== root ? numbers.get(figure.parentOf(node))! : -1)),
    driverCount: drivers.size,
    root: numbers.get(root)!,
    chains: chainModels,
    shapes: shapes.map(
      ({
        joint,
        offset = ORIGIN,
        tail = offset,
        normal,
        radius = 0,
        radiusB = radius,
        inside,
        backstop = false,
      }): ShapeModel => ({
        node: numbers.get(joint as Joint)!,
        kind: normal ? "plane" : inside ? "inside" : "outside",
        a: offset,
        b: normal ?? tail,
        radius,
        radiusB,
        backstop,
      }),
    ),
    neighbours: options.surfaces ? neighboursOf(figure, chains, set.chains) : [],
    followsScale: followsScale(options),
  };
  const listed = chains.map((chain, i) => ({
    ...chain,
    shapes: chainModels[i].shapes,
    neighbours: model.neighbours.flatMap((pair) => (pair.includes(i) ? pair.filter((other) => other !== i) : [])),
  }));
  return { model, nodes, chains: listed, shapes };
}

function neighboursOf(figure: FigureJoints, chains: SpringChain[], given: SpringChain[]): [number, number][] {
  const listed = chains.flatMap(({ neighbours = [] }, chain) =>
    neighbours.map((other) => [chain, chains.indexOf(given[other])].sort((a, b) => a - b) as [number, number]),
  );
  const open = [...chains.keys()].filter((chain) => !chains[chain].neighbours);
  const found = findNeighbours(
    figure,
    open.map((chain) => chains[chain].joints as Joint[]),
  );
  const pairs = [...listed, ...found.map(([one, other]): [number, number] => [open[one], open[other]])];
  return [...new Map(pairs.filter(([first]) => first >= 0).map((pair) => [`${pair}`, pair])).values()];
}

/** Each joint's numbers. An option is in metres, and a chain's own in units of `size` metres. */
export function settingsOf(chain: SpringChain, options: SpringBoneOptions, size: number): JointSettings[] {
  return turningOf(chain).map((_, joint, { length }) => {
    const [stiffness, drag, gravity, radius, limit] = CURVES.map((name) => {
      const given = options[name]!;
      if (given === "auto") return valueAt(chain[name] ?? VRM_DEFAULTS[name], joint, length);
      return valueAt(given, joint, length) / (name === "drag" || name === "limits" ? 1 : size);
    });
    const directions = chain.gravityDirection ?? [];
    const direction = typeof directions[0] === "number" ? directions : (directions[joint] ?? directions.at(-1));
    return { stiffness, drag, gravity, radius, limit, gravityDirection: (direction as Vec3 | undefined) ?? [0, -1, 0] };
  });
}

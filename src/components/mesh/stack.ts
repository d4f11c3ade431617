// The Behaviors on each mesh, in the order in which they act. Each is built on what those under it made of the mesh.
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";

/** Behaviors act in this order, however they were added. Those of one stage act in the order of adding. */
export const STAGES = { reproject: 0, wrapOnce: 1, surfaceDeform: 2, wrapLive: 3, clippingFix: 3.5, last: 4 } as const;

export interface Stacked {
  readonly meshes: readonly AbstractMesh[];
  /** Its stage, and a fraction for when it was added. */
  readonly order: number;
  /** Settles, and never rejects, when the work under way ends. */
  readonly pending: Promise<void> | undefined;
  /** The other meshes whose shape it takes. */
  readonly follows: readonly AbstractMesh[];
  pause(): void;
  resume(): void;
}

const stacks = new WeakMap<AbstractMesh, Set<Stacked>>();
const paused = new WeakSet<Stacked>();

export function join(member: Stacked): void {
  for (const mesh of member.meshes) stacks.set(mesh, (stacks.get(mesh) ?? new Set<Stacked>()).add(member));
}

export function leave(member: Stacked): void {
  for (const mesh of member.meshes) stacks.get(mesh)?.delete(member);
}

export const membersOn = (meshes: readonly AbstractMesh[]): Stacked[] => [
  ...new Set(meshes.flatMap((mesh) => [...(stacks.get(mesh) ?? [])])),
];

/** Any work under way on these meshes, by a Behavior under `order`. */
export const pendingUnder = (meshes: readonly AbstractMesh[], order: number): Promise<void> | undefined =>
  membersOn(meshes).find((member) => member.order < order && member.pending)?.pending;

/** The longest chain of Behaviors, each taking its shape from the next, that starts at or under `order` on these meshes. */
export function chainLengthOf(meshes: readonly AbstractMesh[], order = Infinity): number {
  const followers = membersOn(meshes).filter((member) => member.order <= order && member.follows.length > 0);
  return Math.max(0, ...followers.map(({ follows }) => 1 + chainLengthOf(follows)));
}

/** Takes the Behaviors over `order` off the meshes, makes a change, and builds them again on the result. */
export function restack(meshes: readonly AbstractMesh[], order: number, change: () => void): void {
  const over = (these: readonly AbstractMesh[], lowest: number): Stacked[] =>
    membersOn(these).filter((member) => member.order > lowest && !paused.has(member));
  const found = new Set(over(meshes, order));
  // One on a parent comes off the other primitives too, and so must whatever lies over it there.
  for (const member of found) for (const other of over(member.meshes, member.order)) found.add(other);
  const members = [...found].sort((a, b) => a.order - b.order);
  for (const member of members) paused.add(member);
  try {
    for (const member of [...members].reverse()) member.pause();
    change();
  } finally {
    for (const member of members) {
      paused.delete(member);
      member.resume();
    }
  }
}

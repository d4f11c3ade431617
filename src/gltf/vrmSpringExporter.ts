import type { Node } from "@babylonjs/core/node.js";
import type { Scene } from "@babylonjs/core/scene.js";
import type { IGLTF, INode } from "babylonjs-gltf2interface";
import { springsIn } from "../components/springs/springBoneBehavior.js";
import type { SpringShape } from "../components/springs/springOptions.js";
import type { Springs } from "../components/springs/springs.js";
import { addScaled, normalized, type Vec3 } from "../kernel/core.js";
import { negatedInX } from "./springSnapshots.js";
import { EXTENDED_COLLIDER, SPRING_BONE, type VrmCollider, type VrmShape, type VrmSprings } from "./vrmSpringFormat.js";
import type { ExportedNodes } from "./writeAnchors.js";

/** For players without the extended colliders: the radius of a sphere that stands in for a plane, in metres. */
const VAST = 1000;

const flipped = (vector: Vec3, isFlipped: boolean): Vec3 => (isFlipped ? negatedInX(vector) : vector);

/** Adds the scene's running springs to its exported file as VRMC_springBone, for other players. */
export function writeVrmSprings(gltf: IGLTF, scene: Scene, exported: ExportedNodes): void {
  const writer = new SpringWriter(gltf.nodes!, exported, !scene.useRightHandedSystem);
  for (const springs of springsIn(scene)) springs.plan.chains.forEach((_, chain) => writer.addChain(springs, chain));
  const { springs } = writer;
  if (springs.length === 0) return;
  const [colliders, colliderGroups] = [writer.colliders, writer.groups].map((known) =>
    [...known.keys()].map((text) => JSON.parse(text)),
  );
  (gltf.extensions ??= {})[SPRING_BONE] = {
    specVersion: "1.0",
    ...(colliders.length > 0 && { colliders, colliderGroups }),
    springs,
  };
  (gltf.extensionsUsed ??= []).push(SPRING_BONE);
  if (colliders.some(({ extensions }) => extensions)) gltf.extensionsUsed.push(EXTENDED_COLLIDER);
}

class SpringWriter {
  readonly springs: NonNullable<VrmSprings["springs"]> = [];
  /** By their JSON, so that each is written once. */
  readonly colliders = new Map<string, number>();
  readonly groups = new Map<string, number>();
  private readonly nodes: INode[];
  private readonly numbers: ReadonlyMap<Node, number>;
  private readonly mirrored: ReadonlySet<Node>;
  private readonly isLeftHanded: boolean;

  constructor(nodes: INode[], { numbers, mirrored }: ExportedNodes, isLeftHanded: boolean) {
    this.nodes = nodes;
    this.numbers = numbers;
    this.mirrored = mirrored;
    this.isLeftHanded = isLeftHanded;
  }

  addChain(springs: Springs, index: number): void {
    const { plan, solver } = springs;
    const { name, joints, tip, center, shapes = [] } = plan.chains[index];
    const nodes = joints.map((joint) => this.numbers.get(joint as Node)!);
    if (nodes.includes(undefined!)) return;
    if (tip) {
      // Version 1.0 turns a joint only if another comes after it.
      const last = this.nodes[nodes.at(-1)!];
      const translation = [...flipped(tip, this.mirrored.has(joints.at(-1) as Node))];
      nodes.push(this.nodes.push({ name: `${last.name ?? ""}_end`, translation }) - 1);
      (last.children ??= []).push(nodes.at(-1)!);
    }
    const size = solver.size[0];
    const settings = springs.settingsOf(index);
    const widest = size * Math.max(...settings.map(({ radius }) => radius));
    const colliders = shapes.flatMap((shape) => {
      const { joint, radius = 0, radiusB = radius } = plan.shapes[shape];
      if (!this.numbers.has(joint as Node)) return [];
      // Other players let nothing overlap, and have no tapered capsule.
      const clearance = solver.clearanceOf(index, shape);
      const own =
        size * (clearance < 1 || plan.chains[index].keepsRestPose ? Math.min(radius, radiusB) : (radius + radiusB) / 2);
      const kept = clearance < 1 ? Math.max(0, clearance * (own + widest) - widest) : own;
      return numberIn(this.colliders, this.colliderOf(plan.shapes[shape], kept));
    });
    this.springs.push({
      ...(name && { name }),
      joints: nodes.map((node, i) => {
        if (i === settings.length) return { node };
        const { stiffness, drag, gravity, gravityDirection, radius } = settings[i];
        return {
          node,
          hitRadius: size * radius,
          stiffness: size * stiffness,
          gravityPower: size * gravity,
          gravityDir: flipped(gravityDirection, this.isLeftHanded),
          dragForce: drag,
        };
      }),
      ...(colliders.length > 0 && { colliderGroups: [numberIn(this.groups, { colliders: [...new Set(colliders)] })] }),
      ...(this.numbers.has(center as Node) && { center: this.numbers.get(center as Node) }),
    });
  }

  private colliderOf({ joint, inside, ...places }: SpringShape, radius: number): VrmCollider {
    const node = this.numbers.get(joint as Node)!;
    const [offset, tail, normal] = [places.offset ?? ([0, 0, 0] as const), places.tail, places.normal].map(
      (place) => place && flipped(place, this.mirrored.has(joint as Node)),
    );
    const round = (more = {}): VrmShape =>
      tail && `${tail}` !== `${offset}`
        ? { capsule: { offset, tail, radius, ...more } }
        : { sphere: { offset, radius, ...more } };
    if (!normal && !inside) return { node, shape: round() };
    const fallback = { offset: addScaled(offset!, normalized(normal ?? [0, 1, 0]), -VAST), radius: normal ? VAST : 0 };
    const shape = normal ? { plane: { offset, normal } } : round({ inside });
    return { node, shape: { sphere: fallback }, extensions: { [EXTENDED_COLLIDER]: { specVersion: "1.0", shape } } };
  }
}

function numberIn(known: Map<string, number>, value: object): number {
  const text = JSON.stringify(value);
  return known.get(text) ?? known.set(text, known.size).get(text)!;
}

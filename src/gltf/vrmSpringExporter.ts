import type { Node } from "@babylonjs/core/node.js";
import type { GLTFExporter } from "@babylonjs/serializers/glTF/2.0/glTFExporter.js";
import type { IGLTFExporterExtensionV2 } from "@babylonjs/serializers/glTF/2.0/glTFExporterExtension.js";
import type { INode } from "babylonjs-gltf2interface";
import { springsIn } from "../components/springs/springBoneBehavior.js";
import type { SpringShape } from "../components/springs/springOptions.js";
import type { Springs } from "../components/springs/springs.js";
import { addScaled, normalized, type Vec3 } from "../kernel/core.js";
import { negatedInX } from "./springSnapshots.js";
import { EXTENDED_COLLIDER, SPRING_BONE, type VrmCollider, type VrmShape, type VrmSprings } from "./vrmSpringFormat.js";

/** For players without the extended colliders: the radius of a sphere that stands in for a plane, in metres. */
const VAST = 1000;

const flipped = (vector: Vec3, isFlipped: boolean): Vec3 => (isFlipped ? negatedInX(vector) : vector);

/** Writes the scene's running springs as VRMC_springBone, for other players. */
export class VrmSpringExporter implements IGLTFExporterExtensionV2 {
  readonly name = SPRING_BONE;
  readonly required = false;
  enabled = true;
  private readonly exporter: GLTFExporter;
  private readonly mirrored = new Set<Node>();
  private numbers = new Map<Node, number>();
  private readonly springs: NonNullable<VrmSprings["springs"]> = [];
  /** By their JSON, so that each is written once. */
  private readonly colliders = new Map<string, number>();
  private readonly groups = new Map<string, number>();

  constructor(exporter: GLTFExporter) {
    this.exporter = exporter;
  }

  get wasUsed(): boolean {
    return this.springs.length > 0;
  }

  async postExportNodeAsync(
    _: string,
    node: INode,
    source: Node,
    numbers: Map<Node, number>,
    mirrored: boolean,
  ): Promise<INode> {
    this.numbers = numbers;
    if (mirrored) this.mirrored.add(source);
    return node;
  }

  async preGenerateBinaryAsync(): Promise<void> {
    for (const springs of springsIn(this.exporter._babylonScene))
      springs.plan.chains.forEach((_, chain) => this.addChain(springs, chain));
  }

  onExporting(): void {
    const { _glTF: gltf } = this.exporter;
    const [colliders, colliderGroups] = [this.colliders, this.groups].map((known) =>
      [...known.keys()].map((text) => JSON.parse(text)),
    );
    gltf.extensions![SPRING_BONE] = {
      specVersion: "1.0",
      ...(colliders.length > 0 && { colliders, colliderGroups }),
      springs: this.springs,
    };
    if (colliders.some(({ extensions }) => extensions)) gltf.extensionsUsed!.push(EXTENDED_COLLIDER);
  }

  dispose(): void {}

  private addChain(springs: Springs, index: number): void {
    const { plan, solver } = springs;
    const { name, joints, tip, center, shapes = [] } = plan.chains[index];
    const nodes = joints.map((joint) => this.numbers.get(joint as Node)!);
    if (nodes.includes(undefined!)) return;
    if (tip) {
      // Version 1.0 turns a joint only if another comes after it.
      const { _nodes: all } = this.exporter;
      const last = all[nodes.at(-1)!];
      const translation = [...flipped(tip, this.mirrored.has(joints.at(-1) as Node))];
      nodes.push(all.push({ name: `${last.name ?? ""}_end`, translation }) - 1);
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
    const isMirrored = !this.exporter._babylonScene.useRightHandedSystem;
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
          gravityDir: flipped(gravityDirection, isMirrored),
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

import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import { checkClothOptions, DrapeError, type Fabric, type FabricName, type MeshData } from "../../kernel/core.js";
import { DrapeBehavior } from "../drapeBehavior.js";
import type { VectorLike } from "../vectors.js";
import { Cloth } from "./cloth.js";
import { CLOTH_BEHAVIOR_PARAMETERS, type ClothBehaviorOptions, type ColliderEntry, type Limit, type Pins } from "./clothOptions.js";
import type { Grab } from "./grabs.js";

/**
 * Makes a mesh cloth. On a garment it finds its own pins and colliders. Each option is also a property that can be
 * changed while the cloth runs. Added to the parent of a glTF mesh's primitives, it treats them as one surface.
 * @example
 * dress.addBehavior(new ClothBehavior());
 * flag.addBehavior(new ClothBehavior({ fabric: "silk", pins: "left", wind: [6, 0, 1] }));
 */
export class ClothBehavior extends DrapeBehavior<ClothBehaviorOptions, Cloth> {
  declare fabric: FabricName | Partial<Fabric>;
  declare pins: Pins;
  declare maxDistance: Limit;
  declare backstop: Limit;
  declare colliders: "auto" | readonly ColliderEntry[];
  declare thickness: "auto" | number;
  declare friction: number | undefined;
  declare damping: number;
  declare gravity: VectorLike;
  declare wind: VectorLike;
  declare gustiness: number;
  declare airDrag: number;
  declare substeps: number;
  declare longRangeAttachments: boolean;
  declare sleep: boolean;

  static {
    this.defineOptions(this.prototype, CLOTH_BEHAVIOR_PARAMETERS);
  }

  constructor(options: ClothBehaviorOptions & { enabled?: boolean } = {}) {
    super("Cloth", CLOTH_BEHAVIOR_PARAMETERS, options);
  }

  /** Puts the cloth back on its skinned shape, at rest, and lets go of any grab. */
  reset(): void {
    this.work?.reset();
  }

  /** Treats the mesh's move in the coming frame as a jump: the cloth comes along as it is. Long jumps need no call. */
  teleport(): void {
    this.work?.teleport();
  }

  /** Takes hold of the cloth within `radius` metres of a point of the world, or of its nearest free vertex. */
  grab(point: VectorLike, radius = 0): Grab {
    return this.running("grab").grab(point, radius);
  }

  /** The cloth as it is drawn now, in the space of the node it is on, with the mesh's own faces and vertex order. */
  bake(): MeshData {
    return this.running("bake").bake(this.attachedNode!);
  }

  protected override check(options: ClothBehaviorOptions): void {
    checkClothOptions(CLOTH_BEHAVIOR_PARAMETERS, options, this.subject);
  }

  protected start(node: TransformNode): Cloth {
    this.check(this.options); // a vector or a list may have been edited in place
    return new Cloth(node, this.options, this.subject);
  }

  protected change(cloth: Cloth, options: ClothBehaviorOptions, key: keyof ClothBehaviorOptions): void {
    cloth.change(options, key);
  }

  private running(action: string): Cloth {
    if (this.work) return this.work;
    throw new DrapeError("INVALID_STATE", `${this.subject}: there is no cloth to ${action}. Add it to a mesh, enable it, and await whenReadyAsync().`);
  }
}

import type { Bone } from "@babylonjs/core/Bones/bone.js";
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import {
  checkClothOptions,
  checkOption,
  DrapeError,
  type Fabric,
  type FabricName,
  type MeshData,
} from "../../kernel/core.js";
import { tellUnits } from "../avatar/units.js";
import { DrapeBehavior } from "../behavior/drapeBehavior.js";
import { meshesAt, meshesOf, withoutLevels } from "../mesh/findMeshes.js";
import type { VectorLike } from "../scene/vectors.js";
import type { Cloth } from "./cloth.js";
import {
  CLOTH_BEHAVIOR_PARAMETERS,
  type ClothBehaviorOptions,
  type Colliders,
  type ExplicitPins,
  type Limit,
  type Pins,
} from "./clothOptions.js";
import { ClothShare } from "./clothShare.js";
import { type ClothStats, type ClothView, limitsOf, shapeOf, statsOf, type VertexLimits, viewOf } from "./clothView.js";
import { grab, pinTo } from "./holding.js";
import type { Grab, Hold } from "./holds.js";

const SECONDS = CLOTH_BEHAVIOR_PARAMETERS.settleTime;

/**
 * Makes a mesh cloth. On a garment it finds its own pins and colliders. Each option is also a property that can be
 * changed while the cloth runs. Added to the parent of a glTF mesh's primitives, it treats them as one surface.
 * @example
 * dress.addBehavior(new ClothBehavior());
 * flag.addBehavior(new ClothBehavior({ fabric: "silk", pins: "left", wind: [6, 0, 1] }));
 */
export class ClothBehavior extends DrapeBehavior<ClothBehaviorOptions, ClothShare> {
  declare fabric: FabricName | Partial<Fabric>;
  declare pins: Pins;
  declare maxDistance: Limit;
  declare backstop: Limit;
  declare animDrive: Limit;
  declare colliders: Colliders;
  declare thickness: "auto" | number;
  declare friction: number | undefined;
  declare damping: number;
  declare gravity: VectorLike;
  declare wind: VectorLike;
  declare gustiness: number;
  declare airDrag: number;
  declare substeps: number;
  declare longRangeAttachments: boolean;
  declare selfCollision: boolean;
  declare selfDistance: number | undefined;
  declare sleep: boolean;
  declare proxy: "auto" | false | number | TransformNode;
  declare inertia: number;
  declare turnInertia: number;
  declare maxSpeed: number;
  declare maxTurnSpeed: number;
  declare blend: number;
  declare settleTime: number;
  declare lod: "auto" | boolean;
  declare lodSize: number;
  declare worker: boolean;
  private isPaused = false;
  private view: ClothView | undefined;

  static {
    this.defineOptions(this.prototype, CLOTH_BEHAVIOR_PARAMETERS);
  }

  constructor(options: ClothBehaviorOptions & { enabled?: boolean } = {}) {
    super("Cloth", CLOTH_BEHAVIOR_PARAMETERS, options);
  }

  /** While true, no time passes for the cloth: it keeps its shape, and its pose carries it along. */
  get paused(): boolean {
    return this.isPaused;
  }

  set paused(value: boolean) {
    this.isPaused = Boolean(value);
    if (this.work) this.work.paused = this.isPaused;
    this.onChangedObservable.notifyObservers("paused");
  }

  /** Live figures; undefined while it is not running. */
  get stats(): ClothStats | undefined {
    return this.work && statsOf(this.work.cloth);
  }

  override attach(node: TransformNode): void {
    if (!this.attachedNode) tellUnits(meshesAt(node));
    super.attach(node);
  }

  /** Lets `seconds` pass for this cloth alone, paused or not. */
  step(seconds = 1 / 60): void {
    checkOption(SECONDS, "seconds", seconds, this.subject);
    this.running("step").step(seconds);
  }

  /** Lets the cloth fall into place for `seconds`, with everything round it standing still. */
  settle(seconds = 2): void {
    checkOption(SECONDS, "seconds", seconds, this.subject);
    this.running("settle").settle(seconds);
  }

  /** The simulation as it stands, for drawing overlays. */
  inspect(): ClothView {
    return (this.view = viewOf(this.running("inspect"), this.work!.meshes, this.view));
  }

  /** Each drawn vertex's `maxDistance` and `backstop` in metres and `animDrive` in Hz, with "auto" and the pins worked in. */
  limits(): VertexLimits {
    return limitsOf(this.running("read"), this.work!.meshes);
  }

  /** Puts the cloth back on its skinned shape, at rest, and lets go of any hold. */
  reset(): void {
    this.work?.cloth.reset();
  }

  /** Treats the mesh's move in the coming frame as a jump: the cloth comes along as it is. Long jumps need no call. */
  teleport(): void {
    this.work?.cloth.teleport();
  }

  /** Takes hold of the cloth within `radius` metres of a point of the world, or of its nearest free vertex. */
  grab(point: VectorLike, radius = 0): Grab {
    return grab(this.running("grab"), point, radius, this.subject);
  }

  /** Pins vertices, where they are now, to a node or a bone, until the hold is released or the node is disposed. */
  pinTo(pins: ExplicitPins, node: TransformNode | Bone): Hold {
    if (pins === undefined || (pins as Pins) === "auto") {
      throw new DrapeError(
        "INVALID_ARGUMENT",
        `${this.subject}: pinTo needs vertices. Give a side, a list of indices or a function.`,
      );
    }
    this.check({ pins });
    return pinTo(this.running("pin"), pins, this.work!.meshes, node, this.subject);
  }

  /** The cloth as it is drawn now, in the space of the node it is on, with the mesh's own faces and vertex order. */
  bake(): MeshData {
    return shapeOf(this.running("bake"), this.work!.meshes, this.attachedNode!);
  }

  protected override check(options: ClothBehaviorOptions): void {
    checkClothOptions(CLOTH_BEHAVIOR_PARAMETERS, options, this.subject);
  }

  protected start(node: TransformNode): ClothShare {
    this.check(this.options); // a vector or a list may have been edited in place
    const meshes = withoutLevels(meshesOf(node, this.subject));
    const share = new ClothShare(meshes, this.options as Required<ClothBehaviorOptions>, this.subject);
    share.paused = this.isPaused;
    return share;
  }

  protected change(share: ClothShare, options: ClothBehaviorOptions, key: keyof ClothBehaviorOptions): void {
    share.change(options as Required<ClothBehaviorOptions>, key);
  }

  private running(action: string): Cloth {
    if (this.work) return this.work.cloth;
    throw new DrapeError(
      "INVALID_STATE",
      `${this.subject}: there is no cloth to ${action}. Add it to a mesh, enable it, and await whenReadyAsync().`,
    );
  }
}

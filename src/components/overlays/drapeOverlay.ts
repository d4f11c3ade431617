import type { Node } from "@babylonjs/core/node.js";
import type { Scene } from "@babylonjs/core/scene.js";
import {
  checkOptions,
  describe,
  DrapeError,
  flagParameter,
  numberParameter,
  type ParameterTable,
  withDefaults,
} from "../../kernel/core.js";
import type { ClothBehavior } from "../cloth/clothBehavior.js";
import type { ColliderBehavior } from "../colliders/colliderBehavior.js";
import type { ColliderView } from "../colliders/sceneCollider.js";
import { DrapeBehavior } from "../behavior/drapeBehavior.js";
import { meshesAt } from "../mesh/findMeshes.js";
import type { AnyDrapeBehavior } from "../behavior/drapeBehavior.js";
import type { SpringBoneBehavior, SpringView } from "../springs/index.js";
import { drawChains } from "./chainWires.js";
import { COLORS, type Ramp, RAMPS, type Rgba } from "./colors.js";
import { DrawnSurface } from "./drawnSurface.js";
import { HeatMap } from "./heatMap.js";
import { OverlayLayer } from "./overlayLayer.js";
import { Sketch } from "./sketch.js";
import { drawMaxDistances, spreadRings } from "./maxDistanceRings.js";
import { drawFaces, drawShape } from "./wires.js";

/** {@link OVERLAY_PARAMETERS} says what each shows. Those that a Behavior has nothing for show nothing. */
export interface DrapeOverlayOptions {
  colliders?: boolean;
  pins?: boolean;
  tethers?: boolean;
  proxy?: boolean;
  contacts?: boolean;
  strain?: boolean;
  misses?: boolean;
  chains?: boolean;
  hottestStrain?: number;
}

const flag = (help: string): ReturnType<typeof flagParameter> => flagParameter({ default: false, help });

export const OVERLAY_PARAMETERS: ParameterTable<DrapeOverlayOptions> = {
  colliders: flag("What cloth or springs collide with, or a collider's own shape, in green."),
  pins: flag("Pinned particles, as red dots."),
  tethers: flag("How far a sample of particles may go, as rings about their animated places. A taut one is orange."),
  proxy: flag("The mesh that is simulated, in white: the proxy, or else the cloth's own."),
  contacts: flag("Particles that touch a collider, as yellow dots with the way out."),
  strain: flag("A heat map of how much the edges have changed in length, from blue to red. What is pinned is grey."),
  misses: flag(
    "A heat map of a shrinkwrap or a reprojection: red where a vertex found no surface, and green elsewhere.",
  ),
  chains: flag("Spring bones, in yellow with a ring for each radius, and the surfaces that join them, in white."),
  hottestStrain: numberParameter({ default: 0.1, min: 1e-6, max: 10, help: "The strain that is drawn red." }),
};

/** As a share of the view's height. */
const NORMAL_LENGTH = 0.02;
/** A mesh has many more lines than a shape, so they are fainter. */
const MESH_COLLIDER: Rgba = [COLORS.collider[0], COLORS.collider[1], COLORS.collider[2], 0.5];

/**
 * Draws what a Behavior is doing over the scene, in every frame. It changes no mesh or material, and needs no Inspector.
 * Each option is also a property.
 * @example
 * const overlay = new DrapeOverlay(cloth, { colliders: true, pins: true });
 * overlay.strain = true;
 */
export class DrapeOverlay {
  declare colliders: boolean;
  declare pins: boolean;
  declare tethers: boolean;
  declare proxy: boolean;
  declare contacts: boolean;
  declare strain: boolean;
  declare misses: boolean;
  declare chains: boolean;
  declare hottestStrain: number;
  readonly behavior: AnyDrapeBehavior;
  private options: Required<DrapeOverlayOptions>;
  private readonly scene: Scene;
  /** Exists while anything is switched on. */
  private pens: { layer: OverlayLayer; lines: Sketch; dots: Sketch; heat: HeatMap } | undefined;
  /** The surfaces that are being drawn, and the frame in which each was last wanted. */
  private readonly surfaces = new Map<Node, { drawn: DrawnSurface | undefined; frame: number }>();
  private frame = 0;
  private rings: number[] | undefined;
  /** Per drawn vertex. */
  private maxDistances: Float32Array | undefined;
  private heatValues = new Float32Array(0);
  private stopWatching: (() => void) | undefined;

  static {
    for (const key of Object.keys(OVERLAY_PARAMETERS) as (keyof DrapeOverlayOptions)[]) {
      Object.defineProperty(this.prototype, key, {
        configurable: true,
        get(this: DrapeOverlay) {
          return this.options[key];
        },
        set(this: DrapeOverlay, value: unknown) {
          checkOptions(OVERLAY_PARAMETERS, { [key]: value }, "DrapeOverlay");
          this.options = withDefaults(OVERLAY_PARAMETERS, { ...this.options, [key]: value });
          this.followOptions();
        },
      });
    }
  }

  /** The Behavior must be on a mesh. While it is off or removed, nothing is drawn. */
  constructor(behavior: AnyDrapeBehavior, options: DrapeOverlayOptions = {}) {
    if (!(behavior instanceof DrapeBehavior)) {
      throw new DrapeError(
        "INVALID_ARGUMENT",
        `DrapeOverlay: the Behavior is ${describe(behavior)}. Give one of this package's.`,
      );
    }
    if (!behavior.attachedNode) {
      throw new DrapeError(
        "INVALID_STATE",
        "DrapeOverlay: the Behavior is on no mesh. Add it, and await whenReadyAsync().",
      );
    }
    checkOptions(OVERLAY_PARAMETERS, options, "DrapeOverlay");
    this.behavior = behavior;
    this.options = withDefaults(OVERLAY_PARAMETERS, options);
    this.scene = behavior.attachedNode.getScene();
    const observers = [
      this.scene.onDisposeObservable.add(() => this.dispose()),
      behavior.onChangedObservable.add(() => (this.rings = this.maxDistances = undefined)),
    ];
    this.stopWatching = () => observers.forEach((observer) => observer.remove(true));
    this.followOptions();
  }

  dispose(): void {
    this.stopWatching?.();
    this.stopWatching = undefined;
    this.followOptions();
  }

  private followOptions(): void {
    const { pens } = this;
    const isWanted = this.stopWatching !== undefined && Object.values(this.options).includes(true);
    if (isWanted && !pens) {
      const layer = OverlayLayer.join(this.scene, this.draw);
      const [lines, dots] = [new Sketch(layer, "lines", "lines", 0.3), new Sketch(layer, "dots", "dots", 0.12)];
      this.pens = { layer, lines, dots, heat: new HeatMap(layer, "heat") };
    } else if (pens && !isWanted) {
      for (const pen of [pens.lines, pens.dots, pens.heat]) pen.dispose();
      pens.layer.leave(this.draw);
      this.pens = undefined;
      this.frame++;
      this.surfaces.forEach(this.dropIfUnused);
    }
  }

  private readonly draw = (): void => {
    const { behavior, options } = this;
    const { lines, dots, heat } = this.pens!;
    const node = behavior.attachedNode;
    this.frame++;
    if (node?.isEnabled() && behavior.enabled && !behavior.error) {
      // By name, so that a page with overlays bundles only the Behaviors that it uses.
      if (behavior.name === "Cloth") this.drawCloth(behavior as unknown as ClothBehavior, node);
      if (behavior.name === "Collider" && options.colliders)
        this.drawColliders((behavior as ColliderBehavior).inspect());
      if (behavior.name === "SpringBone") this.drawSprings((behavior as unknown as SpringBoneBehavior).inspect());
      const misses = options.misses && (behavior as { misses?: Uint8Array }).misses;
      if (misses) this.drawHeat(node, misses, RAMPS.miss, 1);
    }
    lines.flush();
    dots.flush();
    heat.flush();
    this.surfaces.forEach(this.dropIfUnused);
  };

  private drawCloth(cloth: ClothBehavior, node: Node): void {
    const { options } = this;
    const view = cloth.inspect();
    const { layer, lines, dots } = this.pens!;
    const { particles, maxDistance, contacts, contactNormals: normals } = view;
    if (options.strain) this.drawStrain(cloth, node, view.strain);
    if (options.colliders) this.drawColliders(view.colliders);
    if (options.proxy) drawFaces(lines, layer, particles, view.triangles, COLORS.proxy);
    if (options.tethers) drawMaxDistances(lines, layer, view, (this.rings ??= spreadRings(view)));
    for (let i = 0; options.pins && i < maxDistance.length; i++)
      if (maxDistance[i] === 0) dots.dot(particles, i, COLORS.pin);
    for (let i = 0; options.contacts && i < contacts.length; i += 3) {
      const x = contacts[i],
        y = contacts[i + 1],
        z = contacts[i + 2],
        length = NORMAL_LENGTH * layer.viewHeightAt(x, y, z);
      dots.dot(contacts, i / 3, COLORS.contact);
      lines.point(x, y, z, COLORS.contact);
      lines.point(x + length * normals[i], y + length * normals[i + 1], z + length * normals[i + 2], COLORS.contact);
    }
  }

  private drawSprings(view: SpringView): void {
    const { layer, lines, dots } = this.pens!;
    if (this.options.colliders) this.drawColliders(view.colliders);
    if (this.options.chains) drawChains(lines, dots, layer, view);
  }

  private drawColliders(colliders: readonly ColliderView[]): void {
    const { layer, lines } = this.pens!;
    for (let i = 0; i < colliders.length; i++) {
      const collider = colliders[i];
      const drawn = collider.kind === "mesh" ? this.surfaceOf(collider.node) : undefined;
      if (drawn) drawFaces(lines, layer, drawn.positions, drawn.surface.triangles, MESH_COLLIDER);
      else if (collider.kind !== "mesh") drawShape(lines, layer, collider, COLORS.collider);
    }
  }

  /** The strain of what is pinned is the skinning's, and would draw the eye from the cloth's own. */
  private drawStrain(cloth: ClothBehavior, node: Node, strain: Float32Array): void {
    if (this.maxDistances?.length !== strain.length) {
      this.maxDistances = cloth.limits().maxDistance;
      this.heatValues = new Float32Array(strain.length);
    }
    for (let i = 0; i < strain.length; i++)
      this.heatValues[i] = this.maxDistances[i] > 0 ? Math.abs(strain[i]) : Infinity;
    this.drawHeat(node, this.heatValues, RAMPS.spectrum, this.options.hottestStrain);
  }

  private drawHeat(node: Node, values: ArrayLike<number>, ramp: Ramp, hottest: number): void {
    const drawn = this.surfaceOf(node);
    if (drawn) this.pens!.heat.add(drawn, values, ramp, hottest);
  }

  private surfaceOf(node: Node): DrawnSurface | undefined {
    if (!this.surfaces.has(node)) this.surfaces.set(node, { drawn: DrawnSurface.tryOf(meshesAt(node)), frame: 0 });
    const entry = this.surfaces.get(node)!;
    entry.frame = this.frame;
    return entry.drawn?.update() ? entry.drawn : undefined;
  }

  private readonly dropIfUnused = (
    { drawn, frame }: { drawn: DrawnSurface | undefined; frame: number },
    node: Node,
  ): void => {
    if (frame === this.frame) return;
    drawn?.dispose();
    this.surfaces.delete(node);
  };
}

import type { Ray } from "@babylonjs/core/Culling/ray.js";
import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { meshesOf } from "../../components/mesh/findMeshes.js";
import { DrawnSurface } from "../../components/overlays/drawnSurface.js";
import { areaNormal, meanEdge, MeshBVH, type Vec3 } from "../../kernel/core.js";
import type { AnyBehavior, Changes } from "../selection/behaviors.js";
import type { Channel } from "./channels.js";
import { type MirrorPlane, mirrorPlaneOf } from "./mirror.js";
import { WeightField } from "./weightField.js";

export const TOOLS = ["paint", "erase", "smooth", "gradient"] as const;
export const MIRRORS = ["off", "x", "y", "z"] as const;

export type Tool = (typeof TOOLS)[number];

export interface BrushSettings {
  tool: Tool;
  /** In metres. */
  radius: number;
  strength: number;
  /** What is painted. A gradient or a texture runs from `lowValue` to this. */
  value: number;
  lowValue: number;
  /** Across one of the mesh's own axes. */
  mirror: (typeof MIRRORS)[number];
  connected: boolean;
}

export interface Hit {
  /** Where the mesh is drawn. */
  point: Vector3;
  normal: Vector3;
  /** The same place on the mesh at rest. */
  atRest: Vec3;
}

/** Paints one channel of one Behavior along rays. A stroke is previewed in `values`, and reaches the Behavior when it ends. */
export class Brush {
  readonly behavior: AnyBehavior;
  readonly channel: Channel;
  readonly drawn: DrawnSurface;
  readonly settings: BrushSettings;
  /** The mesh's diagonal, in metres. */
  readonly size: number;
  private readonly commit: (changes: Changes, label: string) => void;
  private readonly planes = new Map<string, MirrorPlane>();
  private field!: WeightField;
  private surface!: DrawnSurface["surface"];
  private tree: MeshBVH | undefined;
  private stroke: { tool: Tool; start: Vec3 } | undefined;
  private isStale = true;
  private readonly stopWatching: () => void;

  /** `commit` sets the options. The brush reads the Behavior again afterwards, so a refusal undoes the preview. */
  constructor(behavior: AnyBehavior, channel: Channel, commit: Brush["commit"]) {
    this.behavior = behavior;
    this.channel = channel;
    this.commit = commit;
    this.drawn = new DrawnSurface(meshesOf(behavior.attachedNode!, "Brush"), "Brush");
    const { positions, triangles } = this.drawn.surface.welded;
    this.size = this.drawn.surface.bounds.diagonal;
    try {
      this.refresh();
    } catch (error) {
      this.drawn.dispose();
      throw error;
    }
    const round = (length: number): number => Number(length.toPrecision(2));
    const radius = round(Math.max(this.size / 20, 1.5 * meanEdge(positions, triangles)));
    const value = channel.unit ? round(channel.span(this.size) / 4) : 1;
    this.settings = { tool: "paint", radius, strength: 1, value, lowValue: 0, mirror: "off", connected: false };
    const observer = behavior.onChangedObservable.add(() => (this.isStale = true));
    this.stopWatching = () => observer.remove(true);
  }

  /** One for each vertex, with the stroke in progress. */
  get values(): Float32Array {
    return this.refresh().values;
  }

  /** The value that a heat map should give its last colour. */
  get highest(): number {
    const { values, channel } = this;
    let highest = channel.unit ? 0 : 1;
    for (let i = 0; i < values.length; i++) if (values[i] > highest && values[i] < Infinity) highest = values[i];
    return highest || channel.span(this.size);
  }

  get isStroking(): boolean {
    return this.stroke !== undefined;
  }

  /** Where each ray first meets the mesh as it is drawn now. Other meshes are not in the way. */
  pick(rays: readonly Ray[]): (Hit | undefined)[] {
    const { drawn } = this;
    if (!drawn.update()) return rays.map(() => undefined);
    this.refresh();
    const { positions } = drawn;
    const { triangles, welded } = this.surface;
    if (this.tree) this.tree.refit(positions);
    else this.tree = new MeshBVH({ positions, indices: triangles });
    const list = (key: "origin" | "direction"): Float32Array =>
      Float32Array.from(rays.flatMap((ray) => ray[key].asArray()));
    const hits = this.tree.raycasts(list("origin"), list("direction"));
    return Array.from(hits.triangles, (triangle, i) => {
      if (triangle < 0) return undefined;
      const [a, b, c] = triangles.subarray(3 * triangle, 3 * triangle + 3);
      const normal = new Float64Array(3);
      areaNormal(positions, a, b, c, normal);
      const atRest = (k: number): number =>
        [a, b, c].reduce(
          (sum, vertex, corner) =>
            sum + hits.barycentrics[3 * i + corner] * welded.positions[3 * welded.pointOfVertex[vertex] + k],
          0,
        );
      const point = Vector3.FromArray(hits.points, 3 * i);
      return { point, normal: Vector3.FromArray(normal).normalize(), atRest: [atRest(0), atRest(1), atRest(2)] };
    });
  }

  press(hit: Hit, tool = this.settings.tool): void {
    this.refresh().beginStroke();
    this.stroke = { tool, start: hit.atRest };
    this.drag(hit);
  }

  drag({ atRest }: Hit): void {
    if (!this.stroke) return;
    const {
      field,
      strength,
      plane,
      stroke: { tool, start },
      settings: { radius, connected, value },
    } = this;
    const dab = { centre: atRest, radius, strength, mirror: plane, connected };
    if (tool === "smooth") field.smooth(dab);
    else if (tool === "gradient") field.gradient(start, atRest, this.range, strength, plane);
    else field.paint(dab, tool === "erase" ? this.channel.erased : value);
  }

  release(): void {
    const tool = this.stroke?.tool;
    this.stroke = undefined;
    if (tool) this.finish(tool);
  }

  /** Drops the stroke in progress. */
  cancel(): void {
    this.stroke = undefined;
    this.isStale = true;
  }

  fill(): void {
    this.apply("fill", (field) => field.fill(this.settings.value, this.strength));
  }

  clear(): void {
    this.apply("clear", (field) => field.fill(this.channel.erased, 1));
  }

  smoothAll(): void {
    this.apply("smooth", (field) => field.smooth(this.strength));
  }

  /** Copies one half onto the other, across the mirror's axis, or x if it is off. */
  mirror(fromSide: 1 | -1): void {
    this.apply("mirror", (field) => field.mirror(this.plane ?? this.planeAcross("x"), fromSide));
  }

  /** Takes a weight for each vertex: 0 is `lowValue`, and 1 is `value`. */
  assign(weights: ArrayLike<number>): void {
    this.apply("import", (field) => field.assign(weights, this.range, this.strength));
  }

  dispose(): void {
    this.stopWatching();
    this.tree?.dispose();
    this.drawn.dispose();
  }

  private get strength(): number {
    return this.channel.binary ? 1 : this.settings.strength;
  }

  private get range(): [number, number] {
    return [this.settings.lowValue, this.settings.value];
  }

  private get plane(): MirrorPlane | undefined {
    return this.settings.mirror === "off" ? undefined : this.planeAcross(this.settings.mirror);
  }

  private planeAcross(axis: string): MirrorPlane {
    if (!this.planes.has(axis)) this.planes.set(axis, mirrorPlaneOf(this.surface, "xyz".indexOf(axis)));
    return this.planes.get(axis)!;
  }

  private apply(verb: string, change: (field: WeightField) => void): void {
    this.drawn.update();
    this.refresh().beginStroke();
    change(this.field);
    this.finish(verb);
  }

  private finish(verb: string): void {
    const { field, channel, behavior } = this;
    if (!field.hasChanged) return;
    this.isStale = true;
    this.commit(channel.changesFor(behavior, field.values), `${verb} ${channel.label.toLowerCase()}`);
  }

  /**
   * Reads the Behavior again if it has changed. The rest shape is kept while the vertices are the same ones: a
   * shrinkwrap moves them after each stroke, and may fold them together.
   */
  private refresh(): WeightField {
    const {
      channel,
      drawn: { surface },
    } = this;
    if (this.surface?.vertexCount !== surface.vertexCount) {
      this.surface = surface;
      this.tree?.dispose();
      this.tree = undefined;
      this.planes.clear();
      this.cancel();
    }
    // A Behavior that is not running has no values to read, and a panel may ask once more before it closes.
    const { enabled, attachedNode, error } = this.behavior;
    if (!this.isStale || this.stroke || (this.field && (!enabled || !attachedNode || error))) return this.field;
    const values = Float32Array.from(channel.read(this.behavior, surface.vertexCount));
    const ceiling = values.reduce(
      (most, value) => (value < Infinity ? Math.max(most, value) : most),
      channel.span(this.size),
    );
    this.isStale = false;
    return (this.field = new WeightField(this.surface.welded, values, { binary: channel.binary, ceiling }));
  }
}

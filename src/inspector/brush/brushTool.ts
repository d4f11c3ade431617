import { PointerEventTypes, type PointerInfoPre } from "@babylonjs/core/Events/pointerEvents.js";
import { Vector2, Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import type { Scene } from "@babylonjs/core/scene.js";
import { type Ramp, RAMPS, type Rgba } from "../../components/overlays/colors.js";
import { HeatMap } from "../../components/overlays/heatMap.js";
import { OverlayLayer } from "../../components/overlays/overlayLayer.js";
import { Sketch } from "../../components/overlays/sketch.js";
import { drapeSettingsOf } from "../../components/scene/sceneSettings.js";
import { rayThrough } from "../selection/picking.js";
import type { Brush, Hit } from "./brush.js";

/** A fast drag is filled in with dabs this many pixels apart, up to a limit for each event. */
const DAB_SPACING = 4;
const MOST_DABS = 64;
/** The button may come up off the canvas, or while another window has the focus. */
const ENDS_OF_DRAG = ["pointerup", "pointercancel", "blur"];
const CURSOR: Rgba = [1, 1, 1, 1];
const CURSOR_CORE: Rgba = [1, 1, 1, 0.45];
const IN_OR_OUT: Ramp = [
  [0.62, 0.68, 0.75, 1],
  [1, 0.16, 0.2, 1],
];

export const rampOf = ({ channel }: Brush): Ramp => (channel.binary ? IN_OR_OUT : RAMPS.spectrum);

/** Puts a brush under the pointer, and shows its values and its cursor. A drag that starts off the mesh is the camera's. */
export class BrushTool {
  readonly brush: Brush;
  /** Where the pointer is on the mesh. */
  private hit: Hit | undefined;
  private pressed: Hit | undefined;
  private ownsTap = false;
  private readonly scene: Scene;
  private readonly layer: OverlayLayer;
  private readonly heat: HeatMap;
  private readonly cursor: Sketch;
  private readonly pointer = new Vector2();
  private readonly axes = [new Vector3(), new Vector3()];
  private readonly stopListening: () => void;
  private readonly onError: (error: unknown) => void;

  constructor(brush: Brush, onError: (error: unknown) => void) {
    const scene = (this.scene = brush.drawn.meshes[0].getScene());
    this.brush = brush;
    this.onError = onError;
    this.layer = OverlayLayer.join(scene, this.draw);
    // Cloth is outermost. Anything else may be painted through what covers it.
    this.heat = new HeatMap(this.layer, "paint", brush.behavior.name === "Cloth" ? 0 : 1);
    this.cursor = new Sketch(this.layer, "brush", "lines", 1);
    const observer = scene.onPrePointerObservable.add((info) => this.guard(() => this.onPointer(info)));
    const page = scene.getEngine().getRenderingCanvas()?.ownerDocument.defaultView;
    const release = (): void => this.guard(() => brush.release());
    for (const type of ENDS_OF_DRAG) page?.addEventListener(type, release);
    this.stopListening = () => {
      observer.remove(true);
      for (const type of ENDS_OF_DRAG) page?.removeEventListener(type, release);
    };
  }

  dispose(): void {
    this.stopListening();
    this.heat.dispose();
    this.cursor.dispose();
    this.layer.leave(this.draw);
    this.brush.dispose();
  }

  private guard(act: () => void): void {
    try {
      act();
    } catch (error) {
      this.brush.cancel();
      this.onError(error);
    }
  }

  private onPointer(info: PointerInfoPre): void {
    const { brush } = this;
    const { type, event, localPosition } = info;
    const wasStroking = brush.isStroking;
    if (info.skipOnPointerObservable && !wasStroking) return; // a gizmo has it
    if (type === PointerEventTypes.POINTERMOVE) {
      for (const hit of this.moveTo(localPosition, wasStroking)) brush.drag(hit);
    } else if (type === PointerEventTypes.POINTERDOWN && event.button === 0 && !event.altKey) {
      [this.pressed] = this.moveTo(localPosition, false);
      this.ownsTap = this.pressed !== undefined;
      const tool = event.shiftKey ? "smooth" : event.ctrlKey || event.metaKey ? "erase" : brush.settings.tool;
      if (this.pressed) brush.press(this.pressed, tool);
    } else if (type === PointerEventTypes.POINTERUP && event.button === 0) {
      brush.release();
    }
    const isTap = type === PointerEventTypes.POINTERTAP || type === PointerEventTypes.POINTERDOUBLETAP;
    if (isTap ? this.ownsTap : wasStroking || brush.isStroking) info.skipOnPointerObservable = true;
  }

  /** The places on the mesh under the pointer: at the end of its move, or along all of it. */
  private moveTo(end: Vector2, isWholeWay: boolean): Hit[] {
    const { scene, pointer } = this;
    const length = isWholeWay ? Math.min(MOST_DABS, Math.ceil(Vector2.Distance(pointer, end) / DAB_SPACING)) || 1 : 1;
    const hits = this.brush.pick(
      Array.from({ length }, (_, i) => {
        const { x, y } = Vector2.Lerp(pointer, end, (i + 1) / length);
        return rayThrough(scene, x, y);
      }),
    );
    pointer.copyFrom(end);
    this.hit = hits.at(-1);
    return hits.filter((hit) => hit !== undefined);
  }

  private readonly draw = (): void => {
    const { brush, heat, cursor } = this;
    if (brush.behavior.enabled && !brush.behavior.error && brush.drawn.update()) {
      heat.add(brush.drawn, brush.values, rampOf(brush), brush.highest);
      if (this.hit) this.drawCursor(this.hit);
    }
    heat.flush();
    cursor.flush();
  };

  private drawCursor({ point, normal }: Hit): void {
    const {
      cursor,
      pressed,
      axes: [u, v],
      brush: { settings, isStroking, channel },
    } = this;
    normal.getNormalToRef(u).normalize();
    Vector3.CrossToRef(normal, u, v);
    if (settings.tool !== "gradient") {
      const radius = settings.radius * drapeSettingsOf(this.scene).unitsPerMetre;
      cursor.arc(point, u, v, radius, CURSOR);
      if (!channel.binary) cursor.arc(point, u, v, radius / 2, CURSOR_CORE);
      return;
    }
    cursor.arc(point, u, v, this.layer.viewHeightAt(point.x, point.y, point.z) / 100, CURSOR);
    if (!isStroking || !pressed) return;
    cursor.point(pressed.point.x, pressed.point.y, pressed.point.z, CURSOR);
    cursor.point(point.x, point.y, point.z, CURSOR);
  }
}

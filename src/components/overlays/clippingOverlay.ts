import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { Scene } from "@babylonjs/core/scene.js";
import { checkOption, describe, DrapeError, isList, numberParameter } from "../../kernel/core.js";
import type { ClippingRegion } from "../clipping/report.js";
import { RAMPS } from "./colors.js";
import { DrawnSurface } from "./drawnSurface.js";
import { HeatMap } from "./heatMap.js";
import { OverlayLayer } from "./overlayLayer.js";

const HOTTEST = numberParameter({
  default: 0.02,
  min: 1e-9,
  max: 1e9,
  unit: "m",
  help: "The depth that is drawn fully red.",
});
export const CLIPPING_OVERLAY_PARAMETERS = { hottest: HOTTEST };
const HIDDEN_OPACITY = 0.45;

/**
 * A heat map of clipping regions, from yellow to red by depth, on the meshes as they move. What a garment hides shows
 * faintly through it. It changes no mesh or material.
 * @example
 * const overlay = new ClippingOverlay(scene);
 * overlay.regions = (await findClippingAsync([body, shirt])).regions;
 */
export class ClippingOverlay {
  private readonly layer: OverlayLayer;
  private readonly heat: HeatMap;
  private shown: readonly ClippingRegion[] = [];
  private parts: { drawn: DrawnSurface; depths: Float32Array }[] = [];
  private redDepth = HOTTEST.default as number;
  private readonly leaveScene: () => void;

  constructor(scene: Scene, regions: readonly ClippingRegion[] = []) {
    checkRegions(regions);
    this.layer = OverlayLayer.join(scene, this.draw);
    this.heat = new HeatMap(this.layer, "clipping", HIDDEN_OPACITY);
    const observer = scene.onDisposeObservable.add(() => this.dispose());
    this.leaveScene = () => observer.remove(true);
    this.regions = regions;
  }

  /** A report's `regions` or `remaining`, or some of them. */
  get regions(): readonly ClippingRegion[] {
    return this.shown;
  }

  set regions(regions: readonly ClippingRegion[]) {
    checkRegions(regions);
    const deepest = new Map<AbstractMesh, Float32Array>();
    for (const { mesh, vertices, depths } of regions) {
      if (!deepest.has(mesh)) deepest.set(mesh, new Float32Array(mesh.getTotalVertices()).fill(NaN));
      const ofMesh = deepest.get(mesh)!;
      // A vertex that is only nearer than the clearance is not through.
      vertices.forEach((vertex, i) => depths[i] > 0 && !(ofMesh[vertex] > depths[i]) && (ofMesh[vertex] = depths[i]));
    }
    for (const { drawn } of this.parts) drawn.dispose();
    this.shown = regions;
    this.parts = [...deepest].flatMap(([mesh, depths]) => {
      const drawn = DrawnSurface.tryOf([mesh]);
      return drawn ? [{ drawn, depths }] : [];
    });
  }

  /** The depth that is drawn fully red, in metres. */
  get hottest(): number {
    return this.redDepth;
  }

  set hottest(depth: number) {
    checkOption(HOTTEST, "hottest", depth, "ClippingOverlay");
    this.redDepth = depth ?? HOTTEST.default;
  }

  dispose(): void {
    this.regions = [];
    this.leaveScene();
    this.heat.dispose();
    this.layer.leave(this.draw);
  }

  private readonly draw = (): void => {
    for (let i = 0; i < this.parts.length; i++) {
      const { drawn, depths } = this.parts[i];
      if (drawn.meshes[0].isEnabled() && drawn.update()) this.heat.add(drawn, depths, RAMPS.fault, this.redDepth);
    }
    this.heat.flush();
  };
}

function checkRegions(regions: readonly ClippingRegion[]): void {
  if (
    Array.isArray(regions) &&
    regions.every((region) => region?.mesh && isList(region.vertices) && isList(region.depths))
  )
    return;
  throw new DrapeError(
    "INVALID_ARGUMENT",
    `ClippingOverlay: the regions are ${describe(regions)}. Give a report's regions.`,
  );
}

import type { AnimationGroup } from "@babylonjs/core/Animations/animationGroup.js";
import type { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import { ClippingFixBehavior, ClippingOverlay, type ClippingRegion, fixClippingAsync } from "babylon-drape";
import type { Stage } from "../host/sample.js";

export interface Layer {
  name: string;
  meshes: Mesh[];
}

function summary(regions: ClippingRegion[]): string {
  const through = regions.reduce(
    (sum, { depths, area }) => sum + (area * depths.filter((depth) => depth > 0).length) / depths.length,
    0,
  );
  return `${Math.round(1e4 * through)} cm²`;
}

/** Fixes the layers, innermost first, and gives the panel a switch for each garment, for the fix and for a heat map. */
export async function offerClippingFix(
  { scene, panel, signal }: Stage,
  layers: Layer[],
  animationGroups: AnimationGroup[],
): Promise<void> {
  const report = await fixClippingAsync(
    layers.map(({ meshes }) => meshes),
    {
      animationGroups,
      poses: 24, // half the default, for a shorter wait
      signal,
      onProgress: (done) => panel.say(`Looking for clipping: ${Math.round(100 * done)}%`),
    },
  );

  const meshes = layers.flatMap((layer) => layer.meshes),
    heatMap = new ClippingOverlay(scene);
  const fixes = meshes.flatMap(({ behaviors }) =>
    behaviors.filter((behavior) => behavior instanceof ClippingFixBehavior),
  );
  let fixed = true,
    heat = false;
  const refresh = (): void => {
    for (const fix of fixes) fix.enabled = fixed;
    const regions = (fixed ? report.remaining : report.regions).filter(({ against }) => against[0].isEnabled());
    heatMap.regions = heat ? regions : [];
    panel.say(
      heat
        ? `The worst of ${report.poses} poses: yellow is just through, and red is ${1000 * heatMap.hottest} mm or more.`
        : `${summary(report.regions)} clipped in some of ${report.poses} poses, and ${summary(report.remaining)} still does. ` +
            `The search took ${(report.milliseconds / 1000).toFixed(1)} s.`,
    );
  };

  panel.choice(["before", "after"], "after", (state) => ((fixed = state === "after"), refresh()));
  panel.toggle("Heat map", false, (on) => ((heat = on), refresh()));
  for (const { name, meshes: parts } of layers.slice(1)) {
    panel.toggle(name, true, (on) => (parts.forEach((mesh) => mesh.setEnabled(on)), refresh()));
  }
  refresh();
}

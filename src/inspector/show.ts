import type { Scene } from "@babylonjs/core/scene.js";
import { type InspectorOptions, type InspectorToken, ShowInspector } from "@babylonjs/inspector";
import { DrapeInspectorService } from "./service.js";
import { closingCleanly } from "./workarounds.js";

export function show(scene: Scene, options: Partial<InspectorOptions>): InspectorToken {
  const others: unknown[] = (options as { serviceDefinitions?: unknown[] }).serviceDefinitions ?? [];
  const serviceDefinitions = [...new Set([...others, DrapeInspectorService])];
  return closingCleanly(scene, () => ShowInspector(scene, { ...options, serviceDefinitions }));
}

import type { Scene } from "@babylonjs/core/scene.js";
import { type InspectorOptions, type InspectorToken, ShowInspector } from "@babylonjs/inspector";
import { DrapeInspectorService } from "./service.js";

export function show(scene: Scene, options: Partial<InspectorOptions>): InspectorToken {
  const others: unknown[] = (options as { serviceDefinitions?: unknown[] }).serviceDefinitions ?? [];
  return ShowInspector(scene, { ...options, serviceDefinitions: [...new Set([...others, DrapeInspectorService])] });
}

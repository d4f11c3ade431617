// A clipping fix adds morph targets to a mesh. They are not the artist's, so they are kept apart from its shape.
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { MorphTarget } from "@babylonjs/core/Morph/morphTarget.js";
import type { Surface } from "./surface.js";

/** Whether the pose drives each. A target is known by its array of positions, which Babylon's clones of it share. */
const shapes = new WeakMap<object, boolean>();

/** A mesh's driven targets, at their present influences. */
export interface Corrector {
  /** Gives a surface's points with those of one of its meshes corrected. It leaves `points` as they are. */
  correct(surface: Surface, source: number, points: Float32Array): Float32Array;
  /** Adds to the mesh's own vertices. */
  addTo(positions: Float32Array): void;
}

export const correctors = new WeakMap<AbstractMesh, Corrector>();

export function hasCorrectors({ sources }: Surface): boolean {
  for (let s = 0; s < sources.length; s++) if (correctors.has(sources[s].mesh)) return true;
  return false;
}

/** A surface's points before skinning, with every driven target added; `points` itself if none is on. */
export function corrected(surface: Surface, points: Float32Array): Float32Array {
  for (let s = 0; s < surface.sources.length; s++)
    points = correctors.get(surface.sources[s].mesh)?.correct(surface, s, points) ?? points;
  return points;
}

export function markCorrective(target: MorphTarget, isDriven: boolean): void {
  shapes.set(target.getPositions()!, isDriven);
}

/** Such a target changes with every pose. It is part of the skinning, and not of the shape that is skinned. */
export const isDriven = (target: MorphTarget): boolean => shapes.get(target.getPositions()!) === true;

export const isCorrective = (target: MorphTarget): boolean => shapes.has(target.getPositions()!);

/** An export bakes a fix into a file, where it has no owner, and only its name tells it from the artist's targets. */
export const nameOfCorrective = (over: string): string => `ClippingFix: ${over}`;
export const isBakedCorrective = (target: MorphTarget): boolean => !!target.name?.startsWith(nameOfCorrective(""));

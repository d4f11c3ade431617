// Worn cloth gets out of the body's way by colliding, as far as it is free to move. A dent that was left under it there
// would be seen when it swings away. Towards the pinned part the slack runs out, and the dent comes back by as much.
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import { MAX_LAYER_VERTICES, TriangleTree } from "../../kernel/core.js";
import { type LiveCloth, liveCloths } from "../colliders/liveCloths.js";
import { MeshSource } from "../mesh/meshSource.js";
import { compose, invert, transformPoint } from "../scene/affine.js";
import { scaleOf } from "../avatar/anatomy.js";

/** The cloth needs the rest of its max distance for its thickness, and to swing. */
const SHARE_OF_MAX_DISTANCE = 0.5;
const SUBJECT = "ClippingFixBehavior";

const wornClothOf = (garment: AbstractMesh): LiveCloth | undefined => {
  const cloth = liveCloths.get(garment);
  return cloth?.garment.outfit && cloth;
};

/** How much of a mesh's dents the garments that are cloth make needless. */
export class ClothSlack {
  private readonly mesh: AbstractMesh;
  private garments: AbstractMesh[] = [];
  private limits: (Float32Array | undefined)[] = [];
  private readonly slacks = new Map<AbstractMesh, Float32Array>();

  constructor(mesh: AbstractMesh) {
    this.mesh = mesh;
  }

  /** `garments` are those that dent it. */
  watch(garments: AbstractMesh[]): void {
    this.garments = garments;
    this.limits = garments.map(() => undefined);
    this.slacks.clear();
  }

  /** True if a garment has become cloth, has stopped being it, or has other limits. Otherwise it only reads. */
  update(): boolean {
    const { garments, limits, slacks, mesh } = this;
    let changed = false;
    for (let i = 0; i < garments.length; i++) {
      const cloth = mesh.isDisposed() || garments[i].isDisposed() ? undefined : wornClothOf(garments[i]);
      if (cloth?.plan.limits.maxDistance === limits[i]) continue;
      limits[i] = cloth?.plan.limits.maxDistance;
      if (cloth) slacks.set(garments[i], slackUnder(cloth, garments[i], mesh));
      else slacks.delete(garments[i]);
      changed = true;
    }
    return changed;
  }

  /** A dent's offsets, each shortened by the slack of any of the garments that cause it. */
  shorten(offsets: Float32Array, worn: AbstractMesh[]): Float32Array {
    const slacks = worn.flatMap((garment) => this.slacks.get(garment) ?? []);
    if (slacks.length === 0) return offsets;
    return offsets.map((offset, i) => {
      if (offset === 0) return 0;
      const vertex = (i / 3) | 0;
      const depth = Math.hypot(offsets[3 * vertex], offsets[3 * vertex + 1], offsets[3 * vertex + 2]);
      return offset * Math.max(0, 1 - Math.max(...slacks.map((slack) => slack[vertex])) / depth);
    });
  }
}

/** For each vertex, in the mesh's own units, at the nearest place on the cloth. */
function slackUnder({ posed: { surface }, plan }: LiveCloth, garment: AbstractMesh, mesh: AbstractMesh): Float32Array {
  const own = new MeshSource(mesh, SUBJECT, MAX_LAYER_VERTICES);
  const s = surface.sources.findIndex((source) => source.mesh === garment);
  // The figure may have moved since the cloth was read.
  const toCloth = compose(compose(own.bindMatrix(), invert(surface.sources[s].bindMatrix())), surface.bindMatrices[s]);
  const places = new Float32Array(own.base.length);
  if (!toCloth.every(Number.isFinite)) return new Float32Array(own.vertexCount);
  for (let i = 0; i < places.length; i += 3) transformPoint(toCloth, own.base, i, places, i, surface.anchor);
  const tree = new TriangleTree({ positions: surface.welded.positions, indices: surface.welded.triangles });
  const { triangles, barycentrics } = tree.closestPoints(places);
  tree.dispose();
  const share = SHARE_OF_MAX_DISTANCE / scaleOf(toCloth);
  return Float32Array.from(triangles, (triangle, vertex) => {
    let sum = 0;
    for (let k = 0; k < 3; k++) {
      const weight = barycentrics[3 * vertex + k];
      if (weight > 0) sum += weight * plan.limits.maxDistance[tree.triangles[3 * triangle + k]];
    }
    return share * sum;
  });
}

import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import { DrapeError, flipTriangles, MAX_FIT_VERTICES, type MeshData } from "../../kernel/core.js";
import { type Affine, transformDoubles, transformPoint } from "../scene/affine.js";
import { identityOf } from "../mesh/bones.js";
import { liveCloths } from "../colliders/liveCloths.js";
import { bindingOf, DRAWN, type MeshBinding } from "../mesh/meshBinding.js";
import { PosedSurface } from "../mesh/posedSurface.js";
import { Surface } from "../mesh/surface.js";
import { DrapeScene } from "../scene/drapeScene.js";
import { lastWorldOf } from "../scene/world.js";
import type { FitPose } from "./fitOptions.js";
import { isInsideOut, outwardTriangles } from "./outward.js";

/** Where a surface stood: for each joint, the matrix from its mesh's own space to the world. */
export type Stance = readonly Affine[];

const [before, after] = [new Float64Array(3), new Float64Array(3)];

/** Meshes as the kernel wants them: one welded surface in world units, about an origin that it shares with another. */
export class WorldShape {
  readonly surface: Surface;
  /** As of the latest `stand` or `place`, like the three below. */
  readonly points: Float32Array;
  readonly origin = new Float64Array(3);
  /** Each mesh's world matrix. */
  readonly worlds: Affine[];
  stance: Stance;
  private triangles: Uint32Array;
  /** Whether cloth that draws the meshes counts. It does for a target, and not for the meshes under that cloth. */
  private readonly seesCloth: boolean;
  private readonly bindings: (MeshBinding | undefined)[] = [];
  private readonly versions: number[] = [];
  private posed: PosedSurface | undefined;
  private posedStance: Stance = [];

  /** It starts in the bind pose, about its own anchor. */
  constructor(meshes: AbstractMesh[], subject: string, under = DRAWN) {
    const surface = (this.surface = new Surface(meshes, subject, MAX_FIT_VERTICES, undefined, under));
    this.seesCloth = under === DRAWN;
    this.triangles = outwardTriangles(surface);
    this.points = surface.welded.positions.slice();
    this.origin.set(surface.anchor);
    this.worlds = meshes.map((mesh) => lastWorldOf(mesh));
    this.stance = Array.from(
      { length: surface.jointCount },
      (_, joint) => surface.bindMatrices[surface.sourceOfJoint(joint)],
    );
  }

  get mesh(): MeshData {
    return { positions: this.points, indices: this.mirrored ? flipTriangles(this.triangles) : this.triangles };
  }

  get mirrored(): boolean {
    return this.posed?.mirrored ?? false;
  }

  get isCloth(): boolean {
    const { sources } = this.surface;
    for (let s = 0; this.seesCloth && s < sources.length; s++) if (bindingOf(sources[s].mesh)) return true;
    return false;
  }

  /** A place near the surface, as of the latest `poll`. */
  get nearby(): ArrayLike<number> {
    return this.posed?.origin ?? this.surface.anchor;
  }

  /** Turns a target the right way out, if it is a solid whose faces all look away from `points`. */
  faceTowards(points: Float32Array): void {
    if (isInsideOut(this.mesh, points)) this.triangles = flipTriangles(this.triangles);
  }

  /** A mesh that has been disposed, or has another count of vertices than when it was read. */
  findChanged(): AbstractMesh | undefined {
    const { sources } = this.surface;
    for (let s = 0; s < sources.length; s++) {
      const { mesh, authored, vertexCount } = sources[s];
      if (mesh.isDisposed() || authored.geometry?.getTotalVertices() !== vertexCount) return mesh;
    }
    return undefined;
  }

  /** Puts the points in a stance that has been kept. */
  stand(stance: Stance, origin: ArrayLike<number>): void {
    const {
      points,
      surface: {
        influences: { starts, joints, weights },
      },
    } = this;
    const local = this.surface.readPoints(new Float32Array(points.length));
    const place = new Float64Array(3);
    points.fill(0);
    for (let point = 0; point < starts.length - 1; point++) {
      for (let i = starts[point]; i < starts[point + 1]; i++) {
        transformPoint(stance[joints[i]], local, 3 * point, place, 0, origin);
        for (let k = 0; k < 3; k++) points[3 * point + k] += weights[i] * place[k];
      }
    }
    this.stance = stance;
    this.origin.set(origin);
  }

  /** Looks at the meshes as they are now. A transform that is not finite, or has a scale of 0, is "unsound". */
  poll(): "moved" | "still" | "unsound" {
    const { surface, bindings, versions } = this;
    const posed = this.posed ?? this.startPosing();
    if (!posed.update()) return "unsound";
    let { moved } = posed;
    for (let s = 0; this.seesCloth && s < surface.sources.length; s++) {
      const binding = bindingOf(surface.sources[s].mesh);
      const cloth = liveCloths.get(surface.sources[s].mesh);
      if (cloth) cloth.isFollowed = true;
      moved ||= binding !== bindings[s] || (binding?.version ?? 0) !== versions[s];
      bindings[s] = binding;
      versions[s] = binding?.version ?? 0;
    }
    return moved ? "moved" : "still";
  }

  /** Puts the points where the latest `poll` found them. */
  place(origin: ArrayLike<number>): void {
    const {
      points,
      bindings,
      worlds,
      surface: {
        sources,
        sourceOfPoint,
        firstVertices,
        welded: { vertexOfPoint },
      },
    } = this;
    const posed = this.posed!;
    for (let s = 0; s < sources.length; s++) lastWorldOf(sources[s].mesh, worlds[s]);
    const isPlain = !this.isCloth && origin === posed.origin;
    if (isPlain) points.set(posed.points);
    for (let point = 0, at = 0; !isPlain && point < sourceOfPoint.length; point++, at += 3) {
      const s = sourceOfPoint[point];
      const drawn = bindings[s]?.buffers.positions;
      if (drawn) {
        for (let k = 0; k < 3; k++) before[k] = drawn[3 * (vertexOfPoint[point] - firstVertices[s]) + k];
        transformDoubles(worlds[s], before, 0, after, 0);
      } else {
        for (let k = 0; k < 3; k++) after[k] = posed.points[at + k] + posed.origin[k];
      }
      for (let k = 0; k < 3; k++) points[at + k] = after[k] - origin[k];
    }
    this.stance = this.posedStance;
    this.origin.set(origin);
  }

  /** Frees what `poll` needs. The rest stays usable. */
  dispose(): void {
    this.posed?.dispose();
    this.posed = undefined;
  }

  private startPosing(): PosedSurface {
    const { surface } = this;
    const posed = (this.posed = new PosedSurface(surface, DrapeScene.of(surface.sources[0].mesh.getScene())));
    this.posedStance = Array.from({ length: surface.jointCount }, (_, joint) => posed.jointMatrix(joint));
    return posed;
  }
}

/** Puts two shapes, just read, in one pose about one origin. */
export function poseTogether(own: WorldShape, target: WorldShape, pose: FitPose, subject: string): void {
  if (pose === "bind" || (pose === "auto" && shareFigure(own.surface, target.surface)))
    return own.stand(own.stance, target.origin);
  for (const shape of [target, own]) {
    if (shape.poll() === "unsound") {
      const { name } = shape.surface.sources[0].mesh;
      throw new DrapeError(
        "NON_FINITE",
        `${subject}: a bone of "${name}" is not finite, or has a scale of 0. Mend its pose first.`,
      );
    }
    shape.place(target.nearby);
  }
}

function shareFigure(one: Surface, other: Surface): boolean {
  const nodesOf = ({ sources }: Surface): object[] =>
    sources.flatMap(({ skeleton, carrier }) => (skeleton ?? carrier?.skeleton)?.bones.map(identityOf) ?? []);
  const nodes = new Set(nodesOf(one));
  return nodesOf(other).some((node) => nodes.has(node));
}

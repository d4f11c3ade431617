import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import { Logger } from "@babylonjs/core/Misc/logger.js";
import type { Scene } from "@babylonjs/core/scene.js";
import {
  boundsOf, ClothSolver, flipTriangles, type Limits, MAX_CLOTH_VERTICES, meanEdge, type MeshData, type SolverSettings, vertexNormals, windAlike,
} from "../../kernel/core.js";
import { determinant, invert, transformPoint } from "../affine.js";
import type { ColliderRequest } from "../colliders/colliderPool.js";
import { meshesOf } from "../mesh/findMeshes.js";
import { MeshBinding } from "../mesh/meshBinding.js";
import { PosedSurface } from "../mesh/posedSurface.js";
import { Surface } from "../mesh/surface.js";
import { SurfaceWriter } from "../mesh/surfaceWriter.js";
import { type Client, Scheduler } from "../scheduler.js";
import { sameVector, toTuple, type VectorLike } from "../vectors.js";
import { ClothColliders, listedRequests, wearerRequests } from "./clothColliders.js";
import { findLimits } from "./clothLimits.js";
import { CLOTH_BEHAVIOR_PARAMETERS, type ClothBehaviorOptions } from "./clothOptions.js";
import { NOMINAL_HEIGHT, settingsOf } from "./clothSettings.js";
import { type Grab, Grabs } from "./grabs.js";
import { type Outfit, readOutfit } from "./outfit.js";
import { PoseWatcher } from "./poseWatcher.js";
import { meshesWornWith } from "./wearer.js";

/** A garment's automatic distances follow its wearer's scale in steps of this share. */
const RESIZE_STEP = 0.05;

/** A running cloth in a scene: each frame it poses the mesh, steps the solver and writes the result back. */
export class Cloth implements Client {
  readonly order = 0;
  private readonly subject: string;
  private readonly scene: Scene;
  private readonly scheduler: Scheduler;
  private readonly surface: Surface;
  private readonly triangles: Uint32Array;
  private readonly posed: PosedSurface;
  private readonly watcher: PoseWatcher;
  private readonly solver: ClothSolver;
  private readonly colliders: ClothColliders;
  private readonly writer: SurfaceWriter;
  private readonly grabs: Grabs;
  /** Where the points are drawn, relative to `posed.origin`. */
  private readonly points: Float32Array;
  private readonly scratch: Float32Array;
  private readonly ownHeight: number;
  private readonly edge: number;
  private options: ClothBehaviorOptions;
  private settings: SolverSettings;
  private scale = 1;
  private outfit: Outfit | undefined;
  private limits: Limits;
  private listed: ColliderRequest[] | undefined;
  private pending: "reset" | "teleport" | undefined = "reset";
  private seenColliders = -1;
  private seenMeshCount = 0;
  private seenLastMesh = 0;
  private warned = false;

  constructor(node: TransformNode, options: ClothBehaviorOptions, subject: string) {
    // Everything that can be refused comes before anything is allocated or changed.
    const meshes = meshesOf(node, subject);
    for (const mesh of meshes) MeshBinding.check(mesh, subject);
    this.subject = subject;
    this.options = options;
    this.scene = node.getScene();
    this.scheduler = Scheduler.of(this.scene);
    const surface = (this.surface = new Surface(meshes, subject, MAX_CLOTH_VERTICES));
    const { positions } = surface.welded;
    this.triangles = windWithNormals(surface);
    this.listed = this.list(options);
    this.outfit = isWorn(surface) ? readOutfit(surface, meshesWornWith(surface), subject) : undefined;
    this.limits = findLimits(surface, this.triangles, this.outfit, options, subject, 1);

    this.edge = meanEdge(positions, this.triangles);
    this.settings = this.settingsOf(options);
    this.ownHeight = Math.max(NOMINAL_HEIGHT, boundsOf(positions).diagonal);
    this.points = new Float32Array(positions.length);
    this.scratch = new Float32Array(positions.length);
    this.grabs = new Grabs(subject, () => this.applyLimits());
    this.solver = new ClothSolver(positions, this.triangles, this.settings, this.limits);
    this.colliders = new ClothColliders(this.solver, this.scheduler);
    this.posed = new PosedSurface(surface, this.scheduler);
    this.watcher = new PoseWatcher(this.posed);
    this.writer = new SurfaceWriter(surface);
    this.noteMeshes();
    this.chooseColliders();
    this.reset();
    this.scheduler.add(this);
  }

  /** Takes new options, of which `key` has changed. */
  change(options: ClothBehaviorOptions, key: keyof ClothBehaviorOptions): void {
    if (key === "pins" || key === "maxDistance" || key === "backstop" || key === "colliders") {
      const listed = key === "colliders" ? this.list(options) : this.listed;
      this.limits = findLimits(this.surface, this.triangles, this.outfit, options, this.subject, this.scale);
      this.listed = listed;
      this.applyLimits();
      this.chooseColliders();
    } else {
      this.configure(options);
    }
    this.options = options;
  }

  update(dt: number): void {
    const { posed, solver, watcher } = this;
    if (!this.surface.sources.some(isEnabled) || !posed.update()) {
      this.pending = "reset";
      return;
    }
    this.followScene();
    if (watcher.hasRescaled() || posed.reshaped) this.measureRest();
    this.colliders.update(dt);
    const seen = watcher.watch(dt, this.outfit?.height ?? this.ownHeight);
    const change = this.pending === "reset" || seen === "snap" ? "reset" : (this.pending ?? seen);
    this.pending = undefined;
    if (change === "reset") {
      solver.reset(this.targets(), posed.origin);
    } else if (change === "teleport") {
      solver.teleport(watcher.motion, watcher.from, watcher.to);
      solver.setTargets(this.targets(), posed.origin);
      solver.carry();
    } else {
      solver.setTargets(this.targets(), posed.origin);
      if (!solver.advance(dt)) this.warn("the motion overflowed, so the cloth was reset. Check that sizes are in metres.");
      if (solver.isAsleep && !posed.moved) return;
    }
    this.draw();
  }

  /** Shows the skinned shape at once. The next frame starts from its own pose, wherever the mesh is by then. */
  reset(): void {
    this.grabs.clear();
    this.applyLimits();
    this.pending = "reset";
    if (!this.posed.update()) return;
    if (this.watcher.hasRescaled() || this.posed.reshaped) this.measureRest();
    this.solver.reset(this.posed.points, this.posed.origin);
    this.draw();
  }

  teleport(): void {
    this.pending ??= "teleport";
  }

  grab(point: VectorLike, radius: number): Grab {
    return this.grabs.add(point, radius, this.points, this.posed.origin, (index) => this.limits.maxDistance[index] > 0);
  }

  bake(node: TransformNode): MeshData {
    const { points, surface, posed: { origin } } = this;
    const toLocal = invert(node.getWorldMatrix().m);
    transformPoint(toLocal, origin, 0, toLocal, 12);
    const positions = new Float32Array(3 * surface.vertexCount);
    surface.welded.pointOfVertex.forEach((point, vertex) => transformPoint(toLocal, points, 3 * point, positions, 3 * vertex));
    return { positions, indices: surface.triangles.slice() };
  }

  dispose(): void {
    this.scheduler.remove(this);
    this.grabs.clear();
    this.writer.dispose();
    this.colliders.dispose();
    this.solver.dispose();
    this.posed.dispose();
  }

  private settingsOf(options: ClothBehaviorOptions): SolverSettings {
    const { outfit, scale, edge } = this;
    return settingsOf(options, outfit && { height: scale * outfit.height, edge: scale * edge });
  }

  private configure(options: ClothBehaviorOptions): void {
    this.solver.configure((this.settings = this.settingsOf(options)));
  }

  private draw(): void {
    this.solver.read(this.points, this.posed.origin);
    this.writer.write(this.points, this.posed.origin, this.posed.mirrored);
  }

  private targets(): Float32Array {
    if (this.grabs.isEmpty) return this.posed.points;
    this.scratch.set(this.posed.points);
    this.grabs.steer(this.scratch, this.posed.origin);
    return this.scratch;
  }

  private applyLimits(): void {
    this.solver.setLimits({ ...this.limits, maxDistance: this.grabs.pin(this.limits.maxDistance) });
  }

  /** The rest shape is the bind shape, morphed and scaled as the mesh is now. */
  private measureRest(): void {
    const { surface, scratch, posed: { carriage, origin, mirrored } } = this;
    surface.readPoints(scratch, surface.bindMatrices);
    for (let i = 0; i < scratch.length; i += 3) transformPoint(carriage, scratch, i, scratch, i, origin);
    this.solver.setRest(scratch, mirrored);
    const scale = Math.cbrt(Math.abs(determinant(carriage)));
    if (!this.outfit || Math.abs(scale / this.scale - 1) < RESIZE_STEP) return;
    this.scale = scale;
    this.change(this.options, "maxDistance");
    this.configure(this.options);
  }

  private list({ colliders = "auto" }: ClothBehaviorOptions): ColliderRequest[] | undefined {
    return colliders === "auto" ? undefined : listedRequests(colliders, this.surface, this.scheduler, this.subject);
  }

  private chooseColliders(): void {
    const { scheduler, outfit, surface } = this;
    const isOwn = (node: object): boolean => surface.sources.some(({ mesh }) => mesh === node || mesh.parent === node);
    const offered = scheduler.colliders.offered;
    this.seenColliders = scheduler.colliders.version;
    if (this.listed) return this.colliders.set(this.listed);
    const worn = outfit ? wearerRequests(outfit, scheduler) : [];
    const isWearer = (node: object): boolean => worn.some(({ owner }) => owner === node);
    this.colliders.set([...worn, ...[...offered.values()].filter(({ owner }) => !isOwn(owner) && !isWearer(owner))]);
  }

  /** True if the scene's meshes have changed since the last call. */
  private noteMeshes(): boolean {
    const { meshes } = this.scene;
    const last = meshes[meshes.length - 1]?.uniqueId ?? 0;
    const changed = meshes.length !== this.seenMeshCount || last !== this.seenLastMesh;
    this.seenMeshCount = meshes.length;
    this.seenLastMesh = last;
    return changed;
  }

  /** Keeps up with what changes without telling us: the wearer's meshes, ColliderBehaviors, and vectors edited in place. */
  private followScene(): void {
    const { outfit, surface, options, settings } = this;
    if (this.noteMeshes() && outfit) {
      const meshes = meshesWornWith(surface);
      if (meshes.length !== outfit.meshes.length || meshes.some((mesh) => !outfit.meshes.includes(mesh))) this.dress(meshes);
    }
    if (this.seenColliders !== this.scheduler.colliders.version) this.chooseColliders();
    if (!sameVector(options.wind!, settings.wind)) this.followVector("wind");
    if (!sameVector(options.gravity!, settings.gravity)) this.followVector("gravity");
  }

  private dress(meshes: Outfit["meshes"]): void {
    // The wearer may have moved since, so the garment is read again beside it.
    const garment = new Surface(this.surface.sources.map(({ mesh }) => mesh), this.subject, MAX_CLOTH_VERTICES);
    if (garment.pointCount !== this.surface.pointCount) return;
    this.outfit = readOutfit(garment, meshes, this.subject);
    this.change(this.options, "pins");
  }

  private followVector(key: "wind" | "gravity"): void {
    if (CLOTH_BEHAVIOR_PARAMETERS[key].accepts(this.options[key])) this.solver.configure((this.settings = { ...this.settings, [key]: toTuple(this.options[key]!) }));
    else this.warn(`${key} was changed to a value out of range, and is ignored until it is back in range.`);
  }

  private warn(message: string): void {
    if (!this.warned) Logger.Warn(`${this.subject}: ${message}`);
    this.warned = true;
  }
}

const isEnabled = ({ mesh }: Surface["sources"][number]): boolean => !mesh.isDisposed() && mesh.isEnabled();

const isWorn = ({ sources }: Surface): boolean => sources.some(({ skeleton, carrier }) => skeleton ?? carrier);

/** The welded triangles, counter-clockwise about the authored normals, which is the side that a backstop keeps to. */
function windWithNormals(surface: Surface): Uint32Array {
  const { positions, triangles, vertexOfPoint } = surface.welded;
  const wound = windAlike(triangles, surface.pointCount);
  const { normals } = surface.drawnVertices();
  const agreement = vertexNormals(positions, wound).reduce((sum, value, i) => sum + value * normals[3 * vertexOfPoint[(i / 3) | 0] + (i % 3)], 0);
  return agreement < 0 ? flipTriangles(wound) : wound;
}

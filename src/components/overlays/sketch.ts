import { Constants } from "@babylonjs/core/Engines/constants.js";
import { StandardMaterial } from "@babylonjs/core/Materials/standardMaterial.js";
import { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import type { Rgba } from "./colors.js";
import type { OverlayLayer } from "./overlayLayer.js";

const { cos, PI, sin } = Math;

const FIRST_CAPACITY = 384;
const CIRCLE_SEGMENTS = 32;
const DOT_SEGMENTS = 6;
/** A dot's radius, as a share of the view's height. */
const DOT_SIZE = 0.0038;
const LEAST_DOT_PIXELS = 2;
const DOT_CORE = 0.68;
const RIM: Rgba = [0.1, 0, 0, 1];

/**
 * How each kind is drawn. `lift` moves it towards the eye, by a share of the view's height, so that it shows on the
 * surface that it lies in: a polygon offset would do nothing for lines. Higher ranks are drawn later.
 */
const STYLES = {
  surface: { fillMode: Constants.MATERIAL_TriangleFillMode, lift: 0.0005, rank: 0 },
  lines: { fillMode: Constants.MATERIAL_LineListDrawMode, lift: 0.003, rank: 1 },
  dots: { fillMode: Constants.MATERIAL_TriangleFillMode, lift: 0.006, rank: 2 },
} as const;

type Triple = { readonly x: number; readonly y: number; readonly z: number };

/** Unlit lines or triangles in world space, listed anew for each frame. Its buffers only ever grow. */
export class Sketch {
  private positions = new Float32Array(3 * FIRST_CAPACITY);
  private colors = new Float32Array(4 * FIRST_CAPACITY);
  private count = 0;
  private readonly layer: OverlayLayer;
  private readonly lift: number;
  private readonly meshes: Mesh[];

  /** What lies behind the scene's meshes shows through them by `hiddenOpacity`. At 1 they hide nothing. */
  constructor(layer: OverlayLayer, name: string, style: keyof typeof STYLES, hiddenOpacity = 0) {
    const { fillMode, lift, rank } = STYLES[style];
    this.layer = layer;
    this.lift = lift;
    this.meshes = (hiddenOpacity > 0 && hiddenOpacity < 1 ? [false, true] : [false]).map((isHidden) => {
      const mesh = new Mesh(isHidden ? `${name}, hidden` : name, layer.scene);
      const material = (mesh.material = new StandardMaterial(mesh.name, layer.scene));
      material.emissiveColor.set(1, 1, 1);
      Object.assign(material, { fillMode, disableLighting: true, backFaceCulling: false });
      if (isHidden) Object.assign(material, { alpha: hiddenOpacity, depthFunction: Constants.GREATER });
      else material.forceDepthWrite = style === "surface";
      if (hiddenOpacity === 1) mesh.renderingGroupId = 1; // the depth is cleared between groups
      const alphaIndex = 2 * rank + Number(!isHidden);
      return Object.assign(mesh, {
        alphaIndex,
        isUnIndexed: true,
        hasVertexAlpha: true,
        alwaysSelectAsActiveMesh: true,
      });
    });
    this.allocate();
    this.flush();
  }

  /** Adds a corner, whose colour is four numbers of `color` from `at`, darkened by `shade`. */
  point(x: number, y: number, z: number, color: ArrayLike<number>, at = 0, shade = 1): void {
    if (3 * this.count === this.positions.length) this.grow();
    const { positions, colors, layer } = this;
    const { eye, forward } = layer;
    const i = this.count++;
    const lift = this.lift * layer.viewHeightAt(x, y, z);
    const along = layer.isOrthographic
      ? 0
      : lift / (Math.sqrt((x - eye.x) ** 2 + (y - eye.y) ** 2 + (z - eye.z) ** 2) || 1);
    const back = layer.isOrthographic ? lift : 0;
    positions[3 * i] = x + along * (eye.x - x) - back * forward.x;
    positions[3 * i + 1] = y + along * (eye.y - y) - back * forward.y;
    positions[3 * i + 2] = z + along * (eye.z - z) - back * forward.z;
    for (let k = 0; k < 3; k++) colors[4 * i + k] = shade * color[at + k];
    colors[4 * i + 3] = color[at + 3];
  }

  /** Adds the corner with this index in a list of x, y, z. */
  pointOf(points: ArrayLike<number>, index: number, color: ArrayLike<number>): void {
    this.point(points[3 * index], points[3 * index + 1], points[3 * index + 2], color);
  }

  /** For lines: an arc about `centre`, from the axis `u` towards `v`. */
  arc(centre: Triple, u: Triple, v: Triple, radius: number, color: Rgba, turns = 1): void {
    const segments = Math.ceil(CIRCLE_SEGMENTS * turns);
    for (let i = 0; i < 2 * segments; i++) {
      this.pointAround(centre.x, centre.y, centre.z, u, v, radius, (turns * ((i + 1) >> 1)) / segments, color);
    }
  }

  /** For dots: a disc that faces the eye, and is the same size on screen at any distance. */
  dot(points: ArrayLike<number>, index: number, color: Rgba): void {
    const x = points[3 * index],
      y = points[3 * index + 1],
      z = points[3 * index + 2];
    const { right, up } = this.layer;
    const size = Math.max(DOT_SIZE, LEAST_DOT_PIXELS / this.layer.scene.getEngine().getRenderHeight());
    const radius = size * this.layer.viewHeightAt(x, y, z);
    // A dark rim first, so that it shows on cloth of its own colour.
    for (let i = 0; i < 2 * (DOT_SEGMENTS - 2); i++) {
      const isRim = i < DOT_SEGMENTS - 2,
        face = i % (DOT_SEGMENTS - 2);
      for (let k = 0; k < 3; k++) {
        this.pointAround(
          x,
          y,
          z,
          right,
          up,
          isRim ? radius : DOT_CORE * radius,
          k && (face + k) / DOT_SEGMENTS,
          isRim ? RIM : color,
        );
      }
    }
  }

  /** Shows what has been added since the last call, and nothing else. */
  flush(): void {
    const { meshes, count } = this;
    if (count > 0) {
      meshes[0].getVertexBuffer("position")!.update(this.positions);
      meshes[0].getVertexBuffer("color")!.update(this.colors);
    }
    for (let i = 0; i < meshes.length; i++) {
      meshes[i].isVisible = count > 0;
      meshes[i].subMeshes[0].verticesCount = count;
    }
    this.count = 0;
  }

  dispose(): void {
    for (const mesh of this.meshes) mesh.dispose(false, true);
  }

  private pointAround(
    x: number,
    y: number,
    z: number,
    u: Triple,
    v: Triple,
    radius: number,
    turns: number,
    color: Rgba,
  ): void {
    const a = radius * cos(2 * PI * turns),
      b = radius * sin(2 * PI * turns);
    this.point(x + a * u.x + b * v.x, y + a * u.y + b * v.y, z + a * u.z + b * v.z, color);
  }

  private grow(): void {
    const { positions, colors } = this;
    (this.positions = new Float32Array(2 * positions.length)).set(positions);
    (this.colors = new Float32Array(2 * colors.length)).set(colors);
    this.allocate();
  }

  private allocate(): void {
    const [first, second] = this.meshes;
    second?.geometry?.releaseForMesh(second);
    first.geometry?.releaseForMesh(first, true);
    first.setVerticesData("position", this.positions, true, 3).setVerticesData("color", this.colors, true, 4);
    if (second) first.geometry!.applyToMesh(second);
  }
}

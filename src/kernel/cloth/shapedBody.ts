import { DrapeError } from "../errors.js";
import { checkPositions, type MeshData } from "../mesh/meshData.js";
import { triangulate } from "../mesh/triangulate.js";
import { weld } from "../mesh/weld.js";
import { windOutward } from "../mesh/winding.js";
import { type ColliderBody, isClosed, MeshBody, PrimitiveBody } from "./colliderBody.js";
import { checkCollider, type Collider } from "./shapes.js";

/** A collider body made from a plain shape, which follows later shapes as far as it can. */
export class ShapedBody {
  readonly body: ColliderBody;
  private readonly mesh?: {
    indices: Uint32Array;
    vertexCount: number;
    vertexOfPoint: Uint32Array;
    points: Float32Array;
  };
  private readonly origin = new Float64Array(3);
  private readonly subject: string;
  private readonly unitsPerMetre: number;

  constructor(shape: Collider, subject: string, unitsPerMetre = 1) {
    checkCollider(shape, subject);
    this.subject = subject;
    this.unitsPerMetre = unitsPerMetre;
    if (shape.kind !== "mesh") {
      this.body = new PrimitiveBody(shape, true, unitsPerMetre);
      return;
    }
    const { positions, indices } = shape.mesh;
    const { positions: points, triangles, vertexOfPoint } = weld(positions, triangulate(shape.mesh));
    if (triangles.length === 0) {
      throw new DrapeError(
        "INVALID_MESH",
        `${subject}, mesh collider: every face has collapsed. Give it faces with three distinct corners.`,
      );
    }
    this.mesh = { indices: Uint32Array.from(indices), vertexCount: positions.length / 3, vertexOfPoint, points };
    this.gather(positions);
    const body = (this.body = new MeshBody({
      points,
      triangles: windOutward(points, triangles),
      solid: isClosed(points, triangles),
    }));
    body.moveTo(points, this.origin);
    body.rest();
  }

  /** Moves to `shape` over the next step. False, with nothing changed, if it is of another kind or has other faces. */
  tryMoveTo(shape: Collider): boolean {
    const { body, mesh, subject } = this;
    if (shape?.kind !== "mesh") {
      checkCollider(shape, subject);
      if (!(body instanceof PrimitiveBody) || body.kind !== shape.kind) return false;
      body.moveTo(shape);
      return true;
    }
    if (!mesh || !this.hasFacesOf(shape.mesh)) return false;
    checkPositions(shape.mesh.positions, mesh.vertexCount, subject, "the mesh collider");
    this.gather(shape.mesh.positions);
    (body as MeshBody).moveTo(mesh.points, this.origin);
    return true;
  }

  private hasFacesOf(other: MeshData): boolean {
    const { indices, vertexCount } = this.mesh!;
    if (other?.positions?.length !== 3 * vertexCount || other.indices?.length !== indices.length) return false;
    for (let i = 0; i < indices.length; i++) if (other.indices[i] !== indices[i]) return false;
    return true;
  }

  /** Takes the welded points from the vertices, relative to the whole metre nearest the first. */
  private gather(positions: Float32Array): void {
    const { points, vertexOfPoint } = this.mesh!;
    for (let k = 0; k < 3; k++) {
      const origin = (this.origin[k] = Math.round(positions[k] / this.unitsPerMetre));
      for (let point = 0; point < vertexOfPoint.length; point++)
        points[3 * point + k] = positions[3 * vertexOfPoint[point] + k] / this.unitsPerMetre - origin;
    }
  }
}

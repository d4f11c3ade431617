// A geometry's buffers, less any that is too short for its vertices. Some loaders leave empty ones for normals and UVs.
import { Geometry } from "@babylonjs/core/Meshes/geometry.js";

function hasWholeBuffer(geometry: Geometry, kind: string): boolean {
  const buffer = geometry.getVertexBuffer(kind);
  const data = buffer?.getData();
  if (!buffer || !data) return false;
  const bytes = Array.isArray(data) ? 4 * data.length : data.byteLength;
  return buffer.getIsInstanced() || bytes > buffer.byteOffset + (geometry.getTotalVertices() - 1) * buffer.byteStride;
}

/** The buffer's numbers, if it has `size` of them for each vertex. Do not write to them. */
export const readBuffer = (geometry: Geometry, kind: string, size: number): ArrayLike<number> | undefined =>
  hasWholeBuffer(geometry, kind) && geometry.getVertexBuffer(kind)!.getSize() === size
    ? geometry.getVerticesData(kind)!
    : undefined;

/** `Geometry.copy`, which throws on a short buffer. */
export function copyGeometry(geometry: Geometry, id: string): Geometry {
  const kinds = geometry.getVerticesDataKinds();
  const whole = kinds.filter((kind) => hasWholeBuffer(geometry, kind));
  if (whole.length === kinds.length) return geometry.copy(id);
  const copy = new Geometry(id, geometry.getScene());
  for (const kind of whole) {
    const buffer = geometry.getVertexBuffer(kind)!;
    if (!buffer.getIsInstanced())
      copy.setVerticesData(kind, geometry.getVerticesData(kind, true, true)!, buffer.isUpdatable(), buffer.getSize());
  }
  copy.setIndices(geometry.getIndices(true, true) ?? []);
  return copy;
}

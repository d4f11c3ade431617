import { VertexBuffer } from "@babylonjs/core/Buffers/buffer.js";
import type { Geometry } from "@babylonjs/core/Meshes/geometry.js";

/** The exporter knows a buffer by its identity from one reading to the next. */
const copies = new WeakMap<VertexBuffer, VertexBuffer>();

const isQuantized = ([kind, { type }]: [string, VertexBuffer]): boolean =>
  type !== VertexBuffer.FLOAT && /^(position|normal|tangent|uv\d?)$/.test(kind);

/** Babylon's exporter writes quantized vertices as they are, into an invalid file. This stands in for such a geometry. */
export function inFloats(geometry: Geometry): Geometry {
  const buffers = { ...geometry.getVertexBuffers() };
  const quantized = Object.entries(buffers).filter(isQuantized);
  for (const [kind, buffer] of quantized) {
    if (!copies.has(buffer)) {
      const options = { postponeInternalCreation: true, stride: buffer.getSize(), size: buffer.getSize() };
      copies.set(
        buffer,
        new VertexBuffer(geometry.getEngine(), new Float32Array(geometry.getVerticesData(kind)!), kind, options),
      );
    }
    buffers[kind] = copies.get(buffer)!;
  }
  return quantized.length === 0
    ? geometry
    : Object.assign(Object.create(geometry), { getVertexBuffers: () => buffers });
}

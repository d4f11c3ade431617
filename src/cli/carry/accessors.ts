import { Accessor, type GLTF, type JSONDocument, type TypedArray } from "@gltf-transform/core";
import { append, appendBytes } from "../files/gltfFile.js";

const COMPONENT_TYPES: Record<string, GLTF.AccessorComponentType> = {
  Int8Array: 5120,
  Uint8Array: 5121,
  Int16Array: 5122,
  Uint16Array: 5123,
  Uint32Array: 5125,
  Float32Array: 5126,
};
export const VERTICES = 34962;
export const INDICES = 34963;
/** The exporter and the loader both round, and a morph target is kept as a sum and written as a difference. */
const ROUNDING = 1e-5;

export interface Values {
  array: TypedArray;
  type: GLTF.AccessorType;
  normalized?: boolean;
}

export const valuesOf = (accessor: Accessor): Values => ({
  array: accessor.getArray()!,
  type: accessor.getType(),
  normalized: accessor.getNormalized(),
});

export function floatsOf(accessor: Accessor): Float32Array<ArrayBuffer> {
  const [size, element] = [accessor.getElementSize(), [] as number[]];
  const floats = new Float32Array(size * accessor.getCount());
  for (let i = 0; i < accessor.getCount(); i++) floats.set(accessor.getElement(i, element), size * i);
  return floats;
}

/** `scale` is the size of the numbers that these were worked out from, if they are differences. */
export function areAlike(one: ArrayLike<number>, other: ArrayLike<number>, scale = 1): boolean {
  for (let i = 0; i < one.length; i++)
    if (Math.abs(one[i] - other[i]) > ROUNDING * Math.max(scale, Math.abs(one[i]))) return false;
  return one.length === other.length;
}

/** Returns its number. With `isSparse`, only the elements that are not zero take bytes, if that saves any. */
export function appendAccessor(
  file: JSONDocument,
  { array, type, normalized }: Values,
  use: { target?: number; isSparse?: boolean } = {},
): number {
  const [size, Kind] = [Accessor.getElementSize(type), array.constructor as Float32ArrayConstructor];
  const count = array.length / size;
  const accessor: GLTF.IAccessor = {
    type,
    componentType: COMPONENT_TYPES[Kind.name],
    count,
    ...(normalized && { normalized }),
  };
  if (size <= 3 && use.target !== INDICES) {
    const [min, max] = [Array(size).fill(Infinity), Array(size).fill(-Infinity)];
    array.forEach(
      (value, i) => (
        (min[i % size] = Math.min(min[i % size], value)),
        (max[i % size] = Math.max(max[i % size], value))
      ),
    );
    Object.assign(accessor, { min, max });
  }
  const rowOf = (i: number): TypedArray => array.subarray(size * i, size * (i + 1));
  const gathered = (rows: Uint32Array, width: number): Float32Array => {
    const out = new Kind(width * rows.length);
    rows.forEach((row, i) => out.set(rowOf(row), width * i));
    return out;
  };
  const all = new Uint32Array(count).map((_, i) => i);
  const used = use.isSparse ? all.filter((i) => rowOf(i).some(Boolean)) : all;
  if (used.length > count / 2) {
    // Each vertex must start on a multiple of four bytes.
    const stride = use.target === VERTICES ? 4 * Math.ceil((size * Kind.BYTES_PER_ELEMENT) / 4) : undefined;
    const width = stride ? stride / Kind.BYTES_PER_ELEMENT : size;
    accessor.bufferView = appendBytes(file, width === size ? array : gathered(all, width), {
      target: use.target,
      byteStride: stride,
    });
  } else if (used.length > 0) {
    const indices = { bufferView: appendBytes(file, used), componentType: COMPONENT_TYPES.Uint32Array };
    accessor.sparse = { count: used.length, indices, values: { bufferView: appendBytes(file, gathered(used, size)) } };
  }
  return append((file.json.accessors ??= []), accessor);
}

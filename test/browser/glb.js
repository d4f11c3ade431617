const COMPONENTS = { SCALAR: 1, VEC3: 3, VEC4: 4, MAT4: 16 };
const COMPONENT_TYPES = { Uint16Array: 5123, Float32Array: 5126 };

/** How far the clip "Aside" holds the only bone, and so the cape, from its rest position. */
const CAPE_SHIFT = 0.8;

function pack(json, binary) {
  const text = Buffer.from(JSON.stringify(json)),
    padded = Buffer.concat([text, Buffer.alloc(-text.length & 3, " ")]);
  const words = (...values) => Buffer.from(Uint32Array.from(values).buffer);
  return Buffer.concat([
    Buffer.from("glTF"),
    words(2, 28 + padded.length + binary.length),
    words(padded.length),
    Buffer.from("JSON"),
    padded,
    words(binary.length),
    Buffer.from("BIN\0"),
    binary,
  ]);
}

export function unpack(glb) {
  const end = 20 + glb.readUInt32LE(12);
  return { json: JSON.parse(glb.subarray(20, end)), binary: glb.subarray(end + 8) };
}

/**
 * A .glb of two upright half-metre squares, well above the floor: a loose yellow one named `name`, and over it a red,
 * skinned "Cape". The first clip holds the cape aside, the second at rest. `edit` may change the JSON.
 */
export function makeGlb(name, edit = () => {}) {
  const chunks = [],
    bufferViews = [],
    accessors = [];
  const accessor = (type, array) => {
    const size = COMPONENTS[type],
      byteOffset = Buffer.concat(chunks).length;
    const extreme = (pick) =>
      Array.from({ length: size }, (_, axis) => pick(...array.filter((_, i) => i % size === axis)));
    chunks.push(Buffer.from(array.buffer));
    const bufferView = bufferViews.push({ buffer: 0, byteOffset, byteLength: array.byteLength }) - 1;
    const componentType = COMPONENT_TYPES[array.constructor.name];
    const min = extreme(Math.min),
      max = extreme(Math.max);
    return accessors.push({ bufferView, type, componentType, count: array.length / size, min, max }) - 1;
  };

  const cells = 10,
    grid = Array.from({ length: (cells + 1) ** 2 }, (_, i) => [i % (cells + 1), Math.floor(i / (cells + 1))]);
  const perVertex = (type, Type, value) => accessor(type, Type.from(grid.flatMap(value)));
  const indices = perVertex("SCALAR", Uint16Array, ([x, y], i) =>
    x < cells && y < cells ? [i, i + 1, i + cells + 2, i, i + cells + 2, i + cells + 1] : [],
  );
  // They lean a little, as a perfectly upright sheet could balance on its edge.
  const square = (bottom) => ({
    POSITION: perVertex("VEC3", Float32Array, ([x, y]) => [0.05 * x - 0.25, bottom + 0.05 * y, -0.01 * y]),
    NORMAL: perVertex("VEC3", Float32Array, () => [0, 0.196, 0.981]),
  });
  const skinning = {
    JOINTS_0: perVertex("VEC4", Uint16Array, () => [0, 0, 0, 0]),
    WEIGHTS_0: perVertex("VEC4", Float32Array, () => [1, 0, 0, 0]),
  };
  const hold = (clip, x) => ({
    name: clip,
    samplers: [
      { input: accessor("SCALAR", Float32Array.of(0, 1)), output: accessor("VEC3", Float32Array.of(x, 0, 0, x, 0, 0)) },
    ],
    channels: [{ sampler: 0, target: { node: 2, path: "translation" } }],
  });
  const colour = (...rgb) => ({
    doubleSided: true,
    pbrMetallicRoughness: { baseColorFactor: [...rgb, 1], metallicFactor: 0 },
  });

  const json = {
    asset: { version: "2.0" },
    scene: 0,
    scenes: [{ nodes: [0, 1, 2] }],
    nodes: [{ name, mesh: 0 }, { name: "Cape", mesh: 1, skin: 0 }, { name: "Bone" }],
    meshes: [square(0.4), { ...square(1.4), ...skinning }].map((attributes, material) => ({
      primitives: [{ attributes, indices, material }],
    })),
    materials: [colour(0.8, 0.5, 0.01), colour(0.6, 0.02, 0.04)],
    skins: [{ joints: [2] }],
    animations: [hold(`Aside ${name}`, CAPE_SHIFT), hold("Rest", 0)],
    accessors,
    bufferViews,
  };
  const binary = Buffer.concat(chunks);
  json.buffers = [{ byteLength: binary.length }];
  edit(json);
  return pack(json, binary);
}

// The same figure as different tools would write it. Each form has any of:
//   figure     changes the arrays;            format    options for glbOf;       gltf    options for Babylon's loader
//   scene      options for makeScene;         units     scene units per metre;   parent  { scaling, position } above the file
//   afterLoading  changes each mesh
//   isRemeshed  the faces are cut otherwise
//   animate    moves that parent in each frame, and leaves it where it began
import { along, normalOf, seededRandom, unit } from "../support/geometry.js";
import { mapPrimitives, mapVertices } from "./figure.js";

const times = (a, b) => a.map((value, k) => value * b[k]);
const inverse = (scale) => scale.map((value) => 1 / value);
const reversed = (face) => face.toReversed();
const changeFaces = (change) => (figure) =>
  mapPrimitives(figure, (one) => ({ ...one, faces: one.faces.flatMap(change) }));

/** Each corner gets a vertex of its own, which `change` may alter. */
const unweld =
  (change = () => ({})) =>
  (figure) =>
    mapPrimitives(figure, ({ vertices, faces }) => ({
      vertices: faces.flatMap((face) =>
        face.map((i) => ({
          ...vertices[i],
          ...change(
            vertices[i],
            face.map((k) => vertices[k].POSITION),
          ),
        })),
      ),
      faces: faces.map((_, t) => [3 * t, 3 * t + 1, 3 * t + 2]),
    }));

/** Two primitives of unequal size, each with only the vertices that it uses. */
const split = (figure) =>
  mapPrimitives(figure, ({ vertices, faces }) => {
    const cut = 2 * Math.floor(0.2 * faces.length);
    return [faces.slice(0, cut), faces.slice(cut)].map((part) => {
      const used = [...new Set(part.flat())];
      return { vertices: used.map((i) => vertices[i]), faces: part.map((face) => face.map((i) => used.indexOf(i))) };
    });
  });

/** Each triangle is a run of its own, tied to the next by collapsed ones, and starting at an even place. */
const asStrip = (figure) =>
  mapPrimitives(figure, (one) => ({ ...one, mode: 5, faces: one.faces.map(([a, b, c]) => [a, a, a, b, c, c]) }));

function inUnits(units) {
  const scaled = (point) => point.map((value) => units * value);
  return (figure) => ({
    ...mapVertices(figure, ({ POSITION }) => ({ POSITION: scaled(POSITION) })),
    joints: figure.joints.map((joint) => ({ ...joint, at: scaled(joint.at) })),
  });
}

/** The file is stretched by the inverse of `scaling`, and its parent in the scene undoes that. */
function underParent(scaling) {
  const stage = inverse(scaling);
  const figure = (plain) => {
    const moved = mapVertices(plain, ({ POSITION, NORMAL }) => ({
      POSITION: times(POSITION, stage),
      NORMAL: unit(times(NORMAL, scaling)),
    }));
    return { ...(stage[0] * stage[1] * stage[2] < 0 ? changeFaces((face) => [reversed(face)])(moved) : moved), stage };
  };
  return { figure, parent: { scaling } };
}

/** At every seventh face, `add(corners, between)` gives faces in its place. `between` makes a vertex and returns its index. */
const soil = (add) => (figure) =>
  mapPrimitives(figure, (primitive) => {
    const vertices = [...primitive.vertices];
    const between = (a, b, share, shift = [0, 0, 0]) => {
      const mix = (name) => vertices[a][name]?.map((value, k) => value + share * (vertices[b][name][k] - value));
      return (
        vertices.push({ ...vertices[a], POSITION: along(mix("POSITION"), shift, 1), WEIGHTS_0: mix("WEIGHTS_0") }) - 1
      );
    };
    return {
      vertices,
      faces: primitive.faces.flatMap((face, t) => (t % 7 === 3 ? add(face, between, vertices) : [face])),
    };
  });

/** Cuts a face in three about a point a hair inside the middle of an edge. */
function needle([a, b, c], between) {
  const inside = between(between(a, b, 0.5), c, 1e-3);
  return [
    [a, b, inside],
    [b, c, inside],
    [c, a, inside],
  ];
}

/** A face half a millimetre high that stands on an edge. */
function fin([a, b, c], between, vertices) {
  const normal = unit(normalOf([a, b, c].map((i) => vertices[i].POSITION)));
  return [
    [a, b, c],
    [a, b, between(a, b, 0.5, along([0, 0, 0], normal, 5e-4))],
  ];
}

/** A chip a tenth of a face's size, which lies on it and touches nothing. */
function chip([a, b, c], between) {
  const middle = between(between(a, b, 0.5), c, 1 / 3);
  return [[a, b, c], [a, b, c].map((corner) => between(middle, corner, 0.1))];
}

function withStrays(figure) {
  const stray = (vertex, POSITION) => ({ ...vertex, POSITION });
  return mapPrimitives(figure, ({ vertices, faces }) => ({
    vertices: [stray(vertices[0], [0, 0, 0]), ...vertices, stray(vertices[0], [3000, 5000, -4000])],
    faces: faces.map((face) => face.map((i) => i + 1)),
  }));
}

const random = seededRandom(8);

export const ENCODINGS = {
  "without indices": { figure: (figure) => mapPrimitives(unweld()(figure), ({ vertices }) => ({ vertices })) },
  "flat shaded": { figure: unweld((_, corners) => ({ NORMAL: unit(normalOf(corners)) })) },
  "without normals": { figure: (figure) => mapVertices(figure, () => ({ NORMAL: undefined })) },
  "with empty buffers for normals and UVs": {
    afterLoading: (mesh) => ["normal", "uv"].forEach((kind) => mesh.setVerticesData(kind, [])),
  },
  interleaved: { format: { interleaved: true } },
  quantized: { format: { quantized: true, interleaved: true } },
  sparse: { format: { sparse: true } },
  "Draco compressed": { format: { draco: true } },
  "meshopt compressed": { format: { meshopt: true, quantized: true } },
  "split into primitives": { figure: split },
  "split into primitives that Draco rounds apart": { figure: split, format: { draco: true } },
  "as triangle strips": { figure: asStrip, gltf: { skipMaterials: false } },
};

export const SPACES = {
  "in centimetres": { figure: inUnits(100), units: 100 },
  "in millimetres": { figure: inUnits(1000), units: 1000 },
  "in centimetres, under a parent that makes them metres": {
    figure: inUnits(100),
    parent: { scaling: [0.01, 0.01, 0.01] },
  },
  "under a mirrored parent": underParent([-1, 1, 1]),
  "under an unevenly scaled parent": underParent([2, 0.5, 1.25]),
  "under an animated parent": {
    animate(parent, share) {
      const eased = (1 - Math.cos(Math.PI * share)) / 2;
      parent.position.x = 0.1 * Math.sin(Math.PI * eased) ** 2;
      parent.rotation.y = 0.05 * Math.sin(Math.PI * eased) ** 2;
      parent.scaling.setAll(1 + 0.1 * Math.sin(Math.PI * eased) ** 2);
    },
  },
  "in a left-handed scene": { scene: { rightHanded: false } },
  "20 km from the origin": { parent: { position: [16384, 512, -12288] } },
};

export const DIRT = {
  "with doubled vertices, rounded apart": {
    figure: unweld(({ POSITION }) => ({ POSITION: POSITION.map((value) => value + 1e-6 * random()) })),
  },
  "with doubled faces": { figure: changeFaces((face, t) => [face, t % 2 ? face : reversed(face)]) },
  "with zero-area triangles": {
    isRemeshed: true,
    figure: soil(([a, b, c], between) => [
      [a, b, c],
      [a, a, b],
      [a, b, between(a, b, 0.4)],
    ]),
  },
  "with needle triangles": { isRemeshed: true, figure: soil(needle) },
  "with edges of three faces": { isRemeshed: true, figure: soil(fin) },
  "with mixed winding": { figure: changeFaces((face, t) => [t % 3 ? face : reversed(face)]) },
  "with loose pieces": { isRemeshed: true, figure: soil(chip) },
  "with unused vertices": { figure: withStrays },
  "with skin weights that do not sum to one": {
    figure: (figure) =>
      mapVertices(figure, ({ WEIGHTS_0 }, i) => ({
        WEIGHTS_0: WEIGHTS_0?.map((weight) => weight * (0.6 + 0.1 * (i % 4))),
      })),
  },
};

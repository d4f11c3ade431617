// Garments and props for the gallery's figure, in the shapes in which artists publish them.
import { createFigure } from "../../examples/figure/figure.js";
import { ARM } from "../../examples/figure/proportions.js";
import { bodyWeights, dressWeights, skin } from "../../examples/figure/weights.js";
import { makeScene, meshOf } from "./scene.js";
import { grid } from "./shapes.js";

const { cos, floor, min, PI, sin } = Math;

export { bodyWeights, dressWeights };
export const rigidOn = (bone) => () => [[bone, 1]];

/** The figure with no dress. `put` adds a skinned mesh to it. */
export function mannequin(scene = makeScene()) {
  const figure = createFigure(scene, 2.5);
  figure.dress.dispose();
  const put = (name, shape, weighting) => {
    const mesh = Object.assign(meshOf(name, shape, scene), { skeleton: figure.skeleton, parent: figure.root });
    for (const [kind, data] of Object.entries(skin(shape.positions, weighting)))
      mesh.setVerticesData(kind, data, false, 4);
    return mesh;
  };
  return { ...figure, scene, put };
}

/** A point `share` of the way along a list of pairs of numbers. */
function along(profile, share) {
  const at = min(floor(share * (profile.length - 1)), profile.length - 2);
  return profile[at].map((value, k) => value + (share * (profile.length - 1) - at) * (profile[at + 1][k] - value));
}

/** Turns a profile of [radius, y] about the figure's middle, through `arc` of a circle that is centred on her back. */
export function lathe(profile, { columns = 25, rows = 3 * (profile.length - 1) + 1, arc = 1 } = {}) {
  return grid(columns, rows, (u, v) => {
    const [[radius, y], turn] = [along(profile, v), PI + 2 * PI * arc * ((arc < 1 ? u : u % 1) - 0.5)];
    return [radius * sin(turn), y, 0.8 * radius * cos(turn)];
  });
}

/** The same about an arm, with a profile of [radius, distance from the shoulder]. */
export function sleeve(side, profile) {
  return grid(13, 4 * (profile.length - 1) + 1, (u, v) => {
    const [radius, length] = along(profile, v);
    const [across, z] = [radius * sin(2 * PI * (u % 1)), radius * cos(2 * PI * (u % 1))];
    const x = ARM.x + length * sin(ARM.spread) + across * cos(ARM.spread);
    return [side * x, ARM.y - length * cos(ARM.spread) + across * sin(ARM.spread), ARM.z + side * z];
  });
}

/** A closed, rounded solid. */
export function lump([x, y, z], [width, height, depth]) {
  const rounded = (value) => Math.sign(value) * Math.abs(value) ** 0.5;
  return grid(13, 9, (u, v) => {
    const ring = v % 1 && rounded(sin(PI * v));
    return [
      x + width * ring * rounded(sin(2 * PI * (u % 1))),
      y + height * rounded(cos(PI * v)),
      z + depth * ring * rounded(cos(2 * PI * (u % 1))),
    ];
  });
}

/** The faces whose middles pass a test, on all the same vertices, as the primitives of a VRM file are. */
export function facesOf({ positions, indices }, keep) {
  const middleOf = (first) =>
    [0, 1, 2].map((k) => [0, 1, 2].reduce((sum, i) => sum + positions[3 * indices[first + i] + k] / 3, 0));
  return { positions, indices: indices.filter((_, corner) => keep(middleOf(corner - (corner % 3)))) };
}

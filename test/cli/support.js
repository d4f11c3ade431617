import { createFigure } from "../../examples/figure/figure.js";
import { exported } from "../gltf/support.js";
import { pointsOf } from "../support/geometry.js";
import { makeScene } from "../support/scene.js";

/** The gallery's figure and her walk, with no Behaviors. `keep` chooses among her meshes. */
export function figureGlb(keep = () => true) {
  const scene = makeScene({ rightHanded: true });
  createFigure(scene, 2.5);
  for (const clip of scene.animationGroups.filter(({ name }) => !/^walk/i.test(name))) clip.dispose();
  for (const mesh of scene.meshes.filter(({ name }) => !keep(name))) mesh.dispose();
  return exported(scene);
}

export function objOf({ positions, indices, faceSizes = Array(indices.length / 3).fill(3) }) {
  const corners = Array.from(indices, (vertex) => vertex + 1);
  const faces = Array.from(faceSizes, (size) => `f ${corners.splice(0, size).join(" ")}`);
  return [...pointsOf(positions).map((point) => `v ${point.join(" ")}`), ...faces].join("\n");
}

export const verticesIn = (text) =>
  [...String(text).matchAll(/^v (.*)/gm)].map(([, row]) => row.split(" ").slice(0, 3).map(Number));

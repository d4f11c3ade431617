// One line dresses a figure, whatever habits it came with. The generated figure needs nothing outside the project.
import { createFigure } from "../../examples/figure/figure.js";
import { HABITS } from "../support/habits.js";
import { makeScene } from "../support/scene.js";
import { faultsOf, label, wear } from "../support/wearing.js";

test.each(Object.keys(HABITS))("the gallery's figure, %s, looks right in a run", async (habit) => {
  const scene = makeScene();
  const load = () => {
    const { root, body, hair, shoes, dress, clips } = createFigure(scene, 2.5);
    const meshes = [
      label(body, { isSkin: true }),
      label(hair, { isSkin: true }),
      label(shoes, {}),
      label(dress, { isGarment: true }),
    ];
    return { root, meshes, clips: Object.values(clips) };
  };
  const [result] = await wear(await HABITS[habit](load), ["run"]);
  expect(faultsOf(result)).toEqual([]);
});

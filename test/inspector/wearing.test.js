import { WearJob } from "../../src/inspector/editing/wearJob.js";
import { person } from "../components/wear/support.js";
import { furthest } from "../support/geometry.js";
import { drawn, meshOf } from "../support/scene.js";
import { lathe } from "../support/tailoring.js";
import { open } from "./support.js";

test("putting on, reordering and taking off are undone and redone", async () => {
  const { scene, editor } = open();
  const job = WearJob.of(editor, person(scene, { fat: 0.02 }).body);
  const skirts = [0.34, 0.22].map((hem) =>
    meshOf(
      `Skirt ${hem}`,
      lathe([
        [0.15, 1.07],
        [0.2, 0.92],
        [hem, 0.55],
      ]),
      scene,
    ),
  );
  const look = async () => {
    while (editor.taskOf(job)) await new Promise((resolve) => setTimeout(resolve, 5));
    return Float32Array.from(skirts.flatMap((skirt) => [...drawn(skirt)]));
  };
  const steps = [
    ...skirts.map((garment) => () => Object.assign(job, { garment }).wearAsync()),
    () => job.move(job.outfit[1], -1),
    () => job.takeOff(job.outfit[0]),
  ];
  const looks = [await look()];
  for (const step of steps) {
    await step();
    looks.push(await look());
    expect(furthest(looks.at(-1), looks.at(-2))).toBeGreaterThan(0.005);
  }
  for (const [way, at] of [
    ["undo", 3],
    ["undo", 2],
    ["undo", 1],
    ["undo", 0],
    ["redo", 1],
  ]) {
    editor[way]();
    expect(furthest(await look(), looks[at])).toBeLessThan(1e-5);
  }
});

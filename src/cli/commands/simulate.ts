import { ClothSim, type FabricName, reshapeObj, STEPS_PER_SECOND, workInSlices } from "../../kernel/core.js";
import { readObjAsync } from "../files/objFile.js";
import { checkOutputAsync, type OutputOptions, writeWholeAsync } from "../io/disk.js";
import { quoted, report, withStepsAsync } from "../io/terminal.js";

interface Options extends OutputOptions {
  collider?: string[];
  fabric: FabricName;
  seconds: number;
  pins?: number[];
  thickness?: number;
  selfCollision?: boolean;
}

/** Cloth has long been at rest by then. More is a slip of units, and would seem to hang. */
const MOST_SECONDS = 3600;

export async function simulateAsync(input: string, options: Options): Promise<void> {
  const { output, collider: colliders = [], fabric, seconds, pins = [], thickness, selfCollision } = options;
  if (seconds > MOST_SECONDS) throw new Error(`--seconds is ${seconds}. Give at most ${MOST_SECONDS}.`);
  const { text, mesh } = await readObjAsync(input);
  const vertices = mesh.positions.length / 3;
  const stray = pins.find((pin) => !Number.isInteger(pin) || pin < 1 || pin > vertices);
  if (stray !== undefined) throw new Error(`--pins: ${quoted(input)} has no vertex ${stray}. Count from 1.`);
  const cloth = new ClothSim(mesh, { fabric, pins: pins.map((pin) => pin - 1), thickness, selfCollision });
  for (const path of colliders) cloth.addCollider({ kind: "mesh", mesh: (await readObjAsync(path)).mesh });
  await checkOutputAsync(output, [".obj"], [input, ...colliders], options.overwrite);
  const steps = workInSlices(Math.round(seconds * STEPS_PER_SECOND), () => cloth.step(1 / STEPS_PER_SECOND), 1);
  await withStepsAsync(options, "Simulating", steps);
  await writeWholeAsync(output, reshapeObj(text, mesh, cloth.positions));
  report(options, { output, vertices, fabric, seconds }, [
    `${vertices} vertices of ${fabric} fell for ${seconds} s.`,
    `Wrote ${quoted(output)}`,
  ]);
}

// A file of its own: Babylon chooses 64-bit matrices once, for the whole page.
import { difference, JOBS, run } from "./jobs.js";

const LARGE_WORLD = { engine: { useHighPrecisionMatrix: true }, scene: { useFloatingOrigin: true } };

test.each(Object.entries(JOBS))("with a floating origin, %s is the same at the Earth's radius", async (_, job) => {
  const near = await run(job, { scene: LARGE_WORLD });
  const far = await run(job, { scene: LARGE_WORLD, parent: { position: [4_000_000.3, 3_000_000.7, -3_900_000.1] } });
  expect(difference(job, near, far)).toBeLessThan(job.within);
});

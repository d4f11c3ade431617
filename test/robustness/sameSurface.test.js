// One surface gives one result in the world, however it was written and wherever it stands.
import { apart, dot, greatest, normalOf } from "../support/geometry.js";
import { DIRT, ENCODINGS, SPACES } from "./forms.js";
import { difference, farthestFrom, JOBS, run } from "./jobs.js";

describe.each(Object.entries(JOBS))("%s", (_, job) => {
  let plain;
  const plainResult = async () => (plain ??= await run(job));

  test("changes the plain figure by much more than the tolerance", async () => {
    const { after } = await plainResult();
    const untouched = await run({ ...job, start() {} });
    const moves = job.isRefined
      ? [farthestFrom(after, untouched.faces)]
      : after.map((point, i) => apart(untouched.after[i], point));
    expect(greatest(moves)).toBeGreaterThan(job.moves);
  });

  test.each(Object.entries({ ...ENCODINGS, ...SPACES, ...DIRT }))("is the same %s", async (_, form) => {
    expect(difference(job, await plainResult(), await run(job, form))).toBeLessThan(
      form.isRemeshed ? job.remeshed : job.within,
    );
  });
});

test("a double-sided cage is still double-sided once it is reprojected", async () => {
  const { faces } = await run(JOBS.reprojection, DIRT["with doubled faces"]);
  const outward = faces.filter((corners) => dot(normalOf(corners), [corners[0][0], 0, corners[0][2]]) > 0);
  // 16 by 8 quads, each cut in four and then in two.
  expect([outward.length, faces.length]).toEqual([1024, 2048]);
});

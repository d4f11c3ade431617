import { wasmBytesInUse } from "babylon-drape/kernel";
import {
  bindSurface,
  reprojectInSteps,
  shrinkwrapInSteps,
  transferSkinWeightsInSteps,
} from "../../../src/kernel/core.js";
import { ball } from "../../support/shapes.js";

const inner = ball(1, [0, 0, 0], 6);
const outer = ball(1.05, [0, 0, 0], 5);
const count = inner.positions.length / 3;
const body = {
  ...inner,
  skin: { joints: Array.from({ length: count }, (_, v) => v % 2), weights: new Float32Array(count).fill(1) },
};

describe.each([
  ["binding", () => bindSurface(outer, inner)],
  ["shrinkwrap", () => shrinkwrapInSteps(outer, inner, { offset: 0.01, smoothing: 2, clearFaces: true })],
  ["reprojection", () => reprojectInSteps(inner, outer, { levels: 2, spread: true })],
  ["skin transfer", () => transferSkinWeightsInSteps(body, outer)],
])("%s", (_, start) => {
  test("reports progress that rises within 0 to 1, and leaves its input alone", () => {
    const before = JSON.stringify([body, outer]);
    const progress = [0, ...start(), 1];
    expect(progress.length).toBeGreaterThan(5);
    progress.slice(1).forEach((value, i) => expect(value).toBeGreaterThanOrEqual(progress[i] - 1e-12));
    expect(JSON.stringify([body, outer])).toBe(before);
  });

  test("frees its memory wherever it is aborted", () => {
    const before = wasmBytesInUse();
    for (let slices = 0, done = false; !done; slices++) {
      const work = start();
      for (let i = 0; i < slices; i++) done = work.next().done;
      work.return();
      expect(wasmBytesInUse()).toBe(before);
    }
  });
});

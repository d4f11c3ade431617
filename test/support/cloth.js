import { ClothSim } from "babylon-drape/kernel";

const made = [];

/** A ClothSim that is disposed after the test. */
export function makeCloth(mesh, options) {
  made.push(new ClothSim(mesh, options));
  return made.at(-1);
}

afterEach(() => made.splice(0).forEach((cloth) => cloth.dispose()));

export const FLOOR = { kind: "plane", point: [0, 0, 0], normal: [0, 1, 0] };
export const IN_VACUUM = { damping: 0, airDrag: 0 };
export const WEIGHTLESS = { ...IN_VACUUM, gravity: [0, 0, 0] };

/** Steps at 60 Hz for `seconds`, calling `before` with the time at the end of the coming step, and `after` with the same. */
export function animate(cloth, seconds, before, after = () => {}) {
  for (let step = 1; step <= Math.round(60 * seconds); step++) {
    before(step / 60);
    cloth.step(1 / 60);
    after(step / 60);
  }
}

/** Each vertex's speed over one more step. */
export function speedsOf(cloth) {
  const before = cloth.positions.slice();
  cloth.step(1 / 60);
  return Array.from(
    { length: before.length / 3 },
    (_, i) => 60 * Math.hypot(...[0, 1, 2].map((k) => cloth.positions[3 * i + k] - before[3 * i + k])),
  );
}

// What an application does to time, to its scenes, and to the numbers that it feeds in.
import { FreeCamera } from "@babylonjs/core/Cameras/freeCamera.js";
import { jest } from "@jest/globals";
import { Ray } from "@babylonjs/core/Culling/ray.js";
import { Quaternion, Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { PrecisionDate } from "@babylonjs/core/Misc/precisionDate.js";
import { Scene } from "@babylonjs/core/scene.js";
import {
  ClothBehavior,
  ColliderBehavior,
  configureDrape,
  setSceneWind,
  ShrinkwrapBehavior,
  SurfaceDeformBehavior,
} from "babylon-drape";
import { wasmBytesInUse } from "babylon-drape/kernel";
import {
  average,
  furthest,
  greatest,
  lengthRatios,
  mapPoints,
  pointsOf,
  shifts,
  smallest,
} from "../support/geometry.js";
import { isLong } from "../support/long.js";
import { drawn, drawnMesh, makeScene, meshOf, render, renderFor } from "../support/scene.js";
import { curtain, square } from "../support/shapes.js";
import { add, stage } from "./jobs.js";
import { logged } from "../support/log.js";
import { expectFiniteBuffers } from "./state.js";

const heightOf = (mesh) => average(pointsOf(drawn(mesh)).map(([, y]) => y));
const fallen = (seconds) => (-9.81 * seconds ** 2) / 2;

function addFalling(scene, options) {
  const sheet = meshOf("falling", square(5, 0.4), scene);
  sheet.addBehavior(new ClothBehavior({ damping: 0, airDrag: 0, ...options }));
  return sheet;
}

function addSwinging(scene, x = 0) {
  const sheet = meshOf("swinging", square(6, 0.5), scene);
  sheet.position.x = x;
  sheet.addBehavior(new ClothBehavior({ pins: "top" }));
  return sheet;
}

/** A sheet's shape after 30 frames in a scene of its own. */
function swungAlone() {
  const scene = makeScene();
  const sheet = addSwinging(scene);
  render(scene, 30);
  return drawn(sheet);
}

describe("time", () => {
  /** The first frame places the cloth, and takes no time. */
  function started(options) {
    const scene = makeScene(options);
    const sheet = addFalling(scene);
    render(scene, 1);
    return { scene, sheet, cloth: sheet.behaviors[0] };
  }

  test("stands still while the scene's animations are off, and goes on from there", () => {
    const { scene, sheet } = started();
    render(scene, 10);
    scene.animationsEnabled = false;
    render(scene, 50);
    scene.animationsEnabled = true;
    render(scene, 15);
    expect(heightOf(sheet)).toBeCloseTo(fallen(0.4), 1.7);
  });

  test.each([0, 0.25, 2])("follows an animationTimeScale of %d", (scale) => {
    const { scene, sheet } = started();
    let now = 1e6;
    const clock = jest.spyOn(PrecisionDate, "Now", "get").mockImplementation(() => now);
    try {
      Object.assign(scene, {
        useConstantAnimationDeltaTime: false,
        animationTimeScale: scale,
        _animationTimeLast: now,
      });
      render(scene, 20, () => (now += 10));
    } finally {
      clock.mockRestore();
    }
    expect(heightOf(sheet)).toBeCloseTo(fallen(0.2 * scale), 1.7);
  });

  test("does not catch up when a tab returns after a minute", () => {
    const { scene, sheet } = started();
    renderFor(scene, 60_000);
    expect(heightOf(sheet)).toBeCloseTo(fallen(1 / 15), 2);
  });

  test("steps of 0 change nothing, not even the speed", () => {
    const [plain, halted] = [started(), started()];
    for (const { scene } of [plain, halted]) render(scene, 10);
    const before = drawn(halted.sheet);
    halted.cloth.step(0);
    renderFor(halted.scene, 0);
    expect(furthest(drawn(halted.sheet), before)).toBe(0);
    for (const { scene } of [plain, halted]) render(scene, 10);
    expect(furthest(drawn(halted.sheet), drawn(plain.sheet))).toBeLessThan(1e-5);
  });

  test("in deterministic lockstep, gives the same bits at any frame rate", () => {
    const shapeAfterSteps = (frameLengths) => {
      const scene = makeScene({ engine: { deterministicLockstep: true, lockstepMaxSteps: 8, timeStep: 1 / 60 } });
      const [sheet, shapes] = [addSwinging(scene), []];
      scene.onBeforeStepObservable.add(() => {
        shapes.push(drawn(sheet));
        sheet.position.x = 0.2 * Math.sin(shapes.length / 10);
      });
      for (let frame = 0; shapes.length <= 60; frame++) {
        scene.getEngine().getDeltaTime = () => frameLengths[frame % frameLengths.length];
        scene.render();
      }
      return shapes[60];
    };
    const steady = shapeAfterSteps([17]);
    expect(smallest(pointsOf(steady).map(([, y]) => y))).toBeLessThan(-0.3);
    for (const lengths of [[7], [50], [3, 41, 16, 90]]) expect(shapeAfterSteps(lengths)).toEqual(steady);
  });
});

describe("company", () => {
  test("scenes on one engine and on another keep their own clocks, winds and colliders", () => {
    const [scene, other] = [makeScene(), makeScene()];
    const sibling = Object.assign(new Scene(scene.getEngine()), { useConstantAnimationDeltaTime: true });
    new FreeCamera("camera", new Vector3(0, 1, -5), sibling);
    const sheet = addSwinging(scene);
    for (const stranger of [sibling, other]) {
      addSwinging(stranger);
      setSceneWind(stranger, [9, 0, 0]);
      meshOf("table", square(2, 2, -0.1), stranger).addBehavior(new ColliderBehavior());
    }
    render(scene, 30, (frame) => {
      if (frame === 20) sibling.dispose();
      for (const stranger of frame < 20 ? [sibling, sibling, other] : [other]) stranger.render();
    });
    expect(drawn(sheet)).toEqual(swungAlone());
  });

  test("three cameras, of which only the last sees the cloth, step it once a frame", () => {
    const scene = makeScene();
    const away = ["one", "two"].map((name) => new FreeCamera(name, new Vector3(0, 0, 50), scene));
    scene.activeCameras = [...away, scene.activeCamera];
    const sheet = addSwinging(scene);
    render(scene, 30);
    expect(drawn(sheet)).toEqual(swungAlone());
  });

  test("200 cloths at once each move as one alone would, and give their memory back", () => {
    const [expected, scene] = [swungAlone(), makeScene()];
    const before = wasmBytesInUse();
    const sheets = Array.from({ length: 200 }, (_, i) => addSwinging(scene, (i - 100) / 128));
    render(scene, 30);
    for (const sheet of sheets) {
      expect(
        furthest(
          mapPoints(drawn(sheet), ([x, y, z]) => [x - sheet.position.x, y, z]),
          expected,
        ),
      ).toBeLessThan(0.002);
    }
    scene.dispose();
    expect(wasmBytesInUse()).toBe(before);
  });

  test("a ray picks the cloth where it hangs, not where it was", () => {
    const scene = makeScene();
    const sheet = addSwinging(scene);
    const picks = () =>
      [
        new Ray(new Vector3(0.01, 1, -0.2), Vector3.Down()),
        new Ray(new Vector3(0.01, -0.3, -2), Vector3.Forward()),
      ].map((ray) => scene.pickWithRay(ray).pickedPoint?.z);
    expect(picks()).toEqual([expect.closeTo(-0.2), undefined]);
    sheet.behaviors[0].damping = 8;
    render(scene, 150);
    expect(picks()).toEqual([undefined, expect.closeTo(0.25, 1.5)]);
  });

  test("a level of detail stands in from afar, and the cloth is sound when the camera comes back", async () => {
    const { scene, part } = await stage();
    const cape = part("Cape");
    const coarse = cape.clone("coarse");
    cape.addLODLevel(20, coarse);
    await add(cape, new ClothBehavior({ damping: 8 }));
    render(scene, 90);
    const settled = drawn(cape);
    const camera = scene.activeCamera;
    camera.position.scaleInPlace(10);
    render(scene, 30);
    expect(cape.getLOD(camera)).toBe(coarse);
    expect(furthest(drawn(coarse), drawn(cape))).toBeLessThan(1e-5);
    camera.position.scaleInPlace(0.1);
    render(scene, 120);
    expect(furthest(drawn(cape), settled)).toBeLessThan(0.003);
  });
});

describe.each([NaN, Infinity])("%d at run time", (bad) => {
  const set = (object, key) => {
    const good = object[key];
    object[key] = bad;
    return () => (object[key] = good);
  };
  /** Each names the cloth that it strikes, and gives a function that mends it. */
  const FAULTS = {
    "in a bone": ["Cape", ({ scene }) => set(scene.getTransformNodeByName("chest").position, "x")],
    "in a bone that moves only the body": [
      "Cape",
      ({ part }) => set(part("Body").skeleton.bones[2].getTransformNode().scaling, "y"),
    ],
    "in the mesh's own position": ["Sheet", ({ part }) => set(part("Sheet").position, "y")],
    "in a collider's position": ["Sheet", ({ part }) => set(part("Bolster").position, "x")],
    "in a collider shape": ["Sheet", ({ ball }) => set(ball, "radius")],
    "in the wind": ["Sheet", ({ wind }) => set(wind, "x")],
  };

  async function running() {
    const { scene, part } = await stage();
    const [wind, ball] = [new Vector3(), { kind: "sphere", center: [2, 0, 0], radius: 0.1 }];
    await add(part("Cape"), new ClothBehavior({ damping: 8 }));
    await add(
      part("Sheet"),
      new ClothBehavior({ pins: "top", fabric: "leather", damping: 8, wind, colliders: [part("Bolster"), ball] }),
    );
    await add(part("Skirt"), new ShrinkwrapBehavior({ target: part("Body"), live: true, offset: 0.01 }));
    await add(part("Sheet").clone("rider"), new SurfaceDeformBehavior({ target: part("Sheet") }));
    const bystander = addSwinging(scene, -1);
    render(scene, 10);
    return { scene, part, wind, ball, bystander };
  }

  test("in a morph target's influence counts as 0", async () => {
    const shapeWith = async (influence) => {
      const { scene, part } = await stage({ format: { morphs: ["Cape"] } });
      const target = part("Cape").morphTargetManager.getTarget(0);
      await add(part("Cape"), new ClothBehavior());
      render(scene, 10, (frame) => frame === 5 && (target.influence = influence));
      return drawn(part("Cape"));
    };
    expect(await shapeWith(bad)).toEqual(await shapeWith(0));
  });

  test.each(["wind", "gravity"])("in the %s resets the cloth once, which then swings as a new one does", (option) => {
    const [expected, scene] = [swungAlone(), makeScene()];
    const [cloth] = addSwinging(scene).behaviors;
    const vector = (cloth[option] = Vector3.FromArray(cloth[option]));
    render(scene, 17);
    vector.y = bad;
    render(scene, 30);
    expect(furthest(drawn(cloth.attachedNode), expected)).toBeLessThan(1e-6);
    expect(logged).toEqual([expect.stringMatching(/"swinging".*not finite.*reset/)]);
  });

  let untroubled;
  test.each(Object.entries(FAULTS))(
    "%s is reported once, reaches no buffer and no other cloth, and passes",
    async (_, [name, strike]) => {
      const outcome = ({ scene, part, bystander }) => {
        render(scene, 120);
        return { Cape: drawn(part("Cape")), Sheet: drawn(part("Sheet")), bystander: drawn(bystander) };
      };
      if (!untroubled) {
        const calm = await running();
        render(calm.scene, 20);
        untroubled = outcome(calm);
      }
      const figure = await running();
      const mend = strike(figure);
      render(figure.scene, 20, () => expectFiniteBuffers(figure.scene));
      mend();
      const after = outcome(figure);
      expectFiniteBuffers(figure.scene);
      expect(after.bystander).toEqual(untroubled.bystander);
      expect(furthest(after[name], untroubled[name])).toBeLessThan(0.012);
      expect(logged.filter((message) => message.includes(`ClothBehavior on "${name}"`))).toEqual([
        expect.stringMatching(/finite|range/),
      ]);
    },
  );
});

describe("a size that suggests the wrong units", () => {
  const warningsFor = (size, unitsPerMetre) => {
    const scene = makeScene();
    configureDrape(scene, { unitsPerMetre });
    meshOf("flag", curtain(4, size), scene).addBehavior(new ClothBehavior({ pins: "top" }));
    render(scene, 3);
    return logged;
  };

  test.each([
    [150, 1],
    [1500, 1],
    [1.5, 1000],
  ])("%d units across, at %d to the metre, is reported once", (size, units) => {
    expect(warningsFor(size, units)).toEqual([expect.stringMatching(/"flag".*unitsPerMetre/)]);
  });

  test.each([
    [0.2, 1],
    [12, 1],
    [150, 100],
  ])("%d units across, at %d to the metre, is not", (size, units) => {
    expect(warningsFor(size, units)).toEqual([]);
  });
});

const MINUTES = isLong ? 60 : 0.5;

test(`${MINUTES} minutes of dancing end as calm as they began`, async () => {
  const { scene, part, parent } = await stage();
  const [skirt, rest] = [part("Skirt"), drawnMesh(part("Skirt"))];
  const [chest, legs] = ["chest", "legs"].map((name) => scene.getTransformNodeByName(name));
  await add(skirt, new ClothBehavior({ sleep: false }));
  /** Bars of 125 frames, 2 s, that each start and end at rest. Gives the hem's mean speed, and then how it settles. */
  const dance = (bars) => {
    let [last, travel] = [drawn(skirt), 0];
    render(scene, 125 * bars, (frame) => {
      const beat = (2 * Math.PI * frame) / 125;
      const swing = Math.sin(beat / 2) ** 2;
      legs.rotationQuaternion = Quaternion.FromEulerAngles(
        0.5 * swing * Math.sin(2 * beat),
        0,
        0.3 * swing * Math.sin(3 * beat),
      );
      chest.rotationQuaternion = Quaternion.FromEulerAngles(0, 0.6 * swing * Math.sin(2 * beat), 0);
      parent.rotation.y = beat - Math.sin(beat);
      parent.position.x = 0.4 * swing;
      if (frame <= 125 * (bars - 3)) return;
      const now = drawn(skirt);
      if (frame > 125 * (bars - 3) + 1) travel += average(shifts(last, now));
      last = now;
    });
    render(scene, 250);
    const still = drawn(skirt);
    render(scene, 1);
    const restSpeed = average(shifts(still, drawn(skirt))) / 0.016;
    return {
      speed: travel / 6,
      restSpeed,
      stretch: greatest(lengthRatios(rest, still)),
      height: heightOf(skirt),
      bytes: wasmBytesInUse(),
    };
  };
  const first = dance(5);
  const last = dance(30 * MINUTES);
  if (isLong) process.stderr.write(`${JSON.stringify({ first, last })}\n`);
  expect(first.speed).toBeGreaterThan(0.5);
  expect(last.speed / first.speed).toBeCloseTo(1, 1);
  expect(last.restSpeed).toBeLessThan(0.002);
  expect(last.stretch).toBeLessThan(1.05);
  expect(last.height).toBeCloseTo(first.height, 2);
  // Lists of contacts grow by doubling, and one may yet meet a new record.
  expect(last.bytes).toBeLessThan(1.5 * first.bytes);
}, 3_600_000);

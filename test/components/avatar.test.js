// What the Avatar takes each vertex to be, and what cloth and drapeAvatarAsync make of that.
import { Bone } from "@babylonjs/core/Bones/bone.js";
import { Skeleton } from "@babylonjs/core/Bones/skeleton.js";
import { Matrix, Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import { MorphTarget } from "@babylonjs/core/Morph/morphTarget.js";
import { MorphTargetManager } from "@babylonjs/core/Morph/morphTargetManager.js";
import { jest } from "@jest/globals";
import { AvatarOverlay, ClothBehavior, drapeAvatarAsync, drapeBehaviorsOf, recordClothAsync } from "babylon-drape";
import { wasmBytesInUse } from "babylon-drape/kernel";
import { average, furthest, greatest, mapPoints, pointsOf, shifts, smallest } from "../support/geometry.js";
import { logged } from "../support/log.js";
import { drawn, makeScene, meshOf, render, twinOf } from "../support/scene.js";
import { grid, joined, square } from "../support/shapes.js";
import { bodyWeights, dressWeights, facesOf, lathe, lump, mannequin, rigidOn, sleeve } from "../support/tailoring.js";
import { faultsOf, label, wear } from "../support/wearing.js";

const skirt = (flare = 0.1, hem = 0.55) =>
  lathe(
    [
      [0.15, 1.04],
      [0.195, 0.92],
      [0.195 + flare, hem],
    ],
    { rows: 15 },
  );
const clothOn = (...meshes) => meshes.map((mesh) => mesh.addBehavior(new ClothBehavior()).behaviors.at(-1));
const garmentsOf = async (figure) =>
  (await drapeAvatarAsync(figure, { cloth: false, clipping: false })).report.garments;
const namesOf = (garments) => garments.map(({ meshes }) => meshes.map(({ name }) => name).join(" + "));

describe("what hangs", () => {
  const SIZES = [0.4, 1, 3];
  const HANGING = {
    "a skirt": [skirt(), dressWeights, "spans the legs"],
    "a pencil skirt": [skirt(-0.02), dressWeights, "spans the legs"],
    "a floor-length robe that follows the feet, slit front and back": [
      facesOf(skirt(0.12, 0.03), ([x, y]) => y > 0.8 || Math.abs(x) > 0.04),
      bodyWeights,
      "stands off the body",
    ],
    "an open coat with two walls": [
      lathe(
        [
          [0.16, 1.1],
          [0.2, 0.92],
          [0.26, 0.5],
          [0.25, 0.5],
          [0.19, 0.92],
          [0.15, 1.1],
          [0.16, 1.1],
        ],
        { arc: 0.85 },
      ),
      dressWeights,
      "spans the legs",
    ],
    "a tunic that is closed underneath": [
      lathe([
        [0.15, 1.1],
        [0.2, 0.92],
        [0.23, 0.7],
        [0.21, 0.7],
        [0.2, 0.8],
        [0, 0.8],
      ]),
      dressWeights,
      "spans the legs",
    ],
    "a cape on one bone": [
      lathe(
        [
          [0.12, 1.42],
          [0.22, 1.25],
          [0.33, 0.9],
        ],
        { arc: 0.35 },
      ),
      rigidOn("chest"),
      "stands off the body",
    ],
    "wide sleeves that cover the hands": [
      joined(
        ...[-1, 1].map((side) =>
          sleeve(side, [
            [0.055, 0.08],
            [0.06, 0.22],
            [0.13, 0.58],
          ]),
        ),
      ),
      (x, y) => [[`${y > 1.13 ? "upperArm" : y > 0.95 ? "forearm" : "hand"}_${x > 0 ? "r" : "l"}`, 1]],
      "is wide of its limb",
    ],
  };
  const SOLID = {
    "a backpack": [lump([0, 1.18, -0.22], [0.14, 0.2, 0.1]), bodyWeights],
    "a shield on the back": [lump([0, 1.2, -0.18], [0.2, 0.22, 0.012]), rigidOn("chest")],
    "a sword at the hip": [lump([0.22, 0.62, 0], [0.006, 0.4, 0.03]), rigidOn("pelvis")],
    "a staff in the hand": [lump([0.48, 0.9, 0], [0.015, 0.8, 0.015]), rigidOn("hand_r")],
    "a tail": [lump([0, 0.7, -0.15], [0.04, 0.28, 0.04]), dressWeights],
    "long hair": [
      lathe(
        [
          [0.09, 1.68],
          [0.16, 1.4],
          [0.22, 1],
        ],
        { arc: 0.4 },
      ),
      rigidOn("head"),
    ],
    "a belt": [
      lathe([
        [0.16, 1.05],
        [0.17, 1],
      ]),
      bodyWeights,
    ],
    "tight sleeves": [
      joined(
        ...[-1, 1].map((side) =>
          sleeve(side, [
            [0.06, 0.08],
            [0.045, 0.48],
          ]),
        ),
      ),
      bodyWeights,
    ],
    "a belly that sags between the legs": [
      lathe([
        [0, 1.2],
        [0.22, 1.1],
        [0.26, 0.9],
        [0.18, 0.72],
        [0, 0.68],
      ]),
      dressWeights,
    ],
  };
  const read = (shape, weighting, size) => {
    const { root, put } = mannequin();
    put("it", shape, weighting);
    root.scaling.setAll(size);
    root.rotation.set(size, 2 * size, 0);
    return garmentsOf(root);
  };

  test.each(Object.entries(HANGING))("%s hangs, at any size and angle", async (_, [shape, weighting, why]) => {
    const found = [];
    for (const size of SIZES) found.push(await read(shape, weighting, size));
    expect(found.map(namesOf)).toEqual(SIZES.map(() => ["it"]));
    expect(found.map(([{ parts }]) => parts[0].why)).toEqual(SIZES.map(() => why));
    found.forEach(([{ parts }], i) =>
      expect(parts[0].length / SIZES[i] / found[1][0].parts[0].length).toBeCloseTo(1, 0.5),
    );
  });

  test.each(Object.entries(SOLID))("%s does not", async (_, [shape, weighting]) => {
    for (const size of SIZES) expect(namesOf(await read(shape, weighting, size))).toEqual([]);
  });

  test.each(Object.entries(HANGING).slice(0, 5))("%s looks right in a run", async (name, [shape, weighting]) => {
    const { root, body, shoes, put, clips } = mannequin();
    const meshes = [label(body, {}), label(shoes, {}), label(put("it", shape, weighting), { isGarment: true })];
    const [result] = await wear({ roots: [root], meshes, clips: Object.values(clips) }, ["run"]);
    expect(faultsOf(result, { isShort: name.includes("tunic") })).toEqual([]);
  });

  test("shirt tails that are tucked into trousers stay there", async () => {
    const { root, put } = mannequin();
    put(
      "shirt",
      lathe([
        [0.15, 1.1],
        [0.185, 0.92],
        [0.185, 0.8],
      ]),
      bodyWeights,
    );
    expect(namesOf(await garmentsOf(root))).toEqual(["shirt"]);
    put(
      "shorts",
      lathe([
        [0.17, 1.05],
        [0.2, 0.92],
        [0.2, 0.76],
        [0.1, 0.74],
        [0, 0.74],
      ]),
      bodyWeights,
    );
    expect(namesOf(await garmentsOf(root))).toEqual([]);
  });

  test.each([0.5, 1, 2])("a blanket on a beast of size %s lies on its back and swings at its sides", async (size) => {
    const scene = makeScene();
    const [root, skeleton] = [new TransformNode("beast", scene), new Skeleton("beast", "beast", scene)];
    [-0.6, 0.4, 0.4].reduce(
      (parent, z) => new Bone(`${z}`, skeleton, parent, Matrix.Translation(0, parent ? 0 : 1.1, z)),
      null,
    );
    const put = (name, shape) => {
      const mesh = Object.assign(meshOf(name, shape, scene), { skeleton, parent: root });
      mesh.setVerticesData(
        "matricesIndices",
        pointsOf(shape.positions).flatMap(([, , z]) => [z < -0.2 ? 0 : z < 0.2 ? 1 : 2, 0, 0, 0]),
      );
      mesh.setVerticesData(
        "matricesWeights",
        pointsOf(shape.positions).flatMap(() => [1, 0, 0, 0]),
      );
      return mesh;
    };
    const body = put(
      "body",
      joined(lump([0, 1, 0], [0.25, 0.28, 0.75]), ...[-0.5, 0.5].map((z) => lump([0, 0.4, z], [0.06, 0.4, 0.06]))),
    );
    const blanket = put(
      "blanket",
      grid(25, 9, (u, v) => {
        const turn = Math.PI * Math.max(-0.5, Math.min(0.5, 2 * (u - 0.5)));
        return [
          0.31 * Math.sin(turn),
          1.02 + 0.29 * Math.cos(turn) - 1.6 * Math.max(0, Math.abs(u - 0.5) - 0.25),
          0.6 * (v - 0.5),
        ];
      }),
    );
    root.scaling.setAll(size);
    const [twins, rest] = [[body, blanket].map(twinOf), pointsOf(blanket.getVerticesData("position"))];
    const { report } = await drapeAvatarAsync(root, { clipping: false });
    expect([report.isHumanoid, ...namesOf(report.garments)]).toEqual([false, "blanket"]);
    render(scene, 68, (frame) => (root.position.x = 0.15 * size * Math.sin(frame / 6)));
    const moves = shifts(drawn(blanket), drawn(twins[1]));
    expect(greatest(moves.filter((_, i) => rest[i][1] > 1.28))).toBeLessThan(1e-4);
    expect(average(moves.filter((_, i) => rest[i][1] < 0.7))).toBeGreaterThan(0.02 * size);
    expect(furthest(drawn(body), drawn(twins[0]))).toBe(0);
  });
});

describe("a garment of several meshes", () => {
  /** A skirt as three primitives: a band that is carried, the cloth, and its trim; and a button in a mesh of its own. */
  function cutSkirt() {
    const figure = mannequin();
    const bands = [
      [1.02, 2],
      [0.65, 1.02],
      [0, 0.65],
    ];
    const [band, cloth, trim] = bands.map(([low, high], i) =>
      figure.put(
        `part ${i}`,
        facesOf(skirt(), ([, y]) => y > low && y <= high),
        dressWeights,
      ),
    );
    const button = figure.put("button", lump([0, 0.7, 0.21], [0.012, 0.012, 0.004]), dressWeights);
    const used = [band, cloth, trim].map((mesh) => new Set(mesh.getIndices()));
    const gapOf = (a, b) => {
      const gaps = shifts(drawn([band, cloth, trim][a]), drawn([band, cloth, trim][b])).filter(
        (_, i) => used[a].has(i) && used[b].has(i),
      );
      expect(gaps.length).toBeGreaterThan(20);
      return greatest(gaps);
    };
    const twins = new Map([band, cloth, trim, button].map((mesh) => [mesh, twinOf(mesh)]));
    const swingOf = (mesh) =>
      greatest(shifts(drawn(mesh), drawn(twins.get(mesh))).filter((_, i) => mesh.getIndices().includes(i)));
    figure.performer.play("run");
    return { ...figure, band, cloth, trim, button, swingOf, widestSeam: () => Math.max(gapOf(0, 1), gapOf(1, 2)) };
  }

  test.each([["cloth"], ["trim"], ["cloth", "trim"], ["trim", "band", "cloth", "button"]].map((names) => [names]))(
    "swings as one with a Behavior on %j, and no seam opens",
    (names) => {
      const { scene, swingOf, widestSeam, ...meshes } = cutSkirt();
      clothOn(...names.map((name) => meshes[name]));
      render(scene, 50);
      expect(widestSeam()).toBeLessThan(1e-5);
      expect(smallest([meshes.trim, meshes.button].map(swingOf))).toBeGreaterThan(0.01);
      expect(swingOf(meshes.band)).toBeLessThan(1e-3);
    },
  );

  test("is sewn to a neighbour that does not move, whatever the pins", () => {
    const { scene, cloth, widestSeam } = cutSkirt();
    cloth.addBehavior(new ClothBehavior({ pins: [] }));
    render(scene, 30);
    expect(widestSeam()).toBeLessThan(1e-5);
  });

  test("has the options that any of its Behaviors sets, and stays cloth until the last goes", () => {
    const { scene, cloth, trim, button, swingOf } = cutSkirt();
    const [first, second] = clothOn(cloth, trim);
    second.maxDistance = 0.004;
    render(scene, 40);
    expect(greatest([cloth, trim].map(swingOf))).toBeLessThan(0.0041);
    expect(first.limits().maxDistance).toHaveLength(cloth.getTotalVertices());
    trim.removeBehavior(second);
    render(scene, 40);
    expect(swingOf(trim)).toBeGreaterThan(0.02);
    cloth.removeBehavior(first);
    expect([cloth, trim, button].map(({ numBoneInfluencers }) => numBoneInfluencers)).toEqual([4, 4, 4]);
    expect(wasmBytesInUse()).toBe(0);
  });

  test("carries on without a part that is disposed", () => {
    const { scene, cloth, trim, button, swingOf } = cutSkirt();
    clothOn(cloth);
    render(scene, 5);
    for (const mesh of [trim, button]) mesh.dispose();
    render(scene, 40);
    expect(swingOf(cloth)).toBeGreaterThan(0.01);
    expect(logged).toEqual([]);
  });

  test("is recorded whole", async () => {
    const { scene, cloth, trim, clips, widestSeam, swingOf } = cutSkirt();
    clips.run.stop();
    const [behavior] = clothOn(cloth);
    (await recordClothAsync(behavior, { animationGroup: clips.run, frameRate: 10 })).start(true);
    render(scene, 17);
    expect(swingOf(trim)).toBeGreaterThan(0.01);
    expect(widestSeam()).toBeLessThan(1e-3);
  });

  test("lips that touch still part, in a mesh that is cloth", () => {
    const { scene, put } = mannequin();
    const lips = [1, -1].map((way) => grid(3, 2, (u, v) => [0.04 * (u - 0.5), 1.56 + 0.01 * way * v, 0.12]));
    const shape = joined(...lips, skirt());
    const mesh = put("all", shape, (x, y, z) => (y > 1.5 ? [["head", 1]] : dressWeights(x, y, z)));
    const open = new MorphTarget("open", 0, scene);
    open.setPositions(mapPoints(shape.positions, ([x, y, z], i) => [x, i >= 6 && i < 12 ? y - 0.02 : y, z]));
    (mesh.morphTargetManager = new MorphTargetManager(scene)).addTarget(open);
    clothOn(mesh);
    open.influence = 1;
    render(scene, 2);
    const now = pointsOf(drawn(mesh));
    expect(now[0][1] - now[6][1]).toBeCloseTo(0.02, 5);
  });
});

describe("worn cloth", () => {
  test("on a mesh where nothing hangs says so once, with the way out", () => {
    const { scene, body } = mannequin();
    const twin = twinOf(body);
    clothOn(body);
    render(scene, 20);
    expect(logged).toEqual([expect.stringMatching(/"Body": nothing on it hangs.*pins/)]);
    expect(furthest(drawn(body), drawn(twin))).toBeLessThan(1e-5);
  });

  test.each([0, 2.5, -40])("stays above the ground at y = %s that its wearer crouches on", (height) => {
    const { scene, root, put } = mannequin();
    const robe = put("robe", skirt(0.15, 0.03), rigidOn("pelvis"));
    const twin = twinOf(robe);
    root.position.y = height;
    clothOn(robe);
    const [pelvis, ...thighs] = ["pelvis", "thigh_l", "thigh_r"].map((name) => scene.getTransformNodeByName(name));
    render(scene, 90, (frame) => {
      // The legs swing forward as far as keeps the feet on the ground.
      const angle = 0.7 * Math.min(1, frame / 40);
      pelvis.position.y = 0.97 - 0.84 * (1 - Math.cos(angle));
      for (const thigh of thighs) (thigh.rotation.set(-angle, 0, 0), (thigh.rotationQuaternion = null));
    });
    const lowest = (mesh) => smallest(pointsOf(drawn(mesh)).map(([, y]) => y)) - height;
    expect(lowest(twin)).toBeLessThan(-0.1);
    expect(lowest(robe)).toBeGreaterThan(-0.002);
  });

  test("keeps a flare that free fabric loses, and runs to the skinned shape as the anim drive grows", () => {
    const strays = [0, "auto", 8, Infinity].map((animDrive) => {
      const { scene, put, performer } = mannequin();
      const mesh = put("skirt", skirt(0.3), dressWeights);
      const twin = twinOf(mesh);
      mesh.addBehavior(new ClothBehavior({ animDrive, backstop: Infinity }));
      render(scene, 90);
      const standing = furthest(drawn(mesh), drawn(twin));
      performer.play("walk");
      render(scene, 60);
      return [
        standing,
        average([7, 7, 7, 7].map((frames) => (render(scene, frames), average(shifts(drawn(mesh), drawn(twin)))))),
      ];
    });
    expect(strays[0][0]).toBeGreaterThan(0.08);
    expect(strays[1][0]).toBeLessThan(0.02);
    for (let i = 1; i < 4; i++) expect(strays[i][1]).toBeLessThan(0.8 * strays[i - 1][1]);
    expect(strays[3][1]).toBeLessThan(1e-6);
  });

  test("takes an anim drive that is painted on one side", () => {
    const { scene, put } = mannequin();
    const shape = skirt(0.3);
    const [mesh, rest] = [put("skirt", shape, dressWeights), pointsOf(shape.positions)];
    mesh.addBehavior(new ClothBehavior({ animDrive: rest.map(([x]) => (x > 0 ? 6 : 0)), backstop: Infinity }));
    render(scene, 90);
    const sagAt = (side) => greatest(shifts(shape.positions, drawn(mesh)).filter((_, i) => side * rest[i][0] > 0.3));
    expect(sagAt(1)).toBeLessThan(0.1 * sagAt(-1));
  });

  test("leaves a body that it was loaded on top of, and meets the one that it is taken to", () => {
    const scene = makeScene();
    const [near, far, own] = [0, 1, 2].map(() => mannequin(scene));
    const robe = own.put("robe", skirt(), dressWeights);
    for (const mesh of [own.body, own.hair, own.shoes]) mesh.dispose();
    near.root.position.x = 0.001;
    far.root.position.x = 3;
    const [cloth] = clothOn(robe);
    const bodiesMet = () => (
      render(scene, 2),
      [near, far].map(({ body }) => cloth.inspect().colliders.some(({ node }) => node === body))
    );
    expect(bodiesMet()).toEqual([true, false]);
    own.root.position.x = 3;
    expect(bodiesMet()).toEqual([false, true]);
  });
});

describe("drapeAvatarAsync", () => {
  test("lists layers from the inside, fixes clipping, and is undone whole", async () => {
    const { scene, root, body, put } = mannequin();
    put(
      "coat",
      lathe([
        [0.17, 1.05],
        [0.215, 0.92],
        [0.33, 0.5],
      ]),
      dressWeights,
    );
    put("skirt", skirt(), dressWeights);
    put(
      "vest",
      lathe(
        [
          [0.125, 1.3],
          [0.125, 1.06],
        ],
        { rows: 12 },
      ),
      bodyWeights,
    );
    const [before, progress] = [drawn(body), []];
    const { behaviors, report, dispose } = await drapeAvatarAsync(root, { onProgress: (done) => progress.push(done) });
    expect(namesOf(report.garments)).toEqual(["skirt", "coat"]);
    expect(behaviors).toHaveLength(drapeBehaviorsOf(scene).all.length);
    expect(`${report}`).toMatch(
      /A humanoid.*"skirt": hangs \d+ cm, as it spans the legs.*"Hair": \d+ extremity.*Clipping/s,
    );
    expect([progress.at(-1), progress]).toEqual([1, [...progress].sort((a, b) => a - b)]);
    render(scene, 2);
    const dents = shifts(before, drawn(body));
    expect(greatest(dents)).toBeGreaterThan(0.005);
    // Above the shoes, legs are left to the skirt's collisions.
    expect(greatest(dents.filter((_, i) => before[3 * i + 1] > 0.15 && before[3 * i + 1] < 0.7))).toBeLessThan(1e-6);
    dispose();
    expect([drapeBehaviorsOf(scene).all, furthest(before, drawn(body)), wasmBytesInUse()]).toEqual([[], 0, 0]);
  });

  test("leaves alone a figure on which nothing hangs", async () => {
    const { root } = mannequin();
    const { behaviors, report } = await drapeAvatarAsync(root);
    expect([behaviors, logged]).toEqual([[], []]);
    expect(`${report}`).toContain("Nothing on it hangs");
  });

  test("keeps a Behavior that is there, and reports a mesh that it cannot read", async () => {
    const { root, put } = mannequin();
    const [own] = clothOn(put("skirt", skirt(), dressWeights));
    put("broken", lump([0, 1.2, 0.2], [0.02, 0.02, 0.02]), bodyWeights).setVerticesData(
      "position",
      Array(3 * 117).fill(NaN),
    );
    const { behaviors, report } = await drapeAvatarAsync([root], { clipping: false });
    expect([behaviors, own.stats.particles > 0]).toEqual([[], true]);
    expect(report.skipped.map(({ mesh }) => mesh.name).sort()).toEqual(["broken", "skirt"]);
  });

  test("dresses each of two figures that stand in one place", async () => {
    const scene = makeScene();
    const figures = [0.55, 0.3].map((hem) =>
      ((figure) => [figure.root, figure.put(`${hem}`, skirt(0.1, hem), dressWeights)])(mannequin(scene)),
    );
    for (const [root, mesh] of figures)
      expect((await garmentsOf(root)).map(({ meshes }) => meshes.map(({ uniqueId }) => uniqueId))).toEqual([
        [mesh.uniqueId],
      ]);
  });

  test("when aborted, leaves the figure as it was", async () => {
    const { scene, root, put } = mannequin();
    put("skirt", skirt(0), dressWeights);
    put(
      "vest",
      lathe(
        [
          [0.125, 1.3],
          [0.125, 1.06],
        ],
        { rows: 12 },
      ),
      bodyWeights,
    );
    const controller = new AbortController();
    await expect(
      drapeAvatarAsync(root, { signal: controller.signal, onProgress: () => controller.abort() }),
    ).rejects.toMatchObject({ code: "ABORTED" });
    expect([drapeBehaviorsOf(scene).all, wasmBytesInUse()]).toEqual([[], 0]);
  });

  describe("between any two steps of its reading", () => {
    afterEach(() => jest.restoreAllMocks());

    /** Every step takes a slice, and the signal is looked at before each. */
    function dressing(act) {
      let [now, slices] = [0, 0];
      jest.spyOn(performance, "now").mockImplementation(() => (now += 10));
      const { scene, root, put } = mannequin();
      const mesh = put("skirt", skirt(), dressWeights);
      const aborted = { get: () => Boolean(act(slices++, root, mesh)) };
      const signal = Object.defineProperty(new AbortController().signal, "aborted", aborted);
      return { scene, done: drapeAvatarAsync(root, { signal, clipping: false }), count: () => slices };
    }

    test.each([
      ["an abort", "ABORTED", () => true],
      ["the loss of a mesh", "DISPOSED", (mesh) => mesh.dispose()],
    ])("%s leaves nothing behind", async (_, code, interrupt) => {
      const whole = dressing(() => false);
      (await whole.done).dispose();
      expect(whole.count()).toBeGreaterThan(20);
      for (let last = whole.count() - 1; last > 0; last -= 4) {
        const { scene, done } = dressing((slice, root, mesh) => slice === last && interrupt(mesh));
        await expect(done).rejects.toMatchObject({ code });
        expect([drapeBehaviorsOf(scene).all, wasmBytesInUse()]).toEqual([[], 0]);
      }
    });

    test("the figure may move", async () => {
      const limitsOf = async (act) => (await dressing(act).done).behaviors[0].limits().maxDistance;
      const still = await limitsOf(() => false);
      const moving = await limitsOf((slice, root) => void root.rotate(Vector3.Up(), 0.3).translate(Vector3.Right(), 2));
      expect(greatest(still)).toBeGreaterThan(0.1);
      expect(average(moving.map((limit, i) => Math.abs(limit - still[i])))).toBeLessThan(0.002);
    });
  });

  test("refuses what is no figure, with the way out", async () => {
    const sheet = meshOf("sheet", square(3, 1), makeScene());
    await expect(drapeAvatarAsync(sheet)).rejects.toMatchObject({
      code: "INVALID_MESH",
      message: expect.stringMatching(/"sheet".*ClothBehavior/),
    });
    for (const figure of [undefined, [], "avatar"])
      await expect(drapeAvatarAsync(figure)).rejects.toMatchObject({ code: "INVALID_ARGUMENT" });
    await expect(drapeAvatarAsync(sheet, { clipings: false })).rejects.toMatchObject({ code: "INVALID_OPTION" });
  });

  test("an overlay of the vertices' kinds frees all that it took", () => {
    const { scene, root, put } = mannequin();
    put("skirt", skirt(), dressWeights);
    const overlay = new AvatarOverlay(root);
    render(scene, 1);
    const colors = scene.getEngine()._virtualScenes.at(-1).meshes[0].getVerticesData("color");
    const isBlue = (i) => colors[4 * i + 2] > 3 * colors[4 * i] && colors[4 * i + 3] > 0;
    expect(Array.from({ length: colors.length / 4 }, (_, i) => i).some(isBlue)).toBe(true);
    overlay.dispose();
    expect(wasmBytesInUse()).toBe(0);
  });
});

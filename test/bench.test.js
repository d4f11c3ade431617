// The benchmark's own workings. No figure that depends on speed is checked here.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { MeshBVH } from "babylon-drape/kernel";
import { check } from "../bench/bvh/check.js";
import { closestPoints, raycasts } from "../bench/bvh/queries.js";
import { stock } from "../bench/bvh/three.js";
import { bumpyBall, copyOf } from "../bench/harness/meshes.js";
import { publish } from "../bench/harness/publish.js";
import { runRow } from "../bench/harness/rows.js";
import { Gate } from "../bench/race/gate.js";
import { scenes } from "../bench/race/scenes.js";
import { describeInBrowser } from "./browser/harness.js";

const bench = (...args) =>
  execFileSync(process.execPath, ["bench/run.js", ...args], { encoding: "utf8", stdio: "pipe" });

function expectMemoryRow(environment, ...flags) {
  const output = JSON.parse(bench("bvh-memory", "--json", ...flags));
  expect(output).toMatchObject({
    environment: expect.stringContaining(environment),
    results: [{ name: "bvh-memory", faults: [] }],
  });
  // Three indices and half a vertex are 18 bytes.
  expect(output.results[0].figure).toBeGreaterThan(18);
}

test("a row is chosen by name, and an unknown name is refused", () => {
  expectMemoryRow("Node");
  expect(() => bench("tweed")).toThrow(/no suite or row "tweed"/);
});

describeInBrowser("the benchmark", () =>
  test("runs the same row in Chromium", () => expectMemoryRow("Chromium", "--browser")),
);

test("a fault or an error voids a row's figure, and a missing model skips it", async () => {
  const resultOf = (row) =>
    runRow({ name: "row", atLeast: 2, run: () => ({ ours: 2, peer: 6 }), ...row }, { models: [] });
  expect([(await resultOf()).figure, (await resultOf({ atMost: 1 })).figure]).toEqual([3, 1 / 3]);
  for (const run of [() => ({ ours: 2, peer: 6, faults: ["wrong"] }), () => JSON.parse("")]) {
    const { figure, faults } = await resultOf({ run });
    expect([figure, faults.length]).toEqual([undefined, 1]);
  }
  expect((await resultOf({ models: ["fox.glb"] })).skipped).toContain("fox.glb");
});

test.each([
  ["closest points", closestPoints(3000)],
  ["rays", raycasts(3000)],
])("%s agree with three-mesh-bvh on 20,000 triangles, and the check sees a millimetre", (_, queries) => {
  const mesh = bumpyBall(20_000, 1);
  const trees = [new MeshBVH(mesh), stock.build(copyOf(mesh))];
  const [ours, reference] = trees.map((tree) => tree[queries.method](...queries.inputs));
  trees[0].dispose();
  expect(check(queries, mesh, ours, reference)).toEqual([]);
  ours.distances[ours.triangles.findIndex((triangle) => triangle >= 0)] += 0.001;
  expect(check(queries, mesh, ours, reference)).toHaveLength(1);
});

test("the cloth gate fails a cloth that never falls", () => {
  const scene = scenes["hang-64"].build();
  const gate = new Gate(scene);
  gate.watch(scene.mesh.positions);
  expect(gate.faults).toEqual([expect.stringContaining("offTarget")]);
});

test("publishing rewrites only what lies between the markers, and keeps the rows that were not run", () => {
  const root = mkdtempSync(join(tmpdir(), "drape-bench-"));
  for (const folder of ["bench", "docs/images"]) mkdirSync(join(root, folder), { recursive: true });
  writeFileSync(join(root, "docs/performance.md"), "Before\n<!-- bench -->\nstale\n<!-- /bench -->\nAfter\n");
  const rows = [
    { name: "a", title: "A & B", atLeast: 3 },
    { name: "c", title: "C", atMost: 100, unit: "bytes" },
  ];
  publish(root, rows, { key: "Node", description: "one" }, [
    { name: "a", figure: 2, ours: 5, peer: 10, against: "Peer" },
  ]);
  publish(root, rows, { key: "Node", description: "one" }, [{ name: "c", figure: 60 }]);
  publish(root, rows, { key: "Chromium", description: "two" }, [{ name: "a", figure: 4 }]);
  const [page, chart] = ["performance.md", "images/performance.svg"].map((file) =>
    readFileSync(join(root, "docs", file), "utf8"),
  );
  rmSync(root, { recursive: true });
  expect(page).toMatch(/^Before\n<!-- bench -->\n\| Work[^]*<!-- \/bench -->\nAfter\n$/);
  expect(page).toContain("| A & B | Peer | ≥ 3× | **2×** | 4× | 5 / 10 |\n| C |  | ≤ 100 bytes | 60 bytes |  |  |");
  expect(chart).toContain("A &amp; B");
});

// MeshBVH beside three-mesh-bvh, on a closed bumpy ball. Builds race its defaults; queries also race its SAH tree.
import { MeshBVH, wasmBytesInUse } from "babylon-drape/kernel";
import { check } from "./bvh/check.js";
import { closestPoints, raycasts } from "./bvh/queries.js";
import { stock, tuned } from "./bvh/three.js";
import { bumpyBall, copyOf } from "./harness/meshes.js";
import { fastestOf, time } from "./harness/timing.js";

const ours = { name: "ours", build: (mesh) => new MeshBVH(mesh) };

/** One contender's tree. */
class Entry {
  constructor(contender, mesh) {
    Object.assign(this, { contender, mesh });
    this.build();
  }

  build() {
    this.tree?.dispose();
    const copy = copyOf(this.mesh);
    const timed = time(() => (this.tree = this.contender.build(copy)));
    this.numbered = this.contender.sortsTriangles ? copy : this.mesh;
    return timed;
  }

  query({ method, inputs }) {
    const copies = inputs.map((input) => input.slice());
    return time(() => (this.answers = this.tree[method](...copies)));
  }
}

/** `timed` is "build" or "query". A build is asked its queries off the clock, only to check the tree. */
async function race(timed, triangleCount, queries) {
  const mesh = bumpyBall(triangleCount, 1);
  const entries = [ours, stock, ...(timed === "query" ? [tuned] : [])].map((contender) => new Entry(contender, mesh));
  const [own, ...peers] = await fastestOf(entries.map((entry) => () => entry[timed](queries)));
  if (timed === "build") for (const entry of entries) entry.query(queries);
  const faults = entries.flatMap(({ contender, numbered, answers }) =>
    check(queries, numbered, answers, entries[1].answers).map((fault) => `${contender.name}: ${fault}`),
  );
  for (const { tree } of entries) tree.dispose();
  return { ours: own.ms, peer: Math.min(...peers.map(({ ms }) => ms)), against: stock.name, faults };
}

function bytesPerTriangle(triangleCount) {
  const [mesh, before] = [bumpyBall(triangleCount, 1), wasmBytesInUse()];
  const tree = new MeshBVH(mesh);
  const [inWasm, inScript] = [wasmBytesInUse() - before, tree.triangles.byteLength].map(
    (bytes) => (3 * bytes) / mesh.indices.length,
  );
  tree.dispose();
  return { figure: inWasm + inScript, note: `${inWasm.toFixed(1)} of them in wasm memory, the mesh included` };
}

const rowsAt = (size, triangles, { points, rays, closestAtLeast }) => [
  {
    name: `build-${size.toLowerCase()}`,
    title: `BVH build, ${size} triangles`,
    atLeast: 3,
    aim: 5,
    run: () => race("build", triangles, closestPoints(2000)),
  },
  {
    name: `closest-${size.toLowerCase()}`,
    title: `${points / 1000}k closest points, ${size} triangles`,
    atLeast: closestAtLeast,
    aim: 12,
    run: () => race("query", triangles, closestPoints(points)),
  },
  {
    name: `rays-${size.toLowerCase()}`,
    title: `${rays / 1000}k rays, ${size} triangles`,
    atLeast: 3,
    aim: 5,
    run: () => race("query", triangles, raycasts(rays)),
  },
];

export const rows = [
  ...rowsAt("100k", 1e5, { points: 100_000, rays: 100_000, closestAtLeast: 8 }),
  ...rowsAt("1M", 1e6, { points: 20_000, rays: 50_000, closestAtLeast: 4 }),
  {
    name: "bvh-memory",
    title: "BVH memory per triangle",
    atMost: 100,
    unit: "bytes",
    run: () => bytesPerTriangle(1e5),
  },
];

// The command line on a file of ten times the usual size, beside itself on the usual one. Each run is a process of its own.
const TIMES = 10;
const USUAL_VERTICES = 20_000;
/** What each command's report has only if it did the work. */
const FINDS = { inspect: '"why"', check: '"against"', drape: '"ClippingFix"' };
const REPORT_USAGE =
  "data:text/javascript,process.on('exit',()=>console.error(JSON.stringify(process.resourceUsage())))";

/** A body on three bones, in a skirt and a shirt, with a clip that bends it through the shirt. */
function figureOf({ Document }, vertices) {
  const document = new Document();
  const buffer = document.createBuffer();
  const accessor = (type, array) => document.createAccessor().setType(type).setArray(array).setBuffer(buffer);
  const heights = [1, 1.1, 0.9];
  const bones = ["hips", "chest", "legs"].map((name, i) =>
    document.createNode(name).setTranslation([0, heights[i] - (i && 1), 0]),
  );
  const inverseBinds = heights.flatMap((y) => [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -y, 0, 1]);
  const skin = document.createSkin().setInverseBindMatrices(accessor("MAT4", Float32Array.from(inverseBinds)));
  for (const bone of bones) skin.addJoint(bone);
  const scene = document.createScene().addChild(bones[0].addChild(bones[1]).addChild(bones[2]));
  for (const [name, share, profile] of [
    ["Body", 0.7, (v) => [0.15 * Math.sqrt(1 - (2 * v - 1) ** 8) + 1e-3, 1.7 * (1 - v)]],
    ["Shirt", 0.15, (v) => [0.158, 1.4 - 0.3 * v]],
    ["Skirt", 0.15, (v) => [0.165 + 0.2 * v, 1 - 0.45 * v]],
  ]) {
    const side = Math.round(Math.sqrt(share * vertices));
    const [positions, joints, weights, indices] = [[], [], [], []];
    for (let i = 0; i < side * side; i++) {
      const [[radius, y], turn] = [profile(Math.floor(i / side) / (side - 1)), (2 * Math.PI * i) / side];
      const [chest, legs] = [y - 1, 1 - y].map((height) =>
        Math.min(name === "Shirt" ? 0.6 : 1, Math.max(0, height / 0.3)),
      );
      const next = i - (i % side) + ((i + 1) % side);
      positions.push(radius * Math.sin(turn), y, radius * Math.cos(turn));
      joints.push(0, 1, 2, 0);
      weights.push(1 - chest - legs, chest, legs, 0);
      if (i + side < side * side) indices.push(i, i + side, next, next, i + side, next + side);
    }
    const primitive = document
      .createPrimitive()
      .setAttribute("POSITION", accessor("VEC3", Float32Array.from(positions)))
      .setAttribute("JOINTS_0", accessor("VEC4", Uint8Array.from(joints)))
      .setAttribute("WEIGHTS_0", accessor("VEC4", Float32Array.from(weights)))
      .setIndices(accessor("SCALAR", Uint32Array.from(indices)));
    scene.addChild(document.createNode(name).setMesh(document.createMesh(name).addPrimitive(primitive)).setSkin(skin));
  }
  const sampler = document
    .createAnimationSampler()
    .setInput(accessor("SCALAR", Float32Array.of(0, 1)))
    .setOutput(accessor("VEC4", Float32Array.of(0, 0, 0, 1, Math.sin(0.2), 0, 0, Math.cos(0.2))));
  const channel = document
    .createAnimationChannel()
    .setTargetNode(bones[1])
    .setTargetPath("rotation")
    .setSampler(sampler);
  document.createAnimation("Bow").addSampler(sampler).addChannel(channel);
  return document;
}

async function grow(command, { isBrowser }) {
  if (isBrowser) return { skipped: "it runs only in Node" };
  // A page's bundle must not meet these.
  const [{ spawnSync }, fs, { tmpdir }, { resolve }, gltf] = await Promise.all(
    ["node:child_process", "node:fs", "node:os", "node:path", "@gltf-transform/core"].map((name) => import(name)),
  );
  const folder = fs.mkdtempSync(resolve(tmpdir(), "babylon-drape-"));
  const [runs, faults] = [[], []];
  for (const vertices of [USUAL_VERTICES, TIMES * USUAL_VERTICES]) {
    await new gltf.NodeIO().write(resolve(folder, "in.glb"), figureOf(gltf, vertices));
    const args = [
      "--import",
      REPORT_USAGE,
      resolve(import.meta.dirname, "../dist/cli/main.js"),
      ...command,
      "in.glb",
      "--json",
    ];
    const { status, stdout, stderr } = spawnSync(process.execPath, args, {
      cwd: folder,
      encoding: "utf8",
      maxBuffer: Infinity,
    });
    if (status !== 0) faults.push(`it ended with ${status}: ${stderr}`);
    else if (!stdout.includes(FINDS[command[0]]))
      faults.push(`at ${vertices} vertices it did not report ${FINDS[command[0]]}: ${stdout}`);
    const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(stderr.trim().split("\n").at(-1));
    runs.push({ ms: (userCPUTime + systemCPUTime) / 1000, maxRSS });
  }
  fs.rmSync(folder, { recursive: true });
  const memory = runs[1].maxRSS / runs[0].maxRSS;
  const note = `${memory.toFixed(1)}× the memory${memory > TIMES ? `, MISSED ≤ ${TIMES}×` : ""}`;
  return { ours: runs[1].ms, peer: runs[0].ms, against: "a tenth of it", note, faults };
}

export const rows = [["inspect"], ["check", "--max-depth", "1"], ["drape", "-o", "out.glb"]].map((command) => ({
  name: `cli-${command[0]}`,
  title: `babylon-drape ${command[0]}, 20,000 → 200,000 vertices`,
  atMost: TIMES,
  run: (context) => grow(command, context),
}));

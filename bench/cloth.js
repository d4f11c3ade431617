// Whole ClothBehavior frames on real avatars, and how cost grows.
import { configureWorkers, drapeAvatarAsync } from "babylon-drape";
import { ClothSim, wasmBytesInUse } from "babylon-drape/kernel";
import { Stage } from "./cloth/stage.js";
import { sheet } from "./harness/meshes.js";
import { rounds, time, timeAsync } from "./harness/timing.js";
import { loadJolt } from "./race/jolt.js";
import { scenes } from "./race/scenes.js";

const DRESS = "avatars/mh_female_dress.glb";
const WIDE_DRESS = "avatars/mh_female_wide_dress.glb";
const FRAMES = 90;
const FULL = { lod: false };
const sum = (values) => values.reduce((a, b) => a + b, 0);

/** As in the race: the plays take short turns, and each frame counts at its fastest showing. A play is made afresh each round. */
async function meanFrames(plays, frames = FRAMES) {
  const best = plays.map(() => Array(frames).fill(Infinity));
  for (const round of rounds({ most: 6, seconds: 10 })) {
    const running = plays.map((play) => play(round));
    for (let first = 0; first < frames; first += 10) {
      for (const [i, { frame }] of running.entries())
        for (let f = first; f < first + 10; f++) best[i][f] = Math.min(best[i][f], await frame());
    }
    for (const { dispose } of running) dispose?.();
  }
  return best.map((times) => sum(times) / frames);
}

async function crowdOf(count, model, context, options) {
  const stage = await Stage.load(await context.readModel(model));
  const before = wasmBytesInUse();
  for (let i = 0; i < count; i++) stage.addFigure(options);
  return Object.assign(stage, { bytes: () => wasmBytesInUse() - before });
}

const sprintOn = (stage) => () => (stage.rewind(), { frame: () => stage.frame() });
const timed = (cloth, step) => ({ frame: () => time(step).ms, dispose: () => cloth.dispose() });

async function joltDrape() {
  const [jolt, { build, efforts }] = [await loadJolt(), scenes["drape-sphere-64"]];
  return () => {
    const cloth = jolt.create(build(), efforts.Jolt);
    return timed(cloth, cloth.frame);
  };
}

async function againstJolt(model, context) {
  const stage = await crowdOf(1, model, context);
  const [ours, peer] = await meanFrames([sprintOn(stage), await joltDrape()]);
  return { ours, peer, against: "Jolt", faults: stage.faults(), note: stage.stageShares() };
}

async function crowdAgainstJolt(context) {
  const stage = await crowdOf(100, DRESS, context);
  stage.spreadOut();
  stage.rewind();
  for (let frame = 0; frame < 120; frame++) stage.frame();
  const [ours, peer] = await meanFrames([() => ({ frame: () => stage.frame() }), await joltDrape()]);
  return { ours, peer, against: "Jolt", faults: stage.crowdFaults() };
}

function drapeOf(side, options, width = 1) {
  const mesh = sheet(side, 0.3);
  mesh.positions = mesh.positions.map((value, i) => (i % 3 === 1 ? value : width * value));
  const cloth = new ClothSim(mesh, { sleep: false, ...options });
  cloth.addCollider({ kind: "sphere", center: [0, 0.25 * (1 - width), 0], radius: 0.25 * width });
  return cloth;
}

function bytesOfDrape(side, options) {
  const before = wasmBytesInUse();
  const cloth = drapeOf(side, options);
  cloth.run(1.5);
  const bytes = wasmBytesInUse() - before;
  cloth.dispose();
  return bytes;
}

async function growthOfTime(width) {
  const play =
    (...args) =>
    () => {
      const cloth = drapeOf(...args);
      return timed(cloth, () => cloth.step(1 / 60));
    };
  const [ours, peer] = await meanFrames([play(200, {}, width), play(63)]);
  return { ours, peer, against: "4,000" };
}

async function onWorkers(context) {
  if (!context.isBrowser) {
    const { createNodeWorker } = await import(String("babylon-drape/node")); // not a literal, so no page bundles it
    configureWorkers({ createWorker: createNodeWorker });
  }
  const [inPage, away] = [
    await crowdOf(20, DRESS, context, FULL),
    await crowdOf(20, DRESS, context, { ...FULL, worker: true }),
  ];
  const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
  const onWorker = () => away.cloths.every(({ cloth }) => cloth.stats.onWorker);
  for (let tries = 0; tries < 300 && !onWorker(); tries++) await (away.frame(), pause(20));
  if (!onWorker()) return { faults: ["no worker started"] };
  await pause(2000);
  // The pause lets every answer come back, so that no frame is cheap for having nothing to send.
  const sprintAway = () => (away.rewind(), { frame: () => pause(80).then(() => away.frame()) });
  const [ours, peer] = await meanFrames([sprintAway, sprintOn(inPage)], 30);
  return { ours, peer, against: "the page", faults: [...away.faults(), ...(onWorker() ? [] : ["a worker was lost"])] };
}

async function attaching(context, copies) {
  let [ours, peer] = [Infinity, Infinity];
  for (let round = 0; round < 12; round++) {
    const stage = await crowdOf(copies, DRESS, context);
    [ours, peer] = [Math.min(ours, stage.addFigure()), Math.min(peer, stage.loadTime)];
    stage.dispose();
  }
  return { ours, peer, against: "loading the file" };
}

/** From a file that has just loaded to the end of its first frame as cloth. */
async function draping(model, context) {
  let [ours, peer, faults] = [Infinity, Infinity, []];
  for (let round = 0; round < 12; round++) {
    const stage = await Stage.load(await context.readModel(model));
    stage.container.addAllToScene();
    const { ms, result: behaviors } = await timeAsync(async () => {
      const { behaviors: added } = await drapeAvatarAsync(stage.container.rootNodes, { clipping: false });
      for (const cloth of added) cloth.step(0);
      return added;
    });
    [ours, peer, faults] = [
      Math.min(ours, ms),
      Math.min(peer, stage.loadTime),
      behaviors.length > 0 ? [] : ["nothing was dressed"],
    ];
    stage.dispose();
  }
  return { ours, peer, against: "loading the file", faults };
}

/** The longest time for which `drapeAvatarAsync` keeps other tasks waiting, in its best round. */
async function longestTask(model, context) {
  let figure = Infinity;
  for (let round = 0; round < 12; round++) {
    const stage = await Stage.load(await context.readModel(model));
    stage.container.addAllToScene();
    const { port1, port2 } = new MessageChannel();
    let [last, longest] = [performance.now(), 0];
    const note = () => ([last, longest] = [performance.now(), Math.max(longest, performance.now() - last)]);
    // Node delivers a port's messages in runs, so there the clock is read between turns of the event loop.
    const again = context.isBrowser ? () => port2.postMessage(0) : () => (timer = setImmediate(port1.onmessage));
    let timer;
    port1.onmessage = () => (note(), again());
    again();
    await drapeAvatarAsync(stage.container.rootNodes, { clipping: false });
    note();
    port1.close();
    if (timer) clearImmediate(timer);
    figure = Math.min(figure, longest);
    stage.dispose();
  }
  return { figure };
}

const DRAPED = {
  dress: DRESS,
  "wide-dress": WIDE_DRESS,
  coat: "avatars/mh_female_layered.glb",
  witch: "strangers/witch.glb",
};

export const rows = [
  {
    name: "dress-frame",
    title: "A whole frame of the dress, sprinting; the peer drapes 64²",
    atLeast: 8,
    models: [DRESS],
    run: (context) => againstJolt(DRESS, context),
  },
  {
    name: "wide-dress-frame",
    title: "The same for the wide dress, of 12,000 vertices",
    atLeast: 5,
    models: [WIDE_DRESS],
    run: (context) => againstJolt(WIDE_DRESS, context),
  },
  {
    name: "crowd",
    title: "The page's time for 100 dresses from 2 to 30 m away",
    atMost: 1.5,
    models: [DRESS],
    run: crowdAgainstJolt,
  },
  {
    name: "crowd-on-workers",
    title: "The page's time for 20 dresses on workers",
    atMost: 1 / 3,
    models: [DRESS],
    run: onWorkers,
  },
  {
    name: "particles-time",
    title: "Time for 40,000 particles, as a wider sheet",
    atMost: 11,
    run: () => growthOfTime(199 / 62),
  },
  { name: "particles-time-finer", title: "The same as a finer sheet", atMost: 15, run: () => growthOfTime(1) },
  {
    name: "particles-memory",
    title: "Wasm memory for 40,000 particles",
    atMost: 12,
    run: () => ({ figure: bytesOfDrape(200) / bytesOfDrape(63), against: "4,000" }),
  },
  {
    name: "figures-time",
    title: "Time for 20 figures",
    atMost: 12,
    models: [DRESS],
    async run(context) {
      const stages = [await crowdOf(20, DRESS, context, FULL), await crowdOf(2, DRESS, context, FULL)];
      const [ours, peer] = await meanFrames(stages.map(sprintOn), 40);
      return { ours, peer, against: "2", faults: stages.flatMap((stage) => stage.faults()) };
    },
  },
  {
    name: "figures-memory",
    title: "Wasm memory for 20 figures",
    atMost: 12,
    models: [DRESS],
    async run(context) {
      const bytesOf = async (count) => {
        const stage = await crowdOf(count, DRESS, context, FULL);
        stage.rewind();
        for (let frame = 0; frame < 60; frame++) stage.frame();
        return stage.bytes();
      };
      return { figure: (await bytesOf(20)) / (await bytesOf(2)), against: "2" };
    },
  },
  {
    name: "particle-bytes",
    title: "Wasm memory per particle, with self-collision",
    atMost: 1024,
    unit: "bytes",
    run: () => ({ figure: bytesOfDrape(64, { selfCollision: true }) / 64 ** 2 }),
  },
  ...Object.entries(DRAPED).map(([name, model]) => ({
    name: `drape-${name}`,
    title: `\`drapeAvatarAsync\` without clipping: the ${name.replace("-", " ")}`,
    atMost: 3,
    models: [model],
    run: (context) => draping(model, context),
  })),
  ...["dress", "wide-dress"].map((name) => ({
    name: `longest-task-${name}`,
    title: `Its longest task on the page: the ${name.replace("-", " ")}`,
    atMost: 16,
    unit: "ms",
    models: [DRAPED[name]],
    run: (context) => longestTask(DRAPED[name], context),
  })),
  {
    name: "attach",
    title: "Attaching cloth to the dress",
    atMost: 1,
    models: [DRESS],
    run: (context) => attaching(context, 0),
  },
  {
    name: "attach-copy",
    title: "Attaching it to a copy of that figure",
    atMost: 1,
    models: [DRESS],
    run: (context) => attaching(context, 1),
  },
];

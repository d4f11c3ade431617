import { rotated, rounds, time } from "../harness/timing.js";
import { Gate } from "./gate.js";
import { FRAMES } from "./world.js";

const FRAMES_PER_TURN = 5;

/**
 * Plays the scene from the start several times, the entries ({ contender, effort, once }) taking short turns.
 * Each frame counts at its fastest showing. Every timed frame is judged, off the clock.
 */
export function measure(scene, entries, budget) {
  const records = entries.map((entry) => ({ ...entry, best: new Array(FRAMES).fill(Infinity), faults: new Set() }));
  for (const round of rounds(budget)) {
    const playing = records.filter(({ once }) => round === 0 || !once);
    const runs = playing.map((record) => ({
      record,
      cloth: record.contender.create(scene, record.effort),
      gate: new Gate(scene),
    }));
    for (let turn = 0; turn * FRAMES_PER_TURN < FRAMES; turn++) {
      for (const run of rotated(runs, round + turn)) takeTurn(run, turn * FRAMES_PER_TURN);
    }
    for (const { record, cloth, gate } of runs) {
      cloth.dispose();
      record.quality = gate.quality;
      gate.faults.forEach((fault) => record.faults.add(fault));
    }
  }
  return records.map(({ contender, effort, best, quality, faults }) => ({
    name: contender.name,
    ms: best.reduce((sum, ms) => sum + ms) / FRAMES,
    effort,
    quality,
    faults: [...faults],
  }));
}

function takeTurn({ record: { best }, cloth, gate }, start) {
  const frames = [];
  for (let frame = start; frame < Math.min(start + FRAMES_PER_TURN, FRAMES); frame++) {
    const { ms, result } = time(cloth.frame);
    best[frame] = Math.min(best[frame], ms);
    frames.push(result.slice());
  }
  frames.forEach((positions) => gate.watch(positions));
}

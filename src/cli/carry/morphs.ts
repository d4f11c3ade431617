// Babylon gives each primitive its own morph targets. In glTF, a mesh's primitives share one list, and one track of weights.
import type { Animation, AnimationSampler, GLTF, PrimitiveTarget } from "@gltf-transform/core";
import { append, type GltfFile } from "../files/gltfFile.js";
import { appendAccessor, areAlike, floatsOf, valuesOf, VERTICES } from "./accessors.js";
import type { Part } from "./primitives.js";

interface Track {
  times: Float32Array;
  values: Float32Array;
}

/** A place in the mesh's list of targets. */
interface Slot {
  name: string;
  weight: number;
  isFix: boolean;
  targets: Map<Part, PrimitiveTarget>;
  /** By exported clip, where it moves. */
  tracks: Map<Animation, Track>;
}

/** Returns the places of the targets that draw a clipping fix, which come last. */
export function carryMorphs(
  file: GltfFile,
  number: number,
  mesh: GLTF.IMesh,
  parts: Part[],
  clips: Animation[],
  fixTargetsOf: (part: Part) => number[],
): number[] {
  const slots = slotsOf(parts, clips, fixTargetsOf);
  const had = mesh.primitives[0].targets?.length ?? 0;
  // A slot is kept if it is the file's own target at the same place.
  const isKept = slots.map(
    (slot, i) => i < had && !slot.isFix && parts.every((part) => isSame(part, slot.targets.get(part), i)),
  );
  const fixTargets = [...slots.keys()].filter((i) => slots[i].isFix);
  if (slots.length === had && isKept.every(Boolean)) return fixTargets;

  for (const part of parts) {
    const zeros = { array: new Float32Array(3 * part.now.getAttribute("POSITION")!.getCount()), type: "VEC3" } as const;
    const use = { target: VERTICES, isSparse: true };
    const targets = slots.map(({ targets: own }, i) => {
      if (isKept[i]) return part.json.targets![i];
      const target = own.get(part);
      const written = (target?.listSemantics() ?? []).map((semantic) => [
        semantic,
        appendAccessor(file, valuesOf(target!.getAttribute(semantic)!), use),
      ]);
      if (written.length > 0) return Object.fromEntries(written);
      // Players morph only the attributes that all of a primitive's targets have.
      const semantics = part.now.listTargets()[0]?.listSemantics() ?? ["POSITION"];
      return Object.fromEntries(semantics.map((semantic) => [semantic, appendAccessor(file, zeros, use)]));
    });
    part.json.targets = targets.length > 0 ? targets : undefined;
  }
  const node = file.json.nodes![number];
  const names = mesh.extras?.targetNames as string[] | undefined;
  const weightsFrom = (own: number[] | undefined): number[] | undefined =>
    slots.length > 0 ? slots.map(({ weight }, i) => (isKept[i] ? (own?.[i] ?? 0) : weight)) : undefined;
  mesh.weights = weightsFrom(mesh.weights);
  node.weights &&= weightsFrom(node.weights);
  mesh.extras = { ...mesh.extras, targetNames: slots.map(({ name }, i) => (isKept[i] && names?.[i]) || name) };
  carryTracks(file, number, slots, isKept, clips);
  return fixTargets;
}

function slotsOf(parts: Part[], clips: Animation[], fixTargetsOf: (part: Part) => number[]): Slot[] {
  const slots: Slot[] = [];
  for (const part of parts) {
    const [mesh, targets, ofFix] = [part.node.getMesh()!, part.now.listTargets(), fixTargetsOf(part)];
    const samplers = clips.flatMap((clip) => {
      const channel = clip
        .listChannels()
        .find((one) => one.getTargetNode() === part.node && one.getTargetPath() === "weights");
      return channel ? { clip, sampler: channel.getSampler()! } : [];
    });
    targets.forEach((target, i) => {
      const [name, weight, isFix] = [target.getName(), mesh.getWeights()[i], ofFix.includes(i)];
      const all = samplers.map(({ clip, sampler }) => [clip, trackOf(sampler, i)] as const);
      const tracks = new Map(all.filter(([, { values }]) => values.some((value) => value !== Math.fround(weight))));
      const movesAlike = (other: Slot): boolean =>
        other.weight === weight &&
        other.tracks.size === tracks.size &&
        [...tracks].every(([clip, { values }]) => areAlike(values, other.tracks.get(clip)?.values ?? []));
      const slot = slots.find(
        (one) => one.name === name && one.isFix === isFix && !one.targets.has(part) && (!isFix || movesAlike(one)),
      );
      (slot ?? slots[append(slots, { name, weight, isFix, targets: new Map(), tracks })]).targets.set(part, target);
    });
  }
  return slots.sort((a, b) => Number(a.isFix) - Number(b.isFix));
}

function trackOf(sampler: AnimationSampler, target: number): Track {
  const [times, all] = [floatsOf(sampler.getInput()!), floatsOf(sampler.getOutput()!)];
  return { times, values: times.map((_, key) => all[(key * all.length) / times.length + target]) };
}

function isSame({ was }: Part, target: PrimitiveTarget | undefined, place: number): boolean {
  const [now, old] = [target, was?.listTargets()[place]].map((one) => one?.getAttribute("POSITION"));
  if (!target || !was || !now || !old) return Boolean(target && was && !old);
  const scale = floatsOf(was.getAttribute("POSITION")!).reduce((most, value) => Math.max(most, Math.abs(value)), 0);
  return areAlike(floatsOf(now), floatsOf(old), scale);
}

function valueAt({ times, values }: Track, time: number, from: { key: number }): number {
  while (from.key + 1 < times.length && times[from.key + 1] <= time) from.key++;
  const { key } = from;
  if (key + 1 === times.length || time <= times[key]) return values[key];
  return values[key] + ((values[key + 1] - values[key]) * (time - times[key])) / (times[key + 1] - times[key]);
}

/** A clip's own track keeps its keys and its curve, and gains level columns, unless a new target moves in that clip. */
function carryTracks(file: GltfFile, number: number, slots: Slot[], isKept: boolean[], clips: Animation[]): void {
  const unclaimed = [...clips];
  file.json.animations?.forEach((animation, a) => {
    const at = unclaimed.findIndex((one) => one.getName() === (animation.name || `animation${a}`));
    const [clip] = at < 0 ? [] : unclaimed.splice(at, 1);
    const c = animation.channels.findIndex(({ target }) => target.node === number && target.path === "weights");
    const isMoved = slots.some(({ tracks }, i) => !isKept[i] && tracks.has(clip));
    if (c >= 0 && slots.length === 0) animation.channels.splice(c, 1);
    if (slots.length === 0 || (c < 0 && !isMoved)) return;

    let sampler: GLTF.IAnimationSampler;
    const output = (rows: number, valueOf: (row: number, slot: number) => number): number => {
      const array = new Float32Array(rows * slots.length).map((_, i) =>
        valueOf(Math.floor(i / slots.length), i % slots.length),
      );
      return appendAccessor(file, { array, type: "SCALAR" });
    };
    if (isMoved) {
      const tracks = slots.map((slot) => slot.tracks.get(clip));
      const times = Float32Array.from(new Set(tracks.flatMap((track) => [...(track?.times ?? [])]))).sort();
      const cursors = tracks.map(() => ({ key: 0 }));
      sampler = {
        input: appendAccessor(file, { array: times, type: "SCALAR" }),
        output: output(times.length, (key, i) =>
          tracks[i] ? valueAt(tracks[i], times[key], cursors[i]) : slots[i].weight,
        ),
      };
    } else {
      const index = animation.channels[c].sampler;
      const old = file.decoded.getRoot().listAnimations()[a].listSamplers()[index];
      // A cubic key has a tangent on either side of its value.
      const [values, perKey] = [floatsOf(old.getOutput()!), old.getInterpolation() === "CUBICSPLINE" ? 3 : 1];
      const rows = perKey * old.getInput()!.getCount();
      const level = (row: number, i: number): number => (perKey === 1 || row % 3 === 1 ? slots[i].weight : 0);
      sampler = {
        ...animation.samplers[index],
        output: output(rows, (row, i) => (isKept[i] ? values[(row * values.length) / rows + i] : level(row, i))),
      };
    }
    const channel =
      animation.channels[c] ??
      animation.channels[append(animation.channels, { sampler: -1, target: { node: number, path: "weights" } })];
    const isOwn =
      channel.sampler >= 0 &&
      !animation.channels.some((other) => other !== channel && other.sampler === channel.sampler);
    if (isOwn) animation.samplers[channel.sampler] = sampler;
    else channel.sampler = append(animation.samplers, sampler);
  });
}

// Carries saved options and fixes over to meshes that the exporter or an optimiser has split, reordered or mirrored.
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import { Logger } from "@babylonjs/core/Misc/logger.js";
import { EncodeArrayBufferToBase64 } from "@babylonjs/core/Misc/stringTools.js";
import type { Fix } from "../components/saving/fixes.js";
import { KINDS, listMeaningOf, type Options, parametersOf } from "../components/saving/kinds.js";
import { type Snapshot, verticesOf } from "../components/saving/snapshot.js";
import { readTypedArray } from "../components/saving/values.js";
import { affineOf, transformed } from "../components/scene/affine.js";
import { countUp, describe, isList, pickRows } from "../kernel/core.js";
import type { LoadedNode, LoadedPart } from "./loadedNodes.js";

type Loaded = ReadonlyMap<TransformNode, LoadedNode>;

/** "left" and "right" go by a mesh's own x axis, which the exporter may negate. */
export function withoutSides(snapshot: Snapshot, subject: string): Snapshot {
  const {
    node,
    options: { pins },
  } = snapshot;
  if (pins !== "left" && pins !== "right") return snapshot;
  return { ...snapshot, options: { ...snapshot.options, pins: verticesOf(pins, node, subject) } };
}

/** Leaves out the holds whose holder is no node of the file. The exporter may negate x in a holder's own space. */
export function withExportedHolds(
  snapshot: Snapshot,
  isExported: (node: TransformNode) => boolean,
  mirrored: ReadonlySet<object>,
  subject: string,
): Snapshot {
  const holds = snapshot.holds.flatMap((hold) => {
    if (hold.bone === undefined && isExported(hold.node)) {
      return {
        ...hold,
        places: hold.places.map((value, i) => (i % 3 === 0 && mirrored.has(hold.node) ? 0 - value : value)),
      };
    }
    const holder = `${hold.bone === undefined ? "" : "a bone of "}"${hold.node.name}"`;
    Logger.Warn(
      `${subject}: "${snapshot.node.name}" is pinned to ${holder}, which is left out. It is saved without that hold.`,
    );
    return [];
  });
  return { ...snapshot, holds };
}

export function adapt(snapshot: Snapshot, loaded: Loaded, subject: string): Snapshot {
  const { type, node, options, fix } = snapshot,
    { parts, savedVertices, twins } = loaded.get(node)!;
  const holds = snapshot.holds.map((hold) => {
    const { change } = loaded.get(hold.node)!;
    return change ? { ...hold, places: [...transformed(change, Float32Array.from(hold.places))] } : hold;
  });
  const adapted = { ...snapshot, holds, fix: fix && adaptFix(fix, loaded, subject) };
  const sources = parts.flatMap((part) => Array.from(part.sources));
  if (sources.length === savedVertices && sources.every((source, vertex) => source === vertex)) return adapted;
  const moved = holds.map((hold) => {
    const { rows, vertices } = findAgain(hold.vertices, sources, twins);
    return { ...hold, vertices, places: [...pickRows(hold.places, 3, rows)] };
  });
  return { ...adapted, options: renumbered(type, options, sources, loaded.get(node)!), holds: moved };
}

/** What of a Behavior's pins, holds and painting was on vertices that the file no longer has; undefined if nothing. */
export function lossOf({ type, node, options, holds }: Snapshot, loaded: Loaded): string | undefined {
  const { parts, savedVertices, twins } = loaded.get(node)!;
  if (type === "ClippingFix") return undefined;
  const table = parametersOf(KINDS.get(type)!.make({}));
  const left = new Set(parts.flatMap(({ sources }) => Array.from(sources)));
  const needed = Object.entries(options).map(([name, value]): [string, ArrayLike<number>] => {
    const meaning = isList(value) && listMeaningOf(table[name]);
    return [name, meaning === "vertices" ? (value as number[]) : meaning === "perVertex" ? countUp(savedVertices) : []];
  });
  const lost = [...needed, ["holds", holds.flatMap(({ vertices }) => vertices)] as const].flatMap(
    ([name, vertices]) => {
      const count = Array.from(vertices).filter(
        (vertex) => vertex < savedVertices && !left.has(twins?.[vertex] ?? vertex),
      ).length;
      return count > 0 ? `its ${name} at ${count} vertices` : [];
    },
  );
  return lost.length > 0 ? `The ${type}Behavior on ${describe(node.name)} has lost ${lost.join(", and ")}.` : undefined;
}

/** The loaded vertices that are among some saved ones, and the place of each in that list. */
function findAgain(
  saved: ArrayLike<number>,
  sources: ArrayLike<number>,
  twins: LoadedNode["twins"],
): { rows: number[]; vertices: number[] } {
  const rowOf = new Map(Array.from(saved, (vertex, row) => [twins?.[vertex] ?? vertex, row]));
  const vertices = Array.from(sources, (_, vertex) => vertex).filter((vertex) => rowOf.has(sources[vertex]));
  return { vertices, rows: vertices.map((vertex) => rowOf.get(sources[vertex])!) };
}

function renumbered(type: string, options: Options, sources: number[], { savedVertices, twins }: LoadedNode): Options {
  const table = parametersOf(KINDS.get(type)!.make({}));
  return Object.fromEntries(
    Object.entries(options).map(([name, value]) => {
      const meaning = isList(value) && listMeaningOf(table[name]),
        list = value as number[];
      if (meaning === "perVertex" && list.length === savedVertices) {
        // Vertices at one place move as one, by the tightest of their limits.
        const least = Float32Array.from(list);
        for (let i = 0; twins && i < least.length; i++) least[twins[i]] = Math.min(least[twins[i]], list[i]);
        return [name, Float32Array.from(sources, (source) => least[source] ?? 0)];
      }
      return [name, meaning === "vertices" ? findAgain(list, sources, twins).vertices : value];
    }),
  );
}

function adaptFix({ meshes, saved }: Fix, loaded: Loaded, subject: string): Fix {
  const partsOf = (number: number): LoadedPart[] => loaded.get(meshes[number])!.parts;
  const all = meshes.flatMap((_, number) => partsOf(number));
  const numbersOf = (number: number): number[] => partsOf(number).map((part) => all.indexOf(part));
  const fixes = saved.fixes.flatMap((fix) =>
    partsOf(fix.mesh).map((part) => {
      const { sources, exported, change } = part;
      const cut = (base64: string): { rows: number[]; vertices: string } => {
        const listed = readTypedArray("$uint32", base64, subject);
        const { rows, vertices } = findAgain(listed, sources, loaded.get(meshes[fix.mesh])!.twins);
        return { rows, vertices: EncodeArrayBufferToBase64(Uint32Array.from(vertices)) };
      };
      const corrections = fix.corrections.map((correction) => {
        const { worn, slider, driver } = correction,
          { rows, vertices } = cut(correction.vertices);
        const whole = readTypedArray("$float32", correction.offsets, subject);
        const picked = pickRows(whole, 3, rows).map((value, i) => (exported.mirrored && i % 3 === 0 ? -value : value));
        const offsets = change ? transformed(affineOf(change).fill(0, 12), picked) : picked;
        const lists = { worn: worn.flatMap(numbersOf), vertices, offsets: EncodeArrayBufferToBase64(offsets) };
        // The exporter negates x in each bone's own space too.
        const axes = driver?.axes.map((value, i) => (exported.mirrored && i % 3 === 0 ? 0 - value : value));
        return {
          ...correction,
          ...lists,
          slider: slider && { ...slider, mesh: numbersOf(slider.mesh)[0] },
          driver: driver && { ...driver, axes: axes! },
        };
      });
      const hidings = fix.hidings.map((hiding) => ({
        ...hiding,
        worn: hiding.worn.flatMap(numbersOf),
        vertices: cut(hiding.vertices).vertices,
      }));
      const [weights] = (fix.weights ? [fix.weights] : []).flatMap((whole) => {
        const { rows, vertices } = cut(whole.vertices);
        const count = readTypedArray("$uint32", whole.vertices, subject).length;
        // gltfpack keeps four weights of eight. The file's own are the mended ones, and stay.
        const hasEight = readTypedArray("$float32", whole.mended, subject).length > 8 * count;
        if (hasEight && !part.mesh.isVerticesDataPresent("matricesWeightsExtra")) return [];
        const [mended, authored] = [whole.mended, whole.authored].map((base64) => {
          const numbers = readTypedArray("$float32", base64, subject);
          return EncodeArrayBufferToBase64(pickRows(numbers, numbers.length / count, rows));
        });
        return rows.length > 0 ? { worn: whole.worn.flatMap(numbersOf), vertices, mended, authored } : [];
      });
      // The Behavior's own option has the exclusions, and the garments' places came in the same file as the fix.
      return { ...fix, mesh: all.indexOf(part), excluded: [], placements: [], corrections, hidings, weights };
    }),
  );
  return { meshes: all.map(({ mesh }) => mesh), saved: { ...saved, fixes } };
}

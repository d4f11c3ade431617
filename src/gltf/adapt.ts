// Carries saved options and fixes over to meshes that the exporter has split into primitives, reordered or mirrored.
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import { Logger } from "@babylonjs/core/Misc/logger.js";
import { EncodeArrayBufferToBase64 } from "@babylonjs/core/Misc/stringTools.js";
import type { Fix } from "../components/saving/fixes.js";
import type { KeptHold } from "../components/saving/holds.js";
import { KINDS, listMeaningOf, type Options, parametersOf } from "../components/saving/kinds.js";
import { type Snapshot, verticesOf } from "../components/saving/snapshot.js";
import { readTypedArray } from "../components/saving/values.js";
import { isList } from "../kernel/core.js";
import type { LoadedNode, LoadedPart } from "./loadedNodes.js";

type Loaded = ReadonlyMap<TransformNode, LoadedNode>;

/** "left" and "right" go by a mesh's own x axis, which the exporter may negate. */
export function withoutSides(snapshot: Snapshot, subject: string): Snapshot {
  const { node, options: { pins } } = snapshot;
  if (pins !== "left" && pins !== "right") return snapshot;
  return { ...snapshot, options: { ...snapshot.options, pins: verticesOf(pins, node, subject) } };
}

/** Leaves out the holds whose holder is no node of the file. The exporter may negate x in a holder's own space. */
export function withExportedHolds(
  snapshot: Snapshot, isExported: (node: TransformNode) => boolean, mirrored: ReadonlySet<object>, subject: string,
): Snapshot {
  const holds = snapshot.holds.flatMap((hold) => {
    if (hold.bone === undefined && isExported(hold.node)) {
      return { ...hold, places: hold.places.map((value, i) => (i % 3 === 0 && mirrored.has(hold.node) ? 0 - value : value)) };
    }
    const holder = `${hold.bone === undefined ? "" : "a bone of "}"${hold.node.name}"`;
    Logger.Warn(`${subject}: "${snapshot.node.name}" is pinned to ${holder}, which is left out. It is saved without that hold.`);
    return [];
  });
  return { ...snapshot, holds };
}

export function adapt(snapshot: Snapshot, loaded: Loaded, subject: string): Snapshot {
  const { type, node, options, fix, holds } = snapshot, { parts, savedVertices } = loaded.get(node)!;
  const adapted = { ...snapshot, fix: fix && adaptFix(fix, loaded, subject) };
  const sources = parts.flatMap(({ mesh, firstVertex }) =>
    Array.from({ length: mesh.getTotalVertices() }, (_, i) => firstVertex + i));
  if (sources.length === savedVertices && sources.every((source, vertex) => source === vertex)) return adapted;
  const moved = holds.map((hold) => renumberedHold(hold, sources));
  return { ...adapted, options: renumbered(type, options, sources, savedVertices), holds: moved };
}

/** `sources` gives the saved vertex behind each loaded one. */
function renumberedHold(hold: KeptHold, sources: number[]): KeptHold {
  const rows = new Map(hold.vertices.map((vertex, row) => [vertex, row]));
  const vertices = sources.flatMap((source, vertex) => (rows.has(source) ? vertex : []));
  const places = vertices.map((vertex) => 3 * rows.get(sources[vertex])!).flatMap((at) => hold.places.slice(at, at + 3));
  return { ...hold, vertices, places };
}

function renumbered(type: string, options: Options, sources: number[], savedVertices: number): Options {
  const table = parametersOf(KINDS.get(type)!.make({}));
  return Object.fromEntries(Object.entries(options).map(([name, value]) => {
    const meaning = isList(value) && listMeaningOf(table[name]), list = value as number[];
    if (meaning === "perVertex" && list.length === savedVertices) {
      return [name, Float32Array.from(sources, (source) => list[source])];
    }
    if (meaning !== "vertices") return [name, value];
    const listed = new Set(list);
    return [name, sources.flatMap((source, vertex) => (listed.has(source) ? vertex : []))];
  }));
}

function adaptFix({ meshes, saved }: Fix, loaded: Loaded, subject: string): Fix {
  const partsOf = (number: number): LoadedPart[] => loaded.get(meshes[number])!.parts;
  const all = meshes.flatMap((_, number) => partsOf(number));
  const numbersOf = (number: number): number[] => partsOf(number).map((part) => all.indexOf(part));
  const fixes = saved.fixes.flatMap((fix) => partsOf(fix.mesh).map((part) => {
    const { mesh, firstVertex, exported } = part;
    const cut = (base64: string): { rows: number[]; vertices: string } => {
      const vertices = readTypedArray("$uint32", base64, subject);
      const rows = [...vertices.keys()].filter((i) =>
        vertices[i] >= firstVertex && vertices[i] < firstVertex + mesh.getTotalVertices());
      return { rows, vertices: EncodeArrayBufferToBase64(Uint32Array.from(rows, (row) => vertices[row] - firstVertex)) };
    };
    const corrections = fix.corrections.map((correction) => {
      const { worn, slider } = correction, { rows, vertices } = cut(correction.vertices);
      const whole = readTypedArray("$float32", correction.offsets, subject);
      const offsets = new Float32Array(3 * rows.length).map((_, i) =>
        (exported.mirrored && i % 3 === 0 ? -1 : 1) * whole[3 * rows[Math.floor(i / 3)] + (i % 3)]);
      const lists = { worn: worn.flatMap(numbersOf), vertices, offsets: EncodeArrayBufferToBase64(offsets) };
      return { ...correction, ...lists, slider: slider && { ...slider, mesh: numbersOf(slider.mesh)[0] } };
    });
    const hidings = fix.hidings.map((hiding) =>
      ({ ...hiding, worn: hiding.worn.flatMap(numbersOf), vertices: cut(hiding.vertices).vertices }));
    // The Behavior's own option has the exclusions, and the garments' places came in the same file as the fix.
    return { ...fix, mesh: all.indexOf(part), excluded: [], placements: [], corrections, hidings };
  }));
  return { meshes: all.map(({ mesh }) => mesh), saved: { ...saved, fixes } };
}

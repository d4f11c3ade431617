// The files of --wear.
import type { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import { existsSync } from "node:fs";
import { parse } from "node:path";
import { wearAsync } from "../../index.js";
import { type GltfFile, readGltfAsync } from "../files/gltfFile.js";
import { type ObjFile, readObjAsync } from "../files/objFile.js";
import { aboutFileAsync, extensionOf } from "../io/disk.js";
import { quoted, type ReportOptions, withProgressAsync } from "../io/terminal.js";
import type { Described } from "./reports.js";
import type { Model, Stage } from "./stage.js";

export interface GarmentFile {
  paths: string[];
  contents: GltfFile | ObjFile;
  /** The name of the one mesh to take. */
  only?: string;
}

export async function readGarmentAsync(given: string): Promise<GarmentFile> {
  const [, path, only] = (!existsSync(given) && /^(.+?\.(?:glb|gltf|vrm))#(.+)$/is.exec(given)) || [given, given];
  if (extensionOf(path) === ".obj") return { paths: [path], contents: await readObjAsync(path) };
  const contents = await readGltfAsync(path);
  return { paths: contents.paths, contents, only };
}

/** Adds the garment's meshes to the wearer's. The rest of its file stays out of sight, and out of the output. */
export const wearFileAsync = (
  { paths: [path], contents, only }: GarmentFile,
  stage: Stage,
  wearer: Model,
  options: ReportOptions,
): Promise<Described> =>
  aboutFileAsync("cannot wear", path, async () => {
    const model = "mesh" in contents ? undefined : await stage.loadAsync(contents);
    const all = model?.meshes ?? [stage.addMesh(parse(path).name, (contents as ObjFile).mesh)];
    const isWanted = ({ name }: Mesh): boolean =>
      only === undefined || [name, name.replace(/_primitive\d+$/, "")].includes(only);
    const meshes = all.filter(isWanted);
    if (meshes.length === 0)
      throw new Error(
        `it has no mesh ${quoted(only!)}. Give one of ${all.map(({ name }) => quoted(name)).join(", ")}.`,
      );
    for (const spare of all.filter((mesh) => !isWanted(mesh))) spare.dispose(true);
    for (const clip of model?.animationGroups ?? []) clip.dispose();
    const { report } = await withProgressAsync(options, "Fitting", (onProgress) =>
      wearAsync(meshes, { on: wearer.root, onProgress }),
    );
    wearer.meshes.push(...meshes);
    const facts = report.garments.map(({ meshes: own, poorFits, ...rest }) => ({
      meshes: own.map(({ name }) => name),
      ...rest,
      poorFits: poorFits.map(({ mesh, vertices, ...fit }) => ({ mesh: mesh.name, vertices: vertices.length, ...fit })),
    }));
    return { facts, lines: `${report}`.split("\n") };
  });

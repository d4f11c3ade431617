import { readFile } from "node:fs/promises";
import { type AttributedMesh, objText, readObj } from "../../kernel/core.js";
import { aboutFileAsync } from "../io/disk.js";

export interface ObjFile {
  text: string;
  mesh: AttributedMesh;
}

export const readObjAsync = (path: string): Promise<ObjFile> =>
  aboutFileAsync("cannot read", path, async () => {
    const text = objText(await readFile(path));
    return { text, mesh: readObj(text) };
  });

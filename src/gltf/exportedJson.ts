// Babylon's exporter has no public way to the root of the file that it writes, so that is edited afterwards.
import type { GLTFData } from "@babylonjs/serializers/glTF/2.0/glTFData.js";
import type { IGLTF } from "babylonjs-gltf2interface";

/** A .glb begins with these: its magic, version and length, and then its JSON chunk's length and type. */
const HEADER_WORDS = 5;

/** Changes the JSON of the .glb or the .gltf among an export's files. */
export async function editJsonAsync({ files }: GLTFData, edit: (gltf: IGLTF) => void): Promise<void> {
  const edited = (text: string, indent?: number): string => {
    const gltf: IGLTF = JSON.parse(text);
    edit(gltf);
    return JSON.stringify(gltf, null, indent);
  };
  for (const [name, file] of Object.entries(files)) {
    if (typeof file === "string") files[name] = edited(file, 2);
    else if (name.endsWith(".glb")) files[name] = await editGlbAsync(file, edited);
  }
}

async function editGlbAsync(file: Blob, edited: (text: string) => string): Promise<Blob> {
  const start = 4 * HEADER_WORDS;
  const [magic, version, , length, type] = new Uint32Array(await file.slice(0, start).arrayBuffer());
  const text = new Blob([edited(await file.slice(start, start + length).text())]);
  const [json, binary] = [new Blob([text, " ".repeat(-text.size & 3)]), file.slice(start + length)];
  const header = Uint32Array.of(magic, version, start + json.size + binary.size, json.size, type);
  return new Blob([header, json, binary], { type: file.type });
}

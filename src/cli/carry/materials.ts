import type { GLTF } from "@gltf-transform/core";
import { append, bytesOfImage, embedded, type GltfFile, type Json } from "../files/gltfFile.js";
import type { Origin } from "../stage/stage.js";

export function declare(
  json: Json,
  extension: string,
  list: "extensionsUsed" | "extensionsRequired" = "extensionsUsed",
): void {
  json[list] = [...new Set([...(json[list] ?? []), extension])];
}

/** Copies a garment's materials from its file as they are, with their textures and whatever extensions they have. */
export class MaterialCopier {
  private readonly copies = new Map<object, number>();

  constructor(private readonly target: GltfFile) {}

  copy(source: GltfFile, { node, primitive }: Origin): number | undefined {
    const [from, to] = [source.json, this.target.json];
    const once = <T extends object>(list: T[], item: T, copyOf: (item: T) => T): number =>
      this.copies.get(item) ?? this.copies.set(item, append(list, copyOf(item))).get(item)!;
    /** `renumber` is given each number with its key, and the key of the object that holds it. */
    const copied = <T>(
      value: T,
      renumber: (number: number, key: string, holder: string) => number,
      key = "",
      holder = "",
    ): T => {
      if (typeof value === "number") return renumber(value, key, holder) as T;
      if (typeof value !== "object" || !value || Array.isArray(value) || key === "extras") return value;
      for (const name of key === "extensions" ? Object.keys(value) : []) {
        declare(to, name);
        if (from.extensionsRequired?.includes(name)) declare(to, name, "extensionsRequired");
      }
      return Object.fromEntries(
        Object.entries(value).map(([name, field]) => [name, copied(field, renumber, name, key)]),
      ) as T;
    };
    const inTexture = (number: number, key: string): number => {
      if (key === "sampler") return once((to.samplers ??= []), from.samplers![number], (sampler) => sampler);
      if (key !== "source") return number;
      return once((to.images ??= []), from.images![number], (image) =>
        embedded(this.target, image, bytesOfImage(source, image)),
      );
    };
    const inMaterial = (number: number, key: string, holder: string): number =>
      key === "index" && holder.endsWith("Texture")
        ? once((to.textures ??= []), from.textures![number], (texture) => copied(texture, inTexture))
        : number;

    const { material } = from.meshes![from.nodes![node].mesh!].primitives[primitive!];
    if (material === undefined) return undefined;
    return once<GLTF.IMaterial>((to.materials ??= []), from.materials![material], (one) => copied(one, inMaterial));
  }
}

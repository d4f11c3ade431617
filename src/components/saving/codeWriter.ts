import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import { MultiresSculpt } from "../../kernel/core.js";
import { meshesSkinnedBy } from "../avatar/rigs.js";
import { isNode } from "../mesh/findMeshes.js";
import { isVectorObject } from "../scene/vectors.js";
import { isAlive } from "./snapshot.js";
import { isShape, isSkeleton, isTypedArray, typeOfArray } from "./values.js";

const WIDTH = 100;
const INDENT = "  ";

/** A string literal that is safe inside a script tag too, and in which nothing invisible can reorder the code round it. */
function literal(text: string): string {
  const escape = (character: string): string => `\\u{${character.codePointAt(0)!.toString(16)}}`;
  return JSON.stringify(text).replace(/[<\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, escape);
}

/** The fewest digits that give the same float32. */
function shortFloat(value: number): string {
  for (let digits = 1; digits < 9; digits++) {
    const short = Number(value.toPrecision(digits));
    if (Math.fround(short) === value) return String(short);
  }
  return String(Number(value.toPrecision(9)));
}

const indented = (text: string): string => text.replace(/^/gm, INDENT);

/** On one line if it fits; otherwise one item a line, or as many as fit if they are `packed`. */
function enclosed(open: string, items: string[], close: string, packed = false): string {
  const pad = open === "{" && items.length > 0 ? " " : "",
    line = `${open}${pad}${items.join(", ")}${pad}${close}`;
  if (line.length <= 0.7 * WIDTH && !line.includes("\n")) return line;
  const lines: string[] = [];
  for (const item of items) {
    if (packed && lines.length > 0 && lines.at(-1)!.length + item.length < WIDTH)
      lines[lines.length - 1] += ` ${item},`;
    else lines.push(`${item},`);
  }
  return `${open}\n${indented(lines.join("\n"))}\n${close}`;
}

/** Builds a module of one function of a scene. A user's text reaches it only through {@link literal} and `newName`. */
export class CodeWriter {
  private readonly imports = new Map<string, Set<string>>();
  private readonly declarations: string[] = [];
  private readonly lines: string[] = [];
  private readonly names = new Set<string>();
  private readonly variables = new Map<object, string>();

  module(name: string): string {
    const imports = [...this.imports]
      .sort()
      .map(([from, names]) => `import ${enclosed("{", [...names].sort(), "}", true)} from "${from}";`);
    const body = [...this.declarations, ...this.lines].map(indented);
    const head = `export async function ${name}(${body.length > 0 ? "" : "_"}scene: Scene): Promise<void> {`;
    return ['import type { Scene } from "@babylonjs/core/scene.js";', ...imports, "", head, ...body, "}", ""].join(
      "\n",
    );
  }

  line(...lines: string[]): void {
    this.lines.push(...lines);
  }

  /** Imports a name, and gives it back. */
  use(name: string, from = "babylon-drape"): string {
    this.imports.set(from, (this.imports.get(from) ?? new Set<string>()).add(name));
    return name;
  }

  /** An unused identifier of the ASCII words in `text`. Ending it with one of our own keeps it from being a keyword. */
  newName(text: string, ending = ""): string {
    const words = [
      ...(text.match(/[A-Za-z][A-Za-z0-9]*/g) ?? []).slice(0, 4).map((word) => word.slice(0, 24)),
      ending,
    ].filter(Boolean);
    const stem = words
      .map((word, i) => (i === 0 ? word[0].toLowerCase() : word[0].toUpperCase()) + word.slice(1))
      .join("");
    let name = stem;
    for (let count = 2; this.names.has(name); count++) name = `${stem}${count}`;
    this.names.add(name);
    return name;
  }

  /** False for a reference to what has been disposed. */
  canWrite(value: unknown): boolean {
    if (isNode(value)) return isAlive(value);
    if (isSkeleton(value)) return meshesSkinnedBy(value).length > 0;
    return !isShape(value) || this.canWrite(value.mesh);
  }

  value(value: unknown): string {
    if (typeof value === "string") return literal(value);
    if (typeof value !== "object" || value === null) return String(value);
    if (Array.isArray(value)) {
      const items = value.filter((item) => this.canWrite(item)).map((item) => this.value(item));
      return enclosed("[", items, "]", typeof value[0] === "number");
    }
    if (isTypedArray(value)) {
      const type = typeOfArray(value);
      return `new ${type}(${enclosed("[", Array.from(value, type === "Float32Array" ? shortFloat : String), "]", true)})`;
    }
    if (isNode(value)) return this.variable(value, () => [this.newName(String(value.name), "node"), lookUp(value)]);
    if (isSkeleton(value)) return `${this.value(meshesSkinnedBy(value)[0])}.skeleton!`;
    if (isVectorObject(value)) {
      const type = this.use("w" in value ? "Quaternion" : "Vector3", "@babylonjs/core/Maths/math.vector.js");
      return `new ${type}(${value.asArray().join(", ")})`;
    }
    if (value instanceof MultiresSculpt) {
      return `${this.use("MultiresSculpt", "babylon-drape/kernel")}.fromJSON(${this.value(value.toJSON())})`;
    }
    if (!isShape(value)) return this.fields(value);
    return this.variable(value, () => [
      this.newName(String(value.kind), "shape"),
      `${this.fields(value)} satisfies ${this.use("type ColliderEntry").slice(5)}`,
    ]);
  }

  private fields(value: object): string {
    const fields = Object.entries(value).filter(([, field]) => field !== undefined && typeof field !== "function");
    const keyOf = (key: string): string => (/^[A-Za-z]\w*$/.test(key) ? key : `[${literal(key)}]`);
    return enclosed(
      "{",
      fields.map(([key, field]) => `${keyOf(key)}: ${this.value(field)}`),
      "}",
    );
  }

  private variable(value: object, declare: () => [name: string, code: string]): string {
    if (!this.variables.has(value)) {
      const [name, code] = declare();
      this.declarations.push(`const ${name} = ${code};`);
      this.variables.set(value, name);
    }
    return this.variables.get(value)!;
  }
}

function lookUp(node: TransformNode): string {
  const scene = node.getScene(),
    name = literal(String(node.name));
  const isMesh = (node as AbstractMesh).getTotalVertices !== undefined;
  const namesakes: TransformNode[] = (isMesh ? scene.meshes : scene.transformNodes).filter(
    (other) => other.name === node.name,
  );
  if (namesakes.length < 2) return `scene.get${isMesh ? "Mesh" : "TransformNode"}ByName(${name})!`;
  // Babylon's lists are reordered as nodes are disposed, so these go by age.
  const place = namesakes.filter(({ uniqueId }) => uniqueId < node.uniqueId).length;
  const all = `scene.${isMesh ? "meshes" : "transformNodes"}.filter(({ name }) => name === ${name})`;
  return `${all}.sort((a, b) => a.uniqueId - b.uniqueId)[${place}]!`;
}

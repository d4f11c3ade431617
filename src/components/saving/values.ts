// Options' values to JSON and back. It goes by what a value is, so a new option needs nothing here.
import type { Skeleton } from "@babylonjs/core/Bones/skeleton.js";
import { Quaternion, Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import { DecodeBase64ToBinary, EncodeArrayBufferToBase64 } from "@babylonjs/core/Misc/stringTools.js";
import { describe, DrapeError, MultiresSculpt, type SavedSculpt } from "../../kernel/core.js";
import { meshesSkinnedBy } from "../avatar/rigs.js";
import { isNode, meshesAt } from "../mesh/findMeshes.js";
import { isVectorObject } from "../scene/vectors.js";
import { damaged, isIndexBelow, isRecord, type SavedOptions, type SavedValue } from "./format.js";

const TYPED_ARRAYS = {
  $float32: Float32Array,
  $float64: Float64Array,
  $int8: Int8Array,
  $int16: Int16Array,
  $int32: Int32Array,
  $uint8: Uint8Array,
  $uint16: Uint16Array,
  $uint32: Uint32Array,
};

/** The deepest value, a point of a mesh in a shape in a list, lies 5 deep. */
const MAX_DEPTH = 8;

export const isSkeleton = (value: unknown): value is Skeleton => Array.isArray((value as Skeleton | null)?.bones);

export const isShape = (value: unknown): value is Record<string, unknown> =>
  isRecord(value) && typeof value.kind === "string";

export const isTypedArray = (value: unknown): value is Float32Array => ArrayBuffer.isView(value);

/** Unlike `instanceof`, this holds for a subclass and for an array from another realm. */
export const typeOfArray = (array: ArrayBufferView): string => Object.prototype.toString.call(array).slice(8, -1);

/** Stands for a reference to something that is disposed or is not being saved. A list closes over it. */
export const GONE = Symbol("gone");

export class ValueWriter {
  readonly shapes: SavedValue[] = [];
  /** The names of what has been left out. */
  readonly dropped: string[] = [];
  private readonly shapeNumbers = new Map<object, number>();
  private readonly nodeNumbers = new Map<TransformNode, number>();
  private readonly includes: (node: TransformNode) => boolean;

  constructor(includes: (node: TransformNode) => boolean) {
    this.includes = includes;
  }

  get nodes(): TransformNode[] {
    return [...this.nodeNumbers.keys()];
  }

  numberOf(node: TransformNode): number {
    if (!this.nodeNumbers.has(node)) this.nodeNumbers.set(node, this.nodeNumbers.size);
    return this.nodeNumbers.get(node)!;
  }

  write(value: unknown): SavedValue | typeof GONE {
    if (typeof value === "number") return Number.isFinite(value) ? value || 0 : { $number: String(value) };
    if (typeof value !== "object") return value as string | boolean;
    if (Array.isArray(value)) return Array.from(value, (item) => this.write(item)).filter((item) => item !== GONE);
    if (isTypedArray(value)) {
      const tag = Object.entries(TYPED_ARRAYS).find(([, { name }]) => name === typeOfArray(value))?.[0];
      return tag ? { [tag]: EncodeArrayBufferToBase64(value) } : Array.from(value, Number);
    }
    if (isNode(value)) return this.includes(value) ? { $node: this.numberOf(value) } : this.drop(value);
    if (isSkeleton(value)) {
      const skinned = meshesSkinnedBy(value).find(this.includes);
      return skinned ? { $skeletonOf: this.numberOf(skinned) } : this.drop(value);
    }
    if (isVectorObject(value)) return { $vector: this.write(value.asArray()) as SavedValue };
    if (value instanceof MultiresSculpt) return { $sculpt: value.toJSON() as unknown as SavedValue };
    return isShape(value) ? this.writeShape(value) : this.writeFields(value!);
  }

  private writeFields(value: object): SavedValue | typeof GONE {
    const isData = (field: unknown): boolean => field !== undefined && field !== null && typeof field !== "function";
    const fields = Object.entries(value)
      .filter(([, field]) => isData(field))
      .map(([key, field]) => [key, this.write(field)]);
    return fields.some(([, field]) => field === GONE) ? GONE : Object.fromEntries(fields);
  }

  /** A shape that several cloths share comes back as one object, so that moving it still moves it for all. */
  private writeShape(shape: object): SavedValue | typeof GONE {
    if (!this.shapeNumbers.has(shape)) {
      const fields = this.writeFields(shape);
      if (fields === GONE) return GONE;
      this.shapeNumbers.set(shape, this.shapes.push(fields) - 1);
    }
    return { $shape: this.shapeNumbers.get(shape)! };
  }

  private drop({ name }: { name: string }): typeof GONE {
    this.dropped.push(name);
    return GONE;
  }
}

export class ValueReader {
  readonly shapes: unknown[] = [];
  private readonly nodes: readonly (TransformNode | undefined)[];
  private readonly subject: string;

  /** A node that was not loaded is undefined, and what refers to it reads as {@link GONE}. */
  constructor(nodes: readonly (TransformNode | undefined)[], shapes: SavedValue[], subject: string) {
    this.nodes = nodes;
    this.subject = subject;
    this.shapes = shapes.map((shape) => this.read(shape, 1));
  }

  readOptions(options: SavedOptions): Record<string, unknown> {
    return Object.fromEntries(this.readFields(options, 0));
  }

  private read(value: SavedValue | null, depth: number): unknown {
    if (value === null || depth > MAX_DEPTH) throw damaged(this.subject, "a value is null, or is nested too deeply");
    if (typeof value !== "object") return value;
    if (Array.isArray(value)) return value.map((item) => this.read(item, depth + 1)).filter((item) => item !== GONE);
    const keys = Object.keys(value);
    if (keys.length === 1 && keys[0].startsWith("$")) return this.readTagged(keys[0], value[keys[0]], depth);
    const fields = this.readFields(value, depth);
    return fields.some(([, field]) => field === GONE) ? GONE : Object.fromEntries(fields);
  }

  private readFields(fields: SavedOptions, depth: number): [string, unknown][] {
    return Object.entries(fields).map(([key, field]) => {
      // Code that copies fields by name would reach a prototype through these.
      if (key in Object.prototype) throw damaged(this.subject, `no field is named ${describe(key)}`);
      return [key, this.read(field, depth + 1)];
    });
  }

  private readTagged(tag: string, content: SavedValue, depth: number): unknown {
    const { nodes, shapes, subject } = this;
    if (tag === "$number" && ["Infinity", "-Infinity", "NaN"].includes(content as string)) return Number(content);
    if (tag === "$node" && isIndexBelow(content, nodes.length)) return nodes[content] ?? GONE;
    if (tag === "$shape" && isIndexBelow(content, shapes.length)) return shapes[content];
    if (tag === "$skeletonOf" && isIndexBelow(content, nodes.length)) return skeletonOf(nodes[content], subject);
    if (tag === "$sculpt") return MultiresSculpt.fromJSON(content as unknown as SavedSculpt);
    if (tag === "$vector" && Array.isArray(content) && (content.length === 3 || content.length === 4)) {
      const numbers = this.read(content, depth) as number[];
      if (numbers.every((number) => typeof number === "number")) {
        return (content.length === 3 ? Vector3 : Quaternion).FromArray(numbers);
      }
    }
    if (Object.hasOwn(TYPED_ARRAYS, tag)) return readTypedArray(tag as keyof typeof TYPED_ARRAYS, content, subject);
    throw damaged(subject, `${describe(tag.slice(0, 40))} cannot be ${describe(content).slice(0, 80)}`);
  }
}

function skeletonOf(node: TransformNode | undefined, subject: string): Skeleton | typeof GONE {
  if (!node) return GONE;
  const { skeleton } = (meshesAt(node)[0] ?? {}) as { skeleton?: Skeleton | null };
  if (skeleton) return skeleton;
  throw new DrapeError(
    "MESH_CHANGED",
    `${subject}: "${node.name}" no longer has a skeleton. Load the model that was saved.`,
  );
}

// Typed arrays are little-endian wherever this package runs: its wasm memory views rely on that too.
export function readTypedArray(
  tag: keyof typeof TYPED_ARRAYS,
  base64: unknown,
  subject: string,
): Float32Array | Uint32Array {
  try {
    if (typeof base64 === "string") return new TYPED_ARRAYS[tag](DecodeBase64ToBinary(base64)) as Float32Array;
  } catch (cause) {
    throw damaged(subject, `a ${tag} list is cut short, or is not base64`, cause);
  }
  throw damaged(subject, `a ${tag} list is not text`);
}

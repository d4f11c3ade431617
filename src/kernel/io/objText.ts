import { describe, DrapeError } from "../errors.js";

const MAX_LENGTH = 256 * 2 ** 20;

/** The text of a file. Bytes are UTF-8, or UTF-16 where a byte order mark or the first zero byte says so. */
export function objText(file: string | Uint8Array | ArrayBuffer): string {
  const bytes = typeof file === "string" ? undefined : bytesOf(file);
  const length = (bytes ?? (file as string)).length;
  if (length > MAX_LENGTH) {
    throw new DrapeError("LIMIT_EXCEEDED", `readObj: the file's ${length} bytes are past the limit of ${MAX_LENGTH}. Split the mesh.`);
  }
  const text = bytes ? new TextDecoder(encodingOf(bytes)).decode(bytes) : (file as string);
  // Old tools end a file with Ctrl-Z, or pad it with zeros.
  let end = text.length;
  while (text[end - 1] === "\0" || text[end - 1] === "\x1a") end--;
  return text.slice(0, end);
}

function bytesOf(file: Uint8Array | ArrayBuffer): Uint8Array {
  if (ArrayBuffer.isView(file)) return new Uint8Array(file.buffer, file.byteOffset, file.byteLength);
  if (Object.prototype.toString.call(file) === "[object ArrayBuffer]") return new Uint8Array(file);
  throw new DrapeError("INVALID_ARGUMENT", `readObj: the file is ${describe(file)}. Give its text or its bytes.`);
}

function encodingOf([first, second]: Uint8Array): string {
  if ((first === 0xff && second === 0xfe) || second === 0) return "utf-16le";
  return (first === 0xfe && second === 0xff) || first === 0 ? "utf-16be" : "utf-8";
}

import { describe, DrapeError } from "../errors.js";
import { decodeText, isBytes } from "./text.js";

const MAX_LENGTH = 256 * 2 ** 20;

export function objText(file: string | Uint8Array | ArrayBuffer): string {
  if (typeof file !== "string" && !isBytes(file)) {
    throw new DrapeError("INVALID_ARGUMENT", `readObj: the file is ${describe(file)}. Give its text or its bytes.`);
  }
  const length = typeof file === "string" ? file.length : file.byteLength;
  if (length > MAX_LENGTH) {
    const message = `readObj: the file's ${length} bytes are past the limit of ${MAX_LENGTH}. Split the mesh.`;
    throw new DrapeError("LIMIT_EXCEEDED", message);
  }
  const text = typeof file === "string" ? file : decodeText(file);
  // Old tools end a file with Ctrl-Z, or pad it with zeros.
  let end = text.length;
  while (text[end - 1] === "\0" || text[end - 1] === "\x1a") end--;
  return text.slice(0, end);
}

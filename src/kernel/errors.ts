/** The stable part of an error: branch on this, never on the message. */
export type DrapeErrorCode =
  | "INVALID_OPTION"
  | "INVALID_ARGUMENT"
  | "INVALID_MESH"
  | "INVALID_FILE"
  | "TOPOLOGY_MISMATCH"
  | "MESH_CHANGED"
  | "ABORTED"
  | "INDEX_OUT_OF_RANGE"
  | "NON_FINITE"
  | "LIMIT_EXCEEDED"
  | "INVALID_STATE"
  | "DISPOSED"
  | "WORKER_UNAVAILABLE"
  | "WASM_UNAVAILABLE";

/** Every error that babylon-drape raises on purpose. The message names the subject, the cause and the way out. */
export class DrapeError extends Error {
  override readonly name = "DrapeError";
  readonly code: DrapeErrorCode;

  constructor(code: DrapeErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

/** A short rendering of whatever the caller passed, for a message. */
export function describe(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value === "function") return "a function";
  if (typeof value !== "object" || value === null) return String(value);
  if (!isList(value)) return "an object";
  return value.length > 4 ? `a list of ${value.length}` : `[${Array.from(value, describe).join(", ")}]`;
}

export function isList(value: unknown): value is ArrayLike<unknown> {
  return Array.isArray(value) || (ArrayBuffer.isView(value) && !(value instanceof DataView));
}

import { legacyHookDecode } from "@exodus/bytes/encoding-browser.js";

export type Bytes = ArrayBufferView | ArrayBuffer;

/** `instanceof` would miss a buffer from another realm, such as an iframe. */
export const isBytes = (value: unknown): value is Bytes =>
  ArrayBuffer.isView(value) || Object.prototype.toString.call(value) === "[object ArrayBuffer]";

/** The Encoding Standard's "decode": UTF-8, unless a byte order mark says UTF-16. */
export const decodeText = (bytes: Bytes): string => legacyHookDecode(bytes as ArrayBuffer);

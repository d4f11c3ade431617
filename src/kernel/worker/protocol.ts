// What a page and its workers say to each other. An `id` names one job or one hosted object.
import type { DrapeErrorCode } from "../errors.js";
import type { Work } from "../work.js";

/** One-off work. Its arguments and its result must survive a structured clone. */
export type WorkerJob = (...args: never[]) => Work<unknown>;

/** An object that lives on one worker. If `receive` throws, it is disposed of, and its client is told. */
export interface HostedObject<Request> {
  receive(message: Request): void;
  dispose(): void;
}

export type Send<Message> = (message: Message, transfer?: Transferable[]) => void;

/** Makes a hosted object, given its way to answer. */
export type HostedFactory<Request, Reply> = (reply: Send<Reply>) => HostedObject<Request>;

export type ToWorker =
  | { kind: "start"; module: WebAssembly.Module }
  | { kind: "ping" }
  | { kind: "job"; id: number; name: string; args: unknown[]; extension: WebAssembly.Module }
  | { kind: "host"; id: number; name: string }
  | { kind: "message"; id: number; body: unknown }
  | { kind: "drop"; id: number };

export type FromWorker =
  /** The answer to "start" and to "ping". */
  | { kind: "alive" }
  /** The kernel did not start, or has trapped, so nothing in its memory can be trusted. */
  | { kind: "broken"; reason: string }
  | ToClient;

export type ToClient =
  | { kind: "progress"; id: number; done: number }
  | { kind: "message"; id: number; body: unknown }
  /** `code` is set for a DrapeError. */
  | { kind: "failed"; id: number; reason: string; code?: DrapeErrorCode };

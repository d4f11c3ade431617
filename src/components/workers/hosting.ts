import { Logger } from "@babylonjs/core/Misc/logger.js";
import type { HostedKinds } from "../../kernel/core.js";
import { takeSlot } from "./pool.js";

export interface HostListener<Reply> {
  onMessage(message: Reply): void;
  /** Called at most once: the worker has died, or the object has thrown. Nothing arrives afterwards. */
  onLost(reason: string): void;
}

/** The page's end of an object on a worker. Once that is lost or disposed of, both methods do nothing. */
export interface Hosted<Request> {
  /** Messages arrive in order. Each is copied, or handed over, before this returns. */
  post(message: Request, transfer?: Transferable[]): void;
  dispose(): void;
}

/** Makes an object of kernel/worker/tables.ts on the least busy worker. Resolves to undefined if no worker starts. */
export async function hostOnWorker<Request, Reply>(
  name: keyof HostedKinds,
  listener: HostListener<Reply>,
): Promise<Hosted<Request> | undefined> {
  let isHosted = false;
  const slot = takeSlot({
    isJob: false,
    lose: (reason) => isHosted && listener.onLost(reason),
    receive(message) {
      if (message.kind === "message") return listener.onMessage(message.body as Reply);
      if (message.kind !== "failed") return;
      thread.drop(id);
      Logger.Warn(`babylon-drape: work on a worker failed (${message.reason}). It carries on in the page.`);
      listener.onLost(message.reason);
    },
  });
  if (!slot) return undefined;
  const { thread, id } = slot;
  await thread.starting;
  if (!thread.clients.has(id)) return undefined;
  isHosted = true;
  thread.post({ kind: "host", id, name });
  const envelope = { kind: "message" as const, id, body: undefined as unknown }; // kept, so that a frame makes no garbage
  return {
    post(message, transfer) {
      envelope.body = message;
      if (thread.clients.has(id)) thread.post(envelope, transfer);
      envelope.body = undefined;
    },
    dispose: () => thread.drop(id),
  };
}
